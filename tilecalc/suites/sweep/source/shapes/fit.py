"""How well a case suits the operator: whether the host accepts it, and the kernel uses each tensor whole."""

from dataclasses import dataclass
from functools import cached_property
from math import prod

from tilecalc.errors import InputError
from tilecalc.machine import MachineLimit
from tilecalc.native.builds.compiler import CompileError
from tilecalc.native.failures import DoesNotCompile, HostRefusal, NotModelled
from tilecalc.native.source.definition import HostAnswer
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.run_report import Ending, RunReport
from tilecalc.spec.chips import BLOCK_BYTES
from tilecalc.suites.sweep.source.bench import Bench
from tilecalc.suites.sweep.source.cases import SweptCase

# What a wrong shape or a wrong number leads to.
_MISFITS = {
    *(Code.GM_READ_OOB, Code.GM_WRITE_OOB, Code.UNCOVERED, Code.CORE_OVERLAP),
    *(Code.HOST_FAILED, Code.KERNEL_FAILED, Code.BLOCK_DIM),
}
_PROBE_SECONDS = 0.3


@dataclass(frozen=True)
class Fit:
    case: SweptCase
    answer: HostAnswer | HostRefusal | None
    # None if the host refused.
    result: RunReport | InputError | None
    # The inputs that only the host needs to read.
    host_inputs: frozenset[str]
    kernel_reached: int

    @property
    def report(self) -> RunReport | None:
        return self.result if isinstance(self.result, RunReport) else None

    @property
    def is_accepted(self) -> bool:
        return isinstance(self.answer, HostAnswer)

    @property
    def tiling_key(self) -> int | None:
        return self.answer.tiling_key if isinstance(self.answer, HostAnswer) else None

    @property
    def is_blocked(self) -> bool:
        """The kernel cannot be run, so nothing more can be learnt from it."""
        is_unmodelled = self.report and self.report.ending is Ending.NOT_MODELLED and not self.misfits
        return bool(is_unmodelled) or isinstance(self.result, DoesNotCompile | CompileError | NotModelled)

    @cached_property
    def errors(self) -> list[Finding]:
        return [each for each in self.report.findings if each.severity == "error"] if self.report else []

    @cached_property
    def misfits(self) -> list[Finding]:
        return [each for each in self.errors if each.code in _MISFITS and not self._is_of_unused_output(each)]

    def _is_of_unused_output(self, finding: Finding) -> bool:
        """Many operators leave an output alone in some mode."""
        assert self.report is not None
        counts = {
            each.name: count for each, count in zip(self.report.outputs, self.report.written_counts, strict=False)
        }
        return finding.code is Code.UNCOVERED and counts.get(finding.operand) == 0 and any(counts.values())

    @cached_property
    def takes_more(self) -> bool:
        """Whether a read passes an input's end, but not to finish a block. The kernel then expects a larger input."""
        uses = zip(self.report.inputs, self.report.input_uses, strict=False) if self.report else ()
        return any(
            use.reach > prod(each.shape) and each.dtype and use.longest_load * each.dtype.bytes % BLOCK_BYTES
            for each, use in uses
        )

    @cached_property
    def has_run(self) -> bool:
        """The kernel was judged, and had an output to write."""
        report = self.report
        if not (report and report.status == "judged" and report.shares):
            return False
        return not report.outputs or any(prod(each.shape) for each in report.outputs)

    @property
    def is_sound(self) -> bool:
        return self.has_run and not self.misfits

    @property
    def is_exact(self) -> bool:
        """It is sound, and reads no less and no more of an input than there is."""
        return self.is_sound and not (self.unread or self.overreads or self.takes_more)

    @property
    def host_failure(self) -> Finding | None:
        return next((each for each in self.misfits if each.code is Code.HOST_FAILED), None)

    @property
    def did_not_start(self) -> bool:
        """The host took the case, but its launch failed, as for a tiling key that the kernel lacks."""
        return bool(self.is_accepted and self.report and self.misfits and not self.report.shares)

    @property
    def starts_too_early(self) -> bool:
        """Whether an access lies before a tensor's start. No longer tensor would hold it."""
        return any(each.elements and each.elements[0] < 0 for each in self.misfits)

    @cached_property
    def _read(self) -> list[tuple[str, int]]:
        """The inputs that the kernel does not read whole, each with the elements that it does read."""
        uses = zip(self.report.inputs, self.report.input_uses, strict=False) if self.report else ()
        short = (
            (str(each.name), use.read) for each, use in uses if use.read is not None and use.read < prod(each.shape)
        )
        return [(name, read) for name, read in short if name not in self.host_inputs]

    @property
    def unread(self) -> frozenset[str]:
        """The inputs that the kernel reads only a part of."""
        return frozenset(name for name, read in self._read if read)

    @property
    def ignored(self) -> frozenset[str]:
        """Those that it never reads. Another shape is unlikely to change that."""
        return frozenset(name for name, read in self._read if not read)

    @property
    def overreads(self) -> frozenset[str | None]:
        """The tensors that it reads a little past."""
        findings = self.report.findings if self.report else ()
        return frozenset(each.operand for each in findings if each.code is Code.ALLOCATOR_SLACK)

    @property
    def output_elements(self) -> int:
        return sum(prod(each.shape) for each in self.report.outputs) if self.report else 0

    @property
    def changes_lengths(self) -> bool:
        """Whether an output has an axis that no input has."""
        sides = (self.report.inputs, self.report.outputs) if self.report else ((), ())
        inputs, outputs = ({axis for each in some for axis in each.shape} for some in sides)
        return bool(outputs - inputs - {1})

    @property
    def has_several_cores(self) -> bool:
        return bool(self.report and sum(share.bytes_in > 0 or share.bytes_out > 0 for share in self.report.shares) > 1)

    @property
    def is_perfect(self) -> bool:
        return self.is_sound and self.has_several_cores and not (self.unread or self.errors)

    @property
    def host_reached(self) -> int:
        return self.answer.reached if self.answer else 0

    @cached_property
    def flaws(self) -> tuple[int, ...]:
        """Less is better. While the host refuses, a case is better the further the host gets."""
        if self.is_blocked:
            return (1,)
        if not self.has_run:
            return (
                3 if self.is_accepted else 4 if self.report else 5 if self.answer else 6,
                -self.host_reached.bit_count(),
            )
        misfits = {(each.code, each.operand) for each in self.misfits}
        return (
            2 * bool(misfits),
            len(misfits),
            len(self.unread | self.ignored),
            not self.has_several_cores,
            bool(self.errors),
        )

    def is_built_like(self, other: "Fit") -> bool:
        """Whether both run the same build of the kernel."""
        return self.tiling_key == other.tiling_key and self.case.setting.row == other.case.setting.row

    def is_no_worse_than(self, other: "Fit") -> bool:
        is_read = self.unread | self.ignored <= other.unread | other.ignored
        return self.is_sound and is_read and self.takes_more <= other.takes_more and self.overreads <= other.overreads


