"""Running a built kernel on every launched core, in a worker's child."""

import subprocess
from collections.abc import Callable
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import NamedTuple

from tilecalc.machine import MachineLimit, memory_limit_bytes
from tilecalc.native.builds.call_facts import call_facts
from tilecalc.native.builds.runtime_build import runner_program
from tilecalc.native.child.kernel_records import KernelAnswer, KernelRequest, Place, Rules, RunFinding
from tilecalc.native.child.process import MAX_CHILD_MEMORY_BYTES, is_sanitized
from tilecalc.native.child.work import guard_seconds, spend
from tilecalc.native.child.workers import NoAnswer, Workers
from tilecalc.native.failures import DoesNotCompile
from tilecalc.native.run.recording import Recording
from tilecalc.results.codes import Code
from tilecalc.rules.target import Target

# Enough for a 16-bit counter to wrap a few times.
_WORK_TO_FIND_A_CYCLE = 2.0
_MANY_REWRITES = 512
_NOWHERE = Place("", 0, ())


class CycleSearch(NamedTuple):
    # Builds the library without optimisation.
    unoptimised: Callable[[], Path]
    # The request with all its values, if they can be held.
    with_values: Callable[[], KernelRequest | None]


class Runner:
    """Threads may share one."""

    def __init__(self, target: Target) -> None:
        self._workers = Workers(lambda: runner_program(target), lambda: Rules(call_facts(target)))

    def close(self) -> None:
        self._workers.close()

    def run(self, request: KernelRequest, search: CycleSearch | None = None) -> Recording:
        """With `search`, a slow kernel is run again, to tell whether it is endless."""
        recording = self._run_once(request)
        if recording.status != "slow" or not search:
            return recording
        if _goes_round(recording):
            work = _WORK_TO_FIND_A_CYCLE
        elif _may_be_endless(request, recording):
            # A sweep gives very little work only to a brief look at a huge case.
            work = min(4 * request.most_work, _WORK_TO_FIND_A_CYCLE)
        else:
            return recording

        def searched(asked: KernelRequest) -> Recording:
            # An optimiser keeps a narrow counter in a wide register, where its wrapping around does not show.
            return self._run_once(
                asked._replace(
                    library=search.unoptimised(),
                    seeks_cycles=True,
                    checks_order=False,
                    timing=None,
                    most_work=work,
                    cpu_seconds=guard_seconds(work),
                )
            )

        # Without values it gets through more rounds, however long the tiles are. But a made-up value proves nothing.
        again = recording if recording.answer.made_up_reads else searched(request._replace(holds_values=False))
        if again.answer.made_up_reads and (with_values := search.with_values()):
            again = searched(with_values)
        has_failed = any(each.code is Code.KERNEL_FAILED for each in again.certain_findings)
        return replace(again, was_slow=True) if has_failed else recording

    def _run_once(self, request: KernelRequest) -> Recording:
        try:
            answer, printed = self._workers.ask(request, KernelAnswer, request.cpu_seconds)
        except NoAnswer as silence:
            answer, printed = _in_place_of(silence), silence.printed
        spend(answer.work)
        if answer.ending == "writes-input":
            return self._run_once(request._replace(expects_input_writes=True))
        return Recording(_settled(answer, request), printed, request.library, answer.ending in ("slow", "overdue"))


def _settled(answer: KernelAnswer, request: KernelRequest) -> KernelAnswer:
    """With an ending that says something about the kernel. Any other is raised."""
    if answer.ending == "broken":
        raise RuntimeError(answer.reason)
    if answer.ending == "unlinked" and "undefined symbol: " in answer.reason:
        raise DoesNotCompile(f"the kernel uses {_missing_symbol(answer.reason)}, which is declared but not defined.")
    if answer.ending == "unlinked":
        raise MachineLimit.because(f"the kernel could not be loaded ({answer.reason})")
    if answer.ending == "overdue" and request.most_work < inf:
        raise MachineLimit.because(
            f"a kernel took over {request.cpu_seconds:.0f} s for work that should take {request.most_work:.1f} s"
        )
    if answer.ending == "overdue":
        return answer._replace(ending="slow")
    if answer.ending == "no-memory":
        reason = answer.reason or "no room to follow the kernel's accesses"
        # Our own limit is the same on every machine.
        if answer.private_bytes > MAX_CHILD_MEMORY_BYTES or not (answer.reason or memory_limit_bytes()):
            return answer._replace(ending="too-large", reason=reason)
        raise MachineLimit.because(f"there is {reason}")
    return answer


def _goes_round(recording: Recording) -> bool:
    """Whether it has long stored only what it stored before, from inputs that it read before."""
    rereads = [
        each.elements.total > each.elements.distinct for each in recording.loads if each.elements and each.reach_bytes
    ]
    return all(rereads) and any(each.last_rewrites >= _MANY_REWRITES for each in recording.answer.written)


def _may_be_endless(request: KernelRequest, recording: Recording) -> bool:
    """Not while a core may simply be working its way through large tensors."""
    moved_bytes = max((core.bytes_in + core.bytes_out for core in recording.cores), default=0)
    tensor_bytes = sum(each.size_bytes for each in request.memories if each.role in ("input", "output"))
    return moved_bytes > 2 * tensor_bytes or moved_bytes <= request.limits.usable_ub_bytes


def _missing_symbol(loader_message: str) -> str:
    symbol = loader_message.rpartition("undefined symbol: ")[2]
    try:
        return subprocess.run(["c++filt", symbol], capture_output=True, text=True, check=False).stdout.strip()
    except OSError:
        return symbol


def _in_place_of(silence: NoAnswer) -> KernelAnswer:
    if silence.status is None:
        return KernelAnswer("overdue")
    if is_sanitized() and ("Sanitizer" in silence.printed or "runtime error" in silence.printed):
        raise RuntimeError(silence.printed)
    message = f"The kernel's process ended before the kernel did ({silence.cause})."
    advice = "Look for a write through a wild pointer, or past the end of a local array."
    finding = RunFinding(
        Code.KERNEL_FAILED, "error", message, advice, -1, 1, "", 0, 0, _NOWHERE, _NOWHERE, False, False, False
    )
    return KernelAnswer("stopped", findings=(finding,))
