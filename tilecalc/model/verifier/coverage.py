"""Proof that every output element is written, and by one core only."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import itemgetter

from tilecalc.errors import counted
from tilecalc.model.kernel.schedule import CoreGroup, Nest, Schedule
from tilecalc.model.verifier.collector import FindingCollector, element_range
from tilecalc.model.verifier.combs import Comb, glued, stored_by
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.rules.arith import ceil_div, largest

Span = tuple[int, int]

# Enough for three runs on each of 65,535 cores. Only copies that are rounded down make more.
_MAX_RUNS = 200_000


@dataclass(slots=True)
class Coverage:
    """Runs of output elements, as (start, stop), in order."""

    gaps: list[Span] = field(default_factory=list)
    # Written by several cores.
    overlaps: list[Span] = field(default_factory=list)
    # For each group whose cores write elements twice: the first core's first such run, and the group's total.
    repeats: list[tuple[CoreGroup, Span, int]] = field(default_factory=list)
    # If False, at most the first gap is known.
    complete: bool = True


def find_coverage(schedule: Schedule) -> Coverage:
    size = schedule.work.out.size
    combs = glued(stored_combs(schedule, (nest for _, nest in schedule.nests)))
    if not any(comb.loops for comb in combs):
        written, twice = union(sorted((comb.start, comb.start + comb.run) for comb in combs))
        if not twice:
            return Coverage(_complement(written, size))
    return _core_by_core(schedule) or Coverage(_first_gap(combs, size), complete=False)


def stored_combs(schedule: Schedule, nests: Iterable[Nest]) -> list[Comb]:
    width = schedule.work.out.dtype.bytes
    return [stored_by(nest, moved) for nest in nests if (moved := schedule.moved(nest.store, width))]


def _core_by_core(schedule: Schedule) -> Coverage | None:
    """List each core's runs. None if they are too many, or the cores do not all take the same steps."""
    size = schedule.work.out.size
    coverage = Coverage()
    runs: list[Span] = []
    for group in schedule.groups:
        stride = group.core_stride
        combs = stored_combs(schedule, group.nests_of(group.first_core)) if group.nests else []
        if stride is None or len(runs) + group.cores * sum(comb.teeth for comb in combs) > _MAX_RUNS:
            return None
        own, twice = union(sorted((start, start + comb.run) for comb in combs for start in comb.starts()))
        if twice:
            coverage.repeats.append((group, twice[0], group.cores * total_length(twice)))
        # Core by core, which is nearly sorted.
        for shift in (core * stride for core in range(group.cores)):
            runs += [(start + shift, stop + shift) for start, stop in own]
    # A core's own runs are disjoint by now, so whatever is met twice belongs to two cores.
    written, twice = union(sorted(runs))
    coverage.gaps = _complement(written, size)
    coverage.overlaps = inside(twice, size)
    return coverage


def _first_gap(combs: list[Comb], size: int) -> list[Span]:
    """If fewer elements are stored than the output has, bisect for one that is not."""

    def stored_below(edge: int) -> int:
        return sum(comb.count_below(edge) - comb.count_below(0) for comb in combs)

    if not all(comb.is_nested for comb in combs) or stored_below(size) >= size:
        return []
    start = largest(lambda edge: stored_below(edge) >= edge, size)
    return [(start, start + largest(lambda run: stored_below(start + run) == stored_below(start), size - start))]


def union(ordered: list[Span]) -> tuple[list[Span], list[Span]]:
    """What lies in at least one span, and what lies in at least two."""
    once: list[Span] = []
    twice: list[Span] = []
    for span in ordered:
        start, stop = span
        if not once or start > once[-1][1]:
            once.append(span)
            continue
        if start < once[-1][1]:
            _extend(twice, start, min(stop, once[-1][1]))
        _extend(once, start, stop)
    return once, twice


def _extend(spans: list[Span], start: int, stop: int) -> None:
    if not spans or start > spans[-1][1]:
        spans.append((start, stop))
    elif stop > spans[-1][1]:
        spans[-1] = spans[-1][0], stop


