"""Operators from `tilecalc new` run clean, agree with numpy, and make the very copies and buffers of their plans."""

import random
import shlex
import shutil

import ml_dtypes
import numpy as np
import pytest

from tests.generate.compiler import needs_compiler
from tests.generate.new_operator import NewOperator, random_case
from tilecalc.generate.project import sweep_commands
from tilecalc.results.run_report import Ending
from tilecalc.spec.launch import Launch

pytestmark = needs_compiler

FIVE_INPUTS = {"op": "custom", "inputs": ["a", "b", "c", "d", "kept"]}
DESIGNS = {
    "strided": {"op": "mul", "dtype": ["bf16", "uint8"], "scheme": "strided"},
    "packed": {"op": "custom", "inputs": ["a", "b:int8", "c", "d:fp16", "e"], "dtype": ["fp32"], "scratch": ["1KiB"]},
    "on_the_950": {"op": "add", "dtype": ["int64"], "soc": "Ascend950PR_9599"},
    "coef": {"op": "sub", "dtype": ["int32"], "scheme": "coef"},
    "former-tail": {"op": "div", "scheme": "former-tail"},
    "big-small": {"op": "sqrt", "dtype": ["bf16"], "scheme": "big-small", "buffer_num": "1"},
    "block-factor": {"op": "cast", "dtype": ["bf16", "fp32"], "out_dtype": "int8"},
}


@pytest.fixture(scope="module")
def operators(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new")
    return {name: NewOperator(folder / f"{name}_op", **keys) for name, keys in DESIGNS.items()}


@pytest.mark.parametrize("name", DESIGNS)
def test_it_does_what_its_plan_says(name, operators):
    new, generator, served = operators[name], random.Random(name), 0
    count = len(new.design.inputs)
    for row in new.design.rows:
        assert new.problems(row, [(4, 0)] * count, auto_sync=False) == []
        # Neither of two scalars is the matrix that coef needs.
        assert new.problems(row, [()] * count, auto_sync=False) == (None if name == "coef" else [])
        for number in range(16):
            shapes, chip = random_case(generator, new.design)
            problems = new.problems(row, shapes, auto_sync=number % 4 == 0, **chip)
            assert not problems, (shapes, chip)
            served += problems is not None
    assert served >= 10


@pytest.mark.parametrize(
    "shapes",
    [
        [(6, 5, 7, 3, 20), (6, 1, 7, 1, 20)],
        [(5, 3, 7, 4, 9), (1, 3, 1, 4, 1)],
        [(37, 2, 33), (37, 1, 33)],
        [(3, 70_001), ()],
    ],
)
def test_strided_expands_any_missing_axes(shapes, operators):
    new = operators["strided"]
    for row in new.design.rows:
        assert new.problems(row, shapes, auto_sync=False, cores=1) == []


@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("on_the_950", [(9001, 4, 2), (4, 1)]),
        ("on_the_950", [(700, 2, 2, 2), (3, 700, 1, 2, 1)]),
        ("on_the_950", [(3, 1, 7, 1, 3, 5), (3, 5, 7, 8, 1, 5)]),
        ("packed", [(5001, 1), (5001, 3), (3,), (5001, 1), ()]),
    ],
)
def test_gather_expands_tiles_of_several_tables(name, shapes, operators):
    new = operators[name]
    planned = new.plan(new.design.rows[0], shapes, cores=1)
    assert 0 < planned.tiling["tableLength"] < planned.fullest_ub.tile_length
    assert new.problems(new.design.rows[0], shapes, auto_sync=False, cores=1) == []


def test_offsets_pass_32_bits(operators):
    new = operators["strided"]
    assert new.problems(new.design.rows[0], [(70_000, 1), (70_000,)], auto_sync=False, held_bytes=1) == []


@pytest.mark.parametrize(
    ("name", "shapes", "reason"),
    [
        ("former-tail", [(8, 16), (16,)], "FormerTailOp: the scheme needs inputs of one shape"),
        ("former-tail", [(2**32,)] * 2, "FormerTailOp: totalLength does not fit uint32"),
        ("coef", [(8, 15), (15,)], "CoefOp: the kernel moves a row in two halves, and the row is odd"),
        ("strided", [(8, 16), (8,)], "StridedOp: the shapes do not broadcast"),
    ],
)
def test_the_host_logs_why_it_refuses(name, shapes, reason, operators):
    report = operators[name].run(operators[name].design.rows[0], shapes)
    assert report.ending is Ending.REFUSED
    assert f"refused this case: {reason}" in report.reason


