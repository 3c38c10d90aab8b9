"""The check that needs no golden: in an elementwise operator, equal inputs give equal outputs at every position.

Probes first show whether the operator is elementwise. They are other cases than the user's, so their faults are not
reported as findings.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from math import prod
from typing import NamedTuple

import numpy as np

from tilecalc.native.child.work import SharedResults
from tilecalc.native.judge.miniatures import Miniatures, attribute_numbers
from tilecalc.native.judge.rotation import Rotations
from tilecalc.native.launch.arrays import (
    Array,
    Mismatches,
    Tolerance,
    bits,
    number_text,
    pieces,
    usual_tolerance,
)
from tilecalc.native.launch.binding import Binding, Operand
from tilecalc.native.launch.inputs import LARGEST_INTEGER, PERIOD, Inputs, Style, is_chosen_by_us
from tilecalc.native.run.trial import RunTrial, Trial, attempted
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.rules.arith import round_up
from tilecalc.spec.chips import Chip
from tilecalc.spec.shapes import Shape, broadcast_shape, format_shape
from tilecalc.spec.tensors import DataList

REPEATING = Style(repeating=True)
# 3 x 2^14 elements in rows of whole blocks, which even a careless tiling divides evenly.
_PROBE_ELEMENTS = 49_152
_ROW, _MATRIX_ROWS = 16, 12
# Two matrices, or many rows: an operator that is not elementwise shows it within these.
_TELLING_ELEMENTS = 2 * _ROW * _MATRIX_ROWS
_MOST_PROBE_ELEMENTS = 2**20
# An int64 for each of eight axes.
_SETTING_BYTES = 64


class ProbeAnswer(NamedTuple):
    # None where no probe could tell.
    is_elementwise: bool | None
    # Why none could, worded to follow "since".
    obstacle: str = ""
    # More probes would only cost more time.
    is_final: bool = False
    # The inputs that the probe read whole.
    whole_inputs: frozenset[str] = frozenset()


def _keys(trial: Trial, shape: Shape) -> Array:
    """For the first output elements, a number that is equal where all inputs are. The rest repeats these."""
    inputs: Inputs = trial.inputs
    shapes = {inputs.group_of(operand): operand.shape for operand in trial.binding.inputs if operand.size > 1}
    if len(shapes) <= 1:
        return inputs.picks(*shapes.values()) if shapes else np.zeros(1, np.uint8)
    keys = np.zeros(shape, np.uint16)
    for each in shapes.values():
        keys *= inputs.choice_count(each)
        keys += np.resize(inputs.picks(each), each)
    return keys.reshape(-1)


class _Table:
    """For each combination of inputs, the first position that has it and a value to rely on."""

    def __init__(self, trial: Trial, output: Operand) -> None:
        self.values = trial.values(output)
        self.keys = _keys(trial, broadcast_shape([operand.shape for operand in trial.binding.inputs]))
        self.firsts = np.full(int(self.keys.max()) + 1, -1)
        self._trial, self._output = trial, output

    def mismatches(self, tolerance: Tolerance | None) -> Mismatches:
        """Without a tolerance, the bytes must be equal."""
        found = Mismatches()
        period, wanted = self.keys.size, None
        for piece in pieces(self.values.size, PERIOD):
            actual = self.values[piece]
            keys = self.keys[piece] if period == self.values.size else np.resize(self.keys, actual.size)
            unreliable = self._trial.unreliable(self._output, piece)
            if wanted is None or period == self.values.size or (self.firsts < 0).any():
                self._learn(keys, piece, unreliable)
                wanted = self.values[self.firsts].take(keys)
            failed = bits(actual) != bits(wanted[: actual.size])
            if tolerance and failed.any():
                failed &= tolerance.misses(actual, wanted[: actual.size])
            found.add(piece, failed if unreliable is None else failed & ~unreliable)
        return found

    def _learn(self, keys: Array, piece: slice, unreliable: Array | None) -> None:
        is_new = (self.firsts < 0).take(keys)
        new = np.flatnonzero(is_new if unreliable is None else is_new & ~unreliable)[::-1]
        # Of several assignments to one entry the last stays.
        self.firsts[keys[new]] = piece.start + new

    def twin(self, position: int) -> int:
        return int(self.firsts[self.keys[position % self.keys.size]])


def check_elementwise(trial: Trial) -> Iterator[Finding]:
    for output in trial.outputs:
        table = _Table(trial, output)
        # A tail may be computed by other calls than the tiles, and so round differently.
        found = table.mismatches(Tolerance.for_values(table.values, usual_tolerance(output.dtype)))
        if found.count:
            here, twin = found.start, table.twin(found.start)
            yield trial.value_finding(
                Code.WRONG_VALUE,
                output,
                found,
                f"{output.name}[{here}] is {number_text(table.values, here)} and {output.name}[{twin}] is "
                f"{number_text(table.values, twin)}, but the inputs are equal at both positions.",
                "Each input must be loaded from the position that is stored. Check that every input has the core's "
                "and the step's offset, and that the computation covers the whole step.",
            )


def _numbers(binding: Binding) -> set[int]:
    """The sizes of the whole numbers that the operator is given. Any may be a position, such as tril's diagonal."""
    numbers = [*attribute_numbers(binding)]
    for operand in binding.inputs:
        if operand.size == 1 and operand.dtype.is_integer:
            numbers.append(Inputs(binding.inputs, REPEATING).block(operand).item())
    return {abs(number) for number in numbers if number}


