"""Compiles an operator's host into a library, with the sources that it needs from elsewhere in its repository."""

import contextlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from tilecalc.errors import InputError
from tilecalc.native.builds.cache import generated_file, generated_folder
from tilecalc.native.builds.call_numbers import call_numbers_source
from tilecalc.native.builds.diagnosis import explained
from tilecalc.native.builds.toolchain import (
    CompileError,
    compile_object,
    link,
    runtime_flags,
    stand_in_flags,
    target_flags,
    user_code_flags,
)
from tilecalc.native.paths import INCLUDE, STANDIN
from tilecalc.native.source.files import read_source, sources_in
from tilecalc.native.source.folder import OperatorFolder, is_for_other_chip
from tilecalc.native.source.toolkit_headers import HeaderFinder
from tilecalc.rules.target import Target

# Hosts run for microseconds, so only the time to compile counts.
_FLAGS = ("-O0", "-fPIC", "-g2", "-gdwarf-4", f"-I{INCLUDE}")
# What the repositories' own build files define.
_BUILD_MACROS = ("-DOP_TILING_LIB", '-DOPS_UTILS_LOG_SUB_MOD_NAME="OP_TILING"', '-DOPS_UTILS_LOG_PACKAGE_TYPE=""')


@cache
def host_program(target: Target) -> Path:
    """It is compiled as one file and not optimised, which takes a fifth of the time."""
    sources = [path for folder in ("host", "child") for path in sorted((STANDIN / "runtime" / folder).glob("*.cpp"))]
    includes = "".join(f'#include "{path.parent.name}/{path.name}"\n' for path in sources)
    whole = generated_file("host.cpp", includes + call_numbers_source(target))
    return link([compile_object(whole, [*runtime_flags(), "-O0"])], ["-rdynamic", "-ldl"])


@cache
def _prelude() -> Path:
    """The header that every host source starts with. It is precompiled, which saves most of a source's time."""
    header = generated_folder({"host.h": '#include "tilecalc/host/core.h"\n'}) / "host.h"
    compiled = compile_object(header, [*user_code_flags(), *_FLAGS, "-x", "c++-header"])
    prelude = generated_folder({"host.h": f'// {compiled}\n#include "tilecalc/host/core.h"\n'}) / "host.h"
    with contextlib.suppress(FileExistsError):
        prelude.with_name("host.h.gch").symlink_to(compiled)
    return prelude


class HostBuild:
    def __init__(self, folder: OperatorFolder) -> None:
        self._folder = folder
        self._headers = HeaderFinder(folder, "host")
        self.objects: dict[Path, Path] = {}
        # Why a source that defines a missing symbol could not be added.
        self.obstacle: InputError | None = None
        self._tried: set[Path] = set()

    def add(self, sources: Iterable[Path]) -> None:
        sources = list(sources)
        reaches = {source: self._headers.reach(source) for source in sources}
        # A source that another one includes is compiled there.
        included = {path for source, reach in reaches.items() for path in reach.texts if path != source}
        self._tried |= {*sources, *included}
        for source in sources:
            if source in included:
                continue
            flags = [
                *user_code_flags(),
                *_FLAGS,
                *_BUILD_MACROS,
                "-include",
                str(_prelude()),
                *target_flags(self._folder.target),
                *stand_in_flags(reaches[source]),
            ]
            flags += [f"-I{each}" for each in self._folder.include_dirs] + [
                f"-D{each}" for each in self._folder.defines
            ]
            flags += [f"-D{guard}" for guard in _dag_guards(reaches[source].texts)]
            try:
                self.objects[source] = compile_object(source, flags)
            except CompileError as error:
                raise explained(error, "host", reaches[source].texts, self._folder.target) from None

    def library(self) -> Path:
        try:
            return link(list(self.objects.values()), ["-shared", "-Wl,-Bsymbolic-functions"])
        except CompileError as error:
            raise explained(error, "host", {}, self._folder.target) from None

    def registrations_elsewhere(self, macro: str, everywhere: bool) -> list[Path]:
        """The source that registers a function which the operator's own lack, as a family of operators shares one."""
        folders = [self._folder.path / "op_host", *self._folder.common_folders]
        if everywhere and self._folder.repository:
            folders += sorted(self._folder.path.parent.glob("*/op_host"))
        registers = re.compile(rf"\bIMPL_OP({macro})?\s*\(\s*{self._folder.name}\s*\)")
        return list(islice((source for source in self._untried(folders) if registers.search(read_source(source))), 1))

    def add_companions(self, for_any_chip: bool) -> bool:
        """Adds sources that define what the library lacks. One that does not compile matters only if it is called."""
        target = self._folder.target
        lacking = _symbols(self.library(), "--undefined-only") - _symbols(host_program(target), "--defined-only")
        names = {re.sub(r"\[abi:\w+\]|<.*|\(.*", "", each).rpartition("::")[2] for each in lacking if "@" not in each}
        names = {name.rpartition(" ")[2] for name in names} - {""}
        if not names:
            return False
        defines = re.compile(
            rf"^(?![ \t#/])[^;=(\n]*?\b({'|'.join(map(re.escape, names))})\s*(\([^;{{]*\{{|=|::)", re.MULTILINE
        )
        count = len(self.objects)
        for source in self._beside_headers():
            is_wanted = for_any_chip or not is_for_other_chip(source, source.parent.parent, self._folder.name, target)
            if is_wanted and defines.search(read_source(source)):
                try:
                    self.add([source])
                except InputError as error:
                    self.obstacle = self.obstacle or error
        return len(self.objects) > count

    def _beside_headers(self) -> list[Path]:
        """The sources next to the included headers, and the shared ones that are named like one."""
        headers = {path for source in self.objects for path in self._headers.reach(source).texts}
        stems = {header.stem for header in headers}
        nearby = sorted({header.parent for header in headers if "op_kernel" not in header.parts})
        beside = [source for source in self._untried(nearby, deep=False) if not source.stem.endswith("_def")]
        shared = [source for source in self._untried(self._folder.common_folders) if source.stem in stems]
        return list(dict.fromkeys([*beside, *shared]))

    def _untried(self, folders: Sequence[Path], deep: bool = True) -> list[Path]:
        return [source for folder in folders for source in sources_in(folder, deep) if source not in self._tried]


def _dag_guards(texts: Mapping[Path, str]) -> list[str]:
    """A host for several chips may include the DAG of a newer one. Defining its include guard leaves it out."""
    dags = (text for path, text in texts.items() if path.name.endswith("_dag.h"))
    return [found[1] for text in dags if (found := re.search(r"#ifndef\s+(\w+)\s*#define\s+\1\b", text))]


def _symbols(binary: Path, which: str) -> set[str]:
    nm = shutil.which("nm")
    if nm is None:
        return set()
    listing = subprocess.run([nm, "--dynamic", "--demangle", which, binary], capture_output=True, check=False).stdout
    return set(re.findall(r"^[0-9a-f ]{17}[^w] (.*)", os.fsdecode(listing), re.MULTILINE))
