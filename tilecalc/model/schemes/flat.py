"""What the schemes that treat tensors as flat arrays share: their core groups and their tile budget."""

from collections.abc import Iterator, Sequence
from math import lcm
from typing import NamedTuple

from tilecalc.errors import counted
from tilecalc.model.kernel.buffers import UbLayout, declare
from tilecalc.model.kernel.layout import Layout
from tilecalc.model.kernel.schedule import Copy, CoreGroup, Nest, Term
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.schemes.base import Reader
from tilecalc.results.codes import Code
from tilecalc.results.findings import Refusal
from tilecalc.results.movement import COPY_COST_BYTES
from tilecalc.rules.arith import ceil_div, round_down, round_up
from tilecalc.rules.copies import CopyCall
from tilecalc.spec.shapes import format_shape

# 512 B, where the 910B family reaches its full bandwidth.
ALIGNED_SHARE_BLOCKS = 16


class Cores(NamedTuple):
    """Neighbouring cores whose shares lie end to end."""

    first: int
    number: int
    start: int
    share: int
    label: str = ""


def require_equal_shapes(work: Workload) -> None:
    if not work.has_equal_shapes:
        shapes = " and ".join(dict.fromkeys(format_shape(operand.shape) for operand in work.inputs))
        raise Refusal(
            Code.NO_PLAN, f"The scheme needs inputs of one shape, not {shapes}.", "Use scheme coef or strided."
        )


def end_to_end(struct: Reader, kinds: Sequence[tuple[str, int, str]]) -> Iterator[Cores]:
    """Kinds of core, each a label, a number of cores and the field with their share. Unused kinds are not read."""
    first = start = 0
    for label, number, share_field in kinds:
        if number:
            # A share's length only says where the next core starts.
            share = struct.count(share_field) if struct.block_dim - first > 1 else 0
            yield Cores(first, number, start, share, label)
            first, start = first + number, start + number * share


def flat_copy(terms: tuple[Term, ...], length: int) -> Copy:
    return Copy(terms, length, (length,), length)


def flat_group(
    work: Workload, cores: Cores, buffer_length: int, steps: int, step_length: int, tail_length: int | None = None
) -> CoreGroup:
    """Cores that run `steps` steps of `step_length` and then, unless it is None, one of `tail_length`."""
    body_steps = max(steps, 0)
    steps_per_core = body_steps + (tail_length is not None)

    def nest(first_step: int, count: int, offset: int, length: int) -> Nest:
        copy = flat_copy((Term(cores.start + offset, (cores.share, length)),), length)
        return Nest((cores.number, count), Term(first_step, (steps_per_core, 1)), (copy,) * len(work.operands), length)

    nests = [nest(0, body_steps, 0, step_length)] if body_steps else []
    if tail_length is not None:
        nests.append(nest(body_steps, 1, steps * step_length, tail_length))
    return CoreGroup(cores.first, cores.number, steps_per_core, declare(work, buffer_length), nests, cores.label)


def counted_tiles_group(
    work: Workload, struct: Reader, cores: Cores, tile: int, count_field: str, tail_field: str
) -> CoreGroup:
    """Cores whose tile count includes a last step that always runs."""
    whole_tiles = struct.count(count_field) - 1
    struct.computed(count_field, whole_tiles, f"{struct.name(count_field)} - 1")
    if whole_tiles < 0 and whole_tiles in struct.layout.by_role[count_field].type.values:
        # Kernels differ in where they then put that step.
        message = f"{struct.name(count_field)} is 0, but it counts a last step that always runs."
        struct.report(Code.FIELD_MISMATCH, message, "Make it at least 1, and launch only the cores that have a share.")
    return flat_group(work, cores, tile, whole_tiles, tile, struct.count(tail_field))


def no_room(work: Workload, smallest: UbLayout, what: str) -> Refusal:
    savings = {"less scratch": work.scratch, "buffer_num 1": work.buffer_num > 1, "in_place": not work.in_place}
    ways = [*(way for way, is_open in savings.items() if is_open), "a larger ub"]
    return Refusal(
        Code.NO_PLAN,
        f"The UB of {work.ub_bytes:,} B has no room for {what}: that takes {smallest.used_bytes:,} B "
        f"({smallest.summary()}).",
        f"Free {smallest.used_bytes - work.ub_bytes:,} B: {', or '.join(ways)}.",
    )


def fitting_length(work: Workload) -> int:
    """The longest buffers, in whole blocks, that the UB holds."""
    one_block = declare(work, work.block_elements)
    if one_block.used_bytes > work.ub_bytes:
        raise no_room(work, one_block, "a tile of one block")
    return one_block.longest_tile(work)


