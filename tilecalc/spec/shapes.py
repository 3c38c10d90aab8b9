"""Shapes: their spellings, numpy's broadcast rule, and axis merging."""

import re
from collections.abc import Iterable, Sequence
from math import prod

from tilecalc.errors import quoted
from tilecalc.limits import MAX_WRITTEN_RANK
from tilecalc.spec.numbers import parse_integer

Shape = tuple[int, ...]

# A Chinese input method types the full-width forms.
PLAIN_PUNCTUATION = str.maketrans("，（）［］", ",()[]")
BRACKETS = ("()", "[]", "{}")
_SEPARATOR = re.compile("[xX×*,]")
_AXIS = re.compile(r"-?[0-9]{1,39}")


def parse_shape(value: object) -> Shape:
    if isinstance(value, str):
        axes: Sequence[object] = split_axes(value)
    elif isinstance(value, list | tuple):
        axes = value
    else:
        axes = [value]
    if len(axes) > MAX_WRITTEN_RANK:
        raise ValueError(f"the shape has more axes than the limit of {MAX_WRITTEN_RANK}.")
    shape = tuple([_parse_axis(axis, value) for axis in axes])
    if shape and min(shape) < 0:
        raise ValueError(f"{quoted(value)} has a negative axis. Give a real size, or cover dynamic shapes with sweep.")
    return shape


def split_axes(written: str) -> list[str]:
    text = written.translate(PLAIN_PUNCTUATION).strip()
    if text.lower() == "scalar":
        return []
    if text.startswith("torch.Size(") and text.endswith(")"):
        text = text.removeprefix("torch.Size(")[:-1]
    if text[:1] + text[-1:] in BRACKETS:
        text = text[1:-1].strip()
        if not text:
            return []
        text = text.removesuffix(",")
    return _SEPARATOR.split(text, maxsplit=MAX_WRITTEN_RANK)


def _parse_axis(axis: object, written: object) -> int:
    if isinstance(axis, str):
        digits = axis.strip()
        if _AXIS.fullmatch(digits):
            if digits[0] == "0" and len(digits) > 1:
                raise ValueError(
                    f"{quoted(written)} has the part {digits}, with a leading zero. A comma always separates axes, so "
                    "write numbers without one: 1024, or 1x24."
                )
            return int(digits)
    else:
        try:
            return parse_integer(axis)
        except ValueError:
            pass
    raise ValueError(f"{quoted(written)} is not a shape. Write it like 32x8, or scalar.")


def format_shape(shape: Iterable[object]) -> str:
    """Its axes may be named."""
    return "x".join(map(str, shape)) or "scalar"


def left_padded(shapes: Sequence[Shape]) -> list[Shape]:
    rank = max(map(len, shapes))
    return [(1,) * (rank - len(shape)) + shape for shape in shapes]


def broadcast_shape(shapes: Sequence[Shape]) -> Shape:
    result = []
    columns = list(zip(*left_padded(shapes), strict=True))
    for axis, column in enumerate(columns, -len(columns)):
        sizes = set(column)
        sizes.discard(1)
        if len(sizes) > 1:
            first, second, *_ = sorted(sizes)
            raise ValueError(
                f"the shapes {' and '.join(map(format_shape, shapes))} do not broadcast: axis {axis} is {first} in "
                f"one and {second} in another. Counted from the right, sizes must be equal or 1."
            )
        result.append(sizes.pop() if sizes else 1)
    return tuple(result)


def merge_axes(shapes: Sequence[Shape]) -> tuple[Shape, list[tuple[bool, ...]]]:
    """The output's fewest axes, and for each input which of them it has (False where it is broadcast)."""
    dims: list[int] = []
    patterns: list[list[bool]] = []
    for column in zip(*left_padded(shapes), strict=True):
        pattern = [size != 1 for size in column]
        if not any(pattern):
            continue
        size = column[pattern.index(True)]
        if patterns and patterns[-1] == pattern:
            dims[-1] *= size
        else:
            dims.append(size)
            patterns.append(pattern)
    if not dims:
        return (1,), [(True,)] * len(shapes)
    return tuple(dims), list(zip(*patterns, strict=True))


def coordinates(index: int, shape: Shape) -> list[int]:
    """Where a flat index lies. The first axis is unbounded, so an index past the end has a place too."""
    place: list[int] = []
    for size in reversed(shape[1:]):
        index, position = divmod(index, size or 1)
        place.append(position)
    return [index, *reversed(place)]


def largest_shape(shapes: Iterable[Shape]) -> Shape:
    """The first of those with the most elements."""
    return max(shapes, key=prod, default=())
