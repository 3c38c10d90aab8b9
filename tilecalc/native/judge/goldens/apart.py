"""Calls a golden in a child process, where a bad index cannot harm ours. Much of PyTorch does not check indices."""

import multiprocessing
import signal
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import TypeVar

import numpy as np

from tilecalc.native.judge.goldens.results import GoldenError
from tilecalc.native.launch.user_code import LineCount
from tilecalc.processes import end_with_parent

_Result = TypeVar("_Result")


def called_apart(call: Callable[[], _Result], count: LineCount, hint: str) -> _Result:
    """If it raises an exception there, it is called again here, since the report needs the traceback."""

    def serve(writer: Connection) -> None:
        with suppress(BaseException):
            end_with_parent()
            # Or every child would draw the same numbers, and a random golden would seem to be a formula.
            import_module("torch").seed()
            np.random.seed()
            writer.send((call(), count.lines))

    if multiprocessing.current_process().daemon:
        # It may have no children.
        return call()
    reader, writer = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=serve, args=(writer,))
    with writer, warnings.catch_warnings():
        # Python warns of our other threads, whose locks the child does not use.
        warnings.simplefilter("ignore", DeprecationWarning)
        child.start()
    result: _Result
    try:
        result, count.lines = reader.recv()
        return result
    except (EOFError, OSError):
        pass
    finally:
        reader.close()
        child.join()
    if child.exitcode and child.exitcode < 0:
        raise GoldenError(f"it crashed with {signal.Signals(-child.exitcode).name}.{hint}")
    return call()
