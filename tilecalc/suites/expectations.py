"""A case's `expect`, held against its report."""

from collections.abc import Iterator

from tilecalc.errors import InputError
from tilecalc.results.codes import CODES, Code
from tilecalc.results.findings import Finding
from tilecalc.results.report import Report
from tilecalc.suites.config.keys import Expect

_HELP = "If the change is meant, update expect in the config."


def unmet(expect: Expect, report: Report) -> list[Finding]:
    """One finding with every expectation that is not met."""
    misses = [*_figure_misses(expect, report), *_field_misses(expect, report)]
    if absent := expect.findings - {finding.code for finding in report.findings}:
        misses.append(f"Expected {', '.join(code for code in CODES if code in absent)}, which did not occur.")
    return [Finding(Code.EXPECTATION, " ".join(misses), _HELP, count=len(misses))] if misses else []


def _figure_misses(expect: Expect, report: Report) -> Iterator[str]:
    movement, ub = report.movement, report.fullest_ub
    copies = None if movement is None else movement.copies_in + movement.copies_out
    ub_bytes = None if movement is None else ub.used_bytes if ub else 0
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


def _field_misses(expect: Expect, report: Report) -> Iterator[str]:
    if not expect.tiling:
        return
    if report.tiling is None:
        yield "Values are expected, but there is no plan."
        return
    try:
        wanted = report.layout.checked_table(expect.tiling)
    except InputError as error:
        # Not bad input: under scheme auto, the struct may have changed since the expectation was written.
        yield from (str(problem.under("expect")) for problem in error.records)
        return
    for name, value in wanted.items():
        if report.tiling[name] != value:
            yield f"{name} should be {value}, but is {report.tiling[name]}."
