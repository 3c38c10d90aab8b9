"""The default tolerance passes what is right at every magnitude, and fails what is wrong however small it is.

The kernels here are numpy in float32, or in the tensors' own dtype, in the naive forms that real kernels use.
"""

import numpy as np
import pytest

from tilecalc.native.judge.goldens.bias import biased_rounding
from tilecalc.native.judge.goldens.cancellation import Nearby, explain_by_rounding
from tilecalc.native.judge.goldens.tolerance import Comparison, precision_of, usual_limits
from tilecalc.native.launch.arrays import converted, not_finite
from tilecalc.spec.dtypes import TENSOR_DTYPES

DTYPES = ["float32", "float16", "bfloat16"]
RANGES = [*((-top, top) for top in (1e-9, 1e-4, 1 / 8, 4, 100, 1e4)), (-12, -2), (-300, -200), (1000, 1001)]
SHAPES = [(1, 1), (5, 3), (40, 64), (1, 4099)]


def total(x):
    """One term after another, which rounds most."""
    return np.cumsum(x, axis=-1)[..., -1:]


def mean(x):
    return x.sum(axis=-1, keepdims=True) * x.dtype.type(1 / x.shape[-1])


def tanh(x):
    power = np.exp(2 * np.clip(x, -9, 9))
    return (power - 1) / (power + 1)


def gelu(x, tanh=np.tanh):
    return 0.5 * x * (1 + tanh(0.7978845608028654 * (x + 0.044715 * x * x * x)))


def softmax(x):
    powers = np.exp(x - x.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def layer_norm(x, y, mean=lambda x: x.mean(axis=-1, keepdims=True), epsilon=1e-5):
    centred = x - mean(x)
    return centred / np.sqrt(mean(centred * centred) + epsilon) * y[:1] + y[-1:]


def rms_norm(x, y, epsilon=1e-6):
    return x * (1 / np.sqrt(mean(x * x) + epsilon)) * y[:1]


# The golden, and the kernel.
RIGHT = {
    "difference": (lambda x, y: x - 0.3 * y, lambda x, y: (x / 0.3 - y) * 0.3),
    "squares": (lambda x, y: (x - y) * (x + y), lambda x, y: x * x - y * y),
    "sum": (lambda x, y: x.sum(axis=-1), lambda x, y: total(x)),
    "cumsum": (lambda x, y: np.cumsum(x.astype(np.float64), axis=-1), lambda x, y: np.cumsum(x, axis=-1)),
    "dot": (lambda x, y: (x * y).sum(axis=-1), lambda x, y: total(x * y)),
    "layer norm": (layer_norm, lambda x, y: layer_norm(x, y, mean)),
    "rms norm": (lambda x, y: x / np.sqrt(mean(x * x) + 1e-6) * y[:1], rms_norm),
    "softmax": (lambda x, y: softmax(x), lambda x, y: softmax(x + 0)),
    "softmax grad": (lambda x, y: x * (y - (x * y).sum(-1, keepdims=True)), lambda x, y: x * y - x * total(x * y)),
    "nothing": (lambda x, y: (x - x) * y, lambda x, y: x * y * 3 - x * (y * 3)),
    "tanh": (lambda x, y: np.tanh(x), lambda x, y: tanh(x)),
    "sigmoid": (lambda x, y: 1 / (1 + np.exp(-x)), lambda x, y: 0.5 * tanh(x / 2) + 0.5),
    "elu": (lambda x, y: np.where(x > 0, x, np.expm1(x)), lambda x, y: np.where(x > 0, x, np.exp(x) - 1)),
    "softplus": (lambda x, y: np.logaddexp(x, 0), lambda x, y: np.maximum(x, 0) + np.log(1 + np.exp(-abs(x)))),
    "gelu": (lambda x, y: gelu(x), lambda x, y: gelu(x, tanh)),
    "geglu": (lambda x, y: gelu(x) * y, lambda x, y: y * x / (1 + np.exp(-1.5957691 * (x + 0.044715 * x * x * x)))),
    "sin": (lambda x, y: np.sin(x), lambda x, y: np.sin(x - np.rint(x / (2 * np.pi)) * (2 * np.pi))),
}


def compare(golden, kernel, dtype, shape=(4, 64), values=(-4, 4), golden_in=np.float64, kernel_in=np.float32):
    dtype, generator = TENSOR_DTYPES[dtype], np.random.default_rng(shape[-1])
    inputs = {name: converted(generator.uniform(*values, shape), dtype) for name in "xy"}

    def reference(given):
        return [np.ravel(golden(*(each.astype(golden_in) for each in given.values())))]

    with np.errstate(all="ignore"):
        actual = converted(np.ravel(kernel(*(each.astype(kernel_in) for each in inputs.values()))), dtype)
        comparison = Comparison(dtype, actual, reference(inputs)[0], usual_limits(dtype, {}))
        comparison.leave_out(not_finite(comparison.wanted))
        explain_by_rounding({0: comparison}, Nearby(reference, inputs, dict.fromkeys(inputs, dtype)))
    return comparison


def passes(comparison):
    return not (comparison.wrong.count or comparison.errors.lost.count)


@pytest.mark.parametrize("name", RIGHT)
def test_right_formulas_pass_at_every_magnitude(name):
    failed = []
    for at, (dtype, values, shape) in enumerate((d, v, s) for d in DTYPES for v in RANGES for s in SHAPES):
        comparison = compare(*RIGHT[name], dtype, shape, values, np.float32 if at % 3 else np.float64)
        if not passes(comparison) or biased_rounding(comparison, comparison.exact):
            failed.append((dtype, values, shape, comparison.errors.largest, comparison.errors.mean))
    assert not failed


@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (300, 64), (40, 1000)])
@pytest.mark.parametrize(
    "formula", [lambda x, y: x + 0.3 * y, lambda x, y: x * y - x, lambda x, y: (x + y).sum(axis=-1)]
)
def test_terms_may_be_rounded_to_float16(formula, shape):
    assert passes(compare(formula, formula, "float16", shape, kernel_in=np.float16))
    assert passes(compare(formula, formula, "float16", shape, golden_in=np.float16))


