"""What a CI system is told. Every kind of result is turned into these records, and every format renders them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tilecalc.results.codes import Code


class Annotation(NamedTuple):
    """A message at a line of a file."""

    level: str
    file: str
    line: int | None
    title: str
    lines: Sequence[str]
    # None if it is not a finding, but the reason why something has no verdict.
    code: Code | None = None
    related: tuple[str, int] | None = None
    is_accepted: bool = False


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
