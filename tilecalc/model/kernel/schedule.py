"""A Schedule: everything that a kernel does with given struct values, as a few loop nests.

Steps are never listed. The cores of a group share one numbering of their steps, the *serial*: core `first_core + k`
runs serials `k * steps_per_core` up to the next core's. A Nest is a rectangular set of serials whose steps look alike
and whose offsets are affine in the loop indices. All lengths and offsets are elements.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import prod
from operator import mul
from typing import NamedTuple

from tilecalc.model.kernel.buffers import UbLayout
from tilecalc.model.kernel.workload import Workload
from tilecalc.rules.arith import round_down
from tilecalc.rules.copies import CopyCall
from tilecalc.spec.chips import BLOCK_BYTES


class Term(NamedTuple):
    """(base + strides · loop indices) // divisor. Strides are never negative."""

    base: int
    strides: tuple[int, ...]
    divisor: int = 1

    def at(self, indices: Sequence[int]) -> int:
        return int(self.base + sum(map(mul, self.strides, indices))) // self.divisor

    def moved_to(self, indices: Sequence[int]) -> "Term":
        return Term(self.base + sum(map(mul, self.strides, indices)), self.strides, self.divisor)


@dataclass(slots=True)
class Copy:
    """One copy call per step: `bursts` runs of `length`, `stride` apart in GM and `ub_stride` apart in the UB."""

    # The GM offset is the sum of these. A store has exactly one, with divisor 1.
    terms: tuple[Term, ...]
    length: int
    # How the data is read in the UB: as a box whose rows are `pitch` apart. An extent of 1 is expanded to the tile's.
    extents: tuple[int, ...]
    pitch: int
    bursts: int = 1
    stride: int = 0
    ub_stride: int = 0

    def offset_at(self, indices: Sequence[int]) -> int:
        offset = 0
        for base, strides, divisor in self.terms:
            offset += (base + sum(map(mul, strides, indices))) // divisor
        return offset


@dataclass(slots=True)
class Nest:
    # Outermost first. Serials rise with the indices in lexicographic order.
    counts: tuple[int, ...]
    serial: Term
    # One for each input, then the store. The store's extents are the tile.
    copies: tuple[Copy, ...]
    # How many UB elements the vector calls cover, row padding included.
    length: int

    @property
    def steps(self) -> int:
        return prod(self.counts)

    @property
    def store(self) -> Copy:
        return self.copies[-1]

    @property
    def last_indices(self) -> list[int]:
        return [count - 1 for count in self.counts]

    def indices_of(self, number: int) -> list[int]:
        """The loop indices of a step, by its number among this nest's steps."""
        indices = []
        for count in reversed(self.counts):
            number, index = divmod(number, count)
            indices.append(index)
        return indices[::-1]

    def between(self, start: int, stop: int) -> Iterator["Nest"]:
        """The steps with start <= serial < stop, as a few nests, in order."""
        first, last = self.serial.base, self.serial.at(self.last_indices)
        if start <= first and last < stop:
            yield self
        elif first < stop and start <= last:
            loop = next(loop for loop, count in enumerate(self.counts) if count > 1)
            stride = self.serial.strides[loop]
            low = max((start - first) // stride, 0)
            high = min((stop - 1 - first) // stride, self.counts[loop] - 1)
            yield from self._slice(loop, low, 1).between(start, stop)
            if high - low > 1:
                yield self._slice(loop, low + 1, high - low - 1)
            if high > low:
                yield from self._slice(loop, high, 1).between(start, stop)

    def _slice(self, loop: int, start: int, count: int) -> "Nest":
        origin = [0] * loop + [start]
        copies = tuple(replace(copy, terms=tuple(t.moved_to(origin) for t in copy.terms)) for copy in self.copies)
        counts = (*self.counts[:loop], count, *self.counts[loop + 1 :])
        return Nest(counts, self.serial.moved_to(origin), copies, self.length)


@dataclass(slots=True)
class CoreGroup:
    """Neighbouring cores with the same buffers. Only the last may run fewer than `steps_per_core` steps."""

    first_core: int
    cores: int
    steps_per_core: int
    ub: UbLayout
    nests: list[Nest]
    # The struct's word for these cores, such as "former".
    label: str = ""

    def place(self, serial: int) -> tuple[int, int]:
        """The core and the step that a serial stands for."""
        core, step = divmod(serial, self.steps_per_core)
        return self.first_core + core, step

    def nests_of(self, core: int, cores: int = 1) -> list[Nest]:
        start = (core - self.first_core) * self.steps_per_core
        return [part for nest in self.nests for part in nest.between(start, start + cores * self.steps_per_core)]

    @property
    def core_stride(self) -> int | None:
        """How far apart the cores' stores are, if each core repeats the first one's steps; else None."""
        if self.cores == 1 or not self.nests:
            return 0
        outer_loops = {(n.counts[:1], n.serial.strides[:1], n.store.terms[0].strides[:1]) for n in self.nests}
        counts, serial_strides, store_strides = outer_loops.pop()
        in_lockstep = not outer_loops and counts == (self.cores,) and serial_strides == (self.steps_per_core,)
        return store_strides[0] if in_lockstep else None


@dataclass(slots=True)
class Schedule:
    work: Workload
    call: CopyCall
    # Every launched core, in order.
    groups: list[CoreGroup]
    # The kernel may continue to the end of the tensor's last block.
    pads_end: bool = False
    # Each step is a box of the merged axes, and each output element is in exactly one box.
    in_boxes: bool = False
    # A load is skipped when it equals the same input's load in the core's previous step.
    keeps_inputs: bool = False
    # Steps that the output needs, but that lie past the last launched core's.
    unlaunched: Sequence[Nest] = ()

    @property
    def nests(self) -> Iterator[tuple[CoreGroup, Nest]]:
        return ((group, nest) for group in self.groups for nest in group.nests)

    def moved(self, copy: Copy, width: int) -> int:
        """The elements that each burst really moves."""
        return round_down(copy.length, BLOCK_BYTES // width) if self.call.whole_blocks else copy.length
