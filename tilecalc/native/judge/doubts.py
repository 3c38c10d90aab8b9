"""No finding may rest on what we made up: an output's shape, an input's values, or 0 for an attribute."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import prod

from tilecalc.native.judge.state import JudgeState
from tilecalc.native.launch.arrays import is_inexact
from tilecalc.native.launch.binding import Binding, Operand
from tilecalc.native.launch.inputs import Style, is_made_up_float, is_suspect
from tilecalc.native.run.recording import Recording
from tilecalc.native.run.trial import Trial
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.run_report import Ending
from tilecalc.spec.shapes import format_shape
from tilecalc.spec.tensors import DataList

# Runs the launch again, and judges its accesses.
Rerun = Callable[[Binding, Style], JudgeState]


def doubt_output_shapes(outcome: JudgeState, trial: Trial, has_host: bool) -> None:
    """A shape that we guessed wrongly is not a fault. Wrong shape inference is a fault, but not the kernel's."""
    for output in _misfit_outputs(trial, outcome.findings):
        shape, flag = format_shape(output.shape), f"--result {output.port.name}=SHAPE"
        if output in trial.setup.guessed:
            outcome.findings = []
            outcome.stop(
                Ending.NEEDS_FLAGS,
                f"Nothing gives the shape of {output.name}, and the kernel's stores do not fit our guess, "
                f"{shape}. Add {flag}.",
            )
        elif has_host and output.port.name not in trial.binding.results:
            origin = (
                f" The shape of {output.name}, {shape}, comes from the operator's shape inference. "
                f"If that is wrong, {flag} replaces it."
            )
            outcome.findings = [
                replace(each, help=each.help + origin)
                if each.operand == output.name and each.code in (Code.UNCOVERED, Code.GM_WRITE_OOB)
                else each
                for each in outcome.findings
            ]


def _misfit_outputs(trial: Trial, findings: Sequence[Finding]) -> Iterator[Operand]:
    """A kernel that writes half of an output or less, or twice as much, most likely means another shape."""
    written_bytes = sum(core.output_bytes for core in trial.first.recording.cores)
    writes_more = written_bytes >= 2 * sum(each.size_bytes for each in trial.outputs)
    for output in trial.outputs:
        faults = {each.code: each.count or 0 for each in findings if each.operand == output.name}
        writes_less = output.size / 2 <= faults.get(Code.UNCOVERED, 0) < output.size
        lacks_guessed = Code.UNCOVERED in faults and output in trial.setup.guessed
        is_counted = lacks_guessed and _is_sized_by_attribute(trial, output)
        if writes_less or is_counted or (writes_more and Code.GM_WRITE_OOB in faults):
            yield output


def _is_sized_by_attribute(trial: Trial, output: Operand) -> bool:
    """Whether the kernel writes as many elements in each row as an attribute says."""
    rows, written = prod(output.shape[:-1]), trial.written_count(output)
    return any(isinstance(each, int) and each > 1 and rows * each == written for each in trial.binding.attrs.values())


def doubt_made_up_values(outcome: JudgeState, binding: Binding, style: Style, rerun: Rerun) -> None:
    """Keeps only the faults that stay the same when what we made up is changed."""

    def doubt(other_binding: Binding, other_style: Style, made_up: str, flags: str, only: Code | None = None) -> None:
        if not (faults := [each for each in outcome.findings if each.severity != "note" and only in (None, each.code)]):
            return
        doubted = list(_not_repeated(faults, outcome.trial, rerun(other_binding, other_style)))
        outcome.findings = [finding for finding in outcome.findings if finding not in doubted]
        if error := next((finding for finding in doubted if finding.severity == "error"), None):
            outcome.stop(Ending.NEEDS_FLAGS, f"There is {error.code}, but it changes with the {made_up}. Add {flags}.")

    # An input that is too large to have values cannot be the cause.
    unused = outcome.trial.inputs_without_values if outcome.trial else ()
    # Every bool is valid.
    generated = [each for each in binding.inputs if is_suspect(each) and each.dtype.kind != "bool"]
    if suspects := [operand for operand in generated if operand.name not in unused]:
        names = port_names([each for each in suspects if not is_inexact(each.dtype)] or suspects)
        flags = " ".join(f"--data {name}=LO..HI" for name in names)
        made_up = f"values that tilecalc made up for {', '.join(names)}"
        for other in (replace(style, other="zeros"), replace(style, other="counting")):
            doubt(binding, other, made_up, flags)
        # A single number may have been 0 each time, and may be a divisor. As an index, 1 need not be valid.
        if single := [each for each in suspects if each.size == 1 and not is_inexact(each.dtype)]:
            doubt(binding.with_data(DataList((1,)), *single), style, made_up, flags, only=Code.KERNEL_FAILED)
        # They may be the ends of groups of rows. A kernel may do nothing unless the last is the number of rows.
        if outcome.trial and not any(map(outcome.trial.written_count, outcome.trial.outputs)):
            rows = (*binding.inputs[0].shape, 1)[0]
            if ends := [each for each in suspects if not is_inexact(each.dtype) and rows in each.dtype.values]:
                doubt(binding.with_data(DataList((rows,)), *ends), style, made_up, flags, only=Code.UNCOVERED)
    # Floats may hold lengths or offsets too, as a packed stream does.
    floats = port_names([each for each in binding.inputs if is_made_up_float(each) and each.name not in unused])
    if floats and any(_is_far_outside(each, binding) for each in outcome.findings):
        flags = " ".join(f"--data {name}=FILE.npy" for name in floats)
        doubt(binding, replace(style, other="ones"), f"values that tilecalc made up for {', '.join(floats)}", flags)
    if names := binding.unset_attrs:
        changed = replace(binding, attrs={**binding.attrs, **dict.fromkeys(names, 1)})
        flags = " ".join(f"--attr {name}=VALUE" for name in names)
        doubt(changed, style, f"0 that tilecalc took for {', '.join(names)}", flags)
    _doubt_assertion(outcome, binding, style, rerun)


