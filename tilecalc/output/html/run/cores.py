"""What each core of a run moved and wrote."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import prod
from typing import Any, NamedTuple

from tilecalc.output.html.marks import Mark, Marker, glyph
from tilecalc.output.html.run.tensors import named_tensors
from tilecalc.output.html.runs import Runs, common, united
from tilecalc.output.run.text import share_text
from tilecalc.results.findings import Finding
from tilecalc.results.operator_sweep import listed
from tilecalc.results.run_report import CoreRuns, OutputWrites, RunReport

_MOST_LANES = 72
_MOST_TOLD_CORES = 256
_MOST_TOLD_RANGES = 6
_MOST_TOLD_OUTPUTS = 8
_MOST_PINS = 4
_MOST_TOLD_FINDINGS = 12
_MOST_OUTLINED_RANGES = 16

_FindingsByCore = Mapping[int, list[Finding]]


class TrafficLane(NamedTuple):
    core: int
    moved_bytes: int
    tip: str
    marks: list[Mark]
    unmarked_findings: int


def findings_by_core(report: RunReport) -> _FindingsByCore:
    found = defaultdict(list)
    for finding in report.findings:
        for core in finding.all_cores:
            found[core].append(finding)
    return found


def faulty_cores(found: _FindingsByCore) -> set[int]:
    return {core for core, findings in found.items() if any(each.severity != "note" for each in findings)}


def core_lanes(report: RunReport, found: _FindingsByCore, marker: Marker) -> list[TrafficLane]:
    lanes = []
    for core in _shown_cores(report, _MOST_LANES):
        share, findings = report.shares[core], found.get(core, [])
        marks = [marker.mark(each, "cores", f"on core {core}") for each in findings[:_MOST_PINS]]
        tip = f"core {core}: {share_text(share)}"
        lanes.append(TrafficLane(core, share.bytes_in + share.bytes_out, tip, marks, len(findings) - len(marks)))
    return lanes


def core_facts(report: RunReport, found: _FindingsByCore, marker: Marker) -> dict[str, Any]:
    """For cores.js. Element numbers are text, since they may be too large for JavaScript's numbers."""
    cores: dict[int, dict[str, list[Any]]] = {
        core: {
            "lines": [share_text(report.shares[core])],
            "findings": [marker.number_of(each) - 1 for each in found.get(core, [])[:_MOST_TOLD_FINDINGS]],
            "outlines": [],
        }
        for core in _shown_cores(report, _MOST_TOLD_CORES)
    }
    outputs = [each for each in named_tensors(report, report.outputs) if each[0] in report.written]
    for name, tensor in outputs[:_MOST_TOLD_OUTPUTS]:
        writes = report.written[name]
        for core, line in _write_lines(name, prod(tensor.shape), writes):
            if core in cores:
                cores[core]["lines"].append(line)
        for core, runs in _by_core(writes.hidden).items():
            if core in cores:
                cores[core]["outlines"] += ([name, f"{start} {stop}"] for start, stop in runs[:_MOST_OUTLINED_RANGES])
    findings = [
        [marker.id_of(each), each.severity, f"{glyph(each)} {marker.number_of(each)}", each.code]
        for each in report.findings
    ]
    return {"cores": cores, "findings": findings}


def _write_lines(name: str, size: int, writes: OutputWrites) -> Iterator[tuple[int, str]]:
    """Each with the core that it is about."""

    def ranges(runs: Runs) -> str:
        return listed((f"{name}[{start}:{stop}]" for start, stop in runs), _MOST_TOLD_RANGES)

    everything = _by_core(writes.extents or (*(writes.last or ()), *writes.hidden))
    overlaps = united((start, stop) for start, stop, _ in writes.overlaps)
    shared = {core: list(common(runs, overlaps)) for core, runs in everything.items() if not writes.extents}
    for core, runs in everything.items():
        yield core, f"writes in many pieces within {ranges(runs)}" if writes.extents else f"writes {ranges(runs)}"
        outside = [(start, min(stop, 0)) for start, stop in runs if start < 0]
        outside += [(max(start, size), stop) for start, stop in runs if stop > size]
        if outside:
            yield core, f"outside the tensor: {'within ' * bool(writes.extents)}{ranges(outside)}"
        if shared.get(core):
            yield core, f"also written by another core: {ranges(shared[core])}"


def _by_core(runs: CoreRuns) -> dict[int, Runs]:
    grouped = defaultdict(list)
    for start, stop, core in runs:
        grouped[core].append((start, stop))
    return {core: united(each) for core, each in grouped.items()}


def _shown_cores(report: RunReport, most: int) -> list[int]:
    """The first cores, the last, the busiest, and those that findings name first."""
    cores = range(len(report.shares))
    named = [*(each.core for each in report.findings), *(each.core for each in report.outlines[:1])]
    return sorted({*cores[: most - 1], *cores[-1:], *(core for core in named if core is not None and core in cores)})
