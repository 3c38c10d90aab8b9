"""Every high-level call gives what numpy gives, and writes nothing else."""

import math
import re
from typing import NamedTuple

import numpy as np
import pytest

from tests.standin.library.bench import DTYPES, SLOTS, Bench, Statement
from tilecalc.rules.target import DEFAULT_TARGET

RANDOM = np.random.default_rng(9)
FLOATS = ("half", "float")
TOLERANCE = {"float16": 2e-3, "bfloat16": 1e-2, "float32": 2e-6}
COUNT = 200


class Case(NamedTuple):
    call: str
    statement: Statement
    given: dict
    # Arrays by slot. Masked elements may hold anything.
    expected: dict
    tolerance: float | None


CASES = []


def case(call, type_, code, given, expected, tolerance=None):
    """Expected values in float64 are taken as T."""
    typed = {slot: each.astype(DTYPES[type_]) if each.dtype == np.float64 else each for slot, each in expected.items()}
    CASES.append(Case(call, Statement(type_, code), given, typed, tolerance))


def uniform(type_, shape=COUNT, low=-4.0, high=4.0):
    """The tensor, and its values in float64."""
    tensor = RANDOM.uniform(low, high, shape).astype(DTYPES[type_])
    return tensor, tensor.astype(np.float64)


def sigmoid(x):
    return 0.5 + 0.5 * np.tanh(x / 2)


def gelu(x):
    return 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def faster_gelu_v2(x):
    return x * (np.sign(x) * (-0.1444 * (np.clip(abs(0.7071 * x), None, 1.769) - 1.769) ** 2 + 0.5) + 0.5)


lgamma = np.vectorize(math.lgamma)
WHOLE = ("b, a, 200", "b, a, tmp, 200", "b, first(a, 200)", "b, first(a, 200), tmp")
COUNTED = WHOLE[:2]
NO_ROOM = WHOLE[::2]
UNARY = {
    "Acos": (np.arccos, -1, 1, WHOLE),
    "Acosh": (np.arccosh, 1, 90, WHOLE),
    "Asin": (np.arcsin, -1, 1, WHOLE),
    "Asinh": (np.arcsinh, -90, 90, WHOLE),
    "Atan": (np.arctan, -9, 9, WHOLE),
    "Atanh": (np.arctanh, -0.99, 0.99, WHOLE),
    "Ceil": (np.ceil, -9, 9, WHOLE),
    "Cos": (np.cos, -9, 9, WHOLE),
    "Cosh": (np.cosh, -9, 9, WHOLE),
    "Digamma": (lambda x: (lgamma(x + 1e-7) - lgamma(x - 1e-7)) / 2e-7, -3, 14, COUNTED),
    "Erf": (np.vectorize(math.erf), -3, 3, WHOLE),
    "Erfc": (np.vectorize(math.erfc), -3, 3, WHOLE),
    "FasterGelu": (lambda x: x * sigmoid(1.702 * x), -9, 9, COUNTED),
    "FasterGeluV2": (faster_gelu_v2, -9, 9, COUNTED),
    "Floor": (np.floor, -9, 9, WHOLE),
    "Frac": (lambda x: np.modf(x)[0], -9, 9, WHOLE),
    "Gelu": (gelu, -30, 30, COUNTED),
    "Lgamma": (lgamma, 0.1, 30, COUNTED),
    "Log": (np.log, 0.01, 90, NO_ROOM),
    "Log2": (np.log2, 0.01, 90, WHOLE),
    "Log10": (np.log10, 0.01, 90, NO_ROOM),
    "Round": (np.round, -1500, 1500, WHOLE),
    "Sigmoid": (sigmoid, -20, 20, WHOLE),
    "Sign": (np.sign, -1, 1, WHOLE),
    "Silu": (lambda x: x * sigmoid(x), -9, 9, WHOLE[:1]),
    "Sin": (np.sin, -9, 9, WHOLE),
    "Sinh": (np.sinh, -9, 9, WHOLE),
    "Tan": (np.tan, -9, 9, WHOLE),
    "Tanh": (np.tanh, -12, 12, WHOLE),
    "Trunc": (np.trunc, -9, 9, WHOLE),
}


