"""Advice names a recipe or a scheme only after it was asked."""

import random

import pytest

from tests.random_cases import random_case
from tilecalc import plan
from tilecalc.model.schemes import SCHEMES


@pytest.mark.parametrize(("size", "works"), [(1000, False), (1024 + 32, True)])
def test_best_is_recommended_only_if_it_has_a_plan(size, works):
    keys = {"shape": size, "scheme": "uniform", "cores": 8}
    [gap] = [each for each in plan(**keys, recipe="guide").findings if each.code == "uncovered"]
    assert (plan(**keys).ok, "gives values that work" in gap.help) == (works, works)


def test_coef_at_three_times_the_cost_is_noted_and_kept():
    report = plan(op="mul", shape="8x512x4096", bcast=4096, dtype="bf16", replay="off")
    assert report.scheme == "coef" and "cheaper-scheme" in [each.code for each in report.findings]


def test_the_note_comes_exactly_when_some_scheme_costs_three_quarters_or_gather_saves_as_much_time():
    rng, seen = random.Random(0), set()
    for _ in range(150):
        case = random_case(rng, rng.choice(list(SCHEMES)), elements=rng.choice((1500, 10**6)))
        if (auto := plan(case, scheme="auto")).ok:
            others = [each for name in SCHEMES if (each := plan(case, scheme=name)).ok]
            is_due = any(4 * each.movement.busiest_cost <= 3 * auto.movement.busiest_cost for each in others)
            is_due |= any(
                4 * each.estimate.microseconds <= 3 * auto.estimate.microseconds
                for each in others
                if each.tiling.get("tableLength") and each.estimate
            )
            assert ("cheaper-scheme" in [each.code for each in auto.findings]) == is_due, case
            seen.add((is_due, auto.scheme == "coef"))
    assert seen >= {(True, True), (True, False), (False, False)}
