"""Scheme auto: the first scheme that has values for the case."""

from tilecalc.model.kernel.buffers import declare
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.planning.one_scheme import busiest_cost, proved, refusal_of
from tilecalc.model.schemes import SCHEMES
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.movement import COPY_COST_BYTES
from tilecalc.results.report import Report, with_findings
from tilecalc.rules.arith import ceil_div
from tilecalc.spec.case import Case


def proved_by_recipe(case: Case, work: Workload) -> Report:
    """Under the scheme that the case names, or else the one that auto chooses."""
    if case.scheme == "auto":
        return _choose_scheme(case, work)
    return proved(case, work, SCHEMES[case.scheme], case.recipe)


def _choose_scheme(case: Case, work: Workload) -> Report:
    if work.has_equal_shapes:
        names = ["former-tail", "block-factor", "big-small", "strided"]
    else:
        names = ["strided"] if any(operand.size == 1 for operand in work.inputs) else ["coef", "strided"]
    if case.recipe == "guide":
        # If none of the vendor's structs fits the case, coef is tried anyway, so that its refusal gives the reason.
        names = names[:-1] or ["coef"]
    passed_over: list[Report] = []
    for name in names:
        report = proved(case, work, SCHEMES[name], case.recipe)
        if report.status == "judged" or work.chip_lacks or name == names[-1]:
            break
        passed_over.append(report)
    notes = []
    if passed_over and report.status == "skipped" and _reason(report) == _reason(passed_over[0]):
        return passed_over[0]
    if passed_over:
        reasons = " ".join(f"Not {other.scheme}: {_reason(other)}" for other in passed_over)
        notes.append(
            Finding(Code.SCHEME_FALLBACK, reasons, f"Your kernel must follow `tilecalc explain {report.scheme}`.")
        )
    if report.ok and work.out.size:
        notes += _cheaper_scheme(report, names[: len(passed_over) + 1] if case.recipe == "best" else [report.scheme])
    return with_findings(report, *notes) if notes else report


def _reason(refused: Report) -> str:
    return refused.findings[0].message


def _least_cost(work: Workload) -> int:
    """A lower bound on the busiest core's cost. In most cases it shows that other schemes need not be tried."""
    share = ceil_div(work.out.size, work.cores)
    whole = [operand for operand in work.operands if operand.size == work.out.size]
    longest = declare(work, work.block_elements).longest_tile(work) if work.has_equal_shapes else share
    calls = len(whole) * ceil_div(share, longest + work.block_elements) + len(work.operands) - len(whole)
    return calls * COPY_COST_BYTES + share * sum(operand.dtype.bytes for operand in whole)


def _is_worth_a_note(other: float, chosen: float) -> bool:
    return 4 * other <= 3 * chosen


def _cheaper_scheme(chosen: Report, tried: list[str]) -> list[Finding]:
    work = chosen.work
    others = [
        scheme
        for name, scheme in SCHEMES.items()
        if name not in tried
        and not scheme.repeats_another(work)
        and (work.has_equal_shapes or (scheme.takes_broadcasts and not refusal_of(scheme, work)))
    ]
    if not others:
        return []
    cost = busiest_cost(chosen)
    if not _is_worth_a_note(_least_cost(work), cost):
        others = [scheme for scheme in others if scheme.has_own_plan]
    reports = [report for scheme in others if (report := proved(chosen.case, work, scheme, "best")).ok]
    for other in sorted(reports, key=busiest_cost):
        if gain := _gain(other, chosen):
            way_out = f"If you can change the kernel, see `tilecalc explain {other.scheme}`."
            return [Finding(Code.CHEAPER_SCHEME, f"Scheme {other.scheme} would {gain}.", way_out)]
    return []


def _gain(other: Report, chosen: Report) -> str:
    """Empty if it is too small for a note."""
    if _is_worth_a_note(busiest_cost(other), busiest_cost(chosen)):
        return f"cost {busiest_cost(other):,}, against {chosen.scheme}'s {busiest_cost(chosen):,}"
    # Gather saves bursts, which only the estimate counts.
    if other.fullest_ub and other.fullest_ub.table_length and other.estimate and chosen.estimate:
        fast, slow = other.estimate.microseconds, chosen.estimate.microseconds
        if _is_worth_a_note(fast, slow):
            return f"take an estimated {fast:,.1f} us, against {chosen.scheme}'s {slow:,.1f} us"
    return ""
