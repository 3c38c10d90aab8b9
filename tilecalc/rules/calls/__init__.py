"""The calls that the stand-in models, and what the chip allows for each. The TOML files are the only source.

A call, or a whole file, with the key `archs` exists only there. A table such as [Add.3510] replaces facts there.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from tilecalc.files import read_toml
from tilecalc.spec.chips import ARCHS


class CallFamily(NamedTuple):
    title: str
    # Each call's facts, such as its dtypes.
    calls: dict[str, dict[str, Any]]


@cache
def families(arch: str) -> tuple[CallFamily, ...]:
    found = []
    for table in map(read_toml, table_files()):
        title, archs = table.pop("title"), table.pop("archs", arch)
        calls = {name: _on(arch, facts) for name, facts in table.items() if arch in facts.get("archs", archs).split()}
        found += [CallFamily(title, calls)] if calls else []
    return tuple(found)


def table_files() -> list[Path]:
    return sorted(Path(__file__).parent.glob("*.toml"))


def _on(arch: str, facts: dict[str, Any]) -> dict[str, Any]:
    return {key: fact for key, fact in facts.items() if key != "archs" and key not in ARCHS} | dict(facts.get(arch, {}))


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
