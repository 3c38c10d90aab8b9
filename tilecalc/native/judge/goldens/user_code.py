"""Runs the Python code of a golden in tilecalc's own process."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from math import inf
from pathlib import Path
from threading import Lock
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from tilecalc.native.judge.goldens.pytorch import on_one_thread
from tilecalc.native.judge.goldens.results import GoldenError

# The standard output and the import path belong to the whole process.
_LOCK = Lock()
# The modules that a golden has imported from its own folder, and that folder.
_HELPERS: dict[str, str] = {}
_INSTALLS = {
    "torch": "Install PyTorch: pip install torch.",
    "ttk": "It needs the vendor's test kit, ops-test-kit.",
    "tensorflow": "Install it: pip install tensorflow.",
    "scipy": "Install it: pip install scipy.",
}


@contextmanager
def user_code(path: Path | None, hint: str = "") -> Iterator[None]:
    """What it prints must not get into a report on stdout, and what it raises is not our bug."""
    imports = _importing_from(str(path.resolve().parent)) if path else nullcontext()
    with _LOCK, redirect_stdout(sys.stderr), np.errstate(all="ignore"), on_one_thread(), imports:
        try:
            yield
        except GoldenError:
            raise
        except (Exception, SystemExit) as error:
            raise GoldenError(f"{_place_of(error, path)}{_last_line(error)}{_remedy(error) or hint}") from error


@contextmanager
def _importing_from(folder: str) -> Iterator[None]:
    """Another golden may have a helper module of the same name, which this one must not get."""
    if others := {name for name, home in _HELPERS.items() if home != folder}:
        for name in [name for name in sys.modules if name.partition(".")[0] in others]:
            del sys.modules[name]
        _HELPERS.clear()
    known = len(sys.modules)
    sys.path.insert(0, folder)
    try:
        yield
    finally:
        if folder in sys.path:
            sys.path.remove(folder)
        for name, module in [*sys.modules.items()][known:] if len(sys.modules) > known else ():
            top = name.partition(".")[0]
            if str(vars(module).get("__file__") if isinstance(module, ModuleType) else "").startswith(
                f"{folder}/{top}"
            ):
                _HELPERS[top] = folder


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
