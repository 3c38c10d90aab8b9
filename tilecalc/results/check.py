"""What `check` found: one record for each case, and one for each row or file that it did not check."""

from collections import Counter
from typing import Any, Literal, NamedTuple

from tilecalc.results.findings import Finding
from tilecalc.results.run_report import RunReport

DUPLICATE = "duplicate"
SkipSeverity = Literal["error", "warning"] | None


class Place(NamedTuple):
    file: str
    # None for a whole file, and for a case whose line in its config is not known.
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class PlanSummary(NamedTuple):
    """All that a check shows of a Report. It is small, and can be sent between processes."""

    findings: tuple[Finding, ...]
    description: str
    recipe: str | None
    # The JSON report, if the check was asked for it.
    document: dict[str, Any] | None

    def to_dict(self) -> dict[str, Any]:
        assert self.document is not None
        return self.document


class Checked(NamedTuple):
    place: Place
    name: str
    # Without the findings that the case ignores, and with those about its expectations and its header.
    report: PlanSummary | RunReport
    # The codes under expect.findings, which do not fail the case.
    expected: frozenset[str]
    strict: bool

    @property
    def complaints(self) -> list[Finding]:
        """The errors and warnings that were not expected."""
        return [each for each in self.report.findings if each.severity != "note" and each.code not in self.expected]

    @property
    def failures(self) -> list[Finding]:
        return [each for each in self.complaints if self.strict or each.severity == "error"]


class Skipped(NamedTuple):
    place: Place
    name: str
    # A few words that summaries group by.
    kind: str
    reason: str
    # None for something that tilecalc does not check. An error for a row that is written wrongly, and a warning for
    # one that may be meant for another chip or another caller.
    severity: SkipSeverity = None
    strict: bool = False

    @property
    def fails(self) -> bool:
        return self.severity == "error" or (self.severity == "warning" and self.strict)


CheckOutcome = Checked | Skipped


class Tally(Counter[str]):
    """How many outcomes are passed, failed, duplicate and skipped."""

    def count(self, outcome: CheckOutcome) -> None:
        if isinstance(outcome, Checked):
            self["failed" if outcome.failures else "passed"] += 1
        elif outcome.fails:
            self["failed"] += 1
        else:
            self[DUPLICATE if outcome.kind == DUPLICATE else "skipped"] += 1

    @property
    def checked(self) -> int:
        return self["passed"] + self["failed"]

    @property
    def ok(self) -> bool:
        return self["passed"] > 0 and not self["failed"]

    def __str__(self) -> str:
        words = ("failed", "passed", "skipped", DUPLICATE)
        parts = [f"{self[word]:,} {word}{'s' * (word == DUPLICATE and self[word] > 1)}" for word in words if self[word]]
        return ", ".join(parts) or "no cases"
