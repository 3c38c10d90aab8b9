"""What the sweep of one operator found, as plain records for every output format."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from tilecalc.errors import Problem
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.golden_use import GoldenTally
from tilecalc.results.not_swept import NotSwept
from tilecalc.results.run_report import RunReport
from tilecalc.results.sweep import Failure, SweepOutcome
from tilecalc.spec.chips import Chip


class Verdict(str, Enum):
    """Where several hold, the first is given."""

    FAILED = "failed"
    DOES_NOT_COMPILE = "does not compile"
    # The search found no OpDef or no kernel, or was not allowed to look.
    UNREADABLE = "cannot be read"
    NOT_MODELLED = "not modelled"
    # No case with values ran on several cores or for three steps, or this machine's limits kept one from a verdict.
    INCOMPLETE = "incomplete"
    NEEDS_FLAGS = "needs flags"
    # Its worker process died, or met a bug in tilecalc.
    BROKE_OFF = "broke off"
    OK = "ok"

    __str__ = str.__str__


class CaseRecord(NamedTuple):
    """One swept case."""

    # Its dtype row.
    row: str
    # Of the named dimensions.
    lengths: tuple[int, ...]
    # Of the largest tensor.
    elements: int
    skip_reason: str | None
    tiling_key: int | None = None
    # Of its errors and warnings.
    codes: tuple[Code, ...] = ()
    failed: bool = False


def listed(items: Iterable[object], most: int = 12, separator: str = ", ") -> str:
    words = list(dict.fromkeys(map(str, items)))
    more = len(words) - most
    return separator.join(words[:most]) + (f" and {more:,} more" if more > 0 else "")


class Stretch(NamedTuple):
    file: str
    first: int
    last: int


class SweepCoverage(NamedTuple):
    """What the judged cases really did."""

    # Each line of the user's kernel that has code, in order, and whether it ran.
    by_line: Mapping[tuple[str, int], bool]
    # The largest block dim.
    cores: int
    # Of the cases whose values were checked: the most cores that worked, and the most steps of one core.
    cores_with_values: int
    steps: int
    # In elements of a case's largest tensor.
    largest_with_values: int
    largest_with_offsets: int
    largest_in_every_dtype: int

    @property
    def lines(self) -> int:
        return len(self.by_line)

    @property
    def reached(self) -> int:
        return sum(self.by_line.values())

    @property
    def unreached(self) -> list[Stretch]:
        runs = groupby(self.by_line, lambda place: (place[0], self.by_line[place]))
        stretches = ((file, [line for _, line in places]) for (file, has_run), places in runs if not has_run)
        return [Stretch(file, lines[0], lines[-1]) for file, lines in stretches]


class OperatorScope(NamedTuple):
    """What the sweep covered."""

    chip: Chip
    # The dtype rows with a judged case, and the others.
    rows: tuple[str, ...]
    skipped_rows: tuple[str, ...]
    # Such as "MxN with gamma=N".
    forms: tuple[str, ...]
    # Where they come from, and sentences on what else was taken for granted.
    origin: str
    assumptions: tuple[str, ...]
    attrs: Mapping[str, tuple[str, ...]]
    # How many cases had each check of their values.
    value_checks: Mapping[str, int]
    reached_keys: tuple[int, ...]
    # Of those that the kernel declares. The host chooses the last only for cases that the user's flags exclude.
    unreached_keys: tuple[int, ...]
    ruled_out_keys: tuple[int, ...]
    coverage: SweepCoverage
    golden: GoldenTally
    # Of the judged cases, but for those with an error past the sweep's limits.
    largest_elements: int
    # Cases that were not tried, because they would have taken too long.
    left_out_for_time: int
    marks: tuple[CaseRecord, ...]
    # The keys of a tilecalc.toml that give these shapes.
    settings: Mapping[str, Any]


@dataclass(frozen=True)
class OperatorSweep:
    operator: str
    path: Path
    verdict: Verdict
    # What kept some or all cases from a verdict, and what to do.
    problems: tuple[Problem, ...] = ()
    # None if no case was tried.
    outcome: SweepOutcome[RunReport] | None = None
    scope: OperatorScope | None = None
    # The faults that the operator's tilecalc.toml accepts.
    accepted: tuple[Failure[RunReport], ...] = ()
    notes: tuple[Finding, ...] = ()
    # Faults with one cause have one number. Among them, the one that is nearest to the cause comes first.
    causes: Mapping[Finding, int] = field(default_factory=dict)
    # Its chip, if the operator was swept on others too.
    among_socs: str = ""

    @property
    def title(self) -> str:
        return f"{self.operator} on {self.among_socs}" if self.among_socs else self.operator

    def by_cause(self, faults: Iterable[Failure[RunReport]]) -> list[list[Failure[RunReport]]]:
        ranks = {finding: rank for rank, finding in enumerate(self.causes)}
        groups: dict[object, list[Failure[RunReport]]] = {}
        for fault in sorted(faults, key=lambda each: ranks.get(each.finding, len(ranks))):
            groups.setdefault(self.causes.get(fault.finding, fault.finding), []).append(fault)
        return list(groups.values())

    @property
    def judged(self) -> int:
        return self.outcome.tried - self.outcome.skipped if self.outcome else 0

    @property
    def failed(self) -> int:
        return self.outcome.failed if self.outcome else 0

    @property
    def failures(self) -> tuple[Failure[RunReport], ...]:
        return self.outcome.failures if self.outcome else ()

    @property
    def warnings(self) -> tuple[Failure[RunReport], ...]:
        return self.outcome.warnings if self.outcome else ()

    @property
    def reason(self) -> str:
        return " ".join("\n".join([str(each), *each.excerpt]) for each in self.problems)


def gravest(sweeps: Iterable[OperatorSweep]) -> OperatorSweep:
    return min(sweeps, key=lambda sweep: list(Verdict).index(sweep.verdict))


class OperatorSweeps(NamedTuple):
    """What one command swept."""

    # One for each operator and arch.
    sweeps: Sequence[OperatorSweep]
    # The command named one operator, and no folder to look in.
    is_one: bool
    # As it was typed, without where the report goes.
    command: str = ""
    not_swept: NotSwept = NotSwept()

    @property
    def by_operator(self) -> list[list[OperatorSweep]]:
        return [list(alike) for _, alike in groupby(self.sweeps, lambda sweep: sweep.path)]

    @property
    def is_one_sweep(self) -> bool:
        return self.is_one and len(self.sweeps) == 1

    @property
    def exit_status(self) -> int:
        verdicts = {sweep.verdict for sweep in self.sweeps}
        return 1 if Verdict.FAILED in verdicts else 0 if verdicts == {Verdict.OK} else 2
