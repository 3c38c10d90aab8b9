"""Broadcasts over several short axes, against numpy and against copies that are listed element by element."""

from random import Random

import numpy as np
import pytest

import tilecalc
from tilecalc.formula.lowering import tiler
from tilecalc.formula.lowering.code import lifted
from tilecalc.formula.planning import copies, replay
from tilecalc.spec.numpy_dtypes import numpy_dtype

FORMULA = "y = a * b - c"


def inputs_of(shapes):
    return [f"{name}={'x'.join(map(str, shape)) or 'scalar'}" for name, shape in zip("abc", shapes, strict=False)]


def random_shapes(rng):
    """One axis is long, and the last three cannot be merged."""
    while True:
        dims = [rng.choice((2, 2, 3, 5, 7)) for _ in range(rng.randint(3, 6))]
        dims[rng.randrange(len(dims))] = rng.randint(100, 400)
        shapes = [tuple(rng.choice((1, length)) for length in dims) for _ in "abc"]
        are_apart = all(any((shape[at] > 1) != (shape[at + 1] > 1) for shape in shapes) for at in (-3, -2))
        if np.broadcast_shapes(*shapes) == tuple(dims) and are_apart and np.prod(dims) < 60_000:
            return shapes


@pytest.mark.parametrize("seed", range(24))
def test_random_shapes_give_the_values_of_numpy_and_store_each_once(seed, monkeypatch):
    rng, memories, run_cores = Random(seed), {}, replay._run_cores
    shapes, dtype = random_shapes(rng), ("float32", "float16", "int32", "int8")[seed % 4]
    monkeypatch.setattr(replay, "_run_cores", lambda plan, own, on: memories.update(own) or run_cores(plan, own, on))
    monkeypatch.setattr(tiler, "_is_worth_trying", lambda tiling, is_first: lifted(tiling.name == "packed"))
    keys = {"ub": rng.choice((24_576, 196_352)), "cores": rng.choice((1, 3, 48))}
    report = tilecalc.plan(formula=FORMULA, inputs=inputs_of(shapes), dtype=dtype, **keys)
    assert (report.scheme, report.replay) == ("packed", "passed")

    a, b, c, y = (memories[name].view(numpy_dtype(dtype)) for name in "abcy")
    a, b, c = (each.reshape(shape).astype(np.float32) for each, shape in zip((a, b, c), shapes, strict=True))
    np.testing.assert_array_equal(y, (a * b - c).astype(y.dtype).ravel())

    traced, stores = [], np.zeros(y.size, int)
    copies.trace(report.plan, None, traced.append)
    for copy in (each for each in traced if each.operand == "y"):
        stores[copy.offset : copy.offset + copy.length] += 1
    assert ({each.bursts for each in traced}, set(stores)) == ({1}, {1})


def test_a_step_has_many_short_rows():
    report = tilecalc.plan(formula="y = a + b", inputs=["a=61920x4x2", "b=4x1"], replay="off")
    # With one tile of 4 rows of 2 in a step, there would be 61,920 stores.
    assert (report.scheme, report.movement.copies_out < 500) == ("packed", True)


def test_long_rows_need_no_gather():
    report = tilecalc.plan(formula="y = a + b", inputs=["a=100x64x4096", "b=64x1"], replay="off")
    assert report.scheme == "elementwise"


def test_a_huge_case_is_counted():
    report = tilecalc.plan(formula="y = a + b", inputs=[f"a=3x{2**35}x4x2", "b=3x1x4x1"])
    assert (report.ok, report.scheme, report.movement.bytes_out) == (True, "packed", 48 * 2**35)


def test_an_attribute_may_have_the_name_of_a_field():
    report = tilecalc.plan(formula="y = a * slice + b", inputs=["a=5000x4x2", "b=4x1"], attrs={"slice": 0.5})
    assert (report.scheme, report.replay, report.tiling["slice"]) == ("packed", "passed", 8)


def test_the_text_says_what_a_step_has(cli):
    result = cli("plan", "--formula", "y = a + b", "--input", "a=60x4x2", "--input", "b=4x1", "--cores", 1)
    assert "60 slices of 8 elements" in result.stdout


@pytest.mark.slow
@pytest.mark.parametrize(("soc", "dtype"), [("Ascend910B1", "int32"), ("Ascend950PR_9599", "float16")])
def test_the_operator_agrees_with_numpy_and_with_its_plan(soc, dtype, cli, tmp_path):
    flags = ["--input=a=BxMx1xN", "--input=b=Bx1xKx1", "--input=c=scalar", "--dtype", dtype, "--soc", soc]
    cli("new", folder := tmp_path / "my_op", "--formula", FORMULA, *flags)

    def golden(a, b, c):
        return a.astype(np.float64) * b - c

    for first, second, third, last in [(3, 5001, 4, 2), (5001, 2, 3, 5), (2, 300, 7, 33)]:
        inputs = inputs_of([(first, second, 1, last), (first, 1, third, 1), ()])
        report = tilecalc.run(folder, inputs=inputs, golden=golden, auto_sync=False)
        assert ([each for each in report.findings if each.severity != "note"], report.values) == ([], "golden")
        planned = tilecalc.plan(formula=FORMULA, inputs=inputs, dtype=dtype, soc=soc, replay="off")
        assert (planned.scheme, planned.tiling_key) == ("packed", report.tiling_key)
        assert (report.block_dim, report.movement[:4]) == (planned.block_dim, planned.movement[:4])
    result = cli("sweep", folder, "--strict", "--cases", 20, "--budget", 1)
    assert result.exit_code == 0, result.stdout