def unary_cases():
    for number, (call, (function, low, high, forms)) in enumerate(UNARY.items()):
        # The calls share their forms' code, so each takes its turn with two of them.
        for turn, type_ in enumerate(FLOATS):
            a, x = uniform(type_, COUNT, low, high)
            case(call, type_, f"{call}({forms[(number + turn) % len(forms)]})", {"a": a}, {"b": function(x)})
    halves = np.float32([0.5, 1.5, 2.5, -0.5, -1.5, 0, np.nan, -np.inf])
    case("Round", "float", "Round(b, a, 6)", {"a": halves}, {"b": np.float32([0, 2, 2, 0, -2, 0])})
    case("Sign", "float", "Sign(b, a, 8)", {"a": halves}, {"b": np.float32([1, 1, 1, -1, -1, 0, 0, -1])})


def binary_cases(type_):
    (a, x), (b, y), (positive, base) = uniform(type_), uniform(type_, COUNT, 0.5, 3), uniform(type_, COUNT, 0.1, 5)
    for call, code, expected in [
        ("ClampMax", "ClampMax(c, a, T(1.5), 200)", np.minimum(x, 1.5)),
        ("ClampMin", "ClampMin(c, a, tmp, T(1.5), 200)", np.maximum(x, 1.5)),
        ("Exp<level>", "Exp<T, 12>(c, a, tmp, 200)", np.exp(x)),
        ("Exp<level>", "Exp<T, 0>(c, a, 200)", np.exp(x)),
        ("Exp<level>", "Exp<T, 1>(c, a, 200)", np.exp(np.floor(x)) * (1 + x % 1)),
        ("Fmod", "Fmod(c, first(a, 200), b)", np.fmod(x, y)),
        ("GeGLU", "GeGLU(c, b, a, tmp, 200)", y * gelu(x)),
        ("Power", "Power(c, d, a, 200)", base**x),
        ("Power", "Power(c, first(a, 200), T(3), tmp)", x**3),
        ("Power", "Power(c, T(2), first(a, 200))", 2**x),
        ("ReGlu", "ReGlu(c, b, a, 200)", y * np.maximum(x, 0)),
        ("SwiGLU", "SwiGLU(c, first(b, 200), a, 1.5F)", y * x * sigmoid(1.5 * x)),
        ("SwiGLU", "SwiGLU(c, first(b, 200), a, 0.5F, tmp)", y * x * sigmoid(0.5 * x)),
        ("Swish", "Swish(c, a, 200, T(1.5))", x * sigmoid(1.5 * x)),
    ]:
        case(call, type_, code, {"a": a, "b": b, "d": positive}, {"c": expected})
    case("Axpy<temporary>", type_, "Axpy(b, a, T(3), tmp, 200)", {"a": a, "b": b}, {"b": y + 3 * x})


def other_dtype_cases():
    bases, exponents = np.int32([3, -2, 7, 1, -1, 5, 0, 2]), np.int32([19, 5, 0, -4, -3, -1, 0, 31])
    powers = np.int32([3**19, -32, 1, 1, -1, 0, 1, -(2**31)])
    case("Power", "int32_t", "Power(c, a, b, 8)", {"a": bases, "b": exponents}, {"c": powers})
    for type_ in ("int16_t", "uint16_t"):
        a, b = RANDOM.integers(0, 65536, (2, COUNT)).astype(DTYPES[type_])
        case("Xor", type_, "Xor(c, a, b, tmp, 200)", {"a": a, "b": b}, {"c": a ^ b})
    (a, x), (b, y) = uniform("bfloat16_t"), uniform("bfloat16_t")
    case("ReGlu", "bfloat16_t", "ReGlu(c, a, b, tmp, 200)", {"a": a, "b": b}, {"c": x * np.maximum(y, 0)})
    a, x = uniform("float")
    case("Gelu", "float", "Gelu<T, false, true>(b, a, 200)", {"a": a}, {"b": gelu(x)}, 4e-3)


def padded(values, columns):
    """Rows whose padding may hold anything."""
    rows = np.ma.masked_all((len(values), columns), values.dtype)
    rows.data[:] = 0
    rows[:, : values.shape[1]] = values
    return rows


