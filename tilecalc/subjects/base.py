"""What checks and sweeps need from the thing that they test."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager
from enum import Enum, auto
from typing import Any, Generic, TypeVar

from tilecalc.results.judgement import ReportT

CaseT = TypeVar("CaseT")


class Effort(Enum):
    # One of a sweep's many tries, which nobody reads: waits may be cut short, and advice left out.
    HURRIED = auto()
    FULL = auto()
    # As FULL, and with nothing left over from earlier cases. For a failure that the user will try to repeat.
    FRESH = auto()


class CaseTaker(ABC, Generic[CaseT]):
    """What the readers of files need to know of the thing that their cases go to."""

    # The case keys that it supplies itself, so that a file's are not read.
    supplied_keys: tuple[str, ...] = ()
    # False if it is told only the first input's dtype.
    is_told_every_dtype = True

    @abstractmethod
    def admit(self, case: CaseT) -> None:
        """Raise the InputError that judging it would, if it can be known without running anything."""


class Subject(CaseTaker[CaseT], AbstractContextManager["Subject[CaseT, ReportT]"], Generic[CaseT, ReportT]):
    """Judge inside a `with` block, which ends whatever processes the subject started."""

    # True if judging a case changes nothing, so that a copy of this process may do it.
    is_stateless = False

    @abstractmethod
    def judge(self, case: CaseT, effort: Effort = Effort.FULL) -> ReportT:
        """A case that it has no answer for gets a report with the status skipped."""

    @abstractmethod
    def reproduce(self, report: ReportT, flags: Mapping[str, Any]) -> str:
        """A shell command that gives the report's findings again. `flags` are the case keys that the user typed."""

    def __exit__(self, *_: object) -> None:
        return None
