"""Marks that tie a place in a picture to a finding."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding

# So that colour is not the only cue.
_GLYPHS = {Code.UNCOVERED: "?", Code.CORE_OVERLAP: "×", Code.WRONG_VALUE: "≠", Code.RECOMPUTED: "="}
_SEVERITY_GLYPHS = {"error": "!", "warning": "△", "note": "i"}


def glyph(finding: Finding) -> str:
    return _GLYPHS.get(finding.code, _SEVERITY_GLYPHS[finding.severity])


class Mark(NamedTuple):
    finding: Finding
    number: int
    # The id of the finding.
    target: str
    tip: str
    # The id that the finding links back to. Only its first mark in a picture has one.
    anchor: str | None


class Marker:
    """Numbers the findings from 1, and keeps the links back to where each is marked."""

    def __init__(self, findings: Sequence[Finding], prefix: str = "finding") -> None:
        """A page with several markers gives each its own prefix for ids."""
        self.findings, self.prefix = findings, prefix
        self._numbers = {finding: number for number, finding in enumerate(findings, 1)}
        self.links: dict[int, dict[str, str]] = defaultdict(dict)

    def number_of(self, finding: Finding) -> int:
        return self._numbers[finding]

    def id_of(self, finding: Finding) -> str:
        return f"{self.prefix}-{self._numbers[finding]}"

    def with_code(self, *codes: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.code in codes]

    def mark(self, finding: Finding, picture: str, text: str) -> Mark:
        number = self._numbers[finding]
        links, anchor = self.links[number], None
        if picture not in links:
            links[picture] = anchor = f"{self.id_of(finding)}-mark-{len(links)}"
        return Mark(finding, number, self.id_of(finding), f"{finding.code}: {text}", anchor)
