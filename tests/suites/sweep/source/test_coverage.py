"""What a sweep says that it covered, and when that is not enough for an OK."""

import json
from functools import cache
from pathlib import Path

import pytest

from tests.faults.copies import changed, patched
from tests.native.host.support import line_with, needs_compiler
from tilecalc.output.ci.lcov import lcov_text
from tilecalc.output.html.sweep import render_sweeps_html
from tilecalc.output.sweep.operators import render_sweeps
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.operator_sweep import OperatorSweeps, Verdict
from tilecalc.suites.sweep.source.causes import number_causes
from tilecalc.suites.sweep.source.run import sweep_operator

pytestmark = needs_compiler
TESTS = Path(__file__).parents[3]
DEPTHS = TESTS / "operators/depths"
KERNEL = DEPTHS / "op_kernel/depths.cpp"
SMALL = {"dtype": "fp32", "cases": 10, "dims": "N=1..3000000", "shape": "N"}


@cache
def swept(mode, **flags):
    return sweep_operator(DEPTHS, SMALL | {"attrs": f"mode={mode}"} | flags)


def codes(faults):
    return [each.finding.code for each in faults]


def test_the_lines_of_other_modes_are_unreached_and_those_of_another_dtype_do_not_count():
    sweep = swept(0)
    coverage = sweep.scope.coverage
    ran = {line: has_run for (_, line), has_run in coverage.by_line.items()}
    assert (sweep.verdict, sweep.warnings, [note.code for note in sweep.notes]) == (Verdict.OK, (), ["unreached"])
    assert (ran[line_with(KERNEL, "input[offset]")], ran[line_with(KERNEL, "input[start]")]) == (True, False)
    assert line_with(KERNEL, "only for halves") not in ran
    assert (sweep.scope.unreached_keys, sweep.scope.ruled_out_keys) == ((), (2,))
    assert (coverage.cores, coverage.steps >= 3) == (48, True)


def test_the_tracefile_counts_the_operators_that_reached_a_line():
    lines = lcov_text([swept(0), swept(0)]).splitlines()
    assert lines[:2] == ["TN:", f"SF:{KERNEL}"]
    assert {f"DA:{line_with(KERNEL, 'input[offset]')},2", f"DA:{line_with(KERNEL, 'input[start]')},0"} <= set(lines)
    assert lines.count("end_of_record") == 1


def test_a_fault_in_a_cores_third_step_is_found_on_the_real_chip():
    [faults] = swept(1).by_cause(swept(1).failures)
    assert {(each.finding.code, each.report.chip.cores) for each in faults} == {("wrong-value", 48)}
    assert line_with(KERNEL, "output[offset]") in {each.finding.line for each in faults}


@pytest.mark.slow
def test_a_fault_that_needs_a_chip_of_two_cores_is_not_reported():
    sweep = swept(6)
    assert (sweep.verdict, sweep.scope.coverage.steps >= 3) == (Verdict.OK, True)


@pytest.mark.slow
def test_a_sweep_questions_the_host():
    assert (codes(swept(3).warnings), codes(swept(4).failures)) == (["unset-field"], ["host-state"])


@pytest.mark.slow
def test_a_sweep_is_incomplete_if_only_cases_without_values_had_several_cores():
    sweep = swept(2, dims="N=1..200000000")
    assert sweep.verdict is Verdict.INCOMPLETE
    assert "no case ran on two with its values checked" in sweep.reason
    # The user's own limits are no reason.
    assert swept(2).verdict is Verdict.OK
    assert swept(2, dims="N=200000000..200000001").verdict is Verdict.OK


