"""One run of `check`: find the files, read them all, then judge case after case."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from tilecalc.errors import InputError, Problem
from tilecalc.limits import MAX_CASES
from tilecalc.machine import usable_cpus
from tilecalc.results.check import Checked, CheckOutcome, Place, PlanSummary, Skipped
from tilecalc.results.findings import Finding
from tilecalc.results.report import Report, changed, with_findings
from tilecalc.suites.config.reader import Config
from tilecalc.suites.config.recognition import why_not_a_config
from tilecalc.suites.csv.cases import CsvCases
from tilecalc.suites.discovery import CSV_SUFFIXES, case_files, check_kind
from tilecalc.suites.expectations import unmet
from tilecalc.suites.headers import Headers
from tilecalc.suites.jobs import CaseFile, Job, NotACaseFile, Settings

_FEW_CASES = 128
# One process reads all the cases and shows all the outcomes, so more would only wait for it.
_MOST_CPUS = 8


def _why_not_ours(path: Path, error: InputError) -> str | None:
    if isinstance(error, NotACaseFile):
        return error.reason
    is_readable_config = path.suffix.lower() not in CSV_SUFFIXES and os.access(path, os.R_OK)
    return why_not_a_config(path) if is_readable_config else None


def without_ignored(findings: Sequence[Finding], job: Job) -> tuple[Finding, ...]:
    return tuple(each for each in findings if each.code not in job.ignore or each.severity == "error")


class Check:
    """Raises InputError with the problems of all the files, before any case runs."""

    def __init__(self, paths: Sequence[Path], settings: Settings) -> None:
        self._settings, self.subject = settings, settings.subject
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
                file: CaseFile = (
                    self._csv_file(path, is_named, first_places, room)
                    if path.suffix.lower() in CSV_SUFFIXES
                    else Config(path, settings, self.headers, room)
                )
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

    def _csv_file(self, path: Path, is_named: bool, first_places: dict[str, Place], room: int) -> CaseFile:
        return CsvCases(path, self._settings, first_places, room)

    def reads(self, path: Path) -> bool:
        return path in self.headers or (os.path.isfile(path) and any(map(path.samefile, self._paths)))

    def outcomes(self) -> Iterator[CheckOutcome]:
        jobs = (job for file in self._files for job in ([file] if isinstance(file, Skipped) else file.jobs()))
        # A header is compared by us, who may have to write it.
        if self.size < _FEW_CASES or not self.subject.is_stateless or self.headers.are_claimed:
            return map(self._outcome, jobs)
        from tilecalc.suites.forked import forked_map

        return forked_map(self._outcome, jobs, min(usable_cpus(), _MOST_CPUS))

    def _outcome(self, job: Job | Skipped) -> CheckOutcome:
        return job if isinstance(job, Skipped) else self._judge(job)

    def _judge(self, job: Job) -> CheckOutcome:
        try:
            plain = self._settings.subject.judge(job.case)
        except InputError as error:
            raise InputError(*(problem.at(job.place, job.name) for problem in error.records)) from None
        # A skip with findings is a case that has no plan, which fails a check.
        if plain.status == "skipped" and not plain.findings:
            return Skipped(job.place, job.name, "host skipped", "The host command answered skip.")
        report = plain
        if job.ignore:
            report = changed(report, findings=without_ignored(report.findings, job))
        if job.expect and (misses := unmet(job.expect, plain)):
            report = with_findings(report, *misses)
        expected = job.expect.findings if job.expect else frozenset()
        checked = Checked(job.place, job.name, self._summary(report), expected, self._settings.strict)
        if job.header and (stale := self.headers.compare(job.header, plain, bool(checked.failures))):
            return checked._replace(report=self._summary(with_findings(report, *stale)))
        return checked

    def _summary(self, report: Report) -> PlanSummary:
        document = report.to_dict() if self._settings.with_documents else None
        return PlanSummary(report.findings, report.description, report.recipe, document)
