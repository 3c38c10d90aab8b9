"""From the smallest swept case with a fault to a smaller one. Each case is slow, so this takes few steps."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from tilecalc.results.codes import Code
from tilecalc.suites.sweep.source.bench import USUAL_HELD_BYTES, Attempt
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.forms import changed
from tilecalc.suites.sweep.source.ledger import FaultPlace, gravity
from tilecalc.suites.sweep.source.state import DEEP_HELD_BYTES, LEAST_LIMIT_SECONDS, QUICK_SECONDS, SweepState

_SHRINKING_STEPS = {"error": 24, "warning": 8}
_MOST_SHRINKING_STEPS = 120
# A long dimension is not narrowed to its last element.
_PRECISION = 64
_EXACT_UP_TO = 2**16


def shrink_all(state: SweepState) -> None:
    steps: Counter[FaultPlace] = Counter()

    def fails(place: FaultPlace, case: SweptCase) -> bool:
        has_steps = steps[place] < _SHRINKING_STEPS[place.severity] and steps.total() < _MOST_SHRINKING_STEPS
        held_bytes = DEEP_HELD_BYTES if place.code in (Code.WRONG_VALUE, Code.UNDEFINED_VALUE) else USUAL_HELD_BYTES
        has_time = state.predicted_seconds(case, held_bytes) <= max(state.seconds_left, 0) + QUICK_SECONDS
        if case not in state.ledger.places and has_steps and has_time and state.seconds_left > -1:
            steps[place] += 1
            [result] = state.bench.run([Attempt(case, max(state.seconds_left, LEAST_LIMIT_SECONDS), held_bytes)])
            state.ledger.add_extra(case, result)
            state.advance(len(state.ledger.marks), None)
        return place in state.ledger.places.get(case, ())

    _confirm(state, fails)
    for place, group in sorted(state.ledger.groups.items(), key=lambda entry: gravity(entry[1])):
        if not state.ledger.is_accepted(group.finding):
            shrink(group.case, partial(fails, place))


def _confirm(state: SweepState, fails: Callable[[FaultPlace, SweptCase], bool]) -> None:
    """Looks for each doubted error in a case that leaves no doubt."""
    ledger = state.ledger
    for place, group in list(ledger.doubted.items()):
        if not ledger.doubts or group.case.setting.doubt:
            continue
        for case in ledger.doubts.plainer(group.case):
            if place not in ledger.groups and not (case.is_past_limits or ledger.doubts.about(case, place.code)):
                fails(place, case)


def shrink(case: SweptCase, fails: Callable[[SweptCase], bool]) -> SweptCase:
    """Each dimension in turn, the longest first."""
    for axis in sorted(range(len(case.lengths)), key=lambda axis: -case.lengths[axis]):
        case = _shortened(case, axis, fails)
    return case


def _shortened(case: SweptCase, axis: int, fails: Callable[[SweptCase], bool]) -> SweptCase:
    allowed, length = case.form.ranges[axis], case.lengths[axis]

    def at(index: int) -> SweptCase:
        return case.at(changed(case.lengths, axis, allowed[index]))

    if length not in allowed:
        return case
    passing, failing = -1, allowed.index(length)
    if failing and fails(at(0)):
        return at(0)
    # Faults depend on remainders. A step of whole blocks keeps the remainder, so those come first.
    for unit in (256, 32, 1):
        while failing - passing > max(unit, failing // _PRECISION if failing > _EXACT_UP_TO else 0):
            middle = failing - max((failing - passing) // 2 // unit, 1) * unit
            passing, failing = (passing, middle) if fails(at(middle)) else (middle, failing)
    return at(failing)
