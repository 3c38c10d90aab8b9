"""The tensors of a run: a row for each, and pictures of which core wrote where in the outputs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from tilecalc.output.html.faults import Fault
from tilecalc.output.html.frame import Frame, Grid
from tilecalc.output.html.marks import Mark, Marker
from tilecalc.output.html.panels import Layers, Region
from tilecalc.output.html.pictures import Picture, draw_pictures
from tilecalc.output.html.rects import Rect, joined
from tilecalc.output.html.runs import gaps, united
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.run_report import CoreRuns, OutputWrites, RunReport
from tilecalc.spec.tensors import Tensor

_MOST_DRAWN_OUTPUTS = 8
_MOST_MARKED_FINDINGS = 24


class TensorRow(NamedTuple):
    name: str
    role: str
    tensor: Tensor
    size: int
    marks: list[Mark]


class DrawnOutput(NamedTuple):
    name: str
    pictures: list[Picture]
    # False if the run did not record who wrote where.
    has_writers: bool
    # Accesses before its start, and past its end.
    before: list[Mark]
    after: list[Mark]


class WritesPainter:
    tile: Rect | None = None

    def __init__(self, writes: CoreRuns) -> None:
        self.writes = writes
        self.cores = range(max((core + 1 for _, _, core in writes), default=0))

    def layers(self, frame: Frame, is_close_up: bool) -> Layers:
        rects: dict[int, list[Rect]] = {}
        for start, stop, core in self.writes:
            rects.setdefault(core, []).extend(frame.span(start, stop))
        regions = [Region(core, None, joined(rects[core])) for core in sorted(rects) if rects[core]]
        return Layers("cores", regions, regions)


def tensor_rows(report: RunReport, marker: Marker) -> list[TensorRow]:
    return [
        TensorRow(
            name,
            role,
            tensor,
            prod(tensor.shape),
            [marker.mark(finding, "table", _range_text(finding)) for finding in _findings_in(report, name)],
        )
        for role, tensors in (("input", report.inputs), ("output", report.outputs))
        for name, tensor in named_tensors(report, tensors)
    ]


def draw_outputs(report: RunReport, marker: Marker) -> list[DrawnOutput]:
    """Of very many outputs, those with findings are drawn first. Nothing is drawn if no kernel ran."""
    outputs = [(name, tensor) for name, tensor in named_tensors(report, report.outputs) if prod(tensor.shape)]
    if not report.shares:
        return []
    chosen = sorted(outputs, key=lambda output: not _findings_in(report, output[0]))[:_MOST_DRAWN_OUTPUTS]
    return [_draw(report, name, tensor, marker) for name, tensor in outputs if (name, tensor) in chosen]


def _draw(report: RunReport, name: str, tensor: Tensor, marker: Marker) -> DrawnOutput:
    axes = [length for length in tensor.shape if length > 1]
    grid = Grid(name, tuple(tensor.shape), prod(axes), axes[-1] if len(axes) > 1 else None)
    writes = report.written.get(name, OutputWrites(None))
    faults, before, after = [], [], []
    findings = _findings_in(report, name)[:_MOST_MARKED_FINDINGS]
    # The overlaps are not known by line, so the first such finding has them all.
    first_overlap = next((each for each in findings if each.code is Code.CORE_OVERLAP), None)
    for finding in findings:
        start, stop = finding.elements or (0, 0)
        if finding is first_overlap and writes.overlaps:
            faults.append(Fault(finding, "written by several cores", united(each[:2] for each in writes.overlaps)))
        elif start < stop:
            faults.append(_fault(finding, (start, stop), writes.last or (), grid.size))
        if start < 0:
            before.append(marker.mark(finding, "overrun", f"{_range_text(finding)}, before the start"))
        if stop > grid.size:
            after.append(marker.mark(finding, "overrun", f"{_range_text(finding)}, past the end"))
    pictures = draw_pictures(grid, WritesPainter(writes.last or ()), faults, marker)
    return DrawnOutput(name, pictures, writes.last is not None, before, after)


def _fault(finding: Finding, first_run: tuple[int, int], writes: CoreRuns, size: int) -> Fault:
    """A finding knows only its first run of elements. The writes show every gap."""
    if finding.code is Code.UNCOVERED:
        unwritten = list(gaps([each[:2] for each in writes], size))
        if sum(stop - start for start, stop in unwritten) == finding.count:
            return Fault(finding, "never written", unwritten)
    return Fault(finding, "first seen here", [first_run])


def _findings_in(report: RunReport, name: str) -> list[Finding]:
    return [finding for finding in report.findings if finding.operand == name]


def _range_text(finding: Finding) -> str:
    return f"{finding.operand}" + ("[{}:{}]".format(*finding.elements) if finding.elements else "")


def named_tensors(report: RunReport, tensors: Sequence[Tensor]) -> Iterator[tuple[str, Tensor]]:
    """With the names that findings use: the members of a list are numbered, even if there is only one."""
    used = {*report.written, *(finding.operand for finding in report.findings)}
    totals, seen = Counter(tensor.name for tensor in tensors), Counter[str | None]()
    for tensor in tensors:
        member = f"{tensor.name}[{seen[tensor.name]}]"
        seen[tensor.name] += 1
        yield member if totals[tensor.name] > 1 or member in used else str(tensor.name), tensor
