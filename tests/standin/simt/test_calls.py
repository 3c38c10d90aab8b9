"""The values of SIMT calls, against numpy, Python's own arithmetic, or exact fractions."""

import math
from fractions import Fraction
from statistics import NormalDist

import numpy as np
import pytest
from ml_dtypes import bfloat16, float8_e4m3fn, float8_e5m2

from tests.standin.harness import run
from tilecalc.rules.target import TARGETS

pytestmark = pytest.mark.slow

COUNT = 80
LANES = np.arange(COUNT) % 32
RNG = np.random.default_rng(24)
TYPES = {"f4": "float", "f2": "half", "i4": "int32_t", "u4": "uint32_t", "i8": "int64_t", "u8": "uint64_t"}
# The C++ of a, b and c; its inputs; what it should give; and the relative error that is allowed.
CASES = []


def add(code, inputs, wanted, error=0):
    with np.errstate(all="ignore"):
        CASES.append((code, inputs, np.asarray(wanted(*inputs) if callable(wanted) else wanted), error))


def spread(low, high, dtype=np.float32):
    return RNG.uniform(low, high, COUNT).astype(dtype)


def each(function, dtype=np.float64):
    return lambda *arrays: np.array([function(*row) for row in zip(*(a.tolist() for a in arrays), strict=True)], dtype)


def add_float(name, function, *ranges, older=""):
    inputs = [spread(*bounds) for bounds in ranges]
    wanted = each(function)(*inputs).astype(np.float32)
    for spelling in filter(None, (name, older and f"Simt::{older}")):
        add(f"{spelling}({', '.join('abc'[: len(inputs)])})", inputs, wanted, 2e-6)


def bessel(order, sign):
    return lambda x: sum(
        sign**k * (x / 2) ** (2 * k + order) / math.factorial(k) / math.factorial(k + order) for k in range(40)
    )


def inverse_erf(y):
    return NormalDist().inv_cdf((1 + y) / 2) / math.sqrt(2)


WIDE, UNIT, POSITIVE = (-4, 4), (-0.99, 0.99), (0.1, 9)
for names, bounds in [
    ("sin cos tan sinh cosh tanh atan asinh exp expm1 erf erfc floor ceil trunc", WIDE),
    ("asin acos atanh", UNIT),
    ("log log2 log10 log1p sqrt lgamma", POSITIVE),
    ("acosh", (1, 9)),
]:
    for name in names.split():
        add_float(f"{name}f", getattr(math, name), bounds, older=name.capitalize())
for name, function, *ranges in [
    ("Exp2", lambda x: 2**x, WIDE),
    ("Exp10", lambda x: 10**x, WIDE),
    ("Cbrt", np.cbrt, WIDE),
    ("Rcbrt", lambda x: 1 / np.cbrt(x), WIDE),
    ("Rsqrt", lambda x: x**-0.5, POSITIVE),
    ("Tgamma", math.gamma, POSITIVE),
    ("Logb", lambda x: math.floor(math.log2(x)), POSITIVE),
    ("Rint", round, WIDE),
    ("NearbyInt", round, WIDE),
    ("Round", lambda x: math.floor(x + 0.5), WIDE),
    ("Sinpi", lambda x: math.sin(math.pi * x), WIDE),
    ("Cospi", lambda x: math.cos(math.pi * x), WIDE),
    ("Tanpi", lambda x: math.tan(math.pi * x), WIDE),
    ("Erfinv", inverse_erf, UNIT),
    ("Erfcinv", lambda y: inverse_erf(1 - y), (1e-6, 1.99)),
    ("Erfcx", lambda x: math.exp(x * x) * math.erfc(x), (-3, 26)),
    ("Normcdf", NormalDist().cdf, WIDE),
    ("J0", bessel(0, -1), (0, 2)),
    ("J1", bessel(1, -1), (0, 3)),
    ("Atan2", math.atan2, WIDE, WIDE),
    ("Pow", math.pow, POSITIVE, WIDE),
    ("Hypot", math.hypot, WIDE, WIDE),
    ("Rhypot", lambda x, y: 1 / math.hypot(x, y), WIDE, WIDE),
    ("Norm3d", math.hypot, WIDE, WIDE, WIDE),
    ("Rnorm3d", lambda *parts: 1 / math.hypot(*parts), WIDE, WIDE, WIDE),
    ("CopySign", math.copysign, WIDE, WIDE),
    ("Fdim", lambda x, y: max(x - y, 0), WIDE, WIDE),
    ("Remainder", math.remainder, WIDE, POSITIVE),
    ("Fma", lambda x, y, z: x * y + z, WIDE, WIDE, WIDE),
]:
    add_float(f"{name.lower()}f", function, *ranges, older=name)
