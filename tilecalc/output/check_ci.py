"""The outcomes of `check` for programs: JSON, JUnit XML and GitHub annotations. Each keeps text, never a Report."""

import json
from html import escape

from tilecalc.errors import printable
from tilecalc.output.terminal import location
from tilecalc.results.check import DUPLICATE, Checked, Outcome, Place, Skipped, Tally
from tilecalc.results.findings import FORMAT_VERSION, Finding

_BAD_ROW = "bad-row"


def sentence(finding: Finding) -> str:
    return f"{where}: {finding.message}" if (where := location(finding)) else finding.message


class JsonReport:
    """One case to a line, so that a large report can be searched and compared line by line."""

    def __init__(self) -> None:
        self._cases: list[str] = []
        self._skipped: list[str] = []

    def add(self, outcome: Outcome) -> None:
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


def _xml(text: str) -> str:
    """XML cannot hold control characters even as references, so they are spelled out. The rest becomes ASCII."""
    return escape(printable(text)).encode("ascii", "xmlcharrefreplace").decode()


def _xml_findings(findings: list[Finding], expected: frozenset[str]) -> str:
    lines = []
    for finding in findings:
        is_expected = finding.code in expected
        lines.append(f"{'expected ' * is_expected}{finding.severity}[{finding.code}] {sentence(finding)}")
        if finding.file:
            lines.append(f"  at: {Place(finding.file, finding.line)}")
        if finding.severity != "note" and not is_expected:
            lines.append(f"  help: {finding.help}")
    return "\n".join(map(_xml, lines))


class JunitReport:
    """A test suite for each file, and a test for each case or skipped row. Duplicate rows are left out."""

    def __init__(self) -> None:
        self._suites: dict[str, tuple[Tally, list[str]]] = {}

    def add(self, outcome: Outcome) -> None:
        if isinstance(outcome, Skipped) and outcome.kind == DUPLICATE:
            return
        file, line = outcome.place
        if file not in self._suites:
            self._suites[file] = Tally(), []
        tally, tests = self._suites[file]
        tally.count(outcome)
        if isinstance(outcome, Skipped):
            element = f'failure type="{_BAD_ROW}"' if outcome.fails else "skipped"
            body = f'<{element} message="{_xml(outcome.reason)}"/>'
        else:
            body = self._body(outcome)
        place = f'classname="{_xml(file)}" file="{_xml(file)}"' + (f' line="{line}"' if line else "")
        tests.append(f'    <testcase name="{_xml(outcome.name)}" {place}>{body}</testcase>')

    def _body(self, checked: Checked) -> str:
        body = ""
        if failures := checked.failures:
            codes = ", ".join(dict.fromkeys(finding.code for finding in failures))
            text = f"{_xml(checked.report.description)}\n{_xml_findings(failures, checked.expected)}"
            message = _xml(f"{codes}: {sentence(failures[0])}")
            body = f'<failure type="{failures[0].code}" message="{message}">{text}</failure>'
        if others := [finding for finding in checked.report.findings if finding not in failures]:
            body += f"<system-out>{_xml_findings(others, checked.expected)}</system-out>"
        return body

    def render(self, tally: Tally) -> str:
        def counts(of: Tally) -> str:
            return (
                f'tests="{of.checked + of["skipped"]}" failures="{of["failed"]}" errors="0" skipped="{of["skipped"]}"'
            )

        lines = ['<?xml version="1.0" encoding="UTF-8"?>', f'<testsuites name="tilecalc" {counts(tally)}>']
        for file, (file_tally, tests) in self._suites.items():
            lines += [f'  <testsuite name="{_xml(file)}" {counts(file_tally)}>', *tests, "  </testsuite>"]
        return "\n".join([*lines, "</testsuites>", ""])


def _command_data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _command_property(text: str) -> str:
    return _command_data(text).replace(":", "%3A").replace(",", "%2C")


def github_annotation(level: str, file: str, line: int | None, title: str, message: str) -> str:
    place = f"file={_command_property(file)}" + (f",line={line}" if line else "")
    return f"::{level} {place},title={_command_property(title)}::{_command_data(message)}"


class GithubReport:
    """A workflow command for each error and warning that was not expected, then the totals."""

    def __init__(self) -> None:
        self._lines: list[str] = []

    def add(self, outcome: Outcome) -> None:
        if isinstance(outcome, Skipped):
            if outcome.is_mistake:
                self._annotate(
                    outcome, outcome.place, "warning", _BAD_ROW, f"{outcome.name} was not checked\n{outcome.reason}"
                )
            return
        for finding in outcome.complaints:
            # A log shows only the message, so that names the case too.
            case = f"{outcome.name} ({outcome.report.description})"
            message = f"{case}\n{finding.code}: {sentence(finding)}\nhelp: {finding.help}"
            place = Place(finding.file, finding.line) if finding.file else outcome.place
            self._annotate(outcome, place, finding.severity, finding.code, message)

    def _annotate(self, outcome: Outcome, place: Place, severity: str, code: str, message: str) -> None:
        level = "error" if outcome.strict else severity
        self._lines.append(github_annotation(level, *place, f"{code} in {outcome.name}", message))

    def render(self, tally: Tally) -> str:
        return "\n".join([*self._lines, f"tilecalc: {tally}", ""])
