"""reserve, scratch, alias, tile_multiple and buffer_num: what a kernel needs beside its loop."""

import itertools

import pytest

from tests.naive.agreement import disagreements
from tilecalc import InputError, plan, verify
from tilecalc.model.schemes import SCHEMES

ONE_TILE = {"shape": 15000, "dtype": "bf16", "scheme": "block-factor", "tiling": [15000] * 3, "block_dim": 1}
COLUMN = {"shape": "33x8", "bcast": "33x1", "cores": 8}


def faults(report):
    return [finding.code for finding in report.findings if finding.severity != "note"]


def test_reserve_adds_to_the_cast_buffers():
    report = verify(**ONE_TILE, reserve="8KiB")
    # Six queue buffers of 30,016 B, two float32 tiles and the reserve.
    assert (faults(report), report.to_dict()["ub"]["used"]) == (["ub-overflow"], 6 * 30_016 + 2 * 60_000 + 8192)
    assert plan(**plan(shape=10**6, reserve=8192).to_dict()["case"]).to_dict()["ub"]["buffers"][-1]["bytes"] == 8192


@pytest.mark.parametrize(
    ("scratch", "is_missing"),
    [("8KiB", True), ("none", True), (["fp32"], True), (["fp16"] * 3, True), (["fp32", 60_000], False)],
)
def test_scratch_that_leaves_out_cast_buffers_is_warned_of(scratch, is_missing):
    assert faults(verify(**ONE_TILE, scratch=scratch, ub="1MiB")) == ["missing-scratch"] * is_missing


def test_a_mask_takes_a_bit_for_each_element():
    keys = {"shape": 4096, "scheme": "block-factor", "scratch": "mask", "cores": 1}
    assert plan(**keys).to_dict()["ub"]["used"] == 6 * 8192 + 512
    for scheme in ("block-factor", "strided"):
        exact, short = (plan(**keys | {"scheme": scheme}, ub=6 * 8192 + more) for more in (1024, 480))
        assert [(each.ok, each.to_dict()["movement"]["copies_out"]) for each in (exact, short)] == [
            (True, 1),
            (True, 2),
        ]


@pytest.mark.parametrize(
    ("source", "target", "is_possible"),
    [("fp16", "fp32", False), ("int8", "fp16", False), ("fp32", "fp16", True), ("int8", "fp32", True)],
)
def test_a_cast_in_place_widens_only_through_a_buffer(source, target, is_possible):
    report = plan(op="cast", dtype=source, out_dtype=target, shape=4096, in_place=True)
    assert faults(report) == ["in-place-overlap"] * (not is_possible)
    assert not any("compare" in each.help for each in report.findings)


@pytest.mark.parametrize(("size", "severity"), [(33, "warning"), (56, "warning"), (57, "note")])
def test_a_load_beyond_the_last_block_is_a_warning(size, severity):
    # The kernel runs on to element 64, and float32 has 8 elements in a block.
    report = plan(op="cast", dtype="fp32", out_dtype="int8", shape=size, soc="310P3")
    [padding] = [each for each in report.findings if each.code == "end-padding"]
    assert padding.severity == severity and "block-factor" not in padding.help


@pytest.mark.parametrize(("size", "is_beyond"), [(33, True), (56, True), (57, False)])
def test_a_store_beyond_the_last_block_is_an_error(size, is_beyond):
    widening = {"op": "cast", "dtype": "int8", "out_dtype": "fp32", "shape": size}
    assert faults(plan(**widening, scheme="big-small", recipe="guide")) == ["gm-write-oob"] * is_beyond
    assert faults(plan(**widening, scheme="big-small")) == ["no-plan"] * is_beyond
    assert faults(plan(**widening)) == []


@pytest.mark.parametrize(
    ("keys", "severities"),
    [({"buffer_num": 1}, []), ({}, ["warning"]), ({"soc": "310B1"}, ["error"]), ({"scratch": [32] * 53}, ["error"])],
)
def test_a_ninth_queue_buffer_is_a_warning_where_one_has_run(keys, severities):
    case = {"op": "custom", "inputs": [64] * 5, "scheme": "big-small", **keys}
    report = plan(**case, recipe="guide")
    assert [each.severity for each in report.findings if each.code == "buffer-limit"] == severities
    assert plan(**case).ok == (not severities)


def test_a_row_that_is_computed_twice_is_wrong_in_place():
    twice = plan(**COLUMN)
    values = {"scheme": "coef", "tiling": twice.tiling, "block_dim": 8}
    assert faults(verify(**COLUMN, **values, alias=0)) == ["in-place-overlap"]
    assert faults(verify(**COLUMN, **values, alias=0, op="max")) == []
    assert (plan(**COLUMN, alias=0).scheme, plan(**COLUMN, alias=0).ok) == ("strided", True)


def test_coef_keeps_an_aliased_case_whose_rows_divide():
    report = plan(shape="80x8", bcast="80x1", cores=1, ub_blocks=3, alias=0)
    assert (report.scheme, report.ok, report.to_dict()["movement"]["bytes_out"]) == ("coef", True, 80 * 8 * 2)


@pytest.mark.parametrize("alias", [1, 2])
def test_only_an_input_of_the_outputs_size_can_be_aliased(alias):
    with pytest.raises(InputError, match=r"^alias: "):
        plan(**COLUMN, alias=alias)


@pytest.mark.parametrize("scheme", ["auto", "block-factor", "big-small", "block-former", "strided"])
@pytest.mark.parametrize("size", [1, 1000, 100_003, 10**7 + 1])
def test_tiles_are_multiples_of_what_was_asked(scheme, size):
    keys = {"op": "custom", "inputs": [f"{size}:fp32"] * 2, "out_dtype": "bool", "tile_multiple": 256}
    report = plan(**keys, scheme=scheme)
    assert report.ok and report.to_dict()["ub"]["buffers"][0]["bytes"] % 256 == 0


@pytest.mark.parametrize("shapes", [("37x24", "37x1"), ("5x7x100", "7x1"), ("3000x8", "8"), ("9x5000", "scalar")])
def test_broadcast_tiles_are_multiples_too(shapes):
    report = plan(inputs=shapes, scheme="strided", tile_multiple=256, cores=4)
    assert report.ok and report.to_dict()["ub"]["buffers"][0]["bytes"] % 256 == 0


def test_own_values_are_held_to_the_multiple():
    assert faults(verify(**ONE_TILE, ub="1MiB", tile_multiple=256)) == ["tile-limit"]


def test_a_row_that_must_pass_ub_blocks_is_not_blamed():
    planned = plan(shape="16x4096", bcast=4096, scheme="coef", ub_blocks=8)
    assert verify(planned.case, tiling=planned.tiling, block_dim=planned.block_dim).ok


@pytest.mark.parametrize("scheme", SCHEMES)
def test_three_and_four_buffers_agree_with_the_naive_kernel(scheme):
    planned = 0
    for buffers, rows, ub in itertools.product((3, 4), (1, 5, 12, 24, 31), (1200, 3000, 9000)):
        second = f"{rows}x48" if SCHEMES[scheme].patterns == ("same",) else (f"{rows}x1", "48")[ub == 3000]
        report = plan(shape=f"{rows}x48", bcast=second, scheme=scheme, buffer_num=buffers, cores=2, ub=ub)
        if report.tiling is not None:
            planned += 1
            assert faults(report) == [] and not disagreements(report)
    assert planned >= 6
