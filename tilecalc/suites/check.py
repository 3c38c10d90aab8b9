"""One run of `check`: find the files, read them all, then judge case after case."""

import os
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from tilecalc.errors import InputError, Problem
from tilecalc.limits import MAX_CASES
from tilecalc.results.check import CheckOutcome, Place, Skipped
from tilecalc.results.findings import Finding
from tilecalc.suites.config.reader import Config
from tilecalc.suites.config.recognition import why_not_a_config
from tilecalc.suites.discovery import CSV_SUFFIXES, OperatorSource, case_files, check_kind, source_of
from tilecalc.suites.headers import Headers
from tilecalc.suites.jobs import CaseFile, CheckOptions, Job, NotACaseFile


def _why_not_ours(path: Path, error: InputError) -> str | None:
    if isinstance(error, NotACaseFile):
        return error.reason
    is_readable_config = path.suffix.lower() not in CSV_SUFFIXES and os.access(path, os.R_OK) and not source_of(path)
    return why_not_a_config(path) if is_readable_config else None


def without_ignored(findings: Sequence[Finding], job: Job) -> tuple[Finding, ...]:
    return tuple(each for each in findings if each.code not in job.ignore or each.severity == "error")


class Check(ABC):
    """Raises InputError with the problems of all the files, before any case runs."""

    def __init__(self, paths: Sequence[Path], settings: CheckOptions) -> None:
        self._settings = settings
        self.headers = Headers(settings)
        self._files: list[CaseFile | Skipped] = []
        self._paths: list[Path] = []
        # How many outcomes there will be.
        self.size = 0
        self.has_rows_or_cases = False
        first_places: dict[str, Place] = {}
        problems: list[Problem] = []
        room = MAX_CASES
        for path, is_named in case_files(paths):
            try:
                check_kind(path)
                if path.suffix.lower() in CSV_SUFFIXES:
                    file = self._csv_file(path, is_named, first_places, room)
                elif source := source_of(path):
                    file = self._operators_file(path, source, is_named, first_places, room)
                else:
                    file = Config(path, settings, self.headers, room)
            except InputError as error:
                if not is_named and (reason := _why_not_ours(path, error)):
                    self._files.append(Skipped(Place(os.fspath(path)), path.name, "other file", reason))
                    self.size += 1
                else:
                    problems += error.records
            else:
                self._files.append(file)
                self._paths.append(path)
                self.size += file.size
                self.has_rows_or_cases |= file.size > 0
                room -= file.case_count
        if problems:
            raise InputError(*problems)

    @abstractmethod
    def _csv_file(self, path: Path, is_named: bool, first_places: dict[str, Place], room: int) -> CaseFile: ...

    @abstractmethod
    def _operators_file(
        self, path: Path, source: OperatorSource, is_named: bool, first_places: dict[str, Place], room: int
    ) -> CaseFile: ...

    def reads(self, path: Path) -> bool:
        return path in self.headers or (os.path.isfile(path) and any(map(path.samefile, self._paths)))

    def outcomes(self) -> Generator[CheckOutcome, None, None]:
        """Close it to end the processes that it has started."""
        yield from self._outcomes(
            job for file in self._files for job in ([file] if isinstance(file, Skipped) else file.jobs())
        )

    @abstractmethod
    def _outcomes(self, jobs: Iterator[Job | Skipped]) -> Iterator[CheckOutcome]: ...

    def _outcome(self, job: Job | Skipped) -> CheckOutcome:
        return job if isinstance(job, Skipped) else self._judge(job)

    @abstractmethod
    def _judge(self, job: Job) -> CheckOutcome: ...
