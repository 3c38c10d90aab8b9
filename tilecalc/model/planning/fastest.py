"""Objective time: the limits on cores, tile and buffers under which a plan has the lowest estimate."""

from itertools import product

from tilecalc.errors import InputError
from tilecalc.model.kernel.workload import workload_of
from tilecalc.model.planning.auto import proved_by_recipe
from tilecalc.results.report import Report
from tilecalc.spec.case import Case, without_own_values
from tilecalc.timing.chip import timing_of
from tilecalc.timing.notes import core_counts

_TILE_BLOCKS = (1024, 512, 256, 128)
# Of plans whose estimates are this close, the one that is tried first stays.
_TIE = 0.005


def planned(case: Case) -> Report:
    """Proved, but not replayed."""
    return proved_by_recipe(case, workload_of(case))


def planned_microseconds(case: Case) -> float | None:
    """The estimate of recipe best, for a case that has other values."""
    estimate = planned(without_own_values(case).model_copy(update={"recipe": "best"})).estimate
    return estimate and estimate.microseconds


def fastest_case(case: Case) -> Case:
    """The case's own cores and ub_blocks are upper limits, and a buffer_num that it names stays."""
    work = workload_of(case)
    if timing_of(work.chip) is None:
        raise InputError(f"time needs an estimate, and there are no measurements of {work.chip.name}.", key="objective")
    if case.recipe != "best":
        raise InputError(f"time chooses the values, so it does not go with recipe {case.recipe}.", key="objective")
    usual = planned(case)
    if usual.estimate is None or usual.schedule is None:
        return case
    best, least = case, usual.estimate.microseconds
    buffer_nums = (case.buffer_num,) if "buffer_num" in case.model_fields_set else (2, 1)
    tiles = (case.ub_blocks, *(blocks for blocks in _TILE_BLOCKS if blocks < (case.ub_blocks or blocks + 1)))
    for buffer_num, blocks, cores in product(buffer_nums, tiles, reversed(core_counts(work.cores))):
        keys = {"cores": cores, "buffer_num": buffer_num, "ub_blocks": blocks, "scheme": usual.scheme}
        tried = case.model_copy(update=keys)
        report = planned(tried)
        if (
            report.estimate
            and report.estimate.microseconds < least * (1 - _TIE)
            and _warnings(report) <= _warnings(usual)
        ):
            best, least = tried, report.estimate.microseconds
    return best


def _warnings(report: Report) -> set[str]:
    return {finding.code for finding in report.findings if finding.severity == "warning"}
