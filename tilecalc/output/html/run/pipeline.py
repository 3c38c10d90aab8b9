"""The estimated pipeline of each core: a row for each pipe, with bars in the colours of the source lines."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from tilecalc.output.html.panels import COLOURS
from tilecalc.timing.estimate import LineTime, rounded
from tilecalc.timing.profile import PIPES, Pipe
from tilecalc.timing.tracks import Bar, Outline

# A file and a line, or the name of scalar work that has no line.
Origin = tuple[str, int] | str
# The last colour is for all the cheaper lines.
_OTHERS = COLOURS - 1
_RESERVED_COLOURS = 3
# The width of a row, as in run/pipeline.html.j2.
_UNITS = 1000
_LEAST_UNITS, _LEAST_LABELLED_UNITS = 1, 10
_MOST_LABELS_IN_ROW = 16
_MOST_KEY_ENTRIES = 12


class Work(NamedTuple):
    """All the calls of one line on one pipe."""

    pipe: Pipe
    origin: Origin
    # Such as "Add" and "add.h:12". The second may be empty.
    call: str
    place: str
    colour: int
    microseconds: float
    calls: int


class Label(NamedTuple):
    left_percent: float
    width_percent: float
    work: Work


class Row(NamedTuple):
    # Each with an SVG path.
    paths: tuple[tuple[Work, str], ...]
    labels: tuple[Label, ...]


class Chart(NamedTuple):
    start_microseconds: float
    end_microseconds: float
    # As PIPES.
    rows: tuple[Row, ...]


class Pipeline(NamedTuple):
    whole: Chart
    slice_microseconds: float
    opening: Chart | None
    # The costliest first.
    key: tuple[Work, ...]
    unlisted: int


class Pipelines(NamedTuple):
    # With the cores that look so. The busiest core is the first of the first.
    drawn: dict[Pipeline, list[int]]
    # In the order of the cores.
    microseconds: dict[int, float]
    colours: Mapping[Origin, int]


def draw_pipelines(outlines: Sequence[Outline], line_times: Sequence[LineTime]) -> Pipelines:
    colours = _colours(outlines, line_times)
    drawn: dict[Pipeline, list[int]] = {}
    for outline in outlines:
        drawn.setdefault(_pipeline(outline, colours), []).append(outline.core)
    lengths = sorted((each.core, each.end_microseconds - each.start_microseconds) for each in outlines)
    return Pipelines(drawn, dict(lengths), colours)


def _origin(bar: Bar) -> Origin:
    return (bar.file, bar.line) if bar.file and bar.line else bar.call


def _colours(outlines: Iterable[Outline], line_times: Iterable[LineTime]) -> dict[Origin, int]:
    """A line has one colour on all cores. After the busiest core's costliest, each is ranked by its longest core."""
    longest: dict[Origin, float] = defaultdict(float)
    for outline in outlines:
        times: dict[Origin, float] = defaultdict(float)
        for bar in outline.bars:
            times[_origin(bar)] += bar.microseconds
        longest.update({origin: max(time, longest[origin]) for origin, time in times.items()})
    costliest: list[Origin] = list(dict.fromkeys((each.file, each.line) for each in line_times))
    ranked = dict.fromkeys([*costliest[:_RESERVED_COLOURS], *sorted(longest, key=lambda each: -longest[each])])
    return dict(zip(ranked, range(_OTHERS), strict=False))


def _pipeline(outline: Outline, colours: Mapping[Origin, int]) -> Pipeline:
    start, works = outline.start_microseconds, _works(outline.bars, colours)
    whole = _chart(outline.bars, works, start, outline.end_microseconds)
    opening = None
    if outline.opening:
        end = max(bar.start_microseconds + bar.microseconds for bar in outline.opening)
        opening = _chart(outline.opening, works, start, end)
    key = sorted(works.values(), key=lambda work: -work.microseconds)
    unlisted = len(key[_MOST_KEY_ENTRIES:])
    return Pipeline(whole, rounded(outline.slice_microseconds), opening, tuple(key[:_MOST_KEY_ENTRIES]), unlisted)


def _works(bars: Iterable[Bar], colours: Mapping[Origin, int]) -> dict[tuple[Pipe, Origin], Work]:
    groups: dict[tuple[Pipe, Origin], list[Bar]] = {}
    for bar in bars:
        groups.setdefault((bar.pipe, _origin(bar)), []).append(bar)
    return {
        (pipe, origin): Work(
            pipe,
            origin,
            ", ".join(dict.fromkeys(bar.call for bar in alike)),
            "" if isinstance(origin, str) else f"{PurePath(origin[0]).name}:{origin[1]}",
            colours.get(origin, _OTHERS),
            rounded(sum(bar.microseconds for bar in alike)),
            sum(bar.calls for bar in alike),
        )
        for (pipe, origin), alike in groups.items()
    }


def _chart(bars: Sequence[Bar], works: Mapping[tuple[Pipe, Origin], Work], start: float, end: float) -> Chart:
    rows = []
    for pipe in PIPES:
        paths: dict[Work, str] = {}
        labels = []
        for origin, exact_left, exact_width in _placed((each for each in bars if each.pipe == pipe), start, end):
            work, left, width = works[pipe, origin], round(exact_left, 1), round(exact_width, 1)
            paths[work] = paths.get(work, "") + f"M{left:g} 0h{max(width, _LEAST_UNITS):g}"
            if width >= _LEAST_LABELLED_UNITS:
                labels.append(Label(100 * left / _UNITS, 100 * width / _UNITS, work))
        labels = sorted(labels, key=lambda each: -each.width_percent)[:_MOST_LABELS_IN_ROW]
        # A thin bar is drawn wider than it is, and must not hide a costlier line.
        rows.append(Row(tuple(sorted(paths.items(), key=lambda each: each[0].microseconds)), tuple(labels)))
    return Chart(rounded(start), rounded(end), tuple(rows))


def _placed(bars: Iterable[Bar], start: float, end: float) -> list[tuple[Origin, float, float]]:
    """Left edges and widths. Bars of one slice of time follow one another, and thin ones that touch are joined."""
    scale, free_from = _UNITS / (end - start or 1), 0.0
    placed: list[tuple[Origin, float, float]] = []
    for bar in bars:
        origin, width = _origin(bar), bar.microseconds * scale
        left = max((bar.start_microseconds - start) * scale, free_from)
        if placed and placed[-1][0] == origin and width < _LEAST_LABELLED_UNITS and left - free_from < _LEAST_UNITS / 2:
            first_left = placed.pop()[1]
            left, width = first_left, left + width - first_left
        placed.append((origin, left, width))
        free_from = left + width
    return placed
