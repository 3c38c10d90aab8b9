"""A tiling key that only large cases reach would never have its values checked, so one of them is run again."""

from tilecalc.limits import MAX_HELD_BYTES
from tilecalc.suites.sweep.source.bench import Attempt
from tilecalc.suites.sweep.source.state import LEAST_LIMIT_SECONDS, SweepState


def check_values_of_every_key(state: SweepState) -> None:
    for kind, cases in list(state.ledger.without_values.items()):
        fitting = [case for case in cases if case.size_bytes <= MAX_HELD_BYTES]
        if kind in state.ledger.with_values or not fitting or state.seconds_left < -1:
            continue
        # A length that is not whole blocks shows more.
        case = min(fitting, key=lambda each: (each.size % 8 == 0, each.size))
        [result] = state.bench.run([Attempt(case, max(state.seconds_left, 2 * LEAST_LIMIT_SECONDS), MAX_HELD_BYTES)])
        state.ledger.add_extra(case, result)
