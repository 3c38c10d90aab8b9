"""The Estimate, as the reports show it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tilecalc.timing.chip import ChipTiming
from tilecalc.timing.error import Error, Kind, error_of
from tilecalc.timing.notes import Note, Room, notes_for
from tilecalc.timing.profile import (
    COPY_PIPES,
    Pipe,
    Profile,
    busy_microseconds,
    cold_microseconds,
    launch_microseconds,
    shared_microseconds,
    total_microseconds,
)


class LineTime(NamedTuple):
    """How long one line keeps one pipe of the busiest core busy."""

    file: str
    line: int
    microseconds: float
    pipe: Pipe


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
    # For kernels of this kind.
    error: Error
    notes: tuple[Note, ...]
    # Of all cores, without the cost of starting each call.
    vector_cycles: float
    # The estimate of tilecalc's own plan for the same case. None for an operator that is not known to be elementwise.
    plan_microseconds: float | None = None
    # Largest first. A plan has none.
    lines: tuple[LineTime, ...] = ()

    @property
    def range_microseconds(self) -> tuple[float, float]:
        """Where eight in ten measured times would lie."""
        return self.microseconds * self.error.low, self.microseconds * self.error.high

    def error_dict(self) -> dict[str, Any]:
        return {
            "kind": self.error.kind,
            "operators": self.error.operators,
            "median": self.error.median,
            "nine_in_ten": self.error.nine_in_ten,
            "range_microseconds": [round(each, 3) for each in self.range_microseconds],
        }

    def to_dict(self) -> dict[str, Any]:
        return {
            "microseconds": round(self.microseconds, 3),
            "cold_microseconds": round(self.cold_microseconds, 3),
            "launch_microseconds": round(self.launch_microseconds, 3),
            "bound": self.bound,
            "busy": {pipe: round(share, 3) for pipe, share in self.busy.items()},
            "bandwidth_share": round(self.bandwidth_share, 3),
            "error": self.error_dict(),
            "plan_microseconds": self.plan_microseconds and round(self.plan_microseconds, 3),
            "notes": [
                {
                    "code": str(note.code),
                    "change": note.change,
                    "microseconds": round(note.microseconds, 3),
                    "file": note.file,
                    "line": note.line,
                }
                for note in self.notes
            ],
            "lines": [each._asdict() | {"microseconds": float(f"{each.microseconds:.6g}")} for each in self.lines],
        }


def estimate_of(profile: Profile, chip: ChipTiming, room: Room) -> Estimate:
    total = total_microseconds(profile, chip)
    launch = launch_microseconds(profile.block_dim, profile.has_host, chip)
    busy = busy_microseconds(profile, chip)
    bound = max(busy, key=busy.__getitem__)
    kind: Kind = "copies" if bound in COPY_PIPES else "vector" if bound == "vector" else "scalar"
    useful_share = 1 - profile.unaligned_bytes / (profile.cache_bytes + profile.memory_bytes or 1)
    return Estimate(
        total,
        cold_microseconds(profile, chip),
        launch,
        bound,
        {name: min(each / (total - launch), 1) if total > launch else 0 for name, each in busy.items()},
        shared_microseconds(profile.cache_bytes, profile.memory_bytes, chip) * useful_share / total,
        error_of(chip.arch, "launch" if launch > total / 2 else kind),
        notes_for(profile, chip, room),
        profile.pipes["vector"].streaming * profile.working_cores,
    )


def rounded(time: float) -> float:
    """To three figures: enough to compare two estimates, though far finer than their error."""
    return float(f"{time:.3g}")


def time_text(microseconds: float) -> str:
    value, unit = (microseconds / 1000, "ms") if microseconds >= 10_000 else (microseconds, "us")
    return f"{rounded(value):,.15g} {unit}"
