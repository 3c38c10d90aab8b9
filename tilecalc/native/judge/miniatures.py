"""Small copies of a case, which show whether the operator needs every element of an input.

A miniature is so small that a kernel takes it in one step, where an offset cannot go wrong. It is another case than the
user's, so its faults are not reported as findings.
"""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from random import Random
from typing import NamedTuple, TypeVar

import numpy as np

from tilecalc.native.child.work import SharedResults
from tilecalc.native.launch.arrays import bits, converted
from tilecalc.native.launch.binding import Binding, Operand
from tilecalc.native.launch.inputs import LARGEST_INTEGER, Style, is_chosen_by_us
from tilecalc.native.run.trial import RunTrial, Trial, attempted
from tilecalc.rules.arith import round_up
from tilecalc.spec.chips import Chip
from tilecalc.spec.shapes import Shape
from tilecalc.spec.tensors import DataArray, DataList, DataRange

# The longest axis that is kept, and the unit of the others. The second is for hosts and kernels that are particular.
_SCALES = ((4, 1), (64, 32))
# A number may be a length or a step, and several elements may go into each result.
_LENGTH_PER_NUMBER = 8
_MOST_ELEMENTS = 2**18
_TRIED_ELEMENTS = 32
# An input this small may hold settings.
_FEW_ELEMENTS = 8
# These lie within the domain of a root or a logarithm.
_STYLE = Style(signed=False)

_Result = TypeVar("_Result")

# What each long axis becomes.
Lengths = Mapping[int, int]


def resized(binding: Binding, lengths: Lengths) -> Binding | None:
    """None where given values or a given output's shape cannot follow."""
    inputs = tuple(replace(each, shape=scaled(each.shape, lengths)) for each in binding.inputs)
    if any(
        old.shape != new.shape and not _fits_any_shape(old) for old, new in zip(binding.inputs, inputs, strict=True)
    ):
        return None
    # An axis along which the inputs are joined.
    sums = dict(zip(_axis_sums(binding.inputs), _axis_sums(inputs), strict=True))
    results = {
        name: tuple(scaled(each, {**sums, **lengths}) for each in shapes) for name, shapes in binding.results.items()
    }
    given = {length for shapes in binding.results.values() for shape in shapes for length in shape}
    if any(length > min(lengths) for length in given - {*sums, *lengths}):
        return None
    return replace(binding, inputs=inputs, results=results)


def scaled(shape: Shape, lengths: Lengths) -> Shape:
    return tuple(lengths.get(length, length) for length in shape)


def _fits_any_shape(operand: Operand) -> bool:
    return is_chosen_by_us(operand) or (isinstance(operand.data, DataList) and len(operand.data.values) == 1)


def _axis_sums(operands: tuple[Operand, ...]) -> list[int]:
    shapes = [each.shape for each in operands if len(each.shape) == len(operands[0].shape)]
    return [*map(sum, zip(*shapes, strict=True))]


def axis_lengths(binding: Binding) -> list[int]:
    return sorted({length for each in binding.inputs for length in each.shape})


def _numbers(binding: Binding) -> set[int]:
    """The whole numbers that may tell the kernel where to read."""
    numbers = set(attribute_numbers(binding))
    largest = max(each.size for each in binding.inputs)
    for operand in (each for each in binding.inputs if each.dtype.is_integer and each.size < largest):
        if isinstance(operand.data, DataRange):
            numbers |= {int(operand.data.lowest), int(operand.data.highest)}
        elif isinstance(operand.data, DataList):
            numbers |= set(map(int, operand.data.values))
        elif isinstance(operand.data, DataArray):
            numbers.add(int(np.abs(operand.data.array).max(initial=0)))
        elif operand.size <= _FEW_ELEMENTS:
            numbers.add(LARGEST_INTEGER)
    return set(map(abs, numbers))


def attribute_numbers(binding: Binding) -> Iterator[int]:
    for value in binding.attrs.values():
        yield from (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, int))


def least_length(binding: Binding, kept: int = _SCALES[0][0]) -> int:
    """Of an axis that is shortened. The operator's whole numbers must still be small beside it."""
    return max(kept, _LENGTH_PER_NUMBER * max(_numbers(binding) - {1}, default=0)) + 1


