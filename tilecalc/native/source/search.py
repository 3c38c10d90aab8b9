"""Searches folders for operators. Whatever looks like one and cannot be swept is told, with the reason."""

import os
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tilecalc.errors import InputError, printable
from tilecalc.files import SWEEP_SETTINGS_FILE
from tilecalc.native.paths import cache_root
from tilecalc.native.source.cpp_text import code_only
from tilecalc.native.source.files import (
    SOURCE_SUFFIXES,
    defines_entry,
    definitions_in,
    has_entry,
    host_files,
    is_side_folder,
    kernel_files,
    plain_name,
    read_source,
    sources_in,
    unreadable,
)
from tilecalc.native.source.settings import kernels_in, launched_kernels
from tilecalc.results.not_swept import PassedOver, Reason

PARTS = ("op_host", "op_kernel")
_HEADER_SUFFIXES = (".h", ".hpp")
_VERSION_CONTROL = (".git", ".hg", ".svn")
_NOT_ENTERED = {
    **dict.fromkeys(("site-packages", "dist-packages"), Reason.INSTALLED),
    **dict.fromkeys((".ipynb_checkpoints", ".history"), Reason.EDITORS_COPIES),
}
_OPERATOR_CLASS = re.compile(r"\bOP_ADD\s*\(|:\s*(public\s+)?(ops::)?OpDef\s*\{")
_CLASS_NAME = re.compile(r"\b(?:class|struct)\s+(\w+)(?:\s+final)?\s*:\s*(?:public\s+)?(?:ops::)?OpDef\s*\{")
_REGISTRATION = re.compile(r"\bIMPL_OP\w*\s*\(")
_DIRECT_LAUNCH = re.compile(r"<<<|aclrtlaunch_|ACLRT_LAUNCH_KERNEL|\b(at|torch)::Tensor\b")
_UNIT_TEST = re.compile(r'#\s*include\s*["<]gtest/')


@dataclass
class Found:
    """Paths start as those that were searched do."""

    # Each as `find_operator` takes it.
    operators: list[Path] = field(default_factory=list)
    # What is an operator, or may hold one, and cannot be read.
    unreadable: dict[Path, InputError] = field(default_factory=dict)
    # Files that define an entry, and have no host and no launcher.
    kernels: list[Path] = field(default_factory=list)
    passed_over: list[PassedOver] = field(default_factory=list)


def search(roots: Iterable[Path]) -> Found:
    """What several paths lead to is found once, and by a path without a link if there is one."""
    walk = _Walk()
    for root in roots:
        walk.below(root)
    walk.follow_links()
    return walk.result()


def lies_aside(path: Path, root: Path) -> bool:
    """Whether it is in a hidden folder, or in one such as build_out or tests."""
    return any(map(is_side_folder, path.relative_to(root).parts))


