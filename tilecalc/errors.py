"""The exceptions that leave the library, and the wording that their messages share."""

import reprlib
from collections.abc import Iterable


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


class InputError(TilecalcError, ValueError):
    """Input that cannot be used. `problems` has one sentence for each thing to fix."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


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
