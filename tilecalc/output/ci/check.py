"""The outcomes of `check` for programs: JSON, JUnit XML and GitHub annotations. Each keeps text, never a Report."""

import json

from tilecalc.output.ci.github import github_annotation
from tilecalc.output.ci.junit import JunitTest, NotPassed, junit_xml
from tilecalc.output.terminal import located_message
from tilecalc.results.check import DUPLICATE, CheckOutcome, Place, Skipped, Tally
from tilecalc.results.findings import FORMAT_VERSION, Finding, fault_codes

_BAD_ROW = "bad-row"


class JsonReport:
    """One case to a line, so that a large report can be searched and compared line by line."""

    def __init__(self) -> None:
        self._cases: list[str] = []
        self._skipped: list[str] = []

    def add(self, outcome: CheckOutcome) -> None:
        place = {"file": outcome.place.file, "line": outcome.place.line}
        if isinstance(outcome, Skipped):
            self._skipped.append(
                json.dumps(place | {"reason": outcome.reason} | ({"failed": True} if outcome.fails else {}))
            )
            return
        report = outcome.report.to_dict()
        for finding in report["findings"]:
            finding["expected"] = finding["code"] in outcome.expected
        self._cases.append(json.dumps({"name": outcome.name, **place, **report, "ok": not outcome.failures}))

    def render(self, tally: Tally) -> str:
        def listed(items: list[str]) -> list[str]:
            return ["[\n    ", ",\n    ".join(items), "\n  ]"] if items else ["[]"]

        start = f'{{\n  "format_version": {FORMAT_VERSION},\n  "ok": {json.dumps(tally.ok)},\n  "cases": '
        return "".join([start, *listed(self._cases), ',\n  "skipped": ', *listed(self._skipped), "\n}\n"])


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


def _junit_test(outcome: CheckOutcome) -> JunitTest:
    test = JunitTest(outcome.name, outcome.place.file, *outcome.place)
    if isinstance(outcome, Skipped):
        why = NotPassed("failure", outcome.reason, _BAD_ROW) if outcome.fails else NotPassed("skipped", outcome.reason)
        return test._replace(not_passed=why)
    if failures := outcome.failures:
        message = f"{', '.join(fault_codes(failures))}: {located_message(failures[0])}"
        lines = [outcome.report.description, *_finding_lines(failures, outcome.expected)]
        test = test._replace(not_passed=NotPassed("failure", message, str(failures[0].code), lines))
    others = [finding for finding in outcome.report.findings if finding not in failures]
    return test._replace(printed_lines=_finding_lines(others, outcome.expected))


class JunitReport:
    """A test suite for each file, and a test for each case or skipped row. Duplicate rows are left out."""

    def __init__(self) -> None:
        self._tests_by_file: dict[str, list[JunitTest]] = {}

    def add(self, outcome: CheckOutcome) -> None:
        if not (isinstance(outcome, Skipped) and outcome.kind == DUPLICATE):
            self._tests_by_file.setdefault(outcome.place.file, []).append(_junit_test(outcome))

    def render(self, tally: Tally) -> str:
        return junit_xml(self._tests_by_file.items())


class GithubReport:
    """A workflow command for each error and warning that was not expected, then the totals."""

    def __init__(self) -> None:
        self._lines: list[str] = []

    def add(self, outcome: CheckOutcome) -> None:
        if isinstance(outcome, Skipped):
            if outcome.is_mistake:
                self._annotate(
                    outcome, outcome.place, "warning", _BAD_ROW, f"{outcome.name} was not checked\n{outcome.reason}"
                )
            return
        for finding in outcome.complaints:
            # A log shows only the message, so that names the case too.
            case = f"{outcome.name} ({outcome.report.description})"
            message = f"{case}\n{finding.code}: {located_message(finding)}\nhelp: {finding.help}"
            place = Place(finding.file, finding.line) if finding.file else outcome.place
            self._annotate(outcome, place, finding.severity, finding.code, message)

    def _annotate(self, outcome: CheckOutcome, place: Place, severity: str, code: str, message: str) -> None:
        level = "error" if outcome.strict else severity
        self._lines.append(github_annotation(level, *place, f"{code} in {outcome.name}", message))

    def render(self, tally: Tally) -> str:
        return "\n".join([*self._lines, f"tilecalc: {tally}", ""])


CHECK_RENDERERS: dict[str, type[JsonReport | JunitReport | GithubReport]] = {
    "json": JsonReport,
    "junit": JunitReport,
    "github": GithubReport,
}
