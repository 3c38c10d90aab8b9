"""Arrays of every dtype: converting them, and comparing them within a tolerance."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilecalc.native.launch.coded_floats import code_values, nearest_codes
from tilecalc.spec.dtypes import DType
from tilecalc.spec.numpy_dtypes import numpy_dtype

Array = NDArray[Any]
Mask = NDArray[np.bool_]

# Large arrays are compared piece by piece, which keeps the temporaries in the cache.
PIECE_ELEMENTS = 2**16
# Two to three units in the last place for the 16-bit types, and the vendor's usual figure for float32.
_TOLERANCES = {"float16": 2e-3, "bfloat16": 1.6e-2, "float32": 1e-4, "float64": 1e-4}
# The largest step between two numbers, as a part of their size. Near 1, for the floats of 8 and 4 bits.
_EPSILONS = {
    "float16": 2**-10,
    "bfloat16": 2**-7,
    "float32": 2**-23,
    "float64": 2**-23,
    "float8_e4m3fn": 2**-3,
    "float8_e5m2": 2**-2,
    "float8_e8m0": 1.0,
    "hifloat8": 2**-3,
    "float4_e2m1": 2**-1,
    "float4_e1m2": 2**-2,
}
_PARTS = {"complex32": "float16", "complex64": "float32", "complex128": "float64"}
_LARGEST_BFLOAT16 = (2 - 2**-7) * 2.0**127
_COMPLEX32 = numpy_dtype("complex32")


def is_inexact(dtype: DType) -> bool:
    return dtype.kind in ("float", "complex")


def part_name(dtype: DType) -> str:
    """The dtype's name, or that of a complex number's parts."""
    return _PARTS.get(dtype.name, dtype.name)


@cache
def all_values(dtype: DType) -> Array:
    """The finite ones of a float of 8 or 4 bits, rising."""
    values = widened(np.arange(1 << 8 // dtype.per_byte, dtype=np.uint8).view(numpy_dtype(dtype)))
    return np.unique(values[np.isfinite(values)])


def largest_value(dtype: DType) -> float:
    """Of an inexact dtype."""
    if dtype.is_narrow_float:
        return float(all_values(dtype)[-1])
    return _LARGEST_BFLOAT16 if dtype.name == "bfloat16" else float(np.finfo(part_name(dtype)).max)


def usual_tolerance(dtype: DType) -> float:
    return epsilon(dtype) if dtype.is_narrow_float else _TOLERANCES.get(part_name(dtype), 0.0)


def epsilon(dtype: DType) -> float:
    return _EPSILONS.get(part_name(dtype), 0.0)


def converted(values: Array, dtype: DType) -> Array:
    """A float of 8 or 4 bits gets its largest value for any larger number."""
    wanted = numpy_dtype(dtype)
    if values.dtype == wanted:
        return values
    with np.errstate(all="ignore"):
        if dtype.name == "complex32":
            return np.ascontiguousarray(values, np.complex64).view(np.float32).astype(np.float16).view(_COMPLEX32)
        if dtype.per_byte > 1 or dtype.is_narrow_float or (values.itemsize == 1 and values.dtype.kind in "fV"):
            values = widened(values)
        if dtype.is_narrow_float:
            held, values = all_values(dtype), values.astype(np.float64)
            values = np.where(np.isfinite(values), np.clip(values, held[0], held[-1]), values)
        return nearest_codes(values, dtype.name).view(wanted) if wanted.names else values.astype(wanted)


def widened(values: Array) -> Array:
    """The same numbers in a type on which numpy does plain, quick arithmetic."""
    if values.dtype == _COMPLEX32:
        return np.ascontiguousarray(values).view(np.float16).astype(np.float32).view(np.complex64)
    if values.dtype.kind == "b":
        return values.view(np.uint8).astype(bool)
    if values.dtype.kind not in "fV" or values.itemsize >= 4:
        return values
    if values.dtype.names:
        return np.asarray(code_values(values.dtype.names[0])[values.view(np.uint8)])
    return values.astype(np.int8 if values.dtype.type.__name__ == "int4" else np.float32)


def packed(values: Array, dtype: DType) -> bytes:
    """As they lie in the chip's memory. Of the elements in a byte, the first has the lowest bits."""
    if dtype.per_byte == 1:
        return values.tobytes()
    if dtype.per_byte == 8:
        return np.packbits(values.view(np.uint8), bitorder="little").tobytes()
    halves = np.pad(values.reshape(-1).view(np.uint8) & 15, (0, values.size % 2))
    return bytes(halves[::2] | halves[1::2] << 4)