def blocks(column, dtype):
    return np.repeat(column, 32 // np.dtype(dtype).itemsize, axis=1).astype(dtype)


def softmax_cases(type_, stat_type):
    stat = DTYPES[stat_type]
    (a, wide), (b, other) = uniform(type_, (5, 48)), uniform(type_, (5, 48))
    x, dy = wide[:, :41], other[:, :41]
    top = x.max(1, keepdims=True)
    total = np.exp(x - top).sum(1, keepdims=True)
    shares = padded(np.exp(x) / np.exp(x).sum(1, keepdims=True), 48)
    stats = {"d": blocks(total, stat), "e": blocks(top, stat)}
    sums, shape = f"as<{stat_type}>(d), as<{stat_type}>(e)", "SoftMaxTiling(), {5, 48, 5, 41}"
    case("SoftMax", type_, f"SoftMax<T>(c, {sums}, a, tmp, {shape})", {"a": a}, {"c": shares, **stats})
    case("SimpleSoftMax", type_, f"SimpleSoftMax<T>(c, {sums}, a, {shape})", {"a": a, **stats}, {"c": shares})
    powers = padded(np.exp(x - top), 48)
    flash = f"(c, {sums}, a, f, {sums}, tmp, {shape})"
    case("SoftmaxFlashV2", type_, f"SoftmaxFlashV2<T>{flash}", {"a": a}, {"c": powers, **stats})

    # The earlier piece had a maximum of 5 in even rows and of 1 in odd ones, and a sum of 2.
    earlier = np.float64([[5], [1], [5], [1], [5]])
    joint = np.maximum(earlier, top)
    joint_total = 2 * np.exp(earlier - joint) + np.exp(x - joint).sum(1, keepdims=True)
    given = {"a": a, "d": blocks(np.full((5, 1), 2), stat), "e": blocks(earlier, stat)}
    expected = {"d": blocks(joint_total, stat), "e": blocks(joint, stat), "f": blocks(np.exp(earlier - joint), a.dtype)}
    case(
        "SoftmaxFlashV2",
        type_,
        f"SoftmaxFlashV2<T, true>{flash}",
        given,
        {"c": padded(np.exp(x - joint), 48), **expected},
    )
    if stat_type != type_:
        return
    code = f"SoftmaxFlashV2<T, false, false, false, false, kSingle>{flash}"
    case("SoftmaxFlashV2", type_, code, {"a": a}, {"c": powers, "d": total, "e": top})
    case("SoftMax", type_, f"SoftMax(a, a, {shape})", {"a": a}, {"a": shares})
    code = "uint32_t dims[] = {5, 1, 48}, real[] = {5, 1, 41}; a.SetShapeInfo({3, dims, 3, real, DataFormat::ND})"
    case("SoftMax", type_, f"{code}; SoftMax(c, a, tmp, SoftMaxTiling())", {"a": a}, {"c": shares})
    logarithms = padded(np.log10(shares.data[:, :41]), 48)
    case("LogSoftMax", type_, f"LogSoftMax(c, d, e, a, tmp, Log{shape})", {"a": a}, {"c": logarithms, **stats})
    bits = int(stats["e"][2, :1].view(f"u{a.itemsize}")[0])
    code = f"f.SetValue(0, AdjustSoftMaxRes(a, e, {bits}U, T(9), {{5, 48, 5, 41}}))"
    case("AdjustSoftMaxRes", type_, code, {"a": a, **stats}, {"a": np.where(top == top[2], 9, wide), "f": np.ones(1)})
    dots = (x * dy).sum(1, keepdims=True)
    both, fronts = {"a": a, "b": b}, {"c": blocks(dots, stat)}
    code = "SoftmaxGrad(c, b, a, SoftMaxTiling(), %s, {5, 48, 5, 41})"
    case("SoftmaxGrad", type_, code % "false", both, {"c": padded((dy - dots) * x, 48)})
    case("SoftmaxGrad", type_, code % "true", both, fronts)
    case("SoftmaxGradFront", type_, f"SoftmaxGradFront(c, b, a, tmp, {shape})", both, fronts)


def norm_cases(type_):
    (a, wide), (b, gamma), (c, beta) = uniform(type_, (6, 48)), uniform(type_, 48), uniform(type_, 48)
    x, given = wide[:, :40], {"a": a, "b": b, "c": c}
    zero_padded = given | {"a": a * (np.arange(48) < 40).astype(a.dtype)}
    shape = "t.bLength = 2; t.sLength = 3; t.hLength = 48; t.originalHLength = 40"
    normal = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 0.5) * gamma[:40] + beta[:40]
    code = f"LayerNormTiling t; {shape}; t.oneTmpSize = 96; t.lastDimValueBack = 1 / 40.F"
    expected = {"d": padded(normal, 48), "e": x.mean(1), "f": x.var(1)}
    case("LayerNorm", type_, f"{code}; LayerNorm(d, e, f, a, b, c, T(0.5), t)", zero_padded, expected)
    code = f"RmsNormTiling t; {shape}; t.mainBsLength = 2; t.reciprocalOfHLength = 1 / 40.F"
    scaled = x / np.sqrt((x * x).mean(1, keepdims=True) + 0.5) * gamma[:40]
    case("RmsNorm", type_, f"{code}; RmsNorm(d, a, b, tmp, T(0.5), t)", given, {"d": padded(scaled, 48)})