def _shorter(binding: Binding, kept: int, unit: int) -> dict[int, int]:
    """Equal axes stay equal, and a longer one stays longer."""
    lengths, last = {}, least_length(binding, kept) - 1
    for length in axis_lengths(binding):
        if length > last:
            last = lengths[length] = min(length, round_up(last + 1, unit))
    return lengths


class Miniature(NamedTuple):
    lengths: Lengths
    binding: Binding
    chip: Chip


class Reading(NamedTuple):
    """How a miniature read one input."""

    is_whole: bool
    is_even: bool
    # It read past the input's end, and an output has junk.
    uses_what_follows: bool
    output_shapes: tuple[Shape, ...]


def miniatures_of(binding: Binding, chip: Chip) -> Iterator[list[Miniature]]:
    """For each scale: on one core, where the core's offset is 0, and on all, where each may have only one row."""
    for kept, unit in _SCALES:
        lengths = _shorter(binding, kept, unit)
        small = resized(binding, lengths) if any(old != new for old, new in lengths.items()) else None
        if small and max(each.size for each in small.inputs) <= _MOST_ELEMENTS:
            chips = (chip.with_cores(cores) for cores in dict.fromkeys((1, chip.cores)))
            yield [Miniature(lengths, small, each) for each in chips]


class Miniatures:
    """Runs each only once for an operator."""

    def __init__(self) -> None:
        self._readings: SharedResults[list[Reading] | None] = SharedResults()
        self._needs: SharedResults[bool] = SharedResults()

    def readings(self, small: Miniature, run: RunTrial) -> list[Reading] | None:
        """One for each input. None if it does not run without an error."""
        return self._readings.get(small_case_key(small.binding, small.chip), partial(_readings, small, run))

    def needs_all(self, small: Miniature, input_index: int, run: RunTrial) -> bool:
        """Whether the result changes with each element of this input."""
        key = small_case_key(small.binding, small.chip), input_index
        return self._needs.get(key, partial(_needs_all, small, input_index, run))


def small_case_key(binding: Binding, chip: Chip) -> Hashable:
    """All that its run depends on."""
    tensors = [(each.name, each.shape) for each in binding.inputs], binding.results, sorted(binding.inouts)
    return repr((tensors, binding.row, binding.attrs, binding.data, chip.name, chip.cores, chip.ub_bytes))


def _readings(small: Miniature, run: RunTrial) -> list[Reading] | None:
    trial = attempted(run, small.binding, small.chip, _STYLE)
    if not (trial and trial.is_sound and trial.holds_values):
        return None

    def has_junk() -> bool:
        trial.run_with_other_junk()
        return any(trial.undefined(output).count for output in trial.outputs)

    readings = []
    for operand, loads in trial.input_loads:
        is_whole = trial.reads_whole(operand)
        is_even = bool(loads.elements and loads.elements.is_even)
        uses_what_follows = not is_whole and loads.reach_bytes > operand.size_bytes and has_junk()
        readings.append(Reading(is_whole, is_even, uses_what_follows, tuple(each.shape for each in trial.outputs)))
    return readings


def _needs_all(small: Miniature, input_index: int, run: RunTrial) -> bool:
    usual = run(small.binding, small.chip, _STYLE)
    operand = small.binding.inputs[input_index]
    # One of the two passes any maximum, minimum or threshold.
    extremes = {"bool": (1, 0), "int": (100, -100), "uint": (100, 0)}.get(operand.dtype.kind, (1000, -1000))

    def changes_result(position: int, extreme: int) -> bool:
        values = usual.input_values(operand).reshape(-1).copy()
        values[position] = converted(np.array([extreme]), operand.dtype)[0]
        other = attempted(run, small.binding.with_data(DataArray(values), operand), small.chip, _STYLE)
        return not (other and other.is_sound and _have_equal_outputs(usual, other))

    positions = [operand.size - 1, 0, *Random(0).sample(range(operand.size), min(operand.size, _TRIED_ELEMENTS))]
    return all(any(changes_result(at, extreme) for extreme in extremes) for at in dict.fromkeys(positions))


def _have_equal_outputs(first: Trial, second: Trial) -> bool:
    pairs = zip(first.outputs, second.outputs, strict=True)
    return all(np.array_equal(bits(first.values(ours)), bits(second.values(theirs))) for ours, theirs in pairs)
