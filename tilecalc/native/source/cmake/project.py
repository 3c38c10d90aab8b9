"""The CMake files of a project, from its top down to one folder."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from tilecalc.native.source.cmake.reading import LISTS, Call, Reading
from tilecalc.native.source.cmake.syntax import Command, parse
from tilecalc.native.source.files import read_source


class Project:
    """`parts` are files within the folder to read too. `given` are variables that no file can change."""

    def __init__(self, folder: Path, parts: Sequence[Path], given: Mapping[str, str]) -> None:
        self._files = [*_lists_from_top(folder), *filter(os.path.isfile, parts)]
        self._given = given
        self._texts: dict[Path, str] = {}

    def calls(self, watched: Collection[str]) -> list[Call]:
        reading = Reading(self._files, watched, self._given, self._commands)
        reading.read_rest(Path(os.sep))
        return reading.calls

    def mentions(self, text: str) -> bool:
        """In the files that `calls` has read."""
        return any(text in each for each in self._texts.values())

    def _commands(self, file: Path) -> list[Command]:
        if file not in self._texts:
            self._texts[file] = read_source(file)
        return parse(file, self._texts[file])


def _lists_from_top(folder: Path) -> list[Path]:
    """A folder that only groups operators may have none. A project may be a part of a larger one."""
    found: list[Path] = []
    is_whole = False
    for each in (folder, *folder.parents):
        if os.path.isfile(file := each / LISTS):
            names = {inner.name for command in parse(file, read_source(file)) for inner in command.whole}
            if is_whole and "add_subdirectory" not in names:
                break
            found.insert(0, file)
            is_whole = "cmake_minimum_required" in names
        if os.path.exists(each / ".git"):
            break
    return found