def standardised(x, axis=-1):
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 0.5)


def statistics_cases(type_):
    (a, wide), (b, gamma), (c, beta) = uniform(type_, (6, 48)), uniform(type_, 48), uniform(type_, 48)
    x, given = wide[:, :40], {"a": a, "b": b, "c": c}
    mean, variance = x.mean(1).astype(np.float32), x.var(1).astype(np.float32)
    y, rstd = padded(standardised(x) * gamma[:40] + beta[:40], 48), 1 / np.sqrt(variance + np.float32(0.5))
    code = "LayerNormSeparateTiling t; t.aLength = 8; t.oneTmpSize = 40; "
    code += "LayerNorm(d, as<float>(e), as<float>(f), a, b, c, 0.5F, tmp, {6, 40, 48}, t)"
    case("LayerNorm<rstd>", type_, code, given, {"d": y, "e": mean, "f": rstd})
    code = "static constexpr NormalizeConfig no_beta{ReducePattern::AR, 6, true}; Normalize<float, T, false, no_beta>"
    code += "(d, as<float>(e), as<float>(f), as<float>(g), a, as<float>(b), {}, 0.5F, {6, 40, 48})"
    moments = {"a": a, "b": b.astype(np.float32), "f": mean, "g": variance}
    case("Normalize", type_, code, moments, {"d": padded(standardised(x) * gamma[:40], 48), "e": rstd})

    shape, (g, gx) = "t.bLength = 2; t.sLength = 3; t.hLength = t.originalHLength = 48", uniform(type_, (6, 48))
    code = f"DeepNormTiling t; {shape}; t.oneTmpSize = 48; DeepNorm(d, e, f, a, g, c, b, tmp, T(2), T(0.5), t)"
    z = 2 * wide + gx
    case(
        "DeepNorm", type_, code, given | {"g": g}, {"d": standardised(z) * gamma + beta, "e": z.mean(1), "f": z.var(1)}
    )
    code = "GroupNormTiling t; t.n = 3; t.c = 6; t.hw = 16; t.g = 2; t.oneTmpSize = 48; "
    y = standardised(wide).reshape(3, 6, 16) * gamma[:6, None] + beta[:6, None]
    expected = {"d": y, "e": wide.mean(1), "f": wide.var(1)}
    case("GroupNorm", type_, code + "GroupNorm(d, e, f, a, b, c, T(0.5), t)", given, expected)
    code = "BatchNormTiling t; t.originalBLength = 6; t.meanVarSize = 48; t.oneTmpSize = 96; "
    expected = {"a": standardised(wide, 0) * gamma[:6, None] + beta[:6, None], "e": wide.mean(0), "f": wide.var(0)}
    case("BatchNorm", type_, code + "BatchNorm(a, e, f, a, b, c, tmp, T(0.5), t)", given, expected)

    # The gradient of sum(gx * LayerNorm(x)), from differences.
    def loss(moved):
        return (gx * gamma * standardised(moved)).sum(1)

    dx = np.stack([(loss(wide + step) - loss(wide - step)) / 2e-5 for step in 1e-5 * np.eye(48)], 1)
    code = f"LayerNormGradTiling t; {shape}; t.oneCalSize = 48; LayerNormGrad(c, d, g, a, e, f, b, T(0.5), t)"
    moments = {"e": wide.var(1).astype(a.dtype), "f": wide.mean(1).astype(a.dtype), "a": a, "b": b, "g": g}
    case("LayerNormGrad", type_, code, moments, {"c": dx, "d": standardised(wide)})
    code = f"LayerNormGradBetaTiling t; {shape}; t.oneCalSize = 48; LayerNormGradBeta(c, d, a, g, tmp, t)"
    case("LayerNormGradBeta", type_, code, {"a": a, "g": g}, {"c": (wide * gx).sum(0), "d": gx.sum(0)})

    # 280 values in rounds of 48, so that the last round has 40.
    rounds = (
        "static constexpr WelfordUpdateConfig kept{true}; auto m = as<float>(b), v = as<float>(c); "
        "for (uint32_t i = 0; i < 6; ++i) { PipeBarrier<PIPE_V>(); WelfordUpdate<T, float, false, kept>"
        "(m, v, m, v, a[48 * i], tmp, {1, 48, i < 5 ? 48U : 40U, 1.F / (i + 1)}); } PipeBarrier<PIPE_V>()"
    )
    zeros, columns = np.zeros(48, np.float32), np.ma.array(wide, mask=np.arange(288) >= 280)
    counts = columns.count(0).astype(np.int32)
    start = {"a": a, "b": zeros, "c": zeros, "f": counts}
    parts = {"b": np.float32(columns.mean(0)), "c": np.float32(columns.var(0) * counts)}
    case("WelfordUpdate", type_, rounds, start, parts)
    whole = parts | {"d": np.float32([columns.mean()]), "e": np.float32([columns.var()])}
    for more in ("tmp", "as<int32_t>(f)"):
        code = f"WelfordFinalize(as<float>(d), as<float>(e), m, v, {more}, {{6, 48, 6, 40, 5, 8, 1 / 48.F, 1 / 280.F}})"
        case("WelfordFinalize", type_, f"{rounds}; {code}", start, whole)
    if type_ == "float":
        code = "WelfordFinalize(d, e, b, c, {6, 48, 6, 48, 0, 0, 1 / 48.F, 1 / 288.F})"
        parts = {"b": np.float32(wide.mean(0)), "c": np.float32(6 * wide.var(0))}
        case("WelfordFinalize", type_, code, parts, {"d": np.array([wide.mean()]), "e": np.array([wide.var()])})


