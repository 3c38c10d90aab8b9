"""The floats that no array library here has, as tables of their codes: hifloat8 and float4_e1m2."""

from functools import cache
from math import inf, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

# By hifloat8's prefix: how many bits the exponent has. The first of them is its sign, and its leading 1 is left out.
_EXPONENT_BITS = {"11": 4, "10": 3, "01": 2, "001": 1, "0001": 0}


def _hifloat8_size(code: int) -> float:
    digits = f"{code:07b}"
    for prefix, count in _EXPONENT_BITS.items():
        if digits.startswith(prefix):
            field, fraction = digits[len(prefix) :][:count], digits[len(prefix) + count :]
            exponent = count and int(f"1{field[1:]}", 2) * (-1 if field[0] == "1" else 1)
            return (1 + int(fraction, 2) / (1 << len(fraction))) * 2.0**exponent
    return code and 2.0 ** (code - 23)


@cache
def code_values(name: str) -> NDArray[np.float32]:
    """The second half has the negative numbers."""
    if name == "float4_e1m2":
        sizes = [code / 4 for code in range(8)]
        return np.array([*sizes, *(-size for size in sizes)], np.float32)
    sizes = [inf if code == 0x6F else _hifloat8_size(code) for code in range(128)]
    return np.array([*sizes, nan, *(-size for size in sizes[1:])], np.float32)


def nearest_codes(values: NDArray[Any], name: str) -> NDArray[np.uint8]:
    """Ties go away from 0."""
    table = code_values(name)
    sign = table.size // 2
    rising = np.argsort(table[:sign])
    sizes = table[rising].astype(np.float64)
    codes = rising[np.searchsorted((sizes[:-1] + sizes[1:]) / 2, np.abs(values), side="right")]
    codes = np.where((values < 0) & (codes != 0), codes + sign, codes)
    return np.asarray(np.where(np.isnan(values), np.isnan(table).argmax(), codes), np.uint8)
