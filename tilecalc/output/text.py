"""The text report: one screen of 80 columns, whatever the number of cores."""

from collections.abc import Sequence
from itertools import accumulate

from rich.text import Text

from tilecalc.errors import counted
from tilecalc.kernel.buffers import UbLayout
from tilecalc.kernel.movement import Movement
from tilecalc.kernel.schedule import Schedule
from tilecalc.output import describe
from tilecalc.output.terminal import GLUE, SEVERITY_STYLES, WIDTH, finding_lines, labelled, table_lines
from tilecalc.report import Report, details
from tilecalc.spec.tilings import Value

_INDENT = 9
_BAR_CELLS = WIDTH - _INDENT - 7
_COLOURS = ("blue", "green", "magenta", "cyan", "yellow")
_MARKS = {"uncovered": "?", "core-overlap": "X", "gm-write-oob": "!"}
_VECTOR_ROWS = 2


def render_text(report: Report, guide: Report | None, ascii_only: bool = False) -> Text:
    facts = details(report)
    shades = "#=+-." if ascii_only else "█▓▒░·"
    lines = _verdict(report)
    if facts.schedule and facts.movement and facts.fullest_ub:
        lines += _cores(report, facts.schedule, shades)
        lines += _ub(facts.fullest_ub, facts.work.ub_bytes, shades)
        lines += _vector(report)
        lines += _movement(facts.movement, guide)
    if report.tiling is not None:
        fields = _fields_text(report.tiling)
        lines.append(_row("Struct", f"block{GLUE}dim{GLUE}{report.block_dim}; {fields}"))
    return Text("\n").join([*lines, *finding_lines(report.findings)])


def _row(label: str, text: str) -> Text:
    return labelled(label.ljust(_INDENT), "bold", text, _INDENT)


def _verdict(report: Report) -> list[Text]:
    work = details(report).work
    warned = any(finding.severity == "warning" for finding in report.findings)
    style = SEVERITY_STYLES["error"] if not report.ok else SEVERITY_STYLES["warning"] if warned else "bold green"
    codes = ", ".join(dict.fromkeys(finding.code for finding in report.findings if finding.severity != "note"))
    headline = f"{describe.operator_text(work)} on {work.chip.name}" + (f": {codes}" if codes else "")
    return [
        labelled(("OK" if report.ok else "FAILED").ljust(_INDENT), style, headline, _INDENT),
        _row("", f"{describe.source_text(report)}: {describe.judges_text(report)}"),
    ]


