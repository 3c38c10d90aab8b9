"""A swept case: a dtype row and attributes, in a form at some lengths. It becomes a launch."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import product
from math import prod
from typing import Any, NamedTuple

from tilecalc.errors import InputError
from tilecalc.native.failures import NotModelled, OperatorFault
from tilecalc.native.launch.binding import bind, is_modelled
from tilecalc.native.operator import Operator
from tilecalc.native.source.definition import Definition, DtypeRow
from tilecalc.spec.axes import Sizes, length_of, with_axes
from tilecalc.spec.dtypes import TENSOR_DTYPES
from tilecalc.spec.launch import Launch
from tilecalc.suites.sweep.source.floors import Floor, floors_of_indices, lifted
from tilecalc.suites.sweep.source.forms import Form, Lengths, Values
from tilecalc.suites.sweep.source.keys import SweepKeys
from tilecalc.suites.sweep.source.output_dtypes import OutputRule, code_of, output_rule

# A host takes microseconds, and a kernel is given a limit of its own for each case.
_TIMEOUT_SECONDS = 3
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")


@dataclass(frozen=True)
class Setting:
    """A dtype row, and one value for each attribute that the user gave."""

    number: int
    row: DtypeRow
    attrs: tuple[tuple[str, str], ...] = ()
    # The launch keys that pick the row, of dtype, out_dtype and row, and any that must go with it.
    picks: tuple[tuple[str, Any], ...] = ()
    # Only the dtype of every input picks it.
    spells_inputs: bool = False
    floors: tuple[Floor, ...] = ()
    # If its errors may be no faults: why, worded to follow "Only".
    doubt: str = ""

    def __hash__(self) -> int:
        return self.number

    @property
    def widths(self) -> tuple[int, ...]:
        """The bytes of each tensor's element."""
        return tuple(TENSOR_DTYPES[name].bytes for name in self.row.inputs + self.row.outputs if name in TENSOR_DTYPES)


class SweptCase(NamedTuple):
    setting: Setting
    form: Form
    lengths: Lengths
    # Launch keys that this case alone has, such as fewer cores. `data` holds pairs, which are merged by name.
    overrides: tuple[tuple[str, Any], ...] = ()

    @property
    def launched_lengths(self) -> Lengths:
        """With the dimensions that must keep up with others."""
        return lifted(self.form, self.lengths, self.setting.floors) if self.setting.floors else self.lengths

    @property
    def sizes(self) -> dict[str, int]:
        return dict(zip(self.form.names, self.launched_lengths, strict=True))

    @property
    def size(self) -> int:
        return self.form.size(self.launched_lengths)

    @property
    def size_bytes(self) -> int:
        """Of all its tensors, if each is as large as the largest."""
        return self.size * sum(self.setting.widths)

    @property
    def rows(self) -> int:
        return prod(self.lengths[:-1])

    @property
    def outside(self) -> str:
        """If the operator is probably not meant for it: why, worded to follow "Only"."""
        for low, high in self.form.orders:
            if length_of(low, self.sizes) > length_of(high, self.sizes):
                return f"where {low} is more than {high} in {self.form}"
        return self.form.outside

    @property
    def is_past_limits(self) -> bool:
        """Empty where no range says so, larger than --max-elements, or of a form that the operator is not for."""
        is_empty = any(length == 0 < least for length, least in zip(self.lengths, self.form.least, strict=True))
        is_large = self.size > self.form.most_elements and self.lengths != self.form.least
        return is_empty or is_large or bool(self.outside)

    def at(self, lengths: Lengths) -> "SweptCase":
        return self._replace(lengths=lengths)


def row_text(row: DtypeRow) -> str:
    """Such as float16, or float16/int32->bool."""
    inputs, outputs = ("/".join(each[:1] if len(set(each)) == 1 else each) for each in (row.inputs, row.outputs))
    return outputs if inputs in ("", outputs) else f"{inputs}->{outputs}"


def _within(text: str, held: range) -> str:
    return _NUMBER.sub(lambda number: str(min(max(int(Decimal(number[0])), held[0]), held[-1])), text)


