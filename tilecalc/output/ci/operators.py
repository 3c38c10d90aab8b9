"""Runs and sweeps of operators for CI: JUnit XML, GitHub annotations and SARIF, each at the user's source line."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from tilecalc import __version__
from tilecalc.output.ci.github import github_annotation
from tilecalc.output.ci.junit import JunitTest, NotPassed, junit_xml
from tilecalc.output.terminal import located_message
from tilecalc.results.codes import CODES
from tilecalc.results.findings import Finding
from tilecalc.results.operator_sweep import OperatorSweep, Verdict
from tilecalc.results.run_report import RunReport


class CiFault(NamedTuple):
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
        headline = f"{finding.code}: {located_message(finding)}"
        return [
            headline,
            *related,
            f"help: {finding.help}",
            f"case: {self.report.description}",
            f"reproduce: {self.command}",
        ]


class CiReport(NamedTuple):
    """What CI is told of one operator."""

    operator: str
    path: Path
    # What was judged, in a few words.
    title: str
    verdict: Verdict
    faults: list[CiFault]
    # Why not all of it could be judged, or "".
    obstacle: str = ""


def of_run(report: RunReport, strict: bool) -> CiReport:
    findings = (each for each in report.findings if each.severity != "note")
    faults = [CiFault(each, report, report.command, strict or each.severity == "error") for each in findings]
    verdict = Verdict.FAILED if any(fault.fails for fault in faults) else Verdict.OK
    return CiReport(report.operator, report.path, report.description, verdict, faults)


def of_sweep(sweep: OperatorSweep) -> CiReport:
    kinds = ((sweep.failures, True, False), (sweep.warnings, False, False), (sweep.accepted, False, True))
    faults = [CiFault(each.finding, each.report, each.command, *flags) for found, *flags in kinds for each in found]
    return CiReport(sweep.operator, sweep.path, "sweep", sweep.verdict, faults, sweep.reason)


def junit(operators: Sequence[CiReport]) -> str:
    return junit_xml((str(each.path), _junit_tests(each)) for each in operators)


def _junit_tests(each: CiReport) -> Iterator[JunitTest]:
    """One for each fault that fails the operator. Without such a fault, it is a single test."""
    others: list[str] = []
    for fault in each.faults:
        code, lines = str(fault.finding.code), [_place_text(fault), *fault.lines]
        if fault.fails:
            why = NotPassed("failure", fault.lines[0], code, lines)
            yield JunitTest(f"{code} at {_place_text(fault)}", each.operator, *fault.place, why)
        else:
            others += ["", *lines] if others else lines
    if each.verdict is not Verdict.FAILED or each.obstacle or others:
        obstacle = NotPassed("error", each.obstacle, str(each.verdict)) if each.obstacle else None
        yield JunitTest(each.title, each.operator, str(each.path), None, obstacle, others)


def _place_text(fault: CiFault) -> str:
    file, line = fault.place
    return f"{file}:{line}" if line else file


def github(operators: Sequence[CiReport]) -> str:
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


def sarif(operators: Sequence[CiReport]) -> str:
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


def _result(fault: CiFault) -> dict[str, Any]:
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


CI_RENDERERS = {"junit": junit, "github": github, "sarif": sarif}