def unpacked(memory: Array, dtype: DType) -> Array:
    """The elements in these bytes. It is a view of them, unless elements share a byte."""
    if dtype.per_byte == 8:
        memory = np.unpackbits(memory, bitorder="little")
    elif dtype.per_byte == 2:
        memory = np.stack([memory & 15, memory >> 4], axis=-1).reshape(-1)
    return memory[: memory.size // dtype.bytes * dtype.bytes].view(numpy_dtype(dtype))


def bits(values: Array) -> Array:
    """A view whose elements are equal only if their bytes are."""
    return values.view(f"u{values.itemsize}" if values.itemsize <= 8 else f"V{values.itemsize}")


def not_finite(values: Array) -> Mask:
    if values.dtype.kind in "biu":
        return np.zeros(values.shape, bool)
    if values.itemsize == 2:
        # numpy's own test is slow for these.
        exponent = 0x7C00 if values.dtype == np.float16 else 0x7F80
        return np.asarray(bits(values) & exponent == exponent)
    return np.asarray(~np.isfinite(widened(values)))


def largest_magnitude(values: Array) -> float:
    """Of the finite ones among flat values."""
    finite = (widened(values[piece][~not_finite(values[piece])]) for piece in pieces(values.size))
    return max((float(np.abs(each).max(initial=0)) for each in finite), default=0.0)


def pieces(size: int, length: int = PIECE_ELEMENTS) -> Iterator[slice]:
    return (slice(start, min(start + length, size)) for start in range(0, size, length))


def typical_magnitude(values: Array) -> float:
    """The mean of the finite magnitudes, from a sample."""
    # Junk may be a signalling NaN.
    with np.errstate(invalid="ignore"):
        sample = np.abs(widened(values[:: max(1, values.size // PIECE_ELEMENTS) | 1]).astype(np.complex128))
    finite = sample[np.isfinite(sample)]
    return float(finite.mean()) if finite.size else 0.0


class Tolerance(NamedTuple):
    relative: float
    absolute: float

    @classmethod
    def for_values(cls, values: Array, relative: float) -> "Tolerance":
        """A value near 0 may be as far off as a typical one."""
        return cls(relative, relative and relative * typical_magnitude(values))

    def misses(self, actual: Array, wanted: Array) -> Mask:
        actual, wanted = widened(actual), widened(wanted)
        if not any(self) and actual.dtype.kind in "biu":
            return np.asarray(actual != wanted)
        with np.errstate(all="ignore"):
            return np.asarray(~np.isclose(actual, wanted, self.relative, self.absolute, equal_nan=True))


class Mismatches:
    """Counts the elements that fail a check, and keeps the first run of them."""

    def __init__(self) -> None:
        self.count = 0
        self.start = self.stop = 0
        # The masks of the pieces that have any, as bits, by their starts.
        self._masks: dict[int, Array] = {}

    def add(self, piece: slice, failed: Mask) -> None:
        if not (count := int(np.count_nonzero(failed))):
            return
        if not self.count:
            self.start = self.stop = piece.start + int(failed.argmax())
        if self.stop >= piece.start:
            rest = failed[self.stop - piece.start :]
            self.stop += rest.size if rest.all() else int(rest.argmin())
        self.count += count
        self._masks[piece.start] = np.packbits(failed)

    def owners(self, runs: Sequence[tuple[int, int, int]]) -> tuple[int, ...]:
        """Of runs that are each a start, a stop and an owner: the owners of those that hold a failed element."""
        edges, found = np.array(runs, np.int64), set()
        for first, packed_mask in self._masks.items():
            failed = np.unpackbits(packed_mask)
            near = edges[(edges[:, 1] > first) & (edges[:, 0] < first + failed.size)]
            found |= {
                owner for start, stop, owner in near.tolist() if failed[max(start - first, 0) : stop - first].any()
            }
        return tuple(sorted(found))


def number_text(values: Array, index: int) -> str:
    value = widened(values[index : index + 1])[0].item()
    return f"{value:.7g}" if isinstance(value, float | complex) else str(int(value))
