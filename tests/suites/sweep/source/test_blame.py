"""With no flags, a fault is blamed on a guess only if another guess makes it go away."""

import shutil

import pytest

from tests.faults.copies import FAULTS, ROOT, changed, patched
from tilecalc.results.operator_sweep import Verdict
from tilecalc.spec.tensors import parse_tensor
from tilecalc.suites.shipped.folder import ShippedCase
from tilecalc.suites.sweep.source import survey
from tilecalc.suites.sweep.source.run import sweep_operator

pytestmark = pytest.mark.slow
FLAGS = {"cases": 40, "budget": 2, "dtype": "fp32", "no_golden": True}


def errors(folder, **flags):
    sweep = sweep_operator(folder, FLAGS | flags)
    assert sweep.verdict in (Verdict.OK, Verdict.FAILED), sweep.reason
    return [each.finding.code for each in sweep.failures]


def test_a_fixed_axis_that_the_host_does_not_check():
    folder = FAULTS / "operators/pairs_of_points"
    assert (errors(folder), errors(folder, defines=["FIXED"])) == (["gm-read-oob"], [])


def test_an_optional_input_is_tried(tmp_path):
    assert errors(patched("scaled_add.optional_input", tmp_path)) == ["uncovered"]


@pytest.mark.parametrize(("stated", "verdict"), [(0, Verdict.FAILED), (1, Verdict.NEEDS_FLAGS), (8, Verdict.OK)])
def test_only_many_cases_show_that_an_optional_input_is_needed(tmp_path, monkeypatch, stated, verdict):
    patched("scaled_add.optional_input", tmp_path / "first")
    folder = changed("operator", tmp_path, "if (tilingData.hasBias)", "if (!tilingData.hasBias)", tmp_path / "first")
    inputs = [[parse_tensor(f"{name}={999 + at}") for name in ("x1", "x2", "bias")] for at in range(stated)]
    shipped = [ShippedCase({"inputs": each}, {}, "atk", folder / "cases", 1, False) for each in inputs]
    monkeypatch.setattr(survey, "shipped_cases", lambda *_: shipped)
    sweep = sweep_operator(folder, FLAGS)
    assert sweep.verdict is verdict
    assert any("Only without bias" in each.finding.message for each in sweep.warnings) is bool(stated)


def test_a_bool_is_tried_both_ways():
    folder = FAULTS / "operators/output_of_one_mode"
    assert (errors(folder), errors(folder, defines=["FIXED"])) == (["uncovered"], [])


def test_a_call_of_one_mode_that_is_not_modelled(tmp_path):
    call = "if (work.extra) CrossCoreSetFlag<2, PIPE_MTE3>(0); TPipe pipe;"
    folder = changed("output_of_one_mode", tmp_path, "TPipe pipe;", call, among=FAULTS / "operators")
    for given in ({}, {"shape": "N"}):
        assert sweep_operator(folder, FLAGS | given).verdict is Verdict.NOT_MODELLED


def test_a_last_tile_of_full_length(tmp_path):
    folder = changed("scaled_add", tmp_path, "length - offset < tile ? length - offset : tile", "tile")
    assert "gm-write-oob" in errors(folder)


def test_one_row_does_not_clear_a_fault_of_many(tmp_path):
    assert "uncovered" in errors(changed("softmax", tmp_path, "start = row * rowLength", "start = row"))


PICK = ROOT / "tests/operators/pick"


def test_indices_that_a_kernel_skips_excuse_nothing():
    given = {"inputs": ["x=MxN", "indices=K"], "dims": ["N=1025..2048"], "attrs": ["flip=false"]}
    assert errors(PICK, **given) == errors(PICK, **given, data=["indices=0..M-1"]) == ["race"]


def test_a_gather_gets_its_indices_and_its_modes():
    sweep = sweep_operator(PICK, FLAGS)
    assert "MxN with indices=K indices=0..M-1" in sweep.scope.forms
    assert any(each.report.attrs["flip"] and each.finding.code == "gm-write-oob" for each in sweep.failures)


@pytest.mark.parametrize(("more", "verdict"), [("", Verdict.FAILED), ('.AddConfig("ascend950")', Verdict.NEEDS_FLAGS)])
def test_a_mode_of_the_golden_may_be_for_another_chip(tmp_path, more, verdict):
    folder = shutil.copytree(ROOT / "examples/scaled_add", tmp_path / "operator")
    definition, last = folder / "op_host/scaled_add_def.cpp", 'AICore().AddConfig("ascend910b")'
    definition.write_text(
        definition.read_text().replace(last, f'Attr("negate").AttrType(OPTIONAL).Bool(false); {last}{more}')
    )
    (folder / "golden.py").write_text("def golden(x1, x2, alpha, negate): return (x1 + alpha * x2) * (1 - 2 * negate)")
    sweep = sweep_operator(folder, FLAGS | {"no_golden": False, "soc": "Ascend910B1"})
    found = [each for each in (*sweep.failures, *sweep.warnings) if each.finding.code == "wrong-value"]
    assert sweep.verdict is verdict and found and all("negate=true" in each.command for each in found)
