"""Scheme auto: the first scheme that has values for the case."""

from tilecalc.model.kernel.movement import COPY_COST_BYTES
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.planning.one_scheme import busiest_cost, proved
from tilecalc.model.schemes import SCHEMES
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.report import Report, with_findings
from tilecalc.spec.case import Case

# How many times cheaper another scheme must be.
_WORTH_A_NOTE = 4


def choose_scheme(case: Case, work: Workload) -> Report:
    if work.has_equal_shapes:
        names = ["former-tail", "block-factor", "big-small", "strided"]
    else:
        names = ["strided"] if any(operand.size == 1 for operand in work.inputs) else ["coef", "strided"]
    if case.recipe == "guide":
        # Where no struct of the vendor's is in question, coef is left to say why it cannot take the case.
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
    if report.scheme == "coef" and report.ok:
        notes += _cheaper_scheme(case, work, busiest_cost(report))
    return with_findings(report, *notes) if notes else report


def _reason(refused: Report) -> str:
    return refused.findings[0].message


def _cheaper_scheme(case: Case, work: Workload, cost: int) -> list[Finding]:
    # No plan moves less than a core's part of the output and of the full input, in three copies.
    least_cost = max(2 * work.out.size * work.out.dtype.bytes // work.cores, 3 * COPY_COST_BYTES)
    if cost < _WORTH_A_NOTE * least_cost:
        return []
    strided = proved(case, work, SCHEMES["strided"], "best")
    if not strided.ok or _WORTH_A_NOTE * busiest_cost(strided) > cost:
        return []
    message = f"Scheme strided would cost {busiest_cost(strided):,}, against coef's {cost:,}."
    return [Finding(Code.CHEAPER_SCHEME, message, "If you can change the kernel, see `tilecalc explain strided`.")]