def top_k_cases(type_):
    a = RANDOM.integers(-9, 9, (3, 64)).astype(DTYPES[type_])
    a[0, 7] = np.nan
    lanes, tiling = 32 // a.itemsize, "TopkTiling t; t.tmpLocalSize = 1"
    order = np.argsort(np.nan_to_num(-a, nan=-99), kind="stable")[:, :5]
    indices = np.where([[False], [True], [False]], 60, order).astype(np.int32)
    code = f"{tiling}; TopK<T, false, true>(b, as<int32_t>(c), a, {{}}, as<bool>(d), tmp, 5, t, {{3, 64, 60}})"
    expected = {"b": padded(np.take_along_axis(a, order, 1), lanes), "c": padded(indices, 8)}
    case("TopK", type_, code, {"a": a, "d": np.array([False, True, False])}, expected)
    rows, names = a.reshape(6, 32), np.arange(192, dtype=np.int32)[::-1].reshape(6, 32)
    order = np.argsort(np.nan_to_num(rows, nan=-99), kind="stable")[:, :3]
    code = "TopK<T, true, false, false, TopKMode::TOPK_NSMALL>(b, as<int32_t>(c), a, as<int32_t>(d), {}, 3, t, "
    expected = {"b": np.take_along_axis(rows, order, 1), "c": np.take_along_axis(names, order, 1)}
    case("TopK", type_, f"{tiling}; {code}{{6, 32, 32}}, false)", {"a": a, "d": names}, expected)


