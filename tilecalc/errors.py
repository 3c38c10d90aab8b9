"""The exceptions that leave the library, and the wording that their messages share."""

import reprlib
from collections.abc import Iterable
from typing import NamedTuple


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        # Python refuses to print the very longest.
        return "a number of over 77 digits" if x.bit_length() > 256 else super().repr_int(x, level)


_BRIEF = _Brief()
_BRIEF.maxstring = _BRIEF.maxother = 60
_BRIEF.maxlist = _BRIEF.maxtuple = 10
_BRIEF.maxlevel = 3


class TilecalcError(Exception):
    """The base of every error that tilecalc raises."""


# The way to a value through tables and lists, such as ("struct", "fields", 0).
KeyPath = tuple[str | int, ...]


class Problem(NamedTuple):
    """One thing to fix in the input. Inner code states the fact, and its callers add where it is."""

    text: str
    key: KeyPath = ()
    # Outermost first, such as a file and line, and then a case.
    places: tuple[str, ...] = ()
    # Printable lines that show the part of the input.
    excerpt: tuple[str, ...] = ()

    def at(self, *places: object) -> "Problem":
        return self._replace(places=(*map(str, places), *self.places))

    def under(self, *tables: str | int) -> "Problem":
        return self._replace(key=(*tables, *self.key))

    def __str__(self) -> str:
        key = printable("".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.key)[1:200])
        return ": ".join([*self.places, *([key] if self.key else []), self.text])


class InputError(TilecalcError, ValueError):
    """Input that cannot be used. `problems` has one sentence for each thing to fix."""

    def __init__(self, *problems: str | Problem, key: str | None = None) -> None:
        records = (each if isinstance(each, Problem) else Problem(each) for each in problems)
        self.records = tuple(each.under(key) if key else each for each in records)
        self.problems = tuple(map(str, self.records))
        super().__init__(*self.problems)

    def __str__(self) -> str:
        return "\n".join(line for each in self.records for line in (str(each), *each.excerpt))


def quoted(value: object) -> str:
    """A user's value, short enough for a message and with control characters escaped."""
    return printable(_BRIEF.repr(value))


def suggestion(word: object, choices: Iterable[str]) -> str:
    """' Did you mean …?' for the nearest choice, or '' when none is near."""
    from difflib import get_close_matches

    if not isinstance(word, str):
        return ""
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(word[:80].lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[nearest[0]]}?" if nearest else ""


def printable(text: str) -> str:
    """Text that a terminal shows as it is: escape sequences and line breaks are spelled out."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
