"""What a sweep's cases showed: faults by code and source line, and what kept cases from a verdict."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from tilecalc.errors import InputError
from tilecalc.machine import MachineLimit
from tilecalc.native.builds.compiler import CompileError
from tilecalc.native.failures import DoesNotCompile, NotModelled
from tilecalc.results.codes import CODES, SEVERITIES, Code
from tilecalc.results.findings import Finding
from tilecalc.results.golden_use import GoldenTally
from tilecalc.results.operator_sweep import CaseRecord, Verdict
from tilecalc.results.run_report import Ending, RunReport
from tilecalc.suites.sweep.source.bench import Result, Tried
from tilecalc.suites.sweep.source.cases import SweptCase, row_text
from tilecalc.suites.sweep.source.causes import without_effects
from tilecalc.suites.sweep.source.coverage import Coverage
from tilecalc.suites.sweep.source.doubts import Doubts, with_split_byte
from tilecalc.suites.sweep.source.keys import SweepKeys

_VERDICTS = {Ending.NOT_MODELLED: Verdict.NOT_MODELLED, Ending.NEEDS_FLAGS: Verdict.NEEDS_FLAGS}


class FaultPlace(NamedTuple):
    """What makes findings the same fault."""

    code: Code
    severity: str
    file: str | None
    line: int | None
    operand: str | None = None


def place_of(finding: Finding) -> FaultPlace:
    operand = finding.operand if finding.code is Code.UNREAD_INPUT else None
    return FaultPlace(finding.code, finding.severity, finding.file, finding.line, operand)


def simplicity(case: SweptCase) -> tuple[int, ...]:
    """An empty tensor shows least of a fault. Then fewest elements, fewest axes, and the first setting."""
    return case.size == 0, case.size, len(case.lengths) or 2, case.setting.number


@dataclass
class Group:
    """One fault, at the smallest case that has shown it."""

    case: SweptCase
    report: RunReport
    finding: Finding
    count: int = 0
    # Why it may be no fault, worded to follow "Only".
    doubt: str = ""


def verdict_of(error: InputError) -> Verdict:
    if isinstance(error, MachineLimit):
        return Verdict.INCOMPLETE
    if isinstance(error, DoesNotCompile | CompileError):
        return Verdict.DOES_NOT_COMPILE
    return Verdict.NOT_MODELLED if isinstance(error, NotModelled) else Verdict.NEEDS_FLAGS


class Ledger:
    def __init__(self, keys: SweepKeys, doubts: Doubts | None = None) -> None:
        self._keys, self.doubts = keys, doubts
        self.groups: dict[FaultPlace, Group] = {}
        # The errors of cases that may not be meant. A place may be in both.
        self.doubted: dict[FaultPlace, Group] = {}
        self.coverage = Coverage()
        self.golden = GoldenTally()
        self.marks: list[CaseRecord] = []
        self.skipped: Counter[str] = Counter()
        self.skipped_by_ending: Counter[Ending] = Counter()
        self.value_checks: Counter[str] = Counter()
        # The cases that passed against the golden.
        self.agreed: list[tuple[SweptCase, Tried]] = []
        # The first reason of each kind why the sweep cannot say ok.
        self.obstacles: dict[Verdict, str] = {}
        self.first_skips: dict[Ending, RunReport] = {}
        self.slow: list[tuple[SweptCase, RunReport]] = []
        self.reached_keys: set[int] = set()
        self.declared_keys: set[int] = set()
        # By tiling key, attributes and widths: the sound cases that were too large for values, and what had them.
        self.without_values: dict[object, list[SweptCase]] = {}
        self.with_values: set[object] = set()
        # The faults of each case that was run, also while shrinking.
        self.places: dict[SweptCase, set[FaultPlace]] = {}
        self.read_inputs: set[str] = set()
        self._past_limits: list[tuple[SweptCase, RunReport, int]] = []  # Each with its index in `marks`.

    @property
    def judged(self) -> int:
        return len(self.marks) - self.skipped.total()

    @property
    def has_failed(self) -> bool:
        return any(mark.failed for mark in self.marks)

    def is_accepted(self, finding: Finding) -> bool:
        return any(accepted.covers(finding) for accepted in self._keys.accept)

    def fails(self, finding: Finding) -> bool:
        return (self._keys.strict or finding.severity == "error") and not self.is_accepted(finding)

    def faults(self, report: RunReport | None) -> Iterator[Finding]:
        """The first error or warning at each place."""
        seen = set()
        for finding in without_effects(report, self.is_accepted) if report else ():
            if finding.severity != "note" and (place := place_of(finding)) not in seen:
                seen.add(place)
                yield finding

    def knows(self, finding: Finding) -> bool:
        return (place := place_of(finding)) in self.groups or place in self.doubted

    def add(self, case: SweptCase, result: Result) -> None:
        self.places[case] = set()
        if isinstance(result, InputError):
            self.skipped_by_ending[Ending.NEEDS_FLAGS] += verdict_of(result) is Verdict.NEEDS_FLAGS
            self._skip(case, str(verdict_of(result)), verdict_of(result), str(result))
            return
        self.coverage.add(case, result)
        self.declared_keys.update(result.declared_keys)
        verdict, report = _VERDICTS.get(result.ending), result.report
        if report and not result.is_judged:
            self.first_skips.setdefault(report.ending, report)
            self.skipped_by_ending[report.ending] += 1
            if report.ending is Ending.SLOW and not case.is_past_limits:
                self.slow.append((case, report))
            self._skip(case, str(report.skip_reason), verdict, report.reason)
            return
        if result.reached_key is not None:
            self.reached_keys.add(result.reached_key)
        if report and not case.is_past_limits and (why := self._why_unmeant(report)):
            case = case._replace(form=replace(case.form, outside=why))
        if case.is_past_limits:
            if report:
                self._past_limits.append((case, report, len(self.marks)))
            self._mark(case, result, list(self.faults(report)))
            self.marks[-1] = self.marks[-1]._replace(failed=False)
            return
        if report and verdict:
            self.obstacles.setdefault(verdict, report.reason)
        self.value_checks[result.values] += 1
        self.golden.add(result.golden)
        self.read_inputs |= result.read_inputs
        if result.ok and result.values == "golden":
            self.agreed.append((case, result))
        kind = (result.tiling_key, case.setting.attrs, case.setting.widths)
        if result.held_values:
            self.with_values.add(kind)
        elif result.ok:
            self.without_values.setdefault(kind, []).append(case)
        findings = self._note_faults(case, result, report) if report else []
        for finding in findings:
            self.groups[place_of(finding)].count += 1
        self._mark(case, result, findings)

    def add_extra(self, case: SweptCase, result: Result) -> None:
        """A repeated or a shrunk case. It counts only if it shows a new fault, or keeps the sweep from ok."""
        self.places[case] = set()
        if _is_obstacle(result):
            self.add(case, result)
            return
        if isinstance(result, Tried) and result.report and result.is_judged and not self._why_unmeant(result.report):
            doubts = ((each, self._doubt(case, result, each)) for each in self.faults(result.report))
            if all(doubt or place_of(each) in self.groups for each, doubt in doubts):
                self._note_faults(case, result, result.report)
            else:
                self.add(case, result)
                return
        if isinstance(result, Tried):
            self.coverage.add(case, result)

    def settle_size_limits(self) -> None:
        """An error that only cases past the limits have is a warning. Call it once, after all the other cases."""
        for case, report, at in self._past_limits:
            errors = [each for each in self.faults(report) if each.severity == "error"]
            # A fault in the user's own range is also the likely cause of what else goes wrong past it.
            if not errors or any(self.knows(each) or self.is_accepted(each) for each in errors):
                continue
            where = "for an empty tensor" if 0 in case.lengths else f"past {case.form.most_elements:,} elements"
            where = case.outside or where
            finding = replace(
                errors[0],
                code=Code.SIZE_LIMIT,
                message=f"Only {where} there is {errors[0].code}: {errors[0].message}",
                help="If the operator is not meant for such tensors, make its host or launcher refuse them.",
                severity_override=None,
            )
            place = place_of(finding)._replace(file=where, line=None)
            self.groups.setdefault(place, Group(case, report, finding)).count += 1
            self.marks[at] = self.marks[at]._replace(codes=(Code.SIZE_LIMIT,), failed=self.fails(finding))

    def settle_doubts(self) -> None:
        """An error that only doubted cases have is a warning, and keeps the sweep from ok. Call it once, at the end."""
        for place, group in sorted(self.doubted.items(), key=lambda entry: gravity(entry[1])):
            if place in self.groups:
                continue
            code, said = group.finding.code, f"Only {group.doubt} there is {group.finding.code}"
            advice = "If the operator is meant for this case, this is an error."
            group.finding = replace(
                group.finding,
                message=f"{said}: {group.finding.message}",
                help=f"{advice} {group.finding.help}",
                severity_override="warning",
            )
            self.groups[place] = group
            self.obstacles.setdefault(
                Verdict.NEEDS_FLAGS,
                f"{said}. Give the shapes and attributes that the operator is meant for, with flags or by correcting "
                f"what --save-settings writes. If the {code} does not matter, accept it in tilecalc.toml.",
            )

    def _why_unmeant(self, report: RunReport) -> str:
        """What only the run shows of a case that is past the limits, worded to follow "Only"."""
        if report.block_dim == 0 and report.outputs and all(0 in each.shape for each in report.outputs):
            return "for an empty output"
        return with_split_byte(report) if self.doubts else ""

    def _doubt(self, case: SweptCase, tried: Tried, finding: Finding) -> str:
        may_doubt = finding.severity == "error" and not self.is_accepted(finding)
        if not may_doubt:
            return ""
        if case.setting.doubt or not self.doubts:
            return case.setting.doubt
        is_by_golden = finding.code is Code.WRONG_VALUE and tried.values == "golden" and not self.golden.is_asked
        by_golden = self.doubts.about_golden(case, self.golden, bool(self.agreed)) if is_by_golden else ""
        return by_golden or self.doubts.about_finding(case, tried, finding)

    def _note_faults(self, case: SweptCase, tried: Tried, report: RunReport) -> list[Finding]:
        """Gives those that are not doubted."""
        findings = []
        for finding in self.faults(report):
            doubt = self._doubt(case, tried, finding)
            groups = self.doubted if doubt else self.groups
            group = groups.setdefault(place_of(finding), Group(case, report, finding, doubt=doubt))
            if simplicity(case) < simplicity(group.case):
                group.case, group.report, group.finding, group.doubt = case, report, finding, doubt
            if doubt:
                group.count += 1
            else:
                findings.append(finding)
        self.places[case] = set(map(place_of, findings))
        return findings

    def _mark(self, case: SweptCase, tried: Tried, findings: list[Finding]) -> None:
        codes, failed = tuple(dict.fromkeys(each.code for each in findings)), any(map(self.fails, findings))
        self.marks.append(
            CaseRecord(row_text(case.setting.row), case.lengths, tried.elements, None, tried.tiling_key, codes, failed)
        )

    def _skip(self, case: SweptCase, skip_reason: str, verdict: Verdict | None, reason: str) -> None:
        self.skipped[skip_reason] += 1
        self.marks.append(CaseRecord(row_text(case.setting.row), case.lengths, case.size, skip_reason))
        if verdict is Verdict.INCOMPLETE or (verdict and not case.is_past_limits):
            self.obstacles.setdefault(verdict, reason)


def _is_obstacle(result: Result) -> bool:
    """Of a case that we chose, which may well need other flags."""
    if isinstance(result, InputError):
        return verdict_of(result) is not Verdict.NEEDS_FLAGS
    return result.ending is Ending.NOT_MODELLED


def gravity(group: Group) -> tuple[object, ...]:
    finding = group.finding
    return SEVERITIES.index(finding.severity), list(CODES).index(finding.code), finding.file or "", finding.line or 0
