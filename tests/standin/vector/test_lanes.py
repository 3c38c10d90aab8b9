"""Random masks and strides, against a model that goes lane by lane."""

import numpy as np
import pytest

from tests.standin.vector.bench import Bench, Case, bits_of, f16, f32, places, u64

# n: whether the mask is a count, its two words, the repeats, and four strides.
SETUP = (
    "const uint64_t mask[] = {uint64_t(n[1]), uint64_t(n[2])}; "
    "const UnaryRepeatParams strides(n[4], n[5], n[6], n[7]); "
    "if (n[0]) SetMaskCount(); "
)
CALL = "Cast(d, a, RoundMode::CAST_NONE, mask, n[3], strides)"
# Loads the blocks that n lists from n[9] on, with nothing to order that against the call.
LOADS = (
    "; GlobalTensor<uint8_t> from; from.SetGlobalBuffer((uint8_t*)n); "
    "for (int i = 0; i < n[8]; ++i) DataCopy(d0[32 * n[9 + i]], from, 32)"
)
CASES = [Case(SETUP + CALL + LOADS, None, f32, f16), Case(SETUP + CALL + LOADS, None, f16, f32)]
BENCH = Bench(CASES)


def draw(seed, case):
    """The call's numbers, and the elements that it writes and reads."""
    rng = np.random.default_rng(seed)
    counts, repeats = rng.random() < 0.3, int(rng.integers(1, 6))
    masks = [2**64 - 1, 2 ** int(rng.integers(1, 64)) - 1, 0x5555_5555_5555_5555, 0xFF00_00FF_0000, 2**63 + 2**20]
    mask = int(rng.integers(1, 300)) if counts else masks[rng.integers(len(masks))]
    strides = [int(rng.choice(choices)) for choices in ([1, 1, 2, 3], [0, 1, 1, 2], [0, 1, 4, 8, 16], [0, 1, 4, 8])]
    lanes = range(64) if counts else np.flatnonzero(bits_of(np.array([mask], u64)))
    sides = [(case.d.dtype, strides[0], strides[2]), (case.a.dtype, strides[1], strides[3])]
    written, read = (
        places(dtype, lanes, 5 if counts else repeats, *steps).ravel()[: mask if counts else None]
        for dtype, *steps in sides
    )
    return [counts, np.array(mask, u64).view(np.int64), 0, repeats, *strides], written, read


@pytest.mark.parametrize("case", CASES, ids=["widening", "narrowing"])
@pytest.mark.parametrize("seed", range(25))
def test_a_call_computes_and_declares_exactly_its_lanes(case, seed):
    numbers, written, read = draw(seed, case)
    expected = case.d.copy()
    for to, source in zip(written, read, strict=True):
        expected[to] = case.a[source]
    assert BENCH.run(case, [*numbers, 0]).outputs[0].tobytes() == expected.tobytes()

    def codes_with_loads(blocks):
        return BENCH.run(case, [*numbers, len(blocks), *blocks]).codes

    touched = np.unique(written * case.d.itemsize // 32)
    assert codes_with_loads(np.setdiff1d(np.arange(touched[-1] + 9), touched)) == set()
    assert codes_with_loads([np.random.default_rng(seed).choice(touched)]) == {"race"}