def _apportion(weights: Sequence[int], cells: int) -> list[int]:
    """Cells in proportion to the weights, but at least one each while there are enough."""
    least = int(len(weights) <= cells)
    spare, total = cells - least * len(weights), sum(weights) or 1
    edges = [0, *accumulate(weights)]
    return [least + spare * edges[at + 1] // total - spare * edges[at] // total for at in range(len(weights))]


def _cores(report: Report, schedule: Schedule, shades: str) -> list[Text]:
    groups = schedule.groups
    loads = [sum(nest.steps * nest.store.bursts * nest.store.length for nest in group.nests) for group in groups]
    cells: list[tuple[str, str]] = []
    rows = []
    for number, (group, load, width) in enumerate(zip(groups, loads, _apportion(loads, _BAR_CELLS), strict=True)):
        # Neighbouring cores alternate between two shades; past one core per cell, a stripe stands for several.
        stripes = shades[2 * (number % 2) :][:2] if load else shades[-1] * 2
        colour = _COLOURS[number % len(_COLOURS)]
        cells += [(stripes[cell * min(group.cores, width) // width % 2], colour) for cell in range(width)]
        steps = describe.steps_text(group, schedule.keeps_inputs)
        who = f"{'core' if group.cores == 1 else 'cores'} {describe.cores_text(group)} {group.label}".rstrip()
        if group.core_stride is None:
            text = f"{who}: up to {counted(group.steps_per_core, 'step')} each; the first has {steps}"
        else:
            text = f"{who}: {counted(load // group.cores, 'element')}{' each' * (group.cores > 1)}, {steps}"
        rows.append(labelled(f"{' ' * _INDENT}{stripes[0]} ", colour, text, _INDENT + 2))
    marks = []
    for finding in report.findings:
        if finding.code in _MARKS and finding.elements and cells:
            cell = finding.elements[0] * len(cells) // schedule.work.out.size
            cells[min(max(cell, 0), len(cells) - 1)] = _MARKS[finding.code], "bold reverse red"
            marks.append(f"{_MARKS[finding.code]} {finding.code}")
    bar = Text.assemble(("Cores".ljust(_INDENT), "bold"), *cells, f" {report.block_dim:,}")
    return [bar, *rows, *([_row("", "first fault at: " + ", ".join(marks))] if marks else [])]


def _ub(ub: UbLayout, capacity: int, shades: str) -> list[Text]:
    sizes = [buffer.count * buffer.bytes for buffer in ub.buffers]
    used_cells = min(_BAR_CELLS, max(len(sizes), _BAR_CELLS * ub.used_bytes // capacity))
    bar = Text.assemble(("UB".ljust(_INDENT), "bold"))
    for number, width in enumerate(_apportion(sizes, used_cells)):
        bar.append(shades[number % 4] * width, _COLOURS[number % len(_COLOURS)])
    bar.append(shades[-1] * (_BAR_CELLS - len(bar) + _INDENT), "dim")
    percent = min(100 * ub.used_bytes // capacity, 9999)
    if ub.used_bytes > capacity:
        bar.append(f" {max(percent, 101)}%", SEVERITY_STYLES["error"])
    else:
        bar.append(f" {percent or '<1'}%")
    legend = ", ".join(
        GLUE.join((shades[number % 4], buffer.name, f"{'2x' * (buffer.count == 2)}{buffer.bytes}"))
        for number, buffer in enumerate(ub.buffers)
    )
    return [bar, _row("", f"{ub.used_bytes:,} of {capacity:,} B: {legend}")]


def _vector(report: Report) -> list[Text]:
    split = details(report).vector_split
    lengths = sorted(split, reverse=True)
    texts = [f"{length:,} = {' + '.join(map(describe.call_text, split[length]))}" for length in lengths[:_VECTOR_ROWS]]
    if len(lengths) > _VECTOR_ROWS:
        texts[-1] += f"; {len(lengths) - _VECTOR_ROWS}{GLUE}more"
    return [_row("" if at else "Vector", text) for at, text in enumerate(texts)]


def _movement(movement: Movement, guide: Report | None) -> list[Text]:
    moved_bytes = movement.bytes_in + movement.bytes_out
    traffic = (
        f"{movement.copies_in:,} copies in, {movement.copies_out:,} out; "
        f"{moved_bytes:,} B, {moved_bytes / movement.least_bytes:.2f} x the floor"
    )
    cost = f"busiest core costs {movement.busiest_cost:,}"
    if guide:
        theirs = details(guide).movement
        errors = list(dict.fromkeys(finding.code for finding in guide.findings if finding.severity == "error"))
        if errors or not theirs:
            cost += f"; guide fails ({errors[0]}{', ...' * (len(errors) > 1)})"
        else:
            cost += f", {movement.busiest_cost / theirs.busiest_cost:.2f} x guide's"
    return [_row("Movement", traffic), _row("", cost)]


def _fields_text(values: dict[str, Value]) -> str:
    """The values as --tiling takes them, without the zeros that end every array."""
    arrays = [value for value in values.values() if isinstance(value, tuple)]
    length = max((at + 1 for array in arrays for at, entry in enumerate(array) if entry), default=1)
    return " ".join(
        f"{name}={value}" if isinstance(value, int) else f"{name}=[{','.join(map(str, value[:length]))}]"
        for name, value in values.items()
    )


def render_comparison(reports: Sequence[Report]) -> Text:
    work = details(reports[0]).work
    cheapest = min((m.busiest_cost for r in reports if r.ok and (m := details(r).movement)), default=None)
    rows: list[list[str | Text]] = []
    remarks = []
    for report in reports:
        movement, ub = details(report).movement, details(report).fullest_ub
        codes = list(dict.fromkeys(finding.code for finding in report.findings if finding.severity != "note"))
        verdict = Text("FAILED", "red") if not report.ok else Text("warned", "yellow") if codes else Text("ok", "green")
        figures: list[str | Text] = ["-"] * 5
        if movement:
            is_cheapest = report.ok and movement.busiest_cost == cheapest
            figures = [
                f"{report.block_dim:,}",
                f"{movement.copies_in + movement.copies_out:,}",
                f"{movement.bytes_in + movement.bytes_out:,}",
                f"{ub.used_bytes if ub else 0:,}",
                Text(f"{'*' * is_cheapest}{movement.busiest_cost:,}", "bold" * is_cheapest),
            ]
        rows.append([report.scheme, report.recipe or "yours", verdict, *figures])
        if codes:
            reason = ", ".join(codes) if movement else report.findings[0].message
            remarks.append(labelled(f"{report.scheme}, {report.recipe or 'yours'}: ", "bold", reason, 2))
    header = ("scheme", "recipe", "verdict", "cores", "copies", "bytes", "UB", "cost")
    title = labelled(
        "", "", f"{describe.operator_text(work)} on {work.chip.name}; * marks the cheapest correct plan", 0
    )
    return Text("\n").join([title, *table_lines(header, rows, right_from=3), *remarks])
