"""The values that a launch's tensors start with: the user's, or seeded ones that we make up."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from math import inf, log, prod
from typing import Literal, NamedTuple
from zlib import crc32

import numpy as np

from tilecalc.errors import InputError, counted
from tilecalc.native.child.shared_bytes import SharedBytes
from tilecalc.native.launch.arrays import Array, converted, is_inexact, largest_value, packed, widened
from tilecalc.native.launch.binding import Operand
from tilecalc.spec.dtypes import DType
from tilecalc.spec.numpy_dtypes import numpy_dtype
from tilecalc.spec.shapes import Shape, format_shape
from tilecalc.spec.tensors import DataArray, DataList, DataRange, SpecialRange

# Made-up values repeat after so many elements, which makes a large tensor as quick as a copy. No share or tile is
# likely to be a multiple of this prime, so a wrong offset still shows.
PERIOD = 65_521
_MOST_DISTINCT = 2**24
# Never 0, so that any input may be a divisor. Exp and products of them stay within float16.
_SMALLEST, _LARGEST = 1 / 8, 4.0
# Their sums and products fit in 8 bits, and they are valid shifts.
LARGEST_INTEGER = 8
_MOST_CHOICES = 251
# How rare each value is that is mixed into a range.
_ONE_IN = 128
# More values than this are cut from a stock that is drawn once, at a place that depends on the tensor.
_FEW = 256
_STARTS = 2**14
# From the place of one member of a list to that of the next.
_MEMBER_STEP = 61


@dataclass(frozen=True)
class Style:
    """How values are made up."""

    # Sums of positive values do not cancel, so their rounding is small beside the result.
    signed: bool = True
    # Few distinct values, with the same choice in inputs of one shape, so that many positions have equal inputs.
    repeating: bool = False
    # With 2, repeating values use only the smaller half of their choices.
    narrowing: int = 1
    # Other values, to see whether a fault follows them.
    other: Literal["", "zeros", "counting", "constant", "ones", "negative"] = ""


def _seed(*parts: object) -> int:
    return crc32(repr(parts).encode())


class _Draw(NamedTuple):
    """All that the made-up values of an input without --data depend on."""

    name: str
    dtype: DType
    signed: bool
    # For whole numbers.
    lowest: int = 0
    highest: int = 1


def is_chosen_by_us(operand: Operand) -> bool:
    return operand.data is None or isinstance(operand.data, DataRange)


def _needs_distinct_values(operand: Operand) -> bool:
    """Indices that repeated after a period would make the cores of a scatter collide."""
    wanted, may_be_index = operand.data, operand.dtype.is_integer and operand.dtype.bytes >= 4
    return (
        isinstance(wanted, DataRange)
        and may_be_index
        and operand.size <= min(wanted.highest - wanted.lowest + 1, _MOST_DISTINCT)
    )


def is_special(operand: Operand) -> bool:
    return isinstance(operand.data, SpecialRange)


def is_suspect(operand: Operand) -> bool:
    """Whether made-up values might be invalid for this input: it may hold indices, a mask, lengths or a setting."""
    return operand.data is None and (not is_inexact(operand.dtype) or operand.size == 1)


def is_made_up_float(operand: Operand) -> bool:
    return operand.data is None and is_inexact(operand.dtype)


class Inputs:
    """Makes the values of one launch's inputs."""

    def __init__(self, operands: Sequence[Operand], style: Style) -> None:
        self._operands, self.style = operands, style
        self._picks: dict[Shape, Array] = {}
        self._shapes = list(dict.fromkeys(_squeezed(each.shape) for each in operands if each.size > 1))

    def fill(self, operand: Operand, into: SharedBytes) -> None:
        block = self.block(operand)
        # Only a whole number of bytes can be repeated.
        block = np.tile(block, operand.dtype.per_byte) if block.size % operand.dtype.per_byte else block
        repeats = min(operand.size, PERIOD) if block.size == operand.dtype.per_byte else 1
        into.fill(packed(block, operand.dtype) * repeats, operand.size_bytes)

    def array(self, operand: Operand) -> Array:
        block = self.block(operand)
        return block if block.size == operand.size else np.resize(block, operand.size)

    def block(self, operand: Operand) -> Array:
        """The operand's first values. The rest repeats them."""
        if not is_chosen_by_us(operand):
            return _given(operand)
        length = operand.size if _needs_distinct_values(operand) else min(operand.size, PERIOD)
        if self.style.other == "constant":
            return self._drawn(operand, 1)
        if self.style.other in ("ones", "negative") and is_made_up_float(operand):
            return converted(np.array([1 if self.style.other == "ones" else -1]), operand.dtype)
        # A float may be a divisor, so it gets 1 and 2 instead of 0.
        if self.style.other == "zeros" and is_suspect(operand):
            return converted(np.full(length, 1 if is_inexact(operand.dtype) else 0), operand.dtype)
        if self.style.other == "counting" and is_suspect(operand):
            return converted(np.arange(length) + (2 if is_inexact(operand.dtype) else 0), operand.dtype)
        if not self.style.repeating or operand.size <= 1:
            return self._drawn(operand, length)
        choices = self._drawn(operand, self.choice_count(operand.shape))
        # With few values, sorting would leave a long start all equal, where any operator looks elementwise.
        if operand is self._operands[0] and operand.dtype.kind not in ("bool", "uint"):
            choices = choices[np.argsort(np.abs(widened(choices)), kind="stable")]
        return choices.take(self.picks(operand.shape))

    @staticmethod
    def group_of(operand: Operand) -> Shape:
        """Repeating inputs of one group have the same picks."""
        return _squeezed(operand.shape)

    def choice_count(self, shape: Shape) -> int:
        """Few enough for each combination of the inputs' choices to occur several times."""
        size = prod(shape)
        return max(1, min(round(_MOST_CHOICES ** (1 / len(self._shapes))), size // 3 + (size > 2)))

    def picks(self, shape: Shape) -> Array:
        """For the first elements of a repeating input, which of its choices each has."""
        if shape not in self._picks:
            length, count = min(prod(shape), PERIOD), self.choice_count(shape)
            spread = _spread(_seed(_squeezed(shape)), length)
            # The choices widen along the tensor, so that parts of it differ in their maximum too.
            limits = np.minimum(
                np.repeat(np.arange(16, 16 + count, dtype=np.uint16), length // count + 1)[:length], count
            )
            self._picks[shape] = ((spread * limits) >> 8).astype(np.uint8) // self.style.narrowing
        return self._picks[shape]

    def _drawn(self, operand: Operand, count: int) -> Array:
        """In the operand's dtype. It must not be changed."""
        if isinstance(operand.data, DataRange):
            generator = np.random.default_rng(_seed(operand.name))
            return converted(_from_range(operand, operand.data, generator, count), operand.dtype)
        draw = _Draw(operand.port.name, operand.dtype, self.style.signed and operand.size > 1)
        if operand.dtype.kind != "bool" and operand.dtype.is_integer:
            is_signed = self.style.signed and operand.dtype.kind == "int" and operand is self._operands[0] and count > 1
            is_signed = is_signed and not any(word in operand.port.name.lower() for word in ("index", "indices"))
            draw = _Draw(operand.port.name, operand.dtype, is_signed, *self._integer_range(operand))
        if count <= _FEW and not operand.member:
            return _few(draw, count)
        start = (_seed(count) + _MEMBER_STEP * operand.member) % _STARTS
        return _stock(draw)[start : start + count]

    def _integer_range(self, operand: Operand) -> tuple[int, int]:
        first = self._operands[0] if self._operands else operand
        if operand.dtype == first.dtype:
            return 1, min(LARGEST_INTEGER, operand.dtype.values.stop - 1)
        if operand.dtype.bytes == 1:
            # Beside data of another dtype it is most likely a mask.
            return 0, 1
        # Most likely an index. These are valid on every axis of the first input.
        highest = max(0, min(LARGEST_INTEGER, min(first.shape, default=1) - 1))
        return min(1, highest), highest


def _spread(seed: int, length: int) -> Array:
    """Random bytes. Each seed takes its own stretch of one stock."""
    start = seed % (3 * PERIOD)
    return _random_bytes()[start : start + length]


@cache
def _random_bytes() -> Array:
    return np.random.default_rng(0).integers(0, 256, 4 * PERIOD, np.uint8)


def _made_up(draw: _Draw, count: int) -> Array:
    generator, dtype = np.random.default_rng(_seed(draw.name)), draw.dtype
    values: Array
    if is_inexact(dtype):
        values = np.exp(generator.uniform(log(_SMALLEST), log(_LARGEST), count * (2 if dtype.kind == "complex" else 1)))
    else:
        values = generator.integers(draw.lowest, draw.highest + 1, count)
    if draw.signed and dtype.name not in ("bool", "float8_e8m0"):
        values *= generator.integers(0, 2, values.size) * 2 - 1
    return converted(values.view(np.complex128) if dtype.kind == "complex" else values, dtype)


_few = lru_cache(maxsize=1024)(_made_up)


@lru_cache(maxsize=64)
def _stock(draw: _Draw) -> Array:
    return _made_up(draw, PERIOD + _STARTS)


def _squeezed(shape: Shape) -> Shape:
    """Without its leading 1s, which broadcasting adds anyway."""
    return shape[next((at for at, size in enumerate(shape) if size != 1), len(shape)) :]


def _from_range(operand: Operand, wanted: DataRange, generator: np.random.Generator, count: int) -> Array:
    _require_fit(operand, np.array([wanted.lowest, wanted.highest, *wanted.also], object))
    draw = _floats_in if is_inexact(operand.dtype) else _integers_in
    values = draw(operand, wanted, generator, count)
    if mixed_in := [*wanted.also, *(end for end in (wanted.lowest, wanted.highest) if abs(end) == inf)]:
        # Each at least once where there is room, and few enough for most short rows to have none.
        places = generator.choice(count, min(count, len(mixed_in) * (1 + count // _ONE_IN)), replace=False)
        values[places] = np.resize(np.array(mixed_in, values.dtype), places.size)
    return values


def _floats_in(operand: Operand, wanted: DataRange, generator: np.random.Generator, count: int) -> Array:
    if inf not in (abs(wanted.lowest), abs(wanted.highest)):
        # Halves, because the width of a range may overflow.
        return 2 * generator.uniform(wanted.lowest / 2, wanted.highest / 2, count)
    if wanted.lowest == wanted.highest:
        return np.full(count, wanted.lowest)
    # Every magnitude is as likely as another.
    top = largest_value(operand.dtype)
    lowest, highest = np.arcsinh(np.clip([wanted.lowest, wanted.highest], -top, top))
    return np.asarray(np.sinh(generator.uniform(lowest, highest, count)))


def _integers_in(operand: Operand, wanted: DataRange, generator: np.random.Generator, count: int) -> Array:
    kind = np.uint64 if operand.dtype.kind == "uint" else np.int64
    lowest, highest = int(wanted.lowest), int(wanted.highest)
    if count <= highest - lowest + 1 < 2**62:
        # Distinct while the range allows it: equal indices would make a scatter's cores collide.
        return generator.choice(highest - lowest + 1, count, replace=False).astype(kind) + kind(lowest)
    return generator.integers(lowest, highest, count, kind, endpoint=True)


def _given(operand: Operand) -> Array:
    if isinstance(operand.data, DataList):
        values = np.array(operand.data.values, np.float64 if is_inexact(operand.dtype) else object)
    else:
        assert isinstance(operand.data, DataArray)
        values = np.asarray(operand.data.array)
        if values.dtype.type is np.void and values.itemsize == operand.dtype.bytes:
            # numpy.save writes bfloat16 and the smaller types as raw bytes.
            values = values.view(numpy_dtype(operand.dtype))
        elif values.dtype.kind == "V" and values.dtype.type is not np.void:
            values = values if values.dtype == numpy_dtype(operand.dtype) else widened(values)
        elif values.dtype.kind not in ("biufc" if operand.dtype.kind == "complex" else "biuf"):
            raise InputError(f"{operand.name} is {operand.dtype}, but its array is {values.dtype}.", key="data")
    if values.size not in (1, operand.size) or (
        values.ndim > 1 and _squeezed(values.shape) != _squeezed(operand.shape)
    ):
        given = f"an array of {format_shape(values.shape)}" if values.ndim > 1 else counted(values.size, "value")
        raise InputError(
            f"{operand.name} has the shape {format_shape(operand.shape)}, but is given {given}.", key="data"
        )
    values = values.reshape(-1)
    if values.dtype != numpy_dtype(operand.dtype):
        _require_fit(operand, values)
    return converted(values, operand.dtype)


def _require_fit(operand: Operand, values: Array) -> None:
    if is_inexact(operand.dtype) or not values.size:
        return
    held = operand.dtype.values
    values = widened(values)
    with np.errstate(all="ignore"):
        is_whole = values.dtype.kind in "biu" or bool(np.all(values % 1 == 0))
    if not (is_whole and held.start <= int(values.min()) and int(values.max()) < held.stop):
        problem = f"{operand.name} is {operand.dtype}, which holds whole numbers from {held.start} to {held.stop - 1}."
        raise InputError(problem, key="data")
