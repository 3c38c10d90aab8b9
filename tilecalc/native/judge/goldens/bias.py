"""Tells a wrong rounding mode from other small errors.

A constant that is a little off makes errors lean one way too, and is no fault. So the results must be what the mode
would give.
"""

import numpy as np

from tilecalc.native.judge.goldens.tolerance import Comparison
from tilecalc.native.launch.arrays import PIECE_ELEMENTS, Array, Mask, Mismatches, bits, not_finite, widened

_SIGN = 0x8000
_FRACTION_BITS = {"float16": 10, "bfloat16": 7}
_LEAST_DISTINCT = 24
# Without the golden's further digits, only so many results tell a mode from a factor.
_MANY = 4096


def biased_rounding(comparison: Comparison, exact: Array) -> tuple[str, Mismatches] | None:
    """Where the results are rounded to, such as "up", and which of them that changes. `exact` may have more digits."""
    if comparison.dtype.name not in _FRACTION_BITS or not comparison.errors.largest:
        return None
    piece = slice(0, min(comparison.wanted.size, PIECE_ELEMENTS))
    actual, wanted = comparison.actual[piece], comparison.wanted[piece]
    counts = ~not_finite(wanted) & ~not_finite(actual) & (bits(wanted) % _SIGN > 0)
    # In steps of the dtype, away from zero.
    steps = (bits(actual).astype(np.int32) - bits(wanted))[counts]
    if np.count_nonzero(steps) < max(steps.size / 8, _LEAST_DISTINCT) or np.count_nonzero(np.abs(steps) > 1) > 0:
        return None
    codes = bits(wanted)[counts]
    if len(np.unique(codes[steps != 0])) < _LEAST_DISTINCT:
        return None
    signs = np.where(codes < _SIGN, 1, -1)
    rounded_off = np.sign(np.abs(widened(exact[piece])[counts]) - np.abs(widened(wanted)[counts]))
    for mode, way in (("up", signs), ("down", -signs), ("towards zero", -abs(signs)), ("away from zero", abs(signs))):
        if np.any(steps == -way):
            continue
        if rounded_off.any():
            fits = int(np.count_nonzero((steps != 0) != (rounded_off == way))) <= steps.size // 50
        else:
            # A factor moves negative and positive results opposite ways, and large fractions more often.
            is_signed = min(int(np.count_nonzero(steps == each)) for each in (1, -1)) >= _LEAST_DISTINCT // 2
            is_large = (codes >> _FRACTION_BITS[comparison.dtype.name] - 1) % 2 == 1
            fits = is_signed or _is_as_common(steps != 0, is_large)
        if fits:
            found = Mismatches()
            found.add(piece, bits(actual) != bits(wanted))
            return mode, found
    return None


def _is_as_common(differs: Mask, is_large: Mask) -> bool:
    halves = differs[is_large], differs[~is_large]
    return min(map(len, halves)) >= _MANY // 4 and all(0.45 < each.mean() < 0.55 for each in halves)
