"""Finds the golden of an operator's folder, and the function in a golden's file."""

import inspect
import symtable
from collections.abc import Callable, Iterable, Mapping
from importlib.util import decode_source
from pathlib import Path
from typing import Any, NamedTuple

from tilecalc.errors import InputError, Problem
from tilecalc.native.judge.goldens.results import GoldenError, GoldenOfAnother, GoldenUnfit
from tilecalc.native.judge.goldens.running import golden_code
from tilecalc.native.launch.user_code import no_such_function
from tilecalc.native.source.files import definitions_in, plain_name, same_name
from tilecalc.native.source.folder import OperatorFolder
from tilecalc.native.source.settings import Settings, kernels_in
from tilecalc.spec.launch import FunctionFile

_KITS_PLACE = "tests/assets/golden.py"
_PLACES = ("golden.py", _KITS_PLACE)
_TABLES = ("__spec__", "__golden__")


class Formula(NamedTuple):
    function: Callable[..., Any]
    # It is listed for the vendor's test kit, and is called as that would.
    is_for_kit: bool = False
    # The kit's table, by an output's dtype.
    tolerances: Mapping[str, Any] = {}
    # The kit would not compare it element by element.
    has_own_comparison: bool = False
    # The kit would change the inputs first, so that they agree with each other.
    has_own_inputs: bool = False


def folder_golden(settings: Settings) -> tuple[FunctionFile | None, bool]:
    """And whether the user has named it, in tilecalc.toml."""
    folder, named = settings.path.parent, settings.keys.get("golden", True)
    if isinstance(named, str) and named.strip():
        return settings.function("golden"), True
    if not isinstance(named, bool):
        raise InputError(Problem('should be a file, like "golden.py", or false.', ("golden",)).at(settings.path))
    found = (FunctionFile(folder / place, None) for place in _PLACES if named and (folder / place).is_file())
    return next(found, None), False


def is_in_kits_place(path: Path) -> bool:
    return path.match(_KITS_PLACE)


def require_meant_for(folder: OperatorFolder, path: Path) -> None:
    """Some files of this name are scripts that write test data. Nobody has asked us to run those."""
    operator = folder.name
    with golden_code(path):
        text = decode_source(path.read_bytes())
        names = symtable.symtable(text, str(path), "exec").get_identifiers()
    others = kernels_in(folder.settings.path.parent) if folder.layout == "kernel" else definitions_in(folder.path)
    if plain_name(operator) not in plain_name(text) and len(others) > 1:
        # A kernel's table in tilecalc.toml may name the file.
        has_owner = folder.layout == "kernel" or any(plain_name(str(each)) in plain_name(text) for each in others)
        reason = f"the folder has several operators, and {path} does not name this one. --golden uses it."
        raise (GoldenOfAnother if has_owner else GoldenUnfit)(reason)
    if not ({*_TABLES} & {*names} or _own_function(names, operator)):
        raise GoldenUnfit(f"{path} has no function golden. Name another with --golden {path}:FUNCTION.")


def formula_in(names: Mapping[str, Any], file: FunctionFile, operator: str) -> Formula:
    """`names` are those that the file has defined."""
    table = names.get("__golden__")
    kernels = table.get("kernel") if isinstance(table, dict) else None
    is_for_kit = any(isinstance(names.get(each), dict) for each in _TABLES)
    name = file.function or ("golden" if callable(names.get("golden")) else None)
    spec = _listed(names.get("__spec__"), operator)
    spec = names.get(spec) if isinstance(spec, str) else spec
    function = names.get(name) if name else _spec_function(spec)
    if not (name or function):
        name = _listed(kernels, operator) or _own_function(names, operator) or "golden"
        function = name if callable(name) else names.get(name)
    if not callable(function):
        raise GoldenError(no_such_function(file.path, str(name), names))
    tolerances = getattr(spec, "tolerance", None)
    has_own_comparison = any(getattr(spec, hook, None) for hook in ("compare", "pre_compare"))
    makers = names.get("__input__")
    maker = _listed(makers.get("kernel"), operator) if isinstance(makers, dict) else None
    has_own_inputs = bool(maker or getattr(spec, "customize_inputs", None))
    limits = tolerances if isinstance(tolerances, dict) else {}
    return Formula(function, is_for_kit, limits, has_own_comparison, has_own_inputs)


def _own_function(names: Iterable[str], operator: str) -> str | None:
    meant = ("golden", f"{operator}_golden", operator)
    return next((name for each in meant for name in names if same_name(name, each) and name.islower()), None)


def _listed(table: object, operator: str) -> Any:
    """The other entries are for the aclnn and PyTorch interfaces, which take other arguments."""
    entries = {str(name): entry for name, entry in table.items()} if isinstance(table, dict) else {}
    own = [entry for name, entry in entries.items() if same_name(name, operator)]
    others = [entry for name, entry in entries.items() if not name.startswith("aclnn") and "." not in name]
    return next(iter(own or others), None)


def _spec_function(spec: Any) -> Any:
    function = inspect.getattr_static(spec, "golden", None)
    is_method = inspect.isfunction(function) and function.__code__.co_varnames[:1] == ("self",)
    return getattr(object.__new__(spec) if is_method and inspect.isclass(spec) else spec, "golden", None)
