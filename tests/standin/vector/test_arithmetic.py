import numpy as np
import pytest

from tests.standin.vector.bench import Bench, Case, bf16, f16, f32, i8, i16, i32, i64, places, put, u8, u16, u32, values

N = 1003
FLOATS, NUMBERS, WORDS = (f16, f32), (f16, f32, i16, i32), (i16, u16, i32, u32)
SPECIAL = np.array([np.nan, np.inf, -np.inf, 0, 1, -1, 65504], f32)


def relu(x):
    return np.maximum(x, 0)


def saturated(x, dtype):
    return np.clip(np.rint(x), np.iinfo(dtype).min, np.iinfo(dtype).max)


def leading(formula):
    return lambda d, a, b: formula(d[:N], a[:N], b[:N])


FORMULAS = [
    ("Add(d, a, b", NUMBERS, lambda d, a, b: a + b),
    ("Sub(d, a, b", NUMBERS, lambda d, a, b: a - b),
    ("Mul(d, a, b", NUMBERS, lambda d, a, b: a * b),
    ("Div(d, a, b", FLOATS, lambda d, a, b: a / b),
    ("Max(d, a, b", NUMBERS, lambda d, a, b: np.maximum(a, b)),
    ("Min(d, a, b", NUMBERS, lambda d, a, b: np.minimum(a, b)),
    ("And(d, a, b", (i16, u16), lambda d, a, b: a & b),
    ("Or(d, a, b", (i16, u16), lambda d, a, b: a | b),
    ("Not(d, a", (i16, u16), lambda d, a, b: ~a),
    ("Abs(d, a", FLOATS, lambda d, a, b: abs(a)),
    ("Relu(d, a", (*FLOATS, i32), lambda d, a, b: relu(a)),
    ("Sqrt(d, a", FLOATS, lambda d, a, b: np.sqrt(a)),
    ("Adds(d, a, S(3)", NUMBERS, lambda d, a, b: a + 3),
    ("Muls(d, a, S(-3)", NUMBERS, lambda d, a, b: a * -3),
    ("Maxs(d, a, S(1)", NUMBERS, lambda d, a, b: np.maximum(a, 1)),
    ("Mins(d, a, S(1)", NUMBERS, lambda d, a, b: np.minimum(a, 1)),
    ("LeakyRelu(d, a, S(0.25F)", FLOATS, lambda d, a, b: np.where(a < 0, a / 4, a)),
    ("ShiftLeft(d, a, S(3)", WORDS, lambda d, a, b: a << 3),
    ("ShiftRight(d, a, S(3)", WORDS, lambda d, a, b: a >> 3),
    ("AddRelu(d, a, b", FLOATS, lambda d, a, b: relu(a + b)),
    ("SubRelu(d, a, b", FLOATS, lambda d, a, b: relu(a - b)),
    ("Axpy(d, a, S(3)", FLOATS, lambda d, a, b: a * 3 + d),
    ("MulAddDst(d, a, b", FLOATS, lambda d, a, b: a * b + d),
    ("FusedMulAdd(d, a, b", FLOATS, lambda d, a, b: a * d + b),
    ("MulAddRelu(d, a, b", FLOATS, lambda d, a, b: relu(a * d + b)),
    ("FusedMulAddRelu(d, a, b", (f32,), lambda d, a, b: relu(a * d + b)),
]
SMALL = {"a": values(i16, 4, -200, 200), "b": values(i16, 5, -200, 200)}
WIDE = values(f16, 6, -200, 200)


def strided_add(d, a, b):
    d[places(f32, range(20), 3, 2, 17)] = a[places(f32, range(20), 3, 3, 1)] + b[places(f32, range(20), 3, 0, 1)]


def counted_with_strides(d, a, b):
    d[places(f32, range(64), 3, 2, 16).ravel()[:150]] = a[:150] + 1


def in_turn(d, a, b):
    d[:64] = a[128:192] + (a[64:128] + (a[:64] + d[:64]))


def nine_bits(d, a, b):
    return [511 / 512, 511 / 1024, -0.1396484375, 0.564453125, -0.748046875, 0.22314453125, np.inf, 0]


