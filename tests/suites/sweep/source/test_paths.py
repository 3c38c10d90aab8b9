"""Paths that only another format, a large case or another chip's build takes."""

import json
import shutil
from pathlib import Path

import pytest

import tilecalc
from tests.native.host.support import needs_compiler
from tilecalc.results.operator_sweep import Verdict
from tilecalc.suites.sweep.source.run import sweep_operator

pytestmark = needs_compiler
FOLDER = Path(__file__).parents[3] / "operators/paths"
FEW = {"cases": 10, "max_elements": 2000}


def test_a_format_for_which_the_host_takes_another_path_is_swept_with_its_own_order_of_axes():
    sweep = sweep_operator(FOLDER, FEW | {"shape": "Nx3xHxW", "attrs": "fault=nhwc"})
    [failure] = sweep.failures
    assert (failure.finding.code, failure.report.launch.row, failure.report.launch.shape[3]) == ("uncovered", 1, 3)
    sweep = sweep_operator(FOLDER, FEW | {"shape": "Nx3xHxW", "attrs": "fault=none"})
    assert (sweep.verdict, sweep.scope.assumptions) == (Verdict.OK, ())


def test_of_two_orders_that_the_host_takes_the_one_that_fits_is_swept():
    sweep = sweep_operator(FOLDER, FEW | {"shape": "Nx3xHxW", "attrs": "fault=turned"})
    assert (sweep.verdict, sweep.scope.assumptions) == (Verdict.OK, ())


def test_a_format_that_no_shape_suits_is_named():
    sweep = sweep_operator(FOLDER, FEW | {"shape": "N", "attrs": "fault=nhwc"})
    assert sweep.verdict is Verdict.OK and "No case suits the rows in NHWC" in sweep.scope.assumptions[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parameters", "result", "verdict"),
    [
        ("x", "x if x.shape[1] == 3 else -x", Verdict.OK),
        ("x, input_formats", "x", Verdict.OK),
        ("x, input_formats", "-x if input_formats == ('NHWC',) else x", Verdict.FAILED),
    ],
)
def test_only_a_golden_that_takes_the_formats_is_used_in_another(tmp_path, parameters, result, verdict):
    (tmp_path / "golden.py").write_text(f"def golden({parameters}): return {result}")
    flags = {"shape": "Nx3xHxW", "attrs": "fault=none", "golden": tmp_path / "golden.py"}
    assert sweep_operator(FOLDER, FEW | flags).verdict is verdict


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "verdict"), [("long", Verdict.FAILED), ("long_and_slow", Verdict.INCOMPLETE)])
def test_a_key_that_the_host_chooses_only_for_slow_cases_is_run_or_leaves_no_ok(monkeypatch, fault, verdict):
    # That stage would meet the key too, but only in one dtype row and form.
    monkeypatch.setattr("tilecalc.suites.sweep.source.run.try_largest", lambda *_: None)
    sweep = sweep_operator(FOLDER, {"shape": "N", "cases": 10, "attrs": f"fault={fault}"})
    assert sweep.verdict is verdict
    assert "The host chooses tiling key 3" in sweep.reason or sweep.failures[0].report.tiling_key == 2


@pytest.mark.slow
def test_each_family_is_built_with_its_own_macros(cli, tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "paths")
    (folder / "CMakeLists.txt").write_text("add_ops_compile_options(ALL COMPUTE_UNIT ascend910_93 OPTIONS -DDROPPED=1)")
    assert [tilecalc.run(folder, shape=9, soc=soc).ok for soc in ("Ascend910B3", "Ascend910_9362")] == [True, False]
    swept = json.loads(cli("sweep", folder, "--shape=N", "--cases=10", "--max-elements=99", "-f", "json").stdout)
    assert [(each["soc"], each["status"]) for each in swept["chips"]] == [
        ("Ascend910B1", "ok"),
        ("Ascend910_9381", "failed"),
    ]
