"""Norms, softmax and sums treat all places in a row alike. So if each row is rotated, the results must only follow.

This shows an element that is left out of a sum, counted twice, or paired with a wrong one, whatever the tiling.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from tilecalc.native.child.work import SharedResults
from tilecalc.native.judge.miniatures import Lengths, least_length, resized, scaled, small_case_key
from tilecalc.native.launch.arrays import (
    Array,
    Tolerance,
    bits,
    converted,
    is_inexact,
    usual_tolerance,
    widened,
)
from tilecalc.native.launch.binding import Binding, Operand
from tilecalc.native.launch.inputs import Inputs, Style
from tilecalc.native.run.trial import RunTrial, Trial, attempted
from tilecalc.native.source.attribute_names import is_axis_name
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.spec.chips import Chip
from tilecalc.spec.shapes import Shape, largest_shape
from tilecalc.spec.tensors import DataArray

# A shorter last axis may have a meaning for each place, as a box's corners do.
_SHORTEST_ROW = 16
# It has no tail that could be faulty, and is longer than the groups of a quantisation.
_PROBE_ROW = 256
# Each pattern of axes of length 1 needs a probe.
_MOST_AXES = 3


class _Turn(NamedTuple):
    row_length: int
    # The places of a row that take part.
    span: slice = slice(None)
    # The rows are runs in memory, and not a last axis.
    is_flat: bool = False

    @property
    def shift(self) -> int:
        """Odd, so that it moves elements within blocks too."""
        return self.row_length // 3 | 1

    def applied(self, operand: Operand, values: Array, direction: int) -> Array:
        if operand.shape[-1:] != (_PROBE_ROW if self.is_flat else self.row_length,) or operand.size % self.row_length:
            return values
        rows = values.reshape(-1, self.row_length).copy()
        rows[:, self.span] = np.roll(rows[:, self.span], direction * self.shift, axis=1)
        return rows.reshape(-1)


@dataclass(frozen=True)
class Rotation:
    # With the rotated values.
    binding: Binding
    turn: _Turn

    def undone(self, output: Operand, values: Array) -> Array:
        return self.turn.applied(output, values, -1)


def _rotation(binding: Binding, turn: _Turn, style: Style) -> Rotation:
    inputs = Inputs(binding.inputs, style)
    rotated = tuple(replace(each, data=DataArray(turn.applied(each, inputs.array(each), 1))) for each in binding.inputs)
    return Rotation(replace(binding, inputs=rotated), turn)


class Rotations:
    """Finds out by probes whether an operator's results follow a rotation."""

    def __init__(self) -> None:
        # The probe's output shapes, if they do.
        self._answers: SharedResults[tuple[Shape, ...] | None] = SharedResults()

    def of(
        self, binding: Binding, outputs: tuple[Operand, ...], chip: Chip, style: Style, probe: RunTrial
    ) -> Rotation | None:
        if not (shape := _rotatable_shape(binding, outputs)):
            return None
        lengths = _probe_lengths(binding, shape[-2:-1])
        # A sum that always leaves out its first or last element treats only the others alike.
        turns = (_Turn(_PROBE_ROW, span) for span in (slice(None), slice(-1), slice(1, None)))
        shapes = next(
            filter(None, (self._followed(binding, lengths, each, chip, style, probe) for each in turns)), None
        )
        is_alike = shapes == tuple(scaled(each.shape, lengths) for each in outputs)
        return _rotation(binding, _Turn(shape[-1]), style) if is_alike else None

    def misread_axis(
        self, binding: Binding, outputs: tuple[Operand, ...], chip: Chip, style: Style, probe: RunTrial
    ) -> Iterator[Finding]:
        """For results that follow no rotation of the real rows. They may follow one of rows that do not exist."""
        shape = _rotatable_shape(binding, outputs)
        # The rows may be meant to start at that axis.
        names_axis = any(value != -1 and is_axis_name(name) for name, value in binding.attrs.items())
        if names_axis or any(each.shape != shape and each.size > 1 for each in binding.inputs):
            return
        for axis, length in enumerate(shape[:-1]):
            lengths = _probe_lengths(binding, (length,))
            if length == 1 or shape.count(length) > 1:
                continue
            follows = partial(self._followed, binding, lengths, chip=chip, style=style, probe=probe)
            # One that pairs whole rows, as a gate over the first axis does, follows both.
            if follows(_Turn(lengths[length], is_flat=True)) and not follows(_Turn(_PROBE_ROW)):
                yield Finding(
                    Code.WRONG_VALUE,
                    f"The kernel takes each run of {length:,} elements for a row. That is the length of axis {axis}, "
                    f"but neighbours in memory belong to the last axis, which has {shape[-1]:,}.",
                    "Check which axis the host reads for the length of a row, also for this number of axes.",
                )
                return

    def _followed(
        self, binding: Binding, lengths: Lengths, turn: _Turn, chip: Chip, style: Style, probe: RunTrial
    ) -> tuple[Shape, ...] | None:
        if not (small := resized(binding, lengths)):
            return None
        one_core = chip.with_cores(1)
        key = small_case_key(small, one_core), repr(turn)
        return self._answers.get(key, partial(_probed, small, turn, one_core, style, probe))


