"""A schedule's cores as the text report draws them."""

from collections.abc import Sequence

from rich.text import Text

from tilecalc.errors import counted
from tilecalc.model.kernel.schedule import CoreGroup, Schedule
from tilecalc.output import describe
from tilecalc.output.bars import core_cells, legend_row, row, striped_bar
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.rules.arith import ceil_div

_MARKS = {Code.UNCOVERED: "?", Code.CORE_OVERLAP: "X", Code.GM_WRITE_OOB: "!"}


def _elements(group: CoreGroup) -> int:
    return sum(nest.steps * nest.store.bursts * nest.store.length for nest in group.nests)


def core_bar(schedule: Schedule, findings: Sequence[Finding], shades: str) -> list[Text]:
    """The stripes, and what the marks of faults on them mean."""
    cells = core_cells([(group.cores, ceil_div(_elements(group), group.cores)) for group in schedule.groups], shades)
    busy = [at for at, (shade, _) in enumerate(cells) if shade != shades[-1]] or list(range(len(cells)))
    free = list(range(len(cells)))
    marks = []
    for finding in findings:
        if finding.code in _MARKS and finding.elements:
            wanted = busy[min(max(finding.elements[0] * len(busy) // (schedule.work.out.size or 1), 0), len(busy) - 1)]
            _, cell = min((abs(at - wanted), at) for at in free)
            free.remove(cell)
            cells[cell] = _MARKS[finding.code], "bold reverse red"
            marks.append(f"{_MARKS[finding.code]} {finding.code}")
    bar = striped_bar(cells, sum(group.cores for group in schedule.groups))
    return [bar, row("", "first fault at: " + ", ".join(marks))] if marks else [bar]


def core_legend(schedule: Schedule, shades: str) -> list[Text]:
    """Each group's share and tiles."""
    rows = []
    for number, group in enumerate(schedule.groups):
        steps = describe.steps_text(group, schedule.in_boxes)
        who = f"{'core' if group.cores == 1 else 'cores'} {describe.cores_text(group)} {group.label}".rstrip()
        if group.core_stride is None:
            text = f"{who}: the first runs {steps}; none runs more"
        else:
            share = counted(_elements(group) // group.cores, "element")
            text = f"{who}: {share}{' each' * (group.cores > 1)}, {steps}"
        rows.append(legend_row(number, _elements(group) > 0, text, shades))
    return rows
