import operator

import numpy as np
import pytest

from tests.standin import harness
from tests.standin.vector.bench import Bench, Case, bf16, bits_of, f16, f32, i16, i32, packed, places, put, u8, u16, u32

MODES = {"LT": "<", "GT": ">", "LE": "<=", "GE": ">=", "EQ": "==", "NE": "!="}
LEFT = np.array([np.nan, 1, 2, -3, 0, np.inf, 1], f32)
RIGHT = np.array([1, np.nan, 2, -0.0, -4], f32)
SCALAR, TENSORS, REREAD = (
    f"SELMODE::VSEL_{name}" for name in ("TENSOR_SCALAR_MODE", "TENSOR_TENSOR_MODE", "CMPMASK_SPR")
)
# b's bytes serve as the selector too.
BITS = "b.ReinterpretCast<uint8_t>()"


def compared(mode, count, scalar=None):
    test = getattr(operator, mode.lower())
    return lambda d, a, b: packed(test(a, b if scalar is None else scalar)[:count])


def selected(count, scalar=None, period=None):
    def expect(d, a, b):
        bits = bits_of(b)[:period]
        return np.where(np.resize(bits, count), a[:count], b[:count] if scalar is None else scalar)

    return expect


def masked_select(d, a, b):
    lanes = places(f32, range(10), 3)
    d[places(f32, range(10), 3, 1, 2)] = np.where(bits_of(b)[lanes], a[lanes], 7)


