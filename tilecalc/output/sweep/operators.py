"""Sweeps of operators for the terminal."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator

from rich.text import Text

from tilecalc.errors import counted, printable
from tilecalc.output.bars import row
from tilecalc.output.source_findings import excerpt
from tilecalc.output.terminal import (
    GLUE,
    SEVERITY_STYLES,
    STRICT_REMARK,
    finding_lines,
    labelled,
    reproduce_line,
    table_lines,
)
from tilecalc.results.not_swept import NotSwept
from tilecalc.results.operator_sweep import (
    OperatorScope,
    OperatorSweep,
    OperatorSweeps,
    SweepCoverage,
    Verdict,
    gravest,
    listed,
)
from tilecalc.results.run_report import RunReport
from tilecalc.results.sweep import Failure

_STYLES = {Verdict.OK: "bold green", Verdict.FAILED: SEVERITY_STYLES["error"]}
_LABELS = {Verdict.OK: "OK", Verdict.FAILED: "FAILED"}
_PLURALS = {Verdict.DOES_NOT_COMPILE: "do not compile", Verdict.NEEDS_FLAGS: "need flags"}
_LABEL_WIDTH = 12
_MOST_LONG_FORMS = 3


def _style(verdict: Verdict) -> str:
    return _STYLES.get(verdict, SEVERITY_STYLES["warning"])


def _codes(faults: Iterable[Failure[RunReport]]) -> str:
    return listed(fault.finding.code for fault in faults)


def render_sweeps(swept: OperatorSweeps) -> Text:
    lines = [*_not_swept(swept.not_swept), *(_on_each_arch(swept) if swept.is_one else _many(swept))]
    return Text("\n").join(lines)


def _not_swept(not_swept: NotSwept) -> Iterator[Text]:
    for reason, paths in not_swept.by_reason.items():
        yield Text.assemble(("Not swept: ", "bold"), reason)
        yield from (*(Text(f"  {printable(str(path))}") for path in paths), Text())


def _on_each_arch(swept: OperatorSweeps) -> Iterator[Text]:
    for sweep in swept.sweeps:
        yield from _one(sweep)
        yield from () if swept.is_one_sweep else (Text(),)
    if not swept.is_one_sweep:
        verdicts = "; ".join(f"{sweep.verdict} on {sweep.among_socs}" for sweep in swept.sweeps)
        yield _verdict_row(gravest(swept.sweeps).verdict, f"{swept.sweeps[0].operator}: {verdicts}")


def _verdict_row(verdict: Verdict, text: str) -> Text:
    return row(_LABELS.get(verdict, "PARTIAL"), text, _style(verdict))


def _one(sweep: OperatorSweep) -> Iterator[Text]:
    yield _verdict_row(sweep.verdict, headline(sweep))
    if sweep.scope:
        yield from (row(*fact) for fact in scope_facts(sweep, sweep.scope))
    yield from (row("" if at else "Problem", str(problem)) for at, problem in enumerate(sweep.problems))
    if sweep.accepted:
        yield row("Accepted", _codes(sweep.accepted))
    yield from _faults(sweep, (*sweep.failures, *sweep.warnings))
    for note in sweep.notes:
        yield from (Text(), *finding_lines([note]))
    if sweep.warnings and sweep.verdict is Verdict.OK:
        yield from (Text(), Text(STRICT_REMARK))


def headline(sweep: OperatorSweep) -> str:
    cases = counted(sweep.judged, "case")
    if sweep.outcome and sweep.failures:
        failed = f"{sweep.outcome.failed:,} of {cases}" if sweep.outcome.failed else cases
        return f"{sweep.title}: {failed}: {_codes(sweep.failures)}"
    warnings = f"; warnings: {_codes(sweep.warnings)}" if sweep.warnings else ""
    unfinished = "" if sweep.verdict is Verdict.OK else f"{sweep.verdict}; "
    return f"{sweep.title}: {unfinished}no error in {cases}{warnings}"


def tally(swept: OperatorSweeps) -> str:
    counts = Counter(gravest(sweeps).verdict for sweeps in swept.by_operator)
    verdicts = ", ".join(counted(counts[each], each, _PLURALS.get(each, each)) for each in Verdict if each in counts)
    operators = f"{counted(counts.total(), 'operator')}: {verdicts}" if verdicts else "No operator was swept"
    kernels = len(swept.not_swept.kernels_without_host)
    return operators + (f"; {counted(kernels, 'kernel')} with no host or launcher" if kernels else "")


def scope_facts(sweep: OperatorSweep, scope: OperatorScope) -> Iterator[tuple[str, str]]:
    """Labels and their text."""
    assert sweep.outcome is not None
    outcome, chip = sweep.outcome, scope.chip
    attrs = "".join(f"; {name} {listed(values)}" for name, values in scope.attrs.items())
    has_long_forms = any(" " in form for form in scope.forms)
    forms = listed(scope.forms, _MOST_LONG_FORMS, "; ") if has_long_forms else listed(scope.forms)
    origin = scope.origin and f" ({scope.origin})"
    yield "Swept", f"shape {forms}{origin}; dtype {listed(scope.rows)}{attrs}"
    if scope.assumptions:
        yield "Assumed", " ".join(scope.assumptions)
    yield "Chip", f"{chip.name}, {counted(chip.cores, 'core')}, UB{GLUE}{chip.ub_bytes:,}{GLUE}B"
    skipped = ", ".join(f"{reason} {count:,}" for reason, count in outcome.skipped_by_reason.items())
    tried = f"{outcome.tried:,} with seed {outcome.seed}"
    yield "Tried", tried + (skipped and f"; {outcome.skipped:,} skipped ({skipped})")
    if scope.skipped_rows:
        yield "Skipped", f"every case of {listed(scope.skipped_rows)}"
    if scope.left_out_for_time:
        yield "Time", f"{counted(scope.left_out_for_time, 'slow case')} left out; --budget gives more time"
    checks = ", ".join(f"{check} {count:,}" for check, count in scope.value_checks.items())
    advice = "" if "golden" in scope.value_checks or scope.golden.text else " --golden checks the formula too."
    yield "Values", f"Checked in {counted(outcome.with_values, 'case')}{checks and f' ({checks})'}.{advice}"
    if scope.golden.text:
        yield "Golden", scope.golden.text
    yield "Sizes", _sizes_text(scope)
    yield from _coverage_facts(scope.coverage)
    unreached = f"; declared but not reached: {listed(scope.unreached_keys)}" if scope.unreached_keys else ""
    yield "Keys", f"reached {listed(scope.reached_keys) or 'none'}{unreached}"


def _sizes_text(scope: OperatorScope) -> str:
    coverage = scope.coverage
    text = f"addresses checked up to {counted(scope.largest_elements, 'element')}"
    if coverage.largest_in_every_dtype < scope.largest_elements:
        text += f" ({coverage.largest_in_every_dtype:,} in every dtype)"
    if coverage.largest_with_offsets > coverage.largest_with_values:
        text += f", input offsets up to {coverage.largest_with_offsets:,}"
    return text + (f", values up to {coverage.largest_with_values:,}" if coverage.largest_with_values else "")


def _coverage_facts(coverage: SweepCoverage) -> Iterator[tuple[str, str]]:
    if coverage.lines:
        yield "Coverage", f"{coverage.reached:,} of the kernel's {counted(coverage.lines, 'line')} reached"
    deepest = f"{counted(coverage.cores_with_values, 'core')} and {counted(coverage.steps, 'step')} of one core"
    checked = f"values checked on up to {deepest}" if coverage.largest_with_values else "no values checked"
    yield "Depth", f"block dim up to {coverage.cores:,}; {checked}"


def _faults(sweep: OperatorSweep, faults: Iterable[Failure[RunReport]]) -> Iterator[Text]:
    for fault, *others in sweep.by_cause(faults):
        title, *advice = finding_lines([fault.finding])
        yield from (Text(), title, *excerpt(fault.finding), *advice)
        if others:
            yield labelled("  with it".ljust(_LABEL_WIDTH), "bold", _places_text(fault, others), _LABEL_WIDTH)
        if fault.count:
            smallest = f"{fault.report.description}; seen in {counted(fault.count, 'case')}"
            yield labelled("  smallest".ljust(_LABEL_WIDTH), "bold", smallest, _LABEL_WIDTH)
            yield reproduce_line(fault.command)


def _places_text(first: Failure[RunReport], others: list[Failure[RunReport]]) -> str:
    """Such as 'buffer-overrun at 132, 134; wrong-value at copy.h:18'."""
    by_code: dict[str, list[str]] = {}
    for finding in (each.finding for each in others):
        file = "line " if finding.file == first.finding.file else f"{printable(os.path.basename(finding.file or ''))}:"
        places = by_code.setdefault(finding.code, [])
        if finding.line:
            is_named = any(each.startswith(file) for each in places) and file == "line "
            places.append(f"{'' if is_named else file}{finding.line}")
    return "; ".join(f"{code} at {listed(places)}" if places else code for code, places in by_code.items())


def _many(swept: OperatorSweeps) -> Iterator[Text]:
    for sweep in swept.sweeps:
        heading = f"{printable(str(sweep.path))}{sweep.among_socs and f' on {sweep.among_socs}'}: "
        if sweep.verdict is Verdict.OK and (why := _why_golden_is_unused(sweep)):
            yield from (labelled(heading, "bold", why, 2), Text())
        if sweep.verdict is not Verdict.OK:
            yield Text.assemble((heading, "bold"), (sweep.verdict, _style(sweep.verdict)))
            yield from (labelled("  ", "", str(problem), 2) for problem in sweep.problems)
            yield from (*_faults(sweep, sweep.failures), Text())
    titles = Counter(sweep.title for sweep in swept.sweeps)
    rows: list[list[str | Text]] = [
        [
            printable(sweep.title if titles[sweep.title] == 1 else f"{sweep.title} in {sweep.path}"),
            f"{sweep.judged:,}".rjust(5),
            Text(sweep.verdict, _style(sweep.verdict)),
            _remark(sweep),
        ]
        for sweep in swept.sweeps
    ]
    if rows:
        yield from (*table_lines(("Operator", "Cases", "Status", "Findings"), rows, right_from=4), Text())
    yield _verdict_row((Verdict.OK, Verdict.FAILED, Verdict.NEEDS_FLAGS)[swept.exit_status], tally(swept))


def _remark(sweep: OperatorSweep) -> str:
    codes = _codes(sweep.failures) or (f"warnings: {_codes(sweep.warnings)}" if sweep.warnings else "")
    return "; ".join(filter(None, (codes, "its golden could not be used" if _why_golden_is_unused(sweep) else "")))


def _why_golden_is_unused(sweep: OperatorSweep) -> str:
    golden = sweep.scope and sweep.scope.golden
    return golden.text if golden and golden.name and not golden.cases else ""
