import pytest

from tilecalc import plan


@pytest.mark.parametrize(
    ("soc", "source", "target", "stop_bytes"),
    [
        ("950PR_9599", "uint16", "uint32", []),
        ("950PR_9599", "int8", "int32", []),
        ("950PR_9599", "float64", "bfloat16", []),
        ("910B1", "int32", "int16", []),
        ("910B1", "bfloat16", "int32", []),
        ("910B1", "int32", "float16", []),
        ("310B1", "bfloat16", "int32", []),
        ("310P3", "int32", "int16", []),
        ("910A", "int16", "float16", []),
        ("910B1", "float16", "bfloat16", [4]),
        ("910B1", "int8", "float32", [2]),
        # Through float32: float16 holds whole numbers only up to 2,048.
        ("910B1", "int16", "int32", [4]),
        # The only way leads through a narrower type.
        ("950PR_9599", "uint32", "float32", None),
        ("910B1", "uint16", "uint32", None),
    ],
)
def test_the_buffers_of_a_cast(soc, source, target, stop_bytes):
    report = plan(op="cast", shape=1024, cores=1, soc=soc, dtype=source, out_dtype=target)
    assert report.ok == (stop_bytes is not None)
    if report.ok:
        assert [each["bytes"] // 1024 for each in report.to_dict()["ub"]["buffers"][2:]] == stop_bytes
