import numpy as np
import pytest

from tests.standin.vector.bench import Bench, Case, f16, f32, i32, places, put, u16, u32, values

# Small whole numbers, so that a sum is exact in any order, and extremes repeat.
WHOLE = values(i32, 4, -9, 10)
INDEX_TYPES = {f16: u16, f32: u32}


def case(statement, expect, dtype=f32, **more):
    return Case(statement, expect, dtype, WHOLE.astype(dtype), **more)


def rows(a, mask, repeats, block_stride=1, repeat_stride=8):
    return a[places(a.dtype, range(mask), repeats, block_stride, repeat_stride)]


def with_indices(table, pick, index_first=False):
    indices = pick(table, axis=1)
    columns = [table[np.arange(len(table)), indices], indices.astype(INDEX_TYPES[table.dtype.type]).view(table.dtype)]
    return np.stack(columns[::-1] if index_first else columns, axis=1).ravel()


def only_indices(d, a, b):
    d.view(u32)[:3] = rows(a, 100, 3).argmax(1)


def some_blocks(d, a, b):
    d[[0, 2, 16, 18]] = [a[0], a[16:18].min(), a[64], a[80:82].min()]


def far_extreme(dtype, value):
    array = np.zeros(4096, dtype)
    array[[3000, 4000]] = value
    return array


