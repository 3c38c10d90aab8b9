"""Whether an operator draws random numbers. Its results may then change with the number of cores."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tilecalc.native.launch.arrays import PIECE_ELEMENTS, Array, widened
from tilecalc.native.launch.binding import Binding, Operand
from tilecalc.native.launch.inputs import Style
from tilecalc.native.run.trial import RunTrial, Trial, attempted
from tilecalc.spec.tensors import DataList

_CONSTANT = Style(other="constant")
# A position or a count this large is refused, or gives results that stay the same or follow a pattern.
_SEEDS = range(2**20, 2**20 + 32)
_ELEMENTS_PER_SEED = 2**14
# If this many elements differ between two draws, a few seeds show whether a number matters at all.
_MANY_DIFFERENCES = 16
_SEEDS_TO_SEE_A_CHANGE = 6


def is_random(trial: Trial, output: Operand, differences: int, run: RunTrial, probe: RunTrial) -> bool:
    """`differences` were seen on other cores. `probe` is for runs that may take very long."""
    constant = run(trial.binding, trial.chip, _CONSTANT)
    if constant.is_sound and _lacks_pattern(_numbers(constant, output)):
        return True
    is_dense = differences * min(_ELEMENTS_PER_SEED / output.size, 1) >= _MANY_DIFFERENCES
    return any(_follows_seed(trial, output, bindings, probe, is_dense) for bindings in _reseeded(trial.binding))


def _numbers(trial: Trial, output: Operand) -> Array:
    return np.nan_to_num(widened(trial.values(output)[:PIECE_ELEMENTS]).real.astype(np.float64))


def _lacks_pattern(values: Array) -> bool:
    """Whether they resemble no shifted copy of themselves."""
    if values.size < 16:
        return False
    likeness = np.fft.irfft(np.abs(np.fft.rfft(values - values.mean(), 2 * values.size)) ** 2)[: values.size]
    return bool(likeness[0] > 0 and np.abs(likeness[1:]).max() < 0.45 * likeness[0])


def _reseeded(binding: Binding) -> Iterator[list[Binding]]:
    """For each whole number that the operator is given, the binding with each of the seeds in its place."""
    for attribute in binding.definition.attributes:
        if attribute.kind == "int":
            yield [replace(binding, attrs={**binding.attrs, attribute.name: seed}) for seed in _SEEDS]
    for operand in binding.inputs:
        if operand.dtype.is_integer and operand.dtype.bytes >= 4 and 0 < operand.size <= 4:
            seeded = (replace(operand, data=DataList((seed,))) for seed in _SEEDS)
            yield [
                replace(binding, inputs=tuple(one if each is operand else each for each in binding.inputs))
                for one in seeded
            ]


def _follows_seed(trial: Trial, output: Operand, bindings: list[Binding], probe: RunTrial, is_dense: bool) -> bool:
    """Whether, with constant inputs, the result for one number resembles no shifted result for the next ones."""
    series: list[Array] = []
    for binding in bindings:
        seeded = attempted(probe, binding, trial.chip, _CONSTANT)
        if not (seeded and seeded.is_sound and seeded.holds_values and seeded.outputs == trial.outputs):
            return False
        series.append(_numbers(seeded, output)[:_ELEMENTS_PER_SEED])
        if is_dense and len(series) == _SEEDS_TO_SEE_A_CHANGE and not np.ptp(series, axis=0).any():
            return False
    changes = series - np.mean(series, axis=0)
    padded = tuple(2 * size for size in changes.shape)
    likeness = np.fft.irfft2(np.abs(np.fft.rfft2(changes, padded)) ** 2, padded)
    return bool(np.ptp(series, axis=0).any() and np.abs(likeness[1 : len(series)]).max() < 0.5 * likeness[0, 0])
