"""An operator's source, ready to be run on any number of launches."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Any

from tilecalc.errors import InputError
from tilecalc.files import source_line
from tilecalc.limits import MAX_GOLDEN_BYTES, MAX_HELD_BYTES
from tilecalc.native.alone import Alone
from tilecalc.native.definition import Definition, HostAnswer
from tilecalc.native.diagnosis import shown_path
from tilecalc.native.folder import find_operator
from tilecalc.native.host import Host
from tilecalc.native.hosted import Hosted
from tilecalc.native.judge import Judge
from tilecalc.native.judge_state import JudgeState
from tilecalc.native.recording import Recording, SourceLine
from tilecalc.native.setups import BoundOperator
from tilecalc.native.timing import Detail, timed
from tilecalc.native.trial import Conditions, Trial
from tilecalc.native.values.elementwise import Probes
from tilecalc.native.values.golden import Golden
from tilecalc.native.values.inputs import Inputs, Style
from tilecalc.native.variant import Kernel
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding, in_report_order
from tilecalc.results.movement import COPY_COST_BYTES, Movement
from tilecalc.results.run_report import CoreShare, Ending, InputUse, RunReport, UbBuffer
from tilecalc.rules.arith import ceil_div
from tilecalc.rules.copies import SMALL_COPY_BYTES, SMALL_COPY_STEPS
from tilecalc.rules.device import MODELLED_ARCH
from tilecalc.spec.chips import CHIPS, DEFAULT_SOC, Chip
from tilecalc.spec.launch import BuildOptions, Launch

# A host takes microseconds, so one that needs longer than this does not end.
_HOST_SECONDS = 10.0
_FIRST_ARGUMENT = re.compile(r"InitBuffer\s*(?:<[^>]*>)?\(\s*(?:this\s*->\s*)?([^,]+?)\s*,")


class Operator:
    """It keeps its builds and what its probes showed. Threads may share one, and a process may be sent one."""

    def __init__(self, path: Path, options: BuildOptions | None = None) -> None:
        self.path, self.options = Path(path), options or BuildOptions()
        self.folder = find_operator(path, self.options.include_dirs, self.options.defines)
        self._lock = Lock()
        self._hosts: dict[float, Host] = {}
        self._kernel: Kernel | None = None
        self._goldens: dict[object, Golden] = {}
        self._probes: dict[bool, Probes] = {}
        self._buffer_names: dict[SourceLine | None, str] = {None: "buffer"}

    def __reduce__(self) -> tuple[Any, ...]:
        return Operator, (self.path, self.options)

    @property
    def definition(self) -> Definition | None:
        """None for a kernel alone. This builds the host."""
        return None if self.folder.layout == "kernel" else self._host(_HOST_SECONDS).definition

    @property
    def kernel_build_seconds(self) -> float:
        return self._kernel.build_seconds if self._kernel else 0.0

    def run(
        self,
        launch: Launch,
        held_bytes: int | None = None,
        with_fields: bool = True,
        settings: Mapping[str, str] | None = None,
        timing: Detail | None = None,
    ) -> RunReport:
        """Raises InputError where the flags do not fit the operator, or its source cannot be built.

        A case whose tensors pass `held_bytes` is run without values. `with_fields` asks for the tiling by its fields'
        names, which takes a moment once. `settings` are for the runner's observers. Without `timing` there is no
        estimate, and the run is a little quicker.
        """
        chip = _modelled_chip(launch)
        golden = self._golden(launch)
        source = self._source(launch)
        auto_sync = self.folder.auto_sync if launch.auto_sync is None else launch.auto_sync
        conditions = Conditions(auto_sync, launch.timeout, source.has_host, settings or {}, timing)
        if held_bytes is None:
            held_bytes = MAX_GOLDEN_BYTES if golden or launch.op else MAX_HELD_BYTES
        probes = self._probes.setdefault(auto_sync, Probes())
        outcome = Judge(source, launch, chip, conditions, golden, probes, held_bytes).outcome()
        return self._report(launch, chip, source, outcome, with_fields)

    def ask_host(self, launch: Launch) -> HostAnswer:
        """What the host answers, with no kernel built or run. Raises HostRefusal, OperatorFault or InputError."""
        source = self._source(launch)
        return source.set_up(source.binding, _modelled_chip(launch), Inputs(source.binding.inputs, Style())).answer

    def _host(self, seconds: float) -> Host:
        with self._lock:
            if seconds not in self._hosts:
                host = Host(self.folder, CHIPS[DEFAULT_SOC], seconds)
                # Reading the definition builds the host.
                self._kernel = self._kernel or Kernel(self.folder, host.definition)
                self._hosts[seconds] = host
            return self._hosts[seconds]

    def _source(self, launch: Launch) -> BoundOperator:
        if self.folder.layout == "kernel":
            self._kernel = self._kernel or Kernel(self.folder, None)
            return Alone(self._kernel, self.folder.name, launch)
        host = self._host(min(launch.timeout, _HOST_SECONDS))
        assert self._kernel is not None
        return Hosted(host, self._kernel, launch)

    def _golden(self, launch: Launch) -> Golden | None:
        if launch.golden is None:
            return None
        if callable(launch.golden):
            return Golden(launch.golden, self.folder.name)
        if launch.golden not in self._goldens:
            self._goldens[launch.golden] = Golden(launch.golden, self.folder.name)
        return self._goldens[launch.golden]

    def _report(
        self, launch: Launch, chip: Chip, source: BoundOperator, outcome: JudgeState, with_fields: bool
    ) -> RunReport:
        binding, setup, trial = source.binding, outcome.setup, outcome.trial
        timing = timed(trial.first.request, trial.first.recording, chip) if trial else None
        # Speed is no concern while the kernel is wrong.
        advice = timing.findings if timing and all(each.severity != "error" for each in outcome.findings) else ()
        notes = [each for each in (_notes(trial) if trial else ()) if each.code not in {one.code for one in advice}]
        findings = [*outcome.findings, *(trial.variant.rejected if trial else ()), *notes, *advice]
        report = RunReport(
            binding.definition.name,
            self.path,
            launch,
            chip,
            outcome.ending,
            outcome.reason,
            in_report_order(map(_with_shown_paths, findings)),
            self.options,
            inputs=tuple(operand.tensor for operand in binding.inputs),
            attrs=binding.attrs,
            assumptions=(*binding.assumptions, *(setup.assumptions if setup else ())),
            values=outcome.values,
            values_text=outcome.values_text,
            is_elementwise=outcome.is_elementwise,
        )
        if timing and outcome.ending is Ending.JUDGED:
            report = replace(report, estimate=timing.estimate, tracks=timing.tracks)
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
                buffers=self._buffers(recording),
                shares=tuple(CoreShare(*core[:4]) for core in recording.cores),
                movement=_movement(trial),
                input_uses=tuple(_input_uses(trial)),
                written=dict(_written(trial)),
                printed=report.printed + recording.printed,
                sections=recording.sections,
            )
        return report

    def _buffers(self, recording: Recording) -> tuple[UbBuffer, ...]:
        buffers: list[UbBuffer] = []
        for each in recording.buffers:
            if each.source not in self._buffer_names and each.source:
                self._buffer_names[each.source] = _buffer_name(each.source)
            file, line = (shown_path(each.source.file), each.source.line) if each.source else (None, None)
            buffer = UbBuffer(self._buffer_names[each.source], each.buffers, each.bytes_each, file, line)
            if each.source and buffers and buffers[-1]._replace(count=buffer.count) == buffer:
                # A loop declares them.
                buffer = buffer._replace(count=buffer.count + buffers.pop().count)
            buffers.append(buffer)
        return tuple(buffers)


def _modelled_chip(launch: Launch) -> Chip:
    chip = launch.chip()
    if chip.arch.name != MODELLED_ARCH.name:
        raise InputError(
            f"{chip.name} is arch {chip.arch.name}. Source can be run only for arch {MODELLED_ARCH.name} (the 910B "
            "and 910_93 families), since tilecalc does not model the calls of others.",
            key="platform" if launch.platform else "soc",
        )
    return chip


def _buffer_name(source: SourceLine) -> str:
    """InitBuffer's first argument. A compiler may give any line of a call that has several."""
    for start in range(source.line, max(source.line - 4, 0), -1):
        line = source_line(source.file, start)
        if "InitBuffer" in line and (match := _FIRST_ARGUMENT.search(f"{line} {source_line(source.file, start + 1)}")):
            return match[1]
        if start < source.line and line.rstrip().endswith(";"):
            break
    return f"line {source.line}"


