"""Finds an operator's files in the three layouts: an open repository, an msopgen project, a kernel alone."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from tilecalc.errors import InputError, printable
from tilecalc.files import SWEEP_SETTINGS_FILE
from tilecalc.native.source.build_files import AutoSync, KernelOptions, kernel_options, listed_host_files
from tilecalc.native.source.cpp_text import string_literals
from tilecalc.native.source.files import (
    definitions_in,
    has_entry,
    host_files,
    kernel_files,
    read_source,
    same_name,
)
from tilecalc.native.source.search import PARTS, lies_aside, search
from tilecalc.native.source.settings import Settings, kernels_in, launched_kernels, settings_of
from tilecalc.rules.target import DEFAULT_TARGET, TARGETS, Target
from tilecalc.spec.chips import CHIPS, Chip

_COMMON_INCLUDES = ("", "common/inc", "common/include", "common", "src/common/inc", "src/utils/inc")


@dataclass(frozen=True)
class OperatorFolder:
    """An operator's files. All paths are absolute."""

    path: Path
    target: Target
    layout: Literal["repository", "msopgen", "kernel"]
    # The OpDef's class, or for a kernel alone its file's stem.
    name: str
    host_sources: tuple[Path, ...]
    # For other chips, or not in the build file's list. They are built only if the rest cannot do without them.
    spare_host_sources: tuple[Path, ...]
    kernel_files: tuple[Path, ...]
    include_dirs: tuple[Path, ...]
    # The user's, as NAME or NAME=VALUE.
    defines: tuple[str, ...]
    repository: Path | None = None
    # For a kernel alone: the entry that the user named, perhaps with template arguments, or "".
    entry: str = ""
    # The modelled archs that it is written for, the default first. It is the default alone if the source names none.
    listed_targets: tuple[Target, ...] = (DEFAULT_TARGET,)
    # The families that the OpDef's file names, such as "ascend910b".
    listed_socs: frozenset[str] = frozenset()
    # None for the arch's usual one.
    named_chip: Chip | None = None
    # By the chip's name. Build files are read only when they are needed.
    _options: dict[str, KernelOptions] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def chip(self) -> Chip:
        """The one that it is built for."""
        return self.named_chip or self.target.usual_chip

    @property
    def chips_to_sweep(self) -> list[Chip]:
        """Of its arch: the usual one, and one of each other listed family for which the kernel is built otherwise."""
        usual, target = self.target.usual_chip, self.target
        by_socs = {target.socs_for(usual.name, self.listed_socs): usual}
        for chip in (each for each in CHIPS.values() if each.arch == usual.arch):
            socs = target.socs_for(chip.name, self.listed_socs)
            if socs[0] in self.listed_socs:
                by_socs.setdefault(socs, chip)
        others = [each for each in by_socs.values() if each is not usual]
        return [usual, *(each for each in others if self._options_for(each).effect != self._options_for(usual).effect)]

    def _options_for(self, chip: Chip) -> KernelOptions:
        if chip.name not in self._options:
            folder = _folder_of_kernel(self.path) if self.layout == "kernel" else self.path
            socs = self.target.socs_for(chip.name, self.listed_socs)
            self._options[chip.name] = kernel_options(folder, self.name, self.repository, socs, chip.name)
        return self._options[chip.name]

    @cached_property
    def settings(self) -> Settings:
        return settings_of(self.path, self.entry)

    def auto_sync_on(self, chip: Chip) -> AutoSync:
        stored = self.settings.auto_sync
        return self._options_for(chip).auto_sync if stored is None else AutoSync(stored)

    @property
    def kernel_defines(self) -> tuple[str, ...]:
        """Those of the toolkit and the build files."""
        options = self._options_for(self.chip)
        return (*(options.framework_defines(self.defines) if self.layout != "kernel" else ()), *options.defines)

    @cached_property
    def kernel_sources(self) -> tuple[Path, ...]:
        """The likeliest first. The OpDef may name another."""
        built = (self.path / "op_kernel" / self._options_for(self.chip).source).with_suffix("")

        def likelihood(source: Path) -> tuple[bool, ...]:
            is_own = self.target.marks_own(source.relative_to(self.path).as_posix())
            is_other = is_for_other_chip(source, self.path, self.name, self.target)
            is_named = same_name(source.stem, self.name)
            return (source.with_suffix("") != built, is_other, not is_own, not is_named, not has_entry(source))

        return tuple(sorted(self.kernel_files, key=likelihood)) if self.kernel_files[1:] else self.kernel_files

    @property
    def common_folders(self) -> list[Path]:
        """Where the repository keeps what its operators share."""
        if self.repository is None:
            return []
        beside = [each for each in sorted(self.path.parent.iterdir()) if re.search("common|utils", each.name)]
        shared = [self.repository / each for each in ("common", "utils", "src/common", "src/utils")]
        return [each for each in dict.fromkeys([*shared, *beside]) if each.is_dir()]


