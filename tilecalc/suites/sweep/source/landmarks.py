"""What the host alone tells of a form: the lengths that it accepts, and those at which its answer changes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from math import prod
from typing import NamedTuple

from tilecalc.native.failures import HostRefusal
from tilecalc.native.source.definition import HostAnswer
from tilecalc.rules.arith import ceil_div, round_up
from tilecalc.suites.sweep.source.bench import Bench
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.forms import Form, Lengths, changed

_RUNG = 8
_LONGEST_STEP = 256
# Along one dimension. A key that follows the alignment changes at every block.
_MOST_CHANGES = 5


class Landmarks(NamedTuple):
    # With the ranges that the host accepts.
    form: Form
    # Both sides of each change of the tiling key, or of whether the host answers.
    turns: list[Lengths]
    # Both sides of each change of the block dim.
    core_steps: list[Lengths]
    # For each dimension, with its largest accepted length.
    largest: list[Lengths]


def find_landmarks(bench: Bench, start: SweptCase, cores: int, most_seconds: float) -> Landmarks:
    """`start` is a case that the host does not refuse. The search ends early if the host is slow."""
    form, deadline = start.form, bench.costs.spent_seconds + most_seconds
    answer = bench.ask_host(start)
    sizes = [prod(shape) for port in answer.output_shapes for shape in port] if isinstance(answer, HostAnswer) else []
    if max(sizes, default=0) >= prod(start.lengths) > start.size:
        form = replace(form, multiplies=True)
    if start.lengths and (size := form.size(start.lengths)):
        form = replace(form, growth=form.growth * max(ceil_div(max(sizes, default=0), size), 1))
    form = replace(form, ranges=aligned(bench, start).form.ranges)
    found, ranges = Landmarks(form, [], [], []), list(form.ranges)
    for axis, allowed in enumerate(form.ranges):
        line = _Line(bench, start._replace(form=form), axis, deadline)
        turns = line.turns()
        found.turns.extend(line.lengths(index) for turn in turns for index in (turn, turn + 1))
        found.core_steps.extend(line.core_steps(cores))
        accepted = [index for index in line.known if line.kind(index) != "refused"]
        last = max(accepted, default=line.top)
        found.largest.append(line.lengths(last))
        if last < line.top and line.kind(line.top) == "refused" and allowed[last] >= start.lengths[axis]:
            ranges[axis] = allowed[: last + 1]
    return found._replace(form=replace(form, ranges=tuple(ranges)))


def aligned(bench: Bench, start: SweptCase) -> SweptCase:
    ranges = tuple(_aligned_range(bench, start, axis) for axis in range(len(start.lengths)))
    return start._replace(form=replace(start.form, ranges=ranges))


def _aligned_range(bench: Bench, start: SweptCase, axis: int) -> range:
    """Only the multiples that the host asks for, unless the user gave a range."""
    allowed, length = start.form.ranges[axis], start.lengths[axis]
    step = allowed.step
    while start.form.names[axis] not in bench.keys.dims and step <= _LONGEST_STEP and length % step == 0:
        other = length - step if length - step >= allowed.start else length + step
        if not bench.is_refused(start.at(changed(start.lengths, axis, other))):
            return range(round_up(allowed.start, step), allowed.stop, step)
        step *= 2
    return allowed


class _Line:
    """The host's answers as one dimension runs over its range, by the index in that range."""

    def __init__(self, bench: Bench, start: SweptCase, axis: int, deadline: float) -> None:
        self._bench, self._axis, self._deadline = bench, axis, deadline
        form = start.form
        self._allowed = form.ranges[axis]
        lean = start.at(changed(form.least, axis, start.lengths[axis]))
        self._start = start if bench.is_refused(lean) else lean
        self.top = self._index(form.with_length(self._start.lengths, axis, 2**62)[axis])
        self.known: dict[int, HostAnswer | HostRefusal | None] = {}
        rungs = {self._index(_RUNG**power) for power in range(21)}
        rungs = {self._index(start.lengths[axis]), self.top, *(min(each, self.top) for each in rungs)}
        self._rungs = list(self._quick_ones(sorted(rungs)))
        self.top = self._rungs[-1]

    def _quick_ones(self, rungs: list[int]) -> Iterator[int]:
        """Some hosts loop over every element. The next rung would take them many times as long."""
        for index in rungs:
            spent_before = self._bench.costs.spent_seconds
            self._answer(index)
            yield index
            if self._bench.costs.spent_seconds > spent_before:
                return

    def _index(self, length: int) -> int:
        return max(length - self._allowed.start, 0) // self._allowed.step

    def lengths(self, index: int) -> Lengths:
        return changed(self._start.lengths, self._axis, self._allowed[min(index, self.top)])

    def _answer(self, index: int) -> HostAnswer | HostRefusal | None:
        if index not in self.known:
            self.known[index] = self._bench.ask_host(self._start.at(self.lengths(index)))
        return self.known[index]

    def kind(self, index: int) -> int | str:
        answer = self._answer(index)
        return answer.tiling_key if isinstance(answer, HostAnswer) else "refused" if answer else "failed"

    def _block_dim(self, index: int) -> int:
        answer = self._answer(index)
        return answer.block_dim if isinstance(answer, HostAnswer) else 0

    @property
    def _has_time(self) -> bool:
        return self._bench.costs.spent_seconds < self._deadline

    def turns(self) -> list[int]:
        """The last index before each change."""
        turns: list[int] = []
        # From the top, where the largest accepted length is.
        for low, high in reversed(list(pairwise(self._rungs))):
            while self._has_time and len(turns) < _MOST_CHANGES and self.kind(low) != self.kind(high):
                below, above = low, high
                while above - below > 1 and self._has_time:
                    middle = (below + above) // 2
                    below, above = (below, middle) if self.kind(middle) == self.kind(high) else (middle, above)
                turns.append(below)
                high = below
        return turns

    def core_steps(self, cores: int) -> Iterator[Lengths]:
        """Hosts add a core for each fixed share of work, so the first change gives the others."""
        known = [index for index in sorted(self.known) if self._block_dim(index)]
        pair = next((pair for pair in pairwise(known) if self._block_dim(pair[0]) < self._block_dim(pair[1])), None)
        if pair is None:
            return
        below, above = pair
        while above - below > 1 and self._has_time:
            middle = (below + above) // 2
            below, above = (middle, above) if self._block_dim(middle) <= self._block_dim(pair[0]) else (below, middle)
        # By whether the host rounds up or down, a share ends on one side or the other.
        share = min(self._allowed[below], self._allowed[above], key=lambda length: -(length & -length))
        share = max(share // self._block_dim(pair[0]), 1)
        for count in range(1, min(cores, 256) + 2):
            yield from (self.lengths(max(self._index(count * share) + more, 0)) for more in (-1, 0, 1))
