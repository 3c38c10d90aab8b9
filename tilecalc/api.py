"""Case in, Report out."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, overload

from tilecalc.errors import InputError, quoted
from tilecalc.model.kernel.workload import workload_of
from tilecalc.model.planning.fastest import fastest_case, planned_microseconds
from tilecalc.model.schemes import SCHEMES
from tilecalc.progress import Progress
from tilecalc.results.codes import Code
from tilecalc.results.findings import Refusal
from tilecalc.results.report import Report
from tilecalc.spec.case import Case, given_keys, has_own_values, overridden
from tilecalc.subjects.values import AsWritten

if TYPE_CHECKING:
    from tilecalc.formula.planning.report import FormulaReport


@overload
def plan(*, formula: str, objective: str = "cost", **keys: Any) -> "FormulaReport": ...
@overload
def plan(case: Case | None = None, /, *, objective: str = "cost", **keys: Any) -> Report: ...
def plan(case: Case | None = None, /, *, objective: str = "cost", **keys: Any) -> "Report | FormulaReport":
    """Choose a case's values and verify them. Takes a Case, its keys, or a Case and keys that override it.

    With objective "time", the cores, the tile and the buffers per queue are those with the lowest estimate. A
    `formula` is always planned so; it takes `inputs` with names, `attrs` and `results`.
    """
    if objective not in ("cost", "time"):
        raise InputError(f"{quoted(objective)} is not an objective. Use cost or time.", key="objective")
    if "formula" in keys:
        from tilecalc.formula.planning.report import plan_formula
        from tilecalc.spec.formula_case import FormulaCase

        return plan_formula(FormulaCase(**(given_keys(case) if case else {}), **keys))
    case = _case_from(case, keys)
    if has_own_values(case):
        raise InputError("plan chooses the values itself. Use verify for your own.", key="tiling")
    return evaluate(case, objective=objective)


def verify(case: Case | None = None, /, **keys: Any) -> Report:
    """Verify your own values, given as `tiling` with their `scheme` and `block_dim`. Arguments as for `plan`."""
    case = _case_from(case, keys)
    if not has_own_values(case):
        raise InputError("is missing. Give your struct's values, or use plan to have them chosen.", key="tiling")
    return evaluate(case)


def _case_from(case: Case | None, keys: dict[str, Any]) -> Case:
    if case is None:
        return Case(**keys)
    if not isinstance(case, Case):
        raise InputError(f"{quoted(case)} is not a Case. Pass keys by name, like shape='32x8'.")
    return Case(**overridden(given_keys(case), keys)) if keys else case


def evaluate(case: Case, progress: Progress | None = None, *, objective: str = "cost") -> Report:
    """Plan the case or, if it has values of its own, verify those."""
    if objective == "time":
        return replace(evaluate(fastest_case(case), progress), objective=objective)
    report = AsWritten(progress).judge(case)
    if report.recipe == "best":
        return report
    return replace(report, plan_microseconds=partial(planned_microseconds, case))


def compare(case: Case) -> list[Report]:
    """A report for every scheme and recipe whose struct can describe the case, unless it only repeats another."""
    work = workload_of(case)
    reports = []
    for scheme in SCHEMES.values():
        if scheme.repeats_another(work):
            continue
        try:
            scheme.admit(work)
        except Refusal as refusal:
            if refusal.finding.code == Code.NO_PLAN:
                continue
        for recipe in scheme.recipes:
            reports.append(evaluate(case.model_copy(update={"scheme": scheme.name, "recipe": recipe})))
    return reports
