"""Where the fields of a C++ type lie, so that its bytes can be shown and made by name."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tilecalc.errors import InputError, quoted

_STRUCT_CODES = {"bool": "?", "float16": "e", "float32": "f", "float64": "d"}
_STRUCT_CODES |= {f"int{8 << rank}": code for rank, code in enumerate("bhiq")}
_STRUCT_CODES |= {f"uint{8 << rank}": code for rank, code in enumerate("BHIQ")}


class StructMember(NamedTuple):
    name: str
    offset_bytes: int
    layout: "TypeLayout"


@dataclass(frozen=True)
class TypeLayout:
    """A scalar if it has a dtype, an array if it has an element, and otherwise a struct."""

    size_bytes: int
    dtype: str | None = None
    element: "TypeLayout | None" = None
    members: tuple[StructMember, ...] = ()
    # A struct's name.
    name: str = ""

    def decode(self, data: bytes) -> Any:
        """A number, a list or a dict. Bytes that are missing at the end count as zeros."""
        data = data[: self.size_bytes].ljust(self.size_bytes, b"\0")
        if self.dtype:
            return struct.unpack("<" + _STRUCT_CODES[self.dtype], data)[0]
        if self.element:
            step = max(self.element.size_bytes, 1)
            return [self.element.decode(data[at : at + step]) for at in range(0, self.size_bytes, step)]
        return {member.name: member.layout.decode(data[member.offset_bytes :]) for member in self.members}

    def encode(self, value: Any, name: str = "the value") -> bytes:
        if self.dtype:
            try:
                return struct.pack("<" + _STRUCT_CODES[self.dtype], value)
            except (struct.error, OverflowError):
                raise InputError(f"{name} is {self.dtype}, which cannot hold {quoted(value)}.") from None
        if self.element:
            length = self.size_bytes // max(self.element.size_bytes, 1)
            if not isinstance(value, Sequence) or isinstance(value, str) or len(value) > length:
                raise InputError(f"{name} takes a list of at most {length} values, not {quoted(value)}.")
            return b"".join(self.element.encode(each, name) for each in value).ljust(self.size_bytes, b"\0")
        missing = [each.name for each in self.members if not isinstance(value, Mapping) or each.name not in value]
        if missing:
            raise InputError(f"{self.name or name} needs a value for {', '.join(missing)}.")
        data = bytearray(self.size_bytes)
        for field, offset, layout in self.members:
            data[offset : offset + layout.size_bytes] = layout.encode(value[field], field)
        return bytes(data)


def scalar(kind: str, size_bytes: int) -> TypeLayout:
    """`kind` is numpy's letter. A width that has no dtype is shown as its bytes."""
    dtype = "bool" if kind == "b" else {"f": "float", "i": "int", "u": "uint"}[kind] + str(8 * size_bytes)
    return TypeLayout(size_bytes, dtype) if dtype in _STRUCT_CODES else array(TypeLayout(1, "uint8"), size_bytes)


def array(element: TypeLayout, length: int) -> TypeLayout:
    return TypeLayout(element.size_bytes * length, element=element)
