"""A chip's figures for the estimate, as data from chips.json. docs/estimate.md says where each comes from."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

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


class ChipTiming(NamedTuple):
    megahertz: float
    # On measured kernels that were left out of the fit.
    median_error: float
    nine_in_ten_error: float

    cache_bytes: int
    load_bytes_per_cycle: float
    store_bytes_per_cycle: float
    # A burst that starts off the alignment moves this fraction more, but at most `alignment_bytes` more.
    alignment_bytes: int
    unaligned_share: float
    vector_start_cycles: float
    # Per repeat. As buffers usually lie, two sources are in one bank group.
    two_source_cycles: float
    # Per repeat, for each pass of a high-level call.
    high_level_cycles: float
    # Of a read's time: nothing waits for a write.
    scalar_write_share: float
    # The calls that are slower than a repeat per cycle.
    vector: Mapping[str, VectorRate]

    launch_microseconds: float
    block_microseconds: float
    # The scalar unit's time for issuing a call, and for each of a queue's four calls.
    copy_call_cycles: float
    vector_call_cycles: float
    queue_cycles: float
    # From the end of one pipe's work until another can go on.
    handover_cycles: float
    scalar_read_cycles: float
    burst_cycles: float
    cache_latency_cycles: float
    memory_latency_cycles: float
    # For all cores together.
    cache_bytes_per_microsecond: float
    memory_bytes_per_microsecond: float
    # A core's own time and the shared memory's time combine as a norm with this exponent.
    contention_exponent: float

    def latency_cycles(self, miss_share: float) -> float:
        return self.cache_latency_cycles + miss_share * (self.memory_latency_cycles - self.cache_latency_cycles)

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
    figures = json.loads(Path(__file__).with_name("chips.json").read_bytes()).get(arch)
    if figures is None:
        return None
    clocks = figures.pop("megahertz")
    vector = {call: VectorRate(*rate) for calls, rate in figures.pop("vector").items() for call in calls.split()}
    return ChipTiming(clocks.get(name) or clocks.get(str(cores)) or max(clocks.values()), vector=vector, **figures)
