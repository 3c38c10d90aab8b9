"""tilecalc's own ops as goldens."""

from collections.abc import Mapping, Sequence

from tilecalc.errors import InputError, counted
from tilecalc.formula.language.in_numpy import op_value
from tilecalc.native.judge.goldens.results import flat_output
from tilecalc.native.launch.arrays import Array, widened
from tilecalc.native.launch.binding import Operand
from tilecalc.spec.ops import INPUT_COUNTS
from tilecalc.spec.shapes import broadcast_shape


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
    return [flat_output(op_value(op, list(map(widened, inputs.values()))), output, key="op")]
