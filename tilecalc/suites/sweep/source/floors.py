"""Dimensions that must keep up with another, as a cache's slots must with the tokens that are stored in it.

The stages vary one dimension at a time. Without this they would never give such a kernel more tokens than a small cache
has slots.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from math import ceil, prod
from typing import Any, NamedTuple

from tilecalc.rules.arith import largest
from tilecalc.spec.axes import Dim, dims_in
from tilecalc.suites.sweep.source.forms import Form, Lengths, changed

_USUAL_LENGTHS = (16, 64, 256, 1)
_LONG = 1024
_LARGEST_RATIO = 256


class Floor(NamedTuple):
    """`high` is at least `ratio` times `low`."""

    low: str
    high: str
    ratio: Fraction
    # Worded to follow "since".
    why: str

    def __str__(self) -> str:
        times = "" if self.ratio == 1 else f"{float(self.ratio):.4g} times "
        return f"{self.high} is at least {times}{self.low}, since {self.why}."


def lifted(form: Form, lengths: Lengths, floors: Sequence[Floor]) -> Lengths:
    """As far as the ranges allow."""
    for low, high, ratio, _ in floors:
        if low in form.names and high in form.names:
            at, least = form.names.index(high), ceil(lengths[form.names.index(low)] * ratio)
            if lengths[at] < least:
                lengths = changed(lengths, at, max(_at_least(form.ranges[at], least), lengths[at]))
    return lengths


def _at_least(allowed: range, length: int) -> int:
    return allowed[min(max(-((allowed.start - length) // allowed.step), 0), len(allowed) - 1)]


def floors_of_indices(form: Form, data: Mapping[str, Any]) -> Iterator[Floor]:
    """Indices into an in-out can all differ only if their range is long enough. Equal ones would collide."""
    updated = {axis.name for each in form.inputs if each.is_inout for axis in each.axes if isinstance(axis, Dim)}
    values = {**dict(form.data), **data}
    for tensor in form.inputs:
        _, is_range, last = str(values.get(str(tensor.name))).partition("..")
        ends, dims = dims_in(last.partition(",")[0]), [axis for axis in tensor.axes if isinstance(axis, Dim)]
        is_index = is_range and not tensor.is_inout and not (tensor.dtype and not tensor.dtype.is_integer)
        if is_index and len(ends) == len(dims) == 1 and ends[0].name in updated - {dims[0].name}:
            count = dims[0].times * prod(axis for axis in tensor.axes if isinstance(axis, int))
            why = f"the values of {tensor.name} could otherwise not all differ"
            yield Floor(dims[0].name, ends[0].name, Fraction(count, ends[0].times), why)


def floors_of_refusals(form: Form, accepts: Callable[[Lengths], bool]) -> Iterator[Floor]:
    """Where a long dimension is refused, but not together with another."""
    usual = (tuple(_at_least(each, length) for each in form.ranges) for length in _USUAL_LENGTHS)
    even = tuple(_at_least(each, _USUAL_LENGTHS[0]) for each in form.ranges)
    uneven = (changed(even, at, _at_least(form.ranges[at], _LONG)) for at in range(len(even)))
    if (start := next((each for some in (usual, uneven) for each in some if accepts(each)), None)) is None:
        return
    for low, allowed in enumerate(form.ranges):
        long = changed(start, low, _at_least(allowed, max(_LONG, 2 * max(start))))
        for high in () if accepts(long) else range(len(start)):
            if high != low and (floor := _floor(form, long, low, high, accepts)):
                yield floor
                break


def _floor(form: Form, refused: Lengths, low: int, high: int, accepts: Callable[[Lengths], bool]) -> Floor | None:
    allowed = form.ranges[high]

    def suffices(length: int) -> bool:
        return accepts(changed(refused, high, _at_least(allowed, length)))

    enough = next((each for each in (refused[low], _LARGEST_RATIO * refused[low]) if suffices(each)), None)
    if enough is None:
        return None
    least = _at_least(allowed, largest(lambda length: not suffices(length), enough) + 1)
    return Floor(form.names[low], form.names[high], Fraction(least, refused[low]), "the launcher refuses less")