class _Walk:
    def __init__(self) -> None:
        self._found = Found()
        self._cache = os.path.realpath(cache_root())
        # Real paths: of the folders that were visited, and of the files that an operator has, perhaps through a link.
        self._seen: set[str] = set()
        self._claimed: set[str] = set()
        # For a folder that has an OpDef and no kernel, the files with the OpDef.
        self._lone_classes: dict[Path, list[Path]] = {}
        # Each with the real path of the folder in which it was found.
        self._links: deque[tuple[Path, str]] = deque()

    def below(self, root: Path) -> None:
        # With each folder: its real path, and whether its files are accounted for.
        waiting = [(root, os.path.realpath(root), False)]
        while waiting:
            folder, real, is_known = waiting.pop()
            if real not in self._seen:
                self._seen.add(real)
                try:
                    waiting += reversed(list(self._visit(folder, real, is_known)))
                except OSError as error:
                    if folder.name not in PARTS or folder.parent not in self._found.unreadable:
                        self._found.unreadable[folder] = unreadable(error)

    def follow_links(self) -> None:
        while self._links:
            link, holder = self._links.popleft()
            real = os.path.realpath(link)
            if real in self._seen:
                continue
            if Path(holder).is_relative_to(real):
                self._found.passed_over.append(PassedOver(link, Reason.LINK_UPWARDS))
            else:
                self.below(link)

    def result(self) -> Found:
        found = self._found
        kernels = {os.path.realpath(file): file for file in reversed(found.kernels)}
        found.kernels = sorted(file for real, file in kernels.items() if real not in self._claimed)
        for folder, files in self._lone_classes.items():
            if not self._claimed.issuperset(map(os.path.realpath, files)):
                problem = f"{printable(str(folder))} has an OpDef, but no kernel in op_kernel or beside it."
                found.unreadable[folder] = InputError(problem)
        return found

    def _visit(self, folder: Path, real: str, is_known: bool) -> Iterator[tuple[Path, str, bool]]:
        """Gives the folders to visit next."""
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        names = {entry.name for entry in entries}
        files = [folder / entry.name for entry in entries if _is_code(entry)]
        try:
            is_operator = ("op_host" in names or not is_known) and self._classify(folder, names, files)
        except InputError as error:
            self._found.unreadable[folder] = error
            is_operator = True
        for entry in entries:
            is_part = is_operator and entry.name in PARTS
            path, inner = folder / entry.name, os.path.join(real, entry.name)
            if entry.name in _VERSION_CONTROL:
                continue
            if entry.is_symlink():
                if not is_part and not is_known:
                    self._note_link(path, real)
            elif not entry.is_dir():
                continue
            elif reason := Reason.CACHE if inner == self._cache else _NOT_ENTERED.get(entry.name):
                self._found.passed_over.append(PassedOver(path, reason))
            else:
                # The sources of an operator's part do not include those in its tests, say.
                is_covered = is_part or entry.name == "op_kernel_aicpu" or (is_known and not is_side_folder(entry.name))
                yield path, inner, is_covered

    def _note_link(self, link: Path, holder: str) -> None:
        try:
            link.stat()
        except PermissionError as error:
            self._found.unreadable[link] = unreadable(error)
        except OSError:
            # Editors and build tools leave many such links to files.
            if link.name[0] != "." and link.suffix in ("", *SOURCE_SUFFIXES):
                self._found.passed_over.append(PassedOver(link, Reason.BROKEN_LINK))
        else:
            if link.is_dir():
                self._links.append((link, holder))

    def _classify(self, folder: Path, names: set[str], files: Sequence[Path]) -> bool:
        """Records what the folder itself is, and tells whether that accounts for its op_host and op_kernel."""
        for part in names.intersection(PARTS):
            _check_readable(folder / part)
        texts = {file: read_source(file) for file in files}
        entries = [file for file, text in texts.items() if defines_entry(text)]
        classes = [file for file, text in texts.items() if file.suffix in SOURCE_SUFFIXES and _has_class(text)]
        kernels = kernel_files(folder) if "op_host" in names or classes else []
        if kernels and (definitions := definitions_in(folder)):
            unregistered = _unregistered(kernels, folder, definitions)
            unclaimed = _unclaimed(kernels, folder, definitions | unregistered)
            self._claimed.update(map(os.path.realpath, {*definitions.values(), *kernels}.difference(unclaimed)))
            self._found.operators += _operator_paths(folder, definitions)
            for name, file in unregistered.items():
                problem = f"{printable(str(file))} has the OpDef {name}, but no OP_ADD({name})."
                self._found.unreadable[file] = InputError(problem)
            self._found.kernels += [*unclaimed, *(file for file in entries if file.suffix in SOURCE_SUFFIXES)]
            return True
        if self._take_launched(folder, names):
            self._found.kernels += kernels_in(folder)
            return True
        hosts = _code_of(folder / "op_host") if "op_host" in names else {}
        classes += [file for file, text in hosts.items() if _has_class(text)]
        if kernels and not classes and any(map(_DIRECT_LAUNCH.search, hosts.values())):
            # Its host is a binding, for which a launcher must stand in.
            self._found.kernels += filter(has_entry, kernels)
            return True
        if kernels and (hosts or classes):
            raise InputError(f"{printable(str(folder))} has a host and a kernel, but no OpDef with an OP_ADD.")
        self._found.kernels += entries
        if "op_kernel_aicpu" in names and not kernels and _code_of(folder / "op_kernel_aicpu"):
            self._found.passed_over.append(PassedOver(folder, Reason.AI_CPU))
        elif classes:
            self._lone_classes[folder] = classes
        elif any(map(_REGISTRATION.search, hosts.values())):
            self._found.passed_over.append(PassedOver(folder, Reason.HOST_CODE_ONLY))
        else:
            return False
        return True

    def _take_launched(self, folder: Path, names: set[str]) -> bool:
        """Whether a tilecalc.toml here, or in op_kernel, gives launchers."""
        homes = [folder] * (SWEEP_SETTINGS_FILE in names)
        if "op_kernel" in names and (folder / "op_kernel" / SWEEP_SETTINGS_FILE).is_file():
            homes.append(folder / "op_kernel")
        launched = [each for home in homes if kernels_in(home) for each in launched_kernels(home)]
        self._found.operators += dict.fromkeys(launched)
        self._claimed.update(os.path.realpath(each.with_name(each.name.partition(":")[0])) for each in launched)
        return bool(launched)


