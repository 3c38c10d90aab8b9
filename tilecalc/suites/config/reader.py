"""A config file, read whole and found usable before any of its cases runs."""

from collections.abc import Iterator
from itertools import islice
from math import prod
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError, Problem, quoted, suggestion
from tilecalc.files import SWEEP_SETTINGS_FILE, control_character_in, read_bytes, read_document
from tilecalc.limits import MAX_CASES
from tilecalc.results.check import Place
from tilecalc.results.findings import FORMAT_VERSION
from tilecalc.spec.case import Case, overridden
from tilecalc.spec.formula_case import FormulaCase
from tilecalc.suites.config.dialect import Dialect, beside
from tilecalc.suites.config.entry import MAX_PROBLEMS, Entry, case_keys_of, read_entry
from tilecalc.suites.config.keys import TOP_LEVEL_KEYS, EntryKeys, SharedKeys
from tilecalc.suites.config.lines import case_lines
from tilecalc.suites.headers import Headers
from tilecalc.suites.jobs import CheckOptions, Job, NotACaseFile, too_many_cases

# Of one run. The others are made again when their turn comes.
_KEPT_CASES = 20_000


class Config:
    """Raises InputError with all of the file's problems. Only its first cases are kept, since a matrix may be huge."""

    def __init__(self, path: Path, settings: CheckOptions, headers: Headers, room_for_cases: int) -> None:
        self._folder, self._settings, self._headers = path.parent, settings, headers
        self._entries: list[tuple[Place, str, Entry, Path | None]] = []
        self._first_cases: list[Any] = []
        self._kept = max(_KEPT_CASES - (MAX_CASES - room_for_cases), 0)
        dialect = self._dialect = settings.dialect
        document = _document(path)
        _require_operator(path, document.get("operator"), dialect)
        defaults, tables = document.get("defaults", {}), document.get("cases")
        problems = [Problem(text).at(path) for text in islice(_top_level_problems(document), MAX_PROBLEMS)]
        defaults = defaults if isinstance(defaults, dict) else {}
        tables = tables if isinstance(tables, list) else []
        self.size = self.case_count = _count_cases(defaults, tables, settings.flags, room_for_cases, dialect)
        if self.case_count > room_for_cases:
            raise too_many_cases(path)

        base, base_problems = read_entry(defaults, Entry({}), SharedKeys, dialect)
        base_problems += dialect.problems(case_keys_of(defaults, dialect))
        problems += [problem.at(path, "defaults") for problem in base_problems]
        lines = case_lines(read_bytes(path).decode("utf-8-sig", "replace"), path.suffix.lower() == ".json", len(tables))
        for number, (table, line) in enumerate(zip(tables, lines, strict=True), 1):
            problems += self._add(table, number, Place(str(path), line), base, sound=not base_problems)
            if len(problems) > MAX_PROBLEMS:
                raise InputError(*problems[:MAX_PROBLEMS], f"{path}: stopped after {MAX_PROBLEMS} problems.")
        if problems:
            raise InputError(*problems)

    def jobs(self) -> Iterator[Job]:
        kept = iter(self._first_cases)
        for place, name, entry, header in self._entries:
            for suffix, keys in entry.combinations(self._folder):
                yield Job(
                    place, name + suffix, next(kept, None) or self._case(keys), entry.expect, entry.ignore, header
                )

    def _case(self, keys: dict[str, Any]) -> Any:
        supplied = self._settings.subject.supplied_keys
        return self._dialect.case({key: value for key, value in keys.items() if key not in supplied}, self._folder)

    def _add(self, table: object, number: int, place: Place, base: Entry, sound: bool) -> list[Problem]:
        if not isinstance(table, dict):
            return [Problem(f"should be a table of keys, not {quoted(table)}.").at(place, f"case {number}")]
        name = table.get("name")
        name, title = (name, f"case {quoted(name)}") if isinstance(name, str) and name else (f"case {number}",) * 2
        entry, problems = read_entry(table, base, EntryKeys, self._dialect)
        flags = self._settings.flags
        # Where a default or an axis is unusable, whole cases would only repeat that or report keys as missing.
        sound = sound and not any(problem.key[:1] == ("matrix",) for problem in problems)
        if not sound or flags:
            own_keys = case_keys_of(table, self._dialect)
            kept = overridden(own_keys, flags).keys() - flags.keys() if sound else ()
            problems += self._dialect.problems({key: value for key, value in own_keys.items() if key not in kept})
        entry = entry.with_keys(flags, {}) if flags else entry
        if sound:
            problems += self._case_problems(entry)
        header = None
        if isinstance(written := table.get("header"), str) and not self._dialect.operator:
            header = beside(self._folder, written)
            if any(len(values) > 1 for values in entry.values.values()):
                text = "a matrix makes several cases, and a header holds one. Give each its own case."
                problems.append(Problem(text, ("header",)))
            elif problem := control_character_in(written) or self._headers.claim(header, f"{title} ({place})"):
                problems.append(Problem(f"{quoted(written)} {problem}", ("header",)))
        self._entries.append((place, name, entry, header))
        return [problem.at(place, title) for problem in problems]

    def _admit(self, case: Any) -> None:
        if not isinstance(case, FormulaCase):
            self._settings.subject.admit(case)
        elif self._settings.subject.supplied_keys:
            raise InputError("is planned by tilecalc, so it does not go with a host command.", key="formula")
        else:
            from tilecalc.formula.planning.report import admitted

            admitted(case)

    def _case_problems(self, entry: Entry) -> list[Problem]:
        """Each problem once, with the first combination of the matrix that has it."""
        suffixes: dict[Problem, str] = {}
        for suffix, keys in entry.combinations(self._folder):
            try:
                self._admit(case := self._case(keys))
                if len(self._first_cases) < self._kept:
                    self._first_cases.append(case)
            except InputError as error:
                for problem in error.records:
                    suffixes.setdefault(problem, suffix)
                if len(suffixes) > MAX_PROBLEMS:
                    break
        return [each._replace(text=f"{each.text} This is at {at}.") if at else each for each, at in suffixes.items()]


