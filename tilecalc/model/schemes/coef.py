"""Scheme coef: the programming guide's kernel for two inputs, one of them broadcast along one axis."""

from typing import NamedTuple

from tilecalc.errors import counted
from tilecalc.model.kernel.buffers import UbLayout, broadcast_temporary_bytes, declare
from tilecalc.model.kernel.layout import Layout, SchemeField
from tilecalc.model.kernel.schedule import Copy, CoreGroup, Nest, Schedule, Term
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.schemes import flat, guide_struct
from tilecalc.model.schemes.base import Reader, Scheme, Tiling
from tilecalc.results.codes import Code
from tilecalc.results.findings import Refusal
from tilecalc.results.movement import COPY_COST_BYTES
from tilecalc.rules.arith import ceil_div, largest, round_down, round_up
from tilecalc.rules.copies import DATA_COPY_PAD
from tilecalc.spec.shapes import format_shape
from tilecalc.spec.tilings import Value

MANUAL = """
**Loop.** After the axes are merged, the output has M rows of K elements, and `coef` is K. The *short input* is the one
that is broadcast, and it may be the first or the second. Cores start as in former-tail. Let `h = tileLength/B`. A core
runs `B*tileNum` steps of h elements each, and copies with DataCopyPad. Each buffer holds h elements.

- Axis 1, where the short input is (M, 1): step i starts at `o = i*h` in the share, but the last step is moved back to
  `o = (B*tileNum - B - 1)*h + lastTileLength`. A step loads `h/coef` elements of the short input from `start/coef +
  o/coef`, and Broadcast expands them into one more buffer of h elements. The queue buffers of the short input always
  hold `coef` elements, for any h. The vendor's kernel has the number 2 where that formula has `- B`; change it to your
  number of buffers.
- Axis 0, where the short input is (1, K): step i starts at `i*h`, and loads h elements of the short input from `(i mod
  B)*h`. So a tile is one row, and K must be a multiple of B. `lastTileLength` is not read.

**guide.** On axis 1, it gives rows to the cores in groups of B, and loses any rows that remain. Its tile is `ub_blocks`
rounded down to a multiple of B rows. If that gives 0, the tile is `ub_blocks` *elements*. It does not check the size of
the short input's buffer, or whether the second-to-last step goes past the end of the share. On axis 0, it gives a tile
of one row for any K.

**best.** Splits whole rows evenly over the cores, and uses fewer cores if some would get none. On axis 1, a share of r
rows in n tiles, with steps of m rows, is correct when `(B*n - 1)*m <= r <= B*n*m`. It chooses the cheapest m that fits
the short input's buffer and the UB, and the smallest such m if several cost the same. With `alias`, m must also give `r
= B*n*m`. On axis 0, it gives the guide's values if they are correct.
"""


class View(NamedTuple):
    """The case as the kernel sees it: (rows, columns), and the index of the short input."""

    rows: int
    columns: int
    axis: int
    short: int


def _view(work: Workload) -> View:
    shorts = [index for index, operand in enumerate(work.inputs) if not all(operand.has_axis)]
    if len(work.inputs) != 2 or len(shorts) != 1 or len(work.dims) > 2:
        shapes = " and ".join(format_shape(operand.shape) for operand in work.inputs)
        raise Refusal(
            Code.NO_PLAN,
            f"The scheme needs two inputs that merge to (M, K) and either (M, 1) or (1, K), not {shapes}.",
            "Use scheme former-tail." if not shorts else "Use scheme strided, which takes any broadcast.",
        )
    rows, columns = (1, *work.dims)[-2:]
    return View(rows, columns, int(not work.inputs[shorts[0]].has_axis[-1]), shorts[0])


def _admit(work: Workload) -> None:
    view = _view(work)
    guide_struct.dtype_code(work)
    if view.axis == 1 and not work.chip.arch.broadcast_bytes:
        raise Refusal(
            Code.UNSUPPORTED,
            f"coef expands a column with Broadcast, which {work.chip.name} lacks.",
            "Use scheme strided. On this chip it fills one row at a time.",
        )


