"""The bulk of a sweep: mostly small cases, with every setting taking its turn."""

from collections.abc import Iterator
from itertools import islice

from tilecalc.errors import counted
from tilecalc.results.operator_sweep import Verdict
from tilecalc.results.run_report import Ending
from tilecalc.suites.sweep.edges import Scale
from tilecalc.suites.sweep.source.bench import Attempt
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.edges import ordinary_lengths
from tilecalc.suites.sweep.source.guided import guided_cases
from tilecalc.suites.sweep.source.landmarks import Landmarks
from tilecalc.suites.sweep.source.state import QUICK_SECONDS, SweepState
from tilecalc.suites.sweep.source.survey import Ground
from tilecalc.suites.sweep.turns import in_turn

# With so many cases that need flags, more would only cost time.
_MOST_DOUBTED_CASES = 20
# This many draws in a row without a new case end a form that has few.
_FRUITLESS_DRAWS = 200
_PATIENCE = 64
_FIRST_BATCH = 4
_MANY_FORMS = 5


class OrdinaryCases:
    def __init__(self, state: SweepState, grounds: list[Ground]) -> None:
        self._state = state
        edges = in_turn(_ordinary_cases(state, ground) for ground in grounds)
        self._cases = in_turn([edges, edges, guided_cases(state, grounds)])
        self._is_spent = self._is_out_of_time = False
        self._news, self._done_at_news = (0, 0), 0

    def try_until(self, count: int) -> None:
        """Until the sweep has so many cases. The budget may end it sooner."""
        # Whether more are needed shows only when a batch is over.
        while self._needs_more(count) and not self._is_spent:
            self._state.attempt_all(self._attempts(count), _FIRST_BATCH)
        if self._is_out_of_time and count == self._state.count:
            _doubt_few_cases(self._state)

    def _attempts(self, count: int) -> Iterator[Attempt | None]:
        state = self._state
        while self._needs_more(count):
            self._is_out_of_time = (
                state.seconds_left < -max(state.keys.budget / 2, 1) or len(state.left_out) > 4 * state.count
            )
            if self._is_out_of_time or (case := next(self._cases, None)) is None:
                self._is_spent = True
                return
            yield state.if_within(case, max(state.seconds_left / 12, QUICK_SECONDS))

    def _needs_more(self, count: int) -> bool:
        state, skips = self._state, self._state.ledger.skipped_by_ending
        # A refusal costs little and shows little, so by default more cases make up for them.
        refused = 0 if state.keys.cases else skips[Ending.REFUSED] * 2 // 3
        is_futile = skips[Ending.NEEDS_FLAGS] >= _MOST_DOUBTED_CASES or Verdict.INCOMPLETE in state.ledger.obstacles
        done = len(state.ledger.marks) + len(state.waiting)
        return done - refused < count and not is_futile and not self._is_repeating(done)

    def _is_repeating(self, done: int) -> bool:
        """Whether an error is known, and the cases have long shown no new fault and no new code."""
        state = self._state
        if (news := (len(state.ledger.groups), len(state.novelty.corpus))) != self._news:
            self._news, self._done_at_news = news, len(state.ledger.marks)
        return done - self._done_at_news > _PATIENCE and state.ledger.has_failed and not state.keys.cases


def _doubt_few_cases(state: SweepState) -> None:
    if (judged := state.ledger.judged) < state.count // 4:
        state.ledger.obstacles.setdefault(
            Verdict.NEEDS_FLAGS,
            f"The kernel is slow, and there was time to judge only {counted(judged, 'case')}. "
            "Give more with --budget, or smaller shapes with --max-elements.",
        )


def _ordinary_cases(state: SweepState, ground: Ground) -> Iterator[SweptCase]:
    first, *others = ground.starts
    yield first.at(first.form.least)
    yield from map(first.at, ground.landmarks.turns)
    main = _new_cases(state, first, ground.scale, ground.landmarks)
    # Each dtype row starts with another form, so that all come early.
    at = first.setting.number % max(len(others), 1)
    rest = in_turn(
        islice(_new_cases(state, start, ground.scale, None), 1 if start.form.has_long_list else None)
        for start in others[at:] + others[:at]
    )
    yield from in_turn([main, rest] if len(others) >= _MANY_FORMS else [main, main, main, rest])


def _new_cases(state: SweepState, start: SweptCase, scale: Scale, landmarks: Landmarks | None) -> Iterator[SweptCase]:
    fruitless = 0
    for case in map(start.at, ordinary_lengths(start.form, scale, landmarks, state.rng)):
        fruitless += 1
        if case not in state.ledger.places and case not in state.left_out and case not in state.waiting:
            fruitless = 0
            yield case
        elif fruitless > _FRUITLESS_DRAWS:
            return
