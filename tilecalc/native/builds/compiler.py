"""Finds and runs the user's C++ compiler, and tells a fault of the source from a limit of the machine."""

import os
import re
import shlex
import shutil
import signal
import sys
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tilecalc.errors import InputError, printable, quoted
from tilecalc.machine import MachineLimit, usable_cpus
from tilecalc.native.builds.cache import digest, remembered
from tilecalc.native.child.process import MAX_CHILD_MEMORY_BYTES, run_child
from tilecalc.native.paths import STANDIN, cache_root

_TOOL_SECONDS = 600
# However many threads ask, no more tools run than there are CPUs.
_TOOLS_AT_ONCE = threading.BoundedSemaphore(usable_cpus())
# These change which files the compiler reads.
_SEARCH_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX")
# The system's words end a line that starts with a path or a tool's name, so that quoted source does not match.
_SYSTEM_SAYS = r"^(?=/[^/*]|[\w<][\w./+> -]*:).*: '?(?:{})'?$"
# A tool's own words follow its name, where a message about source has a file and a line.
_TOOL_SAYS = r"^(?:[\w./+-]+: |LLVM ERROR: |  what\(\):  )(?:fatal error: |error: |internal compiler error: )?(?:{})"
_NO_MEMORY = (
    _SYSTEM_SAYS.format("Cannot allocate memory|memory exhausted|PCH allocation failure"),
    _SYSTEM_SAYS.format("failed to map segment from shared object|cannot map zero-fill pages"),
    _TOOL_SAYS.format("out of memory|std::bad_alloc"),
    "^virtual memory exhausted|^out of memory allocating",
)
_KILLED = (
    _TOOL_SAYS.format(r"[\w ]+ signal terminated program|\w+ terminated with signal|unable to execute command: "),
    r"^\S.*: internal compiler error: |^PLEASE submit a bug report",
)
_LIMITS = {
    _SYSTEM_SAYS.format("No space left on device|Disk quota exceeded"): (
        "has no disk space left. Free some, or set TILECALC_CACHE to a folder on another disk than {cache}."
    ),
    "|".join(_NO_MEMORY): (
        "ran out of memory. Free some, or raise the limit (ulimit -v or -d). tilecalc itself allows it "
        f"{MAX_CHILD_MEMORY_BYTES >> 30} GiB."
    ),
    _SYSTEM_SAYS.format("File too large"): "reached the limit on a file's size (ulimit -f).",
    _SYSTEM_SAYS.format("Too many open files"): "reached the limit on open files (ulimit -n).",
    _SYSTEM_SAYS.format("Resource temporarily unavailable"): "reached the limit on processes (ulimit -u).",
    "|".join(_KILLED): "was killed or crashed. The usual cause is too little memory.",
}


class CompileError(InputError):
    """The compiler or the linker failed. `output` is all that it printed."""

    def __init__(self, output: str) -> None:
        lines = output.strip().splitlines() or ["the compiler failed and printed nothing."]
        super().__init__(next((line for line in lines if "error: " in line), lines[0]))
        self.output = output


class Compiler(NamedTuple):
    command: tuple[str, ...]
    # Changes when the compiler is replaced, or is told to search elsewhere.
    identity: str
    is_clang: bool
    # Such as 12, or 0 if it does not say.
    version: int
    # Where it looks for headers without any flag, also in folders that do not exist yet.
    include_folders: tuple[str, ...]


def compiler() -> Compiler:
    return _find_compiler(*(os.environ.get(name, "") for name in ("CXX", "PATH", *_SEARCH_VARIABLES)))


@cache
def _find_compiler(chosen: str, search_path: str, *search_variables: str) -> Compiler:
    if sys.platform != "linux":
        raise InputError("running an operator's source needs Linux. On Windows, use WSL.")
    name, *arguments = shlex.split(chosen) or [""]
    candidates = [name] if name else ["g++", "clang++", "c++"]
    path = next(filter(None, (shutil.which(each, path=search_path) for each in candidates)), None)
    if path is None:
        problem = (
            f"the C++ compiler {quoted(name)} that CXX names was not found" if name else "no C++ compiler was found"
        )
        raise InputError(f"{problem}. Install g++ or clang++ (C++17), or set CXX to one.")
    command = (os.path.abspath(path), *arguments)
    status = os.stat(path)
    identity = digest(*command, os.path.realpath(path), str((status.st_size, status.st_mtime_ns)), *search_variables)
    try:
        said: str = remembered(identity, lambda: run_tool([*command, "-E", "-v", "-x", "c++", os.devnull]))
    except CompileError as error:
        raise MachineLimit(
            f"the C++ compiler {printable(path)} fails on an empty file: {printable(str(error))}"
        ) from None
    searched = re.findall(r"^ (.+)", said.partition("search starts here:")[2].partition("End of search")[0], re.M)
    absent = re.findall(r'^ignoring nonexistent directory "(.*)"', said, re.MULTILINE)
    version = re.search(r"\b(?:gcc|clang) version (\d+)", said)
    return Compiler(command, identity, "clang version" in said, int(version[1]) if version else 0, (*searched, *absent))


def run_compiler(words: Sequence[str], output: Path) -> str:
    """Its temporary files go beside its output, so that a killed build leaves nothing outside its draft."""
    return run_tool([*compiler().command, *words, "-o", str(output)], TMPDIR=str(output.parent))


def run_tool(command: Sequence[str], **variables: str) -> str:
    """Raises MachineLimit or CompileError. Gives the start of what it printed."""
    tool = f"The compiler {printable(os.path.basename(command[0]))}"
    try:
        with _TOOLS_AT_ONCE:
            ended = run_child(command, _TOOL_SECONDS, folder=STANDIN, environment={"LC_ALL": "C", **variables})
    except OSError as error:
        raise MachineLimit(f"{tool} cannot be started: {error.strerror}.") from None
    if ended.timed_out:
        raise MachineLimit(f"{tool} did not finish in {_TOOL_SECONDS} s.")
    if not ended.status:
        return ended.printed
    for pattern, cause in _LIMITS.items():
        if re.search(pattern, ended.printed, re.MULTILINE):
            raise MachineLimit(f"{tool} {cause.format(cache=cache_root())}")
    # A shell around the compiler adds 128 to the signal's number.
    if ended.status < 0 or ended.status - 128 in (signal.SIGKILL, signal.SIGTERM):
        raise MachineLimit(
            f"{tool} was killed by signal {abs(ended.status) % 128}. The usual cause is too little memory."
        )
    raise CompileError(ended.printed)
