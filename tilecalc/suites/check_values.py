"""A run of `check` whose cases are tiling values, from a recipe, the file itself or a host command."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tilecalc.errors import InputError
from tilecalc.machine import usable_cpus
from tilecalc.results.check import Checked, CheckOutcome, Place, PlanSummary, Skipped
from tilecalc.results.findings import Finding, in_report_order
from tilecalc.results.report import Report
from tilecalc.spec.case import Case
from tilecalc.spec.formula_case import FormulaCase
from tilecalc.subjects.base import Subject
from tilecalc.suites.check import Check, without_ignored
from tilecalc.suites.csv.cases import CsvCases
from tilecalc.suites.discovery import OperatorSource
from tilecalc.suites.expectations import unmet
from tilecalc.suites.jobs import CaseFile, CheckOptions, Job, NotACaseFile

if TYPE_CHECKING:
    from tilecalc.formula.planning.report import FormulaReport

_FEW_CASES = 128
# One process reads all the cases and shows all the outcomes, so more would only wait for it.
_MOST_CPUS = 8


class ValuesCheck(Check):
    def __init__(self, paths: Sequence[Path], subject: Subject[Case, Report], settings: CheckOptions) -> None:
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
            plain = self._report(job.case)
        except InputError as error:
            raise InputError(*(problem.at(job.place, job.name) for problem in error.records)) from None
        # A skip with findings is a case that has no plan, which fails a check.
        if plain.status == "skipped" and not plain.findings:
            return Skipped(job.place, job.name, "host skipped", "The host command answered skip.")
        findings = without_ignored(plain.findings, job) if job.ignore else plain.findings
        findings = in_report_order([*findings, *unmet(job.expect, plain)]) if job.expect else findings
        expected = job.expect.findings if job.expect else frozenset()
        checked = Checked(job.place, job.name, self._summary(plain, findings), expected, self._settings.strict)
        if job.header and (stale := self.headers.compare(job.header, plain, bool(checked.failures))):
            return checked._replace(report=self._summary(plain, in_report_order([*findings, *stale])))
        return checked

    def _report(self, case: Case | FormulaCase) -> "Report | FormulaReport":
        if isinstance(case, Case):
            return self._subject.judge(case)
        from tilecalc.formula.planning.report import plan_formula

        return plan_formula(case)

    def _summary(self, report: "Report | FormulaReport", findings: tuple[Finding, ...]) -> PlanSummary:
        """`findings` take the place of the report's."""
        document = replace(report, findings=findings).to_dict() if self._settings.with_documents else None
        return PlanSummary(findings, report.description, report.recipe, document)
