"""What a CI system is told. Every kind of result is turned into these records, and every format renders them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tilecalc.output.ci.annotations import Annotation, of_reasons


class NotPassed(NamedTuple):
    kind: Literal["failure", "error", "skipped"]
    message: str
    code: str | None = None
    lines: Sequence[str] = ()


class CiTest(NamedTuple):
    name: str
    owner: str
    file: str
    line: int | None
    not_passed: NotPassed | None = None
    printed_lines: Sequence[str] = ()


@dataclass
class CiReport:
    # The totals, in a few words.
    summary: str = ""
    tests_by_suite: dict[str, list[CiTest]] = field(default_factory=dict)
    annotations: list[Annotation] = field(default_factory=list)
    # A file or folder that was checked. It tells which repository is meant.
    subject: str = ""
    # False if nothing at all was judged.
    has_verdict: bool = True

    def give_no_verdict(self, command: str, reasons: Sequence[str]) -> None:
        """`command` is such as 'tilecalc run'."""
        why = NotPassed("error", reasons[0], "no verdict", reasons)
        self.tests_by_suite[command] = [CiTest(command, "tilecalc", "", None, why)]
        self.annotations += (annotations := list(of_reasons(reasons, command)))
        self.summary, self.has_verdict = self.summary or "no verdict", False
        self.subject = self.subject or annotations[0].place.file
