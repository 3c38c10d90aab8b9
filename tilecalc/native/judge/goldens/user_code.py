"""Runs the Python code of a golden in tilecalc's own process."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from math import inf
from pathlib import Path
from threading import Lock
from types import FrameType
from typing import Any

import numpy as np

from tilecalc.native.judge.goldens.pytorch import on_one_thread
from tilecalc.native.judge.goldens.results import GoldenError

# The standard output and the import path belong to the whole process.
_LOCK = Lock()
_INSTALLS = {
    "torch": "Install PyTorch: pip install torch.",
    "ttk": "It needs the vendor's test kit, ops-test-kit.",
    "tensorflow": "Install it: pip install tensorflow.",
    "scipy": "Install it: pip install scipy.",
}


@contextmanager
def user_code(path: Path | None, hint: str = "") -> Iterator[None]:
    """What it prints must not get into a report on stdout, and what it raises is not our bug."""
    folder = str(path.resolve().parent) if path else None
    with _LOCK, redirect_stdout(sys.stderr), np.errstate(all="ignore"), on_one_thread():
        sys.path[:0] = [folder] if folder else []
        try:
            yield
        except GoldenError:
            raise
        except (Exception, SystemExit) as error:
            raise GoldenError(f"{_place_of(error, path)}{_last_line(error)}{_remedy(error) or hint}") from error
        finally:
            if folder in sys.path:
                sys.path.remove(folder)


def _place_of(error: BaseException, path: Path | None) -> str:
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}:{error.lineno}: "
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) == path]
    return f"{path}:{own[-1].lineno}: " if own else ""


def _last_line(error: BaseException) -> str:
    words = error.msg if isinstance(error, SyntaxError) else " ".join(str(error).split())[:300]
    return f"{type(error).__name__}: {words}".rstrip(":. ") + "."


def _remedy(error: BaseException) -> str:
    if not (isinstance(error, ModuleNotFoundError) and error.name):
        return ""
    package = error.name.partition(".")[0]
    return " " + _INSTALLS.get(package, f"Install the package that has {package}, for the Python that runs tilecalc.")


class _OutOfLines(BaseException):
    """No `except Exception` in a golden stops it."""


class LineCount:
    """Python loops are what makes a golden slow. Unlike the time, their lines are the same on every machine."""

    def __init__(self, path: Path | None) -> None:
        self._file, self._most = str(path), inf
        self.lines = 0

    @contextmanager
    def counting(self, most: float) -> Iterator[None]:
        before, self._most = sys.gettrace(), most
        sys.settrace(lambda frame, *_: self._count if frame.f_code.co_filename == self._file else None)
        try:
            yield
        except _OutOfLines:
            reason = "its Python loops are too slow for a case of this size. Name it with --golden to wait for it."
            raise GoldenError(reason) from None
        finally:
            sys.settrace(before)

    def _count(self, _frame: FrameType, event: str, _argument: object) -> Any:
        self.lines += event == "line"
        if self.lines > self._most:
            raise _OutOfLines
        return self._count
