"""How far the estimate was off for kernels that had no part in making it. docs/estimate.md has the measurement."""

import json
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

# What limits a kernel.
Kind = Literal["launch", "copies", "vector", "scalar"]
# From this error of nine in ten on, one figure would promise too much.
_WIDE = 0.3


class Error(NamedTuple):
    kind: Kind
    # How many were measured. Each counts once, however many times it has.
    operators: int
    median: float
    nine_in_ten: float
    # Eight in ten measured times lie between these multiples of their estimates.
    low: float
    high: float

    @property
    def is_wide(self) -> bool:
        return self.nine_in_ten >= _WIDE

    def hides(self, microseconds: float, other: float) -> bool:
        """Whether two estimates are too close to tell which kernel is faster."""
        return max(microseconds, other) <= min(microseconds, other) * (1 + self.median)


@cache
def error_of(arch: str, kind: Kind) -> Error:
    return Error(kind, **json.loads(Path(__file__).with_name("errors.json").read_bytes())[arch][kind])
