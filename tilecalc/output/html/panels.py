"""One panel of a picture of the output: its regions as paths, with labels and marks on top."""

from collections.abc import Iterator
from typing import NamedTuple

from tilecalc.model.kernel.workload import Workload
from tilecalc.output.html.frame import Box, Frame, Rect, own_row_length
from tilecalc.output.html.marks import Fault, Mark, Marker
from tilecalc.output.html.regions import Region
from tilecalc.rules.arith import ceil_div

# As many as page.css has.
COLOURS = 8
# Sizes on a wide screen. They only decide how rows are folded and where labels fit.
_WIDTH_PX, _HEIGHT_PX, _ROW_PX = 800, 384, 28
_LEAST_TILE_PX, _LEAST_CORE_PX = 6, 14
_LABEL_PX = 10
_MOST_PANELS = 6
_MOST_LABELS = 128


class Layers(NamedTuple):
    painted: list[Region]
    labelled: list[Region]
    cores_per_colour: int = 1


class Shape(NamedTuple):
    region: Region
    colour: int
    path: str


class Panel(NamedTuple):
    frame: Frame
    height_px: int
    # What its first and last row, and its columns, are called.
    first_text: str
    last_text: str
    columns_text: str
    background: str
    shapes: list[Shape]
    labels: list[tuple[Box, Region]]
    marks: list[tuple[Box, Mark]]


def panels_for(frame: Frame, regions: list[Region]) -> list[Frame]:
    """Fold a tall tensor into panels, like newspaper columns, if that makes thin regions tall enough to see."""
    rects = [rect for region in regions for patch in region.patches for rect in patch]
    if not rects:
        return [frame]
    usual = max(rects, key=lambda rect: rect.area)
    least_px = _LEAST_CORE_PX if regions[0].step is None else _LEAST_TILE_PX
    wanted = ceil_div(least_px * frame.window.rows, _HEIGHT_PX * usual.rows)
    room = _WIDTH_PX * usual.columns // (4 * least_px * frame.row_length)
    return frame.folded(max(min(wanted, room, _MOST_PANELS), 1))


def draw_panel(
    work: Workload, frame: Frame, layers: Layers, faults: list[Fault], marker: Marker, picture: str
) -> Panel:
    window, row_length = frame.window, frame.row_length
    height_px = min(max(_ROW_PX * window.rows, 2 * _ROW_PX), _HEIGHT_PX if picture == "tensor" else _HEIGHT_PX // 3)
    last_row = min(window.bottom, ceil_div(frame.size, row_length)) - 1
    if own_row_length(work):
        texts = f"row {window.top}", f"row {last_row}", f"columns {window.left} to {window.right - 1}"
    else:
        last = min(last_row * row_length + window.right, frame.size) - 1
        texts = f"out[{window.top * row_length + window.left}]", f"out[{last}]", ""
    shapes = [
        Shape(region, region.core // layers.cores_per_colour % COLOURS, path)
        for region in layers.painted
        if (path := frame.outline(region.patches))
    ]
    marks = [
        (frame.box(rect), marker.mark(fault.finding, picture, f"out[{start}:{stop}] {fault.predicate}"))
        for fault in faults
        for start, stop in fault.runs
        for rect in frame.span(start, stop)
    ]
    labels = list(_labels(frame, layers.labelled, height_px))
    # The gravest and earliest marks go on top.
    return Panel(frame, height_px, *texts, frame.outline([frame.tensor]), shapes, labels, marks[::-1])


def _labels(frame: Frame, regions: list[Region], height_px: int) -> Iterator[tuple[Box, Region]]:
    """The largest rectangle of each patch, if a number fits it and no other label is there."""
    taken: list[Rect] = []
    for region in regions:
        for patch in filter(None, map(frame.clipped, region.patches)):
            rect = max(patch, key=lambda rect: rect.area)
            box = frame.box(rect)
            fits = box.height * height_px >= 100 * _LABEL_PX and box.width * _WIDTH_PX >= 100 * _LABEL_PX
            if fits and len(taken) < _MOST_LABELS and all(2 * rect.within(other).area < rect.area for other in taken):
                taken.append(rect)
                yield box, region
