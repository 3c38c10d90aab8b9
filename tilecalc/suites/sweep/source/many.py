"""Sweeping many operators at once, each in a process of its own, so that one's trouble never stops the rest."""

import multiprocessing
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from tilecalc.errors import Problem
from tilecalc.native.source.folder import find_operator, find_operators
from tilecalc.results.operator_sweep import OperatorSweep, Verdict
from tilecalc.suites.sweep.source.run import sweep_operator


def operators_in(paths: Sequence[Path]) -> tuple[list[Path], bool]:
    """Each once, and whether the paths name one operator rather than places to look for some."""
    found: dict[Path, Path] = {}
    is_one = len(paths) == 1
    for path in paths:
        below = find_operators(path)
        if not below:
            # It says what is wrong, unless this is an operator in some other way.
            find_operator(path)
        is_one = is_one and below in ([], [path])
        for each in below or [path]:
            found.setdefault(each.resolve(), each)
    return list(found.values()), is_one


def sweep_operators(paths: Sequence[Path], flags: Mapping[str, Any], jobs: int | None) -> Iterator[OperatorSweep]:
    """In the order in which they end."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([sweep_operator.__module__])

    def in_own_process(path: Path) -> OperatorSweep:
        try:
            with ProcessPoolExecutor(1, context) as process:
                return process.submit(sweep_operator, path, flags).result()
        except (Exception, SystemExit) as error:
            problem = Problem(f"The sweep broke off: {error!r}. Sweep this operator alone to see why.")
            return OperatorSweep(path.resolve().name, path, Verdict.BROKE_OFF, (problem,))

    threads = ThreadPoolExecutor(jobs or len(os.sched_getaffinity(0)))
    try:
        yield from (each.result() for each in as_completed([threads.submit(in_own_process, path) for path in paths]))
    except BaseException:
        threads.shutdown(wait=False, cancel_futures=True)
        for process in multiprocessing.active_children():
            process.terminate()
        raise
    finally:
        threads.shutdown()
