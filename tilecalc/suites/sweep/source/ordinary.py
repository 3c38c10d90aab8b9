"""The bulk of a sweep: mostly small cases, with every setting taking its turn."""

from collections.abc import Iterator

from tilecalc.errors import counted
from tilecalc.results.operator_sweep import Verdict
from tilecalc.suites.sweep.cases import in_turn
from tilecalc.suites.sweep.edges import Scale
from tilecalc.suites.sweep.source.cases import Case
from tilecalc.suites.sweep.source.edges import ordinary_lengths
from tilecalc.suites.sweep.source.landmarks import Landmarks
from tilecalc.suites.sweep.source.session import DEEP_HELD_BYTES, QUICK_SECONDS, Session
from tilecalc.suites.sweep.source.survey import Ground

# With so many cases that need flags, more would only cost time.
_MOST_DOUBTED_CASES = 20
# This many draws in a row without a new case end a form that has few.
_FRUITLESS_DRAWS = 200


def try_ordinary(session: Session, grounds: list[Ground]) -> None:
    for ground in grounds:
        start, scale = ground.starts[0], ground.scale
        size = min(scale.cores * scale.tiles[0] * 5 // 4 + 3, start.form.most_elements)
        deep = start.at(start.form.filled(size, scale.tiles[0] + 3))
        session.attempt_within(deep, session.seconds_left / 4, DEEP_HELD_BYTES)
    for case in in_turn(_ordinary_cases(session, ground) for ground in grounds):
        if _is_done(session):
            return
        if session.seconds_left < -max(session.keys.budget / 2, 1) or len(session.left_out) > 4 * session.count:
            _doubt_few_cases(session)
            return
        session.attempt_within(case, max(session.seconds_left / 12, QUICK_SECONDS))


def _is_done(session: Session) -> bool:
    # A refusal costs little and shows little, so by default more cases make up for them.
    refused = 0 if session.keys.cases else session.ledger.skipped["the host refused"] * 2 // 3
    is_futile = session.ledger.skipped["needs flags"] >= _MOST_DOUBTED_CASES
    return len(session.ledger.marks) - refused >= session.count or is_futile


def _doubt_few_cases(session: Session) -> None:
    if (judged := session.ledger.judged) < session.count // 4:
        session.ledger.obstacles.setdefault(
            Verdict.NEEDS_FLAGS,
            f"The kernel is slow, and there was time to judge only {counted(judged, 'case')}. "
            "Give more with --budget, or smaller shapes with --max-elements.",
        )


def _ordinary_cases(session: Session, ground: Ground) -> Iterator[Case]:
    first, *others = ground.starts
    yield first.at(first.form.least)
    yield from map(first.at, ground.landmarks.turns)
    main = _new_cases(session, first, ground.scale, ground.landmarks)
    rest = in_turn(_new_cases(session, start, ground.scale, None) for start in others)
    yield from in_turn([main, main, rest] if session.given_forms else [main, main, main, rest])


def _new_cases(session: Session, start: Case, scale: Scale, landmarks: Landmarks | None) -> Iterator[Case]:
    fruitless = 0
    for case in map(start.at, ordinary_lengths(start.form, scale, landmarks, session.rng)):
        fruitless += 1
        if case not in session.ledger.places and case not in session.left_out:
            fruitless = 0
            yield case
        elif fruitless > _FRUITLESS_DRAWS:
            return
