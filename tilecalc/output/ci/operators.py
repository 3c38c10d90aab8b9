"""Runs and sweeps of operators as records for CI, each at the user's source line."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tilecalc.output.ci.annotations import Annotation, Gravity, of_finding, of_reasons
from tilecalc.output.ci.records import CiReport, CiTest, NotPassed
from tilecalc.results.check import Place
from tilecalc.results.findings import Finding
from tilecalc.results.not_swept import NOTHING_FOUND
from tilecalc.results.operator_sweep import OperatorSweep, OperatorSweeps, Verdict
from tilecalc.results.run_report import RunReport


class _Judged(NamedTuple):
    """One operator's run or sweep."""

    operator: str
    path: Path
    # What was judged, in a few words.
    title: str
    verdict: Verdict
    faults: list[Annotation]
    # These get no annotation: GitHub ignores SARIF's suppressions, and would open an alert for each.
    accepted: Sequence[Annotation] = ()
    # Why not all of it could be judged.
    obstacles: Sequence[str] = ()


def of_run(report: RunReport, strict: bool) -> CiReport:
    faults = [
        _fault(each, strict or each.severity == "error", report.operator, report, report.command)
        for each in report.findings
        if each.severity != "note"
    ]
    verdict = Verdict.FAILED if any(fault.level == "error" for fault in faults) else Verdict.OK
    return _records([_Judged(report.operator, report.path, report.description, verdict, faults)])


def of_sweeps(swept: OperatorSweeps) -> CiReport:
    report = _records(list(map(_of_sweep, swept.sweeps)))
    report.has_verdict = any(each.judged or each.failures for each in swept.sweeps)
    for reason, paths in swept.not_swept.by_reason.items():
        skipped = NotPassed("skipped", f"Not swept: {reason}.")
        tests = report.tests_by_suite.setdefault("not swept", [])
        tests += [CiTest(str(path), reason, str(path), None, skipped) for path in paths]
    if not swept.sweeps:
        report.give_no_verdict("tilecalc sweep", [NOTHING_FOUND])
    if not_swept := report.tests_by_suite.get("not swept"):
        report.summary += f", {len(not_swept):,} not swept"
    return report


def _fault(finding: Finding, fails: bool, operator: str, report: RunReport, command: str) -> Annotation:
    case = report.description if report.inputs or report.outputs else ""
    return of_finding(finding, fails, operator, Place(report.kernel_file or str(report.path)), case, command)


def _of_sweep(sweep: OperatorSweep) -> _Judged:
    causes = sweep.by_cause((*sweep.failures, *sweep.warnings))
    causes_first = [*(first for first, *_ in causes), *(effect for _, *effects in causes for effect in effects)]
    faults, accepted = (
        [_fault(each.finding, each in sweep.failures, sweep.title, each.report, each.command) for each in found]
        for found in (causes_first, sweep.accepted)
    )
    obstacles = [line for problem in sweep.problems for line in (str(problem), *problem.excerpt)]
    return _Judged(sweep.title, sweep.path, "sweep", sweep.verdict, faults, accepted, obstacles)


def _records(operators: Sequence[_Judged]) -> CiReport:
    verdicts = [each.verdict for each in operators]
    report = CiReport(", ".join(f"{verdicts.count(verdict):,} {verdict}" for verdict in Verdict if verdict in verdicts))
    for each in operators:
        report.subject = report.subject or str(each.path)
        report.tests_by_suite.setdefault(str(each.path), []).extend(_tests(each))
        report.annotations += (annotation._replace(group=str(each.path)) for annotation in _annotations(each))
    return report


def _tests(each: _Judged) -> Iterator[CiTest]:
    """One for each fault that fails the operator. Without such a fault, it is a single test."""
    others: list[str] = []
    for fault in (*each.faults, *each.accepted):
        headline = f"{fault.rule}: {fault.message}"
        lines = [str(fault.place), headline, *(f"{label}: {place}" for label, place in fault.related), *fault.details]
        if fault.level == "error":
            why = NotPassed("failure", headline, fault.rule, lines)
            yield CiTest(f"{fault.rule} at {fault.place}", each.operator, *fault.place, why)
        else:
            others += ["", *lines] if others else lines
    if each.verdict is not Verdict.FAILED or each.obstacles or others:
        obstacle = NotPassed("error", each.obstacles[0], str(each.verdict), each.obstacles) if each.obstacles else None
        yield CiTest(each.title, each.operator, str(each.path), None, obstacle, others)


def _annotations(each: _Judged) -> Iterator[Annotation]:
    yield from each.faults
    gravity = Gravity.BROKEN if each.verdict is Verdict.DOES_NOT_COMPILE else Gravity.NOT_JUDGED
    for annotation in of_reasons(each.obstacles, each.operator, str(each.path)):
        yield annotation._replace(gravity=gravity)
