"""How far each fault reaches: all its output elements, and every core that has it. A finding names only the first."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tilecalc.model.kernel.schedule import CoreGroup, Nest, Schedule
from tilecalc.model.verifier.collector import FindingCollector
from tilecalc.model.verifier.combs import Comb, glued, stored_by
from tilecalc.model.verifier.copies import allowed_end, check_copies, reach
from tilecalc.model.verifier.coverage import Coverage, Span, find_coverage, inside, stored_combs, total_length, union
from tilecalc.model.verifier.memory import check_memory
from tilecalc.model.verifier.pairing import check_pairing
from tilecalc.model.verifier.wrong_values import Elements, runs_of, wrong_elements
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.rules.copies import DATA_COPY_PAD

# Far more than any chip has. Of a larger launch, the first cores are looked at, and those that findings name.
MOST_CORES = 256
# How many elements are checked one by one for wrong values, over all inputs.
_MOST_CHECKED_ELEMENTS = 2**23

_COUNTED_IN_STEPS = (Code.ZERO_COPY, Code.UNALIGNED_COPY, Code.COPY_LIMIT, Code.BUFFER_OVERRUN)
_OF_WHOLE_CORES = (Code.UB_OVERFLOW, Code.BUFFER_LIMIT, Code.ZERO_BUFFER)


@dataclass(slots=True)
class Extent:
    # What the counts count: "element" or "step". Empty if a core either has the fault or has not.
    unit: str
    count: int
    by_core: dict[int, int]
    # The output elements that have the fault: runs in order, and combs for what is too much to list.
    runs: list[Span] = field(default_factory=list)
    combs: list[Comb] = field(default_factory=list)
    # If False, the fault reaches at least this far.
    is_whole: bool = True
    has_every_core: bool = True


def find_extents(schedule: Schedule, findings: Sequence[Finding]) -> dict[Finding, Extent]:
    """For each finding whose fault can lie in many places."""
    search = _Search(schedule, findings)
    finders = {
        Code.UNCOVERED: search.gaps,
        Code.CORE_OVERLAP: search.overlaps,
        Code.RECOMPUTED: search.repeats,
        Code.IN_PLACE_OVERLAP: search.repeats,
        Code.WRONG_VALUE: search.wrong_values,
        Code.GM_READ_OOB: search.overruns,
        Code.GM_WRITE_OOB: search.overruns,
        **dict.fromkeys((*_COUNTED_IN_STEPS, *_OF_WHOLE_CORES), search.faulty_steps),
    }
    # A finding that names no core comes from the struct's fields, not from a step.
    extents = {each: finders[each.code](each) for each in findings if each.code in finders and each.core is not None}
    for extent in extents.values():
        extent.by_core = {core: count for core, count in sorted(extent.by_core.items()) if count}
        extent.has_every_core = search.has_every_core
    return {finding: extent for finding, extent in extents.items() if extent.count}


class _Search:
    def __init__(self, schedule: Schedule, findings: Sequence[Finding]) -> None:
        self.schedule = schedule
        self.findings = findings
        self.size = schedule.work.out.size
        self.has_every_core = sum(group.cores for group in schedule.groups) <= MOST_CORES

    @cached_property
    def cores(self) -> dict[int, CoreGroup]:
        """Each core that is looked at, as its group with that core's steps alone."""
        groups = self.schedule.groups
        wanted = sorted({*range(MOST_CORES), *(each.core for each in self.findings if each.core is not None)})
        return {
            core: replace(group, nests=group.nests_of(core))
            for group in groups
            for core in wanted
            if 0 <= core - group.first_core < group.cores
        }

    @cached_property
    def coverage(self) -> Coverage:
        return find_coverage(self.schedule)

    @cached_property
    def listed_runs(self) -> dict[int, tuple[list[Span], list[Span]]]:
        return {core: self._listed(group.nests) for core, group in self.cores.items()}

    def _listed(self, nests: list[Nest]) -> tuple[list[Span], list[Span]]:
        """What the nests write, and what they write twice. Only for schedules whose runs the proof could list."""
        combs = stored_combs(self.schedule, nests)
        return union(sorted((start, start + comb.run) for comb in combs for start in comb.starts()))

    def gaps(self, finding: Finding) -> Extent:
        if self.coverage.complete:
            return self._listed_gaps(self.coverage.gaps, finding)
        if self.schedule.in_boxes:
            # Each element is in one box, so only the boxes that no core runs and the ends of bursts can be lost.
            unlaunched = glued([stored_by(nest, nest.store.length) for nest in self.schedule.unlaunched])
            last_core = self.schedule.groups[0].cores - 1
            extent = Extent("element", _count(unlaunched), {last_core: _count(unlaunched)}, combs=unlaunched)
            return self._with_rounded_off(extent, [(0, self.size)])
        asked = find_coverage(replace(self.schedule, call=DATA_COPY_PAD))
        if not asked.complete:
            return replace(self._listed_gaps(self.coverage.gaps, finding), is_whole=False)
        # Where two steps ask for an element, one may write what the other rounds off.
        twice, _ = union(sorted([*asked.overlaps, *self._repeated_asks()]))
        edges = [0, *(edge for run in inside(twice, self.size) for edge in run), self.size]
        extent = self._with_rounded_off(
            self._listed_gaps(asked.gaps, finding), list(zip(edges[::2], edges[1::2], strict=True))
        )
        return replace(extent, is_whole=not twice)

    def _repeated_asks(self) -> Iterator[Span]:
        for group in self.schedule.groups:
            asks = glued([stored_by(nest, nest.store.length) for nest in group.nests_of(group.first_core)])
            _, twice = union(sorted((comb.start, comb.stop) for comb in asks))
            yield from _on_each_core(group, twice)

    def _listed_gaps(self, gaps: list[Span], finding: Finding) -> Extent:
        """A gap counts for the first core that stops before it."""
        starts = [start for start, _ in gaps]
        owners = {0: finding.core or 0} if gaps and not starts[0] else {}
        for core, group in self.cores.items():
            for comb in stored_combs(self.schedule, group.nests):
                for at in range(bisect_right(starts, comb.start), bisect_right(starts, comb.stop)):
                    if comb.count_below(starts[at]) > comb.count_below(starts[at] - 1):
                        owners.setdefault(at, core)
        by_core = dict.fromkeys(owners.values(), 0)
        for at, core in owners.items():
            by_core[core] += gaps[at][1] - gaps[at][0]
        return Extent("element", total_length(gaps), by_core, gaps)

    def _with_rounded_off(self, extent: Extent, within: list[Span]) -> Extent:
        """Adds the end of each burst that DataCopy leaves out."""

        def ends(nests: Iterable[Nest]) -> list[Comb]:
            found = []
            for nest in nests:
                moved = self.schedule.moved(nest.store, self.schedule.work.out.dtype.bytes)
                if moved < nest.store.length:
                    comb = stored_by(nest, nest.store.length - moved)
                    comb = comb._replace(start=comb.start + moved)
                    found += [part for span in within for part in comb.between(*span)]
            return found

        by_core = dict(extent.by_core)
        for core, group in self.cores.items():
            by_core[core] = by_core.get(core, 0) + _count(ends(group.nests))
        combs = ends(nest for _, nest in self.schedule.nests)
        return Extent("element", extent.count + _count(combs), by_core, extent.runs, extent.combs + combs)

    def overlaps(self, _finding: Finding) -> Extent:
        overlaps = self.coverage.overlaps
        by_core = {core: _shared_length(own, overlaps) for core, (own, _) in self.listed_runs.items()}
        return Extent("element", total_length(overlaps), by_core, overlaps)

    def repeats(self, _finding: Finding) -> Extent:
        runs: list[Span] = []
        for group, *_first in self.coverage.repeats:
            runs += _on_each_core(group, self._listed(group.nests_of(group.first_core))[1])
        by_core = {core: total_length(twice) for core, (_, twice) in self.listed_runs.items()}
        return Extent("element", total_length(runs), by_core, inside(union(sorted(runs))[0], self.size))

    @cached_property
    def _mispaired(self) -> list[tuple[int, Nest, Finding]]:
        """Each nest of each core where the proof finds a wrong value, once for each such input."""
        found = []
        for core, group in self.cores.items():
            for nest in group.nests:
                collector = FindingCollector()
                check_pairing(replace(self.schedule, groups=[replace(group, nests=[nest])]), collector)
                found += [(core, nest, finding) for finding in collector.findings]
        return found

    def wrong_values(self, finding: Finding) -> Extent:
        index = [operand.name for operand in self.schedule.work.inputs].index(finding.operand or "")
        # Nests get a part of the limit by their size, and short ones enough to be checked whole.
        sizes = [nest.steps * nest.store.bursts * nest.store.length for _, nest, _ in self._mispaired]
        even_part = _MOST_CHECKED_ELEMENTS // 4 // max(len(sizes), 1)
        parts: dict[int, list[Elements]] = {}
        is_whole = self.has_every_core
        total = sum(sizes)
        for (core, nest, first), size in zip(self._mispaired, sizes, strict=True):
            if first.operand == finding.operand and first.elements:
                limit = even_part + _MOST_CHECKED_ELEMENTS * size // total
                elements, saw_every_step = wrong_elements(self.schedule, nest, index, limit)
                parts.setdefault(core, []).extend([elements, np.array(first.elements[:1])])
                is_whole &= saw_every_step
        by_core = {core: runs_of(np.concatenate(each)) for core, each in parts.items()}
        runs, _ = union(sorted(run for own in by_core.values() for run in own))
        counts = {core: total_length(own) for core, own in by_core.items()}
        return Extent("element", total_length(runs), counts, runs, is_whole=is_whole)

    def overruns(self, finding: Finding) -> Extent:
        """Counts the elements from the tensor's edge to the furthest that is reached."""
        work = self.schedule.work
        index = [operand.name for operand in work.operands].index(finding.operand or "")
        operand = work.operands[index]

        def outside(nests: Iterable[Nest]) -> list[Span]:
            spans = [span for nest in nests if (span := reach(self.schedule, nest.copies[index], nest, operand))]
            start, stop = min((low for low, _ in spans), default=0), max((high for _, high in spans), default=0)
            return [(start, 0)] * (start < 0) + [(operand.size, stop)] * (stop > allowed_end(self.schedule, operand))

        by_core = {core: total_length(outside(group.nests)) for core, group in self.cores.items()}
        spans = outside(nest for _, nest in self.schedule.nests)
        stores = glued(stored_combs(self.schedule, (nest for _, nest in self.schedule.nests)))
        # Combs that are not nested overlap themselves, and are taken whole.
        solid = [comb if comb.is_nested else Comb(comb.start, comb.stop - comb.start, ()) for comb in stores]
        combs = [part for comb in solid for span in spans for part in comb.between(*span) if operand is work.out]
        return Extent("element", total_length(spans), by_core, combs=combs)

    @cached_property
    def _own_findings(self) -> dict[int, dict[tuple[Code, str | None], Finding]]:
        found = {}
        for core, group in self.cores.items():
            collector, alone = FindingCollector(), replace(self.schedule, groups=[group])
            check_copies(alone, collector)
            check_memory(alone, collector)
            found[core] = {(each.code, each.operand): each for each in collector.findings}
        return found

    def faulty_steps(self, finding: Finding) -> Extent:
        key = finding.code, finding.operand
        own = {core: findings[key] for core, findings in self._own_findings.items() if key in findings}
        if finding.code in _OF_WHOLE_CORES:
            return Extent("", len(own), dict.fromkeys(own, 1))
        return Extent("step", finding.count or 0, {core: each.count or 0 for core, each in own.items()})


def _count(combs: Iterable[Comb]) -> int:
    return sum(comb.teeth * comb.run for comb in combs)


def _on_each_core(group: CoreGroup, runs: list[Span]) -> Iterator[Span]:
    """The first core's runs, as each core of a group has them whose cores all take the same steps."""
    stride = group.core_stride or 0
    for start, stop in runs:
        for at in range(group.cores):
            yield start + at * stride, stop + at * stride


def _shared_length(runs: list[Span], others: list[Span]) -> int:
    """How many elements lie in both. Each list is in order, without overlaps."""
    length = 0
    for start, stop in runs:
        first, last = max(bisect_left(others, (start,)) - 1, 0), bisect_left(others, (stop,))
        length += sum(max(min(stop, high) - max(start, low), 0) for low, high in others[first:last])
    return length
