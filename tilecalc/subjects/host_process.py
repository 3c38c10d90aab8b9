"""One run of the host command: lines in and out against a deadline."""

import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType

from tilecalc.processes import Child

MAX_LINE_BYTES = 65_536
_STDERR_TAIL_BYTES = 2048
# A grandchild can hold the pipes open, so the command's exit has to be polled for.
_POLL_SECONDS = 0.02


class HostProcess(Child):
    def __init__(self, words: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        super().__init__(words, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe)
        assert self.process.stdin and self.process.stdout and self.process.stderr
        self._stdin, self._stdout, self._stderr = self.process.stdin, self.process.stdout, self.process.stderr
        os.set_blocking(self._stdin.fileno(), False)
        self._open_pipes = selectors.DefaultSelector()
        for stream in (self._stdout, self._stderr):
            self._open_pipes.register(stream, selectors.EVENT_READ)
        # What it has printed and nobody has taken yet.
        self.unread = b""
        # The end of its stderr since the last line was sent.
        self.stderr_tail = b""
        self.last_sent: str | None = None

    def send(self, line: str) -> None:
        self.last_sent, self.stderr_tail = line, b""
        # A command that has died, or does not read, is noticed when its answer does not come.
        with suppress(BrokenPipeError, BlockingIOError):
            os.write(self._stdin.fileno(), f"{line}\n".encode())

    def end_input(self) -> None:
        self._stdin.close()

    def take_line(self, seconds: float) -> bytes | None:
        """The next line, or None if the command exits, time runs out or the line is too long."""
        self.read(seconds, lambda: b"\n" in self.unread)
        line, newline, rest = self.unread.partition(b"\n")
        if not newline or len(line) > MAX_LINE_BYTES:
            return None
        self.unread = rest
        return line

    def read(self, seconds: float, enough: Callable[[], bool] = lambda: False) -> None:
        """Add to `unread` until that is enough or too much, the command has exited, or time runs out."""
        deadline = time.monotonic() + seconds
        while not enough() and len(self.unread) <= MAX_LINE_BYTES:
            exited, seconds_left = self.status is not None, deadline - time.monotonic()
            got_any = self._read_pipes(0 if exited else min(seconds_left, _POLL_SECONDS))
            if seconds_left <= 0 or (exited and not got_any):
                return

    def _read_pipes(self, seconds: float) -> bool:
        if not self._open_pipes.get_map():
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(seconds)
            return False
        ready = self._open_pipes.select(seconds)
        for key, _ in ready:
            chunk = os.read(key.fd, MAX_LINE_BYTES)
            if not chunk:
                self._open_pipes.unregister(key.fileobj)
            elif key.fileobj is self._stdout:
                self.unread += chunk
            else:
                self.stderr_tail = (self.stderr_tail + chunk)[-_STDERR_TAIL_BYTES:]
        return bool(ready)

    def kill(self) -> int:
        status = super().kill()
        for each in (self._open_pipes, self._stdin, self._stdout, self._stderr):
            each.close()
        return status


@contextmanager
def _handling(numbers: Iterable[int], handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Signals that would end this process immediately raise SystemExit, so that it cleans up first."""

    def unwind(number: int, _frame: FrameType | None) -> None:
        raise SystemExit(128 + number)

    with _handling((signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT), unwind):
        yield


@contextmanager
def signals_held() -> Iterator[None]:
    """Delays Ctrl-C and similar signals while a process is half started or half killed."""
    held: list[int] = []
    try:
        with _handling((signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT), lambda n, _: held.append(n)):
            yield
    finally:
        for number in held:
            signal.raise_signal(number)
