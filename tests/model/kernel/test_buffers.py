import pytest

from tilecalc import plan, verify


def ub_bytes_per_element(**keys):
    report = verify(scheme="big-small", tiling=[1024, 0, 0, 1, 1024, 1024, 0, 0], block_dim=1, **keys)
    assert {finding.code for finding in report.findings} <= {"missing-scratch"}
    return report.to_dict()["ub"]["used"] / 1024


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"dtype": "float16"}, 12),
        ({"dtype": "float32"}, 24),
        ({"dtype": "bfloat16"}, 20),
        ({"dtype": "int8"}, 10),
        ({"dtype": "bfloat16", "soc": "950PR_9579"}, 12),
        ({"buffer_num": 1}, 6),
        ({"in_place": True}, 8),
        ({"op": "abs"}, 8),
        ({"out_dtype": "float32"}, 4 + 4 + 8 + 2),
        ({"dtype": "bfloat16", "scratch": "none"}, 12),
        ({"dtype": "bfloat16", "scratch": ["float32", "1KiB"]}, 12 + 4 + 1),
        ({"op": "custom", "bcast": 1024, "dtype": "bfloat16", "out_dtype": "bool"}, 4 + 4 + 2),
        ({"op": "cast", "out_dtype": "float32"}, 4 + 8),
        ({"op": "cast", "dtype": "int8", "out_dtype": "float32"}, 2 + 2 + 8),
        ({"shape": None, "inputs": ["1024:float16", "1024:float32"]}, 4 + 8 + 8 + 4),
    ],
)
def test_bytes_per_element(keys, expected):
    assert ub_bytes_per_element(**{"shape": 1024, **keys}) == expected


@pytest.mark.parametrize(
    ("row", "keys", "expected"),
    [
        (64, {"dtype": "float16"}, 32 * 16),
        (64, {"dtype": "float32"}, 32 * 8),
        (65, {"dtype": "float32"}, 32 * 8 + 32 * 72),
        (64, {"dtype": "int8"}, 32 * 16 + 2 * (16 + 16 * 64)),
        (64, {"dtype": "float16", "soc": "310P3", "scheme": "strided"}, 32 + 32 * 64 * 2),
        (64, {"dtype": "float16", "soc": "950PR_9579"}, 0),
    ],
)
def test_broadcasts_temporary(row, keys, expected):
    buffers = plan(shape=(32, row), bcast=(32, 1), cores=1, **keys).to_dict()["ub"]["buffers"]
    assert sum(buffer["bytes"] for buffer in buffers if buffer["name"] == "broadcast-temp") == expected


@pytest.mark.parametrize(
    ("soc", "op", "dtype", "runs"),
    [
        ("910A", "add", "int16", False),
        ("310P3", "add", "int16", True),
        ("910A", "relu", "float32", False),
        ("310", "div", "float16", False),
        ("910B1", "div", "int32", False),
        ("950PR_9579", "div", "int32", True),
        ("910B1", "abs", "int16", False),
        ("310B1", "abs", "int16", True),
        ("910B1", "add", "int64", False),
        ("950PR_9579", "add", "uint64", True),
        ("950PR_9579", "mul", "int8", True),
        ("950PR_9579", "add", "float64", False),
        ("910A", "custom", "float64", True),
    ],
)
def test_what_a_chip_can_compute(soc, op, dtype, runs):
    report = plan(shape=1024, soc=soc, op=op, dtype=dtype, scheme="big-small")
    assert [finding.code for finding in report.findings] == ([] if runs else ["unsupported"])
