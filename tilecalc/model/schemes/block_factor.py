"""Scheme block-factor: the operator template of the vendor's math repository."""

from tilecalc.model.kernel.layout import Layout, SchemeField
from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.schemes import flat
from tilecalc.model.schemes.base import Reader, Scheme, Tiling
from tilecalc.rules.arith import ceil_div
from tilecalc.rules.copies import DATA_COPY_PAD_16_BIT
from tilecalc.spec.dtypes import DTYPES

MANUAL = """
**Loop.** Core c starts at `c*blockFactor` and processes `min(blockFactor, totalNum - start)` elements. Its steps have
`ubFactor` elements, and the last step has the remainder. Each buffer holds `ubFactor` elements. The kernel copies with
DataCopyPad and a 16-bit byte count, so one copy moves at most 65,535 B.

**guide.** `blockFactor` is N divided by the number of cores, rounded up. `ubFactor` is the largest tile that fits, or
`ub_blocks`, rounded down to a multiple of 32 elements. It does not check the limit on the byte count.

**best.** Rounds the share up to a whole block, and chooses the smallest tile that gives every share its fewest steps.
It makes the share and the tile multiples of 512 B if that adds at most 1% to the cost of the busiest core. The last
core gets the remainder, which may be less than `min_core_bytes`.
"""


def _contract(work: Workload, struct: Reader) -> Schedule:
    struct.restates("totalNum", work.out.size, "the number of elements")
    total, share, tile = struct.count("totalNum"), struct.count("blockFactor"), struct.divisor("ubFactor")
    last_start = (struct.block_dim - 1) * share
    struct.computed("blockFactor", last_start, "The last core's start")
    # C subtracts in the type with the larger maximum. If that is unsigned, a core past the end is not idle.
    wider = max("totalNum", "blockFactor", key=struct.layout.limit)
    struct.computed(wider, total - last_start, f"{struct.name('totalNum')} - the last core's start")
    full_cores = min(total // share, struct.block_dim) if share else 0
    rest = total - full_cores * share if share and full_cores < struct.block_dim else 0
    working_cores = full_cores + (rest > 0)
    groups = [
        flat.flat_group(work, cores, tile, cores.share // tile, tile, cores.share % tile or None)
        for cores in (
            flat.Cores(0, full_cores, 0, share, "full"),
            flat.Cores(full_cores, working_cores - full_cores, full_cores * share, rest, "last"),
            flat.Cores(working_cores, struct.block_dim - working_cores, total, 0, "idle"),
        )
        if cores.number
    ]
    return Schedule(work, DATA_COPY_PAD_16_BIT, groups)


def _tiling(work: Workload, shares: flat.EqualShares) -> Tiling:
    return Tiling({"totalNum": work.out.size, "blockFactor": shares.share, "ubFactor": shares.tile}, shares.cores)


def _guide(work: Workload, _layout: Layout) -> Tiling:
    return _tiling(work, flat.equal_shares(work, ceil_div(work.out.size, work.cores), flat.guide_length(work, 32)))


def _best(work: Workload, layout: Layout) -> Tiling:
    longest = min(flat.longest_step(work, DATA_COPY_PAD_16_BIT), flat.tile_cap(work, layout, "ubFactor"))
    return _tiling(work, flat.best_equal_shares(work, longest, layout.limit("blockFactor")))


SCHEME = Scheme(
    name="block-factor",
    summary="Equal shapes. The struct has three fields, and the kernel computes its own tail. It is used in the "
    "vendor's operator template.",
    manual=MANUAL,
    example="--shape 1000x1000 --dtype float32",
    struct_name="BlockFactorTilingData",
    fields=(
        SchemeField("totalNum", DTYPES["int64"], "N"),
        SchemeField("blockFactor", DTYPES["int64"], "each core's share"),
        SchemeField("ubFactor", DTYPES["int64"], "the tile length"),
    ),
    offset_fields=("blockFactor",),
    size_fields=("totalNum",),
    patterns=("same",),
    call=DATA_COPY_PAD_16_BIT,
    admit=flat.require_equal_shapes,
    contract=_contract,
    recipes={"best": _best, "guide": _guide},
)
