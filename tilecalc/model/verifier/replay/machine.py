"""Runs a schedule on a model of the cores. Steps go in batches of a fixed number of elements, whatever the tile."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

import numpy as np

from tilecalc.formula.language.in_numpy import op_value
from tilecalc.model.kernel.buffers import Buffer
from tilecalc.model.kernel.schedule import Copy, CoreGroup, Nest, Schedule, Term
from tilecalc.model.kernel.workload import Operand
from tilecalc.model.verifier.copies import allowed_end
from tilecalc.model.verifier.replay.arithmetic import cast, differences, issue_calls
from tilecalc.model.verifier.replay.ledger import StoreLedger
from tilecalc.model.verifier.replay.tensors import Array, Broadcaster, IndexTensor, Offsets, ValueTensor
from tilecalc.progress import Progress
from tilecalc.results.codes import Code
from tilecalc.rules.arith import ceil_div
from tilecalc.rules.vector import vector_calls
from tilecalc.spec.numpy_dtypes import numpy_dtype

# A batch's arrays stay in the CPU's cache.
_BATCH_ELEMENTS = 2**18
# Offsets are worked out for this many bursts at a time.
_CHUNK_BURSTS = 2**16
# The ledger is checked for overlaps after whole cores that hold about this many elements.
_WINDOW_ELEMENTS = 2**22


def run(schedule: Schedule, progress: Progress | None = None, by_index: bool = False) -> set[str]:
    """The codes of the faults that the replay meets. `by_index` moves each element's index in place of a value."""
    # Once glibc has freed an allocation this large, it keeps each batch's memory for the next. That halves a long
    # replay.
    np.empty(2**24, np.uint8)
    machine = _Machine(schedule, by_index or schedule.work.op == "custom")
    done, total = 0, sum(nest.steps for _, nest in schedule.nests)
    with np.errstate(all="ignore"):
        for group, nests in _windows(schedule):
            for nest in nests:
                for steps in machine.run_nest(group, nest):
                    done += steps
                    if progress:
                        progress(done, total)
            machine.ledger.close_cores()
    if machine.ledger.written < schedule.work.out.size:
        machine.faults.add(Code.UNCOVERED)
    if machine.ledger.cores_overlap:
        machine.faults.add(Code.CORE_OVERLAP)
    return machine.faults


def _windows(schedule: Schedule) -> Iterator[tuple[CoreGroup, list[Nest]]]:
    for group in schedule.groups:
        if group.nests:
            core_elements = group.steps_per_core * max(1, *(nest.length for nest in group.nests))
            cores = ceil_div(_WINDOW_ELEMENTS, core_elements)
            for core in range(group.first_core, group.first_core + group.cores, cores):
                yield group, group.nests_of(core, cores)


def _evaluate(terms: Sequence[Term], indices: Sequence[Offsets], steps: int) -> Offsets:
    total = np.zeros(steps, np.int64)
    for base, strides, divisor in terms:
        value = sum((index * stride for index, stride in zip(indices, strides, strict=True) if stride), np.int64(base))
        total += value if divisor == 1 else value // divisor
    return total


def _loop_indices(counts: tuple[int, ...], start: int, stop: int) -> list[Offsets]:
    indices = []
    rest = np.arange(start, stop, dtype=np.int64)
    for count in reversed(counts):
        above = rest // count
        indices.append(rest - above * count)
        rest = above
    return indices[::-1]


def _fitted(data: Array, length: int, poison: Any) -> Array:
    """The first `length` elements of buffers that hold `data`, and poison after it."""
    if data.shape[-1] >= length:
        return data[..., :length]
    buffers = np.full((*data.shape[:-1], length), poison, data.dtype)
    buffers[..., : data.shape[-1]] = data
    return buffers


