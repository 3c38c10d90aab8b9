"""Runs rows.cpp with a launcher and a golden."""

from functools import cache
from pathlib import Path

import numpy as np

from tilecalc.native.operator import Operator
from tilecalc.spec.launch import Launch

KERNEL = Path(__file__).with_name("rows.cpp")
TENSORS = {"inputs": ["x=5x24"], "inouts": ["cache=9x24"], "results": ["firsts=5"], "dtype": "fp32"}
FLAGS = ["--input", "x=5x24", "--inout", "cache=9x24", "--result", "firsts=5", "--dtype", "fp32"]
NUDGES_NEXT_ROW, STORES_JUNK, FOLLOWS_CORE, WRITES_PAST_END, SKIPS_LAST_FIRST = range(1, 6)

operator = cache(lambda: Operator(KERNEL))


def launch(x, chip, fault=0, bias=None):
    plan = {"sizes": {"rows": x.shape[0], "width": x.shape[1]}, "shifts": [0, 3]}
    return {"block_dim": min(x.shape[0], chip.cores), "arguments": {"fault": fault, "params": ("Plan", plan)}}


def golden(x, cache, bias=0):
    cache[: len(x)] = x + np.float32(3 + bias)
    return cache[: len(x), 0], cache


def run(launcher=launch, **keys):
    return operator().run(Launch(**(TENSORS | keys), launcher=launcher))
