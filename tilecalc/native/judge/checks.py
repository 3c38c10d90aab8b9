"""The checks on values that need one trial only: against junk, and against a golden."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tilecalc.native.launch.arrays import (
    Array,
    Tolerance,
    is_inexact,
    number_text,
    pieces,
    typical_magnitude,
    usual_tolerance,
    widened,
)
from tilecalc.native.launch.binding import Operand
from tilecalc.native.launch.inputs import is_suspect
from tilecalc.native.run.trial import Trial
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.spec.launch import Launch


def check_defined(trial: Trial) -> Iterator[Finding]:
    for output in trial.outputs:
        if (found := trial.undefined(output)).count:
            yield trial.value_finding(
                Code.UNDEFINED_VALUE,
                output,
                found,
                f"{output.name}[{found.start}:{found.stop}] depends on memory that was never loaded or computed.",
                "Check each load and each call that leads to this store: it must cover as many elements as the "
                "store, and a sum must leave out the padding. Every variable and sum, also one by atomic add, must "
                f"start from a value that you set. If the caller fills the output first, add --data {output.name}=0.",
            )


class GoldenOutcome(NamedTuple):
    findings: list[Finding]
    sentence: str
    # The golden is NaN or infinite everywhere, so nothing was compared.
    is_void: bool


def check_golden(trial: Trial, wanted: Sequence[Array | None], source: str, launch: Launch) -> GoldenOutcome:
    # Our values may lie outside the operator's domain, where a kernel may give anything.
    is_made_up = any(operand.data is None for operand in trial.binding.inputs)
    pairs = [(output, values) for output, values in zip(trial.outputs, wanted, strict=True) if values is not None]
    findings, tolerances, left_out = [], [], 0
    for output, values in pairs:
        relative = usual_tolerance(output.dtype) if launch.rtol is None else launch.rtol
        absolute = (relative and relative * typical_magnitude(values)) if launch.atol is None else launch.atol
        tolerances.append(f"rtol {relative:.3g}, atol {absolute:.2g}" if relative or absolute else "exactly")
        left_out += _count_not_finite(values) if is_made_up and is_inexact(output.dtype) else 0
        found = trial.mismatches(output, values, Tolerance(relative, absolute), "wanted" if is_made_up else "")
        if found.count:
            at = found.start
            message = (
                f"{output.name}[{at}] is {number_text(trial.values(output), at)}, but {source} gives "
                f"{number_text(values, at)}{_inputs_at(trial, output, at)}."
            )
            findings.append(trial.value_finding(Code.WRONG_VALUE, output, found, message, _advice(trial)))
    sentence = f"{'Differ from' if findings else 'Agree with'} {source} ({'; '.join(dict.fromkeys(tolerances))})."
    if unchecked := [output.name for output, values in zip(trial.outputs, wanted, strict=True) if values is None]:
        sentence += f" It leaves out {', '.join(unchecked)}."
    if left_out:
        sentence += f" {left_out:,} elements are left out, where made-up inputs give NaN or infinity."
    return GoldenOutcome(findings, sentence, 0 < left_out == sum(values.size for _, values in pairs))


def _count_not_finite(values: Array) -> int:
    return sum(int(np.count_nonzero(~np.isfinite(widened(values[piece])))) for piece in pieces(values.size))


def _inputs_at(trial: Trial, output: Operand, position: int) -> str:
    inputs = trial.binding.inputs
    if not 0 < len(inputs) <= 4 or any(operand.shape != output.shape for operand in inputs):
        return ""
    values = (f"{each.name} is {number_text(trial.input_values(each).reshape(-1), position)}" for each in inputs)
    return f"; there {', '.join(values)}"


def _advice(trial: Trial) -> str:
    advice = "A small difference comes from limited precision: compute in float32, or set --rtol and --atol."
    made_up = [each.port.name for each in trial.binding.inputs if is_suspect(each) and not is_inexact(each.dtype)]
    name = made_up[-1] if made_up else "NAME"
    return f"{advice} If an input is outside the operator's range, set it with --data {name}=LO..HI."
