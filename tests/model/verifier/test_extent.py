"""A fault's whole extent, held against the naive interpreter."""

import random
from collections import Counter
from contextlib import suppress
from itertools import islice

import pytest

from tests.naive import TooBig, interpret
from tests.random_cases import mutants, planned, verified
from tilecalc import Case, plan, verify
from tilecalc.model.schemes import SCHEMES
from tilecalc.model.verifier import coverage
from tilecalc.model.verifier.extent import find_extents


def extents_of(report):
    found = find_extents(report.schedule, report.findings)
    return {(str(finding.code), finding.operand): extent for finding, extent in found.items()}


def elements(extent):
    runs = [*extent.runs, *((start, start + comb.run) for comb in extent.combs for start in comb.starts())]
    return {element for run in runs for element in range(*run)}


def damaged_runs(scheme, plans, **keys):
    rng = random.Random(11)
    for report in islice(planned(rng, scheme, 1500, **keys), plans):
        choices = list(mutants(report))
        for mutant in rng.sample(choices, min(len(choices), 25)):
            damaged = verified(report, *mutant, **keys)
            if damaged.schedule and not damaged.ok and damaged.block_dim <= 256:
                with suppress(TooBig):
                    if (outcome := interpret(damaged)).device:
                        yield extents_of(damaged), outcome


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_faulty_element_and_core_is_found(scheme):
    seen = set()
    for extents, outcome in damaged_runs(scheme, 12):
        device = outcome.device
        shared = {at: by for at, by in device.writers.items() if len(by) > 1 and 0 <= at < device.size}
        twice = [(at, core) for at, by in device.writers.items() for core, times in by.items() if times > 1]
        for (code, operand), extent in extents.items():
            seen.add(code)
            assert extent.is_whole or code == "uncovered"
            if code == "uncovered" and extent.is_whole:
                assert elements(extent) == set(outcome.unwritten)
                assert extent.count == sum(extent.by_core.values()) == len(outcome.unwritten)
            elif code == "core-overlap":
                assert elements(extent) == set(shared)
                assert extent.by_core == Counter(core for by in shared.values() for core in by)
            elif code == "recomputed":
                assert elements(extent) == {at for at, _ in twice if 0 <= at < device.size}
                assert extent.by_core == Counter(core for _, core in twice)
            elif code == "wrong-value":
                assert elements(extent) == set().union(*device.wrong[operand].values())
                assert extent.by_core == {core: len(wrong) for core, wrong in device.wrong[operand].items()}
            elif code == "gm-write-oob":
                assert {at for at in device.writers if at < 0} <= elements(extent)
                assert max(device.writers) < device.size + device.block or max(device.writers) in elements(extent)
            elif code == "zero-copy":
                empty = [copy[0] for copy in outcome.trace if copy[2] == operand and not copy[5]]
                assert extent.by_core == Counter(empty)
    assert "uncovered" in seen


@pytest.mark.parametrize("scheme", ["former-tail", "uniform", "strided"])
def test_gaps_that_are_too_many_to_list_are_still_counted(scheme, monkeypatch):
    monkeypatch.setattr(coverage, "_MAX_RUNS", 4)
    whole = 0
    for extents, outcome in damaged_runs(scheme, 25, soc="310P3"):
        if extent := extents.get(("uncovered", "out")):
            assert elements(extent) <= set(outcome.unwritten)
            assert extent.count == len(elements(extent))
            assert not extent.is_whole or extent.count == len(outcome.unwritten)
            whole += extent.is_whole and bool(extent.combs)
    assert whole


def test_the_steps_that_no_core_runs_are_counted_in_a_huge_output():
    # 233,472 boxes less 48 * 4,863 leaves 47 of 9 rows and one of 7, each of 2,048 columns.
    tiling = (
        "rank=3,inputCount=2,stepsPerCore=4863,dims=[1024,1024,4096],tile=[1,9,2048],order=[0,2,1],broadcastMask=[0,2]"
    )
    case = Case(shape="1024x1024x4096", bcast="1024x1x4096", scheme="strided")
    extent = extents_of(verify(case, tiling=tiling, block_dim=48))["uncovered", "out"]
    assert (extent.count, extent.by_core, extent.is_whole) == (880_640, {47: 880_640}, True)


def test_wrong_values_that_are_too_many_to_check_are_sampled_to_each_cores_end():
    # A step of 50 is not a whole row, so every element is wrong.
    extent = extents_of(plan(Case(shape="400000x1000", bcast="400000x1", cores=2, recipe="guide", ub_blocks=100)))
    wrong = extent["wrong-value", "in1"]
    assert not wrong.is_whole and set(wrong.by_core) == {0, 1}
    assert (wrong.runs[0][0], wrong.runs[-1][1]) == (0, 400_000_000)