def inside(spans: Iterable[Span], size: int) -> list[Span]:
    # There may be 200,000, and min and max would take most of the time.
    return [
        (start if start > 0 else 0, stop if stop < size else size)
        for start, stop in spans
        if start < stop and start < size and stop > 0 and size
    ]


def _complement(written: list[Span], size: int) -> list[Span]:
    return inside(zip([0, *map(itemgetter(1), written)], [*map(itemgetter(0), written), size], strict=True), size)


def total_length(spans: list[Span]) -> int:
    return sum([stop - start for start, stop in spans])


def check_coverage(schedule: Schedule, collector: FindingCollector) -> None:
    out = schedule.work.out
    coverage = find_coverage(schedule)
    if not coverage.complete:
        collector.undecided.append("which cores write which elements")
    if coverage.gaps:
        gap = coverage.gaps[0]
        count = total_length(coverage.gaps) if coverage.complete else None
        in_all = f", {counted(count, 'element')} in all" if count and len(coverage.gaps) > 1 else ""
        before = min(_writers(schedule, gap[0] - 1), default=None) if gap[0] else None
        collector.add(
            Finding(
                Code.UNCOVERED,
                f"No core writes {element_range(out, *gap)}{in_all}."
                + (f" Core {before[0]} stops before it." if before else ""),
                f"The cores together must cover all {counted(out.size, 'element')}, and each core's steps must "
                "cover its whole share.",
                before[0] if before else 0,
                before[1] if before else None,
                out.name,
                gap,
                count,
            )
        )
    if coverage.overlaps:
        overlap, count = coverage.overlaps[0], total_length(coverage.overlaps)
        first, *others = sorted(_writers(schedule, overlap[0]))
        second = next(core for core, _ in others if core != first[0])
        in_all = f", {counted(count, 'element')} in all" if len(coverage.overlaps) > 1 else ""
        collector.add(
            Finding(
                Code.CORE_OVERLAP,
                f"Core {first[0]} overlaps core {second}: {element_range(out, *overlap)} is written twice{in_all}.",
                "A core's steps must end where the next core's share begins.",
                *first,
                out.name,
                overlap,
                count,
            )
        )
    for group, run, count in coverage.repeats:
        own_steps = [step for core, step in _writers(schedule, run[0]) if core == group.first_core]
        code, message = Code.RECOMPUTED, f"A core writes {element_range(out, *run)} twice."
        way_out = "This is harmless unless the output tensor is also an input."
        if source := schedule.work.overwritten_input:
            code, way_out = Code.IN_PLACE_OVERLAP, "No step may cover an element of an earlier one."
            message += f" The output is also {source.name}, so the second step may read the first one's result."
        collector.add(
            Finding(code, message, way_out, group.first_core, max(own_steps, default=None), out.name, run, count)
        )


def _writers(schedule: Schedule, element: int) -> Iterator[tuple[int, int]]:
    """Cores and steps that write an element: all of them, or the first three of each nest."""
    for group, nest in schedule.nests:
        store = nest.store
        moved = schedule.moved(store, schedule.work.out.dtype.bytes)
        loops = [*zip(store.terms[0].strides, nest.counts, nest.serial.strides, strict=True)]
        loops.append((store.stride, store.bursts, 0))
        # Flat schedules overlap along the core loop, which comes first; any other is nested by stride.
        if stored_by(nest, moved or 1).is_nested:
            loops.sort(reverse=True)
        serials = _serials_reaching(element - store.terms[0].base, moved, loops, nest.serial.base)
        for _, serial in zip(range(3 if moved else 0), serials, strict=False):
            yield group.place(serial)


def _serials_reaching(distance: int, run: int, loops: list[tuple[int, int, int]], serial: int) -> Iterator[int]:
    if not loops:
        if 0 <= distance < run:
            yield serial
        return
    (stride, count, serial_stride), *inner = loops
    reach = run - 1 + sum(each * (number - 1) for each, number, _ in inner)
    low, high = (ceil_div(distance - reach, stride), distance // stride) if stride else (0, 2)
    for index in range(max(low, 0), min(high, count - 1) + 1):
        yield from _serials_reaching(distance - index * stride, run, inner, serial + index * serial_stride)
