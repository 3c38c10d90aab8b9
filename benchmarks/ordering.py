"""What the race check costs, in CPU time and in memory."""

import os
import random
import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from tilecalc.native.operator import Operator
from tilecalc.spec.launch import Launch

_EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
_CASES = 40
_HELD_BYTES = 1 << 22
TILE_COUNTS = (10_000, 1_000_000)


def _sweep_like(example: str) -> list[Launch]:
    """Seeded shapes whose sizes are spread evenly over the powers of two."""
    rng = random.Random(0)
    if example == "softmax":
        return [Launch(shape=(int(2 ** rng.uniform(0, 15)), int(2 ** rng.uniform(0, 15)))) for _ in range(_CASES)]
    return [Launch(shape=(int(2 ** rng.uniform(0, 31)),)) for _ in range(_CASES)]


def _stream(tiles: int) -> Launch:
    """A small UB makes a tile about 1,000 elements."""
    return Launch(shape=(1024 * tiles,), dtype="float32", cores=2, ub=32_768)


def _cpu_seconds(operator: Operator, launches: list[Launch], order: str) -> float:
    before = sum(os.times()[:4])
    for launch in launches:
        operator.run(launch, held_bytes=_HELD_BYTES, with_fields=False, settings={"order": order})
    return sum(os.times()[:4]) - before


def times(rounds: int) -> dict[str, tuple[float, float]]:
    """For each load, the median CPU seconds without the check and with it."""
    loads = {f"{_CASES} cases of {name}": (name, _sweep_like(name)) for name in ("scaled_add", "softmax")}
    loads[f"one stream of {TILE_COUNTS[-1]:,} tiles"] = ("scaled_add", [_stream(TILE_COUNTS[-1])])
    result = {}
    for load, (example, launches) in loads.items():
        operator = Operator(_EXAMPLES / example)
        # This round builds the variants.
        _cpu_seconds(operator, launches, "0")
        pairs = [[_cpu_seconds(operator, launches, order) for order in "01"] for _ in range(rounds)]
        result[load] = median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)
    return result


def _children_megabytes(tiles: int) -> float:
    _cpu_seconds(Operator(_EXAMPLES / "scaled_add"), [_stream(tiles)], "1")
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024


def peak_megabytes(tiles: int) -> float:
    """Of the largest child, so everything must be built already. A fresh process has had no other children."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_children_megabytes, tiles).result()
