"""The checked files as GitHub knows them: by their paths in the repository, with columns and fingerprints."""

import os
import re
from collections import Counter
from contextlib import suppress
from functools import reduce
from pathlib import Path

from tilecalc.results.check import Place

# GitHub's hash of a line is a polynomial of the text from its start, in UTF-16 and without blanks. Its upload action
# warns of any other value.
_HASHED_UNITS, _HASH_BASE, _END_OF_FILE = 100, 37, "\uffff"


def _repository_of(path: Path) -> Path | None:
    return next((each for each in (path, *path.parents) if os.path.exists(each / ".git")), None)


def _root_for(subject: Path) -> Path:
    """The outer candidates come first, so that an operator in a submodule belongs to the repository around it."""
    workspace = os.environ.get("GITHUB_WORKSPACE")
    folders = [*([_real(workspace)] if workspace else []), Path.cwd()]
    roots = [*filter(None, map(_repository_of, [*folders, subject])), *folders]
    return next((each for each in roots if subject.is_relative_to(each)), roots[0])


def _real(path: str) -> Path:
    return Path(os.path.realpath(path))


def _utf16(text: str) -> memoryview:
    return memoryview(text.encode("utf-16")).cast("H")[1:]


class Checkout:
    """The repository that holds `subject`. Without one, GitHub's workspace or the working directory stands for it."""

    def __init__(self, subject: str) -> None:
        self.root = _root_for(_real(subject))
        self._lines: dict[str, list[str]] = {}
        self._windows: dict[str, list[tuple[str, int]]] = {}

    def path(self, file: str) -> Path:
        """It is absolute for a file outside the root. Git knows a file by its real path, and not through a link."""
        inside = (each for each in (_real(file), Path(os.path.abspath(file))) if each.is_relative_to(self.root))
        return next((each.relative_to(self.root) for each in inside), _real(file))

    def name(self, place: Place) -> str:
        return str(Place(str(self.path(place.file)), place.line))

    def columns(self, place: Place) -> tuple[int, int]:
        """Of the line's first character that is not blank, and after its last, in UTF-16 units from 1."""
        number = place.line or 1
        text = "".join(self._lines_of(place.file)[number - 1 : number]).removeprefix("\ufeff").rstrip()
        return len(text) - len(text.lstrip()) + 1, len(_utf16(text)) + 1

    def fingerprint(self, place: Place) -> str:
        """It stays the same when lines are added above."""
        if place.file not in self._windows:
            self._windows[place.file] = _windows(self._lines_of(place.file))
        windows = self._windows[place.file]
        window, occurrence = windows[min(place.line or 1, len(windows)) - 1]
        units = _utf16(window.ljust(_HASHED_UNITS, "\0"))[:_HASHED_UNITS]
        return f"{reduce(lambda total, unit: total * _HASH_BASE + unit, units) % 2**64:x}:{occurrence}"

    def _lines_of(self, file: str) -> list[str]:
        if file not in self._lines:
            content = b""
            with suppress(OSError):
                # A pipe cannot be read again.
                content = Path(file).read_bytes() if os.path.isfile(file) else b""
            self._lines[file] = re.split(r"\r\n?|\n", content.decode(errors="replace"))
        return self._lines[file]


def _windows(lines: list[str]) -> list[tuple[str, int]]:
    """For each line: the text that is hashed, and how many lines up to it have that text."""
    dense = [re.sub("[ \t]", "", line) for line in lines]
    text, start = "\n".join(dense) + _END_OF_FILE, 0
    seen: Counter[str] = Counter()
    windows = []
    for line in dense:
        seen[window := text[start : start + _HASHED_UNITS]] += 1
        windows.append((window, seen[window]))
        start += len(line) + 1
    return windows
