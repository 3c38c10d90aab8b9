"""Short rows. The tests of all schemes also cover this one, but their tiles are seldom longer than a table."""

import random
from itertools import product
from math import prod

import pytest

from benchmarks.real_shapes import DTYPES, broadcasting, shape_pairs
from tests.naive.agreement import disagreements
from tests.random_cases import random_case
from tilecalc import plan, verify

SCHEME = "strided-gather"


def faults(report):
    return {finding.code for finding in report.findings if finding.severity != "note"}


@pytest.mark.parametrize(
    "keys",
    [
        {"inputs": ["3001x4x2", "4x1"], "cores": 2},
        {"inputs": ["700x2x2x2", "3x700x1x2x1"], "cores": 1, "ub": "64KiB"},
        {"inputs": ["3x1x7x1x3x5", "3x5x7x8x1x5"], "dtype": "float32", "cores": 1},
        {"inputs": ["1x3", "9000x3"], "in_place": True, "cores": 1, "ub": "48KiB"},
        {"inputs": ["2000x5:int8", "2000x1:int64"], "op": "custom", "soc": "950PR_9599", "cores": 1},
        {"inputs": ["3000x3", "3000x1", "3", "scalar", "3000x3"], "op": "custom", "cores": 1},
        # This chip has no Broadcast, so strided takes one row at a time.
        {"inputs": ["900x7", "900x1"], "soc": "310B1"},
        {"inputs": ["5000x3", "3"], "cores": 2, "tile_multiple": 256},
    ],
)
def test_tiles_of_several_tables(keys):
    report = plan(scheme=SCHEME, **keys)
    assert 0 < report.tiling["tableLength"] < report.fullest_ub.tile_length
    assert (faults(report), report.replay, disagreements(report)) == (set(), "passed", {})


def own_box(tile, table_length, shapes=("40x6x3", "40x1x3"), **keys):
    values = {**plan(inputs=shapes, scheme=SCHEME).tiling, "tile": tile, "tableLength": table_length}
    return verify(inputs=shapes, scheme=SCHEME, tiling={**values, "stepsPerCore": 10**9}, block_dim=1, **keys)


def test_every_small_box_and_table_is_judged_as_the_naive_kernel_runs_it():
    right = set()
    for tile in product((1, 2, 17, 41), (1, 4, 6, 7), (1, 2, 3, 4)):
        for table_length in {prod(tile), prod(tile) + 1, 16, 18, 48, 144, 288}:
            report = own_box(tile, table_length, replay="off")
            assert disagreements(report) == {}, report
            right |= {(tile, table_length)} if report.ok else set()
    assert {length for tile, length in right if tile == (17, 6, 3)} == {144, 288, 306}
    assert {tile[1:] for tile, _ in right if tile[0] > 1} == {(6, 3)}


def test_what_gather_cannot_do():
    assert faults(own_box([8, 6, 3], 144)) == set()
    assert faults(own_box([8, 6, 3], 144, dtype="int8")) == {"unsupported"}
    assert faults(own_box([8, 6, 3], 144, dtype="int8", soc="950PR_9599")) == set()
    assert faults(own_box([8, 6, 3], 144, soc="310P3")) == {"unsupported"}
    long = {"shapes": ["99999x2", "2"], "ub": "4MiB"}
    assert faults(own_box([2**15, 2], 2048, **long)) == set()
    assert faults(own_box([2**15 + 1, 2], 2048, **long)) == {"field-mismatch"}
    assert plan(inputs=long["shapes"], ub="4MiB", cores=1, scheme=SCHEME).tiling["stepsPerCore"] == 4


def test_without_gather_the_plan_is_strideds():
    rng, gathered = random.Random(0), 0
    for _ in range(200):
        case = random_case(rng, SCHEME, elements=10**6)
        ours, padded = plan(case), plan(case, scheme="strided")
        if ours.ok and ours.tiling["tableLength"]:
            gathered += 1
        elif padded.ok:
            assert (ours.tiling, ours.block_dim) == ({**padded.tiling, "tableLength": 0}, padded.block_dim)
    assert gathered >= 15


@pytest.mark.parametrize(
    ("shapes", "dtype", "vendors_cost"),
    [
        (["61920x4x2", "4x1"], "float16", 52_744),
        (["1762236x2x2x2", "3x1762236x1x2x1"], "float16", 4_725_504),
        (["3x7x4x32x2x3x5x3", "3x1x4x1x2x1x5x1"], "float16", 55_848),
        (["11739816x3", "3"], "float32", 4_757_016),
        (["16x1x7x1x3x5", "16x5x7x48x1x5"], "float32", 78_756),
    ],
)
def test_short_rows_cost_no_more_than_in_the_vendors_add(shapes, dtype, vendors_cost):
    """The costs are those of hicann/ops-math's add under `tilecalc run`."""
    keys = {"inputs": shapes, "dtype": dtype, "soc": "950PR_9599", "replay": "off"}
    ours, auto = plan(scheme=SCHEME, **keys), plan(**keys)
    assert ours.movement.busiest_cost <= vendors_cost < auto.movement.busiest_cost
    assert auto.scheme == "strided"


@pytest.mark.parametrize(("dtype", "gain"), [("float16", "would cost"), ("float32", "would take an estimated")])
def test_auto_recommends_it(dtype, gain):
    report = plan(inputs=["11739816x3", "3"], dtype=dtype, soc="950PR_9599")
    [note] = [each for each in report.findings if each.code == "cheaper-scheme"]
    assert note.message.startswith(f"Scheme {SCHEME} {gain}")


def test_compare_shows_it_only_where_it_may_differ(cli):
    assert SCHEME in cli("compare", "--shape", "5000x3", "--bcast", "3").stdout
    assert SCHEME not in cli("compare", "--shape", "5000x16", "--bcast", "16").stdout


def test_every_real_shape_has_a_clean_plan(reference_data):
    for shapes, dtype in product(broadcasting(shape_pairs(reference_data / "samples")), DTYPES):
        assert faults(plan(inputs=shapes, dtype=dtype, scheme=SCHEME, replay="off")) == set()
