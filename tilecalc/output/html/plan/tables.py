"""The operands, the UB's layouts and the struct."""

import shlex
from collections.abc import Mapping
from typing import NamedTuple

from tilecalc.model.kernel.buffers import Buffer, UbLayout
from tilecalc.model.kernel.layout import Layout, Member, entries
from tilecalc.model.kernel.movement import count_traffic
from tilecalc.model.kernel.schedule import CoreGroup, Schedule
from tilecalc.model.kernel.workload import Operand, Workload
from tilecalc.output import describe
from tilecalc.output.html.marks import Marker
from tilecalc.output.html.ub import Declared, UbPicture, draw_ub
from tilecalc.results.codes import Code
from tilecalc.results.report import Report
from tilecalc.spec.tilings import Value


class OperandRow(NamedTuple):
    operand: Operand
    # The axes of the output along which it is repeated.
    broadcast_axes: list[int]
    # Both None if no kernel runs.
    copies: int | None
    moved_bytes: int | None


def operand_rows(work: Workload, schedule: Schedule | None) -> list[OperandRow]:
    traffic = count_traffic(schedule) if schedule else None
    rows = []
    for index, operand in enumerate(work.operands):
        padded = (1,) * (len(work.out.shape) - len(operand.shape)) + operand.shape
        axes = [axis for axis, (own, full) in enumerate(zip(padded, work.out.shape, strict=True)) if own != full]
        counts = (traffic.copies[index], traffic.moved_bytes[index]) if traffic else (None, None)
        rows.append(OperandRow(operand, axes, *counts))
    return rows


def ub_pictures(schedule: Schedule, marker: Marker) -> list[UbPicture]:
    """One for each distinct layout."""
    sharing: dict[str, list[CoreGroup]] = {}
    for group in schedule.groups:
        sharing.setdefault(group.ub.summary(), []).append(group)
    return [_ub_picture(groups, schedule.work.ub_bytes, marker) for groups in sharing.values()]


def _ub_picture(groups: list[CoreGroup], capacity_bytes: int, marker: Marker) -> UbPicture:
    ub = groups[0].ub
    overruns = [
        finding
        for finding in marker.with_code(Code.BUFFER_OVERRUN)
        if any(finding.core in range(group.first_core, group.first_core + group.cores) for group in groups)
    ]
    buffers = [
        Declared(
            buffer.name,
            buffer.count,
            buffer.bytes,
            [marker.mark(each, "UB", each.message) for each in overruns if each.operand in _slot_names(ub, buffer)],
        )
        for buffer in ub.buffers
    ]
    cores = "Core" if sum(group.cores for group in groups) == 1 else "Cores"
    return draw_ub(f"{cores} {', '.join(map(describe.cores_text, groups))}", buffers, capacity_bytes, marker)


def _slot_names(ub: UbLayout, buffer: Buffer) -> list[str]:
    return [slot.name for slot in ub.load_slots] if ub.packed and buffer is ub.buffers[0] else [buffer.name]


def struct_rows(layout: Layout, values: Mapping[str, Value]) -> list[tuple[Member, str]]:
    return [(member, ", ".join(map(str, entries(values[member.name])))) for member in layout.members]


def tiling_flags(report: Report) -> str:
    """The flags that give these values to `verify`."""
    fields = [
        f"{name}=[{','.join(map(str, value))}]" if isinstance(value, tuple) else f"{name}={value}"
        for name, value in (report.tiling or {}).items()
    ]
    return shlex.join(["--scheme", report.scheme, "--tiling", ",".join(fields), "--block-dim", str(report.block_dim)])
