import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from tests.standin.vector.bench import Bench, Case, bf16, f16, f32, i8, i16, i32, i64, places, put, u8, u64, values

N = 600
FIVE = ["RINT", "FLOOR", "CEIL", "ROUND", "TRUNC"]
# From the reference's table for the Atlas A2.
PAIRS = [
    *(
        (source, result, ["NONE"])
        for source, result in [
            (i8, f16),
            (u8, f16),
            (i16, f32),
            (f16, f32),
            (bf16, f32),
            (i32, i16),
            (i32, i64),
            (i64, i32),
        ]
    ),
    *((source, result, [*FIVE, "NONE"]) for source, result in [(f16, i8), (f16, u8), (i16, f16), (i32, f32)]),
    *((source, result, FIVE) for source, result in [(f16, i16), (f16, i32), (bf16, i32), (i64, f32)]),
    *((f32, result, FIVE) for result in (bf16, f32, i16, i32, i64)),
    (f32, f16, [*FIVE, "NONE", "ODD"]),
]


def is_integer(dtype):
    return np.issubdtype(dtype, np.integer)


def sources(dtype):
    """Every magnitude, with many ties."""
    rng = np.random.default_rng(7)
    if is_integer(dtype):
        return values(dtype)[:N] >> rng.integers(0, 8 * np.dtype(dtype).itemsize, N).astype(dtype)
    edges = [
        0.5,
        1.5,
        2.5,
        -0.5,
        -1.5,
        -2.5,
        127.5,
        -128.5,
        255.5,
        2049,
        2051,
        257,
        259,
        65504,
        65520,
        1e-7,
        3e9,
        -1e19,
    ]
    spread = rng.uniform(-1, 1, N) * 2.0 ** rng.integers(-26, 18, N)
    with np.errstate(over="ignore"):
        return np.array([*edges, np.nan, np.inf, -np.inf, 0, *spread], f32)[:N].astype(dtype)


def whole(exact, mode):
    below = math.floor(exact)
    away = math.floor(abs(exact) + Fraction(1, 2)) * (1 if exact > 0 else -1)
    odd = below if below == exact or below % 2 else below + 1
    choices = {"FLOOR": below, "CEIL": math.ceil(exact), "TRUNC": math.trunc(exact), "ROUND": away, "ODD": odd}
    return choices.get(mode, round(exact))


def converted(value, source, result, mode):
    """In exact fractions."""
    if is_integer(result):
        bounds = np.iinfo(result)
        number = 0 if value != value else value if math.isinf(value) else whole(Fraction(value), mode)
        return min(max(number, bounds.min), bounds.max)
    if not math.isfinite(value) or value == 0:
        return value
    if source == result:
        return float(whole(Fraction(value), mode))
    facts = ml_dtypes.finfo(result)
    exponent = abs(value).bit_length() - 1 if is_integer(source) else math.frexp(value)[1] - 1
    step = Fraction(2) ** (max(exponent, facts.minexp) - facts.nmant)
    nearest = float(whole(Fraction(value) / step, mode) * step)
    stays_finite = mode in ("TRUNC", "ODD", "FLOOR" if value > 0 else "CEIL")
    return math.copysign(min(abs(nearest), float(facts.max)), value) if stays_finite else nearest


def pair(source, result, mode):
    def expect(d, a, b):
        given = a[:N].tolist() if is_integer(source) else a[:N].astype(float).tolist()
        return np.array(
            [converted(value, source, result, mode) for value in given], i64 if is_integer(result) else float
        )

    return Case(f"Cast(d, a, RoundMode::CAST_{mode}, {N})", expect, result, sources(source))


def quantised(a, scale, offset, dtype):
    return np.clip(np.rint(a * scale) + offset, np.iinfo(dtype).min, np.iinfo(dtype).max)


def halves_of_blocks(count, upper):
    return np.arange(count) // 16 * 32 + np.arange(count) % 16 + 16 * upper


def widened_in_place(d, a, b):
    return d.view(f16)[1024:2048].copy()


