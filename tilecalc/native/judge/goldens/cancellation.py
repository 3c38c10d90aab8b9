"""Measures what rounding explains, by asking the golden about inputs near the case's own.

A result that is small beside what was added to make it has the rounding error of those terms. A golden does not show
its terms, but their size is how far the result moves when the inputs move a little.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from math import prod, sqrt
from zlib import crc32

import numpy as np

from tilecalc.native.judge.goldens.results import GoldenError
from tilecalc.native.judge.goldens.tolerance import Comparison
from tilecalc.native.launch.arrays import (
    Array,
    converted,
    epsilon,
    is_inexact,
    largest_magnitude,
    not_finite,
    typical_magnitude,
    widened,
)
from tilecalc.native.launch.inputs import PERIOD
from tilecalc.spec.dtypes import DType

Results = Sequence[Array | None]
# From the inputs by name to the flat outputs. It raises GoldenError.
Reference = Callable[[Mapping[str, Array]], Results]

_FEW_STEPS = 8 * 2**-23
# Small enough to be linear. A jump of the golden must still be far more than what it excuses.
_LEAST_MOVE = 2**-14
# Moves at random may cancel too, so they go on until so many have explained little.
_FRUITLESS_MOVES = 8
_UPWARDS_TURN = 1
# cann-bench allows this for a 16-bit result near zero.
_SMALL_16_BIT_ERROR = 2**-16
# Fewer results do not tell their usual size.
_ENOUGH_RESULTS = 32
# A tensor list has many more inputs than any term has factors.
_MOST_FACTORS = 3


class Nearby:
    """The golden of one case, with other values in the inputs that are floats."""

    def __init__(self, reference: Reference, inputs: Mapping[str, Array], dtypes: Mapping[str, DType]) -> None:
        self.reference, self.inputs, self.dtypes = reference, inputs, dtypes
        self.floats = [name for name in inputs if is_inexact(dtypes[name]) and inputs[name].size]

    @cached_property
    def magnitudes(self) -> list[float]:
        """The largest finite one of each such input."""
        return [largest_magnitude(self.inputs[name].reshape(-1)) for name in self.floats]

    @cached_property
    def largest_term(self) -> float:
        """The most that a product of a few inputs can be."""
        factors = sorted(self.magnitudes, reverse=True)[:_MOST_FACTORS]
        return max(prod(factors[:count]) for count in range(1, _MOST_FACTORS + 1))

    @cached_property
    def not_finite_values(self) -> Array:
        flat = (self.inputs[name].reshape(-1) for name in self.floats)
        return np.concatenate([np.zeros(0), *(widened(each[not_finite(each)]) for each in flat)])

    def results(self, changed: Mapping[str, Array]) -> Results:
        """Empty if the golden does not take these values."""
        try:
            return self.reference({**self.inputs, **changed})
        except GoldenError:
            return ()

    def random(self, name: str, seed: int) -> Array:
        """From 0 to 1, in the input's shape."""
        like = self.inputs[name]
        generator = np.random.default_rng([seed, crc32(name.encode())])
        return np.resize(generator.random(min(like.size, PERIOD + 16), np.float32), like.shape)

    def between(self, name: str, lowest: float, highest: float) -> Array:
        return converted(np.asarray(lowest + (highest - lowest) * self.random(name, 0)), self.dtypes[name])


def explain_by_rounding(comparisons: Mapping[int, Comparison], nearby: Nearby) -> None:
    """The keys are the outputs' places among the results. It asks the golden only while something is unexplained."""

    def failing(results: Results) -> Iterator[tuple[Comparison, Array]]:
        for at, each in comparisons.items():
            values = results[at] if results else None
            if _fails(each) and values is not None and values.size == each.exact.size:
                yield each, values

    def unexplained() -> int:
        return sum(each.wrong.count for each in comparisons.values() if _fails(each))

    if not (nearby.floats and (left := unexplained())):
        return
    with np.errstate(all="ignore"):
        turn = fruitful_turn = 0
        while unexplained() and turn < fruitful_turn + _FRUITLESS_MOVES:
            for each, values in failing(nearby.results(_moved(nearby, turn))):
                _allow_terms(each, values, nearby, all_upwards=turn == _UPWARDS_TURN)
            turn += 1
            if unexplained() <= left * 3 / 4:
                left, fruitful_turn = unexplained(), turn
        if unexplained():
            for each, values in failing(nearby.results(_promoted(nearby))):
                _allow_own_rounding(each, values)
        if unexplained():
            _allow_constants(comparisons, nearby)
        for each in filter(_fails, comparisons.values()):
            _allow_whole_cancelling(each, nearby)


def _allow_whole_cancelling(comparison: Comparison, nearby: Nearby) -> None:
    """Terms that cancel for all inputs, as x and its mean in a row of one, move nothing."""
    comparison.allow(np.where(_numbers(comparison.exact) == 0, _FEW_STEPS * nearby.largest_term, 0))
    if not _numbers(comparison.wanted).any():
        # With no other result to go by, the terms may come from a constant.
        comparison.allow(np.full(comparison.exact.shape, _FEW_STEPS))