def exp(x, y):
    return np.exp(x)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("golden", "kernel", "values"),
    [
        (exp, lambda x, y: np.exp(x) + 0.004, (-4, 4)),
        (exp, lambda x, y: np.exp(x) * (np.exp(x) > 0.002), (-9, 4)),
        (lambda x, y: x + y, lambda x, y: x + 2 * y, (1e-6, 2e-6)),
        (rms_norm, lambda x, y: rms_norm(x, y, 0), (-1e-4, 1e-4)),
        (layer_norm, lambda x, y: layer_norm(x, y, epsilon=1e-6), (-1e-3, 1e-3)),
        (lambda x, y: softmax(x), lambda x, y: softmax(np.roll(x, 1)), (90, 100)),
        (lambda x, y: x.sum(axis=-1), lambda x, y: x[:, 1:].sum(axis=-1), (-4, 4)),
        (lambda x, y: gelu(x), lambda x, y: x / (1 + np.exp(-1.702 * x)), (-4, 4)),
    ],
)
def test_wrong_formulas_fail(golden, kernel, values, dtype):
    assert not passes(compare(golden, kernel, dtype, (40, 64), values))


@pytest.mark.parametrize(("dtype", "limit"), [("float32", 2**-13), ("float16", 2**-10), ("bfloat16", 2**-7)])
def test_the_limits_are_the_vendors(dtype, limit):
    def off_by(factor, where):
        return passes(compare(lambda x, y: x, lambda x, y: x + x * where * factor * limit, dtype))

    one = np.arange(256).reshape(4, 64) == 77
    assert [off_by(0.8, 1), off_by(2, 1), off_by(8, one), off_by(12, one)] == [True, False, True, False]


def test_an_error_in_a_long_softmax_is_not_taken_for_cancellation():
    assert not passes(compare(lambda x, y: softmax(x), lambda x, y: 1.01 * softmax(x), "float32", (1, 100_000)))


def test_the_figures_are_the_relative_errors():
    dtype = TENSOR_DTYPES["float32"]
    actual, wanted = np.float32([[1, 2.2, 0.004, np.nan], [1, 2, 0.008, np.nan]])
    errors = Comparison(dtype, actual, wanted, usual_limits(dtype, {})).errors
    assert (errors.compared, errors.largest, errors.mean) == pytest.approx((3, 0.5, 0.2), 1e-3)


