"""Scheme strided-gather: strided, and for short rows boxes with no padding, whose inputs Gather expands."""

from dataclasses import replace
from math import gcd, lcm, prod

from tilecalc.model.kernel.layout import Layout, SchemeField
from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.schemes import strided
from tilecalc.model.schemes.base import Reader, Tiling
from tilecalc.model.schemes.strided.contract import buffers_for, copy_call, read_boxes, schedule_of
from tilecalc.model.schemes.strided.search import Candidate, Search, tiling_of
from tilecalc.results.codes import Code
from tilecalc.results.findings import Refusal
from tilecalc.rules.arith import largest, round_up
from tilecalc.rules.buffers import MAX_BUFFERS
from tilecalc.spec.dtypes import DTYPES
from tilecalc.spec.shapes import Shape, format_shape

MANUAL = """
If `tableLength` is 0, the kernel is [strided](#strided)'s. Otherwise the axes, the loop and the queues are still those
of strided, with these differences.

**Boxes.** `pitch` is always k, so rows have no padding. The *cut axis* is the first with `tile` above 1, or else the
last axis. After it, `tile` must equal `dims`, and a *slice* is the product of these later extents. So every copy is one
burst. A whole tile has at most 65,536 elements, because Gather's offsets are limited. The chip must have DataCopyPad,
and Gather for the width of every input that lacks an axis.

**Expansion.** Element i of a whole tile comes from element `source(i)` of an input's part. Here `has[x]` is 1 if the
input has axis x, and 0 if it lacks it. `period[x]` is the product of `tile` after axis x, and `own[x]` is that product
over the axes that the input has.

```
jump[x]   = (has[x] - has[x+1]) * own[x]
source(i) = i*has[last] + sum over x < last of (i/period[x]) * jump[x]

once for each expanded input: table[i] = source(i), for i below tableLength
after each load of such an input:
    for first in 0, tableLength, 2*tableLength ... below the whole tile:
        Gather up to tableLength elements to first from source(first) + table
```

So `tableLength` must be the whole tile, or a smaller multiple of both the slice and a. Gather always fills the whole
tile, also in a shorter last box. An input that stays loaded also stays expanded, so the computation must not write to
it. The exception is the first input with `in_place`, which is expanded in every step.

**Buffers.** There is no temporary for Broadcast. If an input is expanded, there is one more buffer, `offsets`. It has a
table for each such input, and one more as scratch for making them. A table has 4 B per element, rounded up to 32 B.

**best.** Starts from strided's plan. If a row has fewer than 16 elements and is not whole blocks, it also tries each
axis but the last as the cut axis, and sizes the box as strided does. It takes such a box if that costs less, or if it
costs the same and strided's box has at least `64*k` rows. Longer rows stay padded, because Gather is slow.
`tableLength` is the first allowed length from 2,048, or the whole tile.
"""

# Offsets of 8-bit elements have 16 bits on the 950. Up to here, the tables' divisions are also exact in float32.
LONGEST_TILE = 2**16
# Gather takes about as long for this many elements as a copy does for one more burst.
SHORT_ROW = 16
# A shorter table needs more Gather calls in every step, and a longer one takes longer to make.
TABLE_LENGTH = 2048
# By the estimate, Gather is faster from about this many rows in a box for each element of a row.
ROWS_PER_COLUMN = 64


def lack_of_gather(work: Workload) -> str:
    """Worded to follow the chip's name, and empty if it can gather these inputs."""
    if copy_call(work).whole_blocks:
        return "has no DataCopyPad for these dtypes"
    widths = work.chip.arch.gather_widths
    lacking = (each.dtype for each in work.inputs if not all(each.has_axis) and each.dtype.bytes not in widths)
    return next((f"has no Gather for {dtype}" for dtype in lacking), "")


def has_short_rows(work: Workload) -> bool:
    row = work.dims[-1]
    return len(work.dims) > 1 and row < SHORT_ROW and row % work.block_elements != 0 and not lack_of_gather(work)


def _cut_axis(tile: Shape) -> int:
    return next((axis for axis, extent in enumerate(tile) if extent > 1), len(tile) - 1)


def _table_unit(work: Workload, tile: Shape) -> int:
    return lcm(prod(tile[_cut_axis(tile) + 1 :]), work.block_elements)


