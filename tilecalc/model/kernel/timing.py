"""A schedule's time, in closed form: the steps of a nest are alike, so each takes as long as its slowest part."""

from itertools import accumulate, pairwise
from math import gcd, prod
from typing import NamedTuple

from tilecalc.model.kernel.buffers import UbLayout
from tilecalc.model.kernel.compute import cast_chain, wraps_around
from tilecalc.model.kernel.gather_timing import Gathers
from tilecalc.model.kernel.movement import copies_per_core, count_traffic, reload_period
from tilecalc.model.kernel.schedule import Copy, CoreGroup, Nest, Schedule
from tilecalc.model.kernel.workload import Operand, Workload
from tilecalc.rules.arith import ceil_div
from tilecalc.rules.vector import REPEAT_BYTES
from tilecalc.timing.chip import ChipTiming, VectorRate, timing_of
from tilecalc.timing.estimate import Estimate, estimate_of
from tilecalc.timing.notes import Room
from tilecalc.timing.profile import PIPES, PipeCycles, Profile

# AllocTensor, EnQue, DeQue and FreeTensor.
_CALLS_PER_QUEUE = 4
# Two casts to int16, two shifts that keep the low byte, and a cast back.
_WRAPPING_CALLS = 5


class _CopyCost(NamedTuple):
    cycles: float
    burst_cycles: float
    unaligned_cycles: float
    bytes: float


class _Step(NamedTuple):
    """Averages over one core's steps in a nest."""

    steps: int
    loads: float
    load: _CopyCost
    store: _CopyCost
    vector_calls: float
    # Without the cost of starting each call.
    vector_cycles: float
    # The part of all vector time that goes to expanding inputs, before the result needs its buffer.
    expansion_cycles: float
    reads_scalar: bool


def estimate_schedule(schedule: Schedule, vector_cycles: float = 0) -> Estimate | None:
    """None for a chip with no measurements. `vector_cycles` is the whole time of the op, where that is known."""
    work = schedule.work
    chip = timing_of(work.chip)
    if chip is None:
        return None
    used_bytes = max(group.ub.used_bytes for group in schedule.groups)
    profile = _profile(schedule, chip, vector_cycles / max(work.out.size, 1))
    return estimate_of(profile, chip, Room(work.cores, work.ub_bytes / max(used_bytes, 1)))


def estimate_idle_launch(work: Workload, block_dim: int) -> Estimate | None:
    chip = timing_of(work.chip)
    idle = Profile(block_dim, 0, dict.fromkeys(PIPES, PipeCycles()), copies=0, copied_bytes=0, steps=1)
    return chip and estimate_of(idle, chip, Room(work.cores, 1))


def _profile(schedule: Schedule, chip: ChipTiming, element_cycles: float) -> Profile:
    work = schedule.work
    sizes = [operand.size * operand.dtype.bytes for operand in work.operands]
    moved = count_traffic(schedule).moved_bytes
    # What is read again comes from the cache.
    misses = [
        share * min(size / max(each, 1), 1)
        for share, size, each in zip(chip.miss_shares(sizes), sizes, moved, strict=True)
    ]
    extras = [0.0] * len(sizes)
    for _, nest in schedule.nests:
        store_bytes = nest.store.bursts * nest.store.length * work.out.dtype.bytes
        for index, operand in enumerate(work.operands):
            extra = _unaligned_share(nest, nest.copies[index], operand.dtype.bytes, chip)
            extras[index] += extra * nest.steps * store_bytes / max(moved[-1], store_bytes, 1)
    totals = [each * (1 + extra) for each, extra in zip(moved, extras, strict=True)]
    memory_bytes = sum(total * miss for total, miss in zip(totals, misses, strict=True))
    latency = chip.latency_cycles(max(misses[:-1]))
    busiest = max(
        (_first_core(schedule, group, latency, element_cycles, chip) for group in schedule.groups),
        key=lambda core: core.cycles,
    )
    block_dim = sum(group.cores for group in schedule.groups)
    return busiest._replace(
        block_dim=block_dim,
        cycles=busiest.cycles * ceil_div(block_dim, max(work.cores, work.chip.cores)),
        cache_bytes=sum(totals) - memory_bytes,
        memory_bytes=memory_bytes,
        unaligned_bytes=sum(totals) - sum(moved),
        tensor_bytes=sum(sizes),
        input_bytes=sum(sizes[:-1]),
    )