add_float("cyl_bessel_i0f", bessel(0, 1), (-9, 9), older="CylBesselI0")
add_float("cyl_bessel_i1f", bessel(1, 1), (-9, 9), older="CylBesselI1")
add_float("normcdfinvf", NormalDist().inv_cdf, (1e-5, 0.999))
add_float("fmodf", math.fmod, WIDE, POSITIVE, older="Mod")
add_float("fmaxf", max, WIDE, WIDE, older="Max")
add_float("fminf", min, WIDE, WIDE, older="Min")
add_float("fabsf", abs, WIDE, older="Abs")
add_float("__expf", math.exp, WIDE)
add_float("__logf", math.log, POSITIVE)
add_float("__saturatef", lambda x: min(max(x, 0), 1), WIDE)
add_float("__fdividef", lambda x, y: x / y, WIDE, POSITIVE)
A, B = spread(*WIDE), spread(*POSITIVE)
add("norm4df(a, b, a, b) * rnorm4df(a, b, 0, 0)", [A, B], np.full(COUNT, 2**0.5, np.float32), 2e-6)
add("({ float s, k; sincosf(a, &s, &k); s - 2 * k; })", [A], np.sin(A) - 2 * np.cos(A), 1e-4)
add("({ float w; float f = modff(a, &w); f + 2 * w; })", [A], np.modf(A)[0] + 2 * np.modf(A)[1])
add("({ int e; float f = frexpf(a, &e); f + e; })", [A], np.frexp(A)[0] + np.frexp(A)[1].astype(np.float32))
add("({ float k, *y = (float*)t[1] + threadIdx.x; sincosf(a, y, &k); return; k; })", [A], np.sin(A), 1e-6)
EDGES = np.resize(np.array([0, -0.0, np.inf, -np.inf, np.nan, 1.5, -2.5, 0.5, 3e38, -3e38], np.float32), COUNT)
for name in ("isnan", "isinf", "isfinite", "signbit"):
    add(f"{name}(a)", [EDGES], getattr(np, name)(EDGES).astype(np.int32))
add("lrintf(a)", [EDGES], np.resize([0, 0, 2**63 - 1, -(2**63), 0, 2, -2, 0, 2**63 - 1, -(2**63)], COUNT))

ROUNDINGS = {
    "rn": round,
    "rz": math.trunc,
    "rd": math.floor,
    "ru": math.ceil,
    "rna": lambda x: math.floor(abs(x) + Fraction(1, 2)) * (1 if x > 0 else -1),
}
FLOATS = {"float": (np.float32, 24), "half": (np.float16, 11), "bfloat16": (bfloat16, 8)}
INTEGERS = {"int": np.int32, "uint": np.uint32, "ll": np.int64, "ull": np.uint64}


def to_bits(number, bits, rounding):
    """The number with so many significant bits."""
    unit = Fraction(2) ** (math.frexp(number)[1] - bits)
    return float(rounding(Fraction(number) / unit) * unit)


def to_integer(number, dtype, rounding):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    return 0 if math.isnan(number) else min(max(rounding(Fraction(min(max(number, -1e30), 1e30))), least), most)


