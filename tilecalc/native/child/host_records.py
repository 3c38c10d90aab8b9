"""What the host program is asked, and what it answers. runtime/host/protocol.h is made from this file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from tilecalc.native.child.wire import Bits, Unsigned

Question = Literal["describe", "tile", "dtypes"]
Stage = Literal[
    "static initialisation",
    "OpDef",
    "earlier call",
    "shape inference",
    "dtype inference",
    "TilingParse function",
    "tiling function",
]
# For a misuse of the API or an exception, the failure's text says what happened.
FailureKind = Literal[
    "memory", "division", "abort", "trap", "exit", "endless", "exception", "misuse", "no-memory", "not-modelled"
]
Presence = Literal["required", "optional", "dynamic"]
AttributeKind = Literal["bool", "int", "float", "string", "list_bool", "list_int", "list_float", "list_list_int"]


class Packed(NamedTuple):
    """An attribute's value as the host reads it. A list of lists has only rows."""

    data: bytes
    # None unless it is a list.
    length: int | None = None
    rows: "tuple[Packed, ...]" = ()


class HostOperand(NamedTuple):
    # The toolkit's codes.
    dtype: int
    format: int
    # None for an output whose shape is to be inferred, and for the empty place of an input that is left out.
    shape: tuple[int, ...] | None
    values: bytes | None


class HostCase(NamedTuple):
    # The tensors of each port.
    inputs: Sequence[Sequence[HostOperand]] = ()
    outputs: Sequence[Sequence[HostOperand]] = ()
    attributes: Sequence[Packed] = ()


class HostRequest(NamedTuple):
    question: Question
    library: Path
    op_type: str
    # In nominal seconds, which are the same on every machine.
    most_work: float
    cpu_seconds: float
    # The sections and keys of a platform file.
    platform: Mapping[str, Mapping[str, str]]
    asked: HostCase = HostCase()
    # These are tiled first, in the same process.
    earlier: Sequence[HostCase] = ()
    # Fills the tiling's buffer, the stack and new heap blocks.
    has_junk: bool = False


class Choices(NamedTuple):
    """How a port declares its dtypes, or its formats."""

    per_row: tuple[int, ...]
    # Each of these combines with every row.
    any_of: tuple[int, ...]
    # The input whose choice it shares, or "".
    follows: str


class DeclaredPort(NamedTuple):
    """A chip's own configuration may declare only a part of it again."""

    name: str
    presence: Presence | None
    dtypes: Choices | None
    formats: Choices | None
    shape_of: str | None
    value_dependent: bool
    shape_from_kernel: bool
    init_values: tuple[float, ...]


class DeclaredAttribute(NamedTuple):
    name: str
    kind: AttributeKind | None
    is_optional: bool
    default_value: Packed | None


class DeclaredPorts(NamedTuple):
    # "" for those of the OpDef itself.
    soc: str
    inputs: tuple[DeclaredPort, ...]
    outputs: tuple[DeclaredPort, ...]
    settings: Mapping[str, str]


class TilingMember(NamedTuple):
    """A class of BEGIN_TILING_DATA_DEF under its registered name, or a field of one."""

    name: str
    # numpy's letter, or s for a class.
    kind: str
    size_bytes: int
    # 0 unless it is an array.
    length: int
    offset_bytes: int
    class_name: str
    class_file: str
    members: "tuple[TilingMember, ...]"


class Description(NamedTuple):
    ports: DeclaredPorts
    configs: tuple[DeclaredPorts, ...]
    attributes: tuple[DeclaredAttribute, ...]
    # The inputs whose values the host reads.
    read_inputs: tuple[int, ...]
    infers_shapes: bool
    infers_dtypes: bool
    has_tiling: bool
    tiling_classes: tuple[TilingMember, ...]


class Tiling(NamedTuple):
    block_dim: int
    key: Unsigned
    data: bytes
    # The C++ name of the struct that the host filled, or "".
    type_name: str
    workspace_bytes: tuple[Unsigned, ...]
    # None unless the host declares it.
    dynamic_ub_bytes: int | None


class LoggedError(NamedTuple):
    file: str
    line: int
    text: str


class Failure(NamedTuple):
    kind: FailureKind
    text: str
    # Addresses in the library's file, innermost first.
    frames: tuple[int, ...]


class HostReply(NamedTuple):
    # How far the host got.
    stage: Stage
    # In nominal seconds.
    work: float = 0
    failure: Failure | None = None
    # The stage returned a failure. The first error logged is the cause, and the others come from its callers.
    is_refused: bool = False
    errors: tuple[LoggedError, ...] = ()
    # Its reads past a plain array.
    overruns: tuple[LoggedError, ...] = ()
    load_error: str = ""
    # The library has every function that it names.
    is_complete: bool = False
    # None if the library has no such OpDef.
    description: Description | None = None
    # Of all the outputs' tensors. None for one that is unknown, and there is then no tiling.
    shapes: tuple[tuple[int, ...] | None, ...] = ()
    dtypes: tuple[int, ...] = ()
    tiling: Tiling | None = None
    # The basic blocks that ran after the OpDef. See child/blocks.h.
    reached: Bits = Bits(0)


MESSAGES = (HostRequest, HostReply)
