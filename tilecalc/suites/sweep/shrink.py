"""From failing trials to a small one that fails in the same way."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from math import prod
from typing import Any

from tilecalc.spec.dtypes import DTYPES
from tilecalc.suites.sweep.family import ShapeFamily
from tilecalc.suites.sweep.space import Space, Trial

# The most trials that one shrinking runs.
_MOST_TESTS = 1000
_DTYPE_RANKS = {dtype: rank for rank, dtype in enumerate(DTYPES.values())}


def simplicity(family: ShapeFamily, trial: Trial) -> tuple[int, ...]:
    """Fewest elements first, then fewest axes, then the commonest dtype, then the larger input first.

    An empty tensor comes last: shown as the smallest, it would hide that ordinary shapes fail too.
    """
    size = family.size(trial.shapes)
    return not size, size, max(map(len, trial.shapes)), _DTYPE_RANKS[trial.dtype], -prod(trial.shapes[0])


def shrink(space: Space[Any, Any], starts: Iterable[Trial], fails: Callable[[Trial], bool]) -> Trial:
    """Faults depend on remainders, so one search can stop too early: this takes the best of several."""
    tested: set[Trial] = set()

    def is_new_failure(trial: Trial) -> bool:
        if trial in tested or len(tested) >= _MOST_TESTS:
            return False
        tested.add(trial)
        return fails(trial)

    def descend(trial: Trial) -> Trial:
        while simpler := next(filter(is_new_failure, _simpler(space, trial)), None):
            trial = simpler
        return trial

    return min(map(descend, starts), key=partial(simplicity, space.family))


def _simpler(space: Space[Any, Any], trial: Trial) -> Iterator[Trial]:
    for shapes in space.family.simpler(trial.shapes):
        yield trial._replace(shapes=shapes)
    for dtype in space.dtypes:
        if _DTYPE_RANKS[dtype] < _DTYPE_RANKS[trial.dtype]:
            yield trial._replace(dtype=dtype)
