"""Variables, which after a condition that cannot be told have several possible values, and their expansion."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from tilecalc.native.source.cmake.syntax import Argument

# Stands for text that only the real build knows, such as a variable that no file sets.
UNKNOWN = "\0"
_MOST_CHOICES = 8
_REFERENCE = re.compile(r"\\(.)|\$(ENV|CACHE)?\{|\}", re.DOTALL)
# The text whose way through the files is followed.
OPTION = re.compile(r"-D\w|(?i:auto.sync)")
# This one must not be lost where that way cannot be followed.
AUTO_SYNC_FLAG = "--cce-auto-sync"
_SWITCH = re.compile(r"\b(on|off|true|false)\b", re.IGNORECASE)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}

# The arguments that say on or off, of those whose text went into a value.
Origins = frozenset[Argument]


class Value(NamedTuple):
    choices: tuple[str, ...]
    origins: Origins = frozenset()


class Word(NamedTuple):
    text: str
    is_quoted: bool


class Expansion(NamedTuple):
    """What a command may be given."""

    choices: list[list[Word]]
    origins: Origins

    @property
    def texts(self) -> list[list[str]]:
        return [[word.text for word in words] for words in self.choices]


Variables = Mapping[str, Value]
UNKNOWN_VALUE = Value((UNKNOWN,))


def value_of(choices: Iterable[str], origins: Origins) -> Value:
    unique = list(dict.fromkeys(choices))
    if len(unique) > _MOST_CHOICES:
        # One list of their options, so that none of those is lost.
        options = filter(OPTION.search, dict.fromkeys(items_of(";".join(unique))))
        unique = [";".join([*options, UNKNOWN])]
    return Value(tuple(unique), origins)


def origins_of(values: Iterable[Value]) -> Origins:
    return frozenset().union(*(value.origins for value in values))


def either(first: Value, second: Value) -> Value:
    return value_of(first.choices + second.choices, first.origins | second.origins)


def items_of(text: str) -> list[str]:
    return [item for item in text.split(";") if item]


def expanded(arguments: Sequence[Argument], variables: Variables) -> Expansion:
    used: dict[str, Value] = {}
    first = _words(arguments, variables, {}, used)
    switches = frozenset(each for each in arguments if _SWITCH.search(each.text))
    open_choices = {name: value.choices for name, value in used.items() if len(value.choices) > 1}
    if not open_choices:
        return Expansion([first], switches | origins_of(used.values()) if used else switches)
    if prod(map(len, open_choices.values())) <= _MOST_CHOICES:
        picks = [dict(zip(open_choices, each, strict=True)) for each in product(*open_choices.values())][1:]
    else:
        # Too many to combine, but each value is still tried.
        picks = [{name: choice} for name, choices in open_choices.items() for choice in choices[1:]]
    choices = [first, *(_words(arguments, variables, pick, used) for pick in picks)]
    return Expansion(choices, switches | origins_of(used.values()))


def _words(
    arguments: Sequence[Argument], variables: Variables, picked: Mapping[str, str], used: dict[str, Value]
) -> list[Word]:
    """A variable that is not in `picked` has its first value. Each one that is read is added to `used`."""
    words = []
    for argument in arguments:
        text = argument.text
        if argument.has_references:
            text = _filled(text, variables, picked, used)
        words += [Word(text, True)] if argument.is_quoted else [Word(item, False) for item in items_of(text)]
    return words


def _filled(text: str, variables: Variables, picked: Mapping[str, str], used: dict[str, Value]) -> str:
    # The text so far, and then the name so far of each reference that is open.
    levels, done = [""], 0
    for found in _REFERENCE.finditer(text):
        levels[-1] += text[done : found.start()]
        done = found.end()
        if found[1]:
            levels[-1] += _ESCAPES.get(found[1], found[1])
        elif found[0] != "}":
            levels.append("ENV{" if found[2] == "ENV" else "")
        elif len(levels) == 1:
            levels[0] += "}"
        else:
            name = levels.pop()
            # As `set` spells it.
            name += "}" if name.startswith("ENV{") else ""
            used[name] = variables.get(name, UNKNOWN_VALUE)
            levels[-1] += picked.get(name, used[name].choices[0])
    return "".join(levels) + text[done:]