BENCH = Bench(
    [
        *(
            Case(
                f"Compare(d, a, b, CMPMODE::{mode}, 384)",
                compared(mode, 384),
                u8,
                LEFT.astype(dtype),
                RIGHT.astype(dtype),
            )
            for mode in MODES
            for dtype in (f16, f32)
        ),
        *(Case(f"d = a {symbol} b", compared(mode, 4096), u8, LEFT, RIGHT) for mode, symbol in MODES.items()),
        Case("Compares(d, a, S(1), CMPMODE::GE, 256)", compared("GE", 256, 1), u8, LEFT.astype(f16)),
        Case("CompareScalar(d, a, S(1), CMPMODE::LT, 256)", compared("LT", 256, 1), u8, LEFT),
        Case(
            "CompareScalar(d, a, S(16777217), CMPMODE::EQ, 64)",
            compared("EQ", 64, 2**24 + 1),
            u8,
            np.array([2**24, 2**24 + 1], i32),
        ),
        Case("Compare(d, a, b, CMPMODE::LT, 64)", None, u8, i32, codes={"unsupported"}),
        Case("Compare(d, a, b, CMPMODE::EQ, 128)", None, u8, i16, codes={"unsupported"}),
        # Only whole repeats, whatever the count or the mask.
        Case("Compare(d, a, b, CMPMODE::LT, 191)", compared("LT", 128), u8, f32, codes={"unaligned-copy"}),
        Case("Compares(d, a, S(0), CMPMODE::LT, 63)", lambda d, a, b: [], u8, f32, codes={"unaligned-copy"}),
        Case("Compare(d, a, b, CMPMODE::LT, 5, 2, {})", compared("LT", 128), u8, f32),
        Case(
            "Compares(d, a, S(0), CMPMODE::LT, 64, 2, {1, 2, 8, 16})",
            lambda d, a, b: packed(a[places(f32, range(64), 2, 2, 16)] < 0),
            u8,
            f32,
        ),
        Case("Compare(a, b, CMPMODE::GT, 128, {}); GetCmpMask(d)", compared("GT", 128), u8, f16),
        *(Case(f"Select(d, {BITS}, a, b, {TENSORS}, 1003)", selected(1003), dtype) for dtype in (f16, f32)),
        *(Case(f"Select(d, {BITS}, a, S(7), {SCALAR}, 1003)", selected(1003, 7), dtype) for dtype in (f16, f32)),
        Case(f"Select(d, {BITS}, a, b, {REREAD}, 1003)", selected(1003, period=64)),
        Case(f"Select(d, {BITS}, a, b, {REREAD}, 128, 3, {{}})", selected(384, period=128), f16),
        Case(f"Select(d, {BITS}, a, S(7), {SCALAR}, 10, 3, {{1, 1, 1, 2, 8, 8}})", masked_select),
        Case(f"SetCmpMask(b); Select<float, {REREAD}>(d, a, b, 2, {{}})", selected(128, period=64)),
        Case(f"Duplicate(t, S(7), 8); SetCmpMask(t); Select(d, {BITS}, a, 2, {{}})", selected(128, 7)),
        Case(
            f"Duplicate<uint32_t>(t.ReinterpretCast<uint32_t>(), b.GetPhyAddr(), 8); SetCmpMask(t); "
            f"Select<float, {TENSORS}>(d, a, b, 2, {{}})",
            selected(128),
        ),
        Case(f"Select(d, {BITS}, a, S(7), {TENSORS}, 8)", None, codes={"unsupported"}),
        Case(f"Select(d, {BITS}, a, b, {TENSORS}, 8)", None, i32, codes={"unsupported"}),
        *(Case("Duplicate(d, S(7), 1003)", lambda d, a, b: [7] * 1003, dtype) for dtype in (f16, bf16, f32, i16, u32)),
        Case("Duplicate(d, S(7), 10, 3, 2, 5)", lambda d, a, b: put(d, places(f32, range(10), 3, 2, 5), 7)),
        Case("uint64_t mask[] = {0xF8, 0}; Duplicate(d, S(0), mask, 1, 1, 8)", lambda d, a, b: put(d, range(3, 8), 0)),
        Case("Duplicate(d, S(7), 8)", None, u8, codes={"unsupported"}),
        *(
            Case("CreateVecIndex(d, S(-5), 1003)", lambda d, a, b: np.arange(-5, 998), dtype)
            for dtype in (f16, f32, i16, i32)
        ),
        Case(
            "CreateVecIndex(d, S(1), 10, 2, 2, 5)",
            lambda d, a, b: put(d, places(i32, range(10), 2, 2, 5), 1 + places(i32, range(10), 2)),
            i32,
        ),
        Case("Brcb(d, a, 3, {1, 8})", lambda d, a, b: a[:24].repeat(8)),
        Case("Brcb(d, a, 2, {2, 1})", lambda d, a, b: a[:16].reshape(2, 8).T.ravel().repeat(16), u16),
        Case("Brcb(d, d, 1, {1, 8})", None, codes={"operand-overlap"}),
        Case("SetMaskCount(); Copy(d, a, 136, 3, {1, 1, 17, 0})", lambda d, a, b: np.tile(a[:136], 3)),
        Case(
            "SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(144); "
            "Copy<float, false>(d, a, MASK_PLACEHOLDER, 1, {1, 8, 8, 8})",
            lambda d, a, b: a[:1152].reshape(18, 64)[:, :8].ravel(),
        ),
        Case("Copy(d, a, 64, 3, {1, 1, 8, 0})", lambda d, a, b: np.tile(a[:64], 3)),
        Case(
            "Copy(d, a, 20, 2, {2, 1, 300, 2})",
            lambda d, a, b: put(d, places(bf16, range(20), 2, 2, 300), a[places(bf16, range(20), 2, 1, 2)]),
            bf16,
        ),
    ]
)


@pytest.mark.parametrize("case", BENCH.cases, ids=str)
def test_select_and_fill(case):
    BENCH.check(case)


OVER_THE_RESERVE = """
void kernel(uint8_t**, const int64_t* numbers) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, numbers[0]);
    auto all = buffer.Get<float>();
    Duplicate(all, 0.0F, all.GetSize());
    Select(all, buffer.Get<uint8_t>()[1024], all, all, static_cast<SELMODE>(numbers[1]), 64);
    Abs(all, all, all.GetSize());
}
"""


@pytest.mark.parametrize(
    ("size", "mode", "codes"),
    [(188_416, 2, set()), (188_448, 2, {"ub-overflow", "ub-overdeclared"}), (188_448, 0, set())],
)
def test_select_overwrites_the_reserve_unless_it_rereads_its_bits(size, mode, codes):
    assert harness.run(OVER_THE_RESERVE, numbers=[size, mode]).codes == codes
