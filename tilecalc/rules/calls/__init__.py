"""The calls that the stand-in models, and what the chip allows for each. The TOML files are the only source.

A call, or a whole file, with the key `archs` exists only there. A table such as [Add.3510] replaces facts there, and
[3510] does so for all the file's calls. A fact that is false is left out.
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
        of_all = {name: table.pop(name, {}) for name in ARCHS}[arch]
        present = {name: facts for name, facts in table.items() if arch in facts.get("archs", archs).split()}
        calls = {name: _on(arch, facts | of_all) for name, facts in present.items()}
        found += [CallFamily(title, calls)] if calls else []
    return tuple(found)


def table_files() -> list[Path]:
    return sorted(Path(__file__).parent.glob("*.toml"))


def _on(arch: str, facts: dict[str, Any]) -> dict[str, Any]:
    merged = facts | facts.get(arch, {})
    return {key: fact for key, fact in merged.items() if key != "archs" and key not in ARCHS and fact is not False}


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
