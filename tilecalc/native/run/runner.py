"""Running one built kernel on every launched core, in a child."""

import json
import os
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from tilecalc.errors import printable
from tilecalc.native.builds.call_facts import call_facts
from tilecalc.native.builds.toolchain import build_runtime, compiler, link
from tilecalc.native.child.process import Ended, is_sanitized, run_child
from tilecalc.native.child.shared_bytes import SharedBytes
from tilecalc.native.failures import DoesNotCompile
from tilecalc.native.paths import cache_root
from tilecalc.native.run.recording import Recording, read_recording
from tilecalc.results.codes import Code
from tilecalc.rules.target import Target

# In the order of the runtime's Role.
MemoryRole = Literal["input", "output", "workspace", "tiling", "list"]
# The runner stops itself at the limit, and needs a little more to answer.
_SECONDS_TO_ANSWER = 5
# Enough for a 16-bit counter to wrap a few times.
_SECONDS_TO_FIND_A_CYCLE = 2


class ListMember(NamedTuple):
    """A tensor in a list."""

    memory: int
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Memory:
    """One allocation in global memory."""

    name: str
    role: MemoryRole
    size_bytes: int = 0
    element_bytes: int = 1
    # None where there are no values. The kernel's writes reach it only if it is an output.
    data: SharedBytes | None = None
    # An output that starts with its data, and need not be written in full.
    initialised: bool = False
    members: tuple[ListMember, ...] = ()


@dataclass(frozen=True)
class KernelRequest:
    library: Path
    memories: Sequence[Memory]
    # The memory of each of the entry's parameters. None is a null pointer.
    arguments: Sequence[int | None]
    block_dim: int
    cores: int
    ub_bytes: int
    target: Target
    tiling_key: int = 0
    holds_values: bool = True
    # Which of the two kinds of junk fills memory that was never written.
    junk: Literal[0, 1] = 0
    auto_sync: bool = True
    # Of CPU time.
    seconds: float = 60
    # (memory, byte): the recording tells who stored it last.
    watch: tuple[int, int] | None = None
    # The toolkit then gives the entry the kernel's own part of the workspace. False for a kernel alone.
    framework_launch: bool = True
    settings: Mapping[str, str] = field(default_factory=dict)
    # Builds the library without optimisation, to tell an endless kernel from a slow one.
    unoptimised: Callable[[], Path] | None = None


def runner_program() -> Path:
    return _runner_program(compiler().identity, cache_root(), is_sanitized())


@cache
def _runner_program(*_built_with: object) -> Path:
    return link(build_runtime("kernel"), ["-rdynamic", "-ldl"])


@cache
def rule_lines(target: Target) -> str:
    """The table of calls, as both runtimes read it."""
    lines = []
    for name, facts in call_facts(target).items():
        lines += [f"rule {name}", *(f"rule {name} {key} {words}" for key, words in facts.items())]
    return "\n".join(lines)


def _request_lines(request: KernelRequest) -> Iterator[str]:
    settings: dict[str, object] = {
        "library": request.library,
        "block_dim": request.block_dim,
        "tiling_key": request.tiling_key,
        "holds_values": int(request.holds_values),
        "junk": request.junk,
        "auto_sync": int(request.auto_sync),
        "framework_launch": int(request.framework_launch),
        "cpu_milliseconds": round(request.seconds * 1000),
        **request.target.device_limits(request.cores, request.ub_bytes),
        **request.settings,
    }
    if request.watch:
        settings["watch_memory"], settings["watch_byte"] = request.watch
    yield from (f"set {name} {value}" for name, value in settings.items())
    for index, memory in enumerate(request.memories):
        descriptor = memory.data.descriptor if memory.data else -1
        numbers = (
            get_args(MemoryRole).index(memory.role),
            memory.size_bytes,
            memory.element_bytes,
            int(memory.initialised),
        )
        yield " ".join(map(str, ("memory", *numbers, descriptor, printable(memory.name))))
        yield from (" ".join(map(str, ("member", index, member.memory, *member.shape))) for member in memory.members)
    yield from (f"argument {-1 if memory is None else memory}" for memory in request.arguments)
    yield rule_lines(request.target)


def run_kernel(request: KernelRequest) -> Recording:
    recording = _run_once(request)
    if recording.status != "slow" or not request.unoptimised or not _may_be_endless(request, recording):
        return recording
    # An optimiser keeps a narrow counter in a wide register, where its wrapping around does not show.
    settings = {**request.settings, "seeks_cycles": "1", "order": "0"}
    if limit := settings.get("cpu_milliseconds"):
        # A sweep's own limit. It is very short only for a brief run of a huge case.
        settings["cpu_milliseconds"] = str(min(4 * int(limit), 1000 * _SECONDS_TO_FIND_A_CYCLE))
    again = _run_once(
        replace(request, library=request.unoptimised(), seconds=_SECONDS_TO_FIND_A_CYCLE, settings=settings)
    )
    return again if any(each.code is Code.KERNEL_FAILED for each in again.certain_findings) else recording


def _may_be_endless(request: KernelRequest, recording: Recording) -> bool:
    """Not while a core may simply be working its way through large tensors."""
    moved_bytes = max((core.bytes_in + core.bytes_out for core in recording.cores), default=0)
    tensor_bytes = sum(each.size_bytes for each in request.memories if each.role in ("input", "output"))
    return moved_bytes > 2 * tensor_bytes or moved_bytes <= request.ub_bytes


def _run_once(request: KernelRequest) -> Recording:
    ended = run_child(
        [runner_program()],
        os.fsencode("\n".join(_request_lines(request)) + "\n"),
        request.seconds + _SECONDS_TO_ANSWER,
        pass_fds=[memory.data.descriptor for memory in request.memories if memory.data],
    )
    try:
        answer = json.loads(ended.answer.decode(errors="surrogateescape"))
    except ValueError:
        return _without_answer(ended, request.library)
    ending = answer["ending"]
    if ending == "broken":
        raise RuntimeError(answer["reason"])
    if ending == "unlinked":
        raise DoesNotCompile(f"the kernel uses {_missing_symbol(answer['reason'])}, which is declared but not defined.")
    return read_recording("too-large" if ending == "no-room" else ending, answer, ended.printed, request.library)


def _missing_symbol(loader_message: str) -> str:
    symbol = loader_message.rpartition("undefined symbol: ")[2]
    try:
        return subprocess.run(["c++filt", symbol], capture_output=True, text=True, check=False).stdout.strip()
    except OSError:
        return symbol


def _without_answer(ended: Ended, library: Path) -> Recording:
    if ended.timed_out:
        return read_recording("slow", {}, ended.printed, library)
    if is_sanitized() and ("Sanitizer" in ended.printed or "runtime error" in ended.printed):
        raise RuntimeError(ended.printed)
    how = signal.strsignal(-ended.status) if ended.status < 0 else f"exit status {ended.status}"
    finding = {
        "code": "kernel-failed",
        "severity": "error",
        "message": f"The kernel's process ended before the kernel did ({how}).",
        "help": "Look for a write through a wild pointer, or past the end of a local array.",
        "follows_made_up_value": False,
        "operand": "",
        **dict.fromkeys(("site", "related")),
        "core": -1,
        "count": 1,
        "start": 0,
        "stop": 0,
    }
    return read_recording("stopped", {"findings": [finding]}, ended.printed, library)
