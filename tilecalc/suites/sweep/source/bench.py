"""Runs a sweep's cases, and keeps track of what they cost."""

from collections import defaultdict
from math import inf
from typing import NamedTuple

from tilecalc.errors import InputError
from tilecalc.native.builds.runtime_build import runner_program
from tilecalc.native.child.work import metered
from tilecalc.native.failures import HostRefusal, OperatorFault
from tilecalc.native.operator import Operator
from tilecalc.native.source.definition import HostAnswer
from tilecalc.results.run_report import Ending, RunReport
from tilecalc.suites.sweep.source.cases import Launches, Setting, SweptCase

# The most that a case's tensors may take in all, to be run with values.
USUAL_HELD_BYTES = 2**21
# Starting the host and the kernel costs up to this. Only what a case takes beyond it is charged to the budget.
_FREE_SECONDS = 0.04
_NOISE_SECONDS = 0.002

# An InputError stands for a case that could not be run at all.
Result = RunReport | InputError


class _Sample(NamedTuple):
    size: int
    rows: int
    has_values: bool
    seconds: float


class Bench:
    def __init__(self, operator: Operator, launches: Launches) -> None:
        self.operator, self.launches, self.keys = operator, launches, launches.keys
        # CPU time beyond the start of each case. Builds are left out.
        self.spent_seconds = 0.0
        self._least_seconds = inf
        self._samples: defaultdict[Setting, list[_Sample]] = defaultdict(list)
        self._too_slow: list[SweptCase] = []
        self._answers: dict[SweptCase, HostAnswer | HostRefusal | None] = {}
        # Built now, so that no case is charged for it.
        runner_program()

    def run(self, case: SweptCase, seconds: float, held_bytes: int = USUAL_HELD_BYTES) -> Result:
        """`seconds` limits the kernel, unless the user gave --timeout."""
        try:
            launch = self.launches.of(case)
            with metered() as meter:
                report = self.operator.judge(
                    launch, held_bytes, launch.timeout if "timeout" in self.keys.launch else seconds
                ).report()
        except InputError as error:
            return error
        taken = meter.seconds
        self.spent_seconds += max(taken - _FREE_SECONDS, 0)
        # Where a larger case was quick, it is not the size that makes this one slow, but rather a count that wraps.
        samples = (each for others in self._samples.values() for each in others)
        if report.ending is Ending.SLOW and not any(
            each.size >= case.size and each.rows >= case.rows for each in samples
        ):
            self._too_slow.append(case)
        self._note_cost(case, report, taken)
        return report

    def _note_cost(self, case: SweptCase, report: RunReport, seconds: float) -> None:
        written_bytes = report.movement.bytes_out if report.movement else 0
        # A run that ended early says nothing of a whole one.
        if report.ending is Ending.JUDGED and (written_bytes or report.ok):
            self._least_seconds = min(self._least_seconds, seconds)
            self._samples[case.setting].append(_Sample(case.size, case.rows, report.values != "none", seconds))

    def has_shown_slow(self, case: SweptCase, seconds: float, held_bytes: int) -> bool:
        """Whether a smaller case ran out of time, or all those of about this size took longer than `seconds`."""
        has_values = case.size_bytes <= held_bytes
        alike = [
            each.seconds
            for samples in self._samples.values()
            for each in samples
            if each.has_values == has_values and case.size / 4 <= each.size <= 4 * case.size
        ]
        return self.predicted_seconds(case, held_bytes) == inf or min(alike, default=0) > seconds

    def predicted_seconds(self, case: SweptCase, held_bytes: int = USUAL_HELD_BYTES) -> float:
        """Beyond its start, if work grows no faster than the elements or the rows. 0 if nothing tells."""
        size, rows = case.size, case.rows
        if any(size >= slow.size and rows >= slow.rows for slow in self._too_slow):
            return inf
        has_values = case.size_bytes <= held_bytes
        samples = self._samples[case.setting] or [each for others in self._samples.values() for each in others]
        if not samples:
            return 0.0
        floor = self._least_seconds - _NOISE_SECONDS
        alike = [each for each in samples if each.has_values >= has_values] or samples
        per_element = min((each.seconds - floor) / max(each.size, 1) for each in alike)
        per_row = min((each.seconds - floor) / max(each.rows, 1) for each in samples)
        return size * per_element + (rows - 1) * per_row

    def ask_host(self, case: SweptCase) -> HostAnswer | HostRefusal | None:
        """None if the host fails, or it cannot be asked about this case."""
        if case not in self._answers:
            try:
                self._answers[case] = self.operator.ask_host(self.launches.of(case))
            except HostRefusal as refusal:
                self._answers[case] = refusal.with_traceback(None)
            except (OperatorFault, InputError):
                self._answers[case] = None
        return self._answers[case]

    def is_refused(self, case: SweptCase) -> bool:
        return isinstance(self.ask_host(case), HostRefusal)
