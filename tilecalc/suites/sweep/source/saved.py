"""What a sweep took an operator's shapes to be, as the keys of a tilecalc.toml."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError
from tilecalc.files import read_text, read_toml, replace_file
from tilecalc.native.source.settings import kernels_in, settings_file
from tilecalc.spec.axes import Dim
from tilecalc.spec.launch import FunctionFile, Launch
from tilecalc.spec.shapes import format_shape
from tilecalc.spec.tensors import input_keys
from tilecalc.suites.sweep.source.forms import ANY_LENGTH, Form
from tilecalc.suites.sweep.source.keys import SweepKeys

_SHAPE_KEYS = ("shape", "bcast", "inputs", "inouts", "results", "pattern", "forms")


def settings_to_save(forms: Sequence[Form], keys: SweepKeys) -> dict[str, Any]:
    given = {
        **_function_keys(keys),
        "dtype": [str(each) for each in keys.dtypes] or (keys.launch.get("launcher") and keys.launch.get("dtype")),
        "attrs": [f"{name}={text}" for name, texts in keys.attrs.items() for text in texts],
        # A file's path would have to lead from the operator's folder.
        "data": [f"{name}={text}" for name, text in keys.data.items() if not str(text).lower().endswith(".npy")],
    }
    return {**{key: entries for key, entries in given.items() if entries}, "forms": list(map(_table, forms))}


def _function_keys(keys: SweepKeys) -> dict[str, FunctionFile]:
    """A kernel's shapes are of no use without them."""
    launch = Launch(**keys.launch)
    functions = {"launcher": launch.launcher, "golden": launch.launcher and launch.golden}
    return {key: each for key, each in functions.items() if isinstance(each, FunctionFile)}


def _table(form: Form) -> dict[str, Any]:
    shapes = {
        key: format_shape(axes) for key, axes in (("shape", form.shape), ("bcast", form.bcast)) if axes is not None
    }
    plain = {axis.name for axes in form.shapes for axis in axes if isinstance(axis, Dim) and axis == Dim(axis.name)}
    ranges = zip(form.names, form.ranges, strict=True)
    lists = {
        **input_keys(form.inputs),
        "results": list(map(str, form.results)),
        "attrs": list(map("=".join, form.attrs)),
        "data": list(map("=".join, form.data)),
        "dims": [f"{name}={_range_text(each)}" for name, each in ranges if each != ANY_LENGTH or name not in plain],
    }
    return shapes | {key: entries for key, entries in lists.items() if entries}


def _range_text(allowed: range) -> str:
    last = allowed[-1] if allowed.stop < ANY_LENGTH.stop else ""
    return f"{allowed.start}..{last}{f'/{allowed.step}' if allowed.step > 1 else ''}"


def save_settings(operator: Path, settings: Mapping[str, Any]) -> Path:
    """What the file already has stays, with its comments."""
    import tomli_w

    from tilecalc.suites.config.reader import has_tables_of_cases

    path = settings_file(operator)
    if operator.is_file() and kernels_in(path.parent)[1:]:
        raise InputError(f"{path} was not changed: its folder has several kernels. Give each a table by hand.")
    stored, text = (read_toml(path), read_text(path)) if path.exists() else ({}, "")
    if has_tables_of_cases(stored) or any(key in stored for key in _SHAPE_KEYS):
        raise InputError(f"{path} already gives shapes, so it was not changed. To save others, remove them.")
    new = {key: entries for key, entries in settings.items() if key != "forms" and key not in stored}
    for key, each in new.items():
        if isinstance(each, FunctionFile):
            new[key] = str(each._replace(path=Path(os.path.relpath(each.path, path.parent))))
    forms = (f"[[forms]]\n{tomli_w.dumps(table)}" for table in settings["forms"])
    # Keys go before the file's own tables, and tables after its keys.
    parts = (part.strip("\r\n") for part in (tomli_w.dumps(new), text, *forms))
    replace_file(path, ("\n\n".join(filter(None, parts)) + "\n").encode())
    return path
