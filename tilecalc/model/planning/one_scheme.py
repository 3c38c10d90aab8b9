"""The proved report of a case under one scheme."""

from dataclasses import replace

from tilecalc.errors import InputError
from tilecalc.model.kernel.layout import Layout, lay_out
from tilecalc.model.kernel.movement import Movement, count_movement
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.schemes import SCHEMES
from tilecalc.model.schemes.base import Reader, Scheme, check_support, run_contract
from tilecalc.model.schemes.given import given_values
from tilecalc.model.verifier.proof import prove
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding, Refusal, in_report_order
from tilecalc.results.report import Details, Report, details
from tilecalc.spec.case import Case, has_own_values, without_own_values
from tilecalc.spec.tilings import Value

# Limits of the struct and the API that no choice of values gets around.
_HARD_LIMITS = (Code.FIELD_OVERFLOW, Code.BUFFER_LIMIT)


def layout_of(case: Case, scheme: Scheme) -> Layout:
    name = case.struct_name or (case.struct and case.struct.name) or scheme.struct_name
    return lay_out(name, scheme.fields, case.struct, case.field_type)


def require_recipe(scheme: Scheme, recipe: str) -> None:
    if recipe not in scheme.recipes:
        raise InputError(f"recipe: scheme {scheme.name} has no {recipe}. Use recipe best.")


def proved(case: Case, work: Workload, scheme: Scheme, recipe: str) -> Report:
    """The report of one scheme and recipe, without the replay."""
    layout = layout_of(case, scheme)
    own = has_own_values(case)
    if not own:
        require_recipe(scheme, recipe)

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
        message = "The tensor is empty, so your values are not put to the test." if own else "The tensor is empty."
        findings.append(Finding(Code.EMPTY, message, "Launch one block, and have the kernel return at once."))
        return report(findings, replace(nothing_ran, movement=Movement(0, 0, 0, 0, 0, 0)), values, block_dim)
    if schedule is None:
        return report(findings, nothing_ran, values, block_dim)
    findings += prove(schedule)
    if not own and recipe == "best" and (limits := [each for each in findings if each.code in _HARD_LIMITS]):
        no_plan = Finding(Code.NO_PLAN, f"No values are within the limits. {limits[0].message}", limits[0].help)
        return report([*limits, no_plan], nothing_ran)
    return report(findings, Details(work, layout, schedule, count_movement(schedule)), values, block_dim)


def busiest_cost(report: Report) -> int:
    movement = details(report).movement
    return movement.busiest_cost if movement else 0


def guide_baseline(report: Report) -> Report | None:
    """What the published formulas give for the same case and scheme, if the report is not theirs already."""
    scheme = SCHEMES[report.scheme]
    if report.recipe == "guide" or "guide" not in scheme.recipes or details(report).schedule is None:
        return None
    return proved(without_own_values(report.case), details(report).work, scheme, "guide")
