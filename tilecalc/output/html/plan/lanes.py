"""Each core's steps in the order that it runs them. What is too much to list is folded, but never a finding's place."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from tilecalc.errors import counted
from tilecalc.model.kernel.schedule import CoreGroup, Nest, Schedule
from tilecalc.model.verifier.extent import Extent
from tilecalc.output import describe
from tilecalc.output.html.marks import Mark, Marker
from tilecalc.output.html.panels import COLOURS
from tilecalc.output.html.plan.extents import amount_text
from tilecalc.results.findings import Finding

# The largest chip's cores.
_MOST_LANES = 72
_LANES_AT_EACH_END = 3
_MOST_STEPS_PER_LANE = 24
_MOST_SEGMENTS = 800
_MOST_MARKS = 720


class Segment(NamedTuple):
    """One step, or several folded into one."""

    first_step: int
    is_single: bool
    elements: int
    tip: str
    # Of the gravest finding that names the step; empty if none does.
    severity: str


class Lane(NamedTuple):
    """One core, or several folded into one with no segments."""

    cores: range
    colour: int
    elements: int
    segments: list[Segment]
    # Each finding that the core has, and how much of it.
    marks: list[tuple[Mark, str]]


class LaneGroup(NamedTuple):
    title: str
    lanes: list[Lane]


def lane_groups(schedule: Schedule, extents: Mapping[Finding, Extent], marker: Marker) -> list[LaneGroup]:
    named = {finding.core for finding in marker.findings if finding.core is not None}
    launched = sum(group.cores for group in schedule.groups)
    cores_by_group = []
    for group in schedule.groups:
        cores = range(group.first_core, group.first_core + group.cores)
        at_each_end = 1 if not group.nests else launched if launched <= _MOST_LANES else _LANES_AT_EACH_END
        cores_by_group.append(list(_folded(cores, at_each_end, named)))
    lanes = sum(map(len, cores_by_group))
    most_steps = min(_MOST_SEGMENTS // lanes, _MOST_STEPS_PER_LANE)

    def lane(group: CoreGroup, cores: range) -> Lane:
        if len(cores) > 1:
            return Lane(cores, 0, 0, [], [])
        marks = _marks(cores.start, extents, marker, _MOST_MARKS // lanes)
        elements = _elements(schedule, group.nests_of(cores.start))
        segments = _segments(schedule, group, cores.start, most_steps, [mark.finding for mark, _ in marks])
        return Lane(cores, cores.start % COLOURS, elements, segments, marks)

    return [
        LaneGroup(_title(group, schedule.in_boxes), [lane(group, cores) for cores in folds])
        for group, folds in zip(schedule.groups, cores_by_group, strict=True)
    ]


def _folded(numbers: range, at_each_end: int, wanted: Iterable[int]) -> Iterator[range]:
    """The numbers in order: the first, the last and the wanted ones singly, and those between them together."""
    singles = {*numbers[:at_each_end], *numbers[-at_each_end:], *(each for each in wanted if each in numbers)}
    start = numbers.start
    for single in sorted(singles):
        if start < single:
            yield range(start, single)
        yield range(single, single + 1)
        start = single + 1


def _title(group: CoreGroup, boxed: bool) -> str:
    who = f"{'Core' if group.cores == 1 else 'Cores'} {describe.cores_text(group)}"
    steps = describe.steps_text(group, boxed)
    if group.cores > 1:
        steps = f"the first has {steps}" if group.core_stride is None else f"each has {steps}"
    return f"{who} ({group.label}): {steps}" if group.label else f"{who}: {steps}"


def _elements(schedule: Schedule, nests: Iterable[Nest]) -> int:
    width = schedule.work.out.dtype.bytes
    return sum(nest.steps * nest.store.bursts * schedule.moved(nest.store, width) for nest in nests)


def _marks(core: int, extents: Mapping[Finding, Extent], marker: Marker, most: int) -> list[tuple[Mark, str]]:
    """The findings that name the core, and the gravest of the others that it has too."""
    marks: list[tuple[Mark, str]] = []
    for finding in marker.findings:
        extent = extents.get(finding)
        count = extent.by_core.get(core, 0) if extent else 0
        if finding.core == core or (count and len(marks) < most):
            amount = amount_text(finding, extent, count) if extent and count else ""
            marks.append((marker.mark(finding, "steps", ", ".join(filter(None, (f"core {core}", amount)))), amount))
    return marks


def _segments(
    schedule: Schedule, group: CoreGroup, core: int, most_steps: int, findings: list[Finding]
) -> list[Segment]:
    nests = group.nests_of(core)
    first_serial = (core - group.first_core) * group.steps_per_core
    severities = {
        each.step: each.severity for each in reversed(findings) if each.core == core and each.step is not None
    }
    segments = []
    for steps in _folded(range(sum(nest.steps for nest in nests)), max(most_steps // 2, 1), severities):
        parts = [p for nest in nests for p in nest.between(first_serial + steps.start, first_serial + steps.stop)]
        elements = _elements(schedule, parts)
        if is_single := steps.stop - steps.start == 1:
            tip = f"core {core}, step {steps.start} stores {counted(elements, 'element')}"
        else:
            tip = f"core {core}, steps {steps.start} to {steps.stop - 1} (not to scale) store {elements:,} elements"
        segments.append(Segment(steps.start, is_single, elements, tip, severities.get(steps.start, "")))
    return segments
