"""Compiles an operator's host into a library, with the sources that it needs from elsewhere in its repository."""

import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from tilecalc.errors import InputError
from tilecalc.machine import usable_cpus
from tilecalc.native.builds.cache import digest, generated_file, remembered
from tilecalc.native.builds.compiler import CompileError
from tilecalc.native.builds.dependencies import Built
from tilecalc.native.builds.diagnosis import explained
from tilecalc.native.builds.gaps import Copy, built_around_gaps
from tilecalc.native.builds.mirror import Sources
from tilecalc.native.builds.runtime_build import host_program
from tilecalc.native.builds.struct_layouts import structs_in
from tilecalc.native.builds.symbols import binutil
from tilecalc.native.builds.toolchain import OBJECT, PRELUDE, compiled, link, precompiled
from tilecalc.native.builds.user_flags import (
    BOUNDS_LINK_FLAG,
    WITH_TYPES,
    stand_in_flags,
    target_flags,
    user_code_flags,
)
from tilecalc.native.failures import DoesNotCompile, NotModelled
from tilecalc.native.paths import INCLUDE, is_template_file
from tilecalc.native.source.files import read_source, sources_in
from tilecalc.native.source.folder import OperatorFolder, is_for_other_chip
from tilecalc.native.source.opbase import missing_opbase, tiling_sources
from tilecalc.native.source.toolkit_headers import HeaderFinder, Reach
from tilecalc.spec.type_layouts import TypeLayout
from tilecalc.threads import side_by_side

# Hosts run for microseconds, so only the time to compile counts.
_FLAGS = ("-O0", "-fPIC", f"-I{INCLUDE}")
# What the repositories' own build files define.
_BUILD_MACROS = ("-DOP_TILING_LIB", '-DOPS_UTILS_LOG_SUB_MOD_NAME="OP_TILING"', '-DOPS_UTILS_LOG_PACKAGE_TYPE=""')
# For each source, g++ instantiates the special functions of <cmath> again, which takes a third of its time.
_WITHOUT_SPECIAL_FUNCTIONS = "#define _GLIBCXX_BITS_SPECFUN_H\n"
_SPECIAL_FUNCTION = re.compile(
    r"assoc_l[ae]g|std::beta|beta[fl]?\s*\(|ellint_\d|cyl_[bn]e|sph_[bln]e|expint|hermite|laguerre|legendre|riemann_zeta"
)
_FLOAT_LIMIT = re.compile(r"\b(?:FLT|L?DBL)_[A-Z_0-9]+(\s*=[^=])?")
_OWN_INTEGER_LIMIT = re.compile(r"\bconst(?:expr)?\s[\w :]+\s(U?(?:CHAR|SHRT|INT|L?LONG)_M(?:AX|IN))\s*=")


class _SourceChanged(Exception):
    """It is no longer what the host was built from."""


def _opening_flags(reaches: Iterable[Reach], more: Sequence[str] = ()) -> list[str]:
    """With the header that every host source starts with. It is precompiled, which saves most of a source's time."""
    flags = [*user_code_flags(), *_FLAGS, *more]
    texts = {text for reach in reaches for text in reach.texts.values()}
    macros = "" if any(map(_SPECIAL_FUNCTION.search, texts)) else _WITHOUT_SPECIAL_FUNCTIONS
    prelude = precompiled(f'{macros}#include "tilecalc/host/core.h"\n', flags)
    return [*flags, "-include", str(prelude.folder / PRELUDE)]


