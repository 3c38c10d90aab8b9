"""The page of `run`."""

from tilecalc.output.html.listing import list_source
from tilecalc.output.html.marks import Marker
from tilecalc.output.html.page import banner_for, render_page
from tilecalc.output.html.run.cores import core_facts, core_lanes, faulty_cores, findings_by_core
from tilecalc.output.html.run.pipeline import draw_pipelines
from tilecalc.output.html.run.tensors import draw_outputs, tensor_rows
from tilecalc.output.html.ub import Declared, UbPicture, draw_ub
from tilecalc.output.run.text import tiling_fields
from tilecalc.results.run_report import RunReport
from tilecalc.timing.profile import PIPES


def render_run_html(report: RunReport, command: str = "", strict: bool = False) -> str:
    marker, found = Marker(report.findings), findings_by_core(report)
    line_times = report.estimate.lines if report.estimate else ()
    return render_page(
        "run/page.html.j2",
        banner_for(report, strict),
        command or report.command,
        report=report,
        marker=marker,
        outputs=draw_outputs(report, marker),
        tensor_rows=tensor_rows(report, marker),
        lanes=core_lanes(report, found, marker),
        core_facts=core_facts(report, found, marker),
        faulty_cores=faulty_cores(found),
        ub_pictures=[_ub_picture(report, marker)] if report.buffers else [],
        pipelines=draw_pipelines(report.outlines, line_times),
        pipes=PIPES,
        listing=list_source(marker, line_times),
        tiling_fields=list(tiling_fields(report.tiling or {})),
    )


def _ub_picture(report: RunReport, marker: Marker) -> UbPicture:
    buffers = []
    for buffer in report.buffers:
        named = [
            finding
            for finding in report.findings
            if buffer.line and (buffer.file, buffer.line) in (finding.related, (finding.file, finding.line))
        ]
        marks = [marker.mark(finding, "buffers", buffer.name) for finding in named]
        buffers.append(Declared(buffer.name, buffer.count, buffer.bytes, marks))
    return draw_ub("The core that declares most", buffers, report.chip.ub_bytes, marker)