@pytest.mark.parametrize(
    ("own", "factor", "is_right"),
    [
        ({"standard": "stat_rel_err", "threshold": 1e-2}, 1.005, True),
        ({"standard": "cross_check", "level": "L1"}, 1.005, False),
        ({"standard": "IsClose", "rtol": 1e-6, "atol": 0}, 1.00001, False),
        ({"standard": "binary_equal"}, 1.0000002, False),
    ],
)
def test_a_goldens_own_tolerance(own, factor, is_right):
    dtype, wanted = TENSOR_DTYPES["float32"], np.arange(1, 99, dtype=np.float32)
    assert passes(Comparison(dtype, wanted * factor, wanted, usual_limits(dtype, {"float32": own}))) is is_right


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_a_widened_copy_of_16_bit_results_has_their_precision(name):
    narrow, wide = TENSOR_DTYPES[name], TENSOR_DTYPES["float32"]
    exact = np.random.default_rng(0).uniform(-4, 4, 5000).astype(np.float32)
    rounded, twice = (converted(each, narrow).astype(np.float32) for each in (exact, exact * 1.0001))
    assert precision_of(wide, twice, rounded, [narrow]) == narrow
    for actual, wanted, source in ((rounded, exact, narrow), (exact, rounded, narrow), (twice, rounded, wide)):
        assert precision_of(wide, actual, wanted, [source]) == wide


def test_quantised_results_may_differ_only_near_ties():
    dtype, exact = TENSOR_DTYPES["int8"], np.random.default_rng(0).uniform(-127, 127, 2000)

    def agrees(actual, tolerances=None):
        limits = usual_limits(dtype, tolerances or {}, is_quantised=True)
        return passes(Comparison(dtype, actual.astype(np.int8), np.rint(exact), limits))

    assert agrees(np.rint(exact.astype(np.float16)))
    assert not agrees(np.trunc(exact))
    assert not agrees(np.rint(exact) + 2 * (np.arange(2000) == 5))
    assert agrees(np.trunc(exact), {"int8": {"standard": "quant"}})


@pytest.mark.parametrize("is_rounded", [False, True])
@pytest.mark.parametrize(("mode", "towards"), [("up", np.inf), ("down", -np.inf), ("towards zero", 0)])
def test_a_rounding_mode_is_told_from_a_factor(mode, towards, is_rounded):
    dtype, exact = TENSOR_DTYPES["float16"], np.random.default_rng(0).uniform(-4, 4, 5000)
    nearest = exact.astype(np.float16)
    is_past = abs(nearest) > abs(exact) if towards == 0 else np.sign(exact - nearest) == np.sign(towards)

    def bias(actual):
        comparison = Comparison(dtype, actual, nearest if is_rounded else exact, usual_limits(dtype, {}))
        assert passes(comparison)
        return biased_rounding(comparison, comparison.exact)

    assert bias(np.where(is_past, np.nextafter(nearest, np.float16(towards)), nearest))[0] == mode
    for steps in np.arange(-0.5, 0.5, 0.02):
        assert bias((exact * (1 + steps / 1024)).astype(np.float16)) is None


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("golden", "kernel"),
    [(lambda x, y: np.rint(x), lambda x, y: np.floor(x + 0.5)), (lambda x, y: x * (x > y), lambda x, y: x * (x >= y))],
)
def test_a_jump_is_not_taken_for_cancellation_in_few_results(golden, kernel, dtype):
    assert not passes(compare(golden, kernel, dtype, (1, 4), (2.5, 2.5)))


def test_a_long_tensor_list_does_not_excuse_a_result_that_should_be_0():
    dtype, x = TENSOR_DTYPES["float32"], np.linspace(-4, 4, 64, dtype=np.float32)
    inputs = {f"x{at}": x for at in range(20)}

    def relu(given):
        return [np.maximum(given["x0"], 0)]

    comparison = Comparison(dtype, np.maximum(x, 0.01 * x), relu(inputs)[0], usual_limits(dtype, {}))
    explain_by_rounding({0: comparison}, Nearby(relu, inputs, dict.fromkeys(inputs, dtype)))
    assert comparison.wrong.count == 32


@pytest.mark.parametrize(("error", "is_right"), [(1.2e-7, True), (1e-4, False)])
def test_terms_from_a_constant_may_cancel_for_all_inputs(error, is_right):
    outcome = compare(lambda x, _: 0 * x, lambda x, _: 0 * x + error, "float16", (1, 1), (1e-3, 2e-3))
    assert passes(outcome) is is_right
