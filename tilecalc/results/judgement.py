"""What every report tells, whichever judge made it. Checks and sweeps rely on no more."""

from typing import Any, Literal, Protocol, TypeVar

from tilecalc.results.findings import Finding

# "skipped": there was nothing to judge, as when no plan exists or a host refuses the case. That is never ok.
Status = Literal["judged", "skipped"]


class Judgement(Protocol):
    @property
    def status(self) -> Status: ...

    @property
    def skip_reason(self) -> str | None:
        """A few words that summaries group by. None unless the status is skipped."""

    @property
    def ok(self) -> bool: ...

    @property
    def findings(self) -> tuple[Finding, ...]: ...

    @property
    def description(self) -> str:
        """What was judged, in one line."""

    def to_dict(self) -> dict[str, Any]: ...


ReportT = TypeVar("ReportT", bound=Judgement)
