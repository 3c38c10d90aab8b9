"""The rules of the modelled calls, as both runtimes take them."""

import json
from functools import cache
from pathlib import Path

from tilecalc.native.builds.cache import digest, made_once
from tilecalc.rules import calls
from tilecalc.rules.target import Target


@cache
def call_facts(target: Target) -> dict[str, dict[str, str]]:
    """The words under each key of each call. They are kept in the build cache: parsing TOML would slow every run."""

    def write(path: Path) -> None:
        tables = [item for family in target.call_families for item in family.calls.items()]
        path.write_text(json.dumps({name: calls.fact_words(facts) for name, facts in tables}))

    sources = [*sorted(target.call_tables.glob("*.toml")), Path(calls.__file__)]
    kept = made_once("source", digest(*map(Path.read_bytes, sources)), "calls.json", write)
    facts: dict[str, dict[str, str]] = json.loads(kept.read_bytes())
    return facts