def _probe_shapes(rank: int, numbers: set[int]) -> list[Shape]:
    """The second is for hosts that refuse the first, and for kernels that fail on more than one tile."""
    if (largest := max(numbers, default=0)) > LARGEST_INTEGER:
        side = round_up(2 * largest, _ROW)
        shapes = [(max(side, _PROBE_ELEMENTS),) if rank == 1 else (*[2] * (rank - 2), side, side)]
    else:
        inner = (*[2] * rank, _MATRIX_ROWS, _ROW)[3:] if rank > 1 else ()
        shapes = [(max(2, size // prod(inner)), *inner) for size in (_PROBE_ELEMENTS, 4 * _TELLING_ELEMENTS)]

    def not_dividing(axis: int) -> int:
        # A roll by a multiple of its axis would change nothing.
        return next(size for size in count(axis) if all(number % size for number in numbers))

    shapes = [tuple(map(not_dividing, shape)) for shape in shapes]
    return [shape for shape in shapes if prod(shape) <= _MOST_PROBE_ELEMENTS]


class Probes:
    """Finds out whether an operator is elementwise, once for each dtype row, attributes and way to broadcast."""

    def __init__(self) -> None:
        self._verdicts: SharedResults[ProbeAnswer] = SharedResults()
        self.miniatures, self.rotations = Miniatures(), Rotations()

    def verdict(self, binding: Binding, outputs: tuple[Operand, ...], chip: Chip, run: RunTrial) -> ProbeAnswer:
        shape = _common_shape(binding, outputs)
        if shape is None:
            return ProbeAnswer(False)
        # For each input: None for the output's shape, else which of its axes are whole.
        patterns = [
            None if each.size == prod(shape) else tuple(size != 1 for size in each.shape) for each in binding.inputs
        ]
        own_rank = max(len(shape), 1)
        # A launcher is written for one rank, and need not check it.
        keeps_rank = any(map(any, filter(None, patterns))) or not binding.definition.is_declared
        ranks = [own_rank] if keeps_rank else list(dict.fromkeys((2, own_rank, 1, 3)))
        verdicts = {}
        # All that a probe depends on, so that it does not matter which case makes it.
        names = [each.name for each in binding.inputs], [*binding.results]
        given = (
            binding.row,
            sorted(binding.inouts),
            binding.attrs,
            binding.data,
            _scalars(binding),
            sorted(_numbers(binding)),
        )
        facts = repr((names, given, patterns, chip.name, chip.cores, chip.ub_bytes))
        for rank in ranks:
            probed = partial(self._at_rank, binding, patterns, rank, chip, run)
            verdicts[rank] = self._verdicts.get(f"{rank} {facts}", probed)
            if verdicts[rank].is_elementwise is False or verdicts[rank].is_final:
                return verdicts[rank]
        # A probe with fewer axes than the case can mislead: a softmax of one row looks elementwise.
        telling = (verdict for rank, verdict in verdicts.items() if rank >= own_rank and verdict.is_elementwise)
        return next(telling, verdicts[own_rank])

    def _at_rank(
        self, binding: Binding, patterns: list[tuple[bool, ...] | None], rank: int, chip: Chip, run: RunTrial
    ) -> ProbeAnswer:
        obstacles = [
            "its rank, or a whole number that it is given, would need a probe (a small test case) that is too large"
        ]
        for shape in _probe_shapes(rank, _numbers(binding)):
            probe = _resized(binding, patterns, shape)
            # One core first, where no offset between cores can go wrong.
            for cores in dict.fromkeys((1, chip.cores)):
                trial = attempted(run, probe, chip.with_cores(cores), REPEATING)
                if trial is None:
                    obstacles.append(f"it does not run at the probe's shape {format_shape(shape)}")
                    continue
                if not trial.holds_values or any(output.size != prod(shape) for output in trial.outputs):
                    return ProbeAnswer(False)
                if trial.is_sound:
                    whole = frozenset(each.name for each in probe.inputs if trial.reads_whole(each))
                    return ProbeAnswer(not _has_setting(trial) and self._is_elementwise(trial, run), whole_inputs=whole)
                obstacles.append(f"a probe of {format_shape(shape)} ends in {trial.trouble}")
                if trial.first.recording.status == "slow":
                    return ProbeAnswer(None, obstacles[-1], is_final=True)
        return ProbeAnswer(None, obstacles[-1])

    def _is_elementwise(self, trial: Trial, run: RunTrial) -> bool:
        tables = [_Table(trial, output) for output in trial.outputs]
        breaks = [found.start for table in tables if (found := table.mismatches(None)).count]
        if not breaks:
            return True
        # The probe may have the same fault that we look for: a wrong offset for the second tile or core.
        first_store = trial.outputs[0].size * len(trial.outputs) // max(trial.stores, 1)
        if (
            min(breaks) < max(first_store, _TELLING_ELEMENTS)
            or max(_numbers(trial.binding), default=0) > LARGEST_INTEGER
        ):
            return False
        # Then the first tile is elementwise, and its outputs stay the same among other neighbours.
        other = run(trial.binding, trial.chip, replace(REPEATING, narrowing=2))
        return other.is_sound and all(
            _agree(table, _Table(other, output), _TELLING_ELEMENTS)
            for table, output in zip(tables, other.outputs, strict=True)
        )


def _has_setting(trial: Trial) -> bool:
    """Whole numbers of which the kernel reads only the first few, such as a permutation, belong to no element."""
    first, *others = trial.binding.inputs
    return any(
        each.dtype.is_integer
        and each.dtype != first.dtype
        and 0 < loads.reach_bytes <= _SETTING_BYTES < each.size_bytes
        for each, loads in zip(others, trial.first.recording.loads[1:], strict=False)
    )


def _agree(first: _Table, second: _Table, length: int) -> bool:
    keys = np.resize(second.keys, length)
    twins = first.firsts[np.minimum(keys, first.firsts.size - 1)]
    known = (twins >= 0) & (twins < length) & (keys < first.firsts.size)
    return bool(known.any()) and np.array_equal(bits(first.values)[twins[known]], bits(second.values)[:length][known])


def _scalars(binding: Binding) -> list[bytes]:
    inputs = Inputs(binding.inputs, REPEATING)
    return [inputs.block(each).tobytes() for each in binding.inputs if each.size == 1 and each.data is not None]


def _common_shape(binding: Binding, outputs: tuple[Operand, ...]) -> Shape | None:
    """The inputs' broadcast shape, if the outputs have its size and we can make the inputs' values repeat."""
    for each in binding.inputs:
        is_constant = each.size == 1 or (isinstance(each.data, DataList) and len(each.data.values) == 1)
        if not (is_constant or is_chosen_by_us(each)):
            return None
    if any(each.port.shape_from_kernel for each in outputs):
        return None
    if not (binding.inputs and outputs) or any(each.data and not binding.inputs_of(each.port.name) for each in outputs):
        return None
    try:
        shape = broadcast_shape([operand.shape for operand in binding.inputs])
    except ValueError:
        return None
    return shape if prod(shape) and all(output.size == prod(shape) for output in outputs) else None


def _resized(binding: Binding, patterns: list[tuple[bool, ...] | None], shape: Shape) -> Binding:
    def resized(pattern: tuple[bool, ...] | None) -> Shape:
        if pattern is None:
            return shape
        if not any(pattern):
            return (1,) * min(len(pattern), len(shape))
        return tuple(size if is_whole else 1 for size, is_whole in zip(shape[-len(pattern) :], pattern, strict=True))

    inputs = tuple(
        replace(each, shape=resized(pattern)) for each, pattern in zip(binding.inputs, patterns, strict=True)
    )
    results = {name: (shape,) * len(shapes) for name, shapes in binding.results.items()}
    return replace(binding, inputs=inputs, results=results)
