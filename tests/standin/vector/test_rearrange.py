import numpy as np
import pytest

from tests.standin.vector.bench import Bench, Case, bits_of, f16, f32, i8, i32, places, put, u16, u32, u64, values

INDICES = values(u32, 4, 0, 500)
COUNT_AFTER = "uint64_t kept; GatherMask({}, kept); d.SetValue(4000, static_cast<float>(kept))"
PATTERNS = {1: np.s_[::2], 2: np.s_[1::2], 3: np.s_[::4], 4: np.s_[1::4], 5: np.s_[2::4], 6: np.s_[3::4], 7: np.s_[:]}


def keeps(pick):
    def expect(d, a, b):
        kept = pick(a, b).ravel()
        d[4000] = len(kept)
        return kept

    return expect


def lists(kind, dst_step, src_step):
    """C++ for two lists of 16 blocks. The steps are in elements."""
    address = "" if kind.startswith("decltype") else ".GetPhyAddr()"
    return (
        f"{kind} to[16], from[16]; for (int i = 0; i < 16; ++i) "
        f"{{ to[i] = d[i * {dst_step}]{address}; from[i] = a[i * {src_step}]{address}; }} "
    )


def high_half_to_low(d, a, b):
    d[:512].reshape(16, 32)[:, :16] = a[:512].reshape(16, 32)[:, 16:].T


def interpolated(per_block):
    def expect(d, a, b):
        blocks = a.reshape(-1, 16)[np.arange(32)[::-1]].reshape(4, 8, 16)
        products = blocks * (b[:32].reshape(4, 8, 1) if per_block else b[:4].reshape(4, 1, 1))
        return (products[::2] + products[1::2]).ravel()

    return expect


def records(scores, indices):
    bits = scores.view(u16 if scores.dtype == f16 else u32).astype(u64)
    return bits | indices.astype(u64) << u64(32)


def in_order(scores, indices, run):
    order = np.argsort(-scores.reshape(-1, run), axis=1, kind="stable") + np.arange(0, len(scores), run)[:, None]
    return records(scores, indices)[order.ravel()]


# Runs of 32 sorted records, with many equal scores.
SCORES = values(i32, 5, -20, 20)[:256]
RUNS = {dtype: in_order(SCORES.astype(dtype), np.arange(256), 32) for dtype in (f16, f32)}


def sort_case(dtype):
    statement = "Sort32(d.ReinterpretCast<decltype(a)::PrimType>(), a, b, 8)"
    return Case(statement, lambda d, a, b: RUNS[dtype], u64, SCORES.astype(dtype), np.arange(256, dtype=u32))


def merge_case(arguments, expect, dtype=f32, template="", after="", **more):
    step = 256 // np.dtype(dtype).itemsize
    statement = (
        f"uint16_t lengths[] = {{32, 32, 32, 32}}; uint32_t taken[4]; "
        f"MrgSort{template}(d.ReinterpretCast<decltype(a)::PrimType>(), "
        f"{{a, a[{step}], a[{2 * step}], a[{3 * step}]}}, {arguments}); {after}"
    )
    return Case(statement, expect, u64, RUNS[dtype].view(dtype), **more)


def merged(count, run, dtype=f32):
    return lambda d, a, b: in_order(SCORES[:count].astype(dtype), np.arange(count), run)


def until_one_list_ends(d, a, b):
    whole = merged(64, 64)(d, a, b)
    source = (whole >> u64(32)) // 32
    stop = min(np.flatnonzero(source == each)[-1] for each in (0, 1)) + 1
    d[100:102] = np.bincount(source[:stop].astype(int))
    return whole[:stop]


