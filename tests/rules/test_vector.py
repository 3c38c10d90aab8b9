import pytest
from hypothesis import given
from hypothesis import strategies as st

from tilecalc import plan
from tilecalc.rules.vector import vector_calls
from tilecalc.spec.dtypes import DTYPES


@pytest.mark.parametrize(
    ("length", "dtype", "calls"),
    [
        (16, "float16", [(0, 16, 1, 1)]),
        (32640, "float16", [(0, 128, 255, 1)]),
        (32641, "float16", [(0, 128, 255, 1), (32640, 1, 1, 1)]),
        (33000, "float32", [(0, 64, 255, 2), (32640, 64, 5, 1), (32960, 40, 1, 1)]),
        (256, "int8", [(0, 128, 2, 1)]),
        (33, "int64", [(0, 32, 1, 1), (32, 1, 1, 1)]),
        (0, "float16", []),
    ],
)
def test_by_hand(length, dtype, calls):
    assert vector_calls(length, DTYPES[dtype]) == calls


@given(st.integers(0, 200_000), st.sampled_from(list(DTYPES.values())))
def test_calls_lie_end_to_end_within_the_limits(length, dtype):
    end = 0
    for offset, mask, repeat, times in vector_calls(length, dtype):
        assert offset == end
        assert offset * dtype.bytes % 32 == 0
        assert 1 <= repeat <= 255
        assert 1 <= mask <= min(128, 256 // dtype.bytes)
        end += mask * repeat * times
    assert end == length


def test_the_mask_follows_the_compute_dtype():
    [step] = plan(shape=96, dtype="bfloat16", cores=1).to_dict()["vector"]
    assert [call["mask"] for call in step["calls"]] == [64, 32]
