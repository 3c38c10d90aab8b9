"""Runs a kernel's case again under gdb, and stops where a finding comes from."""

import os
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from math import inf
from pathlib import Path

from tilecalc.errors import InputError
from tilecalc.native.builds.call_facts import call_facts
from tilecalc.native.builds.runtime_build import runner_program
from tilecalc.native.builds.user_flags import WITH_TYPES
from tilecalc.native.child import wire
from tilecalc.native.child.kernel_records import KernelRequest, Rules
from tilecalc.native.child.workers import send_request
from tilecalc.native.paths import STANDIN, cache_folder
from tilecalc.native.run.trial import Trial
from tilecalc.results.findings import Finding
from tilecalc.rules.target import TARGETS

# As in runtime/kernel/core/debugger.h.
_ERROR, _WARNING, _WATCHED_STORE = range(3)
_NO_TIME_LIMIT = 10**7
_SCRIPT = Path(__file__).with_name("stop_at_fault.gdb")


def require_gdb() -> str:
    if not (gdb := shutil.which("gdb")):
        raise InputError(
            "gdb is not installed, or not on the PATH. Install it, as with `apt install gdb`.", key="debug"
        )
    return gdb


def debug(trial: Trial, faults: list[Finding]) -> None:
    """Returns when the user leaves gdb. With no fault, it stops at the kernel's entry."""
    gdb, library = require_gdb(), trial.variant.unoptimised("-g", *WITH_TYPES)
    # One that the stand-in finds comes before the wrong values that it causes.
    fault = next((each for each in faults if trial.run_with(each)), next(iter(faults), None))
    event, stop = _stop_for(trial, fault)

    def request() -> KernelRequest:
        asked = trial.request_showing(fault)
        return asked._replace(library=library, most_work=inf, cpu_seconds=_NO_TIME_LIMIT, expects_input_writes=True)

    first = request()
    target = TARGETS[trial.chip.arch.name]
    rules = wire.encode(Rules(call_facts(target)))[0]
    ours, theirs = socket.socketpair()
    with ours, theirs, tempfile.TemporaryDirectory(prefix="tilecalc-") as folder:
        opening = Path(folder, "rules")
        os.mkfifo(opening)
        theirs.setblocking(True)
        ours.setblocking(True)
        for work in (lambda: _serve(opening, rules, ours, first, request), lambda: _drop_answers(ours)):
            threading.Thread(target=work, daemon=True).start()
        commands = [
            f"set args {theirs.fileno()} debugged < {shlex.quote(str(opening))}",
            f"directory {STANDIN}",
            f"set $tilecalc_event = {event}",
            f"source {_SCRIPT}",
            f"python tilecalc_run({stop!a}, {str(cache_folder())!a})",
        ]
        words = [gdb, "-q", *(word for each in commands for word in ("-ex", each)), str(runner_program(target))]
        _run_in_front(words, theirs.fileno())


def _stop_for(trial: Trial, fault: Finding | None) -> tuple[int, str]:
    """The runner's event to stop at, or -1; and the breakpoint for a fault that shows only after the kernel's end."""
    stop = f"-function {trial.variant.entry}"
    if fault is None:
        return -1, stop
    if fault.file and fault.line:
        stop = f"-source '{fault.file}' -line {fault.line}"
    stop += f" if *(long*)&block_idx == {fault.core}" * (fault.core is not None)
    if trial.watch_for(fault):
        return _WATCHED_STORE, stop
    return -1 if not trial.run_with(fault) else _ERROR if fault.severity == "error" else _WARNING, stop


def _serve(
    opening: Path, rules: bytes, channel: socket.socket, request: KernelRequest, renewed: Callable[[], KernelRequest]
) -> None:
    """Each `run` in gdb opens the pipe, and gets the case with fresh tensors."""
    with suppress(OSError):
        while True:
            with opening.open("wb") as pipe:
                pipe.write(rules)
                # The next `run` gets a pipe of its own, which this reader does not hold open.
                opening.unlink()
                os.mkfifo(opening)
            send_request(channel, *wire.encode(request))
            request = renewed()


def _drop_answers(channel: socket.socket) -> None:
    with suppress(OSError):
        while channel.recv(2**16):
            pass


def _run_in_front(words: list[str], descriptor: int) -> None:
    """Ctrl-C is gdb's meanwhile."""
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        subprocess.run(words, pass_fds=[descriptor], check=False, env={**os.environ, "SHELL": "/bin/sh"})
    finally:
        signal.signal(signal.SIGINT, before)
