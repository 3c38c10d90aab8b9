"""Compiling and linking with the user's C++ compiler, through the build cache."""

import json
import os
import shlex
import shutil
import sys
import threading
import time
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tilecalc.errors import InputError, quoted
from tilecalc.native.builds.cache import digest, generated_folder, made_once, workshop
from tilecalc.native.builds.dependencies import changed_since, included_files, state_of
from tilecalc.native.child.process import is_sanitized, run_child
from tilecalc.native.paths import INCLUDE, STANDIN, cache_root
from tilecalc.native.source.toolkit_headers import NEST, Reach
from tilecalc.rules.target import Target

_COMPILE_SECONDS = 600
_SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-fno-omit-frame-pointer")
# However many threads ask, no more compilers run than there are CPUs.
_COMPILERS_AT_ONCE = threading.BoundedSemaphore(os.cpu_count() or 1)


class CompileError(InputError):
    """The compiler or the linker failed. `output` is all that it printed."""

    def __init__(self, output: str) -> None:
        lines = output.strip().splitlines() or ["the compiler failed and printed nothing."]
        super().__init__(next((line for line in lines if "error: " in line), lines[0]))
        self.output = output


class Compiler(NamedTuple):
    command: tuple[str, ...]
    # Changes when the compiler is replaced.
    identity: str
    is_clang: bool


def compiler() -> Compiler:
    return _find_compiler(os.environ.get("CXX", ""), os.environ.get("PATH", ""))


@cache
def _find_compiler(chosen: str, search_path: str) -> Compiler:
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
    identity = digest(*command, os.path.realpath(path), str((status.st_size, status.st_mtime_ns)))
    version = made_once("compiler", identity, "version", lambda file: file.write_text(_run([*command, "--version"])))
    return Compiler(command, identity, "clang" in version.read_text())


def _run(command: Sequence[str]) -> str:
    with _COMPILERS_AT_ONCE:
        ended = run_child(command, _COMPILE_SECONDS, folder=STANDIN, environment={"LC_ALL": "C"})
    if ended.timed_out:
        raise CompileError(f"error: the compiler did not finish in {_COMPILE_SECONDS} s.")
    if ended.status:
        raise CompileError(ended.printed)
    return ended.printed


def _portable(word: str | Path) -> str:
    return str(word).replace(f"{STANDIN}/", "")


def _cached_object(folder: Path) -> Path | None:
    for record in folder.glob("*.json"):
        inputs = json.loads(record.read_bytes())
        if all(state_of(STANDIN / name) == state for name, state in inputs) and record.with_suffix(".o").exists():
            return record.with_suffix(".o")
    return None


def _searched_folders(words: Sequence[str], files: Sequence[str]) -> list[str]:
    """The user's folders in which a new header could hide one that was used."""
    named = [word.removeprefix("-I").removeprefix("-iquote") for word in words if word.startswith(("-I", "-iquote"))]
    named += [word for flag, word in pairwise(words) if flag in ("-I", "-iquote")]
    folders = {*named, *map(os.path.dirname, files)}
    return sorted(each for each in folders if os.path.isabs(each) and not Path(each).is_relative_to(cache_root()))


def compile_object(source: Path, flags: Sequence[str]) -> Path:
    """Paths are absolute. The object's name changes whenever its content may."""
    words = [*map(_portable, flags), "-c", _portable(source)]
    key = digest(compiler().identity, state_of(source), *words)
    folder = cache_root() / "object" / key
    if found := _cached_object(folder):
        return found
    with workshop(folder) as scratch:
        if found := _cached_object(folder):
            return found
        started = time.time_ns()
        draft, rule = scratch / "draft.o", scratch / "draft.d"
        _run(
            [
                *compiler().command,
                *words,
                f"-fdebug-prefix-map={STANDIN}=.",
                "-MMD",
                "-MF",
                str(rule),
                "-MT",
                "object",
                "-o",
                str(draft),
            ]
        )
        files = included_files(os.fsdecode(rule.read_bytes())) if rule.exists() else []
        inputs = json.dumps([(name, state_of(STANDIN / name)) for name in [*files, *_searched_folders(words, files)]])
        # A file that was saved while the compiler ran may differ from what was compiled.
        is_reusable = not changed_since((STANDIN / name for name in files), started)
        made = draft.rename(folder / f"{digest(key, inputs, '' if is_reusable else str(started))}.o")
        for listing in scratch.glob("*.ssa"):
            listing.rename(made.with_suffix(".ssa"))
        if is_reusable:
            (scratch / "inputs").write_text(inputs)
            (scratch / "inputs").rename(made.with_suffix(".json"))
        return made


