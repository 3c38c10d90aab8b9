"""Fits the estimate's figures to times that others measured, and tests the fit on kernels that it has not seen.

A row of measured_times.csv has a measured time, and what tilecalc counted when it ran that kernel: the bytes, and how
often each cost lies on the longest path through the busiest core. docs/estimate.md names the sources.
"""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilecalc.spec.chips import CHIPS
from tilecalc.timing.chip import ChipTiming, timing_of
from tilecalc.timing.profile import contended_microseconds, launch_microseconds, shared_microseconds

Floats = NDArray[np.float64]

# Where the fit starts. A figure on which the times say nothing stays near its start.
CYCLE_COSTS = {
    "copy_call_cycles": 20.0,
    "vector_call_cycles": 20.0,
    "queue_cycles": 20.0,
    "handover_cycles": 20.0,
    "scalar_read_cycles": 10.0,
    "burst_cycles": 4.0,
    "cache_latency_cycles": 150.0,
    "memory_latency_cycles": 500.0,
}
FITTED = CYCLE_COSTS | {
    "launch_microseconds": 1.0,
    "block_microseconds": 0.03,
    "cache_bytes_per_microsecond": 5.2e6,
    "memory_bytes_per_microsecond": 1.8e6,
    "contention_exponent": 2.0,
}
# The vendor's figures.
PEAK_BYTES_PER_MICROSECOND = {"main memory": 1.8e6, "cache": 5.2e6}
# Errors past this count in proportion, not as squares, so that a few odd times do not steer the fit.
_ORDINARY_ERROR = 0.1
# A figure that is e times its start costs as much as one time that is off by this share. The times of one kernel err
# together, so this is about as much as one kernel that is off by a fifth.
_PULL_TO_START = 0.5


class Measurement(NamedTuple):
    kernel: str
    case: str
    chip: ChipTiming
    microseconds: float
    # False where the kernel turns the cache off.
    is_modelled: bool
    block_dim: int
    moved_bytes: float
    cache_bytes: float
    memory_bytes: float
    other_cycles: float
    counts: dict[str, float]


def measurements() -> list[Measurement]:
    with Path(__file__).with_name("measured_times.csv").open(encoding="utf-8") as file:
        return [_measurement(row) for row in csv.DictReader(file)]


def _measurement(row: dict[str, str]) -> Measurement:
    chip = timing_of(CHIPS[row["soc"]])
    assert chip is not None
    return Measurement(
        row["kernel"],
        row["case"],
        chip,
        float(row["microseconds"]),
        row["modelled"] == "yes",
        int(row["block_dim"]),
        float(row["moved_bytes"]),
        float(row["cache_bytes"]),
        float(row["memory_bytes"]),
        float(row["other_cycles"]),
        {name: float(row[name.removesuffix("_cycles")]) for name in CYCLE_COSTS},
    )


def estimated(row: Measurement, figures: dict[str, float]) -> float:
    """With these figures in place of the chip's."""
    chip = row.chip._replace(**figures)  # type: ignore[arg-type]
    cycles = row.other_cycles + sum(count * getattr(chip, name) for name, count in row.counts.items())
    shared = shared_microseconds(row.cache_bytes, row.memory_bytes, chip)
    return launch_microseconds(row.block_dim, chip) + contended_microseconds(cycles, shared, chip)


def _least_error(
    predict: Callable[[Measurement, dict[str, float]], float], start: dict[str, float], rows: Sequence[Measurement]
) -> dict[str, float]:
    """Gauss-Newton steps on the logarithms of the figures and the times."""
    rows = [row for row in rows if row.is_modelled]

    def figures(shifts: Floats) -> dict[str, float]:
        return {name: float(value * np.exp(shift)) for (name, value), shift in zip(start.items(), shifts, strict=True)}

    def errors(shifts: Floats) -> Floats:
        tried = figures(shifts)
        return np.array([np.log(predict(row, tried) / row.microseconds) for row in rows])

    shifts, nudges = np.zeros(len(start)), np.eye(len(start))
    for _ in range(25):
        now = errors(shifts)
        slopes = np.stack([(errors(shifts + 1e-4 * nudge) - now) / 1e-4 for nudge in nudges], axis=1)
        weighted = slopes.T * _ORDINARY_ERROR / np.maximum(np.abs(now), _ORDINARY_ERROR)
        pull = _PULL_TO_START**2
        shifts -= np.clip(np.linalg.solve(weighted @ slopes + pull * nudges, weighted @ now + pull * shifts), -0.3, 0.3)
    return figures(shifts)


def fit(rows: Sequence[Measurement]) -> dict[str, float]:
    return _least_error(estimated, FITTED, rows)


def _left_out_errors(
    predict: Callable[[Measurement, dict[str, float]], float], start: dict[str, float], rows: Sequence[Measurement]
) -> list[float]:
    kernels = {row.kernel for row in rows}
    fits = {each: _least_error(predict, start, [row for row in rows if row.kernel != each]) for each in kernels}
    return [predict(row, fits[row.kernel]) / row.microseconds - 1 for row in rows]


def model_errors(rows: Sequence[Measurement]) -> list[float]:
    """Each row's relative error, from a fit without its kernel."""
    return _left_out_errors(estimated, FITTED, rows)


def baseline_errors(rows: Sequence[Measurement], bytes_per_microsecond: float) -> list[float]:
    """The same for bytes over a peak bandwidth, plus a constant."""

    def predict(row: Measurement, figures: dict[str, float]) -> float:
        return figures["constant"] + row.moved_bytes / bytes_per_microsecond

    return _left_out_errors(predict, {"constant": 2.0}, rows)


class Summary(NamedTuple):
    median: float
    nine_in_ten: float
    worst: float


def summary(errors: Sequence[float]) -> Summary:
    return Summary(*map(float, np.quantile(np.abs(errors), [0.5, 0.9, 1], method="higher")))
