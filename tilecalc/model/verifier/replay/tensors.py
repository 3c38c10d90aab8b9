"""Inputs that are made piece by piece from the element index, and numpy's view of how they broadcast."""

from functools import lru_cache
from math import gcd
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilecalc.model.kernel.workload import Operand, Workload
from tilecalc.spec.dtypes import DType
from tilecalc.spec.numpy_dtypes import numpy_dtype
from tilecalc.spec.shapes import left_padded

Array = NDArray[Any]
Offsets = NDArray[np.int64]

# Values repeat with this period. It is prime, so an offset that is wrong by a real tensor's stride almost always
# changes them.
_PERIOD = 32_749


class IndexTensor:
    """A tensor whose elements are their own indices, so that no two can be confused."""

    poison: Any = np.int64(-(2**62))

    def read(self, starts: Offsets, length: int) -> Array:
        """For each start, the `length` elements from there, along a new last axis."""
        return starts[..., None] + np.arange(length)


class ValueTensor(IndexTensor):
    """Scattered values of the operand's dtype, in a range where the op neither overflows nor divides by zero."""

    def __init__(self, work: Workload, index: int) -> None:
        dtype = work.inputs[index].dtype
        signed = all(operand.dtype.kind in ("float", "int") for operand in work.operands)
        self._period = _one_period(dtype, index, *_value_range(work.op, index, signed))
        self._windows: dict[int, Array] = {}
        self.poison = self._period.dtype.type(np.nan if dtype.kind == "float" else 127)

    def read(self, starts: Offsets, length: int) -> Array:
        if not length:
            return np.empty((*starts.shape, 0), self._period.dtype)
        if length not in self._windows:
            values = np.resize(self._period, _PERIOD + length)
            # Each window is one opaque item, which numpy gathers with a single copy.
            self._windows[length] = np.ndarray(_PERIOD, f"V{length * values.itemsize}", values, 0, values.strides)
        # Much faster than numpy's remainder.
        pieces: Array = self._windows[length][starts - starts // _PERIOD * _PERIOD]
        return pieces[..., None].view(self._period.dtype)


def _value_range(op: str, index: int, signed: bool) -> tuple[int, int]:
    if op == "sub" and not signed:
        return (61, 120) if index == 0 else (0, 60)
    if op == "div":
        return (0, 120) if index == 0 else (1, 11)
    highest = {"mul": 10, "exp": 3}.get(op, 60)
    return -highest if signed and op != "sqrt" else 0, highest


@lru_cache(maxsize=64)
def _one_period(dtype: DType, seed: int, lowest: int, highest: int) -> Array:
    noise = (np.arange(_PERIOD, dtype=np.uint64) + np.uint64(1 + seed * _PERIOD)) * np.uint64(0x9E3779B97F4A7C15)
    noise = (noise ^ noise >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    fractions = (noise >> np.uint64(40)) / 2.0**24
    if dtype.kind == "bool":
        lowest, highest = int(lowest > 0), 1
    values = lowest + fractions * (highest + 1 - lowest)
    return np.asarray(values if dtype.kind == "float" else np.floor(values), numpy_dtype(dtype))


class Broadcaster:
    """Reads an input as numpy broadcasts it to the output. It goes by the shapes as written, not as merged."""

    def __init__(self, tensor: IndexTensor, operand: Operand, out: Operand) -> None:
        self.tensor = tensor
        sizes = [pair for pair in zip(*left_padded([out.shape, operand.shape]), strict=True) if pair[0] > 1]
        # A row is the trailing axes along which the input either always moves or never does.
        self.moves_along_row = not sizes or sizes[-1][1] > 1
        self.row = 1
        while sizes and (sizes[-1][1] > 1) == self.moves_along_row:
            self.row *= sizes.pop()[0]
        self.outer_axes = sizes[::-1]

    def read(self, starts: Offsets, length: int) -> Array:
        """What the output elements from each start on are computed from: shape (starts, length)."""
        if not self.outer_axes:
            if self.moves_along_row:
                return self.tensor.read(starts, length)
            return np.broadcast_to(self.tensor.read(starts[:1] * 0, 1), (len(starts), length))
        # Cut the runs into pieces that each lie within one row.
        rest = starts // self.row
        in_row, piece = starts - rest * self.row, length
        if in_row.max() + length > self.row:
            piece = gcd(self.row, length, int(np.gcd.reduce(in_row)))
            positions = (starts[:, None] + np.arange(0, length, piece)).ravel()
            rest = positions // self.row
            in_row = positions - rest * self.row
        source = in_row if self.moves_along_row else np.zeros_like(in_row)
        stride = self.row if self.moves_along_row else 1
        for out_size, own_size in self.outer_axes:
            above = rest // out_size
            if own_size > 1:
                source += (rest - above * out_size) * stride
                stride *= own_size
            rest = above
        pieces = self.tensor.read(source, piece if self.moves_along_row else 1)
        return np.broadcast_to(pieces, (len(source), piece)).reshape(len(starts), length)
