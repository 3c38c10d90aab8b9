"""The user's own tiling function, run as a command that supplies the values for each case."""

import shlex
import signal
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

from tilecalc.errors import InputError, printable, quoted
from tilecalc.model.kernel.layout import Layout
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.planning.one_scheme import proved_with, refusal_of, refused, unjudged
from tilecalc.model.schemes import SCHEMES
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.report import Report
from tilecalc.spec.case import OWN_VALUE_KEYS, Case
from tilecalc.subjects.base import Effort
from tilecalc.subjects.host_process import MAX_LINE_BYTES, HostProcess, signals_held, unwinding_on_signals
from tilecalc.subjects.host_protocol import Answer, NoAnswer, easy_requests, parse_answer, request_line, shown
from tilecalc.subjects.values import ValueSubject

# How long a command gets to finish once its input has ended.
_GRACE_SECONDS = 0.5
# How long the first answer is watched for a line that follows it.
_STRAY_LINE_SECONDS = 0.05
# A command that has never answered is abandoned after this many timeouts.
_MOST_OPENING_SILENCES = 3
# A wait is not cut below this until the host has shown how fast it is.
_START_SECONDS = 1.0
_NEEDS_SCHEME = "--host-cmd answers with the values of one struct. Name its scheme, with --scheme or in a config."
_ONE_LINE = "Print exactly one line for each line read, and send everything else to stderr."
_FLUSH = "End each answer with a newline and flush stdout: std::endl, fflush(stdout) or print(..., flush=True)."


