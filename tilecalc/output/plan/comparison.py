"""The table of `compare`: every scheme and recipe side by side."""

from collections.abc import Sequence
from itertools import product

from rich.text import Text

from tilecalc.output.terminal import WIDTH, labelled, table_lines
from tilecalc.results.codes import Code
from tilecalc.results.findings import fault_codes
from tilecalc.results.report import Report
from tilecalc.timing.estimate import rounded

_HEADER = ("scheme", "recipe", "verdict", "cores", "copies", "bytes", "UB", "cost", "est.")


def render_comparison(reports: Sequence[Report]) -> Text:
    work = reports[0].work
    cheapest = min((m.busiest_cost for r in reports if r.ok and (m := r.movement)), default=None)
    title = f"{work.description} on {work.chip.name}"
    if cheapest is not None:
        title += "; * marks the cheapest correct plan"
    estimate = next((report.estimate for report in reports if report.estimate), None)
    # Figures are exact as far as the table has room for them. The estimate is left out only beside huge ones.
    widths = (len(_HEADER), len(_HEADER) - 1) if estimate else (len(_HEADER) - 1,)
    for columns, exact_below in product(widths, (float("inf"), 10**9, 10**6)):
        rows = [_row(report, cheapest, exact_below)[:columns] for report in reports]
        table = table_lines(_HEADER[:columns], rows, right_from=3)
        if max(map(len, table)) <= WIDTH:
            break
    if estimate and columns == len(_HEADER):
        error = max(report.estimate.error.median for report in reports if report.estimate)
        legend = f"est. is the estimated time in microseconds (median error {error:.0%})."
        table.append(labelled("", "", legend, 0))
    return Text("\n").join([labelled("", "", title, 0), *table, *_remarks(reports)])


def _row(report: Report, cheapest: int | None, exact_below: float) -> list[str | Text]:
    def figure(number: int) -> str:
        return f"{number:,}" if number < exact_below else f"{number:.2e}".replace("e+0", "e").replace("e+", "e")

    if report.tiling is None:
        verdict = Text("no plan" if Code.NO_PLAN in fault_codes(report.findings) else "unsupported", "red")
    elif not report.ok:
        verdict = Text("FAILED", "red")
    else:
        verdict = Text("warned", "yellow") if fault_codes(report.findings) else Text("ok", "green")
    movement, ub = report.movement, report.fullest_ub
    figures: list[str | Text] = ["-"] * 5
    if movement:
        is_cheapest = report.ok and movement.busiest_cost == cheapest
        figures = [
            figure(report.block_dim or 0),
            figure(movement.copies_in + movement.copies_out),
            figure(movement.bytes_in + movement.bytes_out),
            figure(ub.used_bytes if ub else 0),
            Text("*" * is_cheapest + figure(movement.busiest_cost), "bold" * is_cheapest),
        ]
    time = rounded(report.estimate.microseconds) if report.estimate else None
    estimate = "-" if time is None else figure(int(time)) if time.is_integer() else str(time)
    return [report.scheme, report.recipe or "", verdict, *figures, estimate]


def _remarks(reports: Sequence[Report]) -> list[Text]:
    """Why rows are not ok. Rows with the same reason share a remark."""
    recipes_by_reason: dict[str, dict[str, list[str]]] = {}
    for report in reports:
        if codes := fault_codes(report.findings):
            reason = ", ".join(codes) if report.movement else report.findings[0].message
            recipes_by_reason.setdefault(reason, {}).setdefault(report.scheme, []).append(report.recipe or "")
    remarks = []
    for reason, recipes in recipes_by_reason.items():
        who = ", ".join(scheme if len(names) > 1 else f"{scheme} {names[0]}" for scheme, names in recipes.items())
        remark = labelled("", "", f"{who}: {reason}", 2)
        remark.stylize("bold", 0, remark.plain.index(":"))
        remarks.append(remark)
    return remarks
