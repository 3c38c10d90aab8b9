"""Builds the stand-in's two programs: the one that runs a kernel, and the one that runs a host."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tilecalc.machine import usable_cpus
from tilecalc.native.builds.cache import digest, generated_file
from tilecalc.native.builds.call_numbers import call_numbers_source
from tilecalc.native.builds.compiler import compiler
from tilecalc.native.builds.dependencies import Inputs, built_from_sources, joined
from tilecalc.native.builds.toolchain import OBJECT, SANITIZERS, compiled, portable, run_linker
from tilecalc.native.child.process import is_sanitized
from tilecalc.native.paths import INCLUDE, STANDIN, cache_root
from tilecalc.rules.target import Target
from tilecalc.threads import Once, side_by_side

_RUNTIME = STANDIN / "runtime"
_LINK_FLAGS = ("-rdynamic", "-ldl", "-Wl,-z,now")
_PROGRAMS: Once[Path] = Once()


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
    # Only loops are vectorised. A wide load of fields that were just written one by one stalls the CPU.
    optimised = ["-O2", "-ftree-vectorize", "-fno-tree-slp-vectorize"]
    tuning = ["-O1", "-g1", *SANITIZERS] if is_sanitized() else optimised
    return [*flags, *tuning, f"-I{INCLUDE}", f"-I{_RUNTIME}"]


def runner_program(target: Target) -> Path:
    """Each folder is compiled as one file. Most of a single file's time would go to its headers."""
    left_out = ("reg",) * (not target.has_registers) + ("simt",) * (not target.has_threads)

    def build() -> Path:
        names = sorted(each.name for each in (_RUNTIME / "kernel").iterdir() if each.is_dir())
        folders = [f"kernel/{name}" for name in names if name not in left_out]
        units = [generated_file("unit.cpp", _includes(_sources(folder))) for folder in [*folders, "child"]]
        return _program(units, runtime_flags())

    return _once(("kernel", left_out), build)


def host_program(target: Target) -> Path:
    """It is compiled as one file and not optimised, which takes a fifth of the time."""

    def build() -> Path:
        whole = generated_file("host.cpp", _includes(_sources("host", "child")) + call_numbers_source(target))
        return _program([whole], [*runtime_flags(), "-O0"])

    return _once(target, build)


def _once(name: object, build: Callable[[], Path]) -> Path:
    return _PROGRAMS.get((name, compiler().identity, cache_root(), is_sanitized()), build)


def _sources(*folders: str) -> list[Path]:
    return [path for folder in folders for path in sorted((_RUNTIME / folder).rglob("*.cpp"))]


def _includes(sources: Sequence[Path]) -> str:
    return "".join(f'#include "{path.relative_to(_RUNTIME)}"\n' for path in sources)


def _program(sources: Sequence[Path], flags: Sequence[str]) -> Path:
    """It has the inputs of all its objects, so a later run checks each header once."""

    def make(folder: Path) -> Inputs:
        parts = side_by_side([partial(compiled, source, flags) for source in sources], usable_cpus())
        run_linker([part.folder / OBJECT for part in parts], _LINK_FLAGS, folder / "program")
        return joined([part.inputs for part in parts])

    key = digest(compiler().identity, *map(portable, sources), *map(portable, flags), *_LINK_FLAGS)
    return built_from_sources(key, make).folder / "program"
