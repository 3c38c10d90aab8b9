"""A launch: the inputs, outputs and attributes with which an operator's source is run on a chip."""

import shlex
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field, ValidationError, model_validator

from tilecalc import limits
from tilecalc.errors import InputError, Problem, quoted
from tilecalc.spec.case import parse_path, parse_ub, whole_number
from tilecalc.spec.chips import Chip, parse_soc
from tilecalc.spec.dtypes import DType, parse_tensor_dtype
from tilecalc.spec.entries import limited_list
from tilecalc.spec.flags import flag_name
from tilecalc.spec.model import Parsed, WithInouts, by_name, problems_of
from tilecalc.spec.numbers import parse_integer
from tilecalc.spec.ops import parse_op
from tilecalc.spec.platform import chip_of
from tilecalc.spec.set_values import parse_settings
from tilecalc.spec.shapes import Shape, format_shape, parse_shape
from tilecalc.spec.tensors import (
    INOUT_MARK,
    NAME,
    Data,
    Number,
    Tensor,
    input_keys,
    parse_data,
    parse_tensor,
    parse_value,
)

DEFAULT_TIMEOUT_SECONDS = 60.0


@dataclass(frozen=True)
class BuildOptions:
    """What the compiler is told beyond the operator's folder."""

    include_dirs: tuple[Path, ...] = ()
    # NAME or NAME=VALUE.
    defines: tuple[str, ...] = ()
    opbase: Path | None = None

    def over(self, stored: "BuildOptions") -> "BuildOptions":
        """Its own folders are searched first, and its own macros replace those of the same name."""
        folders = dict.fromkeys((*self.include_dirs, *stored.include_dirs))
        macros = {each.partition("=")[0]: each for each in (*stored.defines, *self.defines)}
        return BuildOptions(tuple(folders), tuple(macros.values()), self.opbase or stored.opbase)

    def flags(self) -> list[str]:
        words = [*(f"-I{folder}" for folder in self.include_dirs), *(f"-D{define}" for define in self.defines)]
        return words + ["--opbase", str(self.opbase)] * bool(self.opbase)


class FunctionFile(NamedTuple):
    path: Path
    function: str | None

    def __str__(self) -> str:
        return f"{self.path}:{self.function}" if self.function else str(self.path)


def _parse_function(value: object) -> object:
    return value if isinstance(value, FunctionFile) or callable(value) else function_file(value)


def function_file(value: object) -> FunctionFile:
    """Of FILE[:FUNCTION]."""
    path, colon, function = str(parse_path(value)).rpartition(":")
    return (
        FunctionFile(Path(path), function)
        if colon and NAME.fullmatch(function)
        else FunctionFile(parse_path(value), None)
    )


def _parse_tensors(value: object) -> tuple[Tensor, ...]:
    if isinstance(value, Mapping):
        return tuple(parse_tensor(tensor)._replace(name=str(name)) for name, tensor in value.items())
    entries = [value] if isinstance(value, Tensor) else limited_list(value, limits.MAX_LAUNCH_TENSORS, "tensors")
    return tuple(map(parse_tensor, entries))


def attribute_text(value: object) -> str:
    """An attribute as --attr takes it. Its type is known only to the operator's definition."""
    if isinstance(value, list | tuple):
        return f"[{','.join(map(attribute_text, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def real_number(lowest: float, highest: float) -> Parsed:
    def parse(value: object) -> float:
        number = float(parse_value(value))
        if not (isfinite(number) and lowest <= number <= highest):
            raise ValueError(f"{quoted(value)} is not a number from {lowest:g} to {highest:g}.")
        return number

    return Parsed(parse, {"type": "number"})


def _parse_tiling(value: object) -> Path | bytes:
    return bytes(value) if isinstance(value, bytes | bytearray) else parse_path(value)


_TEXT = {"type": "string"}
_ShapeKey = Annotated[Shape, Parsed(parse_shape, _TEXT)]
_TensorsKey = Annotated[tuple[Tensor, ...], Parsed(_parse_tensors, {"type": "array"})]


