"""Whole processes, timed side by side: every round runs each command once, and a figure is a ratio of medians."""

import compileall
import json
import os
import random
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import islice, product
from pathlib import Path
from statistics import median
from typing import NamedTuple

import tilecalc
from benchmarks.real_shapes import DTYPES, Shape

BARE_IMPORTS = """
import click, numpy, pydantic, rich.console, rich.table
class Model(pydantic.BaseModel):
    size: int
"""
_PLAIN_NUMPY = """
import numpy as np
rng = np.random.default_rng(0)
x, y = rng.random((8192, 8192), np.float32), rng.random((8192, {columns}), np.float32)
assert np.array_equal(x + y, x + y)
"""
_NUMPY_NORM = """
import numpy as np
rng = np.random.default_rng(0)
x, gamma = rng.random((4096, 4096), np.float32), rng.random(4096, np.float32)
def norm(x):
    return x / np.sqrt(np.mean(x * x, axis=-1, keepdims=True) + 1e-6) * gamma
assert np.allclose(norm(x), norm(x.astype(np.float64)))
"""
_FORMULA = "plan --formula 'y = x * rsqrt(mean(x * x, axis=-1) + 1e-6) * gamma' --dtype fp32"
_REPLAY = "plan --shape 8192x8192 --dtype float32 --replay on"

# What is measured, its command, the command that it is held against, and the bound on their ratio.
RATIOS = [
    ("`plan` on the README's example, replay included", "plan", "bare imports", 1.3),
    ("`--help`", "help", "bare imports", 0.5),
    ("`--version`", "version", "bare imports", 0.5),
    ("strided plan of 2^40 elements, replay off", "huge plan", "plan of 256 elements", 1.2),
    ("`check` of 2,000 real broadcast cases, replay off", "2,000 cases", "bare imports", 5),
    ("`check` of 20,000 such cases", "20,000 cases", "2,000 cases", 10),
    ("`check` of 2,000 seeded random cases, replay off", "random cases", "bare imports", 5),
    ("replay of an 8192x8192 float32 add", "replay", "plain numpy", 1.5),
    ("the same with a column broadcast", "column replay", "plain numpy, column", 1.5),
    ("the same add in tiles of 4 blocks", "small tiles", "replay", 2),
    ("`plan --formula` of RMSNorm at 4096x4096, replay off", "formula", "bare imports", 2),
    ("the same at 1048576x1048576", "huge formula", "bare imports", 2),
    ("its replay at 4096x4096, in float32", "formula replay", "plain numpy, norm", 3),
]
REPLAYS = ("replay", "column replay", "small tiles")


class Timing(NamedTuple):
    seconds: float
    peak_megabytes: float


def _distinct_cases(pairs: list[tuple[Shape, Shape]]) -> Iterator[dict[str, object]]:
    """The real pairs, in every dtype and op, and then on fewer cores."""
    ops = ("add", "sub", "mul", "max", "min")
    for cores, op, dtype, (shape, bcast) in product(range(48, 0, -1), ops, DTYPES, pairs):
        yield {"shape": shape, "bcast": bcast, "dtype": dtype, "op": op, "cores": cores}


def _random_cases(count: int) -> Iterator[dict[str, object]]:
    """No shape is likely to come twice. About a quarter are not broadcast."""
    generator = random.Random(0)
    for _ in range(count):
        shape = [int(2 ** generator.uniform(1, 9)) for _ in range(generator.randint(1, 4))]
        bcast = [generator.choice((size, 1)) for size in shape]
        yield {"shape": shape, "bcast": bcast, "dtype": generator.choice(DTYPES)}


def commands(pairs: list[tuple[Shape, Shape]], folder: Path) -> dict[str, list[str]]:
    arguments = {
        "plan": "plan --shape 32x8 --bcast 32x1 --cores 8",
        "help": "--help",
        "version": "--version",
        "plan of 256 elements": "plan --scheme strided --replay off --input 4x1x8 --input 8x8",
        "huge plan": "plan --scheme strided --replay off --input 16384x1x8192 --input 8192x8192",
        "replay": _REPLAY,
        "column replay": f"{_REPLAY} --bcast 8192x1",
        "small tiles": f"{_REPLAY} --ub-blocks 4",
        "formula": f"{_FORMULA} --input x=4096x4096 --input gamma=4096 --replay off",
        "huge formula": f"{_FORMULA} --input x=1048576x1048576 --input gamma=1048576 --replay off",
        "formula replay": f"{_FORMULA} --input x=4096x4096 --input gamma=4096 --replay on",
    }
    configs = {f"{count:,} cases": islice(_distinct_cases(pairs), count) for count in (2000, 20_000) if pairs}
    for name, cases in {**configs, "random cases": _random_cases(2000)}.items():
        config = folder / f"{name}.json"
        config.write_text(json.dumps({"cases": list(cases)}))
        arguments[name] = f"check {shlex.quote(str(config))} --replay off"
    scripts = {
        "bare imports": BARE_IMPORTS,
        "plain numpy": _PLAIN_NUMPY.format(columns=8192),
        "plain numpy, column": _PLAIN_NUMPY.format(columns=1),
        "plain numpy, norm": _NUMPY_NORM,
    }
    return {
        **{name: [sys.executable, "-c", script] for name, script in scripts.items()},
        **{name: [sys.executable, "-m", "tilecalc", *shlex.split(text)] for name, text in arguments.items()},
    }


def _run(command: list[str]) -> Timing:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        raise RuntimeError(f"{shlex.join(command)} failed")
    return Timing(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def measure(
    by_name: dict[str, list[str]], rounds: int, prepare: Callable[[str], None] = lambda _name: None
) -> dict[str, Timing]:
    # As pip does on installing, and has done for the libraries of the bare imports.
    compileall.compile_dir(Path(tilecalc.__file__).parent, quiet=1)

    def timed(name: str) -> Timing:
        prepare(name)
        # A virtual machine is slow to hand out memory that it has not used lately, which would triple numpy's time.
        return min(_run(by_name[name]) for _ in range(2 if "numpy" in name else 1))

    runs = [{name: timed(name) for name in by_name} for _ in range(rounds)]
    return {
        name: Timing(median(run[name].seconds for run in runs), max(run[name].peak_megabytes for run in runs))
        for name in by_name
    }
