"""A case that has a formula in place of an op. Flags, configs and the Python API all use its keys."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError

from tilecalc import limits
from tilecalc.errors import InputError, Problem, quoted
from tilecalc.files import read_text
from tilecalc.spec.axes import TensorFamily, parse_tensor_family
from tilecalc.spec.case import Case, parse_path, parse_replay, parse_ub, whole_number
from tilecalc.spec.chips import parse_soc
from tilecalc.spec.dtypes import DTYPES, DType, parse_dtype
from tilecalc.spec.entries import limited_list
from tilecalc.spec.model import InputModel, Parsed, by_name, problems_of
from tilecalc.spec.numbers import parse_number
from tilecalc.spec.structs import StructName
from tilecalc.spec.tensors import NAME


def _parse_formula(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{quoted(value)} should be text, like 'y = x * sigmoid(x)'.")
    return read_text(parse_path(value[1:])) if value.startswith("@") else value


def _parse_inputs(value: object) -> tuple[TensorFamily, ...]:
    entries = limited_list(value, limits.MAX_INPUTS, "inputs")
    inputs = tuple(each if isinstance(each, TensorFamily) else parse_tensor_family(str(each)) for each in entries)
    if not inputs or not all(each.name for each in inputs):
        raise ValueError("each input of a formula needs its name and its shape, like x=32x8.")
    return inputs


def _parse_result(value: object) -> tuple[str, DType | None]:
    if isinstance(value, tuple):
        return value
    name, colon, dtype = str(value).partition(":")
    if not NAME.fullmatch(name.strip()):
        raise ValueError(
            f"{quoted(value)} should be a name of the formula, like y or y:int8. The formula gives its shape."
        )
    return name.strip(), parse_dtype(dtype) if colon else None


def _parse_results(value: object) -> tuple[tuple[str, DType | None], ...]:
    return tuple(map(_parse_result, limited_list(value, limits.MAX_INPUTS, "results")))


def _parse_attr(value: object) -> float:
    """A bool stays one."""
    word = str(value).strip().lower()
    return word == "true" if word in ("true", "false") else float(parse_number(word))


_TEXTS = {"type": ["array", "string"]}


class FormulaKeys(InputModel):
    """Some of the keys, each valid by itself."""

    formula: Annotated[str, Parsed(_parse_formula, {"type": "string"})] = Field(
        "", description="Assignments that give the results from the inputs, or @FILE. It takes the place of op."
    )
    inputs: Annotated[tuple[TensorFamily, ...], Parsed(_parse_inputs, _TEXTS)] = ()
    attrs: Annotated[dict[str, float], by_name(_parse_attr, "eps=1e-6")] = Field({})
    results: Annotated[tuple[tuple[str, DType | None], ...], Parsed(_parse_results, _TEXTS)] = ()
    dtype: Annotated[DType, Parsed(parse_dtype, {})] = DTYPES["float16"]
    soc: Annotated[str, Parsed(parse_soc, {})] | None = None
    platform: Annotated[Path, Parsed(parse_path, {})] | None = None
    cores: Annotated[int, whole_number(1, limits.MAX_CORES)] | None = None
    ub: Annotated[int, Parsed(parse_ub, {})] | None = None
    replay: Annotated[str, Parsed(parse_replay, {})] = "auto"
    struct_name: StructName | None = None

    def __init__(self, /, **keys: Any) -> None:
        others = [key for key in keys if key in Case.model_fields and key not in FormulaKeys.model_fields]
        if others:
            raise InputError(
                *(Problem(f"does not go with a formula.{_INSTEAD.get(key, '')}", (key,)) for key in others)
            )
        try:
            super().__init__(**keys)
        except ValidationError as error:
            raise InputError(*problems_of(error, list(FormulaKeys.model_fields))) from None


_INSTEAD = {
    **dict.fromkeys(("shape", "bcast"), " Give each input with its name, like x=32x8."),
    "out_dtype": " Give each result with its dtype, like y:int8.",
}
FORMULA_ONLY_KEYS = FormulaKeys.model_fields.keys() - Case.model_fields.keys()


class FormulaCase(FormulaKeys):
    def __init__(self, /, **keys: Any) -> None:
        super().__init__(**keys)
        if not self.inputs:
            raise InputError("is missing. Give each input of the formula, like x=32x8.", key="inputs")
        if self.soc and self.platform:
            raise InputError("soc and platform both name the chip. Give one of them.")


def case_of(keys: Mapping[str, Any]) -> Case | FormulaCase:
    if "formula" in keys:
        return FormulaCase(**keys)
    if stray := [key for key in keys if key in FORMULA_ONLY_KEYS]:
        raise InputError("goes with a formula, or with a config that is checked with --operator.", key=stray[0])
    return Case(**keys)
