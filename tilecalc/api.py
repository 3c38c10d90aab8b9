"""Case in, Report out."""

from dataclasses import replace
from typing import Any

from tilecalc.errors import InputError, quoted
from tilecalc.model.kernel.workload import workload_of
from tilecalc.model.planning.auto import choose_scheme
from tilecalc.model.planning.one_scheme import proved
from tilecalc.model.schemes import SCHEMES
from tilecalc.model.verifier.replay import Progress, replay, require_replayable
from tilecalc.results.codes import Code
from tilecalc.results.findings import Refusal
from tilecalc.results.report import Report, details, with_findings
from tilecalc.spec.case import Case, given_keys, has_own_values, overridden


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
    if case.replay == "on":
        require_replayable(work)
    report = (
        choose_scheme(case, work) if case.scheme == "auto" else proved(case, work, SCHEMES[case.scheme], case.recipe)
    )
    facts = details(report)
    if facts.schedule is None:
        return report
    outcome = replay(facts.schedule, case.replay, list(report.findings), progress)
    report = replace(report, replay=outcome.status, _details=replace(facts, replay_skip_reason=outcome.skip_reason))
    return with_findings(report, outcome.disagreement) if outcome.disagreement else report


def compare(case: Case) -> list[Report]:
    """A report for every scheme and recipe whose struct can describe the case."""
    work = workload_of(case)
    reports = []
    for scheme in SCHEMES.values():
        try:
            scheme.admit(work)
        except Refusal as refusal:
            if refusal.finding.code == Code.NO_PLAN:
                continue
        for recipe in scheme.recipes:
            reports.append(evaluate(case.model_copy(update={"scheme": scheme.name, "recipe": recipe})))
    return reports
