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
    return [
        row("Estimate", f"{time}; {limit_text(estimate)}"),
        *(row("", text) for text in other_times(estimate, with_notes)),
    ]


def other_times(estimate: Estimate, with_notes: bool) -> list[str]:
    """What the time would be if something were different."""
    lines = []
    if estimate.plan_microseconds and estimate.plan_microseconds != estimate.microseconds:
        lines.append(f"{_time(estimate.plan_microseconds)} for tilecalc's own plan")
    if estimate.cold_microseconds >= _WORTH_A_LINE * estimate.microseconds:
        lines.append(f"{_time(estimate.cold_microseconds)} if the tensors are not in the L2 cache")
    if with_notes:
        lines += [f"{_time(note.microseconds)} {note.change} ({note.code})" for note in estimate.notes]
    return lines
