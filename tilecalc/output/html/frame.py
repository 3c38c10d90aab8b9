"""A window on a tensor, seen as rows and columns, and where its elements lie in a picture."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tilecalc.output.html.rects import Patch, Rect, touching
from tilecalc.rules.arith import ceil_div

_MOST_LINES = 16
_SHORTEST_LINE = 64


class Box(NamedTuple):
    """A place in a picture, in percent."""

    left: float
    top: float
    width: float
    height: float


class Grid(NamedTuple):
    """A tensor to draw."""

    name: str
    shape: tuple[int, ...]
    size: int
    # None if the tensor is a single row.
    row_length: int | None

    def whole(self) -> "Frame":
        """A tensor without rows is wrapped into lines, like text."""
        line = max(1 << (ceil_div(self.size, _MOST_LINES) - 1).bit_length(), _SHORTEST_LINE)
        row_length = self.row_length or min(line, self.size) or line
        return Frame(self, row_length, Rect(0, ceil_div(self.size, row_length) or 1, 0, row_length))

    def around(self, start: int, stop: int, margin_rows: int, margin_columns: int) -> "Frame":
        """A window on a run of elements, with margins. It leaves the tensor only as far as the run does."""

        def widened(low: int, high: int, margin: int, total: int) -> tuple[int, int]:
            return max(low - margin, min(low, 0)), min(high + margin, max(high, total))

        if not self.row_length:
            first, end = widened(start, stop, margin_columns, self.size)
            return Frame(self, end - first, Rect(0, 1, 0, end - first), first)
        top, bottom, left, right = self.bounds(start, stop)
        rows = widened(top, bottom, margin_rows, self.size // self.row_length)
        return Frame(self, self.row_length, Rect(*rows, *widened(left, right, margin_columns, self.row_length)))

    def bounds(self, start: int, stop: int) -> Rect:
        """The smallest rectangle that holds a run of elements."""
        if not self.row_length:
            return Rect(0, 1, start, stop)
        (top, left), (last_row, last_column) = divmod(start, self.row_length), divmod(stop - 1, self.row_length)
        return Rect(top, last_row + 1, *((left, last_column + 1) if top == last_row else (0, self.row_length)))


class Frame(NamedTuple):
    grid: Grid
    row_length: int
    window: Rect
    # The element in row 0, column 0.
    origin: int = 0

    @property
    def tensor(self) -> Patch:
        return self.span(0, self.grid.size)

    @property
    def start(self) -> int:
        return self.element(self.window.top, self.window.left)

    @property
    def stop(self) -> int:
        return self.element(self.window.bottom - 1, self.window.right)

    def element(self, row: int, column: int) -> int:
        return self.origin + row * self.row_length + column

    def clipped(self, patch: Patch) -> Patch:
        return [part for rect in patch if (part := rect.within(self.window)).area]

    def span(self, start: int, stop: int) -> Patch:
        """What the window shows of a run of elements: the rest of a row, whole rows, and the start of one more."""
        if start >= stop:
            return []
        top, left = divmod(start - self.origin, self.row_length)
        bottom, right = divmod(stop - self.origin, self.row_length)
        if top == bottom:
            return self.clipped([Rect(top, top + 1, left, right)])
        whole = Rect(top + (left > 0), bottom, 0, self.row_length)
        return self.clipped([Rect(top, whole.top, left, self.row_length), whole, Rect(bottom, bottom + 1, 0, right)])

    def hull(self, start: int, run: int, loops: Sequence[tuple[int, int]]) -> tuple[Patch, bool]:
        """A patch that holds a run as loops of (stride, count) repeat it, and whether it holds nothing else."""
        patch = self.span(start, start + run + sum(stride * (count - 1) for stride, count in loops))
        left = (start - self.origin) % self.row_length
        right = left + run + sum(stride % self.row_length * (count - 1) for stride, count in loops)
        # If no loop carries into another row, the columns are known too.
        if not patch or right > self.row_length:
            return patch, not loops
        patch = self.clipped([Rect(patch[0].top, patch[-1].bottom, left, right)])
        return patch, [stride for stride, _ in loops] in ([], [self.row_length])

    def folded(self, panels: int) -> list["Frame"]:
        """The window's rows in panels of one height, so the last may reach past the tensor."""
        rows = ceil_div(self.window.rows, panels)
        tops = range(self.window.top, self.window.bottom, rows)
        return [self._replace(window=self.window._replace(top=top, bottom=top + rows)) for top in tops]

    def box(self, rect: Rect) -> Box:
        window = self.window
        return Box(
            100 * (rect.left - window.left) / window.columns,
            100 * (rect.top - window.top) / window.rows,
            100 * rect.columns / window.columns,
            100 * rect.rows / window.rows,
        )

    def outline(self, patches: Iterable[Patch]) -> str:
        """An SVG path, in percent, with no edge inside a patch."""
        path = []
        for patch in patches:
            for stack in touching(self.clipped(patch)):
                boxes = [self.box(rect) for rect in stack]
                path.append(f"M{percent(boxes[0].left)} {percent(boxes[0].top)}")
                path += [f"H{percent(box.left + box.width)}V{percent(box.top + box.height)}" for box in boxes]
                path += [f"H{percent(box.left)}V{percent(box.top)}" for box in reversed(boxes)]
                path.append("Z")
        return "".join(path)


def percent(value: float) -> str:
    return f"{round(value, 3):g}"
