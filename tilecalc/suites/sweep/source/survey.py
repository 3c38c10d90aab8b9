"""The first stage of a sweep: probes show the forms, the landmarks and the tile of each setting."""

from functools import partial
from itertools import islice
from random import Random
from typing import NamedTuple

from tilecalc.results.operator_sweep import Verdict
from tilecalc.results.run_report import Ending, RunReport
from tilecalc.suites.sweep.edges import Scale
from tilecalc.suites.sweep.source.bench import Attempt
from tilecalc.suites.sweep.source.cases import Setting, SweptCase
from tilecalc.suites.sweep.source.edges import ordinary_lengths, scale_of
from tilecalc.suites.sweep.source.forms import Form
from tilecalc.suites.sweep.source.landmarks import Landmarks, find_landmarks
from tilecalc.suites.sweep.source.ranks import find_ranks
from tilecalc.suites.sweep.source.state import GLANCE_SECONDS, LEAST_LIMIT_SECONDS, SweepState

_KERNELS_AT_ONCE = 16


class Ground(NamedTuple):
    """What the probes showed of one setting."""

    # One for each form. The first has the ranges that the host accepts.
    starts: list[SweptCase]
    landmarks: Landmarks
    scale: Scale


def survey(state: SweepState, settings: list[Setting]) -> list[Ground]:
    """Of settings that differ only in their dtype rows."""
    shapes = _starts_of_given_forms(state, settings) if state.given_forms else _starts_of_ranks(state, settings)
    if not shapes:
        return []
    # This builds the kernels. Other rows may need other lengths, as of whole blocks.
    usual = [shapes[0]._replace(setting=setting) for setting in settings]
    state.attempt_all((Attempt(case, LEAST_LIMIT_SECONDS) for case in usual), _KERNELS_AT_ONCE)
    found = (_accepted(state, case.setting, case.form) if state.bench.is_refused(case) else case for case in usual)
    firsts = [case for case in found if case]
    state.attempt_all(Attempt(case, LEAST_LIMIT_SECONDS) for case in firsts)
    landmarks = _landmarks_by_widths(state, firsts)
    firsts = [case._replace(form=landmarks[case.setting.widths].form) for case in firsts]
    return [
        Ground(
            [first, *(each._replace(setting=first.setting) for each in shapes[1:])],
            landmarks[first.setting.widths],
            scale,
        )
        for first, scale in zip(firsts, _scales(state, firsts), strict=True)
    ]


def _landmarks_by_widths(state: SweepState, starts: list[SweptCase]) -> dict[tuple[int, ...], Landmarks]:
    by_widths: dict[tuple[int, ...], SweptCase] = {}
    for start in starts:
        by_widths.setdefault(start.setting.widths, start)
    seconds = max(state.seconds_left / (len(by_widths) + 1), GLANCE_SECONDS)
    tasks = [
        partial(find_landmarks, start=each, cores=state.chip.cores, most_seconds=seconds) for each in by_widths.values()
    ]
    return dict(zip(by_widths, state.bench.in_branches(tasks), strict=True))


def _starts_of_given_forms(state: SweepState, settings: list[Setting]) -> list[SweptCase]:
    for setting in settings:
        if starts := [start for form in state.given_forms if (start := _accepted(state, setting, form))]:
            return starts
        form = state.given_forms[0]
        state.attempt(SweptCase(setting, form, form.filled(512, 32)), LEAST_LIMIT_SECONDS)
    return []


def _starts_of_ranks(state: SweepState, settings: list[Setting]) -> list[SweptCase]:
    for setting in settings:
        ranks = find_ranks(state.bench, setting)
        for probe in ranks.probes:
            state.ledger.add(*probe)
        for doubt in ranks.doubts:
            state.ledger.obstacles.setdefault(Verdict.NEEDS_FLAGS, doubt)
        # Another dtype row may do better only against a refusal, or a kernel that cannot be built.
        is_settled = {
            Verdict.NEEDS_FLAGS,
            Verdict.INCOMPLETE,
        } & state.ledger.obstacles.keys() or Ending.SLOW in state.ledger.first_skips
        if ranks.starts or is_settled:
            return ranks.starts
    return []


def _accepted(state: SweepState, setting: Setting, form: Form) -> SweptCase | None:
    """An ordinary case that the host does not refuse."""
    usual = [form.filled(512, 32), form.filled(49_152, 256)]
    even = [form.nearest([length] * len(form.names)) for length in (16, 1, 2, 3, 4, 8, 64, 128, 1024)]
    drawn = islice(ordinary_lengths(form, scale_of(setting, state.chip, None), None, Random(0)), 30)
    cases = (SweptCase(setting, form, lengths) for some in (usual, even, drawn) for lengths in some)
    return next((case for case in cases if not state.bench.is_refused(case)), None)


def _scales(state: SweepState, starts: list[SweptCase]) -> list[Scale]:
    """The tile shows in a case that gives every core more than its UB holds."""

    def sized(start: SweptCase, is_large: bool) -> SweptCase:
        ub_elements = state.chip.ub_bytes // start.setting.widths[0]
        size = state.chip.cores * ub_elements if is_large else 2**16
        return start.at(start.form.filled(min(size, start.form.most_elements), min(size // 2, ub_elements)))

    reports: dict[Setting, RunReport | None] = {}
    # The smaller one stands in if the kernel is too slow for the larger.
    for is_large in (False, True):
        attempts = (state.unless_shown_slow(sized(start, is_large), 0, needs_report=True) for start in starts)
        reports |= {case.setting: tried.report for case, tried in state.attempt_all(attempts).items()}
    return [scale_of(start.setting, state.chip, reports.get(start.setting)) for start in starts]
