"""The calls that the stand-in models, and what the chip allows for each. The TOML files are the only source."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from tilecalc.files import read_toml


class CallFamily(NamedTuple):
    title: str
    # Each call's facts, such as its dtypes.
    calls: dict[str, dict[str, Any]]


@cache
def families(folder: Path) -> tuple[CallFamily, ...]:
    tables = (read_toml(path) for path in sorted(folder.glob("*.toml")))
    return tuple(CallFamily(table.pop("title"), table) for table in tables)


def fact_words(facts: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """A call's facts as the C++ side takes them: words, under keys that are joined with dots."""
    flat: dict[str, str] = {}
    for key, value in facts.items():
        if isinstance(value, dict):
            flat |= fact_words(value, f"{prefix}{key}.")
        else:
            entries = value if isinstance(value, list) else [value]
            text = " ".join(str(int(each) if isinstance(each, bool) else each) for each in entries)
            flat[prefix + key] = " ".join(text.split())
    return flat
