"""Sweeps of our own recipes, and what a sweep tries."""

import json
import shlex
from math import prod

import pytest

from tests.swept_cases import swept_cases
from tilecalc.model.schemes import SCHEMES

GUIDE = shlex.split("sweep --scheme coef --pattern column --recipe guide --ub-blocks 100 --cores 8")


def codes(report):
    return {finding["code"] for finding in report["findings"]}


def assert_saved_cases_fail_again(cli, path, failures):
    reports = json.loads(cli("check", path, "-f", "json").stdout)["cases"]
    assert [report["name"] for report in reports] == list(failures) != []
    assert all(report["name"] in codes(report) and not report["ok"] for report in reports)


def test_the_guides_faults_are_found_shrunk_and_reproduced(cli, tmp_path):
    result = cli(*GUIDE, "-f", "json", "--save", tmp_path / "failures.toml")
    document = json.loads(result.stdout)
    failures = {failure["code"]: failure for failure in document["failures"]}
    assert (result.exit_code, document["ok"], document["tried"]) == (1, False, 1000)
    for code in ("uncovered", "wrong-value", "gm-write-oob", "buffer-overrun"):
        assert max(prod(failures[code]["case"][key]) for key in ("shape", "bcast")) <= 4096
    for code, failure in failures.items():
        assert 0 < failure["count"] <= document["failed"]
        assert code in codes(json.loads(cli(*shlex.split(failure["command"])[1:], "-f", "json").stdout))
    assert_saved_cases_fail_again(cli, tmp_path / "failures.toml", failures)


def test_failures_are_saved_as_json_too(cli, tmp_path):
    document = json.loads(cli(*GUIDE, "--cases", 30, "-f", "json", "--save", tmp_path / "failures.json").stdout)
    assert_saved_cases_fail_again(cli, tmp_path / "failures.json", [each["code"] for each in document["failures"]])


@pytest.mark.parametrize("scheme", SCHEMES)
def test_best_is_clean(cli, scheme):
    result = cli("sweep", "--scheme", scheme, "--cases", 5000, "--strict", "--replay", "off", "-f", "json")
    document = json.loads(result.stdout)
    assert (result.exit_code, document["tried"], document["failed"], document["failures"]) == (0, 5000, 0, [])
    assert document["tried"] - document["skipped"] > 1000


def test_the_edges_are_tried():
    # Six buffers of 2 B in 12,288 B make a tile of 1,024; a block is 16, and a full vector call 255 x 128.
    keys = {"scheme": "big-small", "dtype": "fp16", "cores": 8, "ub": 12_288}
    sizes = [prod(case.shape) for case in swept_cases(keys, 300)]
    edges = (2, 16, 7 * 16, 1024, 8 * 1024, 255 * 128, 2**31, 2**32)
    assert {edge + offset for edge in edges for offset in (-1, 0, 1)} <= set(sizes)


def test_sizes_stay_within_the_reach_of_the_struct():
    keys = {"scheme": "block-factor", "field_type": "int32"}
    assert 2**30 < max(prod(case.shape) for case in swept_cases(keys, 500)) < 2**31


def test_the_seed_decides_the_cases():
    first, again, other = (list(swept_cases({"scheme": "strided"}, 100, seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_a_clean_sweep_saves_nothing(cli, tmp_path):
    result = cli("sweep", "--scheme", "big-small", "--cases", 20, "--save", tmp_path / "a.toml")
    assert (result.exit_code, result.stdout.split()[0], list(tmp_path.iterdir())) == (0, "OK", [])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "needs your kernel's scheme"),
        ("--scheme big-small --pattern row", "takes same, not row"),
        ("--scheme coef --op abs", "nothing is broadcast"),
        ("--scheme strided --recipe guide", "has no guide"),
        ("--scheme big-small --ub 64", "nothing was checked"),
        ("--scheme big-small --recipe best --host-cmd true", "Give one of them"),
        ("--scheme big-small --save a.txt", ".toml or .json"),
        ("--scheme big-small --save no/such/folder.toml", "no folder"),
    ],
)
def test_what_cannot_be_swept_is_never_ok(cli, flags, cause):
    result = cli("sweep", "--cases", 20, *flags.split())
    assert (result.exit_code, result.stdout) == (2, "") and cause in result.stderr


def test_a_named_pattern_keeps_two_axes_and_the_default_does_not():
    def ranks(pattern):
        cases = swept_cases({"scheme": "coef"}, 600, pattern=pattern)
        return {(len(case.shape), len(case.bcast)) for case in cases if case.bcast}

    assert ranks("row") == ranks("column") == {(2, 2)}
    assert ranks(None) >= {(2, 2), (3, 3), (3, 1)}


def test_an_input_may_be_just_a_dtype(cli):
    result = cli("sweep", "--scheme", "strided", "--input", "fp16", "--input", "fp32", "--cases", 20)
    assert result.exit_code == 0 and "float16, float32" in result.stdout
