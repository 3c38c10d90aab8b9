"""The text report: one screen of 80 columns, whatever the number of cores, inputs and findings."""

from collections.abc import Iterator

from rich.text import Text

from tilecalc.output import bars, describe
from tilecalc.output.bars import row
from tilecalc.output.estimate_text import estimate_lines
from tilecalc.output.plan import schedule_bar
from tilecalc.output.terminal import GLUE, SEVERITY_STYLES, clipped, finding_lines, height, labelled
from tilecalc.results.codes import Code
from tilecalc.results.findings import fault_codes
from tilecalc.results.movement import Movement
from tilecalc.results.report import Report

# With the prompt below it, the verdict is still on a screen of 24 lines.
SCREEN_LINES = 23
_LONGEST_FIELD = 70
# Faults that bring on others, and so are the last to be cut.
_CAUSES = (Code.FIELD_MISMATCH, Code.FIELD_OVERFLOW, Code.UNALIGNED_COPY, Code.UB_OVERFLOW)

# The report's lines by part, in order.
Parts = dict[str, list[Text]]


def render_text(
    report: Report, guide: Report | None, ascii_only: bool = False, full: bool = False, strict: bool = False
) -> Text:
    parts = _parts(report, guide, bars.ASCII_SHADES if ascii_only else bars.BLOCK_SHADES, strict)
    cuts = _cuts(report, dict(parts), strict)
    while not full and sum(map(height, parts.values())) > SCREEN_LINES and (cut := next(cuts, None)):
        parts |= cut
    return Text("\n").join(line for part in parts.values() for line in part)


def _parts(report: Report, guide: Report | None, shades: str, strict: bool) -> Parts:
    parts = {"verdict": _verdict(report, report.work.description, strict)}
    if report.schedule and report.movement and (ub := report.fullest_ub):
        parts["cores"] = schedule_bar.core_bar(report.schedule, report.findings, shades)
        parts["tiles"] = schedule_bar.core_legend(report.schedule, shades)
        parts["ub"] = [bars.ub_bar(ub.buffers, report.work.ub_bytes, shades)]
        parts["buffers"] = [bars.ub_legend(ub.buffers, report.work.ub_bytes, shades)]
        parts["vector"] = _vector(report)
        parts["movement"] = _movement(report.movement, guide) if report.work.out.size else []
        parts["estimate"] = estimate_lines(report.estimate, with_notes=True)
        parts["objective"] = _objective(report)
    parts["struct"] = _struct(report, with_zeros=True)
    if assumed := describe.assumptions(report):
        parts["assumed"] = [row("Assumed", assumed)]
    return parts | {"findings": finding_lines(report.findings)}


def _cuts(report: Report, whole: Parts, strict: bool) -> Iterator[Parts]:
    """Shorter forms of the parts, from the one that loses least to the one that loses most."""

    def shortened(name: str, entries: int, lines_each: int) -> Parts:
        return {name: [clipped(entry, lines_each) for entry in whole.get(name, [])[:entries]]}

    def only_findings(kept: list[str]) -> Parts:
        lines = finding_lines(finding for finding in report.findings if finding.code in kept)
        others = ", ".join(dict.fromkeys(finding.code for finding in report.findings if finding.code not in kept))
        rest = f"the rest, with {others}" if others else "the rest"
        footer = labelled("", "", f"Cut to one screen; --full shows {rest}.", 2)
        footer.stylize("dim")
        return {"findings": [clipped(line, 4) for line in lines], "footer": [footer]}

    whole["struct"] = _struct(report, with_zeros=False)
    yield shortened("estimate", 2, 1)
    yield {"struct": whole["struct"]}
    faults = sorted(fault_codes(report.findings), key=lambda code: code not in _CAUSES)
    yield only_findings([finding.code for finding in report.findings]) | shortened("buffers", 1, 2)
    yield {"verdict": min(whole["verdict"], _brief_verdict(report, strict), key=height)}
    yield shortened("vector", 2, 2)
    yield shortened("struct", 1, 4)
    yield shortened("estimate", 1, 1)
    # An assumed field qualifies the verdict, so that note stays.
    yield only_findings([*faults, Code.ASSUMED_FIELD])
    if faults:
        yield {"vector": []}
        yield {"movement": []}
    for count in range(len(faults) - 1, 2, -1):
        yield only_findings(faults[:count])
    yield {"estimate": []}
    yield shortened("buffers", 1, 1)
    yield shortened("struct", 1, 2)
    yield shortened("vector", 0 if faults else 1, 2)
    yield shortened("tiles", 3, 1)
    yield only_findings(faults[:2])
    yield only_findings(faults[:1])


