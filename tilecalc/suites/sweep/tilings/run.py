"""Running a sweep: judge each case, count the findings, and shrink each kind."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Generic

from tilecalc.errors import InputError, counted
from tilecalc.progress import Progress
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.judgement import ReportT
from tilecalc.results.sweep import Failure, SweepOutcome, faults
from tilecalc.spec.dtypes import DType
from tilecalc.subjects.base import CaseT, Effort, Subject
from tilecalc.suites.sweep.tilings.cases import swept_candidates
from tilecalc.suites.sweep.tilings.shrink import shrink, simplicity
from tilecalc.suites.sweep.tilings.space import Space, SweepCandidate

# How many of a code's smallest candidates shrinking starts from.
_STARTS = 4
# A dtype that the subject has declined this often, and never answered, is not tried again.
_SKIPS_TO_DROP = 20

# From a label, a function to call with the work done and the total, if known.
ProgressBar = Callable[[str], AbstractContextManager[Progress]]


class Sweep(Generic[CaseT, ReportT]):
    """`flags` are the case keys that the user typed, for the commands that reproduce failures."""

    def __init__(
        self, space: Space[CaseT, ReportT], subject: Subject[CaseT, ReportT], flags: Mapping[str, Any], strict: bool
    ) -> None:
        self._space, self._subject, self._flags = space, subject, flags
        self._failing_severities = ("error", "warning") if strict else ("error",)
        self._simplicity = partial(simplicity, space.family)
        self._checked_dtypes: set[DType] = set()
        self._dropped_dtypes: set[DType] = set()
        self._skips_by_dtype: Counter[DType] = Counter()
        self._tried = self._failed = self._with_values = 0
        self._skipped: Counter[str] = Counter()
        self._counts: Counter[Code] = Counter()
        self._smallest: dict[Code, dict[SweepCandidate, ReportT]] = {}
        self._previewed: dict[SweepCandidate, ReportT] = {}
        self._codes_while_shrinking: dict[SweepCandidate, set[Code]] = {}
        self._first_refusal: Finding | None = None

    def run(self, count: int, seed: int, bar: ProgressBar) -> SweepOutcome[ReportT]:
        """Raises InputError if no case could be checked."""
        with bar("Sweeping") as advance:
            for candidate in swept_candidates(self._space, count, seed, self._preview, self._dropped_dtypes):
                report = self._previewed.pop(candidate, None) or self._judge(candidate)
                self._tried += 1
                if report.status == "skipped":
                    self._count_skip(candidate, report)
                else:
                    self._count_findings(candidate, report)
                advance(self._tried, count)
        if not self._checked_dtypes and not self._failed:
            raise InputError(self._why_nothing_was_checked())
        with bar("Shrinking") as advance:
            found = [self._shrunk(code, lambda: advance(0, None)) for code in Code if code in self._counts]
        return SweepOutcome(
            seed=seed,
            tried=self._tried,
            failed=self._failed,
            with_values=self._with_values,
            checked_dtypes=frozenset(self._checked_dtypes),
            skipped_dtypes=frozenset(self._skips_by_dtype.keys() - self._checked_dtypes),
            skipped_by_reason=dict(self._skipped.most_common()),
            failures=tuple(each for each in found if each.finding.severity in self._failing_severities),
            warnings=tuple(each for each in found if each.finding.severity not in self._failing_severities),
        )

    def _judge(self, candidate: SweepCandidate, sought: Code | None = None, effort: Effort = Effort.HURRIED) -> ReportT:
        return self._space.blamed(self._subject.judge(self._space.case(candidate, sought), effort))

    def _preview(self, candidate: SweepCandidate) -> ReportT:
        """Judge a candidate ahead of its turn."""
        self._previewed[candidate] = self._judge(candidate)
        return self._previewed[candidate]

    def _count_skip(self, candidate: SweepCandidate, report: ReportT) -> None:
        self._skipped[report.skip_reason or "skipped"] += 1
        self._skips_by_dtype[candidate.dtype] += 1
        is_unserved = self._checked_dtypes and candidate.dtype not in self._checked_dtypes
        if report.findings:
            self._first_refusal = self._first_refusal or report.findings[-1]
        elif is_unserved and self._skips_by_dtype[candidate.dtype] >= _SKIPS_TO_DROP:
            self._dropped_dtypes.add(candidate.dtype)

    def _count_findings(self, candidate: SweepCandidate, report: ReportT) -> None:
        # An empty tensor passes with any tiling function that returns zeros, so alone it shows nothing.
        if self._space.family.size(candidate.shapes):
            self._checked_dtypes.add(candidate.dtype)
        self._with_values += self._space.checked_values(report)
        findings = faults(report)
        self._failed += any(finding.severity in self._failing_severities for finding in findings)
        for finding in findings:
            self._counts[finding.code] += 1
            smallest = self._smallest.setdefault(finding.code, {})
            smallest[candidate] = report
            if len(smallest) > _STARTS:
                del smallest[max(smallest, key=self._simplicity)]

    def _shrunk(self, code: Code, on_test: Callable[[], None]) -> Failure[ReportT]:
        reports = self._smallest[code]

        def judge_anew(candidate: SweepCandidate, sought: Code | None, effort: Effort) -> bool:
            on_test()
            report = self._judge(candidate, sought, effort) if self._space.within_reach(candidate) else None
            codes = {finding.code for finding in faults(report)} if report else set()
            self._codes_while_shrinking[candidate] = codes
            if report and code in codes:
                reports[candidate] = report
            return code in codes

        def fails(candidate: SweepCandidate) -> bool:
            # A search for another code may have left out the check that gives an internal error.
            is_possible = code == Code.INTERNAL_ERROR or code in self._codes_while_shrinking.get(candidate, {code})
            return is_possible and judge_anew(candidate, code, Effort.HURRIED)

        # Every host-failed costs a restart, and may cost a timeout.
        starts = sorted(reports, key=self._simplicity)[: 1 if code == Code.HOST_FAILED else _STARTS]
        candidate = shrink(self._space, starts, fails)
        repeats = judge_anew(candidate, None, Effort.FRESH)
        report = reports[candidate]
        finding = next(finding for finding in report.findings if finding.code == code)
        command = self._subject.reproduce(report, self._flags) + " --strict" * (finding.severity == "warning")
        return Failure(self._counts[code], report, finding, repeats, command)

    def _why_nothing_was_checked(self) -> str:
        problem = f"nothing was checked: the sweep skipped its {counted(self._skipped.total(), 'case')}."
        if self._first_refusal:
            return f"{problem} For the first: {self._first_refusal.message} {self._first_refusal.help}"
        if self._skipped:
            return f"{problem} The host said skip to each. Give the --dtype, --pattern, --cores and --ub that it takes."
        return "nothing was checked: the struct's fields are too narrow for any case. Give wider types."
