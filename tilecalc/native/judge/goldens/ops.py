"""tilecalc's own ops as goldens."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tilecalc.errors import InputError, counted
from tilecalc.native.judge.goldens.results import flat_output
from tilecalc.native.launch.arrays import Array, widened
from tilecalc.native.launch.binding import Operand
from tilecalc.spec.ops import INPUT_COUNTS
from tilecalc.spec.shapes import broadcast_shape


def _divide(dividend: Array, divisor: Array) -> Array:
    if dividend.dtype.kind in "iu" and divisor.dtype.kind in "iu":
        # Towards zero, as in C.
        return np.asarray((dividend - np.fmod(dividend, divisor)) // divisor)
    return np.asarray(dividend / divisor)


_OPS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": lambda first, second: first ^ second if first.dtype == second.dtype == bool else first - second,
    "mul": np.multiply,
    "div": _divide,
    "max": np.maximum,
    "min": np.minimum,
    "abs": np.abs,
    "relu": lambda values: np.maximum(values, 0),
    "exp": np.exp,
    "sqrt": np.sqrt,
    "cast": np.asarray,
}


def admit_op(op: str, inputs: Sequence[Operand], outputs: Sequence[Operand]) -> None:
    wanted = INPUT_COUNTS[op] or 0
    if (len(inputs), len(outputs)) != (wanted, 1):
        has = f"{counted(len(inputs), 'input')} and {counted(len(outputs), 'output')}"
        raise InputError(f"{op} has {counted(wanted, 'input')} and 1 output, but this case has {has}.", key="op")
    try:
        broadcast_shape([operand.shape for operand in inputs])
    except ValueError as error:
        raise InputError(str(error), key="op") from None


def op_values(op: str, output: Operand, inputs: Mapping[str, Array]) -> list[Array | None]:
    with np.errstate(all="ignore"):
        return [flat_output(np.asarray(_OPS[op](*map(widened, inputs.values()))), output, key="op")]
