"""Counted work, in nominal seconds. The children count it from what the user's code does, and never by a clock."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from tilecalc.threads import Once

# A child that is this much slower than its counted work is stopped by the clock.
_GUARD_FACTOR = 20
_GUARD_GRACE_SECONDS = 10

_Result = TypeVar("_Result")


@dataclass
class Meter:
    seconds: float = 0
    # Work that many cases use and only one of them does, such as a probe's.
    shared: dict[Hashable, float] = field(default_factory=dict)


_METER: ContextVar[Meter | None] = ContextVar("meter", default=None)


@contextmanager
def metered() -> Iterator[Meter]:
    """Counts what this thread spends within it. An outer meter does not see that."""
    token = _METER.set(meter := Meter())
    try:
        yield meter
    finally:
        _METER.reset(token)


def spend(seconds: float) -> None:
    if meter := _METER.get():
        meter.seconds += seconds


def use_shared(key: Hashable, seconds: float) -> None:
    if meter := _METER.get():
        meter.shared[key] = seconds


class SharedResults(Generic[_Result]):
    """Each is made once, and its work is shared by all the cases that ask for it. So their order does not matter."""

    def __init__(self) -> None:
        self._made: Once[tuple[_Result, float]] = Once()

    def get(self, key: Hashable, make: Callable[[], _Result]) -> _Result:
        def with_work() -> tuple[_Result, float]:
            with metered() as meter:
                return make(), meter.seconds

        result, seconds = self._made.get(key, with_work)
        use_shared(key, seconds)
        return result


def guard_seconds(most_work: float) -> float:
    """The CPU time for a child that may do so much work."""
    return _GUARD_GRACE_SECONDS + _GUARD_FACTOR * most_work
