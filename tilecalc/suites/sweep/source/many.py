"""Sweeping many operators at once, each in a process of its own, so that one's trouble never stops the rest."""

import multiprocessing
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from tilecalc.errors import Problem
from tilecalc.results.operator_sweep import OperatorSweep, Verdict
from tilecalc.suites.sweep.source.run import sweep_operator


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
