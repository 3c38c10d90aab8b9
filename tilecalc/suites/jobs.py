"""What every file of cases turns into, and what the command line asks of all of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from tilecalc.errors import InputError
from tilecalc.limits import MAX_CASES
from tilecalc.results.check import Place, Skipped
from tilecalc.subjects.base import CaseTaker
from tilecalc.suites.config.dialect import Dialect
from tilecalc.suites.config.keys import Expect


@dataclass(frozen=True)
class CheckOptions:
    subject: CaseTaker[Any]
    # Case keys that override the files.
    flags: dict[str, Any] = field(default_factory=dict)
    strict: bool = False
    update: bool = False
    # Of CSV files.
    encoding: str = "utf-8"
    # Whether each outcome has its whole JSON report, with the estimate.
    with_documents: bool = False
    dialect: Dialect = field(default_factory=Dialect)


class Job(NamedTuple):
    """A case to check."""

    place: Place
    name: str
    # A Case or a Launch, as the dialect makes them.
    case: Any
    expect: Expect | None = None
    ignore: frozenset[str] = frozenset()
    header: Path | None = None


class CaseFile(Protocol):
    """A file that was read through and found usable."""

    # How many items `jobs` gives, and at most how many of them are Jobs.
    size: int
    case_count: int

    def jobs(self) -> Iterator[Job | Skipped]: ...


class NotACaseFile(InputError):
    """A sound file with something else in it: an error if the user named it, and skipped if it lay in a folder."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path}: {reason}")
        self.reason = reason


def too_many_cases(path: Path) -> InputError:
    return InputError(f"{path}: its cases take this run past the limit of {MAX_CASES:,} cases. Check fewer at a time.")
