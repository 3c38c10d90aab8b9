"""The format `summary`: a verdict as JSON of bounded size, for programs that edit a kernel and check it again."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from tilecalc.files import source_line
from tilecalc.output.formats import json_text
from tilecalc.results.check import Checked, CheckOutcome, Tally
from tilecalc.results.findings import FORMAT_VERSION, Finding
from tilecalc.results.not_swept import NOTHING_FOUND
from tilecalc.results.operator_sweep import OperatorSweep, OperatorSweeps, Verdict, gravest
from tilecalc.results.run_report import RunReport

_MOST_FINDINGS = 5
_MOST_OPERATORS = 10
# In characters. A reason may hold the skeleton of a launcher.
_LONGEST_TEXT, _LONGEST_REASON, _LONGEST_COMMAND = 400, 3000, 1500
_NO_VERDICT = "no verdict"


class _Fault(NamedTuple):
    finding: Finding
    # What was judged, in one line.
    case: str
    command: str
    # For a finding that has no line.
    file: str | None


def _clipped(text: str, longest: int = _LONGEST_TEXT) -> str:
    return text if len(text) <= longest else f"{text[: longest - 3]}..."


def _entry(fault: _Fault) -> dict[str, Any]:
    finding = fault.finding
    source = source_line(finding.file, finding.line).strip() if finding.file and finding.line else ""
    return {
        "code": str(finding.code),
        "severity": finding.severity,
        "message": _clipped(finding.message),
        "file": finding.file or fault.file,
        "line": finding.line,
        "source": _clipped(source, _LONGEST_TEXT // 2) or None,
        "related": finding.to_dict()["related"],
        "fix": _clipped(finding.help),
        "case": _clipped(fault.case, _LONGEST_TEXT // 2),
        # A part of a command would run another case.
        "command": fault.command if 0 < len(fault.command) <= _LONGEST_COMMAND else None,
    }


def _summary(status: str, reason: str, faults: Sequence[_Fault] = (), count: int = 0, **more: Any) -> str:
    first = sorted(faults, key=lambda each: each.finding.severity != "error")[:_MOST_FINDINGS]
    return json_text(
        {
            "format_version": FORMAT_VERSION,
            "ok": status == Verdict.OK,
            "status": str(status),
            "reason": _clipped(reason, _LONGEST_REASON) or None,
            **more,
            "findings": list(map(_entry, first)),
            "more_findings": max(count, len(faults)) - len(first),
        }
    )


def of_no_verdict(reason: str) -> str:
    return _summary(_NO_VERDICT, reason)


def of_run(report: RunReport, strict: bool) -> str:
    faults = [
        _Fault(each, report.description, report.command + " --strict" * strict, report.kernel_file)
        for each in report.findings
        if each.severity != "note"
    ]
    status = Verdict.FAILED if report.failed or (strict and faults) else Verdict.OK if report.ok else _NO_VERDICT
    return _summary(status, report.reason, faults, cases=1, values=[report.values] * (report.values != "none"))


def of_sweeps(swept: OperatorSweeps) -> str:
    sweeps = swept.sweeps
    if not sweeps:
        return of_no_verdict(NOTHING_FOUND)
    checks = (check for each in sweeps if each.scope for check in each.scope.value_checks)
    more: dict[str, Any] = {"cases": sum(each.judged for each in sweeps), "values": [*dict.fromkeys(checks)]}
    if not swept.is_one:
        worst = sorted(map(gravest, swept.by_operator), key=lambda each: list(Verdict).index(each.verdict))
        not_ok = [each for each in worst if each.verdict is not Verdict.OK]
        more["operators"] = len(worst)
        more["not_ok"] = [{"path": str(each.path), "status": str(each.verdict)} for each in not_ok[:_MOST_OPERATORS]]
        more["more_not_ok"] = len(not_ok[_MOST_OPERATORS:])
        more["kernels_without_host"] = len(swept.not_swept.kernels_without_host)
    reasons = (each.reason if swept.is_one else f"{each.path}: {each.reason}" for each in sweeps if each.reason)
    # One cause of each operator comes before the second of any.
    ranked = sorted((entry for each in sweeps for entry in enumerate(_causes(each))), key=lambda entry: entry[0])
    return _summary(gravest(sweeps).verdict, "\n".join(dict.fromkeys(reasons)), [each for _, each in ranked], **more)


def _causes(sweep: OperatorSweep) -> Iterator[_Fault]:
    for first, *_ in sweep.by_cause((*sweep.failures, *sweep.warnings)):
        yield _Fault(first.finding, first.report.description, first.command, first.report.kernel_file)


class CheckSummary:
    """It keeps the first case of each fault, and only a few of those."""

    def __init__(self) -> None:
        self._places: set[object] = set()
        self._faults: dict[str, list[_Fault]] = {}
        self._reason = ""

    def add(self, outcome: CheckOutcome) -> None:
        if not isinstance(outcome, Checked):
            self._reason = self._reason or f"{outcome.place}: {outcome.reason}" * outcome.fails
            return
        for fault in self._new_faults(outcome):
            kept = self._faults.setdefault(fault.finding.severity, [])
            kept += [fault] * (len(kept) < _MOST_FINDINGS)

    def _new_faults(self, outcome: Checked) -> Iterable[_Fault]:
        report = outcome.report
        for finding in outcome.complaints:
            if (place := (finding.code, finding.file, finding.line)) not in self._places:
                self._places.add(place)
                run = report if isinstance(report, RunReport) else None
                case = f"{outcome.place}: {report.description}"
                yield _Fault(finding, case, run.command if run else "", run.kernel_file if run else outcome.place.file)

    def render(self, tally: Tally) -> str:
        faults = [each for kept in self._faults.values() for each in kept]
        status = Verdict.OK if tally.ok else Verdict.FAILED
        return _summary(status, self._reason, faults, len(self._places), cases=tally.checked, skipped=tally["skipped"])
