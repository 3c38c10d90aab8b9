"""Workers: programs of ours that stay running, and fork for each request, so that a crash ends only that request."""

import os
import signal
import socket
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from tilecalc.machine import MachineLimit
from tilecalc.native.child import wire
from tilecalc.native.child.process import clock_seconds, limited, printed_text
from tilecalc.native.child.shared_bytes import memory_file
from tilecalc.processes import Child, ending_of

_Answer = TypeVar("_Answer")

_ENVIRONMENT = {"ASAN_OPTIONS": "detect_leaks=0:detect_stack_use_after_return=0:allocator_may_return_null=1"}
# Linux takes 253.
_DESCRIPTORS_PER_MESSAGE = 250
# As in child/worker.h, and what a shell or the loader gives for a program that cannot start.
_LACKS_RESOURCES = (111, 126, 127)
# No code of the user's raises these by mistake. SIGKILL is how Linux frees memory.
_SENT_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGXCPU)


def send_request(channel: socket.socket, line: bytes, descriptors: list[int]) -> None:
    while len(descriptors) > _DESCRIPTORS_PER_MESSAGE:
        socket.send_fds(channel, [b" "], descriptors[:_DESCRIPTORS_PER_MESSAGE])
        descriptors = descriptors[_DESCRIPTORS_PER_MESSAGE:]
    sent = socket.send_fds(channel, [line], descriptors) if descriptors else 0
    if sent < len(line):
        channel.sendall(line[sent:])


class _Worker:
    def __init__(self, program: Path, opening: bytes) -> None:
        self.printed = open(memory_file(), "w+b", 0)  # noqa: SIM115
        self._channel, theirs = socket.socketpair()
        # Whatever default timeout the program around us has set.
        theirs.setblocking(True)
        with theirs, open(memory_file(), "w+b") as given:
            given.write(opening)
            given.seek(0)
            words = limited([program, str(theirs.fileno())], _ENVIRONMENT, None)
            self.child = Child(words, stdin=given, stdout=self.printed, stderr=self.printed, pass_fds=[theirs.fileno()])
        self._owner = os.getpid()

    def exchange(self, line: bytes, descriptors: list[int], seconds: float) -> bytes:
        """The answer's line, or less if the worker has ended. Raises TimeoutError."""
        self._channel.settimeout(seconds)
        pieces = [b""]
        with suppress(ConnectionError):
            send_request(self._channel, line, descriptors)
            while not pieces[-1].endswith(b"\n") and (piece := self._channel.recv(2**16)):
                pieces.append(piece)
        return b"".join(pieces)

    def end(self, is_idle: bool) -> int:
        """Gives its status. An idle worker reaps its own child, which no system then has to do."""
        if self._owner != os.getpid():
            return 0
        with self._channel, self.printed:
            if is_idle:
                self._channel.shutdown(socket.SHUT_RDWR)
                self.child.await_exit()
            return self.child.kill()


class NoAnswer(Exception):
    """The request's process ended without one."""

    def __init__(self, status: int | None, printed: str) -> None:
        # Negative for a signal. None if it took too long.
        self.status, self.printed = status, printed

    @property
    def cause(self) -> str:
        return ending_of(self.status or 0)


class Workers:
    """As many as the threads that ask at once. They end with `close`, or with their last user."""

    def __init__(self, program: Callable[[], Path], opening: Callable[[], object] = lambda: None) -> None:
        """Each worker reads the record `opening` when it starts."""
        self._program, self._opening = program, opening
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._is_closed = False
        weakref.finalize(self, _end_all, self._idle)

    def ask(self, request: object, kind: type[_Answer], cpu_seconds: float) -> tuple[_Answer, str]:
        """The answer, and what was printed. `cpu_seconds` is the limit that the request gives itself."""
        worker = self._take()
        try:
            answer = wire.decode(kind, worker.exchange(*wire.encode(request), clock_seconds(cpu_seconds)))
        except BaseException as error:
            self._put_back(worker, is_sound=False)
            printed = printed_text(worker.printed.fileno())
            status = worker.end(is_idle=False)
            if isinstance(error, TimeoutError | ValueError):
                raise _silence(None if isinstance(error, TimeoutError) else status, printed) from None
            raise
        printed = printed_text(worker.printed.fileno())
        self._put_back(worker, is_sound=True)
        return answer, printed

    def close(self) -> None:
        """For good. Requests that are still running, or come later, end in an exception."""
        with self._lock:
            self._is_closed = True
            for worker in self._busy:
                worker.child.interrupt()
            self._busy.clear()
            _end_all(self._idle)

    def _take(self) -> _Worker:
        with self._lock:
            worker = self._idle.pop() if self._idle else None
        worker = worker or _Worker(self._program(), wire.encode(self._opening())[0])
        with self._lock:
            if not self._is_closed:
                self._busy.add(worker)
                return worker
        worker.end(is_idle=True)
        raise RuntimeError("the workers are closed")

    def _put_back(self, worker: _Worker, is_sound: bool) -> None:
        with self._lock:
            is_wanted = not self._is_closed
            self._busy.discard(worker)
            if is_sound and is_wanted:
                self._idle.append(worker)
        if is_sound and not is_wanted:
            worker.end(is_idle=False)


def _end_all(idle: list[_Worker]) -> None:
    while idle:
        idle.pop().end(is_idle=True)


def _silence(status: int | None, printed: str) -> Exception:
    silence = NoAnswer(status, printed)
    if status is not None and -status in _SENT_FROM_OUTSIDE:
        return MachineLimit.because(f"the system ended a process of tilecalc's ({silence.cause})")
    if status in _LACKS_RESOURCES and "undefined symbol: " not in printed:
        return MachineLimit.because(
            f"a process of tilecalc's could not start ({printed.strip()[-200:] or silence.cause})"
        )
    return silence
