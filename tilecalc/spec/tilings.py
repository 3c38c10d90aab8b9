"""The user's own struct values: a table, a list, inline text, or the packed unit-test string."""

import re
from collections.abc import Mapping

from tilecalc.errors import quoted
from tilecalc.spec.entries import as_list
from tilecalc.spec.numbers import parse_integer, parse_number
from tilecalc.spec.shapes import BRACKETS, PLAIN_PUNCTUATION

# Only a field that the scheme does not read may be a float.
Value = int | float | tuple[int, ...]
GivenTiling = dict[str, Value] | tuple[int | float, ...]

_MAX_VALUES = 4096
_MAX_CHARACTERS = 100_000
_SEPARATOR = re.compile(r" ?[,;] ?| ")
_FILE_NAME = re.compile(r"[^ ]*\.[A-Za-z]\w*")
_NO_BRACKETS = str.maketrans("[]{}", "    ")
_EXAMPLES = 'Write it like tileNum=1,tileLength=32 or "2048 32 10912".'
_ASSIGNMENT = re.compile(r"""[\s,;]*\.?["']?(\w+)["']?\s*[=:]\s*(\[[^][]*\]|\{[^{}]*\}|[^\s,;]+)""")


def parse_tiling(value: object) -> GivenTiling:
    if isinstance(value, str):
        value = _split_inline(value)
    if isinstance(value, Mapping):
        _check_count(len(value))
        return {_field_name(name): _field_value(name, given) for name, given in value.items()}
    if isinstance(value, list | tuple):
        _check_count(len(value))
        numbers = [number for entry in value for number in as_list(entry)]
        _check_count(len(numbers))
        return tuple(map(parse_number, numbers))
    raise ValueError(f"{quoted(value)} is neither a table of fields nor a list of values. {_EXAMPLES}")


def parse_words(value: object) -> tuple[int, ...]:
    """The words of a unit-test string."""
    words = _integers(_split_list(_short(value).strip("\"' \n")) if isinstance(value, str) else as_list(value))
    for word in words:
        if not -(2**63) <= word < 2**64:
            raise ValueError(f"{word} does not fit a 64-bit word. Put a space after each word.")
    return words


def _short(text: str) -> str:
    if len(text) > _MAX_CHARACTERS:
        raise ValueError(f"the text is longer than the limit of {_MAX_CHARACTERS:,} characters.")
    return text.translate(PLAIN_PUNCTUATION).strip()


def _split_inline(written: str) -> object:
    text = _short(written)
    if "=" not in text and _FILE_NAME.fullmatch(text[-255:]):
        raise ValueError(f"{quoted(written)} looks like a file. Only the flag reads one, and only a .json or .bin.")
    if text[:1] + text[-1:] in BRACKETS:
        text = text[1:-1]
    if "=" not in text and ":" not in text:
        return _split_list(text.translate(_NO_BRACKETS))
    table: dict[str, object] = {}
    position = 0
    while match := _ASSIGNMENT.match(text, position):
        name, given = match.groups()
        if name in table:
            raise ValueError(f"{quoted(name)} is given twice.")
        table[name] = _split_list(given[1:-1]) if given[0] + given[-1] in BRACKETS else given.strip("\"'")
        position = match.end()
    if rest := text[position:].strip(" \t\r\n,;"):
        raise ValueError(f"cannot read {quoted(rest)}. {_EXAMPLES}")
    return table


def _split_list(text: str) -> list[object]:
    parts = _SEPARATOR.split(" ".join(text.split()))
    if not parts[-1]:
        parts.pop()
    for part in parts:
        if not part:
            raise ValueError(f"{quoted(text)} has a comma with no value before it. Write 0 for a field that is unused.")
        if re.match(r"0[0-9]", part):
            raise ValueError(f"{quoted(part)} has a leading zero. A comma always separates values: write 2048.")
    return list(parts)


def _check_count(values: int) -> None:
    if values > _MAX_VALUES:
        raise ValueError(f"{values:,} values are past the limit of {_MAX_VALUES:,}.")


def _integers(values: list[object]) -> tuple[int, ...]:
    _check_count(len(values))
    return tuple(map(parse_integer, values))


def _field_name(name: object) -> str:
    if not isinstance(name, str):
        raise ValueError(f"{quoted(name)} is not a field's name.")
    return name


def _field_value(name: object, given: object) -> Value:
    try:
        return _integers(list(given)) if isinstance(given, list | tuple) else parse_number(given)
    except ValueError as error:
        raise ValueError(f"field {quoted(name)}: {error}") from None
