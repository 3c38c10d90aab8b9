"""Tensors that the kernel leaves alone. That may be meant, so it is a warning where nothing says otherwise."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from tilecalc.native.judge.state import JudgeState
from tilecalc.native.launch.binding import Operand
from tilecalc.native.run.trial import RunTrial, Trial, attempted
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.spec.shapes import broadcast_shape

_MOST_AXES = 8


def excuse_untouched_outputs(outcome: JudgeState, trial: Trial, run: RunTrial) -> None:
    """An output that the golden gives stays `uncovered`."""
    for output in trial.untouched_outputs:
        if outcome.golden and output.name in outcome.golden.outputs:
            continue
        flag = _flag_that_writes(trial, output, run) if trial.holds_values else ""
        message = f"No core writes any of {output.name}, while the other outputs are whole."
        advice = "If the operator does not give it in this mode, that is harmless. Otherwise look for a missing store."
        warning = Finding(
            Code.UNWRITTEN_OUTPUT,
            f"{message} It is written with {flag}." if flag else message,
            advice,
            operand=output.name,
            elements=(0, output.size),
            count=output.size,
        )
        outcome.findings = [
            warning if (each.code, each.operand) == (Code.UNCOVERED, output.name) else each for each in outcome.findings
        ]


def excuse_skipping_cores(outcome: JudgeState, trial: Trial) -> None:
    """A core may find in its indices that it has nothing to update, as for a token that is only padding."""
    cores = trial.first.recording.cores
    is_meant = outcome.values == "golden" or not trial.holds_values or any(core.bytes_out for core in cores)
    if trial.binding.inouts and is_meant and all(core.bytes_in for core in cores):
        outcome.findings = [each for each in outcome.findings if each.code is not Code.IDLE_CORE]


def _flag_that_writes(trial: Trial, output: Operand, run: RunTrial) -> str:
    binding = trial.binding
    for name in (each.name for each in binding.definition.attributes if each.kind == "bool"):
        value = not binding.attrs.get(name)
        other = attempted(run, replace(binding, attrs={**binding.attrs, name: value}), trial.chip, trial.inputs.style)
        if other and any(each.name == output.name and other.written_count(each) for each in other.outputs):
            return f"--attr {name}={str(value).lower()}"
    return ""


def unread_inputs(trial: Trial, host_reads: Callable[[Operand], bool]) -> Iterator[Finding]:
    loaded = [(each, loads.elements) for each, loads in trial.input_loads if loads.reach_bytes]
    # A kernel that reads nothing, such as zeros_like, has its inputs only for their shapes.
    if not loaded or not (all(each.size for each in trial.binding.inputs) and any(each.size for each in trial.outputs)):
        return
    read = [each for each, _ in loaded]
    unread = (each for each, loads in trial.input_loads if not loads.reach_bytes)
    for operand in (each for each in unread if each.port.presence != "optional"):
        is_overwritten = any(operand.name == output.name for output in trial.outputs)
        if is_overwritten or _lists_axes(operand, trial) or _gives_a_shape(operand, read, trial) or host_reads(operand):
            continue
        twice = (each.name for each, counts in loaded if counts and counts.total >= 2 * each.size == 2 * operand.size)
        suspect = next(twice, "")
        advice = "It is harmless if the operator needs only this input's shape or dtype."
        advice = f"{suspect} is read twice or more, maybe in its place. {advice}" if suspect else advice
        yield Finding(Code.UNREAD_INPUT, f"No core reads any of {operand.name}.", advice, operand=operand.name)


def _lists_axes(operand: Operand, trial: Trial) -> bool:
    """Such an input is for the host, which may need only its length."""
    is_short_list = operand.dtype.is_integer and len(operand.shape) == 1 and operand.size <= _MOST_AXES
    return operand.port.value_dependent or (is_short_list and operand.dtype != trial.binding.inputs[0].dtype)


def _gives_a_shape(operand: Operand, read: list[Operand], trial: Trial) -> bool:
    """Whether an output has its shape, which the inputs that are read do not explain."""
    explained = [each.shape for each in read]
    with suppress(ValueError):
        explained.append(broadcast_shape(explained))
    return operand.shape not in explained and any(output.shape == operand.shape for output in trial.outputs)
