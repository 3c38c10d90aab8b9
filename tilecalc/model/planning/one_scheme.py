"""The proved report of a case under one scheme."""

from collections.abc import Iterator, Sequence

from tilecalc.errors import InputError
from tilecalc.model.kernel.layout import Layout, lay_out
from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.schemes import SCHEMES
from tilecalc.model.schemes.base import Reader, Scheme, Tiling, check_support, run_contract
from tilecalc.model.verifier.proof import prove
from tilecalc.model.verifier.replay import replay
from tilecalc.progress import Progress
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding, Refusal, in_report_order
from tilecalc.results.report import Report, changed, with_findings
from tilecalc.spec.case import Case, without_own_values
from tilecalc.spec.tilings import Value

# Limits of the struct and the API that no choice of values can avoid. Recipe best keeps to them even where breaking
# one is only a warning.
_HARD_LIMITS = (Code.FIELD_OVERFLOW, Code.BUFFER_LIMIT)
_FOR_EMPTY = "Launch one core with every field 0, and make the kernel return immediately."


def layout_of(case: Case, scheme: Scheme) -> Layout:
    name = case.struct_name or (case.struct and case.struct.name) or scheme.struct_name
    return lay_out(name, scheme.fields, case.struct, case.field_type)


def require_recipe(scheme: Scheme, recipe: str) -> None:
    if recipe not in scheme.recipes:
        raise InputError(f"scheme {scheme.name} has no {recipe}. Use recipe best.", key="recipe")


def refusal_of(scheme: Scheme, work: Workload) -> Finding | None:
    """Why no values of the scheme can serve the case, or None if some may."""
    try:
        check_support(scheme, work)
        if work.out.size:
            scheme.admit(work)
    except Refusal as refusal:
        return refusal.finding
    return None


def unjudged(case: Case, work: Workload, scheme: Scheme, recipe: str | None) -> Report:
    """A report with no values yet, for `refused` or `proved_with` to complete."""
    return Report(
        case,
        scheme.name,
        recipe,
        block_dim=None,
        tiling=None,
        replay="skipped",
        findings=(),
        status="skipped",
        work=work,
        layout=layout_of(case, scheme),
        replay_skip_reason="no kernel runs",
    )


def refused(blank: Report, *reasons: Finding) -> Report:
    return changed(blank, findings=in_report_order(reasons), skip_reason=reasons[-1].code)


def proved_with(blank: Report, values: dict[str, Value], block_dim: int, notes: Sequence[Finding] = ()) -> Report:
    """Only the struct's values count here, as they would for the kernel."""
    work, struct = blank.work, Reader(blank.layout, values, block_dim)
    schedule = run_contract(SCHEMES[blank.scheme], work, struct)
    findings = [*notes, *struct.problems]
    if schedule:
        findings += [*prove(schedule), *_tile_faults(blank, schedule)]
    if not work.out.size:
        findings.append(Finding(Code.EMPTY, "The tensor is empty.", _FOR_EMPTY))
    return changed(
        blank,
        status="judged",
        block_dim=block_dim,
        tiling=values,
        findings=in_report_order(findings),
        schedule=schedule,
        replay_skip_reason=None if schedule else blank.replay_skip_reason,
    )


def _tile_faults(blank: Report, schedule: Schedule) -> Iterator[Finding]:
    """What the case itself asks of the tile."""
    work = blank.work
    lengths = [group.ub.tile_length for group in schedule.groups if group.nests]
    if ragged := [length for length in lengths if length % work.tile_unit]:
        message = f"The tile has {ragged[0]:,} elements, but tile_multiple asks for a multiple of {work.tile_unit:,}."
        yield Finding(Code.TILE_LIMIT, message, "Round the tile to that multiple.")
    cap, longest = (work.ub_blocks or 0) * work.block_elements, max(lengths, default=0)
    if blank.recipe is None and 0 < cap < longest:
        # A kernel whose tile is always one row has no choice, and recipe best then exceeds ub_blocks too.
        best = proved(blank.case, work, SCHEMES[blank.scheme], "best").fullest_ub
        if best is None or best.tile_length < longest:
            message = f"The tile has {longest:,} elements, but ub_blocks {work.ub_blocks:,} allows only {cap:,}."
            yield Finding(Code.TILE_LIMIT, message, "Make the tile smaller, or raise ub_blocks.")


def proved(case: Case, work: Workload, scheme: Scheme, recipe: str) -> Report:
    """The report of one scheme and recipe, without the replay."""
    blank = unjudged(case, work, scheme, recipe)
    require_recipe(scheme, recipe)
    if reason := refusal_of(scheme, work):
        return refused(blank, reason)
    try:
        by_role, block_dim = scheme.recipes[recipe](work, blank.layout) if work.out.size else Tiling({}, 1)
    except Refusal as refusal:
        return refused(blank, refusal.finding)
    report = proved_with(blank, blank.layout.from_roles(by_role), block_dim)
    limits = [each for each in report.findings if each.code in _HARD_LIMITS]
    if recipe == "best" and report.schedule and limits:
        no_plan = Finding(Code.NO_PLAN, f"No values are within the limits. {limits[0].message}", limits[0].help)
        return refused(blank, *limits, no_plan)
    if recipe == "best" and any(each.code == Code.TILE_LIMIT for each in report.findings):
        message = f"Recipe best cannot make this scheme's tile a multiple of {work.tile_unit:,} elements here."
        return refused(blank, Finding(Code.NO_PLAN, message, "Use scheme block-factor, big-small or strided."))
    return report


def replayed(report: Report, progress: Progress | None = None) -> Report:
    """The proved report, with the replay's result added."""
    if report.schedule is None:
        return report
    outcome = replay(report.schedule, report.case.replay, list(report.findings), progress)
    report = changed(report, replay=outcome.status, replay_skip_reason=outcome.skip_reason)
    return with_findings(report, outcome.disagreement) if outcome.disagreement else report


def busiest_cost(report: Report) -> int:
    return report.movement.busiest_cost if report.movement else 0


def guide_baseline(report: Report) -> Report | None:
    """What the published formulas give for the same case and scheme, if the report is not theirs already."""
    scheme = SCHEMES[report.scheme]
    if report.recipe == "guide" or "guide" not in scheme.recipes or report.schedule is None:
        return None
    return proved(without_own_values(report.case), report.work, scheme, "guide")
