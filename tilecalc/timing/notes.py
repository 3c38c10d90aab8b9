"""What to change, and what the same model says that it would gain."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tilecalc.errors import counted
from tilecalc.results.codes import Code
from tilecalc.timing.chip import ChipTiming
from tilecalc.timing.profile import COPY_PIPES, Pipe, Profile, total_microseconds

# A smaller gain is within the estimate's error.
_LEAST_GAIN = 0.1
_LONG_COPY_BYTES = 32 * 1024


class Note(NamedTuple):
    code: Code
    # A sentence on what the kernel does.
    observed: str
    # Such as "with aligned copies".
    change: str
    help: str
    # The estimate after that change alone.
    microseconds: float
    # The line that causes it, in a run.
    file: str | None = None
    line: int | None = None


class Room(NamedTuple):
    """What the kernel could use."""

    cores: int
    # How many times its buffers fit in the UB.
    ub_multiple: float


def notes_for(profile: Profile, chip: ChipTiming, room: Room) -> tuple[Note, ...]:
    """Those that gain enough, with the largest gain first."""
    worthwhile = total_microseconds(profile, chip) * (1 - _LEAST_GAIN)
    notes = [
        *_core_count(profile, chip, room),
        *_short_tiles(profile, chip, room),
        *_overlap(profile, chip, room),
        *_short_bursts(profile, chip),
        *_alignment(profile, chip),
        *_scalar_loops(profile, chip),
    ]
    return tuple(sorted((note for note in notes if note.microseconds <= worthwhile), key=lambda n: n.microseconds))


def core_counts(most: int) -> list[int]:
    """Those that are worth trying. The estimate changes little between neighbours."""
    return [*(cores for cores in (1, 2, 3, 4, 6, 8, 12, 16, 20, 24, 32, 40) if cores < most), most]


def _core_count(profile: Profile, chip: ChipTiming, room: Room) -> Iterator[Note]:
    working = min(profile.working_cores, room.cores)
    streaming = sum(pipe.streaming for pipe in profile.pipes.values())
    divisible = min(max(profile.cycles * (1 - 1 / profile.steps), streaming), profile.cycles)

    def on(cores: int) -> float:
        cycles = profile.cycles + divisible * (working / cores - 1)
        return total_microseconds(profile._replace(block_dim=cores, cycles=cycles), chip)

    best = min(core_counts(room.cores), key=on)
    if best > working:
        observed = f"The busiest core does {1 / working:.0%} of the work, and the chip has {room.cores} cores."
        way_out = "Raise the block dim, and give every core the same share."
        yield Note(Code.UNUSED_CORES, observed, f"with equal shares on {counted(best, 'core')}", way_out, on(best))
    elif best < profile.block_dim:
        observed = f"Starting {profile.block_dim:,} cores costs more time than they save."
        way_out = "Lower the block dim. For a small tensor, give each core a least share."
        yield Note(Code.MANY_CORES, observed, f"on {counted(best, 'core')}", way_out, on(best))


def _short_tiles(profile: Profile, chip: ChipTiming, room: Room) -> Iterator[Note]:
    if not profile.copied_bytes:
        return
    mean_bytes = profile.copied_bytes / profile.copies
    growth = int(min(room.ub_multiple, _LONG_COPY_BYTES / mean_bytes, max(profile.steps, profile.copies / 8)))
    if growth < 2:
        return
    streams = [pipe.streaming for pipe in profile.pipes.values()]
    if profile.overlaps:
        # Only the first tile's loads and the last one's store overlap with nothing.
        filling = (sum(streams) - max(streams)) * min(growth / profile.steps, 1)
        cycles = max(*streams, profile.cycles / growth) + filling
    else:
        cycles = sum(streams) + max(profile.cycles - sum(streams), 0) / growth
    yield Note(
        Code.SMALL_COPY,
        f"The busiest core makes {profile.copies:,.0f} copies of {mean_bytes:,.0f} B on average.",
        f"with tiles {growth:,} times as long",
        "Move more rows or a longer tile with each copy, and compute on all of it with each call.",
        total_microseconds(profile._replace(cycles=cycles), chip),
    )


def _overlap(profile: Profile, chip: ChipTiming, room: Room) -> Iterator[Note]:
    if profile.overlaps or profile.steps < 2:
        return
    # Two buffers hold two steps at a time, or two half steps if the UB is full.
    steps = profile.steps * (1 if room.ub_multiple >= 2 else 2)
    streaming = sum(pipe.streaming for pipe in profile.pipes.values())
    latency = max(profile.cycles - streaming, 0) * (steps / profile.steps - 1)
    # Only a copy's latency can be hidden. The other pipes still issue and start each call.
    busiest = max(pipe.streaming if name in COPY_PIPES else pipe.busy for name, pipe in profile.pipes.items())
    cycles = max(busiest, (profile.cycles + latency) / 2) + profile.cycles / steps
    yield Note(
        Code.NO_OVERLAP,
        "Each tile's loads wait until the last tile is computed.",
        "if loads and computation overlap",
        "Give each queue two buffers. If the loop reads a scalar result or waits for all pipes, start the next tile's "
        "loads before that.",
        total_microseconds(profile._replace(cycles=cycles), chip),
    )


def _relieved(profile: Profile, saved: Mapping[Pipe, float], in_turn: bool) -> Profile:
    """Unless the pipes work `in_turn`, only what the busiest of them saves is gained."""
    before = max(pipe.busy for pipe in profile.pipes.values())
    after = max(pipe.busy - saved.get(name, 0) for name, pipe in profile.pipes.items())
    gain = sum(saved.values()) if in_turn else before - after
    return profile._replace(cycles=max(profile.cycles - gain, after))


def _short_bursts(profile: Profile, chip: ChipTiming) -> Iterator[Note]:
    saved = {name: profile.pipes[name].short_bursts for name in COPY_PIPES}
    if any(saved.values()):
        yield Note(
            Code.SHORT_BURSTS,
            "Copies are made of many short bursts.",
            "with long bursts",
            "Copy whole rows that lie together in global memory, and rearrange the data in the UB.",
            total_microseconds(_relieved(profile, saved, not profile.overlaps), chip),
        )


def _alignment(profile: Profile, chip: ChipTiming) -> Iterator[Note]:
    if not profile.unaligned_bytes:
        return
    saved = {name: profile.pipes[name].unaligned for name in COPY_PIPES}
    kept = 1 - profile.unaligned_bytes / (profile.cache_bytes + profile.memory_bytes)
    aligned = _relieved(profile, saved, not profile.overlaps)._replace(
        cache_bytes=profile.cache_bytes * kept, memory_bytes=profile.memory_bytes * kept
    )
    yield Note(
        Code.UNALIGNED_GM,
        f"Copies start off the {chip.alignment_bytes} B that the chip prefers.",
        "with aligned copies",
        f"Make each core's share, each tile and each row a multiple of {chip.alignment_bytes} B.",
        total_microseconds(aligned, chip),
    )


def _scalar_loops(profile: Profile, chip: ChipTiming) -> Iterator[Note]:
    # A few scalars per call are how a reduction's result is used. A loop over elements costs more than all the calls.
    scalar = profile.pipes["scalar"]
    if scalar.streaming > scalar.busy / 2:
        relieved = _relieved(profile, {"scalar": scalar.streaming}, in_turn=True)
        # What the loop reaches in global memory would still have to be copied.
        copying = (
            (profile.cache_bytes + profile.memory_bytes)
            / profile.working_cores
            / (chip.load_bytes_per_cycle + chip.store_bytes_per_cycle)
        )
        yield Note(
            Code.SCALAR_LOOP,
            f"Single elements and arithmetic on them take {scalar.streaming / profile.cycles:.0%} of the core's time.",
            "at best, with vector calls",
            "Replace the loop over elements with vector calls, such as Select, Gather or Transpose.",
            total_microseconds(relieved._replace(cycles=max(relieved.cycles, copying)), chip),
        )
