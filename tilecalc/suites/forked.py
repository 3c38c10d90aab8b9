"""Work on several CPUs whose results, order and errors are those of one CPU."""

import multiprocessing
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from multiprocessing.connection import Connection
from typing import TypeVar

from tilecalc.processes import end_with_parent

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_BATCH_ITEMS = 16
# A fork costs about as much as a few batches.
_LEAST_BATCHES_EACH = 4
# A worker inherits its items, so there are new workers after this many.
_WINDOW_ITEMS = 8192


def forked_map(work: Callable[[_Item], _Result], items: Iterable[_Item], cpus: int) -> Iterator[_Result]:
    """As map. `work` must change nothing, and its results must pickle."""
    rest = iter(items)
    while window := list(islice(rest, _WINDOW_ITEMS)):
        batches = [window[at : at + _BATCH_ITEMS] for at in range(0, len(window), _BATCH_ITEMS)]
        # Elsewhere a fork is missing, or unsafe with the system's libraries.
        shares = min(cpus, len(batches) // _LEAST_BATCHES_EACH) if sys.platform == "linux" else 1
        yield from _in_turns(work, batches, max(shares, 1))


def _in_turns(work: Callable[[_Item], _Result], batches: Sequence[list[_Item]], shares: int) -> Iterator[_Result]:
    """We take the first share, and whatever a worker fails to deliver. So its error is raised here, in its place."""
    readers: dict[int, Connection] = {}
    workers = []
    try:
        with suppress(OSError):
            for share in range(1, shares):
                reader, writer = multiprocessing.Pipe()
                worker = multiprocessing.get_context("fork").Process(
                    target=_serve, args=(work, batches[share::shares], writer), daemon=True
                )
                with writer:
                    worker.start()
                workers.append(worker)
                readers[share] = reader
        for at, batch in enumerate(batches):
            results = None
            if at % shares in readers:
                with suppress(EOFError, OSError):
                    results = readers[at % shares].recv()
            yield from map(work, batch) if results is None else results
    finally:
        for worker in workers:
            worker.kill()
            worker.join()


def _serve(work: Callable[[_Item], _Result], batches: Sequence[list[_Item]], writer: Connection) -> None:
    with suppress(BaseException), writer:
        end_with_parent()
        for batch in batches:
            writer.send(list(map(work, batch)))