def _first_core(
    schedule: Schedule, group: CoreGroup, latency: float, element_cycles: float, chip: ChipTiming
) -> Profile:
    """It has the group's longest share."""
    work = schedule.work
    periods = [reload_period(schedule, group, index) for index in range(len(work.inputs))]
    steps = [step for nest in group.nests if (step := _step(schedule, group, nest, periods, element_cycles, chip))]
    cycles = filling = load_busy = vector_busy = store_busy = scalar_busy = 0.0
    for step in steps:
        loading = step.load.cycles + latency
        computing = step.vector_cycles + step.vector_calls * chip.vector_start_cycles
        storing = step.store.cycles + chip.cache_latency_cycles
        queue_cycles = chip.queue_cycles * _CALLS_PER_QUEUE * ((1 if group.ub.packed else step.loads) + 1)
        issuing = queue_cycles + (step.loads + 1) * chip.copy_call_cycles + step.vector_calls * chip.vector_call_cycles
        whole = loading + computing + storing + 3 * chip.handover_cycles
        # How long a buffer is held, from one use to the next.
        copying = max(loading, storing - step.expansion_cycles)
        held = whole if work.in_place else copying + computing + 2 * chip.handover_cycles
        # The scalar unit then waits for each step's loads, and issues the next ones only after the step's other calls.
        waiting = max(loading - step.loads * 2 * chip.queue_cycles, 0) if step.reads_scalar and step.loads >= 0.5 else 0
        period = max(step.load.cycles, computing, step.store.cycles, issuing + waiting, held / work.buffer_num)
        cycles += step.steps * period
        filling = max(filling, whole - period, storing - 2 * chip.queue_cycles if period == issuing else 0)
        load_busy += (step.steps - 1) * min(loading, period) + loading
        store_busy += (step.steps - 1) * min(storing, period) + storing
        vector_busy += step.steps * computing
        scalar_busy += step.steps * issuing
    load, store = (
        _CopyCost(*(sum(step.steps * getattr(step, side)[at] for step in steps) for at in range(4)))
        for side in ("load", "store")
    )
    # The first step waits for Gather's tables, which are made while it loads.
    gathers = Gathers(work, group, periods, chip)
    tables = gathers.table_calls()
    table_cycles = sum(tables) + len(tables) * chip.vector_start_cycles
    table_issuing = len(tables) * chip.vector_call_cycles
    first_loading = steps[0].load.cycles + latency if steps else 0
    lone_cycles = gathers.lone_cycles()
    cycles += filling + max(table_cycles - first_loading, table_issuing) + lone_cycles
    return Profile(
        group.cores,
        cycles,
        {
            "MTE2": PipeCycles(min(load_busy, cycles), *load[:3]),
            "vector": PipeCycles(
                vector_busy + table_cycles + lone_cycles,
                sum(tables) + sum(step.steps * step.vector_cycles for step in steps),
            ),
            "MTE3": PipeCycles(min(store_busy, cycles), *store[:3]),
            "scalar": PipeCycles(scalar_busy + table_issuing),
        },
        copies=sum(step.steps * (step.loads + 1) for step in steps),
        copied_bytes=load.bytes + store.bytes,
        steps=max(sum(step.steps for step in steps), 1),
        overlaps=work.buffer_num > 1,
    )


def _step(
    schedule: Schedule, group: CoreGroup, nest: Nest, periods: list[int], element_cycles: float, chip: ChipTiming
) -> _Step | None:
    work = schedule.work
    calls = {period: copies_per_core(group, nest, 1, period)[0] for period in {1, *periods}}
    if not calls[1]:
        return None
    shares = [calls[period] / calls[1] for period in periods]
    rates = [chip.load_bytes_per_cycle] * len(work.inputs) + [chip.store_bytes_per_cycle]
    *loads, store = (
        _copy_cost(nest, copy, operand.dtype.bytes, rate, chip)
        for copy, operand, rate in zip(nest.copies, work.operands, rates, strict=True)
    )
    load = _CopyCost(*(sum(share * each[at] for share, each in zip(shares, loads, strict=True)) for at in range(4)))
    vector = _vector_calls(work, nest, _two_source_cycles(work, group.ub, chip), chip)
    vector_cycles = max(sum(vector), element_cycles * nest.length)
    expanded = group.ub.expanded_inputs
    if group.ub.table_length:
        expansion_calls, expansion_cycles = Gathers(work, group, periods, chip).in_step(nest, calls[1], shares)
        reads_scalar = False
    else:
        expanding = [each for at in expanded for each in _expansion_calls(work.inputs[at], nest.copies[at], nest, chip)]
        expansion_calls, expansion_cycles = len(expanding), sum(expanding)
        # The strided kernel reads a single element with the scalar unit, for Duplicate.
        reads_scalar = schedule.keeps_inputs and any(prod(nest.copies[at].extents) == 1 for at in expanded)
    return _Step(
        calls[1],
        sum(shares),
        load,
        store,
        len(vector) + expansion_calls,
        vector_cycles + expansion_cycles,
        expansion_cycles + expansion_calls * chip.vector_start_cycles,
        reads_scalar,
    )


