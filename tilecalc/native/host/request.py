"""A case's tensors and attributes as the host program takes them, and an attribute's default as it gives it."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

from tilecalc.errors import InputError, quoted
from tilecalc.native.child.host_records import HostCase, HostOperand, Packed
from tilecalc.native.source.definition import Attribute, AttributeValue, Definition, DtypeRow, HostTensor
from tilecalc.native.source.type_codes import FORMAT_CODES, TOOLKIT_DTYPES

Tensors = Sequence[Sequence[HostTensor]]
_PACKED_AS = {"bool": "?", "int": "q", "float": "f"}
_EMPTY_VALUES: dict[str, AttributeValue] = {"bool": False, "int": 0, "float": 0.0, "string": ""}


def host_case(
    definition: Definition,
    row: DtypeRow,
    inputs: Tensors,
    outputs: Tensors,
    attributes: Mapping[str, AttributeValue],
    keeps_gaps: bool = False,
) -> HostCase:
    """With `keeps_gaps`, the inputs after one that is left out keep their index."""
    operands = _operands(inputs, row.inputs, row.input_formats)
    for at in gaps_in(definition, inputs) if keeps_gaps else ():
        operands[at] = [HostOperand(TOOLKIT_DTYPES["undefined"].code, FORMAT_CODES["ND"], None, None)]
    return HostCase(
        operands,
        _operands(outputs, row.outputs, row.output_formats),
        [_attribute(each, attributes.get(each.name, each.default)) for each in definition.attributes],
    )


def gaps_in(definition: Definition, inputs: Tensors) -> list[int]:
    """The optional inputs that are left out before one that is given."""
    optional = (at for at, port in enumerate(definition.inputs) if port.presence == "optional")
    return [at for at in optional if not inputs[at] and any(inputs[at:])]


def _operands(ports: Tensors, dtypes: Sequence[str], formats: Sequence[str]) -> list[list[HostOperand]]:
    return [
        [HostOperand(TOOLKIT_DTYPES[dtype].code, FORMAT_CODES[layout], each.shape, each.data) for each in tensors]
        for tensors, dtype, layout in zip(ports, dtypes, formats, strict=True)
    ]


def _attribute(attribute: Attribute, value: AttributeValue | None) -> Packed:
    if value is None and attribute.required:
        raise InputError(f"The attribute {attribute.name} has no default, so it must be given.")
    try:
        return _packed(attribute.kind, _EMPTY_VALUES.get(attribute.kind, []) if value is None else value)
    except (struct.error, TypeError, OverflowError):
        kind = attribute.kind.replace("_", " of ")
        raise InputError(
            f"The attribute {attribute.name} is of type {kind}, which cannot hold {quoted(value)}."
        ) from None


def _packed(kind: str, value: Any) -> Packed:
    element = kind.removeprefix("list_")
    if kind == "string":
        return Packed(str.encode(value, errors="surrogateescape"))
    if kind == element:
        return Packed(struct.pack("<" + _PACKED_AS[kind], value))
    if element in _PACKED_AS:
        return Packed(struct.pack(f"<{len(value)}{_PACKED_AS[element]}", *value), len(value))
    return Packed(b"", len(value), tuple(_packed(element, each) for each in value))


def unpacked(kind: str, value: Packed) -> Any:
    element = kind.removeprefix("list_")
    if kind == "string":
        return value.data.decode(errors="replace")
    if element not in _PACKED_AS:
        return [unpacked(element, row) for row in value.rows]
    numbers = [number for (number,) in struct.iter_unpack("<" + _PACKED_AS[element], value.data)]
    return numbers[0] if kind == element else numbers
