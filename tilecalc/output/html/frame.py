"""A window on the output tensor, seen as rows and columns, and where its elements lie in a picture."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tilecalc.model.kernel.workload import Workload
from tilecalc.rules.arith import ceil_div

_MOST_LINES = 16
_SHORTEST_LINE = 64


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


class Box(NamedTuple):
    """A place in a picture, in percent."""

    left: float
    top: float
    width: float
    height: float


class Frame(NamedTuple):
    size: int
    row_length: int
    window: Rect

    @property
    def tensor(self) -> Patch:
        return self.span(0, self.size)

    def clipped(self, patch: Patch) -> Patch:
        return [part for rect in patch if (part := rect.within(self.window)).area]

    def span(self, start: int, stop: int) -> Patch:
        """What the window shows of a run of elements: the rest of a row, whole rows, and the start of one more."""
        start, stop = max(start, 0), min(stop, self.size)
        if start >= stop:
            return []
        top, left = divmod(start, self.row_length)
        bottom, right = divmod(stop, self.row_length)
        if top == bottom:
            return self.clipped([Rect(top, top + 1, left, right)])
        whole = Rect(top + (left > 0), bottom, 0, self.row_length)
        return self.clipped([Rect(top, whole.top, left, self.row_length), whole, Rect(bottom, bottom + 1, 0, right)])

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

    def outline(self, patches: Sequence[Patch]) -> str:
        """An SVG path, in percent, with no edge inside a patch."""
        path = []
        for patch in patches:
            for stack in _touching(self.clipped(patch)):
                boxes = [self.box(rect) for rect in stack]
                path.append(f"M{percent(boxes[0].left)} {percent(boxes[0].top)}")
                path += [f"H{percent(box.left + box.width)}V{percent(box.top + box.height)}" for box in boxes]
                path += [f"H{percent(box.left)}V{percent(box.top)}" for box in reversed(boxes)]
                path.append("Z")
        return "".join(path)


def percent(value: float) -> str:
    return f"{round(value, 3):g}"


def _touching(patch: Patch) -> Iterator[Patch]:
    first = 0
    for at, rect in enumerate(patch, 1):
        if at == len(patch) or patch[at].right <= rect.left or rect.right <= patch[at].left:
            yield patch[first:at]
            first = at


def own_row_length(work: Workload) -> int | None:
    """None if the output is a single row. Merged axes come first, as tiles are boxes of those."""
    axes = work.dims if len(work.dims) > 1 else [size for size in work.out.shape if size > 1]
    return axes[-1] if len(axes) > 1 else None


def whole_tensor(work: Workload) -> Frame:
    """A tensor without rows is wrapped into lines, like text."""
    size = work.out.size
    line = max(1 << (ceil_div(size, _MOST_LINES) - 1).bit_length(), _SHORTEST_LINE)
    row_length = own_row_length(work) or min(line, size)
    return Frame(size, row_length, Rect(0, ceil_div(size, row_length), 0, row_length))


def around(work: Workload, element: int, rows: int, columns: int) -> Frame:
    """A window of at most this many rows and columns, with the element as near its middle as the tensor allows."""
    size = work.out.size
    row_length = own_row_length(work) or size

    def centred(middle: int, length: int, total: int) -> tuple[int, int]:
        start = max(min(middle - length // 2, total - length), 0)
        return start, min(start + length, total)

    row, column = divmod(element, row_length)
    return Frame(size, row_length, Rect(*centred(row, rows, size // row_length), *centred(column, columns, row_length)))