def _rotatable_shape(binding: Binding, outputs: tuple[Operand, ...]) -> Shape:
    """Of the largest input. Empty where a rotation would show nothing."""
    shape = largest_shape(each.shape for each in binding.inputs)
    if not 0 < len(shape) <= _MOST_AXES or (row_length := shape[-1]) < _SHORTEST_ROW or 0 in shape:
        return ()
    if any(row_length in each.shape[:-1] or each.port.value_dependent for each in (*binding.inputs, *outputs)):
        return ()
    if not outputs or not all(is_inexact(each.dtype) and not each.port.shape_from_kernel for each in outputs):
        return ()
    return shape if least_length(binding) < min(row_length, _PROBE_ROW) else ()


def _probe_lengths(binding: Binding, rows: Shape) -> Lengths:
    """The axis of the length in `rows` stays longer than the other leading ones."""
    lengths = {length: 2 for each in binding.inputs for length in each.shape if length > 1}
    lengths |= {length: least_length(binding) for length in rows if length > 1}
    return lengths | {largest_shape(each.shape for each in binding.inputs)[-1]: _PROBE_ROW}


def _probed(binding: Binding, turn: _Turn, chip: Chip, style: Style, probe: RunTrial) -> tuple[Shape, ...] | None:
    rotation = _rotation(binding, turn, style)
    plain = attempted(probe, binding, chip, style)
    if not (plain and plain.is_sound):
        return None
    # What is not read may be rotated in any way, and a few results may be equal by chance.
    is_telling = all(plain.reads_whole(each) for each, loads in plain.input_loads if loads.reach_bytes)
    rotated = attempted(probe, rotation.binding, chip, style) if is_telling else None
    if not (rotated and rotated.is_sound and rotated.outputs == plain.outputs):
        return None
    for output in plain.outputs:
        tolerance = Tolerance.for_values(plain.values(output), 2 * usual_tolerance(output.dtype))
        if plain.mismatches(output, rotation.undone(output, rotated.values(output)), tolerance).count:
            return None
    if turn.span != slice(None) and not _all_depend_on_span(plain, turn, probe):
        return None
    return tuple(each.shape for each in plain.outputs)


def _all_depend_on_span(plain: Trial, turn: _Turn, probe: RunTrial) -> bool:
    """An output that is just the first or last element of each row follows a rotation of the others too."""

    def changed(operand: Operand) -> Operand:
        values = plain.input_values(operand).copy()
        if operand.shape[-1:] == (turn.row_length,) and is_inexact(operand.dtype):
            values[..., turn.span] = converted(widened(values)[..., turn.span] / 2 + 1, operand.dtype)
        return replace(operand, data=DataArray(values))

    binding = replace(plain.binding, inputs=tuple(map(changed, plain.binding.inputs)))
    other = attempted(probe, binding, plain.chip, plain.inputs.style)
    if other is None:
        return False
    filled = [each for each in plain.outputs if each.size]
    return not any(np.array_equal(bits(plain.values(each)), bits(other.values(each))) for each in filled)