def first_flash_cases(type_):
    (a, x), (h, before) = uniform(type_, (4, 32)), uniform(type_, (4, 32))
    top = np.hstack([x, before]).max(1, keepdims=True)
    old, new = (np.exp(each - top) for each in (before, x))
    total = (old + new).sum(1, keepdims=True)
    step = "SoftmaxFlash<T>(b, as<float>(c), as<float>(d), {}, e, as<float>(c), as<float>(d), {}, {{4, 32, 4, 32}})"
    code = f"{step.format('h', 'SoftMaxTiling(), false')}; PipeBarrier<PIPE_V>(); "
    code += step.format("a", "tmp, SoftMaxTiling(), true")
    expected = {"b": new / total, "c": blocks(total, np.float32), "d": blocks(top, np.float32)}
    case(
        "SoftmaxFlash",
        type_,
        code,
        {"a": a, "h": h},
        expected | {"e": blocks(old.sum(1, keepdims=True) / total, a.dtype)},
    )


def anti_quant_cases():
    a = RANDOM.integers(-8, 8, (4, 64)).astype(np.int8)
    nibbles = (a[:, ::2] & 15 | a[:, 1::2] << 4).astype(np.int8)
    for type_ in ("half", "bfloat16_t"):
        (b, offset), (c, scale) = uniform(type_, (2, 64)), uniform(type_, (2, 64))
        given, source = {"a": a, "b": b, "c": c}, "first(as<int8_t>(a), 256)"
        code = f"AscendAntiQuant<int8_t, T, false>(d, {source}, b, c, 4, {{2, 64, 2, 64}})"
        case("AscendAntiQuant", type_, code, given, {"d": (a + offset.repeat(2, 0)) * scale.repeat(2, 0)})
        code = "uint32_t shape[] = {4, 2}; c.SetShapeInfo(ShapeInfo(2, shape)); "
        code += f"AscendAntiQuant<int8_t, T, true>(d, {source}, c, tmp, 64)"
        case("AscendAntiQuant", type_, code, given, {"d": a * scale[0, :8].reshape(4, 2).repeat(32, 1)})
        code = "AscendAntiQuant<int4b_t, T, false>(d, first(as<int4b_t>(a), 256), T(2), T(0.5), tmp, 4)"
        case("AscendAntiQuant", type_, code, {"a": nibbles}, {"d": (a + 2) / 2})


def reduction_cases():
    for call, function, types in [
        ("ReduceSum<pattern>", np.sum, ["float"]),
        ("ReduceMean", np.mean, ["float"]),
        ("ReduceProd", np.prod, ["float"]),
        ("ReduceMax<pattern>", np.max, FLOATS),
        ("ReduceMin<pattern>", np.min, FLOATS),
        ("ReduceAny", np.any, ["float", "uint8_t"]),
        ("ReduceAll", np.all, ["float", "uint8_t"]),
    ]:
        for type_ in types:
            a, x = uniform(type_, (5, 96), 0.5, 1.5)
            if function in (np.any, np.all):
                x = (RANDOM.random(x.shape) < 0.01) ^ (function is np.all)
                a = x.astype(a.dtype)
            for axis, pattern, room in ((1, "AR", "tmp, "), (0, "RA", "")):
                code = f"uint32_t shape[] = {{5, 91}}; {call.split('<')[0]}<T, {pattern}>(b, a, {room}shape, true)"
                case(call, type_, code, {"a": a}, {"b": function(x[:, :91], axis=axis).astype(np.float64)})
    for type_ in FLOATS:
        a, x = uniform(type_, (5, 144))
        case("Sum", type_, "Sum(b, a, tmp, {5, 144, 139})", {"a": a}, {"b": x[:, :139].sum(1)})
        case("Mean", type_, "Mean<T, float>(b, a, {5, 144, 139})", {"a": a}, {"b": x[:, :139].mean(1)})
        case("CumSum", type_, "CumSum(b, c, a, {5, 144})", {"a": a}, {"b": x.cumsum(1), "c": x[-1].cumsum()})
        case("CumSum", type_, "CumSum<T, kDown>(b, c, a, tmp, {5, 144})", {"a": a}, {"b": x.cumsum(0)})


