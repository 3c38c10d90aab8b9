"""From the smallest swept case with a fault to a smaller one. A case is dear, so this takes few steps."""

from collections.abc import Callable

from tilecalc.suites.sweep.source.cases import Case
from tilecalc.suites.sweep.source.forms import changed

# A long dimension is not narrowed to its last element.
_PRECISION = 64
_EXACT_UP_TO = 2**16


def shrink(case: Case, fails: Callable[[Case], bool]) -> Case:
    """Each dimension in turn, the longest first."""
    for axis in sorted(range(len(case.lengths)), key=lambda axis: -case.lengths[axis]):
        case = _shortened(case, axis, fails)
    return case


def _shortened(case: Case, axis: int, fails: Callable[[Case], bool]) -> Case:
    allowed, length = case.form.ranges[axis], case.lengths[axis]

    def at(index: int) -> Case:
        return case.at(changed(case.lengths, axis, allowed[index]))

    if length not in allowed:
        return case
    passing, failing = -1, allowed.index(length)
    if failing and fails(at(0)):
        return at(0)
    # Faults come and go with remainders. A step of whole blocks keeps the remainder, so those come first.
    for unit in (256, 32, 1):
        while failing - passing > max(unit, failing // _PRECISION if failing > _EXACT_UP_TO else 0):
            middle = failing - max((failing - passing) // 2 // unit, 1) * unit
            passing, failing = (passing, middle) if fails(at(middle)) else (middle, failing)
    return at(failing)
