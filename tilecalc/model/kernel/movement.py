"""Counting a schedule's copies and bytes without listing its steps."""

from collections.abc import Sequence
from itertools import repeat
from operator import add, mul, sub
from typing import NamedTuple

from tilecalc.model.kernel.schedule import CoreGroup, Nest, Schedule
from tilecalc.results.movement import COPY_COST_BYTES, Movement


class Traffic(NamedTuple):
    """Copy calls and bytes for each operand."""

    copies: list[int]
    moved_bytes: list[int]
    busiest_cost: int


def count_movement(schedule: Schedule) -> Movement:
    work = schedule.work
    copies, moved_bytes, busiest_cost = count_traffic(schedule)
    least_bytes = sum(operand.size * operand.dtype.bytes for operand in work.operands) if work.out.size else 0
    return Movement(sum(copies[:-1]), copies[-1], sum(moved_bytes[:-1]), moved_bytes[-1], least_bytes, busiest_cost)


def count_traffic(schedule: Schedule) -> Traffic:
    widths = [operand.dtype.bytes for operand in schedule.work.operands]
    copies, moved_bytes = [0] * len(widths), [0] * len(widths)
    busiest_cost = 0
    for group in schedule.groups:
        # Operands that are copied equally often are counted together.
        indices_by_period: dict[int, list[int]] = {}
        for index in range(len(widths)):
            indices_by_period.setdefault(reload_period(schedule, group, index), []).append(index)
        # Where all cores do the same, the first stands for the rest.
        weight = group.cores if len(indices_by_period) == 1 and group.core_stride is not None else 1
        costs = [0] * (group.cores // weight)
        for nest in group.nests:
            for period, indices in indices_by_period.items():
                calls_by_core = copies_per_core(group, nest, len(costs), period)
                calls, call_cost = weight * sum(calls_by_core), 0
                for index in indices:
                    copy, width = nest.copies[index], widths[index]
                    call_bytes = copy.bursts * schedule.moved(copy, width) * width
                    copies[index] += calls
                    moved_bytes[index] += calls * call_bytes
                    call_cost += call_bytes + COPY_COST_BYTES
                costs = list(map(add, costs, map(mul, calls_by_core, repeat(call_cost))))
        busiest_cost = max(busiest_cost, *costs)
    return Traffic(copies, moved_bytes, busiest_cost)


def reload_period(schedule: Schedule, group: CoreGroup, index: int) -> int:
    """How many steps in a row have the same copy of this operand."""
    if not schedule.keeps_inputs or index == len(schedule.work.inputs) or not group.nests or group.steps_per_core == 1:
        return 1
    # The nests of a kernel that keeps inputs are parts of one loop nest, so any of them has all its strides.
    nest = group.nests[0]
    moving = [
        serial_stride
        for term in nest.copies[index].terms
        for serial_stride, stride in zip(nest.serial.strides, term.strides, strict=True)
        if stride
    ]
    return min(moving, default=group.cores * group.steps_per_core)


def copies_per_core(group: CoreGroup, nest: Nest, cores: int, period: int = 1) -> list[int]:
    """For each of the group's first cores: its steps in this nest that are its first, or begin a period."""
    edges = range(0, (cores + 1) * group.steps_per_core, group.steps_per_core)
    loops = [(count, stride) for count, stride in zip(nest.counts, nest.serial.strides, strict=True) if count > 1]
    first = nest.serial.base
    if first % period:
        calls = [0] * cores
    else:
        before = _serials_below(edges, first, [loop for loop in loops if loop[1] >= period])
        calls = list(map(sub, before[1:], before))
    if not group.steps_per_core % period:
        # Each core's first step begins a period.
        return calls
    rests = [edge - first if edge % period else -1 for edge in edges[:-1]]
    for count, stride in loops:
        rests = [rest % stride if 0 <= rest < count * stride else -1 for rest in rests]
    return list(map(add, calls, [rest == 0 for rest in rests]))


def _serials_below(edges: Sequence[int], first: int, loops: list[tuple[int, int]]) -> list[int]:
    """For each edge, how many of the serials that the loops reach from `first` are below it."""
    merged: list[tuple[int, int]] = []
    inner = 1
    for count, stride in reversed(loops):
        if merged and merged[-1][0] * merged[-1][1] == stride:
            merged[-1] = (merged[-1][0] * count, merged[-1][1])
        else:
            merged.append((count, stride))
        inner *= count
    (last_count, last_stride), *outer = merged or [(1, 1)]
    totals = None
    for count, stride in reversed(outer):
        inner //= count
        stop = first + count * stride
        passed = [inner * (count if at >= stop else (at - first) // stride) if at > first else 0 for at in edges]
        totals = passed if totals is None else list(map(add, totals, passed))
        edges = [(at - first) % stride if first < at < stop else 0 for at in edges]
        first = 0
    stop = first + last_count * last_stride
    passed = [(last_count if at >= stop else -((first - at) // last_stride)) if at > first else 0 for at in edges]
    return passed if totals is None else list(map(add, totals, passed))
