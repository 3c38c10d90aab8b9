"""Faults of offsets, loops and outputs in whole operators, with no golden."""

import pytest

from tests.faults.copies import FAULTS, ROOT, changed, patched
from tilecalc import InputError, run
from tilecalc.results.operator_sweep import Verdict
from tilecalc.suites.sweep.source.run import sweep_operator

pytestmark = pytest.mark.slow


def faults(report):
    return [f"{each.severity} {each.code}" for each in report.findings if each.severity != "note"]


def swept_faults(folder, **flags):
    swept = sweep_operator(folder, {"no_golden": True, **flags}, cpus=1)
    assert swept.verdict in (Verdict.OK, Verdict.FAILED), swept.reason
    return {f"{each.finding.severity} {each.finding.code}" for each in (*swept.failures, *swept.warnings)}


@pytest.mark.parametrize(
    ("name", "shapes", "fault"),
    [
        ("scaled_add.offset_in_16_bits", ["4000000", "1000000000"], "error wrong-value"),
        ("softmax.no_tile_offset", ["1x10000", "10000x100000"], "error wrong-value"),
        ("scaled_add.unread_input", ["100"], "warning unread-input"),
        ("softmax.endless_rows", [], "error kernel-failed"),
        ("scaled_add.write_into_slack", [], "error gm-write-oob"),
    ],
)
def test_run_and_sweep_find_it(name, shapes, fault, tmp_path):
    folder = patched(name, tmp_path)
    for shape in shapes:
        assert set(faults(run(folder, shape=shape, dtype="fp32", no_golden=True))) == {fault}
    assert fault in swept_faults(folder, dtype="fp32", cases=60)


@pytest.mark.parametrize("name", ["scaled_add", "softmax"])
def test_the_examples_have_none_of_these_faults(name):
    assert swept_faults(ROOT / "examples" / name, dtype="fp32", cases=60) == set()


@pytest.mark.parametrize(
    ("defines", "wanted"),
    [([], {"warning zero-count"}), (["WITH_COPY"], {"warning zero-count", "warning zero-copy"}), (["FIXED"], set())],
)
def test_a_sweep_reaches_an_empty_last_batch(defines, wanted):
    assert swept_faults(FAULTS / "operators/empty_last_batch", defines=defines, cases=40, budget=2) == wanted


@pytest.mark.parametrize(("defines", "wanted"), [([], {"error race"}), (["FIXED"], set())])
def test_a_compaction_is_not_taken_for_elementwise(defines, wanted):
    folder, keys = FAULTS / "operators/keep_flagged", {"auto_sync": False, "defines": defines}
    assert set(faults(run(folder, shape=21, no_golden=True, **keys))) == wanted
    assert swept_faults(folder, cases=40, budget=2, **keys) == wanted


def test_an_output_of_one_mode():
    folder = FAULTS / "operators/output_of_one_mode"
    assert faults(run(folder, shape=5000, attrs={"both": True})) == ["error uncovered"]
    assert faults(run(folder, shape=5000, defines=["FIXED"])) == ["warning unwritten-output"]
    assert faults(run(folder, shape=5000, defines=["FIXED"], attrs={"both": True})) == []


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("", "", []),
        ("SetValue(1, total)", "SetValue(1, total + 1)", ["error uncovered"]),
        ("values.GetValue(i))", "values.GetValue(i + count))", ["error undefined-value"]),
    ],
)
def test_an_output_is_judged_up_to_the_reported_length(old, new, wanted, tmp_path):
    folder = changed("keep_flagged", tmp_path, old, new, FAULTS / "operators")
    data = {"x": "0..1", "flag": "0..1"}
    assert faults(run(folder, shape=70, data=data, auto_sync=False, defines=["FIXED"], no_golden=True)) == wanted


@pytest.mark.parametrize("old", ["shapeGm.SetValue(0, 1);", "shapeGm.SetValue(1, total);"])
def test_an_output_with_no_reported_shape_is_not_ok(old, tmp_path):
    folder = changed("keep_flagged", tmp_path, old, "", FAULTS / "operators")
    with pytest.raises(InputError, match="reports no shape for y that fits its 70 elements"):
        run(folder, shape=70, defines=["FIXED"], no_golden=True)


def test_a_sweep_puts_the_last_cores_start_past_32_bits():
    flags = {"inputs": ["x=MxN", "w=1"], "attrs": {"kind": "copy", "fault": "in_32_bits"}, "cases": 30}
    swept = sweep_operator(ROOT / "tests/operators/offsets", flags, cpus=1)
    assert not swept.failures
    assert any(
        "No core reads x[" in each.finding.message for each in swept.warnings if each.finding.code == "size-limit"
    )


def test_every_row_is_loaded_from_the_first(tmp_path):
    among = ROOT / "benchmarks/small_calls"
    assert faults(run(among / "row_norm", shape="6x40")) == []
    folder = changed("row_norm", tmp_path, "xGm[row * length]", "xGm[0]", among)
    assert faults(run(folder, shape="6x40")) == ["error wrong-value"]
