"""An operator's tensors as users write them: [NAME=]SHAPE[:DTYPE], and the values that --data gives them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from tilecalc.errors import quoted
from tilecalc.spec.dtypes import DType, parse_tensor_dtype
from tilecalc.spec.entries import as_list
from tilecalc.spec.numbers import parse_integer
from tilecalc.spec.shapes import BRACKETS, PLAIN_PUNCTUATION, Shape, format_shape, parse_shape

NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# It marks an in-out that stands among the inputs, where its place says which tensor it is.
INOUT_MARK = "inout "
_MAX_LISTED_VALUES = 100_000


class Tensor(NamedTuple):
    """A name or a dtype that is None is taken from the operator's definition."""

    name: str | None
    shape: Shape
    dtype: DType | None
    # An input that the kernel updates, and that so is an output too.
    is_inout: bool = False

    def __str__(self) -> str:
        return tensor_text(self.name, format_shape(self.shape), self.dtype)


def tensor_text(name: str | None, shape: str, dtype: DType | None) -> str:
    return f"{f'{name}=' if name else ''}{shape}{f':{dtype}' if dtype else ''}"


def split_tensor(text: str) -> tuple[str | None, str, DType | None, bool]:
    name, equals, rest = text.removeprefix(INOUT_MARK).rpartition("=")
    if equals and not NAME.fullmatch(name.strip()):
        raise ValueError(f"{quoted(name)} is not a tensor's name. Write it like x=32x8:float16.")
    shape, colon, dtype = rest.partition(":")
    return name.strip() or None, shape, parse_tensor_dtype(dtype) if colon else None, text.startswith(INOUT_MARK)


class _Written(Protocol):
    @property
    def name(self) -> str | None: ...

    @property
    def is_inout(self) -> bool: ...


def input_keys(tensors: Sequence[_Written]) -> dict[str, list[str]]:
    """The keys `inputs` and `inouts` that give these again. Those without a name must keep their order."""
    is_mixed = len({each.is_inout for each in tensors if not each.name}) > 1
    inputs = [INOUT_MARK * each.is_inout + str(each) for each in tensors if is_mixed or not each.is_inout]
    inouts = [str(each) for each in tensors if each.is_inout and not is_mixed]
    return {key: texts for key, texts in (("inputs", inputs), ("inouts", inouts)) if texts}


def parse_tensor(value: object) -> Tensor:
    if isinstance(value, Tensor):
        return value
    if isinstance(value, str):
        name, shape, dtype, is_inout = split_tensor(value)
        return Tensor(name, parse_shape(shape), dtype, is_inout)
    return Tensor(None, parse_shape(value), None)


Number = int | float


@dataclass(frozen=True)
class DataRange:
    """Random values from `lowest` to `highest`, both included. Either may be infinite."""

    lowest: Number
    highest: Number
    # Values that are mixed in, such as NaN.
    also: tuple[Number, ...] = ()

    def __str__(self) -> str:
        return ",".join([f"{self.lowest}..{self.highest}", *map(str, self.also)])


class SpecialRange(DataRange):
    """A range that a sweep has chosen to break things. Unlike the user's, it may be outside an operator's domain."""


@dataclass(frozen=True)
class DataList:
    """Every element, flat; or one value for all."""

    values: tuple[Number, ...]

    def __str__(self) -> str:
        return ",".join(map(str, self.values))


@dataclass(frozen=True)
class DataFile:
    path: Path

    def __str__(self) -> str:
        return str(self.path)


@dataclass(frozen=True, eq=False)
class DataArray:
    """A numpy array, from the Python API."""

    array: Any

    def __str__(self) -> str:
        return "ARRAY.npy"


Data = DataRange | DataList | DataFile | DataArray


def parse_value(value: object) -> Number:
    if isinstance(value, int | float):
        return +value
    text = str(value).strip().lower()
    if text in ("true", "false"):
        return int(text == "true")
    try:
        return parse_integer(text)
    except ValueError:
        pass
    try:
        # C's suffix, so that a value can be pasted from source.
        return float(re.sub(r"(?<=[\d.])f$", "", text))
    except ValueError:
        raise ValueError(f"{quoted(value)} is not a number.") from None


def split_list(text: str) -> list[str]:
    """The entries of 1,2,3 or [1, 2, 3]."""
    text = text.translate(PLAIN_PUNCTUATION).strip()
    if text[:1] + text[-1:] in BRACKETS:
        text = text[1:-1].strip()
    return [entry.strip() for entry in text.removesuffix(",").split(",")] if text else []


def _parse_range(text: str) -> DataRange | DataList:
    entries = split_list(text)
    ranges = [tuple(map(parse_value, entry.split("..", 1))) for entry in entries if ".." in entry]
    also = tuple(parse_value(entry) for entry in entries if ".." not in entry)
    lowest, highest = ranges[0]
    if len(ranges) == 1 and not also and lowest != lowest and highest != highest:
        return DataList((math.nan,))
    if len(ranges) > 1 or not lowest <= highest:
        raise ValueError(
            f"{quoted(text)} is not a range. Write two numbers, the lower first, like 0..9 or -inf..inf. Single values "
            "may follow, as in -1..1,nan."
        )
    return DataRange(lowest, highest, also)


def parse_data(value: object) -> Data:
    if isinstance(value, DataRange | DataList | DataFile | DataArray):
        return value
    if isinstance(value, Path) or (isinstance(value, str) and value.strip().lower().endswith(".npy")):
        return DataFile(Path(str(value).strip()))
    if hasattr(value, "__array_interface__"):
        return DataArray(value)
    if isinstance(value, str) and ".." in value:
        return _parse_range(value)
    entries = split_list(value) if isinstance(value, str) else as_list(value)
    if len(entries) > _MAX_LISTED_VALUES:
        raise ValueError(f"{len(entries):,} values are past the limit of {_MAX_LISTED_VALUES:,}. Use a .npy file.")
    try:
        return DataList(tuple(map(parse_value, entries)))
    except ValueError as error:
        raise ValueError(f"{error} Give a range like 0..9, values like 1,2,3, or a .npy file.") from None
