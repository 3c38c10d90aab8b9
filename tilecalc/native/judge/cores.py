"""The check for any other operator: its result must not change, beyond rounding, with the number of cores."""

from functools import partial
from math import sqrt
from typing import NamedTuple

import numpy as np

from tilecalc.errors import counted
from tilecalc.native.judge.randomness import is_random
from tilecalc.native.judge.rotation import Rotation
from tilecalc.native.launch.arrays import (
    Array,
    Tolerance,
    bits,
    epsilon,
    is_inexact,
    number_text,
    typical_magnitude,
    usual_tolerance,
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
# A rotation changes the order of every sum, so it is blamed only for far more than rounding.
_CLEAR_MARGIN = 8
# A scale that rounds otherwise moves a quantised number by a step or two. A tie may move a few further.
_QUANTISED_STEPS, _FEW_TIES, _SHARE_OF_TIES = 2, 4, 0.05
_ADVICE = (
    "One of the two is wrong; a golden shows which. Check that every input has the core's offset, and that no value "
    "is carried from one share or row into the next."
)


class AcrossCores(NamedTuple):
    # None if it could not be made.
    findings: list[Finding] | None
    sentence: str


def check_cores(trial: Trial, run: RunTrial, probe: RunTrial, rotation: Rotation | None) -> AcrossCores:
    """With a rotation, one run tries both. Only if its results differ does another tell which is the cause."""
    rotated = _on_other_cores(trial, run, rotation.binding)[0] if rotation else None
    if not (rotation and rotated):
        return _compared(trial, run, probe)
    results = [(each, rotation.undone(each, rotated.values(each)), _rounding(trial, each)) for each in trial.outputs]
    if not any(trial.mismatches(*result, "both").count for result in results):
        loosest = max(_leeway(trial.values(output), undone, rounding) for output, undone, rounding in results)
        return AcrossCores([], f"The results on {_counts(trial, rotated)}, with each row rotated, {_equal(loosest)}.")
    plain = _compared(trial, run, probe)
    if plain.findings != []:
        return plain
    findings = [each for result in results if (each := _blame_rotation(trial, *result, rotation))]
    return AcrossCores(findings, "The results change when each row is rotated.") if findings else plain


def _blame_rotation(
    trial: Trial, output: Operand, undone: Array, rounding: Tolerance, rotation: Rotation
) -> Finding | None:
    ours = trial.values(output)
    factor = max(_CLEAR_MARGIN, 2 * _CLEAR_MARGIN * usual_tolerance(output.dtype) / rounding.relative)
    tolerance = Tolerance(factor * rounding.relative, factor * rounding.absolute)
    found = trial.mismatches(output, undone, tolerance, "both")
    length = rotation.turn.row_length if output.shape[-1:] == (rotation.turn.row_length,) else 1
    row = slice(start := found.start - found.start % length, start + length)
    # A tie, or a rounding at a threshold, changes single elements of a row.
    if not found.count or tolerance.misses(ours[row], undone[row]).sum() * _CLEAR_MARGIN < length:
        return None
    message = (
        f"{output.name}[{found.start}] is {number_text(ours, found.start)}, but {number_text(undone, found.start)} if "
        f"each row of the inputs is rotated by {rotation.turn.shift:,} places, and the result back. A small test case "
        "shows that the operator treats the places of a row alike."
    )
    advice = (
        "Some places of a row are treated otherwise than the rest. Check that a sum or a maximum takes each element "
        "once, also in the tail, and that all inputs have the same offset within the row."
    )
    return trial.value_finding(Code.WRONG_VALUE, output, found, message, advice)


def _counts(trial: Trial, other: Trial) -> str:
    return f"{counted(trial.chip.cores, 'core')} and on {other.chip.cores:,}"


def _leeway(ours: Array, theirs: Array, tolerance: Tolerance) -> float:
    return 0 if np.array_equal(bits(ours), bits(theirs)) else tolerance.relative


def _equal(leeway: float) -> str:
    if leeway > _TELLING_TOLERANCE:
        return f"differ by no more than a long sum may round ({leeway:.0%}), which shows little"
    return "are equal, apart from rounding"


def _unlike_shapes(trial: Trial, other: Trial) -> AcrossCores | None:
    for output in (each for each in trial.outputs if each.port.shape_from_kernel):
        shape, other_shape = trial.reported_shape(output), other.reported_shape(output)
        if not (shape and other_shape):
            return AcrossCores(None, f"The kernel reports no shape for {output.name}, so its results are not compared.")
        if shape != other_shape:
            message = (
                f"The kernel reports the shape {format_shape(shape)} for {output.name}, but "
                f"{format_shape(other_shape)} with --cores {other.chip.cores}."
            )
            finding = Finding(Code.WRONG_VALUE, message, _ADVICE, operand=output.name)
            return AcrossCores([finding], f"The results on {_counts(trial, other)} differ.")
    return None


def _compared(trial: Trial, run: RunTrial, probe: RunTrial) -> AcrossCores:
    other, obstacle = _on_other_cores(trial, run, trial.binding)
    if other is None:
        return AcrossCores(None, obstacle)
    counts = _counts(trial, other)
    if (other.block_dim, other.tiling) == (trial.block_dim, trial.tiling):
        return AcrossCores([], f"The host gives one tiling on {counts}, so comparing the results shows little.")
    if unlike := _unlike_shapes(trial, other):
        return unlike
    findings = []
    compared = [output for output in trial.outputs if not _may_hold_positions(trial, output)]
    if not compared:
        return AcrossCores(
            None, "The outputs are whole numbers made from floats, where ties may change with the number of cores."
        )
    loosest = 0.0
    for output in compared:
        ours, theirs = trial.values(output), other.values(output)
        if output.port.shape_from_kernel:
            ours, theirs = ours[: trial.length(output)], theirs[: trial.length(output)]
            # Their order may be free, as that of unique values is.
            if np.array_equal(np.sort(bits(ours)), np.sort(bits(theirs))):
                continue
        tolerance = _rounding(trial, output)
        loosest = max(loosest, _leeway(ours, theirs, tolerance))
        # Where a sum overflows depends on its order.
        found = trial.mismatches(output, theirs, tolerance, "both")
        if _is_quantised(trial, output) and found.count <= _FEW_TIES + _SHARE_OF_TIES * ours.size:
            continue
        if found.count and is_random(other, output, found.count, run, probe):
            return AcrossCores(None, f"{output.name} looks random, so it may change with the number of cores.")
        if found.count:
            at = found.start
            message = (
                f"{output.name}[{at}] is {number_text(ours, at)}, but {number_text(theirs, at)} with "
                f"--cores {other.chip.cores}."
            )
            findings.append(trial.value_finding(Code.WRONG_VALUE, output, found, message, _ADVICE))
    return AcrossCores(findings, f"The results on {counts} {'differ' if findings else _equal(loosest)}.")


def _other_counts(chip: Chip, block_dim: int) -> list[int]:
    used = min(block_dim, chip.cores)
    return [count for count in dict.fromkeys((1, used // 2, 2)) if count not in (0, chip.cores)][:2]


def started_on_other_cores(binding: Binding, chip: Chip, block_dim: int, style: Style, run: RunTrial) -> RunTrial:
    """Starts the trial that `check_cores` will ask for first. What it gives stands for `run`."""
    first = (binding, chip.with_cores(_other_counts(chip, block_dim)[0]), style)
    started = ahead(partial(run, *first))
    return lambda *asked: started() if asked[0] is binding and asked[1:] == first[1:] else run(*asked)


def _on_other_cores(trial: Trial, run: RunTrial, binding: Binding) -> tuple[Trial | None, str]:
    obstacle = ""
    for cores in _other_counts(trial.chip, trial.block_dim):
        failure = f"They could not be compared with those on fewer cores: with --cores {cores}"
        other = attempted(run, binding, trial.chip.with_cores(cores), trial.inputs.style)
        if other is None:
            obstacle = obstacle or f"{failure} the operator does not run."
            continue
        if other.is_sound and (other.outputs, other.untouched_outputs) == (trial.outputs, trial.untouched_outputs):
            return other, ""
        obstacle = obstacle or f"{failure} the run ends in {other.trouble or 'other shapes'}."
    return None, obstacle


def _may_hold_positions(trial: Trial, output: Operand) -> bool:
    return _is_whole_from_floats(trial, output) and not _is_quantised(trial, output)


def _is_quantised(trial: Trial, output: Operand) -> bool:
    return _is_whole_from_floats(trial, output) and output.dtype.kind == "int" and output.dtype.bytes == 1


def _is_whole_from_floats(trial: Trial, output: Operand) -> bool:
    return any(is_inexact(operand.dtype) for operand in trial.binding.inputs) and not is_inexact(output.dtype)


def _rounding(trial: Trial, output: Operand) -> Tolerance:
    """How far two orders of summing may lie apart."""
    if not is_inexact(output.dtype):
        return Tolerance(0, _QUANTISED_STEPS * _is_quantised(trial, output))
    operands = (*trial.binding.distinct_inputs, output)
    magnitude = typical_magnitude(trial.values(output))
    reduced = max(operand.size for operand in operands) / max(output.size, 1)
    # The inputs are near 1, so a running sum's size tells how many terms it has.
    terms = max(reduced, 2 * magnitude)
    longest_axis = max(size for operand in operands for size in (1, *operand.shape))
    relative = max(epsilon(operand.dtype) for operand in operands) * (8 + terms + sqrt(longest_axis))
    return Tolerance(relative, relative * max(magnitude, reduced > 1))