def _buffers(work: Workload, view: View, step_length: int) -> UbLayout:
    if view.axis == 0:
        return declare(work, step_length)
    width = work.out.dtype.bytes
    temporary = broadcast_temporary_bytes(work.chip.arch, width, step_length // view.columns, view.columns)
    ub = declare(work, step_length, {view.short: view.columns}, temporary)
    ub.longest_rows_step = lambda: view.columns * _most_rows(work, view, view.rows)
    return ub


def _most_rows(work: Workload, view: View, wanted: int) -> int:
    """How many rows, up to `wanted`, one step on axis 1 can take."""
    row = view.columns
    return largest(
        lambda rows: _buffers(work, view, rows * row).used_bytes <= work.ub_bytes,
        min(
            wanted,
            # The short input's buffer holds `coef` elements, rounded up to a block.
            round_up(row, work.block_elements),
            min(DATA_COPY_PAD.max_burst_bytes, work.ub_bytes // 2) // (row * work.widest_bytes),
        ),
    )


def _contract(work: Workload, struct: Reader) -> Schedule:
    view = _view(work)
    if view.rows == 1 and struct.given("axis") == 0:
        # A single element can be read as a row or as a column.
        view = View(view.columns, 1, 0, view.short)
    struct.restates("xLen", work.inputs[0].size, "the first input's length")
    struct.restates("yLen", work.inputs[1].size, "the second input's length")
    struct.restates("coef", view.columns, "the row length")
    struct.restates("axis", view.axis, "the broadcast axis")
    if view.axis == 1 and not view.columns:
        raise Refusal(
            Code.FIELD_MISMATCH, "The row length is 0, and the kernel divides by it.", "Set every field to 0."
        )
    groups = []
    for cores, fields in guide_struct.read_cores(work, struct):
        steps = work.buffer_num * struct.count(fields.tile_num)
        length = struct.count(fields.tile_length) // work.buffer_num
        if not steps:
            nests = []
        elif view.axis == 0:
            nests = [_row_nest(view, cores, steps, length, work.buffer_num)]
        else:
            last_offset = (steps - work.buffer_num - 1) * length + struct.count(fields.last_tile_length)
            struct.computed(fields.share, last_offset, "The last step's offset in its share")
            runs = [(0, steps - 1, 0), (steps - 1, 1, last_offset)]
            nests = [_column_nest(view, cores, steps, length, *run) for run in runs if run[1]]
        groups.append(CoreGroup(cores.first, cores.number, steps, _buffers(work, view, length), nests, cores.label))
    return Schedule(work, DATA_COPY_PAD, groups)


def _in_operand_order(view: View, short: Copy, full: Copy) -> tuple[Copy, ...]:
    return (full, short, full) if view.short else (short, full, full)


def _row_nest(view: View, cores: flat.Cores, steps: int, length: int, buffers: int) -> Nest:
    full = flat.flat_copy((Term(cores.start, (cores.share, buffers * length, length)),), length)
    short = flat.flat_copy((Term(0, (0, 0, length)),), length)
    counts = (cores.number, steps // buffers, buffers)
    return Nest(counts, Term(0, (steps, buffers, 1)), _in_operand_order(view, short, full), length)


def _column_nest(view: View, cores: flat.Cores, steps: int, length: int, first: int, count: int, offset: int) -> Nest:
    rows, columns = length // view.columns, view.columns
    full = Copy((Term(cores.start + offset, (cores.share, length)),), length, (rows, columns), columns)
    short = Copy((Term(cores.start, (cores.share, 0), columns), Term(offset, (0, length), columns)), rows, (rows, 1), 1)
    return Nest((cores.number, count), Term(first, (steps, 1)), _in_operand_order(view, short, full), length)


def _tiling(work: Workload, view: View, split: dict[str, Value], cores: int) -> Tiling:
    first, second = work.inputs
    facts = {"xLen": first.size, "yLen": second.size, "coef": view.columns, "axis": view.axis}
    return Tiling({**facts, "dataType": guide_struct.dtype_code(work), **split}, cores)


def _one_row_per_tile(work: Workload, view: View, cores: int) -> Tiling:
    row = view.columns
    return _tiling(work, view, guide_struct.split(view.rows, row, cores, lambda share: (share // row, row, row)), cores)


def _guide(work: Workload, _layout: Layout) -> Tiling:
    view, buffers = _view(work), work.buffer_num
    if view.axis == 0:
        return _one_row_per_tile(work, view, work.cores)

    def tile_for(ub_blocks: int) -> int:
        return round_down(ub_blocks * work.block_elements, view.columns * buffers) or ub_blocks

    def fits(ub_blocks: int) -> bool:
        return _buffers(work, view, tile_for(ub_blocks) // buffers).used_bytes <= work.ub_bytes

    def tiler(share: int) -> tuple[int, int, int]:
        if share <= tile:
            return 1, share, share
        tiles, last_length = flat.steps_and_tail(share, tile)
        return tiles, tile, last_length

    tile = tile_for(work.ub_blocks or max(largest(fits, work.ub_bytes // 16), buffers))
    if view.rows % (work.cores * buffers):
        split = guide_struct.uneven_split(view.rows // buffers, buffers * view.columns, work.cores, tiler)
    else:
        split = guide_struct.even_split(view.rows // work.cores * view.columns, tiler)
    return _tiling(work, view, split, work.cores)


def _best(work: Workload, layout: Layout) -> Tiling:
    view, buffers = _view(work), work.buffer_num
    row, cores = view.columns, flat.usable_cores(work, view.columns)
    if view.axis == 0:
        if row % buffers:
            raise Refusal(
                Code.NO_PLAN,
                f"The kernel moves a row in two halves, but the row length {row:,} is odd."
                if buffers == 2
                else (
                    f"The kernel moves a row in {buffers} equal parts, but the row length {row:,} is not a multiple "
                    f"of {buffers}."
                ),
                "Use buffer_num 1, or scheme strided.",
            )
        _require_step(work, view, row // buffers)
        return _one_row_per_tile(work, view, cores)
    _require_step(work, view, row)
    cap_rows = flat.tile_cap(work, layout, *guide_struct.TILE_FIELDS) // (buffers * row)
    if not cap_rows:
        raise flat.cap_too_small(work, buffers * row, "a tile of one row per buffer")
    most_rows = _most_rows(work, view, min(cap_rows, ceil_div(view.rows, cores)))

    def tiler(share: int) -> tuple[int, int, int]:
        if work.overwritten_input:
            tiles, rows = _exact_steps(share // row, buffers, most_rows)
        else:
            tiles, rows = _cheapest_steps(share // row, buffers, most_rows, (2 * row + 1) * work.widest_bytes)
        return tiles, buffers * rows * row, share - (tiles - 1) * buffers * rows * row

    return _tiling(work, view, guide_struct.split(view.rows, row, cores, tiler), cores)


def _require_step(work: Workload, view: View, length: int) -> None:
    ub = _buffers(work, view, length)
    if ub.used_bytes > work.ub_bytes:
        shortage = flat.no_room(work, ub, f"the kernel's shortest step, {length:,} elements").finding
        raise Refusal(Code.NO_PLAN, shortage.message, f"Use scheme strided, which splits rows. Or: {shortage.help}")
    if length * work.widest_bytes > DATA_COPY_PAD.max_burst_bytes:
        raise Refusal(Code.NO_PLAN, f"{length:,} elements are too many for one copy.", "Use scheme strided.")


def _exact_steps(share_rows: int, buffers: int, most_rows: int) -> tuple[int, int]:
    """The fewest tiles, and their rows per step, that compute no row twice."""
    if share_rows % buffers:
        raise Refusal(
            Code.NO_PLAN,
            f"A core's {counted(share_rows, 'row')} cannot be split into tiles of {buffers} equal steps. One would be "
            "computed twice, and the output is also an input.",
            "Use buffer_num 1, or scheme strided.",
        )
    rows = next(rows for rows in range(most_rows, 0, -1) if share_rows // buffers % rows == 0)
    return share_rows // buffers // rows, rows


def _cheapest_steps(share_rows: int, buffers: int, most_rows: int, bytes_per_row: int) -> tuple[int, int]:
    """The tile count and the rows per step. With up to two buffers, one row per step is always correct."""
    best: tuple[int, int, int] | None = None
    rows = most_rows
    while rows:
        tiles = ceil_div(share_rows, buffers * rows)
        steps = buffers * tiles
        if best and steps * 3 * COPY_COST_BYTES + share_rows * bytes_per_row > best[0]:
            break
        rows = ceil_div(share_rows, steps)
        cost = steps * (3 * COPY_COST_BYTES + rows * bytes_per_row)
        if (steps - 1) * rows <= share_rows and (not best or cost <= best[0]):
            best = cost, tiles, rows
        rows -= 1
    if best is None:
        message = f"Tiles of {buffers} steps would go past the end of a share of {counted(share_rows, 'row')}."
        raise Refusal(Code.NO_PLAN, message, "Use buffer_num 2, or scheme strided.")
    return best[1:]


SCHEME = Scheme(
    name="coef",
    summary="Two inputs of one dtype, one of them a row or a column. It is the broadcast example of the vendor's "
    "programming guide.",
    manual=MANUAL,
    example="--shape 32x8 --bcast 32x1 --cores 8",
    struct_name="CoefTilingData",
    fields=(
        SchemeField("xLen", guide_struct.UINT32, "the first input's length", optional=True),
        SchemeField("yLen", guide_struct.UINT32, "the second input's length", optional=True),
        SchemeField("coef", guide_struct.UINT32, "K, the row length", optional=True),
        SchemeField("axis", guide_struct.UINT32, "1 if the short input is a column, 0 if a row", optional=True),
        guide_struct.DATA_TYPE,
        guide_struct.IS_EVEN_CORE,
        *guide_struct.GROUP_FIELDS,
    ),
    offset_fields=guide_struct.SHARE_FIELDS,
    size_fields=("xLen", "yLen"),
    setup_fields=("xLen", "yLen", "coef", "axis", "dataType", "isEvenCore"),
    patterns=("row", "column"),
    call=DATA_COPY_PAD,
    admit=_admit,
    contract=_contract,
    recipes={"best": _best, "guide": _guide},
)
