"""Sets of elements as runs, each a start and a stop."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

Runs = Sequence[tuple[int, int]]


def united(runs: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """The same elements in order, in runs that do not touch."""
    result: list[tuple[int, int]] = []
    for start, stop in sorted(runs):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(result[-1][1], stop))
        else:
            result.append((start, stop))
    return result


def common(runs: Runs, others: Runs) -> Iterator[tuple[int, int]]:
    """Both are in order."""
    for start, stop in runs:
        near = others[max(bisect_left(others, (start,)) - 1, 0) : bisect_left(others, (stop,))]
        yield from ((max(start, first), min(stop, last)) for first, last in near if last > start)


def gaps(runs: Runs, size: int) -> Iterator[tuple[int, int]]:
    """What the runs, which are in order, leave out of a tensor."""
    covered_to = 0
    for start, stop in (*runs, (size, size)):
        if min(start, size) > covered_to:
            yield covered_to, min(start, size)
        covered_to = max(covered_to, stop)
