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


class Bar(NamedTuple):
    """Calls of one source line, on one pipe."""

    pipe: Pipe
    call: str
    file: str | None
    line: int | None
    # Of the first call, from the start of the launch.
    start_microseconds: float
    # Of all its calls together.
    microseconds: float
    calls: int


class Outline(NamedTuple):
    """All the calls of one core, in a bounded number of bars. A pipe's bars are in the order of their starts."""

    core: int
    start_microseconds: float
    end_microseconds: float
    bars: tuple[Bar, ...]
    # The calls of one line that start in one slice of time share a bar. 0 if each call has its own.
    slice_microseconds: float
    # Where they share bars: the first calls, one by one.
    opening: tuple[Bar, ...]
