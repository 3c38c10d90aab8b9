"""The user's source around the lines that a finding names."""

from textwrap import dedent
from typing import NamedTuple

from tilecalc.errors import printable
from tilecalc.files import source_line
from tilecalc.results.findings import Finding

_CONTEXT_LINES = 2
_LONGEST_LINE = 240


class Excerpt(NamedTuple):
    file: str
    line: int
    # Each with its number. Empty if the file cannot be read.
    lines: list[tuple[int, str]]


def excerpts_of(finding: Finding) -> list[Excerpt]:
    """The finding's own line, then the related one, such as the other access of a race."""
    context_lines = 0 if finding.severity == "note" else _CONTEXT_LINES
    return [_excerpt(file, line, context_lines) for file, line in places_of(finding)]


def places_of(finding: Finding) -> list[tuple[str, int]]:
    if finding.file is None or finding.line is None:
        return []
    return list(dict.fromkeys(filter(None, ((finding.file, finding.line), finding.related))))


def _excerpt(file: str, line: int, context_lines: int) -> Excerpt:
    if not source_line(file, line):
        return Excerpt(printable(file), line, [])
    numbers = range(max(line - context_lines, 1), line + context_lines + 1)
    source = dedent("\n".join(shown_code(source_line(file, number)) for number in numbers)).rstrip()
    return Excerpt(printable(file), line, list(zip(numbers, source.split("\n"), strict=False)))


def shown_code(line: str) -> str:
    text = printable(line.expandtabs(4))
    return text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE] + " ..."
