"""Running a child under limits on time and memory, and leaving nothing of it behind."""

import math
import os
import resource
import select
import shlex
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from tilecalc.native.child.shared_bytes import memory_file

# For the child's own data. Tensors are shared with us and do not count.
MAX_CHILD_MEMORY_BYTES = 4 * 2**30
MAX_PRINTED_BYTES = 2**16
_MAX_FILE_BYTES = 2**28
# The limit is on CPU time, so that a busy machine fails nothing. The clock only catches a child that sleeps.
_CLOCK_SECONDS_PER_CPU_SECOND = 4
_CLOCK_GRACE_SECONDS = 5
_LOOK_SECONDS = 0.1
_SANITIZER_OPTIONS = {"ASAN_OPTIONS": "detect_leaks=0:detect_stack_use_after_return=0:allocator_may_return_null=1"}


class Ended(NamedTuple):
    # Negative for a signal.
    status: int
    answer: bytes
    # The start of its stdout and stderr.
    printed: str
    timed_out: bool


def is_sanitized() -> bool:
    """Whether our own C++ runs under the address and undefined-behaviour sanitizers, as it does in CI."""
    return os.environ.get("TILECALC_SANITIZE") == "1"


def cpu_seconds() -> float:
    """Of this process, and of its children that have ended."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def run_child(
    argv: Sequence[str | Path],
    stdin: bytes,
    seconds: float,
    pass_fds: Sequence[int] = (),
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> Ended:
    """The child writes its answer to the descriptor that TILECALC_ANSWER_FD names. `seconds` is CPU time."""
    with ExitStack() as files:
        given, printed = (files.enter_context(open(memory_file(), "w+b", 0)) for _ in range(2))
        given.write(stdin)
        given.seek(0)
        answers, answer_end = os.pipe()
        files.callback(os.close, answers)
        variables = {**_SANITIZER_OPTIONS, **(environment or {}), "TILECALC_ANSWER_FD": str(answer_end)}
        # The shell sets them. A copy of our whole environment for each child would slow a sweep down.
        export = shlex.join(["export", *(f"{name}={value}" for name, value in variables.items())])
        try:
            child = subprocess.Popen(
                ["/bin/sh", "-c", f"{export}; {_limits_then_exec(seconds)}", "sh", *argv],
                stdin=given,
                stdout=printed,
                stderr=printed,
                cwd=folder,
                pass_fds=(answer_end, *pass_fds),
                start_new_session=True,
            )
        finally:
            os.close(answer_end)
        try:
            answer, is_late = _await(child.pid, answers, seconds * _CLOCK_SECONDS_PER_CPU_SECOND + _CLOCK_GRACE_SECONDS)
        finally:
            # Before it is reaped, so that its number cannot belong to another group.
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            status = child.wait()
        printed.seek(0)
        text = printed.read(MAX_PRINTED_BYTES).decode(errors="replace")
    return Ended(status, answer, text, is_late or status == -signal.SIGXCPU)


def _limits_then_exec(seconds: float) -> str:
    limits = ["-c 0", f"-S -t {math.ceil(seconds)}", f"-f {_MAX_FILE_BYTES // 512}"]
    # The address sanitizer maps terabytes for its own use.
    limits += [] if is_sanitized() else [f"-d {MAX_CHILD_MEMORY_BYTES // 1024}"]
    # A limit that is already lower stays, and a print past the limit on files is lost rather than fatal.
    return "".join(f"ulimit {limit} 2>/dev/null; " for limit in limits) + 'trap "" XFSZ; exec "$@"'


def _await(pid: int, answers: int, seconds: float) -> tuple[bytes, bool]:
    """Reads the answer until the child has exited, without reaping it. Tells whether the time ran out."""
    deadline = time.monotonic() + seconds
    answer = bytearray()
    watched = select.poll()
    watched.register(answers, select.POLLIN)
    pause_seconds = 1e-4
    while time.monotonic() < deadline and len(answer) < _MAX_FILE_BYTES:
        has_exited = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
        is_ready = watched.poll(0 if has_exited else _LOOK_SECONDS * 1000)
        if is_ready and (chunk := os.read(answers, 2**20)):
            answer += chunk
        elif has_exited:
            return bytes(answer), False
        elif is_ready:
            # The pipe closes a moment before the exit.
            time.sleep(pause_seconds)
            pause_seconds = min(2 * pause_seconds, _LOOK_SECONDS)
    return bytes(answer), True
