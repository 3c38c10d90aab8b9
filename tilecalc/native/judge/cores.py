"""The check for any other operator: its result must not change, beyond rounding, with the number of cores."""

from functools import partial
from math import sqrt

import numpy as np

from tilecalc.errors import counted
from tilecalc.native.judge.randomness import is_random
from tilecalc.native.launch.arrays import (
    Tolerance,
    bits,
    epsilon,
    is_inexact,
    number_text,
    typical_magnitude,
)
from tilecalc.native.launch.binding import Binding, Operand
from tilecalc.native.launch.inputs import Style
from tilecalc.native.run.trial import RunTrial, Trial, attempted
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.spec.chips import Chip
from tilecalc.spec.shapes import format_shape
from tilecalc.threads import ahead

POSITIVE = Style(signed=False)
_TELLING_TOLERANCE = 0.05
_ADVICE = (
    "One of the two is wrong; a golden shows which. Check that every input has the core's offset, and that no value "
    "is carried from one share or row into the next."
)


def check_cores(trial: Trial, run: RunTrial, probe: RunTrial) -> tuple[list[Finding] | None, str]:
    """The findings, or None if the comparison could not be made; and a sentence on it."""
    other, obstacle = _on_other_cores(trial, run)
    if other is None:
        return None, obstacle
    counts = f"{counted(trial.chip.cores, 'core')} and on {other.chip.cores:,}"
    if (other.block_dim, other.tiling) == (trial.block_dim, trial.tiling):
        return [], f"The host gives one tiling on {counts}, so comparing the results shows little."
    findings = []
    compared = [output for output in trial.outputs if not _may_hold_positions(trial, output)]
    for output in (each for each in trial.outputs if each.port.shape_from_kernel):
        shape, other_shape = trial.reported_shape(output), other.reported_shape(output)
        if not (shape and other_shape):
            return (
                None,
                f"The kernel reports no shape for {output.name}, so the results on other cores are not compared.",
            )
        if shape != other_shape:
            message = (
                f"The kernel reports the shape {format_shape(shape)} for {output.name}, but "
                f"{format_shape(other_shape)} with --cores {other.chip.cores}."
            )
            return [
                Finding(Code.WRONG_VALUE, message, _ADVICE, operand=output.name)
            ], f"The results on {counts} differ."
    if not compared:
        return None, "The outputs are whole numbers made from floats, where ties may change with the number of cores."
    loosest = 0.0
    for output in compared:
        ours, theirs = trial.values(output), other.values(output)
        if output.port.shape_from_kernel:
            ours, theirs = ours[: trial.length(output)], theirs[: trial.length(output)]
            # Their order may be free, as that of unique values is.
            if np.array_equal(np.sort(bits(ours)), np.sort(bits(theirs))):
                continue
        tolerance = _rounding(trial, output)
        loosest = max(loosest, 0 if np.array_equal(bits(ours), bits(theirs)) else tolerance.relative)
        # Where a sum overflows depends on its order.
        found = trial.mismatches(output, theirs, tolerance, "both")
        if found.count and is_random(other, output, found.count, run, probe):
            return None, f"{output.name} looks random, so it may change with the number of cores."
        if found.count:
            at = found.start
            message = (
                f"{output.name}[{at}] is {number_text(ours, at)}, but {number_text(theirs, at)} with "
                f"--cores {other.chip.cores}."
            )
            findings.append(trial.value_finding(Code.WRONG_VALUE, output, found, message, _ADVICE))
    outcome = "differ" if findings else "are equal, apart from rounding"
    if not findings and loosest > _TELLING_TOLERANCE:
        outcome = f"differ by no more than a long sum may round ({loosest:.0%}), which shows little"
    return findings, f"The results on {counts} {outcome}."


def _other_counts(chip: Chip, block_dim: int) -> list[int]:
    used = min(block_dim, chip.cores)
    return [count for count in dict.fromkeys((1, used // 2, 2)) if count not in (0, chip.cores)][:2]


def started_on_other_cores(binding: Binding, chip: Chip, block_dim: int, style: Style, run: RunTrial) -> RunTrial:
    """Starts the trial that `check_cores` will ask for first. What it gives stands for `run`."""
    first = (binding, chip.model_copy(update={"cores": _other_counts(chip, block_dim)[0]}), style)
    started = ahead(partial(run, *first))
    return lambda *asked: started() if asked[0] is binding and asked[1:] == first[1:] else run(*asked)


def _on_other_cores(trial: Trial, run: RunTrial) -> tuple[Trial | None, str]:
    obstacle = ""
    for cores in _other_counts(trial.chip, trial.block_dim):
        failure = f"They could not be compared with those on fewer cores: with --cores {cores}"
        other = attempted(run, trial.binding, trial.chip.model_copy(update={"cores": cores}), trial.inputs.style)
        if other is None:
            obstacle = obstacle or f"{failure} the operator does not run."
            continue
        if other.is_sound and (other.outputs, other.untouched_outputs) == (trial.outputs, trial.untouched_outputs):
            return other, ""
        obstacle = obstacle or f"{failure} the run ends in {other.trouble or 'other shapes'}."
    return None, obstacle


def _may_hold_positions(trial: Trial, output: Operand) -> bool:
    from_floats = any(is_inexact(operand.dtype) for operand in trial.binding.inputs)
    return from_floats and not is_inexact(output.dtype)


def _rounding(trial: Trial, output: Operand) -> Tolerance:
    """How far two orders of summing may lie apart."""
    if not is_inexact(output.dtype):
        return Tolerance(0, 0)
    operands = (*trial.binding.inputs, output)
    magnitude = typical_magnitude(trial.values(output))
    reduced = max(operand.size for operand in operands) / max(output.size, 1)
    # The inputs are near 1, so a running sum's size tells how many terms it has.
    terms = max(reduced, 2 * magnitude)
    longest_axis = max(size for operand in operands for size in (1, *operand.shape))
    relative = max(epsilon(operand.dtype) for operand in operands) * (8 + terms + sqrt(longest_axis))
    return Tolerance(relative, relative * max(magnitude, reduced > 1))
