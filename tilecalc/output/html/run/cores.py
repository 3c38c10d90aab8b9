"""What each core of a run moved and wrote."""

from typing import NamedTuple

from tilecalc.output.html.marks import Mark, Marker
from tilecalc.output.run.text import share_text
from tilecalc.results.run_report import RunReport

_MOST_LANES = 72
_MOST_TOLD_CORES = 256
_MOST_TOLD_RANGES = 6
_MOST_TOLD_OUTPUTS = 8


class TrafficLane(NamedTuple):
    core: int
    moved_bytes: int
    tip: str
    marks: list[Mark]


def core_lanes(report: RunReport, marker: Marker) -> list[TrafficLane]:
    lanes = []
    for core in _shown_cores(report, _MOST_LANES):
        share = report.shares[core]
        marks = [marker.mark(each, "cores", f"first on core {core}") for each in report.findings if each.core == core]
        lanes.append(TrafficLane(core, share.bytes_in + share.bytes_out, f"core {core}: {share_text(share)}", marks))
    return lanes


def core_facts(report: RunReport) -> dict[int, list[str]]:
    """The lines that are shown when a core is picked."""
    facts = {core: [share_text(report.shares[core])] for core in _shown_cores(report, _MOST_TOLD_CORES)}
    for name, writes in list(report.written.items())[:_MOST_TOLD_OUTPUTS]:
        ranges: dict[int, list[str]] = {}
        for start, stop, core in writes.last or ():
            ranges.setdefault(core, []).append(f"{name}[{start}:{stop}]")
        for core in facts.keys() & ranges.keys():
            more = len(ranges[core]) - _MOST_TOLD_RANGES
            facts[core].append(
                f"writes {', '.join(ranges[core][:_MOST_TOLD_RANGES])}" + (f" and {more:,} more" if more > 0 else "")
            )
    return facts


def _shown_cores(report: RunReport, most: int) -> list[int]:
    """The first cores, the last, and those that findings name."""
    cores = range(len(report.shares))
    named = (finding.core for finding in report.findings if finding.core is not None and finding.core in cores)
    return sorted({*cores[: most - 1], *cores[-1:], *named})
