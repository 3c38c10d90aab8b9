"""The memory-based calls that arch 3510 adds or changes, against numpy."""

import re

import ml_dtypes
import numpy as np
import pytest

from tests.standin import harness
from tests.standin.vector.bench import (
    Bench,
    Case,
    bf16,
    bits_of,
    f16,
    f32,
    i8,
    i16,
    i32,
    i64,
    packed,
    put,
    u8,
    u16,
    u32,
    u64,
    values,
)
from tilecalc.native.builds.compiler import CompileError
from tilecalc.rules.target import DEFAULT_TARGET, TARGETS

TARGET = TARGETS["3510"]
N = 700
c64, f64, e4m3, e5m2 = np.complex64, np.float64, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2
OPENING = """
constexpr ExpConfig kExp = {ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
constexpr DivConfig kDiv = {DivAlgo::PRECISION_0ULP_FTZ_FALSE};
constexpr SqrtConfig kSqrt = {SqrtAlgo::FAST_INVERSE};
constexpr BinaryConfig kFirst = {0};
constexpr FmodConfig kFmod = {FmodAlgo::ITERATION_COMPENSATION};
constexpr SinConfig kSin = {SinAlgo::RADIAN_REDUCTION};
constexpr PowerConfig kPower = {PowerAlgo::DOUBLE_FLOAT_TECH};
constexpr WelfordFinalizeConfig kCorrected = {true};
constexpr SortConfig kFalling = {SortType::RADIX_SORT, true};
constexpr TopKConfig kTop = {TopKAlgo::RADIX_SELECT};
constexpr TopKConfig kAnyLeast = {TopKAlgo::RADIX_SELECT, TopKOrder::SMALLEST, false};
// g++ 12 has crashed at such calls.
template <typename Unused> struct WithOwnConfig {
    static constexpr DivConfig kOwn = kDiv;
    static void divide(LocalTensor<float> d, LocalTensor<float> a, LocalTensor<float> b) {
        Div<float, kOwn>(d, a, b, 4);
    }
};
using Rows = Pattern::Reduce::AR;
using Columns = Pattern::Reduce::RA;
template <typename T, typename U> LocalTensor<T> as(const LocalTensor<U>& x) { return x.template ReinterpretCast<T>(); }
template <typename... Sizes> const uint32_t* shape(Sizes... sizes) {
    static uint32_t kept[4][9], turn = 0;
    uint32_t at = 0;
    ((kept[turn % 4][at++] = sizes), ...);
    return kept[turn++ % 4];
}
"""


def each(statement, formula, d=f32, a=None, b=None, **more):
    """`formula` gives all elements from d, a and b, of which the statement makes N."""
    return Case(statement, lambda d, a, b: formula(d[:N], a[:N], b[:N]), d, a, b, **more)


def complexes(seed):
    return values(f32, seed).view(c64)


def quotients(a, b):
    return np.array(
        [abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1) for x, y in zip(a.tolist(), b.tolist(), strict=True)],
        a.dtype,
    )


SUBNORMAL = np.array([1e-39, 4.0, -1e-40, 1e-37], f32)
SPECIAL = np.array([1.5, np.nan, np.inf, -np.inf, 0, -2.5], f32)
TRUTHS = np.array([0, 1, 1, 0, 1], bool)
ZEROS = np.array([0, 3, 0, -1, 7, 0, 0], i32)
PRODUCT = np.array([1 + 2**-12], f32)

