"""Compiles a kernel into a library for the runner. Of the compiler's large outputs, only the results are kept."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tilecalc.native.builds.cache import code_digest
from tilecalc.native.builds.compiler import compiler
from tilecalc.native.builds.dependencies import files_in
from tilecalc.native.builds.scalar_code import rejected_code
from tilecalc.native.builds.toolchain import OBJECT, PRELUDE, compiled, precompiled, run_linker
from tilecalc.native.builds.user_flags import target_flags, user_code_flags
from tilecalc.native.paths import INCLUDE, is_users_file
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.rules.target import Target

_LIBRARY, _REJECTED = "kernel.so", "rejected.json"
_OWN_CODE = ("native/builds/kernel_build.py", "native/builds/scalar_code.py")
_LINK_FLAGS = ("-shared", "-Wl,-Bsymbolic,--wrap=memcpy,--wrap=memmove,--wrap=memset")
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


def _all_flags(flags: Sequence[str], target: Target, other_code: Sequence[str]) -> list[str]:
    """The user's include folders come before ours."""
    ours = [f"-I{INCLUDE}", *target_flags(target)]
    words = [*kernel_flags(), *other_code, *flags, *ours]
    # Clang would give our precompiled files absolute names, as the user's have, and ignore a -D that changes them.
    if other_code or compiler().is_clang:
        return words
    prelude = precompiled('#include "kernel_operator.h"\n', [*kernel_flags(), *ours])
    is_hidden = any(files_in(flag[2:], prelude.inputs.names) for flag in flags if flag.startswith("-I"))
    return words if is_hidden else [*words, "-include", str(prelude.folder / PRELUDE), "-fpch-preprocess"]


def build_kernel(source: Path, flags: Sequence[str], target: Target, other_code: Sequence[str] = ()) -> KernelLibrary:
    """The source starts with kernel_operator.h. `other_code` are flags that change what is generated, such as -O0."""
    listing = [] if compiler().is_clang else ["-fdump-tree-ssa-lineno-asmname"]
    words = [*_all_flags(flags, target, other_code), *listing]
    folder = compiled(source, words, _finish_library, code_digest(*_OWN_CODE)).folder
    rejected = json.loads((folder / _REJECTED).read_bytes())
    findings = (
        Finding(Code.UNSUPPORTED, message, help, file=file, line=line) for file, line, message, help in rejected
    )
    return KernelLibrary(folder / _LIBRARY, tuple(findings))


def _finish_library(made: Path) -> None:
    libraries = () if _STD_SYMBOL.search(made.read_bytes()) else _WITHOUT_CPP_LIBRARY
    run_linker([made], [*_LINK_FLAGS, *libraries], made.with_name(_LIBRARY))
    # The functions as simple statements, before optimisation. Only g++ writes it.
    listings = list(made.parent.glob("*.ssa"))
    rejected = rejected_code("".join(os.fsdecode(each.read_bytes()) for each in listings))
    made.with_name(_REJECTED).write_text(json.dumps(rejected))
    for path in (made, *listings):
        path.unlink()


def preprocess_kernel(source: Path, flags: Sequence[str], target: Target) -> Path:
    """The preprocessed text of the user's own files, with the compiler's line markers."""
    words = [*_all_flags(flags, target, ()), "-E"]
    return compiled(source, words, _keep_users_lines, code_digest(*_OWN_CODE)).folder / OBJECT


def _keep_users_lines(made: Path) -> None:
    pieces = _FILE_START.split(os.fsdecode(made.read_bytes()))
    runs = zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True)
    made.write_bytes(os.fsencode("".join(marker + text for marker, file, text in runs if is_users_file(file))))
