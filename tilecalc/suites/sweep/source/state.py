"""What the stages of one operator's sweep share: its settings, its ledger, and the budget that is left."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import partial
from random import Random

from tilecalc.native.operator import Operator
from tilecalc.progress import Progress, no_progress
from tilecalc.spec.launch import Launch
from tilecalc.spec.tensors import DataRange
from tilecalc.suites.sweep.source.bench import USUAL_HELD_BYTES, Attempt, Bench, Result, Tried
from tilecalc.suites.sweep.source.cases import Launches, Setting, SweptCase
from tilecalc.suites.sweep.source.costs import FREE_SECONDS
from tilecalc.suites.sweep.source.forms import Form
from tilecalc.suites.sweep.source.keys import SweepKeys
from tilecalc.suites.sweep.source.launched import LauncherLaunches
from tilecalc.suites.sweep.source.ledger import Ledger
from tilecalc.suites.sweep.source.limits import SizeLimits
from tilecalc.suites.sweep.source.novelty import Novelty

_DEFAULT_CASES = 300
_LEAST_CASES_PER_SETTING = 10
# Enough for a host's fault, a total that wraps, or a fault in the first steps.
GLANCE_SECONDS = 0.1
LEAST_LIMIT_SECONDS = 0.5
# A case this quick is tried even when the time for slow ones is used up.
QUICK_SECONDS = 0.015
# One case of a setting has values in several steps of every core.
DEEP_HELD_BYTES = 2**25
# Cases are chosen a batch at a time, from what the batches before showed. No size here may depend on the machine.
_LARGEST_BATCH = 64
# A batch that costs this much more than was predicted is followed by a small one.
_SURPRISE_SECONDS = 0.25


class SweepState:
    def __init__(self, operator: Operator, keys: SweepKeys, advance: Progress, cpus: int) -> None:
        self.operator, self.keys, self.advance, self.cpus = operator, keys, advance, cpus
        self.chip = operator.with_chip(Launch(**keys.launch)).chip()
        self.launches = LauncherLaunches(operator, keys) if "launcher" in keys.launch else Launches(operator, keys)
        self.bench, self.ledger = Bench(operator, self.launches, cpus), Ledger(keys)
        self.rng = Random(keys.seed)
        self.left_out: set[SweptCase] = set()
        # Less what the cases of the open batch are predicted to cost.
        self._deadline = 0.0
        # The cases of that batch.
        self.waiting: set[SweptCase] = set()
        self._log: list[tuple[SweptCase, Result]] = []
        self.novelty = Novelty()
        # Where the shapes come from, and what else the sweep took for granted.
        self.origin = ""
        self.assumptions: list[str] = []
        # Of the inputs' values in the folder's cases.
        self.value_ranges: dict[str, list[DataRange]] = {}
        # The smallest known case of each tiling key that the host chose, and that never ran with values.
        self.unchecked_keys: dict[int, SweptCase] = {}
        # The survey fills these in.
        self.limits: SizeLimits | None = None
        self.forms: list[Form] = []
        self.settings: list[Setting] = []

    @property
    def count(self) -> int:
        """How many cases the sweep is to have."""
        return self.keys.cases or max(_DEFAULT_CASES, _LEAST_CASES_PER_SETTING * len(self.settings))

    def allow(self, part: float) -> None:
        self._deadline = self.bench.costs.spent_seconds + part * self.keys.budget

    @property
    def seconds_left(self) -> float:
        return self._deadline - self.bench.costs.spent_seconds

    def predicted_seconds(self, case: SweptCase, held_bytes: int = USUAL_HELD_BYTES) -> float:
        return self.bench.costs.predicted_seconds(case, held_bytes)

    def side_by_side(self, main: Callable[["SweepState"], None], other: Callable[["SweepState"], None]) -> None:
        """Neither stage learns from the other. The other's cases are entered last, and the main budget goes on."""
        parent, branch = self.bench, copy(self)
        branch.ledger = Ledger(self.keys, self.ledger.doubts)
        branch.waiting, branch.left_out, branch._log = set(), set(), []
        branch.ledger.places |= self.ledger.places
        branch.novelty = Novelty()
        branch.advance = no_progress

        def on_own_bench(state: SweepState, stage: Callable[[SweepState], None], bench: Bench) -> None:
            state.bench = bench
            stage(state)

        try:
            parent.in_branches([partial(on_own_bench, self, main), partial(on_own_bench, branch, other)])
        finally:
            left, self.bench = self.seconds_left, parent
            self._deadline = parent.costs.spent_seconds + left
            for case, result in branch._log:
                self.enter(case, result)

    def attempt(self, case: SweptCase, seconds: float, held_bytes: int = USUAL_HELD_BYTES) -> Tried | None:
        """None unless the case is new and has a verdict."""
        return self.attempt_all([Attempt(case, seconds, held_bytes)]).get(case)

    def attempt_all(self, attempts: Iterable[Attempt | None], batch_size: int = 1) -> dict[SweptCase, Tried]:
        """Gives the new cases with a verdict. `attempts` is read a batch at a time, so it can go by what is left."""
        judged: dict[SweptCase, Tried] = {}
        offered = filter(None, attempts)
        while True:
            deadline, batch = self._deadline, dict[SweptCase, Attempt]()
            for attempt in offered:
                if attempt.case not in self.ledger.places and batch.setdefault(attempt.case, attempt) is attempt:
                    self.waiting.add(attempt.case)
                    predicted = min(self.predicted_seconds(attempt.case, attempt.held_bytes), attempt.seconds)
                    self._deadline -= max(predicted - FREE_SECONDS, 0)
                if len(batch) == batch_size:
                    break
            expected_left, self._deadline = self.seconds_left, deadline
            if not batch:
                return judged
            for case, result in zip(batch, self.bench.run([*batch.values()]), strict=True):
                self.enter(case, result)
                if isinstance(result, Tried) and result.is_judged:
                    judged[case] = result
            self.waiting.clear()
            is_surprise = self.seconds_left < expected_left - _SURPRISE_SECONDS
            batch_size = 2 if is_surprise else min(4 * batch_size, _LARGEST_BATCH)

    def enter_new_or_repeated(self, case: SweptCase, result: Result) -> None:
        (self.ledger.add_extra if case in self.ledger.places else self.enter)(case, result)

    def enter(self, case: SweptCase, result: Result) -> None:
        if case not in self.ledger.places:
            self._log.append((case, result))
            self.left_out.discard(case)
            self.ledger.add(case, result)
            if isinstance(result, Tried):
                self.novelty.add(case, result)
            self.advance(len(self.ledger.marks), self.count)

    def if_within(self, case: SweptCase, seconds: float) -> Attempt | None:
        """None if it is likely to take longer."""
        return self._if(self.predicted_seconds(case) <= seconds, Attempt(case, seconds))

    def unless_shown_slow(self, case: SweptCase, held_bytes: int, needs_report: bool = False) -> Attempt | None:
        """For a case that no other makes up for. A prediction from small cases is too rough to leave it out."""
        seconds = max(self.seconds_left / 4, LEAST_LIMIT_SECONDS / 2)
        has_time = not self.bench.costs.has_shown_slow(case, seconds, held_bytes)
        return self._if(has_time, Attempt(case, seconds, held_bytes, needs_report))

    def _if(self, has_time: bool, attempt: Attempt) -> Attempt | None:
        if has_time:
            return attempt._replace(seconds=max(2 * attempt.seconds, LEAST_LIMIT_SECONDS))
        if attempt.case not in self.ledger.places:
            self.left_out.add(attempt.case)
        return None
