"""Writes what the host program reads: the chip, and a case's tensors and attributes."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tilecalc.errors import InputError, quoted
from tilecalc.native.source.definition import Attribute, AttributeValue, Definition, DtypeRow, HostTensor
from tilecalc.native.source.type_codes import FORMAT_CODES, TOOLKIT_DTYPES
from tilecalc.rules.target import Sections

Tensors = Sequence[Sequence[HostTensor]]
_PACKED_AS = {"bool": "?", "int": "q", "float": "f"}
_EMPTY_VALUES: dict[str, AttributeValue] = {"bool": False, "int": 0, "float": 0.0, "string": ""}


def word(data: bytes | str) -> str:
    return "x" + (data.encode(errors="surrogateescape") if isinstance(data, str) else data).hex()


def platform_words(sections: Sections) -> list[str]:
    values = [f"{name} {key} {word(str(value))}" for name, keys in sections.items() for key, value in keys.items()]
    return [str(len(values)), *values]


def case_words(
    definition: Definition, row: DtypeRow, inputs: Tensors, outputs: Tensors, attributes: Mapping[str, AttributeValue]
) -> list[str]:
    words = [*_tensors(inputs, row.inputs, row.input_formats), *_tensors(outputs, row.outputs, row.output_formats)]
    words.append(len(definition.attributes))
    words += [_attribute(each, attributes.get(each.name, each.default)) for each in definition.attributes]
    return list(map(str, words))


def _tensors(ports: Tensors, dtypes: Sequence[str], formats: Sequence[str]) -> Iterator[object]:
    yield len(ports)
    for tensors, dtype, layout in zip(ports, dtypes, formats, strict=True):
        yield len(tensors)
        for tensor in tensors:
            yield from (TOOLKIT_DTYPES[dtype].code, FORMAT_CODES[layout])
            yield from (-1,) if tensor.shape is None else (len(tensor.shape), *tensor.shape)
            yield 0 if tensor.data is None else f"1 {word(tensor.data)}"


def _attribute(attribute: Attribute, value: AttributeValue | None) -> str:
    if value is None and attribute.required:
        raise InputError(f"The attribute {attribute.name} has no default, so it must be given.")
    try:
        return _packed(attribute.kind, _EMPTY_VALUES.get(attribute.kind, []) if value is None else value)
    except (struct.error, TypeError, OverflowError):
        kind = attribute.kind.replace("_", " of ")
        raise InputError(
            f"The attribute {attribute.name} is of type {kind}, which cannot hold {quoted(value)}."
        ) from None


def _packed(kind: str, value: Any) -> str:
    element = kind.removeprefix("list_")
    if kind == "string":
        return f"value {word(str.encode(value, errors='surrogateescape'))}"
    if kind == element:
        return f"value {word(struct.pack('<' + _PACKED_AS[kind], value))}"
    if element in _PACKED_AS:
        return f"list {len(value)} {word(struct.pack(f'<{len(value)}{_PACKED_AS[element]}', *value))}"
    return " ".join([f"lists {len(value)}", *(_packed(element, each) for each in value)])
