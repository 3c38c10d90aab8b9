"""Whole numbers and byte sizes as people type them."""

import re

from tilecalc.errors import quoted

_INTEGER = re.compile(r"[+-]?(?:0[xX][0-9a-fA-F]{1,32}|[0-9](?:_?[0-9]){0,38})")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+")
_SIZE = re.compile(r"([0-9]{1,20})(?:\.([0-9]{1,10}))? ?(?:([kmg])(?:i?b)?|b|bytes)", re.IGNORECASE)


def parse_integer(value: object) -> int:
    if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:
        return int(value)
    if isinstance(value, str) and _INTEGER.fullmatch(text := value.strip()):
        return int(text, 16 if "x" in text.lower() else 10)
    # __index__ admits numpy's integers.
    if not isinstance(value, bool) and hasattr(value, "__index__") and abs(number := int(value.__index__())) < 2**130:
        return number
    raise ValueError(f"{quoted(value)} is not a whole number of at most 39 digits.")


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
