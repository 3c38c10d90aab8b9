"""The cases at and past the limits of a sweep: the largest tensors, and empty ones."""

from tilecalc.suites.sweep.source.bench import Tried
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.forms import changed
from tilecalc.suites.sweep.source.state import GLANCE_SECONDS, LEAST_LIMIT_SECONDS, SweepState
from tilecalc.suites.sweep.source.survey import Ground

_ROW_LENGTH = 2**13
_PAST_LIMITS = (2**32 + 2**13, 2**31 + 2**13)
# It has the same remainders as those, and whole tiles on every core.
_WITHIN_LIMITS = 2**24 + 2**13


def try_largest(state: SweepState, grounds: list[Ground]) -> None:
    """Offsets in bytes overflow first in wide dtypes, and narrow ones reach a count in the fewest steps."""
    wide = max(grounds, key=lambda ground: min(ground.starts[0].setting.widths[0], 4))
    narrow = min(grounds, key=lambda ground: max(ground.starts[0].setting.widths))
    start = wide.starts[0]
    fullest = start.at(start.form.filled(start.form.most_elements, _ROW_LENGTH))
    _reach_for(state, fullest, state.seconds_left * 0.8)
    for case in map(start.at, wide.landmarks.largest):
        _reach_for(state, case, state.seconds_left / 4)
    start = narrow.starts[0]
    for size in _PAST_LIMITS:
        if (case := start.at(start.form.filled(size, _ROW_LENGTH))).is_past_limits:
            spent_before = state.bench.costs.spent_seconds
            tried = _reach_for(state, case, state.seconds_left * 0.8)
            if tried and tried.ok:
                # What goes wrong past the lower limit does so past the higher one too.
                break
            if tried:
                _try_within_limits(state, start, state.bench.costs.spent_seconds - spent_before)
    for axis, name in enumerate(start.form.names):
        if name not in state.keys.dims:
            state.attempt(start.at(changed(start.lengths, axis, 0)), LEAST_LIMIT_SECONDS)


def _try_within_limits(state: SweepState, start: SweptCase, seconds_of_larger: float) -> None:
    """A fault past the limits may be one of this dtype row, or of whole tiles. Then it is no limit of size."""
    most = start.form.most_elements
    for size in (min(_WITHIN_LIMITS, most), most):
        state.attempt(start.at(start.form.filled(size, _ROW_LENGTH)), max(2 * seconds_of_larger, LEAST_LIMIT_SECONDS))


def _reach_for(state: SweepState, case: SweptCase, seconds: float) -> Tried | None:
    """A case that is too slow runs only briefly, and the largest similar case that fits the time is judged."""
    if case in state.ledger.places or not case.lengths:
        return None
    axis = case.lengths.index(max(case.lengths))

    def affordable(part: float) -> SweptCase:
        smaller = case
        while state.predicted_seconds(smaller) > part * seconds and smaller.size > 2**16:
            if (shorter := case.form.with_length(case.lengths, axis, smaller.lengths[axis] // 2)) == smaller.lengths:
                break
            smaller = case.at(shorter)
        return smaller

    limit = max(2 * seconds, LEAST_LIMIT_SECONDS)
    # Each of these tells the time better than the smaller cases before it.
    for part in (1 / 8, 1):
        if state.predicted_seconds(case) > seconds and not (case.is_past_limits and part == 1):
            state.attempt(affordable(part), limit)
    return state.attempt(case, limit if state.predicted_seconds(case) <= seconds else GLANCE_SECONDS)
