"""A case as a file gives it, before it is matched to an operator's definition."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from tilecalc.native.source.type_codes import TOOLKIT_DTYPES
from tilecalc.spec.dtypes import DType, parse_tensor_dtype
from tilecalc.spec.shapes import Shape
from tilecalc.spec.tensors import DataList, DataRange
from tilecalc.suites.csv.cells import Unusable
from tilecalc.suites.discovery import OperatorSource

Source = Literal["ttk", "cann-bench"] | OperatorSource


class WrittenTensor(NamedTuple):
    shape: Shape
    # None where the file does not say, or tilecalc lacks it.
    dtype: DType | None
    values: DataList | DataRange | None = None


class KernelCall(NamedTuple):
    """In the order of the OpDef. A port has no tensor if it is left out, and several if it is a list."""

    op: str
    inputs: Sequence[Sequence[WrittenTensor]]
    outputs: Sequence[Sequence[WrittenTensor]]
    # The values of a constant input may be among them.
    attrs: Mapping[str, Any]
    # The file gives one row of tensors, and does not say where a list ends.
    are_inputs_flat: bool = False
    are_outputs_flat: bool = False
    are_attrs_in_order: bool = False
    # Of the first input, if the file names it.
    format: str = ""


class Argument(NamedTuple):
    """`absent` is a null pointer. `value` is a number, a text, a list of them or a DataRange; None if unknown."""

    name: str
    kind: Literal["tensor", "tensors", "value", "absent"]
    tensors: Sequence[WrittenTensor] = ()
    value: Any = None
    # None where the file does not say.
    is_output: bool | None = None


class ApiCall(NamedTuple):
    """A call of an aclnn function, or of a PyTorch one. Its parameters need not be the kernel's."""

    op: str
    arguments: Sequence[Argument]


class WrittenCase(NamedTuple):
    line: int
    name: str
    call: KernelCall | ApiCall | Unusable
    # The chips that it is meant for, as the file spells them; "" for all.
    socs: str = ""


def known_dtype(name: object) -> DType | None:
    try:
        return parse_tensor_dtype(str(name).lower().removeprefix("acl_"))
    except ValueError:
        return None


def type_code(name: object) -> int | None:
    """The value of an attribute that names a dtype."""
    dtype = known_dtype(name)
    return TOOLKIT_DTYPES[dtype.name].code if dtype and dtype.name in TOOLKIT_DTYPES else None


def known_shape(axes: object) -> Shape | None:
    """None if an axis is unknown or dynamic."""
    is_shape = isinstance(axes, list) and all(type(axis) is int and axis >= 0 for axis in axes)
    return tuple(axes) if is_shape and isinstance(axes, list) else None


def value_range(lowest: Any, highest: Any) -> DataList | DataRange | None:
    """None unless both are finite numbers."""
    try:
        bounds = sorted(each if isinstance(each, int) else float(each) for each in (lowest, highest))
    except (TypeError, ValueError):
        return None
    if not all(abs(each) < 1e300 for each in bounds):
        return None
    return DataList((+bounds[0],)) if bounds[0] == bounds[1] else DataRange(+bounds[0], +bounds[1])


def expects_failure() -> Unusable:
    return Unusable("expects a failure", "The test expects this case to be refused.")


def not_in_the_text(what: str) -> Unusable:
    return Unusable("not in the text", f"The file does not give {what} as plain numbers.")
