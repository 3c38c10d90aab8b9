"""From what the judge has learnt of a launch to its report."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import prod
from pathlib import Path
from typing import NamedTuple

from tilecalc.errors import printable
from tilecalc.native.judge.checks import results_in
from tilecalc.native.judge.state import JudgeState
from tilecalc.native.launch.arrays import Array
from tilecalc.native.launch.binding import Operand
from tilecalc.native.launch.hosted import Hosted
from tilecalc.native.launch.setups import BoundOperator
from tilecalc.native.paths import shown_path
from tilecalc.native.run.buffer_names import buffer_name
from tilecalc.native.run.recording import Recording, SourceLine
from tilecalc.native.run.timing import timed
from tilecalc.native.run.trial import Trial
from tilecalc.native.source.build_files import AutoSync
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding, has_error, in_report_order
from tilecalc.results.movement import COPY_COST_BYTES, Movement
from tilecalc.results.run_report import CoreShare, Ending, InputUse, RunReport, UbBuffer
from tilecalc.rules.copies import SMALL_COPY_BYTES, SMALL_COPY_STEPS
from tilecalc.spec.chips import Chip
from tilecalc.spec.launch import BuildOptions, Launch

_LEAST_SHARED_BYTES = 2**24


class Judged(NamedTuple):
    """One launch, judged. It still holds the launch's tensors."""

    path: Path
    options: BuildOptions
    launch: Launch
    chip: Chip
    source: BoundOperator
    outcome: JudgeState
    auto_sync: AutoSync

    @property
    def is_clean(self) -> bool:
        """Whether its report would be ok, with no warning."""
        outcome = self.outcome
        rejected = outcome.trial and outcome.trial.variant.rejected
        return (
            outcome.ending is Ending.JUDGED
            and not rejected
            and all(each.severity == "note" for each in outcome.findings)
        )

    def tensors(self) -> dict[str, Array]:
        """NAME for each input, NAME.out for each output, and NAME.golden for the golden's. Empty without values."""
        trial = self.outcome.trial
        if not (trial and trial.holds_values):
            return {}
        arrays = {_key(each): trial.input_values(each) for each in trial.binding.inputs}
        for output in trial.outputs:
            shape = trial.reported_shape(output) or output.shape
            arrays[f"{_key(output)}.out"] = results_in(trial, output).reshape(shape)
            if (wanted := self.outcome.golden_values.get(output.name)) is not None:
                arrays[f"{_key(output)}.golden"] = wanted.reshape(shape) if wanted.size == prod(shape) else wanted
        # A view keeps a file open, and a program may keep thousands of reports.
        return {key: each.copy() if each.nbytes < _LEAST_SHARED_BYTES else each for key, each in arrays.items()}

    def report(self, with_fields: bool = False) -> RunReport:
        """`with_fields` asks for the tiling by its fields' names, which takes a moment once."""
        path, options, launch, chip, source, outcome, auto_sync = self
        binding, setup, trial = source.binding, outcome.setup, outcome.trial
        timing = (
            timed(trial.first.request, trial.first.recording, chip, partial(_block_dim_line, source)) if trial else None
        )
        # Speed is no concern while the kernel is wrong.
        advice = timing.findings if timing and not has_error(outcome.findings) else ()
        notes = [each for each in (_notes(trial) if trial else ()) if each.code not in {one.code for one in advice}]
        findings = [*outcome.findings, *(trial.variant.rejected if trial else ()), *notes, *advice]
        findings = [_with_build_file(each, auto_sync) for each in findings]
        findings = [_in_launchers_words(each, trial) for each in findings] if launch.launcher else findings
        report = RunReport(
            binding.definition.name,
            path,
            launch,
            chip,
            outcome.ending,
            outcome.reason,
            in_report_order(map(_with_shown_paths, findings)),
            options,
            inputs=binding.tensors,
            attrs=binding.attrs,
            assumptions=(*binding.assumptions, *(setup.assumptions if setup else ())),
            values=outcome.values,
            values_text=outcome.values_text,
            golden=outcome.golden,
            not_finite=outcome.not_finite,
            checks_offsets=outcome.checks_offsets,
            is_elementwise=outcome.is_elementwise,
        )
        if timing and outcome.ending is Ending.JUDGED:
            report = replace(report, estimate=timing.estimate, tracks=timing.tracks, outlines=timing.outlines)
        if setup:
            report = replace(
                report,
                outputs=tuple(operand.tensor for operand in setup.outputs),
                guessed_outputs=tuple(operand.port.name for operand in setup.guessed),
                block_dim=setup.answer.block_dim,
                tiling_key=setup.answer.tiling_key,
                tiling=(with_fields and source.tiling_fields(setup)) or None,
                tiling_bytes=setup.answer.tiling,
                printed=setup.answer.printed,
            )
        if trial:
            recording = trial.first.recording
            report = replace(
                report,
                kernel_file=shown_path(trial.variant.source),
                held_values=trial.holds_values,
                declared_keys=trial.variant.tiling_keys,
                buffers=_buffers(recording),
                shares=tuple(CoreShare(*core[:4]) for core in recording.cores),
                movement=_movement(trial),
                input_uses=tuple(_input_uses(trial)),
                written_counts=tuple(map(trial.written_count, trial.outputs)),
                written={each.name: writes for each in trial.outputs if (writes := trial.writes(each))},
                printed=report.printed + recording.printed,
            )
        return report


