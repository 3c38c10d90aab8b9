"""--set: the answer of a host or a launcher, with some numbers changed."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from tilecalc.errors import InputError, quoted, suggestion
from tilecalc.limits import MAX_CORES, MAX_UB_BYTES
from tilecalc.native.builds.variant import Variant
from tilecalc.native.launch.binding import Binding
from tilecalc.native.launch.hosted import Hosted
from tilecalc.native.launch.inputs import Inputs
from tilecalc.native.launch.setups import BoundOperator, Setup
from tilecalc.spec.chips import BLOCK_BYTES, Chip
from tilecalc.spec.tensors import Number
from tilecalc.spec.type_layouts import TypeLayout

BLOCK_DIM = "block_dim"
# What the host is told of the chip. A field of the same name hides the short one.
TOLD = {"cores": "cores", "ub": "ub_bytes", "chip.cores": "cores", "chip.ub": "ub_bytes"}
_LIMITS = {BLOCK_DIM: (1, MAX_CORES), "cores": (1, MAX_CORES), "ub_bytes": (BLOCK_BYTES, MAX_UB_BYTES)}
_MOST_LISTED = 24


class Field(NamedTuple):
    # Such as tiling.axes[2].length.
    path: str
    # The parameter that holds it. Empty for a host's tiling data.
    holder: str
    offset_bytes: int
    layout: TypeLayout

    def goes_by(self, name: str) -> bool:
        return f".{self.path}".endswith(f".{name}")


class Adjusted:
    """Only the user's own case is changed. Probes and runs on other cores keep the host's numbers, to compare with."""

    def __init__(self, source: BoundOperator, chip: Chip, settings: Mapping[str, Number]) -> None:
        self.source, self._chip, self._settings = source, chip, settings
        self.has_host, self.tiles_any_case, self.binding = source.has_host, source.tiles_any_case, source.binding

    def set_up(self, binding: Binding, chip: Chip, inputs: Inputs) -> Setup:
        setup = self.source.set_up(binding, chip, inputs)
        if chip != self._chip or _case_of(binding) != _case_of(self.binding):
            return setup
        fields = fields_of(self.source, binding, setup)
        told = {name: value for name, value in self._settings.items() if self._is_told(name, fields)}
        if told:
            seen = {TOLD[name]: _within(name, value, *_LIMITS[TOLD[name]]) for name, value in told.items()}
            setup = self.source.set_up(binding, chip.model_copy(update=seen), inputs)
            fields = fields_of(self.source, binding, setup)
        for name, value in self._settings.items():
            setup = setup if name in told else _with(setup, fields, name, value)
        return setup

    def _is_told(self, name: str, fields: list[Field]) -> bool:
        return name in TOLD and self.tiles_any_case and not any(each.goes_by(name) for each in fields)

    def variant(self, binding: Binding, setup: Setup) -> Variant:
        return self.source.variant(binding, setup)

    def tiling_fields(self, setup: Setup) -> Mapping[str, Any]:
        return self.source.tiling_fields(setup)


def fields_of(source: BoundOperator, binding: Binding, setup: Setup) -> list[Field]:
    """The numbers that the kernel is given."""
    if isinstance(source, Hosted):
        layout = source.host.tiling_layout(setup.answer)
        leaves = _leaves(Field("", "", 0, layout)) if layout else ()
        # A host may give less than its struct.
        return [each for each in leaves if each.offset_bytes + each.layout.size_bytes <= len(setup.answer.tiling)]
    return [
        leaf
        for each in source.variant(binding, setup).parameters
        if each.layout and each.name in setup.by_value
        for leaf in _leaves(Field(each.name, each.name, 0, each.layout))
    ]


def _leaves(field: Field) -> Iterator[Field]:
    path, holder, start, layout = field
    if layout.dtype:
        yield field
    elif (element := layout.element) and element.size_bytes:
        for at in range(layout.size_bytes // element.size_bytes):
            yield from _leaves(Field(f"{path}[{at}]", holder, start + at * element.size_bytes, element))
    for name, offset, member in layout.members:
        yield from _leaves(Field(f"{path}.{name}".lstrip("."), holder, start + offset, member))


def _case_of(binding: Binding) -> object:
    return binding.row, [(each.name, each.shape) for each in binding.inputs], binding.results, binding.attrs


def _within(name: str, value: Number, lowest: int, highest: int) -> int:
    if not (isinstance(value, int) and lowest <= value <= highest):
        raise InputError(f"{name} takes a whole number from {lowest} to {highest:,}, not {quoted(value)}.", key="set")
    return value


def _with(setup: Setup, fields: list[Field], name: str, value: Number) -> Setup:
    found = [each for each in fields if each.path == name] or [each for each in fields if each.goes_by(name)]
    if name == BLOCK_DIM:
        # A field of this name is the kernel's copy of it, and changes too.
        setup = replace(setup, answer=replace(setup.answer, block_dim=_within(name, value, *_LIMITS[name])))
    elif not found:
        raise InputError(_no_such_field(name, fields), key="set")
    elif len(found) > 1:
        raise InputError(f"{name} could be {' or '.join(each.path for each in found[:3])}. Give one.", key="set")
    has_raw_tiling = setup.answer.tiling != b"".join(setup.by_value.values())
    for _, holder, start, layout in found:
        try:
            if layout.dtype == "bool":
                _within(name, value, 0, 1)
            content = layout.encode(value, name)
        except InputError as error:
            raise InputError(str(error), key="set") from None
        old = setup.by_value[holder] if holder else setup.answer.tiling
        new = old[:start] + content + old[start + len(content) :]
        if holder:
            setup = replace(setup, by_value={**setup.by_value, holder: new})
            # The answer repeats these bytes, unless it has those of --tiling for a raw address.
            new = setup.answer.tiling if has_raw_tiling else b"".join(setup.by_value.values())
        setup = replace(setup, answer=replace(setup.answer, tiling=new))
    return setup


def _no_such_field(name: str, fields: list[Field]) -> str:
    if not fields:
        return f"the kernel is given no struct whose fields tilecalc can name, so only {BLOCK_DIM} can be set."
    if inner := [each.path for each in fields if any(f".{name}{mark}" in f".{each.path}" for mark in ".[")]:
        return f"{name} is not one number. Name a part of it, like {inner[0]}."
    short = (each.path.removeprefix(f"{each.holder}.").partition("[")[0] for each in fields)
    names = [*dict.fromkeys([BLOCK_DIM, *short])]
    listed = ", ".join(names[:_MOST_LISTED]) + ", ..." * (len(names) > _MOST_LISTED)
    return f"the tiling data has no field {name}.{suggestion(name, names) or f' You can set {listed}.'}"
