"""Rectangles of rows and columns, and how they are joined."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from tilecalc.output.html.runs import united


class Rect(NamedTuple):
    """Rows and columns. `bottom` and `right` are just outside it."""

    top: int
    bottom: int
    left: int
    right: int

    @property
    def rows(self) -> int:
        return self.bottom - self.top

    @property
    def columns(self) -> int:
        return self.right - self.left

    @property
    def area(self) -> int:
        return max(self.rows, 0) * max(self.columns, 0)

    def within(self, other: "Rect") -> "Rect":
        top, bottom, left, right = other
        return Rect(max(self.top, top), min(self.bottom, bottom), max(self.left, left), min(self.right, right))


# Rectangles of one piece, each right below the one before.
Patch = list[Rect]


def _rests_on(upper: Rect, lower: Rect) -> bool:
    return upper.bottom == lower.top and upper.left < lower.right and lower.left < upper.right


def touching(rects: Patch) -> Iterator[Patch]:
    first = 0
    for at, rect in enumerate(rects, 1):
        if at == len(rects) or not _rests_on(rect, rects[at]):
            yield rects[first:at]
            first = at


def merged(rects: Iterable[Rect]) -> list[Rect]:
    """The same area in few rectangles that do not overlap, from top to bottom."""
    waiting = sorted(set(rects), reverse=True)
    edges = sorted({edge for rect in waiting for edge in rect[:2]})
    crossing: list[Rect] = []
    done: list[Rect] = []
    # The rectangles that reach down to the band at hand, by their columns.
    growing: dict[tuple[int, int], int] = {}
    for top, bottom in pairwise(edges):
        crossing = [rect for rect in crossing if rect.bottom > top]
        while waiting and waiting[-1].top == top:
            crossing.append(waiting.pop())
        above, growing = growing, {}
        for span in united(rect[2:] for rect in crossing):
            if span not in above:
                done.append(Rect(top, bottom, *span))
            growing[span] = at = above.get(span, len(done) - 1)
            done[at] = done[at]._replace(bottom=bottom)
    return done


def joined(rects: Iterable[Rect]) -> list[Patch]:
    """The same area in few patches."""
    return list(touching(merged(rects)))
