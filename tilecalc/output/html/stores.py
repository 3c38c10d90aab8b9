"""Which steps store into a window of the output, found without listing the others."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tilecalc.errors import counted
from tilecalc.model.kernel.schedule import Copy, CoreGroup, Nest, Schedule
from tilecalc.model.kernel.workload import Operand
from tilecalc.output.html.frame import Frame, Patch, Rect

# Finding a patch halves a loop once or twice on average, and up to 64 times for the first.
_VISITS_PER_PATCH = 4
_SPARE_VISITS = 4000


class TooDetailed(Exception):
    """A picture would take more patches than a page should hold."""


class Loop(NamedTuple):
    stride: int
    times: int
    serial_stride: int = 0
    # How far it moves the start of the store. The bursts of one store do not.
    offset_stride: int = 0


class Place(NamedTuple):
    """A step, and where its store begins."""

    serial: int
    offset: int


class Stores(NamedTuple):
    """The stores of one nest: a run of `moved` elements, repeated by loops of falling stride."""

    group: CoreGroup
    copy: Copy
    first: Place
    moved: int
    loops: list[Loop]

    def aimed_at(self, element: int) -> Place | None:
        """A step whose store asks for this element. page.js does the same for the element under the pointer."""
        serial, offset = self.first
        rest = element - offset
        if rest < 0:
            return None
        for stride, times, serial_stride, offset_stride in self.loops:
            index = min(rest // stride, times - 1) if stride else 0
            rest, serial, offset = rest - index * stride, serial + index * serial_stride, offset + index * offset_stride
        return Place(serial, offset) if rest < self.copy.length else None


def stores_of(schedule: Schedule) -> list[Stores]:
    """Leaves out the nests that write nothing."""
    return [
        Stores(group, nest.store, Place(nest.serial.base, nest.store.terms[0].base), moved, _loops(nest))
        for group, nest in schedule.nests
        if (moved := schedule.moved(nest.store, schedule.work.out.dtype.bytes))
    ]


def _loops(nest: Nest) -> list[Loop]:
    strides = nest.store.terms[0].strides
    loops = [*map(Loop, strides, nest.counts, nest.serial.strides, strides), Loop(nest.store.stride, nest.store.bursts)]
    return sorted((loop for loop in loops if loop.times > 1), reverse=True)


def copy_text(operand: Operand, offset: int, moved: int, copy: Copy) -> str:
    return f"{operand.name}[{offset}:{offset + moved}]{copy_remarks(moved, copy)}"


def copy_remarks(moved: int, copy: Copy) -> str:
    """What the range of a copy's first burst leaves unsaid."""
    bursts = f" and {counted(copy.bursts - 1, 'more burst')}, {copy.stride:,} apart" if copy.bursts > 1 else ""
    return bursts + (f" (rounded down from {counted(copy.length, 'element')})" if moved != copy.length else "")


class PatchFinder:
    """Halves loops until each part is one patch or misses the window. Raises TooDetailed past `most_patches`."""

    def __init__(self, frame: Frame, most_patches: int) -> None:
        self.frame = frame
        self.patches_left = most_patches
        self.visits_left = _VISITS_PER_PATCH * most_patches + _SPARE_VISITS

    def find(self, first: Place, run: int, loops: Sequence[Loop]) -> Iterator[tuple[Place, Patch]]:
        frame, row_length = self.frame, self.frame.row_length

        def is_rows(loop: Loop) -> bool:
            return loop.stride == row_length and not loop.serial_stride

        # The rows of a box come last, as they need no halving.
        pending = [(first, first.offset, sorted(loops, key=is_rows))]
        while pending:
            self.visits_left -= 1
            if self.visits_left < 0:
                raise TooDetailed
            place, start, loops = pending.pop()
            stop = start + run + sum(loop.stride * (loop.times - 1) for loop in loops)
            hull, is_inside = frame.span(start, stop), start >= 0 and stop <= frame.size
            left = start % row_length
            right = left + run + sum(loop.stride % row_length * (loop.times - 1) for loop in loops)
            # If no loop carries into another row, the columns are known too.
            if keeps_columns := hull and right <= row_length:
                hull = frame.clipped([Rect(hull[0].top, hull[-1].bottom, left, right)])
            if not hull:
                continue
            if loops and not (keeps_columns and len(loops) == 1 and is_rows(loops[0]) and is_inside):
                (stride, times, serial_stride, offset_stride), *inner = loops
                for skipped, kept in ((times // 2, times - times // 2), (0, times // 2)):
                    moved = Place(place.serial + skipped * serial_stride, place.offset + skipped * offset_stride)
                    outer = [loops[0]._replace(times=kept)] * (kept > 1)
                    pending.append((moved, start + skipped * stride, outer + inner))
                continue
            self.patches_left -= 1
            if self.patches_left < 0:
                raise TooDetailed
            yield place, hull
