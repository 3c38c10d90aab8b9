"""Launches a naive kernel on every core, and judges what it left in memory."""

from typing import NamedTuple

from tests.naive import kernels
from tests.naive.device import Device, Halt, TooBig
from tests.naive.strided import strided
from tests.naive.strided_gather import strided_gather

KERNELS = {
    "former-tail": kernels.former_tail,
    "coef": kernels.coef,
    "big-small": kernels.big_small,
    "block-factor": kernels.block_factor,
    "block-former": kernels.block_former,
    "uniform": kernels.uniform,
    "strided": strided,
    "strided-gather": strided_gather,
}


class Outcome(NamedTuple):
    codes: set
    # The rest is None if a fault stopped the kernel, and `codes` then holds that fault alone.
    trace: list | None = None
    movement: dict | None = None
    ub_bytes: int | None = None
    unwritten: list | None = None
    device: Device | None = None


def interpret(report):
    """Run the report's values. Raises TooBig where they cannot be expanded."""
    for member in report.layout.members:
        value = report.tiling[member.name]
        if member.type.is_integer and any(
            number not in member.type.values for number in (value if member.array_length else [value])
        ):
            return Outcome({"field-overflow"})
    if not 1 <= report.block_dim <= 65_535:
        return Outcome({"block-dim"})
    if report.block_dim > 1000:
        raise TooBig
    device = Device(report.work, report.layout, report.tiling, report.block_dim)
    try:
        for device.core in range(report.block_dim):
            device.step = 0
            KERNELS[report.scheme](device, device.core)
    except Halt as halt:
        return Outcome(set(halt.args))
    unwritten = [element for element in range(device.size) if element not in device.writers]
    device.flag("uncovered", unwritten)
    device.flag("core-overlap", any(len(by) > 1 for at, by in device.writers.items() if 0 <= at < device.size))
    device.flag("recomputed", any(max(by.values()) > 1 for by in device.writers.values()))
    device.flag("idle-core", len(device.busy_cores) < report.block_dim)
    device.flag("small-copy", any(steps >= 4 for steps in device.small_steps.values()))
    movement = {
        **{f"copies_{way}": device.copies[way] for way in ("in", "out")},
        **{f"bytes_{way}": device.moved_bytes[way] for way in ("in", "out")},
        "least_bytes": sum(size * width for size, width in zip(device.sizes, device.widths, strict=True)),
        "busiest_cost": max(device.cost.values(), default=0),
    }
    return Outcome(device.codes, device.trace, movement, device.most_ub_bytes, unwritten, device)
