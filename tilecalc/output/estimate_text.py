"""The estimate's lines in the text reports."""

from rich.text import Text

from tilecalc.output.bars import row
from tilecalc.output.terminal import GLUE
from tilecalc.timing.estimate import Estimate, time_text

_WORTH_A_LINE = 1.5


def _time(microseconds: float) -> str:
    return time_text(microseconds).replace(" ", GLUE)


def limit_text(estimate: Estimate) -> str:
    if estimate.launch_microseconds > estimate.microseconds / 2:
        return "mostly the launch"
    return f"{estimate.bound}-bound, at {estimate.bandwidth_share:.0%} of the bandwidth"


def estimate_lines(estimate: Estimate | None, with_notes: bool) -> list[Text]:
    """The first line can stand alone."""
    if estimate is None:
        return []
    time = f"{_time(estimate.microseconds)} (median error {estimate.median_error:.0%})"
    lines = [row("Estimate", f"{time}; {limit_text(estimate)}")]
    if estimate.plan_microseconds and estimate.plan_microseconds != estimate.microseconds:
        lines.append(row("", f"{_time(estimate.plan_microseconds)} for tilecalc's own plan"))
    if estimate.cold_microseconds >= _WORTH_A_LINE * estimate.microseconds:
        lines.append(row("", f"{_time(estimate.cold_microseconds)} if the tensors are not in the L2 cache"))
    if with_notes:
        lines += [row("", f"{_time(note.microseconds)} {note.change} ({note.code})") for note in estimate.notes]
    return lines
