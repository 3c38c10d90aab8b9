"""The keys of a launch for a call whose tensors and values have their places."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil, floor, inf, prod
from typing import Any, NamedTuple

from tilecalc.errors import InputError
from tilecalc.native.launch.attributes import typed_attributes
from tilecalc.native.source.definition import INDEX_DTYPES, Attribute, Definition, DtypeRow, Port
from tilecalc.spec.dtypes import TENSOR_DTYPES, DType
from tilecalc.spec.launch import attribute_text
from tilecalc.spec.tensors import DataList, DataRange, Tensor
from tilecalc.suites.shipped.placing import Placer
from tilecalc.suites.shipped.written import ApiCall, KernelCall, WrittenTensor

# A longer list of indices is given as its range.
_MOST_LISTED = 256


class Matched(NamedTuple):
    # inputs, results, attrs and data; and row, where a format selects one.
    keys: dict[str, Any]
    # Of the inputs that have no `data`.
    ranges: dict[str, DataRange]
    # The attributes and inputs to which the file gives a value that could not be read.
    unknown: list[str]
    # Whether the OpDef has a row with the dtypes of the file's inputs. If not, the keys have no dtypes.
    has_dtypes: bool
    # No place rests on a guess, and all that the file gives has one.
    is_certain: bool


class KeyMaker:
    def __init__(self, definition: Definition) -> None:
        self._definition, self._placer = definition, Placer(definition)
        self._rows = [(*row.inputs, *row.outputs) for row in definition.rows]
        self._rows_by_dtypes: dict[tuple[tuple[int, str], ...], tuple[str, ...] | None] = {}
        self._attribute_texts: dict[tuple[str, str], str | None] = {}

    def match(self, call: KernelCall | ApiCall) -> Matched:
        definition, placed = self._definition, self._placer.place(call)
        inputs = [placed.inputs.get(port.name, ()) for port in definition.inputs]
        outputs = [placed.outputs.get(port.name, ()) for port in definition.outputs]
        whole_row = self._row([*inputs, *outputs])
        row = whole_row or self._row(inputs)
        attrs = {
            each.name: self._text(each, placed.attrs[each.name])
            for each in definition.attributes
            if each.name in placed.attrs
        }
        data: dict[str, DataList | DataRange] = {}
        ranges: dict[str, DataRange] = {}
        for at, (port, tensors) in enumerate(zip(definition.inputs, inputs, strict=True)):
            dtypes = row or next(iter(self._rows), ())
            values = _fitted(tensors, TENSOR_DTYPES.get(dtypes[at])) if dtypes else None
            if values and self._is_setting(at, port, tensors, dtypes):
                data[port.name] = values if port.value_dependent else _short(values)
            elif values and (span := _span(values)).lowest < span.highest:
                ranges[port.name] = span
        keys: dict[str, Any] = {
            "inputs": list(_tensors(definition.inputs, inputs, bool(row))),
            "results": list(_tensors(definition.outputs, outputs, bool(whole_row))),
            "attrs": {name: text for name, text in attrs.items() if text is not None},
            "data": data,
        }
        if row and isinstance(call, KernelCall):
            keys |= row_of_format(definition, keys, call.format)
        unknown = [*placed.unknown, *(name for name, text in attrs.items() if text is None)]
        return Matched(keys, ranges, unknown, bool(row), placed.is_certain)

    def _row(self, ports: Sequence[Sequence[WrittenTensor]]) -> tuple[str, ...] | None:
        wanted = tuple((at, each.dtype.name) for at, tensors in enumerate(ports) for each in tensors if each.dtype)
        if wanted not in self._rows_by_dtypes:
            fitting = (row for row in self._rows if all(row[at] == name for at, name in wanted))
            self._rows_by_dtypes[wanted] = next(fitting, None)
        return self._rows_by_dtypes[wanted]

    def _is_setting(self, at: int, port: Port, tensors: Sequence[WrittenTensor], row: tuple[str, ...]) -> bool:
        """Whether the input holds a scalar, indices or lengths, where other values may not be valid."""
        if port.value_dependent or (at > 0 and tensors[0].dtype is None and port.presence != "dynamic"):
            return True
        is_always_index = all(each[at] in INDEX_DTYPES for each in self._rows)
        # Not so in an operator whose tensors all have one dtype, such as a bitwise one.
        stands_out = is_always_index and any(len(set(each)) > 1 for each in self._rows)
        return stands_out or (row[at] in INDEX_DTYPES and row[at] != row[0])

    def _text(self, attribute: Attribute, value: Any) -> str | None:
        """None if the value is not of the attribute's type."""
        key = attribute.name, repr(value)
        if key not in self._attribute_texts:
            text: str | None = attribute_text(_converted(attribute, value))
            try:
                typed_attributes([attribute], {attribute.name: str(text)})
            except InputError:
                text = None
            self._attribute_texts[key] = text
        return self._attribute_texts[key]


