"""Scheme uniform: the first kernel of the tutorials, in which every division must be exact."""

from tilecalc.model.kernel.layout import Layout, SchemeField
from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.schemes import flat
from tilecalc.model.schemes.base import Reader, Scheme, Tiling
from tilecalc.results.codes import Code
from tilecalc.results.findings import Refusal
from tilecalc.results.movement import COPY_COST_BYTES
from tilecalc.rules.copies import DATA_COPY
from tilecalc.spec.dtypes import DTYPES

MANUAL = """
**Loop.** Let `L = totalLength/blockDim` and `h = L/tileNum/B`. Core c starts at `c*L` and runs `B*tileNum` steps of h
elements. Each buffer holds h elements. The kernel copies with DataCopy. If a division has a remainder, those elements
are never computed.

**guide.** Uses all cores, and sets `tileNum` to 8.

**best.** Chooses the cheapest block dim and `tileNum` that divide N into whole blocks, and the smallest tile if several
cost the same. `ub_blocks` is the upper limit for `B*h`.
"""


def _contract(work: Workload, struct: Reader) -> Schedule:
    struct.restates("totalLength", work.out.size, "the number of elements")
    share = struct.count("totalLength") // struct.block_dim
    steps = work.buffer_num * struct.divisor("tileNum")
    group = flat.flat_group(work, flat.Cores(0, struct.block_dim, 0, share), share // steps, steps, share // steps)
    return Schedule(work, DATA_COPY, [group], pads_end=True)


def _guide(work: Workload, _layout: Layout) -> Tiling:
    return Tiling({"totalLength": work.out.size, "tileNum": 8}, work.cores)


def _best(work: Workload, _layout: Layout) -> Tiling:
    block, buffers = work.block_elements, work.buffer_num
    units, rest = divmod(work.out.size, buffers * block)
    if rest:
        raise Refusal(
            Code.NO_PLAN,
            f"The kernel covers only multiples of {buffers * block} elements, but the tensor has {work.out.size:,}.",
            "Use scheme former-tail or block-factor, which have a tail.",
        )
    most_blocks = flat.longest_step(work, DATA_COPY) // block
    if work.ub_blocks:
        most_blocks = min(most_blocks, work.ub_blocks // buffers)
    if not most_blocks:
        raise flat.cap_too_small(work, buffers * block, "a tile of one block per buffer")
    block_bytes = block * sum(operand.dtype.bytes for operand in work.operands)
    step_choices = _divisors(units, most_blocks)
    options = []
    for cores in _divisors(units, flat.usable_cores(work, buffers * block)):
        step_blocks = next(blocks for blocks in reversed(step_choices) if units // cores % blocks == 0)
        tiles = units // cores // step_blocks
        options.append((tiles * (len(work.operands) * COPY_COST_BYTES + step_blocks * block_bytes), step_blocks, cores))
    _, step_blocks, cores = min(options)
    return Tiling({"totalLength": work.out.size, "tileNum": units // cores // step_blocks}, cores)


def _divisors(number: int, highest: int) -> list[int]:
    return [divisor for divisor in range(1, min(number, highest) + 1) if number % divisor == 0]


SCHEME = Scheme(
    name="uniform",
    summary="Equal shapes that divide evenly. The struct has two fields, and there is no tail. It is the first "
    "kernel in the tutorials.",
    manual=MANUAL,
    example="--shape 8x2048 --cores 8",
    struct_name="UniformTilingData",
    fields=(
        SchemeField("totalLength", DTYPES["uint32"], "N"),
        SchemeField("tileNum", DTYPES["uint32"], "tiles per core, each of B steps"),
    ),
    offset_fields=("totalLength",),
    size_fields=("totalLength",),
    patterns=("same",),
    call=DATA_COPY,
    admit=flat.require_equal_shapes,
    contract=_contract,
    recipes={"best": _best, "guide": _guide},
)
