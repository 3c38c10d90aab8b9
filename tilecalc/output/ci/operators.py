"""Runs and sweeps of operators as records for CI, each at the user's source line."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tilecalc.output.ci.records import Annotation, CiReport, CiTest, NotPassed
from tilecalc.output.terminal import located_message
from tilecalc.results.findings import Finding
from tilecalc.results.operator_sweep import OperatorSweep, OperatorSweeps, Verdict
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
    def lines(self) -> list[str]:
        finding = self.finding
        related = [f"see also: {finding.related[0]}:{finding.related[1]}"] if finding.related else []
        headline = f"{finding.code}: {located_message(finding)}"
        return [
            headline,
            *related,
            f"help: {finding.help}",
            *([f"case: {self.report.description}"] if self.report.inputs or self.report.outputs else []),
            f"reproduce: {self.command}",
        ]


class _Judged(NamedTuple):
    """One operator's run or sweep."""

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
    return _records([_Judged(report.operator, report.path, report.description, verdict, faults)])


def of_sweeps(swept: OperatorSweeps) -> CiReport:
    report = _records(list(map(_of_sweep, swept.sweeps)))
    for reason, paths in swept.not_swept.by_reason.items():
        skipped = NotPassed("skipped", f"Not swept: {reason}.")
        tests = report.tests_by_suite.setdefault("not swept", [])
        tests += [CiTest(str(path), reason, str(path), None, skipped) for path in paths]
    if not swept.sweeps:
        report.summary = why = "No operator with a host was found."
        report.tests_by_suite["sweep"] = [CiTest("sweep", "tilecalc", "", None, NotPassed("error", why))]
        report.annotations.append(Annotation("error", ".", None, "Nothing was swept", [why]))
    return report


def _of_sweep(sweep: OperatorSweep) -> _Judged:
    kinds = ((sweep.failures, True, False), (sweep.warnings, False, False), (sweep.accepted, False, True))
    faults = [CiFault(each.finding, each.report, each.command, *flags) for found, *flags in kinds for each in found]
    return _Judged(sweep.title, sweep.path, "sweep", sweep.verdict, faults, sweep.reason)


def _records(operators: Sequence[_Judged]) -> CiReport:
    verdicts = [each.verdict for each in operators]
    report = CiReport(", ".join(f"{verdicts.count(verdict):,} {verdict}" for verdict in Verdict if verdict in verdicts))
    for each in operators:
        report.tests_by_suite.setdefault(str(each.path), []).extend(_tests(each))
        report.annotations += _annotations(each)
    return report


def _tests(each: _Judged) -> Iterator[CiTest]:
    """One for each fault that fails the operator. Without such a fault, it is a single test."""
    others: list[str] = []
    for fault in each.faults:
        code, lines = str(fault.finding.code), [_place_text(fault), *fault.lines]
        if fault.fails:
            why = NotPassed("failure", fault.lines[0], code, lines)
            yield CiTest(f"{code} at {_place_text(fault)}", each.operator, *fault.place, why)
        else:
            others += ["", *lines] if others else lines
    if each.verdict is not Verdict.FAILED or each.obstacle or others:
        obstacle = NotPassed("error", each.obstacle, str(each.verdict)) if each.obstacle else None
        yield CiTest(each.title, each.operator, str(each.path), None, obstacle, others)


def _place_text(fault: CiFault) -> str:
    file, line = fault.place
    return f"{file}:{line}" if line else file


def _annotations(each: _Judged) -> Iterator[Annotation]:
    for fault in each.faults:
        code, level = fault.finding.code, "error" if fault.fails else "warning"
        title = f"{code} in {each.operator}"
        yield Annotation(level, *fault.place, title, fault.lines, code, fault.finding.related, fault.is_accepted)
    if each.obstacle:
        yield Annotation("error", str(each.path), None, f"{each.operator} was not fully judged", [each.obstacle])
