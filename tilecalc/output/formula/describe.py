"""Plain words for a formula's plan, shared by the terminal and the HTML page."""

from itertools import groupby
from typing import NamedTuple

from tilecalc.errors import counted
from tilecalc.formula.planning.report import FormulaReport


class Cores(NamedTuple):
    """Neighbours that move the same."""

    first: int
    last: int
    copies: int
    moved_bytes: int

    def __str__(self) -> str:
        which = f"core {self.first}" if self.first == self.last else f"cores {self.first}-{self.last}"
        each = " each" * (self.first < self.last)
        return f"{which}: {self.moved_bytes:,} B in {counted(self.copies, 'copy', 'copies')}{each}"


def core_groups(report: FormulaReport) -> list[Cores]:
    runs = groupby(report.traffic.cores, key=lambda each: (each.copies.total(), each.bytes.total()))
    return [Cores((cores := [each.core for each in run])[0], cores[-1], *moved) for moved, run in runs]


def checks_text(report: FormulaReport) -> str:
    if not report.plan.key:
        return "no kernel runs"
    replay = {"passed": "values replayed, not proved", "failed": "replay failed"}.get(report.replay)
    return f"UB use and stored bytes proved; {replay or f'values not replayed ({report.replay_skip_reason})'}"


def tiling_text(report: FormulaReport) -> str:
    plan, values = report.plan, report.plan.values
    if not plan.has_work:
        return "There are no elements."
    rows, columns = int(values.get("tileRows", 1)), values["tileColumns"]
    if plan.tiling.name == "short":
        return f"Short rows; a step has {counted(int(columns), 'row')} of {rows:,}, which Gather transposes."
    if plan.tiling.name == "packed":
        slices = f"{counted(int(columns // values['slice']), 'slice')} of {counted(int(values['slice']), 'element')}"
        return f"Packed; a step has {slices}, and Gather expands the smaller inputs."
    tile = f"{counted(rows, 'row')} of {columns:,}" if "tileRows" in values else counted(int(columns), "element")
    if plan.tiling.name != "passes":
        return f"{'Whole rows' if plan.tiling.name == 'rows' else 'Elementwise'}; a step has {tile}."
    words = [f"{counted(len(plan.tiling.steps), 'pass', 'passes')}; a step has {tile}."]
    words += ["The first pass leaves its loads in the UB."] * bool(values.get("holds"))
    if plan.workspace_bytes:
        words.append(f"{values['parts']} cores share each reduction, through {plan.workspace_bytes:,} B of workspace.")
    return " ".join(words)


def calls_text(report: FormulaReport) -> str:
    calls = ", ".join(f"{count} {name}" for name, count in report.vector_calls.items())
    step = "step of each pass" if report.plan.tiling.steps[1:] else "step"
    return f"{sum(report.vector_calls.values())} calls for the first {step}: {calls}"
