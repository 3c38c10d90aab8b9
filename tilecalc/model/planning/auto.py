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


def _is_worth_a_note(other_cost: int, cost: int) -> bool:
    return 4 * other_cost <= 3 * cost


def _cheaper_scheme(chosen: Report, tried: list[str]) -> list[Finding]:
    work = chosen.work
    others = [
        scheme
        for name, scheme in SCHEMES.items()
        if name not in tried and (work.has_equal_shapes or (scheme.takes_broadcasts and not refusal_of(scheme, work)))
    ]
    if not others or not _is_worth_a_note(_least_cost(work), cost := busiest_cost(chosen)):
        return []
    reports = (proved(chosen.case, work, scheme, "best") for scheme in others)
    cheapest = min((other for other in reports if other.ok), key=busiest_cost, default=None)
    if cheapest is None or not _is_worth_a_note(busiest_cost(cheapest), cost):
        return []
    message = f"Scheme {cheapest.scheme} would cost {busiest_cost(cheapest):,}, against {chosen.scheme}'s {cost:,}."
    way_out = f"If you can change the kernel, see `tilecalc explain {cheapest.scheme}`."
    return [Finding(Code.CHEAPER_SCHEME, message, way_out)]
