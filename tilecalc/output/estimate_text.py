"""The estimate's lines in the text reports."""

from pathlib import PurePath

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from tilecalc.errors import printable
from tilecalc.files import source_line
from tilecalc.output.bars import row
from tilecalc.output.terminal import GLUE, WIDTH
from tilecalc.timing.estimate import Estimate, LineTime, time_text

_WORTH_A_LINE = 1.5
# Without --full, and with it.
_FEW_LINES, _MOST_LINES = 3, 12
_LEAST_SOURCE_CELLS = 20


def _time(microseconds: float) -> str:
    return time_text(microseconds).replace(" ", GLUE)


def limit_text(estimate: Estimate) -> str:
    if estimate.error.kind == "launch":
        return "mostly the launch"
    return f"{estimate.bound}-bound, at {estimate.bandwidth_share:.0%} of the bandwidth"


def range_text(estimate: Estimate) -> str:
    low, high = (_time(float(f"{each:.2g}")) for each in estimate.range_microseconds)
    return f"{low} to {high} is likely: 8 in 10 measured times were that close"


def estimate_lines(estimate: Estimate | None, with_notes: bool, label: str = "Estimate") -> list[Text]:
    """The first line can stand alone."""
    if estimate is None:
        return []
    time = f"{_time(estimate.microseconds)} (median error {estimate.error.median:.0%})"
    return [
        row(label, f"{time}; {limit_text(estimate)}"),
        *(row("", text) for text in other_times(estimate, with_notes)),
    ]


def costliest_lines(estimate: Estimate, full: bool = True) -> list[tuple[LineTime, str]]:
    """Each with its source. The pipe that limits the kernel always has one."""
    shown = [*estimate.lines[: _MOST_LINES if full else _FEW_LINES]]
    limiting = next((each for each in estimate.lines if each.pipe == estimate.bound), None)
    if limiting and limiting not in shown:
        shown.append(limiting)
    return [(each, printable(source_line(each.file, each.line).expandtabs(1).strip())) for each in shown]


def line_time_lines(estimate: Estimate | None, full: bool) -> list[Text]:
    """Where the busiest core's time goes."""
    lines = costliest_lines(estimate, full) if estimate else []
    names = [PurePath(each.file).name for each, _ in lines]
    # Two files with one name need their folders.
    is_clear = len(set(names)) == len({each.file for each, _ in lines})
    cells = [
        (time_text(each.microseconds), each.pipe, f"{printable(name if is_clear else each.file)}:{each.line}")
        for (each, _), name in zip(lines, names, strict=True)
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    texts: list[Text] = []
    for (time, pipe, place), (_, source) in zip(cells, lines, strict=True):
        text = row("" if texts else "Lines", "")
        text.append(f"{time.rjust(widths[0])} {pipe.ljust(widths[1])} {place.ljust(widths[2])} ")
        room = max(WIDTH - text.cell_len, _LEAST_SOURCE_CELLS)
        text.append(source if full or cell_len(source) <= room else f"{set_cell_size(source, room - 3)}...", "dim")
        texts.append(text)
    return texts


def other_times(estimate: Estimate, with_notes: bool) -> list[str]:
    """What else the time may be, and what it would be if something were different."""
    lines = [range_text(estimate)] * estimate.error.is_wide
    if estimate.plan_microseconds and _time(estimate.plan_microseconds) != _time(estimate.microseconds):
        lines.append(f"{_time(estimate.plan_microseconds)} for tilecalc's own plan")
    if estimate.cold_microseconds >= _WORTH_A_LINE * estimate.microseconds:
        lines.append(f"{_time(estimate.cold_microseconds)} if nothing is in the L2 cache")
    if with_notes:
        lines += [f"{_time(note.microseconds)} {note.change} ({note.code})" for note in estimate.notes]
    return lines
