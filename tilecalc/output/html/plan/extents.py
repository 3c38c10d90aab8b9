"""How far faults reach, as marks and as words."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from tilecalc.errors import counted
from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.verifier.copies import allowed_end, reach
from tilecalc.model.verifier.extent import MOST_CORES, Extent
from tilecalc.output.html.core_names import named_cores
from tilecalc.output.html.faults import Fault
from tilecalc.output.html.marks import Mark, Marker
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding

_PREDICATES = {
    Code.UNCOVERED: "never written",
    Code.CORE_OVERLAP: "written by several cores",
    Code.RECOMPUTED: "written twice by one core",
    Code.IN_PLACE_OVERLAP: "computed twice in place",
    Code.WRONG_VALUE: "computed from the wrong part of {operand}",
    Code.GM_WRITE_OOB: "written outside the output",
}
_OUT_OF_BOUNDS = (Code.GM_WRITE_OOB, Code.GM_READ_OOB)


def faults_in_output(extents: Mapping[Finding, Extent]) -> list[Fault]:
    return [
        Fault(finding, _PREDICATES[finding.code].format(operand=finding.operand), extent.runs, extent.combs)
        for finding, extent in extents.items()
        if extent.runs or extent.combs
    ]


def faulty_cores(findings: Iterable[Finding], extents: Mapping[Finding, Extent]) -> set[int | None]:
    errors = [finding for finding in findings if finding.severity == "error"]
    return {core for error in errors for core in (extents[error].by_core if error in extents else [error.core])}


def amount_text(finding: Finding, extent: Extent, count: int) -> str:
    """Such as '256 elements'. Empty where there is nothing to count."""
    if not extent.unit:
        return ""
    amount = counted(count, extent.unit)
    if finding.code in _OUT_OF_BOUNDS:
        return f"up to {amount} outside the tensor"
    return amount if extent.is_whole else f"at least {amount}"


def extent_lines(finding: Finding, extent: Extent) -> list[str]:
    """The total, and then a line for the cores that have each count."""
    cores = ("" if extent.has_every_core else "at least ") + counted(len(extent.by_core), "core")
    if is_one_core := extent.has_every_core and len(extent.by_core) == 1:
        cores = f"core {min(extent.by_core)}"
    total = f"In all: {', on '.join(filter(None, (amount_text(finding, extent, extent.count), cores)))}."
    if not extent.is_whole:
        total += " The output is too large to find and mark them all."
    if not extent.has_every_core:
        total += f" Only the first {MOST_CORES} cores are counted one by one."
    by_count: dict[int, list[int]] = {}
    for core, count in extent.by_core.items():
        by_count.setdefault(count, []).append(core)
    lines = [total]
    for count, sharing in () if is_one_core else by_count.items():
        who = named_cores(sharing)
        amount = amount_text(finding, extent, count)
        lines.append(f"{who}: {amount}{' each' * (len(sharing) > 1)}" if amount else who)
    return lines


class Overrun(NamedTuple):
    """Copies that leave a tensor."""

    mark: Mark
    is_before_start: bool


def overruns(schedule: Schedule, marker: Marker) -> Iterator[Overrun]:
    """The output's first. A finding names the first such copy, and these say how far the furthest goes."""
    work = schedule.work
    for index, operand in [(-1, work.out), *enumerate(work.inputs)]:
        spans = [span for _, nest in schedule.nests if (span := reach(schedule, nest.copies[index], nest, operand))]
        edges = [0, operand.size, *(edge for span in spans for edge in span)]
        start, stop, name = min(edges), max(edges), operand.name
        copies = "stores" if operand is work.out else "loads"
        for finding in marker.with_code(*_OUT_OF_BOUNDS, Code.END_PADDING):
            if finding.operand != name:
                continue
            is_padding = finding.code == Code.END_PADDING
            if start < 0 and not is_padding:
                text = f"{copies} reach {name}[{start}], {counted(-start, 'element')} before the start"
                yield Overrun(marker.mark(finding, "tensor", text), True)
            if stop > operand.size and is_padding == (stop <= allowed_end(schedule, operand)):
                text = f"{copies} reach {name}[{stop - 1}], {counted(stop - operand.size, 'element')} past the end"
                yield Overrun(marker.mark(finding, "tensor", text), False)
