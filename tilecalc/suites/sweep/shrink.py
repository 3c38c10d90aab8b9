"""From failing trials to a small one that fails in the same way."""

from collections.abc import Callable, Iterable, Iterator
from math import prod

from tilecalc.spec.dtypes import DTYPES
from tilecalc.spec.shapes import Shape, broadcast_shape, left_padded
from tilecalc.suites.sweep.space import Space, Trial

# The most trials that one shrinking puts to the test.
_MOST_TESTS = 1000
_DTYPE_RANKS = {dtype: rank for rank, dtype in enumerate(DTYPES.values())}


def simplicity(trial: Trial) -> tuple[int, ...]:
    """Fewest elements first, then fewest axes, then the commonest dtype, then the larger input first."""
    return trial.size, max(map(len, trial.shapes)), _DTYPE_RANKS[trial.dtype], -prod(trial.shapes[0])


def shrink(space: Space, starts: Iterable[Trial], fails: Callable[[Trial], bool]) -> Trial:
    """Faults come and go with remainders, so one descent can end early: this takes the best of several."""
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

    return min(map(descend, starts), key=simplicity)


def _simpler(space: Space, trial: Trial) -> Iterator[Trial]:
    """Trials of the same pattern, each simpler in one way."""
    dims, shapes = broadcast_shape(trial.shapes), left_padded(trial.shapes)
    are_equal = len(set(shapes)) == 1 and "same" in space.patterns
    if are_equal and len(dims) > 1:
        yield trial._replace(shapes=((prod(dims),),) * len(shapes))
    if len(dims) > 2:
        for axis in range(len(dims)):
            yield trial._replace(shapes=tuple(shape[:axis] + shape[axis + 1 :] for shape in shapes))
    # An axis of 1 would end a broadcast.
    shortest = 1 if are_equal else 2
    resizings = [(axis, new) for axis, old in enumerate(dims) for new in _shorter(old) if new >= shortest]
    for axis, new in sorted(resizings, key=lambda each: trial.size // dims[each[0]] * each[1]):
        yield trial._replace(shapes=tuple(_cut(shape, axis - len(dims), new) for shape in trial.shapes))
    for dtype in space.workloads:
        if _DTYPE_RANKS[dtype] < _DTYPE_RANKS[trial.dtype]:
            yield trial._replace(dtype=dtype)
    if prod(shapes[0]) < prod(shapes[-1]):
        yield trial._replace(shapes=trial.shapes[::-1])


def _cut(shape: Shape, axis_from_end: int, longest: int) -> Shape:
    """The shape keeps its rank, on which a fault may depend."""
    return tuple(min(size, longest) if at == axis_from_end else size for at, size in enumerate(shape, -len(shape)))


def _shorter(length: int) -> list[int]:
    """Small numbers, those next to a power of two, fractions of the length, and the steps of a binary search."""
    powers = [1 << bits for bits in range(length.bit_length())]
    lengths = {
        *range(1, 17),
        *(power + offset for power in powers for offset in (-1, 0, 1)),
        *(length // divisor + offset for divisor in (*powers, 3, 5, 7) for offset in (0, 1)),
        *(length - power for power in powers),
    }
    return sorted(each for each in lengths if 0 < each < length)
