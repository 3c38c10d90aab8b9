"""Compiling and linking through the build cache. All paths that are given are absolute."""

import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from tilecalc.native.builds.cache import digest, generated_file, made_once
from tilecalc.native.builds.compiler import compiler, run_compiler
from tilecalc.native.builds.dependencies import Built, Inputs, built_from_sources, folders_in, inputs_of
from tilecalc.native.child.process import is_sanitized
from tilecalc.native.paths import STANDIN

SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-fno-omit-frame-pointer")
OBJECT = "compiled.o"
PRELUDE = "prelude.h"


def portable(word: str | Path) -> str:
    """The compiler runs in the stand-in's folder, so a build does not depend on where tilecalc is installed."""
    return str(word).replace(f"{STANDIN}/", "")


def compiled(
    source: Path, flags: Sequence[str], finish: Callable[[Path, str], object] | None = None, purpose: str = ""
) -> Built:
    """A folder with the file OBJECT. `finish` may turn that and the warnings into other files.

    `purpose` then stands for `finish` in the cache's key.
    """
    words = [*map(portable, flags), "-c", portable(source)]

    def make(folder: Path) -> Inputs:
        rule = folder / "compiled.d"
        warnings = run_compiler(
            [*words, f"-fdebug-prefix-map={STANDIN}=.", "-MD", "-MF", str(rule), "-MT", "object"], folder / OBJECT
        )
        rule_text = os.fsdecode(rule.read_bytes()) if rule.exists() else ""
        rule.unlink(missing_ok=True)
        inputs = inputs_of(rule_text, words, [*folders_in(words), *compiler().include_folders])
        if finish:
            finish(folder / OBJECT, warnings)
        return inputs

    return built_from_sources(digest(compiler().identity, purpose, *words), make)


def precompiled(text: str, flags: Sequence[str]) -> Built:
    """A folder with the header PRELUDE, for -include. Sources that use it must have the same flags."""
    header = generated_file(PRELUDE, text)

    def finish(made: Path, _warnings: str) -> None:
        # Both compilers look for it under this name. g++ reads the text if a macro makes it unfit.
        made.rename(made.with_name(f"{PRELUDE}.gch"))
        shutil.copyfile(header, made.with_name(PRELUDE))

    if compiler().is_clang:
        # Clang records the absolute path and the time of each header, and fails if they change.
        return compiled(header, [*flags, "-Xclang", "-fno-pch-timestamp", "-x", "c++-header"], finish, str(STANDIN))
    return compiled(header, [*flags, "-x", "c++-header"], finish)


def run_linker(objects: Sequence[Path], flags: Sequence[str], output: Path) -> None:
    """An executable, or with -shared a library."""
    run_compiler(
        [*map(str, objects), *flags, *(SANITIZERS if is_sanitized() and "-shared" not in flags else ())], output
    )


def link(objects: Sequence[Path], flags: Sequence[str]) -> Path:
    """The objects are from `compiled`, so their names change whenever their content may."""
    key = digest(compiler().identity, str(is_sanitized()), *map(str, objects), *flags)
    return made_once(key, "program", lambda path: run_linker(objects, flags, path))
