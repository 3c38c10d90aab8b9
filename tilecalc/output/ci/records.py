"""What a CI system is told. Every kind of result is turned into these records, and every format renders them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tilecalc.output.ci.annotations import Annotation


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