def is_blind_to(first: Fit, second: Fit) -> bool:
    """Whether the host gives both the same tiling."""
    one, other = first.answer, second.answer
    if not (isinstance(one, HostAnswer) and isinstance(other, HostAnswer)):
        return False
    return (one.block_dim, one.tiling_key, one.tiling) == (other.block_dim, other.tiling_key, other.tiling)


class Prober:
    """Runs cases only to see how they fit. They give no findings."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._fits: dict[SweptCase, Fit] = {}
        inputs = bench.launches.definition.inputs
        self._host_inputs = frozenset(port.name for port in inputs if port.value_dependent)
        # In calls of the host. A run of the kernel takes about as long as three, and a slow one as many more.
        self._effort = 0

    @property
    def effort(self) -> float:
        return self._effort + 1000 * self._bench.costs.spent_seconds

    def answer(self, case: SweptCase) -> HostAnswer | HostRefusal | None:
        self._effort += 1
        return self._bench.ask_host(case)

    def fit(self, case: SweptCase) -> Fit:
        if case not in self._fits:
            answer, result, reached = self.answer(case), None, 0
            if not isinstance(answer, HostRefusal):
                self._effort += 3
                result, reached = self._bench.probe(case, _PROBE_SECONDS)
            if isinstance(result, MachineLimit):
                # It would pass for a case that does not fit.
                raise result
            self._fits[case] = Fit(case, answer, result, self._host_inputs, reached)
        return self._fits[case]
