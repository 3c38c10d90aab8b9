"""A schedule's steps and copies one by one, in the kernel's order."""

import heapq
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from tilecalc.model.kernel.schedule import CoreGroup, Nest, Schedule


class TracedCopy(NamedTuple):
    """One copy call. Burst k starts at offset + k * stride."""

    core: int
    step: int
    operand: str
    offset: int
    bursts: int
    length: int
    stride: int


def trace(schedule: Schedule, only_core: int | None = None) -> Iterator[TracedCopy]:
    names = [operand.name for operand in schedule.work.operands]
    for group in schedule.groups:
        if only_core is None:
            yield from _trace_nests(schedule, group, group.nests, names)
        elif 0 <= only_core - group.first_core < group.cores:
            yield from _trace_nests(schedule, group, group.nests_of(only_core), names)


def _trace_nests(schedule: Schedule, group: CoreGroup, nests: list[Nest], names: list[str]) -> Iterator[TracedCopy]:
    held: dict[str, tuple[int, int, int, int]] = {}
    for serial, nest, indices in heapq.merge(*map(_steps, nests), key=itemgetter(0)):
        core, step = group.place(serial)
        for name, copy in zip(names, nest.copies, strict=True):
            call = (copy.offset_at(indices), copy.bursts, copy.length, copy.stride if copy.bursts > 1 else copy.length)
            if not (schedule.keeps_inputs and step and name != "out" and held[name] == call):
                held[name] = call
                yield TracedCopy(core, step, name, *call)


def _steps(nest: Nest) -> Iterator[tuple[int, Nest, list[int]]]:
    # Not itertools.product: it would first build every range as a tuple.
    for indices in map(nest.indices_of, range(nest.steps)):
        yield nest.serial.at(indices), nest, indices
