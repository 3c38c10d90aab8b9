"""Proof that the buffers fit the UB, and that every step stays inside them."""

from tilecalc.errors import counted
from tilecalc.model.kernel.buffers import TEMPORARY, UbLayout
from tilecalc.model.kernel.schedule import CoreGroup, Nest, Schedule
from tilecalc.model.kernel.workload import RESERVE, Workload
from tilecalc.model.verifier.collector import FindingCollector
from tilecalc.results.codes import Code, Severity
from tilecalc.results.findings import Finding
from tilecalc.rules.buffers import too_many_buffers, too_many_queue_buffers


def check_memory(schedule: Schedule, collector: FindingCollector) -> None:
    for group in schedule.groups:
        _check_declarations(schedule.work, group, collector)
        for nest in group.nests:
            _check_overruns(schedule, group, nest, collector)


def _check_declarations(work: Workload, group: CoreGroup, collector: FindingCollector) -> None:
    ub, core = group.ub, group.first_core
    if ub.used_bytes > work.ub_bytes:
        message = (
            f"The buffers take {ub.used_bytes:,} B, {ub.used_bytes - work.ub_bytes:,} B more than the UB's "
            f"{work.ub_bytes:,} B: {ub.summary()}."
        )
        collector.add(Finding(Code.UB_OVERFLOW, message, _way_to_fit(work, ub), core, count=group.cores))
    declared = [buffer for buffer in ub.buffers if buffer.name != TEMPORARY]
    queue_excess = too_many_queue_buffers(work.chip, "The inputs", ub.input_queue_buffers)
    if excess := too_many_buffers(sum(buffer.count for buffer in declared)):
        way_out = "Use buffer_num 1, and merge scratch buffers." if queue_excess else "Merge scratch buffers."
        collector.add(Finding(Code.BUFFER_LIMIT, excess, way_out, core))
    elif queue_excess:
        severity: Severity | None = "warning" if work.chip.arch.has_spare_event_ids else None
        collector.add(Finding(Code.BUFFER_LIMIT, queue_excess, "Use buffer_num 1.", core, severity_override=severity))
    if empty := [buffer.name for buffer in declared if not buffer.bytes]:
        message = f"{'A buffer has' if len(empty) == 1 else 'Buffers have'} length 0: {', '.join(empty)}."
        collector.add(
            Finding(Code.ZERO_BUFFER, message, "Launch only the cores that have work.", core, count=group.cores)
        )


def _way_to_fit(work: Workload, ub: UbLayout) -> str:
    if ub.longest_rows_step:
        if longest := ub.longest_rows_step():
            return f"The largest tile of whole rows that fits is {longest} elements per step."
        return "Not even one row fits."
    if not all(slot.element_bytes for slot in ub.load_slots):
        return "Make the tile smaller; what a broadcast needs depends on the tile's shape."
    if longest := ub.longest_tile(work):
        return f"The largest tile that fits together with the other buffers is {longest} elements per step."
    return "No tile fits together with the other buffers. Make those smaller."


def _check_overruns(schedule: Schedule, group: CoreGroup, nest: Nest, collector: FindingCollector) -> None:
    ub = group.ub
    uses = []
    for slot, copy, operand in zip([*ub.load_slots, ub.store_slot], nest.copies, schedule.work.operands, strict=True):
        width = operand.dtype.bytes
        if (used_bytes := ((copy.bursts - 1) * copy.ub_stride + schedule.moved(copy, width)) * width) > slot.bytes:
            uses.append((slot, "copy", used_bytes))
    for slot in ub.load_slots + ub.work_slots:
        if (used_bytes := nest.length * slot.element_bytes) > slot.bytes:
            uses.append((slot, "computation", used_bytes))
    overrun = set()
    for slot, use, used_bytes in uses:
        if slot.name not in overrun:
            overrun.add(slot.name)
            collector.add(
                Finding(
                    Code.BUFFER_OVERRUN,
                    f"A {use} of {used_bytes:,} B goes outside the buffer {slot.name}, which has {slot.bytes:,} B.",
                    f"Keep a step within the buffer's {counted(slot.bytes, 'byte')}.",
                    *group.place(nest.serial.base),
                    slot.name,
                    count=nest.steps,
                )
            )


def check_cast_buffers(schedule: Schedule, collector: FindingCollector) -> None:
    """Scratch tiles stand for cast buffers of as many bytes, and a fixed size for one that it can hold."""
    work = schedule.work
    if not work.cast_buffers:
        return
    length, width = max(group.ub.tile_length for group in schedule.groups), max(t.bytes for t in work.cast_buffers)
    fixed = sum(each.name != RESERVE and each.fixed_bytes >= max(length * width, 1) for each in work.scratch)
    listed_width = sum(each.element_bytes for each in work.scratch) + fixed * width
    if (missing_width := sum(dtype.bytes for dtype in work.cast_buffers) - listed_width) > 0:
        needed = (
            f"{counted(len(work.cast_buffers), 'tile')} of {' and '.join(dict.fromkeys(map(str, work.cast_buffers)))}"
        )
        message = (
            f"The op's casts need {needed}. scratch replaces these buffers, and it is too small by "
            f"{missing_width * length:,} B."
        )
        way_out = "List the cast buffers in scratch too. To add a fixed size to them, use reserve."
        collector.add(Finding(Code.MISSING_SCRATCH, message, way_out))
