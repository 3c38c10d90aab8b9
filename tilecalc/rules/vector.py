"""How a step's computation is split into vector calls."""

from typing import NamedTuple

from tilecalc.spec.dtypes import DType

REPEAT_BYTES = 256
MAX_REPEATS = 255


class VectorCall(NamedTuple):
    """`times` calls in a row from `offset`, each of `repeat` repeats with `mask` elements active."""

    offset: int
    mask: int
    repeat: int
    times: int


def full_mask(dtype: DType) -> int:
    # The mask register has 128 bits, so 8-bit types go by float16's.
    return REPEAT_BYTES // max(dtype.bytes, 2)


def vector_calls(length: int, dtype: DType) -> list[VectorCall]:
    mask = full_mask(dtype)
    repeats, tail = divmod(length, mask)
    full_calls, middle_repeats = divmod(repeats, MAX_REPEATS)
    calls = [
        VectorCall(0, mask, MAX_REPEATS, full_calls),
        VectorCall(full_calls * MAX_REPEATS * mask, mask, middle_repeats, 1),
        VectorCall(repeats * mask, tail, 1, 1),
    ]
    return [call for call in calls if call.mask and call.repeat and call.times]
