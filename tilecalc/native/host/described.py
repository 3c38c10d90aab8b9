"""Turns what the host program reports about an OpDef into a Definition."""

import itertools
import struct
from collections.abc import Sequence
from typing import TypeVar

from tilecalc.errors import InputError
from tilecalc.native.child.host_records import Choices, DeclaredAttribute, DeclaredPort, Description, TilingMember
from tilecalc.native.host.request import unpacked
from tilecalc.native.paths import is_users_file
from tilecalc.native.source.definition import Attribute, Definition, DtypeRow, Port
from tilecalc.native.source.type_codes import DTYPE_NAMES, FORMAT_CODES, FORMAT_NAMES
from tilecalc.rules.target import Target
from tilecalc.spec.type_layouts import StructMember, TypeLayout, array, scalar

_Value = TypeVar("_Value")
_MOST_ROWS = 4096
# For a port that declares no format.
_PLAIN = Choices((FORMAT_CODES["ND"],), (), "")


def read_definition(name: str, described: Description, target: Target, chip: str) -> Definition:
    configs = {config.soc.lower(): config for config in described.configs}
    config = next((configs[soc] for soc in target.socs_for(chip, configs) if soc in configs), None)
    inputs = _with_changes(described.ports.inputs, config.inputs if config else ())
    outputs = _with_changes(described.ports.outputs, config.outputs if config else ())
    settings = config.settings if config else {}
    library_classes: set[str] = set()
    classes = tuple((each.name, _layout(each, library_classes)) for each in described.tiling_classes)
    return Definition(
        name=name,
        inputs=tuple(_port(port, index in described.read_inputs) for index, port in enumerate(inputs)),
        outputs=tuple(_port(port, False) for port in outputs),
        attributes=tuple(map(_attribute, described.attributes)),
        rows=_rows(name, inputs, outputs),
        socs=tuple(configs),
        infers_shapes=described.infers_shapes,
        kernel_file=settings.get("opFile.value", ""),
        kernel_entry=settings.get("opInterface.value", ""),
        tiling_classes=classes,
        library_classes=frozenset(library_classes),
    )


def _with_changes(ports: Sequence[DeclaredPort], changes: Sequence[DeclaredPort]) -> list[DeclaredPort]:
    """A chip's own configuration may declare a port again, or a part of it."""
    by_name = {port.name: port for port in ports}
    for change in changes:
        fields = zip(change, by_name.get(change.name, change), strict=True)
        by_name[change.name] = DeclaredPort._make(new or old for new, old in fields)
    return list(by_name.values())


def _port(port: DeclaredPort, is_read: bool) -> Port:
    return Port(
        port.name, port.presence or "required", is_read or port.value_dependent, port.shape_from_kernel, port.shape_of
    )


def _as_written(number: float) -> float:
    """The shortest decimal that is the same float32."""
    candidates = (float(f"{number:.{digits}g}") for digits in range(1, 10))
    return next(
        (each for each in candidates if abs(each) < 3.4e38 and struct.pack("f", each) == struct.pack("f", number)),
        number,
    )


def _attribute(declared: DeclaredAttribute) -> Attribute:
    kind = declared.kind or "int"
    default = unpacked(kind, declared.default_value) if declared.default_value else None
    if default is not None and kind in ("float", "list_float"):
        default = _as_written(float(default)) if kind == "float" else [_as_written(float(each)) for each in default]
    return Attribute(declared.name, kind, not declared.is_optional, default)


def _in_row(listed: Sequence[_Value], row: int) -> _Value:
    """A single value holds for every row."""
    return listed[min(row, len(listed) - 1)]


def _rows(name: str, inputs: list[DeclaredPort], outputs: list[DeclaredPort]) -> tuple[DtypeRow, ...]:
    """DataType and Format give one value per row. DataTypeList and FormatList combine with every row."""
    ports = inputs + outputs
    for port in ports:
        if not any(port.dtypes or ()):
            raise InputError(f"The OpDef of {name} gives {port.name} no DataType.")
    lengths = {port.name: len(port.dtypes.per_row) for port in ports if port.dtypes and port.dtypes.per_row}
    if len(set(lengths.values())) > 1:
        counts = ", ".join(f"{port} has {length}" for port, length in lengths.items())
        raise InputError(f"In the OpDef of {name}, each DataType must list as many dtypes as the others: {counts}.")
    # Every port's dtypes, and then every port's formats.
    columns = [each or _PLAIN for each in (*(port.dtypes for port in ports), *(port.formats for port in ports))]
    count = (
        max(lengths.values(), default=max((len(port.formats.per_row) for port in ports if port.formats), default=0))
        or 1
    )
    free = sorted((at for at, each in enumerate(columns) if each.any_of), key=lambda at: at % len(ports))
    sources = {port.name: at for at, port in enumerate(inputs)}

    def value(at: int, row: int, chosen: dict[int, int]) -> int:
        own = at % len(ports)
        if (followed := sources.get(columns[at].follows, own)) < own:
            return value(at - own + followed, row, chosen)
        return chosen.get(at, _in_row(columns[at].per_row or _PLAIN.per_row, row))

    rows = []
    combinations = itertools.product(range(count), *(columns[at].any_of for at in free))
    for row, *choices in itertools.islice(combinations, _MOST_ROWS):
        chosen = dict(zip(free, choices, strict=True))
        codes = [value(at, row, chosen) for at in range(len(columns))]
        dtypes = tuple(DTYPE_NAMES.get(code, "undefined") for code in codes[: len(ports)])
        formats = tuple(FORMAT_NAMES.get(code, "ND") for code in codes[len(ports) :])
        split = len(inputs)
        initial = tuple(_in_row(port.init_values, row) if port.init_values else None for port in outputs)
        rows.append(DtypeRow(dtypes[:split], dtypes[split:], formats[:split], formats[split:], initial))
    return tuple(dict.fromkeys(rows))


def _layout(declared: TilingMember, library_classes: set[str]) -> TypeLayout:
    if not is_users_file(declared.class_file):
        library_classes.add(declared.class_name)
    members = []
    for field in declared.members:
        layout = _layout(field, library_classes) if field.kind == "s" else scalar(field.kind, field.size_bytes)
        members.append(
            StructMember(field.name, field.offset_bytes, array(layout, field.length) if field.length else layout)
        )
    return TypeLayout(declared.size_bytes, members=tuple(members), name=declared.class_name)
