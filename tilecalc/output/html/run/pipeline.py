"""The estimated pipeline of one core: a row for each pipe, and a bar for each call."""

from typing import NamedTuple

from tilecalc.errors import printable
from tilecalc.output.html.panels import COLOURS
from tilecalc.timing.profile import PIPES, Pipe
from tilecalc.timing.tracks import Interval, Track

_MOST_BARS = 200


class Bar(NamedTuple):
    interval: Interval
    # Such as "add.h:12", or empty.
    place: str
    colour: int
    left_percent: float
    width_percent: float


class Pipeline(NamedTuple):
    core: int
    pipes: tuple[Pipe, ...]
    # In program order.
    bars: list[Bar]
    start_microseconds: float
    end_microseconds: float
    is_whole: bool


def draw_pipeline(track: Track) -> Pipeline:
    """The calls of one source line have one colour."""
    intervals = track.intervals[:_MOST_BARS]
    start, end = min(each.start_microseconds for each in intervals), max(each.end_microseconds for each in intervals)
    percent_per_microsecond = 100 / (end - start or 1)
    colours: dict[tuple[str, str], int] = {}
    bars = []
    for each in intervals:
        place = f"{printable(each.file)}:{each.line}" if each.file else ""
        colour = colours.setdefault((each.call, place), len(colours) % COLOURS)
        left, width = each.start_microseconds - start, each.end_microseconds - each.start_microseconds
        bars.append(Bar(each, place, colour, left * percent_per_microsecond, width * percent_per_microsecond))
    return Pipeline(track.core, PIPES, bars, start, end, track.is_whole and len(intervals) == len(track.intervals))