def _unaligned_share(nest: Nest, copy: Copy, width: int, chip: ChipTiming) -> float:
    """How much more than its bytes a copy moves, on average over the nest."""
    is_one_run = copy.bursts == 1 or copy.stride == copy.length
    run_bytes = copy.length * width * (copy.bursts if is_one_run else 1)
    if run_bytes <= 0:
        return 0
    unit = min(1 << (run_bytes - 1).bit_length(), chip.alignment_bytes)
    strides = [
        max(stride // term.divisor, 1)
        for term in copy.terms
        for stride, count in zip(term.strides, nest.counts, strict=True)
        if stride and count > 1
    ]
    grain = gcd(unit, width * gcd(*strides, 0 if is_one_run else copy.stride))
    part = 1 if copy.offset_at(()) * width % grain else 1 - grain / unit
    return part * min(chip.unaligned_share, chip.alignment_bytes / run_bytes)


def _copy_cost(nest: Nest, copy: Copy, width: int, bytes_per_cycle: float, chip: ChipTiming) -> _CopyCost:
    moved_bytes = copy.bursts * copy.length * width
    plain = moved_bytes / bytes_per_cycle
    streamed = plain * (1 + _unaligned_share(nest, copy, width, chip))
    cycles = max(streamed, copy.bursts * chip.burst_cycles)
    return _CopyCost(cycles, cycles - streamed if copy.bursts > 1 else 0, streamed - plain, moved_bytes)


def _expansion_calls(operand: Operand, copy: Copy, nest: Nest, chip: ChipTiming) -> list[float]:
    """The cycles of the calls that make a whole tile of a broadcast input: its rows first, then copies that double."""
    tile = nest.store.extents
    times = [extent for extent, own in zip(tile[:-1], copy.extents, strict=False) if own < extent]
    repeats = nest.length * operand.dtype.bytes / REPEAT_BYTES
    if prod(copy.extents) == 1:
        return [repeats]
    first = repeats / prod(times)
    doublings = sum((each - 1).bit_length() for each in times)
    rate = chip.high_level_cycles if copy.extents[-1] < tile[-1] else 1
    return [first * rate, *[(repeats - first) / max(doublings, 1)] * doublings]


def _two_source_cycles(work: Workload, ub: UbLayout, chip: ChipTiming) -> float:
    """Per repeat, on average over a queue's buffers. It depends on where the op's first two sources lie."""
    # In a generated kernel, an input's expansion buffer follows its queue.
    places = {slot.name: at for at, slot in enumerate(ub.load_slots)}
    first, *others = ub.buffers
    buffers = [first, *sorted(others, key=lambda each: places.get(each.name.removesuffix("-expanded"), len(places)))]
    ends = accumulate(each.count * each.bytes for each in buffers)
    starts = {each.name: end - each.count * each.bytes for each, end in zip(buffers, ends, strict=True)}

    def address(index: int, turn: int) -> int:
        slot = ub.load_slots[index]
        if later := [name for name in (f"cast{index}", f"{slot.name}-expanded") if name in starts]:
            return starts[later[0]]
        if ub.packed:
            return turn * ub.buffers[0].bytes + sum(each.bytes for each in ub.load_slots[:index])
        return starts[slot.name] + turn * slot.bytes

    turns = range(work.buffer_num * (len(work.inputs) > 1))
    conflicts = sum(chip.sources_conflict(address(1, turn) - address(0, turn)) for turn in turns)
    return 1 + (chip.two_source_cycles - 1) * conflicts / work.buffer_num


def _vector_calls(work: Workload, nest: Nest, two_source_cycles: float, chip: ChipTiming) -> list[float]:
    """The cycles of each call of a step: the op, and the casts before and after it."""

    def repeats(width: int) -> int:
        return ceil_div(nest.length * width, REPEAT_BYTES)

    compute = work.compute_dtype
    calls: list[float] = []
    if work.op == "cast":
        pairs = [(work.inputs[0].dtype, work.out.dtype)]
    else:
        pairs = [*((operand.dtype, compute) for operand in work.inputs), (compute, work.out.dtype)]
        cycles = chip.vector.get(work.op.capitalize(), VectorRate()).cycles(compute.bytes)
        # A custom op is taken to be a chain of calls like Add.
        binary_calls = [max(cycles, two_source_cycles)] * (len(work.inputs) - 1)
        calls += [each * repeats(compute.bytes) for each in binary_calls or [cycles]]
        if wraps_around(work.op, [operand.dtype for operand in work.operands]):
            calls += [repeats(compute.bytes)] * _WRAPPING_CALLS
    return calls + [
        repeats(max(before.bytes, after.bytes))
        for source, target in pairs
        if source != target
        for before, after in pairwise(cast_chain(source, target, work.chip.arch) or ())
    ]
