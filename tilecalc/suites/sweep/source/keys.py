"""What a sweep of an operator is told: its flags, over the tilecalc.toml in the operator's folder."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError, model_validator

from tilecalc import limits
from tilecalc.errors import InputError, quoted, suggestion
from tilecalc.native.source.settings import Settings, settings_of
from tilecalc.results.codes import CODES
from tilecalc.results.findings import Finding
from tilecalc.spec.axes import DIMENSION_NAME, SIZE_LETTERS, Axes, Dim, TensorFamily, parse_axes, parse_tensor_family
from tilecalc.spec.case import whole_number
from tilecalc.spec.dtypes import DType
from tilecalc.spec.entries import as_list, named_entries
from tilecalc.spec.launch import BuildOptions, Launch, attribute_text, real_number
from tilecalc.spec.model import InputModel, Parsed, WithInouts, one_of, parse_choice, problems_of
from tilecalc.spec.numbers import parse_integer, within
from tilecalc.spec.shapes import parse_shape
from tilecalc.spec.tensors import split_list

DEFAULT_BUDGET_SECONDS = 8.0
# Keys that every case's launch takes as they are.
_LAUNCH_KEYS = (
    *("dtype", "out_dtype", "soc", "platform", "cores", "ub"),
    *("launcher", "golden", "no_golden", "op", "rtol", "atol", "timeout", "auto_sync"),
)
_TABLES = ("attrs", "data", "dims")
_MOST_ATTRIBUTE_COMBINATIONS = 1000
_RANGE = re.compile(r"([^./]+?)(?:\.\.([^./]*))?(?:/([^./]+))?")


def _once_each(value: object, example: str) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for name, entry in named_entries(value, example):
        if table.setdefault(name, entry) != entry:
            raise ValueError(f"{name} is given twice.")
    return table


def _parse_axes(value: object) -> Axes:
    return parse_axes(value) if isinstance(value, str) else parse_shape(value)


def _parse_tensors(value: object) -> tuple[TensorFamily, ...]:
    texts = [f"{name}={each}" for name, each in value.items()] if isinstance(value, Mapping) else as_list(value)
    return tuple(parse_tensor_family(str(text)) for text in texts)


def _parse_attrs(value: object) -> dict[str, tuple[str, ...]]:
    """A name that is repeated has several values."""
    table: dict[str, tuple[str, ...]] = {}
    combinations = 1
    for name, entry in named_entries(value, "epsilon=1e-5"):
        table[name] = tuple(dict.fromkeys((*table.get(name, ()), attribute_text(entry))))
    for values in table.values():
        combinations *= len(values)
    if combinations > _MOST_ATTRIBUTE_COMBINATIONS:
        raise ValueError(f"{combinations:,} combinations are past the limit of {_MOST_ATTRIBUTE_COMBINATIONS:,}.")
    return table


def _parse_range(name: str, value: object) -> range:
    if not DIMENSION_NAME.fullmatch(name):
        raise ValueError(f"{quoted(name)} is not a dimension's name. Use capital letters other than X.")
    if not (match := _RANGE.fullmatch(str(value).strip())):
        raise ValueError(f"{quoted(value)} is not a range. Write LO..HI or LO..HI/STEP, like {name}=8..8192/8.")
    lowest = within(parse_integer(match[1]), 0, limits.MAX_TENSOR_BYTES)
    last = {None: match[1], "": limits.MAX_TENSOR_BYTES - 1}.get(match[2], match[2])
    highest = within(parse_integer(last), lowest, limits.MAX_TENSOR_BYTES)
    return range(lowest, highest + 1, within(parse_integer(match[3] or 1), 1, limits.MAX_TENSOR_BYTES))


def _parse_dims(value: object) -> dict[str, range]:
    return {name: _parse_range(name, text) for name, text in _once_each(value, "N=8..8192/8").items()}


class Accepted(InputModel):
    """A finding that the user knows of. It is listed, and fails nothing."""

    code: Annotated[str, Parsed(lambda value: parse_choice(value, tuple(map(str, CODES))), {})]
    # The end of the source file's path.
    file: str | None = None
    line: int | None = None
    reason: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_code(cls, value: object) -> object:
        return {"code": value} if isinstance(value, str) else value

    def covers(self, finding: Finding) -> bool:
        parts = Path(self.file or "").parts
        is_in_file = not parts or Path(finding.file or "").absolute().parts[-len(parts) :] == parts
        return finding.code == self.code and is_in_file and self.line in (None, finding.line)


def _require_plain_names(shapes: list[Axes], ranged: Mapping[str, range]) -> None:
    dims = [axis for axes in shapes for axis in axes if isinstance(axis, Dim)]
    for dim in dims:
        if dim.name in SIZE_LETTERS and Dim(dim.name) not in dims and dim.name not in ranged:
            raise InputError(
                f"{dim} follows the dimension {dim.name}, which no other axis has. Write a number in full, or give "
                f"{dim.name} a range.",
                key="dims",
            )


def _parse_texts(value: object) -> dict[str, str]:
    return {name: attribute_text(entry) for name, entry in _once_each(value, "axis=1").items()}


class FormKeys(WithInouts):
    """One of several forms, each with its own values and ranges."""

    shape: Annotated[Axes, Parsed(_parse_axes, {})] | None = None
    bcast: Annotated[Axes, Parsed(_parse_axes, {})] | None = None
    inputs: Annotated[tuple[TensorFamily, ...], Parsed(_parse_tensors, {})] = ()
    inouts: Annotated[tuple[TensorFamily, ...], Parsed(_parse_tensors, {})] = ()
    results: Annotated[tuple[TensorFamily, ...], Parsed(_parse_tensors, {})] = ()
    attrs: Annotated[dict[str, str], Parsed(_parse_texts, {})] = Field({})
    data: Annotated[dict[str, str], Parsed(_parse_texts, {})] = Field({})
    dims: Annotated[dict[str, range], Parsed(_parse_dims, {})] = Field({})

    @model_validator(mode="after")
    def _names_are_plain(self) -> "FormKeys":
        _require_plain_names(
            [self.shape or (), self.bcast or (), *(each.axes for each in (*self.inputs, *self.results))], self.dims
        )
        return self


class SweepKeys(WithInouts):
    shape: Annotated[Axes, Parsed(_parse_axes, {})] | None = None
    bcast: Annotated[Axes, Parsed(_parse_axes, {})] | None = None
    inputs: Annotated[tuple[TensorFamily, ...], Parsed(_parse_tensors, {})] = ()
    inouts: Annotated[tuple[TensorFamily, ...], Parsed(_parse_tensors, {})] = ()
    results: Annotated[tuple[TensorFamily, ...], Parsed(_parse_tensors, {})] = ()
    attrs: Annotated[dict[str, tuple[str, ...]], Parsed(_parse_attrs, {})] = Field({})
    data: Annotated[dict[str, Any], Parsed(lambda value: _once_each(value, "indices=0..9"), {})] = Field({})
    dims: Annotated[dict[str, range], Parsed(_parse_dims, {})] = Field({})
    forms: tuple[FormKeys, ...] = ()
    pattern: Annotated[str, one_of("same", "row", "column", "any")] = "same"
    max_elements: Annotated[int, whole_number(1, 2**48)] = 2**31 - 1
    cases: Annotated[int, whole_number(1, limits.MAX_CASES)] | None = None
    seed: Annotated[int, whole_number(-(2**63), 2**64)] = 0
    budget: Annotated[float, real_number(0.1, 86_400)] = DEFAULT_BUDGET_SECONDS
    strict: bool = False
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    opbase: Path | None = None
    # Where `dtype` names several. One alone is a key of the launch.
    dtypes: Annotated[tuple[DType, ...], Parsed(tuple, {})] = ()
    accept: tuple[Accepted, ...] = ()
    # Checked by Launch.
    launch: dict[str, Any] = Field({})

    @model_validator(mode="after")
    def _keys_agree(self) -> "SweepKeys":
        if self.pattern != "same" and (self.shape is not None or self.bcast is not None or self.names):
            raise InputError("chooses the shapes by itself. Leave it out, or give no shapes.", key="pattern")
        if self.bcast is not None and self.shape is None:
            raise InputError("goes with shape, which is the first input's.", key="bcast")
        if self.forms and (self.templates or self.pattern != "same"):
            raise InputError("gives the shapes by itself. Move the other shapes into a form.", key="forms")
        _require_plain_names(self.templates, self.dims)
        return self

    @property
    def templates(self) -> list[Axes]:
        shapes = [axes for axes in (self.shape, self.bcast) if axes is not None]
        return [*shapes, *(tensor.axes for tensor in (*self.inputs, *self.results))]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(axis.name for axes in self.templates for axis in axes if isinstance(axis, Dim)))

    @property
    def limits_work(self) -> bool:
        """Whether the user has said how long cases may take."""
        return "budget" in self.model_fields_set or "timeout" in self.launch

    @property
    def build_options(self) -> BuildOptions:
        return BuildOptions(self.include_dirs, self.defines, self.opbase)


def parsed_keys(keys: Mapping[str, Any]) -> SweepKeys:
    launch = {key: value for key, value in keys.items() if key in _LAUNCH_KEYS}
    own = {key: value for key, value in keys.items() if key not in launch}
    for key in own.keys() & {"launch", "dtypes"}:
        raise InputError(f"unknown key.{suggestion(key, _LAUNCH_KEYS)}", key=key)
    if "dtype" in launch:
        named = launch.pop("dtype")
        words = split_list(named) if isinstance(named, str) else as_list(named)
        dtypes = [*dict.fromkeys(Launch(dtype=each).dtype for each in words or [named])]
        own |= {"dtypes": dtypes} if dtypes[1:] else {}
        launch |= {} if dtypes[1:] else {"dtype": words[0]}
    Launch(**launch)
    try:
        return SweepKeys(**own, launch=launch)
    except ValidationError as error:
        known = [key for key in (*SweepKeys.model_fields, *_LAUNCH_KEYS) if key not in ("launch", "dtypes")]
        raise InputError(
            *problems_of(error, known, {"accept": list(Accepted.model_fields), "forms": list(FormKeys.model_fields)})
        ) from None


def keys_for(operator: Path, flags: Mapping[str, Any], entry: str = "") -> SweepKeys:
    """A flag replaces the file's key. In attrs, data and dims it replaces only the names that it gives."""
    given, settings = parsed_keys(flags), settings_of(operator, entry)
    if not settings.keys:
        return given
    from tilecalc.suites.config.reader import has_tables_of_cases

    if has_tables_of_cases({**settings.keys}):
        # A config for `check` may have this name too.
        return given
    stored = _stored_keys(settings)
    kept = {key: getattr(stored, key) for key in stored.model_fields_set - given.model_fields_set}
    kept["inputs"] = _inputs(stored, given)
    if "dtype" in flags:
        kept.pop("dtypes", None)
    if "pattern" in flags:
        kept = {key: value for key, value in kept.items() if key not in ("shape", "bcast")}
    if given.templates:
        kept.pop("pattern", None)
    if given.templates or "pattern" in flags:
        kept.pop("forms", None)
    kept |= {key: getattr(stored, key) | getattr(given, key) for key in _TABLES}
    kept |= vars(given.build_options.over(stored.build_options))
    replaced = ("soc", "platform") if {"soc", "platform"} & flags.keys() else ()
    replaced_too = (*replaced, *["dtype"] * ("dtype" in flags), *(("op", "no_golden") if "golden" in flags else ()))
    launch = {key: value for key, value in stored.launch.items() if key not in replaced_too} | given.launch
    return given.model_copy(update=kept | {"launch": launch})


