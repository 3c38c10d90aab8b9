"""Shapes and values that name dimensions, as in x=Mx2N and indices=0..M-1."""

import re
from collections.abc import Iterable, Mapping
from math import prod
from typing import NamedTuple

from tilecalc.limits import MAX_WRITTEN_RANK
from tilecalc.spec.dtypes import DType
from tilecalc.spec.shapes import format_shape, parse_shape, split_axes
from tilecalc.spec.tensors import Tensor, split_tensor, tensor_text

# X separates axes, so it cannot be part of a name.
DIMENSION_NAME = re.compile(r"[A-WYZ][A-WYZ0-9_]*")
_DIM = re.compile(rf"([1-9]\d{{0,17}})?({DIMENSION_NAME.pattern})([+-]\d{{1,18}})?")
_DIM_IN_TEXT = re.compile(rf"(?<![\w/]){_DIM.pattern}(?![\w/]|\.[a-z])")

Sizes = Mapping[str, int]

# Someone who writes 4K or 2M may mean a number.
SIZE_LETTERS = ("K", "M", "G")


class Dim(NamedTuple):
    """An axis or a number that follows a named dimension."""

    name: str
    times: int = 1
    plus: int = 0

    def __str__(self) -> str:
        return f"{self.times if self.times > 1 else ''}{self.name}{f'{self.plus:+}' if self.plus else ''}"


Axis = int | Dim
Axes = tuple[Axis, ...]


def length_of(axis: Axis, sizes: Sizes) -> int:
    return axis if isinstance(axis, int) else axis.times * sizes[axis.name] + axis.plus


def largest_axes(shapes: Iterable[Axes], sizes: Sizes) -> Axes:
    return max(shapes, key=lambda axes: prod(length_of(axis, sizes) for axis in axes), default=())


def scaled(axis: Axis, times: int, plus: int = 0) -> Axis:
    return (
        axis * times + plus if isinstance(axis, int) else Dim(axis.name, axis.times * times, axis.plus * times + plus)
    )


def _dim(match: re.Match[str]) -> Dim:
    return Dim(match[2], int(match[1] or 1), int(match[3] or 0))


def dims_in(text: str) -> list[Dim]:
    return list(map(_dim, _DIM_IN_TEXT.finditer(text)))


def with_axes(text: str, axes: Mapping[str, Axis]) -> str:
    """Puts these in place of the names in a value."""

    def replaced(match: re.Match[str]) -> str:
        dim = _dim(match)
        return str(scaled(axes[dim.name], dim.times, dim.plus)) if dim.name in axes else match[0]

    return _DIM_IN_TEXT.sub(replaced, text)


class TensorFamily(NamedTuple):
    """A tensor whose axes may be named dimensions."""

    name: str | None
    axes: Axes
    dtype: DType | None = None
    is_inout: bool = False

    def sized(self, sizes: Sizes) -> Tensor:
        return Tensor(self.name, tuple([length_of(axis, sizes) for axis in self.axes]), self.dtype, self.is_inout)

    def __str__(self) -> str:
        return tensor_text(self.name, format_shape(self.axes), self.dtype)


def parse_axes(text: str) -> Axes:
    words = [word.strip() for word in split_axes(text)]
    matches = list(map(_DIM.fullmatch, words))
    if len(words) > MAX_WRITTEN_RANK or not any(matches):
        return parse_shape(text)
    return tuple(_dim(match) if match else parse_shape([word])[0] for word, match in zip(words, matches, strict=True))


def parse_tensor_family(text: str) -> TensorFamily:
    name, shape, dtype, is_inout = split_tensor(text)
    return TensorFamily(name, parse_axes(shape), dtype, is_inout)