@pytest.mark.slow
def test_a_key_that_the_host_never_chooses_is_a_warning(cli, tmp_path):
    flags = ("sweep", DEPTHS, "-DSPARE_KEY", "--dtype=fp32", "--cases=10", "--max-elements=100000")
    result = cli(*flags, "--format=json", "--lcov", tmp_path / "lines.info")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["tiling_keys"]) == (0, {"reached": [1], "unreached": [3], "ruled_out": [2]})
    assert [(each["code"], each["finding"]["severity"]) for each in report["warnings"]] == [("unreached", "warning")]
    coverage, spare = report["coverage"], line_with(KERNEL, "// spare")
    assert any(each["line"] <= spare <= each["last_line"] for each in coverage["unreached"])
    assert f"LF:{coverage['lines']}\nLH:{coverage['reached']}\n" in (tmp_path / "lines.info").read_text()
    for output_format in ("text", "html", "junit", "sarif"):
        strict = cli(*flags, "--strict", "--format", output_format)
        assert (strict.exit_code, "No case reached tiling key 3" in strict.stdout) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "code"), [("unset_field", "unset-field"), ("host_keeps_state", "host-state")])
def test_a_plain_struct_is_questioned_too(tmp_path, fault, code):
    sweep = sweep_operator(patched(f"scaled_add.{fault}", tmp_path), SMALL | {"no_golden": True})
    assert codes((*sweep.failures, *sweep.warnings)) == [code]


@pytest.mark.slow
def test_faults_with_one_cause_are_one_entry(tmp_path):
    folder = changed("scaled_add", tmp_path, "length - offset < tile ? length - offset : tile", "tile")
    sweep = sweep_operator(folder, SMALL | {"no_golden": True, "cases": 30})
    assert {"gm-read-oob", "gm-write-oob"} <= set(codes(sweep.failures))
    swept_one = OperatorSweeps([sweep], is_one=True)
    text = render_sweeps(swept_one).plain
    assert (text.count("error["), text.count("warning["), text.count("with it")) == (1, 0, 1)
    assert render_sweeps_html(swept_one).count("With it:") == 1


def causes(*faults, wrong_modes=()):
    """Each is a code, a line and the cases that have it, out of the cases 0 to 9."""
    cases_of = {Finding(Code(code), "", "", file="k.h", line=line): set(cases) for code, line, cases in faults}
    numbers = number_causes(cases_of, [set(range(10))], wrong_modes)
    return [numbers[finding] for finding in cases_of]


def test_the_wrong_values_of_one_mode_have_one_cause():
    faults = ("wrong-value", 1, [1, 2]), ("wrong-value", 2, [3]), ("wrong-value", 3, [7])
    assert (causes(*faults), causes(*faults, wrong_modes=[{1, 2, 3}])) == ([1, 2, 3], [1, 1, 2])


@pytest.mark.parametrize(
    ("faults", "numbers"),
    [
        ([("buffer-overrun", 1, range(10)), ("buffer-overrun", 2, range(10))], [1, 1]),
        ([("buffer-overrun", 1, [1, 2]), ("buffer-overrun", 2, [3])], [1, 2]),
        ([("unaligned-ub", 1, [1, 2]), ("unaligned-ub", 2, [2, 3]), ("unaligned-ub", 3, [4])], [1, 1, 2]),
        ([("ub-overflow", 1, [1, 2]), ("ub-overflow", 2, [3])], [1, 1]),
        ([("gm-read-oob", 1, [1]), ("gm-write-oob", 2, [1, 2])], [1, 1]),
        ([("race", 1, [1, 2]), ("uncovered", 2, [1, 2])], [1, 1]),
        ([("race", 1, range(10)), ("unsupported", 2, range(10))], [1, 2]),
        ([("gm-read-oob", 1, [1]), ("allocator-slack", 1, [2, 3])], [1, 1]),
        ([("gm-read-oob", 1, [1]), ("race", 1, [1, 2])], [2, 1]),
        ([("wrong-value", 5, [1]), ("buffer-overrun", 1, [1, 2])], [1, 1]),
        ([("wrong-value", 5, [1, 3]), ("buffer-overrun", 1, [1, 2])], [2, 1]),
    ],
)
def test_what_counts_as_one_cause(faults, numbers):
    assert causes(*faults) == numbers