for ending, rounding in ROUNDINGS.items():
    for name, (dtype, bits) in FLOATS.items():
        with np.errstate(all="ignore"):
            values = np.concatenate([EDGES[:10], spread(-40, 40)[10:]]).astype(dtype)
        exact = values.astype(np.float64).tolist()
        whole = [rounding(Fraction(x)) for x in exact[10:]] * 2
        add(
            f"__{name}2{name}_{ending}(a)",
            [np.resize(values[10:], COUNT)],
            np.array(whole[:COUNT], float).astype(dtype),
        )
        for other, integer in INTEGERS.items():
            wanted = np.array([to_integer(x, integer, rounding) for x in exact], integer)
            add(f"__{name}2{other}_{ending}(a)", [values], wanted)
            top = 60000 if name == "half" else np.iinfo(integer).max
            numbers = RNG.integers(-top if np.iinfo(integer).min else 1, top, COUNT, integer)
            # Just past a tie, where a second rounding would go wrong.
            numbers[0] = 2049 if name == "half" else 2**30 + 2**22 + 1
            rounded = [to_bits(x, bits, rounding) for x in numbers.tolist()]
            add(f"__{other}2{name}_{ending}(a)", [numbers], np.array(rounded).astype(dtype))
        if name != "float":
            rounded = np.array([to_bits(x, bits, rounding) for x in B.tolist()]).astype(dtype)
            add(f"__float2{name}_{ending}(a)", [B], rounded)
            add(f"__float22{name}2_{ending}(make_float2(0, a)).y", [B], rounded)
with np.errstate(all="ignore"):
    add("__float2half_rn_sat(a)", [EDGES], EDGES.astype(np.float16))
add("(Simt::Cast<int32_t, float, RoundMode::CAST_FLOOR>(a))", [A], np.floor(A).astype(np.int32))
add("__float_as_uint(a)", [A], A.view(np.uint32))
for word, dtype in (("__ASC_E4M3", float8_e4m3fn), ("__ASC_E5M2", float8_e5m2)):
    codes = A.astype(dtype).view(np.uint8) + 256 * B.astype(dtype).view(np.uint8).astype(np.uint32)
    add(f"__asc_cvt_float2_to_fp8x2(make_float2(a, b), __ASC_NOSAT, {word})", [A, B], codes)

for dtype, make in ((np.float16, "make_half2"), (bfloat16, "make_bfloat162")):
    a, b, c = (spread(0.5, 4).astype(dtype) for _ in range(3))
    b[:9] = a[:9]
    wide_a, wide_b, wide_c = (values.astype(np.float64) for values in (a, b, c))
    one_step = 2 ** -(10 if dtype is np.float16 else 7)
    functions = {
        name: getattr(np, name) for name in ["cos", "sin", "tanh", "exp", "exp2", "log", "log2", "log10", "sqrt"]
    }
    functions |= {name: getattr(np, name) for name in ("floor", "ceil", "rint", "trunc")}
    for name, function in (
        functions | {"exp10": lambda x: 10**x, "rsqrt": lambda x: x**-0.5, "rcp": np.reciprocal}
    ).items():
        add(f"h2{name}({make}(b, a)).y", [a, b], function(wide_a).astype(dtype), one_step)
    for name, function in {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide}.items():
        add(f"__h{name}x2({make}(a, b), {make}(b, b)).x", [a, b], function(wide_a, wide_b).astype(dtype))
    add("__hfma_relu(a, b, __hneg(c))", [a, b, c], np.maximum(wide_a * wide_b - wide_c, 0).astype(dtype))
    b = b.copy()
    b[9:12] = wide_b[9:12] = np.nan
    for name, function in {"max": np.fmax, "min": np.fmin, "max_nan": np.maximum, "min_nan": np.minimum}.items():
        add(f"__h{name}(a, b)", [a, b], function(wide_a, wide_b).astype(dtype))
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        holds = getattr(wide_a, f"__{name}__")(wide_b) & ~np.isnan(wide_b)
        add(f"__h{name}(a, b)", [a, b], holds.astype(np.int32))
        masks = np.where(holds | np.isnan(wide_b), 0xFFFFFFFF, 0).astype(np.uint32)
        add(f"__h{name}ux2_mask({make}(a, a), {make}(b, b))", [a, b], masks)

