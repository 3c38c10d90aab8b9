"""The outcomes of `check` as records for CI."""

from collections.abc import Callable, Iterator

from tilecalc.output.ci.records import Annotation, CiReport, CiTest, NotPassed
from tilecalc.output.terminal import located_message
from tilecalc.results.check import DUPLICATE, CheckOutcome, Place, Skipped, Tally
from tilecalc.results.findings import Finding, fault_codes

_BAD_ROW = "bad-row"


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
        why = NotPassed("failure", outcome.reason, _BAD_ROW) if outcome.fails else NotPassed("skipped", outcome.reason)
        return test._replace(not_passed=why)
    if failures := outcome.failures:
        message = f"{', '.join(fault_codes(failures))}: {located_message(failures[0])}"
        lines = [outcome.report.description, *_finding_lines(failures, outcome.expected)]
        test = test._replace(not_passed=NotPassed("failure", message, str(failures[0].code), lines))
    others = [finding for finding in outcome.report.findings if finding not in failures]
    return test._replace(printed_lines=_finding_lines(others, outcome.expected))


def _annotations(outcome: CheckOutcome) -> Iterator[Annotation]:
    if isinstance(outcome, Skipped):
        if outcome.is_mistake:
            level, lines = "error" if outcome.strict else "warning", [f"{outcome.name} was not checked", outcome.reason]
            yield Annotation(level, *outcome.place, f"{_BAD_ROW} in {outcome.name}", lines)
        return
    for finding in outcome.complaints:
        # A log shows only the message, so that names the case too.
        case = f"{outcome.name} ({outcome.report.description})"
        lines = [case, f"{finding.code}: {located_message(finding)}", f"help: {finding.help}"]
        place = Place(finding.file, finding.line) if finding.file else outcome.place
        level = "error" if outcome.strict else finding.severity
        yield Annotation(level, *place, f"{finding.code} in {outcome.name}", lines, finding.code, finding.related)


class CheckRecords:
    """A suite for each file, and a test for each case or skipped row. Duplicate rows are left out."""

    def __init__(self, render: Callable[[CiReport], str]) -> None:
        self._render, self._report = render, CiReport()

    def add(self, outcome: CheckOutcome) -> None:
        if not (isinstance(outcome, Skipped) and outcome.kind == DUPLICATE):
            self._report.tests_by_suite.setdefault(outcome.place.file, []).append(_test(outcome))
            self._report.annotations += _annotations(outcome)

    def render(self, tally: Tally) -> str:
        self._report.summary = str(tally)
        return self._render(self._report)
