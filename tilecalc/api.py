"""Case in, Report out."""

from dataclasses import replace
from typing import Any

from tilecalc.errors import InputError, quoted
from tilecalc.findings import Finding, Refusal, in_report_order
from tilecalc.kernel.layout import Layout, lay_out
from tilecalc.kernel.movement import Movement, count_movement
from tilecalc.kernel.workload import Workload, workload_of
from tilecalc.limits import MAX_REPLAY_ELEMENTS
from tilecalc.report import Details, Report, details, with_findings
from tilecalc.schemes import SCHEMES
from tilecalc.schemes.base import Reader, Scheme, check_support, run_contract
from tilecalc.schemes.given import given_values
from tilecalc.spec.case import Case, given_keys, has_own_values, overridden
from tilecalc.spec.tilings import Value
from tilecalc.verifier.proof import prove
from tilecalc.verifier.replay import Progress, replay

# Limits of the struct and the API that no choice of values gets around.
_HARD_LIMITS = ("field-overflow", "buffer-limit")


def plan(case: Case | None = None, /, **keys: Any) -> Report:
    """Choose a case's values and verify them. Takes a Case, its keys, or a Case and keys that override it."""
    case = _case_from(case, keys)
    if has_own_values(case):
        raise InputError("tiling: plan chooses the values itself. Use verify for your own.")
    return evaluate(case)


def verify(case: Case | None = None, /, **keys: Any) -> Report:
    """Verify your own values, given as `tiling` with their `scheme` and `block_dim`. Arguments as for `plan`."""
    case = _case_from(case, keys)
    if not has_own_values(case):
        raise InputError("tiling: is missing. Give your struct's values, or use plan to have them chosen.")
    return evaluate(case)


def _case_from(case: Case | None, keys: dict[str, Any]) -> Case:
    if case is None:
        return Case(**keys)
    if not isinstance(case, Case):
        raise InputError(f"{quoted(case)} is not a Case. Pass keys by name, like shape='32x8'.")
    return Case(**overridden(given_keys(case), keys)) if keys else case


def evaluate(case: Case, progress: Progress | None = None) -> Report:
    """Plan the case or, if it has values of its own, verify those."""
    work = workload_of(case)
    if case.replay == "on" and work.out.size > MAX_REPLAY_ELEMENTS:
        raise InputError(f"replay: {work.out.size:,} elements are past the limit of 2^32. The proof needs no replay.")
    report = (
        _choose_scheme(case, work) if case.scheme == "auto" else proved(case, work, SCHEMES[case.scheme], case.recipe)
    )
    facts = details(report)
    if facts.schedule is None:
        return report
    outcome = replay(facts.schedule, case.replay, list(report.findings), progress)
    report = replace(report, replay=outcome.status, _details=replace(facts, replay_skip_reason=outcome.skip_reason))
    return with_findings(report, outcome.disagreement) if outcome.disagreement else report


def layout_of(case: Case, scheme: Scheme) -> Layout:
    name = case.struct_name or (case.struct and case.struct.name) or scheme.struct_name
    return lay_out(name, scheme.fields, case.struct, case.field_type)


def proved(case: Case, work: Workload, scheme: Scheme, recipe: str) -> Report:
    """The report of one scheme and recipe, without the replay."""
    layout = layout_of(case, scheme)
    own = has_own_values(case)
    if not own and recipe not in scheme.recipes:
        raise InputError(f"recipe: scheme {scheme.name} has no {recipe}. Use recipe best.")

    def report(
        findings: list[Finding], facts: Details, values: dict[str, Value] | None = None, block_dim: int | None = None
    ) -> Report:
        return Report(
            case, scheme.name, None if own else recipe, block_dim, values, "skipped", in_report_order(findings), facts
        )

    nothing_ran = Details(work, layout, replay_skip_reason="no kernel runs")
    values, findings = given_values(case, scheme, layout) if own else (layout.from_roles({}), [])
    block_dim = (work.cores if case.block_dim is None else case.block_dim) if own else 1
    try:
        check_support(scheme, work)
        if work.out.size:
            scheme.admit(work)
            if not own:
                by_role, block_dim = scheme.recipes[recipe](work, layout)
                values = layout.from_roles(by_role)
    except Refusal as refusal:
        return report([refusal.finding], nothing_ran)
    # From here on only the struct's values count, as they would for the kernel.
    struct = Reader(layout, values, block_dim)
    schedule = run_contract(scheme, work, struct)
    findings += struct.problems
    if not work.out.size:
        findings.append(
            Finding("empty", "The tensor is empty.", "Launch one block, and have the kernel return at once.")
        )
        return report(findings, replace(nothing_ran, movement=Movement(0, 0, 0, 0, 0, 0)), values, block_dim)
    if schedule is None:
        return report(findings, nothing_ran, values, block_dim)
    findings += prove(schedule)
    if not own and recipe == "best" and (limits := [each for each in findings if each.code in _HARD_LIMITS]):
        no_plan = Finding("no-plan", f"No values are within the limits. {limits[0].message}", limits[0].help)
        return report([*limits, no_plan], nothing_ran)
    return report(findings, Details(work, layout, schedule, count_movement(schedule)), values, block_dim)


def busiest_cost(report: Report) -> int:
    movement = details(report).movement
    return movement.busiest_cost if movement else 0


def _choose_scheme(case: Case, work: Workload) -> Report:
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
        if report.tiling is not None or work.chip_lacks or name == names[-1]:
            break
        passed_over.append(report)
    notes = []
    if passed_over and report.tiling is None and _reason(report) == _reason(passed_over[0]):
        return passed_over[0]
    if passed_over:
        reasons = " ".join(f"Not {other.scheme}: {_reason(other)}" for other in passed_over)
        notes.append(
            Finding("scheme-fallback", reasons, f"Your kernel must follow `tilecalc explain {report.scheme}`.")
        )
    if report.scheme == "coef" and report.ok:
        notes += _cheaper_scheme(case, work, busiest_cost(report))
    return with_findings(report, *notes) if notes else report


def _reason(refused: Report) -> str:
    return refused.findings[0].message


def _cheaper_scheme(case: Case, work: Workload, cost: int) -> list[Finding]:
    # No plan moves less than a core's part of the output and of the full input.
    if cost < 4 * 2 * work.out.size * work.out.dtype.bytes // work.cores or cost < 4 * 3 * 8192:
        return []
    strided = proved(case, work, SCHEMES["strided"], "best")
    if not strided.ok or 4 * busiest_cost(strided) > cost:
        return []
    message = f"Scheme strided would cost {busiest_cost(strided):,}, against coef's {cost:,}."
    return [Finding("cheaper-scheme", message, "If you can change the kernel, see `tilecalc explain strided`.")]


def guide_baseline(report: Report) -> Report | None:
    """What the published formulas give for the same case and scheme, if the report is not theirs already."""
    scheme = SCHEMES[report.scheme]
    if report.recipe == "guide" or "guide" not in scheme.recipes or details(report).schedule is None:
        return None
    case = report.case.model_copy(update={"tiling": None, "tiling_ut": None, "block_dim": None})
    return proved(case, details(report).work, scheme, "guide")


def compare(case: Case) -> list[Report]:
    """A report for every scheme and recipe whose struct can describe the case."""
    work = workload_of(case)
    reports = []
    for scheme in SCHEMES.values():
        try:
            scheme.admit(work)
        except Refusal as refusal:
            if refusal.finding.code == "no-plan":
                continue
        for recipe in scheme.recipes:
            reports.append(evaluate(case.model_copy(update={"scheme": scheme.name, "recipe": recipe})))
    return reports