class Launch(WithInouts):
    """One case for an operator's source. The keys are the flags of `run`. Raises InputError with every problem."""

    shape: _ShapeKey | None = Field(None, description="The shape of every required input that is not given.")
    bcast: _ShapeKey | None = Field(None, description="The second input's shape.")
    dtype: Annotated[DType, Parsed(parse_tensor_dtype, _TEXT)] | None = Field(
        None, description="Picks the dtype row by the first input; by default the first row."
    )
    out_dtype: Annotated[DType, Parsed(parse_tensor_dtype, _TEXT)] | None = Field(
        None, description="Picks the dtype row by the first output."
    )
    row: Annotated[int, whole_number(0, 2**31)] | None = Field(
        None, description="Picks the dtype row by its place in the OpDef's lists, counted from 0."
    )
    inputs: _TensorsKey = Field((), description="[NAME=]SHAPE[:DTYPE] each. A repeated name makes a tensor list.")
    inouts: _TensorsKey = Field((), description="Tensors that the kernel reads and updates, written like inputs.")
    results: _TensorsKey = Field((), description="Outputs that shape inference does not give, written like inputs.")
    attrs: Annotated[dict[str, str], by_name(attribute_text, "epsilon=1e-5")] = Field(
        {}, description="Attributes by name."
    )
    data: Annotated[dict[str, Data], by_name(parse_data, "indices=0..9")] = Field(
        {}, description="Values of tensors by name: LO..HI, a list, a .npy file or an array."
    )
    soc: Annotated[str, Parsed(parse_soc, _TEXT)] | None = Field(
        None, description="The chip. The default is Ascend910B1."
    )
    platform: Annotated[Path, Parsed(parse_path, _TEXT)] | None = Field(
        None, description="A CANN platform .ini file that describes the chip. Use it instead of soc."
    )
    cores: Annotated[int, whole_number(1, limits.MAX_CORES)] | None = Field(
        None, description="The number of cores that the host sees. The default is all cores of the chip."
    )
    ub: Annotated[int, Parsed(parse_ub, _TEXT)] | None = Field(
        None, description="The size of the UB (Unified Buffer). The default is the chip's size."
    )
    launcher: Annotated[FunctionFile | Callable[..., Any], Parsed(_parse_function, _TEXT)] | None = Field(
        None, description="FILE[:FUNCTION], or a function, that gives the block dim and the arguments of a kernel."
    )
    block_dim: Annotated[int, Parsed(parse_integer, {"type": "integer"})] | None = Field(
        None, description="The block dim of a kernel alone."
    )
    tiling: Annotated[Path | bytes, Parsed(_parse_tiling, _TEXT)] | None = Field(
        None, description="The tiling data of a kernel alone: bytes, a file of them, or a plan's JSON report."
    )
    tiling_key: Annotated[int, whole_number(0, 2**64 - 1)] | None = Field(
        None, description="The tiling key of a kernel alone; 0 by default."
    )
    set: Annotated[dict[str, Number], Parsed(parse_settings, {"type": ["object", "array"]})] = Field(
        {}, description="Fields of the tiling data, or block_dim, to change after the host has run."
    )
    golden: Annotated[FunctionFile | Callable[..., Any], Parsed(_parse_function, _TEXT)] | None = Field(
        None, description="FILE[:FUNCTION], or a function, from the inputs and attributes to the outputs."
    )
    no_golden: bool = Field(False, description="Do not use the golden of the operator's folder.")
    op: Annotated[str, Parsed(parse_op, _TEXT)] | None = Field(None, description="One of tilecalc's ops as the golden.")
    rtol: Annotated[float, real_number(0, 1e9)] | None = Field(None, description="The relative tolerance.")
    atol: Annotated[float, real_number(0, 1e38)] | None = Field(None, description="The absolute tolerance.")
    timeout: Annotated[float, real_number(0.01, 86_400)] = Field(
        DEFAULT_TIMEOUT_SECONDS, description="The seconds that one run of the host or the kernel may take."
    )
    auto_sync: bool | None = Field(
        None, description="Whether the compiler orders calls by itself; by default as the operator's build files say."
    )

    def __init__(self, /, **keys: Any) -> None:
        try:
            super().__init__(**keys)
        except ValidationError as error:
            raise InputError(*problems_of(error, list(Launch.model_fields))) from None

    @model_validator(mode="after")
    def _keys_agree(self) -> "Launch":
        problems: list[str | Problem] = []
        if self.soc and self.platform:
            problems.append("soc and platform both name the chip. Give one of them.")
        if self.golden and self.op:
            problems.append("golden and op both say what the right values are. Give one of them.")
        if self.golden and self.no_golden:
            problems.append(Problem("turns the golden off, but one is given. Keep one of the two.", ("no_golden",)))
        if self.op == "custom":
            problems.append(Problem("custom has no values to compare with. Leave it out, or give a golden.", ("op",)))
        if self.bcast is not None and self.shape is None:
            problems.append(Problem("goes with shape, which is the first input's.", ("bcast",)))
        if problems:
            raise InputError(*problems)
        return self

    def with_inouts(self, names: Collection[str | None]) -> "Launch":
        """The inputs of these names are in-outs."""
        inputs = tuple(
            each._replace(is_inout=True) if each.name and each.name in names else each for each in self.inputs
        )
        return self if inputs == self.inputs else self.model_copy(update={"inputs": inputs})

    def chip(self) -> Chip:
        """The chip, with `cores` and `ub` in place of its own."""
        return chip_of(self.soc, self.platform, self.cores, self.ub)

    def to_keys(self) -> dict[str, Any]:
        """The keys that differ from their defaults, as JSON values that make this launch again."""
        keys: dict[str, Any] = {}
        for key, value in self:
            if value == Launch.model_fields[key].default or callable(value) or isinstance(value, bytes):
                continue
            if key in ("shape", "bcast"):
                keys[key] = list(value)
            elif key == "inputs":
                keys |= input_keys(value)
            elif key == "results":
                keys[key] = list(map(str, value))
            elif key == "set":
                keys[key] = dict(value)
            elif isinstance(value, dict):
                keys[key] = {name: str(entry) for name, entry in value.items()}
            else:
                keys[key] = value if isinstance(value, int | float) else str(value)
        return keys

    def flags(self) -> list[str]:
        words = []
        for key, value in self.to_keys().items():
            if key == "auto_sync":
                words.append("--auto-sync" if value else "--no-auto-sync")
            elif value is True:
                words.append(flag_name(key))
            elif key in ("inputs", "inouts", "results", "attrs", "data", "set"):
                entries = [f"{name}={text}" for name, text in value.items()] if isinstance(value, dict) else value
                for entry in entries:
                    is_marked = key == "inputs" and entry.startswith(INOUT_MARK)
                    words += ["--inout", entry.removeprefix(INOUT_MARK)] if is_marked else [flag_name(key), entry]
            else:
                words += [flag_name(key), format_shape(tuple(value)) if isinstance(value, list) else str(value)]
        return words

    def command(self, path: Path, options: BuildOptions | None = None) -> str:
        """The shell command that runs this launch."""
        return shlex.join(["tilecalc", "run", str(path), *self.flags(), *(options.flags() if options else [])])
