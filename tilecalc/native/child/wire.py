"""The one grammar between Python and C++: a record is a line of JSON, with its fields as a list.

Records are NamedTuples. headers.py writes the same records as C++ structs, which child/wire.h reads and writes.
"""

import json
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache, partial
from pathlib import Path
from types import UnionType
from typing import Any, NewType, TypeVar, Union, get_args, get_origin, get_type_hints

from tilecalc.native.child.shared_bytes import SharedBytes

# A plain int is signed.
Unsigned = NewType("Unsigned", int)
# A set of numbers, of any size. Only answers have one.
Bits = NewType("Bits", int)

_Record = TypeVar("_Record")
_Convert = Callable[[Any], Any]


def encode(record: object) -> tuple[bytes, list[int]]:
    """The line, and the descriptors that go with it. A SharedBytes is written as its place among those."""
    descriptors: list[int] = []

    def plain(value: object) -> object:
        if isinstance(value, SharedBytes):
            descriptors.append(value.descriptor)
            return len(descriptors) - 1
        if isinstance(value, bytes):
            return value.hex()
        if isinstance(value, Path):
            return str(value)
        raise TypeError(value)

    text = json.dumps(record, ensure_ascii=False, check_circular=False, separators=(",", ":"), default=plain)
    return text.encode(errors="surrogateescape") + b"\n", descriptors


def decode(kind: type[_Record], line: bytes) -> _Record:
    """Raises ValueError if the line is not whole."""
    hashable: Any = kind
    record: _Record = _record_converter(hashable)(json.loads(line.decode(errors="surrogateescape")))
    return record


def is_record(kind: Any) -> bool:
    return hasattr(kind, "_fields")


def is_enum(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Enum)


def without_none(kind: Any) -> Any:
    """The T of `T | None`, or else None."""
    return get_args(kind)[0] if get_origin(kind) in (Union, UnionType) else None


@cache
def _record_converter(kind: Any) -> _Convert:
    make = partial(tuple.__new__, kind)
    # A record may hold others of its own kind.
    converters = enumerate(_converter(each, kind) for each in get_type_hints(kind).values())
    needed = [(at, convert) for at, convert in converters if convert]

    def converted(fields: list[Any]) -> Any:
        for at, convert in needed:
            fields[at] = convert(fields[at])
        return make(fields)

    return converted if needed else make


def _converter(kind: Any, owner: Any) -> _Convert | None:
    """None where JSON gives the value as it is."""
    if kind is owner:
        return lambda fields: _record_converter(kind)(fields)
    if is_record(kind):
        return _record_converter(kind)
    origin = get_origin(kind)
    inner = without_none(kind) or (get_args(kind)[origin is Mapping] if origin in (tuple, Mapping) else None)
    if inner:
        convert = _converter(inner, owner)
        if convert is None:
            return tuple if origin is tuple else None
        if origin is tuple:
            return lambda values: tuple(map(convert, values))
        if origin is Mapping:
            return lambda values: {name: convert(value) for name, value in values.items()}
        return lambda value: None if value is None else convert(value)
    if kind is Bits:
        return lambda digits: int.from_bytes(bytes.fromhex(digits), "little")
    return bytes.fromhex if kind is bytes else kind if is_enum(kind) else None
