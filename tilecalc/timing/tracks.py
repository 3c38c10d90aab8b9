"""When each call of a core runs, by the estimate."""

from typing import NamedTuple

from tilecalc.timing.profile import Pipe


class Interval(NamedTuple):
    pipe: Pipe
    call: str
    # From the start of the launch.
    start_microseconds: float
    end_microseconds: float
    # Scalar accesses in a row make one interval, which has the name and the line of the first.
    calls: int
    file: str | None
    line: int | None


class Track(NamedTuple):
    core: int
    # In program order. Those of one pipe do not overlap.
    intervals: tuple[Interval, ...]
    # False if the core's later calls are left out.
    is_whole: bool
