"""CMake text as commands, with their arguments as written and their blocks nested."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from tilecalc.errors import InputError, printable
from tilecalc.native.paths import shown_path

_BRACKET = r"\[(?P<level>=*)\[(?P<bracketed>.*?)\](?P=level)\]"
_QUOTED = r'"(?:[^"\\]|\\.)*"'
# Finding where commands end needs only these tokens, which is much quicker than splitting every argument.
_STRUCTURE = re.compile(rf"[()]|#?{_BRACKET}|#[^\n]*|{_QUOTED}|\\.", re.DOTALL)
_NAME_AT_END = re.compile(r"(\w+)\s*$")
_ARGUMENT = re.compile(rf'#?{_BRACKET}|#[^\n]*|(?P<quoted>{_QUOTED})|[()]|(?:[^\s()#"\\]+|\\.|{_QUOTED})+', re.DOTALL)
_BLOCKS = ("if", "foreach", "while", "function", "macro")


class Argument(NamedTuple):
    text: str
    # Quoted or bracketed text is one value, whatever it holds.
    is_quoted: bool
    has_references: bool
    # The file as a string, which hashes quickly.
    file: str
    line: int


@dataclass
class Command:
    # In lower case.
    name: str
    # Between its parentheses.
    text: str
    file: str
    line: int
    body: list["Command"] = field(default_factory=list)
    # For if and elseif: the branch after this one.
    otherwise: "Command | None" = None

    @cached_property
    def whole(self) -> list["Command"]:
        """Itself, and all that is nested in it."""
        nested = [*self.body, *filter(None, [self.otherwise])]
        return [self, *(command for each in nested for command in each.whole)]

    @cached_property
    def arguments(self) -> list[Argument]:
        arguments, line, done = [], self.line, 0
        for found in _ARGUMENT.finditer(self.text):
            line, done = line + self.text.count("\n", done, found.start()), found.start()
            if found[0][0] != "#":
                bracketed = found["bracketed"]
                text = found[0][1:-1] if found["quoted"] else found[0] if bracketed is None else bracketed
                has_references = bracketed is None and ("$" in text or "\\" in text)
                arguments.append(Argument(text, text != found[0], has_references, self.file, line))
        return arguments


def flat_commands(file: Path, text: str) -> Iterator[Command]:
    depth = done = start = counted = 0
    name, line = "", 1
    for found in _STRUCTURE.finditer(text):
        if found[0] == "(":
            if depth == 0:
                before = text[done : found.start()].rstrip().rpartition("\n")[2]
                name, start = "".join(_NAME_AT_END.findall(before)).lower(), found.end()
            depth += 1
        elif found[0] == ")" and depth:
            depth -= 1
            if depth == 0:
                line, counted = line + text.count("\n", counted, start), start
                yield Command(name, text[start : found.start()], str(file), line)
        done = found.end()


# The operators of a repository share most of their build files.
@lru_cache(maxsize=128)
def parse(file: Path, text: str) -> list[Command]:
    """A block that is never ended takes the rest of the file."""
    if "\0" in text:
        raise InputError(f"{printable(shown_path(file))} looks like UTF-16, which CMake cannot read. Save it as UTF-8.")
    top = Command("", "", str(file), 0)
    blocks = [top]
    for command in flat_commands(file, text):
        inner = blocks[-1]
        if command.name in ("elseif", "else") and inner.name in ("if", "elseif"):
            inner.otherwise = blocks[-1] = command
        elif command.name.startswith("end") and command.name[3:] in _BLOCKS:
            blocks = blocks[:-1] or blocks
        else:
            inner.body.append(command)
            blocks += [command] if command.name in _BLOCKS else []
    return top.body
