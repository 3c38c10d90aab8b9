"""Every finding has a failing operator, and a twin that differs as little as it can and passes."""

from pathlib import Path

import pytest

from tests.operators.table import TWINS, TWINS_FOLDER
from tilecalc.results.run_report import Ending

SOURCES = [line for path in TWINS_FOLDER.rglob("*.cpp") for line in path.read_text().splitlines()]
MARKED = {word for line in SOURCES if line[:2] != "//" for word in line.partition("//")[2].split()}
MARKED &= {twin.form for twin in TWINS}


def faults(report):
    return {finding.code for finding in report.findings if finding.severity != "note"}


@pytest.mark.parametrize("twin", TWINS, ids=lambda twin: f"{twin.form}-{twin.code}")
def test_twins(twins, twin):
    passing = twins(twin.passing, shape=twin.shape, dtype=twin.dtype)
    assert passing.ok and not faults(passing)
    assert twin.code not in [finding.code for finding in passing.findings]
    failing = twins(twin.form, shape=twin.shape, dtype=twin.dtype)
    assert (twin.code, twin.severity) in [(finding.code, finding.severity) for finding in failing.findings]
    assert failing.status == "judged"


@pytest.mark.parametrize("form", sorted(MARKED))
def test_a_finding_points_at_the_faulty_line(twins, form):
    twin = next(each for each in TWINS if each.form == form)
    findings = twins(form, shape=twin.shape, dtype=twin.dtype).findings
    lines = [Path(each.file).read_text().splitlines()[each.line - 1] for each in findings if each.file]
    assert any(form in line.partition("//")[2].split() for line in lines), findings


@pytest.mark.parametrize("form", ["spare_buffer", "shifted_overlap", "all_cores", "reciprocal", "reads_past"])
def test_a_warning_or_a_note_alone_is_ok(twins, form):
    assert twins(form, shape=1000).ok


def test_unwritten_elements_are_reported_once(twins):
    assert faults(twins("rounded_down", shape=1001, op="add")) == {"uncovered", "unaligned-copy"}
    assert faults(twins("rounded_down", shape=1001)) == {"uncovered", "unaligned-copy"}


def test_an_undefined_value_has_its_core_and_range(twins):
    # Shares are 256, so core 3 has 768..1003 and converts 232 of its 235 elements.
    [finding] = twins("short_sum", shape=1003, op="add").findings
    assert (finding.code, finding.core, finding.operand) == ("undefined-value", 3, "z")
    assert (finding.elements, finding.count) == ((1000, 1003), 3)


def test_a_refusal_has_the_hosts_words(twins):
    report = twins("host_refuses", shape=8)
    assert (report.ending, report.status, report.ok) == (Ending.REFUSED, "skipped", False)
    assert "This form has no tiling" in report.reason


def test_an_endless_kernel_fails_and_a_slow_one_is_skipped(twins):
    assert faults(twins("endless", shape=8, timeout=2)) == {"kernel-failed"}
    slow = twins("slow", shape=8, timeout=0.5)
    assert (slow.ending, slow.ok, faults(slow)) == (Ending.SLOW, False, set())
    assert "--timeout" in slow.reason


def test_a_large_case_is_judged_without_values(twins):
    report = twins(shape=2**28 + 1)
    assert (report.ok, report.values) == (True, "none")
    assert report.movement.bytes_in == 2 * report.movement.bytes_out == 8 * (2**28 + 1)


def test_a_slow_run_reports_nothing_that_rests_on_a_made_up_value(twins):
    report = twins("index_from_data", shape=2**33, data={"y": "2..3"}, timeout=0.02)
    assert (report.status, [each.code for each in report.findings if each.severity == "error"]) == ("skipped", [])


def test_a_large_case_is_skipped_only_if_its_path_depends_on_values(twins):
    assert twins("scalar", shape=2**27).ok
    assert twins("branches", shape=1000).ok
    report = twins("branches", shape=2**27)
    assert (report.ending, report.status) == (Ending.TOO_LARGE, "skipped")