def contract(work: Workload, struct: Reader) -> Schedule:
    tile, order = read_boxes(work, struct)
    if table_length := struct.count("tableLength"):
        _check_gather(work, struct, tile, table_length)
    return schedule_of(work, struct, tile, order, table_length)


def _check_gather(work: Workload, struct: Reader, tile: Shape, table_length: int) -> None:
    name, length, inner = struct.name("tableLength"), prod(tile), _cut_axis(tile) + 1
    if lack := lack_of_gather(work):
        raise Refusal(Code.UNSUPPORTED, f"{name} asks for Gather, but {work.chip.name} {lack}.", f"Set {name} to 0.")
    if tile[inner:] != work.dims[inner:]:
        raise Refusal(
            Code.FIELD_MISMATCH,
            f"{name} asks for Gather, but a box of {format_shape(tile)} is not whole slices of "
            f"{format_shape(work.dims)}.",
            f"Make {struct.name('tile')} equal {struct.name('dims')} after axis {inner - 1}, or set {name} to 0.",
        )
    if length > LONGEST_TILE:
        message = f"{name} asks for Gather, and the tile has {length:,} elements."
        raise Refusal(Code.FIELD_MISMATCH, message, f"Keep it within {LONGEST_TILE:,}, or set {name} to 0.")
    unit = _table_unit(work, tile)
    if table_length != length and (table_length > length or table_length % unit):
        raise Refusal(
            Code.FIELD_MISMATCH,
            f"{name} is {table_length:,}, but a table must be the whole tile, or a part of it that is whole slices "
            "and whole blocks.",
            f"Make it {length:,}" + (f", or a smaller multiple of {unit:,}." if unit < length else "."),
        )


def best(work: Workload, layout: Layout) -> Tiling:
    found, table_length = Search(work, layout.limit("tile")).run(), 0
    dense = _GatherSearch(work, layout.limit("tile")).run() if has_short_rows(work) else None
    if dense and (found is None or _is_better(dense, found)):
        found, table_length = dense, _table_length(work, dense.tile)
    values, block_dim = tiling_of(work, found)
    return Tiling({**values, "tableLength": table_length}, block_dim)


def _is_better(dense: Candidate, padded: Candidate) -> bool:
    """The cost counts no bursts. At equal cost, enough of them outweigh the making of tables."""
    has_many_bursts = prod(padded.tile[:-1]) >= ROWS_PER_COLUMN * padded.tile[-1]
    return dense.cost <= padded.cost if has_many_bursts else dense.cost < padded.cost


def _table_length(work: Workload, tile: Shape) -> int:
    return min(round_up(TABLE_LENGTH, _table_unit(work, tile)), prod(tile))


class _GatherSearch(Search):
    """The open axis is the cut axis. The generated C++ repeats this."""

    def run(self) -> Candidate | None:
        dims = self.work.dims
        for axis in range(len(dims) - 2, -1, -1):
            self._open([1] * (axis + 1) + list(dims[axis + 1 :]), axis)
        return self.best

    def _unit(self, tile: list[int], axis: int) -> int:
        return self.work.tile_unit // gcd(self.work.tile_unit, prod(tile))

    def _longest(self, tile: list[int], axis: int, unit: int) -> int:
        work = self.work

        def fits(units: int) -> bool:
            box = (*tile[:axis], units * unit, *tile[axis + 1 :])
            ub = buffers_for(work, box, _table_length(work, box))
            return ub.used_bytes <= work.ub_bytes and sum(each.count for each in ub.buffers) <= MAX_BUFFERS

        slices = min(min(self.longest_tile, LONGEST_TILE) // prod(tile), self.longest_extent)
        return unit * largest(fits, min(slices, round_up(work.dims[axis], unit)) // unit)


SCHEME = replace(
    strided.SCHEME,
    name="strided-gather",
    summary="The same cases as strided, and faster for rows of a few elements, which it does not pad. `new` writes it.",
    manual=MANUAL,
    example="--shape 61920x4x2 --bcast 4x1",
    struct_name="StridedGatherTilingData",
    fields=(
        *strided.SCHEME.fields,
        SchemeField("tableLength", DTYPES["uint32"], "the elements in a table of Gather's offsets; 0 for no Gather"),
    ),
    contract=contract,
    recipes={"best": best},
    has_own_plan=has_short_rows,
)