def _with_shown_paths(finding: Finding) -> Finding:
    related = finding.related and (shown_path(finding.related[0]), finding.related[1])
    return replace(finding, file=finding.file and shown_path(finding.file), related=related)


def _movement(trial: Trial) -> Movement | None:
    cores = trial.first.recording.cores
    if not cores:
        return None
    copies_in, copies_out, bytes_in, bytes_out = (sum(core[column] for core in cores) for column in range(4))
    least_bytes = sum(operand.size_bytes for operand in (*trial.binding.inputs, *trial.outputs))
    cost = max(core.bytes_in + core.bytes_out + COPY_COST_BYTES * (core.copies_in + core.copies_out) for core in cores)
    return Movement(copies_in, copies_out, bytes_in, bytes_out, least_bytes, cost)


def _input_uses(trial: Trial) -> Iterator[InputUse]:
    # The inputs are the first memories.
    for operand, loads in zip(trial.binding.inputs, trial.first.recording.loads, strict=False):
        yield InputUse(*(ceil_div(size_bytes, operand.dtype.bytes) for size_bytes in loads))


def _written(trial: Trial) -> Iterator[tuple[str, tuple[tuple[int, int, int], ...]]]:
    for output in trial.outputs:
        written, width = trial.first.recording.written.get(trial.first.memory_of(output)), output.dtype.bytes
        if written and written.is_whole:
            yield (
                output.name,
                tuple((start // width, ceil_div(stop, width), core) for start, stop, core in written.runs),
            )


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
