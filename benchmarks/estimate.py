"""Fits the estimate's figures to times that others measured, and tests the fit on kernels that were set aside.

A row of measured_times.csv has a measured time, and what tilecalc counted when it ran that kernel: the bytes, and how
often each cost lies on the longest path through the busiest core. docs/estimate.md names the sources.
"""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from tilecalc.spec.chips import CHIPS
from tilecalc.timing.chip import ArithmeticCycles, ChipTiming, timing_of
from tilecalc.timing.error import Error, Kind
from tilecalc.timing.profile import contended_microseconds, launch_microseconds, shared_microseconds

Floats = NDArray[np.float64]

# Where the fit starts. A figure on which the times say nothing stays near its start.
_CORE_COSTS = {
    "vector_start_cycles": 22.0,
    "copy_call_cycles": 20.0,
    "vector_call_cycles": 30.0,
    "queue_cycles": 20.0,
    "handover_cycles": 16.0,
    "scalar_read_cycles": 10.0,
    "scalar_write_cycles": 5.0,
    "cached_read_cycles": 2.0,
    "line_cycles": 150.0,
    "memory_line_cycles": 300.0,
    "written_line_cycles": 100.0,
    "integer_cycles": 0.7,
    "multiplication_cycles": 2.0,
    "float_cycles": 2.0,
    "division_cycles": 12.0,
    "branch_cycles": 1.5,
    "burst_cycles": 4.0,
    "cache_latency_cycles": 150.0,
    "memory_latency_cycles": 500.0,
}
_REGISTER_COSTS = {"register_call_cycles": 0.8}
CYCLE_COSTS = _CORE_COSTS | _REGISTER_COSTS
_CHIP_FIGURES = {
    "launch_microseconds": 1.0,
    "block_microseconds": 0.03,
    "toolkit_microseconds": 0.7,
    "cold_start_microseconds": 4.0,
    "memory_bytes_per_microsecond": 1.5e6,
}
FITTED_BY_ARCH = {
    "2201": _CORE_COSTS | _CHIP_FIGURES | {"cache_bytes_per_microsecond": 5.2e6},
    # Its times are too few for the core's costs, so its rows have those under `other_cycles`.
    "3510": _REGISTER_COSTS | _CHIP_FIGURES,
}
# Errors past this count less and less, so that a few odd times do not steer the fit.
_ORDINARY_ERROR = 0.2
# A figure that is e times its start costs as much as one time that is off by this share.
_PULL_TO_START = 0.12
# A kind with fewer operators than this says little, and gets no smaller errors than all kinds together.
_TELLING_OPERATORS = 5
# Another arch has its figures where it has no times of its own, and so its errors too.
_FIRST_ARCH = "2201"
# Versions whose times differ by less are not ranked.
CLEAR_DIFFERENCE = 1.2


class Measurement(NamedTuple):
    source: str
    kernel: str
    case: str
    version: str
    chip: ChipTiming
    microseconds: float
    # "fit"; or "aside", for a time that was looked at only after the fit; or "known", for one of neither.
    use: str
    kind: str
    is_cold: bool
    has_host: bool
    block_dim: int
    cache_bytes: float
    memory_bytes: float
    other_cycles: float
    counts: dict[str, float]

    @property
    def operator(self) -> str:
        return f"{self.source} {self.kernel}"


