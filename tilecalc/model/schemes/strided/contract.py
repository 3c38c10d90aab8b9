"""What the strided kernel does with its struct."""

from itertools import product
from math import prod
from operator import mul

from tilecalc.model.kernel.buffers import UbLayout, broadcast_temporary_bytes, declare
from tilecalc.model.kernel.schedule import Copy, CoreGroup, Nest, Schedule, Term
from tilecalc.model.kernel.workload import Operand, Workload
from tilecalc.model.schemes.base import Reader
from tilecalc.results.codes import Code
from tilecalc.results.findings import Refusal
from tilecalc.rules.arith import ceil_div, round_up, row_major_strides
from tilecalc.rules.copies import DATA_COPY, DATA_COPY_PAD, CopyCall
from tilecalc.spec.shapes import Shape, format_shape


def copy_call(work: Workload) -> CopyCall:
    return DATA_COPY_PAD if work.widest_bytes <= work.chip.arch.copy_pad_bytes else DATA_COPY


def packs_inputs(work: Workload) -> bool:
    return len(work.inputs) * work.buffer_num > work.chip.arch.queue_buffers


def broadcast_masks(work: Workload) -> tuple[int, ...]:
    return tuple(sum(1 << axis for axis, has in enumerate(each.has_axis) if not has) for each in work.inputs)


def admit(work: Workload) -> None:
    for operand in work.inputs:
        if not operand.has_axis[-1] and operand.dtype.bytes > work.chip.arch.fill_bytes:
            raise Refusal(
                Code.UNSUPPORTED,
                f"{work.chip.name} can neither Broadcast nor fill {operand.dtype}, which {operand.name} needs.",
                "Use a narrower dtype for that input, or a 950-family chip.",
            )


def _own(extents: Shape, operand: Operand) -> Shape:
    # To the power of False, an extent is 1.
    return tuple(map(pow, extents, operand.has_axis))


def _pitch(work: Workload, extents: Shape, pads_rows: bool) -> int:
    return round_up(extents[-1], work.block_elements) if pads_rows and prod(extents[:-1]) > 1 else extents[-1]


def _is_column(operand: Operand, tile: Shape) -> bool:
    return tile[-1] > 1 and not operand.has_axis[-1]


def buffers_for(work: Workload, tile: Shape, table_length: int = 0) -> UbLayout:
    """With a `table_length`, rows have no padding, and Gather takes the place of Broadcast."""
    pitch = _pitch(work, tile, not table_length)
    expanded = {}
    temporary_bytes = 0
    for index, operand in enumerate(work.inputs):
        own = _own(tile, operand)
        rows = prod(own[:-1])
        if own != tile or (work.in_place and index == 0 and not all(operand.has_axis)):
            expanded[index] = rows if _is_column(operand, tile) else rows * pitch
        if _is_column(operand, tile) and rows > 1 and not table_length:
            needed_bytes = broadcast_temporary_bytes(work.chip.arch, operand.dtype.bytes, rows, pitch)
            temporary_bytes = max(temporary_bytes, needed_bytes)
    return declare(work, prod(tile[:-1]) * pitch, expanded, temporary_bytes, packs_inputs(work), table_length)


def contract(work: Workload, struct: Reader) -> Schedule:
    return schedule_of(work, struct, *read_boxes(work, struct))


def read_boxes(work: Workload, struct: Reader) -> tuple[Shape, Shape]:
    """The tile and the order of the loops."""
    rank = len(work.dims)
    struct.restates("rank", rank, "the number of merged axes")
    struct.restates("inputCount", len(work.inputs), "the number of inputs")
    struct.restates("dims", work.dims, "the merged shape")
    struct.restates("broadcastMask", broadcast_masks(work), "the inputs' broadcast")
    tile = tuple(struct.at_least(1, "tile", axis) for axis in range(rank))
    order = struct.array("order")[:rank]
    if sorted(order) != list(range(rank)):
        message = f"{struct.name('order')} begins {list(order)}."
        raise Refusal(Code.FIELD_MISMATCH, message, f"List each axis from 0 to {rank - 1} once.")
    return tile, order


