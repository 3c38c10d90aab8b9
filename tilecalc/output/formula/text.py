"""The text report of a formula's plan."""

from rich.text import Text

from tilecalc.errors import printable
from tilecalc.formula.planning.report import FormulaReport
from tilecalc.output import bars
from tilecalc.output.bars import row
from tilecalc.output.estimate_text import estimate_lines
from tilecalc.output.formula import describe
from tilecalc.output.terminal import GLUE, SEVERITY_STYLES, finding_lines
from tilecalc.results.findings import fault_codes

_MOST_GROUPS = 3


def render_formula(report: FormulaReport, ascii_only: bool, full: bool) -> Text:
    plan, shades = report.plan, bars.ASCII_SHADES if ascii_only else bars.BLOCK_SHADES
    codes = ", ".join(fault_codes(report.findings))
    headline = f"{report.tensors_text} on {printable(plan.chip.name)}{codes and f': {codes}'}"
    lines = [
        row("OK", headline, "bold green") if report.ok else row("FAILED", headline, SEVERITY_STYLES["error"]),
        row("", describe.checks_text(report)),
    ]
    if plan.has_work and report.movement:
        groups = describe.core_groups(report)
        shown = groups if full else groups[:_MOST_GROUPS]
        cells = bars.core_cells([(each.last - each.first + 1, each.moved_bytes) for each in groups], shades)
        lines += [
            row("Tiling", describe.tiling_text(report)),
            bars.striped_bar(cells, plan.block_dim),
            *(bars.legend_row(at, True, str(each), shades) for at, each in enumerate(shown)),
            *[row("", f"and {len(groups) - len(shown)} more groups; --full lists them")] * (shown != groups),
            bars.ub_bar(plan.buffers, plan.chip.ub_bytes, shades),
            bars.ub_legend(plan.buffers, plan.chip.ub_bytes, shades),
            row("Vector", describe.calls_text(report)),
            row("Movement", bars.traffic_text(report.movement)),
            *estimate_lines(report.estimate, with_notes=False),
        ]
    if report.tiling is not None:
        fields = " ".join(
            f"{name}={value:{'.7g' if isinstance(value, float) else 'd'}}" for name, value in report.tiling.items()
        )
        lines.append(
            row("Struct", f"block{GLUE}dim{GLUE}{report.block_dim}, tiling{GLUE}key{GLUE}{report.tiling_key}; {fields}")
        )
    return Text("\n").join([*lines, *finding_lines(report.findings)])
