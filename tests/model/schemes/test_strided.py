import json
from itertools import product

import pytest

from benchmarks.real_shapes import DTYPES, broadcasting, shape_pairs
from tests.naive.agreement import disagreements
from tilecalc import plan, verify


def clean(**keys):
    report = plan(scheme="strided", **keys)
    assert [finding for finding in report.findings if finding.severity != "note"] == []
    return report


@pytest.mark.parametrize(
    "keys",
    [
        {"inputs": ["scalar", "scalar"]},
        {"inputs": ["37x1:float16", "1x53:float32"]},
        {"inputs": ["3x20000", "3x1"], "ub": "16KiB"},
        {"inputs": ["2x1x3x1x2x1x3x1:int8", "1x3x1x2x1x3x1x5:float16"], "cores": 5},
        {"inputs": [f"{1 + n % 2 * 8}x{1 + n // 2 % 2 * 20}:int{8 << n % 3}" for n in range(16)], "op": "custom"},
        {"inputs": ["1x48", "50x48"], "in_place": True, "cores": 2, "ub_blocks": 9},
        {"inputs": ["64x48", "64x1"], "soc": "310P3"},
        {"inputs": ["9x50", "9x1"], "soc": "310B1"},
    ],
)
def test_hard_broadcasts(keys):
    report = clean(**keys)
    assert (report.replay, disagreements(report)) == ("passed", {})


def test_sizes_past_32_bits():
    movement = clean(inputs=[f"{2**20}x1x{2**10}", f"{2**10}x{2**10}"]).to_dict()["movement"]
    assert movement["bytes_out"] == 2 * 2**40
    assert clean(shape=2**61, bcast="scalar").to_dict()["movement"]["bytes_out"] == 2**62


def test_an_input_that_does_not_change_is_loaded_once_per_core(cli):
    result = cli("trace", "--shape", "4096x512", "--bcast", "512", "--scheme", "strided", "--cores", 4, "-f", "jsonl")
    copies = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(copy["core"], copy["step"]) for copy in copies if copy["operand"] == "in1"] == [(c, 0) for c in range(4)]
    assert sum(copy["operand"] == "in0" for copy in copies) > 4


@pytest.mark.parametrize(("buffer_num", "is_packed"), [(1, False), (2, True)])
def test_packed_inputs_are_loaded_in_every_step(buffer_num, is_packed):
    keys = {"op": "custom", "inputs": ["4x100000"] * 4 + ["100000"], "cores": 1, "buffer_num": buffer_num}
    rows_fastest = {**clean(**keys).tiling, "tile": [1, 4000], "order": [1, 0], "stepsPerCore": 100}
    report = verify(scheme="strided", tiling=rows_fastest, **keys)
    loaded_elements = report.to_dict()["movement"]["bytes_in"] // 2
    assert loaded_elements == 4 * 400_000 + (400_000 if is_packed else 100_000)


def own_box(shapes, tile, **keys):
    values = {**plan(inputs=shapes, scheme="strided", replay="off").tiling, "tile": tile, "stepsPerCore": 10**9}
    report = verify(inputs=shapes, scheme="strided", tiling=values, block_dim=1, replay="off", **keys)
    return {finding.code for finding in report.findings if finding.severity != "note"}


def test_boxes_that_the_chip_cannot_move():
    assert own_box(["5000x3", "3"], [4095, 3], ub="1MiB") == set()
    assert own_box(["5000x3", "3"], [4096, 3], ub="1MiB") == {"copy-limit"}
    assert own_box(["4x6x40", "4x1x40"], [2, 6, 16]) == set()
    assert own_box(["4x6x40", "4x1x40"], [2, 3, 16]) == {"copy-limit"}
    # A gap of 2^32 B between rows.
    assert own_box([f"2x{2**31 + 15}", f"{2**31 + 15}"], [2, 16]) == {"copy-limit"}
    assert own_box([f"2x{2**31}", f"{2**31}"], [2, 16]) == set()
    assert own_box(["8x32", "8x1"], [2, 32], soc="310B1") == {"unsupported"}


def test_a_core_whose_only_copy_rounds_down_to_nothing_is_idle():
    values = {"rank": 1, "inputCount": 2, "stepsPerCore": 1, "dims": [304], "tile": [49]}
    report = verify(shape=304, soc="310P3", scheme="strided", tiling=values, block_dim=7)
    assert [(finding.core, finding.count) for finding in report.findings if finding.code == "idle-core"] == [(6, 1)]


def test_without_data_copy_pad_rows_must_be_whole_blocks():
    assert plan(inputs=["8x33", "33"], scheme="strided", soc="310P3").findings[0].code == "no-plan"


def test_every_real_shape_has_a_clean_plan(reference_data):
    pairs = broadcasting(shape_pairs(reference_data / "samples"))
    assert len(pairs) > 50
    for shapes, dtype in product(pairs, DTYPES):
        clean(inputs=shapes, dtype=dtype, replay="off")
