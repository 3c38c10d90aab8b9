"""The search for strided's box and loop order.

Every candidate is 1 along the outer axes, any extent along one axis, whole along the axes after it, and any number of
columns. One of the two free extents is fixed and the other, the *open* axis, is sized from the UB. The generated C++
repeats this search step for step, ties included.
"""

from collections.abc import Iterator
from itertools import compress
from math import gcd, lcm, prod
from typing import NamedTuple

from tilecalc.model.kernel.buffers import broadcast_temporary_bytes, result_bytes
from tilecalc.model.kernel.layout import Layout
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.schemes import flat
from tilecalc.model.schemes.base import Tiling
from tilecalc.model.schemes.strided.contract import broadcast_masks, buffers_for, copy_call, packs_inputs
from tilecalc.results.codes import Code
from tilecalc.results.findings import Refusal
from tilecalc.results.movement import COPY_COST_BYTES
from tilecalc.rules.arith import ceil_div, round_up
from tilecalc.rules.copies import MAX_BURSTS
from tilecalc.spec.chips import BLOCK_BYTES
from tilecalc.spec.shapes import Shape
from tilecalc.spec.tilings import Value

# Rows are not cut into parts shorter than this, unless nothing longer fits.
_SHORTEST_PART_BLOCKS = 4


class Candidate(NamedTuple):
    cost: int
    tile: Shape
    order: Shape
    steps_per_core: int
    boxes: int


def best(work: Workload, layout: Layout) -> Tiling:
    return tiling_of(work, Search(work, layout.limit("tile")).run())


def tiling_of(work: Workload, found: Candidate | None) -> Tiling:
    if found is None:
        raise _why_none(work)
    values: dict[str, Value] = {
        "rank": len(work.dims),
        "inputCount": len(work.inputs),
        "stepsPerCore": found.steps_per_core,
        "dims": work.dims,
        "tile": found.tile,
        "order": found.order,
        "broadcastMask": broadcast_masks(work),
    }
    return Tiling(values, ceil_div(found.boxes, found.steps_per_core))


def _why_none(work: Workload) -> Refusal:
    smallest = buffers_for(work, (1,) * (len(work.dims) - 1) + (work.block_elements,))
    if smallest.used_bytes > work.ub_bytes:
        return flat.no_room(work, smallest, "a tile of one block")
    return Refusal(
        Code.NO_PLAN,
        f"{work.chip.name} has only DataCopy here, and no box that fits makes every copy whole 32 B blocks.",
        "Use a chip with DataCopyPad, or make each input's rows whole blocks: pad them, and expand a scalar or a "
        "column beforehand.",
    )


