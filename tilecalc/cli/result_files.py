"""The files that a command writes its results to. An earlier report never outlasts the start of the command.

From then until there is a result, the file says that there is no verdict, so this holds even after SIGKILL. A file that
the command reads, or that is not a report, is never given such a notice.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import click

from tilecalc.cli.options import given_values, implied_format
from tilecalc.cli.streams import emit, is_stdout, printed_results
from tilecalc.errors import InputError
from tilecalc.output.formats import CI_FORMATS, STRUCT_FORMATS

_WRITTEN_KEYS = ("output", "timeline", "save", "lcov")
# Flags that take a file or something else.
_MAY_NAME_A_FILE = ("tiling", "data")
_SOURCE_NAMES = ("*.c", "*.cc", "*.cpp", "*.cxx", "*.asc", "*.cce", "*.h", "*.hh", "*.hpp", "*.hxx", "*.inc", "*.py")
_BUILD_NAMES = ("*.cmake", "CMakeLists.txt", "tilecalc.toml")
_UNFINISHED = "The command is still running, or it was killed."
_NO_RESULT = "The command ended without a result for this file."


class _Named(NamedTuple):
    """A file, and the flag or the argument that names it."""

    owner: str
    path: Path


class ResultFiles:
    """The command line is read leniently, since a mistake in it is one way to end without a verdict."""

    def __init__(self, group: click.Group, arguments: Sequence[str]) -> None:
        self._name = next((word for word in arguments if word in group.commands), "")
        command = group.commands.get(self._name, group)
        words = list(arguments)
        with suppress(ValueError):
            words.remove(self._name)
        flags = {flag for each in command.params for flag in each.opts if flag.startswith("-")}
        valued = {flag for each in command.params if not getattr(each, "is_flag", True) for flag in each.opts}
        # In `--shape $EMPTY -o FILE`, click would take -o for the shape.
        words = [word for word, after in pairwise([*words, ""]) if not (word in valued and after in flags)]
        values, others = given_values(command, words)
        if {"-h", "--help"}.intersection(others):
            values = {}
        self._read = [_Named("this command", Path(name)) for word in others for name in _file_names(word)]
        self._written: list[_Named] = []
        formats: Sequence[str] = ()
        for option in command.params:
            given, flag = values.get(str(option.name), ()), option.opts[-1]
            if option.name in _WRITTEN_KEYS:
                self._written += [_Named(flag, Path(each)) for each in given if not is_stdout(Path(each))]
            elif isinstance(option.type, click.Path) or option.name in _MAY_NAME_A_FILE:
                self._read += [_Named(flag, Path(name)) for each in given for name in _file_names(each)]
            elif option.name == "output_format" and isinstance(option.type, click.Choice):
                formats = option.type.choices
        asked = next((each.lower() for each in values.get("output_format", ()) if each.lower() in formats), None)
        # A program that reads one of these formats from stdout must get it whatever happens.
        is_owed = asked in ("summary", *CI_FORMATS) and all(flag != "--output" for flag, _ in self._written)
        self._owed_format, self._printed_before = asked if is_owed else None, printed_results()
        self._formats = {
            path: "timeline" if flag == "--timeline" else asked or implied_format(path, formats)
            for flag, path in reversed(self._written)
            if formats and flag in ("--output", "--timeline")
        }
        # verify writes the values that it has read, so it may bring their file up to date in that file's own format.
        self._renewed = [
            path
            for path, output_format in self._formats.items()
            if self._name == "verify" and output_format == implied_format(path, formats)
        ]
        self._stamps = {path: _stamp(path) for path in self._formats}

    def begin(self) -> None:
        """Withdraw earlier reports, and refuse a result that would replace an input or another result."""
        self._give_notice([_UNFINISHED], may_create=False)
        for at, (flag, path) in enumerate(self._written):
            inputs = self._read if os.path.isfile(path) else []
            for owner, other in (*self._written[:at], *inputs):
                if owner == flag or (owner == "--tiling" and path in self._renewed):
                    continue
                if _real(path) == _real(other):
                    raise InputError(f"{flag}: {path} is also a file of {owner}. Name another.")
                if _is_source(path) and _real(other) in _real(path).parents:
                    raise InputError(f"{flag}: {path} is a source file in {other}. Name another.")

    def end(self, reasons: Sequence[str]) -> None:
        """Put the reasons into each file that got no result."""
        self._give_notice(reasons or [_NO_RESULT], may_create=True)
        self._formats = {}
        if self._owed_format and reasons and printed_results() == self._printed_before:
            from tilecalc.output.no_verdict import render_no_verdict

            with suppress(OSError, InputError):
                emit(render_no_verdict(self._owed_format, f"tilecalc {self._name}", reasons))

    def _give_notice(self, reasons: Sequence[str], may_create: bool) -> None:
        for path, output_format in self._formats.items():
            if _stamp(path) != self._stamps[path] or any(_real(path) == _real(each.path) for each in self._read):
                continue
            from tilecalc.files import is_stream
            from tilecalc.output.no_verdict import is_report, render_no_verdict

            # What keeps the notice from being written is reported when the result cannot be written either.
            with suppress(OSError, ValueError):
                if is_stream(path):
                    continue
                if path.exists() and path.stat().st_size:
                    if not is_report(path):
                        continue
                elif not may_create or output_format in ("timeline", *STRUCT_FORMATS) or _is_source(path):
                    continue
                try:
                    emit(render_no_verdict(output_format, f"tilecalc {self._name}", reasons), path)
                except InputError:
                    # The disk is full, or the folder takes no new file.
                    if os.access(path, os.W_OK):
                        os.truncate(path, 0)
                self._stamps[path] = _stamp(path)


def _file_names(value: str) -> Iterator[str]:
    """A file may be written as NAME=FILE or FILE:FUNCTION."""
    return filter(None, (value, value.partition("=")[2], value.rpartition(":")[0]))


def _is_source(path: Path) -> bool:
    return any(map(path.match, (*_SOURCE_NAMES, *_BUILD_NAMES)))


def _real(path: Path) -> Path:
    # No file has a NUL in its name, and realpath raises for one.
    return path if "\0" in str(path) else Path(os.path.realpath(path))


def _stamp(path: Path) -> tuple[int, int] | None:
    """It changes when the file is replaced."""
    try:
        facts = path.stat()
    except (OSError, ValueError):
        return None
    return facts.st_ino, facts.st_mtime_ns
