"""The keys of a config's cases. They describe a tiling to prove, or a launch of an operator's source."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError, Problem
from tilecalc.spec.case import Case
from tilecalc.spec.formula_case import FORMULA_ONLY_KEYS, FormulaKeys, case_of
from tilecalc.spec.launch import Launch
from tilecalc.suites.config.keys import CaseKeys

# Flags for these replace a file's entries one by one.
TABLE_KEYS = ("attrs", "data")
# Launch has these for a kernel alone. An operator's host chooses them.
_FROM_THE_HOST = ("block_dim", "tiling", "tiling_key")


def beside(folder: Path, written: str) -> Path:
    """A path in a config. Either slash separates, so that one config serves Windows and CI."""
    return folder / written.replace("\\", "/")


def _has_names(inputs: object) -> bool:
    return any(isinstance(each, str) and "=" in each for each in (inputs if isinstance(inputs, list) else [inputs]))


class Dialect:
    """Cases of tilecalc's own model of a kernel."""

    keys = frozenset(Case.model_fields) | FORMULA_ONLY_KEYS
    # The OpDef's name, where the cases are run on an operator's source.
    operator: str | None = None

    def problems(self, keys: dict[str, Any]) -> list[Problem]:
        """What is wrong with some case keys, whatever the others may be."""
        try:
            if keys:
                self._check(keys)
        except InputError as error:
            return list(error.records)
        return []

    def _check(self, keys: dict[str, Any]) -> None:
        # Only a formula's inputs have names. Its file is looked for with the whole case.
        own = {
            key: keys[key] for key in keys if key in FORMULA_ONLY_KEYS or (key == "inputs" and _has_names(keys[key]))
        }
        FormulaKeys(**{key: value for key, value in own.items() if not str(value).startswith("@")})
        CaseKeys(**{key: value for key, value in keys.items() if key not in own})

    def case(self, keys: dict[str, Any], folder: Path) -> Any:
        if isinstance(formula := keys.get("formula"), str) and formula.startswith("@"):
            keys = {**keys, "formula": f"@{beside(folder, formula[1:])}"}
        return case_of(keys)


class LaunchDialect(Dialect):
    """Keys that only describe a modelled kernel are not read, so that a config of plans serves an operator too."""

    keys = Dialect.keys | frozenset(Launch.model_fields)

    def __init__(self, operator: str, tables: Mapping[str, Mapping[str, Any]]) -> None:
        self.operator, self._tables = operator, tables

    def _check(self, keys: dict[str, Any]) -> None:
        self.case({"shape": 1, **keys}, Path())

    def case(self, keys: dict[str, Any], folder: Path) -> Launch:
        if isinstance(keys.get("golden"), str):
            raise InputError("runs Python code, so it is named only on the command line.", key="golden")
        own = {key: value for key, value in keys.items() if key in Launch.model_fields and key not in _FROM_THE_HOST}
        if own.get("op") == "custom" or "golden" in own:
            own.pop("op", None)
        if isinstance(data := own.get("data"), dict):
            own["data"] = {
                name: beside(folder, each) if isinstance(each, str) and each.lower().endswith(".npy") else each
                for name, each in data.items()
            }
        launch = Launch(**own)
        return launch.model_copy(update={key: {**getattr(launch, key), **table} for key, table in self._tables.items()})
