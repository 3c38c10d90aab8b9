"""The page of `plan` and `verify`."""

from typing import Any

from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.verifier.extent import find_extents
from tilecalc.output import describe
from tilecalc.output.html.marks import Marker
from tilecalc.output.html.page import banner_for, render_page
from tilecalc.output.html.pictures import draw_pictures
from tilecalc.output.html.plan.extents import extent_lines, faults_in_output, faulty_cores, overruns
from tilecalc.output.html.plan.lanes import lane_groups
from tilecalc.output.html.plan.regions import SchedulePainter, output_grid
from tilecalc.output.html.plan.script_data import script_data
from tilecalc.output.html.plan.tables import operand_rows, struct_rows, tiling_flags, ub_pictures
from tilecalc.output.plan import c
from tilecalc.results.movement import COPY_COST_BYTES
from tilecalc.results.report import Report


def render_plan_html(report: Report, command: str = "", strict: bool = False) -> str:
    marker = Marker(report.findings)
    parts: dict[str, Any] = _drawn(report.schedule, marker) if report.schedule else {"extent_lines": {}}
    if report.tiling is not None:
        parts |= {
            "struct_rows": struct_rows(report.layout, report.tiling),
            "tiling_flags": tiling_flags(report),
            "c_header": c.render_header(report),
        }
    return render_page(
        "plan/page.html.j2",
        banner_for(report, strict),
        command,
        report=report,
        work=report.work,
        marker=marker,
        operand_rows=operand_rows(report.work, report.schedule),
        describe=describe,
        copy_cost_bytes=COPY_COST_BYTES,
        **parts,
    )


def _drawn(schedule: Schedule, marker: Marker) -> dict[str, Any]:
    extents = find_extents(schedule, marker.findings)
    grid = output_grid(schedule.work)
    return {
        "pictures": draw_pictures(grid, SchedulePainter(schedule), faults_in_output(extents), marker),
        "overruns": list(overruns(schedule, marker)),
        "extent_lines": {finding: extent_lines(finding, extent) for finding, extent in extents.items()},
        "lane_groups": lane_groups(schedule, extents, marker),
        "faulty_cores": faulty_cores(marker.findings, extents),
        "ub_pictures": ub_pictures(schedule, marker),
        "script_data": script_data(schedule),
    }
