"""What one copy call between global memory and the UB can do."""

from typing import NamedTuple

from tilecalc.spec.chips import BLOCK_BYTES

MAX_BURSTS = 4095
# A core that makes at least this many stores, with copies below this size, gets the note small-copy.
SMALL_COPY_STEPS = 4
SMALL_COPY_BYTES = 4096


class CopyCall(NamedTuple):
    name: str
    # DataCopy moves whole blocks only, and rounds any other length down.
    whole_blocks: bool
    max_burst_bytes: int
    max_gap_bytes: int


DATA_COPY = CopyCall("DataCopy", True, 65_535 * BLOCK_BYTES, 65_535 * BLOCK_BYTES)
DATA_COPY_PAD = CopyCall("DataCopyPad", False, 2_097_151, 2**32 - 1)
DATA_COPY_PAD_16_BIT = DATA_COPY_PAD._replace(max_burst_bytes=65_535)


def rounded_down(name: str, asked: int, moved: int, element_bytes: int) -> str:
    return f"A DataCopy of {name} asks for {asked:,} elements ({asked * element_bytes:,} B) but moves {moved:,}."


def burst_too_long(call: CopyCall, name: str, burst_bytes: int) -> str | None:
    if burst_bytes <= call.max_burst_bytes:
        return None
    return f"A copy of {name} is {burst_bytes:,} B long, but this {call.name} takes at most {call.max_burst_bytes:,} B."


def too_many_bursts(call: CopyCall, name: str, bursts: int) -> str | None:
    if bursts <= MAX_BURSTS:
        return None
    return f"A copy of {name} has {bursts:,} bursts, but {call.name} takes at most {MAX_BURSTS:,}."


def gap_too_wide(call: CopyCall, name: str, gap_bytes: int) -> str | None:
    if gap_bytes <= call.max_gap_bytes:
        return None
    return f"The bursts of {name} are {gap_bytes:,} B apart, but {call.name} takes at most {call.max_gap_bytes:,} B."
