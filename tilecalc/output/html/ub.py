"""The UB's buffers, end to end, against its capacity."""

from typing import NamedTuple

from tilecalc.model.kernel.buffers import Buffer, UbLayout
from tilecalc.model.kernel.schedule import CoreGroup, Schedule
from tilecalc.output import describe
from tilecalc.output.html.marks import Mark, Marker
from tilecalc.results.codes import Code
from tilecalc.rules.arith import ceil_div


class Placed(NamedTuple):
    buffer: Buffer
    start_bytes: int
    stop_bytes: int
    # The overruns of this buffer, or of the inputs packed into it.
    marks: list[Mark]


class UbPicture(NamedTuple):
    cores: str
    used_bytes: int
    used_text: str
    buffers: list[Placed]
    overflow: Mark | None


def ub_pictures(schedule: Schedule, marker: Marker) -> list[UbPicture]:
    """One for each distinct layout."""
    sharing: dict[str, list[CoreGroup]] = {}
    for group in schedule.groups:
        sharing.setdefault(group.ub.summary(), []).append(group)
    return [_picture(groups, schedule.work.ub_bytes, marker) for groups in sharing.values()]


def _picture(groups: list[CoreGroup], capacity_bytes: int, marker: Marker) -> UbPicture:
    ub = groups[0].ub
    overruns = [
        finding
        for finding in marker.with_code(Code.BUFFER_OVERRUN)
        if any(finding.core in range(group.first_core, group.first_core + group.cores) for group in groups)
    ]
    buffers, start_bytes = [], 0
    for buffer in ub.buffers:
        marks = [marker.mark(each, "UB", each.message) for each in overruns if each.operand in _slot_names(ub, buffer)]
        buffers.append(Placed(buffer, start_bytes, start_bytes + buffer.count * buffer.bytes, marks))
        start_bytes = buffers[-1].stop_bytes
    overflow = None
    if (excess_bytes := ub.used_bytes - capacity_bytes) > 0:
        overflow = marker.mark(marker.with_code(Code.UB_OVERFLOW)[0], "UB", f"{excess_bytes:,} B past the capacity")
    cores = "Core" if sum(group.cores for group in groups) == 1 else "Cores"
    # In integers, as damaged values can pass any float; and rounded away from 100%, which is kept for a full UB.
    permille = ceil_div(1000 * ub.used_bytes, capacity_bytes) if overflow else 1000 * ub.used_bytes // capacity_bytes
    used_text = f"{ub.used_bytes:,} B, {permille // 10:,}.{permille % 10}% of the capacity"
    cores += " " + ", ".join(map(describe.cores_text, groups))
    return UbPicture(cores, ub.used_bytes, used_text, buffers, overflow)


def _slot_names(ub: UbLayout, buffer: Buffer) -> list[str]:
    return [slot.name for slot in ub.load_slots] if ub.packed and buffer is ub.buffers[0] else [buffer.name]