def longest_step(work: Workload, call: CopyCall) -> int:
    """The most elements per step that both the UB and the copy call allow."""
    length = min(fitting_length(work), call.max_burst_bytes // work.widest_bytes)
    return round_down(length, work.block_elements) if call.whole_blocks else length


def tile_cap(work: Workload, layout: Layout, *fields: str) -> int:
    """The largest value that ub_blocks and the fields' types allow."""
    cap = round_down(min(map(layout.limit, fields)), work.block_elements)
    return min(cap, work.ub_blocks * work.block_elements) if work.ub_blocks else cap


def guide_length(work: Workload, multiple: int) -> int:
    """The guides' tile: ub_blocks if it is given, even where that does not fit, rounded down to `multiple`."""
    length = work.ub_blocks * work.block_elements if work.ub_blocks else fitting_length(work)
    if length < multiple:
        raise Refusal(
            Code.NO_PLAN,
            f"The guide rounds its tile down to a multiple of {multiple} elements, so a tile of {length} becomes 0.",
            "Raise ub_blocks or ub, or use recipe best.",
        )
    return round_down(length, multiple)


def cap_too_small(work: Workload, needed_elements: int, what: str) -> Refusal:
    blocks = ceil_div(needed_elements, work.block_elements)
    if work.ub_blocks and work.ub_blocks < blocks:
        return Refusal(
            Code.NO_PLAN,
            f"ub_blocks is {work.ub_blocks:,}, but {what} takes {counted(blocks, 'block')}.",
            f"Raise ub_blocks to {blocks:,} or leave it out, or use scheme strided.",
        )
    return Refusal(
        Code.NO_PLAN,
        f"The tile field's type cannot hold {needed_elements:,}, which {what} takes.",
        "Use a wider type, or scheme strided.",
    )


def usable_cores(work: Workload, unit_elements: int) -> int:
    """How many cores can be given whole units of the output, and at least min_core_bytes."""
    if not work.min_core_bytes:
        return min(work.cores, ceil_div(work.out.size, unit_elements))
    least_units = ceil_div(work.min_core_bytes, unit_elements * work.out.dtype.bytes)
    return max(1, min(work.cores, work.out.size // unit_elements // least_units))


def smallest_tile(shares: Sequence[int], longest: int, unit: int) -> int:
    """The shortest tile that needs no more steps than `longest` for any share. It is whole units if possible."""
    tile = max(ceil_div(share, ceil_div(share, longest)) for share in shares)
    return min(round_up(tile, unit), longest)


def in_tile_units(work: Workload, shares: Sequence[int], tile: int, longest: int) -> int:
    """The tile, or else the shortest multiple of `tile_multiple` that gives the shares the fewest steps."""
    if tile % work.tile_unit == 0:
        return tile
    unit = lcm(work.tile_unit, work.block_elements)
    if longest < unit:
        message = f"tile_multiple asks for a tile of {unit:,} elements, but at most {longest:,} are possible."
        raise Refusal(Code.NO_PLAN, message, "Raise ub or ub_blocks, or use fewer buffers.")
    return smallest_tile(shares, round_down(longest, unit), unit)


def steps_and_tail(share: int, tile: int) -> tuple[int, int]:
    steps = ceil_div(share, tile)
    return steps, share - (steps - 1) * tile


class EqualShares(NamedTuple):
    """All cores take `share` but the last, which takes the rest."""

    share: int
    tile: int
    cores: int
    last_share: int


def equal_shares(work: Workload, share: int, tile: int) -> EqualShares:
    return EqualShares(share, tile, *steps_and_tail(work.out.size, share))


def best_equal_shares(work: Workload, longest: int, largest_share: int) -> EqualShares:
    """Shares and tile in whole blocks, or in multiples of 512 B if that costs the busiest core at most 1% more."""
    size = work.out.size

    def split(unit: int, longest_tile: int) -> EqualShares:
        share = round_up(ceil_div(size, usable_cores(work, work.block_elements)), unit)
        if size <= largest_share < share:
            # One core takes it all, and rounding up would only overflow the field.
            share = size
        shares = [min(share, size), size % share or share]
        return equal_shares(
            work, share, in_tile_units(work, shares, smallest_tile(shares, longest_tile, unit), longest)
        )

    def cost(option: EqualShares) -> int:
        share = min(option.share, size)
        calls = ceil_div(share, option.tile) * len(work.operands)
        return calls * COPY_COST_BYTES + share * sum(operand.dtype.bytes for operand in work.operands)

    in_blocks = split(work.block_elements, longest)
    unit = work.block_elements * ALIGNED_SHARE_BLOCKS
    if longest < unit:
        return in_blocks
    aligned = split(unit, round_down(longest, unit))
    return aligned if 100 * cost(aligned) <= 101 * cost(in_blocks) else in_blocks