SMALL, LARGE = values(i16, 4, -100, 100), values(i32, 4, -9000, 9000)
PER_LANE = (
    "VdeqInfo info; for (int i = 0; i < 16; ++i) { info.vdeqScale[i] = i / 8.0F; info.vdeqOffset[i] = -i; "
    "info.vdeqSignMode[i] = true; } SetDeqScale(t.ReinterpretCast<uint64_t>(), info); "
)
LANE = np.arange(256) % 16
IN_PLACE = Case("Cast(d, d.ReinterpretCast<half>(), RoundMode::CAST_NONE, 1024)", None, codes={"operand-overlap"})
BENCH = Bench(
    [
        IN_PLACE,
        *(pair(source, result, mode) for source, result, modes in PAIRS for mode in modes),
        Case(
            "Cast(d, a.ReinterpretCast<int4b_t>(), RoundMode::CAST_NONE, 4)",
            lambda d, a, b: [1, -1, -8, 7],
            f16,
            np.array([0xF1, 0x78], u8),
        ),
        Case(
            "Cast(d.ReinterpretCast<int4b_t>(), a, RoundMode::CAST_CEIL, 4)",
            lambda d, a, b: [0xF2, 0x78],
            u8,
            np.array([1.25, -1.5, -20, 9], f16),
        ),
        Case("Cast(d.ReinterpretCast<int4b_t>(), a, RoundMode::CAST_CEIL, 3)", None, u8, f16, codes={"vector-limit"}),
        # The wider type sets the lanes.
        Case("Cast(d, a, RoundMode::CAST_NONE, 64, 3, {1, 1, 8, 4})", lambda d, a, b: a[:192], f32, f16),
        Case(
            "Cast(d, a, RoundMode::CAST_NONE, 40, 3, {2, 1, 9, 8})",
            lambda d, a, b: put(d, places(f16, range(40), 3, 2, 9), a[places(f32, range(40), 3)]),
            f16,
            f32,
        ),
        Case("Cast(d, a, RoundMode::CAST_NONE, 32, 2, {1, 1, 8, 4})", lambda d, a, b: a[:64], i64, i32),
        Case("SetDeqScale(half(0.5F)); Cast(d, a, RoundMode::CAST_NONE, 300)", lambda d, a, b: a[:300] / 2, f16, LARGE),
        Case("SetDeqScale(half(0.5F)); CastDequant(d, a, 300)", lambda d, a, b: a[:300] / 2, f16, LARGE),
        Case(
            "SetDeqScale(half(0.5F)); AddDeqRelu(d, a, b, 300)",
            lambda d, a, b: np.maximum(a + b, 0)[:300] / 2,
            f16,
            LARGE,
            LARGE[::-1],
        ),
        Case(
            "SetDeqScale(half(2)); AddDeqRelu<true>(d, a, a, 64, 2, {1, 1, 1, 4, 8, 8})",
            lambda d, a, b: np.maximum(a, 0)[:128] * 4,
            f16,
            LARGE,
        ),
        Case(
            "SetDeqScale(1.5F, 7, true); CastDeq<int8_t, int16_t, false, false>(d, a, 150)",
            lambda d, a, b: put(d, halves_of_blocks(150, 0), quantised(a[:150], 1.5, 7, i8)),
            i8,
            SMALL,
        ),
        Case(
            "SetDeqScale(2, -9, false); CastDequant<uint8_t, int16_t, false>(d, a, 150)",
            lambda d, a, b: put(d, halves_of_blocks(150, 1), quantised(a[:150], 2, -9, u8)),
            u8,
            SMALL,
        ),
        Case(
            PER_LANE + "CastDeq(d, a, 128, 2, {})",
            lambda d, a, b: put(d, halves_of_blocks(256, 1), quantised(a[:256], LANE / 8, -LANE, i8)),
            i8,
            SMALL,
        ),
        Case("Cast(d, a, RoundMode::CAST_NONE, 8)", None, f16, i32, codes={"undefined-value"}),
        *(
            Case(f"Cast(d, a, RoundMode::CAST_{mode}, 8)", None, result, source, codes={"unsupported"})
            for source, result, mode in [
                (f32, bf16, "NONE"),
                (f16, f32, "RINT"),
                (f32, i32, "NONE"),
                (f32, f32, "NONE"),
                (f16, bf16, "RINT"),
                (i8, f32, "NONE"),
                (u64, f32, "RINT"),
            ]
        ),
        Case(
            "Cast(d, d.ReinterpretCast<float>(), RoundMode::CAST_RINT, 1024)",
            lambda d, a, b: np.rint(d.view(f32)[:1024].copy()),
            values(f32, 8, -900, 900).view(i16),
        ),
        Case(
            "Cast(d, d.ReinterpretCast<half>()[1024], RoundMode::CAST_NONE, 1024)",
            widened_in_place,
            values(f16).view(f32),
        ),
    ]
)


@pytest.mark.parametrize("case", BENCH.cases, ids=str)
def test_cast(case):
    BENCH.check(case)


def test_widening_at_one_address_is_an_error():
    assert BENCH.run(IN_PLACE).finding("operand-overlap").severity == "error"


def test_a_missing_pair_names_a_way_round():
    case = next(case for case in BENCH.cases if (case.a.dtype, case.d.dtype) == (f16, bf16))
    assert BENCH.run(case).finding("unsupported").help == "Cast to float32 first."
