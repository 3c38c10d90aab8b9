"""The schedule for schedule.js, which works out any step from it. Numbers are text, or JavaScript would round them."""

from collections.abc import Iterable
from typing import Any

from tilecalc.model.kernel.schedule import Copy, Nest, Schedule
from tilecalc.model.kernel.workload import Operand


def script_data(schedule: Schedule) -> dict[str, Any]:
    # Operands that are copied alike share an entry, which keeps a page of many inputs small.
    copies: dict[tuple[str, ...], int] = {}

    def nest_data(nest: Nest) -> dict[str, Any]:
        described = (_copy_data(schedule, *each) for each in zip(schedule.work.operands, nest.copies, strict=True))
        return {
            "counts": _numbers(nest.counts),
            "serial": _numbers([nest.serial.base, *nest.serial.strides]),
            "copies": [copies.setdefault(each, len(copies)) for each in described],
        }

    groups = [
        {
            "cores": [group.first_core, group.cores],
            "stepsPerCore": str(group.steps_per_core),
            "nests": list(map(nest_data, group.nests)),
        }
        for group in schedule.groups
    ]
    return {
        "operands": [operand.name for operand in schedule.work.operands],
        "keepsInputs": schedule.keeps_inputs,
        "groups": groups,
        "copies": list(copies),
    }


def _copy_data(schedule: Schedule, operand: Operand, copy: Copy) -> tuple[str, ...]:
    """Its sizes, and then the terms of its offset."""
    sizes = [copy.length, schedule.moved(copy, operand.dtype.bytes), copy.bursts, copy.stride if copy.bursts > 1 else 0]
    return _numbers(sizes), *(_numbers([term.divisor, term.base, *term.strides]) for term in copy.terms)


def _numbers(numbers: Iterable[int]) -> str:
    return " ".join(map(str, numbers))
