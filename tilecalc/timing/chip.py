"""A chip's figures for the estimate, as data from chips.json. docs/estimate.md says where each comes from."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from tilecalc.spec.chips import CHIPS, Chip

# The cache holds tensors up to its size, and is of no use from this multiple of it.
_THRASHING_MULTIPLE = 1.5
# A tensor this much smaller than the largest is read again and again, like a bias, and so stays in the cache.
_SMALL_TENSOR_SHARE = 1 / 8


class VectorRate(NamedTuple):
    # How many basic calls it is made of.
    calls: int = 1
    # Per repeat: for elements of up to 2 B, and for wider ones.
    narrow_cycles: float = 1
    wide_cycles: float = 1

    def cycles(self, element_bytes: int) -> float:
        return self.wide_cycles if element_bytes > 2 else self.narrow_cycles


Operation = Literal["integer", "multiplication", "float", "division", "branch"]


class ArithmeticCycles(NamedTuple):
    """Of the scalar unit, for one instruction that our compiler made of the kernel's own code."""

    integer_cycles: float
    multiplication_cycles: float
    float_cycles: float
    division_cycles: float
    branch_cycles: float

    def of(self, operation: Operation) -> float:
        return float(getattr(self, f"{operation}_cycles"))


class ChipTiming(NamedTuple):
    arch: str
    megahertz: float

    cache_bytes: int
    # Whether the stores of a launch with a cold cache wait for main memory, as its loads do.
    cold_stores_miss: bool
    load_bytes_per_cycle: float
    store_bytes_per_cycle: float
    # A burst that starts off the alignment moves this fraction more, but at most `alignment_bytes` more.
    alignment_bytes: int
    unaligned_share: float
    # Per repeat, unless the sources lie half a row of the UB's banks apart.
    two_source_cycles: float
    bank_row_bytes: int
    # Per repeat, for each pass of a high-level call.
    high_level_cycles: float
    # For each call within a register-level function.
    register_call_cycles: float
    # The scalar unit's own cache of global memory.
    data_cache_bytes: int
    data_cache_ways: int
    # So much of the kernel's own arithmetic is in the price of a call, and so much of that can be used later.
    covered_cycles: float
    most_covered_cycles: float
    # The calls that are slower than a repeat per cycle.
    vector: Mapping[str, VectorRate]

    launch_microseconds: float
    block_microseconds: float
    # More for an operator that the toolkit launches, and for a launch with empty caches.
    toolkit_microseconds: float
    cold_start_microseconds: float
    vector_start_cycles: float
    # The scalar unit's time for issuing a call, and for each of a queue's four calls.
    copy_call_cycles: float
    vector_call_cycles: float
    queue_cycles: float
    # From the end of one pipe's work until another can go on.
    handover_cycles: float
    # Of one element: a read of the UB, any write, and a read of global memory that is in the data cache.
    scalar_read_cycles: float
    scalar_write_cycles: float
    cached_read_cycles: float
    # More for a line that is not in the data cache; and more again if it is in main memory, or is written.
    line_cycles: float
    memory_line_cycles: float
    written_line_cycles: float
    arithmetic: ArithmeticCycles
    burst_cycles: float
    cache_latency_cycles: float
    memory_latency_cycles: float
    # For all cores together.
    cache_bytes_per_microsecond: float
    memory_bytes_per_microsecond: float

    def latency_cycles(self, miss_share: float) -> float:
        return self.cache_latency_cycles + miss_share * (self.memory_latency_cycles - self.cache_latency_cycles)

    def sources_conflict(self, apart_bytes: int) -> bool:
        """Whether two sources of a vector call meet in a group of banks."""
        return apart_bytes != 0 and apart_bytes % self.bank_row_bytes != self.bank_row_bytes // 2

    def miss_shares(self, tensor_bytes: Sequence[int]) -> list[float]:
        """For each tensor of a launch, the fraction of its copies that reach main memory."""
        excess = (sum(tensor_bytes) / self.cache_bytes - 1) / (_THRASHING_MULTIPLE - 1)
        small_bytes = min(max(tensor_bytes, default=0) * _SMALL_TENSOR_SHARE, self.cache_bytes / 2)
        return [min(max(excess, 0), 1) if size > small_bytes else 0 for size in tensor_bytes]


def timing_of(chip: Chip) -> ChipTiming | None:
    """None for a chip with no measurements."""
    # The clock is the chip's own, also where the user plans for fewer of its cores.
    return _timing_of(chip.arch.name, chip.name, CHIPS.get(chip.name, chip).cores)


@cache
def _timing_of(arch: str, name: str, cores: int) -> ChipTiming | None:
    archs = json.loads(Path(__file__).with_name("chips.json").read_bytes())
    if arch not in archs:
        return None
    figures = archs.get(archs[arch].pop("otherwise_like", None), {}) | archs[arch]
    clocks = figures.pop("megahertz")
    vector = {call: VectorRate(*rate) for calls, rate in figures.pop("vector").items() for call in calls.split()}
    figures["arithmetic"] = ArithmeticCycles(**figures["arithmetic"])
    megahertz = clocks.get(name) or clocks.get(str(cores)) or max(clocks.values())
    return ChipTiming(arch, megahertz, vector=vector, **figures)
