"""Sets of output elements in closed form. A comb is one run of elements, repeated by loops."""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from tilecalc.model.kernel.schedule import Nest


class Comb(NamedTuple):
    start: int
    run: int
    # Stride and count, by rising stride.
    loops: tuple[tuple[int, int], ...]

    @property
    def teeth(self) -> int:
        return prod(count for _, count in self.loops)

    @property
    def stop(self) -> int:
        return self.start + self.run + sum(stride * (count - 1) for stride, count in self.loops)

    @property
    def is_nested(self) -> bool:
        """Whether each loop steps over all that the smaller ones span, so that no element is met twice."""
        span = self.run
        for stride, count in self.loops:
            if stride < span:
                return False
            span += (count - 1) * stride
        return True

    def starts(self) -> list[int]:
        starts = [self.start]
        for stride, count in reversed(self.loops):
            starts = [start + index * stride for start in starts for index in range(count)]
        return starts

    def count_below(self, edge: int) -> int:
        """How many elements lie below `edge`. The comb must be nested."""
        rest, inner, total = max(edge - self.start, 0), self.teeth * self.run, 0
        for stride, count in reversed(self.loops):
            inner //= count
            index = min(rest // stride, count - 1)
            total, rest = total + index * inner, rest - index * stride
        return total + min(rest, self.run)

    def halves(self) -> "tuple[Comb, Comb]":
        """The comb cut in the middle of its widest loop."""
        *inner, (stride, count) = self.loops
        first = count // 2
        return (
            _simplest(self.start, self.run, [*inner, (stride, first)]),
            _simplest(self.start + first * stride, self.run, [*inner, (stride, count - first)]),
        )

    def between(self, start: int, stop: int) -> "Iterator[Comb]":
        """The elements from `start` up to `stop`, as a few combs. The comb must be nested."""
        if start <= self.start and self.stop <= stop:
            yield self
        elif max(start, self.start) < min(stop, self.stop):
            if self.loops:
                for half in self.halves():
                    yield from half.between(start, stop)
            else:
                yield Comb(max(start, self.start), min(stop, self.stop) - max(start, self.start), ())


def _simplest(start: int, run: int, loops: list[tuple[int, int]]) -> Comb:
    """The same elements, each as often as before, in the fewest loops."""
    kept: list[tuple[int, int]] = []
    for stride, count in sorted(loops):
        if count == 1:
            continue
        if not kept and stride == run:
            run *= count
        elif kept and stride == kept[-1][0] * kept[-1][1]:
            kept[-1] = kept[-1][0], kept[-1][1] * count
        else:
            kept.append((stride, count))
    return Comb(start, run, tuple(kept))


def stored_by(nest: Nest, moved: int) -> Comb:
    store = nest.store
    loops = [*zip(store.terms[0].strides, nest.counts, strict=True), (store.stride, store.bursts)]
    return _simplest(store.terms[0].base, moved, loops)


def glued(combs: list[Comb]) -> list[Comb]:
    """The same elements, each as often as before, with combs that run side by side made one."""
    while len(combs) > 1:
        joined: list[Comb] = []
        for comb in sorted(combs, key=lambda comb: (comb.loops, comb.start)):
            if joined and joined[-1].loops == comb.loops and joined[-1].start + joined[-1].run == comb.start:
                joined[-1] = _simplest(joined[-1].start, joined[-1].run + comb.run, list(comb.loops))
            else:
                joined.append(comb)
        if len(joined) == len(combs):
            return joined
        combs = joined
    return combs
