"""What an operator's OpDef declares, and what its host is asked and answers."""

from dataclasses import dataclass, field
from typing import Literal

from tilecalc.results.findings import Finding
from tilecalc.spec.type_layouts import TypeLayout

AttributeValue = bool | int | float | str | list[bool] | list[int] | list[float] | list[str] | list[list[int]]
AttributeKind = Literal[
    "bool", "int", "float", "string", "list_bool", "list_int", "list_float", "list_string", "list_list_int"
]

INDEX_DTYPES = ("int32", "int64", "uint32", "uint64")


@dataclass(frozen=True)
class Port:
    """An input or an output. A dynamic one is a list of tensors."""

    name: str
    presence: Literal["required", "optional", "dynamic"] = "required"
    # The host reads this input's values.
    value_dependent: bool = False
    # The kernel itself reports this output's shape, through one more parameter after the outputs.
    shape_from_kernel: bool = False
    # The input whose shape this output has, where there is no shape inference.
    shape_of: str | None = None


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: AttributeKind
    required: bool
    default: AttributeValue | None = None


@dataclass(frozen=True)
class DtypeRow:
    """One supported combination. Dtypes have tilecalc's names, and may be ones that it lacks, such as complex64."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    input_formats: tuple[str, ...]
    output_formats: tuple[str, ...]
    # For each output: the InitValue with which the framework fills it before the kernel starts, or None.
    init_values: tuple[int | float | None, ...] = ()

    def may_hold_indices(self, dtype: str) -> bool:
        """Whole numbers of 32 bits or more, beside a tensor of another dtype."""
        return dtype in INDEX_DTYPES and len({*self.inputs, *self.outputs}) > 1


@dataclass(frozen=True)
class Definition:
    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    attributes: tuple[Attribute, ...]
    rows: tuple[DtypeRow, ...]
    # As in AddConfig, such as "ascend910b".
    socs: tuple[str, ...] = ()
    infers_shapes: bool = False
    # The OpDef's own names for the kernel's file (without its suffix) and entry, or "".
    kernel_file: str = ""
    kernel_entry: str = ""
    # The structs of BEGIN_TILING_DATA_DEF, each with the name under which REGISTER_TILING_DATA_CLASS knows it.
    tiling_classes: tuple[tuple[str, TypeLayout], ...] = ()
    # Those of them, or of the structs in them, that the high-level API declares.
    library_classes: frozenset[str] = frozenset()
    # The words that the host may compare a string attribute with, the likeliest first. Empty if it has no such one.
    string_literals: tuple[str, ...] = ()
    # It is declared for an older chip too, and its host asks which chip it runs on.
    tells_chips_apart: bool = False
    # False where there is no OpDef, and a launch's own tensors and attributes stand for it.
    is_declared: bool = True


@dataclass(frozen=True)
class HostTensor:
    """A tensor as the host sees it."""

    # None for an output whose shape is to be inferred.
    shape: tuple[int, ...] | None
    # The raw values of an input that the host may read. Small inputs should always have them.
    data: bytes | None = None


@dataclass(frozen=True)
class HostAnswer:
    # For each output, the shape of each of its tensors.
    output_shapes: tuple[tuple[tuple[int, ...], ...], ...]
    block_dim: int
    tiling_key: int
    tiling: bytes
    # The whole request, with the system's part if the host added that.
    workspace_bytes: int
    printed: str = ""
    # The C++ name of the struct that the host filled, or "".
    tiling_type: str = ""
    # One bit for each basic block of the user's that shape inference and tiling ran.
    reached: int = field(default=0, repr=False, compare=False)
    # The host logged an error, and yet returned success. That is its fault if the launch then has an error.
    dropped_error: Finding | None = field(default=None, repr=False, compare=False)
    # What SetLocalMemorySize was given, if it was called.
    dynamic_ub_bytes: int | None = None
    warnings: tuple[Finding, ...] = field(default=(), repr=False, compare=False)
    # Three numbers each, for an entry that runs in threads. With no grid, the blocks lie along x.
    threads: tuple[int, ...] = ()
    grid: tuple[int, ...] = ()