SPOILS_ITS_SOURCE = case("ReduceMax(t, d, d, 128)", None)
BENCH = Bench(
    [
        SPOILS_ITS_SOURCE,
        *(
            each
            for dtype in (f16, f32)
            for each in [
                case("ReduceSum(d, a, t, 1003)", lambda d, a, b: [a[:1003].astype(float).sum()], dtype),
                case(
                    "ReduceSum(d, a, t, 50, 9, 10)", lambda d, a, b: [rows(a, 50, 9, 1, 10).astype(float).sum()], dtype
                ),
                case("ReduceMax(d, a, t, 1003)", lambda d, a, b: [a[:1003].max()], dtype),
                case("ReduceMin(d, a, t, 1003, true)", lambda d, a, b: with_indices(a[None, :1003], np.argmin), dtype),
                Case(
                    "ReduceMax(d, a, t, 4001, true)",
                    lambda d, a, b: with_indices(a[None], np.argmax),
                    dtype,
                    far_extreme(dtype, 5),
                ),
                case("WholeReduceSum(d, a, 50, 5, 1, 2, 16)", lambda d, a, b: rows(a, 50, 5, 2, 16).sum(1), dtype),
                case(
                    "WholeReduceMax(d, a, 50, 5, 1, 1, 8)",
                    lambda d, a, b: with_indices(rows(a, 50, 5), np.argmax),
                    dtype,
                ),
                case(
                    "WholeReduceMin(d, a, 50, 5, 1, 1, 8, ReduceOrder::ORDER_INDEX_VALUE)",
                    lambda d, a, b: with_indices(rows(a, 50, 5), np.argmin, True),
                    dtype,
                ),
                case(
                    "ReduceSum(t, a, t, 99); int64_t bits = GetAccVal();"
                    "d.SetValue(0, *reinterpret_cast<decltype(d)::PrimType*>(&bits))",
                    lambda d, a, b: [a[:99].sum()],
                    dtype,
                ),
                case(
                    "ReduceSum(t, a, t, 99); d.SetValue(0, GetAccVal<decltype(d)::PrimType>())",
                    lambda d, a, b: [a[:99].sum()],
                    dtype,
                ),
            ]
        ),
        case("ReduceSum(d, a, t, 64, 300, 0)", lambda d, a, b: [300 * a[:64].sum()]),
        case("ReduceSum(d[3], a, t, 5)", lambda d, a, b: put(d, 3, a[:5].sum())),
        case("ReduceSum(d, a, t, 0)", lambda d, a, b: [], codes={"zero-count"}),
        case(
            "SetMaskCount(); SetVectorMask<float>(0, 70); ReduceSum<float, false>(d, a, t, 1)",
            lambda d, a, b: [a[:70].sum()],
        ),
        # In float16, 2048 + 1 is 2048: a tree keeps the ones that are added to each other first.
        Case("ReduceSum(d, a, t, 4)", lambda d, a, b: [2050], f16, np.array([2048, 1, 1, 1], f16)),
        Case("ReduceMax(d, a, t, 3)", lambda d, a, b: [np.nan], f32, np.array([1, np.nan, 2], f32)),
        Case("ReduceMax(d, a, t, 3)", lambda d, a, b: [-1], f32, np.array([-3, -1, -2, 9], f32)),
        Case(
            "ReduceMin(d, a, t, 60, 40, 9, true)",
            lambda d, a, b: with_indices(a[None], np.argmin),
            f32,
            np.roll(far_extreme(f32, -5), -2010),
        ),
        case("ReduceMax(d, a, a, 1003)", lambda d, a, b: [a[:1003].max()]),
        # 64 repeats leave 128 elements in the work buffer.
        case("ReduceMax(d, a, t[4096 - 128], 4096)", lambda d, a, b: [a.max()]),
        case("ReduceMax(d, a, b[4096 - 120], 4096)", None, codes={"buffer-overrun"}),
        case("ReduceSum(d, a, t, 8)", None, i32, codes={"unsupported"}),
        case(
            "ReduceRepeat<ReduceType::SUM>(d[1], a, 64, 3, 2, 1, 8)",
            lambda d, a, b: put(d, [1, 3, 5], rows(a, 64, 3).sum(1)),
        ),
        case(
            "ReduceRepeat<ReduceType::MAX>(d, a, 9, 3, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE)",
            lambda d, a, b: rows(a, 9, 3).max(1),
        ),
        case("WholeReduceMax(d, a, 100, 3, 1, 1, 8, ReduceOrder::ORDER_ONLY_INDEX)", only_indices, f16),
        case("WholeReduceMax(d[1], a, 64, 1, 1, 1, 8)", None, codes={"unaligned-ub"}),
        case("WholeReduceSum(d, a, 64, 256, 1, 1, 0)", lambda d, a, b: [], codes={"vector-limit"}),
        case("RepeatReduceSum(d, a, 3, 20, 0, 1, 1, 4)", lambda d, a, b: rows(a, 20, 3, 1, 4).sum(1)),
        case(
            "SetMaskCount(); SetVectorMask<float>(0, 70); "
            "WholeReduceSum<float, false>(d, a, MASK_PLACEHOLDER, 1, 1, 1, 8)",
            lambda d, a, b: [a[:64].sum(), a[64:70].sum()],
        ),
        case("BlockReduceSum(d, a, 3, 64, 1, 1, 8)", lambda d, a, b: a[:192].reshape(-1, 8).sum(1)),
        case("BlockReduceMax(d, a, 3, 128, 1, 1, 8)", lambda d, a, b: a[:384].reshape(-1, 16).max(1), f16),
        case("uint64_t mask[] = {0x30001, 0}; BlockReduceMin(d, a, 2, mask, 2, 1, 8)", some_blocks),
        case("ReduceDataBlock<ReduceType::SUM>(d, a, 12, 1, 1, 1, 8)", lambda d, a, b: [a[:8].sum(), a[8:12].sum()]),
        case("BlockReduceSum(d[4], a, 1, 64, 1, 1, 8)", None, codes={"unaligned-ub"}),
        # The results may trail the sources, and must not run ahead of them.
        case(
            "WholeReduceSum(a, a, 64, 4, 1, 1, 8); Adds(d, a, 0.0F, 4)", lambda d, a, b: a[:256].reshape(4, 64).sum(1)
        ),
        case("WholeReduceSum(a[8], a, 64, 4, 1, 1, 8)", None),
        case("WholeReduceSum(a[64], a, 64, 4, 1, 1, 8)", None, codes={"operand-overlap"}),
        case("WholeReduceSum(a[32], a, 32, 4, 64, 1, 8)", None),
        case("WholeReduceSum(a[96], a, 32, 4, 64, 1, 8)", None),
        case("WholeReduceSum(a[96], a, 33, 4, 64, 1, 8)", None, codes={"operand-overlap"}),
        case("WholeReduceSum(a, a, 64, 2, 1, 1, 0)", None, codes={"operand-overlap"}),
        case("BlockReduceSum(a[128], a, 3, 64, 1, 1, 8)", None, codes={"operand-overlap"}),
        case("ReduceMax(d, a, a[64], 256)", None, codes={"operand-overlap"}),
        case("Compare(a.ReinterpretCast<uint8_t>(), a, b, CMPMODE::LT, 256)", None),
        case("Compare(b[64].ReinterpretCast<uint8_t>(), a, b, CMPMODE::LT, 256)", None, codes={"operand-overlap"}),
        case("Sort32(a, a, b.ReinterpretCast<uint32_t>(), 1)", None),
        case("Sort32(a, a, b.ReinterpretCast<uint32_t>(), 2)", None, codes={"operand-overlap"}),
        case("uint64_t kept; GatherMask(a, a, 1, false, 0, {1, 4, 8, 0}, kept)", None),
        case("uint64_t kept; GatherMask(a[64], a, 1, false, 0, {1, 4, 8, 0}, kept)", None, codes={"operand-overlap"}),
        *(
            case(
                f"LocalTensor<float> to[16], from[16]; for (int i = 0; i < 16; ++i) to[i] = a[8 * i + {shift}], "
                "from[i] = a[8 * i]; TransDataTo5HD(to, from, {false, false, 2, 16, 16})",
                None,
                codes=codes,
            )
            for shift, codes in ((0, set()), (128, {"operand-overlap"}))
        ),
        case("PairReduceSum(d, a, 3, 64, 1, 1, 8)", lambda d, a, b: a[:192].reshape(-1, 2).sum(1)),
        case("ReducePairElem<ReduceType::SUM>(d, a, 3, 1, 1, 1, 8)", lambda d, a, b: [a[0] + a[1], a[2]], f16),
        case("ReduceSum(t, a, t, 99); d.SetValue(0, GetReduceRepeatSumSpr<float>())", lambda d, a, b: [a[:99].sum()]),
        *(
            Case(
                f"WholeReduceMax(t, a, 64, 64, 1, 1, 8); float value, index; {name}(value, index); "
                f"d.SetValue(0, value); d.SetValue(1, index)",
                lambda d, a, b: with_indices(a[None], np.argmax),
                f32,
                far_extreme(f32, 5),
            )
            for name in ("GetReduceRepeatMaxMinSpr", "GetReduceMaxMinCount")
        ),
    ]
)


@pytest.mark.parametrize("case", BENCH.cases, ids=str)
def test_reduce(case):
    BENCH.check(case)


def test_a_source_that_is_also_the_work_buffer_loses_its_first_elements():
    first, second = (BENCH.run(SPOILS_ITS_SOURCE, second_junk=bool(junk)).outputs[0].view(u32) for junk in (0, 1))
    assert np.flatnonzero(first != second).tolist() == [0, 1, 2, 3]