def _is_code(entry: os.DirEntry[str]) -> bool:
    return entry.name.endswith(SOURCE_SUFFIXES + _HEADER_SUFFIXES) and entry.name[0] != "." and os.path.isfile(entry)


def _check_readable(part: Path) -> None:
    try:
        os.scandir(part).close()
    except NotADirectoryError:
        pass
    except OSError as error:
        raise unreadable(error) from None


def _has_class(text: str) -> bool:
    return ("OP_ADD" in text or "OpDef" in text) and bool(_OPERATOR_CLASS.search(code_only(text)))


def _code_of(part: Path) -> dict[Path, str]:
    """Unit tests lie in folders of the same names. There, only a source that registers something counts."""
    texts = {file: read_source(file) for file in sources_in(part)}
    tests = [file for file, text in texts.items() if _UNIT_TEST.search(text)]
    return {
        file: text
        for file, text in texts.items()
        if not tests or (file not in tests and (_has_class(text) or _REGISTRATION.search(text)))
    }


def _operator_paths(folder: Path, definitions: dict[str, Path]) -> list[Path]:
    """A project with several names each by its OpDef's file, and by its class too if the file has several."""
    if len(definitions) == 1:
        return [folder]
    classes = Counter(definitions.values())
    return [Path(f"{file}:{name}") if classes[file] > 1 else file for name, file in definitions.items()]


def _unregistered(kernels: Sequence[Path], folder: Path, definitions: dict[str, Path]) -> dict[str, Path]:
    """A project's further operators that have an OpDef and a kernel of the same name, but no OP_ADD."""
    stems = {plain_name(each.stem) for each in kernels} - set(map(plain_name, definitions))
    texts = {file: read_source(file) for file in host_files(folder)} if kernels[1:] else {}
    return {
        name: file
        for file, text in texts.items()
        if "OpDef" in text
        for name in _CLASS_NAME.findall(code_only(text))
        if plain_name(name) in stems
    }


def _unclaimed(kernels: Sequence[Path], folder: Path, definitions: dict[str, Path]) -> list[Path]:
    """The kernels that are named neither after an operator nor by its OpDef."""
    if len(kernels) == 1:
        return []
    unclaimed = set(kernels)
    for name, file in definitions.items():
        named = re.findall(r'"opFile.value"\s*,\s*"([^"]+)"', read_source(file))
        own = {each for each in kernels if plain_name(name) in plain_name(each.stem) or each.stem in named}
        # With no such name, any of them may be its kernel.
        unclaimed -= own or {each for each in kernels if each.stem.startswith(folder.resolve().name)} or set(kernels)
    return list(filter(has_entry, sorted(unclaimed)))