def test_bytes_wrap_around_as_in_numpy(operators):
    every_byte = np.arange(256, dtype=np.uint8)
    data = {"x1": every_byte.reshape(256, 1), "x2": every_byte}
    report = operators["strided"].operator.run(Launch(shape="256x1", bcast="256", dtype="uint8", data=data, op="mul"))
    assert (report.ok, report.values) == (True, "golden")


def test_a_cast_to_an_integer_cuts_towards_zero_and_saturates(operators):
    data = {"x": np.array([2.984375, -2.984375, 0.99609375, 127.5, 300, -300], ml_dtypes.bfloat16).astype(np.float32)}
    launch = Launch(shape=6, data=data, golden=lambda x: np.array([2, -2, 0, 127, 127, -128]))
    report = operators["block-factor"].operator.run(launch)
    assert (report.ok, report.values) == (True, "golden")


@pytest.mark.slow
def test_a_long_example_sum_stays_within_the_goldens_tolerance(tmp_path):
    new = NewOperator(tmp_path / "long_sum", op="custom", inputs=["fp16"] * 16)
    assert new.problems(new.design.rows[0], [(50_000,)] * 16, auto_sync=False) == []


def test_a_root_of_a_few_values_needs_no_flags(operators):
    """Some of these small cases draw only negative values at first."""
    for length in range(1, 9):
        report = operators["big-small"].operator.run(Launch(shape=length, op="sqrt"))
        assert (report.ok, report.values) == (True, "golden")


@pytest.mark.slow
@pytest.mark.parametrize("name", DESIGNS)
def test_the_sweeps_that_it_suggests_are_clean(name, operators, cli):
    for command in sweep_commands(operators[name].design, str(operators[name].folder)):
        result = cli(*shlex.split(command)[1:], "--strict", "--no-auto-sync", "--cases", 60, "--budget", 1)
        assert (result.exit_code, result.stdout[:3]) == (0, "OK "), result.stdout


@pytest.mark.slow
def test_its_kernel_alone_takes_the_tensors_dtype(operators, cli, tmp_path):
    kernel = shutil.copytree(operators["strided"].folder / "op_kernel", tmp_path / "kernel/op_kernel")
    for dtype in ("bf16", "uint8"):
        plan = ["--op", "mul", "--shape", "100x30", "--bcast", 30, "--dtype", dtype, "--scheme", "strided"]
        cli("plan", *plan, "-o", tmp_path / "plan.json")
        result = cli("run", kernel.parent, "--tiling", tmp_path / "plan.json", "--op", "mul")
        assert result.exit_code == 0, result.stdout


def _replaced(files, path, old, new):
    assert files[path].count(old) == 1
    return {**files, path: files[path].replace(old, new)}


def test_a_kernel_that_strays_from_the_plan_is_noticed(tmp_path):
    def stray(files):
        files = _replaced(files, "op_kernel/stray_tiling.h", "kPackedInputs || index == 0", "true || index == 0")
        return _replaced(files, "op_kernel/stray_operands.h", "buffers.out_bytes", "buffers.out_bytes + 32")

    new = NewOperator(tmp_path / "stray", stray, op="mul")
    problems = new.problems(new.design.rows[0], [(4, 100_000), (100_000,)], auto_sync=True, cores=1)
    assert [problem.partition(":")[0] for problem in problems] == ["movement", "buffers", "copies"]


@pytest.mark.slow
def test_an_input_cannot_be_kept_in_a_packed_buffer(tmp_path):
    """Why strided loads packed inputs in every step. Here the last input would stay for four steps."""

    def keep(files):
        files = _replaced(files, "op_kernel/keeps_tiling.h", "kPackedInputs || index == 0", "index == 0")
        files = _replaced(files, "op_kernel/keeps_tiling.h", "!kPackedInputs && steps > 1", "steps > 1")
        load = "loaded_ = packed[startByte_]"
        return _replaced(files, "op_kernel/keeps_operands.h", load, f"if (!copy.needed) return;\n{load}")

    shapes = [(4, 100_000)] * 4 + [(100_000,)]
    keeps = NewOperator(tmp_path / "keeps", keep, **FIVE_INPUTS)
    findings = keeps.run(keeps.design.rows[0], shapes, cores=1).findings
    assert [each.code for each in findings if each.severity == "error"] == ["race"]
    loads = NewOperator(tmp_path / "loads", **FIVE_INPUTS)
    assert loads.problems(loads.design.rows[0], shapes, auto_sync=False, cores=1) == []
