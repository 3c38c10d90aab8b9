"""The part of an in-out that the golden leaves alone. No rounding excuses a change there, and it dilutes no mean."""

from collections.abc import Iterator, Mapping

import numpy as np

from tilecalc.native.judge.goldens.cancellation import Nearby
from tilecalc.native.judge.goldens.tolerance import Comparison
from tilecalc.native.launch.arrays import Array, Mask, Mismatches, bits, converted, number_text, widened
from tilecalc.native.launch.binding import Operand
from tilecalc.native.run.trial import Trial
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding

# An update may round back to the old value in single elements, but not in so many neighbours.
_NEIGHBOURS = 8
# Beside such first values, any term that is added shows.
_TINY = (2**-11, 2**-10)
_ADVICE = "Look for a store that is too long, or that goes to a wrong slot or row."


def _inouts(
    trial: Trial, comparisons: Mapping[int, Comparison], nearby: Nearby
) -> Iterator[tuple[int, Operand, Array]]:
    """Each with its place among the outputs, and its first values."""
    for at, comparison in comparisons.items():
        output = trial.outputs[at]
        first = nearby.inputs.get(output.name)
        if first is not None and (first.size, first.dtype) == (comparison.wanted.size, trial.values(output).dtype):
            yield at, output, converted(first.reshape(-1), comparison.dtype)


def leave_out_kept(trial: Trial, comparisons: Mapping[int, Comparison], nearby: Nearby) -> int:
    """Takes the stretches that both leave alone out of the errors' mean, and gives how many elements they have."""
    count = 0
    for at, _, first in _inouts(trial, comparisons, nearby):
        comparison = comparisons[at]
        if comparison.errors.total:
            before = comparison.errors.compared
            comparison.leave_out(_in_stretches(_equal(comparison.wanted, first)) & _equal(comparison.actual, first))
            count += before - comparison.errors.compared
    return count


def changes_to_kept(
    trial: Trial, comparisons: Mapping[int, Comparison], nearby: Nearby, source: str
) -> Iterator[tuple[int, Finding]]:
    """By the output's place."""
    for at, output, first in _inouts(trial, comparisons, nearby):
        comparison = comparisons[at]
        if not (comparison.errors.distance and comparison.limits.allows_cancellation):
            continue
        kept = _in_stretches(_equal(comparison.wanted, first))
        changed = kept & ~_equal(comparison.actual, first)
        if (unreliable := trial.unreliable(output, slice(0, first.size))) is not None:
            changed &= ~unreliable
        changed[changed] = widened(comparison.actual[changed]) != widened(first[changed])
        if changed.any() and (changed := changed & _always_kept(at, output, nearby)).any():
            found = Mismatches()
            found.add(slice(0, first.size), changed)
            values = f"from {number_text(first, found.start)} to {number_text(comparison.actual, found.start)}"
            message = f"{output.name}[{found.start}] changes {values}, but {source} leaves it as it was."
            yield at, trial.value_finding(Code.WRONG_VALUE, output, found, message, _ADVICE)


def _always_kept(at: int, output: Operand, nearby: Nearby) -> Mask:
    """With other first values too."""
    kept = np.ones(output.size, bool)
    for lowest, highest in (_TINY, (-2, -1)):
        other = nearby.between(output.name, lowest, highest)
        results = nearby.results({output.name: other})
        if not results or (values := results[at]) is None:
            return ~np.ones_like(kept)
        kept &= _equal(converted(values, output.dtype), other.reshape(-1))
    return _in_stretches(kept)


def _equal(first: Array, second: Array) -> Mask:
    return np.asarray(bits(first) == bits(second))


def _in_stretches(marked: Mask) -> Mask:
    """Those that lie in a run of enough marked elements."""
    length = min(_NEIGHBOURS, marked.size)
    starts = marked[: marked.size - length + 1].copy()
    for step in range(1, length):
        starts &= marked[step : step + starts.size]
    inside = np.zeros_like(marked)
    for step in range(length):
        inside[step : step + starts.size] |= starts
    return inside