INTERPOLATE = (
    "auto offsets = t.ReinterpretCast<uint32_t>(); for (int i = 0; i < 32; ++i) offsets.SetValue(i, (31 - i) * 32); "
    "BilinearInterpolation(d, a, offsets, b, 128, 2, {}, 1, 128, 2, t0[1024])"
)
BENCH = Bench(
    [
        Case("Gather(d, a, b, 0, 1003)", lambda d, a, b: a[INDICES[:1003]], f32, f32, INDICES * 4),
        Case("Gather(d, a, b, 6, 1003)", lambda d, a, b: a[3 + INDICES[:1003]], f16, f16, INDICES * 2),
        Case(
            "Gather(d, a, b, 0, 20, 3, 2)",
            lambda d, a, b: put(d, places(f16, range(20), 3, 1, 2), a[INDICES[places(f16, range(20), 3)]]),
            f16,
            f16,
            INDICES * 2,
        ),
        Case("Gather(d, a, d, 0, 1003)", lambda d, a, b: a[INDICES[:1003]], INDICES * 4),
        Case("Gather(d, a, b, 0, 64)", None, f32, f32, INDICES, codes={"unaligned-ub"}),
        Case("Gather(d, a, b, 0, 1)", lambda d, a, b: a[-1:], f32, f32, np.array([16_380], u32)),
        Case("Gather(d, a, b, 0, 1)", None, f32, f32, np.array([16_384], u32), codes={"buffer-overrun"}),
        Case("Gather(d, d, b, 0, 64)", None, f32, f32, INDICES * 4, codes={"operand-overlap"}),
        Case(
            "Gatherb(d, a, b, 3, {1, 8})",
            lambda d, a, b: a.reshape(-1, 16)[INDICES[:24]].ravel(),
            u16,
            u16,
            INDICES * 32,
        ),
        *(
            Case(
                COUNT_AFTER.format(f"d, a, {number}, false, 0, {{1, 3, 8, 0}}"),
                keeps(lambda a, b, taken=taken: a[:192][taken]),
            )
            for number, taken in PATTERNS.items()
        ),
        Case(
            COUNT_AFTER.format("d, a, 2, true, 71, {1, 2, 10, 0}"),
            keeps(lambda a, b: a[:160].reshape(2, 80)[:, 1:71:2]),
        ),
        Case(
            COUNT_AFTER.format("d, a, 7, true, 20, {3, 2, 1, 0}"),
            keeps(lambda a, b: a[places(f32, range(20), 2, 3, 1)]),
        ),
        Case(
            COUNT_AFTER.format("d, a, b, true, 1003, {1, 1, 0, 0}"),
            keeps(lambda a, b: a[:1003][bits_of(b)[:1003]]),
            f32,
            f32,
            u32,
        ),
        Case(
            COUNT_AFTER.format("d, a, b, false, 0, {1, 2, 8, 1}"),
            keeps(lambda a, b: a[:256][bits_of(b)[np.r_[:128, 256:384]]]),
            f16,
            f16,
            u16,
        ),
        Case(COUNT_AFTER.format("d, a, 8, false, 0, {1, 1, 8, 0}"), None, codes={"vector-limit"}),
        Case(INTERPOLATE.format("false"), interpolated(False), f16),
        Case(INTERPOLATE.format("true"), interpolated(True), f16),
        Case("Transpose(d, a)", lambda d, a, b: a[:256].reshape(16, 16).T.ravel(), f16),
        Case("Transpose(d, d, t0, {})", lambda d, a, b: d[:256].reshape(16, 16).T.ravel(), u16),
        Case("Transpose(d, a)", None, codes={"unsupported"}),
        Case(
            "Transpose(d, a, t0, {2, 3, 4, 4, TransposeType::TRANSPOSE_NCHW2NHWC})",
            lambda d, a, b: a[:96].reshape(2, 3, 16).transpose(0, 2, 1).ravel(),
        ),
        Case(
            "Transpose(d, a, t0, {2, 3, 4, 8, TransposeType::TRANSPOSE_NHWC2NCHW})",
            lambda d, a, b: a[:192].reshape(2, 32, 3).transpose(0, 2, 1).ravel(),
            i8,
        ),
        Case("Transpose(d, a, t0, {1, 3, 3, 3, TransposeType::TRANSPOSE_NCHW2NHWC})", None, codes={"vector-limit"}),
        Case(
            lists("decltype(d)", 16, 48) + "TransDataTo5HD(to, from, {false, false, 3, 16, 1})",
            lambda d, a, b: a[:768].reshape(16, 48).T.ravel(),
            f16,
        ),
        Case(
            lists("uint64_t", 8, 24) + "TransDataTo5HD<float>(to, from, {false, false, 3, 16, 1})",
            lambda d, a, b: a[:384].reshape(16, 24).T.ravel(),
        ),
        Case(
            lists("uint64_t", 32, 32) + "TransDataTo5HD<int8_t>(to, from, {false, true, 1, 0, 0})", high_half_to_low, i8
        ),
        # A single repeat starts one stride on.
        Case(
            lists("uint64_t", 16, 16) + "TransDataTo5HD<half>(to, from, {false, false, 1, 0, 1})",
            lambda d, a, b: a[16:272].reshape(16, 16).T.ravel(),
            f16,
        ),
        Case(
            "auto list = t.ReinterpretCast<uint64_t>(); for (int i = 0; i < 16; "
            "++i) { list.SetValue(i, d[i * 16].GetPhyAddr()); "
            "list.SetValue(16 + i, a[(15 - i) * 16].GetPhyAddr()); } TransDataTo5HD<half>(list, list[16], {})",
            lambda d, a, b: a[:256].reshape(16, 16)[::-1].T.ravel(),
            f16,
        ),
        sort_case(f16),
        sort_case(f32),
        merge_case("{lengths, false, 15, 2}", merged(256, 128)),
        merge_case("{lengths, false, 7, 1}", merged(96, 96, f16), f16),
        merge_case("{lengths, false, 5, 1}", None, codes={"vector-limit"}),
        merge_case(
            "{lengths, true, 3, 1}",
            until_one_list_ends,
            after="GetMrgSortResult(lengths[0], lengths[1], lengths[2], lengths[3]); d.SetValue(100, lengths[0]); "
            "d.SetValue(101, lengths[1])",
        ),
        merge_case(
            "lengths, taken, 3, 1",
            until_one_list_ends,
            template="<float, true>",
            after="d.SetValue(100, taken[0]); d.SetValue(101, taken[1])",
        ),
    ]
)


@pytest.mark.parametrize("case", BENCH.cases, ids=str)
def test_rearrange(case):
    BENCH.check(case)