SIGNED, OTHER = (RNG.integers(-(2**31), 2**31, COUNT).astype(np.int32) for _ in range(2))
U, V, BIG = SIGNED.view(np.uint32), OTHER.view(np.uint32), RNG.integers(0, 2**63, COUNT).astype(np.uint64)
add("__mulhi(a, b)", [SIGNED, OTHER], each(lambda a, b: a * b >> 32, np.int32))
add("__umulhi(a, b)", [U, V], each(lambda a, b: a * b >> 32, np.uint32))
add("__umul64hi(a, a)", [BIG], each(lambda a: a * a >> 64, np.uint64))
add("__mul24(a, b)", [SIGNED >> 9, OTHER >> 24], (SIGNED >> 9) * (OTHER >> 24))
add("__hadd(a, b)", [SIGNED, OTHER], each(lambda a, b: (a + b) // 2, np.int32))
add("__urhadd(a, b)", [U, V], each(lambda a, b: (a + b + 1) // 2, np.uint32))
add("__sad(a, b, 3)", [SIGNED, OTHER], each(lambda a, b: (abs(a - b) + 3) % 2**32, np.uint32))
add("__popc(a)", [BIG], each(int.bit_count, np.int32))
add("__clz(a)", [U >> LANES.astype(np.uint32)], each(lambda a: 32 - a.bit_length(), np.int32))
add("__ffs(a)", [U << LANES.astype(np.uint32)], each(lambda a: (a & -a).bit_length(), np.int32))
add("__brev(a)", [U], each(lambda a: int(f"{a:032b}"[::-1], 2), np.uint32))
add("__byte_perm(a, b, 0x7410)", [U, V], U & 0xFFFF | (V & 0xFF) << 16 | V & 0xFF000000)
for dividends, kind in ((U >> 1, "uint32_t"), (BIG, "uint64_t")):
    divisors = (V >> LANES.astype(np.uint32) >> 1 | 1).astype(dividends.dtype)
    code = f"({{ {kind} m, s; GetUintDivMagicAndShift(m, s, b); Simt::UintDiv(a, m, s); }})"
    add(code, [dividends, divisors], dividends // divisors)

# The last warp has 16 threads.
PLACES, WARP_STARTS, SMALL = np.arange(COUNT), [0, 32, 64], SIGNED >> 8
add("asc_shfl(a, 21, 16)", [A], A[PLACES // 16 * 16 + 5])
add("asc_shfl_up(a, 3)", [BIG], BIG[np.where(LANES >= 3, PLACES - 3, PLACES)])
add("Simt::WarpShflDownSync(a, 3, 8)", [A], A[np.where(LANES % 8 < 5, PLACES + 3, PLACES)])
add("asc_shfl_xor(a, 5)", [A], A[PLACES ^ 5])
for name, function in {"add": np.add, "max": np.maximum, "min": np.minimum}.items():
    add(f"asc_reduce_{name}(a)", [SMALL], function.reduceat(SMALL, WARP_STARTS)[PLACES // 32].astype(np.int32))
add("asc_reduce_add(a)", [B], np.add.reduceat(B, WARP_STARTS)[PLACES // 32], 1e-6)
VOTES = np.add.reduceat((A > 0).astype(np.int64) << LANES, WARP_STARTS)[PLACES // 32].astype(np.uint32)
add("asc_ballot(a > 0)", [A], VOTES)
add("a > 0 ? asc_activemask() : 0", [A], np.where(A > 0, VOTES, 0).astype(np.uint32))
add("asc_any(threadIdx.x == 40) + 2 * asc_all(threadIdx.x < 70)", [A], np.array([2, 3, 0], np.int32)[PLACES // 32])
add("lanemask_le() ^ laneid()", [A], ((2 << LANES) - 1 ^ LANES).astype(np.uint32))
for name, start, wanted in [
    ("add", 5, 5 + SMALL.sum()),
    ("sub", 5, 5 - SMALL.sum()),
    ("max", 0, SMALL.max()),
    ("min", 0, SMALL.min()),
    ("and", -1, np.bitwise_and.reduce(SMALL | 77)),
    ("or", 0, np.bitwise_or.reduce(SMALL & 77)),
    ("xor", 0, np.bitwise_xor.reduce(SMALL)),
]:
    values = {"and": SMALL | 77, "or": SMALL & 77}.get(name, SMALL)
    code = f"in_common<int>({start}, [&](int* at) {{ asc_atomic_{name}(at, a); }})"
    add(code, [values], np.full(COUNT, wanted, np.int32))
for call, wanted in [("inc(at, 6)", COUNT % 7), ("dec(at, 6)", -COUNT % 7), ("exch(at, 9)", 9), ("cas(at, 0, 4)", 4)]:
    add(f"in_common<unsigned>(0, [](unsigned* at) {{ asc_atomic_{call}; }})", [A], np.full(COUNT, wanted, np.uint32))
add("in_common<half>(1, [](half* at) { Simt::AtomicAdd(at, 0.5F); })", [A], np.full(COUNT, 1 + COUNT / 2, np.float16))
add("({ int own = 3; asc_atomic_add(&own, a) + own; })", [SMALL], SMALL + 6)


def type_of(array):
    return "bfloat16_t" if array.dtype == bfloat16 else TYPES[array.dtype.str[1:]]


def function_of(number, code, inputs, wanted):
    loads = "".join(
        f"const auto {name} = (({type_of(x)}*)t[{at}])[threadIdx.x]; "
        for at, (name, x) in enumerate(zip("abc", inputs, strict=False))
    )
    return f"case {number}: {{ {loads}(({type_of(wanted)}*)t[{len(inputs)}])[threadIdx.x] = {code}; break; }}\n"


PROGRAM = f"""
#include <cmath>
template <typename T, typename Update>
__simt_callee__ T in_common(T start, Update update) {{
    __ubuf__ T shared;
    if (threadIdx.x == 0) shared = start;
    asc_syncthreads();
    update(&shared);
    asc_syncthreads();
    return shared;
}}
__simt_vf__ void compute(uint8_t** t, int64_t number) {{
    switch (number) {{
{"".join(function_of(number, *case[:3]) for number, case in enumerate(CASES))}
    }}
}}
__simt_vf__ void locate(uint32_t* places) {{
    const auto own = threadIdx.x + Simt::GetThreadNum() * (Simt::GetThreadIdx<1>() + blockDim.y * threadIdx.z);
    places[blockIdx.x * 60 + own] = 10000 * gridDim.x + 1000 * Simt::GetBlockIdx() + 100 * threadIdx.z
        + 10 * threadIdx.y + threadIdx.x;
}}
void kernel(uint8_t** tensors, const int64_t* numbers) {{
    if (numbers[0] < 0) return asc_vf_call<locate>(dim3(5, 4, 3), (uint32_t*)tensors[0]);
    asc_vf_call<compute>(dim3({COUNT}), tensors, numbers[0]);
}}
"""


def test_each_call():
    wrong = []
    for number, (code, inputs, wanted, error) in enumerate(CASES):
        result = run(PROGRAM, inputs, [(COUNT, wanted.dtype)], [number], target=TARGETS["3510"], thread_seed=number)
        [got] = result.outputs
        if wanted.dtype.kind in "iu":
            agrees = np.array_equal(got, wanted)
        else:
            agrees = np.allclose(got.astype(float), wanted.astype(float), error, 0, equal_nan=True)
        if result.codes or not agrees:
            wrong.append((code, type_of(inputs[0]), result.codes))
    assert not wrong, wrong


def test_a_thread_knows_its_place():
    result = run(PROGRAM, [], [((2, 3, 4, 5), np.uint32)], [-1], target=TARGETS["3510"], block_dim=2)
    block, z, y, x = np.indices((2, 3, 4, 5))
    assert np.array_equal(result.outputs[0], 20000 + 1000 * block + 100 * z + 10 * y + x)
    assert not result.codes