def shape_cases():
    for type_ in ("int8_t", "uint8_t", *FLOATS):
        for axis, source, result in [
            (1, (7, 1), (7, 13)),
            (0, (1, 32), (5, 32)),
            (0, (1, 1), (3, 5)),
            (1, (3, 5), (3, 5)),
        ]:
            a, _ = uniform(type_, source, 0, 100)
            shapes = "uint32_t from[] = {%d, %d}, to[] = {%d, %d}" % (*source, *result)  # noqa: UP031
            code = f"Broadcast<T, 2, {axis}>(b, a, to, from{', tmp' * axis})"
            case("Broadcast", type_, f"{shapes}; {code}", {"a": a}, {"b": np.broadcast_to(a, result)})
    code = "uint32_t from[] = {1}, to[] = {77}; BroadCast<T, 1, 0>(b, a, to, from)"
    case("Broadcast", "float", code, {"a": np.float32([2.5])}, {"b": np.full(77, 2.5)})
    for type_, written in (("int16_t", 304), ("half", 304), ("int32_t", 304), ("float", 304)):
        case("Arange", type_, "Arange(a, T(-7), T(3), 301)", {}, {"a": np.arange(written) * 3.0 - 7})
    case("Arange", "float", "ArithProgression(a, 1.F, 0.5F, 3)", {}, {"a": np.float32([1, 1.5, 2])})
    case("Arange", "int32_t", "Arange(a, 16777217, 1, 96)", {}, {"a": np.arange(96) + 16777217.0})

    for type_ in ("half", "int32_t"):
        a, x = uniform(type_, (16, 13), 0, 99)
        code = "Pad(b, a, {1, 2, 7}, PadTiling{16, 13, 13})"
        case("Pad", type_, code, {"a": a}, {"b": np.pad(x, ((0, 0), (1, 2)), constant_values=7)})
        a, x = uniform(type_, (4, 16), 0, 99)
        code = "Pad(b, a, {0, 3, 7}, tmp, PadTiling{4, 16, 13})"
        case("Pad", type_, code, {"a": a}, {"b": np.pad(x[:, :13], ((0, 0), (0, 3)), constant_values=7)})
        case("UnPad", type_, "UnPad(b, a, {0, 3}, UnPadTiling{4, 16})", {"a": a}, {"b": x[:, :13]})


def filter_cases(type_):
    a, x = uniform(type_, (3, 48))
    marks = RANDOM.integers(0, 2, (3, 256)).astype(np.uint8)
    kept = marks[:, :48]
    for mode, mask in [
        (0, kept),
        (0, marks[:, :64]),
        (3, np.packbits(kept, axis=1, bitorder="little")),
        (4, np.packbits(marks, axis=1, bitorder="little")),
    ]:
        code = f"DropOut<T, false, {mode}>(c, a, as<uint8_t>(b), 0.5F, {{3, 48, {mask.shape[1]}}})"
        case("DropOut", type_, code, {"a": a, "b": mask}, {"c": x * kept * 2})
    code = "SelectWithBytesMask(c, a, T(9), as<uint8_t>(b), tmp, {3, 48, 48})"
    case("SelectWithBytesMask", type_, code, {"a": a, "b": kept}, {"c": np.where(kept, 9, x)})
    code = "Select<T, int32_t, false>(c, T(9), a, as<int32_t>(b), tmp, {3, 48, 64})"
    case("SelectWithBytesMask", type_, code, {"a": a, "b": np.int32(marks[:, :64]) << 8}, {"c": np.where(kept, x, 9)})


