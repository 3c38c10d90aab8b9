"""Whether an operator draws random numbers. Its results may then change with the number of cores."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from tilecalc.native.launch.arrays import PIECE_ELEMENTS, Array, widened
from tilecalc.native.launch.binding import Binding, Operand
from tilecalc.native.launch.inputs import Style
from tilecalc.native.run.trial import RunTrial, Trial, attempted
from tilecalc.spec.tensors import DataList

_CONSTANT = Style(other="constant")
# A position or a count this large is refused, or gives results that stay the same or follow a pattern.
_FIRST_SEED = 2**20
_SEEDS = 32
_ELEMENTS_PER_SEED = 2**14
# If this many elements differ between two draws, a few seeds show whether a number matters at all.
_MANY_DIFFERENCES = 16
_SEEDS_TO_SEE_A_CHANGE = 6
_ALIKE = 0.5

_Reseed = Callable[[int], Binding]


def is_random(trial: Trial, output: Operand, differences: int, run: RunTrial, probe: RunTrial) -> bool:
    """`differences` were seen on other cores. `probe` is for runs that may take very long."""
    constant = run(trial.binding, trial.chip, _CONSTANT)
    if constant.is_sound and _lacks_pattern(_numbers(constant, output)):
        return True
    is_dense = differences * min(_ELEMENTS_PER_SEED / output.size, 1) >= _MANY_DIFFERENCES
    for reseed in _reseeders(trial.binding):
        # Both series start with the same seed.
        likeness_of = partial(_likeness_of_draws, cache(partial(_draw, trial, output, probe, reseed)), is_dense)
        likeness = likeness_of(1)
        # Where seed + index is hashed, the next seed only moves the result by one element, and draws little anew.
        if likeness is None or likeness[0, -1] > _ALIKE:
            likeness = likeness_of(_ELEMENTS_PER_SEED + 1)
        if likeness is not None and likeness.max() < _ALIKE:
            return True
    return False


def _numbers(trial: Trial, output: Operand) -> Array:
    return np.nan_to_num(widened(trial.values(output)[:PIECE_ELEMENTS]).real.astype(np.float64))


def _autocorrelation(values: Array) -> Array:
    """By the shift along each axis. Negative shifts count from the end."""
    padded, axes = [2 * size for size in values.shape], range(values.ndim)
    return np.fft.irfftn(np.abs(np.fft.rfftn(values, padded, axes)) ** 2, padded, axes)


def _lacks_pattern(values: Array) -> bool:
    """Whether they resemble no shifted copy of themselves."""
    if values.size < 16:
        return False
    likeness = _autocorrelation(values - values.mean())[: values.size]
    return bool(likeness[0] > 0 and np.abs(likeness[1:]).max() < 0.45 * likeness[0])


def _reseeders(binding: Binding) -> Iterator[_Reseed]:
    """For each whole number that the operator is given, a function that puts a seed in its place."""

    def as_attribute(name: str, seed: int) -> Binding:
        return replace(binding, attrs={**binding.attrs, name: seed})

    def as_input(operand: Operand, seed: int) -> Binding:
        return binding.with_data(DataList((seed,)), operand)

    for attribute in binding.definition.attributes:
        if attribute.kind == "int":
            yield partial(as_attribute, attribute.name)
    for operand in binding.inputs:
        if operand.dtype.is_integer and operand.dtype.bytes >= 4 and 0 < operand.size <= 4:
            yield partial(as_input, operand)


def _draw(trial: Trial, output: Operand, probe: RunTrial, reseed: _Reseed, seed: int) -> Array | None:
    """None if the operator does not take this seed."""
    seeded = attempted(probe, reseed(seed), trial.chip, _CONSTANT)
    if not (seeded and seeded.is_sound and seeded.holds_values and seeded.outputs == trial.outputs):
        return None
    return _numbers(seeded, output)[:_ELEMENTS_PER_SEED]


def _likeness_of_draws(draw: Callable[[int], Array | None], is_dense: bool, step: int) -> Array | None:
    """How much results resemble those of later seeds, by distance of seeds and shift. None if seeds do not matter."""
    series: list[Array] = []
    for index in range(_SEEDS):
        if (drawn := draw(_FIRST_SEED + index * step)) is None:
            return None
        series.append(drawn)
        if is_dense and len(series) == _SEEDS_TO_SEE_A_CHANGE and not np.ptp(series, axis=0).any():
            return None
    if not np.ptp(series, axis=0).any():
        return None
    likeness = _autocorrelation(series - np.mean(series, axis=0))
    return np.asarray(np.abs(likeness[1:_SEEDS]) / likeness[0, 0])
