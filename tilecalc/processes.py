"""Starting a child so that nothing of it outlives us, however we end."""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

# Its input closes when we end, even by SIGKILL. The last line names the process groups that are still running.
_WATCHER = 'while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups'


class _Lifeline:
    """A shell that kills our children if we cannot. It runs only while there are some."""

    def __init__(self) -> None:
        self._start_empty()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._start_empty)

    def _start_empty(self) -> None:
        # The garbage collector may end a child in the middle of a call here.
        self._lock = threading.RLock()
        self._groups: set[int] = set()
        self._watcher: subprocess.Popen[bytes] | None = None

    def hold(self, group: int) -> None:
        with self._lock:
            self._groups.add(group)
            self._watcher = self._watcher or subprocess.Popen(
                ["/bin/sh", "-c", _WATCHER],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            self._tell()

    def release(self, group: int) -> None:
        with self._lock:
            self._groups.discard(group)
            self._tell()
            if self._watcher and not self._groups:
                self._watcher.communicate()
                self._watcher = None

    def _tell(self) -> None:
        if self._watcher and self._watcher.stdin:
            with suppress(BrokenPipeError):
                self._watcher.stdin.write(" ".join(f"-{group}" for group in [*self._groups]).encode() + b"\n")


_LIFELINE = _Lifeline()


class Child:
    """A command that leads a session of its own. Raises OSError if it cannot be started. Always end it with `kill`."""

    def __init__(self, words: Sequence[str | Path], **options: Any) -> None:
        self.process: subprocess.Popen[bytes] = subprocess.Popen(words, start_new_session=True, **options)
        try:
            _LIFELINE.hold(self.process.pid)
        except BaseException:
            self.kill()
            raise

    @property
    def status(self) -> int | None:
        """None while it runs; minus the signal's number if one ended it."""
        return self.process.poll()

    def await_exit(self) -> None:
        """It is not reaped yet, so its number cannot belong to another process before `kill`."""
        with suppress(ChildProcessError):
            os.waitid(os.P_PID, self.process.pid, os.WEXITED | os.WNOWAIT)

    def interrupt(self) -> None:
        """Kills it and all that it started. Any thread may call this."""
        for group in _groups_of_session(self.process.pid):
            # macOS refuses to signal a group that has only zombies.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGKILL)

    def kill(self) -> int:
        """Gives its status."""
        self.interrupt()
        _LIFELINE.release(self.process.pid)
        return self.process.wait()


def ending_of(status: int) -> str:
    """In words. The status is negative for a signal."""
    return signal.strsignal(-status) or f"signal {-status}" if status < 0 else f"exit status {status}"


def _groups_of_session(leader: int) -> Iterator[int]:
    """A wrapper such as `timeout` moves its command to another group. Only /proc tells which."""
    yield leader
    for name in os.listdir("/proc") if os.path.isdir("/proc") else ():
        with suppress(ProcessLookupError, PermissionError):
            if name.isdigit() and os.getsid(int(name)) == leader:
                yield os.getpgid(int(name))


def end_with_parent() -> None:
    """For a child of multiprocessing: it ends at once when its parent does, even if that is killed."""
    import multiprocessing

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