def sort_cases(type_):
    scores = RANDOM.integers(-9, 9, 96).astype(DTYPES[type_])
    labels = np.arange(96, dtype=np.uint32) * 3
    for call, whole, group in (("Sort", "true", 96), ("Extract", "false", 32), ("Concat", "true", 96)):
        order = np.concatenate([np.argsort(-scores[at : at + group], kind="stable") + at for at in range(0, 96, group)])
        records = np.zeros((96, 8 // scores.itemsize), scores.dtype)
        records[:, 0] = scores[order]
        records.view(np.uint32)[:, 1] = labels[order]
        code = f"Sort<T, {whole}>(c, a, as<uint32_t>(b), as<T>(tmp), 3); Extract(d, as<uint32_t>(e), c, 3)"
        if call == "Concat":
            code = (
                f"Concat(f, a, g, 6); {code.replace(' a,', ' f,')}; static_assert(GetSortLen<T>(3) * sizeof(T) == 24)"
            )
        case(call, type_, code, {"a": scores, "b": labels}, {"c": records, "d": scores[order], "e": labels[order]})


def quantisation_cases():
    for type_ in FLOATS:
        a, b, c = (
            each.astype(DTYPES[type_])
            for each in (RANDOM.integers(-99, 99, (3, 32)), *RANDOM.integers(-6, 6, (2, 32)) / 2)
        )
        for arguments, expected in [
            ("first(a, 96), 1.5F, 2.F", a * 1.5 + 2),
            ("a, tmp, b, T(2), 32, 96", a * b + 2),
            ("first(a, 96), first(b, 32), c", a * b + c),
        ]:
            code = f"AscendQuant(as<int8_t>(d), {arguments})"
            case(
                "AscendQuant",
                type_,
                code,
                {"a": a, "b": b, "c": c},
                {"d": np.round(expected).clip(-128, 127).astype(np.int8)},
            )
    a = RANDOM.integers(-999, 999, (4, 16)).astype(np.int32)
    b, scales = uniform("float", 16)
    code = "AscendDequant(c, as<int32_t>(a), b, DequantParams{4, 16, 11})"
    case("AscendDequant", "float", code, {"a": a, "b": b}, {"c": padded(a[:, :11] * scales[:11], 16)})
    code = "AscendDequant(c, as<int32_t>(a), 0.25F, tmp, DequantParams{8, 8, 8})"
    case("AscendDequant", "bfloat16_t", code, {"a": a}, {"c": padded(a.reshape(8, 8) / 4, 16)})
    code = "AscendDequant(c, first(as<int32_t>(a), 64), first(as<uint64_t>(b), 16))"
    case(
        "AscendDequant",
        "half",
        code,
        {"a": a, "b": b.view(np.uint32) + (np.uint64([1]) << np.uint64(46))},
        {"c": a * scales},
    )


unary_cases()
other_dtype_cases()
reduction_cases()
shape_cases()
quantisation_cases()
anti_quant_cases()
softmax_cases("half", "float")
for each_type in FLOATS:
    softmax_cases(each_type, each_type)
    for add_cases in (
        binary_cases,
        norm_cases,
        statistics_cases,
        top_k_cases,
        first_flash_cases,
        filter_cases,
        sort_cases,
    ):
        add_cases(each_type)
BENCH = Bench(each.statement for each in CASES)


@pytest.mark.parametrize("case", CASES, ids=lambda each: f"{each.call}-{each.statement.type}")
def test_values(case):
    outcome = BENCH.run(case.statement, case.given)
    assert (outcome.result.recording.status, outcome.faults) == ("finished", set())
    for slot in SLOTS:
        expected = np.ma.ravel(case.expected.get(slot, np.uint8([])))
        found, rest = np.split(outcome.after[slot], [expected.nbytes])
        judged = ~np.ma.getmaskarray(expected)
        tolerance = case.tolerance or TOLERANCE.get(expected.dtype.name, 0)
        values = (each[judged].astype(np.float64) for each in (found.view(expected.dtype), expected.data))
        np.testing.assert_allclose(*values, rtol=tolerance, atol=tolerance, err_msg=slot)
        np.testing.assert_array_equal(rest, outcome.before[slot][expected.nbytes :], err_msg=f"past the end of {slot}")


def test_every_call_has_a_case():
    calls = {
        name: facts
        for each in DEFAULT_TARGET.call_families
        if each.title.startswith("High-level")
        for name, facts in each.calls.items()
    }
    assert {each.call for each in CASES} == set(calls)
    for name, facts in calls.items():
        code = " ".join(each.statement.code for each in CASES if each.call == name)
        for spelling in (name.split("<")[0], *facts.get("also", "").split()):
            assert re.search(rf"\b{spelling}[<(]", code)
