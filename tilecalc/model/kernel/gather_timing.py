"""The vector work of a kernel that expands its inputs with Gather."""

from math import prod

from tilecalc.model.kernel.buffers import OFFSET_BYTES
from tilecalc.model.kernel.movement import copies_per_core
from tilecalc.model.kernel.schedule import CoreGroup, Nest
from tilecalc.model.kernel.workload import Workload
from tilecalc.rules.arith import ceil_div
from tilecalc.rules.vector import REPEAT_BYTES
from tilecalc.timing.chip import ChipTiming

# A table starts as a ramp. An axis that the input has, next to one that it lacks, adds a staircase.
_CALLS_PER_TABLE, _CALLS_PER_JUMP = 2, 5


class Gathers:
    """Of a group's first core. `periods` says for how many steps in a row each input stays loaded."""

    def __init__(self, work: Workload, group: CoreGroup, periods: list[int], chip: ChipTiming) -> None:
        self._work, self._group, self._periods, self._chip = work, group, periods, chip
        ub = group.ub
        inputs = ub.expanded_inputs if ub.table_length and group.nests else []
        widths = {at: work.inputs[at].dtype.bytes for at in inputs}
        # For each input that is gathered, the cycles for one tile.
        self._cycles = {
            at: chip.vector["Gather"].cycles(width) * ceil_div(ub.tile_length * width, REPEAT_BYTES)
            for at, width in widths.items()
        }
        self._calls_per_tile = ceil_div(ub.tile_length, ub.table_length) if inputs else 0
        self._kept = [at for at in inputs if periods[at] > 1 and not (work.in_place and at == 0)]

    def table_calls(self) -> list[int]:
        """The cycles of each call that makes the tables."""
        dims, length = self._work.dims, self._group.ub.table_length
        inner_axes = [axis for axis in range(len(dims) - 1) if prod(dims[axis + 1 :]) < length]
        tables = [self._work.inputs[at].has_axis for at in self._cycles]
        jumps = sum(has_axis[axis] != has_axis[axis + 1] for has_axis in tables for axis in inner_axes)
        calls = _CALLS_PER_TABLE * len(tables) + _CALLS_PER_JUMP * jumps
        return [ceil_div(length * OFFSET_BYTES, REPEAT_BYTES)] * calls

    def lone_cycles(self) -> float:
        """For inputs that stay expanded: the first tile, and one that only other cores gather. No copy hides these."""
        group, cycles = self._group, 0.0
        for at in self._kept:
            by_nest = [copies_per_core(group, nest, group.cores, self._periods[at]) for nest in group.nests]
            loads = list(map(sum, zip(*by_nest, strict=True)))
            each = self._cycles[at] + self._calls_per_tile * self._chip.vector_start_cycles
            cycles += (1 + max(loads) - loads[0]) * each
        return cycles

    def in_step(self, nest: Nest, steps: int, load_shares: list[float]) -> tuple[float, float]:
        """The other calls and their cycles, on average over the core's steps in a nest."""
        first_share = (nest.serial.base == 0) / steps
        shares = {at: load_shares[at] - first_share if at in self._kept else 1 for at in self._cycles}
        return self._calls_per_tile * sum(shares.values()), sum(shares[at] * self._cycles[at] for at in shares)
