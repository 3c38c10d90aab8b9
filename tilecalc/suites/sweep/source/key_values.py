"""Every tiling key that the host has chosen is to run with values, also one that only large or slow cases reach."""

from collections.abc import Iterator
from functools import partial

from tilecalc.limits import MAX_HELD_BYTES
from tilecalc.native.source.definition import HostAnswer
from tilecalc.results.operator_sweep import Verdict, listed
from tilecalc.suites.sweep.source.bench import Attempt
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.guided import answered_cases
from tilecalc.suites.sweep.source.ledger import simplicity
from tilecalc.suites.sweep.source.shrink import shrink
from tilecalc.suites.sweep.source.state import LEAST_LIMIT_SECONDS, SweepState
from tilecalc.suites.sweep.source.survey import Ground

# Of the cases that were left out for time, the host is asked about the smallest.
_MOST_QUESTIONS = 100


def check_values_of_every_key(state: SweepState, grounds: list[Ground]) -> None:
    for kind, cases in list(state.ledger.without_values.items()):
        fitting = [case for case in cases if case.size_bytes <= MAX_HELD_BYTES]
        if kind not in state.ledger.with_values and fitting and state.seconds_left >= -1:
            # A length that is not whole blocks shows more.
            _run(state, min(fitting, key=lambda each: (each.size % 8 == 0, each.size)), 2 * LEAST_LIMIT_SECONDS)
    if not state.ledger.has_failed:
        _try_unchecked_keys(state, grounds)


def _try_unchecked_keys(state: SweepState, grounds: list[Ground]) -> None:
    """Each gets the smallest case for which the host still chooses it."""
    ledger, checked = state.ledger, _checked_keys(state)
    cases: dict[int, list[SweptCase]] = {}
    for case, key in _chosen_keys(state, grounds):
        if key not in checked and case.size and not case.is_past_limits:
            cases.setdefault(key, []).append(case)
    for key, alike in sorted(cases.items()):
        case = state.unchecked_keys[key] = shrink(min(alike, key=simplicity), partial(_has_key, state, key))
        gains = case.size_bytes <= MAX_HELD_BYTES or key not in ledger.reached_keys
        if gains and state.seconds_left > -state.keys.budget / 2:
            _run(state, case, max(state.keys.budget / 4, LEAST_LIMIT_SECONDS))
    for key in _checked_keys(state):
        state.unchecked_keys.pop(key, None)


def _run(state: SweepState, case: SweptCase, least_seconds: float) -> None:
    [result] = state.bench.run([Attempt(case, max(state.seconds_left, least_seconds), MAX_HELD_BYTES)])
    state.enter_new_or_repeated(case, result)


def _checked_keys(state: SweepState) -> set[int]:
    return {kind.tiling_key for kind, depth in state.ledger.coverage.by_kind.items() if depth.with_values}


def _chosen_keys(state: SweepState, grounds: list[Ground]) -> Iterator[tuple[SweptCase, int]]:
    """For cases of the swept forms. A guess that the search dropped says nothing."""
    ledger = state.ledger
    yield from ((case, kind.tiling_key) for kind, depth in ledger.coverage.by_kind.items() for case, _ in depth.samples)
    yield from ((case, answer.tiling_key) for case, answer in answered_cases(state, grounds))
    left_out = sorted(state.left_out, key=lambda each: (simplicity(each), each.lengths, str(each.form)))
    for case in left_out[:_MOST_QUESTIONS]:
        if isinstance(answer := state.bench.ask_host(case), HostAnswer):
            yield case, answer.tiling_key


def _has_key(state: SweepState, key: int, case: SweptCase) -> bool:
    answer = None if case.is_past_limits else state.bench.ask_host(case)
    return isinstance(answer, HostAnswer) and answer.tiling_key == key


def doubt_unchecked_keys(state: SweepState) -> None:
    """A key that only tensors too large for values reach can never be checked in full, so it is no obstacle."""
    cases = {key: case for key, case in state.unchecked_keys.items() if case.size_bytes <= MAX_HELD_BYTES}
    if cases and not state.keys.limits_work:
        smallest = min(case.size for case in cases.values())
        state.ledger.obstacles.setdefault(
            Verdict.INCOMPLETE,
            f"The host chooses tiling key{'s' * (len(cases) > 1)} {listed(cases)}, but no such case ended with its "
            f"values checked. The smallest has {smallest:,} elements. Give more time with --budget.",
        )
