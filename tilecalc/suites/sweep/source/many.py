"""Sweeping many operators at once, each in a process of its own, so that one's trouble never stops the rest."""

import gc
import multiprocessing
import signal
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from tilecalc.errors import Problem
from tilecalc.garbage import collect_rarely
from tilecalc.machine import naming_limits, usable_cpus
from tilecalc.processes import end_with_parent, ending_of
from tilecalc.results.operator_sweep import OperatorSweep, Verdict
from tilecalc.rules.arith import ceil_div
from tilecalc.suites.sweep.source.run import sweep_on_each_chip


def sweep_operators(paths: Sequence[Path], flags: Mapping[str, Any], jobs: int | None) -> Iterator[list[OperatorSweep]]:
    """The sweeps of each operator, in the order in which they end."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    cpus, waiting = jobs or usable_cpus(), deque(paths)
    running: dict[Any, tuple[Path, BaseProcess]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < cpus:
                # Fewer operators than CPUs share them out.
                own_cpus = ceil_div(cpus, len(waiting) + len(running))
                with naming_limits():
                    ours, theirs = context.Pipe(duplex=False)
                    started = context.Process(target=_work, args=(waiting[0], flags, own_cpus, theirs))
                    with theirs:
                        started.start()
                running[ours] = waiting.popleft(), started
            for connection in wait(list(running)):
                yield _result(connection, *running.pop(connection))
    finally:
        for _, process in running.values():
            process.kill()
            process.join()


def _work(path: Path, flags: Mapping[str, Any], cpus: int, connection: Connection) -> None:
    # Ctrl-C is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent()
    # Searching the modules for garbage would also copy the memory that the workers share.
    gc.freeze()
    collect_rarely()
    try:
        connection.send(sweep_on_each_chip(path, flags, cpus=cpus))
    except (Exception, SystemExit) as error:
        connection.send(_broken_off(path, repr(error)))


def _result(connection: Any, path: Path, process: BaseProcess) -> list[OperatorSweep]:
    try:
        with connection:
            sweeps: list[OperatorSweep] = connection.recv()
    except (EOFError, OSError):
        sweeps = []
    process.join()
    return sweeps or _broken_off(path, f"its process ended ({ending_of(process.exitcode or 0)})")


def _broken_off(path: Path, cause: str) -> list[OperatorSweep]:
    problem = Problem(f"The sweep broke off: {cause}. Sweep this operator alone to see why.")
    return [OperatorSweep(path.resolve().name, path, Verdict.BROKE_OFF, (problem,))]
