"""What `tune` found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tilecalc.results.run_report import RunReport
from tilecalc.spec.tensors import Number
from tilecalc.timing.estimate import Estimate


class Candidate(NamedTuple):
    set: Mapping[str, Number]
    block_dim: int
    estimate: Estimate
    # Whether its outputs have the original's bits. Otherwise they differ by rounding.
    is_exact: bool
    # Whether the kernel gets the same numbers as without it.
    is_original: bool

    @property
    def microseconds(self) -> float:
        return self.estimate.microseconds

    def is_close_to(self, other: Estimate) -> bool:
        """Whether the difference is within the error of either estimate."""
        return any(each.error.hides(self.microseconds, other.microseconds) for each in (self.estimate, other))


@dataclass(frozen=True)
class TuneReport:
    # The case with the host's own numbers. If it has an error, nothing else was tried.
    original: RunReport
    # Fastest first.
    candidates: tuple[Candidate, ...] = ()
    # By the code of the first error, or by why the run has no verdict. The most frequent comes first.
    rejected: Mapping[str, int] = field(default_factory=dict)
    # One for each of those.
    rejected_examples: Mapping[str, Mapping[str, Number]] = field(default_factory=dict)
    # So many gave the kernel the same numbers as another, and the budget did not reach so many.
    repeated: int = 0
    untried: int = 0

    @property
    def ok(self) -> bool:
        return bool(self.candidates)

    @property
    def tried(self) -> int:
        return len(self.candidates) + sum(self.rejected.values()) + self.repeated

    def command(self, settings: Mapping[str, Number]) -> str:
        """It runs one candidate."""
        original = self.original
        return original.launch.model_copy(update={"set": settings}).command(original.path, original.options)

    def to_dict(self) -> dict[str, Any]:
        original = self.original.to_dict()
        return {
            **{key: original[key] for key in ("format_version", "operator", "case")},
            "ok": self.ok,
            "original": {
                **{key: original[key] for key in ("ok", "block_dim", "tiling", "findings")},
                "microseconds": (original["estimate"] or {}).get("microseconds"),
            },
            "candidates": [self._as_dict(each) for each in self.candidates],
            "rejected": dict(self.rejected),
            "tried": self.tried,
            "repeated": self.repeated,
            "untried": self.untried,
        }

    def _as_dict(self, candidate: Candidate) -> dict[str, Any]:
        assert self.original.estimate
        return {
            "set": dict(candidate.set),
            "microseconds": round(candidate.microseconds, 3),
            "block_dim": candidate.block_dim,
            "bound": candidate.estimate.bound,
            "error": candidate.estimate.error_dict(),
            "within_error_of_fastest": candidate.is_close_to(self.candidates[0].estimate),
            "within_error_of_original": candidate.is_close_to(self.original.estimate),
            "exact": candidate.is_exact,
        }
