"""Runs the user's Python code, a launcher or a golden, in tilecalc's own process."""

import inspect
import sys
import traceback
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, redirect_stdout
from math import inf
from pathlib import Path
from threading import Lock
from types import FrameType, ModuleType
from typing import Any, TextIO

import numpy as np

from tilecalc.errors import suggestion

# Counted work.
WORK_PER_LINE = 1e-6
_ELEMENTS_PER_LINE = 4096
_VISITS_OF_A_LOOP = 8
# The standard output and the import path belong to the whole process.
_LOCK = Lock()
# The modules that such code has imported from its own folder, and that folder.
_HELPERS: dict[str, str] = {}
_INSTALLS = {
    "torch": "Install PyTorch: pip install torch.",
    "ttk": "It needs the vendor's test kit, ops-test-kit.",
    "tensorflow": "Install it: pip install tensorflow.",
    "scipy": "Install it: pip install scipy.",
}


@contextmanager
def user_code(path: Path | None, printed: TextIO | None = None) -> Iterator[None]:
    """What it prints must not get into a report on stdout. By default that goes to stderr."""
    imports = _importing_from(str(path.resolve().parent)) if path else nullcontext()
    with _LOCK, redirect_stdout(printed or sys.stderr), np.errstate(all="ignore"), imports:
        yield


@contextmanager
def _importing_from(folder: str) -> Iterator[None]:
    """Another folder may have a helper module of the same name, which this code must not get."""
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


def no_such_function(path: Path, name: str, defined: Mapping[str, Any]) -> str:
    own = [key for key, value in defined.items() if inspect.isfunction(value)]
    hint = suggestion(name, own) or f" Name one as {path}:{own[-1] if own else 'FUNCTION'}."
    return f"{path} has no function {name}.{hint}"


def line_of(error: BaseException, path: Path | None) -> int | None:
    """The last line of this file on the error's way."""
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if Path(frame.f_code.co_filename) == path]
    return lines[-1] if lines else None


def error_text(error: BaseException) -> str:
    words = error.msg if isinstance(error, SyntaxError) else " ".join(str(error).split())[:300]
    return f"{type(error).__name__}: {words}".rstrip(":. ") + "."


def told(error: BaseException, path: Path | None, hint: str = "") -> str:
    """Where it happened, what happened, and what to do."""
    place = f"{path}:{line}: " if (line := line_of(error, path)) else ""
    if isinstance(error, SyntaxError) and error.filename:
        place = f"{error.filename}:{error.lineno}: "
    if isinstance(error, ModuleNotFoundError) and error.name:
        package = error.name.partition(".")[0]
        hint = " " + _INSTALLS.get(
            package, f"Install the package that has {package}, for the Python that runs tilecalc."
        )
    return f"{place}{error_text(error)}{hint}"


class OutOfLines(BaseException):
    """No `except Exception` in the user's code stops it."""


class LineCount:
    """Python loops are what makes such code slow. Unlike the time, their lines are the same on every machine."""

    def __init__(self, path: Path | None, follows: bool = False) -> None:
        """With `follows` it notes which lines ran, and also counts those of the other files in the folder."""
        self._file, self._most = str(path), inf
        self._folder = str(path.resolve().parent) if path and follows else None
        self.lines = 0
        self.reached: set[int] = set()
        self.last_line: int | None = None

    @contextmanager
    def counting(self, most: float) -> Iterator[None]:
        """Raises OutOfLines."""
        before, self._most = sys.gettrace(), most
        sys.settrace(self._enter)
        try:
            yield
        finally:
            sys.settrace(before)

    def _enter(self, frame: FrameType, _event: str, _argument: object) -> Any:
        file = frame.f_code.co_filename
        return self._count if file == self._file or (self._folder and file.rpartition("/")[0] == self._folder) else None

    def _count(self, frame: FrameType, event: str, _argument: object) -> Any:
        self.lines += event == "line"
        if self._folder and frame.f_code.co_filename == self._file:
            self.last_line = frame.f_lineno
            self.reached.add(frame.f_lineno)
        if self.lines > self._most:
            raise OutOfLines
        return self._count


class ArrayLineCount(LineCount):
    """A line of a loop also counts for the arrays that it makes, as when each round copies a growing result."""

    def __init__(self, path: Path | None) -> None:
        super().__init__(path)
        self._visits: Counter[int] = Counter()
        self._frame: FrameType | None = None
        self._before: dict[str, Any] = {}

    def _count(self, frame: FrameType, event: str, argument: object) -> Any:
        self._visits[frame.f_lineno] += 1
        if self._visits[frame.f_lineno] > _VISITS_OF_A_LOOP:
            now = dict(frame.f_locals)
            if frame is self._frame:
                made = (value for name, value in now.items() if value is not self._before.get(name))
                elements = sum(each.size for each in made if isinstance(each, np.ndarray) and each.flags.owndata)
                self.lines += elements // _ELEMENTS_PER_LINE
            self._frame, self._before = frame, now
        return super()._count(frame, event, argument)
