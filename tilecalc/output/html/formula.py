"""The page of a formula's plan."""

from tilecalc.formula.planning.report import FormulaReport
from tilecalc.output.formula import describe
from tilecalc.output.html.marks import Marker
from tilecalc.output.html.page import banner_for, render_page
from tilecalc.output.html.ub import Declared, draw_ub
from tilecalc.output.plan import c


def render_formula_html(report: FormulaReport, command: str, strict: bool) -> str:
    marker, plan = Marker(report.findings), report.plan
    buffers = (Declared(each.name, each.count, each.bytes, []) for each in plan.buffers)
    return render_page(
        "formula.html.j2",
        banner_for(report, strict),
        command,
        report=report,
        plan=plan,
        marker=marker,
        describe=describe,
        ub=draw_ub("Each core", buffers, plan.chip.ub_bytes, marker),
        c_header=report.tiling and c.render_header(report),
    )
