"""Counting a schedule's copies and bytes without listing its steps."""

from collections import defaultdict
from collections.abc import Sequence
from operator import add, sub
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
    operands = schedule.work.operands
    copies, moved_bytes = [0] * len(operands), [0] * len(operands)
    busiest_cost = 0
    for group in schedule.groups:
        periods = [reload_period(schedule, group, index) for index in range(len(operands))]
        # Where all cores do the same, the first stands for the rest.
        weight = group.cores if group.core_stride is not None and set(periods) == {1} else 1
        costs = [0] * (group.cores // weight)
        for nest in group.nests:
            # Operands that are copied equally often are counted together.
            cost_by_period: dict[int, int] = defaultdict(int)
            calls_by_period = {period: copies_per_core(group, nest, len(costs), period) for period in set(periods)}
            for index, (operand, copy, period) in enumerate(zip(operands, nest.copies, periods, strict=True)):
                call_bytes = copy.bursts * schedule.moved(copy, operand.dtype.bytes) * operand.dtype.bytes
                calls = weight * sum(calls_by_period[period])
                copies[index] += calls
                moved_bytes[index] += calls * call_bytes
                cost_by_period[period] += call_bytes + COPY_COST_BYTES
            for period, call_cost in cost_by_period.items():
                costs = [cost + calls * call_cost for cost, calls in zip(costs, calls_by_period[period], strict=True)]
        busiest_cost = max(busiest_cost, *costs)
    return Traffic(copies, moved_bytes, busiest_cost)


def reload_period(schedule: Schedule, group: CoreGroup, index: int) -> int:
    """How many steps in a row have the same copy of this operand."""
    if not schedule.keeps_inputs or index == len(schedule.work.inputs) or not group.nests:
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
    if period == 1:
        return calls
    rests = [edge - first if edge % period else -1 for edge in edges[:-1]]
    for count, stride in loops:
        rests = [rest % stride if 0 <= rest < count * stride else -1 for rest in rests]
    return list(map(add, calls, [rest == 0 for rest in rests]))


def _serials_below(edges: Sequence[int], first: int, loops: list[tuple[int, int]]) -> list[int]:
    merged: list[tuple[int, int]] = []
    inner = 1
    for count, stride in reversed(loops):
        if merged and merged[-1][0] * merged[-1][1] == stride:
            merged[-1] = (merged[-1][0] * count, merged[-1][1])
        else:
            merged.append((count, stride))
        inner *= count
    totals = [0] * len(edges)
    rests = [edge - first if edge > first else 0 for edge in edges]
    for count, stride in reversed(merged):
        inner //= count
        span = count * stride
        totals = [t + inner * (r // stride if r < span else count) for t, r in zip(totals, rests, strict=True)]
        rests = [rest % stride if rest < span else 0 for rest in rests]
    return [total + (rest > 0) for total, rest in zip(totals, rests, strict=True)]