def find_operator(
    path: str | Path,
    include_dirs: Sequence[str | Path] = (),
    defines: Sequence[str] = (),
    target: Target | None = None,
) -> OperatorFolder:
    """The operator in a folder, by default for the first arch that it lists.

    A file in op_host picks one of a project's operators, and any other is a kernel alone. FILE:NAME picks one of a
    file's OpDefs or entries.
    """
    found = _found(path, include_dirs, defines, target or DEFAULT_TARGET)
    if target or found.target in found.listed_targets:
        return found
    return _found(path, include_dirs, defines, found.listed_targets[0])


def _found(
    path: str | Path, include_dirs: Sequence[str | Path], defines: Sequence[str], target: Target
) -> OperatorFolder:
    given = Path(path)
    shown = printable(str(given))
    file, _, entry = str(given).rpartition(".")
    suffix, _, entry = entry.partition(":")
    if entry and not given.exists() and Path(f"{file}.{suffix}").is_file():
        given = Path(f"{file}.{suffix}")
    else:
        entry = ""
    if not given.exists():
        raise InputError(f"{shown} does not exist.")
    for each in include_dirs:
        if not Path(each).is_dir():
            raise InputError(f"The include folder {printable(str(each))} does not exist.")
    for define in defines:
        if not re.fullmatch(r"[A-Za-z_]\w*(=.*)?", define):
            raise InputError(f"-D takes NAME or NAME=VALUE, not {printable(define)}.")
    includes = tuple(Path(each).resolve() for each in include_dirs)
    place = given.resolve()
    if place.is_file():
        if project := _project_of(given):
            return _with_host(project, (place, entry), includes, tuple(defines), target)
        return replace(_kernel_alone(place, includes, tuple(defines), target), entry=entry)
    if place.name in PARTS:
        place = place.parent
    if definitions_in(place):
        return _with_host(place, None, includes, tuple(defines), target)
    kernels = kernels_in(place)
    launched = list(launched_kernels(place)) if kernels[1:] and (place / SWEEP_SETTINGS_FILE).is_file() else []
    choices = launched or kernels or _operators_below(place)
    if len(choices) == 1:
        return _found(choices[0], include_dirs, defines, target)
    if choices:
        raise _several(given, choices)
    raise InputError(
        f"{shown} holds no operator: found neither an op_host folder with an OpDef (OP_ADD), "
        "nor a source file with a __global__ function."
    )


def _project_of(file: Path) -> Path | None:
    """The folder whose host has this file. The file, or op_host, may be a link."""
    for path in (Path(os.path.abspath(file)), file.resolve()):
        for parent in path.parents:
            if parent.name == "op_host" and (parent == path.parent or path in definitions_in(parent.parent).values()):
                return parent.parent.resolve()
        if path in definitions_in(path.parent).values():
            return path.parent.resolve()
    return None


def _operators_below(folder: Path) -> list[Path]:
    """Those among tests and build products count only if there is no other."""
    found = search([folder])
    if found.unreadable and not found.operators:
        raise next(iter(found.unreadable.values()))
    return [each for each in found.operators if not lies_aside(each, folder)] or found.operators


def _several(path: Path, choices: Sequence[Path]) -> InputError:
    names = ", ".join(printable(os.path.relpath(choice)) for choice in choices[:4]) + (", …" if choices[4:] else "")
    return InputError(f"{printable(str(path))} holds {len(choices)} operators. Give one of them: {names}")


def _repository(folder: Path) -> Path | None:
    """The root of the open repository around a folder."""
    for parent in folder.parents:
        if any((parent / common).is_dir() for common in ("common/inc", "common/include", "src/common/inc")) and any(
            (parent / mark).exists() for mark in ("build.sh", "cmake", ".git")
        ):
            return parent
    return None


