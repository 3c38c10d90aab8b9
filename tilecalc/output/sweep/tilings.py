"""A sweep's outcome for the terminal, as JSON, and as a config."""

from typing import Any

from rich.text import Text

from tilecalc.errors import counted
from tilecalc.output.describe import ASSUMED_OF_EACH
from tilecalc.output.terminal import GLUE, SEVERITY_STYLES, STRICT_REMARK, labelled, located_message, reproduce_line
from tilecalc.results.findings import FORMAT_VERSION
from tilecalc.results.report import Report
from tilecalc.results.sweep import Failure, SchemeScope, SweepOutcome
from tilecalc.spec.shapes import format_shape

_SHAPE_KEYS = ("shape", "bcast")
NOT_REPEATED = (
    "The failure did not repeat after the host command was restarted. Look for state that it keeps, or uneven speed."
)
_VERDICT_STYLES = {"OK": "bold green", "FAILED": "bold red"}
_LABEL_WIDTH = 9
_FAULT_LABEL_WIDTH = 12


def render_sweep(outcome: SweepOutcome[Report], scope: SchemeScope) -> Text:
    lines = _summary_lines(outcome, scope)
    for fault in (*outcome.failures, *outcome.warnings):
        lines += [Text(), *_fault_lines(fault)]
    if outcome.warnings and outcome.ok:
        lines += [Text(), Text(STRICT_REMARK)]
    return Text("\n").join(lines)


def _summary_lines(outcome: SweepOutcome[Report], scope: SchemeScope) -> list[Text]:
    return [
        labelled(label.ljust(_LABEL_WIDTH), _VERDICT_STYLES.get(label, "bold"), text, _LABEL_WIDTH)
        for label, text in summary_facts(outcome, scope)
    ]


def summary_facts(outcome: SweepOutcome[Report], scope: SchemeScope) -> list[tuple[str, str]]:
    """Labels and their text. The first is the verdict."""
    checked = outcome.tried - outcome.skipped
    if outcome.ok:
        warned = ", ".join(fault.finding.code for fault in outcome.warnings)
        verdict = ("OK", f"no error in {counted(checked, 'case')}" + (warned and f"; warnings: {warned}"))
    else:
        codes = ", ".join(fault.finding.code for fault in outcome.failures)
        verdict = ("FAILED", f"{outcome.failed:,} of {counted(checked, 'case')}: {codes}")
    work = scope.work
    chip = f"{work.chip.name}, {counted(work.cores, 'core')}, UB{GLUE}{work.ub_bytes:,}{GLUE}B"
    skipped = ", ".join(f"{reason} {count:,}" for reason, count in outcome.skipped_by_reason.items())
    counts = f"{outcome.tried:,} with seed {outcome.seed}: "
    counts += f"{outcome.with_values:,} also replayed, {outcome.skipped:,} skipped"
    rows = [
        verdict,
        ("Values", f"{scope.scheme}, {scope.source}"),
        ("Kernel", f"{work.op} of {counted(len(work.inputs), 'input')} on {chip}"),
        ("Swept", f"pattern {', '.join(scope.patterns)}; dtype {', '.join(scope.dtypes)}"),
        ("Tried", counts + (skipped and f" ({skipped})")),
    ]
    if scope.skipped_dtypes:
        rows.append(("Skipped", f"every case of {', '.join(scope.skipped_dtypes)}"))
    if outcome.ok and scope.is_users_own:
        rows.append(("Assumed", ASSUMED_OF_EACH))
    return rows


def _fault_lines(fault: Failure[Report]) -> list[Text]:
    finding = fault.finding
    rows = [
        ("smallest", fault.report.work.description),
        ("finding", located_message(finding)),
        ("help", finding.help),
    ]
    if not fault.repeats:
        rows.append(("but", NOT_REPEATED))
    heading = (f"{finding.severity}[{finding.code}]", SEVERITY_STYLES[finding.severity])
    return [
        Text.assemble(heading, f" in {counted(fault.count, 'case')}"),
        *(labelled(f"  {label}".ljust(_FAULT_LABEL_WIDTH), "bold", text, _FAULT_LABEL_WIDTH) for label, text in rows),
        reproduce_line(fault.command),
    ]


def sweep_document(outcome: SweepOutcome[Any]) -> dict[str, Any]:
    def entry(fault: Failure[Any]) -> dict[str, Any]:
        return {
            "code": fault.finding.code,
            "count": fault.count,
            "case": fault.case_keys(),
            "finding": fault.finding.to_dict(),
            "command": fault.command,
            "repeats": fault.repeats,
        }

    return {
        "format_version": FORMAT_VERSION,
        "ok": outcome.ok,
        "tried": outcome.tried,
        "failed": outcome.failed,
        "skipped": outcome.skipped,
        "failures": [entry(fault) for fault in outcome.failures],
        "warnings": [entry(fault) for fault in outcome.warnings],
    }


def failures_config(outcome: SweepOutcome[Any]) -> dict[str, Any]:
    cases: list[dict[str, Any]] = [{"name": fault.finding.code, **fault.case_keys()} for fault in outcome.failures]
    return {"cases": [case | {key: format_shape(case[key]) for key in _SHAPE_KEYS if key in case} for case in cases]}


def failures_toml(outcome: SweepOutcome[Any]) -> str:
    import tomli_w

    return (
        "# The smallest failure of each kind from `tilecalc sweep`. `tilecalc check` verifies the values below;\n"
        "# with --host-cmd it asks your function afresh, which a host-failed case needs. Warnings need --strict.\n\n"
    ) + tomli_w.dumps(failures_config(outcome))
