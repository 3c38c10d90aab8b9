"""Marks that tie a place in a picture to a finding, and the output elements that findings are about."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tilecalc.errors import counted
from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.verifier.copies import allowed_end
from tilecalc.model.verifier.coverage import Span, find_coverage
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding

# So that colour is not the only cue.
_GLYPHS = {Code.UNCOVERED: "?", Code.CORE_OVERLAP: "×", Code.WRONG_VALUE: "≠", Code.RECOMPUTED: "="}
_SEVERITY_GLYPHS = {"error": "!", "warning": "△", "note": "i"}
_MOST_MARKED_RUNS = 200


def glyph(finding: Finding) -> str:
    return _GLYPHS.get(finding.code, _SEVERITY_GLYPHS[finding.severity])


class Mark(NamedTuple):
    finding: Finding
    number: int
    tip: str
    # The id that the finding links back to. Only its first mark in a picture has one.
    anchor: str | None


class Marker:
    """Numbers the findings from 1, and keeps the links back to where each is marked."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        self.findings = findings
        self._numbers = {finding: number for number, finding in enumerate(findings, 1)}
        self.links: dict[int, dict[str, str]] = defaultdict(dict)

    def with_code(self, *codes: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.code in codes]

    def mark(self, finding: Finding, picture: str, text: str) -> Mark:
        number = self._numbers[finding]
        links, anchor = self.links[number], None
        if picture not in links:
            links[picture] = anchor = f"mark-{number}-{len(links)}"
        return Mark(finding, number, f"{finding.code}: {text}", anchor)


class Fault(NamedTuple):
    """Runs of output elements, in order, of which the same is true."""

    finding: Finding
    runs: list[Span]
    predicate: str
    # Empty if the runs are all that there are.
    caveat: str = ""

    def marked_runs(self, start: int, stop: int) -> tuple[list[Span], str]:
        """An even choice of the runs that reach into start..stop, and a sentence on those left unmarked."""
        runs = [run for run in self.runs if run[0] < stop and start < run[1]]
        if len(runs) <= _MOST_MARKED_RUNS:
            return runs, self.caveat
        chosen = [runs[at * (len(runs) - 1) // (_MOST_MARKED_RUNS - 1)] for at in range(_MOST_MARKED_RUNS)]
        return chosen, f"Of {len(runs):,} {self.finding.code} runs, {len(chosen)} are marked, the first and last too."


def faults_in_output(schedule: Schedule, marker: Marker) -> list[Fault]:
    faults = []
    if marker.with_code(Code.UNCOVERED, Code.CORE_OVERLAP):
        coverage = find_coverage(schedule)
        caveat = "" if coverage.complete else "Only the first gap is marked; there may be more."
        faults += [Fault(each, coverage.gaps, "is never written", caveat) for each in marker.with_code(Code.UNCOVERED)]
        faults += [
            Fault(each, coverage.overlaps, "is written by several cores")
            for each in marker.with_code(Code.CORE_OVERLAP)
        ]
    for finding in marker.with_code(Code.WRONG_VALUE, Code.RECOMPUTED):
        if finding.code == Code.RECOMPUTED:
            texts = f"is written twice by core {finding.core}", "Only the first run that is written twice is marked."
        else:
            texts = f"does not get the right {finding.operand}", "Only the first wrong value is marked."
        if finding.elements:
            faults.append(Fault(finding, [finding.elements], *texts))
    return faults


class Overrun(NamedTuple):
    """Copies that leave a tensor."""

    mark: Mark
    is_before_start: bool


def overruns(schedule: Schedule, marker: Marker) -> Iterator[Overrun]:
    """The output's first. A finding names the first such copy, and these say how far the furthest goes."""
    work = schedule.work
    for index, operand in [(-1, work.out), *enumerate(work.inputs)]:
        starts, stops = [0], [operand.size]
        for _, nest in schedule.nests:
            copy = nest.copies[index]
            if moved := schedule.moved(copy, operand.dtype.bytes):
                starts.append(copy.offset_at([0] * len(nest.counts)))
                stops.append(copy.offset_at(nest.last_indices) + (copy.bursts - 1) * copy.stride + moved)
        start, stop, name = min(starts), max(stops), operand.name
        copies = "stores" if operand is work.out else "loads"
        for finding in marker.with_code(Code.GM_WRITE_OOB, Code.GM_READ_OOB, Code.END_PADDING):
            if finding.operand != name:
                continue
            is_padding = finding.code == Code.END_PADDING
            if start < 0 and not is_padding:
                text = f"{copies} reach {name}[{start}], {counted(-start, 'element')} before the start"
                yield Overrun(marker.mark(finding, "tensor", text), True)
            if stop > operand.size and is_padding == (stop <= allowed_end(schedule, operand)):
                text = f"{copies} reach {name}[{stop - 1}], {counted(stop - operand.size, 'element')} past the end"
                yield Overrun(marker.mark(finding, "tensor", text), False)
