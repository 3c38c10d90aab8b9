"""Running several things at once. The threads are daemons, so that Ctrl-C need not wait for them."""

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Generic, TypeVar

_Result = TypeVar("_Result")


class Once(Generic[_Result]):
    """Each key's value is made once, however many threads ask. Other keys do not wait for it. An error is not kept."""

    def __init__(self) -> None:
        self._locks: dict[Hashable, Lock] = {}
        self._values: dict[Hashable, _Result] = {}

    def get(self, key: Hashable, make: Callable[[], _Result]) -> _Result:
        if key not in self._values:
            with self._locks.setdefault(key, Lock()):
                if key not in self._values:
                    self._values[key] = make()
        return self._values[key]


def _settle(future: Future[_Result], task: Callable[[], _Result]) -> None:
    try:
        future.set_result(task())
    except Exception as error:
        future.set_exception(error)


def _started(work: Callable[[], None]) -> bool:
    try:
        Thread(target=work, daemon=True).start()
    except RuntimeError:
        # The machine allows no more threads. That only costs time.
        return False
    return True


def ahead(task: Callable[[], _Result]) -> Callable[[], _Result]:
    """Starts the task now. The function that it gives waits for the result."""
    future: Future[_Result] = Future()
    return future.result if _started(lambda: _settle(future, task)) else task


def side_by_side(tasks: Sequence[Callable[[], _Result]], at_once: int) -> list[_Result]:
    """The results in the tasks' order, or the exception of the first task that has one."""
    if at_once == 1 or len(tasks) <= 1:
        return [task() for task in tasks]
    futures: list[Future[_Result]] = [Future() for _ in tasks]
    waiting = deque(zip(futures, tasks, strict=True))

    def work() -> None:
        with suppress(IndexError):
            while True:
                _settle(*waiting.popleft())

    try:
        for _ in range(min(at_once, len(tasks)) - 1):
            _started(work)
        work()
        return [future.result() for future in futures]
    finally:
        waiting.clear()


class HomeThread:
    """Some code works only on the thread that started it all, as a signal handler does. Others hand it over."""

    def __init__(self) -> None:
        # None ends `serve`.
        self._calls: SimpleQueue[Callable[[], None] | None] | None = None

    def serve(self, task: Callable[[], _Result]) -> _Result:
        """Runs the task on another thread. Meanwhile this one does what `call` is given."""
        future: Future[_Result] = Future()
        calls = self._calls = SimpleQueue()
        future.add_done_callback(lambda _: calls.put(None))
        if not _started(partial(_settle, future, task)):
            self._calls = None
            return task()
        for call in iter(calls.get, None):
            call()
        self._calls = None
        return future.result()

    def call(self, task: Callable[[], _Result]) -> _Result:
        if self._calls is None:
            return task()
        future: Future[_Result] = Future()
        self._calls.put(partial(_settle, future, task))
        return future.result()
