"""Unpacks a template tiling key into the entry's template arguments, by the kernel's ASCENDC_TPL declarations."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from tilecalc.errors import printable
from tilecalc.native.failures import DoesNotCompile
from tilecalc.native.source.cpp_text import calls, is_declared, literal_value
from tilecalc.native.source.definition import DtypeRow
from tilecalc.native.source.type_codes import DTYPE_NAMES, FORMAT_CODES, TOOLKIT_DTYPES

# As in template_keys.h.
_LIST_MODE = 1
_INPUT_MARK, _OUTPUT_MARK = 100_000_000, 900_000_000
_KINDS = "UINT|BOOL|DTYPE|DATATYPE|FORMAT"


@dataclass(frozen=True)
class _Parameter:
    name: str
    kind: str
    bits: int
    values: tuple[int, ...]


@dataclass(frozen=True)
class Choice:
    """One instance of the entry."""

    arguments: tuple[str, ...]
    # The struct that ASCENDC_TPL_TILING_STRUCT_SEL names for it, or "".
    tiling_type: str


class TemplateKeys:
    def __init__(self, preprocessed: str, row: DtypeRow | None) -> None:
        self._row, self._text = row, preprocessed
        declared = next(calls(preprocessed, "ASCENDC_TPL_ARGS_DECL"), ("", [""]))[1][1:]
        self._parameters = [
            self._parameter(macro.removeprefix("ASCENDC_TPL_").removesuffix("_DECL"), arguments)
            for macro, arguments in calls(",".join(declared), rf"ASCENDC_TPL_(?:{_KINDS}|KERNEL_TYPE)_DECL")
        ]
        groups = [",".join(parts) for _, parts in calls(preprocessed, "ASCENDC_TPL_ARGS_SEL")]
        self._selections = [self._selection(group) for group in groups or [""]]

    def __bool__(self) -> bool:
        return bool(self._parameters)

    def keys(self) -> Iterator[int]:
        for allowed, _ in self._selections:
            for values in itertools.product(*allowed):
                key = shift = 0
                for parameter, value in zip(self._parameters, values, strict=True):
                    key |= (parameter.values.index(value) if parameter.kind == "UINT" else value) << shift
                    shift += parameter.bits
                yield key

    def choice(self, key: int) -> Choice | None:
        """None if the kernel is not compiled for this key."""
        values = self._unpacked(key)
        if key >> sum(parameter.bits for parameter in self._parameters):
            return None
        for allowed, tiling_type in self._selections:
            if all(value in choices for value, choices in zip(values, allowed, strict=True)):
                return Choice(tuple(map(_argument, self._parameters, values)), tiling_type)
        return None

    def describe(self, key: int) -> str:
        values = zip(self._parameters, self._unpacked(key), strict=True)
        return ", ".join(f"{each.name} = {_argument(each, value) if value >= 0 else '?'}" for each, value in values)

    def _unpacked(self, key: int) -> list[int]:
        values = []
        for parameter in self._parameters:
            key, code = divmod(key, 1 << parameter.bits)
            if parameter.kind == "UINT":
                code = parameter.values[code] if code < len(parameter.values) else -1
            values.append(code)
        return values

    def _parameter(self, kind: str, arguments: list[str]) -> _Parameter:
        name, numbers = arguments[0], _numbers(arguments)
        if kind == "UINT":
            return _Parameter(name, kind, numbers[0], _expanded(numbers[1:]))
        return _Parameter(name, kind, 1 if kind == "BOOL" else 8, self._of_row(kind, numbers))

    def _selection(self, group: str) -> tuple[list[tuple[int, ...]], str]:
        selected = {
            arguments[0]: _numbers([*arguments[:2], *filter(self._is_known, arguments[2:])])
            for _, arguments in calls(group, rf"ASCENDC_TPL_(?:{_KINDS}|SHARED_KERNEL_TYPE)_SEL")
        }
        allowed = []
        for parameter in self._parameters:
            numbers = selected.get(parameter.name)
            if numbers is None:
                allowed.append(parameter.values)
                continue
            values = _expanded(numbers) if parameter.kind == "UINT" else self._of_row(parameter.kind, numbers)
            allowed.append(tuple(value for value in values if value in parameter.values))
        return allowed, ",".join(next(calls(group, "ASCENDC_TPL_TILING_STRUCT_SEL"), ("", []))[1])

    def _is_known(self, value: str) -> bool:
        """Shipped operators select names that nothing defines. Such a name can be no key."""
        return not value.isidentifier() or value in ("true", "false") or is_declared(value, self._text)

    def _of_row(self, kind: str, numbers: list[int]) -> tuple[int, ...]:
        """ASCENDC_TPL_INPUT and ASCENDC_TPL_OUTPUT stand for what that tensor has in this row."""
        mark = next((number for number in numbers if number >= _INPUT_MARK), None)
        if mark is None or self._row is None:
            return tuple(numbers)
        row, is_output, index = self._row, mark >= _OUTPUT_MARK, mark % _INPUT_MARK
        dtypes, formats = (row.outputs, row.output_formats) if is_output else (row.inputs, row.input_formats)
        if index >= len(dtypes):
            side = "output" if is_output else "input"
            raise DoesNotCompile(f"ASCENDC_TPL_{side.upper()}({index}) names an {side} that the OpDef does not have.")
        return (FORMAT_CODES[formats[index]] if kind == "FORMAT" else TOOLKIT_DTYPES[dtypes[index]].code,)


def _numbers(arguments: list[str]) -> list[int]:
    numbers = []
    for text in arguments[1:]:
        number = literal_value(text)
        if number is None:
            raise DoesNotCompile(
                f"The template parameter {printable(arguments[0])} lists {printable(text)}. "
                "The toolkit reads these lists before it compiles, so each value must be a number or a macro."
            )
        numbers.append(number)
    return numbers


def _expanded(numbers: list[int]) -> tuple[int, ...]:
    """The mode comes first. A range or a mix then has the number of ranges and their ends, before single values."""
    if len(numbers) < 2 or numbers[0] == _LIST_MODE:
        return tuple(numbers[1:])
    ends, singles = numbers[2 : 2 + 2 * numbers[1]], numbers[2 + 2 * numbers[1] :]
    ranges = (range(first, last + 1) for first, last in zip(ends[::2], ends[1::2], strict=False))
    return (*itertools.chain(*ranges), *singles)


def _argument(parameter: _Parameter, value: int) -> str:
    if parameter.kind == "DATATYPE" and value in DTYPE_NAMES:
        return TOOLKIT_DTYPES[DTYPE_NAMES[value]].kernel_type
    return str(value)