def _document(path: Path) -> dict[str, Any]:
    document = read_document(path)
    if not isinstance(document, dict):
        raise NotACaseFile(path, 'Not a config: a config is a table, like {"cases": [{"shape": "32x8"}]}.')
    if "format_version" in document and "ok" in document:
        raise NotACaseFile(path, "Not a config, but a report. To check a report's case, put it under cases.")
    if path.name == SWEEP_SETTINGS_FILE and not has_tables_of_cases(document):
        raise NotACaseFile(path, "Not a config, but the settings of an operator's sweep.")
    # A misspelt `cases` must not make a config look like some other file.
    if not any(_looks_like_cases(key, value) for key, value in document.items()):
        if document and not document.keys().isdisjoint(("shape", "inputs")):
            raise InputError(f"{path}: the keys of a case belong under cases. In TOML, put [[cases]] above them.")
        raise NotACaseFile(path, "Not a config: it has no cases.")
    version = document.get("format_version", FORMAT_VERSION)
    if isinstance(version, bool) or version != FORMAT_VERSION:
        is_later = isinstance(version, int) and version > FORMAT_VERSION
        fix = "Upgrade tilecalc." if is_later else f"Write the number {FORMAT_VERSION}, or leave the key out."
        raise InputError(f"{path}: format_version: is {quoted(version)}, and this tilecalc reads version 1. {fix}")
    return document


def _require_operator(path: Path, named: object, dialect: Dialect) -> None:
    """Without their operator, the cases would be planned by tilecalc's own recipe, and pass."""
    if named is not None and named != dialect.operator:
        fix = f"not for {dialect.operator}." if dialect.operator else "so give its folder with --operator."
        raise NotACaseFile(path, f"Its cases are for the operator {quoted(named)}, {fix}")


def has_tables_of_cases(document: dict[str, Any]) -> bool:
    """Tells a config from the settings of a sweep, in which `cases` is a number."""
    return any(isinstance(value, list | dict) and _looks_like_cases(key, value) for key, value in document.items())


def _looks_like_cases(key: str, value: object) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    has_shape = isinstance(first, dict) and not first.keys().isdisjoint(("shape", "inputs", "matrix"))
    return (has_shape and key not in ("forms", "kernels")) or key.strip().lower() in ("cases", "case", "defaults")


def _top_level_problems(document: dict[str, Any]) -> Iterator[str]:
    for key in document:
        if key not in TOP_LEVEL_KEYS:
            is_case_key = key in Case.model_fields or key in EntryKeys.model_fields
            hint = " It belongs in defaults or in a case." if is_case_key else suggestion(key, TOP_LEVEL_KEYS)
            yield f"{quoted(key)}: unknown key.{hint}"
    if not isinstance(defaults := document.get("defaults", {}), dict):
        yield f"defaults: should be a table, not {quoted(defaults)}."
    if not isinstance(tables := document.get("cases", []), list):
        yield f"cases: should be a list, not {quoted(tables)}. In TOML, start each case with [[cases]]."
    elif not tables:
        yield "cases: there are none, so there is nothing to check."


def _count_cases(
    defaults: dict[str, Any], tables: list[Any], flags: dict[str, Any], enough: int, dialect: Dialect
) -> int:
    """How many cases the tables stand for, without making any. Stops once past `enough`."""
    base, flagged = _axis_lengths(defaults, dialect), dict.fromkeys(flags, 1)
    count = 0
    for table in tables:
        lengths = overridden(base, _axis_lengths(table, dialect)) if isinstance(table, dict) else base
        count += prod((overridden(lengths, flagged) if flags else lengths).values())
        if count > enough:
            break
    return count


def _axis_lengths(table: dict[str, Any], dialect: Dialect) -> dict[str, int]:
    axes = case_keys_of(matrix, dialect) if isinstance(matrix := table.get("matrix"), dict) else {}
    lengths = {key: len(values) for key, values in axes.items() if isinstance(values, list) and values}
    return dict.fromkeys(case_keys_of(table, dialect), 1) | lengths
