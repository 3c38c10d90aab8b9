"""What came of a golden: in one launch, and in all the cases of a sweep."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from tilecalc.errors import counted

# Only a golden tells which parts of an in-out should change.
INOUT_WITHOUT_GOLDEN = "Without a golden, a lost update or a wrong slot may not show."


class Lapse(Enum):
    """How much it matters that a golden which nobody asked for was not applied to a case."""

    # It is for another operator, or it is the test kit's and cannot run here.
    EXCUSED = auto()
    # The cause may be the case. A sweep needs another in which it compares something.
    OF_CASE = auto()
    # The same, and a run of this case alone has no verdict.
    OF_VALUES = auto()
    # The file must be mended, or turned off.
    BROKEN = auto()


class GoldenUse(NamedTuple):
    name: str
    # By a flag or in tilecalc.toml. Otherwise the folder only ships it.
    is_asked: bool
    # Why it was not applied, or "".
    problem: str = ""
    # The outputs that it gives.
    outputs: tuple[str, ...] = ()
    # The elements for which it gives a number. NaN and infinity do not count.
    compared: int = 0
    # Relative. None if nothing was compared.
    largest_error: float | None = None
    mean_error: float | None = None
    # It goes with `problem`.
    lapse: Lapse = Lapse.EXCUSED
    # The outputs in which most results are far off, and pass only as cancellation.
    drowned: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        figures = {key: getattr(self, key) for key in ("compared", "largest_error", "mean_error")}
        return {"name": self.name, "problem": self.problem or None, **figures}


def errors_text(largest: float, mean: float) -> str:
    return f"largest error {largest:.2g}, mean {mean:.2g}"


def unapplied_text(name: str, problem: str) -> str:
    """For a golden that nobody asked for."""
    return f"The formula is not checked with {name}: {problem} To go on without it, add --no-golden."


def drowned_text(name: str, outputs: Iterable[str]) -> str:
    return (
        f"most results in {', '.join(outputs)} are more than 10% off {name}, and so near zero that cancellation may "
        "be the cause. Give other values with --data, or your own limits with --rtol and --atol."
    )


@dataclass
class GoldenTally:
    name: str = ""
    is_asked: bool = False
    # Those in which it gave a number to compare with.
    cases: int = 0
    special_cases: int = 0
    unapplied_cases: int = 0
    # Of the first of those.
    problem: str = ""
    compared: int = 0
    largest_error: float = 0
    _error_sum: float = field(default=0, repr=False)
    # The first problem of each kind.
    _lapses: dict[Lapse, str] = field(default_factory=dict, repr=False)
    # By output: whether it was drowned in every case.
    _is_drowned: dict[str, bool] = field(default_factory=dict, repr=False)

    def add(self, use: GoldenUse | None) -> None:
        if use is None:
            return
        self.name, self.is_asked, self.problem = use.name, use.is_asked, self.problem or use.problem
        self.cases += use.compared > 0
        self.unapplied_cases += bool(use.problem)
        self.compared += use.compared
        self.largest_error = max(self.largest_error, use.largest_error or 0)
        self._error_sum += (use.mean_error or 0) * use.compared
        if use.problem:
            self._lapses.setdefault(use.lapse, use.problem)
        for output in use.outputs if use.compared else ():
            self._is_drowned[output] = self._is_drowned.get(output, True) and output in use.drowned

    @property
    def obstacle(self) -> str:
        """Why the sweep cannot say ok, or ""."""
        if self.is_asked and not self.cases:
            return self.text
        grave = [Lapse.BROKEN] if self.cases else [Lapse.BROKEN, Lapse.OF_VALUES, Lapse.OF_CASE]
        if problem := next(filter(None, map(self._lapses.get, grave)), ""):
            return unapplied_text(self.name, problem)
        drowned = [output for output, is_drowned in self._is_drowned.items() if is_drowned]
        return f"In every case, {drowned_text(self.name, drowned)}" if drowned else ""

    @property
    def text(self) -> str:
        """Empty if there is no golden."""
        if not self.cases:
            why = self.problem or "no case had an output whose values could be checked."
            return self.name and f"Nothing was compared with {self.name}: {why}"
        special = f", and in {self.special_cases:,} more with special values" if self.special_cases else ""
        errors = errors_text(self.largest_error, self._error_sum / self.compared)
        text = f"Compared with {self.name} in {counted(self.cases, 'case')} ({errors}){special}."
        if self.unapplied_cases:
            text += f" It was not applied to {counted(self.unapplied_cases, 'case')}. In the first: {self.problem}"
        return text

    def to_dict(self) -> dict[str, Any] | None:
        if not self.name:
            return None
        errors = (self.largest_error, self._error_sum / self.compared) if self.compared else (None, None)
        use = GoldenUse(self.name, self.is_asked, self.problem, (), self.compared, *errors)
        return use.to_dict() | {key: getattr(self, key) for key in ("cases", "special_cases", "unapplied_cases")}
