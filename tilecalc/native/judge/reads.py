"""Finds a wrong input offset by what the kernel read. That needs no values, and so works at every size.

A wrong offset leaves elements unread, or, if it is in one pass of several, makes some be read more often than others.
A right kernel may do either. So it is a fault only if a miniature of the case does not, and needs every element.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tilecalc.native.child.kernel_records import Loads, ReadElements
from tilecalc.native.judge.elementwise import ProbeAnswer
from tilecalc.native.judge.miniatures import (
    Miniature,
    Miniatures,
    Reading,
    attribute_numbers,
    axis_lengths,
    miniatures_of,
    resized,
    scaled,
)
from tilecalc.native.launch.arrays import bits
from tilecalc.native.launch.binding import Operand
from tilecalc.native.launch.inputs import Style
from tilecalc.native.run.trial import RunTrial, Trial, attempted
from tilecalc.native.source.attribute_names import is_axis_name, is_window_name
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.spec.chips import BLOCK_BYTES
from tilecalc.spec.shapes import format_shape

# With fewer elements, uneven reads add up to whole passes by chance.
_LEAST_FOR_PASSES = 64
_NEAR_END = 0.99
_ADVICE = (
    "Check that each load of this input has the core's and the step's offset, that no part of the offset is too narrow "
    "for this size, and that the loop reaches the end."
)


def reads_show_offsets(trial: Trial) -> bool:
    """Whether the reads leave no room for a missing or wrapped offset. Padding may add a little to a single pass."""
    pairs = [(operand, loads.elements) for operand, loads in trial.input_loads]
    return all(
        read and read.distinct in (0, operand.size) and (read.is_even or read.total < 2 * operand.size)
        for operand, read in pairs
    )


def _has_uneven_passes(operand: Operand, read: ReadElements | None) -> bool:
    """A wrong offset does not change how much is loaded. Padding, or a tile that stays in the UB, does."""
    return bool(read and not read.is_even and operand.size >= _LEAST_FOR_PASSES and read.total % operand.size == 0)


def _shape_text(small: Miniature, at: int) -> str:
    return format_shape(small.binding.inputs[at].shape)


@dataclass(frozen=True)
class ReadCheck:
    """For a trial that has no error."""

    trial: Trial
    miniatures: Miniatures
    # For cases of this size, and for small ones.
    run: RunTrial
    probe: RunTrial
    probed: Callable[[], ProbeAnswer]

    def findings(self) -> Iterator[Finding]:
        for at, (operand, loads) in enumerate(self.trial.input_loads):
            if not (read := loads.elements) or not read.distinct:
                continue
            finding = None
            if read.distinct < operand.size:
                finding = self._unread(at, operand, loads, read)
            elif _has_uneven_passes(operand, read):
                finding = self._uneven(at, operand, read)
            if finding and self._ignores_values(at):
                file, line = self.trial.first.recording.locate(loads.place) or (None, None)
                yield replace(finding, file=file, line=line)

    def stops_short(self) -> bool:
        """For a run that was cut short: whether its last core has ended, far from the end of an input that it needs."""
        first = self.trial.first
        # The second core comes fourth.
        if not (first.request.runs_extremes_first and any(core.bytes_in for core in first.recording.cores[1:2])):
            return False
        return any(
            0 < loads.reach_bytes < _NEAR_END * operand.size_bytes and self._why_needed(at, loads_enough=False)
            for at, (operand, loads) in enumerate(self.trial.input_loads)
        )

    def _readings(self, at: int) -> Iterator[tuple[Miniature, Reading]]:
        for alike in miniatures_of(self.trial.binding, self.trial.chip):
            found = []
            for small in alike:
                if readings := self.miniatures.readings(small, self.probe):
                    found.append(readings[at])
                    yield small, readings[at]
            # It skips elements, and a larger one would too.
            if found and not any(each.is_whole for each in found):
                return

    def _why_needed(self, at: int, loads_enough: bool) -> str:
        """A sentence on why all of the input must be read, or ""."""
        name, verdict = self.trial.binding.inputs[at].name, self.probed()
        if verdict.is_elementwise and name in verdict.whole_inputs:
            return "The operator is elementwise, and so needs every element."
        # Windows may overlap and still drop a remainder, and a part of a filter may only ever meet the padding.
        if any(map(is_window_name, self.trial.binding.attrs)):
            if at > 0:
                return ""
            loads_enough = False
        small, reading = next(((small, each) for small, each in self._readings(at) if each.is_whole), (None, None))
        if not (small and reading):
            return ""
        # A kernel that loads less than the input has may be meant to, as when a pooling drops a remainder.
        outputs = tuple(scaled(each.shape, small.lengths) for each in self.trial.outputs)
        if (loads_enough or outputs == reading.output_shapes) and self.miniatures.needs_all(small, at, self.probe):
            return f"With the shape {_shape_text(small, at)}, the result depends on all of {name}."
        return ""

    def _why_shifted(self, at: int) -> str:
        small = next((small for small, reading in self._readings(at) if reading.uses_what_follows), None)
        return f"As many are read past its end, and at {_shape_text(small, at)} the result has junk." if small else ""

    def _why_repeated(self, operand: Operand, read: ReadElements) -> str:
        """For an offset that is wrong even in a miniature. With no number to pick by, nothing reads so."""
        trial = self.trial
        # A gate has one main input, and takes both of its halves.
        is_main = read.total == operand.size and sum(each.size >= operand.size for each in trial.binding.inputs) == 1
        sizes = [read.distinct] if is_main else []
        alike = [each for each in trial.outputs if each.shape == operand.shape or each.size in sizes]
        # An axis picks no part, and a gate's bools only swap its halves.
        picking = {
            name: value
            for name, value in trial.binding.attrs.items()
            if not (is_axis_name(name) or (is_main and isinstance(value, bool)))
        }
        has_numbers = any(attribute_numbers(replace(trial.binding, attrs=picking))) or any(
            each.dtype.is_integer for each in trial.binding.inputs
        )
        if (
            has_numbers
            or not (alike and trial.holds_values)
            or read.total % operand.size
            or operand.size % read.distinct
        ):
            return ""
        # A kernel that only fills its output may load anything.
        values = bits(trial.values(alike[0]))
        if (values == values[0]).all():
            return ""
        return f"The same {read.distinct:,} are loaded again and again in their place."

    def _unread(self, at: int, operand: Operand, loads: Loads, read: ReadElements) -> Finding | None:
        unread, (start, stop) = operand.size - read.distinct, (read.unread_start, read.unread_stop)
        is_shifted = operand.dtype.elements_in(loads.reach_bytes - operand.size_bytes) == unread == stop
        reason = self._why_needed(at, read.total >= operand.size) or (is_shifted and self._why_shifted(at))
        if not (reason := reason or self._why_repeated(operand, read)):
            return None
        more = f", or {unread - stop + start:,} more of its {operand.size:,} elements" * (unread > stop - start)
        message = f"No core reads {operand.name}[{start}:{stop}]{more}. {reason}"
        return Finding(Code.WRONG_VALUE, message, _ADVICE, operand=operand.name, elements=(start, stop), count=unread)

    def _uneven(self, at: int, operand: Operand, read: ReadElements) -> Finding | None:
        small = next((small for small, reading in self._readings(at) if reading.is_whole and reading.is_even), None)
        if not (small and self.miniatures.needs_all(small, at, self.probe) and self._stays_uneven(at, operand)):
            return None
        if self._follows_cores(at, operand, read):
            return None
        message = (
            f"The loads of {operand.name} add up to {read.total // operand.size:,} whole passes, but some elements are "
            "read more often than others. So one pass reads from a wrong place. With the shape "
            f"{_shape_text(small, at)}, all are read equally often."
        )
        return Finding(Code.WRONG_VALUE, message, _ADVICE, operand=operand.name)

    def _stays_uneven(self, at: int, operand: Operand) -> bool:
        """A right kernel's loads may add up to whole passes at one length, but not at an unrelated one too."""
        binding = self.trial.binding
        for length in (each for each in axis_lengths(binding) if each in operand.shape and each > BLOCK_BYTES):
            longer = resized(binding, {length: 2 * length + BLOCK_BYTES})
            other = longer and attempted(self.run, longer, self.trial.chip, Style())
            if not (other and other.is_sound):
                return False
            other_operand, loads = other.input_loads[at]
            if not _has_uneven_passes(other_operand, loads.elements):
                return False
        return max(operand.shape) > BLOCK_BYTES

    def _follows_cores(self, at: int, operand: Operand, read: ReadElements) -> bool:
        """Each core may load for itself a row that several share, and more cores may share one row than another."""
        alone = attempted(self.run, self.trial.binding, self.trial.chip.with_cores(1), Style())
        other = alone.input_loads[at][1].elements if alone and alone.is_sound else None
        return bool(other and other.total != read.total and not _has_uneven_passes(operand, other))

    def _ignores_values(self, at: int) -> bool:
        """Indices, masks and searches decide by values what they read."""
        trial = self.trial
        if len(trial.inputs_without_values) == len(trial.binding.inputs):
            return True
        other = attempted(self.run, trial.binding, trial.chip, Style(other="constant"))
        return bool(other and other.is_sound and other.input_loads[at][1] == trial.input_loads[at][1])
