"""What the sweep of one operator found, as plain records for every output format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from tilecalc.errors import Problem
from tilecalc.results.codes import Code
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
    # A case had no verdict because of this machine's limits.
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


class OperatorScope(NamedTuple):
    """What the sweep covered."""

    chip: Chip
    # The dtype rows with a judged case, and the others.
    rows: tuple[str, ...]
    skipped_rows: tuple[str, ...]
    # Such as "MxN with gamma=N".
    forms: tuple[str, ...]
    attrs: Mapping[str, tuple[str, ...]]
    # How many cases had each check of their values.
    value_checks: Mapping[str, int]
    reached_keys: tuple[int, ...]
    # Those that the kernel declares.
    unreached_keys: tuple[int, ...]
    # Of the judged cases.
    largest_elements: int
    # Cases that were not tried, because they would have taken too long.
    left_out_for_time: int
    marks: tuple[CaseRecord, ...]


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

    @property
    def judged(self) -> int:
        return self.outcome.tried - self.outcome.skipped if self.outcome else 0

    @property
    def failures(self) -> tuple[Failure[RunReport], ...]:
        return self.outcome.failures if self.outcome else ()

    @property
    def warnings(self) -> tuple[Failure[RunReport], ...]:
        return self.outcome.warnings if self.outcome else ()

    @property
    def reason(self) -> str:
        return " ".join(map(str, self.problems))


class OperatorSweeps(NamedTuple):
    """What one command swept."""

    sweeps: Sequence[OperatorSweep]
    # The command named one operator, and no folder to look in.
    is_one: bool
    # As it was typed, without where the report goes.
    command: str = ""
    not_swept: NotSwept = NotSwept()

    @property
    def exit_status(self) -> int:
        verdicts = {sweep.verdict for sweep in self.sweeps}
        return 1 if Verdict.FAILED in verdicts else 0 if verdicts == {Verdict.OK} else 2
