"""A case with every default filled in and its axes merged: all that recipes and contracts may know."""

from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from tilecalc.limits import MAX_INPUTS
from tilecalc.model.kernel.compute import computation
from tilecalc.spec.case import Case, input_tensors, output_dtype
from tilecalc.spec.chips import BLOCK_BYTES, Chip
from tilecalc.spec.dtypes import DType
from tilecalc.spec.platform import chip_of
from tilecalc.spec.shapes import Shape, broadcast_shape, format_shape, merge_axes

RESERVE = "reserve"
_INPUT_NAMES = [f"in{index}" for index in range(MAX_INPUTS)]
# Ops whose result stays the same when they are applied to it again.
_REPEATABLE_OPS = ("max", "min", "abs", "relu")


class Operand(NamedTuple):
    name: str
    shape: Shape
    dtype: DType
    size: int
    # For each merged axis of the output: False where this operand is broadcast.
    has_axis: tuple[bool, ...]


class Scratch(NamedTuple):
    """A buffer of the tile's length (element_bytes), or of a fixed size."""

    name: str
    element_bytes: int
    fixed_bytes: int


@dataclass(slots=True)
class Workload:
    op: str
    inputs: tuple[Operand, ...]
    out: Operand
    # The inputs, then the output.
    operands: tuple[Operand, ...]
    dims: Shape
    compute_dtype: DType
    # What the chip lacks for this op and these dtypes; empty if nothing.
    chip_lacks: str
    scratch: tuple[Scratch, ...]
    chip: Chip
    cores: int
    ub_bytes: int
    buffer_num: int
    in_place: bool
    ub_blocks: int | None
    min_core_bytes: int
    # Elements in 32 B of the narrowest operand, so that a multiple of it is whole blocks in all of them.
    block_elements: int
    widest_bytes: int
    # What the op needs, whatever `scratch` says.
    cast_buffers: tuple[DType, ...]
    # Buffers of one bit for each element of the tile.
    masks: int
    # The input that the output overwrites in global memory, if computing an element twice changes its value.
    overwritten_input: Operand | None
    # The elements that a tile must be a multiple of; 1 if the case asks for nothing.
    tile_unit: int
    has_equal_shapes: bool

    @property
    def description(self) -> str:
        """Such as 'add 32x8, 32x1 float16'."""
        if len({operand.dtype for operand in self.operands}) == 1:
            shapes = [format_shape(operand.shape) for operand in self.inputs]
            return f"{self.op} {', '.join(shapes[:1] if len(set(shapes)) == 1 else shapes)} {self.out.dtype}"
        inputs = ", ".join(f"{format_shape(operand.shape)}:{operand.dtype}" for operand in self.inputs)
        return f"{self.op} {inputs} to {self.out.dtype}"


def workload_of(case: Case) -> Workload:
    chip = chip_of(case.soc, case.platform)
    tensors = input_tensors(case)
    shapes = [shape for shape, _ in tensors]
    dtypes = [dtype for _, dtype in tensors]
    dims, has_axes = merge_axes(shapes)
    inputs = tuple(map(Operand, _INPUT_NAMES, shapes, dtypes, map(prod, shapes), has_axes))
    out = Operand("out", broadcast_shape(shapes), output_dtype(case, dtypes), prod(dims), (True,) * len(dims))
    compute = computation(case.op, tuple(dtypes), out.dtype, chip.arch)
    if case.scratch is None:
        scratch = [Scratch(f"cast{index}", dtype.bytes, 0) for index, dtype in enumerate(compute.cast_buffers)]
    else:
        scratch = [
            Scratch(f"scratch{index}", *((0, entry) if isinstance(entry, int) else (entry.bytes, 0)))
            for index, entry in enumerate(case.scratch)
            if not isinstance(entry, str)
        ]
    if case.reserve:
        scratch.append(Scratch(RESERVE, 0, case.reserve))
    widths = [dtype.bytes for dtype in (*dtypes, out.dtype)]
    return Workload(
        op=case.op,
        inputs=inputs,
        out=out,
        operands=(*inputs, out),
        dims=dims,
        compute_dtype=compute.dtype,
        chip_lacks=compute.lacks,
        scratch=tuple(scratch),
        chip=chip,
        cores=case.cores or chip.cores,
        ub_bytes=case.ub or chip.ub_bytes,
        buffer_num=case.buffer_num,
        in_place=case.in_place,
        ub_blocks=case.ub_blocks,
        min_core_bytes=case.min_core_bytes,
        block_elements=BLOCK_BYTES // min(widths),
        widest_bytes=max(widths),
        cast_buffers=compute.cast_buffers,
        masks=(case.scratch or ()).count("mask"),
        overwritten_input=None if case.alias is None or case.op in _REPEATABLE_OPS else inputs[case.alias],
        tile_unit=case.tile_multiple // min(widths[:-1]) if case.tile_multiple else 1,
        has_equal_shapes=all(operand.size == out.size for operand in inputs),
    )