class HostCommand(ValueSubject):
    """The command starts with the first case, and again after each failure."""

    supplied_keys = OWN_VALUE_KEYS
    is_told_every_dtype = False

    def __init__(self, command: str, timeout_seconds: float) -> None:
        super().__init__()
        self.command = command
        self._words = _split(command)
        self._timeout_seconds = timeout_seconds
        self._process: HostProcess | None = None
        self._layout: Layout | None = None
        self._cleanup = ExitStack()
        self._has_answered = False
        self._silences = 0
        self._slowest_seconds = 0.0
        # Whether a host that keeps hanging gets less than the timeout. Else hundreds of hangs would take an hour.
        self._is_hurried = False

    def __enter__(self) -> "HostCommand":
        self._cleanup.enter_context(unwinding_on_signals())
        self._cleanup.callback(self._stop)
        return self

    def __exit__(self, *error: object) -> None:
        with self._cleanup:
            if error[0] is None:
                self._check_no_answer_is_left()

    def _stop(self) -> None:
        with signals_held():
            if self._process:
                self._process.kill()
                self._process = None

    def admit(self, case: Case) -> None:
        if case.scheme == "auto":
            raise InputError(_NEEDS_SCHEME, key="scheme")
        super().admit(case)

    def _proved(self, case: Case, work: Workload, effort: Effort) -> Report:
        scheme = SCHEMES[case.scheme]
        blank = unjudged(case, work, scheme, recipe=None)
        if reason := refusal_of(scheme, work):
            return refused(blank, reason)
        if effort is Effort.FRESH:
            self._check_no_answer_is_left()
            self._stop()
        self._is_hurried = effort is Effort.HURRIED
        try:
            if answer := self._ask(request_line(work), blank.layout):
                report = proved_with(blank, blank.layout.from_given(answer.values), answer.block_dim)
            else:
                report = replace(blank, skip_reason="the host said skip")
            # Look only after the proof, so that an extra line has time to arrive and is reported for the right case.
            self._refuse_extra_output(0 if self._has_answered else _STRAY_LINE_SECONDS)
        except NoAnswer as failure:
            self._stop()
            if not self._has_answered:
                self._require_some_answer(work, blank.layout, failure)
            return replace(blank, status="judged", findings=(Finding(Code.HOST_FAILED, failure.message, failure.help),))
        self._has_answered = True
        return report

    def reproduce(self, report: Report, flags: Mapping[str, Any]) -> str:
        if report.tiling is None:
            return f"echo {shlex.quote(request_line(report.work))} | {shlex.join(self._words)}"
        return super().reproduce(report, flags)

    def _running(self) -> HostProcess:
        if self._process is None:
            try:
                with signals_held():
                    self._process = HostProcess(self._words)
            except OSError as error:
                raise InputError(
                    f"--host-cmd: cannot run {quoted(self._words[0])}: {error.strerror}. Give a program and its "
                    "arguments, like ./host or 'python3 host.py'. No shell reads them."
                ) from None
        return self._process

    def _ask(self, request: str, layout: Layout) -> Answer | None:
        self._refuse_extra_output()
        process, self._layout = self._running(), layout
        is_new, patience_seconds, start = process.last_sent is None, self._patience_seconds(), time.monotonic()
        process.send(request)
        line = process.take_line(patience_seconds)
        if line is not None:
            self._slowest_seconds = max(self._slowest_seconds, time.monotonic() - start)
            return parse_answer(line, layout)
        if len(process.unread) > MAX_LINE_BYTES:
            raise NoAnswer(f"The host printed a line of over {MAX_LINE_BYTES:,} B: {shown(process.unread)}", _ONE_LINE)
        if process.status is None:
            raise self._silence(process)
        if process.status == 0 and not is_new and not process.unread:
            # It may be a command that ends after every answer.
            self._stop()
            return self._ask(request, layout)
        raise NoAnswer(
            f"The host {_ending(process.status)} before it answered.{_last_words(process)}",
            f"Answer skip where there is no plan. To debug it, give it the line {request!r} on stdin.",
        )

    def _patience_seconds(self) -> float:
        if self._silences and not self._has_answered:
            return min(self._timeout_seconds, max(self._timeout_seconds / 4, _START_SECONDS))
        if not self._is_hurried or not self._silences:
            return self._timeout_seconds
        shortest = max(self._timeout_seconds / 50, 4 * self._slowest_seconds)
        return min(self._timeout_seconds, max(shortest, self._timeout_seconds * 0.25 ** (self._silences - 1)))

    def _silence(self, process: HostProcess) -> NoAnswer:
        self._silences += 1
        message = f"The host gave no answer in time.{_last_words(process)}"
        if not self._has_answered and self._silences == 1:
            # Closing its input makes a command flush the output that it has buffered.
            process.end_input()
            process.read(_GRACE_SECONDS)
            if process.unread and process.status == 0:
                raise InputError(
                    f"--host-cmd: no line came within {self._timeout_seconds:g} s, and the host printed "
                    f"{shown(process.unread)} only after its input was closed. {_FLUSH} If it is only slow, raise "
                    "--host-timeout."
                )
        help = f"Look for an endless loop. {_FLUSH} If it needs over {self._timeout_seconds:g} s, raise --host-timeout."
        return NoAnswer(message, help)

    def _refuse_extra_output(self, wait_seconds: float = 0) -> None:
        if process := self._process:
            process.read(wait_seconds)
            if process.unread:
                extra = shown(process.unread.partition(b"\n")[0])
                raise NoAnswer(f"After its answer to {process.last_sent!r} the host also printed {extra}.", _ONE_LINE)

    def _require_some_answer(self, work: Workload, layout: Layout, failure: NoAnswer) -> None:
        """Tell a host that fails on this case from a command that fails on all."""
        for request in easy_requests(work):
            try:
                self._ask(request, layout)
                self._refuse_extra_output(_STRAY_LINE_SECONDS)
            except NoAnswer:
                self._stop()
                if self._silences >= _MOST_OPENING_SILENCES:
                    break
            else:
                self._has_answered = True
                return
        raise InputError(
            f"--host-cmd: {quoted(self.command)} gave no usable answer to {request_line(work)!r}, nor for "
            f"other, ordinary shapes. {failure.message} {failure.help}"
        )

    def _check_no_answer_is_left(self) -> None:
        """An extra answer that always comes late is seen only at the end. Any other final output is allowed."""
        if self._process and self._layout:
            self._process.end_input()
            self._process.read(_GRACE_SECONDS)
            for line in self._process.unread.splitlines():
                with suppress(NoAnswer):
                    parse_answer(line, self._layout)
                    raise InputError(
                        f"--host-cmd: the host gave more answers than it was asked for ({shown(line)} is left), so "
                        f"they may have been matched with the wrong shapes. {_ONE_LINE}"
                    )


def _split(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"--host-cmd: cannot split {quoted(command)} into words: {str(error).lower()}.") from None
    if not words or "\0" in command:
        raise InputError(f"--host-cmd: {quoted(command)} names no program. Give one like ./host.")
    return words


def _ending(status: int) -> str:
    return f"exited with status {status}" if status >= 0 else f"died of signal {-status} ({signal.strsignal(-status)})"


def _last_words(process: HostProcess) -> str:
    printed = f" It printed {shown(process.unread)} without a newline." if process.unread else ""
    lines = [line.strip() for line in process.stderr_tail.decode(errors="replace").splitlines() if line.strip()]
    return printed + (f" Its stderr ends: {printable(' | '.join(lines[-3:])[-300:])}" if lines else "")
