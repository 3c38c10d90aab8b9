"""What the terminal renderers share. Text is always added as rich Text, so users' words are never markup."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from rich.text import Text

from tilecalc.errors import printable
from tilecalc.results.findings import Finding

WIDTH = 80
SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "cyan"}
STRICT_REMARK = "Warnings fail a sweep only with --strict."
# Joins words that should stay on one line.
GLUE = "\N{NO-BREAK SPACE}"
# The spaces within a coordinate, and before a unit.
_UNBROKEN = re.compile(r"(?<=\d,) (?=\d+[],])|(?<=\d) (?=B\b)")


def wrapped(text: str, first_indent: int, indent: int) -> list[str]:
    """Lines of at most WIDTH columns. The first is left unindented, to follow `first_indent` columns of a label."""
    safe = GLUE.join(map(printable, text.split(GLUE)))
    lines = textwrap.wrap(
        safe, WIDTH, initial_indent=" " * first_indent, subsequent_indent=" " * indent, break_on_hyphens=False
    ) or [""]
    return [line.replace(GLUE, " ") for line in (lines[0][first_indent:], *lines[1:])]


def labelled(label: str, style: str, text: str, indent: int) -> Text:
    return Text.assemble((label, style), "\n".join(wrapped(text, len(label), indent)))


def height(lines: Iterable[Text]) -> int:
    return sum(line.plain.count("\n") + 1 for line in lines)


def clipped(text: Text, most_lines: int) -> Text:
    """The first lines of a wrapped text, ending in ... if it had more."""
    lines = text.plain.split("\n")
    if len(lines) <= most_lines:
        return text
    last = lines[most_lines - 1]
    if len(last) > WIDTH - 4:
        # Half a number would read as another number.
        last = last[: WIDTH - 3].rpartition(" ")[0]
    return text[: len("\n".join([*lines[: most_lines - 1], last]))] + " ..."


def located_message(finding: Finding) -> str:
    """Such as 'core 3, step 0: ...'."""
    parts = [f"{name} {at:,}" for name, at in (("core", finding.core), ("step", finding.step)) if at is not None]
    return f"{', '.join(parts)}: {finding.message}" if parts else finding.message


def reproduce_line(command: str) -> Text:
    """Never wrapped, so that it can be pasted."""
    return Text.assemble(("  reproduce ", "bold"), (printable(command), "cyan"))


def finding_lines(findings: Iterable[Finding], indent: int = 0) -> list[Text]:
    """Each code once, with where, why and what to do. Notes get no help, and no advice is given twice."""
    by_code: dict[str, list[Finding]] = {}
    for finding in findings:
        by_code.setdefault(finding.code, []).append(finding)
    lines = []
    advised: set[str] = set()
    for first, *others in by_code.values():
        is_note = first.severity == "note"
        text = first.message if is_note else located_message(first)
        if operands := [other.operand for other in others if other.operand]:
            text += f" The same is true for {', '.join(operands)}."
        else:
            text = " ".join([text, *(other.message for other in others)])
        label = f"{' ' * indent}{first.severity}[{first.code}] "
        lines.append(labelled(label, SEVERITY_STYLES[first.severity], _UNBROKEN.sub(GLUE, text), indent + 2))
        advice = [] if is_note else [each for each in re.split(r"(?<=\.) ", first.help) if each not in advised]
        if any(advice):
            advised.update(advice)
            lines.append(labelled(f"{' ' * indent}  help: ", "green", " ".join(advice), indent + 8))
    return lines


def table_lines(header: Sequence[str], rows: Sequence[Sequence[str | Text]], right_from: int) -> list[Text]:
    """Columns that are never cut short. Those from `right_from` on hold numbers."""
    cells = [[Text(title, "bold") for title in header], *([Text.assemble(cell) for cell in row] for row in rows)]
    for column in range(len(header)):
        width = max(len(row[column]) for row in cells)
        for row in cells:
            row[column].align("right" if column >= right_from else "left", width)
    lines = [Text("  ").join(row) for row in cells]
    for line in lines:
        line.rstrip()
    return lines
