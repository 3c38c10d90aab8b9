"""Scheme former-tail: the programming guide's multi-core elementwise kernel."""

from tilecalc.model.kernel.layout import Layout, SchemeField
from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.schemes import flat, guide_struct
from tilecalc.model.schemes.base import Reader, Scheme, Tiling
from tilecalc.results.codes import Code
from tilecalc.results.findings import Refusal
from tilecalc.rules.arith import ceil_div, round_down
from tilecalc.rules.copies import DATA_COPY

MANUAL = """
**Loop.** If `isEvenCore` is not 0, core c starts at `c*blockLength` and uses the fields without a prefix. Otherwise the
first `formerNum` cores use the `former` fields and the other cores use the `tail` fields, and each share starts where
the previous one ends. Let `h = tileLength/B`. A core runs `B*tileNum` steps of h elements, and then one step of
`lastTileLength`, unless that is 0. Each buffer holds `max(h, lastTileLength)` elements. The kernel copies with
DataCopy, so it covers N rounded up to a whole block.

**guide.** Splits the blocks evenly over all cores, even if there are fewer blocks than cores. The tile is `ub_blocks`
rounded down to a multiple of B, and the last tile is the remainder.

**best.** Splits the blocks evenly over the cores, and uses fewer cores if some would get none. For each share it
chooses the fewest steps, and then the smallest buffers.
"""


def _admit(work: Workload) -> None:
    flat.require_equal_shapes(work)
    guide_struct.dtype_code(work)


def _contract(work: Workload, struct: Reader) -> Schedule:
    struct.restates("totalLength", work.out.size, "the number of elements")
    groups = []
    for cores, fields in guide_struct.read_cores(work, struct):
        steps = work.buffer_num * struct.count(fields.tile_num)
        step_length = struct.count(fields.tile_length) // work.buffer_num
        last_length = struct.count(fields.last_tile_length)
        groups.append(
            flat.flat_group(work, cores, max(step_length, last_length), steps, step_length, last_length or None)
        )
    return Schedule(work, DATA_COPY, groups, pads_end=True)


def _tiling(work: Workload, cores: int, tiler: guide_struct.Tiler) -> Tiling:
    block = work.block_elements
    values = guide_struct.split(ceil_div(work.out.size, block), block, cores, tiler)
    return Tiling({"totalLength": work.out.size, "dataType": guide_struct.dtype_code(work), **values}, cores)


def _guide(work: Workload, _layout: Layout) -> Tiling:
    pair = work.buffer_num * work.block_elements
    if work.ub_blocks:
        tile = flat.guide_length(work, pair)
    else:
        # With two buffers the longest step is a last tile, which is at least one block short of a whole one.
        tile = round_down(flat.fitting_length(work) + pair - work.block_elements, pair)
    return _tiling(work, work.cores, lambda share: (share // tile, tile if share >= tile else 0, share % tile))


def _best(work: Workload, layout: Layout) -> Tiling:
    block, buffers = work.block_elements, work.buffer_num
    fitting_blocks = flat.longest_step(work, DATA_COPY) // block
    cap_blocks = flat.tile_cap(work, layout, *guide_struct.TILE_FIELDS) // block
    longest_step, longest_last = min(fitting_blocks, cap_blocks // buffers), min(fitting_blocks, cap_blocks)

    def tiler(share: int) -> tuple[int, int, int]:
        blocks = share // block
        if blocks <= longest_last:
            return 0, 0, share
        if not longest_step:
            raise flat.cap_too_small(work, buffers * block, "a tile of one block per buffer")
        if longest_last < buffers - 1:
            message = (
                f"Tiles of {buffers} steps may leave {buffers - 1} blocks, but the last step holds at most "
                f"{longest_last}."
            )
            raise Refusal(Code.NO_PLAN, message, "Use a lower buffer_num, or scheme big-small.")
        tiles, step = _fewest_steps(blocks, buffers, longest_step, longest_last)
        return tiles, buffers * step * block, share - tiles * buffers * step * block

    return _tiling(work, flat.usable_cores(work, block), tiler)


def _fewest_steps(share: int, buffers: int, longest_step: int, longest_last: int) -> tuple[int, int]:
    """The tile count and step length for a share that one step cannot take. All lengths are blocks."""
    step = longest_step
    # Shorten the step until whole tiles leave a remainder that the last step can take.
    while (body_steps := buffers * ceil_div(share - longest_last, buffers * step)) * step > share:
        step = share // body_steps
    if body_steps * step < share:
        # Even out the steps and the last one, as far as their limits allow.
        shortest = max(1, ceil_div(share - longest_last, body_steps))
        even = share // (body_steps + 1)
        options = [min(max(length, shortest), step) for length in (even, even + 1)]
        step = min(options, key=lambda length: max(length, share - body_steps * length))
    return body_steps // buffers, step


def _infer_is_even_core(struct: Reader) -> int | None:
    if struct.layout.members[-1].role != "isEvenCore":
        return None
    used = {label for label, fields in guide_struct.GROUPS.items() if any(map(struct.given, fields))}
    return None if "even" in used and len(used) > 1 else int("even" in used)


SCHEME = Scheme(
    name="former-tail",
    summary="Equal shapes, one dtype. All cores get the same share, or the first (former) cores get more than "
    "the other (tail) cores. It is from the vendor's programming guide.",
    manual=MANUAL,
    example="--shape 1999 --cores 8",
    struct_name="FormerTailTilingData",
    fields=(
        SchemeField("totalLength", guide_struct.UINT32, "N", optional=True),
        guide_struct.DATA_TYPE,
        *guide_struct.GROUP_FIELDS,
        guide_struct.IS_EVEN_CORE,
    ),
    offset_fields=guide_struct.SHARE_FIELDS,
    size_fields=("totalLength",),
    setup_fields=("dataType", "isEvenCore"),
    patterns=("same",),
    call=DATA_COPY,
    admit=_admit,
    contract=_contract,
    recipes={"best": _best, "guide": _guide},
    infer_last=_infer_is_even_core,
)