class _Machine:
    def __init__(self, schedule: Schedule, by_index: bool) -> None:
        work = schedule.work
        self.schedule = schedule
        self.by_index = by_index
        self.tensors = [IndexTensor() if by_index else ValueTensor(work, index) for index in range(len(work.inputs))]
        self.references = [Broadcaster(*pair, work.out) for pair in zip(self.tensors, work.inputs, strict=True)]
        self.ledger = StoreLedger(work.out.size)
        self.faults: set[str] = set()

    def run_nest(self, group: CoreGroup, nest: Nest) -> Iterator[int]:
        """Run every step, and yield how many were done after each chunk."""
        operands, ub = self.schedule.work.operands, group.ub
        moved = [self.schedule.moved(copy, each.dtype.bytes) for each, copy in zip(operands, nest.copies, strict=True)]
        for slot, operand, copy, length in zip(
            [*ub.load_slots, ub.store_slot], operands, nest.copies, moved, strict=True
        ):
            self._touch(slot, ((copy.bursts - 1) * copy.ub_stride + length) * operand.dtype.bytes)
        for slot in (*ub.load_slots, *ub.work_slots):
            self._touch(slot, nest.length * slot.element_bytes)
        batch = max(1, _BATCH_ELEMENTS // max(nest.length, 1))
        chunk = max(1, min(_CHUNK_BURSTS // max(copy.bursts for copy in nest.copies), 64 * batch))
        for first in range(0, nest.steps, chunk):
            steps = min(chunk, nest.steps - first)
            indices = _loop_indices(nest.counts, first, first + steps)
            # An input that is kept has the offset that it was loaded from, so reading it again gives the same data.
            starts = [
                _evaluate(copy.terms, indices, steps)[:, None] + np.arange(copy.bursts) * copy.stride
                for copy in nest.copies
            ]
            for operand, burst_starts, length in zip(operands, starts, moved, strict=True):
                self._check_bounds(operand, burst_starts, length)
            if moved[-1]:
                cores = group.first_core + _evaluate([nest.serial], indices, steps) // group.steps_per_core
                self.ledger.record(cores, starts[-1], moved[-1])
                for at in range(0, steps, batch):
                    self._run_batch(nest, [each[at : at + batch] for each in starts], moved)
            yield steps

    def _touch(self, slot: Buffer, end_bytes: int) -> None:
        if end_bytes > slot.bytes:
            self.faults.add(Code.BUFFER_OVERRUN)

    def _check_bounds(self, operand: Operand, starts: Offsets, length: int) -> None:
        if length and (starts.min() < 0 or starts.max() + length > allowed_end(self.schedule, operand)):
            self.faults.add(Code.GM_WRITE_OOB if operand is self.schedule.work.out else Code.GM_READ_OOB)

    def _run_batch(self, nest: Nest, starts: list[Offsets], moved: list[int]) -> None:
        work, stored = self.schedule.work, moved[-1]
        tiles = [
            _expand(_load(tensor, copy, starts[index], moved[index]), copy, nest, tensor.poison)
            for index, (tensor, copy) in enumerate(zip(self.tensors, nest.copies, strict=False))
        ]
        targets = starts[-1].ravel()
        wanted = [reference.read(targets, stored) for reference in self.references]
        if self.by_index:
            for tile, indices in zip(tiles, wanted, strict=True):
                self._compare(self._compute("cast", nest, [tile], IndexTensor.poison), nest.store, indices, targets)
            return
        compute, out = numpy_dtype(work.compute_dtype), numpy_dtype(work.out.dtype)
        poison = compute.type(np.nan if work.compute_dtype.kind == "float" else 127)
        result = self._compute(work.op, nest, [cast(tile, compute) for tile in tiles], poison)
        expected = op_value(work.op, [cast(values, compute) for values in wanted])
        self._compare(cast(result, out), nest.store, cast(expected, out), targets)

    def _compute(self, op: str, nest: Nest, sources: list[Array], poison: Any) -> Array:
        work = self.schedule.work
        result = sources[0] if work.in_place else np.full(sources[0].shape, poison)
        issue_calls(op, vector_calls(nest.length, work.compute_dtype), sources, result)
        return result

    def _compare(self, result: Array, store: Copy, expected: Array, targets: Offsets) -> None:
        """Store the result's bursts, and compare them with numpy's values for the same elements."""
        work, stored = self.schedule.work, expected.shape[1]
        bursts = result.reshape(len(targets), -1) if store.bursts > 1 else result
        differs = differences("cast" if self.by_index else work.op, bursts[:, :stored], expected)
        if differs is not None:
            rows, columns = np.nonzero(differs)
            elements = targets[rows] + columns
            if ((elements >= 0) & (elements < work.out.size)).any():
                self.faults.add(Code.WRONG_VALUE)


def _load(tensor: IndexTensor, copy: Copy, starts: Offsets, moved: int) -> Array:
    """Each step's queue buffer after its copy."""
    bursts = tensor.read(starts, moved)
    if copy.bursts > 1:
        bursts = _fitted(bursts, copy.ub_stride, tensor.poison)
    return bursts.reshape(len(starts), bursts.size // len(starts))


def _expand(loaded: Array, copy: Copy, nest: Nest, poison: Any) -> Array:
    """Each step's whole tile of an input."""
    tile, steps = nest.store, len(loaded)
    if (copy.extents, copy.pitch) != (tile.extents, tile.pitch):
        own_shape, tile_shape = (*copy.extents[:-1], copy.pitch), (*tile.extents[:-1], tile.pitch)
        expanded = np.empty((steps, *tile_shape), loaded.dtype)
        expanded[...] = _fitted(loaded, prod(own_shape), poison).reshape(steps, *own_shape)
        loaded = expanded.reshape(steps, prod(tile_shape))
    return _fitted(loaded, nest.length, poison)
