"""Proof that every copy is one that the API can make, and stays inside its tensor."""

from tilecalc.errors import counted
from tilecalc.model.kernel.schedule import Copy, CoreGroup, Nest, Schedule
from tilecalc.model.kernel.workload import Operand
from tilecalc.model.verifier.collector import FindingCollector, element_range, first_step_where
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.rules.arith import round_up
from tilecalc.rules.copies import burst_too_long, gap_too_wide, rounded_down, too_many_bursts
from tilecalc.spec.chips import BLOCK_BYTES


def check_copies(schedule: Schedule, collector: FindingCollector) -> None:
    for group, nest in schedule.nests:
        last_indices = nest.last_indices
        for operand, copy in zip(schedule.work.operands, nest.copies, strict=True):
            moved = schedule.moved(copy, operand.dtype.bytes)
            for code, message, way_out in _parameter_faults(schedule, operand, copy, moved):
                collector.add(
                    Finding(code, message, way_out, *group.place(nest.serial.base), operand.name, None, nest.steps)
                )
            span = (copy.bursts - 1) * copy.stride + moved
            if moved and (copy.offset_at(()) < 0 or copy.offset_at(last_indices) + span > operand.size):
                _report_overrun(schedule, group, nest, operand, copy, span, collector)


def _parameter_faults(schedule: Schedule, operand: Operand, copy: Copy, moved: int) -> list[tuple[Code, str, str]]:
    call, name, width = schedule.call, operand.name, operand.dtype.bytes
    faults = []
    if not copy.length:
        faults.append(
            (Code.ZERO_COPY, f"A copy of {name} has length 0.", "Give every step and every core at least one element.")
        )
    elif moved != copy.length:
        message = rounded_down(name, copy.length, moved, width)
        faults.append(
            (Code.UNALIGNED_COPY, message, f"Make every length a multiple of {BLOCK_BYTES // width} elements.")
        )
    if excess := burst_too_long(call, name, moved * width):
        faults.append((Code.COPY_LIMIT, excess, f"Copy at most {call.max_burst_bytes // width} elements at a time."))
    elif excess := too_many_bursts(call, name, copy.bursts):
        faults.append((Code.COPY_LIMIT, excess, "Put fewer rows into a tile."))
    elif copy.bursts > 1 and (excess := gap_too_wide(call, name, (copy.stride - copy.length) * width)):
        faults.append((Code.COPY_LIMIT, excess, "Put one row into a tile."))
    elif copy.bursts > 1 and copy.ub_stride * width % BLOCK_BYTES:
        message = (
            f"The bursts of {name} should lie {copy.ub_stride * width:,} B apart in the UB, which is not a multiple "
            "of 32 B."
        )
        faults.append((Code.COPY_LIMIT, message, "Choose a tile whose part of this operand is contiguous."))
    elif copy.bursts > 1 and call.whole_blocks and moved == copy.length and copy.stride * width % BLOCK_BYTES:
        message = (
            f"The bursts of {name} start {copy.stride * width:,} B apart, but DataCopy's gap must be whole blocks."
        )
        faults.append((Code.COPY_LIMIT, message, "Put one row into a tile."))
    return faults


def allowed_end(schedule: Schedule, operand: Operand) -> int:
    """A store must stay in its own tensor's last block. A load may go as far as the narrowest tensor's."""
    work = schedule.work
    if not schedule.pads_end:
        return operand.size
    return round_up(operand.size, BLOCK_BYTES // operand.dtype.bytes if operand is work.out else work.block_elements)


def reach(schedule: Schedule, copy: Copy, nest: Nest, operand: Operand) -> tuple[int, int] | None:
    """From the lowest element that a nest's copies of an operand move to just past the highest, if they move any."""
    if not (moved := schedule.moved(copy, operand.dtype.bytes)):
        return None
    last_burst = copy.offset_at(nest.last_indices) + (copy.bursts - 1) * copy.stride
    return copy.offset_at([0] * len(nest.counts)), last_burst + moved


def _way_inside(schedule: Schedule, operand: Operand, start: int, furthest: int) -> str:
    if start < 0:
        return "No step may begin before its core's share."
    if schedule.pads_end and furthest == round_up(operand.size, schedule.work.block_elements):
        return "Whole blocks of the narrowest dtype go too far in this wider tensor. Shorten the last store."
    return "No step may go past the end of its core's share."


def _report_overrun(
    schedule: Schedule,
    group: CoreGroup,
    nest: Nest,
    operand: Operand,
    copy: Copy,
    span: int,
    collector: FindingCollector,
) -> None:
    """For a copy that leaves its tensor. `span` is from a step's first element to just past its last."""
    first = [0] * len(nest.counts)
    furthest = copy.offset_at(nest.last_indices) + span
    limit = allowed_end(schedule, operand)
    indices = (
        first if copy.offset_at(first) < 0 else first_step_where(nest, lambda at: copy.offset_at(at) + span > limit)
    )
    is_store = operand is schedule.work.out
    if indices is not None:
        start = copy.offset_at(indices)
        outside = (start, min(start + span, 0)) if start < 0 else (max(start, limit), start + span)
        collector.add(
            Finding(
                Code.GM_WRITE_OOB if is_store else Code.GM_READ_OOB,
                f"The step {'writes' if is_store else 'reads'} {element_range(operand, start, start + span)}, "
                f"but {operand.name} has {counted(operand.size, 'element')}.",
                _way_inside(schedule, operand, start, furthest),
                *group.place(nest.serial.at(indices)),
                operand.name,
                outside,
            )
        )
    elif is_store:
        excess_bytes = (furthest - operand.size) * schedule.work.widest_bytes
        is_slight = furthest <= round_up(operand.size, BLOCK_BYTES // schedule.work.widest_bytes)
        collector.add(
            Finding(
                Code.END_PADDING,
                f"The last copies continue from element {operand.size:,} to {furthest:,}, {excess_bytes} B past the "
                "end.",
                "This is harmless unless a tensor is a view into a larger one."
                if is_slight
                else "The load of the widest input goes beyond its last block. Allocate that much more after it.",
                *group.place(nest.serial.at(nest.last_indices)),
                operand.name,
                (operand.size, furthest),
                severity_override=None if is_slight else "warning",
            )
        )
