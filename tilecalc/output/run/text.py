"""The text report of `run`, in the look of a plan's."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from rich.text import Text

from tilecalc.errors import counted, printable
from tilecalc.output import bars
from tilecalc.output.bars import row
from tilecalc.output.estimate_text import estimate_lines, line_time_lines
from tilecalc.output.source_findings import source_findings
from tilecalc.output.terminal import GLUE, SEVERITY_STYLES, clipped
from tilecalc.results.findings import fault_codes
from tilecalc.results.run_report import CoreShare, Ending, RunReport

# Without --full.
_MOST_GROUPS = 4
_MOST_PRINTED_LINES = 20
_MOST_TILING_LINES = 6


def render_run(report: RunReport, strict: bool = False, ascii_only: bool = False, full: bool = False) -> Text:
    shades = bars.ASCII_SHADES if ascii_only else bars.BLOCK_SHADES
    lines = [_verdict(report, strict)]
    if report.values_text:
        lines.append(row("Values", report.values_text))
    if report.ending is not Ending.JUDGED:
        lines.append(row("Stopped", report.reason))
    lines += [row("" if at else "Assumed", each) for at, each in enumerate(report.assumptions)]
    lines += _cores(report, shades, full)
    if report.buffers:
        lines += [each(report.buffers, report.chip.ub_bytes, shades) for each in (bars.ub_bar, bars.ub_legend)]
    if report.movement:
        lines.append(row("Movement", bars.traffic_text(report.movement)))
    lines += estimate_lines(report.estimate, with_notes=False)
    lines += line_time_lines(report.estimate if report.ok else None, full)
    if report.block_dim is not None:
        lines.append(_tiling(report) if full else clipped(_tiling(report), _MOST_TILING_LINES))
    lines += printed_lines(report.printed, full)
    lines += source_findings(report.findings, full)
    return Text("\n").join(lines)


def _verdict(report: RunReport, strict: bool) -> Text:
    codes = fault_codes(report.findings)
    headline = f"{report.description} on {report.chip.name}" + (f": {', '.join(codes)}" if codes else "")
    if report.failed or (strict and codes):
        return row("FAILED", headline, SEVERITY_STYLES["error"])
    if not report.ok:
        return row("SKIPPED", headline, SEVERITY_STYLES["warning"])
    return row("OK", headline, SEVERITY_STYLES["warning"] if codes else "bold green")


def _cores(report: RunReport, shades: str, full: bool) -> list[Text]:
    """Neighbours that move the same form a group."""
    groups = [(share, len(list(cores))) for share, cores in groupby(report.shares)]
    if not groups:
        return []
    weights = [(cores, share.bytes_in + share.bytes_out) for share, cores in groups]
    lines = [bars.striped_bar(bars.core_cells(weights, shades), len(report.shares))]
    shown = range(len(groups))
    left_out = range(0) if full or len(groups) <= _MOST_GROUPS else shown[_MOST_GROUPS - 2 : -1]
    first = 0
    for number, (share, cores) in enumerate(groups):
        if number not in left_out:
            who = f"core {first}" if cores == 1 else f"cores {first}-{first + cores - 1}"
            lines.append(bars.legend_row(number, any(share), f"{who}: {share_text(share, cores)}", shades))
        elif number == left_out.start:
            lines.append(row("", f"... {len(left_out)} more groups; --full shows them"))
        first += cores
    return lines


def share_text(share: CoreShare, cores: int = 1) -> str:
    if not any(share):
        return "no copies"
    loads = f"{share.bytes_in:,}{GLUE}B in {counted(share.copies_in, 'load')}"
    return f"{loads}, {share.bytes_out:,}{GLUE}B in {counted(share.copies_out, 'store')}{' each' * (cores > 1)}"


def tiling_fields(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each field's name and value, with nested structs spread flat."""
    for name, value in fields.items():
        if isinstance(value, Mapping):
            yield from tiling_fields(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", _value_text(value)


def _fields(fields: Mapping[str, Any]) -> Iterator[str]:
    return map("=".join, tiling_fields(fields))


def _value_text(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{{' '.join(_fields(value))}}}"
    if isinstance(value, list | tuple):
        used = max((at + 1 for at, entry in enumerate(value) if entry), default=1)
        return f"[{(', ' if used > 8 else ',').join(map(_value_text, value[:used]))}]"
    return f"{value:.7g}" if isinstance(value, float) else str(value)


def _tiling(report: RunReport) -> Text:
    launch = f"block{GLUE}dim{GLUE}{report.block_dim}, key{GLUE}{report.tiling_key}"
    fields = " ".join(_fields(report.tiling or {})) or (report.tiling_bytes and f"{len(report.tiling_bytes):,}{GLUE}B")
    return row("Tiling", f"{launch}; {fields!s}" if fields else launch)


def printed_lines(printed: str, full: bool) -> list[Text]:
    lines = [printable(line.expandtabs()) for line in printed.splitlines()]
    if not full and len(lines) > _MOST_PRINTED_LINES + 1:
        lines[_MOST_PRINTED_LINES:] = [f"... {len(lines) - _MOST_PRINTED_LINES:,} more lines; --full shows them"]
    return [row("" if at else "Printed", "") + Text(line) for at, line in enumerate(lines)]
