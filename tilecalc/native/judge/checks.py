"""The checks on values that need one trial only: against junk, and for NaN."""

from collections.abc import Iterator

import numpy as np

from tilecalc.native.judge.state import JudgeState
from tilecalc.native.launch.arrays import Array, not_finite, pieces
from tilecalc.native.launch.binding import Operand
from tilecalc.native.run.trial import Trial
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding, has_error
from tilecalc.results.run_report import Ending


def check_defined(trial: Trial) -> Iterator[Finding]:
    for output in trial.outputs:
        if (found := trial.undefined(output)).count:
            yield trial.value_finding(
                Code.UNDEFINED_VALUE,
                output,
                found,
                f"{output.name}[{found.start}:{found.stop}] depends on memory that was never loaded or computed.",
                "Check each load and each call that leads to this store: it must cover as many elements as the "
                "store, and a sum must leave out the padding. Every variable and sum, also one by atomic add, must "
                f"start from a value that you set. If the caller fills the output first, add --data {output.name}=0.",
            )


def require_reported_shapes(outcome: JudgeState, trial: Trial) -> None:
    """Without its shape, nothing tells which elements of an output must be written and defined."""
    if not trial.holds_values or outcome.ending is not Ending.JUDGED or has_error(outcome.findings):
        return
    # A scalar's shape looks like none.
    for output in [each for each in trial.lacks_shapes if each.size > 1 and each.port.presence == "required"][:1]:
        outcome.stop(
            Ending.NEEDS_FLAGS,
            f"The kernel reports no shape for {output.name} that fits its {output.size:,} elements. On every path, it "
            f"must write the rank and the sizes as uint64_t. If {output.name} is larger, add --result "
            f"{output.name}=SHAPE.",
        )


def results_in(trial: Trial, output: Operand) -> Array:
    """Flat, and up to the length that the kernel reports."""
    return trial.values(output)[: trial.length(output) if trial.reported_shape(output) else None]


def note_not_finite(outcome: JudgeState) -> None:
    """NaN equals NaN in every check, so such results show nothing."""
    trial = outcome.trial
    if not (trial and trial.holds_values and outcome.ending is Ending.JUDGED):
        return
    flat = [results_in(trial, each) for each in trial.outputs if each not in trial.untouched_outputs]
    count = sum(int(np.count_nonzero(not_finite(each[piece]))) for each in flat for piece in pieces(each.size))
    size, outcome.not_finite = sum(each.size for each in flat), count
    if not count:
        return
    if count == size and all(each.code is not Code.WRONG_VALUE for each in outcome.findings):
        unused = outcome.values_text if outcome.golden else ""
        outcome.values, outcome.values_text = "none", f"Not checked: every result is NaN or infinite. {unused}".rstrip()
    else:
        outcome.values_text += f" {count:,} of {size:,} results are NaN or infinite."
