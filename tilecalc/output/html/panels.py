"""One panel of a picture of a tensor: its regions as paths, with labels and marks on top."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tilecalc.errors import counted
from tilecalc.output.html.faults import Fault, Spot, spots_of
from tilecalc.output.html.frame import Box, Frame
from tilecalc.output.html.marks import Mark, Marker
from tilecalc.output.html.rects import Patch, Rect
from tilecalc.rules.arith import ceil_div

# As many as page.css has.
COLOURS = 8
# Sizes on a wide screen. They only decide how rows are folded, and where labels and borders fit.
_WIDTH_PX, _HEIGHT_PX, _ROW_PX = 800, 384, 28
_LEAST_TILE_PX, _LEAST_CORE_PX = 6, 14
_LABEL_HEIGHT_PX, _LABEL_WIDTH_PX = 11, 100
# Borders that lie closer than this would hide the colour between them. The width allows for a narrow screen.
_BORDERED_HEIGHT_PX, _BORDERED_WIDTH_PX = 3, 8
_MOST_PANELS = 6
_MOST_LABELS = 128
_MOST_MARKS = 400


@dataclass(slots=True)
class Region:
    """What one step writes, or one core, or several neighbouring cores."""

    core: int
    step: int | None = None
    patches: list[Patch] = field(default_factory=list)


class Layers(NamedTuple):
    # What a painted region stands for.
    detail: Literal["steps", "cores", "samples"]
    painted: list[Region]
    labelled: list[Region]
    cores_per_colour: int = 1


class PaintedRegion(NamedTuple):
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
    painted: list[PaintedRegion]
    borders: str
    labels: list[tuple[Box, Region]]
    marks: list[tuple[Box, Spot, Mark]]


def draw_whole(frame: Frame, layers: Layers, faults: Sequence[Fault], marker: Marker) -> list[Panel]:
    """A tall tensor is folded into panels, like newspaper columns, if that makes thin regions tall enough to see."""
    frames = frame.folded(_panels_wanted(frame, layers))
    return [_draw(each, layers, faults, marker, "tensor", _HEIGHT_PX, len(frames)) for each in frames]


def draw_close_up(frame: Frame, layers: Layers, faults: Sequence[Fault], marker: Marker) -> Panel:
    # Close-ups stand two abreast.
    return _draw(frame, layers, faults, marker, "close-up", _HEIGHT_PX // 2, 2)


def _panels_wanted(frame: Frame, layers: Layers) -> int:
    rects = [rect for region in layers.painted for patch in region.patches for rect in patch]
    if not rects or layers.detail == "samples":
        return 1
    usual = max(rects, key=lambda rect: rect.area)
    least_px = _LEAST_TILE_PX if layers.detail == "steps" else _LEAST_CORE_PX
    wanted = ceil_div(least_px * frame.window.rows, _HEIGHT_PX * usual.rows)
    room = _WIDTH_PX * usual.columns // (4 * least_px * frame.row_length)
    return max(min(wanted, room, _MOST_PANELS), 1)


def _draw(
    frame: Frame, layers: Layers, faults: Sequence[Fault], marker: Marker, picture: str, tallest_px: int, abreast: int
) -> Panel:
    width_px, height_px = _WIDTH_PX // abreast, min(max(_ROW_PX * frame.window.rows, 2 * _ROW_PX), tallest_px)

    def has_border(rect: Rect) -> bool:
        box = frame.box(rect)
        return box.height * height_px >= 100 * _BORDERED_HEIGHT_PX and box.width * width_px >= 100 * _BORDERED_WIDTH_PX

    painted = [
        PaintedRegion(region, region.core // layers.cores_per_colour % COLOURS, path)
        for region in layers.painted
        if (path := frame.outline(region.patches))
    ]
    # Steps that are too thin for a border still have their core's around them.
    outlined = [*layers.painted, *layers.labelled] if layers.labelled is not layers.painted else layers.painted
    patches = [] if layers.detail == "samples" else [patch for region in outlined for patch in region.patches]
    borders = frame.outline(list(filter(has_border, frame.clipped(patch))) for patch in patches)
    marks = [
        (frame.box(spot.rect), spot, marker.mark(fault.finding, picture, _spot_text(frame, fault, spot)))
        for fault in faults
        for spot in spots_of(fault, frame, max(_MOST_MARKS // abreast // len(faults), 1))
    ]
    labels = list(_labels(frame, layers.labelled, width_px, height_px, [box for box, _, _ in marks]))
    texts, background = _axis_texts(frame, picture), frame.outline([frame.tensor])
    # The gravest and earliest marks go on top.
    return Panel(frame, height_px, *texts, background, painted, borders, labels, marks[::-1])


def _axis_texts(frame: Frame, picture: str) -> tuple[str, str, str]:
    window, grid = frame.window, frame.grid
    # The last line or panel of a whole tensor is filled up with empty room.
    last = (min(frame.stop, grid.size) if picture == "tensor" and grid.size else frame.stop) - 1
    if not grid.row_length:
        return f"{grid.name}[{frame.start}]", f"{grid.name}[{last}]", ""
    return f"row {window.top}", f"row {last // grid.row_length}", f"columns {window.left} to {window.right - 1}"


def _spot_text(frame: Frame, fault: Fault, spot: Spot) -> str:
    top, bottom, left, right = rect = spot.rect
    if rect.rows == 1 or rect.columns == frame.row_length:
        where = f"{frame.grid.name}[{frame.element(top, left)}:{frame.element(bottom - 1, right)}]"
    else:
        where = f"rows {top} to {bottom - 1}, columns {left} to {right - 1}"
    amount = counted(rect.area, "element") if spot.example is None else "some elements"
    return f"{fault.predicate}: {amount} in {where}"


def _labels(
    frame: Frame, regions: list[Region], width_px: int, height_px: int, marks: list[Box]
) -> Iterator[tuple[Box, Region]]:
    """The largest rectangle of each patch, if a number fits it and hides no other label and no mark."""
    label_width, label_height = 100 * _LABEL_WIDTH_PX / width_px, 100 * _LABEL_HEIGHT_PX / height_px

    def hides_a_mark(box: Box) -> bool:
        return any(
            mark.width < 2 * label_width
            and abs(mark.left + mark.width / 2 - box.left - box.width / 2) < min(label_width, box.width) / 2
            and abs(mark.top + mark.height / 2 - box.top - box.height / 2) < label_height
            for mark in marks
        )

    taken: list[Rect] = []
    for region in regions:
        for patch in filter(None, map(frame.clipped, region.patches)):
            rect = max(patch, key=lambda rect: rect.area)
            box = frame.box(rect)
            fits = box.height >= label_height and box.width * width_px >= 100 * _LABEL_HEIGHT_PX
            is_free = len(taken) < _MOST_LABELS and all(4 * rect.within(other).area < rect.area for other in taken)
            if fits and is_free and not hides_a_mark(box):
                taken.append(rect)
                yield box, region