def schedule_of(work: Workload, struct: Reader, tile: Shape, order: Shape, table_length: int = 0) -> Schedule:
    if not table_length:
        _check_broadcast(work, struct, tile)
    ub, steps_per_core = buffers_for(work, tile, table_length), struct.count("stepsPerCore")
    nests = _nests(work, tile, order, not table_length) if work.out.size else []
    boxes = sum(nest.steps for nest in nests)
    cores = min(ceil_div(boxes, steps_per_core), struct.block_dim) if steps_per_core else 0
    unlaunched = []
    if cores * steps_per_core < boxes:
        unlaunched = [part for nest in nests for part in nest.between(cores * steps_per_core, boxes)]
        nests = [part for nest in nests for part in nest.between(0, cores * steps_per_core)]
    groups = [
        CoreGroup(0, cores, min(steps_per_core, boxes), ub, nests),
        CoreGroup(cores, struct.block_dim - cores, 0, ub, [], "idle"),
    ]
    launched = [group for group in groups if group.cores]
    # A packed buffer is freed in every step, so a later load could overwrite an input that was kept in it.
    keeps_inputs = not packs_inputs(work)
    return Schedule(work, copy_call(work), launched, in_boxes=True, keeps_inputs=keeps_inputs, unlaunched=unlaunched)


def _check_broadcast(work: Workload, struct: Reader, tile: Shape) -> None:
    box = tuple(map(min, tile, work.dims))
    for operand in work.inputs:
        too_wide = operand.dtype.bytes > work.chip.arch.broadcast_bytes
        if too_wide and _is_column(operand, tile) and prod(_own(box, operand)) > 1:
            struct.report(
                Code.UNSUPPORTED,
                f"A box has several elements of {operand.name}, and {work.chip.name} has no Broadcast to expand them.",
                "Give each box one element of it, which a fill can expand.",
            )


def _nests(work: Workload, tile: Shape, order: Shape, pads_rows: bool) -> list[Nest]:
    """One nest for each combination of whole and partial boxes along the axes."""
    dims = work.dims
    box = tuple(map(min, tile, dims))
    loops = [axis for axis in order if box[axis] < dims[axis]]
    totals = tuple(ceil_div(dims[axis], box[axis]) for axis in loops)
    serial_strides = tuple(row_major_strides(totals, totals[-1])) if loops else ()
    # Operands that broadcast alike are copied alike, so the first of them stands for all.
    kinds = {}
    for operand in work.operands:
        if operand.has_axis not in kinds:
            strides = _gm_strides(dims, operand)
            kinds[operand.has_axis] = operand, strides, tuple([box[axis] * strides[axis] for axis in loops])
    # Per loop: the first index, the count and the extent of its whole boxes, and of a partial last one.
    parts = []
    for axis in loops:
        whole, rest = divmod(dims[axis], box[axis])
        parts.append([(0, whole, box[axis]), (whole, 1, rest)] if rest else [(0, whole, box[axis])])
    nests = []
    for choice in product(*parts):
        starts, counts, sizes = [], [], list(box)
        for axis, (start, count, extent) in zip(loops, choice, strict=True):
            sizes[axis] = extent
            starts.append(start)
            counts.append(count)
        extents = tuple(sizes)
        pitch = _pitch(work, extents, pads_rows)
        by_kind = {
            kind: _copy(
                operand,
                Term(sum(map(mul, starts, steps)), steps),
                _own(extents, operand),
                1 if _is_column(operand, tile) else pitch,
                strides,
            )
            for kind, (operand, strides, steps) in kinds.items()
        }
        copies = tuple([by_kind[operand.has_axis] for operand in work.operands])
        serial = Term(sum(map(mul, starts, serial_strides)), serial_strides)
        nests.append(Nest(tuple(counts), serial, copies, prod(extents[:-1]) * pitch))
    return nests


def _gm_strides(dims: Shape, operand: Operand) -> list[int]:
    own = _own(dims, operand)
    return list(map(mul, row_major_strides(own, own[-1]), operand.has_axis))


def _copy(operand: Operand, offset: Term, extents: Shape, pitch: int, gm_strides: list[int]) -> Copy:
    copy = Copy((offset,), 1, extents, pitch)
    ub_strides = row_major_strides(extents, pitch)
    for axis in range(len(extents) - 1, -1, -1):
        extent, in_gm, in_ub = extents[axis], gm_strides[axis], ub_strides[axis]
        if extent == 1:
            continue
        if copy.bursts == 1 and in_gm == in_ub == copy.length:
            copy.length *= extent
        elif copy.bursts == 1:
            copy.bursts, copy.stride, copy.ub_stride = extent, in_gm, in_ub
        elif (in_gm, in_ub) == (copy.bursts * copy.stride, copy.bursts * copy.ub_stride):
            copy.bursts *= extent
        else:
            raise Refusal(
                Code.COPY_LIMIT,
                f"A box of {format_shape(extents)} of {operand.name} needs two strides, but a copy call has only one.",
                "Split fewer axes: take whole inner axes, and part of one more.",
            )
    return copy
