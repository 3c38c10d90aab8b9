"""The text of `tune`."""

from collections.abc import Iterator, Mapping

from rich.text import Text

from tilecalc.errors import counted
from tilecalc.output.bars import row
from tilecalc.output.estimate_text import estimate_lines
from tilecalc.output.run.text import render_run
from tilecalc.output.terminal import GLUE, labelled, reproduce_line, table_lines
from tilecalc.results.tuning import Candidate, TuneReport
from tilecalc.spec.tensors import Number

# Without --full.
_SHORT_LIST = 5


def render_tuning(report: TuneReport, ascii_only: bool, full: bool) -> Text:
    original = report.original
    if not original.ok:
        ending = "Nothing was tuned. Mend the error first: candidates are compared with this run."
        return Text("\n").join([render_run(original, False, ascii_only, full), labelled("", "", ending, 0)])
    counts = f"{len(report.candidates) + report.repeated:,} of {counted(report.tried, 'candidate')}"
    verdict, style = ("TUNED", "bold green") if report.ok else ("FAILED", "bold red")
    lines = [row(verdict, f"{original.description} on {original.chip.name}", style)]
    lines += [row("" if at else "Assumed", each) for at, each in enumerate(original.assumptions)]
    lines += estimate_lines(original.estimate, with_notes=False, label="Original")[:1]
    lines.append(
        row("Correct", f"{counts}{f'; {report.repeated:,} repeat the tiling of another' * bool(report.repeated)}")
    )
    for at, (reason, times) in enumerate(report.rejected.items()):
        example = _settings_text(report.rejected_examples[reason])
        lines.append(row("" if at else "Rejected", f"{times:,} {reason}, {'such as ' * (times > 1)}{example}"))
    if report.untried:
        lines.append(row("Untried", f"{report.untried:,}: the budget ran out. Raise --budget, or give a longer step."))
    if report.ok:
        shown = report.candidates if full else report.candidates[:_SHORT_LIST]
        header = (*shown[0].set, "est. us", "vs original", "")
        lines += [Text(), *table_lines(header, [_cells(report, each) for each in shown], right_from=0), Text()]
        lines += [labelled("", "", each, 0) for each in _advice(report, shown)]
        lines.append(reproduce_line(report.command(shown[0].set)))
    return Text("\n").join(lines)


def _settings_text(settings: Mapping[str, Number]) -> str:
    return " ".join(f"{name}={value}" for name, value in settings.items())


def _cells(report: TuneReport, candidate: Candidate) -> list[str | Text]:
    assert report.original.estimate
    change = candidate.microseconds / report.original.estimate.microseconds - 1
    mark = "*" * candidate.is_close_to(report.candidates[0].estimate) + "~" * (not candidate.is_exact)
    time = f"{candidate.microseconds:,.{2 if candidate.microseconds < 1000 else 0}f}"
    return [*map(str, candidate.set.values()), time, "the same" if candidate.is_original else f"{change:+.1%}", mark]


def _advice(report: TuneReport, shown: tuple[Candidate, ...]) -> Iterator[str]:
    fastest, original = report.candidates[0], report.original.estimate
    assert original
    error = f"{fastest.estimate.error.median:.0%}"
    close = sum(each.is_close_to(fastest.estimate) for each in report.candidates)
    if close > 1:
        yield f"*{GLUE}{close:,} are within the estimate's error ({error}) of the fastest. Only a device can rank them."
    else:
        yield f"*{GLUE}No other is within the estimate's error ({error}) of the fastest."
    if not all(each.is_exact for each in shown):
        yield f"~{GLUE}Its outputs differ from the original's by rounding."
    if fastest.microseconds >= original.microseconds:
        yield "None is faster than the original."
    elif fastest.is_close_to(original):
        yield "The gain over the original is within the estimate's error, so a device may not show it."
    else:
        yield "The gain over the original is more than the estimate's error. Measure these on a device."
