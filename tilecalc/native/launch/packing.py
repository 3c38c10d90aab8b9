"""A launcher's numbers and dicts as the bytes of the kernel's own types."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tilecalc.errors import InputError, quoted, suggestion
from tilecalc.native.launch.arrays import converted
from tilecalc.native.launch.launcher import LauncherError, TensorFacts, UnfitNumber, whole_number
from tilecalc.spec.dtypes import DTYPES
from tilecalc.spec.type_layouts import TypeLayout

_ADDRESS = "uint64"


def packed(layout: TypeLayout, value: Any, name: str) -> bytes:
    """Raises UnfitNumber, or LauncherError if the value has another structure than the type."""
    if layout.dtype == _ADDRESS and (value is None or isinstance(value, TensorFacts)):
        return bytes(layout.size_bytes)
    if layout.dtype or layout.name.startswith("Float16<"):
        return _number(layout, value, name)
    if layout.element:
        length = layout.size_bytes // max(layout.element.size_bytes, 1)
        if isinstance(value, str | Mapping) or not hasattr(value, "__len__"):
            raise LauncherError(f"it gives {quoted(value)} for {name}, which takes a list.")
        if len(value) > length:
            raise UnfitNumber(f"{len(value):,} values for {name}, which holds {length:,}")
        entries = (packed(layout.element, each, f"{name}[{at}]") for at, each in enumerate(value))
        return b"".join(entries).ljust(layout.size_bytes, b"\0")
    _require_fields(layout, value, name)
    data = bytearray(layout.size_bytes)
    for field, offset, member in layout.members:
        data[offset : offset + member.size_bytes] = packed(member, value[field], f"{name}.{field}")
    return bytes(data)


def addresses(layout: TypeLayout, value: Any, start: int = 0) -> Iterator[tuple[int, str]]:
    """The first byte and the tensor's name for each field that points to one. `packed` leaves zeros there."""
    if isinstance(value, TensorFacts):
        yield start, value.name
    elif layout.element and isinstance(value, list | tuple):
        for at, each in enumerate(value):
            yield from addresses(layout.element, each, start + at * layout.element.size_bytes)
    elif isinstance(value, Mapping):
        for field, offset, member in layout.members:
            yield from addresses(member, value[field], start + offset)


def _number(layout: TypeLayout, value: Any, name: str) -> bytes:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if layout.dtype and not layout.dtype.startswith("float"):
        value = whole_number(value, name)
    elif isinstance(value, str) or not hasattr(value, "__float__"):
        raise LauncherError(f"it gives {quoted(value)} for {name}, which takes a number.")
    if not layout.dtype:
        return converted(np.array([float(value)], np.float32), DTYPES["bfloat16"]).tobytes()
    try:
        return layout.encode(value)
    except InputError:
        shown = f"{value:,}" if isinstance(value, int) and value.bit_length() <= 128 else quoted(value)
        raise UnfitNumber(f"{shown} for {name}, which is {layout.dtype} and cannot hold it") from None


def _require_fields(layout: TypeLayout, value: Any, name: str) -> None:
    fields = [each.name for each in layout.members]
    if not isinstance(value, Mapping):
        raise LauncherError(f"it gives {quoted(value)} for {name}, which takes a dict with {', '.join(fields)}.")
    for key in value:
        if key not in fields:
            hint = suggestion(key, fields) or f" Its fields are {', '.join(fields)}."
            raise LauncherError(f"{layout.name or name} has no field {quoted(key)}.{hint}")
    if missing := [each for each in fields if each not in value]:
        raise LauncherError(f"it gives no value for {', '.join(missing)} of {layout.name or name}.")