def is_for_other_chip(source: Path, folder: Path, operator: str, target: Target) -> bool:
    return target.marks_other(source.relative_to(folder).as_posix().replace(folder.name, "").replace(operator, ""))


def _is_host_code(source: Path) -> bool:
    """Older layouts keep the aclnn interface and the graph's prototypes in op_host too."""
    return not re.search(r'#\s*include\s*["<](opdev/|aclnn/|aclnn_kernels/)', read_source(source)) or bool(
        re.search(r"\b(OP_ADD|IMPL_OP\w*|TilingContext)\b", read_source(source))
    )


def _with_host(
    folder: Path, chosen: tuple[Path, str] | None, includes: tuple[Path, ...], defines: tuple[str, ...], target: Target
) -> OperatorFolder:
    definitions = definitions_in(folder)
    chosen_file, chosen_name = chosen or (None, "")
    names = [name for name, file in definitions.items() if file.resolve() == chosen_file] or list(definitions)
    if chosen_name:
        if chosen_name not in names:
            raise InputError(
                f"There is no OP_ADD({printable(chosen_name)}). The file has {', '.join(names) or 'none'}."
            )
        names = [chosen_name]
    names = [name for name in names if same_name(name, folder.name)] or names
    if not names:
        raise InputError(f"{printable(os.path.relpath(folder / 'op_host'))} has no OpDef: no file there has OP_ADD.")
    if len({definitions[name] for name in names}) > 1:
        raise _several(Path(os.path.relpath(folder)), [definitions[name] for name in names])
    name = names[0]
    others = set(definitions.values()) - {definitions[name]}
    sources = [source for source in host_files(folder) if source not in others and _is_host_code(source)]
    spare = [
        source for source in sources if source != definitions[name] and is_for_other_chip(source, folder, name, target)
    ]
    if definitions[name].name in (listed := listed_host_files(folder)):
        spare = [source for source in sources if source in spare or source.name not in listed]
    repository = _repository(folder)
    kernels = kernel_files(folder)
    if not kernels:
        raise InputError(f"{printable(os.path.relpath(folder))} has no kernel: op_kernel holds no source file.")
    socs = _socs_in(definitions[name])
    own = [folder / "op_host", folder / "op_kernel", folder, folder.parent]
    common = [repository / each for each in _COMMON_INCLUDES] if repository else []
    return OperatorFolder(
        path=folder,
        target=target,
        layout="repository" if definitions[name].stem.endswith("_def") else "msopgen",
        name=name,
        host_sources=tuple(source for source in sources if source not in spare),
        spare_host_sources=tuple(spare),
        kernel_files=tuple(kernels),
        include_dirs=tuple(dict.fromkeys(each for each in (*includes, *own, *common) if each.is_dir())),
        defines=defines,
        repository=repository,
        listed_targets=tuple(each for each in TARGETS.values() if socs & {*each.soc_names}) or (DEFAULT_TARGET,),
        listed_socs=socs,
    )


def _socs_in(definition: Path) -> frozenset[str]:
    """The OpDef cannot be asked, since a host is compiled for one arch."""
    words = {each.lower() for each in string_literals(read_source(definition))}
    return frozenset(soc for target in TARGETS.values() for soc in target.soc_names if soc in words)


def _folder_of_kernel(source: Path) -> Path:
    return source.parent.parent if source.parent.name == "op_kernel" else source.parent


def _kernel_alone(source: Path, includes: tuple[Path, ...], defines: tuple[str, ...], target: Target) -> OperatorFolder:
    folder = _folder_of_kernel(source)
    repository = _repository(folder)
    nearby = [
        source.parent,
        folder,
        folder / "include",
        *(repository / each for each in _COMMON_INCLUDES if repository),
    ]
    marked = (each for each in TARGETS.values() if each.marks_own(f"{source.parent.name}/{source.name}"))
    return OperatorFolder(
        path=source,
        target=target,
        layout="kernel",
        name=source.stem,
        host_sources=(),
        spare_host_sources=(),
        kernel_files=(source,),
        include_dirs=tuple(dict.fromkeys(each for each in (*includes, *nearby) if each.is_dir())),
        defines=defines,
        repository=repository,
        listed_targets=(next(marked, DEFAULT_TARGET),),
    )
