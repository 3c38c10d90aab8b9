"""A key that takes several entries: one alone, a list of them, or a table that may be a list of NAME=VALUE."""

from collections.abc import Iterator, Mapping
from typing import Any

from tilecalc.errors import quoted


def as_list(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def limited_list(value: object, limit: int, noun: str) -> list[Any]:
    if len(entries := as_list(value)) > limit:
        raise ValueError(f"{len(entries):,} {noun} are past the limit of {limit:,}.")
    return entries


def named_entries(value: object, example: str, form: str = "NAME=VALUE") -> Iterator[tuple[Any, Any]]:
    if isinstance(value, Mapping):
        yield from value.items()
        return
    for entry in as_list(value):
        name, equals, text = str(entry).partition("=")
        if not equals:
            raise ValueError(f"{quoted(entry)} should be {form}, like {example}.")
        yield name.strip(), text
