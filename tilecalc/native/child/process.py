"""Running a tool, such as the compiler, under limits on time and memory."""

import math
import os
import shlex
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tilecalc.native.child.shared_bytes import memory_file
from tilecalc.processes import Child

# For the child's own data. Tensors are shared with us and do not count.
MAX_CHILD_MEMORY_BYTES = 4 * 2**30
MAX_PRINTED_BYTES = 2**16
_MAX_FILE_BYTES = 2**28
# The limit is on CPU time, so that a busy machine fails nothing. The clock only catches a child that sleeps.
_CLOCK_SECONDS_PER_CPU_SECOND = 10
_CLOCK_GRACE_SECONDS = 5


class Ended(NamedTuple):
    # Negative for a signal.
    status: int
    # The start of its stdout and stderr.
    printed: str
    timed_out: bool


def is_sanitized() -> bool:
    """Whether our own C++ runs under the address and undefined-behaviour sanitizers, as it does in CI."""
    return os.environ.get("TILECALC_SANITIZE") == "1"


def clock_seconds(cpu_seconds: float) -> float:
    """How long to wait for a child that may use so much CPU time."""
    return cpu_seconds * _CLOCK_SECONDS_PER_CPU_SECOND + _CLOCK_GRACE_SECONDS


def limited(argv: Sequence[str | Path], environment: Mapping[str, str], seconds: float | None) -> list[str | Path]:
    """The command, behind a shell that sets its limits. `seconds` is CPU time."""
    limits = ["-c 0", f"-f {_MAX_FILE_BYTES // 512}", "-S -s 8192"]
    limits += [] if seconds is None else [f"-S -t {math.ceil(seconds)}"]
    # The address sanitizer maps terabytes for its own use.
    limits += [] if is_sanitized() else [f"-d {MAX_CHILD_MEMORY_BYTES // 1024}"]
    exports = [shlex.join(["export", f"{name}={value}"]) for name, value in environment.items()]
    # A hard limit that is already lower stays, and a print past the limit on files is lost rather than fatal.
    lines = [*exports, *(f"ulimit {limit} 2>/dev/null" for limit in limits), 'trap "" XFSZ', 'exec "$@"']
    return ["/bin/sh", "-c", "; ".join(lines), "sh", *argv]


def printed_text(descriptor: int) -> str:
    return os.pread(descriptor, MAX_PRINTED_BYTES, 0).decode(errors="replace")


def run_child(
    argv: Sequence[str | Path], seconds: float, folder: Path | None = None, environment: Mapping[str, str] | None = None
) -> Ended:
    """`seconds` is CPU time."""
    with open(memory_file(), "w+b", 0) as printed:
        words = limited(argv, environment or {}, seconds)
        child = Child(words, stdin=subprocess.DEVNULL, stdout=printed, stderr=printed, cwd=folder)
        is_late = threading.Event()

        def give_up() -> None:
            is_late.set()
            child.interrupt()

        timer = threading.Timer(clock_seconds(seconds), give_up)
        timer.daemon = True
        try:
            timer.start()
            child.await_exit()
        finally:
            timer.cancel()
            status = child.kill()
        return Ended(status, printed_text(printed.fileno()), is_late.is_set() or status == -signal.SIGXCPU)
