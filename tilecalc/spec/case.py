"""A case. Flags, configs and the Python API all use its keys."""

from collections.abc import Mapping
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, ValidationError, model_validator

from tilecalc import limits
from tilecalc.errors import InputError, Problem, counted, quoted
from tilecalc.files import control_character_in
from tilecalc.spec.chips import BLOCK_BYTES, parse_soc
from tilecalc.spec.dtypes import DTYPES, DType, find_dtype, parse_dtype, promote
from tilecalc.spec.entries import limited_list
from tilecalc.spec.model import InputModel, Parsed, one_of, parse_choice, problems_of
from tilecalc.spec.numbers import parse_integer, parse_size, within
from tilecalc.spec.ops import INPUT_COUNTS, parse_op
from tilecalc.spec.shapes import Shape, broadcast_shape, format_shape, merge_axes, parse_shape
from tilecalc.spec.structs import FieldSpec, FieldType, StructName, StructSpec
from tilecalc.spec.tilings import GivenTiling, parse_tiling, parse_words


class Input(NamedTuple):
    shape: Shape
    dtype: DType | None


def _parse_input(value: object) -> Input:
    if isinstance(value, Input):
        return value
    if isinstance(value, str):
        shape, colon, dtype = value.partition(":")
        return Input(parse_shape(shape), parse_dtype(dtype) if colon else None)
    if isinstance(value, Mapping):
        if "shape" not in value or not set(value) <= {"shape", "dtype"}:
            raise ValueError(f"{quoted(value)} should have the key shape, and may have dtype.")
        return Input(parse_shape(value["shape"]), parse_dtype(value["dtype"]) if "dtype" in value else None)
    return Input(parse_shape(value), None)


def _parse_inputs(value: object) -> tuple[Input, ...]:
    inputs = tuple(map(_parse_input, limited_list(value, limits.MAX_INPUTS, "inputs")))
    if not inputs:
        raise ValueError('the list is empty. Give at least one input, like "32x8:float16".')
    return inputs


# One tile of a dtype, a fixed size, or one bit for each element of the tile.
ScratchBuffer = DType | int | Literal["mask"]


def _parse_scratch_buffer(value: object) -> ScratchBuffer:
    if isinstance(value, str) and value.strip().lower() in ("mask", "bit"):
        return "mask"
    if dtype := find_dtype(value):
        return dtype
    try:
        size = parse_size(value)
    except ValueError:
        hint = "Give each buffer by itself: a dtype, mask, or a size like 8KiB. none must stand alone."
        raise ValueError(f"{quoted(value)} is not a scratch buffer. {hint}") from None
    return within(size, 1, limits.MAX_UB_BYTES)


def _parse_scratch(value: object) -> tuple[ScratchBuffer, ...]:
    entries = limited_list(value, limits.MAX_SCRATCH_BUFFERS, "buffers")
    if len(entries) == 1 and isinstance(entries[0], str) and entries[0].strip().lower() == "none":
        return ()
    return tuple(map(_parse_scratch_buffer, entries))


def parse_ub(value: object) -> int:
    size = parse_size(value)
    if size < BLOCK_BYTES:
        raise ValueError(f"{size} B cannot hold one {BLOCK_BYTES} B block. Give the capacity like 196352 or 192KiB.")
    return within(size, BLOCK_BYTES, limits.MAX_UB_BYTES)


