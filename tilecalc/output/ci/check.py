"""The outcomes of `check` as records for CI."""

from collections.abc import Callable, Iterator

from tilecalc.output.ci.annotations import BAD_ROW, Annotation, Gravity, of_finding
from tilecalc.output.ci.records import CiReport, CiTest, NotPassed
from tilecalc.output.terminal import located_message
from tilecalc.results.check import DUPLICATE, CheckOutcome, Place, Skipped, Tally
from tilecalc.results.findings import Finding, fault_codes
from tilecalc.results.run_report import RunReport


def _finding_lines(findings: list[Finding], expected: frozenset[str]) -> list[str]:
    lines = []
    for finding in findings:
        is_expected = finding.code in expected
        lines.append(f"{'expected ' * is_expected}{finding.severity}[{finding.code}] {located_message(finding)}")
        if finding.file:
            lines.append(f"  at: {Place(finding.file, finding.line)}")
        if finding.severity != "note" and not is_expected:
            lines.append(f"  help: {finding.help}")
    return lines


def _test(outcome: CheckOutcome) -> CiTest:
    test = CiTest(outcome.name, outcome.place.file, *outcome.place)
    if isinstance(outcome, Skipped):
        why = NotPassed("failure", outcome.reason, BAD_ROW) if outcome.fails else NotPassed("skipped", outcome.reason)
        return test._replace(not_passed=why)
    if failures := outcome.failures:
        message = f"{', '.join(fault_codes(failures))}: {located_message(failures[0])}"
        lines = [outcome.report.description, *_finding_lines(failures, outcome.expected)]
        test = test._replace(not_passed=NotPassed("failure", message, str(failures[0].code), lines))
    others = [finding for finding in outcome.report.findings if finding not in failures]
    return test._replace(printed_lines=_finding_lines(others, outcome.expected))


def _annotations(outcome: CheckOutcome) -> Iterator[Annotation]:
    if isinstance(outcome, Skipped):
        if outcome.severity:
            message = f"{outcome.name} was not checked: {outcome.reason}"
            row = Annotation("error" if outcome.fails else "warning", BAD_ROW, outcome.place, outcome.name, message)
            yield row._replace(gravity=Gravity.NOT_JUDGED)
        return
    report = outcome.report
    case, command = f"{outcome.name} ({report.description})", report.command if isinstance(report, RunReport) else ""
    for finding in outcome.complaints:
        fault = of_finding(finding, finding in outcome.failures, outcome.name, outcome.place, case, command)
        yield fault._replace(related=[*fault.related, ("the case is at", outcome.place)]) if finding.file else fault


def _subject(outcome: CheckOutcome) -> str:
    report = None if isinstance(outcome, Skipped) else outcome.report
    return str(report.path) if isinstance(report, RunReport) else outcome.place.file


class CheckRecords:
    """A suite for each file, and a test for each case or skipped row. Duplicate rows are left out."""

    def __init__(self, render: Callable[[CiReport], str]) -> None:
        self._render, self._report = render, CiReport()

    def add(self, outcome: CheckOutcome) -> None:
        if not (isinstance(outcome, Skipped) and outcome.kind == DUPLICATE):
            self._report.tests_by_suite.setdefault(outcome.place.file, []).append(_test(outcome))
            self._report.annotations += (each._replace(group=each.rule) for each in _annotations(outcome))
            self._report.subject = self._report.subject or _subject(outcome)

    def render(self, tally: Tally) -> str:
        self._report.summary = str(tally)
        if not tally.checked:
            self._report.give_no_verdict("tilecalc check", ["Every row or case was skipped."])
        return self._render(self._report)
