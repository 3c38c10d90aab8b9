"""`run --set` and `tune`. What is right follows from the examples' sources."""

import json
from pathlib import Path

import pytest

import tilecalc
from tilecalc.spec.set_values import parse_choices, parse_settings

EXAMPLES = Path(__file__).parents[2] / "examples"
ADD, CACHE = EXAMPLES / "scaled_add", EXAMPLES / "update_cache" / "update_cache.cpp"
CACHE_CASE = {"inputs": ["x=8x512", "slots=8:int32"], "inouts": ["cache=16x512"], "data": {"slots": "0..15"}}
SUM = Path(__file__).with_name("tuned_sum.cpp")


@pytest.mark.parametrize(
    ("given", "values"),
    [
        ("t=1..4", [1, 2, 3, 4]),
        ("t=8..30/8", [8, 16, 24]),
        ("t=4, 1,4,0x10", [4, 1, 16]),
        ("t=-1..1,0.5,2KiB", [-1, 0, 1, 0.5, 2048]),
        ({"t": range(2, 7, 2)}, [2, 4, 6]),
        ({"t": 3}, [3]),
    ],
)
def test_values_to_try(given, values):
    assert parse_choices(given) == {"t": values}


@pytest.mark.parametrize(
    ("parse", "given", "cause"),
    [
        (parse_choices, "t", "FIELD=VALUE"),
        (parse_choices, "t=8..1", "no values"),
        (parse_choices, "t=1..8/0", "no values"),
        (parse_choices, "t=1..2.5", "whole numbers"),
        (parse_choices, f"t=1..{10**30}", "Give a step"),
        (parse_choices, ["t=1", "t=2"], "twice"),
        (parse_settings, "t=1..8", "tilecalc tune"),
        (parse_settings, "t=nan", "finite"),
        (parse_settings, "a b=1", "not a field's name"),
    ],
)
def test_bad_values_are_named(parse, given, cause):
    with pytest.raises(ValueError, match=cause):
        parse(given)


def test_set_changes_what_the_kernel_gets_and_the_report_gives_it_again():
    report = tilecalc.run(ADD, shape=4096, cores=2, set={"tile": 256})
    assert report.ok and report.tiling["tile"] == 256 and report.movement.copies_out == 16
    assert "--set tile=256" in report.command
    assert tilecalc.run(ADD, **report.to_dict()["case"]).to_dict() == report.to_dict()


def test_a_block_dim_that_is_too_low_leaves_outputs_unwritten(cli):
    result = cli("run", ADD, "--shape", 100_000, "--cores", 4, "--set", "block_dim=3", "-f", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["block_dim"], report["findings"][0]["code"]) == (1, 3, "uncovered")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("tiel=8", "Did you mean tile?"),
        ("tile=-1", "cannot hold"),
        ("tile=1.5", "cannot hold"),
        ("block_dim=0", "from 1 to"),
    ],
)
def test_a_setting_that_does_not_fit_is_bad_input(cli, setting, cause):
    for command in ("run", "tune"):
        result = cli(command, ADD, "--shape", 64, "--set", setting)
        assert result.exit_code == 2 and result.stderr.startswith("error: --set") and cause in result.stderr


def test_tune_keeps_only_candidates_that_are_right(cli):
    # 16,384 elements need more than the UB has. With another alpha nothing fails but the values.
    flags = ["--shape", 50_000, "--cores", 1, "--set", "tile=64,16384,8192,512", "--set", "alpha=1,2"]
    report = json.loads(cli("tune", ADD, *flags, "-f", "json").stdout)
    assert [each["set"] for each in report["candidates"]] == [{"tile": tile, "alpha": 1} for tile in (8192, 512, 64)]
    assert report["rejected"] == {"wrong-value": 3, "ub-overflow": 2}
    assert [each["within_error_of_fastest"] for each in report["candidates"]] == [True, False, False]
    slowest = report["candidates"][-1]
    again = tilecalc.run(ADD, shape=50_000, cores=1, set=slowest["set"])
    assert again.estimate.microseconds == pytest.approx(slowest["microseconds"], abs=0.001)


def test_with_no_set_the_host_is_told_of_other_chips():
    report = tilecalc.tune(ADD, shape=20_000, cores=4, jobs=1)
    assert report.tried == 4 * 7 and not report.rejected
    assert sum(each.is_original for each in report.candidates) == 1
    assert {each.block_dim for each in report.candidates} == {1, 2, 3, 4}
    last = report.candidates[-1]
    assert tilecalc.run(ADD, shape=20_000, **last.set).estimate.microseconds == last.microseconds


def test_the_budget_cuts_a_long_list_evenly_and_alike_on_any_number_of_threads():
    one, two = (tilecalc.tune(ADD, shape=9000, set="tile=16..9600/16", budget=0.15, jobs=jobs) for jobs in (1, 2))
    tiles = [each.set["tile"] for each in one.candidates]
    assert one.to_dict() == two.to_dict() and one.tried + one.untried == 600 and one.untried > 500
    assert {tile * 3 // 9601 for tile in tiles} == {0, 1, 2}


def test_a_launchers_struct_and_arguments_can_be_set():
    report = tilecalc.tune(CACHE, **CACHE_CASE, set={"tile": [64, 512], "tiling.width": [512, 256], "decay": 0.5})
    assert [(each.set["tile"], each.set["tiling.width"]) for each in report.candidates] == [(512, 512), (64, 512)]
    assert sum(report.rejected.values()) == 2


def test_a_sum_may_round_otherwise_but_not_lose_terms():
    case = {"inputs": ["x=400000:float32"], "results": ["y=1:float32"], "data": {"x": "0.5..1"}, "block_dim": 1}
    attrs = {"length": 400_000, "tile": 4096}
    report = tilecalc.tune(SUM, **case, attrs=attrs, set={"sizes.tile": [4096, 1000], "length": [400_000, 399_992]})
    assert [(*each.set.values(), each.is_exact) for each in report.candidates] == [
        (4096, 400_000, True),
        (1000, 400_000, False),
    ]
    assert report.rejected == {"wrong-value": 2}


@pytest.mark.slow
def test_a_candidate_that_never_ends_is_rejected(cli):
    result = cli("tune", ADD, "--shape", 64, "--set", "tile=0")
    assert result.exit_code == 1 and "0 of 1 candidate" in result.stdout


def test_an_original_with_an_error_is_not_tuned(cli):
    result = cli("tune", ADD, "--shape", 64, "--op", "mul")
    assert result.exit_code == 1 and "wrong-value" in result.stdout and "Nothing was tuned" in result.stdout


def test_a_kernel_with_no_estimate_says_so(cli):
    flags = ("--soc", "Ascend950PR_9599", "--input", "x=4x64:fp32", "--result", "sums=4")
    result = cli("tune", EXAMPLES / "row_sums" / "row_sums.cpp", *flags)
    assert result.exit_code == 2 and "none for a kernel with SIMT threads" in result.stderr