class HostBuild:
    """One thread adds the sources. After that, threads may share it."""

    def __init__(self, folder: OperatorFolder) -> None:
        self._folder = folder
        self._headers = HeaderFinder(folder, "host")
        self.objects: dict[Path, Built] = {}
        # Why a source that defines a missing symbol could not be added.
        self.obstacle: InputError | None = None
        self._tried: set[Path] = set()
        self.template_objects: dict[Path, Built] = {}

    def add(self, sources: Iterable[Path]) -> None:
        sources = list(sources)
        reaches = {source: self._headers.reach(source) for source in sources}
        # A source that another one includes is compiled there.
        included = {path for source, reach in reaches.items() for path in reach.texts if path != source}
        self._tried |= {*sources, *included}
        sources = [source for source in sources if source not in included]
        if not sources:
            return
        opening = _opening_flags(reaches.values())
        objects = side_by_side(
            [partial(self._compile, each, reaches[each], opening) for each in sources], usable_cpus()
        )
        self.objects.update(zip(sources, objects, strict=True))
        if opbase := self._headers.opbase:
            needed = [each for each in tiling_sources(opbase, included) if each not in self.template_objects]
            built = side_by_side([partial(self._compile_template, each) for each in needed], usable_cpus())
            self.template_objects.update(zip(needed, built, strict=True))

    def _compile_template(self, source: Path) -> Built:
        """With nothing of the operator's, so that all operators share the result."""
        target = self._folder.target
        assert self._headers.opbase is not None
        alone = replace(self._folder, path=source.parent, include_dirs=(self._headers.opbase,), repository=None)
        reach = HeaderFinder(alone, "host").reach(source)
        flags = [*_opening_flags([reach]), *_BUILD_MACROS, *target_flags(target), *stand_in_flags(reach)]
        try:
            return compiled(source, flags)
        except CompileError as error:
            raise explained(error, "host", reach.texts, target) from None

    def _compile(self, source: Path, reach: Reach, opening: Sequence[str]) -> Built:
        folder = self._folder
        given = Sources(source, folder.include_dirs, reach)
        flags = [*opening, *_BUILD_MACROS, *target_flags(folder.target)]
        flags += [f"-D{each}" for each in (*folder.defines, *_dag_guards(reach))]
        flags += ["-include", "cfloat"] if _needs_float_limits(reach) else []
        flags += _without_integer_limits(reach)

        def build(copy: Copy | None) -> Built:
            sources = given.mirrored(copy.texts, copy.opening) if copy else given
            folders = [*stand_in_flags(sources.reach), *(f"-I{each}" for each in sources.include_dirs)]
            return compiled(sources.source, [*flags, *folders, *(copy.flags if copy else ())])

        needs_opbase = folder.target.has_templates and reach.lacks_templates and not self._headers.opbase
        try:
            return build(None) if needs_opbase else built_around_gaps(build, reach.texts, flags, folder.target)
        except CompileError as error:
            if needs_opbase:
                raise missing_opbase(folder, source) from None
            raise explained(error, "host", reach.texts, folder.target) from None

    def structs(self, source: Path, name_pattern: str) -> list[TypeLayout]:
        """Those that one of its sources uses. The source is compiled again for this, which a sweep never needs."""
        built = self.objects[source]

        def typed() -> Path:
            reach = self._headers.reach(source)
            again = self._compile(source, reach, _opening_flags([reach], WITH_TYPES))
            if built.inputs.state() != built.state:
                raise _SourceChanged
            return link([again.folder / OBJECT], ["-shared", "-nodefaultlibs"])

        try:
            return structs_in(built.folder, name_pattern, typed)
        except (_SourceChanged, DoesNotCompile):
            return []

    def texts(self) -> dict[Path, str]:
        """Of the user's sources, and then of their headers."""
        texts = {path: text for source in self.objects for path, text in self._headers.reach(source).texts.items()}
        return {path: texts[path] for path in sorted(texts, key=lambda path: path not in self.objects)}

    def library(self) -> Path:
        try:
            objects = [each.folder / OBJECT for each in (self.objects | self.template_objects).values()]
            return link(objects, ["-shared", "-Wl,-Bsymbolic-functions", BOUNDS_LINK_FLAG])
        except CompileError as error:
            raise explained(error, "host", {}, self._folder.target) from None

    def registrations_elsewhere(self, macro: str, everywhere: bool) -> list[Path]:
        """The source that registers a function which the operator's own lack, as a family of operators shares one."""
        folders = [self._folder.path / "op_host", *self._folder.common_folders]
        if everywhere and self._folder.repository:
            group = self._folder.path.parent
            folders += sorted(group.glob("*/op_host"))
            if group.parent.is_relative_to(self._folder.repository):
                folders += sorted(group.parent.glob("*/*/op_host"))
        registers = re.compile(rf"\bIMPL_OP({macro})?\s*\(\s*{self._folder.name}\s*\)")
        return list(islice((source for source in self._untried(folders) if registers.search(read_source(source))), 1))

    def tiling_classes_elsewhere(self) -> list[Path]:
        """A tiling function may try the classes that other operators' sources register for this one."""
        folder = self._folder
        hosts = {path.parent for path in self.texts() if "op_host" in path.parts[-3:-1]}
        shared = sorted(each for each in hosts if not each.is_relative_to(folder.path))
        registers = re.compile(rf"^REGISTER_\w*TEMPLATE\w*\s*\(\s*\"?{folder.name}\"?\s*,", re.MULTILINE)
        return [
            source
            for source in self._untried(shared)
            if not self._is_for_other_chip(source) and registers.search(read_source(source))
        ]

    def _is_for_other_chip(self, source: Path) -> bool:
        return is_for_other_chip(source, source.parent.parent, self._folder.name, self._folder.target)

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
            is_wanted = for_any_chip or not self._is_for_other_chip(source)
            if is_wanted and defines.search(read_source(source)):
                try:
                    self.add([source])
                except (DoesNotCompile, NotModelled) as error:
                    self.obstacle = self.obstacle or error
        return len(self.objects) > count

    def _beside_headers(self) -> list[Path]:
        """The sources next to the included headers, and the shared ones that are named like one."""
        headers = {path for source in self.objects for path in self._headers.reach(source).texts}
        stems = {header.stem for header in headers}
        nearby = sorted(
            {
                header.parent
                for header in headers
                if "op_kernel" not in header.parts and not is_template_file(str(header))
            }
        )
        beside = [source for source in self._untried(nearby, deep=False) if not source.stem.endswith("_def")]
        shared = [source for source in self._untried(self._folder.common_folders) if source.stem in stems]
        return list(dict.fromkeys([*beside, *shared]))

    def _untried(self, folders: Sequence[Path], deep: bool = True) -> list[Path]:
        return [source for folder in folders for source in sources_in(folder, deep) if source not in self._tried]


