"""What a sweep found."""

from dataclasses import dataclass
from typing import Any

from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.report import Report, resolved_case


def skip_reason(report: Report | None) -> str | None:
    """Why there were no values to check, or None if the case counts. A host's `skip` has no report."""
    if report is None:
        return "the host said skip"
    if report.tiling is None and all(finding.code != Code.HOST_FAILED for finding in report.findings):
        return report.findings[-1].code
    return None


def faults(report: Report | None) -> list[Finding]:
    """The first error or warning of each code. A skipped case has none."""
    if report is None or skip_reason(report):
        return []
    by_code: dict[str, Finding] = {}
    for finding in report.findings:
        if finding.severity != "note":
            by_code.setdefault(finding.code, finding)
    return list(by_code.values())


@dataclass(frozen=True)
class Fault:
    """One finding code: how many swept cases drew it, and the smallest case that shrinking reached."""

    count: int
    report: Report
    finding: Finding
    # False if a newly started host did not fail this way again.
    repeats: bool

    def case_keys(self) -> dict[str, Any]:
        """A config case that draws the finding. It has the values, also where a recipe chose them."""
        report = self.report.to_dict()
        values = {key: report[key] for key in ("tiling", "block_dim") if report[key] is not None}
        return resolved_case(self.report) | values


@dataclass(frozen=True)
class SweepOutcome:
    scheme: str
    # What supplied the values, such as "recipe guide".
    source: str
    op: str
    input_count: int
    chip: str
    cores: int
    ub_bytes: int
    # Those with a checked case, and those whose every case was skipped.
    dtypes: tuple[str, ...]
    skipped_dtypes: tuple[str, ...]
    patterns: tuple[str, ...]
    seed: int
    # Skipped cases count as tried.
    tried: int
    failed: int
    replayed: int
    skipped_by_reason: dict[str, int]
    failures: tuple[Fault, ...]
    # Empty under strict, where they are failures.
    warnings: tuple[Fault, ...]

    @property
    def skipped(self) -> int:
        return sum(self.skipped_by_reason.values())

    @property
    def ok(self) -> bool:
        return not self.failed