def link(objects: Sequence[Path], flags: Sequence[str]) -> Path:
    """An executable, or with -shared a library. The objects are from `compile_object`."""
    words = [*map(str, objects), *flags, *(_SANITIZERS if is_sanitized() and "-shared" not in flags else ())]
    key = digest(compiler().identity, *words)
    return made_once("linked", key, "program", lambda path: _run([*compiler().command, *words, "-o", str(path)]))


def runtime_flags() -> list[str]:
    # Without contraction, a product and a sum round twice on every CPU, as they do on the device.
    flags = [
        "-std=c++17",
        "-fPIE",
        "-ffp-contract=off",
        "-fno-math-errno",
        "-fno-trapping-math",
        "-fno-strict-aliasing",
    ]
    tuning = ["-O1", "-g1", *_SANITIZERS] if is_sanitized() else ["-O2", "-ftree-vectorize"]
    return [*flags, *tuning, f"-I{INCLUDE}", f"-I{STANDIN / 'runtime'}"]


def build_runtime(folder: str) -> list[Path]:
    """The objects of one of our runtimes, with what all of them share."""
    from concurrent.futures import ThreadPoolExecutor

    sources = [path for name in (folder, "child") for path in sorted((STANDIN / "runtime" / name).rglob("*.cpp"))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda source: compile_object(source, runtime_flags()), sources))


def user_code_flags() -> list[str]:
    """The vendor's compiler is a lenient Clang, and real code relies on that."""
    flags = ["-std=gnu++17", "-w", "-g1", "-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-U_FORTIFY_SOURCE"]
    # Our runtimes count the work of the user's own code by it.
    flags += ["-fsanitize-coverage=trace-pc"]
    if compiler().is_clang:
        return [*flags, "-gdwarf-4", "-Wno-c++11-narrowing", "-ferror-limit=5", "-fno-color-diagnostics"]
    return [*flags, "-fpermissive", "-Wno-narrowing", "-fmax-errors=5", "-fdiagnostics-color=never"]


def stand_in_flags(reach: Reach) -> list[str]:
    # After the system's folders, so that a standard header is never hidden.
    return ["-idirafter", str(generated_folder(reach.generated) / NEST)]


def target_flags(target: Target) -> list[str]:
    """kernel_operator.h takes the arch's macros from a generated header. A user's -D replaces one."""
    macros = (f"#ifndef {name}\n#define {name} {value}\n#endif\n" for name, value in target.kernel_macros.items())
    return [f"-I{generated_folder({'tilecalc_target.h': ''.join(macros)})}"]


def kernel_flags() -> list[str]:
    """The thread sanitizer's hooks lead to our runtime, so that it sees the kernel's own pointer accesses."""
    if compiler().is_clang:
        hooks = [
            "-mllvm",
            "-tsan-instrument-func-entry-exit=0",
            "-mllvm",
            "-tsan-instrument-atomics=0",
            "-fno-finite-loops",
        ]
    else:
        # Inlined copies would not call the hooks.
        hooks = ["--param=tsan-instrument-func-entry-exit=0", "-fno-builtin-memcpy", "-fno-builtin-memset"]
    exact = ["-fno-delete-null-pointer-checks", "-fno-optimize-sibling-calls"]
    return [*user_code_flags(), "-O1", "-fPIC", "-fvisibility-inlines-hidden", "-fsanitize=thread", *hooks, *exact]


def compile_kernel(source: Path, flags: Sequence[str], target: Target) -> Path:
    """The object of one variant of a kernel. The user's include folders come before ours."""
    listing = [] if compiler().is_clang else ["-fdump-tree-ssa-lineno-asmname"]
    return compile_object(source, [*kernel_flags(), *listing, *flags, f"-I{INCLUDE}", *target_flags(target)])


def listing_of(compiled: Path) -> str:
    """A kernel's functions as simple statements, before optimisation. Only g++ writes it."""
    listing = compiled.with_suffix(".ssa")
    return os.fsdecode(listing.read_bytes()) if listing.exists() else ""


def link_kernel(compiled: Path) -> Path:
    return link([compiled], ["-shared", "-Wl,-Bsymbolic,--wrap=memcpy,--wrap=memmove,--wrap=memset"])