class Search:
    def __init__(self, work: Workload, longest_extent: int) -> None:
        self.work = work
        self.call = copy_call(work)
        self.keeps_inputs = not packs_inputs(work)
        self.cores = flat.usable_cores(work, 1)
        self.longest_extent = longest_extent
        self.longest_tile = self.call.max_burst_bytes // work.widest_bytes
        if work.ub_blocks:
            self.longest_tile = min(self.longest_tile, work.ub_blocks * work.block_elements)
        # Inputs that broadcast alike are loaded alike: for each pattern, their number and their bytes per element.
        self.patterns: dict[tuple[bool, ...], tuple[int, int]] = {}
        for operand in work.operands:
            number, width = self.patterns.get(operand.has_axis, (0, 0))
            self.patterns[operand.has_axis] = number + 1, width + operand.dtype.bytes
        self.columns = [operand for operand in work.inputs if not operand.has_axis[-1]]
        # The count and the bytes per element of the buffers that are a whole tile for any box.
        self.whole_tiles = [(1, each.element_bytes) for each in work.scratch if each.element_bytes]
        self.whole_tiles += [] if work.in_place else [(work.buffer_num, work.out.dtype.bytes)]
        self.fixed_bytes = sum(round_up(each.fixed_bytes, BLOCK_BYTES) for each in work.scratch)
        # For each input: its axes, its width, that of its whole tile, and whether the result overwrites its expansion.
        self.loads = [
            (
                each.has_axis,
                each.dtype.bytes,
                result_bytes(work, at),
                work.in_place and not at and not all(each.has_axis),
            )
            for at, each in enumerate(work.inputs)
        ]
        self.considered: set[Shape] = set()
        self.best: Candidate | None = None

    def run(self) -> Candidate | None:
        dims, block = self.work.dims, self.work.block_elements
        last = len(dims) - 1
        if self.call.whole_blocks and dims[last] % block:
            return None
        self._open([1] * len(dims), last)
        for axis in range(last - 1, -1, -1):
            outer = [1] * (axis + 1) + list(dims[axis + 1 : last])
            if prod(outer) * block > self.longest_tile:
                break
            for columns in self._column_counts():
                self._open([*outer, columns], axis)
            self._open([*outer[:axis], *dims[axis:last], 1], last)
        return self.best

    def _column_counts(self) -> Iterator[int]:
        """A whole row, then its halves, thirds, sixths, twelfths and so on: counts that divide most chips' cores."""
        row, block = self.work.dims[-1], self.work.block_elements
        yield row
        parts = 2
        while row // parts >= _SHORTEST_PART_BLOCKS * block:
            yield round_up(ceil_div(row, parts), block)
            parts = 3 if parts == 2 else 2 * parts

    def _open(self, tile: list[int], axis: int) -> None:
        """Size `axis` so that the boxes split evenly, in the fewest steps per core and in one step more."""
        dims = self.work.dims
        unit = self._unit(tile, axis)
        longest = unit and self._longest(tile, axis, unit)
        if not longest:
            return
        tile[axis] = dims[axis]
        others = prod(map(ceil_div, dims, tile))
        fewest_steps = ceil_div(others * ceil_div(dims[axis], longest), self.cores)
        # For tile_multiple, the buffers may have to be longer than the axis.
        whole = round_up(dims[axis], unit) if self.work.tile_unit > 1 else dims[axis]
        for steps in (fewest_steps, fewest_steps + 1):
            tile[axis] = min(round_up(ceil_div(dims[axis], steps * self.cores // others), unit), whole)
            if (box := tuple(tile)) not in self.considered and max(box) <= self.longest_extent:
                self.considered.add(box)
                self._consider(box)
            if steps == 1:
                break

    def _unit(self, tile: list[int], axis: int) -> int:
        """What the open extent must be a multiple of, or 0 if the chip cannot run such boxes."""
        work = self.work
        last = len(tile) - 1
        unit = work.block_elements if axis == last else 1
        for operand in self.columns:
            rows = prod(compress(tile, operand.has_axis))
            grows = operand.has_axis[axis]
            if (rows > 1 or grows) and operand.dtype.bytes > work.chip.arch.broadcast_bytes:
                return 0
            if self.call.whole_blocks:
                needed = BLOCK_BYTES // gcd(BLOCK_BYTES, rows * operand.dtype.bytes)
                if needed > 1 and (not grows or work.dims[axis] % needed):
                    return 0
                unit = max(unit, needed)
        if work.tile_unit == 1:
            return unit
        across = 1 if axis == last else prod(tile[:last]) * round_up(tile[last], work.block_elements)
        return lcm(unit, work.tile_unit // gcd(work.tile_unit, across))

    def _longest(self, tile: list[int], axis: int, unit: int) -> int:
        """The longest open extent, a multiple of `unit`, that the UB and the copy call allow. 0 if none."""
        work, last = self.work, len(tile) - 1
        tile[axis] = unit
        rows, pitch = prod(tile[:last]), round_up(tile[last], work.block_elements)
        most_units = min(self.longest_tile // (rows * pitch), self.longest_extent // unit)
        if axis == last or tile[last] < work.dims[last] or pitch != tile[last]:
            # Each row is a burst of its own.
            if rows > MAX_BURSTS:
                return 0
            if axis != last:
                most_units = min(most_units, MAX_BURSTS // rows)
            if (rows > 1 or axis != last) and work.dims[last] * work.widest_bytes > self.call.max_gap_bytes:
                return 0
        return unit * (most_units and min(most_units, self._units_that_fit(tile, axis, rows * pitch, pitch)))

    def _units_that_fit(self, tile: list[int], axis: int, length: int, pitch: int) -> int:
        """The contract's buffers as a linear function of the open extent, with roundings bounded from above."""
        work, last = self.work, len(tile) - 1
        # Each is a count, the bytes at one unit, and whether they grow with the units.
        buffers = [(count, width * length, True) for count, width in self.whole_tiles]
        if work.masks:
            buffers.append((work.masks, ceil_div(length, 8), True))
        temporary_bytes = temporary_growth = 0
        outer = tile[:last]
        for has_axis, width, tile_width, overwritten in self.loads:
            rows = prod(compress(outer, has_axis))
            grows = has_axis[axis]
            if grows and has_axis[last] and rows * pitch == length and not overwritten:
                buffers.append((work.buffer_num, length * tile_width, True))
                continue
            buffers.append((work.buffer_num, rows * (pitch if has_axis[last] else 1) * width, grows))
            buffers.append((1, length * tile_width, True))
            if not has_axis[last] and (rows > 1 or grows):
                needed = broadcast_temporary_bytes(work.chip.arch, width, rows, pitch)
                temporary_bytes = max(temporary_bytes, needed)
                if grows or axis == last:
                    twice = broadcast_temporary_bytes(work.chip.arch, width, 2 * rows, pitch)
                    # The source's part is rounded up to 16 elements, so it may not show in the difference.
                    temporary_growth = max(temporary_growth, twice - needed + (2 * rows if width == 1 else 0))
        first_bytes, growth = self.fixed_bytes + temporary_bytes, temporary_growth
        slack = BLOCK_BYTES if temporary_growth else 0
        for count, unit_bytes, grows in buffers:
            padding_bytes = -unit_bytes % BLOCK_BYTES
            first_bytes += count * (unit_bytes + padding_bytes)
            if grows:
                growth += count * unit_bytes
                slack += count * BLOCK_BYTES if padding_bytes else 0
        if first_bytes > work.ub_bytes:
            return 0
        return 1 + max(work.ub_bytes - first_bytes - slack, 0) // growth

    def _consider(self, tile: Shape) -> None:
        """Keep the box if, in its best loop order, it is cheaper than the best so far. Costs count whole boxes."""
        counts = list(map(ceil_div, self.work.dims, tile))
        boxes = prod(counts)
        steps = ceil_div(boxes, self.cores)
        axes = range(len(tile))
        every_step = kept_once = 0
        kept: list[tuple[tuple[bool, ...], int]] = []
        for has_axis, (number, width) in self.patterns.items():
            load_cost = number * COPY_COST_BYTES + width * prod(compress(tile, has_axis))
            if self.keeps_inputs and steps > 1 and prod(compress(counts, has_axis)) < boxes:
                kept.append((has_axis, load_cost))
                kept_once += load_cost
            else:
                every_step += steps * load_cost
        # A kept input is loaded at least once.
        if self.best and every_step + kept_once >= self.best.cost:
            return
        # A favoured input's missing axes run fastest, so that it stays loaded.
        for order in [sorted(axes, key=favoured.__getitem__, reverse=True) for favoured, _ in kept] or [list(axes)]:
            cost = every_step
            for has_axis, load_cost in kept:
                period = 1
                for axis in reversed(order):
                    if has_axis[axis] and counts[axis] > 1:
                        break
                    period *= counts[axis]
                loads = 1 if period == boxes else ceil_div(steps + period - gcd(steps, period), period)
                cost += loads * load_cost
            if self.best is None or cost < self.best.cost:
                self.best = Candidate(cost, tile, tuple(order), steps, boxes)