def parse_replay(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return parse_choice(value, ("auto", "on", "off"))


def parse_path(value: object) -> Path:
    if not isinstance(value, str | Path) or not 0 < len(str(value)) <= 4096:
        raise ValueError(f"{quoted(value)} is not a file name.")
    if problem := control_character_in(str(value)):
        raise ValueError(f"{quoted(str(value))} {problem}")
    return Path(value)


def whole_number(lowest: int, highest: int) -> Parsed:
    schema = {"type": "integer", "minimum": lowest, "maximum": highest}
    return Parsed(lambda value: within(parse_integer(value), lowest, highest), schema)


def _parse_reserve(value: object) -> int:
    return within(parse_size(value), 0, limits.MAX_UB_BYTES)


def _parse_tile_multiple(value: object) -> int:
    size = within(parse_size(value), BLOCK_BYTES, limits.MAX_UB_BYTES)
    if size % BLOCK_BYTES:
        raise ValueError(f"{size} B is not whole {BLOCK_BYTES} B blocks. Give a size like 256.")
    return size


def _parse_min_core_bytes(value: object) -> int:
    return within(parse_size(value), 0, limits.MAX_TENSOR_BYTES)


_TEXT = {"type": "string"}
_SIZE = {"type": ["integer", "string"]}
_ShapeKey = Annotated[Shape, Parsed(parse_shape, {"type": ["string", "array", "integer"], "examples": ["32x8"]})]
_DTypeKey = Annotated[DType, Parsed(parse_dtype, {**_TEXT, "examples": list(DTYPES)})]
_KEYS_WITHIN = {"struct": list(StructSpec.model_fields), "fields": list(FieldSpec.model_fields)}
SCHEME_NAMES = (
    "former-tail",
    "coef",
    "big-small",
    "block-factor",
    "block-former",
    "uniform",
    "strided",
    "strided-gather",
)


class Case(InputModel):
    """An operator, a chip, and how to tile it. Raises InputError with every problem at once."""

    shape: _ShapeKey | None = Field(None, description="The shape of the first input.")
    bcast: _ShapeKey | None = Field(
        None, description="The shape of the second input. Either input may be the one that is broadcast."
    )
    inputs: Annotated[tuple[Input, ...], Parsed(_parse_inputs, {"type": ["array", "string"]})] | None = Field(
        None, description="Any number of inputs, each as SHAPE[:DTYPE]. Use it instead of shape and bcast."
    )
    dtype: _DTypeKey = Field(
        DTYPES["float16"], description="The dtype of each input that has no dtype of its own. The default is float16."
    )
    out_dtype: _DTypeKey | None = Field(
        None, description="The dtype of the output. The default is the widest input dtype."
    )
    op: Annotated[str, Parsed(parse_op, {**_TEXT, "examples": list(INPUT_COUNTS)})] = Field(
        "add", description="The op, or custom for any other elementwise op."
    )
    soc: Annotated[str, Parsed(parse_soc, {"type": ["string", "integer"]})] | None = Field(
        None, description="The chip. The default is Ascend910B1."
    )
    platform: Annotated[Path, Parsed(parse_path, _TEXT)] | None = Field(
        None, description="A CANN platform .ini file that describes the chip. Use it instead of soc."
    )
    cores: Annotated[int, whole_number(1, limits.MAX_CORES)] | None = Field(
        None, description="The maximum number of cores to use. The default is all cores of the chip."
    )
    ub: Annotated[int, Parsed(parse_ub, _SIZE)] | None = Field(
        None, description="The size of the UB (Unified Buffer). The default is the chip's size."
    )
    buffer_num: Annotated[int, whole_number(1, limits.MAX_BUFFER_NUM)] = Field(
        2, description="The number of buffers per queue. The default is 2 (double buffering)."
    )
    scratch: (
        Annotated[tuple[ScratchBuffer, ...], Parsed(_parse_scratch, {"type": ["array", "string", "integer"]})] | None
    ) = Field(
        None,
        description="Your kernel's scratch buffers, which replace the automatic cast buffers. Each is a dtype (one "
        "tile of it), mask (one bit per element) or a size. Write none for no buffers.",
    )
    reserve: Annotated[int, Parsed(_parse_reserve, _SIZE)] = Field(
        0, description="UB space to keep free in addition to all buffers, such as the 8KiB that Select uses."
    )
    in_place: bool = Field(False, description="The result reuses the first input's buffer.")
    alias: Annotated[int, whole_number(0, limits.MAX_INPUTS - 1)] | None = Field(
        None, description="The number of the input (the first is 0) that has the same global memory as the output."
    )
    scheme: Annotated[str, one_of("auto", *SCHEME_NAMES)] = Field(
        "auto", description="The tiling struct, together with the kernel loop that reads it. The default is auto."
    )
    recipe: Annotated[str, one_of("best", "guide")] = Field(
        "best", description="How the tiling values are chosen: best (the default) or guide."
    )
    ub_blocks: Annotated[int, whole_number(1, 2**32)] | None = Field(
        None, description="The maximum tile size, in 32 B blocks."
    )
    tile_multiple: Annotated[int, Parsed(_parse_tile_multiple, _SIZE)] | None = Field(
        None, description="Each input's tile must be a multiple of this size, such as the 256 B that Compare needs."
    )
    min_core_bytes: Annotated[int, Parsed(_parse_min_core_bytes, _SIZE)] = Field(
        0, description="The minimum output size per core, for recipe best."
    )
    replay: Annotated[str, Parsed(parse_replay, {"enum": ["auto", "on", "off", True, False]})] = Field(
        "auto",
        description="Whether to run the plan on test data in numpy: on, off or auto. Auto means on for up to "
        "2^22 output elements.",
    )
    tiling: Annotated[GivenTiling, Parsed(parse_tiling, {"type": ["object", "array", "string"]})] | None = Field(
        None,
        description="Your own tiling values, which are verified instead of planned. Give a table of fields, or "
        "all values in field order.",
    )
    tiling_ut: Annotated[tuple[int, ...], Parsed(parse_words, {"type": ["string", "array"]})] | None = Field(
        None, description="Your own tiling values, as the string that a host unit test prints."
    )
    block_dim: Annotated[int, Parsed(parse_integer, {"type": "integer"})] | None = Field(
        None, description="The number of cores that are launched with your values. The default is the value of cores."
    )
    struct: StructSpec | None = Field(None, description="Your struct's name, field names, order and types.")
    struct_name: StructName | None = Field(None, description="The struct's name. It overrides the name in struct.")
    field_type: FieldType | None = Field(
        None, description="The type of all the scheme's fields. It overrides the types in struct."
    )

    def __init__(self, /, **keys: Any) -> None:
        try:
            super().__init__(**keys)
        except ValidationError as error:
            raise InputError(*problems_of(error, list(Case.model_fields), _KEYS_WITHIN)) from None

    @model_validator(mode="after")
    def _keys_agree(self) -> "Case":
        problems = []
        if self.soc and self.platform:
            problems.append(Problem("soc and platform both name the chip. Give one of them."))
        if has_own_values(self) and self.scheme == "auto":
            text = f"values can be checked only against a scheme. Name one of {', '.join(SCHEME_NAMES)}."
            problems.append(Problem(text, ("tiling",)))
        if self.block_dim is not None and not has_own_values(self):
            problems.append(Problem("goes with tiling. To limit the cores of a plan, use cores.", ("block_dim",)))
        if self.struct and self.struct.fields is not None and self.scheme == "auto":
            problems.append(Problem("its fields belong to one scheme. Name the scheme.", ("struct",)))
        try:
            _check_tensors(self)
        except InputError as error:
            problems += error.records
        except ValueError as error:
            problems.append(Problem(str(error)))
        if problems:
            raise InputError(*problems)
        return self


OWN_VALUE_KEYS = ("tiling", "tiling_ut", "block_dim")


def has_own_values(case: Case) -> bool:
    return case.tiling is not None or case.tiling_ut is not None


def without_own_values(case: Case) -> Case:
    return case.model_copy(update=dict.fromkeys(OWN_VALUE_KEYS))


def input_tensors(case: Case) -> list[tuple[Shape, DType]]:
    if case.inputs is not None:
        return [(shape, dtype or case.dtype) for shape, dtype in case.inputs]
    assert case.shape is not None
    if case.bcast is not None:
        return [(case.shape, case.dtype), (case.bcast, case.dtype)]
    return [(case.shape, case.dtype)] * (INPUT_COUNTS[case.op] or 1)


def output_dtype(case: Case, input_dtypes: list[DType]) -> DType:
    if case.out_dtype:
        return case.out_dtype
    widest = input_dtypes[0]
    for dtype in input_dtypes[1:]:
        if dtype.bytes > widest.bytes or (dtype.bytes == widest.bytes and promote(dtype, widest) == dtype):
            widest = dtype
    return widest


def _check_tensors(case: Case) -> None:
    if case.inputs is not None and (case.shape is not None or case.bcast is not None):
        raise ValueError("inputs takes the place of shape and bcast. Give one or the other.")
    if case.inputs is None and case.shape is None:
        raise InputError("is missing. Give shape (like 32x8), or inputs.", key="shape")
    tensors = input_tensors(case)
    wanted = INPUT_COUNTS[case.op]
    if wanted and len(tensors) != wanted:
        raise InputError(
            f"{case.op} takes {counted(wanted, 'input')}, not {len(tensors)}. Op custom takes any.", key="op"
        )
    shapes = [shape for shape, _ in tensors]
    out_shape = broadcast_shape(shapes)
    for shape, dtype in [*tensors, (out_shape, output_dtype(case, [dtype for _, dtype in tensors]))]:
        if max(prod(shape) * dtype.bytes, max(shape, default=0)) > limits.MAX_TENSOR_BYTES:
            raise ValueError(f"a {dtype} tensor of {quoted(format_shape(shape))} is past the limit of 2^62 bytes.")
    if len(out_shape) > limits.MAX_MERGED_RANK and (rank := len(merge_axes(shapes)[0])) > limits.MAX_MERGED_RANK:
        raise ValueError(f"the broadcast has {rank} axes after merging, past the limit of {limits.MAX_MERGED_RANK}.")
    if case.alias is not None:
        if case.alias >= len(tensors):
            raise InputError(f"there is no input {case.alias}. The first is 0.", key="alias")
        (shape, dtype), out_dtype = tensors[case.alias], output_dtype(case, [dtype for _, dtype in tensors])
        if (prod(shape), dtype.bytes) != (prod(out_shape), out_dtype.bytes):
            both = f"{format_shape(shape)}:{dtype}, and the output {format_shape(out_shape)}:{out_dtype}"
            raise InputError(f"input {case.alias} is {both}. They cannot be one tensor.", key="alias")


# Setting the key on the left makes the keys on the right meaningless.
_SUPERSEDES = {
    "shape": ("inputs",),
    "inputs": ("shape", "bcast"),
    "soc": ("platform",),
    "platform": ("soc",),
    "tiling_ut": ("tiling",),
}


def overridden(keys: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Case keys with others laid over them, as a case overrides defaults and flags override files."""
    dropped = {old for key in overrides for old in _SUPERSEDES.get(key, ())}
    return {**{key: value for key, value in keys.items() if key not in dropped}, **overrides}


def given_keys(case: Case) -> dict[str, Any]:
    """The keys that the case was made with, in a form that makes it again."""
    return {key: getattr(case, key) for key in case.model_fields_set}