ARITHMETIC = [
    *(each(f"Add(d, a, b, {N})", lambda d, a, b: a + b, t) for t in (i8, u16, u32, i64, u64, bf16)),
    each(f"Sub(d, a, b, {N})", lambda d, a, b: a - b, u8),
    each(f"Mul(d, a, b, {N})", lambda d, a, b: a * b, i64),
    each(f"Max(d, a, b, {N})", lambda d, a, b: np.maximum(a, b), u64),
    each(f"Min(d, a, b, {N})", lambda d, a, b: np.minimum(a, b), i8),
    *(each(f"Div(d, a, b, {N})", lambda d, a, b: quotients(a, b), t, t, values(t, 5, 1, 999)) for t in (i32, i64, u64)),
    each(f"Abs(d, a, {N})", lambda d, a, b: np.abs(a), i64),
    *(each(f"Neg(d, a, {N})", lambda d, a, b: -a, t) for t in (i8, f16)),
    each(f"Mul(d, a, b, {N})", lambda d, a, b: a * b, complexes(1), complexes(2), complexes(3), rtol=1e-6),
    each(f"Div(d, a, b, {N})", lambda d, a, b: a / b, complexes(1), complexes(2), complexes(3), rtol=1e-6),
    each(f"Adds(d, a, complex64(1, -2), {N})", lambda d, a, b: a + c64(1 - 2j), complexes(1), complexes(2)),
    each(f"Abs(d, a, {N})", lambda d, a, b: np.abs(a), f32, complexes(2), rtol=1e-6),
    each(f"Subs(d, a, 1.5f, {N})", lambda d, a, b: a - 1.5),
    each(f"Subs(d, 3, a, {N})", lambda d, a, b: 3 - a, i32),
    each(f"Divs(d, 3.0f, a, {N})", lambda d, a, b: 3 / a),
    each(f"Divs(d, a, b[3], {N})", lambda d, a, b: a / b[3]),
    each(f"Subs<BinaryDefaultType, true, kFirst>(d, a[1], b, {N})", lambda d, a, b: a[1] - b),
    each(f"Muls(d, a, 2, {N})", lambda d, a, b: a * 2),
    each(f"Maxs(d, 0.5f, a, {N})", lambda d, a, b: np.maximum(a, 0.5)),
    each(f"Mins(d, a, b[0], {N})", lambda d, a, b: np.minimum(a, b[0]), i64),
    Case("Subs(d, 1.0f, a, 64, 2, {1, 1, 8, 8})", lambda d, a, b: 1 - a[:128]),
    each(f"Ands(d, a, S(0x0FF0), {N})", lambda d, a, b: a & 0x0FF0, u16),
    each(f"Ors(d, S(5), a, {N})", lambda d, a, b: a | 5, i64),
    each(f"And(d, a, b, {N})", lambda d, a, b: a & b, i32),
    each(f"Not(d, a, {N})", lambda d, a, b: ~a, u64),
    each(f"ShiftLeft(d, a, b, {N})", lambda d, a, b: a << b.astype(u32), u32, u32, values(i32, 1, 0, 32)),
    each(f"ShiftRight(d, a, b, {N})", lambda d, a, b: a >> b, i64, i64, values(i64, 1, 0, 64)),
    each(f"ShiftRight(d, a, S(70), {N})", lambda d, a, b: a * 0, u64),
    each(f"Prelu(d, a, b, {N})", lambda d, a, b: np.where(a < 0, a * b, a)),
    each(f"AbsSub(d, a, b, {N})", lambda d, a, b: np.abs(a - b)),
    each(f"ExpSub(d, a, b, {N})", lambda d, a, b: np.exp(a.astype(f32) - b), f32, f16, rtol=1e-6),
    each(f"MulAddDst(d, a, b, {N})", lambda d, a, b: d + a * b, i64),
    each(
        f"MulCast(d, a, b, {N})",
        lambda d, a, b: (a * b).astype(f32),
        f32,
        values(i64, 1, -999, 999),
        values(i64, 2, -9, 9),
    ),
    each(f"Mull(d, t, a, b, {N})", lambda d, a, b: a * b, i32),
    each(f"Mull(t, d, a, b, {N})", lambda d, a, b: a.astype(i64) * b >> 32, i32),
    each(f"Mull(t, d, a, b, {N})", lambda d, a, b: a.astype(u64) * b >> u64(32), u32),
    # 2049 lies between two float16 numbers.
    Case("MulsCast(d, a, 3.0f, 2)", lambda d, a, b: [2050, -2050], f16, np.array([683, -683], f32)),
    each(f"Truncate<S, RoundMode::CAST_FLOOR>(d, a, {N})", lambda d, a, b: np.floor(a), bf16),
    each(f"Rsqrt(d, a, {N})", lambda d, a, b: 1 / np.sqrt(a), f32, values(f32, 1, 0.1), rtol=2e-7),
    each(f"Reciprocal(d, a, {N})", lambda d, a, b: 1 / a),
    # A rounded product would lose the 2^-24.
    Case("FusedMulAdd(d, a, b, 1)", lambda d, a, b: [2**-11 + 2**-24], PRODUCT, PRODUCT, np.array([-1], f32)),
    Case("Add(d, a, b, 32, 1, {1, 1, 1, 8, 8, 8})", None, i64, codes={"unsupported"}),
    Case("Mul(d, a, b, 64)", None, i8, codes={"unsupported"}),
]
SUBNORMALS_AND_SATURATION = [
    Case("Div(d, a, b, 4)", lambda d, a, b: [0, 0.0625, 0, 0], f32, SUBNORMAL, np.array([64], f32)),
    Case("WithOwnConfig<S>::divide(d, a, b)", lambda d, a, b: a[:4] / 64, f32, SUBNORMAL, np.array([64], f32)),
    Case("Sqrt(d, a, 2)", lambda d, a, b: [0, 2], f32, SUBNORMAL),
    Case("Sqrt<S, true, kSqrt>(d, a, 2, 1, {1, 1, 8, 8})", lambda d, a, b: np.sqrt(a[:2]), f32, SUBNORMAL),
    Case("Ln(d, a, 1)", lambda d, a, b: [-np.inf], f32, SUBNORMAL),
    Case("Exp(d, a, 1)", lambda d, a, b: [0], f16, np.array([-11], f16)),
    Case("Exp<S, kExp>(d, a, 1)", lambda d, a, b: np.exp(a[:1]), f16, np.array([-11], f16)),
    Case("Add(d, a, a, 4)", lambda d, a, b: 2 * a[:4], f32, SUBNORMAL),
    each(f"SetCtrlSpr<53, 53>(1); Add(d, a, b, {N})", lambda d, a, b: np.clip(a.astype(i32) + b, -32768, 32767), i16),
    Case("Add(d, a, a, 1)", lambda d, a, b: [np.inf], f16, np.array([6e4], f16)),
    Case("set_ctrl(sbitset0(get_ctrl(), 48)); Add(d, a, a, 1)", lambda d, a, b: [65504], f16, np.array([6e4], f16)),
    Case("SetCtrlSpr<48, 48>(0); Add(d, a, a, 1)", lambda d, a, b: [65504], f16, np.array([6e4], f16)),
    each(f"Cast(d, a, RoundMode::CAST_NONE, {N})", lambda d, a, b: np.clip(a, 0, 255), u8, values(i32, 1, -300, 600)),
    each(f"SetCtrlSpr<59, 59>(1); Cast(d, a, RoundMode::CAST_NONE, {N})", lambda d, a, b: a.astype(u8), u8, i32),
    Case(
        "SetCtrlSpr<60, 60>(0); ResetCtrlSpr<48, 48>(); Duplicate(d, S(GetCtrlSpr<0, 63>()), 1)",
        lambda d, a, b: [8],
        i64,
    ),
    Case("SetCtrlSpr<47, 47>(1)", None, codes={"unsupported"}),
]