def _with_lengths(value: Any, sizes: Sizes) -> Any:
    return with_axes(value, sizes) if isinstance(value, str) else value


class Launches:
    # Why the settings may lack a dtype that the kernel is meant for, or "".
    doubt_of_dtypes = ""

    def __init__(self, operator: Operator, keys: SweepKeys, definition: Definition | None = None) -> None:
        definition = definition or operator.definition
        assert definition is not None
        self._operator, self.definition, self.keys = operator, definition, keys
        self._output_rule: OutputRule | None = None
        self._numbers: dict[Setting, int] = {}
        self._texts = {each.name for each in definition.attributes if "string" in each.kind}

    def of(self, case: SweptCase) -> Launch:
        setting, sizes = case.setting, case.sizes
        attrs = dict(case.form.attrs + setting.attrs)
        own = dict(case.overrides)
        data = {**dict(self._data_of(case, sizes)), **self.keys.data, **dict(own.pop("data", ()))}
        launch = Launch(
            **{"timeout": _TIMEOUT_SECONDS, **self.keys.launch, **dict(setting.picks), **own},
            **case.form.launch_keys(case.launched_lengths),
            attrs={name: text if name in self._texts else _with_lengths(text, sizes) for name, text in attrs.items()},
            data={name: _with_lengths(values, sizes) for name, values in data.items()},
        )
        if not setting.spells_inputs:
            return launch
        inputs = bind(self._only(setting.row), launch).tensors
        return launch.model_copy(update={"inputs": inputs, "shape": None, "bcast": None, "dtype": None})

    def _data_of(self, case: SweptCase, sizes: Sizes) -> Iterator[tuple[str, str]]:
        """A form's numbers may come from another dtype row. A row of whole numbers takes the nearest that it holds."""
        for name, text in case.form.data:
            dtypes = zip(self.definition.inputs, case.setting.row.inputs, strict=True)
            dtype = next((TENSOR_DTYPES.get(each) for port, each in dtypes if port.name == name), None)
            is_whole = dtype and dtype.kind in ("int", "uint", "bool") and not text.endswith(".npy")
            yield name, _within(with_axes(text, sizes), dtype.values) if dtype and is_whole else text

    def combinations(self) -> list[Values]:
        """Of the values that the user gave for attributes."""
        return list(product(*([(name, value) for value in values] for name, values in self.keys.attrs.items())))

    def settings(self, sample: SweptCase, asks_host: bool) -> tuple[list[Setting], list[DtypeRow]]:
        """Those with the sample's attributes that the keys allow, and the rows whose dtypes are not modelled.

        Raises InputError if none fits. With `asks_host`, the sample is a case that the host accepts.
        """
        sample = sample._replace(setting=Setting(0, self.definition.rows[0], sample.setting.attrs))
        bind(self.definition, launch := self.of(sample))
        picked: list[Setting] = []
        not_modelled = []
        for row in {(row.inputs, row.outputs): row for row in self.definition.rows}.values():
            try:
                bind(self._only(row), launch)
            except NotModelled:
                not_modelled.append(row)
            except InputError:
                continue
            else:
                picked += self._picking(row, sample, asks_host)
        if dtypes := [each.name for each in self.keys.dtypes]:
            picked = self._with_first_dtypes(picked, dtypes)
            not_modelled = [row for row in not_modelled if (row.inputs or row.outputs)[0] in dtypes]
        paired = self._with_agreeing_attribute(picked) if asks_host else picked
        return self._numbered(paired, [*floors_of_indices(sample.form, self.keys.data)]), not_modelled

    def _numbered(self, settings: list[Setting], floors: list[Floor]) -> list[Setting]:
        return [self.with_number(replace(each, floors=(*floors,))) for each in settings]

    def with_number(self, setting: Setting) -> Setting:
        return replace(setting, number=self._numbers.setdefault(replace(setting, number=0), len(self._numbers)))

    def _with_first_dtypes(self, settings: list[Setting], dtypes: list[str]) -> list[Setting]:
        firsts = [(each.row.inputs or each.row.outputs)[0] for each in settings]
        if lacking := [each for each in dtypes if each not in firsts]:
            takes = ", ".join(dict.fromkeys(firsts))
            raise InputError(
                f"{self.definition.name} has no dtype row with {lacking[0]}. It takes {takes}.", key="dtype"
            )
        return [each for each, first in zip(settings, firsts, strict=True) if first in dtypes]

    def _only(self, row: DtypeRow) -> Definition:
        return replace(self.definition, rows=(row,))

    def _rows_like(self, row: DtypeRow) -> list[DtypeRow]:
        return [each for each in self.definition.rows if each.inputs == row.inputs and is_modelled(each)]

    def _host_chooses_output(self, row: DtypeRow, sample: SweptCase) -> bool:
        """The first inputs that have a choice of outputs settle it."""
        dtypes = list(dict.fromkeys(each.outputs[0] for each in self._rows_like(row)))
        if (
            self._output_rule is None
            and self.definition.attributes
            and dtypes[1:]
            and "out_dtype" not in self.keys.launch
        ):
            setting = Setting(0, row, sample.setting.attrs, spells_inputs=True)
            launch = self.of(sample._replace(setting=setting))
            given = [{name: value} for name, values in self.keys.attrs.items() for value in values[1:]]
            self._output_rule = output_rule(self._operator, launch, dtypes, given, self.keys.attrs.keys())
        return bool(self._output_rule and self._output_rule.host_chooses)

    def _with_agreeing_attribute(self, settings: list[Setting]) -> list[Setting]:
        """Each row gets its own code, or else keeps those of the user's values that agree with it."""
        if not (self._output_rule and (name := self._output_rule.attribute)):
            return settings
        if name in self.keys.attrs:
            return [each for each in settings if (name, code_of(each.row.outputs[0])) in each.attrs] or settings
        return [replace(each, attrs=(*each.attrs, (name, code_of(each.row.outputs[0])))) for each in settings]

    def _picking(self, row: DtypeRow, sample: SweptCase, asks_host: bool) -> Iterator[Setting]:
        """With the fewest flags. A row that none picks differs from an earlier one only in tensors not given."""
        outputs = {each.outputs[:1] for each in self._rows_like(row)}
        is_picked = len(outputs) > 1 and not (asks_host and self._host_chooses_output(row, sample))
        by_output = [("out_dtype", row.outputs[0])] if is_picked else []
        by_input = [("dtype", name) for name in (row.inputs or row.outputs)[:1] if name in TENSOR_DTYPES]
        for picks, spells_inputs in ((by_input + by_output, False), (by_output, True)):
            setting = Setting(0, row, sample.setting.attrs, tuple(picks), spells_inputs)
            try:
                found = bind(self.definition, self.of(sample._replace(setting=setting))).row
            except InputError:
                continue
            if (found.inputs, found.outputs) == (row.inputs, row.outputs):
                yield setting
                return
        if asks_host:
            yield from self._by_number(row, sample)

    def _by_number(self, row: DtypeRow, sample: SweptCase) -> Iterator[Setting]:
        """For a row that differs from an earlier one only in a later output. An attribute may name that dtype."""
        usual = next((each for each in self._rows_like(row) if each.outputs[:1] == row.outputs[:1]), row)
        changes = [(old, new) for old, new in zip(usual.outputs, row.outputs, strict=True) if old != new]
        if not changes:
            return
        numbers = bind(self.definition, self.of(sample)).attrs
        free = [each.name for each in self.definition.attributes if each.kind == "int"]
        # It has the usual row's code. Or it has this row's already, but not in every form.
        moves = (changes, [(new, new) for _, new in changes])
        naming = [
            ((name, code_of(new)),)
            for some in moves
            for name, (now, new) in product(free, some)
            if name not in self.keys.attrs and str(numbers.get(name)) == code_of(now)
        ]
        picks = (("row", str(self.definition.rows.index(row))),)
        for attrs in (*naming, ()):
            setting = Setting(0, row, (*sample.setting.attrs, *attrs), picks)
            launch = self.of(sample._replace(setting=setting))
            with suppress(InputError):
                if self._operator.agrees_with_inference(launch):
                    with suppress(OperatorFault):
                        self._operator.ask_host(launch)
                    yield setting
                    return
