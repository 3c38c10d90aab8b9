"""The operators that `new --formula` writes, against numpy that is written here."""

import shlex

import numpy as np
import pytest

import tilecalc
from tilecalc.formula.language.recipes import RECIPES


def mean(values):
    return values.mean(-1, keepdims=True)


def rms_norm(x, gamma, eps=1e-6):
    return x / np.sqrt(mean(x**2) + eps) * gamma


def add_rms_norm(x1, x2, gamma):
    return rms_norm(x1 + x2, gamma), (mean((x1 + x2) ** 2) + 1e-6) ** -0.5, x1 + x2


def layer_norm(x, gamma, beta):
    return (x - mean(x)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * gamma + beta


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def swiglu(x):
    gate, up = np.split(x, 2, -1)
    return gate / (1 + np.exp(-gate)) * up


def gelu(x):
    return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


def dynamic_quant(x):
    scale = np.abs(x).max(-1, keepdims=True) / 127
    return np.rint(x / scale), scale


def rope(x, cos, sin):
    first, second = np.split(x, 2, -1)
    return x * np.tile(cos, 2) + np.concatenate((-second, first), -1) * np.tile(sin, 2)


def adam_w(var, m, v, grad):
    m, v = 0.9 * m + 0.1 * grad, 0.999 * v + 0.001 * grad**2
    return var - 1e-3 * (m / 0.1 / (np.sqrt(v / 0.001) + 1e-8) + 0.01 * var), m, v


ROWS = [("5000x3", 3), ("2x3x777", 777), ("2x70000", 70_000)]
CASES = {
    rms_norm: [f"x={shape} gamma={length}" for shape, length in ROWS],
    add_rms_norm: [f"x1={shape} x2={shape} gamma={length}" for shape, length in [*ROWS, ("50x8192", 8192)]],
    layer_norm: [f"x={shape} gamma={length} beta={length}" for shape, length in ROWS],
    softmax: [f"x={shape}" for shape, _ in ROWS],
    swiglu: ["x=5000x6", "x=2x3x778"],
    gelu: ["x=3x777"],
    dynamic_quant: [*(f"x={shape}" for shape, _ in ROWS), "x=50x16384"],
    rope: ["x=2x9x3x66 cos=1x9x1x33 sin=1x9x1x33"],
    adam_w: ["var=999 m=999 v=999 grad=999"],
}


def test_every_recipe_is_tested():
    assert [each.__name__ for each in CASES] == list(RECIPES)


@pytest.mark.parametrize(
    "function", [pytest.param(each, marks=() if each is swiglu else pytest.mark.slow) for each in CASES]
)
def test_a_recipe_as_it_is_printed(function, cli, tmp_path):
    name = function.__name__
    words = shlex.split(RECIPES[name].command(name).replace("\\\n", ""))[3:]
    folder = tmp_path / name
    assert cli("new", folder, *words, "--dtype", "bf16").exit_code == 0

    def golden(*arrays, **_attrs):
        return function(*(each.astype(np.float64) for each in arrays))

    for inputs in CASES[function]:
        data = {"v": "0..1"} if function is adam_w else {}
        report = tilecalc.run(folder, inputs=inputs.split(), golden=golden, auto_sync=False, data=data)
        assert ([each for each in report.findings if each.severity != "note"], report.values) == ([], "golden")
    result = cli("sweep", folder, "--strict", "--cases", 20, "--budget", 1)
    assert result.exit_code == 0, result.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags",
    [
        "--formula 'y = maximum(a * 3, abs(b))' --input a=MxN --input b=N --dtype int32 --dtype fp16 --dtype int8",
        "--formula 'm = x > 0; y = x * keep' --input x=Mx2K --input keep=Mx2K:bool --result y --result m:bool",
        "--formula 'y = where(x > 0, x ** -0.5, -1 / 0); z = where(x > 0, -inf, x)' --input x=N --result y --result z",
        "--formula 'int = sum(rows * t, axis=0)' --input rows=MxN --input t=Mx1 --dtype fp32",
    ],
)
def test_other_dtypes_and_awkward_names(flags, cli, tmp_path):
    folder = tmp_path / "my_op"
    assert cli("new", folder, *shlex.split(flags)).exit_code == 0
    result = cli("sweep", folder, "--strict", "--cases", 20, "--budget", 1)
    assert result.exit_code == 0, result.stdout


@pytest.mark.slow
def test_int32_wraps_around_in_the_kernel_and_in_its_golden(cli, tmp_path):
    cli("new", folder := tmp_path / "my_op", "--formula", "y = maximum(x * 3, 7)", "--input", "x=N:int32")
    # 3,000,000,000 is negative in int32.
    for golden in (folder / "golden.py", lambda x: np.full_like(x, 7)):
        report = tilecalc.run(folder, shape=8, data={"x": "1000000000"}, golden=golden)
        assert (report.ok, report.values) == (True, "golden")


@pytest.mark.parametrize(
    ("shape", "tilings"), [("Mx512", "rows"), ("Mx1000000", "passes"), ("MxN", "rows, passes, short")]
)
def test_a_kernel_has_only_the_tilings_that_its_shapes_can_need(shape, tilings, cli, tmp_path):
    result = cli("new", tmp_path / "my_op", "--formula", "y = x / sum(x, axis=-1)", "--input", f"x={shape}")
    assert f"tiling {tilings})" in result.stdout
    kernel = (tmp_path / "my_op/op_kernel/my_op.cpp").read_text()
    assert kernel.count("inline void Run") == len(tilings.split())


def test_the_host_refuses_shapes_that_do_not_fit(cli, tmp_path):
    words = shlex.split(RECIPES["swiglu"].command("swiglu").replace("\\\n", ""))[3:]
    cli("new", folder := tmp_path / "swiglu", *words, "--dtype", "bf16")
    assert "x must have the shape Mx2N" in cli("run", folder, "--input", "x=4x7").stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "shapes", "reason"),
    [
        ("--formula 'a, b = split(x, 2, axis=0); y = a - b' --input x=2MxN", "x=3x2x64", "first axis of x"),
        ("--formula 'y = sum(x, axis=-2)' --input x=MxN", "x=8x5x64", "more axes than MxN"),
        ("--formula 'y = x * w' --input x=N --input w=N", "x=4x1 w=1x4", "leading axes of x"),
    ],
)
def test_the_host_refuses_leading_axes_that_numpy_would_take_otherwise(flags, shapes, reason, cli, tmp_path):
    cli("new", folder := tmp_path / "my_op", *shlex.split(flags))
    assert reason in cli("run", folder, *(f"--input={each}" for each in shapes.split())).stderr


@pytest.mark.slow
def test_a_gate_over_the_first_axis_is_no_misread_axis(cli, tmp_path):
    formula = "a, b = split(x, 2, axis=0); y = a * b"
    cli("new", folder := tmp_path / "my_op", "--formula", formula, "--input", "x=2MxN")
    result = cli("run", folder, "--input", "x=6x10x408", "--no-golden")
    assert result.exit_code == 0, result.stdout
