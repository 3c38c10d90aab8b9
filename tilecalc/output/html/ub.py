"""The UB's buffers, end to end, against its capacity."""

from collections.abc import Iterable
from typing import NamedTuple

from tilecalc.output.html.marks import Mark, Marker
from tilecalc.results.codes import Code
from tilecalc.rules.arith import ceil_div


class Declared(NamedTuple):
    name: str
    copies: int
    bytes_each: int
    # The findings that are about this buffer.
    marks: list[Mark]


class UbPicture(NamedTuple):
    title: str
    used_bytes: int
    capacity_bytes: int
    # Each with the byte where it starts.
    buffers: list[tuple[Declared, int]]
    overflow: Mark | None


def draw_ub(owners: str, buffers: Iterable[Declared], capacity_bytes: int, marker: Marker) -> UbPicture:
    placed, used_bytes = [], 0
    for buffer in buffers:
        placed.append((buffer, used_bytes))
        used_bytes += buffer.copies * buffer.bytes_each
    overflow, excess_bytes = None, used_bytes - capacity_bytes
    if excess_bytes > 0 and (findings := marker.with_code(Code.UB_OVERFLOW)):
        overflow = marker.mark(findings[0], "UB", f"{excess_bytes:,} B past the capacity")
    # In integers, as damaged values can pass any float; and rounded away from 100%, which is kept for a full UB.
    permille = ceil_div(1000 * used_bytes, capacity_bytes) if excess_bytes > 0 else 1000 * used_bytes // capacity_bytes
    title = f"{owners}: {used_bytes:,} B, {permille // 10:,}.{permille % 10}% of the capacity"
    return UbPicture(title, used_bytes, capacity_bytes, placed, overflow)
