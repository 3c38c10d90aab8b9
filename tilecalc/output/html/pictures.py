"""The pictures of a tensor: all of it, and close-ups where that is too coarse to show a fault or the tiles."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from tilecalc.errors import counted
from tilecalc.output.html.faults import Fault
from tilecalc.output.html.frame import Frame, Grid
from tilecalc.output.html.marks import Marker
from tilecalc.output.html.panels import COLOURS, Layers, Panel, draw_close_up, draw_whole
from tilecalc.output.html.rects import Rect
from tilecalc.spec.shapes import format_shape

_MOST_CLOSE_UPS = 6
_TILES_IN_MARGIN = 3
# A margin is at most this many times as long as the fault, so that the fault stays large enough to see.
_WIDEST_MARGIN = 8
_LEAST_MAGNIFICATION = 8
_FAR_ELEMENTS = 1024
# Up to this many tiles, each can be made out in the whole tensor.
_PLAIN_TILES = 256


class Painter(Protocol):
    """Knows who writes which element."""

    # The cores up to the last that writes anything.
    cores: range
    # The size of a usual store, if stores are known.
    tile: Rect | None

    def layers(self, frame: Frame, is_close_up: bool) -> Layers: ...


class Picture(NamedTuple):
    title: str
    layers: Layers
    panels: list[Panel]
    # The cores of each colour, where a colour stands for many neighbours.
    legend: Sequence[range] = ()

    @property
    def has_rough_marks(self) -> bool:
        return any(spot.example is not None for panel in self.panels for _, spot, _ in panel.marks)


def draw_pictures(grid: Grid, painter: Painter, faults: Sequence[Fault], marker: Marker) -> list[Picture]:
    """The whole tensor, then its close-ups."""
    frame = grid.whole()
    layers = painter.layers(frame, False)
    panels = draw_whole(frame, layers, faults, marker)
    per_colour, cores = layers.cores_per_colour, painter.cores
    legend = [cores[first : first + per_colour] for first in cores[::per_colour][:COLOURS] if per_colour > 1]
    drawn = [Picture(_layout_text(frame, len(panels)), layers, panels, legend)]
    close_ups = _close_ups(grid, faults, painter.tile or Rect(0, 1, 0, grid.size))
    if not close_ups and painter.tile and (layers.detail != "steps" or len(layers.painted) > _PLAIN_TILES):
        first = grid.around(0, 1, 2 * _TILES_IN_MARGIN * painter.tile.rows, 2 * _TILES_IN_MARGIN * painter.tile.columns)
        close_ups = [("the first tiles", first)] * _magnifies(first)
    for subject, close_up in close_ups:
        layers = painter.layers(close_up, True)
        drawn.append(Picture(f"Close-up: {subject}", layers, [draw_close_up(close_up, layers, faults, marker)]))
    return drawn


def _layout_text(frame: Frame, panels: int) -> str:
    grid, rows, length = frame.grid, frame.window.rows, frame.row_length
    if not grid.row_length:
        return counted(grid.size, "element") + (f", wrapped into lines of {length:,}" if rows > 1 else "")
    folded = f", in {panels} panels" if panels > 1 else ""
    return f"{format_shape(grid.shape)} as {counted(rows, 'row')} of {length:,}{folded}"


def _magnifies(frame: Frame) -> bool:
    leaves_tensor = frame.start < 0 or frame.stop > frame.grid.size
    return leaves_tensor or _LEAST_MAGNIFICATION * frame.window.area <= frame.grid.size


def _close_ups(grid: Grid, faults: Sequence[Fault], tile: Rect) -> list[tuple[str, Frame]]:
    shown: list[tuple[str, Frame]] = []
    for subject, start, stop in _subjects(grid, faults):
        bounds = grid.bounds(start, stop)
        frame = grid.around(start, stop, _margin(bounds.rows, tile.rows), _margin(bounds.columns, tile.columns))
        if _magnifies(frame) and not any(_shows(earlier, start, stop) for _, earlier in shown):
            shown.append((subject, frame))
    return shown[:_MOST_CLOSE_UPS]


def _subjects(grid: Grid, faults: Sequence[Fault]) -> Iterator[tuple[str, int, int]]:
    """Each fault's first run, and then all of each fault."""
    grave = [fault for fault in faults if fault.finding.severity != "note"]
    for fault in grave:
        start, stop = fault.first_run
        subject = fault.finding.code if stop == fault.stop else f"the start of {fault.finding.code}"
        if grid.row_length and stop - start < grid.row_length:
            # The two ends of a short run that wraps lie far apart.
            stop = min(stop, start - start % grid.row_length + grid.row_length)
        # Far outside the tensor, the part next to it says most.
        far = max(grid.size, _FAR_ELEMENTS)
        yield subject, max(start, min(stop, 0) - far), min(stop, max(start, 0) + far)
    for fault in grave:
        if fault.first_run[1] < fault.stop <= grid.size:
            yield f"all of {fault.finding.code}", fault.first_run[0], fault.stop


def _margin(fault_length: int, tile_length: int) -> int:
    return min(max(_TILES_IN_MARGIN * tile_length, fault_length // 2), _WIDEST_MARGIN * fault_length)


def _shows(frame: Frame, start: int, stop: int) -> bool:
    """Whether all of a run is in the window, and about as large as in a close-up of its own."""
    window, bounds = frame.window, frame.grid.bounds(start, stop)
    is_large = min(bounds.rows / window.rows, bounds.columns / window.columns) * 4 * _WIDEST_MARGIN >= 1
    return is_large and sum(rect.area for rect in frame.span(start, stop)) == stop - start