def row_of_format(definition: Definition, keys: Mapping[str, Any], first_format: str) -> dict[str, int]:
    """The key `row`, if one has these tensors' dtypes and this format. The same shape means other axes in NHWC."""
    if first_format in ("", "ND"):
        return {}
    rows = enumerate(definition.rows)
    fitting = (at for at, row in rows if row.input_formats[:1] == (first_format,) and has_dtypes(definition, row, keys))
    return next(({"row": at} for at in fitting), {})


def has_dtypes(definition: Definition, row: DtypeRow, keys: Mapping[str, Any]) -> bool:
    """Whether the row has the dtypes of a launch's named tensors."""
    for side, ports, dtypes in (
        ("inputs", definition.inputs, row.inputs),
        ("results", definition.outputs, row.outputs),
    ):
        by_name = {port.name: dtype for port, dtype in zip(ports, dtypes, strict=True)}
        if any(each.dtype and each.name and by_name[each.name] != each.dtype.name for each in keys.get(side, ())):
            return False
    return True


def _converted(attribute: Attribute, value: Any) -> Any:
    def member(given: Any) -> Any:
        if isinstance(given, list | tuple):
            return list(map(member, given))
        if isinstance(given, DataRange):
            # Any value of the range will do.
            usual = attribute.default if isinstance(attribute.default, int | float) else 1
            given = min(max(usual, given.lowest), given.highest)
        if not isinstance(given, int | float) or attribute.kind.endswith("string"):
            return given
        if attribute.kind.endswith("bool"):
            return bool(given)
        return int(given) if attribute.kind.endswith("int") and given % 1 == 0 else +given

    converted, is_list = member(value), attribute.kind.startswith("list")
    if is_list != isinstance(converted, list) and not isinstance(converted, str):
        return [converted] if is_list else converted[0] if len(converted) == 1 else converted
    return converted


def _tensors(ports: Sequence[Port], groups: Sequence[Sequence[WrittenTensor]], has_dtypes: bool) -> Iterator[Tensor]:
    for port, tensors in zip(ports, groups, strict=True):
        yield from (Tensor(port.name, each.shape, each.dtype if has_dtypes else None) for each in tensors)


def _span(values: DataList | DataRange) -> DataRange:
    return values if isinstance(values, DataRange) else DataRange(min(values.values), max(values.values))


def _short(values: DataList | DataRange) -> DataList | DataRange:
    return _span(values) if isinstance(values, DataList) and len(values.values) > _MOST_LISTED else values


def _fitted(tensors: Sequence[WrittenTensor], dtype: DType | None) -> DataList | DataRange | None:
    """The values of a port, as far as its dtype can hold them."""
    if not tensors or dtype is None or (values := tensors[0].values) is None or 0 in tensors[0].shape:
        return None
    listed = values.values if isinstance(values, DataList) else (values.lowest, values.highest)
    if not all(-inf < each < inf for each in listed):
        return None
    if isinstance(values, DataList) and (len(tensors) > 1 or len(listed) not in (1, prod(tensors[0].shape))):
        values = _span(values)
    if dtype.kind in ("float", "complex"):
        return values
    held = dtype.values
    if isinstance(values, DataList):
        whole = tuple(map(int, listed))
        return DataList(whole) if min(whole) in held and max(whole) in held else None
    lowest, highest = max(ceil(values.lowest), held.start), min(floor(values.highest), held.stop - 1)
    return DataRange(lowest, highest) if lowest <= highest else None
