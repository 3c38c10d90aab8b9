"""Runs and sweeps of operators for CI: JUnit XML, GitHub annotations and SARIF, each at the user's source line."""

import json
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from tilecalc import __version__
from tilecalc.errors import printable
from tilecalc.output.check_ci import github_annotation, sentence
from tilecalc.results.codes import CODES
from tilecalc.results.findings import Finding
from tilecalc.results.operator_sweep import OperatorSweep, Verdict
from tilecalc.results.run_report import RunReport


class Fault(NamedTuple):
    """An error or a warning, with a case that shows it."""

    finding: Finding
    report: RunReport
    command: str
    fails: bool
    is_accepted: bool = False

    @property
    def place(self) -> tuple[str, int | None]:
        """A fault of the whole launch, such as an unwritten output, is put at the kernel's file."""
        return self.finding.file or self.report.kernel_file or str(self.report.path), self.finding.line

    @property
    def level(self) -> str:
        return "error" if self.fails else "warning"

    @property
    def lines(self) -> list[str]:
        finding = self.finding
        related = [f"see also: {finding.related[0]}:{finding.related[1]}"] if finding.related else []
        headline = f"{finding.code}: {sentence(finding)}"
        return [
            headline,
            *related,
            f"help: {finding.help}",
            f"case: {self.report.description}",
            f"reproduce: {self.command}",
        ]


class Verdicts(NamedTuple):
    """What CI is told of one operator."""

    operator: str
    path: Path
    # What was judged, in a few words.
    title: str
    verdict: Verdict
    faults: list[Fault]
    # Why not all of it could be judged, or "".
    obstacle: str = ""


def of_run(report: RunReport, strict: bool) -> Verdicts:
    findings = (each for each in report.findings if each.severity != "note")
    faults = [Fault(each, report, report.command, strict or each.severity == "error") for each in findings]
    verdict = Verdict.FAILED if any(fault.fails for fault in faults) else Verdict.OK
    return Verdicts(report.operator, report.path, report.description, verdict, faults)


def of_sweep(sweep: OperatorSweep) -> Verdicts:
    kinds = ((sweep.failures, True, False), (sweep.warnings, False, False), (sweep.accepted, False, True))
    faults = [Fault(each.finding, each.report, each.command, *flags) for found, *flags in kinds for each in found]
    return Verdicts(sweep.operator, sweep.path, "sweep", sweep.verdict, faults, sweep.reason)


def junit(operators: Sequence[Verdicts]) -> str:
    """A suite for each operator, and a test for each fault that fails it. Without one, it is a single test."""
    from junitparser import Error, Failure, JUnitXml, TestCase, TestSuite

    class PlacedTest(TestCase):
        def at(self, file: str, line: int | None) -> "PlacedTest":
            self._elem.attrib.update({"file": printable(file), **({"line": str(line)} if line else {})})
            return self

    def text(fault: Fault) -> str:
        # XML cannot hold control characters.
        return "\n".join(map(printable, [_place_text(fault), *fault.lines]))

    def tests(each: Verdicts) -> Iterator[TestCase]:
        owner = printable(each.operator)
        for fault in (fault for fault in each.faults if fault.fails):
            test = PlacedTest(printable(f"{fault.finding.code} at {_place_text(fault)}"), owner).at(*fault.place)
            failure = Failure(printable(fault.lines[0]), str(fault.finding.code))
            failure.text = text(fault)
            test.result = [failure]
            yield test
        others = [text(fault) for fault in each.faults if not fault.fails]
        if each.verdict is not Verdict.FAILED or each.obstacle or others:
            test = PlacedTest(printable(each.title), owner).at(str(each.path), None)
            test.result = [Error(printable(each.obstacle), str(each.verdict))] if each.obstacle else []
            if others:
                test.system_out = "\n\n".join(others)
            yield test

    document = JUnitXml("tilecalc")
    for each in operators:
        suite = TestSuite(printable(str(each.path)))
        suite.add_testcases(list(tests(each)))
        document.append(suite)  # type: ignore[no-untyped-call]
    document.update_statistics()  # type: ignore[no-untyped-call]
    document.write(written := BytesIO(), pretty=True)
    return written.getvalue().decode()


def _place_text(fault: Fault) -> str:
    file, line = fault.place
    return f"{file}:{line}" if line else file


def github(operators: Sequence[Verdicts]) -> str:
    lines = []
    for each in operators:
        for fault in (fault for fault in each.faults if not fault.is_accepted):
            title = f"{fault.finding.code} in {each.operator}"
            lines.append(github_annotation(fault.level, *fault.place, title, "\n".join(fault.lines)))
        if each.obstacle:
            title = f"{each.operator} was not fully judged"
            lines.append(github_annotation("error", str(each.path), None, title, each.obstacle))
    verdicts = [each.verdict for each in operators]
    tally = ", ".join(f"{verdicts.count(verdict):,} {verdict}" for verdict in Verdict if verdict in verdicts)
    return "\n".join([*lines, f"tilecalc: {tally}", ""])


def sarif(operators: Sequence[Verdicts]) -> str:
    codes = dict.fromkeys(fault.finding.code for each in operators for fault in each.faults)
    rules = [
        {
            "id": str(code),
            "shortDescription": {"text": CODES[code].when},
            "help": {"text": CODES[code].why},
            "defaultConfiguration": {"level": code.severity},
        }
        for code in codes
    ]
    obstacles = [
        {
            "level": "error",
            "message": {"text": f"{each.operator}: {each.obstacle}"},
            "locations": [_location(str(each.path), None)],
        }
        for each in operators
        if each.obstacle
    ]
    run = {
        "tool": {"driver": {"name": "tilecalc", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not obstacles, "toolExecutionNotifications": obstacles}],
        "results": [_result(fault) for each in operators for fault in each.faults],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(fault: Fault) -> dict[str, Any]:
    finding = fault.finding
    # In a SARIF message, square brackets would start a link.
    message = "\n".join(fault.lines).replace("[", "\\[").replace("]", "\\]")
    return {
        "ruleId": str(finding.code),
        "level": fault.level,
        "message": {"text": message},
        "locations": [_location(*fault.place)],
        **({"relatedLocations": [_location(*finding.related)]} if finding.related else {}),
        **({"suppressions": [{"kind": "external"}]} if fault.is_accepted else {}),
    }


def _location(file: str, line: int | None) -> dict[str, Any]:
    uri = Path(file).as_uri() if Path(file).is_absolute() else quote(file, errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}}


CI_FORMATS = {"junit": junit, "github": github, "sarif": sarif}
