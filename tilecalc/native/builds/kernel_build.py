"""Compiles a kernel into a library for the runner. Of the compiler's large outputs, only the results are kept."""

import json
import os
import platform
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tilecalc.native.builds.cache import code_digest
from tilecalc.native.builds.compiler import CompileError, compiler
from tilecalc.native.builds.dependencies import files_in
from tilecalc.native.builds.scalar_code import narrowed_in_braces, rejected_code
from tilecalc.native.builds.toolchain import OBJECT, PRELUDE, compiled, precompiled, run_linker
from tilecalc.native.builds.user_flags import BOUNDS_LINK_FLAG, target_flags, user_code_flags, with_narrowing_warnings
from tilecalc.native.paths import INCLUDE, is_users_file
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.rules.target import Target

_LIBRARY, _REJECTED = "kernel.so", "rejected.json"
_SIMT_HEADER = "tilecalc/kernel/simt/all.h"
_OWN_CODE = ("native/builds/kernel_build.py", "native/builds/scalar_code.py", "native/source/host_functions.py")
_WRAPPED = ("memcpy", "memmove", "memset", "__ubsan_handle_float_cast_overflow")
_LINK_FLAGS = ("-shared", "-Wl,-Bsymbolic", BOUNDS_LINK_FLAG, *(f"-Wl,--wrap={name}" for name in _WRAPPED))
# To read the C++ library takes most of a link's time. The runner has loaded it, for the language's own needs.
_WITHOUT_CPP_LIBRARY = ("-nodefaultlibs", "-lm", "-lc", "-lgcc")
_STD_SYMBOL = re.compile(rb"\0_Z(?:T[VTIS])?N?K?S[tabsiod]")
_FILE_START = re.compile(r'^(# \d+ "((?:[^"\\\n]|\\.)*)")', re.MULTILINE)


class KernelLibrary(NamedTuple):
    path: Path
    # What the vendor's compiler would not take.
    rejected: tuple[Finding, ...]


def kernel_flags() -> list[str]:
    """The thread sanitizer's hooks lead to our runtime, so that it sees the kernel's own pointer accesses."""
    if compiler().is_clang:
        options = ["-tsan-instrument-func-entry-exit", "-tsan-instrument-atomics"]
        # Equal calls of two branches would become one, with neither's line.
        options += ["-enable-tail-merge", "-sink-common-insts", "-hoist-common-insts"]
        hooks = [*(word for option in options for word in ("-mllvm", f"{option}=0")), "-fno-finite-loops"]
    else:
        # Inlined copies would not call the hooks.
        hooks = ["--param=tsan-instrument-func-entry-exit=0", "-fno-builtin-memcpy", "-fno-builtin-memset"]
    exact = ["-fno-delete-null-pointer-checks", "-fno-optimize-sibling-calls"]
    # On AArch64 a call without the PLT goes through a register, and the line table could not tell what it calls.
    quick_calls = ["-fvisibility-inlines-hidden", *(["-fno-plt"] if platform.machine() == "x86_64" else [])]
    return [*user_code_flags(), "-O1", "-fPIC", *quick_calls, "-fsanitize=thread", *hooks, *exact]


def _simt_flags() -> Iterator[str]:
    # A thread's calls must all be inlined. See simt/launch.h.
    yield "-fno-semantic-interposition"
    # See simt/casts.cpp.
    yield "-fsanitize=float-cast-overflow"
    if compiler().is_clang:
        # Clang would leave out a read that a write of the same place follows, and another thread may write between.
        yield from ("-mllvm", "-tsan-instrument-read-before-write=1")
    # See simt/cache.cpp.
    if compiler().version >= 11:
        option = "tsan-distinguish-volatile=1"
        yield from ("-mllvm", f"-{option}") if compiler().is_clang else (f"--param={option}",)


class KernelBuilder:
    """For sources that start with kernel_operator.h. `flags` are the user's, whose folders come before ours."""

    def __init__(self, flags: Sequence[str], target: Target, has_simt: bool = False) -> None:
        header = _SIMT_HEADER if has_simt else "kernel_operator.h"
        self._without_prelude = ["-include", _SIMT_HEADER] if has_simt else []
        ours = [f"-I{INCLUDE}", *target_flags(target), *(_simt_flags() if has_simt else ())]
        self._flags = [*kernel_flags(), *flags, *ours]
        self._limits_code = target.limits_scalar_code
        self._prelude = self._without_prelude
        # Clang would give our precompiled files absolute names, as the user's have, and ignore a -D that changes them.
        if not compiler().is_clang:
            folder, inputs, _ = precompiled(f'#include "{header}"\n', [*kernel_flags(), *ours])
            hiding = files_in((flag[2:] for flag in flags if flag.startswith("-I")), inputs.names)
            if not hiding:
                self._prelude = ["-include", str(folder / PRELUDE), "-fpch-preprocess"]

    def library(self, source: Path, entry: str = "", other_code: Sequence[str] = ()) -> KernelLibrary:
        """`other_code` are flags such as -O0, which the precompiled header does not fit."""
        flags = [*self._flags, *other_code, *(self._without_prelude if other_code else self._prelude)]
        # Entries have names such as exp and round, which must not be taken for the C library's.
        flags += [f"-fno-builtin-{entry}"] if entry else []
        flags += ["-fdump-tree-ssa-lineno-asmname"] if self._limits_code and not compiler().is_clang else []
        build = partial(compiled, source, finish=_finish_library, purpose=code_digest(*_OWN_CODE))
        try:
            folder = build(with_narrowing_warnings(flags) if self._limits_code else flags).folder
        except CompileError as error:
            if " warning: " not in error.output or not self._limits_code:
                raise
            # The errors are explained from an output that has nothing else.
            folder = build(flags).folder
        rejected = (
            Finding(Code.UNSUPPORTED, message, help, file=file, line=line)
            for file, line, message, help in json.loads((folder / _REJECTED).read_bytes())
        )
        return KernelLibrary(folder / _LIBRARY, tuple(rejected))

    def preprocessed(self, source: Path) -> Path:
        """The preprocessed text of the user's own files, with the compiler's line markers."""
        flags = [*self._flags, *self._prelude, "-E"]
        return compiled(source, flags, _keep_users_lines, code_digest(*_OWN_CODE)).folder / OBJECT


def _finish_library(made: Path, warnings: str) -> None:
    libraries = () if _STD_SYMBOL.search(made.read_bytes()) else _WITHOUT_CPP_LIBRARY
    run_linker([made], [*_LINK_FLAGS, *libraries], made.with_name(_LIBRARY))
    # The functions as simple statements, before optimisation. Only g++ writes it.
    listings = list(made.parent.glob("*.ssa"))
    rejected = rejected_code("".join(os.fsdecode(each.read_bytes()) for each in listings))
    made.with_name(_REJECTED).write_text(json.dumps([*rejected, *narrowed_in_braces(warnings)]))
    for path in (made, *listings):
        path.unlink()


def _keep_users_lines(made: Path, _warnings: str) -> None:
    pieces = _FILE_START.split(os.fsdecode(made.read_bytes()))
    runs = zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True)
    made.write_bytes(os.fsencode("".join(marker + text for marker, file, text in runs if is_users_file(file))))