def measurements(*uses: str, arch: str = _FIRST_ARCH) -> list[Measurement]:
    with Path(__file__).with_name("measured_times.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if CHIPS[row["soc"]].arch.name == arch]
    return [_measurement(row) for row in rows if row["use"] in uses or not uses]


def _measurement(row: dict[str, str]) -> Measurement:
    chip = timing_of(CHIPS[row["soc"]])
    assert chip is not None
    return Measurement(
        row["source"],
        row["kernel"],
        row["case"],
        row["version"],
        chip,
        float(row["microseconds"]),
        row["use"],
        row["kind"],
        row["cold"] == "yes",
        row["host"] == "yes",
        int(row["block_dim"]),
        float(row["cache_bytes"]),
        float(row["memory_bytes"]),
        float(row["other_cycles"]),
        {name: float(row[name.removesuffix("_cycles")]) for name in CYCLE_COSTS},
    )


def figure_of(chip: ChipTiming, name: str) -> float:
    return float(getattr(chip.arithmetic if name in ArithmeticCycles._fields else chip, name))


def with_figures(chip: ChipTiming, figures: dict[str, float]) -> ChipTiming:
    own = {name: value for name, value in figures.items() if name in ChipTiming._fields}
    arithmetic = chip.arithmetic._replace(**{name: figures[name] for name in figures.keys() - own})
    return chip._replace(**own, arithmetic=arithmetic)  # type: ignore[arg-type]


def estimated(rows: Sequence[Measurement], figures: dict[str, float] | None = None) -> Floats:
    """With these figures in place of the chips'."""
    chips = {row.chip.megahertz: row.chip for row in rows}
    chips = {clock: with_figures(chip, figures or {}) for clock, chip in chips.items()}
    costs = {clock: [figure_of(chip, name) for name in CYCLE_COSTS] for clock, chip in chips.items()}

    def microseconds(row: Measurement) -> float:
        chip = chips[row.chip.megahertz]
        cycles = row.other_cycles + sum(map(float.__mul__, row.counts.values(), costs[chip.megahertz]))
        shared = shared_microseconds(row.cache_bytes, row.memory_bytes, chip)
        start = launch_microseconds(row.block_dim, row.has_host, chip) + row.is_cold * chip.cold_start_microseconds
        return start + contended_microseconds(cycles, shared, chip)

    return np.array([microseconds(row) for row in rows])


def _measured(rows: Sequence[Measurement]) -> Floats:
    return np.array([row.microseconds for row in rows])


def _shares(rows: Sequence[Measurement]) -> Floats:
    """Those of one operator add up to 1."""
    times = Counter(row.operator for row in rows)
    return np.array([1 / times[row.operator] for row in rows])


def fit(rows: Sequence[Measurement]) -> dict[str, float]:
    """Gauss-Newton steps on the logarithms of the figures and the times. The times of one operator err together."""
    starts = FITTED_BY_ARCH[rows[0].chip.arch]

    def figures(shifts: Floats) -> dict[str, float]:
        return {name: float(value * np.exp(shift)) for (name, value), shift in zip(starts.items(), shifts, strict=True)}

    def errors(shifts: Floats) -> Floats:
        return np.log(estimated(rows, figures(shifts)) / _measured(rows))

    shifts, nudges, pull = np.zeros(len(starts)), np.eye(len(starts)), _PULL_TO_START**2
    for _ in range(30):
        now = errors(shifts)
        slopes = np.stack([(errors(shifts + 1e-4 * nudge) - now) / 1e-4 for nudge in nudges], axis=1)
        weighted = slopes.T * np.sqrt(_shares(rows)) / (1 + (now / _ORDINARY_ERROR) ** 2)
        shifts -= np.clip(np.linalg.solve(weighted @ slopes + pull * nudges, weighted @ now + pull * shifts), -0.3, 0.3)
    return figures(shifts)


def _quantile(values: Floats, weights: Floats, share: float) -> float:
    order = np.argsort(values)
    return float(values[order][np.searchsorted(np.cumsum(weights[order]), share * weights.sum() - 1e-9)])


def error_among(rows: Sequence[Measurement], kind: Kind = "scalar") -> Error:
    """Each operator counts once. `kind` only labels it."""
    ratios, shares = estimated(rows) / _measured(rows), _shares(rows)
    median, nine_in_ten = (_quantile(np.abs(ratios - 1), shares, share) for share in (0.5, 0.9))
    low, high = (_quantile(1 / ratios, shares, share) for share in (0.1, 0.9))
    return Error(kind, round(shares.sum()), *(round(each, 2) for each in (median, nine_in_ten, low, high)))


def _widened(own: Error, other: Error) -> Error:
    return own._replace(
        median=max(own.median, other.median),
        nine_in_ten=max(own.nine_in_ten, other.nine_in_ten),
        low=min(own.low, other.low),
        high=max(own.high, other.high),
    )


def stated_errors(arch: str) -> Iterator[Error]:
    """What tilecalc/timing/errors.json must have."""
    aside = measurements("aside", arch=arch)
    for kind in get_args(Kind):
        overall, rows = error_among(aside, kind), [row for row in aside if row.kind == kind]
        own = error_among(rows, kind) if rows else overall._replace(operators=0)
        if own.operators < _TELLING_OPERATORS:
            own = _widened(own, overall)
        if not rows and arch != _FIRST_ARCH:
            own = _widened(own, next(each for each in stated_errors(_FIRST_ARCH) if each.kind == kind))
        yield own


class Pair(NamedTuple):
    slow: Measurement
    fast: Measurement
    estimated_gain: float

    @property
    def measured_gain(self) -> float:
        return self.slow.microseconds / self.fast.microseconds

    @property
    def is_right(self) -> bool:
        """A tie is not."""
        return self.estimated_gain > 1.02


def version_pairs(rows: Sequence[Measurement]) -> Iterator[Pair]:
    """Two versions of one operator on one case, whose times clearly differ."""
    timed = sorted(zip(rows, estimated(rows), strict=True), key=lambda each: -each[0].microseconds)
    for (slow, before), (fast, after) in combinations(timed, 2):
        is_pair = (slow.operator, slow.case) == (fast.operator, fast.case)
        if is_pair and slow.microseconds >= CLEAR_DIFFERENCE * fast.microseconds:
            yield Pair(slow, fast, float(before / after))
