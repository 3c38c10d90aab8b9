"""Each core's steps in the order that it runs them. What is too much to list is folded, but never a finding's place."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tilecalc.model.kernel.schedule import CoreGroup, Nest, Schedule
from tilecalc.output import describe
from tilecalc.output.html.marks import Mark, Marker
from tilecalc.output.html.panels import COLOURS
from tilecalc.output.html.stores import copy_text
from tilecalc.results.findings import Finding

# The largest chip's cores.
_MOST_LANES = 72
_LANES_AT_EACH_END = 3
_MOST_STEPS_PER_LANE = 24
_MOST_COPIES = 2400


class Segment(NamedTuple):
    """One step, or several folded into one."""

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
    # By step, in order; first and under None, those of findings that name no step.
    marks: dict[int | None, list[Mark]]


class LaneGroup(NamedTuple):
    title: str
    lanes: list[Lane]


def lane_groups(schedule: Schedule, marker: Marker) -> list[LaneGroup]:
    findings: dict[int, list[Finding]] = defaultdict(list)
    for finding in marker.findings:
        if finding.core is not None:
            findings[finding.core].append(finding)
    launched = sum(group.cores for group in schedule.groups)
    cores_by_group = []
    for group in schedule.groups:
        cores = range(group.first_core, group.first_core + group.cores)
        at_each_end = 1 if not group.nests else launched if launched <= _MOST_LANES else _LANES_AT_EACH_END
        cores_by_group.append(list(_folded(cores, at_each_end, findings)))
    copies_per_lane = _MOST_COPIES // sum(map(len, cores_by_group))
    most_steps = min(copies_per_lane // len(schedule.work.operands), _MOST_STEPS_PER_LANE)
    return [
        LaneGroup(
            _title(group, schedule.keeps_inputs),
            [_lane(schedule, group, cores, most_steps, findings[cores.start], marker) for cores in folds],
        )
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


def _lane(
    schedule: Schedule, group: CoreGroup, cores: range, most_steps: int, findings: list[Finding], marker: Marker
) -> Lane:
    core = cores.start
    if len(cores) > 1:
        return Lane(cores, 0, 0, [], {})
    nests = group.nests_of(core)
    first_serial = (core - group.first_core) * group.steps_per_core
    marks: dict[int | None, list[Mark]] = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: (finding.step is not None, finding.step)):
        marks[finding.step].append(marker.mark(finding, "steps", finding.operand or f"core {core}"))
    segments = []
    named_steps = [step for step in marks if step is not None]
    for steps in _folded(range(sum(nest.steps for nest in nests)), max(most_steps // 2, 1), named_steps):
        parts = [p for nest in nests for p in nest.between(first_serial + steps.start, first_serial + steps.stop)]
        elements = _elements(schedule, parts)
        if is_single := steps.stop - steps.start == 1:
            tip = f"core {core}, step {steps.start} {_step_text(schedule, parts[0])}"
        else:
            tip = (
                f"core {core}, steps {steps.start} to {steps.stop - 1}, drawn as one and not to scale, "
                f"store {elements:,} elements in all"
            )
        severity = marks[steps.start][0].finding.severity if steps.start in marks else ""
        segments.append(Segment(is_single, elements, tip, severity))
    return Lane(cores, core % COLOURS, _elements(schedule, nests), segments, marks)


def _step_text(schedule: Schedule, step: Nest) -> str:
    *loads, store = (
        copy_text(operand, copy.offset_at(step.last_indices), schedule.moved(copy, operand.dtype.bytes), copy)
        for operand, copy in zip(schedule.work.operands, step.copies, strict=True)
    )
    return "\n  from ".join([f"writes {store}", *loads])
