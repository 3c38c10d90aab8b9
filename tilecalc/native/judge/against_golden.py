"""Compares a trial's outputs with the golden, or with the op that the launch names."""

from tilecalc.native.judge.checks import check_golden
from tilecalc.native.judge.doubts import port_names
from tilecalc.native.judge.golden import Golden, op_values
from tilecalc.native.judge.state import JudgeState
from tilecalc.native.run.trial import Trial
from tilecalc.results.findings import Finding
from tilecalc.results.run_report import Ending
from tilecalc.spec.launch import Launch


def against_golden(
    trial: Trial, golden: Golden | None, launch: Launch, outcome: JudgeState
) -> tuple[list[Finding] | None, str]:
    inputs = {operand.name: trial.input_values(operand) for operand in trial.binding.inputs}
    if golden:
        name, wanted = golden.name, golden.values(trial.binding, inputs, trial.outputs, trial.chip)
    else:
        name = str(launch.op)
        wanted = op_values(name, list(inputs.values()), trial.outputs)
    findings, sentence, outcome.is_void = check_golden(trial, wanted, name, launch)
    if not outcome.is_void:
        return findings, sentence
    flags = " ".join(f"--data {name}=LO..HI" for name in port_names(trial.binding.inputs))
    outcome.stop(Ending.NEEDS_FLAGS, f"For the inputs that tilecalc made up, {name} is never finite. Add {flags}.")
    return None, "Not checked."
