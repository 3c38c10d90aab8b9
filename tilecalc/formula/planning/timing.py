"""A plan's estimate. Its first core, which has most, goes call by call through the model that a run uses."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from tilecalc.formula.lowering.geometry import LANES
from tilecalc.formula.lowering.tiler import vector_rate
from tilecalc.formula.planning.interpreter import Place
from tilecalc.formula.planning.plan import WORKSPACE, CoreMachine, Plan, UbBuffer
from tilecalc.results.movement import Movement
from tilecalc.rules.arith import ceil_div
from tilecalc.rules.vector import REPEAT_BYTES
from tilecalc.timing.chip import ChipTiming, timing_of
from tilecalc.timing.estimate import Estimate, estimate_of
from tilecalc.timing.notes import Room
from tilecalc.timing.profile import PIPES, Pipe, PipeCycles, Profile

# A loop is steady after so many rounds. The last two give the time of all that are skipped.
_FOLLOWED_ROUNDS = 4
_QUEUE_PIPES: dict[str, tuple[Pipe, Pipe]] = {"inQueue": ("MTE2", "vector"), "outQueue": ("vector", "MTE3")}


class _Timing(CoreMachine):
    def __init__(self, plan: Plan, chip: ChipTiming) -> None:
        super().__init__(plan, 0)
        self._chip = chip
        sizes = [each.size_bytes for each in plan.operands]
        self._misses = dict(zip((each.tensor.name for each in plan.operands), chip.miss_shares(sizes), strict=True))
        # Every clock and every sum, by what it is and whose. So all can be moved on by some rounds at once.
        self.state: dict[tuple[str, object], float] = defaultdict(float)
        self._moved_before: dict[tuple[str, int], float] = {}
        self._freed: set[int] = set()

    def rounds(self, positions: range, _period: int | None) -> Iterator[int]:
        count = ceil_div(positions.stop - positions.start, positions.step)
        skipped = max(count - _FOLLOWED_ROUNDS - 1, 0) // 2 * 2
        yield from positions[: _FOLLOWED_ROUNDS - 2]
        before = dict(self.state)
        yield from positions[_FOLLOWED_ROUNDS - 2 : _FOLLOWED_ROUNDS]
        for key, value in before.items():
            self.state[key] += (self.state[key] - value) * (skipped // 2)
        yield from positions[_FOLLOWED_ROUNDS + skipped :]

    @property
    def drained(self) -> float:
        return max(self.state["free", "scalar"], *(self.state["done", pipe] for pipe in PIPES))

    def _spend(self, cycles: float) -> None:
        self.state["free", "scalar"] += cycles
        self.state["busy", "scalar"] += cycles

    def _finish(self, pipe: Pipe, start: float, end: float) -> None:
        start = max(start, self.state["done", pipe])
        self.state["done", pipe] = max(end, self.state["done", pipe])
        self.state["busy", pipe] += self.state["done", pipe] - start

    def _signal(self, pipe: Pipe, key: object) -> None:
        state = self.state
        self._spend(self._chip.queue_cycles)
        state["signal", key] = (
            max(state["free", "scalar"], state["free", pipe], state["done", pipe]) + self._chip.handover_cycles
        )

    def _wait(self, pipe: Pipe, key: object) -> None:
        self._spend(self._chip.queue_cycles)
        self.state["free", pipe] = max(self.state["free", pipe], self.state["signal", key])

    def _hold_until(self, time: float) -> None:
        for pipe in PIPES:
            self.state["free", pipe] = max(self.state["free", pipe], time)

    def AllocTensor(self, queue: UbBuffer) -> Place:
        tensor = super().AllocTensor(queue)
        if tensor.start_bytes in self._freed:
            self._wait(_QUEUE_PIPES[queue.name][0], tensor.start_bytes)
        return tensor

    def EnQue(self, queue: UbBuffer, tensor: Place) -> None:
        self._signal(_QUEUE_PIPES[queue.name][0], queue.name)

    def DeQue(self, queue: UbBuffer) -> Place:
        self._wait(_QUEUE_PIPES[queue.name][1], queue.name)
        return super().DeQue(queue)

    def FreeTensor(self, queue: UbBuffer, tensor: Place) -> None:
        self._freed.add(tensor.start_bytes)
        self._signal(_QUEUE_PIPES[queue.name][1], tensor.start_bytes)

    def PipeBarrier(self, pipe: str) -> None:
        self._spend(1)
        if pipe == "ALL":
            self._hold_until(self.drained + self._chip.handover_cycles)

    def SyncAll(self) -> None:
        self._hold_until(self.drained + self._chip.memory_latency_cycles)

    def vector(self, name: str, args: list[Any]) -> None:
        chip, state = self._chip, self.state
        tensors = [each for each in args if isinstance(each, Place)]
        rate, is_high_level = vector_rate(name)
        width = max(each.dtype.bytes for each in tensors[:2])
        each = rate.cycles(width)
        apart = (second.start_bytes - first.start_bytes for first, second in pairwise(tensors[1:]))
        if not is_high_level and any(map(chip.sources_conflict, apart)):
            each = max(each, chip.two_source_cycles)
        streaming = each * _repeats(name, args, width)
        start = max(state["free", "scalar"] + chip.vector_call_cycles, state["free", "vector"])
        self._spend(rate.calls * chip.vector_call_cycles)
        state["free", "vector"] = max(
            start + rate.calls * chip.vector_start_cycles + streaming, state["free", "scalar"]
        )
        self._finish("vector", start, state["free", "vector"])
        state["streaming", "vector"] += streaming

    def copy(
        self, ub: Place, gm: Place, is_load: bool, bursts: int, length_bytes: int, gm_step: int, ub_step: int
    ) -> None:
        chip, state = self._chip, self.state
        pipe: Pipe = "MTE2" if is_load else "MTE3"
        self._spend(chip.copy_call_cycles)
        rate, size = chip.load_bytes_per_cycle if is_load else chip.store_bytes_per_cycle, bursts * length_bytes
        extra = bursts * self._unaligned_part(gm.start_bytes, length_bytes, gm_step * (bursts > 1))
        extra *= min(length_bytes * chip.unaligned_share, chip.alignment_bytes)
        cycles, missed = max((size + extra) / rate, bursts * chip.burst_cycles), self._miss_share(gm, size)
        start = max(state["free", "scalar"], state["free", pipe])
        state["free", pipe] = start + cycles
        self._finish(pipe, start, start + cycles + chip.latency_cycles(missed * is_load))
        for key, amount in {
            ("streaming", pipe): cycles,
            ("short", pipe): (cycles - (size + extra) / rate) * (bursts > 1),
            ("unaligned", pipe): extra / rate,
            ("bytes", "memory"): (size + extra) * missed,
            ("bytes", "cache"): (size + extra) * (1 - missed),
            ("bytes", "unaligned"): extra,
            ("bytes", "copied"): size,
            ("count", "copies"): 1,
        }.items():
            state[key] += amount

    def _unaligned_part(self, start: int, length: int, stride: int) -> float:
        """Of the bursts."""
        unit = min(self._chip.alignment_bytes, 1 << (length - 1).bit_length())
        grain = (steps := stride | unit) & -steps
        return 1 if start % grain else 1 - grain / unit

    def _miss_share(self, gm: Place, size: int) -> float:
        """What this core has just copied is in the cache."""
        if gm.memory == WORKSPACE or not self._misses[gm.memory]:
            return 0
        moved = self.state["bytes", "moved"]
        before = self._moved_before.get((gm.memory, gm.start_bytes))
        self._moved_before[gm.memory, gm.start_bytes], self.state["bytes", "moved"] = moved, moved + size
        is_cached = before is not None and moved - before <= self._chip.cache_bytes / self.plan.block_dim
        return 0 if is_cached else self._misses[gm.memory]


def _repeats(name: str, args: list[Any], width: int) -> int:
    if name == "GatherMask":
        return int(args[5][1])
    if name == "Brcb" or name.startswith("BlockReduce"):
        return int(args[2])
    if name.startswith("WholeReduce"):
        return int(args[3])
    return int(args[-2] if isinstance(args[-1], list) else ceil_div(args[-1], min(REPEAT_BYTES // width, 2 * LANES)))


def estimate(plan: Plan, movement: Movement) -> Estimate | None:
    """None for a chip with no measurements."""
    if (chip := timing_of(plan.chip)) is None:
        return None
    machine = _Timing(plan, chip)
    if plan.has_work:
        plan.run_core(machine)
    state = machine.state
    cores = (movement.bytes_in + movement.bytes_out) / (state["bytes", "copied"] or 1)
    pipes = {
        pipe: PipeCycles(*(state[what, pipe] for what in ("busy", "streaming", "short", "unaligned"))) for pipe in PIPES
    }
    profile = Profile(
        plan.block_dim,
        machine.drained,
        pipes,
        state["count", "copies"],
        state["bytes", "copied"],
        steps=1,
        overlaps=True,
        cache_bytes=cores * state["bytes", "cache"],
        memory_bytes=cores * state["bytes", "memory"],
        unaligned_bytes=cores * state["bytes", "unaligned"],
        tensor_bytes=sum(each.size_bytes for each in plan.operands),
        input_bytes=sum(each.size_bytes for each in plan.operands if each.tensor.is_input),
    )
    # The tiling is already the one with the lowest estimate, so there is nothing to advise.
    return estimate_of(profile, chip, Room(plan.chip.cores, 1))._replace(notes=())
