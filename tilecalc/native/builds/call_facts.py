"""The rules of the modelled calls, as both runtimes take them."""

from functools import cache
from pathlib import Path

from tilecalc.native.builds.cache import digest, remembered
from tilecalc.rules import calls
from tilecalc.rules.target import Target


@cache
def call_facts(target: Target) -> dict[str, dict[str, str]]:
    """The words under each key of each call. They are kept in the build cache: parsing TOML would slow every run."""

    def read() -> object:
        return {
            name: calls.fact_words(facts) for family in target.call_families for name, facts in family.calls.items()
        }

    sources = [*calls.table_files(), Path(calls.__file__)]
    facts: dict[str, dict[str, str]] = remembered(digest(target.name, *map(Path.read_bytes, sources)), read)
    return facts
