"""The cases at and past the limits of a sweep: the largest tensors, and empty ones."""

from tilecalc.native.source.definition import HostAnswer
from tilecalc.rules.arith import round_up
from tilecalc.suites.sweep.source.bench import Tried
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.forms import changed
from tilecalc.suites.sweep.source.state import GLANCE_SECONDS, LEAST_LIMIT_SECONDS, SweepState
from tilecalc.suites.sweep.source.survey import Ground

_ROW_LENGTH = 2**13
_LIMITS = (2**32, 2**31)
# The sizes past those are a multiple of this and one row, so that all have the same remainders.
_UNIT = 2**24
# The first, the last and a middle core, and the start of one more.
_EXTREME_CORES = 3.5
# A 16-bit counter has wrapped by then, and has been seen to.
_MANY_ROWS = 2**16 + 2**12


def try_largest(state: SweepState, grounds: list[Ground], has_failed: bool) -> None:
    """Offsets in bytes overflow first in wide dtypes, and narrow ones reach a count in the fewest steps."""
    wide = max(grounds, key=lambda ground: min(ground.starts[0].setting.widths[0], 4))
    narrow = min(grounds, key=lambda ground: max(ground.starts[0].setting.widths))
    start = wide.starts[0]
    fullest = start.at(start.form.filled(start.form.most_elements, _ROW_LENGTH))
    _reach_for(state, fullest, state.seconds_left * 0.8)
    for case in map(start.at, wide.landmarks.largest):
        if state.seconds_left < 0 and state.ledger.has_failed:
            break
        _reach_for(state, case, state.seconds_left / 4)
    start = narrow.starts[0]
    _try_many_rows(state, start)
    cores = _block_dim(state, start.at(start.form.filled(start.form.most_elements, _ROW_LENGTH)))
    # They can only give a warning, and take longest.
    for limit in () if has_failed or state.ledger.has_failed else _LIMITS:
        # The last core starts past the limit too, even if the shares are rounded down.
        last_share = round_up(limit // (cores - 1), _UNIT) + _UNIT if cores > 1 else 0
        if (case := start.at(start.form.filled(limit + last_share + _ROW_LENGTH, _ROW_LENGTH))).is_past_limits:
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


def _block_dim(state: SweepState, case: SweptCase) -> int:
    answer = state.bench.ask_host(case)
    return max(answer.block_dim, 1) if isinstance(answer, HostAnswer) else state.chip.cores


def _try_many_rows(state: SweepState, start: SweptCase) -> None:
    """The shortest rows, and more on each core than a 16-bit counter holds. One core shows it."""
    if (rank := len(start.form.names)) > 1:
        case = start.at(start.form.nearest([state.chip.cores * _MANY_ROWS, *[1] * (rank - 1)]))
        one_core = case.at(changed(case.lengths, 0, _MANY_ROWS))
        if case.lengths[0] > _MANY_ROWS:
            state.attempt(case, min(max(state.predicted_seconds(one_core), GLANCE_SECONDS), LEAST_LIMIT_SECONDS))


def _try_within_limits(state: SweepState, start: SweptCase, seconds_of_larger: float) -> None:
    """A fault past the limits may be one of this dtype row, or of whole tiles. Then it is no limit of size."""
    most = start.form.most_elements
    for size in (min(_UNIT + _ROW_LENGTH, most), most):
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
    if state.predicted_seconds(case) <= seconds:
        return state.attempt(case, limit)
    # In a huge case these cores run first.
    for_extremes = state.predicted_seconds(case) * _EXTREME_CORES / _block_dim(state, case)
    return state.attempt(case, max(for_extremes if for_extremes <= seconds else 0, GLANCE_SECONDS))
