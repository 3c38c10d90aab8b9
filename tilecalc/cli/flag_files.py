"""A case from flags, where --struct and --tiling may name files."""

from pathlib import Path
from typing import Any

from tilecalc.cli.options import flag_keys
from tilecalc.errors import InputError
from tilecalc.files import read_bytes, read_document, read_json
from tilecalc.model.planning.one_scheme import layout_of
from tilecalc.model.schemes import SCHEMES
from tilecalc.spec.case import Case, overridden
from tilecalc.spec.dtypes import find_dtype
from tilecalc.spec.stored_plan import stored_plan


def keys_from_flags(flags: dict[str, Any]) -> dict[str, Any]:
    """The case keys that the user gave as flags, with the file of --struct read."""
    keys = flag_keys(flags)
    if "struct" in keys:
        keys["struct"] = _read_struct(Path(keys["struct"]))
    return keys


def keys_without_shapes(flags: dict[str, Any]) -> dict[str, Any]:
    """For the commands whose shapes come later, where --input may be just a dtype."""
    keys = keys_from_flags(flags)
    if "inputs" in keys:
        # A Case needs shapes, and a scalar broadcasts with any that are given.
        keys["inputs"] = [f"scalar:{each}" if find_dtype(each) else each for each in keys["inputs"]]
    return keys


def _read_struct(path: Path) -> object:
    document = read_document(path)
    # The table may stand alone, or under the key that it has in a config.
    table = document["struct"] if isinstance(document, dict) and set(document) == {"struct"} else document
    if table is None or table == {}:
        raise InputError(
            f"{path} describes no struct. Give its name, type or fields there, or drop the flag.", key="struct"
        )
    return table


def case_from_flags(flags: dict[str, Any]) -> Case:
    keys = keys_from_flags(flags)
    path = Path(keys.get("tiling", ""))
    if path.suffix.lower() == ".json":
        return Case(**_keys_with_json(keys, path))
    if path.suffix.lower() == ".bin":
        case = Case(**{**keys, "tiling": {}})
        return Case(**{**keys, "tiling": layout_of(case, SCHEMES[case.scheme]).unpack(read_bytes(path))})
    return Case(**keys)


def _keys_with_json(keys: dict[str, Any], path: Path) -> dict[str, Any]:
    document = read_json(path)
    if (plan := stored_plan(document, path)) is None:
        if not isinstance(document, dict | list):
            raise InputError(f"{path} holds neither a table of fields, a list of values nor a report.", key="tiling")
        return {**keys, "tiling": document}
    stored = plan.keys
    if any(key in keys for key in ("shape", "inputs")):
        # The flags describe a case of their own, and the report only says what its values mean.
        stored = {key: stored[key] for key in ("scheme", "struct", "field_type", "block_dim") if key in stored}
    elif "dtype" in keys:
        stored.pop("out_dtype", None)
    return {**overridden(stored, keys), "tiling": plan.tiling}
