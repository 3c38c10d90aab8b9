"""The Estimate, as the reports show it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tilecalc.timing.chip import ChipTiming
from tilecalc.timing.notes import Note, Room, notes_for
from tilecalc.timing.profile import (
    COPY_PIPES,
    Pipe,
    Profile,
    cold_microseconds,
    launch_microseconds,
    shared_microseconds,
    total_microseconds,
)


class Estimate(NamedTuple):
    microseconds: float
    # The estimate assumes that tensors which fit in the cache are there. This is for when they are not.
    cold_microseconds: float
    # The part before the cores work.
    launch_microseconds: float
    # The pipe that is busy longest.
    bound: Pipe
    # The fraction of the busiest core's time in which each pipe works.
    busy: Mapping[Pipe, float]
    # The least time for the bytes that the kernel moves, as a fraction of the estimate.
    bandwidth_share: float
    median_error: float
    nine_in_ten_error: float
    notes: tuple[Note, ...]
    # Of all cores, without the cost of starting each call.
    vector_cycles: float
    # The estimate of tilecalc's own plan for the same case. None for an operator that is not known to be elementwise.
    plan_microseconds: float | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "microseconds": round(self.microseconds, 3),
            "cold_microseconds": round(self.cold_microseconds, 3),
            "launch_microseconds": round(self.launch_microseconds, 3),
            "bound": self.bound,
            "busy": {pipe: round(share, 3) for pipe, share in self.busy.items()},
            "bandwidth_share": round(self.bandwidth_share, 3),
            "error": {"median": self.median_error, "nine_in_ten": self.nine_in_ten_error},
            "plan_microseconds": self.plan_microseconds and round(self.plan_microseconds, 3),
            "notes": [
                {"code": str(note.code), "change": note.change, "microseconds": round(note.microseconds, 3)}
                for note in self.notes
            ],
        }


def estimate_of(profile: Profile, chip: ChipTiming, room: Room) -> Estimate:
    total, launch = total_microseconds(profile, chip), launch_microseconds(profile.block_dim, chip)
    cycles = (total - launch) * chip.megahertz
    busy = {name: pipe.busy for name, pipe in profile.pipes.items()}
    # The wait for the shared memory falls on the copies.
    if copying := max(busy[name] for name in COPY_PIPES):
        busy |= {name: busy[name] * (1 + (cycles - profile.cycles) / copying) for name in COPY_PIPES}
    useful_share = 1 - profile.unaligned_bytes / (profile.cache_bytes + profile.memory_bytes or 1)
    return Estimate(
        total,
        cold_microseconds(profile, chip),
        launch,
        max(busy, key=busy.__getitem__),
        {name: min(each / cycles, 1) if cycles else 0 for name, each in busy.items()},
        shared_microseconds(profile.cache_bytes, profile.memory_bytes, chip) * useful_share / total,
        chip.median_error,
        chip.nine_in_ten_error,
        notes_for(profile, chip, room),
        profile.pipes["vector"].streaming * profile.working_cores,
    )


def rounded(time: float) -> float:
    """To three figures: enough to compare two estimates, though far finer than their error."""
    return float(f"{time:.3g}")


def time_text(microseconds: float) -> str:
    value, unit = (microseconds / 1000, "ms") if microseconds >= 10_000 else (microseconds, "us")
    return f"{rounded(value):,.15g} {unit}"
