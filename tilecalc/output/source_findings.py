"""Findings in a terminal, each with the user's line under it. `run`, `check` and `sweep` share this."""

import re
from itertools import groupby

from rich.text import Text

from tilecalc.errors import printable
from tilecalc.files import source_line
from tilecalc.output.terminal import SEVERITY_STYLES, WIDTH, finding_lines, labelled
from tilecalc.results.findings import Finding

# Without --full.
_MOST_FINDINGS_PER_CODE = 3
_CALL = re.compile(r"[A-Za-z_]\w*(?=\s*(<[^;()]*>)?\()")


def source_findings(findings: tuple[Finding, ...], full: bool = True) -> list[Text]:
    """No advice is given twice."""
    lines = []
    advised: set[str] = set()
    for code, group in groupby(findings, lambda finding: finding.code):
        alike = [list(each) for _, each in groupby(group, _sameness)]
        shown = alike if full else alike[:_MOST_FINDINGS_PER_CODE]
        for finding, *others in shown:
            headline, *advice = finding_lines([finding, *others])
            lines += [headline, *excerpt(finding), *(advice if finding.help not in advised else [])]
            advised.add(finding.help)
        if len(alike) > len(shown):
            lines.append(labelled("  ", "", f"{len(alike) - len(shown):,} more of {code}; --full shows them.", 2))
    return lines


def _sameness(finding: Finding) -> object:
    """Findings that differ only in their tensor are told as one."""
    return (
        (finding.severity, finding.file, finding.line, finding.core, finding.elements) if finding.operand else finding
    )


def excerpt(finding: Finding) -> list[Text]:
    """The file and line, and the source there with carets under the call. A note gets only the first."""
    if finding.file is None or finding.line is None:
        return []
    lines = _source_lines(finding, finding.file, finding.line, "-->")
    return lines + _source_lines(finding, *finding.related, "and")[:2] if finding.related else lines


def _source_lines(finding: Finding, file: str, line: int, lead: str) -> list[Text]:
    place = Text.assemble((f"  {lead} ", "blue"), f"{printable(file)}:{line}")
    source = printable(source_line(file, line).expandtabs(1).strip())
    if not source or finding.severity == "note":
        return [place]
    gutter = f"  {line} | "
    room = WIDTH - len(gutter)
    source = source if len(source) <= room else source[: room - 4] + " ..."
    named = [call for call in _CALL.finditer(source) if re.search(rf"\b{call[0]}\b", finding.message)]
    start, stop = named[0].span() if named else (0, len(source))
    carets = " " * Text(source[:start]).cell_len + "^" * Text(source[start:stop]).cell_len
    return [
        place,
        Text.assemble((gutter, "blue"), source),
        Text.assemble(("| ".rjust(len(gutter)), "blue"), (carets, SEVERITY_STYLES[finding.severity])),
    ]
