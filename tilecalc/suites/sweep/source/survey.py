"""The first stage of a sweep: probes show the forms, the landmarks and the tile of each setting."""

from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import NamedTuple

from tilecalc.results.operator_sweep import Verdict
from tilecalc.results.run_report import Ending
from tilecalc.suites.sweep.edges import Scale
from tilecalc.suites.sweep.source.cases import Setting, SweptCase
from tilecalc.suites.sweep.source.edges import ordinary_lengths, scale_of
from tilecalc.suites.sweep.source.forms import Form
from tilecalc.suites.sweep.source.landmarks import Landmarks, find_landmarks
from tilecalc.suites.sweep.source.ranks import find_ranks
from tilecalc.suites.sweep.source.state import GLANCE_SECONDS, LEAST_LIMIT_SECONDS, SweepState


class Ground(NamedTuple):
    """What the probes showed of one setting."""

    # One for each form. The first has the ranges that the host accepts.
    starts: list[SweptCase]
    landmarks: Landmarks
    scale: Scale


def survey(state: SweepState, settings: list[Setting]) -> Iterator[Ground]:
    """Of settings that differ only in their dtype rows."""
    known: dict[tuple[int, ...], Landmarks] = {}
    shapes = _starts_of_given_forms(state, settings) if state.given_forms else _starts_of_ranks(state, settings)
    for setting in settings if shapes else ():
        starts = [start._replace(setting=setting) for start in shapes]
        # This builds the kernel. Other rows may need other lengths, as of whole blocks.
        state.attempt(starts[0], LEAST_LIMIT_SECONDS)
        if state.bench.is_refused(starts[0]):
            if (start := _accepted(state, setting, starts[0].form)) is None:
                continue
            state.attempt(start, LEAST_LIMIT_SECONDS)
            starts[0] = start
        if setting.widths not in known:
            seconds = max(state.seconds_left / 2, GLANCE_SECONDS)
            known[setting.widths] = find_landmarks(state.bench, starts[0], state.chip.cores, seconds)
        landmarks = known[setting.widths]
        starts[0] = starts[0]._replace(form=landmarks.form)
        yield Ground(starts, landmarks, _scale(state, starts[0]))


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
        is_settled = Verdict.NEEDS_FLAGS in state.ledger.obstacles or Ending.SLOW in state.ledger.first_skips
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


def _scale(state: SweepState, start: SweptCase) -> Scale:
    """The tile shows in a case that gives every core more than its UB holds."""
    ub_elements = state.chip.ub_bytes // start.setting.widths[0]
    form, large = start.form, None
    # The smaller one stands in if the kernel is too slow for the larger.
    for size in (2**16, state.chip.cores * ub_elements):
        case = start.at(form.filled(min(size, form.most_elements), min(size // 2, ub_elements)))
        large = state.attempt_needed(case, 0) or large
    return scale_of(start.setting, state.chip, large)
