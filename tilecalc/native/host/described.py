"""Turns what the host program reports about an OpDef into a Definition."""

import itertools
import struct
from typing import Any, TypeVar

from tilecalc.errors import InputError
from tilecalc.native.paths import is_users_file
from tilecalc.native.source.definition import Attribute, Definition, DtypeRow, Port
from tilecalc.native.source.type_codes import DTYPE_NAMES, FORMAT_CODES, FORMAT_NAMES
from tilecalc.rules.target import Target
from tilecalc.spec.type_layouts import StructMember, TypeLayout, array, scalar

Facts = dict[str, Any]
_Value = TypeVar("_Value")
_MOST_ROWS = 4096


def read_definition(name: str, described: Facts, target: Target) -> Definition:
    configs = {config["soc"].lower(): config for config in described["configs"]}
    config: Facts = next((configs[soc] for soc in target.soc_names if soc in configs), {})
    inputs, outputs = (_with_changes(described[side], config.get(side, [])) for side in ("inputs", "outputs"))
    settings = config.get("settings", {})
    library_classes: set[str] = set()
    classes = tuple((each["registered_as"], _layout(each, library_classes)) for each in described["tiling_classes"])
    return Definition(
        name=name,
        inputs=tuple(_port(facts, index in described["read_inputs"]) for index, facts in enumerate(inputs)),
        outputs=tuple(_port(facts, False) for facts in outputs),
        attributes=tuple(map(_attribute, described["attributes"])),
        rows=_rows(name, inputs, outputs),
        socs=tuple(configs),
        infers_shapes=described["infers_shapes"],
        kernel_file=settings.get("opFile.value", ""),
        kernel_entry=settings.get("opInterface.value", ""),
        tiling_classes=classes,
        library_classes=frozenset(library_classes),
    )


def _with_changes(ports: list[Facts], changes: list[Facts]) -> list[Facts]:
    """A chip's own configuration may declare a port again."""
    by_name = {port["name"]: dict(port) for port in ports}
    for change in changes:
        port = by_name.setdefault(change["name"], {})
        for what in ("dtypes", "formats"):
            spellings = {what, f"any_{what}", f"{what}_of"}
            for stale in spellings if spellings & change.keys() else ():
                port.pop(stale, None)
        port |= change
    return list(by_name.values())


def _port(facts: Facts, is_read: bool) -> Port:
    return Port(
        name=facts["name"],
        presence=facts.get("presence", "required"),
        value_dependent=is_read or facts.get("value_dependent", False),
        shape_from_kernel=facts.get("shape_from_kernel", False),
        shape_of=facts.get("shape_of"),
    )


def _as_written(number: float) -> float:
    """The shortest decimal that is the same float32."""
    candidates = (float(f"{number:.{digits}g}") for digits in range(1, 10))
    return next(
        (each for each in candidates if abs(each) < 3.4e38 and struct.pack("f", each) == struct.pack("f", number)),
        number,
    )


def _attribute(facts: Facts) -> Attribute:
    kind, default = facts.get("kind", "int"), facts.get("default")
    if default is not None and kind in ("float", "list_float"):
        default = _as_written(float(default)) if kind == "float" else [_as_written(float(each)) for each in default]
    return Attribute(facts["name"], kind, facts.get("required", True), default)


def _in_row(listed: list[_Value], row: int) -> _Value:
    """A single value holds for every row."""
    return listed[min(row, len(listed) - 1)]


def _rows(name: str, inputs: list[Facts], outputs: list[Facts]) -> tuple[DtypeRow, ...]:
    """DataType and Format give one value per row. DataTypeList and FormatList combine with every row."""
    ports = inputs + outputs
    for port in ports:
        if not any(port.get(fact) for fact in ("dtypes", "any_dtypes", "dtypes_of")):
            raise InputError(f"The OpDef of {name} gives {port['name']} no DataType.")
    lengths = {port["name"]: len(port["dtypes"]) for port in ports if port.get("dtypes")}
    if len(set(lengths.values())) > 1:
        counts = ", ".join(f"{port} has {length}" for port, length in lengths.items())
        raise InputError(f"In the OpDef of {name}, each DataType must list as many dtypes as the others: {counts}.")
    count = max(lengths.values(), default=max((len(port.get("formats", ())) for port in ports), default=0)) or 1
    free = [(at, what) for at, port in enumerate(ports) for what in ("dtypes", "formats") if port.get(f"any_{what}")]
    sources = {port["name"]: at for at, port in enumerate(inputs)}

    def value(at: int, what: str, row: int, chosen: dict[tuple[int, str], int]) -> int:
        followed = sources.get(ports[at].get(f"{what}_of", ""), at)
        if followed < at:
            return value(followed, what, row, chosen)
        listed: list[int] = ports[at].get(what) or [FORMAT_CODES["ND"]]
        return chosen.get((at, what), _in_row(listed, row))

    rows = []
    combinations = itertools.product(range(count), *(ports[at][f"any_{what}"] for at, what in free))
    for row, *choices in itertools.islice(combinations, _MOST_ROWS):
        chosen = dict(zip(free, choices, strict=True))
        dtypes = tuple(DTYPE_NAMES.get(value(at, "dtypes", row, chosen), "undefined") for at in range(len(ports)))
        formats = tuple(FORMAT_NAMES.get(value(at, "formats", row, chosen), "ND") for at in range(len(ports)))
        split = len(inputs)
        initial = tuple(_in_row(port.get("init_values") or [None], row) for port in outputs)
        rows.append(DtypeRow(dtypes[:split], dtypes[split:], formats[:split], formats[split:], initial))
    return tuple(dict.fromkeys(rows))


def _layout(facts: Facts, library_classes: set[str]) -> TypeLayout:
    if not is_users_file(facts["file"]):
        library_classes.add(facts["class"])
    members = []
    for field in facts["fields"]:
        layout = _layout(field, library_classes) if field["kind"] == "s" else scalar(field["kind"], field["bytes"])
        members.append(
            StructMember(field["name"], field["offset"], array(layout, field["length"]) if field["length"] else layout)
        )
    return TypeLayout(facts["bytes"], members=tuple(members), name=facts["class"])
