"""Whole numbers and byte sizes as people type them."""

import math
import operator
import re
from contextlib import suppress
from typing import SupportsIndex

from tilecalc.errors import quoted

_MAX_DIGITS = 39
# With C's suffixes, so that values can be pasted from source.
_INTEGER = re.compile(r"([+-]?(?:0x[0-9a-f]+|[0-9]+(?:_[0-9]+)*))(?:ul{0,2}|l{1,2}u?)?", re.IGNORECASE | re.ASCII)
_FLOAT = re.compile(r"([+-]?(?:(?:[0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=e))(?:e[+-]?[0-9]+)?|inf|nan))f?", re.I | re.ASCII)
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3}){1,12}")
_SIZE = re.compile(r"([0-9]{1,20})(?:\.([0-9]{1,10}))?\s?(?a:([kmg])(?:i?b)?|b|bytes)", re.IGNORECASE)


def parse_integer(value: object) -> int:
    # The common case, and the test for __index__ below is slow.
    if type(value) is int and abs(value) < 2**64:
        return value
    number = None
    if isinstance(value, float) and value.is_integer():
        if abs(value) > 2**53:
            raise ValueError(f"{value} is too large to be exact as a float. Write out its digits.")
        number = int(value)
    elif isinstance(value, str) and (match := _INTEGER.fullmatch(value.strip()[: 4 * _MAX_DIGITS])):
        is_short = len(value.strip()) < 4 * _MAX_DIGITS
        number = int(match[1], 16 if "x" in match[1].lower() else 10) if is_short else 10**_MAX_DIGITS
    elif isinstance(value, SupportsIndex) and not isinstance(value, bool):
        # This admits numpy's integers; its arrays have the method too, and refuse.
        with suppress(TypeError):
            number = operator.index(value)
    if number is None:
        raise ValueError(f"{quoted(value)} is not a whole number.")
    if abs(number) >= 10**_MAX_DIGITS:
        raise ValueError(f"{quoted(value)} is past the limit of {_MAX_DIGITS} digits.")
    return number


def parse_size(value: object) -> int:
    """Bytes, from 196352 or 192KiB. K and KB mean 1024 too."""
    text = value.strip() if isinstance(value, str) else ""
    if _GROUPED.fullmatch(text):
        return parse_integer(text.replace(",", ""))
    if match := _SIZE.fullmatch(text):
        whole, decimals, prefix = match.groups("")
        unit = 1024 ** ("kmg".index(prefix.lower()) + 1) if prefix else 1
        size, fraction = divmod(int(whole + decimals) * unit, int(10 ** len(decimals)))
        if fraction:
            raise ValueError(f"{quoted(value)} is not a whole number of bytes.")
        return size
    try:
        return parse_integer(value)
    except ValueError:
        raise ValueError(f"{quoted(value)} is not a size. Write it like 196352 or 192KiB.") from None


def within(number: int, lowest: int, highest: int) -> int:
    if number < lowest:
        raise ValueError(f"{number} is too small. Give at least {lowest:,}.")
    if number > highest:
        raise ValueError(f"{number} is past the limit of {highest:,}.")
    return number


def parse_number(value: object) -> int | float:
    """A whole number if it is written as one. Else a float, also as C writes it: 1e-5f."""
    if isinstance(value, str) and (match := _FLOAT.fullmatch(value.strip())):
        return float(match[1])
    if isinstance(value, float) and not (value.is_integer() and abs(value) <= 2**53):
        return value
    return parse_integer(value)


def json_number(value: object) -> object:
    """JSON has no inf or nan, so those become the words that `parse_number` reads."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
