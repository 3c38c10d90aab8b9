"""Sweeps of operators as JSON."""

from typing import Any

from tilecalc.results.findings import FORMAT_VERSION
from tilecalc.results.operator_sweep import (
    OperatorSweep,
    OperatorSweeps,
    SweepCoverage,
    Verdict,
    gravest,
)
from tilecalc.results.run_report import RunReport
from tilecalc.results.sweep import Failure

_COUNT_KEYS, _FAULT_KEYS = ("tried", "failed", "skipped"), ("failures", "warnings", "accepted")


def sweeps_document(swept: OperatorSweeps) -> dict[str, Any]:
    documents = list(map(_of_operator, swept.by_operator))
    body = documents[0] if swept.is_one else {"ok": not swept.exit_status, "operators": documents}
    return {
        "format_version": FORMAT_VERSION,
        **body,
        "kernels_without_host": list(map(str, swept.not_swept.kernels_without_host)),
        "passed_over": [{"path": str(path), "reason": str(reason)} for path, reason in swept.not_swept.passed_over],
    }


def _of_operator(sweeps: list[OperatorSweep]) -> dict[str, Any]:
    """The counts and the findings of all its chips, and what else the gravest of them says."""
    documents = list(map(_document, sweeps))
    joined = {key: [entry for each in documents for entry in each[key]] for key in (*_FAULT_KEYS, "notes")}
    summed = {key: sum(each[key] for each in documents) for key in _COUNT_KEYS}
    chips = [
        {key: value for key, value in each.items() if key not in (*joined, "operator", "path")} for each in documents
    ]
    return documents[sweeps.index(gravest(sweeps))] | joined | summed | {"chips": chips}


def _soc_of(sweep: OperatorSweep) -> str | None:
    return sweep.scope.chip.name if sweep.scope else sweep.among_socs or None


def _document(sweep: OperatorSweep) -> dict[str, Any]:
    outcome, scope = sweep.outcome, sweep.scope
    return {
        "ok": sweep.verdict is Verdict.OK,
        "operator": sweep.operator,
        "path": str(sweep.path),
        "soc": _soc_of(sweep),
        "status": str(sweep.verdict),
        "reason": sweep.reason or None,
        **{key: getattr(outcome, key, 0) for key in _COUNT_KEYS},
        "skipped_by_reason": outcome.skipped_by_reason if outcome else {},
        **{key: getattr(scope, key, 0) for key in ("left_out_for_time", "largest_elements")},
        "shapes": list(scope.forms if scope else ()),
        "origin": (scope and scope.origin) or None,
        "assumptions": list(scope.assumptions if scope else ()),
        "dtypes": list(scope.rows if scope else ()),
        "skipped_dtypes": list(scope.skipped_rows if scope else ()),
        "values": dict(scope.value_checks if scope else {}),
        "tiling_keys": {key: list(getattr(scope, f"{key}_keys", ())) for key in ("reached", "unreached", "ruled_out")},
        "golden": scope and scope.golden.to_dict(),
        "coverage": scope and _coverage_document(scope.coverage),
        **{key: [_entry(sweep, each) for each in getattr(sweep, key)] for key in _FAULT_KEYS},
        "notes": [{**note.to_dict(), "soc": _soc_of(sweep)} for note in sweep.notes],
    }


def _coverage_document(coverage: SweepCoverage) -> dict[str, Any]:
    figures = {key: value for key, value in coverage._asdict().items() if key != "by_line"}
    unreached = [{"file": file, "line": first, "last_line": last} for file, first, last in coverage.unreached]
    return {"lines": coverage.lines, "reached": coverage.reached, "unreached": unreached, **figures}


def _entry(sweep: OperatorSweep, fault: Failure[RunReport]) -> dict[str, Any]:
    return {
        "code": str(fault.finding.code),
        "soc": _soc_of(sweep),
        "cause": sweep.causes.get(fault.finding),
        "count": fault.count,
        "case": fault.report.launch.to_keys(),
        "finding": fault.finding.to_dict(),
        "command": fault.command,
        "repeats": fault.repeats,
    }
