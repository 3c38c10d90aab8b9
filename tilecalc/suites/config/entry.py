"""One table of a config: its keys laid over the defaults, its matrix, and the cases that it stands for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tilecalc.errors import InputError, Problem, quoted, suggestion
from tilecalc.spec.case import overridden
from tilecalc.spec.model import problems_of
from tilecalc.spec.platform import read_platform
from tilecalc.suites.config.dialect import Dialect, LaunchDialect, beside
from tilecalc.suites.config.keys import CaseKeys, EntryKeys, Expect, SharedKeys

MAX_PROBLEMS = 200
_HOMES = dict.fromkeys([*Dialect.keys, *EntryKeys.model_fields], "a case") | dict.fromkeys(
    Expect.model_fields, "expect"
)
_LAUNCH_HOMES = dict.fromkeys(LaunchDialect.keys - Dialect.keys, "a config that is checked with --operator")
_LONGEST_LABEL = 60


@dataclass(frozen=True, slots=True)
class Entry:
    # For each case key, its one value or the matrix's values.
    values: dict[str, list[Any]]
    matrix_keys: tuple[str, ...] = ()
    expect: Expect | None = None
    ignore: frozenset[str] = frozenset()

    def with_keys(self, keys: dict[str, Any], matrix: dict[str, list[Any]]) -> "Entry":
        """A key replaces whatever it overrides, a whole axis of the matrix included."""
        values = overridden(self.values, {key: [value] for key, value in keys.items()} | matrix)
        matrix_keys = [key for key in self.matrix_keys if key in values and key not in keys and key not in matrix]
        return Entry(values, (*matrix_keys, *matrix), self.expect, self.ignore)

    def combinations(self, folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each case's keys, after the suffix that tells it from the others. The last axis varies fastest."""
        fixed = {key: values[0] for key, values in self.values.items()}
        for combination in product(*(self.values[key] for key in self.matrix_keys)):
            chosen = dict(zip(self.matrix_keys, combination, strict=True))
            suffix = ",".join(f"{key}={_label(value)}" for key, value in chosen.items())
            keys = fixed | chosen
            if isinstance(platform := keys.get("platform"), str) and platform:
                keys["platform"] = beside(folder, platform)
            yield suffix and f"[{suffix}]", keys


def _label(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value[:_LONGEST_LABEL] if isinstance(value, str) else quoted(value).replace(" ", "").replace("'", "")


def parsed_flags(keys: dict[str, Any]) -> dict[str, Any]:
    """Flags read once, so that a bad one is reported as itself and not as a fault of every case."""
    if not keys:
        return {}
    if "soc" in keys and "platform" in keys:
        raise InputError("--soc and --platform both name the chip. Give one of them.")
    parsed = CaseKeys(**keys)
    if parsed.platform:
        read_platform(parsed.platform)
    return {key: getattr(parsed, key) for key in keys}


def case_keys_of(table: dict[str, Any], dialect: Dialect) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key in dialect.keys}


def read_entry(
    table: dict[str, Any], base: Entry, model: type[SharedKeys], dialect: Dialect
) -> tuple[Entry, list[Problem]]:
    """The table laid over `base`, and the problems of all but its plain case keys."""
    keys = case_keys_of(table, dialect)
    if len(keys) == len(table):
        return base.with_keys(keys, {}), []
    others = dict(islice(((key, value) for key, value in table.items() if key not in keys), MAX_PROBLEMS))
    problems = []
    if isinstance(expect := others.get("expect"), dict):
        others["expect"] = dict(islice(expect.items(), MAX_PROBLEMS))
    try:
        own = model(**others)
    except ValidationError as error:
        problems = problems_of(error, [*dialect.keys, *_HOMES], homes=_HOMES | _LAUNCH_HOMES)
        own = model()
    matrix = others.get("matrix")
    matrix = matrix if isinstance(matrix, dict) else {}
    entry = base
    if matrix_problems := list(islice(_matrix_problems(matrix, keys, dialect), MAX_PROBLEMS)):
        problems += matrix_problems
    else:
        entry = base.with_keys(keys, matrix)
    if "expect" in own.model_fields_set:
        given = {key: getattr(own.expect, key) for key in own.expect.model_fields_set}
        entry = replace(entry, expect=base.expect.model_copy(update=given) if base.expect else own.expect)
    if "ignore" in own.model_fields_set:
        entry = replace(entry, ignore=own.ignore)
    return entry, problems


def _matrix_problems(matrix: dict[str, Any], keys: dict[str, Any], dialect: Dialect) -> Iterator[Problem]:
    for key, values in matrix.items():
        if key not in dialect.keys:
            yield Problem(f"{quoted(key)} is not a case key.{suggestion(key, dialect.keys)}", ("matrix",))
        elif key in keys:
            yield Problem(f"the same table also sets {key}. Remove one of them.", ("matrix", key))
        elif not isinstance(values, list) or not values:
            yield Problem(f"should be a list of one or more values, not {quoted(values)}.", ("matrix", key))
        else:
            yield from (problem.under("matrix") for value in values for problem in dialect.problems({key: value}))
