"""The search that coverage guides: it keeps the cases that reach new code, and tries others near them."""

from collections.abc import Iterator
from operator import contains
from random import Random

from tilecalc.native.source.definition import HostAnswer
from tilecalc.rules.arith import round_up
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.edges import ORDINARY_ELEMENTS
from tilecalc.suites.sweep.source.state import SweepState
from tilecalc.suites.sweep.source.survey import Ground

# The host is asked at least so often in a row for nothing before the search ends, and more if it has much code.
_LEAST_PATIENCE, _BLOCKS_PER_QUESTION = 12, 3
_MOST_QUESTIONS = 1500
# Of the cases that are nothing new to the host, this share is run. The kernel has branches of its own.
_SHARE_RUN_BLIND = 0.3
_UNITS = (8, 16, 32, 64, 256, 1024)


def answered_cases(state: SweepState, grounds: list[Ground]) -> Iterator[tuple[SweptCase, HostAnswer]]:
    """Those of the swept forms that the host has accepted. The search for shapes asked about many others."""
    forms = {(each.setting, each.form): each.form for ground in grounds for each in ground.starts}
    for case, answer in state.bench.answers():
        form = None if case.overrides else forms.get((case.setting, case.form))
        if form and all(map(contains, form.ranges, case.lengths)):
            yield case._replace(form=form), answer


def guided_cases(state: SweepState, grounds: list[Ground]) -> Iterator[SweptCase]:
    """Asking the host costs a tenth of a case, so it chooses among many."""
    novelty, rng = state.novelty, state.rng
    for case, known_answer in answered_cases(state, grounds):
        if case.size <= min(case.form.most_elements, ORDINARY_ELEMENTS) and novelty.promises(case, known_answer):
            yield case
    fruitless, known = 0, len(novelty.corpus)
    for _ in range(_MOST_QUESTIONS):
        fruitless, known = (fruitless + 1) * (known == len(novelty.corpus)), len(novelty.corpus)
        parents = [
            case for case in novelty.corpus if case.lengths and not (case.is_past_limits or case.form.has_long_list)
        ]
        if not (parents and grounds) or fruitless > max(_LEAST_PATIENCE, novelty.host_blocks // _BLOCKS_PER_QUESTION):
            return
        # The later a case was found, the less has been tried near it.
        case = _near(parents[max(rng.randrange(len(parents)), rng.randrange(len(parents)))], grounds, rng)
        if case in state.ledger.places or not isinstance(answer := state.bench.ask_host(case), HostAnswer):
            continue
        if novelty.promises(case, answer) or rng.random() < _SHARE_RUN_BLIND:
            yield case


def _near(case: SweptCase, grounds: list[Ground], rng: Random) -> SweptCase:
    if rng.random() < 0.4:
        # The same lengths in another dtype row or form.
        starts = rng.choice(grounds).starts
        other = rng.choice([each for each in starts if not each.form.has_long_list] or starts)
        wanted = [case.sizes.get(name, length) for name, length in other.sizes.items()]
        case = other.at(other.form.nearest(wanted, min(other.form.most_elements, ORDINARY_ELEMENTS)))
    form, lengths = case.form, case.lengths
    for _ in range(rng.choice((1, 1, 2)) if lengths else 0):
        axis = rng.choice([len(lengths) - 1, rng.randrange(len(lengths))])
        length, unit = lengths[axis], rng.choice(_UNITS)
        wanted_length = rng.choice(
            (
                1,
                length + 1,
                length - 1,
                round_up(length + 1, unit),
                length * 2,
                length * 7,
                length * 50,
                length // 2,
                length // 9,
                unit,
            )
        )
        lengths = form.with_length(lengths, axis, wanted_length, min(form.most_elements, ORDINARY_ELEMENTS))
    return case._replace(lengths=lengths, overrides=())
