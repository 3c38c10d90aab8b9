"""Small programs that both interpreter.cpp and the brute-force search can run."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.standin import harness
from tests.standin.order.interleavings import Access, Op

KINDS = (
    *("load", "store", "atomic", "vector", "get", "set", "get-global", "set-global", "set-flag", "wait-flag"),
    *("barrier", "sync-all", "cross-set", "cross-wait", "core-set", "core-wait", "write-back", "soft-sync"),
)
PIPE_NUMBERS = {"S": 0, "V": 1, "MTE2": 4, "MTE3": 5, "ALL": 6}


class Step(NamedTuple):
    """A copy's arguments: to, from, length, bursts, the source's gap, the target's gap. All are in 32 B blocks."""

    kind: str
    arguments: tuple = ()
    core: int = 0


def run(steps, cores=1, **request):
    numbers = [len(steps)]
    for kind, arguments, core in steps:
        numbers += [core, KINDS.index(kind), *(PIPE_NUMBERS.get(each, each) for each in arguments)]
        numbers += [0] * (6 - len(arguments))
    program = Path(__file__).with_name("interpreter.cpp")
    flags = np.zeros(1024, np.int32)
    return harness.run(program, [flags], [], numbers, workspace_bytes=4096, block_dim=cores, **request).recording


def reported_races(recording):
    """As pairs of lines, the lower first."""
    return {tuple(sorted((each.line, each.related[1]))) for each in recording.findings if each.code == "race"}


def _blocks(start, length, bursts=1, gap=0):
    firsts = (start + burst * (length + gap) for burst in range(bursts))
    return frozenset(byte for first in firsts for byte in range(32 * first, 32 * (first + length), 4))


def _call(step):
    kind, arguments, core = step
    ub = f"ub{core}"
    if kind in ("get", "set", "get-global"):
        memory = "gm" if kind == "get-global" else ub
        return "S", (Access(memory, frozenset({4 * arguments[0]}), "write" if kind == "set" else "read"),)
    target, source, length, bursts, source_gap, target_gap = (*arguments, 1, 0, 0)[:6]
    pipe, read, written = {"load": ("MTE2", "gm", ub), "vector": ("V", ub, ub)}.get(kind, ("MTE3", ub, "gm"))
    return pipe, (
        Access(read, _blocks(source, length, bursts, source_gap), "read"),
        Access(written, _blocks(target, length, bursts, target_gap), "atomic" if kind == "atomic" else "write"),
    )


def _ops(step, cores):
    kind, arguments, core = step
    drain = Op("barrier-all", "S")
    if kind == "set-flag":
        return [Op("set", arguments[0], flags=((core, *arguments),))]
    if kind == "wait-flag":
        return [Op("wait", arguments[1], flags=((core, *arguments),))]
    if kind == "barrier":
        return [drain if arguments[0] == "ALL" else Op("barrier", arguments[0])]
    if kind == "sync-all":
        everyone = tuple(("all", each) for each in range(cores))
        return [drain, Op("set", "S", flags=(("all", core),)), Op("wait", "S", flags=everyone)]
    if kind == "cross-set":
        # The scalar pipe sends it on its way, so its own accesses are complete too.
        return [Op("barrier", "S"), Op("set", arguments[0], flags=((arguments[1], core),))]
    if kind == "cross-wait":
        return [Op("wait", "S", flags=tuple((arguments[0], each) for each in range(cores)))]
    if kind in ("core-set", "core-wait"):
        return [drain, Op(kind[5:], "S", flags=(("core", *arguments),))]
    pipe, accesses = _call(step)
    return [Op("call", pipe, accesses=accesses)]


def as_ops(steps, cores=1):
    """Each op is named by its step's line."""
    return [replace(op, core=step.core, name=line) for line, step in enumerate(steps, 1) for op in _ops(step, cores)]
