"""A case's `expect`, compared with its report."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tilecalc.errors import InputError
from tilecalc.results.codes import CODES, Code
from tilecalc.results.findings import Finding
from tilecalc.results.report import Report
from tilecalc.results.run_report import RunReport
from tilecalc.suites.config.keys import Expect

if TYPE_CHECKING:
    from tilecalc.formula.planning.report import FormulaReport

    AnyReport = Report | FormulaReport | RunReport

_HELP = "If the change is intended, update expect in the config."


def unmet(expect: Expect, report: "AnyReport") -> list[Finding]:
    """One finding with every expectation that is not met."""
    misses = [*_figure_misses(expect, report), *_field_misses(expect, report)]
    if absent := expect.findings - {finding.code for finding in report.findings}:
        misses.append(f"Expected {', '.join(code for code in CODES if code in absent)}, which did not occur.")
    return [Finding(Code.EXPECTATION, " ".join(misses), _HELP, count=len(misses))] if misses else []


def _figure_misses(expect: Expect, report: "AnyReport") -> Iterator[str]:
    movement = report.movement
    copies = None if movement is None else movement.copies_in + movement.copies_out
    ub_bytes = None if movement is None else report.ub_used_bytes
    for key, wanted, actual, sentence in (
        ("max_copies", expect.max_copies, copies, "the plan makes {:,} copies"),
        ("max_ub", expect.max_ub, ub_bytes, "the plan uses {:,} B"),
        ("block_dim", expect.block_dim, report.block_dim, "the plan's is {:,}"),
    ):
        if wanted is None:
            continue
        if actual is None:
            yield f"{key} is {wanted:,}, but no kernel runs."
        elif actual > wanted or (key == "block_dim" and actual != wanted):
            yield f"{key} is {wanted:,}, but {sentence.format(actual)}."


def _field_misses(expect: Expect, report: "AnyReport") -> Iterator[str]:
    if not expect.tiling:
        return
    if report.tiling is None:
        yield "Values are expected, but there is no plan."
        return
    try:
        wanted = expect.tiling if isinstance(report, RunReport) else report.layout.checked_table(expect.tiling)
    except InputError as error:
        # Not bad input: under scheme auto, the struct may have changed since the expectation was written.
        yield from (str(problem.under("expect")) for problem in error.records)
        return
    for name, value in wanted.items():
        actual = report.tiling.get(name, "no field of the struct")
        if (tuple(actual) if isinstance(actual, list) else actual) != value:
            yield f"{name} should be {value}, but is {actual}."
