"""What is legal but wasteful: idle cores, small copies and unaligned addresses."""

from operator import add

from tilecalc.model.kernel.movement import copies_per_core
from tilecalc.model.kernel.schedule import CoreGroup, Nest, Schedule
from tilecalc.model.verifier.collector import FindingCollector
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.rules.copies import SMALL_COPY_BYTES, SMALL_COPY_STEPS

_ALIGNMENT_MATTERS_FROM_BYTES = 2**20


def check_efficiency(schedule: Schedule, collector: FindingCollector) -> None:
    width = schedule.work.out.dtype.bytes
    for group in schedule.groups:
        stores = [(nest, nest.store.bursts * schedule.moved(nest.store, width) * width) for nest in group.nests]
        storing = [nest for nest, stored_bytes in stores if stored_bytes]
        if not storing or len(storing) < len(stores):
            _check_idle_cores(group, storing, collector)
        small = [(nest, stored_bytes) for nest, stored_bytes in stores if 0 < stored_bytes < SMALL_COPY_BYTES]
        if small and group.steps_per_core >= SMALL_COPY_STEPS:
            _check_small_copies(group, small, collector)
        for nest, stored_bytes in stores:
            if stored_bytes:
                _check_alignment(schedule, group, nest, collector)


def _steps_per_core(group: CoreGroup, nests: list[Nest]) -> list[int]:
    """Each core's steps in these nests; only the first core's where all do the same."""
    steps = [0] * (group.cores if group.core_stride is None else 1)
    for nest in nests:
        steps = list(map(add, steps, copies_per_core(group, nest, len(steps))))
    return steps


def _check_idle_cores(group: CoreGroup, storing: list[Nest], collector: FindingCollector) -> None:
    steps = _steps_per_core(group, storing)
    if 0 in steps:
        first = group.first_core + steps.index(0)
        last = group.first_core + group.cores - 1
        who = f"Core {first} writes" if any(steps) or first == last else f"Cores {first} to {last} write"
        way_out = (
            "Launch only the cores that have work. Round the share (the elements per core) first, and then compute "
            "the block dim."
        )
        count = steps.count(0) * group.cores // len(steps)
        collector.add(Finding(Code.IDLE_CORE, f"{who} nothing.", way_out, first, count=count))


def _check_small_copies(group: CoreGroup, small: list[tuple[Nest, int]], collector: FindingCollector) -> None:
    for core, count in enumerate(_steps_per_core(group, [nest for nest, _ in small]), group.first_core):
        if count >= SMALL_COPY_STEPS:
            message = f"A core runs {count:,} steps that each store at most {max(size for _, size in small):,} B."
            way_out = (
                "Most of the time of such a copy is its start-up delay. `tilecalc compare` shows whether another "
                "scheme has longer ones."
            )
            collector.add(Finding(Code.SMALL_COPY, message, way_out, core, operand="out"))
            return


def _check_alignment(schedule: Schedule, group: CoreGroup, nest: Nest, collector: FindingCollector) -> None:
    out, chip = schedule.work.out, schedule.work.chip
    alignment = chip.arch.gm_alignment_bytes
    if not alignment or out.size * out.dtype.bytes < _ALIGNMENT_MATTERS_FROM_BYTES:
        return
    # If the first step is aligned, the earliest that is not is one step along some loop.
    offset = nest.store.terms[0]
    steps = [
        (0, 0),
        *reversed([(s, t) for s, t, n in zip(nest.serial.strides, offset.strides, nest.counts, strict=True) if n > 1]),
    ]
    for serial_stride, stride in steps:
        if (start_bytes := (offset.base + stride) * out.dtype.bytes) % alignment:
            collector.add(
                Finding(
                    Code.UNALIGNED_GM,
                    f"A step starts at byte {start_bytes:,}, but {chip.name} prefers multiples of {alignment} B.",
                    "This may lower the bandwidth.",
                    *group.place(nest.serial.base + serial_stride),
                    out.name,
                )
            )
            return
