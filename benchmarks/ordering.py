"""What the race check costs, in CPU time and in memory."""

import os
import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest.mock import patch

from tilecalc.native.judge.report import Judged
from tilecalc.native.operator import Operator
from tilecalc.results.run_report import Ending
from tilecalc.spec.launch import Launch
from tilecalc.suites.sweep.source.run import sweep_operator

_EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
TILE_COUNTS = (10_000, 1_000_000)


class _Case(NamedTuple):
    launch: Launch
    held_bytes: int


def _cases_of_sweep(example: str) -> list[_Case]:
    """Those that a default sweep judges."""
    cases = []
    judge = Operator.judge

    def noting(operator: Operator, launch: Launch, held_bytes: int, most_work: float) -> Judged:
        judged = judge(operator, launch, held_bytes, most_work)
        if judged.outcome.ending is Ending.JUDGED:
            cases.append(_Case(launch, held_bytes))
        return judged

    with patch.object(Operator, "judge", noting):
        sweep_operator(_EXAMPLES / example, {})
    return cases


def _stream(tiles: int) -> _Case:
    """A small UB makes a tile about 1,000 elements."""
    return _Case(Launch(shape=(1024 * tiles,), dtype="float32", cores=2, ub=32_768), 0)


def _cpu_seconds(example: str, cases: list[_Case], checks_order: bool) -> float:
    before = sum(os.times()[:4])
    # The workers' time is counted when they end.
    with Operator(_EXAMPLES / example) as operator:
        for launch, held_bytes in cases:
            operator.judge(launch, held_bytes, checks_order=checks_order)
    return sum(os.times()[:4]) - before


def times(rounds: int) -> dict[str, tuple[float, float]]:
    """For each load, the median CPU seconds without the check and with it."""
    loads = [(f"the sweep of {name}", name, _cases_of_sweep(name)) for name in ("scaled_add", "softmax")]
    loads.append((f"a stream of {TILE_COUNTS[-1]:,} tiles", "scaled_add", [_stream(TILE_COUNTS[-1])]))
    result = {}
    for load, example, cases in loads:
        pairs = [[_cpu_seconds(example, cases, order) for order in (False, True)] for _ in range(rounds)]
        result[load] = median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)
    return result


def _children_megabytes(tiles: int) -> float:
    _cpu_seconds("scaled_add", [_stream(tiles)], True)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024


def peak_megabytes(tiles: int) -> float:
    """Of the largest child, so everything must be built already. A fresh process has had no other children."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_children_megabytes, tiles).result()
