"""What --set takes: a value for a field of the tiling data, or the values to try."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from math import isfinite
from typing import TypeVar

from tilecalc.errors import quoted
from tilecalc.spec.entries import named_entries
from tilecalc.spec.numbers import parse_integer, parse_size
from tilecalc.spec.tensors import Number, parse_value

_FIELD = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*|\[\d{1,9}\])*", re.ASCII)
_RANGE = re.compile(r"(.*?)\.\.([^/]*)(?:/(.*))?")
_MOST_VALUES = 100_000

_Value = TypeVar("_Value")


def parse_settings(given: object) -> dict[str, Number]:
    return _by_field(given, _one_value, "tileLength=4096")


def parse_choices(given: object) -> dict[str, list[Number]]:
    return _by_field(given, _values, "tileLength=1024..8192/1024")


def _by_field(given: object, parse: Callable[[object], _Value], example: str) -> dict[str, _Value]:
    table: dict[str, _Value] = {}
    for name, value in named_entries(given, example, "FIELD=VALUE"):
        if not (isinstance(name, str) and _FIELD.fullmatch(name)):
            raise ValueError(f"{quoted(name)} is not a field's name. Write it like {example}.")
        if name in table:
            raise ValueError(f"{name} is given twice.")
        try:
            table[name] = parse(value)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    return table


def _one_value(value: object) -> Number:
    if isinstance(value, str) and (".." in value or "," in value):
        raise ValueError(f"{quoted(value)} is not one number. `tilecalc tune` tries several.")
    return _number(value)


def _number(value: object) -> Number:
    """It may be a size, such as 64KiB."""
    with suppress(ValueError):
        return parse_size(value)
    if not isfinite(number := parse_value(value)):
        raise ValueError(f"{quoted(value)} is not a finite number.")
    return number


def _values(given: object) -> list[Number]:
    """Each once, in the order given."""
    parts = given.split(",") if isinstance(given, str) else given if isinstance(given, Iterable) else [given]
    values: dict[Number, None] = {}
    for part in parts:
        more = _range(part) if isinstance(part, str) and ".." in part else [_number(part)]
        values |= dict.fromkeys(more[: _MOST_VALUES + 1])
        if len(values) > _MOST_VALUES:
            raise ValueError(f"there are more than {_MOST_VALUES:,} values. Give a step, as in 1024..65536/1024.")
    if not values:
        raise ValueError("there is no value to try.")
    return list(values)


def _range(text: str) -> Sequence[Number]:
    found = _RANGE.fullmatch(text.strip())
    try:
        low, high, step = (parse_integer(_number(each)) for each in (found.groups("1") if found else ()))
    except ValueError:
        raise ValueError(f"{quoted(text)} should be LO..HI or LO..HI/STEP, in whole numbers.") from None
    if step < 1 or low > high:
        raise ValueError(f"{quoted(text)} has no values. LO must be at most HI, and STEP at least 1.")
    return range(low, high + 1, step)
