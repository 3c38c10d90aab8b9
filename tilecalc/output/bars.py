"""The text report's two pictures: the core split and the UB."""

from collections.abc import Sequence
from itertools import accumulate

from rich.text import Text

from tilecalc.errors import counted
from tilecalc.model.kernel.buffers import UbLayout
from tilecalc.model.kernel.schedule import CoreGroup, Schedule
from tilecalc.output import describe
from tilecalc.output.terminal import GLUE, SEVERITY_STYLES, WIDTH, labelled
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding

INDENT = 9
# Four shades and the mark of free room.
BLOCK_SHADES = "█▓▒░·"
ASCII_SHADES = "#=+-."

_CELLS = WIDTH - INDENT - len(" 65,535")
_COLOURS = ("blue", "green", "magenta", "cyan", "yellow")
_MARKS = {Code.UNCOVERED: "?", Code.CORE_OVERLAP: "X", Code.GM_WRITE_OOB: "!"}


def row(label: str, text: str, style: str = "bold") -> Text:
    return labelled(label.ljust(INDENT), style, text, INDENT)


def _apportion(weights: Sequence[int], cells: int) -> list[int]:
    """Cells in proportion to the weights, but at least one each while there are enough."""
    least = int(len(weights) <= cells)
    spare, total = cells - least * len(weights), sum(weights) or 1
    edges = [0, *accumulate(weights)]
    return [least + spare * edges[at + 1] // total - spare * edges[at] // total for at in range(len(weights))]


def _elements(group: CoreGroup) -> int:
    return sum(nest.steps * nest.store.bursts * nest.store.length for nest in group.nests)


def _look(number: int, group: CoreGroup, shades: str) -> tuple[str, str]:
    """The two shades between which the group's cores alternate, and its colour."""
    return shades[2 * (number % 2) :][:2] if _elements(group) else shades[-1] * 2, _COLOURS[number % len(_COLOURS)]


def _widths(groups: Sequence[CoreGroup]) -> list[int]:
    """Each group's cells. Equal shares look equal, so the bar may not fill its room."""
    cells_per_core = _CELLS // sum(group.cores for group in groups)
    if not cells_per_core:
        return _apportion([group.cores for group in groups], _CELLS)
    shares = [_elements(group) // group.cores for group in groups]
    return [
        group.cores * max(1, round(cells_per_core * share / (max(shares) or 1)))
        for group, share in zip(groups, shares, strict=True)
    ]


def core_bar(schedule: Schedule, findings: Sequence[Finding], shades: str) -> list[Text]:
    """A stripe per core, or per several if they are many, and what the marks of faults on it mean."""
    cells: list[tuple[str, str]] = []
    for number, (group, width) in enumerate(zip(schedule.groups, _widths(schedule.groups), strict=True)):
        stripes, colour = _look(number, group, shades)
        cells += [(stripes[cell * min(group.cores, width) // width % 2], colour) for cell in range(width)]
    busy = [at for at, (shade, _) in enumerate(cells) if shade != shades[-1]] or list(range(len(cells)))
    free = list(range(len(cells)))
    marks = []
    for finding in findings:
        if finding.code in _MARKS and finding.elements:
            wanted = busy[min(max(finding.elements[0] * len(busy) // schedule.work.out.size, 0), len(busy) - 1)]
            _, cell = min((abs(at - wanted), at) for at in free)
            free.remove(cell)
            cells[cell] = _MARKS[finding.code], "bold reverse red"
            marks.append(f"{_MARKS[finding.code]} {finding.code}")
    bar = row("Cores", "") + Text.assemble(*cells, f" {sum(group.cores for group in schedule.groups):,}")
    return [bar, row("", "first fault at: " + ", ".join(marks))] if marks else [bar]


def core_legend(schedule: Schedule, shades: str) -> list[Text]:
    """Each group's share and tiles."""
    rows = []
    for number, group in enumerate(schedule.groups):
        stripes, colour = _look(number, group, shades)
        steps = describe.steps_text(group, schedule.keeps_inputs)
        who = f"{'core' if group.cores == 1 else 'cores'} {describe.cores_text(group)} {group.label}".rstrip()
        if group.core_stride is None:
            text = f"{who}: the first runs {steps}; none runs more"
        else:
            share = counted(_elements(group) // group.cores, "element")
            text = f"{who}: {share}{' each' * (group.cores > 1)}, {steps}"
        rows.append(labelled(f"{' ' * INDENT}{stripes[0]} ", colour, text, INDENT + 2))
    return rows


def ub_bar(ub: UbLayout, capacity: int, shades: str) -> Text:
    sizes = [buffer.count * buffer.bytes for buffer in ub.buffers]
    used_cells = min(_CELLS, max(len(sizes), _CELLS * ub.used_bytes // capacity))
    bar = row("UB", "")
    for number, width in enumerate(_apportion(sizes, used_cells)):
        bar.append(shades[number % 4] * width, _COLOURS[number % len(_COLOURS)])
    bar.append(shades[-1] * (_CELLS - len(bar) + INDENT), "dim")
    percent = 100 * ub.used_bytes // capacity
    if ub.used_bytes > capacity:
        bar.append(" >999%" if percent > 999 else f" {max(percent, 101)}%", SEVERITY_STYLES["error"])
    else:
        bar.append(f" {percent or '<1'}%")
    return bar


def ub_legend(ub: UbLayout, capacity: int, shades: str) -> Text:
    buffers = ", ".join(
        GLUE.join((shades[number % 4], buffer.name, f"{'2x' * (buffer.count == 2)}{buffer.bytes}"))
        for number, buffer in enumerate(ub.buffers)
    )
    return row("", f"{ub.used_bytes:,} of {capacity:,} B: {buffers}")
