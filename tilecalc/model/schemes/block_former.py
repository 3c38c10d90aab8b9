"""Scheme block-former: the vendor's production elementwise library."""

from tilecalc.model.kernel.layout import Layout, SchemeField
from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.schemes import flat
from tilecalc.model.schemes.base import Reader, Scheme, Tiling
from tilecalc.rules.arith import ceil_div, round_up
from tilecalc.rules.copies import DATA_COPY_PAD
from tilecalc.spec.dtypes import DTYPES
from tilecalc.spec.tilings import Value

MANUAL = """
**Loop.** Core c starts at `c*blockFormer`. Core `blockNum - 1` uses the two `TailBlock` fields, and every other core
uses the two `FormerBlock` fields. A core whose loop count is n runs n - 1 steps of `ubFormer` elements, and then one
step of its tail length. Each buffer holds `ubFormer` elements. The kernel copies with DataCopyPad. Launch it with
`blockNum` as the block dim.

**guide.** Gives each core at least 4 KiB, and rounds the share up to a multiple of 512 elements. `ubFormer` is the
largest tile that fits, or `ub_blocks`, rounded down to a multiple of 256 B.

**best.** Chooses the share and the tile as it does for block-factor.
"""

# Loop count and tail length.
_GROUPS = {
    "former": ("ubLoopOfFormerBlock", "ubTailOfFormerBlock"),
    "tail": ("ubLoopOfTailBlock", "ubTailOfTailBlock"),
}


def _contract(work: Workload, struct: Reader) -> Schedule:
    tile = struct.count("ubFormer")
    struct.restates("dim0", work.out.size, "the number of elements")
    struct.restates("elemNum", tile, struct.name("ubFormer"))
    struct.restates("scheMode", 0, "the mode of this loop")
    tail_core = (struct.given("blockNum") or 0) - 1
    if 0 <= tail_core < struct.block_dim:
        kinds = [("former", tail_core), ("tail", 1), ("former", struct.block_dim - tail_core - 1)]
    else:
        kinds = [("former", struct.block_dim)]
    groups = [
        flat.counted_tiles_group(work, struct, cores, tile, *_GROUPS[cores.label])
        for cores in flat.end_to_end(struct, [(label, number, "blockFormer") for label, number in kinds])
    ]
    return Schedule(work, DATA_COPY_PAD, groups)


def _tiling(work: Workload, shares: flat.EqualShares, core_num: int, lengths: dict[str, int]) -> Tiling:
    values: dict[str, Value] = {
        "dim0": work.out.size,
        "coreNum": core_num,
        "ubFormer": shares.tile,
        "blockFormer": shares.share,
        "blockNum": shares.cores,
        "elemNum": shares.tile,
    }
    for label, length in lengths.items():
        values.update(zip(_GROUPS[label], flat.steps_and_tail(length, shares.tile), strict=True))
    return Tiling(values, shares.cores)


def _guide(work: Workload, _layout: Layout) -> Tiling:
    block = work.block_elements
    core_num = min(work.cores, ceil_div(work.out.size, 128 * block))
    share = round_up(ceil_div(work.out.size, core_num), 512)
    shares = flat.equal_shares(work, share, flat.guide_length(work, 8 * block))
    return _tiling(work, shares, core_num, {"former": share, "tail": shares.last_share})


def _best(work: Workload, layout: Layout) -> Tiling:
    cap = flat.tile_cap(work, layout, "ubFormer", "ubTailOfFormerBlock", "ubTailOfTailBlock")
    shares = flat.best_equal_shares(work, min(flat.longest_step(work, DATA_COPY_PAD), cap), layout.limit("blockFormer"))
    former = {"former": shares.share} if shares.cores > 1 else {}
    return _tiling(work, shares, shares.cores, {**former, "tail": shares.last_share})


_INT32, _INT64 = DTYPES["int32"], DTYPES["int64"]

SCHEME = Scheme(
    name="block-former",
    summary="Equal shapes. The last core (the tail core) gets the remainder. It is used in the vendor's "
    "production elementwise library.",
    manual=MANUAL,
    example="--shape 1000x1000 --dtype bfloat16",
    struct_name="BlockFormerTilingData",
    fields=(
        SchemeField("dim0", _INT64, "N", optional=True),
        SchemeField("coreNum", _INT32, "the number of cores that the host assumed (not read)", optional=True),
        SchemeField("ubFormer", _INT32, "the tile length"),
        SchemeField("blockFormer", _INT64, "a former core's share"),
        SchemeField("blockNum", _INT64, "the number of cores, the tail core included"),
        SchemeField("ubLoopOfFormerBlock", _INT64, "a former core's number of steps, including the last"),
        SchemeField("ubLoopOfTailBlock", _INT64, "the tail core's number of steps, including the last"),
        SchemeField("ubTailOfFormerBlock", _INT64, "a former core's last step length"),
        SchemeField("ubTailOfTailBlock", _INT64, "the tail core's last step length"),
        SchemeField("elemNum", _INT64, "equal to ubFormer", optional=True),
        SchemeField("scheMode", DTYPES["uint64"], "0", optional=True),
    ),
    offset_fields=("blockFormer",),
    size_fields=("dim0",),
    setup_fields=("coreNum", "ubFormer", "blockNum", "elemNum"),
    patterns=("same",),
    call=DATA_COPY_PAD,
    admit=flat.require_equal_shapes,
    contract=_contract,
    recipes={"best": _best, "guide": _guide},
)