BENCH = Bench(
    [
        *(Case(f"{call}, {N})", leading(formula), dtype) for call, dtypes, formula in FORMULAS for dtype in dtypes),
        *(
            Case(f"Exp(d, a, {N})", lambda d, a, b: np.exp(a[:N].astype(float)), t, rtol=np.finfo(t).eps)
            for t in FLOATS
        ),
        *(Case(f"Ln(d, a, {N})", lambda d, a, b: np.log(a[:N].astype(float)), t, rtol=np.finfo(t).eps) for t in FLOATS),
        Case(f"Max(d, a, b, {N})", leading(lambda d, a, b: np.maximum(a, b)), a=SPECIAL, b=SPECIAL[:6]),
        Case(f"Min(d, a, b, {N})", leading(lambda d, a, b: np.minimum(a, b)), a=SPECIAL, b=SPECIAL[:6]),
        Case(f"Add(d, a, a, {N})", leading(lambda d, a, b: a + a), f16, SPECIAL.astype(f16)),
        Case(f"AddRelu(d, a, b, {N})", leading(lambda d, a, b: relu(a + b)), i16, **SMALL),
        Case(f"SubRelu(d, a, b, {N})", leading(lambda d, a, b: relu(a - b)), i16, **SMALL),
        Case(f"Axpy(d, a, S(3), {N})", leading(lambda d, a, b: a.astype(f32) * 3 + d), f32, f16),
        Case(f"MulAddDst(d, a, b, {N})", leading(lambda d, a, b: a.astype(f32) * b + d), f32, f16),
        Case(f"MulCast(d, a, b, {N})", leading(lambda d, a, b: saturated(a.astype(f32) * b, i8)), i8, WIDE),
        Case(f"MulCast(d, a, b, {N})", leading(lambda d, a, b: saturated(a.astype(f32) * b, u8)), u8, WIDE),
        Case(f"AddReluCast(d, a, b, {N})", leading(lambda d, a, b: relu(a + b)), f16, f32),
        Case(f"AddReluCast(d, a, b, {N})", leading(lambda d, a, b: saturated(relu(a + b), i8)), i8, **SMALL),
        Case(f"SubReluCast(d, a, b, {N})", leading(lambda d, a, b: saturated(relu(a.astype(f32) - b), i8)), i8, WIDE),
        Case("ShiftRight(d, a, S(5), 3, 1, {}, true)", lambda d, a, b: [1, 0, -1], i16, np.array([17, 15, -17], i16)),
        Case("ShiftRight(d, a, S(5), 3, 1, {}, true)", lambda d, a, b: [0, 0, 0], u16, np.array([17], u16)),
        # The third to sixth are the reference's example, and so are Rsqrt's.
        Case("Reciprocal(d, a, 8)", nine_bits, f16, np.array([1, 2, -7.152, 1.771, -1.339, 4.473, 0, np.inf], f16)),
        Case(
            "Rsqrt(d, a, 5)",
            lambda d, a, b: [1.094, 0.676, 0.6113, 0.6562, 0.4316],
            f16,
            np.array([0.8335, 2.2, 2.672, 2.312, 5.36], f16),
        ),
        Case(f"Reciprocal(d, a, {N})", leading(lambda d, a, b: 1 / a), rtol=0.003),
        # A count of 32-bit words is taken as one of 16-bit lanes.
        Case("And(d, a, b, 100)", lambda d, a, b: (a & b)[:50], i32),
        Case("Or(d, a, b, 100)", lambda d, a, b: (a | b)[:200], u8, codes={"unsupported"}),
        # Calls as function pointers.
        Case(
            "using L = const decltype(d)&; void (*volatile call)(L, L, L, const int32_t&) = Sub; call(d, a, b, 100)",
            lambda d, a, b: (a - b)[:100],
        ),
        Case(
            "using L = const decltype(d)&; void (*call)(L, L, const float&, const int32_t&) = Muls<float>;"
            "call(d, a, 3, 100)",
            lambda d, a, b: a[:100] * 3,
        ),
        Case(
            "using L = const decltype(d)&; void (*call)(L, L, uint32_t) = Tanh<float, false>; call(d, a, 100)",
            lambda d, a, b: np.tanh(a[:100]),
            rtol=1e-6,
        ),
        # This form of Power is declared after the line that makes it addressable.
        Case(
            "using L = const decltype(d)&; void (*call)(L, L, const float&, uint32_t) = Power; call(d, a, 2, 100)",
            lambda d, a, b: a[:100] ** 2,
        ),
        Case(
            "using L = const decltype(d)&; void (*call)(L, L, float, uint32_t) = ClampMax<float>; call(d, a, 1, 100)",
            lambda d, a, b: np.minimum(a[:100], 1),
        ),
        Case("d = a | b", lambda d, a, b: a | b, u32),
        Case("d = a & b", lambda d, a, b: a & b, i16),
        Case("d = a + b", lambda d, a, b: a + b),
        Case("d = a - b", lambda d, a, b: a - b),
        Case("d = a / b", lambda d, a, b: a / b),
        Case("d.SetSize(70); d = a * b", lambda d, a, b: (a * b)[:70]),
        # Forms of the mask.
        Case("Add(d, a, b, 0)", lambda d, a, b: [], codes={"zero-count"}),
        Case("Add(d, a, b, uint64_t{0}, 3, {})", lambda d, a, b: []),
        Case("Add<float, true>(d, a, b, 20, 3, {2, 3, 0, 17, 1, 1})", strided_add),
        Case(
            "uint64_t mask[] = {0x5, 1ULL << 63}; Abs(d, a, mask, 2, {})",
            lambda d, a, b: put(d, at := [0, 2, 127, 128, 130, 255], abs(a[at])),
            f16,
        ),
        Case(
            "SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(150); "
            "Adds<float, false>(d, a, 1, MASK_PLACEHOLDER, 1, {2, 1, 16, 8})",
            counted_with_strides,
        ),
        Case(
            "SetMaskCount(); SetVectorMask<float>(0, 70); Adds<float, float, false>(d, a, 1, 1)",
            lambda d, a, b: a[:70] + 1,
        ),
        Case("SetMaskCount(); Abs(d, a, 200, 1, {})", lambda d, a, b: abs(a[:200])),
        Case(
            "SetMaskCount(); SetMaskNorm(); SetVectorMask<float>(5); Abs<float, false>(d, a, 9, 1, {})",
            lambda d, a, b: abs(a[:5]),
        ),
        Case("SetVectorMask<float>(5); ResetMask(); Abs<float, false>(d, a, 9, 1, {})", lambda d, a, b: abs(a[:64])),
        Case("Abs(t, a, 7, 1, {}); Abs<float, false>(d, a, MASK_PLACEHOLDER, 1, {})", lambda d, a, b: abs(a[:7])),
        Case(
            "SetMaskCount(); Abs(t, a, 7); Abs<float, false>(d, a, MASK_PLACEHOLDER, 2, {})",
            lambda d, a, b: abs(a[:128]),
        ),
        Case("AscendCUtils::SetMask<float>(5); Abs<float, false>(d, a, 9, 1, {})", lambda d, a, b: abs(a[:5])),
        Case(
            "AscendCUtils::SetMaskCount<float>(); AscendCUtils::SetMask<float>(0, 70); Adds<float, false>(d, a, 1, 1)",
            lambda d, a, b: a[:70] + 1,
        ),
        # Ranges.
        Case("Abs(d, a, 64, 255, {1, 1, 0, 0})", lambda d, a, b: abs(a[:64])),
        Case("Abs(d, a, 64, 256, {})", lambda d, a, b: [], codes={"vector-limit"}),
        Case("Abs(d, a, 64, 258, {})", lambda d, a, b: abs(a[:128]), codes={"vector-limit"}),
        Case("Abs(d, a, 100, 1, {})", lambda d, a, b: abs(a[:64]), codes={"vector-limit"}),
        Case("Abs(d, a, 9, 1, {0, 1, 8, 8})", None, codes={"vector-limit"}),
        Case("Abs(d, a, 8, 1, {0, 1, 8, 8})", lambda d, a, b: abs(a[:8])),
        Case("ShiftLeft(d, a, S(17), 8)", None, i16, codes={"vector-limit"}),
        Case("ShiftLeft(d, a, S(16), 2)", lambda d, a, b: [0, 0], i16),
        Case("Abs(d[4], a, 8)", None, codes={"unaligned-ub"}),
        Case("Abs(d, a[4], 8)", None, codes={"unaligned-ub"}),
        Case("Abs(d, a, 4097)", None, codes={"buffer-overrun"}),
        *(Case("Add(d, a, b, 8)", None, dtype, codes={"unsupported"}) for dtype in (bf16, i8, u32, i64)),
        Case("Div(d, a, b, 8)", None, i32, codes={"unsupported"}),
        Case("And(d, a, b, 64, 1, {})", None, i32, codes={"unsupported"}),
        Case("MulCast(d, a, b, 8)", None, f16, codes={"unsupported"}),
        Case("Axpy(d, a, S(1), 8)", None, f16, f32, codes={"unsupported"}),
        # Overlap.
        Case(f"Add(d, d, d, {N})", leading(lambda d, a, b: d + d)),
        Case("Add(d, d, d[512], 512)", lambda d, a, b: d[:512] + d[512:1024]),
        Case("Abs(d, d[64], 512)", lambda d, a, b: abs(d[64:576])),
        Case("Abs(d, d, 64, 4, {4, 4, 1, 1})", lambda d, a, b: abs(d[:256])),
        Case(
            "Abs(d[8], d, 8, 4, {1, 1, 2, 2})",
            lambda d, a, b: put(d, 8 + (at := places(f32, range(8), 4, 1, 2)), abs(d[at])),
        ),
        Case("Add(d, a, d, 64, 3, {1, 1, 1, 0, 8, 0})", in_turn),
        Case("Add(d, d, a, 64, 3, {1, 1, 1, 0, 0, 8})", None, codes={"operand-overlap"}),
        Case("Div(d, a, d, 64, 3, {1, 1, 1, 0, 8, 0})", None, codes={"operand-overlap"}),
        Case("Abs(d, d[8], 512)", None, codes={"operand-overlap"}),
        Case("Abs(d[64], d, 512)", None, codes={"operand-overlap"}),
    ]
)


@pytest.mark.parametrize("case", BENCH.cases, ids=str)
def test_arithmetic(case):
    BENCH.check(case)


def test_an_imprecise_call_gets_a_note_at_its_line():
    at, case = next(each for each in enumerate(BENCH.cases) if each[1].statement.startswith("Rsqrt"))
    finding = BENCH.run(case).finding("low-precision")
    assert finding.severity == "note"
    assert f"void case{at}(" in BENCH.program.splitlines()[finding.line - 1]


def test_a_tensor_of_structs_ends_the_run():
    case = Case("struct Triple { int words[3]; }; Duplicate(d.ReinterpretCast<Triple>(), {}, 64, 2, 2, 8)", None)
    assert Bench([case]).run(case).recording.status == "not-modelled"
