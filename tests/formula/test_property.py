"""Random formulas on random shapes: the replay and the generated operator agree with numpy, and with each other."""

from random import Random

import numpy as np
import pytest

import tilecalc
from tests.formula.random_formulas import random_formula, random_sizes
from tilecalc.files import create_files
from tilecalc.formula.planning import copies, replay
from tilecalc.generate.formula import design_formula, render_formula_project
from tilecalc.results.operator_sweep import Verdict
from tilecalc.spec.numpy_dtypes import numpy_dtype
from tilecalc.suites.sweep.source.run import sweep_operator

# A small UB makes a row of ten times its size cheap.
UBS = (24_576, 49_152, 196_352)
STEPS = {"float16": 2**-10, "bfloat16": 2**-7, "float32": 1e-4}


def cases(formula, seed, count, most_elements):
    rng = Random(seed)
    for _ in range(count):
        ub = rng.choice(UBS)
        sizes = random_sizes(formula, rng, ub, rng.choice((3000, most_elements)))
        yield sizes, {"inputs": formula.sized(sizes), "dtype": formula.dtype, "ub": ub, "cores": rng.choice((1, 3, 48))}


def plan(formula, keys, **more):
    return tilecalc.plan(formula=formula.text, results=formula.results, attrs=formula.attrs, **keys, **more)


@pytest.mark.parametrize("seed", range(20))
def test_the_replay_agrees_with_numpy(seed, monkeypatch):
    formula = random_formula(seed)

    memories, run_cores = {}, replay._run_cores

    def watched(plan, own, advance):
        memories.update(own)
        return run_cores(plan, own, advance)

    monkeypatch.setattr(replay, "_run_cores", watched)
    for _, keys in cases(formula, seed, 2, 130_000):
        report = plan(formula, keys, replay="on")
        assert (report.replay, report.findings) == ("passed", ())
        arrays = [
            memories[each.tensor.name].view(numpy_dtype(each.dtype.name)).reshape(each.shape).astype(np.float64)
            for each in report.plan.operands
        ]
        expected = formula.values(dict(zip(formula.inputs, arrays, strict=False)))
        for actual, wanted in zip(arrays[len(formula.inputs) :], expected, strict=True):
            np.testing.assert_allclose(actual, wanted, rtol=STEPS[formula.dtype], atol=1e-4)


def write(formula, folder, soc):
    keys = {"formula": formula.text, "inputs": formula.declared(), "results": formula.results, "attrs": formula.attrs}
    create_files(
        folder, render_formula_project(design_formula("my_op", {**keys, "dtype": [formula.dtype], "soc": soc}))
    )
    return folder


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 8))])
def test_the_operator_agrees_with_numpy_and_with_its_plan(seed, tmp_path):
    formula = random_formula(seed)
    soc = "Ascend950PR_9599" if seed % 3 == 0 else "Ascend910B1"
    folder = write(formula, tmp_path / "my_op", soc)

    def golden(*arrays, **_attrs):
        return tuple(formula.values(dict(zip(formula.inputs, arrays, strict=True))))

    for sizes, keys in cases(formula, seed, 6, 260_000):
        report = tilecalc.run(folder, golden=golden, auto_sync=False, **keys)
        assert [each for each in report.findings if each.severity != "note"] == []
        assert (report.ok, report.values, report.chip.name) == (True, "golden", soc)
        # A plan cannot know whether an axis of 1 is broadcast.
        if 1 in sizes.values() and any("1" in axes for axes in formula.inputs.values()):
            continue
        planned = plan(formula, keys, replay="off", soc=soc)
        assert (report.block_dim, report.tiling_key) == (planned.block_dim, planned.tiling_key)
        assert [(a.count, a.bytes) for a in report.buffers] == [(a.count, a.bytes) for a in planned.plan.buffers]
        assert report.movement[:4] == planned.movement[:4]
        traced = []
        copies.trace(planned.plan, None, traced.append)
        per_core = np.bincount([each.core for each in traced])
        assert [share.copies_in + share.copies_out for share in report.shares] == per_core.tolist()
    sweep = sweep_operator(folder, {"strict": True, "cases": 30, "budget": 2})
    assert (sweep.verdict, sweep.failures) == (Verdict.OK, ())
