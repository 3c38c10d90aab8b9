"""Each register-level call against numpy.

A statement sees the registers `r` and `s` (results, which start with values), `x` and `y` (sources), the mask `m` with
random bits, the mask `k` (a result), and the pointers `a` (source) and `d` (result). Every result is compared.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import pytest

from tests.standin import harness
from tests.standin.vector.bench import bf16, bits_of, f16, f32, i8, i16, i32, i64, packed, u8, u16, u32, u64
from tests.standin.vector.bench import c_type as plain_c_type
from tilecalc.rules.target import TARGETS

TARGET = TARGETS["3510"]
SIZE = 2048
c64, e4m3, e5m2 = np.complex64, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2


def c_type(dtype):
    return {c64: "complex64", e4m3: "fp8_e4m3fn_t", e5m2: "fp8_e5m2_t"}.get(dtype) or plain_c_type(dtype)


def values(dtype, seed, given=None):
    rng, count = np.random.default_rng(seed), SIZE // np.dtype(dtype).itemsize
    if given is not None:
        return np.resize(np.array(given, dtype), count)
    if np.issubdtype(dtype, np.integer):
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype)
    return (
        rng.uniform(-4, 4, 2 * count).astype(f32).view(c64) if dtype is c64 else rng.uniform(-4, 4, count).astype(dtype)
    )


@dataclass
class Case:
    statement: str
    # Takes all the variables, with `on` for the lanes of x that m selects. It gives r, or a dict of results.
    expect: Callable
    source: type = f32
    result: type | None = None
    second: type | None = None
    x: object = None
    y: object = None
    rtol: float = 0

    def __str__(self):
        return f"{np.dtype(self.source)}: {self.statement}"


def masked(formula):
    return lambda v: np.where(v.on, formula(v), 0)


def leading(dtype, *first):
    return np.concatenate([np.array(first, dtype).ravel(), np.zeros(256, dtype)])[: 256 // np.dtype(dtype).itemsize]


def zipped(*rows):
    return np.stack(rows, axis=1).ravel()


def lane_bits(truths):
    return zipped(truths, *[np.zeros_like(truths)] * (256 // len(truths) - 1))


def placed(v, at, new):
    v.d[at] = new
    return {"d": v.d}


def tree_sum(lanes, groups=1):
    while len(lanes) > groups:
        lanes = lanes[::2] + lanes[1::2]
    return lanes


def wide(array):
    return array.astype(np.float64)


def end_and_index(v, find):
    at = np.flatnonzero(v.on)[find(v.x[v.on])]
    return leading(v.x.dtype, v.x[at], np.array(at, f"u{v.x.itemsize}").view(v.x.dtype))


def carried(v, right, carry):
    total = np.where(v.on, v.x.astype(u64) + right + carry, 0).astype(u64)
    return {"r": total.astype(u32), "k": lane_bits(total >> 32 != 0)}


def cast(result, source, layout="ZERO", mode="CAST_RINT", saturation="UNKNOWN"):
    trait = f"RegLayout::{layout}, SatMode::{saturation}, MaskMergeMode::ZEROING, RoundMode::{mode}"
    return f"static constexpr CastTrait how = {{{trait}}}; Cast<{result}, {source}, how>"


def narrowed(v, new, place, places):
    v.r[:] = 0
    v.r[place::places] = np.where(v.on, new, 0)
    return v.r


BINARY = {
    "Add": (np.add, [f32, f16, bf16, i8, u64, c64]),
    "Sub": (np.subtract, [f32, i16]),
    "Mul": (np.multiply, [f16, i32, i64]),
    "Div": (np.divide, [f32, f16]),
    "Max": (np.maximum, [f32, u64]),
    "Min": (np.minimum, [bf16, i8]),
    "And": (np.bitwise_and, [u8]),
    "Or": (np.bitwise_or, [i64]),
    "Xor": (np.bitwise_xor, [i32]),
    "AbsSub": (lambda x, y: abs(x - y), [f16, i64]),
    "Prelu": (lambda x, y: np.where(x > 0, x, x * y), [f32]),
}
UNARY = {
    "Abs": (np.abs, i8),
    "Neg": (np.negative, f16),
    "Relu": (lambda x: np.maximum(x, 0), i32),
    "Not": (np.invert, u16),
}
APPROXIMATE = {"Exp": np.exp, "Ln": np.log, "Log": np.log, "Log2": np.log2, "Log10": np.log10, "Sqrt": np.sqrt}
WITH_SCALAR = {
    "Adds": (lambda x: x + 3, bf16),
    "Muls": (lambda x: x * 3, i16),
    "Maxs": (lambda x: np.maximum(x, 3), f32),
    "Mins": (lambda x: np.minimum(x, 3), i64),
    "ShiftLefts": (lambda x: x << 3, u32),
    "ShiftRights": (lambda x: x >> 3, i16),
    "LeakyRelu": (lambda x: np.where(x > 0, x, x * 3), f16),
}
COMPARISONS = {
    "LT": np.less,
    "GT": np.greater,
    "LE": np.less_equal,
    "GE": np.greater_equal,
    "EQ": np.equal,
    "NE": np.not_equal,
}
TINY = 1e-39

ARITHMETIC = [
    *(
        Case(f"{name}(r, x, y, m)", masked(lambda v, f=f: f(v.x, v.y)), dtype)
        for name, (f, dtypes) in BINARY.items()
        for dtype in dtypes
    ),
    *(Case(f"{name}(r, x, m)", masked(lambda v, f=f: f(v.x)), dtype) for name, (f, dtype) in UNARY.items()),
    *(Case(f"{name}(r, x, m)", masked(lambda v, f=f: f(wide(v.x))), rtol=2e-7) for name, f in APPROXIMATE.items()),
    *(Case(f"{name}(r, x, 3, m)", masked(lambda v, f=f: f(v.x)), dtype) for name, (f, dtype) in WITH_SCALAR.items()),
    Case("Add<float, MaskMergeMode::MERGING>(r, x, y, m)", lambda v: np.where(v.on, v.x + v.y, v.r)),
    Case("Mul(r, x, y, m)", masked(lambda v: v.x.astype(complex) * v.y), c64, rtol=1e-6),
    Case("Abs(r, x, m)", lambda v: leading(f32, np.where(v.on, abs(v.x), 0)), c64, f32, rtol=1e-6),
    Case("Div(r, x, y, m)", masked(lambda v: np.trunc(v.x / v.y)), i32, y=[7, -3, 1000]),
    Case("Div(r, x, y, m)", masked(lambda v: np.inf), x=[1], y=[TINY]),
    Case(
        "static constexpr DivSpecificMode how = {MaskMergeMode::ZEROING, false, DivAlgo::PRECISION_0ULP_FTZ_FALSE};"
        "Div<float, &how>(r, x, y, m)",
        masked(lambda v: v.x / v.y),
        x=[TINY],
        y=[2],
    ),
    Case(
        "Max(r, x, y, m); Min(s, x, y, m); Not(s, s, m); Not(r, r, m)",
        lambda v: {"r": np.where(v.on, ~u32(0), 0).view(f32), "s": np.where(v.on, ~u32(2**31), 0).view(f32)},
        x=[0.0, -0.0],
        y=[-0.0, 0.0],
    ),
    Case("MulAddDst(r, x, y, m)", masked(lambda v: wide(v.x) * v.y + v.r)),
    Case("MulDstAdd(r, x, y, m)", masked(lambda v: wide(v.r) * v.x + v.y)),
    Case("Axpy(r, x, 3, m)", masked(lambda v: wide(v.x) * 3 + v.r)),
    Case("ShiftLeft(r, x, y, m)", masked(lambda v: v.x << v.y.astype(u16)), u16, second=i16, y=range(20)),
    Case("ShiftRight(r, x, y, m)", masked(lambda v: v.x >> v.y), i64, y=range(0, 70, 3)),
    Case(
        "Mull(r, s, x, y, m)",
        lambda v: {name: np.where(v.on, (v.x.astype(i64) * v.y).view(i32)[at::2], 0) for at, name in enumerate("rs")},
        i32,
    ),
    Case("Add(k, r, x, y, m)", lambda v: carried(v, v.y, u64(0)), u32),
    Case("Sub(k, r, x, y, m)", lambda v: carried(v, ~v.y, u64(1)), u32),
    Case("AddC(k, r, x, y, k, m)", lambda v: carried(v, v.y, v.k[::4]), u32),
    Case("SubC(k, r, x, y, k, m)", lambda v: carried(v, ~v.y, v.k[::4]), u32),
    Case(
        "ExpSub<float, half, RegLayout::ONE>(r, x, y, m)",
        lambda v: np.where(v.on, np.exp(wide(v.x) - v.y), 0)[1::2],
        f16,
        f32,
        rtol=2e-7,
    ),
    Case("MulsCast(r, x, 0.5f, m)", lambda v: narrowed(v, [2050, -2050] * 32, 0, 2), f32, f16, x=[4098, -4098]),
    *(
        Case(
            f"Compare<half, CMPMODE::{mode}>(k, x, y, m)",
            lambda v, f=f: {"k": lane_bits(f(v.x, v.y) & v.on)},
            f16,
            x=[1, 2, np.nan],
            y=[2, 1, 1, 2, 0],
        )
        for mode, f in COMPARISONS.items()
    ),
    Case("Compares<uint64_t, CMPMODE::GT>(k, x, 1ULL << 62, m)", lambda v: {"k": lane_bits((v.x > 2**62) & v.on)}, u64),
    Case("Select(r, x, y, m)", lambda v: np.where(v.on, v.x, v.y), i16),
    Case("Move(r, x, m); Move(s, y)", lambda v: {"r": np.where(v.on, v.x, v.r), "s": v.y}),
    Case("Duplicate(r, 7); Duplicate(s, 7, m)", lambda v: {"r": 7, "s": np.where(v.on, 7, 0)}, f16),
    Case("Duplicate<float, MaskMergeMode::MERGING>(r, 7, m)", lambda v: np.where(v.on, 7, v.r)),
    Case("Duplicate(r, x, m)", masked(lambda v: v.x[0]), i64),
    Case("Arange(r, 100)", lambda v: np.arange(100, 356).astype(i8), i8),
    Case("Arange<float, IndexOrder::DECREASE_ORDER>(r, 0.5f)", lambda v: np.arange(64)[::-1] + 0.5),
    Case(
        "RegTensor<int64_t, RegTraitNumTwo> both; LoadAlign(both, a); Adds(both, both, -5, m); StoreAlign(d, both, m);"
        "r = reinterpret_cast<RegTensor<int64_t>&>(both.reg[1])",
        lambda v: (
            placed(v, np.flatnonzero(v.m[::4]), v.a[:64][v.m[::4]] - 5)
            | {"r": np.where(v.m[::4], (v.a[:64] - 5 >> 32).astype(i32), 0).view(i64)}
        ),
        i64,
    ),
]

CASTS = [
    Case(cast("float", "half", "ONE") + "(r, x, m)", lambda v: np.where(v.on, v.x, 0)[1::2], f16, f32),
    Case(cast("int32_t", "int8_t", "THREE") + "(r, x, m)", lambda v: np.where(v.on, v.x, 0)[3::4], i8, i32),
    Case(cast("bfloat16_t", "float", "ONE") + "(r, x, m)", lambda v: narrowed(v, v.x.astype(bf16), 1, 2), f32, bf16),
    Case(cast("fp8_e4m3fn_t", "float", "TWO") + "(r, x, m)", lambda v: narrowed(v, v.x.astype(e4m3), 2, 4), f32, e4m3),
    Case(cast("float", "fp8_e5m2_t") + "(r, x, m)", lambda v: np.where(v.on, v.x.astype(f32), 0)[::4], e5m2, f32),
    Case(cast("int32_t", "float", "UNKNOWN", "CAST_FLOOR") + "(r, x, m)", masked(lambda v: np.floor(v.x)), f32, i32),
    # By default the control register decides, and not the trait.
    Case(
        cast("uint8_t", "int16_t", saturation="NO_SAT") + "(r, x, m)",
        lambda v: narrowed(v, v.x.clip(0, 255), 0, 2),
        i16,
        u8,
    ),
    Case(
        "SetCtrlSpr<60, 60>(0);" + cast("uint8_t", "int16_t", saturation="NO_SAT") + "(r, x, m)",
        lambda v: narrowed(v, v.x.astype(u8), 0, 2),
        i16,
        u8,
    ),
    Case(
        cast("int4x2_t", "half", "ONE") + "(reinterpret_cast<RegTensor<int4x2_t>&>(r), x, m)",
        lambda v: zipped(*[np.where(v.m[::4], 0xD1, 0) * (place == 1) for place in range(4)]),
        f16,
        u8,
        x=[1, -3],
    ),
    Case(
        cast("half", "int4x2_t", "TWO") + "(r, reinterpret_cast<RegTensor<int4x2_t>&>(x), m)",
        lambda v: np.where(v.m[2::4].repeat(2), [1, -3] * 64, 0),
        u8,
        f16,
        x=[0, 0, 0xD1, 0],
    ),
    Case(
        "RegTensor<int64_t, RegTraitNumTwo> both;"
        + cast("int64_t", "int32_t")
        + "(both, x, m); StoreAlign(d, both, m)",
        lambda v: placed(v, np.flatnonzero(v.on), v.x[v.on]),
        i32,
        i64,
    ),
    Case(cast("float", "int64_t") + "(r, x, m)", lambda v: narrowed(v, v.x.astype(f32), 0, 2), i64, f32),
    Case("Truncate<half, RoundMode::CAST_CEIL>(r, x, m)", masked(lambda v: np.ceil(v.x)), f16),
    Case("ops::LoadOneTensorForDtypeT(a, r, m, 16)", lambda v: np.where(v.m[::4], v.a[16:80], 0), bf16, f32),
    Case(
        "ops::StoreOneTensorForDtypeT(d, x, m, 32)",
        lambda v: placed(v, 32 + np.flatnonzero(v.on), np.trunc(v.x[v.on])),
        f32,
        i8,
    ),
    Case(
        "UnalignReg in, out; RegTensor<float> t; MaskReg all = CreateMask<float>(); LoadUnAlignPre(in, ++a);"
        "ops::LoadUnAlignOneTensor(a, t, in, all, 5); ops::StoreUnAlignOneTensor(d, t, out, all, 21);"
        "StoreUnAlignPost(d, out, 0)",
        lambda v: placed(v, slice(21), v.a[1:22]),
        f16,
    ),
]

ACROSS_LANES = [
    Case("Reduce(r, x, m)", lambda v: leading(f16, tree_sum(np.where(v.on, v.x, 0))), f16),
    Case("ReduceSum(r, x, m)", lambda v: leading(i32, v.x[v.on].sum()), i16, i32),
    Case("Reduce<ReduceType::MAX>(r, x, m)", lambda v: end_and_index(v, np.argmax), x=[1, 5, -7, 5]),
    Case("Reduce<ReduceType::MIN>(r, x, m)", lambda v: end_and_index(v, np.argmin), f16, x=[1, np.nan, -7]),
    Case("ReduceMin(r, x, m)", lambda v: end_and_index(v, np.argmin), u64),
    Case("ReduceMax(r, x, CreateMask<int32_t, MaskPattern::ALLF>())", lambda v: leading(i32, -(2**31)), i32),
    Case("ReduceDataBlock(r, x, m)", lambda v: leading(f32, tree_sum(np.where(v.on, v.x, 0), 8))),
    Case("ReduceMaxWithDataBlock(r, x, m)", lambda v: leading(u16, np.where(v.on, v.x, 0).reshape(8, -1).max(1)), u16),
    Case("PairReduceElem(r, x, m)", lambda v: leading(f32, tree_sum(np.where(v.on, v.x, 0), 32))),
    Case(
        "Histograms<uint8_t, uint16_t, HistogramsBinType::BIN0, HistogramsType::FREQUENCY>(r, x, m);"
        "Histograms<uint8_t, uint16_t, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>(s, x, m)",
        lambda v: {"r": v.r + (n := np.bincount(v.x[v.on], minlength=256))[:128], "s": v.s + n.cumsum()[128:]},
        u8,
        u16,
    ),
    Case(
        "Pack(r, x); Pack<uint16_t, int32_t, HighLowPart::HIGHEST>(s, x)",
        lambda v: {"r": (low := leading(u16, v.x.astype(u16))), "s": np.roll(low, 64)},
        i32,
        u16,
    ),
    Case(
        "UnPack(r, x); UnPack<int16_t, int8_t, HighLowPart::HIGHEST>(s, x)",
        lambda v: {"r": v.x[:128], "s": v.x[128:]},
        i8,
        i16,
    ),
    Case("UnPack(r, x)", lambda v: v.x[:32], u32, u64),
    Case("Interleave(r, s, x, y)", lambda v: {"r": zipped(v.x, v.y)[:128], "s": zipped(v.x, v.y)[128:]}, f16),
    Case("r = x; DeInterleave(r, s, r, y)", lambda v: {"r": np.r_[v.x, v.y][::2], "s": np.r_[v.x, v.y][1::2]}),
    Case("Gather(r, x, y)", lambda v: v.x[v.y % 128], f16, second=u16),
    Case("Squeeze(r, x, m)", lambda v: leading(i16, v.x[v.on]), i16),
    Case("Unsqueeze(r, m)", lambda v: v.on.cumsum() - v.on, i32),
]

PATTERNS = {"ALL": 64, "VL3": 3, "VL16": 16, "VL128": 64, "H": 32, "Q": 16, "ALLF": 0}
LANES = np.arange(64)
MASKS = [
    *(
        Case(f"k = CreateMask<float, MaskPattern::{name}>()", lambda v, count=count: {"k": lane_bits(count > LANES)})
        for name, count in PATTERNS.items()
    ),
    Case("k = CreateMask<half, MaskPattern::M3>()", lambda v: {"k": lane_bits(np.arange(128) % 3 == 0)}),
    Case(
        "uint32_t n = 70; UpdateMask<float>(n); k = UpdateMask<int64_t, RegTraitNumTwo>(n); Duplicate(r, n)",
        lambda v: {"k": lane_bits(LANES < 6), "r": 0},
        u32,
    ),
    Case(
        "uint32_t n = 6; k = plt_b32(n, POST_UPDATE); vdup(r, 2, k, MODE_ZEROING)",
        lambda v: {"k": lane_bits(LANES < 6), "r": 2 * (LANES < 6)},
    ),
    Case("SetVectorMask<float>(0, 0b101); k = MoveMask<float>()", lambda v: {"k": np.isin(LANES, [0, 2]).repeat(4)}),
    Case("MaskGenWithRegTensor<uint16_t, 3>(k, x)", lambda v: {"k": bits_of(v.x)[384:512].repeat(2)}, u16),
    Case("Not(k, k, m)", lambda v: {"k": ~v.k & v.m}),
    Case("Move(k, k, m)", lambda v: {"k": v.k & v.m}),
    *(
        Case(
            f"MaskReg t; LoadAlign(t, a); {name}(k, k, t, m)", lambda v, f=f: {"k": f(v.k, bits_of(v.a)[:256], v.m)}, u8
        )
        for name, f in {
            "And": lambda a, b, m: a & b & m,
            "MaskOr": lambda a, b, m: (a | b) & m,
            "Xor": lambda a, b, m: (a ^ b) & m,
            "Select": lambda a, b, m: np.where(m, a, b),
        }.items()
    ),
    Case("Pack<HighLowPart::HIGHEST>(k, m)", lambda v: {"k": np.r_[np.zeros(128, bool), v.m[::2]]}),
    Case("UnPack<HighLowPart::HIGHEST>(k, m)", lambda v: {"k": lane_bits(v.m[128:])}),
    Case(
        "MaskReg t; Interleave<float>(t, k, k, m)",
        lambda v: {"k": zipped(v.k.reshape(-1, 4), v.m.reshape(-1, 4))[256:]},
    ),
    Case("MaskReg t; DeInterleave<half>(t, k, k, m)", lambda v: {"k": np.r_[v.k, v.m].reshape(-1, 2)[1::2].ravel()}),
    Case("LoadAlign<uint8_t, MaskDist::DIST_US>(k, a + 16)", lambda v: {"k": bits_of(v.a)[128:256].repeat(2)}, u8),
    Case("LoadAlign<uint8_t, MaskDist::DIST_DS>(k, a)", lambda v: {"k": bits_of(v.a)[:512:2]}, u8),
    Case(
        "StoreAlign<uint8_t, PostLiteral::POST_MODE_UPDATE>(d, m, 48); StoreAlign<uint8_t, MaskDist::DIST_PACK>(d, m)",
        lambda v: placed(v, np.r_[:32, 48:64], np.r_[packed(v.m), packed(v.m[::2])]),
        u8,
    ),
    Case(
        "UnalignReg u; d += 6; StoreUnAlign(d, m, u); StoreUnAlign(d, k, u); StoreUnAlignPost(d, u, 0)",
        lambda v: placed(v, slice(6, 10), packed(np.r_[v.m[::4], v.k[::4]]).view(u32)),
        u32,
    ),
]

LOADS = {
    "BRC_B8": (u8, lambda a: a[0]),
    "BRC_B32": (u32, lambda a: a[0]),
    "US_B16": (u16, lambda a: a[:64].repeat(2)),
    "DS_B8": (u8, lambda a: a[:512:2]),
    "UNPACK_B16": (u16, lambda a: a[:64].astype(u32).view(u16)),
    "UNPACK_B32": (u32, lambda a: a[:32].astype(u64).view(u32)),
    "UNPACK4_B8": (u8, lambda a: a[:64].astype(u32).view(u8)),
    "BLK": (u32, lambda a: np.tile(a[:8], 8)),
    "E2B_B16": (u16, lambda a: a[:8].repeat(16)),
    "E2B_B32": (u32, lambda a: a[:8].repeat(8)),
}
PACKS = {
    "NORM": (u16, u16),
    "PACK_B16": (u16, u8),
    "PACK_B32": (u32, u16),
    "PACK_B64": (u64, u32),
    "PACK4_B32": (u32, u8),
}
SPREAD = LANES // 8 * 24 + LANES % 8
TRANSFERS = [
    *(
        Case(f"LoadAlign<S, LoadDist::DIST_{mode}>(r, a + 32)", lambda v, f=f: f(v.a[32:]), dtype)
        for mode, (dtype, f) in LOADS.items()
    ),
    *(
        Case(
            f"StoreAlign<D, StoreDist::DIST_{mode}>(d, reinterpret_cast<RegTensor<D>&>(x), m)",
            lambda v: placed(v, np.flatnonzero(v.on), v.x[v.on].astype(v.d.dtype)),
            *dtypes,
        )
        for mode, dtypes in PACKS.items()
    ),
    Case("DataCopy<S, LoadDist::DIST_DINTLV_B32>(r, s, a)", lambda v: {"r": v.a[:128:2], "s": v.a[1:128:2]}),
    Case("DataCopy<S, StoreDist::DIST_INTLV_B16>(d, x, y, m)", lambda v: placed(v, slice(256), zipped(v.x, v.y)), f16),
    Case("StoreAlign<S, StoreDist::DIST_FIRST_ELEMENT_B32>(d + 3, x, m)", lambda v: placed(v, 3, v.x[0])),
    Case("LoadAlign<S, PostLiteral::POST_MODE_UPDATE>(r, a, 8); LoadAlign(s, a)", lambda v: {"r": v.x, "s": v.a[8:72]}),
    Case("LoadAlign(r, a, CreateAddrReg<float>(2, 64, 3, 8))", lambda v: v.a[152:216]),
    Case(
        "uint32_t n = 20; LoadAlign<S, DataCopyMode::DATA_BLOCK_COPY>(r, a, 3, UpdateMask<S>(n))",
        lambda v: leading(f32, v.a[SPREAD[:24]]),
    ),
    Case(
        "StoreAlign<S, DataCopyMode::DATA_BLOCK_COPY, PostLiteral::POST_MODE_NORMAL>(d, x, 3, 2, m)",
        lambda v: placed(v, 16 + SPREAD[v.on], v.x[v.on]),
    ),
    Case("Load(r, a + 3); Store(d + 5, x, 9)", lambda v: placed(v, slice(5, 14), v.x[:9]) | {"r": v.a[3:67]}),
    Case(
        "UnalignRegForLoad in; UnalignRegForStore out; LoadUnAlignPre(in, a += 3); ++d;"
        "for (int i = 0; i < 5; ++i) { LoadUnAlign(r, in, a, 5); StoreUnAlign(d, r, out, 5); }"
        "StoreUnAlignPost(d, out, 0)",
        lambda v: placed(v, slice(1, 26), v.a[3:28]) | {"r": v.a[23:87]},
    ),
    Case(
        "UnalignReg u; ClearSpr<SpecialPurposeReg::AR>(); RegTensor<S> t;"
        "for (auto* each : {&x, &y}) { Squeeze<S, Reg::GatherMaskMode::STORE_REG>(t, *each, m);"
        "StoreUnAlign(d, t, u); }"
        "StoreUnAlignPost(d, u); Duplicate(r, GetSpr<SpecialPurposeReg::AR>())",
        lambda v: placed(v, slice(2 * v.on.sum()), np.r_[v.x[v.on], v.y[v.on]]) | {"r": 8 * v.on.sum()},
        i32,
    ),
    Case("Gather(r, a, y, m)", masked(lambda v: v.a[v.y]), second=u32, y=range(0, 500, 7)),
    Case("Gather(r, a, y, m)", lambda v: np.where(v.m[::2], v.a[v.y].view(u8), 0), i8, i16, u16, y=range(0, 500, 7)),
    Case("Gather(r, a, y, m)", masked(lambda v: v.a[v.y[:32]]), i64, second=u32, y=range(0, 250, 3)),
    Case("GatherB(r, a, y, m)", masked(lambda v: v.a[SPREAD]), second=u32, y=range(0, 960, 96)),
    Case("Scatter(d, x, y, m)", lambda v: placed(v, v.y[v.on], v.x[v.on]), f16, second=u16, y=range(0, 1000, 7)),
    Case(
        "Scatter(d, x, y, m)",
        lambda v: placed(v, v.y[v.m[::2]], v.x[::2][v.m[::2]]),
        u8,
        second=u16,
        y=range(0, 1000, 7),
    ),
    Case(
        "StoreAlign(d, x, m); LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>(); LoadAlign(r, d)",
        lambda v: placed(v, np.flatnonzero(v.on), v.x[v.on]) | {"r": v.d[:64]},
    ),
]

CASES = [*ARITHMETIC, *CASTS, *ACROSS_LANES, *MASKS, *TRANSFERS]

# The memory has d, a, and a register each of y, r, s, m and k.
DRIVER = """
#include <initializer_list>
#include "tilecalc/register_helpers.h"
using namespace Reg;
using Bytes = RegTensor<uint8_t>;
{functions}
void* const cases[] = {{{names}}};