def _block_dim_line(source: BoundOperator) -> SourceLine | None:
    found = source.host.line_with(r"\bSetBlock(Dim|Num)\s*\(") if isinstance(source, Hosted) else None
    return SourceLine(*found) if found else None


def _key(tensor: Operand) -> str:
    return f"{tensor.port.name}.{tensor.member}" if tensor.port.presence == "dynamic" else tensor.name


def _buffers(recording: Recording) -> tuple[UbBuffer, ...]:
    buffers: list[UbBuffer] = []
    for each in recording.answer.buffers:
        source = recording.locate(each.place)
        name, file, line = (
            (buffer_name(source), shown_path(source.file), source.line) if source else ("buffer", None, None)
        )
        buffer = UbBuffer(name, each.buffers, each.bytes_each, file, line)
        if source and buffers and buffers[-1]._replace(count=buffer.count) == buffer:
            # A loop declares them.
            buffer = buffer._replace(count=buffer.count + buffers.pop().count)
        buffers.append(buffer)
    return tuple(buffers)


def _with_build_file(finding: Finding, auto_sync: AutoSync) -> Finding:
    if finding.code is not Code.RACE or auto_sync.place is None:
        return finding
    file, line = auto_sync.place
    said = f"{printable(shown_path(file))}:{line} turns auto-sync {'on' if auto_sync.is_on else 'off'}."
    return replace(finding, help=f"{finding.help} {said}")


def _in_launchers_words(finding: Finding, trial: Trial | None) -> Finding:
    """The stand-in gives its advice for a host."""
    parameters = trial.variant.parameters if trial else ()
    if finding.code in (Code.GM_READ_OOB, Code.GM_WRITE_OOB, Code.ALLOCATOR_SLACK) and any(
        (each.name, each.role) == (finding.operand, "workspace") for each in parameters
    ):
        return replace(finding, help='The launcher must ask for enough bytes, with the key "workspace".')
    return replace(finding, help=re.sub(r"\b([Tt]he) host\b", r"\1 launcher", finding.help))


def _with_shown_paths(finding: Finding) -> Finding:
    related = finding.related and (shown_path(finding.related[0]), finding.related[1])
    return replace(finding, file=finding.file and shown_path(finding.file), related=related)


def _movement(trial: Trial) -> Movement | None:
    cores = trial.first.recording.cores
    if not cores:
        return None
    copies_in, copies_out, bytes_in, bytes_out = (sum(core[column] for core in cores) for column in range(4))
    inouts = trial.binding.inouts
    least_bytes = sum(
        each.size_bytes for each in (*trial.binding.inputs, *trial.outputs) if each.port.name not in inouts
    )
    # Of a cache, only the part that is used must move.
    for each, loads in (pair for pair in trial.input_loads if pair[0].port.name in inouts):
        least_bytes += (
            (loads.elements.distinct if loads.elements else 0) + trial.written_count(each)
        ) * each.dtype.bytes
    cost = max(core.bytes_in + core.bytes_out + COPY_COST_BYTES * (core.copies_in + core.copies_out) for core in cores)
    return Movement(copies_in, copies_out, bytes_in, bytes_out, least_bytes, cost)


def _input_uses(trial: Trial) -> Iterator[InputUse]:
    for operand, loads in trial.input_loads:
        longest, reach = map(operand.dtype.elements_touched, (loads.longest_bytes, loads.reach_bytes))
        read = loads.elements.distinct if loads.elements else None
        yield InputUse(longest, reach, read)


def _notes(trial: Trial) -> Iterator[Finding]:
    if trial.outputs and not any(output.size for output in trial.outputs):
        yield Finding(Code.EMPTY, "The output is empty.", "")
    for number, core in enumerate(trial.first.recording.cores):
        copies = core.copies_in + core.copies_out
        mean_bytes = (core.bytes_in + core.bytes_out) // max(copies, 1)
        if core.copies_out >= SMALL_COPY_STEPS and mean_bytes < SMALL_COPY_BYTES:
            message = f"Core {number} makes {copies:,} copies of {mean_bytes:,} B on average."
            yield Finding(Code.SMALL_COPY, message, "Move more rows or a longer tile with each copy.", core=number)
            return