def cast(mode, formula, d, a, names=("", ""), count=N, opening=""):
    """`names` are the C++ types that numpy lacks."""
    dst, src = (f"as<{name}>({tensor})" if name else tensor for name, tensor in zip(names, "da", strict=True))
    return Case(f"{opening}Cast({dst}, {src}, RoundMode::CAST_{mode}, {count})", lambda d, a, b: formula(a), d, a)


def nibbles(codes):
    codes = np.asarray(codes, u8)
    return codes[::2] | codes[1::2] << 4


WIDE = (values(f32, 1, -1, 1) * 2.0 ** values(f32, 2, -18, 17)).astype(f32)
CODES = np.arange(256, dtype=u8)
SATURATE = "SetCtrlSpr<60, 60>(0); "
# From the format's table: 1, 14, the least and the largest number, and what lies around a tie.
HIFLOAT8 = {
    1: 0x08,
    14: 0x2E,
    -14: 0xAE,
    2.0**-22: 0x01,
    32768: 0x6E,
    0.5: 0x18,
    16: 0x40,
    2.0**-15: 0x7E,
    np.inf: 0x6F,
}
TO_HIFLOAT8 = HIFLOAT8 | {1.0625: 0x09, 1.06: 0x08, 15.6: 0x40, 40960: 0x6F, 2.0**-23: 0x01, 2.0**-24: 0, np.nan: 0x80}
CASTS = [
    *(cast("RINT", lambda a, t=t: a[:N].astype(t), t, WIDE) for t in (e4m3, e5m2)),
    cast("RINT", lambda a: np.clip(a[:N], -448, 448).astype(e4m3), e4m3, WIDE, opening=SATURATE),
    cast("RINT", lambda a: [1.5, 0, 57344, -57344], e5m2, SPECIAL, count=4, opening=SATURATE),
    cast("RINT", lambda a: [1.5, np.nan], e5m2, SPECIAL, count=2, opening=f"{SATURATE}SetCtrlSpr<50, 50>(1); "),
    *(cast("NONE", lambda a: a[:256].astype(f32), f32, CODES.view(t), count=256) for t in (e4m3, e5m2)),
    cast(
        "ROUND",
        lambda a: list(TO_HIFLOAT8.values()),
        u8,
        np.array([*TO_HIFLOAT8], f32),
        ("hifloat8_t", ""),
        len(TO_HIFLOAT8),
    ),
    cast("NONE", lambda a: list(HIFLOAT8), f32, np.array([*HIFLOAT8.values()], u8), ("", "hifloat8_t"), len(HIFLOAT8)),
    # 17 is a quarter of the way from 16 to 20. It goes up if the source's low 14 bits are at most a quarter of 2^14.
    cast(
        "HYBRID", lambda a: [0x41, 0x40], u8, np.array([0x41880000, 0x41883000], u32).view(f32), ("hifloat8_t", ""), 2
    ),
    cast(
        "RINT",
        lambda a: nibbles(a[:N].astype(f32).astype(ml_dtypes.float4_e2m1fn).view(u8)),
        u8,
        values(bf16, 1, -8, 8),
        ("fp4x2_e2m1_t", ""),
    ),
    cast(
        "FLOOR", lambda a: nibbles([2, 8 + 3, 7, 0]), u8, np.array([0.7, -0.7, 9, 0.2], bf16), ("fp4x2_e1m2_t", ""), 4
    ),
    cast(
        "NONE",
        lambda a: np.arange(16, dtype=u8).view(ml_dtypes.float4_e2m1fn).astype(f32),
        bf16,
        nibbles(range(16)),
        ("", "fp4x2_e2m1_t"),
        16,
    ),
    cast("NONE", lambda a: [1, -1, 7, -8], i16, nibbles([1, 15, 7, 8]), ("", "int4b_t"), 4),
    cast("NONE", lambda a: np.maximum(a[:N], 0), u32, i16),
    cast("NONE", lambda a: a[:N], i32, i8),
    cast("NONE", lambda a: a[:N], f16, values(i32, 1, -2000, 2000)),
    cast("RINT", lambda a: a[:N].astype(f32).astype(bf16), bf16, f16),
    cast("RINT", lambda a: a[:N].astype(f64), f64, i64),
    cast("CEIL", lambda a: [2.0**61 + 2**10], f64, np.array([2**61 + 2**9 + 1], i64), count=1),
    cast("RINT", lambda a: a[:N].astype(f32), f32, f64),
    # Going through the nearest float32 would make this a tie, and give 1.
    cast("RINT", lambda a: [1 + 2**-7], bf16, np.array([1 + 2**-8 + 2**-40]), count=1),
    cast("TRUNC", lambda a: np.trunc(a[:N]), i64, values(f64, 1, -1e17, 1e17)),
    cast("RINT", lambda a: a[: 2 * N].astype(f16), f16, f32, ("complex32", "complex64")),
]
OFFSETS = (np.random.default_rng(0).permutation(N) * 4).astype(u32)
OTHERS = [
    Case("Compare(d, a, b, CMPMODE::LT, 72)", lambda d, a, b: packed(a[:72] < b[:72]), u8, u64),
    Case("Compare(d, a, b, CMPMODE::GE, 136)", lambda d, a, b: packed(a[:136] >= b[:136]), u8, i8),
    Case("Compares(d, 1.0f, a, CMPMODE::LT, 64)", lambda d, a, b: packed(a[:64] > 1), u8, f32),
    Case("Compares(d, a, 1, CMPMODE::GT, 64)", lambda d, a, b: packed(a[:64] > 1), u8, i32),
    each(
        f"Select(d, b, S(7), a, SELMODE::VSEL_TENSOR_SCALAR_MODE, {N})",
        lambda d, a, b: np.where(bits_of(b)[:N], 7, a),
        i64,
        i64,
        u8,
    ),
    each(
        f"Select(d, b, a, d, SELMODE::VSEL_TENSOR_TENSOR_MODE, {N})",
        lambda d, a, b: np.where(bits_of(b)[:N], a, d),
        i8,
        i8,
        u8,
    ),
    each(f"Duplicate(d, a[5], {N})", lambda d, a, b: np.full(N, a[5]), i64),
    each(f"Copy(d, a, {N})", lambda d, a, b: a, u8),
    Case("Brcb(d, a, 2, {1, 8})", lambda d, a, b: np.repeat(a[:16], 32), i8),
    Case(f"Interleave(d, d[{N + 4}], a, b, {N + 4})", lambda d, a, b: np.stack([a, b], 1).ravel()[: 2 * N + 8], i32),
    Case(
        "DeInterleave(d, d[64], a, b, 64)",
        lambda d, a, b: np.concatenate([a[:64], b[:64]]).reshape(-1, 2).T.ravel(),
        f16,
    ),
    Case("DeInterleave(d, d[32], a, 64)", lambda d, a, b: a[:64].reshape(-1, 2).T.ravel(), i8),
    Case(f"Scatter(d, a, b, 32, {N})", lambda d, a, b: put(d, b[:N] // 4 + 8, a[:N]), f32, f32, OFFSETS),
    Case(f"Scatter(d, a, b, 16000, {N})", None, f32, f32, OFFSETS, codes={"buffer-overrun"}),
    Case(f"ReduceSum(d, a, t, {N})", lambda d, a, b: [a[:N].sum()], i64),
    Case(f"ReduceMax(d, a, t, {N}, true)", lambda d, a, b: [a[:N].max(), a[:N].argmax()], u64),
    Case(f"ReduceMin(d, a, t, {N})", lambda d, a, b: [a[:N].min()], i16),
    Case(
        "ReduceRepeat<ReduceType::SUM>(d, a, 100, 2, 1, 1, 8)",
        lambda d, a, b: a[:256].reshape(2, -1)[:, :100].sum(1),
        i32,
        i16,
    ),
]


def limits(dtype, *names):
    statement = "; ".join(f"NumericLimits<S>::{name}(d[{at * 32}], 32)" for at, name in enumerate(names))
    info = np.iinfo(dtype) if np.issubdtype(dtype, np.integer) else ml_dtypes.finfo(dtype)
    known = {
        "Max": "max",
        "Lowest": "min",
        "Min": "tiny" if hasattr(info, "tiny") else "min",
        "DeNormMin": "smallest_subnormal",
    }
    special = {"Infinity": np.inf, "NegativeInfinity": -np.inf, "QuietNaN": np.nan, "SignalingNaN": np.nan}
    wanted = [special[name] if name in special else getattr(info, known[name]) for name in names]
    return Case(statement, lambda d, a, b: np.repeat(np.array(wanted, dtype), 32), dtype)


FLOAT_LIMITS = ("Max", "Lowest", "Min", "DeNormMin", "Infinity", "NegativeInfinity", "QuietNaN", "SignalingNaN")
DIVIDE = """S magic, shift; GetUintDivMagicAndShift(magic, shift, S({0}));
for (int i = 0; i < 50; ++i)
    d.SetValue(i, ((__uint128_t(a.GetValue(i)) * magic >> 8 * sizeof(S)) + a.GetValue(i)) >> shift)"""
SCALARS = [
    *(limits(t, *FLOAT_LIMITS) for t in (f16, bf16, f32)),
    *(limits(t, "Max", "Lowest", "Min") for t in (i8, u64)),
    *(Case(DIVIDE.format(by), lambda d, a, b, by=by: a[:50] // by, t) for t, by in ((u32, 7), (u64, 1000), (u32, 1))),
    Case(
        "auto x = Std::make_tuple(1, 2.5f); Std::get<0>(x) = GetVecLen(); "
        "Duplicate(d, Std::get<0>(x) + Std::get<1>(x) * Std::tuple_size<decltype(x)>::value, 1)",
        lambda d, a, b: [261],
    ),
    Case("d.SetValue(0, Cast(a.GetValue(0)))", lambda d, a, b: [1.75], f32, np.array([1.75], e4m3)),
]
# The known answers of Random123, for a counter and a key of zeros, and of the digits of pi.
PHILOX_OF_ZEROS = [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
PHILOX_OF_PI = [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]
PI = "{0xA4093822, 0x299F31D0}, {0x243F6A8%d, 0x85A308D3, 0x13198A2E, 0x03707344}"
HIGH_LEVEL = [
    each(f"Where(d, a, 2.0f, b, {N})", lambda d, a, b: np.where(b, a, 2), f32, f32, TRUTHS),
    each(f"Clamp(d, a, S(-(1LL << 60) - 1), b, {N})", lambda d, a, b: np.minimum(np.maximum(a, -(2**60) - 1), b), i64),
    each(f"Fma(d, a, b, d, {N})", lambda d, a, b: a.astype(f64) * b + d),
    each(f"Hypot(d, a, b, {N})", lambda d, a, b: np.hypot(a, b), rtol=2e-7),
    each(f"Rint(d, a, {N})", lambda d, a, b: np.rint(a), f16),
    each(f"SinCos(d, t, a, {N})", lambda d, a, b: np.sin(a.astype(f64))),
    each(f"SinCos(t, d, a, {N})", lambda d, a, b: np.cos(a.astype(f64))),
    each(f"Sin<S, false, kSin>(d, a, {N})", lambda d, a, b: np.sin(a.astype(f64))),
    each(f"Power<S, false, kPower>(d, a, 2.0f, {N})", lambda d, a, b: a * a),
    each(f"Power(d, a, S(3), {N})", lambda d, a, b: a * a * a, i8),
    each(f"Fmod<S, false, kFmod>(d, a, b, {N})", lambda d, a, b: np.fmod(a, b), f32, values(f32, 1, -1e9, 1e9)),
    # Arch 2201 needs a temporary for these, and gives wrong values in place.
    each(
        f"auto none = t0; none.SetSize(0); Acos(d, d, none, {N})",
        lambda d, a, b: np.arccos(d.astype(f64)),
        values(f32, 1, -1, 1),
    ),
    *(
        each(f"{name}(d, a, {N})", lambda d, a, b, f=f: f(a), TRUTHS, SPECIAL)
        for name, f in (("IsNan", np.isnan), ("IsInf", np.isinf), ("IsFinite", np.isfinite))
    ),
    *(
        each(
            f"Logical{name.title()}(d, a, b, {N})",
            lambda d, a, b, name=name: getattr(np, f"logical_{name}")(a, b),
            TRUTHS,
            ZEROS,
            ZEROS[1:],
        )
        for name in ("and", "or", "xor")
    ),
    each(f"LogicalNot(d, a, {N})", lambda d, a, b: a == 0, TRUTHS, ZEROS),
    each(f"LogicalAnds(d, a, 2, {N})", lambda d, a, b: a != 0, TRUTHS, ZEROS),
    each(f"LogicalOrs(d, 0, a, {N})", lambda d, a, b: a != 0, TRUTHS, ZEROS),
    *(
        each(
            f"Bitwise{name.title()}(d, a, b, {N})", lambda d, a, b, name=name: getattr(np, f"bitwise_{name}")(a, b), u64
        )
        for name in ("and", "or", "xor")
    ),
    each(f"BitwiseNot(d, a, {N})", lambda d, a, b: ~a, i8),
    *(each(f"Sort(d, a, {N})", lambda d, a, b: np.sort(a), t) for t in (f16, i64, u64)),
    each(f"Sort(t, d, a, {N})", lambda d, a, b: np.argsort(a, kind="stable"), u32, i8),
    each(
        f"Sort<S, int64_t, false, kFalling>(t, d, a, b, {N})",
        lambda d, a, b: b[np.argsort(-a, kind="stable")],
        i64,
        ZEROS,
        i64,
    ),
    Case(f"auto few = t0; few.SetSize(4096); Sort(d, a, few, {N})", None, codes={"ub-overflow"}),
    *(
        Case(
            "TopK<S, false, false, false, TOPK_NORMAL, kTop>(d, as<int32_t>(t), a, {}, {}, 32, {}, {2, 64, 41})",
            lambda d, a, b: np.sort(a[:128].reshape(2, 64)[:, :41])[:, :-33:-1].ravel(),
            t,
        )
        for t in (i64, u8, bf16)
    ),
    Case(
        "TopK<S, true, false, false, TOPK_NORMAL, kAnyLeast>(t, d, a, b, {}, 4, {}, {1, 32, 7})",
        lambda d, a, b: b[[2, 3, 5, 1]],
        i32,
        np.int32([9, 4, 2, -1, 4, 3, 8, -7]),
    ),
    Case("Arange<S>(d, 1LL << 40, 3, 11)", lambda d, a, b: 2**40 + 3 * np.arange(11), i64),
    Case("ReduceSum<S, Rows>(d, a, t0, shape(7, 13), false)", lambda d, a, b: a[:91].reshape(7, 13).sum(1), i64),
    Case("ReduceMax<S, Columns>(d, a, t0, shape(7, 13), true)", lambda d, a, b: a[:91].reshape(7, 13).max(0), bf16),
    Case(
        "auto none = t0; none.SetSize(0); ReduceMin<S, Rows, true>(d, a, none, shape(2, 45), false)",
        lambda d, a, b: a[:90].reshape(2, 45).min(1),
        u8,
    ),
    Case("Broadcast<S, 2, 0>(d, a, shape(5, 3), shape(1, 3))", lambda d, a, b: np.tile(a[:3], 5), i64),
    Case(
        "BroadcastTiling x; auto to = shape(2, 3, 4, 5), from = shape(2, 1, 4, 1); "
        "GetBroadcastTilingInfo<S>(4, to, from, false, x); Broadcast<S>(d, a, to, from, &x)",
        lambda d, a, b: np.broadcast_to(a[:8].reshape(2, 1, 4, 1), (2, 3, 4, 5)).ravel(),
        i16,
    ),
    Case(
        "BroadcastTiling x; GetBroadcastTilingInfo<S>(1, shape(6), shape(3), false, x); "
        "Broadcast<S>(d, a, nullptr, nullptr, &x)",
        None,
        codes={"vector-limit"},
    ),
    Case("PhiloxRandom<10>(d, {0, 0}, {0, 0, 0, 0}, 4)", lambda d, a, b: PHILOX_OF_ZEROS, u32),
    Case("PhiloxRandom<10>(d, {0, 0}, {0, 0, 0, 0}, 4)", lambda d, a, b: np.array(PHILOX_OF_ZEROS) % 2**23 / 2**23),
    # The second row starts two counts on.
    Case(
        f"PhiloxRandom<10>(t, {PI % 6}, {{8, 2, 4}}); for (int i = 0; i < 4; ++i) d.SetValue(i, t.GetValue(4 + i))",
        lambda d, a, b: PHILOX_OF_PI,
        u32,
    ),
    Case(
        "WelfordFinalize<false, kCorrected>(t, d, a, b, {1, 8, 1, 8, 0, 0, 0.125f, 0.125f, 1 / 7.0f})",
        lambda d, a, b: [a[:8].var(ddof=1)],
        b=np.zeros(1, f32),
        rtol=1e-6,
    ),
]
BENCHES = [
    Bench(cases, TARGET, OPENING)
    for cases in (ARITHMETIC + SUBNORMALS_AND_SATURATION + CASTS, OTHERS + SCALARS + HIGH_LEVEL)
]


@pytest.mark.parametrize(
    ("bench", "case"),
    [(bench, case) for bench in BENCHES for case in bench.cases],
    ids=lambda each: str(each)[:70] if isinstance(each, Case) else "",
)
def test_call(bench, case):
    bench.check(case)


def test_every_vector_call_that_only_this_arch_has_is_tested():
    names = [
        {name for family in target.call_families for name, facts in family.calls.items() if "dtypes" in facts}
        for target in (TARGET, DEFAULT_TARGET)
    ]
    tested = set(
        re.findall(r"\w+", " ".join(case.statement for bench in BENCHES for case in bench.cases if case.expect))
    )
    # Other spellings, and what test_copies_and_locks.py and the register-level and SIMT tests have.
    elsewhere = re.compile(r"Fused(Abs|Exp)Sub|Atomic\w+|\w+::.*|[a-z_].*")
    assert {
        name for name in names[0] - names[1] if name.partition("<")[0] not in tested and not elsewhere.fullmatch(name)
    } == set()


@pytest.mark.slow
def test_a_barrier_of_the_scalar_pipe_does_not_compile():
    with pytest.raises(CompileError) as raised:
        harness.build("void kernel(uint8_t**, const int64_t*) { PipeBarrier<PIPE_S>(); }", (), TARGET)
    assert "PipeBarrier<PIPE_S> does not compile for this chip" in raised.value.output