def _needs_float_limits(reach: Reach) -> bool:
    """Some of the toolkit's headers include <cfloat>. A host that gets none of those may declare such a name."""
    uses = [found for text in reach.texts.values() for found in _FLOAT_LIMIT.finditer(text)]
    return bool(uses) and not any(found[1] for found in uses)


def _without_integer_limits(reach: Reach) -> list[str]:
    """Our headers include <climits>. A host that gets it from none of the toolkit's may declare such a name."""
    declared = sorted({name for text in reach.texts.values() for name in _OWN_INTEGER_LIMIT.findall(text)})
    text = "".join(f"#undef {name}\n" for name in declared)
    return ["-include", str(generated_file("undefined.h", text))] if declared else []


def _dag_guards(reach: Reach) -> list[str]:
    """A host for several chips may include the DAG of a newer one. Defining its include guard leaves it out."""
    dags = (text for path, text in reach.texts.items() if path.name.endswith("_dag.h") and reach.lacks_templates)
    return [found[1] for text in dags if (found := re.search(r"#ifndef\s+(\w+)\s*#define\s+\1\b", text))]


def _symbols(binary: Path, which: str) -> set[str]:
    def read() -> list[str]:
        listed = binutil("nm", "--dynamic", "--demangle", which, binary)
        return re.findall(r"^[0-9a-f ]{17}[^w] (.*)", listed, re.MULTILINE)

    return set(remembered(digest(str(shutil.which("nm")), which, str(binary)), read))
