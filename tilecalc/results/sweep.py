"""What a sweep found."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

from tilecalc.results.findings import Finding
from tilecalc.results.judgement import Judgement, ReportT
from tilecalc.spec.dtypes import DType

if TYPE_CHECKING:
    from tilecalc.model.kernel.workload import Workload


def faults(report: Judgement) -> list[Finding]:
    """The first error or warning of each code. A skipped case has none."""
    by_code: dict[str, Finding] = {}
    for finding in report.findings if report.status == "judged" else ():
        if finding.severity != "note":
            by_code.setdefault(finding.code, finding)
    return list(by_code.values())


@dataclass(frozen=True)
class Failure(Generic[ReportT]):
    """One finding code: how many swept cases produced it, and the smallest case that shrinking reached."""

    count: int
    report: ReportT
    finding: Finding
    # False if a newly started subject did not fail this way again.
    repeats: bool
    # The shell command that reproduces it.
    command: str

    def case_keys(self) -> dict[str, Any]:
        """A config case that produces the finding. It has the values, also where a recipe chose them."""
        report = self.report.to_dict()
        return {**report["case"], **{key: report[key] for key in ("tiling", "block_dim") if report[key] is not None}}


@dataclass(frozen=True)
class SweepOutcome(Generic[ReportT]):
    seed: int
    # Skipped cases count as tried.
    tried: int
    failed: int
    # The cases in which real values were checked too.
    with_values: int
    # Those with a checked case, and those whose every case was skipped.
    checked_dtypes: frozenset[DType]
    skipped_dtypes: frozenset[DType]
    skipped_by_reason: dict[str, int]
    failures: tuple[Failure[ReportT], ...]
    # Empty under strict, where they are failures.
    warnings: tuple[Failure[ReportT], ...]

    @property
    def skipped(self) -> int:
        return sum(self.skipped_by_reason.values())

    @property
    def ok(self) -> bool:
        return not self.failed


class SchemeScope(NamedTuple):
    """What a sweep of a scheme's values covered."""

    scheme: str
    # What supplied the values, such as "recipe guide".
    source: str
    is_users_own: bool
    # One of the cases, for the op, the number of inputs and the chip.
    work: "Workload"
    dtypes: tuple[str, ...]
    skipped_dtypes: tuple[str, ...]
    patterns: tuple[str, ...]
