"""One binding put through the kernel: its memory, its runs with different junk, and the values that came out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import inf, prod
from typing import Any, Literal, NamedTuple

import numpy as np

from tilecalc.errors import TilecalcError
from tilecalc.limits import MAX_HELD_BYTES
from tilecalc.machine import MachineLimit
from tilecalc.native.builds.variant import Variant
from tilecalc.native.child.kernel_records import (
    JunkReader,
    JunkSearch,
    KernelRequest,
    Limits,
    ListMember,
    Loads,
    Memory,
    ShapeReport,
    StoredAddress,
    Watch,
    Written,
    WrittenRun,
)
from tilecalc.native.child.shared_bytes import SharedBytes
from tilecalc.native.child.wire import Unsigned
from tilecalc.native.child.work import guard_seconds, spend
from tilecalc.native.launch.arrays import (
    PIECE_ELEMENTS,
    Array,
    Mask,
    Mismatches,
    Tolerance,
    bits,
    converted,
    packed,
    pieces,
    unpacked,
    widened,
)
from tilecalc.native.launch.binding import Binding, Operand
from tilecalc.native.launch.inputs import Inputs, Style
from tilecalc.native.launch.setups import Setup
from tilecalc.native.run.recording import Recording
from tilecalc.native.run.runner import CycleSearch, Runner
from tilecalc.native.run.timing import Detail, with_timing
from tilecalc.native.source.parameters import Parameter
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.run_report import CoreRuns, OutputWrites
from tilecalc.rules.arith import round_up
from tilecalc.rules.target import TARGETS
from tilecalc.spec.chips import BLOCK_BYTES, Chip
from tilecalc.spec.shapes import Shape
from tilecalc.threads import ahead
from tilecalc.timing.chip import timing_of

# In a case that is too large to hold, inputs up to this size still have values: indices and settings are such.
_SMALL_INPUT_BYTES = 2**22
_BYTE = np.dtype(np.uint8)
# A rank and eight sizes, for each output whose shape the kernel reports.
_REPORTED_SHAPE_BYTES = 72
# Enough for the flags of every core.
_SYNC_BYTES = 2**20
# Offsets in such a tensor pass 31 bits.
_HUGE_BYTES = 2**31
# Of the calls that read junk, so many are tried as its way into a result.
_MOST_JUNK_READERS = 8
# Our own counted work, to make and compare the values of a case.
_WORK_PER_HELD_BYTE = 1e-9


@dataclass(frozen=True)
class Conditions:
    """What all the runs for one launch have in common."""

    runner: Runner
    auto_sync: bool
    framework_launch: bool
    # The launch's timeout. It counts CPU time, or nominal seconds if there is a limit on work.
    seconds: float
    # For the first run of the user's own case.
    most_work: float = inf
    checks_order: bool = True
    timing: Detail | None = None
    # Whether a slow kernel is run again, to see if it is endless.
    explains_slowness: bool = True

    def for_later_run(self, judges_order: bool) -> "Conditions":
        """A run of which only the values are used needs no race check."""
        most_work = max(2 * self.most_work, self.seconds)
        return replace(self, most_work=most_work, checks_order=self.checks_order and judges_order, timing=None)

    @property
    def cpu_seconds(self) -> float:
        return self.seconds if self.most_work == inf else guard_seconds(self.most_work)


class Run(NamedTuple):
    """One run of the kernel. It has outputs of its own."""

    request: KernelRequest
    recording: Recording
    # The place of each tensor among the request's memories.
    memories: Mapping[str, int]

    def values(self, output: Operand) -> Array:
        data = self.request.memories[self.memories[output.name]].data
        assert data is not None
        return unpacked(data.array(_BYTE), output.dtype)[: output.size]


class Trial:
    def __init__(
        self,
        binding: Binding,
        chip: Chip,
        inputs: Inputs,
        setup: Setup,
        variant: Variant,
        conditions: Conditions,
        holds_values: bool,
        works_ahead: bool = False,
    ) -> None:
        """With `works_ahead`, the run with other junk starts at once, on another CPU."""
        self.binding, self.chip, self.inputs, self.setup, self.variant = binding, chip, inputs, setup, variant
        self.outputs, self.block_dim, self.tiling = setup.outputs, setup.answer.block_dim, setup.answer.tiling
        self.holds_values = holds_values
        # An output that has an input's name takes its place.
        names = dict.fromkeys(each.name for each in (*binding.inputs, *self.outputs))
        self._memories = {name: at for at, name in enumerate(names)}
        self._tiling_bytes: dict[str, SharedBytes] = {}
        self._input_bytes = {operand.name: self._filled(operand) for operand in binding.inputs}
        spend(_WORK_PER_HELD_BYTE * holds_values * binding.bytes_with(self.outputs))
        # Without values, the findings of the two runs are compared.
        later = conditions.for_later_run(judges_order=not holds_values)
        self._second = ahead(partial(self._run, later, second_junk=True)) if works_ahead else None
        self.conditions, self._later = conditions, later
        self.first = self._run(conditions)
        if self.first.recording.answer.has_polled:
            self.first = self._run(conditions, follows_polling=True)
        self.second: Run | None = None

    def with_setup(self, setup: Setup, variant: Variant) -> "Trial":
        """The same inputs under another answer of the host. That may be junk, so it gets little more work."""
        most_work = 4 * self.first.recording.answer.work + 0.25
        conditions = replace(self._later, most_work=most_work, checks_order=False, explains_slowness=False)
        return self.with_conditions(setup, variant, conditions)

    def with_conditions(self, setup: Setup, variant: Variant, conditions: Conditions) -> "Trial":
        return Trial(self.binding, self.chip, self.inputs, setup, variant, conditions, self.holds_values)

    def run_with_other_junk(self) -> None:
        later = self._later
        if self.first.recording.status == "slow":
            # It only has to get as far as the first, which has been looked at for an endless loop.
            later = replace(later, most_work=2 * self.first.request.most_work, explains_slowness=False)
        self.second = self._second() if self._second else None
        # Only the race check can let the earlier of two stores win.
        checks_order = later.checks_order or any(each.code is Code.RACE for each in self.first.recording.open_choices)
        if not self.second or checks_order != later.checks_order:
            self.second = self._run(replace(later, checks_order=checks_order), second_junk=True)

    def _run(self, conditions: Conditions, second_junk: bool = False, **asked: Any) -> Run:
        request = self._request(conditions, second_junk)._replace(**asked)
        if conditions.timing:
            request = with_timing(request, timing_of(self.chip), conditions.timing)
        search = CycleSearch(self.variant.unoptimised, partial(self._request_with_values, conditions, second_junk))
        recording = conditions.runner.run(request, search if conditions.explains_slowness else None)
        return Run(request, recording, self._memories)

    def _request_with_values(self, conditions: Conditions, second_junk: bool) -> KernelRequest | None:
        """None if they are too large to hold."""
        if not self.holds_values and self.binding.bytes_with(self.outputs) > MAX_HELD_BYTES:
            return None
        held = copy(self)
        held.holds_values = True
        held._input_bytes = {
            each.name: self._input_bytes[each.name] or held._filled(each) for each in self.binding.inputs
        }
        return held._request(conditions, second_junk)

    @property
    def stores(self) -> int:
        return sum(core.copies_out for core in self.first.recording.cores)

    @property
    def trouble(self) -> str:
        """Why the first run's values cannot be trusted, or ""."""
        recording = self.first.recording
        # The stand-in runs the calls in the order of their lines, so a race does not spoil its values.
        harmless = (Code.RACE, Code.UNCOVERED) if self.untouched_outputs else (Code.RACE,)
        errors = [
            str(each.code) for each in recording.findings if each.severity == "error" and each.code not in harmless
        ]
        endings = {"slow": "a timeout", "not-modelled": "a call that is not modelled", "too-large": "a lack of room"}
        return errors[0] if errors else endings.get(recording.status, "")

    @property
    def is_sound(self) -> bool:
        return not self.trouble

    @property
    def inputs_without_values(self) -> list[str]:
        """By name. A large case has values only for its small inputs."""
        return [name for name, data in self._input_bytes.items() if data is None]

    def input_values(self, operand: Operand) -> Array:
        """In the operand's shape."""
        data = self._input_bytes[operand.name]
        assert data is not None
        return unpacked(data.array(_BYTE), operand.dtype)[: operand.size].reshape(operand.shape)

    @cached_property
    def input_loads(self) -> list[tuple[Operand, Loads]]:
        """Empty if the kernel did not start."""
        # The inputs are the first memories.
        return list(zip(self.binding.inputs, self.first.recording.loads, strict=False))

    def reads_whole(self, operand: Operand) -> bool:
        loads = self.first.recording.loads
        read = loads[self._memories[operand.name]].elements if loads else None
        return read is not None and read.distinct >= operand.size

    def written(self, output: Operand) -> Written | None:
        """None if the kernel did not start."""
        return self._written.get(self._memories[output.name])

    @cached_property
    def _written(self) -> dict[int, Written]:
        return {each.memory: each for each in self.first.recording.answer.written}

    def writes(self, output: Operand) -> OutputWrites | None:
        """The same in elements."""
        if not (written := self.written(output)):
            return None
        dtype = output.dtype

        def in_elements(runs: Sequence[WrittenRun]) -> CoreRuns:
            # The last byte may have room for more elements than the tensor has.
            return tuple(
                (
                    dtype.elements_in(start),
                    output.size if stop == output.size_bytes else dtype.elements_touched(stop),
                    core,
                )
                for start, stop, core in runs
            )

        last = in_elements(written.runs) if written.runs or not written.distinct_bytes else None
        return OutputWrites(last, *map(in_elements, (written.hidden, written.overlaps, written.extents)))

    def written_count(self, output: Operand) -> int:
        written = self.written(output)
        return min(output.dtype.elements_in(written.distinct_bytes), output.size) if written else 0

    @cached_property
    def untouched_outputs(self) -> list[Operand]:
        """Those of which no core writes anything, if all the others are whole."""
        uncovered = {each.operand for each in self.first.recording.findings if each.code is Code.UNCOVERED}
        lacking = [output for output in self.outputs if output.name in uncovered]
        # By bytes, since half of an element is a store too.
        touched = {each.name for each in self.outputs if (written := self.written(each)) and written.distinct_bytes}
        is_excused = touched and touched.isdisjoint(uncovered)
        return [each for each in lacking if is_excused and not self.reported_shape(each)]

    def reported_shape(self, output: Operand) -> Shape | None:
        """For an output whose shape depends on the data, if the kernel reported one."""
        written = self.written(output)
        return (written and written.reported_shape) or None

    @property
    def lacks_shapes(self) -> list[Operand]:
        """The outputs for which the kernel should have reported a shape, and reported none that fits."""
        due = {each.output for each in self.first.request.shape_reports}
        return [each for each in self.outputs if self._memories[each.name] in due and not self.reported_shape(each)]

    def length(self, output: Operand) -> int:
        """How many of its first elements are results. The rest may hold anything."""
        shape = self.reported_shape(output)
        return prod(shape) if shape else 0 if output.port.shape_from_kernel else output.size

    def values(self, output: Operand) -> Array:
        """Flat."""
        return self.first.values(output)

    def undefined(self, output: Operand) -> Mismatches:
        """The elements that differ with the junk."""
        return self._undefined.get(output.name) or Mismatches()

    @cached_property
    def _undefined(self) -> dict[str, Mismatches]:
        found = {}
        for output in self.outputs if self.second else ():
            assert self.second is not None
            ours, theirs = bits(self.values(output)), bits(self.second.values(output))
            found[output.name] = Mismatches()
            for piece in pieces(self.length(output)):
                found[output.name].add(piece, ours[piece] != theirs[piece])
        return found

    def unreliable(self, output: Operand, piece: slice) -> Mask | None:
        """The elements that already have a finding, as undefined or as never written. None if there are none."""
        mask = None
        if self.second and self.undefined(output).count:
            mask = bits(self.values(output)[piece]) != bits(self.second.values(output)[piece])
        if any((each.code, each.operand) == (Code.UNCOVERED, output.name) for each in self.first.recording.findings):
            # The runner sets them to 0.
            is_zero = ~self.values(output)[piece].view(np.uint8).reshape(-1, output.dtype.bytes).any(axis=1)
            mask = is_zero if mask is None else mask | is_zero
        return mask

    def mismatches(
        self, output: Operand, wanted: Array, tolerance: Tolerance, finite: Literal["", "wanted", "both"] = ""
    ) -> Mismatches:
        """`finite` leaves out the elements where those values are not."""
        found, actual = Mismatches(), self.values(output)
        for piece in pieces(wanted.size):
            if np.array_equal(bits(actual[piece]), bits(wanted[piece])):
                continue
            failed = tolerance.misses(actual[piece], wanted[piece])
            for values in {"": (), "wanted": (wanted,), "both": (wanted, actual)}[finite]:
                failed &= np.isfinite(widened(values[piece]))
            unreliable = self.unreliable(output, piece)
            found.add(piece, failed if unreliable is None else failed & ~unreliable)
        return found

    def value_finding(self, code: Code, output: Operand, found: Mismatches, message: str, help: str) -> Finding:
        """One more run tells which core and line stored the first of the elements."""
        watch = Watch(self._memories[output.name], found.start * output.dtype.bytes // output.dtype.per_byte)
        search = JunkSearch() if code is Code.UNDEFINED_VALUE else None
        recording = self._run(self._later, watch=watch, junk_search=search).recording
        store = recording.answer.watched
        core, source = (store.core, recording.locate(store.place)) if store else (None, None)
        file, line = source or (None, None)
        if not store and output.port.name in self.binding.inouts:
            message += " No core writes it."
            help = "Look for a division that drops its remainder, a tail of 0, or a store that goes to another place."
        if found.count > found.stop - found.start or (found.count > 1 and code is Code.WRONG_VALUE):
            message += f" {found.count:,} of {output.size:,} elements are affected."
        entry = self._junk_entry(recording.answer.junk_readers, output, found.start)
        related = entry and recording.locate(entry.place)
        if entry and related:
            call = "A pointer" if entry.call == "pointer" else entry.call
            message += f" {call} reads that memory, on line {related.line}."
        elements = (found.start, found.stop)
        related = related if related != source else None
        finding = Finding(code, message, help, core, None, output.name, elements, found.count, file, line, related)
        writes = self.writes(output)
        return replace(finding, cores=found.owners(writes.last) if writes and writes.last else ())

    def run_with(self, finding: Finding) -> Run | None:
        """The run in which the stand-in itself found this, if it did."""
        runs = (run for run in (self.first, self.second) if run)
        return next(
            (run for run in runs if any(_place(each) == _place(finding) for each in run.recording.findings)), None
        )

    def watch_for(self, finding: Finding) -> Watch | None:
        """The byte whose store shows a fault in an output's values. For a gap it is the one before."""
        output = next((each for each in self.outputs if each.name == finding.operand), None)
        is_gap = finding.code is Code.UNCOVERED
        if not (output and finding.elements and finding.line) or (self.run_with(finding) and not is_gap):
            return None
        byte = finding.elements[0] * output.dtype.bytes - is_gap
        return Watch(self._memories[output.name], byte) if byte >= 0 else None

    def request_showing(self, finding: Finding | None) -> KernelRequest:
        """For one more run that has this finding, with fresh outputs."""
        run = (finding and self.run_with(finding)) or self.first
        request = self._request(replace(self._later, checks_order=True), run.request.second_junk)
        return request._replace(
            watch=self.watch_for(finding) if finding else None,
            seeks_cycles=run.recording.was_slow,
            follows_polling=run.request.follows_polling,
        )

    def _junk_entry(self, readers: Sequence[JunkReader], output: Operand, position: int) -> JunkReader | None:
        """The call through which junk gets into this element."""
        # Changed junk stays changed for later readers, so the last one that has an effect is the one that uses it.
        for index, reader in [*enumerate(readers)][::-1][:_MOST_JUNK_READERS]:
            if not reader.is_scalar:
                changed = self._run(self._later, junk_search=JunkSearch(index)).values(output)
                if bits(changed)[position] != bits(self.values(output))[position]:
                    return reader
        return next((reader for reader in readers if reader.is_scalar), None)

    def _filled(self, operand: Operand) -> SharedBytes | None:
        if not self.holds_values and operand.size_bytes > _SMALL_INPUT_BYTES:
            return None
        data = SharedBytes(operand.size_bytes)
        self.inputs.fill(operand, data)
        return data

    def _output_memory(self, output: Operand) -> Memory:
        aliased = self.binding.input_named.get(output.name)
        port, size_bytes = output.port, max(output.size_bytes, aliased.size_bytes if aliased else 0)
        init_value = self.binding.init_value(port)
        initialised = self._starts_with_values(output) or port.shape_from_kernel
        data = SharedBytes(size_bytes) if self.holds_values else None
        if data and (source := aliased or (output if output.data else None)):
            self.inputs.fill(source, data)
        elif data and init_value:
            data.fill(packed(converted(np.full(PIECE_ELEMENTS, init_value), output.dtype), output.dtype), size_bytes)
        return Memory(
            output.name, "output", size_bytes, output.dtype.bytes, data, initialised, per_byte=output.dtype.per_byte
        )

    def _request(self, conditions: Conditions, second_junk: bool) -> KernelRequest:
        tensors = {
            each.name: Memory(
                each.name,
                "input",
                each.size_bytes,
                each.dtype.bytes,
                self._input_bytes[each.name],
                per_byte=each.dtype.per_byte,
            )
            for each in self.binding.inputs
        } | {output.name: self._output_memory(output) for output in self.outputs}
        memories = list(tensors.values())
        arguments = [self._argument(parameter, memories) for parameter in self.variant.parameters]
        return KernelRequest(
            self.variant.library,
            memories,
            arguments,
            self.block_dim,
            Limits(**TARGETS[self.chip.arch.name].device_limits(self.chip.cores, self.chip.ub_bytes)),
            tiling_key=Unsigned(self.setup.answer.tiling_key),
            holds_values=self.holds_values,
            second_junk=second_junk,
            auto_sync=conditions.auto_sync,
            framework_launch=conditions.framework_launch,
            checks_order=conditions.checks_order,
            most_work=conditions.most_work,
            cpu_seconds=conditions.cpu_seconds,
            shape_reports=tuple(self._shape_reports(arguments)),
            runs_extremes_first=any(each.size_bytes >= _HUGE_BYTES for each in tensors.values()),
            dynamic_ub_bytes=self.setup.answer.dynamic_ub_bytes,
            # The same in both runs of a case, since the order of atomics changes the last bits of a sum.
            thread_seed=sum(each.size_bytes for each in tensors.values()) % 2**31,
            threads=self.setup.answer.threads,
            grid=self.setup.answer.grid,
        )

    def _shape_reports(self, arguments: list[int | None]) -> Iterator[ShapeReport]:
        """For the outputs that must be written up to the shape that the kernel reports."""
        memory = next(
            (at for at, each in zip(arguments, self.variant.parameters, strict=True) if each.role == "shapes"), None
        )
        ports = [port for port in self.binding.definition.outputs if port.shape_from_kernel]
        for output in self.outputs if memory is not None else ():
            if output.port in ports and output.port.presence != "dynamic" and not self._starts_with_values(output):
                assert memory is not None
                yield ShapeReport(self._memories[output.name], memory, ports.index(output.port) * _REPORTED_SHAPE_BYTES)

    def _starts_with_values(self, output: Operand) -> bool:
        is_aliased = output.name in self.binding.input_named
        return is_aliased or bool(output.data) or self.binding.init_value(output.port) is not None

    def _argument(self, parameter: Parameter, memories: list[Memory]) -> int | None:
        """The index of the parameter's memory, which is added to `memories` unless it is a tensor."""
        definition = self.binding.definition
        if parameter.role == "null":
            return None
        if parameter.role in ("input", "output"):
            is_input = parameter.role == "input"
            port = (definition.inputs if is_input else definition.outputs)[parameter.index]
            operands = [each for each in (self.binding.inputs if is_input else self.outputs) if each.port is port]
            if port.presence != "dynamic":
                return self._memories[operands[0].name] if operands else None
            members = tuple(ListMember(self._memories[each.name], each.shape) for each in operands)
            memories.append(Memory(f"the list {port.name}", "list", members=members))
        elif parameter.role == "workspace":
            is_zeroed, size_bytes = parameter.name in self.setup.zeroed, self.setup.answer.workspace_bytes
            size_bytes = max(size_bytes, _SYNC_BYTES * is_zeroed)
            memories.append(Memory(parameter.name, "workspace", size_bytes, initialised=is_zeroed))
        elif parameter.role == "shapes":
            reported = sum(port.shape_from_kernel for port in definition.outputs)
            memories.append(Memory(parameter.name, "workspace", reported * _REPORTED_SHAPE_BYTES))
        else:
            if parameter.name not in self._tiling_bytes:
                content = self.setup.by_value.get(parameter.name, self.tiling)
                # The framework copies whole blocks, and a struct's padding at the end is read with it.
                self._tiling_bytes[parameter.name] = SharedBytes.of(
                    content.ljust(round_up(len(content), BLOCK_BYTES), b"\0")
                )
            data = self._tiling_bytes[parameter.name]
            fields = self.setup.addresses.get(parameter.name, {})
            addresses = tuple(StoredAddress(byte, self._memories[name]) for byte, name in fields.items())
            memories.append(Memory(parameter.name, "tiling", data.size_bytes, data=data, addresses=addresses))
        return len(memories) - 1

    def findings(self) -> Iterator[Finding]:
        """Of the kernel's accesses in both runs, each once. The junk may lead the second run to another fault."""
        yield from self.first.recording.findings
        known = set(map(_place, self.first.recording.findings))
        for each in self.second.recording.findings if self.second else ():
            if _place(each) not in known:
                yield each


def _place(finding: Finding) -> tuple[object, ...]:
    return finding.code, finding.file, finding.line, finding.operand


# Sets a binding up, and runs its kernel once.
RunTrial = Callable[[Binding, Chip, Style], Trial]


def attempted(run: RunTrial, binding: Binding, chip: Chip, style: Style) -> Trial | None:
    """None if the operator does not get as far as its kernel. For a case that is not the user's, that is no fault."""
    try:
        return run(binding, chip, style)
    except MachineLimit:
        raise
    except TilecalcError:
        return None
