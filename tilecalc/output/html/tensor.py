"""The pictures of the output: all of it, and close-ups where that is too coarse to show the tiles."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from tilecalc.errors import counted
from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.kernel.workload import Workload
from tilecalc.output.html.frame import Frame, around, own_row_length, whole_tensor
from tilecalc.output.html.marks import Fault, Marker, faults_in_output
from tilecalc.output.html.panels import COLOURS, Layers, Panel, draw_panel, panels_for
from tilecalc.output.html.regions import core_regions, sampled_regions, step_regions
from tilecalc.output.html.stores import TooDetailed, copy_remarks, stores_of
from tilecalc.results.codes import Code
from tilecalc.rules.arith import ceil_div
from tilecalc.spec.shapes import format_shape

_MOST_PATCHES = 1200
_MOST_CLOSE_UP_PATCHES = 150
_MOST_CLOSE_UPS = 4
_TILES_ACROSS_CLOSE_UP = 6
# Up to this many tiles, each can be made out in the whole tensor.
_PLAIN_TILES = 256
_MOST_SAMPLED_CORES = 128


class Picture(NamedTuple):
    title: str
    # What a region stands for: "steps", "cores" or "samples".
    detail: str
    panels: list[Panel]
    remarks: list[str]
    # The cores of each colour, where a colour stands for many neighbours.
    legend: Sequence[range] = ()


def pictures(schedule: Schedule, marker: Marker) -> list[Picture]:
    """The whole tensor, then its close-ups."""
    work, faults = schedule.work, faults_in_output(schedule, marker)
    frame = whole_tensor(work)
    detail, layers, remark = _overview(schedule, frame)
    frames = [frame] if detail == "samples" else panels_for(frame, layers.painted)
    marked, caveats = _marked_in(frame, faults)
    panels = [draw_panel(work, each, layers, marked, marker, "tensor") for each in frames]
    colours_text, legend = _colour_key(_working_cores(schedule), layers.cores_per_colour)
    drawn = [Picture(_layout_text(work, frame, len(panels)), detail, panels, [colours_text, remark, *caveats], legend)]
    is_coarse = detail != "steps" or len(layers.painted) > _PLAIN_TILES
    for subject, close_up in _close_ups(schedule, marker, is_coarse):
        with suppress(TooDetailed):
            steps = step_regions(schedule, close_up, _MOST_CLOSE_UP_PATCHES)
            marked, caveats = _marked_in(close_up, faults)
            panel = draw_panel(work, close_up, Layers(steps, steps), marked, marker, "close-up")
            drawn.append(Picture(f"Close-up: {subject}", "steps", [panel], caveats))
    return drawn


def _overview(schedule: Schedule, frame: Frame) -> tuple[str, Layers, str]:
    """The finest detail that fits, its regions, and how to read them."""
    cores = None
    with suppress(TooDetailed):
        cores = core_regions(schedule, frame, _MOST_PATCHES)
    with suppress(TooDetailed):
        steps = step_regions(schedule, frame, _MOST_PATCHES)
        return "steps", Layers(steps, cores or []), "Each outlined tile is one step's store."
    too_many = "The tiles are too many to draw, so each"
    if cores is not None:
        return (
            "cores",
            Layers(cores, cores),
            f"{too_many} region is a part that one core writes, in any number of steps.",
        )
    working = len(_working_cores(schedule))
    cores_per_colour = 1 if working <= _MOST_SAMPLED_CORES else ceil_div(working, COLOURS)
    remark = f"{too_many} cell of a grid is coloured by one sampled element; other cores may write there too."
    return "samples", Layers(sampled_regions(schedule, frame, cores_per_colour), [], cores_per_colour), remark


def _working_cores(schedule: Schedule) -> range:
    return range(max((group.first_core + group.cores for group in schedule.groups if group.nests), default=0))


def _colour_key(cores: range, cores_per_colour: int) -> tuple[str, list[range]]:
    if cores_per_colour > 1:
        legend = [cores[first : first + cores_per_colour] for first in cores[::cores_per_colour]]
        return "Colours are groups of cores.", legend
    return f"Colours are cores{f', and repeat after {COLOURS}' * (len(cores) > COLOURS)}.", []


def _layout_text(work: Workload, frame: Frame, panels: int) -> str:
    rows, length = frame.window.rows, frame.row_length
    if not own_row_length(work):
        return counted(frame.size, "element") + (f", wrapped into lines of {length:,}" if rows > 1 else "")
    merged = f" (merged to {format_shape(work.dims)})" if len(work.dims) > 1 and work.dims != work.out.shape else ""
    folded = f", in {panels} panels" if panels > 1 else ""
    return f"{format_shape(work.out.shape)}{merged} as {rows:,} rows of {length:,}{folded}"


def _marked_in(frame: Frame, faults: list[Fault]) -> tuple[list[Fault], list[str]]:
    """The faults with only the runs to mark in the window's rows, and what the reader must know about the others."""
    window = frame.window
    start, stop = window.top * frame.row_length + window.left, (window.bottom - 1) * frame.row_length + window.right
    chosen = [(fault, *fault.marked_runs(start, stop)) for fault in faults]
    caveats = dict.fromkeys(caveat for _, runs, caveat in chosen if runs and caveat)
    return [fault._replace(runs=runs) for fault, runs, _ in chosen], list(caveats)


def _close_ups(schedule: Schedule, marker: Marker, is_coarse: bool) -> Iterator[tuple[str, Frame]]:
    """Windows of a few tiles around each fault, or failing that at the start."""
    work, all_stores = schedule.work, stores_of(schedule)
    if not all_stores:
        return
    row_length = own_row_length(work) or work.out.size
    tile = max((stores.copy for stores in all_stores), key=lambda copy: copy.bursts * copy.length)
    tile_rows = tile.bursts if tile.stride == row_length else ceil_div(tile.length, row_length)
    subjects: list[tuple[str, int]] = [
        (finding.code, min(max(finding.elements[0], 0), work.out.size - 1))
        for finding in marker.with_code(Code.UNCOVERED, Code.CORE_OVERLAP, Code.WRONG_VALUE, Code.GM_WRITE_OOB)
        if finding.elements
    ] or [("the first tiles", 0)] * is_coarse
    shown: list[Frame] = []
    for subject, element in subjects:
        frame = around(work, element, _TILES_ACROSS_CLOSE_UP * tile_rows, _TILES_ACROSS_CLOSE_UP * tile.length)
        magnifies = 8 * frame.window.area <= work.out.size
        if magnifies and len(shown) < _MOST_CLOSE_UPS and not any(each.span(element, element + 1) for each in shown):
            shown.append(frame)
            yield subject, frame


def hover_data(schedule: Schedule) -> dict[str, Any]:
    """What page.js needs to name the step under the pointer. Numbers are strings, as JavaScript would round them."""

    def strings(*numbers: int) -> list[str]:
        return list(map(str, numbers))

    return {
        "size": str(schedule.work.out.size),
        "shape": strings(*schedule.work.out.shape),
        "stores": [
            {
                "numbers": strings(group.first_core, group.steps_per_core, *first, moved, copy.length),
                "loops": [strings(*loop) for loop in loops],
                "remarks": copy_remarks(moved, copy),
            }
            for group, copy, first, moved, loops in stores_of(schedule)
        ],
    }
