"""Which steps store into a window of the output, found without listing the others."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tilecalc.model.kernel.schedule import Copy, CoreGroup, Nest, Schedule
from tilecalc.output.html.frame import Frame
from tilecalc.output.html.rects import Patch

# Finding a patch halves a loop once or twice on average, and up to 64 times for the first.
_VISITS_PER_PATCH = 4
_SPARE_VISITS = 4000


class TooDetailed(Exception):
    """A picture would take more patches than a page should hold."""


class Loop(NamedTuple):
    stride: int
    times: int
    # 0 for the bursts of one store.
    serial_stride: int = 0


class Stores(NamedTuple):
    """The stores of one nest: a run of `moved` elements, repeated by loops of falling stride."""

    group: CoreGroup
    copy: Copy
    # Of the first step.
    serial: int
    offset: int
    moved: int
    loops: list[Loop]

    def aimed_at(self, element: int) -> int | None:
        """The serial of one step whose store asks for this element."""
        serial, rest = self.serial, element - self.offset
        if rest < 0:
            return None
        for stride, times, serial_stride in self.loops:
            index = min(rest // stride, times - 1) if stride else 0
            rest, serial = rest - index * stride, serial + index * serial_stride
        return serial if rest < self.copy.length else None


def stores_of(schedule: Schedule) -> list[Stores]:
    """Leaves out the nests that write nothing."""
    return [
        Stores(group, nest.store, nest.serial.base, nest.store.terms[0].base, moved, _loops(nest))
        for group, nest in schedule.nests
        if (moved := schedule.moved(nest.store, schedule.work.out.dtype.bytes))
    ]


def _loops(nest: Nest) -> list[Loop]:
    strides = nest.store.terms[0].strides
    loops = [*map(Loop, strides, nest.counts, nest.serial.strides), Loop(nest.store.stride, nest.store.bursts)]
    return sorted((loop for loop in loops if loop.times > 1), reverse=True)


class PatchFinder:
    """Halves loops until each part is one patch or misses the window. Raises TooDetailed past `most_patches`."""

    def __init__(self, frame: Frame, most_patches: int) -> None:
        self.frame = frame
        self.patches_left = most_patches
        self.visits_left = _VISITS_PER_PATCH * most_patches + _SPARE_VISITS

    def find(self, serial: int, start: int, run: int, loops: Sequence[Loop]) -> Iterator[tuple[int, Patch]]:
        """Each patch with the serial of its step."""

        def is_rows(loop: Loop) -> bool:
            return loop.stride == self.frame.row_length and not loop.serial_stride

        # The rows of a box come last, as they need no halving.
        pending = [(serial, start, sorted(loops, key=is_rows))]
        while pending:
            self.visits_left -= 1
            if self.visits_left < 0:
                raise TooDetailed
            serial, start, loops = pending.pop()
            hull, is_exact = self.frame.hull(start, run, [(loop.stride, loop.times) for loop in loops])
            if not hull:
                continue
            if not (is_exact and all(map(is_rows, loops))):
                (stride, times, serial_stride), *inner = loops
                for skipped, kept in ((times // 2, times - times // 2), (0, times // 2)):
                    outer = [loops[0]._replace(times=kept)] * (kept > 1)
                    pending.append((serial + skipped * serial_stride, start + skipped * stride, outer + inner))
                continue
            self.patches_left -= 1
            if self.patches_left < 0:
                raise TooDetailed
            yield serial, hull
