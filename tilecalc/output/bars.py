"""The text report's two pictures: the core split and the UB."""

from collections.abc import Sequence
from itertools import accumulate

from rich.text import Text

from tilecalc.output.terminal import GLUE, SEVERITY_STYLES, WIDTH, labelled
from tilecalc.results.movement import Movement
from tilecalc.results.ub_use import Buffers, used_bytes

INDENT = 9
# Four shades and the mark of free room.
BLOCK_SHADES = "█▓▒░·"
ASCII_SHADES = "#=+-."

_CELLS = WIDTH - INDENT - len(" 65,535")
_COLOURS = ("blue", "green", "magenta", "cyan", "yellow")


def row(label: str, text: str, style: str = "bold") -> Text:
    return labelled(label.ljust(INDENT), style, text, INDENT)


def _apportion(weights: Sequence[int], cells: int) -> list[int]:
    """Cells in proportion to the weights, but at least one each while there are enough."""
    least = int(len(weights) <= cells)
    spare, total = cells - least * len(weights), sum(weights) or 1
    edges = [0, *accumulate(weights)]
    return [least + spare * edges[at + 1] // total - spare * edges[at] // total for at in range(len(weights))]


def _look(number: int, is_busy: bool, shades: str) -> tuple[str, str]:
    """The two shades between which a group's cores alternate, and its colour."""
    return shades[2 * (number % 2) :][:2] if is_busy else shades[-1] * 2, _COLOURS[number % len(_COLOURS)]


def _widths(groups: Sequence[tuple[int, int]]) -> list[int]:
    """Each group's cells. Equal shares look equal, so the bar may not fill its room."""
    cells_per_core = _CELLS // sum(cores for cores, _ in groups)
    if not cells_per_core:
        return _apportion([cores for cores, _ in groups], _CELLS)
    largest = max(share for _, share in groups) or 1
    return [cores * max(1, round(cells_per_core * share / largest)) for cores, share in groups]


def core_cells(groups: Sequence[tuple[int, int]], shades: str) -> list[tuple[str, str]]:
    """A stripe per core, or per several if they are many. A group is a number of cores and the share of each."""
    cells: list[tuple[str, str]] = []
    for number, ((cores, share), width) in enumerate(zip(groups, _widths(groups), strict=True)):
        stripes, colour = _look(number, share > 0, shades)
        cells += [(stripes[cell * min(cores, width) // width % 2], colour) for cell in range(width)]
    return cells


def striped_bar(cells: Sequence[tuple[str, str]], cores: int) -> Text:
    return row("Cores", "") + Text.assemble(*cells, f" {cores:,}")


def legend_row(number: int, is_busy: bool, text: str, shades: str) -> Text:
    stripes, colour = _look(number, is_busy, shades)
    return labelled(f"{' ' * INDENT}{stripes[0]} ", colour, text, INDENT + 2)


def ub_bar(buffers: Sequence[Buffers], capacity: int, shades: str) -> Text:
    sizes = [buffer.count * buffer.bytes for buffer in buffers]
    used_cells = min(_CELLS, max(len(sizes), _CELLS * sum(sizes) // capacity))
    bar = row("UB", "")
    for number, width in enumerate(_apportion(sizes, used_cells)):
        bar.append(shades[number % 4] * width, _COLOURS[number % len(_COLOURS)])
    bar.append(shades[-1] * (_CELLS - len(bar) + INDENT), "dim")
    percent = 100 * sum(sizes) // capacity
    if sum(sizes) > capacity:
        bar.append(" >999%" if percent > 999 else f" {max(percent, 101)}%", SEVERITY_STYLES["error"])
    else:
        bar.append(f" {percent or '<1'}%")
    return bar


def ub_legend(buffers: Sequence[Buffers], capacity: int, shades: str) -> Text:
    listed = ", ".join(
        GLUE.join((shades[number % 4], buffer.name, f"{f'{buffer.count}x' * (buffer.count > 1)}{buffer.bytes}"))
        for number, buffer in enumerate(buffers)
    )
    return row("", f"{used_bytes(buffers):,} of {capacity:,} B: {listed}")


def traffic_text(movement: Movement) -> str:
    moved_bytes = movement.bytes_in + movement.bytes_out
    ratio = f", {moved_bytes / movement.least_bytes:.2f}{GLUE}x{GLUE}the{GLUE}minimum" if movement.least_bytes else ""
    return f"{movement.copies_in:,} copies in, {movement.copies_out:,} out; {moved_bytes:,}{GLUE}B{ratio}"
