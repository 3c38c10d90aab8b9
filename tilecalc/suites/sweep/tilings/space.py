"""What a sweep may try: a family of shapes in some dtypes, within the limits of what is swept."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeVar

from tilecalc.results.judgement import ReportT
from tilecalc.spec.dtypes import DType
from tilecalc.suites.sweep.edges import Scale
from tilecalc.suites.sweep.family import ShapeFamily, Shapes

CaseT_co = TypeVar("CaseT_co", covariant=True)


class SweepCandidate(NamedTuple):
    """What varies from one swept case to the next."""

    dtype: DType
    shapes: Shapes


class Space(Protocol[CaseT_co, ReportT]):
    @property
    def family(self) -> ShapeFamily: ...

    @property
    def dtypes(self) -> Sequence[DType]: ...

    def large_size(self, dtype: DType) -> int:
        """A size at which every core runs whole tiles."""

    def scale(self, dtype: DType, large: ReportT | None) -> Scale:
        """The lengths that edges are built around, from the report on a candidate of `large_size` if there is one."""

    def within_reach(self, candidate: SweepCandidate) -> bool:
        """Whether a fault in this candidate could be blamed on the subject. Others are never tried."""

    def case(self, candidate: SweepCandidate, sought: str | None = None) -> CaseT_co:
        """While shrinking, `sought` is the one finding code that matters, and checks that cannot give it may be off."""

    def blamed(self, report: ReportT) -> ReportT:
        """The report as the sweep counts it, which may excuse faults that come from the space's own limits."""

    def checked_values(self, report: ReportT) -> bool:
        """Whether real values were computed and compared, and not only addresses."""
