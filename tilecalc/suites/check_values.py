"""A run of `check` whose cases are tiling values, from a recipe, the file itself or a host command."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tilecalc.errors import InputError
from tilecalc.machine import usable_cpus
from tilecalc.results.check import Checked, CheckOutcome, Place, PlanSummary, Skipped
from tilecalc.results.report import Report, changed, with_findings
from tilecalc.spec.case import Case
from tilecalc.subjects.base import Subject
from tilecalc.suites.check import Check, without_ignored
from tilecalc.suites.csv.cases import CsvCases
from tilecalc.suites.discovery import OperatorSource
from tilecalc.suites.expectations import unmet
from tilecalc.suites.jobs import CaseFile, Job, NotACaseFile, Settings

_FEW_CASES = 128
# One process reads all the cases and shows all the outcomes, so more would only wait for it.
_MOST_CPUS = 8


class ValuesCheck(Check):
    def __init__(self, paths: Sequence[Path], subject: Subject[Case, Report], settings: Settings) -> None:
        self._subject = subject
        super().__init__(paths, settings)

    def _csv_file(self, path: Path, is_named: bool, first_places: dict[str, Place], room: int) -> CaseFile:
        return CsvCases(path, self._settings, first_places, room)

    def _operators_file(
        self, path: Path, source: OperatorSource, is_named: bool, first_places: dict[str, Place], room: int
    ) -> CaseFile:
        what = {"atk": "An ATK file", "aclnn example": "An aclnn example", "tiling test": "A tiling test"}[source]
        raise NotACaseFile(path, f"{what}, whose cases are run on an operator's source. Add --operator DIR.")

    def _outcomes(self, jobs: Iterator[Job | Skipped]) -> Iterator[CheckOutcome]:
        with self._subject:
            # A header is compared by us, who may have to write it.
            if self.size < _FEW_CASES or not self._subject.is_stateless or self.headers.are_claimed:
                yield from map(self._outcome, jobs)
            else:
                from tilecalc.suites.forked import forked_map

                yield from forked_map(self._outcome, jobs, min(usable_cpus(), _MOST_CPUS))

    def _judge(self, job: Job) -> CheckOutcome:
        try:
            plain = self._subject.judge(job.case)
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
