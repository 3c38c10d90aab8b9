"""How far an output may lie from the golden, and how far it does."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import inf, sqrt
from typing import Any, NamedTuple

import numpy as np

from tilecalc.native.launch.arrays import (
    PIECE_ELEMENTS,
    Array,
    Mask,
    Mismatches,
    all_values,
    bits,
    converted,
    epsilon,
    is_inexact,
    largest_value,
    not_finite,
    part_name,
    pieces,
    typical_magnitude,
    usual_tolerance,
    widened,
)
from tilecalc.spec.dtypes import DType

# The vendor's precision standard bounds the mean relative error by these, and the largest by ten times as much.
_MEAN_ERRORS = {"float16": 2**-10, "bfloat16": 2**-7, "float32": 2**-13, "float64": 2**-13}
_LARGEST_TO_MEAN = 10
# The standard adds this to the golden before it divides.
_NEAR_ZERO = 1e-7
# One step of the smallest float16 numbers. For the others, the smallest normal number: a golden may flush the rest.
_UNDERFLOW = {"float16": 2**-24}
_USUAL_UNDERFLOW = 2**-126
# Of quantised results, so many may lie close enough to a tie to go either way. Going through float16 moves up to 3%.
_NEAR_TIES = 0.05
# Far from 1, hifloat8 has only powers of two.
_WIDEST_STEPS = {"hifloat8": 1.0}
_HUGE_ERROR = 1e30


class Limits(NamedTuple):
    """An element passes within `absolute + largest * |golden|`."""

    largest: float = 0
    absolute: float = 0
    mean: float = inf
    # The share of elements that may differ at all.
    differing: float = 1
    # The user's own limits, and exact ones, hold as they are.
    allows_cancellation: bool = False

    def __str__(self) -> str:
        if self.mean < inf:
            return f"{self.largest:.2g} and {self.mean:.2g}"
        return f"rtol {self.largest:.3g}, atol {self.absolute:.2g}" if self.largest or self.absolute else "exact"


def precision_of(dtype: DType, actual: Array, exact: Array, input_dtypes: Iterable[DType]) -> DType:
    """A float32 output may be a widened copy of 16-bit results, in the kernel and in the golden alike."""

    def holds(narrow: DType, values: Array) -> bool:
        parts = (widened(values[piece]) for piece in pieces(values.size, PIECE_ELEMENTS // 16))
        return all(np.array_equal(widened(converted(part, narrow)), part, equal_nan=True) for part in parts)

    if dtype.name != "float32" or np.array_equal(actual, exact):
        return dtype
    narrower = (each for each in dict.fromkeys(input_dtypes) if each.name in ("float16", "bfloat16"))
    return next((each for each in narrower if holds(each, exact) and holds(each, actual)), dtype)


def given_limits(dtype: DType, wanted: Array, rtol: float | None, atol: float | None) -> Limits:
    relative = usual_tolerance(dtype) if rtol is None else rtol
    return Limits(relative, (relative and relative * typical_magnitude(wanted)) if atol is None else atol)


def usual_limits(dtype: DType, tolerances: Mapping[str, Any], is_quantised: bool = False) -> Limits:
    """`tolerances` is a golden's own table for the vendor's test kit."""
    entry = tolerances.get(dtype.name)
    own = entry if isinstance(entry, Mapping) else {}
    numbers = {key: float(value) for key, value in own.items() if isinstance(value, int | float) and value >= 0}
    standard = str(own.get("standard", "")).lower()
    if standard in ("bin", "binary", "binary_equal"):
        return Limits()
    if not is_inexact(dtype):
        if standard == "quant":
            return Limits(absolute=1)
        return Limits(absolute=1, differing=_NEAR_TIES) if is_quantised else Limits()
    if dtype.is_narrow_float:
        # A value near a tie may go to either neighbour.
        held = all_values(dtype)
        step = _WIDEST_STEPS.get(dtype.name, epsilon(dtype))
        return Limits(step, float(held[held > 0][0]), differing=_NEAR_TIES)
    underflow = _UNDERFLOW.get(part_name(dtype), _USUAL_UNDERFLOW)
    if "rtol" in numbers:
        return Limits(numbers["rtol"], numbers.get("atol", underflow), allows_cancellation=True)
    mean = numbers.get("threshold") or _MEAN_ERRORS[part_name(dtype)]
    return Limits(_LARGEST_TO_MEAN * mean, underflow, mean, allows_cancellation=True)


@dataclass
class Errors:
    """Of one output. The figures are relative, and leave out what cancellation explains."""

    # The elements for which the golden gives a number.
    compared: int = 0
    largest: float = 0
    total: float = 0
    # The largest difference itself.
    distance: float = 0
    differing: Mismatches = field(default_factory=Mismatches)
    past_mean: Mismatches = field(default_factory=Mismatches)
    # Both are numbers, too far apart.
    wrong: Mismatches = field(default_factory=Mismatches)
    # The result is NaN or infinite, and the golden is a number.
    lost: Mismatches = field(default_factory=Mismatches)
    # The golden is NaN or infinite, and the result is something else.
    missed: Mismatches = field(default_factory=Mismatches)
    # Those past the limit that cancellation explains, and of them the ones that have no digit right.
    explained: int = 0
    drowned: int = 0

    @property
    def mean(self) -> float:
        return self.total / max(self.compared, 1)


class Comparison:
    """One output beside the golden. Both are flat."""

    def __init__(
        self,
        dtype: DType,
        actual: Array,
        exact: Array,
        limits: Limits,
        unreliable: Callable[[slice], Mask | None] = lambda _: None,
    ) -> None:
        """`exact` is as the golden gave it, perhaps with more digits than the dtype has."""
        size = min(actual.size, exact.size)
        self.dtype, self.limits, self._unreliable = dtype, limits, unreliable
        # They differ only where the kernel chooses the length.
        self.lengths = actual.size, exact.size
        self.actual, self.exact = actual[:size], exact[:size]
        self.wanted = converted(self.exact, dtype)
        # For each element, the error that rounding explains beyond the limits.
        self._slack: Array | None = None
        self._left_out: Mask | None = None
        self.errors = self._measured()

    @cached_property
    def typical(self) -> float:
        return typical_magnitude(self.wanted)

    def allow(self, slack: Array | float) -> None:
        if self._slack is None:
            self._slack = np.zeros(self.wanted.size, np.float32 if self.dtype.bytes <= 4 else np.float64)
        np.fmax(self._slack, slack, out=self._slack, casting="same_kind")
        self.errors = self._measured()

    def leave_out(self, elements: Mask) -> None:
        self._left_out = elements if self._left_out is None else self._left_out | elements
        self.errors = self._measured()

    @property
    def wrong(self) -> Mismatches:
        """The numbers that break a limit, alone or together."""
        errors, limits = self.errors, self.limits
        if errors.wrong.count:
            return errors.wrong
        expected = limits.differing * errors.compared
        if errors.differing.count > expected + 4 * sqrt(expected) + 1:
            return errors.differing
        # The mean of a few different values may be high by chance.
        if errors.mean > limits.mean and errors.mean > limits.mean * (1 + 4 / sqrt(self._distinct)):
            return errors.past_mean
        return errors.wrong

    @property
    def is_drowned(self) -> bool:
        """Whether most results have no digit right, and still pass. Beside a golden of 0 there is none to get right."""
        return self.errors.drowned > self.errors.compared / 2 and bool(widened(self.wanted).any())

    @cached_property
    def _distinct(self) -> int:
        return len(np.unique(bits(self.wanted)[:: self.wanted.size // PIECE_ELEMENTS | 1]))

    def _measured(self) -> Errors:
        errors = Errors()
        for piece in pieces(self.wanted.size):
            actual, wanted = self.actual[piece], self.wanted[piece]
            differs, counts = bits(actual) != bits(wanted), ~not_finite(wanted)
            for skipped in (self._unreliable(piece), None if self._left_out is None else self._left_out[piece]):
                if skipped is not None:
                    differs, counts = differs & ~skipped, counts & ~skipped
            errors.compared += int(np.count_nonzero(counts))
            if differs.any():
                with np.errstate(all="ignore"):
                    self._add(errors, piece, np.flatnonzero(differs))
        return errors

    def _add(self, errors: Errors, piece: slice, at: Array) -> None:
        """`at` are the places in the piece where the bits differ."""

        def note(found: Mismatches, failed: Mask) -> None:
            if failed.any():
                spread = np.zeros(piece.stop - piece.start, bool)
                spread[at[failed]] = True
                found.add(piece, spread)

        limits, (actual, wanted) = self.limits, (widened(each[piece][at]) for each in (self.actual, self.wanted))
        differs = actual != wanted
        if is_inexact(self.dtype):
            is_number, is_wanted = np.isfinite(actual), np.isfinite(wanted)
            if not (is_number.all() and is_wanted.all()):
                differs &= ~(np.isnan(actual) & np.isnan(wanted)) & ~self._is_at_overflow(actual, piece, at)
                note(errors.lost, differs & is_wanted & ~is_number)
                note(errors.missed, differs & ~is_wanted)
                differs &= is_number & is_wanted
            distance = np.where(differs, np.abs(actual - wanted), 0)
        else:
            # At least 1, though float64 cannot tell large integers apart.
            distance = np.maximum(np.abs(actual.astype(np.float64) - wanted), differs)
        size = np.where(differs, np.abs(wanted.astype(np.result_type(wanted, distance))), 1)
        # Where all results are tiny, the standard's term would hide every error.
        near_zero = min(self.typical or _NEAR_ZERO, _NEAR_ZERO) if is_inexact(self.dtype) else size == 0
        bound = limits.absolute + limits.largest * (size + near_zero * limits.allows_cancellation)
        relative = distance / (size + near_zero)
        is_wrong = distance > bound
        if limits.allows_cancellation:
            slack = 0 if self._slack is None else self._slack[piece][at]
            is_explained = is_wrong & (distance <= bound + slack)
            errors.explained += int(np.count_nonzero(is_explained))
            errors.drowned += int(np.count_nonzero(is_explained & (relative > 0.1)))
            is_wrong &= ~is_explained
            rest = np.maximum(distance - limits.absolute - slack, 0) / (size + near_zero)
            relative = np.where(is_wrong | (relative <= min(limits.mean, limits.largest)), relative, rest)
        relative = np.minimum(relative, _HUGE_ERROR)
        errors.largest = max(errors.largest, float(relative.max()))
        errors.distance = max(errors.distance, float(distance.max()))
        errors.total += float(relative.sum(dtype=np.float64))
        note(errors.wrong, is_wrong)
        if limits.mean < inf:
            note(errors.past_mean, relative > limits.mean)
        if limits.differing < 1:
            note(errors.differing, differs)

    def _is_at_overflow(self, actual: Array, piece: slice, at: Array) -> Mask:
        """One of the two has just overflowed, and the other has just not."""
        if not self.limits.allows_cancellation or self.dtype.kind == "complex":
            return np.zeros(at.size, bool)
        exact, top = widened(self.exact[piece][at]).astype(np.float64), largest_value(self.dtype)
        is_near = np.abs(np.clip(actual, -top, top) - exact) <= self.limits.largest * top
        return np.asarray(is_near & (np.abs(exact) > top / 2))