def _fails(comparison: Comparison) -> bool:
    return comparison.limits.allows_cancellation and comparison.wrong.count > 0


def _move(nearby: Nearby) -> float:
    """At least one step of every input."""
    return max(_LEAST_MOVE, *(epsilon(nearby.dtypes[name]) for name in nearby.floats))


def _moved(nearby: Nearby, turn: int) -> dict[str, Array]:
    changed = {}
    for name in nearby.floats:
        values = widened(nearby.inputs[name])
        if turn == _UPWARDS_TURN:
            factors = np.sign(values.real)
        else:
            # From 0.6 to 1.4, with either sign.
            spread = nearby.random(name, turn) * 1.6 - 0.8
            factors = spread + 0.6 * np.sign(spread)
        changed[name] = converted(np.asarray(values + values * (factors * _move(nearby))), nearby.dtypes[name])
    return changed


def _allow_terms(comparison: Comparison, moved: Array, nearby: Nearby, all_upwards: bool) -> None:
    """Inputs that all move upwards show the sum of the terms' sizes, and those that move at random its root."""
    exact = _numbers(comparison.exact)
    terms = np.nan_to_num(np.abs(_numbers(moved) - exact) / _move(nearby), posinf=0)
    summed = max(each.size for each in nearby.inputs.values()) / exact.size
    slack = terms * (_FEW_STEPS * (1 if all_upwards else max(4, sqrt(summed))))
    step = epsilon(comparison.dtype)
    if step > _LEAST_MOVE and not all_upwards:
        # The terms may have been rounded to 16 bits as well. That counts only up to the size of a usual result.
        usual = comparison.typical
        if exact.size < _ENOUGH_RESULTS:
            # With no bound, a jump of the golden, as at a tie, would excuse itself.
            usual = max(usual, nearby.largest_term * sqrt(summed), 1)
        slack = np.fmax(slack, 2 * step * (np.minimum(terms, 4 * usual) - 2.5 * np.abs(exact)))
    comparison.allow(slack)


def _promoted(nearby: Nearby) -> dict[str, Array]:
    wider = {1: np.float32, 2: np.float32, 4: np.float64}
    reals = {name: nearby.inputs[name] for name in nearby.floats if nearby.dtypes[name].kind == "float"}
    return {name: widened(values).astype(wider.get(values.itemsize, np.float64)) for name, values in reals.items()}


def _allow_own_rounding(comparison: Comparison, promoted: Array) -> None:
    """A golden that computes in its inputs' dtype may be less exact than the kernel."""
    better, wanted = _numbers(converted(promoted, comparison.dtype)), _numbers(comparison.wanted)
    is_nearer = np.abs(_numbers(comparison.actual) - better) <= comparison.limits.largest * np.abs(better)
    comparison.allow(np.where(is_nearer & ~not_finite(better), np.abs(better - wanted), 0))


def _allow_constants(comparisons: Mapping[int, Comparison], nearby: Nearby) -> None:
    """Moving x does not show the 1 in exp(x) - 1 or 1 + erf(x). The results for inputs near 1 have its size."""
    first = nearby.inputs[nearby.floats[0]]
    # A single value beside a tensor is a setting.
    varied = [name for name in nearby.floats if nearby.inputs[name].size > 1 or first.size == 1]
    pairs = [
        [nearby.results({name: nearby.between(name, scale, 2 * scale) for name in varied}) for scale in scales]
        for scales in ((1, 0.5), (-1, -0.5))
    ]
    for at, comparison in comparisons.items():
        given = [(whole[at], half[at]) for whole, half in pairs if whole and half]
        usable = [(_numbers(a), _numbers(b)) for a, b in given if a is not None and b is not None and a.size == b.size]
        if not _fails(comparison) or all(_scales_with_inputs(*pair) for pair in usable):
            continue
        usual = max(typical_magnitude(whole) for whole, _ in usable)
        # Other inputs may multiply it afterwards.
        multiplied = usual * max(nearby.largest_term, 1)
        slack = _FEW_STEPS * min(multiplied, max(usual, 16 * largest_magnitude(comparison.wanted)))
        if epsilon(comparison.dtype) > _LEAST_MOVE:
            slack = max(slack, _SMALL_16_BIT_ERROR * min(2 * usual, 1))
        comparison.allow(slack)


def _scales_with_inputs(whole: Array, half: Array) -> bool:
    """Whether half the inputs give the same results but for a power of two. Then the formula adds no constant."""
    powers = np.log2(np.abs(whole / half))
    powers = powers[np.isfinite(powers)]
    return bool(np.count_nonzero(np.abs(powers - np.round(powers)) > 0.01) <= powers.size // 10)


def _numbers(values: Array) -> Array:
    values = widened(values)
    return values if values.dtype.kind in "fc" else values.astype(np.float64)
