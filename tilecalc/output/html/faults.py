"""Where a fault's elements lie in a window: a few rectangles that leave none of them out."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tilecalc.model.verifier.combs import Comb
from tilecalc.output.html.frame import Frame
from tilecalc.output.html.rects import Rect, merged
from tilecalc.output.html.runs import Runs
from tilecalc.results.findings import Finding
from tilecalc.rules.arith import ceil_div, round_down, round_up

_MOST_HALVINGS = 3000
_MOST_EXACT_RECTS = 20_000
_BUNCHES = 2048
_FINEST_CELLS = 128


class Fault(NamedTuple):
    """Elements of a tensor of which the same is true: runs in order, and combs."""

    finding: Finding
    # Such as "never written".
    predicate: str
    runs: Runs
    combs: Sequence[Comb] = ()

    @property
    def first_run(self) -> tuple[int, int]:
        return min([*self.runs[:1], *((comb.start, comb.start + comb.run) for comb in self.combs)])

    @property
    def stop(self) -> int:
        return max([*(stop for _, stop in self.runs[-1:]), *(comb.stop for comb in self.combs)])


class Spot(NamedTuple):
    rect: Rect
    # None if every element in the rectangle has the fault. Else one element that has it.
    example: int | None = None


def spots_of(fault: Fault, frame: Frame, most: int) -> list[Spot]:
    """Exact if `most` rectangles are enough; else on a grid that is coarse enough."""
    spots = list(_parts(fault, frame))
    if len(spots) <= _MOST_EXACT_RECTS and all(spot.example is None for spot in spots):
        rects = merged(spot.rect for spot in spots)
        if len(rects) <= most:
            return [Spot(rect) for rect in rects]
    examples = {rect: frame.element(rect.top, rect.left) if example is None else example for rect, example in spots}
    cells = _FINEST_CELLS
    while True:
        examples = {_on_grid(rect, frame.window, cells): example for rect, example in examples.items()}
        rects = merged(examples)
        if len(rects) <= most:
            return [Spot(rect, next(at for part, at in examples.items() if part.within(rect).area)) for rect in rects]
        cells //= 2


def _parts(fault: Fault, frame: Frame) -> Iterator[Spot]:
    first, last = max(bisect_left(fault.runs, (frame.start,)) - 1, 0), bisect_left(fault.runs, (frame.stop,))
    # Very many runs are taken in bunches, each about this long.
    bunch = (frame.stop - frame.start) // _BUNCHES if last - first > _MOST_EXACT_RECTS else 0
    while first < last:
        start = fault.runs[first][0]
        following = bisect_left(fault.runs, (start + bunch,), first + 1, last)
        example = start if following > first + 1 else None
        yield from (Spot(rect, example) for rect in frame.span(start, fault.runs[following - 1][1]))
        first = following
    pending, halvings = deque(fault.combs), 0
    while pending:
        comb = pending.popleft()
        patch, is_exact = frame.hull(*comb)
        if patch and not is_exact and halvings < _MOST_HALVINGS:
            pending += comb.halves()
            halvings += 1
        else:
            yield from (Spot(rect, None if is_exact else comb.start) for rect in patch)


def _on_grid(rect: Rect, window: Rect, cells: int) -> Rect:
    def widened(low: int, high: int, start: int, length: int) -> tuple[int, int]:
        cell = ceil_div(length, cells)
        return start + round_down(low - start, cell), start + min(round_up(high - start, cell), length)

    rows = widened(rect.top, rect.bottom, window.top, window.rows)
    return Rect(*rows, *widened(rect.left, rect.right, window.left, window.columns))
