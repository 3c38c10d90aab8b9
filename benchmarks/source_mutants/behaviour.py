"""Whether a mutant behaves as its original does. Both run on the same values, and no value check is used."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from tilecalc.errors import InputError
from tilecalc.native.judge.report import Judged
from tilecalc.native.launch.arrays import typical_magnitude, usual_tolerance, widened
from tilecalc.native.operator import Operator
from tilecalc.results.run_report import Ending
from tilecalc.spec.launch import Launch

HELD_BYTES = 2**26
_MOST_WORK = 3.0
# Another tile or share changes the order of a sum. A fault changes far more.
_ROUNDINGS = 20

Change = Literal["other results", "a faulty access", "far slower", "refuses a case", "none", "does not compile"]


class Reference(NamedTuple):
    launch: Launch
    digest: bytes
    work: float


def _run(operator: Operator, launch: Launch, most_work: float = _MOST_WORK) -> Judged:
    return operator.judge(launch, HELD_BYTES, most_work, accesses_only=True)


def _results(judged: Judged) -> list[np.ndarray]:
    trial = judged.outcome.trial
    return [trial.values(each)[: trial.length(each)] for each in trial.outputs] if trial and trial.holds_values else []


def _digest(judged: Judged) -> bytes:
    return b"".join(sha256(values.view(np.uint8)).digest() for values in _results(judged))


def _is_sound(judged: Judged) -> bool:
    trial = judged.outcome.trial
    return judged.outcome.ending is Ending.JUDGED and trial is not None and trial.is_sound


def references(path: Path, launches: Sequence[Launch], most_work: float) -> list[Reference]:
    """Of those launches that the original runs with values and without an error, until the work is spent."""
    found: list[Reference] = []
    with Operator(path) as operator:
        for launch in launches:
            judged = _run(operator, launch)
            if (trial := judged.outcome.trial) and trial.holds_values and _is_sound(judged):
                found.append(Reference(launch, _digest(judged), trial.first.recording.answer.work))
            if sum(each.work for each in found) > most_work:
                break
    return sorted(found, key=lambda each: each.work)


def change_of(mutant_path: Path, path: Path, known: Sequence[Reference]) -> tuple[Change, Launch | None]:
    """With the launch that shows it."""
    weakest: tuple[Change, Launch | None] = ("none", None)
    try:
        with Operator(mutant_path) as mutant, Operator(path) as original:
            for launch, digest, work in known:
                judged = _run(mutant, launch, 0.5 + 10 * work)
                if judged.outcome.ending is Ending.REFUSED:
                    weakest = ("refuses a case", launch)
                elif any(each.severity == "error" for each in judged.outcome.findings) and not _is_sound(judged):
                    return "a faulty access", launch
                elif _is_sound(judged) and _digest(judged) != digest and _differ(judged, _run(original, launch)):
                    return "other results", launch
                elif judged.outcome.ending is Ending.SLOW:
                    return "far slower", launch
    except InputError:
        return "does not compile", None
    return weakest


def _differ(mutant: Judged, original: Judged) -> bool:
    assert original.outcome.trial
    for output, ours, theirs in zip(original.outcome.trial.outputs, _results(mutant), _results(original), strict=False):
        tolerance = _ROUNDINGS * usual_tolerance(output.dtype)
        absolute = tolerance * typical_magnitude(theirs)
        if ours.size != theirs.size or not np.allclose(widened(ours), widened(theirs), tolerance, absolute, True):
            return True
    return False
