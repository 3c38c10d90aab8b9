"""The source files of a folder, and what a glance at each tells: whether it has a kernel's entry, or an OpDef."""

import os
import re
from pathlib import Path

from tilecalc.errors import InputError, printable
from tilecalc.native.paths import shown_path
from tilecalc.native.source.cpp_text import code_only

SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".asc", ".cce")
# What these hold is no part of the operator around them.
_SIDE_FOLDERS = {"build", "build_out", "out", "tests", "test", "third_party", "op_api", "config", "node_modules"}
_OPERATOR_CLASS = re.compile(r"(?:^|[;{}])\s*OP_ADD\s*\(\s*(\w+)", re.MULTILINE)
_ENTRY = re.compile(r"__global__\b(?<!def __global__)(?<!define __global__)[^;{]*\{")


def unreadable(error: OSError) -> InputError:
    return InputError(f"{printable(shown_path(error.filename))} cannot be read: {error.strerror}.")


def read_source(path: Path) -> str:
    """Source text. Bytes that are not UTF-8, as in GBK comments, are kept as they are."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    except OSError as error:
        raise unreadable(error) from None


def same_name(first: str, second: str) -> bool:
    """Whether two names differ only as AddCustom and add_custom do."""
    return plain_name(first) == plain_name(second)


def plain_name(name: str) -> str:
    return name.replace("_", "").lower()


def is_side_folder(name: str) -> bool:
    return name in _SIDE_FOLDERS or name.startswith(".")


def sources_in(folder: Path, deep: bool = True) -> list[Path]:
    found: list[Path] = []
    visited: set[str] = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        # A link may lead back, or up to what holds the folder.
        if real in visited or (visited and any(each.startswith(real + os.sep) for each in visited)):
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if deep and not is_side_folder(name))
        paths = (Path(parent, name) for name in sorted(files) if name.endswith(SOURCE_SUFFIXES) and name[0] != ".")
        found += filter(Path.is_file, paths)
    return found


def defines_entry(text: str) -> bool:
    """A main.cpp only declares one."""
    return "__global__" in text and bool(_ENTRY.search(code_only(text)))


def has_entry(source: Path) -> bool:
    return defines_entry(read_source(source))


def host_files(folder: Path) -> list[Path]:
    """A small project may keep its host and its kernel side by side."""
    if (folder / "op_host").is_dir():
        return sources_in(folder / "op_host")
    texts = {source: read_source(source) for source in sources_in(folder, deep=False)}
    return [source for source, text in texts.items() if re.search("OP_ADD|gert::", text) and not defines_entry(text)]


def kernel_files(folder: Path) -> list[Path]:
    return sources_in(folder / "op_kernel") or list(filter(has_entry, sources_in(folder, deep=False)))


def definitions_in(folder: Path) -> dict[str, Path]:
    """The file of each OpDef class."""
    texts = {source: read_source(source) for source in host_files(folder)}
    codes = {source: code_only(text) for source, text in texts.items() if "OP_ADD" in text}
    return {name: source for source, code in codes.items() for name in _OPERATOR_CLASS.findall(code)}
