"""A Profile: what the busiest core would do with the memory to itself, and what all cores move."""

from collections.abc import Mapping
from math import hypot
from typing import Literal, NamedTuple, get_args

from tilecalc.timing.chip import ChipTiming

Pipe = Literal["MTE2", "vector", "MTE3", "scalar"]
PIPES: tuple[Pipe, ...] = get_args(Pipe)
COPY_PIPES: tuple[Pipe, ...] = ("MTE2", "MTE3")


class PipeCycles(NamedTuple):
    # For a copy pipe, this includes waiting for data.
    busy: float = 0
    # The part that longer tiles would not shorten.
    streaming: float = 0
    # The parts of `streaming` that go to bursts of a few bytes, and to unaligned addresses.
    short_bursts: float = 0
    unaligned: float = 0


class Profile(NamedTuple):
    block_dim: int
    # Of the busiest core.
    cycles: float
    pipes: Mapping[Pipe, PipeCycles]
    copies: float
    copied_bytes: float
    steps: float
    # Whether a step's loads start before the last step's vector calls have ended.
    overlaps: bool = False
    # Of all cores. `unaligned_bytes` is the part of the other two that unaligned addresses add.
    cache_bytes: float = 0
    memory_bytes: float = 0
    unaligned_bytes: float = 0
    # The size of all inputs and outputs, and of those that start with values.
    tensor_bytes: int = 0
    input_bytes: int = 0
    # The toolkit launches it, as it does a plan's operator.
    has_host: bool = True

    @property
    def working_cores(self) -> float:
        """All the work, in shares of the busiest core. It is below the block dim where the shares differ."""
        moved_bytes = self.cache_bytes + self.memory_bytes - self.unaligned_bytes
        return min(max(moved_bytes / self.copied_bytes, 1), self.block_dim) if self.copied_bytes else self.block_dim


def launch_microseconds(block_dim: int, has_host: bool, chip: ChipTiming) -> float:
    return chip.launch_microseconds + has_host * chip.toolkit_microseconds + block_dim * chip.block_microseconds


def shared_microseconds(cache_bytes: float, memory_bytes: float, chip: ChipTiming) -> float:
    """The least time in which all cores together can move these bytes."""
    return cache_bytes / chip.cache_bytes_per_microsecond + memory_bytes / chip.memory_bytes_per_microsecond


def contended_microseconds(cycles: float, shared: float, chip: ChipTiming) -> float:
    """A little more than the longer of the two, since cores wait for each other before the memory is fully used."""
    return hypot(cycles / chip.megahertz, shared)


def _working_microseconds(profile: Profile, chip: ChipTiming) -> float:
    shared = shared_microseconds(profile.cache_bytes, profile.memory_bytes, chip)
    return contended_microseconds(profile.cycles, shared, chip)


def total_microseconds(profile: Profile, chip: ChipTiming) -> float:
    return launch_microseconds(profile.block_dim, profile.has_host, chip) + _working_microseconds(profile, chip)


def busy_microseconds(profile: Profile, chip: ChipTiming) -> dict[Pipe, float]:
    """Of each pipe of the busiest core. The wait for the shared memory falls on the copies."""
    busy = {name: pipe.busy / chip.megahertz for name, pipe in profile.pipes.items()}
    waiting = _working_microseconds(profile, chip) - profile.cycles / chip.megahertz
    if copying := max(busy[name] for name in COPY_PIPES):
        busy |= {name: busy[name] * (1 + waiting / copying) for name in COPY_PIPES}
    return busy


def from_main_memory(profile: Profile, chip: ChipTiming) -> Profile:
    """Each tensor must first come from there, or go there."""
    cold_bytes = profile.tensor_bytes if chip.cold_stores_miss else profile.input_bytes
    missing = min(max(cold_bytes - profile.memory_bytes, 0), profile.cache_bytes)
    return profile._replace(cache_bytes=profile.cache_bytes - missing, memory_bytes=profile.memory_bytes + missing)


def cold_microseconds(profile: Profile, chip: ChipTiming) -> float:
    """The total if no cache has the tensors or the code."""
    return total_microseconds(from_main_memory(profile, chip), chip) + chip.cold_start_microseconds