def _inputs(stored: SweepKeys, given: SweepKeys) -> tuple[TensorFamily, ...]:
    """`inputs` and `inouts` are one list, of which a flag replaces its own part, and the tensors that it names."""
    kinds, names = {each.is_inout for each in given.inputs}, {each.name for each in given.inputs if each.name}
    inouts = {each.name for each in stored.inputs if each.is_inout and each.name}
    own = (each._replace(is_inout=True) if each.name in inouts else each for each in given.inputs)
    return (*(each for each in stored.inputs if each.is_inout not in kinds and each.name not in names), *own)


def _stored_keys(settings: Settings) -> SweepKeys:
    # The operator reads the golden itself, since `run` and `check` use it too.
    folder, document = settings.path.parent, {key: value for key, value in settings.keys.items() if key != "golden"}
    if launcher := settings.function("launcher"):
        document["launcher"] = launcher
    for key in ("platform", "opbase"):
        if isinstance(document.get(key), str):
            document[key] = folder / document[key]
    try:
        keys = parsed_keys(document)
    except InputError as error:
        raise InputError(*(problem.at(settings.path) for problem in error.records)) from None
    data = {
        name: str(folder / values) if isinstance(values, str) and values.lower().endswith(".npy") else values
        for name, values in keys.data.items()
    }
    return keys.model_copy(update={"data": data, "include_dirs": tuple(folder / each for each in keys.include_dirs)})
