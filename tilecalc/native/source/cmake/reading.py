"""One pass through CMake files, which records the calls of some commands."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tilecalc.native.source.cmake.assignments import ASSIGNING, assigned
from tilecalc.native.source.cmake.conditions import agreed, holds
from tilecalc.native.source.cmake.syntax import Command
from tilecalc.native.source.cmake.values import (
    AUTO_SYNC_FLAG,
    OPTION,
    UNKNOWN,
    UNKNOWN_VALUE,
    Expansion,
    Origins,
    Value,
    Variables,
    either,
    expanded,
    items_of,
    origins_of,
    value_of,
)

LISTS = "CMakeLists.txt"
# What is set for the parent scope or for the cache is kept under its name with one of these before it.
_PARENT, _CACHE = "^", "^^"
_REACHES_OUT = re.compile("PARENT_SCOPE|CACHE")
_SHORT_FUNCTION = 12
_JUMPS = ("return", "break", "continue")
# To watch this is to watch every command that is not followed.
ANY_OTHER = "*"
# CMake gives these variables to every compiler, so to set one is taken for a call of this command.
_FLAGS_VARIABLE = re.compile(r"CMAKE_\w+_FLAGS(_RELEASE)?")
FOR_ALL_CODE = "add_compile_options"


class Call(NamedTuple):
    command: str
    words: list[str]
    # The folder whose CMakeLists.txt led to it.
    folder: Path
    # False if a condition that cannot be told decides whether it is made, or with what.
    is_sure: bool
    written: Command
    origins: Origins

    def place_of(self, switch: str) -> tuple[Path, int]:
        """Where a word with on or off in it is written, which may be in a variable."""
        own = [each for each in self.written.arguments if switch in each.text]
        traced = sorted(each for each in self.origins if switch in each.text)
        said = (own or traced)[-1] if own or traced else self.written
        return Path(said.file), said.line


class Reading:
    def __init__(
        self,
        files: list[Path],
        watched: Collection[str],
        given: Mapping[str, str],
        commands_of: Callable[[Path], list[Command]],
    ) -> None:
        self.calls: list[Call] = []
        # Those that no add_subdirectory or include has reached yet.
        self._unread = files
        self._watched, self._given, self._commands_of = watched, given, commands_of
        self._folder = top = files[0].parent if files else Path()
        start = {"CMAKE_SOURCE_DIR": str(top), "PROJECT_SOURCE_DIR": str(top), "CMAKE_BUILD_TYPE": "Release", **given}
        self._variables = {name: Value((text,)) for name, text in start.items()}
        self._functions: dict[str, Command] = {}
        # The files and functions that are being read. Neither is entered twice.
        self._open: set[Path | str] = set()
        self._is_sure = True
        # The variables at each jump that may or may not have been taken, until the place that it leads to.
        self._jumps: list[tuple[str, Variables]] = []

    def read_rest(self, folder: Path) -> None:
        """A project may add its folders in ways that are not followed, so what is left of a folder is read last."""
        while file := next((each for each in self._unread if each.is_relative_to(folder)), None):
            if file.name == LISTS:
                self._enter(file)
            else:
                self._include(file)

    def _enter(self, file: Path) -> None:
        outer, was_sure = self._folder, self._is_sure
        # The operator is built, whatever the conditions for that are.
        self._folder, self._is_sure = file.parent, True
        with self._scope({"CMAKE_CURRENT_SOURCE_DIR": Value((str(file.parent),))}):
            self._include(file)
            self.read_rest(file.parent)
        self._folder, self._is_sure = outer, was_sure

    @contextmanager
    def _scope(self, own: Mapping[str, Value]) -> Iterator[None]:
        outer = self._variables
        self._variables = {**outer, **own}
        yield
        inner, self._variables = self._variables, outer
        for name in [name for name in inner if name.startswith(_PARENT) and inner[name] is not outer.get(name)]:
            if name.startswith(_CACHE):
                plain = name.removeprefix(_CACHE)
                is_ordinary = plain in outer and name not in outer
                outer[name], outer[plain] = (
                    inner[name],
                    either(outer[plain], inner[name]) if is_ordinary else inner[name],
                )
            else:
                outer[name.removeprefix(_PARENT)] = inner[name]

    def _include(self, file: Path) -> None:
        self._unread = [each for each in self._unread if each != file]
        if file not in self._open:
            self._open.add(file)
            outer = self._variables.get("CMAKE_CURRENT_LIST_DIR", UNKNOWN_VALUE)
            self._variables["CMAKE_CURRENT_LIST_DIR"] = Value((str(file.parent),))
            with self._end_of("return"):
                self._run(self._commands_of(file))
            self._variables["CMAKE_CURRENT_LIST_DIR"] = outer
            self._open.remove(file)

    @contextmanager
    def _end_of(self, *jumps: str) -> Iterator[None]:
        """What came after a jump may not have run, so a variable may still have the flag that it had there."""
        start = len(self._jumps)
        yield
        for earlier in (variables for jump, variables in self._jumps[start:] if jump in jumps):
            for name, value in self._variables.items():
                was = earlier.get(name) or earlier.get(name.lstrip(_PARENT), value)
                if was is not value and AUTO_SYNC_FLAG in "".join(was.choices):
                    self._variables[name] = either(value, was)
        self._jumps[start:] = [each for each in self._jumps[start:] if each[0] not in jumps]

    def _run(self, commands: Sequence[Command]) -> str | None:
        """Gives the jump that ended it early."""
        for command in commands:
            name = command.name
            if name in _JUMPS:
                return name
            if name in ("if", "foreach", "while"):
                with self._end_of(*(() if name == "if" else ("break", "continue"))):
                    jump = self._branch(command) if name == "if" else self._loop(command)
                if jump:
                    return jump
            elif name in ("function", "macro") and command.arguments:
                self._functions[command.arguments[0].text.lower()] = command
            elif name in self._watched:
                self._record(command)
            elif name in self._functions:
                self._call(name, command)
            elif name in ("set", "unset", "option") or name.startswith(ASSIGNING):
                self._assign(command)
            elif name == "project":
                here = self._variables["PROJECT_SOURCE_DIR"] = Value((str(self._folder),))
                # It may be built alone, or as a part.
                self._variables["CMAKE_SOURCE_DIR"] = either(here, self._variables["CMAKE_SOURCE_DIR"])
            elif name in ("include", "add_subdirectory"):
                for words in filter(None, expanded(command.arguments[:1], self._variables).texts):
                    self._follow(name, words[0])
            elif ANY_OTHER in self._watched and name != "message":
                self._record(command)
        return None

    def _record(self, command: Command) -> None:
        expansion = expanded(command.arguments, self._variables)
        is_sure = self._is_sure and len(expansion.choices) == 1
        self.calls += [
            Call(command.name, words, self._folder, is_sure, command, expansion.origins) for words in expansion.texts
        ]

    def _named_in(self, expansion: Expansion) -> list[Value]:
        """For a command that takes variables by their bare names."""
        names = {word.text for words in expansion.choices for word in words if not word.is_quoted}
        return [self._variables[name] for name in names if name in self._variables]

    def _follow(self, command: str, path: str) -> None:
        if command == "add_subdirectory":
            if self._folder in (folder := Path(os.path.normpath(self._folder / path))).parents:
                self.read_rest(folder)
            return
        modules = items_of(";".join(self._variables.get("CMAKE_MODULE_PATH", UNKNOWN_VALUE).choices))
        places = [self._folder / path, *(self._folder / each / f"{path}.cmake" for each in modules)]
        if found := next(filter(os.path.isfile, places), None):
            self._include(Path(os.path.normpath(found)))

    def _branch(self, branch: Command | None) -> str | None:
        while branch is not None:
            condition = expanded(branch.arguments, self._variables)
            truth = branch.name == "else" or agreed(holds(words, self._variables) for words in condition.choices)
            if truth:
                return self._run(branch.body)
            if truth is None:
                return self._either(branch.body, branch.otherwise)
            branch = branch.otherwise
        return None

    def _either(self, body: Sequence[Command], otherwise: Command | None) -> str | None:
        """Takes both ways. A variable then has the values of both."""
        before, was_sure = self._variables, self._is_sure
        self._is_sure = False
        self._variables = first = dict(before)
        jump = self._run(body)
        self._variables = second = dict(before)
        other_jump = self._branch(otherwise)
        self._variables, self._is_sure = before, was_sure
        for name in [name for way in (first, second) for name, value in way.items() if value is not before.get(name)]:
            unset = before.get(name.lstrip(_PARENT), UNKNOWN_VALUE)
            before[name] = either(first.get(name, unset), second.get(name, unset))
        if jump == other_jump:
            return jump
        self._jumps += [(each, way) for each, way in ((jump, first), (other_jump, second)) if each]
        return None

    def _loop(self, loop: Command) -> str | None:
        if loop.name == "while" or not loop.arguments:
            self._either(loop.body, None)
            return None
        name, expansion = loop.arguments[0].text, expanded(loop.arguments[1:], self._variables)
        items = [item for words in expansion.texts for item in self._items(words)]
        is_known = len(expansion.choices) == 1 and UNKNOWN not in "".join(items)
        if not is_known:
            items = list(dict.fromkeys(items))
        origins = origins_of(self._named_in(expansion)) | expansion.origins
        for item in items:
            self._variables[name] = Value((item,), origins)
            jump = self._run(loop.body) if is_known else self._either(loop.body, None)
            if jump in ("return", "break"):
                return jump if jump == "return" else None
        return None

    def _items(self, words: Sequence[str]) -> list[str]:
        if not words or words[0] not in ("IN", "RANGE"):
            return list(words)
        if words[0] == "RANGE" or "ZIP_LISTS" in words:
            return [UNKNOWN]
        end = words.index("ITEMS") if "ITEMS" in words else len(words)
        values = (self._variables.get(name, UNKNOWN_VALUE).choices for name in words[2:end])
        texts = (each[0] if len(each) == 1 else ";".join([*each, UNKNOWN]) for each in values)
        return [*items_of(";".join(texts)), *words[end + 1 :]]

    def _call(self, name: str, call: Command) -> None:
        if name in self._open:
            return
        function, expansion = self._functions[name], expanded(call.arguments, self._variables)
        if not (expansion.origins or OPTION.search(repr(expansion.texts)) or self._bears_on_options(name)):
            # Most of a repository's functions are about other things, and following them is slow.
            self._doubt(function, expansion)
            return
        names = [each.text for each in function.arguments[1:]]
        bound: dict[str, list[str]] = {}
        for words in expansion.texts:
            lists = {"ARGV": ";".join(words), "ARGN": ";".join(words[len(names) :]), "ARGC": str(len(words))}
            numbered = {f"ARGV{at}": word for at, word in enumerate(words)}
            for parameter, text in (lists | numbered | dict(zip(names, words, strict=False))).items():
                bound.setdefault(parameter, []).append(text)
        self._open.add(name)
        parameters = {parameter: value_of(texts, expansion.origins) for parameter, texts in bound.items()}
        if function.name == "macro":
            # It has no scope of its own.
            hidden = {parameter: self._variables.get(parameter, UNKNOWN_VALUE) for parameter in parameters}
            self._variables.update(parameters)
            with self._end_of("return"):
                self._run(function.body)
            self._variables.update(hidden)
        else:
            with self._scope(parameters), self._end_of("return"):
                self._run(function.body)
        self._open.remove(name)

    def _bears_on_options(self, name: str) -> bool:
        """A short function is taken to. A long one does if it spells an option, or names a variable that holds one."""
        waiting, seen = [name], {name}
        while waiting:
            commands = self._functions[waiting.pop()].whole
            text, called = " ".join(each.text for each in commands), {each.name for each in commands}
            values = (self._variables[each] for each in self._variables.keys() & re.findall(r"\w+", text))
            if not called.isdisjoint([*self._watched, "include"]) or OPTION.search(text):
                return True
            if any(OPTION.search(choice) for value in values for choice in value.choices):
                return True
            waiting += (called & self._functions.keys()) - seen
            seen |= called
        return len(self._functions[name].whole) <= _SHORT_FUNCTION

    def _doubt(self, function: Command, given: Expansion) -> None:
        """What a function that is not followed may have set is no longer sure."""
        is_macro = function.name == "macro"
        texts = [each.text for each in function.whole if is_macro or _REACHES_OUT.search(each.text)]
        names = {*" ".join(texts).split(), *(word for words in given.texts for word in words)}
        for name in names.intersection(self._variables).difference(self._given):
            self._variables[name] = either(self._variables[name], UNKNOWN_VALUE)

    def _assign(self, command: Command) -> None:
        expansion = expanded(command.arguments, self._variables)
        choices: dict[str, list[str]] = {}
        is_plain = command.name in ("set", "unset", "option")
        origins = expansion.origins if is_plain else expansion.origins | origins_of(self._named_in(expansion))
        for words in filter(None, expansion.texts):
            if is_plain:
                written = self._set(command.name, words[0], words[1:])
            else:
                written = assigned(command.name, words, self._variables)
            for name, texts in written.items():
                choices.setdefault(name, []).extend(texts)
        for name, texts in choices.items():
            if name.lstrip(_PARENT) not in self._given:
                self._variables[name] = value_of(texts, origins)
            if ANY_OTHER in self._watched and _FLAGS_VARIABLE.fullmatch(name.lstrip(_PARENT)):
                self.calls.append(Call(FOR_ALL_CODE, texts, self._folder, False, command, origins))

    def _set(self, command: str, name: str, words: list[str]) -> dict[str, list[str]]:
        if command == "option":
            words = [*(words[1:2] or ["OFF"]), "CACHE"]
        if "CACHE" in words and command != "unset":
            at = words.index("CACHE")
            is_forced = "FORCE" in words[at:] or "INTERNAL" in words[at:]
            if _CACHE + name in self._variables and not is_forced:
                return {}
            text = ";".join(words[:at])
            # Whether an ordinary variable of this name stays depends on CMake's policies.
            is_ordinary = name in self._variables and _CACHE + name not in self._variables
            return {name: [text, *(self._variables[name].choices if is_ordinary else ())], _CACHE + name: [text]}
        if words[-1:] == ["PARENT_SCOPE"]:
            return {_PARENT + name: [";".join(words[:-1])]}
        return {name: [";".join(words) if command == "set" else ""]}
