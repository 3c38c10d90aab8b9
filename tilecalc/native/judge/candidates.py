"""For `tune`: the user's case under other numbers, judged by what it did under the host's own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tilecalc.limits import MAX_CORES
from tilecalc.native.failures import HostRefusal, NotModelled, OperatorFault
from tilecalc.native.judge.checks import results_in
from tilecalc.native.launch.adjusted import Adjusted
from tilecalc.native.launch.arrays import Tolerance, bits, is_inexact, usual_tolerance
from tilecalc.native.launch.setups import BoundOperator, Setup
from tilecalc.native.run.timing import Detail, plain_estimate
from tilecalc.native.run.trial import Trial
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding, in_report_order
from tilecalc.results.run_report import Ending
from tilecalc.spec.tensors import Number
from tilecalc.timing.estimate import Estimate

# A candidate that needs so much more work than the original is no faster on a device, and may never end.
_WORK_FACTOR, _LEAST_WORK = 10, 2.0


class Accepted(NamedTuple):
    estimate: Estimate
    # Whether its outputs have the original's bits. Otherwise they differ by rounding.
    is_exact: bool


class Candidates:
    """Threads may share one. A rejection is the code of a finding, or the name of an ending."""

    def __init__(self, source: BoundOperator, original: Trial) -> None:
        self._source, self._original = source, original
        most_work = max(_WORK_FACTOR * original.first.recording.answer.work, _LEAST_WORK)
        self._conditions = replace(
            original.conditions, most_work=most_work, timing=Detail.TOTAL, explains_slowness=False
        )

    def set_up(self, settings: Mapping[str, Number]) -> Setup | str:
        """Raises InputError if the settings do not fit the tiling data."""
        original = self._original
        try:
            adjusted = Adjusted(self._source, original.chip, settings)
            setup = adjusted.set_up(original.binding, original.chip, original.inputs)
        except HostRefusal:
            return str(Ending.REFUSED)
        except NotModelled:
            return str(Ending.NOT_MODELLED)
        except OperatorFault as fault:
            return str(fault.finding.code)
        return setup if 1 <= setup.answer.block_dim <= MAX_CORES else str(Code.BLOCK_DIM)

    def judge(self, setup: Setup) -> Accepted | str:
        original = self._original
        try:
            variant = self._source.variant(original.binding, setup)
        except NotModelled:
            return str(Ending.NOT_MODELLED)
        except OperatorFault as fault:
            return str(fault.finding.code)
        trial = original.with_conditions(setup, variant, self._conditions)
        recording = trial.first.recording
        if error := self._first_error(trial):
            return error
        if (estimate := plain_estimate(trial.first.request, recording, trial.chip)) is None:
            return "no-estimate" if recording.status == "finished" else recording.status
        trial.run_with_other_junk()
        if error := self._first_error(trial):
            return error
        if any(trial.undefined(output).count for output in trial.outputs):
            return str(Code.UNDEFINED_VALUE)
        if trial.outputs != original.outputs or any(
            trial.reported_shape(each) != original.reported_shape(each) for each in trial.outputs
        ):
            return str(Code.WRONG_VALUE)
        is_exact = all(
            np.array_equal(bits(results_in(trial, each)), bits(results_in(original, each))) for each in trial.outputs
        )
        return Accepted(estimate, is_exact) if is_exact or self._only_rounds(trial) else str(Code.WRONG_VALUE)

    def _first_error(self, trial: Trial) -> str:
        # The original may leave an output alone, as the judge has allowed.
        excused = {
            (Code.UNCOVERED, each.name) for each in self._original.untouched_outputs if not trial.written_count(each)
        }
        errors: list[Finding] = [
            each
            for each in (*trial.findings(), *trial.variant.rejected)
            if each.severity == "error" and (each.code, each.operand) not in excused
        ]
        return str(in_report_order(errors)[0].code) if errors else ""

    def _only_rounds(self, trial: Trial) -> bool:
        """A few terms that a long sum lacks would pass for rounding, so it must also have read as much."""
        for (_, ours), (_, theirs) in zip(trial.input_loads, self._original.input_loads, strict=True):
            if ours.elements and theirs.elements and ours.elements.distinct < theirs.elements.distinct:
                return False
        for output in trial.outputs:
            wanted = results_in(self._original, output)
            relative = usual_tolerance(output.dtype) if is_inexact(output.dtype) else 0
            if trial.mismatches(output, wanted, Tolerance.for_values(wanted, relative)).count:
                return False
        return True
