"""The keys of a config's cases. They describe a tiling to prove, or a launch of an operator's source."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError, Problem
from tilecalc.spec.case import Case
from tilecalc.spec.formula_case import FORMULA_ONLY_KEYS, FormulaKeys, case_of
from tilecalc.spec.launch import FunctionFile, Launch
from tilecalc.spec.tensors import Tensor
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

    def __init__(
        self,
        operator: str,
        tables: Mapping[str, Mapping[str, Any]],
        inouts: Sequence[Tensor] = (),
        inout_names: Collection[str] = (),
    ) -> None:
        """`inouts` replace a case's tensors of their names. Its inputs with `inout_names` are in-outs too."""
        self.operator, self._tables, self._inouts, self._inout_names = operator, tables, inouts, inout_names

    def _check(self, keys: dict[str, Any]) -> None:
        self.case({"shape": 1, **keys}, Path())

    def case(self, keys: dict[str, Any], folder: Path) -> Launch:
        for key in ("golden", "launcher"):
            # Flags come parsed.
            if key in keys and not isinstance(keys[key], FunctionFile):
                raise InputError("runs Python code, so it is named only on the command line.", key=key)
        own = {key: value for key, value in keys.items() if key in Launch.model_fields and key not in _FROM_THE_HOST}
        if own.get("op") == "custom" or "golden" in own:
            own.pop("op", None)
        if isinstance(data := own.get("data"), dict):
            own["data"] = {
                name: beside(folder, each) if isinstance(each, str) and each.lower().endswith(".npy") else each
                for name, each in data.items()
            }
        launch = Launch(**own).with_inouts(self._inout_names)
        if names := {each.name for each in self._inouts}:
            inputs = (*(each for each in launch.inputs if not each.name or each.name not in names), *self._inouts)
            launch = launch.model_copy(update={"inputs": inputs})
        return launch.model_copy(update={key: {**getattr(launch, key), **table} for key, table in self._tables.items()})