def _verdict(report: Report, operator: str, strict: bool) -> list[Text]:
    codes = fault_codes(report.findings)
    failed = not report.ok or (strict and bool(codes))
    style = SEVERITY_STYLES["error"] if failed else SEVERITY_STYLES["warning"] if codes else "bold green"
    headline = f"{operator} on {report.work.chip.name}" + (f": {', '.join(codes)}" if codes else "")
    return [
        row("FAILED" if failed else "OK", headline + " (under --strict)" * (failed and report.ok), style),
        row("", f"{report.source}: {describe.judges_text(report)}"),
    ]


def _brief_verdict(report: Report, strict: bool) -> list[Text]:
    return [clipped(line, 4) for line in _verdict(report, describe.brief_operator_text(report.work), strict)]


def _vector(report: Report) -> list[Text]:
    split = sorted(report.vector_split.items(), reverse=True)
    return [
        row("" if at else "Vector", f"{length:,} = {' + '.join(map(describe.call_text, calls))}")
        for at, (length, calls) in enumerate(split)
    ]


def _movement(movement: Movement, guide: Report | None) -> list[Text]:
    cost = f"busiest core costs {movement.busiest_cost:,}"
    if guide:
        theirs, errors = guide.movement, describe.error_codes(guide)
        if errors:
            cost += f"; guide fails ({errors[0]}{', ...' * (len(errors) > 1)})"
        elif theirs and theirs.busiest_cost:
            cost += f", {movement.busiest_cost / theirs.busiest_cost:.2f} x guide's"
    return [row("Movement", bars.traffic_text(movement)), row("", cost)]


def _objective(report: Report) -> list[Text]:
    """The flags that give the same plan without the search."""
    if report.objective != "time":
        return []
    work = report.work
    tile = f" --ub-blocks{GLUE}{work.ub_blocks}" if work.ub_blocks else ""
    return [row("Fastest", f"--cores{GLUE}{work.cores} --buffer-num{GLUE}{work.buffer_num}{tile}")]


def _struct(report: Report, with_zeros: bool) -> list[Text]:
    """The values as --tiling takes them, which fills in zeros: those that end the arrays, and perhaps whole fields."""
    if report.tiling is None:
        return []
    fields = []
    # Arrays of one size belong together, and are shown equally long.
    lengths: dict[int, int] = {}
    for array in (value for value in report.tiling.values() if isinstance(value, tuple)):
        used = max((at + 1 for at, entry in enumerate(array) if entry), default=1)
        lengths[len(array)] = max(lengths.get(len(array), 0), used)
    for name, value in report.tiling.items():
        if isinstance(value, tuple):
            field = f"{name}=[{','.join(map(str, value[: lengths[len(value)]]))}]"
            # Spaces let a long one wrap between its numbers.
            fields.append(field if len(field) < _LONGEST_FIELD else field.replace(",", ", "))
        elif value or with_zeros:
            fields.append(f"{name}={value}")
    if len(fields) < len(report.tiling):
        fields.append(f"(others{GLUE}0)" if fields else f"all{GLUE}0")
    return [row("Struct", f"block{GLUE}dim{GLUE}{report.block_dim}; {' '.join(fields)}")]
