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
    if finding.file is None or finding.line is None:
        return []
    places = dict.fromkeys(filter(None, ((finding.file, finding.line), finding.related)))
    return [_excerpt(file, line, 0 if finding.severity == "note" else _CONTEXT_LINES) for file, line in places]


def _excerpt(file: str, line: int, context_lines: int) -> Excerpt:
    if not source_line(file, line):
        return Excerpt(printable(file), line, [])
    numbers = range(max(line - context_lines, 1), line + context_lines + 1)
    source = dedent("\n".join(printable(source_line(file, number).expandtabs(4)) for number in numbers)).rstrip()
    texts = [text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE] + " ..." for text in source.split("\n")]
    return Excerpt(printable(file), line, list(zip(numbers, texts, strict=False)))
