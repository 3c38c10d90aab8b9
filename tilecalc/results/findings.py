"""A finding: one record for every output format."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from tilecalc.results.codes import CODES, SEVERITIES, Code, Severity

# Of every JSON report.
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Finding:
    """Something wrong with a plan or an operator, or worth knowing about it, at its first occurrence."""

    code: Code
    message: str
    help: str
    core: int | None = None
    step: int | None = None
    operand: str | None = None
    # The first run of affected elements of the operand, flat, as (start, stop).
    elements: tuple[int, int] | None = None
    # How many elements, copies or cores are affected in all, where that is known.
    count: int | None = None
    # The user's call, for operator source.
    file: str | None = None
    line: int | None = None
    # A second (file, line): the other access of a race, or where a buffer is declared.
    related: tuple[str, int] | None = None
    # Set where this finding is more or less serious than its code usually is.
    severity_override: Severity | None = None
    # Of operator source: every core that is known to have it, in order.
    cores: tuple[int, ...] = field(default=(), compare=False, repr=False)

    @property
    def all_cores(self) -> list[int]:
        return sorted({*self.cores, *(() if self.core is None else (self.core,))})

    @property
    def severity(self) -> Severity:
        return self.severity_override or CODES[self.code].severity

    def to_dict(self) -> dict[str, Any]:
        return {
            "code": str(self.code),
            "severity": self.severity,
            "message": self.message,
            "help": self.help,
            "core": self.core,
            "step": self.step,
            "operand": self.operand,
            "elements": self.elements and list(self.elements),
            "count": self.count,
            "file": self.file,
            "line": self.line,
            "related": self.related and {"file": self.related[0], "line": self.related[1]},
        }


_RANK = {code: rank for rank, code in enumerate(CODES)}


def in_report_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Errors, then warnings, then notes, as the table has them."""
    return tuple(
        sorted(findings, key=lambda each: (SEVERITIES.index(each.severity), _RANK[each.code], each.operand or ""))
    )


def has_error(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def fault_codes(findings: Iterable[Finding]) -> list[str]:
    """The codes of the errors and warnings, each once."""
    return list(dict.fromkeys(finding.code for finding in findings if finding.severity != "note"))


class Refusal(Exception):
    """Stops planning, or a contract, with the finding that says why."""

    def __init__(self, code: Code, message: str, help: str) -> None:
        super().__init__(message)
        self.finding = Finding(code, message, help)
