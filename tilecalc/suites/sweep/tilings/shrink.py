"""From failing candidates to a small one that fails in the same way."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from math import prod
from typing import Any

from tilecalc.spec.dtypes import DTYPES
from tilecalc.suites.sweep.family import ShapeFamily
from tilecalc.suites.sweep.tilings.space import Space, SweepCandidate

# The most candidates that one shrinking runs.
_MOST_TESTS = 1000
_DTYPE_RANKS = {dtype: rank for rank, dtype in enumerate(DTYPES.values())}


def simplicity(family: ShapeFamily, candidate: SweepCandidate) -> tuple[int, ...]:
    """Fewest elements first, then fewest axes, then the commonest dtype, then the larger input first.

    An empty tensor comes last: shown as the smallest, it would hide that ordinary shapes fail too.
    """
    size = family.size(candidate.shapes)
    return not size, size, max(map(len, candidate.shapes)), _DTYPE_RANKS[candidate.dtype], -prod(candidate.shapes[0])


def shrink(
    space: Space[Any, Any], starts: Iterable[SweepCandidate], fails: Callable[[SweepCandidate], bool]
) -> SweepCandidate:
    """Faults depend on remainders, so one search can stop too early: this takes the best of several."""
    tested: set[SweepCandidate] = set()

    def is_new_failure(candidate: SweepCandidate) -> bool:
        if candidate in tested or len(tested) >= _MOST_TESTS:
            return False
        tested.add(candidate)
        return fails(candidate)

    def descend(candidate: SweepCandidate) -> SweepCandidate:
        while simpler := next(filter(is_new_failure, _simpler(space, candidate)), None):
            candidate = simpler
        return candidate

    return min(map(descend, starts), key=partial(simplicity, space.family))


def _simpler(space: Space[Any, Any], candidate: SweepCandidate) -> Iterator[SweepCandidate]:
    for shapes in space.family.simpler(candidate.shapes):
        yield candidate._replace(shapes=shapes)
    for dtype in space.dtypes:
        if _DTYPE_RANKS[dtype] < _DTYPE_RANKS[candidate.dtype]:
            yield candidate._replace(dtype=dtype)
