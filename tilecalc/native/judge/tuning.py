"""The search of `tune`: which candidates to try within the budget, and how they rank."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count, islice
from math import gcd, prod

from tilecalc.native.child.work import metered
from tilecalc.native.judge.candidates import Accepted, Candidates
from tilecalc.native.launch.setups import Setup
from tilecalc.native.run.trial import Trial
from tilecalc.progress import Progress
from tilecalc.results.run_report import RunReport
from tilecalc.results.tuning import Candidate, TuneReport
from tilecalc.spec.tensors import Number
from tilecalc.threads import side_by_side

# Our own, for any candidate.
_LEAST_WORK = 0.01
_LARGEST_BATCH = 16
_GOLDEN_SECTION = 0.6180339887

Choices = Mapping[str, Sequence[Number]]


def _spread(total: int) -> Iterator[int]:
    """All numbers below `total`, in an order whose every beginning covers them evenly."""
    step = next(each for each in count(max(int(total * _GOLDEN_SECTION), 1)) if gcd(each, total) == 1)
    return (turn * step % total for turn in range(total))


def _identity(setup: Setup) -> object:
    answer, library = setup.answer, setup.variant and setup.variant.library
    return answer.block_dim, answer.tiling_key, answer.tiling, answer.workspace_bytes, library, *setup.by_value.values()


class Search:
    """It decides by counted work, so its result depends neither on the machine nor on the number of threads."""

    def __init__(self, candidates: Candidates, original: Trial, choices: Choices) -> None:
        self._candidates, self._original, self._choices = candidates, original, choices
        self._total = prod(map(len, choices.values()))
        # By their numbers among all combinations.
        self._setups: dict[int, Setup | str] = {}
        self._verdicts: dict[object, Accepted | str] = {}

    def _settings(self, number: int) -> dict[str, Number]:
        picked = {}
        for name, values in reversed([*self._choices.items()]):
            number, at = divmod(number, len(values))
            picked[name] = values[at]
        return {name: picked[name] for name in self._choices}

    def run(self, budget: float, at_once: int, progress: Progress) -> None:
        # A value that its field cannot hold is the user's slip, and is told before any work.
        for pick in (min, max):
            self._candidates.set_up({name: pick(values) for name, values in self._choices.items()})
        waiting, spent = _spread(self._total), 0.0
        each = max(2 * self._original.first.recording.answer.work, _LEAST_WORK)
        while spent < budget and (batch := [*islice(waiting, min(int((budget - spent) / each) + 1, _LARGEST_BATCH))]):
            self._setups |= (setups := {number: self._candidates.set_up(self._settings(number)) for number in batch})
            new = {_identity(setup): setup for setup in setups.values() if isinstance(setup, Setup)}
            tasks = {key: partial(self._judge, setup) for key, setup in new.items() if key not in self._verdicts}
            for key, (verdict, work) in zip(tasks, side_by_side([*tasks.values()], at_once), strict=True):
                self._verdicts[key] = verdict
                spent += work
            spent += _LEAST_WORK * len(batch)
            each = spent / len(self._setups)
            progress(len(self._setups), min(self._total, max(int(budget / each), len(self._setups))))

    def _judge(self, setup: Setup) -> tuple[Accepted | str, float]:
        with metered() as meter:
            return self._candidates.judge(setup), meter.seconds

    def report(self, original: RunReport) -> TuneReport:
        accepted: dict[object, Candidate] = {}
        rejected: Counter[str] = Counter()
        examples: dict[str, Mapping[str, Number]] = {}
        for number, setup in sorted(self._setups.items()):
            verdict = setup if isinstance(setup, str) else self._verdicts[_identity(setup)]
            if isinstance(verdict, str):
                rejected[verdict] += 1
                examples.setdefault(verdict, self._settings(number))
            elif isinstance(setup, Setup) and (key := _identity(setup)) not in accepted:
                is_original = key == _identity(self._original.setup)
                accepted[key] = Candidate(self._settings(number), setup.answer.block_dim, *verdict, is_original)
        return TuneReport(
            original,
            tuple(sorted(accepted.values(), key=lambda each: each.microseconds)),
            dict(rejected.most_common()),
            examples,
            repeated=len(self._setups) - len(accepted) - rejected.total(),
            untried=self._total - len(self._setups),
        )