def _is_far_outside(finding: Finding, binding: Binding) -> bool:
    if finding.code not in (Code.GM_READ_OOB, Code.GM_WRITE_OOB) or not finding.elements:
        return False
    return abs(finding.elements[0]) > 2 * max(each.size for each in binding.inputs)


def _doubt_assertion(outcome: JudgeState, binding: Binding, style: Style, rerun: Rerun) -> None:
    """It may fail for every generated input, as when a matrix must be definite. The values then decide where."""
    runs = (outcome.trial.first, outcome.trial.second) if outcome.trial else ()
    failed = (run.recording.failed_assertion for run in runs if run)
    stop = next((each for each in failed if each and each in outcome.findings), None)
    names = port_names([each for each in binding.inputs if is_made_up_float(each)])
    if not (stop and names and outcome.trial):
        return
    others = (rerun(binding, other).trial for other in (replace(style, other="ones"), replace(style, other="negative")))
    if any(other and not _has_same_path(outcome.trial, other) for other in others):
        outcome.findings.remove(stop)
        flags = " ".join(f"--data {name}=FILE.npy" for name in names)
        outcome.stop(
            Ending.NEEDS_FLAGS,
            f"{stop.message} That may be due to the values that tilecalc made up. Add {flags}, or a range LO..HI.",
        )


def port_names(operands: Sequence[Operand]) -> list[str]:
    return list(dict.fromkeys(operand.port.name for operand in operands))


def _has_same_path(first: Trial | None, second: Trial | None) -> bool:
    return bool(first and second and path_of(first.first.recording) == path_of(second.first.recording))


def path_of(recording: Recording) -> tuple[object, ...]:
    return recording.status, recording.answer.trace_hash, [_identity(finding) for finding in recording.findings]


def common_findings(first: Recording, second: Recording) -> list[Finding]:
    """Of two runs with other made-up values that were cut at different places. So the counts may differ."""
    kept = {_identity(each)[:-1] for each in (*first.certain_findings, *second.findings)}
    return [each for each in first.findings if _identity(each)[:-1] in kept]


def _identity(finding: Finding) -> tuple[object, ...]:
    return finding.code, finding.file, finding.line, finding.core, finding.operand, finding.elements, finding.count


def _not_repeated(faults: list[Finding], trial: Trial | None, again: JudgeState) -> Iterator[Finding]:
    # How often a fault occurs before the time is up has nothing to do with the values.
    is_cut = any(each and each.first.recording.status == "slow" for each in (trial, again.trial))

    def identity(finding: Finding) -> tuple[object, ...]:
        return _identity(replace(finding, count=None) if is_cut else finding)

    repeated = set(map(identity, again.findings))
    lost = [finding for finding in faults if identity(finding) not in repeated]
    # Zeros can hide an undefined value, as in 0 * junk. If the accesses are the same, the fault is still there.
    has_same_path = _has_same_path(trial, again.trial)
    return (finding for finding in lost if not (has_same_path and finding.code is Code.UNDEFINED_VALUE))
