"""How long work tells the command line how far it is."""

from collections.abc import Callable

# It is given the work done and the total, if that is known.
Progress = Callable[[int, int | None], None]


def no_progress(_done: int, _total: int | None) -> None:
    pass
