"""Finds an operator's files in the three layouts: an open repository, an msopgen project, a kernel alone."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from tilecalc.errors import InputError, printable
from tilecalc.native.source.build_files import kernel_options, listed_host_files, read_source, same_name
from tilecalc.native.source.cpp_text import code_only
from tilecalc.rules.target import DEFAULT_TARGET, Target

_SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".asc", ".cce")
_NOT_SEARCHED = {"build", "build_out", "out", "tests", "test", "third_party", "op_api", "config", "node_modules"}
_OPERATOR_CLASS = re.compile(r"(?:^|[;{}])\s*OP_ADD\s*\(\s*(\w+)", re.MULTILINE)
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
    # The likeliest first. The OpDef may name another.
    kernel_sources: tuple[Path, ...]
    include_dirs: tuple[Path, ...]
    # NAME or NAME=VALUE: the user's for both sides, and the build files' for the kernel.
    defines: tuple[str, ...]
    kernel_defines: tuple[str, ...]
    # False where the operator's own build files turn the compiler's automatic ordering off.
    auto_sync: bool
    repository: Path | None = None
    # For a kernel alone: the entry that the user named, perhaps with template arguments, or "".
    entry: str = ""

    @property
    def common_folders(self) -> list[Path]:
        """Where the repository keeps what its operators share."""
        if self.repository is None:
            return []
        beside = [each for each in sorted(self.path.parent.iterdir()) if re.search("common|utils", each.name)]
        shared = [self.repository / each for each in ("common", "src/common", "src/utils")]
        return [each for each in dict.fromkeys([*shared, *beside]) if each.is_dir()]


def find_operator(
    path: str | Path,
    include_dirs: Sequence[str | Path] = (),
    defines: Sequence[str] = (),
    target: Target = DEFAULT_TARGET,
) -> OperatorFolder:
    """The operator in a folder.

    A file in op_host picks one of a project's operators. Any other is a kernel alone, and FILE:NAME picks its entry.
    """
    given = Path(path)
    shown = printable(str(given))
    file, _, entry = str(given).rpartition(".")
    suffix, _, entry = entry.partition(":")
    if entry and not given.exists() and Path(f"{file}.{suffix}").is_file():
        return replace(find_operator(f"{file}.{suffix}", include_dirs, defines, target), entry=entry)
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
    if place.is_file() and place.parent.name == "op_host":
        return _with_host(place.parent.parent, place, includes, tuple(defines), target)
    if place.is_file() and place in _definitions(place.parent).values():
        return _with_host(place.parent, place, includes, tuple(defines), target)
    if place.is_file():
        return _kernel_alone(place, includes, tuple(defines), target)
    if place.name in ("op_host", "op_kernel"):
        place = place.parent
    if _definitions(place):
        return _with_host(place, None, includes, tuple(defines), target)
    kernels = [
        source for source in sources_in(place, deep=False) + sources_in(place / "op_kernel") if _has_entry(source)
    ]
    choices = kernels or find_operators(place)
    if len(choices) == 1:
        return find_operator(choices[0], include_dirs, defines, target)
    if choices:
        raise _several(given, choices)
    raise InputError(
        f"{shown} holds no operator: found neither an op_host folder with an OpDef (OP_ADD), "
        "nor a source file with a __global__ function."
    )


def find_operators(path: str | Path) -> list[Path]:
    """The operators with a host and a kernel at or below a path, each as `find_operator` takes it."""
    if Path(path).is_file():
        return [Path(path)]
    found: list[Path] = []
    for parent, folders, files in os.walk(path):
        if ("op_host" in folders and "op_kernel" in folders) or _is_flat_project(Path(parent), files):
            defining = list(dict.fromkeys(_definitions(Path(parent)).values()))
            found += defining if len(defining) > 1 else [Path(parent)] * len(defining)
        # Only beside op_host is op_… a part of an operator. Elsewhere it may be an operator's name.
        parts = (".", "op_") if "op_host" in folders else (".", "op_kernel")
        folders[:] = sorted(name for name in folders if name not in _NOT_SEARCHED and not name.startswith(parts))
    return found


def _is_flat_project(folder: Path, files: Sequence[str]) -> bool:
    has_sources = sum(name.endswith(_SOURCE_SUFFIXES) for name in files) > 1
    return has_sources and any(map(_has_entry, sources_in(folder, deep=False)))


def _several(path: Path, choices: Sequence[Path]) -> InputError:
    names = ", ".join(printable(os.path.relpath(choice)) for choice in choices[:4]) + (", …" if choices[4:] else "")
    return InputError(f"{printable(str(path))} holds {len(choices)} operators. Give one of them: {names}")


def sources_in(folder: Path, deep: bool = True) -> list[Path]:
    found: list[Path] = []
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if deep and name not in _NOT_SEARCHED and name[0] != ".")
        paths = (Path(parent, name) for name in sorted(files) if name.endswith(_SOURCE_SUFFIXES) and name[0] != ".")
        found += filter(Path.is_file, paths)
    return found


def _has_entry(source: Path) -> bool:
    """Whether it defines one. A main.cpp only declares it."""
    return bool(re.search(rb"__global__\b[^;{]*\{", source.read_bytes()))


def _host_files(folder: Path) -> list[Path]:
    """A small project may keep its host and its kernel side by side."""
    if (folder / "op_host").is_dir():
        return sources_in(folder / "op_host")
    beside = sources_in(folder, deep=False)
    return [each for each in beside if not _has_entry(each) and re.search(rb"OP_ADD|gert::", each.read_bytes())]


def _definitions(folder: Path) -> dict[str, Path]:
    """The file of each OpDef class."""
    texts = {source: read_source(source) for source in _host_files(folder)}
    codes = {source: code_only(text) for source, text in texts.items() if "OP_ADD" in text}
    return {name: source for source, code in codes.items() for name in _OPERATOR_CLASS.findall(code)}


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
    folder: Path, chosen: Path | None, includes: tuple[Path, ...], defines: tuple[str, ...], target: Target
) -> OperatorFolder:
    definitions = _definitions(folder)
    names = [name for name, file in definitions.items() if file == chosen] or list(definitions)
    names = [name for name in names if same_name(name, folder.name)] or names
    if not names:
        raise InputError(f"{printable(os.path.relpath(folder / 'op_host'))} has no OpDef: no file there has OP_ADD.")
    if len({definitions[name] for name in names}) > 1:
        raise _several(Path(os.path.relpath(folder)), [definitions[name] for name in names])
    name = names[0]
    others = set(definitions.values()) - {definitions[name]}
    sources = [source for source in _host_files(folder) if source not in others and _is_host_code(source)]
    spare = [
        source for source in sources if source != definitions[name] and is_for_other_chip(source, folder, name, target)
    ]
    if definitions[name].name in (listed := listed_host_files(folder)):
        spare = [source for source in sources if source in spare or source.name not in listed]
    repository = _repository(folder)
    options = kernel_options(folder, name, repository, target)

    def likelihood(source: Path) -> tuple[bool, ...]:
        named = source.with_suffix("") == (folder / "op_kernel" / options.source).with_suffix("")
        own_arch = target.marks_own(source.relative_to(folder).as_posix())
        other = is_for_other_chip(source, folder, name, target)
        return (not named, other, not own_arch, not same_name(source.stem, name), not _has_entry(source))

    kernels = sources_in(folder / "op_kernel") or list(filter(_has_entry, sources_in(folder, deep=False)))
    if not kernels:
        raise InputError(f"{printable(os.path.relpath(folder))} has no kernel: op_kernel holds no source file.")
    own = [folder / "op_host", folder / "op_kernel", folder, folder.parent]
    common = [repository / each for each in _COMMON_INCLUDES] if repository else []
    return OperatorFolder(
        path=folder,
        target=target,
        layout="repository" if definitions[name].stem.endswith("_def") else "msopgen",
        name=name,
        host_sources=tuple(source for source in sources if source not in spare),
        spare_host_sources=tuple(spare),
        kernel_sources=tuple(sorted(kernels, key=likelihood)),
        include_dirs=tuple(dict.fromkeys(each for each in (*includes, *own, *common) if each.is_dir())),
        defines=defines,
        kernel_defines=(*options.framework_defines(defines), *options.defines),
        auto_sync=options.auto_sync,
        repository=repository,
    )


def _kernel_alone(source: Path, includes: tuple[Path, ...], defines: tuple[str, ...], target: Target) -> OperatorFolder:
    folder = source.parent.parent if source.parent.name == "op_kernel" else source.parent
    repository = _repository(folder)
    options = kernel_options(folder, source.stem, repository, target)
    nearby = [
        source.parent,
        folder,
        folder / "include",
        *(repository / each for each in _COMMON_INCLUDES if repository),
    ]
    return OperatorFolder(
        path=source,
        target=target,
        layout="kernel",
        name=source.stem,
        host_sources=(),
        spare_host_sources=(),
        kernel_sources=(source,),
        include_dirs=tuple(dict.fromkeys(each for each in (*includes, *nearby) if each.is_dir())),
        defines=defines,
        kernel_defines=tuple(options.defines),
        auto_sync=options.auto_sync,
        repository=repository,
    )