void kernel(uint8_t** tensors, const int64_t* numbers) {{
    GlobalTensor<uint8_t> in, out;
    in.SetGlobalBuffer(tensors[0]);
    out.SetGlobalBuffer(tensors[1]);
    LocalTensor<uint8_t> ub(TPosition::VECCALC, 0, 3 * 2048);
    DataCopy(ub, in, 3 * 2048);
    PipeBarrier<PIPE_ALL>();
    auto* d = (__ubuf__ uint8_t*)ub.GetPhyAddr();
    uint8_t *a = d + 2048, *rest = a + 2048;
    __VEC_SCOPE__ {{
        Bytes r, s, x, y;
        MaskReg m, k, all = CreateMask<uint8_t>();
        LoadAlign(x, a), LoadAlign(y, rest), LoadAlign(r, rest + 256), LoadAlign(s, rest + 512);
        LoadAlign(m, rest + 768), LoadAlign(k, rest + 1024);
        using Case = void(Bytes&, Bytes&, Bytes&, Bytes&, MaskReg&, MaskReg&, uint8_t*, uint8_t*);
        reinterpret_cast<Case*>(cases[numbers[0]])(r, s, x, y, m, k, a, d);
        StoreAlign(rest + 256, r, all), StoreAlign(rest + 512, s, all), StoreAlign(rest + 1024, k);
    }}
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, ub, 3 * 2048);
}}
"""


def function_of(at, case):
    source, result, second = (c_type(each or case.source) for each in (case.source, case.result, case.second))
    registers = f"RegTensor<{result}>& r, RegTensor<{result}>& s, RegTensor<{source}>& x, RegTensor<{second}>& y"
    return (
        f"void case{at}({registers}, MaskReg& m, MaskReg& k, {source}* a, {result}* d) "
        f"{{ using S = {source}; using D = {result}; {case.statement}; }}"
    )


PROGRAM = DRIVER.format(
    functions="\n".join(function_of(at, case) for at, case in enumerate(CASES)),
    names=", ".join(f"(void*)case{at}" for at in range(len(CASES))),
)


def variables(memory, case):
    result = case.result or case.source
    rest = memory[2 * SIZE :].reshape(-1, 256)
    a, m = memory[SIZE : 2 * SIZE].view(case.source), bits_of(rest[3, :32])
    return {
        "d": memory[:SIZE].view(result),
        "a": a,
        "x": a[: 256 // a.itemsize],
        "y": rest[0].view(case.second or case.source),
        "r": rest[1].view(result),
        "s": rest[2].view(result),
        "m": m,
        "k": bits_of(rest[4, :32]),
        "on": m[:: a.itemsize],
    }


@pytest.mark.parametrize("at", range(len(CASES)), ids=lambda at: str(CASES[at])[:70])
def test_a_call_gives_what_numpy_does(at):
    case = CASES[at]
    result = case.result or case.source
    registers = [
        values(case.second or case.source, 2, case.y),
        values(result, 3),
        values(result, 4),
        *[values(u8, seed) for seed in (5, 6, 7, 8, 9)],
    ]
    whole = [values(result, 0), values(case.source, 1, case.x)]
    memory = np.concatenate([each.view(u8)[:SIZE] for each in whole] + [each.view(u8)[:256] for each in registers])
    ran = harness.run(PROGRAM, [memory], [(3 * SIZE, u8)], [at], target=TARGET)
    assert (ran.recording.status, ran.codes) == ("finished", set())

    with np.errstate(all="ignore"):
        given = case.expect(SimpleNamespace(**variables(memory.copy(), case)))
        expected = variables(memory, case)
        for name, value in (given if isinstance(given, dict) else {"r": given}).items():
            expected[name][:] = value
    actual = variables(ran.outputs[0], case)
    for name in "drsk":
        if actual[name].dtype.kind in "iub":
            np.testing.assert_array_equal(actual[name], expected[name], name)
        elif actual[name].tobytes() != expected[name].tobytes():
            np.testing.assert_allclose(
                actual[name].astype(complex), expected[name].astype(complex), case.rtol, err_msg=name
            )


def test_every_call_has_a_case():
    used = set(re.findall(r"\w+", PROGRAM))
    calls = [name for family in TARGET.call_families for name in family.calls if name.startswith("Reg::")]
    assert len(calls) > 60
    assert [name for name in calls if name.removeprefix("Reg::") not in used] == []
