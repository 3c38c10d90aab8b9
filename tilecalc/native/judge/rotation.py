"""Norms, softmax and sums treat all places in a row alike. So if each row is rotated, the results must only follow.

This shows an element that is left out of a sum, counted twice, or paired with a wrong one, whatever the tiling.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tilecalc.native.child.work import SharedResults
from tilecalc.native.judge.miniatures import least_length, resized, scaled, small_case_key
from tilecalc.native.launch.arrays import Array, Tolerance, is_inexact, typical_magnitude, usual_tolerance
from tilecalc.native.launch.binding import Binding, Operand
from tilecalc.native.launch.inputs import Inputs, Style
from tilecalc.native.run.trial import RunTrial, attempted
from tilecalc.spec.chips import Chip
from tilecalc.spec.shapes import Shape, largest_shape
from tilecalc.spec.tensors import DataArray

# A shorter last axis may have a meaning for each place, as a box's corners do.
_SHORTEST_ROW = 16
# It has no tail that could be faulty, and is longer than the groups of a quantisation.
_PROBE_ROW = 256
# Each pattern of axes of length 1 needs a probe.
_MOST_AXES = 3


@dataclass(frozen=True)
class Rotation:
    # With the rotated values.
    binding: Binding
    row_length: int

    @property
    def shift(self) -> int:
        return _shift(self.row_length)

    def undone(self, output: Operand, values: Array) -> Array:
        return _rotated(output, values, self.row_length, -self.shift)


def _shift(row_length: int) -> int:
    """Odd, so that it moves elements within blocks too."""
    return row_length // 3 | 1


def _rotated(operand: Operand, values: Array, row_length: int, shift: int) -> Array:
    has_rows = operand.shape[-1:] == (row_length,)
    return np.roll(values.reshape(-1, row_length), shift, axis=1).reshape(-1) if has_rows else values


def _rotation(binding: Binding, row_length: int, style: Style) -> Rotation:
    inputs = Inputs(binding.inputs, style)
    rotated = tuple(
        replace(each, data=DataArray(_rotated(each, inputs.array(each), row_length, _shift(row_length))))
        for each in binding.inputs
    )
    return Rotation(replace(binding, inputs=rotated), row_length)


class Rotations:
    """Finds out by a probe whether an operator's results follow a rotation."""

    def __init__(self) -> None:
        # The probe's output shapes, if they do.
        self._answers: SharedResults[tuple[Shape, ...] | None] = SharedResults()

    def of(
        self, binding: Binding, outputs: tuple[Operand, ...], chip: Chip, style: Style, probe: RunTrial
    ) -> Rotation | None:
        shape = largest_shape(each.shape for each in binding.inputs)
        if not 0 < len(shape) <= _MOST_AXES or (row_length := shape[-1]) < _SHORTEST_ROW or 0 in shape:
            return None
        if any(row_length in each.shape[:-1] or each.port.value_dependent for each in (*binding.inputs, *outputs)):
            return None
        if not outputs or not all(is_inexact(each.dtype) and not each.port.shape_from_kernel for each in outputs):
            return None
        if (rows := least_length(binding)) >= min(row_length, _PROBE_ROW):
            return None
        lengths = {length: 2 for each in binding.inputs for length in each.shape if length > 1}
        lengths |= {length: rows for length in shape[-2:-1] if length > 1} | {row_length: _PROBE_ROW}
        if not (small := resized(binding, lengths)):
            return None
        one_core = chip.model_copy(update={"cores": 1})
        shapes = self._answers.get(small_case_key(small, one_core), partial(_probed, small, one_core, style, probe))
        is_alike = shapes == tuple(scaled(each.shape, lengths) for each in outputs)
        return _rotation(binding, row_length, style) if is_alike else None


def _probed(binding: Binding, chip: Chip, style: Style, probe: RunTrial) -> tuple[Shape, ...] | None:
    rotation = _rotation(binding, _PROBE_ROW, style)
    plain = attempted(probe, binding, chip, style)
    rotated = attempted(probe, rotation.binding, chip, style) if plain and plain.is_sound else None
    if not (plain and rotated and rotated.is_sound and rotated.outputs == plain.outputs):
        return None
    for output in plain.outputs:
        relative = 2 * usual_tolerance(output.dtype)
        tolerance = Tolerance(relative, relative * typical_magnitude(plain.values(output)))
        if plain.mismatches(output, rotation.undone(output, rotated.values(output)), tolerance).count:
            return None
    return tuple(each.shape for each in plain.outputs)
