"""The proof, the replay and the naive interpreter, on right and damaged values of every scheme."""

import random
from contextlib import suppress
from itertools import islice

import pytest

from tests.naive import TooBig
from tests.naive.agreement import disagreements
from tests.random_cases import mutants, planned, verified
from tilecalc.model.schemes import SCHEMES
from tilecalc.model.verifier.replay import DATA_CODES, reason_to_skip
from tilecalc.model.verifier.replay.machine import run

GUIDED = [name for name, scheme in SCHEMES.items() if "guide" in scheme.recipes]


def faults_of_the_values(report):
    """No values avoid the two warnings that come from the case's scratch and its mix of dtypes."""
    of_the_case = ("missing-scratch", "end-padding")
    return [each for each in report.findings if each.severity != "note" and each.code not in of_the_case]


def judged(report):
    """Whether the case was small enough for all three judges. They must agree."""
    with suppress(TooBig):
        assert disagreements(report) == {}, report
        schedule = report.schedule
        if schedule and not reason_to_skip(schedule, "auto"):
            proved = DATA_CODES & {finding.code for finding in report.findings}
            assert run(schedule, by_index=True) == proved, report
            # With real values, a wrong element may by chance give the right result.
            assert proved - {"wrong-value"} <= run(schedule) <= proved, report
        return True
    return False


@pytest.mark.parametrize("scheme", SCHEMES)
def test_best_is_right(scheme):
    for report in islice(planned(random.Random(1), scheme, replay="on"), 120):
        assert faults_of_the_values(report) == [], report
        assert report.replay == "passed"
        assert judged(report)


@pytest.mark.parametrize("scheme", GUIDED)
def test_guide_is_judged_alike(scheme):
    reports = islice(planned(random.Random(2), scheme, recipe="guide"), 80)
    assert sum(map(judged, reports)) >= 70


@pytest.mark.parametrize("scheme", SCHEMES)
def test_mutants_are_judged_alike(scheme):
    rng = random.Random(3)
    verdicts = []
    for report in islice(planned(rng, scheme, elements=500), 40):
        for mutant in rng.sample(list(mutants(report)), 10):
            damaged = verified(report, *mutant)
            if judged(damaged):
                verdicts.append(damaged.ok)
    assert len(verdicts) > 300
    assert set(verdicts) == {True, False}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_values_damaged_in_several_fields_are_judged_alike(scheme):
    rng = random.Random(4)
    small_enough = 0
    for report in islice(planned(rng, scheme, elements=300), 100):
        tiling = dict(report.tiling)
        for changed, _ in rng.sample(list(mutants(report)), 4):
            tiling |= {name: value for name, value in changed.items() if value != report.tiling[name]}
        small_enough += judged(verified(report, tiling, max(1, report.block_dim + rng.choice((-1, 0, 0, 1)))))
    assert small_enough > 50


@pytest.mark.parametrize("scheme", SCHEMES)
def test_best_is_proved_on_shapes_too_large_to_replay(scheme):
    for report in islice(planned(random.Random(5), scheme, elements=2**34), 150):
        assert faults_of_the_values(report) == [], report
        movement, work = report.movement, report.work
        assert movement.bytes_out >= work.out.size * work.out.dtype.bytes
        assert movement.bytes_in + movement.bytes_out >= movement.least_bytes
