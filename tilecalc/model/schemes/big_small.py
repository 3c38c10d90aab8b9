"""Scheme big-small: the struct that most community operators use."""

from tilecalc.model.kernel.layout import Layout, SchemeField
from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.schemes import flat
from tilecalc.model.schemes.base import Reader, Scheme, Tiling
from tilecalc.results.codes import Code
from tilecalc.results.findings import Refusal
from tilecalc.rules.arith import ceil_div, round_up
from tilecalc.rules.copies import DATA_COPY
from tilecalc.spec.chips import BLOCK_BYTES
from tilecalc.spec.dtypes import DTYPES
from tilecalc.spec.tilings import Value

MANUAL = """
**Loop.** The first `tailBlockNum` cores are *big* and the others are *small*. Each share starts where the previous one
ends. A core whose tile count is n runs n - 1 steps of `tileDataNum` elements, and then always one step of its tail
length. Each buffer holds `tileDataNum` elements. The kernel copies with DataCopy, so it covers N rounded up to a whole
block.

**guide.** The tile is the largest that fits, or `ub_blocks`. A tensor that fits in one tile goes to one core. Otherwise
it splits the blocks evenly over the cores, and uses fewer cores if some would get none. It sets the fields for big
cores even when no core is big.

**best.** Splits the blocks evenly over the cores, and uses fewer cores if some would get none. It chooses the smallest
tile that gives both shares their fewest steps. If the output is wider than an input, the last store can go beyond the
output's last block. Such sizes have no plan.
"""

# Share, tile count and tail length.
_GROUPS = {
    "big": ("bigCoreDataNum", "finalBigTileNum", "bigTailDataNum"),
    "small": ("smallCoreDataNum", "finalSmallTileNum", "smallTailDataNum"),
}


def _contract(work: Workload, struct: Reader) -> Schedule:
    tile = struct.count("tileDataNum")
    big_cores = min(struct.count("tailBlockNum"), struct.block_dim)
    kinds = [("big", big_cores), ("small", struct.block_dim - big_cores)]
    groups = [
        flat.counted_tiles_group(work, struct, cores, tile, *_GROUPS[cores.label][1:])
        for cores in flat.end_to_end(struct, [(label, number, _GROUPS[label][0]) for label, number in kinds])
    ]
    return Schedule(work, DATA_COPY, groups, pads_end=True)


def _shares(work: Workload, cores: int) -> tuple[dict[str, int], int]:
    small_blocks, big_cores = divmod(ceil_div(work.out.size, work.block_elements), cores)
    return {"big": (small_blocks + 1) * work.block_elements, "small": small_blocks * work.block_elements}, big_cores


def _tiling(shares: dict[str, int], big_cores: int, tile: int, cores: int) -> Tiling:
    values: dict[str, Value] = {"tileDataNum": tile, "tailBlockNum": big_cores}
    for label, share in shares.items():
        values.update(zip(_GROUPS[label], (share, *flat.steps_and_tail(share, tile)), strict=True))
    return Tiling(values, cores)


def _guide(work: Workload, _layout: Layout) -> Tiling:
    tile = flat.guide_length(work, work.block_elements)
    cores = 1 if tile >= work.out.size else min(work.cores, ceil_div(work.out.size, work.block_elements))
    return _tiling(*_shares(work, cores), tile, cores)


def _require_store_in_last_block(work: Workload) -> None:
    size, block = work.out.size, work.block_elements
    if (end := round_up(size, block)) > round_up(size, BLOCK_BYTES // work.out.dtype.bytes):
        raise Refusal(
            Code.NO_PLAN,
            f"The kernel copies whole blocks of the narrowest dtype, so it would write {end:,} elements of an output "
            f"that has {size:,}. That is beyond the output's last block.",
            f"Pad the tensors to a multiple of {block} elements"
            + (", or use scheme block-factor." if work.chip.arch.copy_pad_bytes >= work.widest_bytes else "."),
        )


def _best(work: Workload, layout: Layout) -> Tiling:
    _require_store_in_last_block(work)
    cap = flat.tile_cap(work, layout, "tileDataNum", "smallTailDataNum", "bigTailDataNum")
    cores = flat.usable_cores(work, work.block_elements)
    shares, big_cores = _shares(work, cores)
    if not big_cores:
        del shares["big"]
    lengths, longest = list(shares.values()), min(flat.longest_step(work, DATA_COPY), cap)
    tile = flat.in_tile_units(work, lengths, flat.smallest_tile(lengths, longest, work.block_elements), longest)
    return _tiling(shares, big_cores, tile, cores)


SCHEME = Scheme(
    name="big-small",
    summary="Equal shapes. Big cores get one block more than small cores. It is the most common struct in "
    "community operators.",
    manual=MANUAL,
    example="--shape 1023x2047 --dtype float32 --cores 40",
    struct_name="BigSmallTilingData",
    fields=tuple(
        SchemeField(name, DTYPES["uint64"], meaning)
        for name, meaning in {
            "smallCoreDataNum": "a small core's share",
            "bigCoreDataNum": "a big core's share",
            "finalBigTileNum": "a big core's number of steps, including the last",
            "finalSmallTileNum": "a small core's number of steps, including the last",
            "tileDataNum": "the tile length",
            "smallTailDataNum": "a small core's last step length",
            "bigTailDataNum": "a big core's last step length",
            "tailBlockNum": "the number of big cores",
        }.items()
    ),
    offset_fields=("smallCoreDataNum", "bigCoreDataNum"),
    setup_fields=("tileDataNum",),
    patterns=("same",),
    call=DATA_COPY,
    admit=flat.require_equal_shapes,
    contract=_contract,
    recipes={"best": _best, "guide": _guide},
)
