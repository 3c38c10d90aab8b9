"""Which files a `check` of some paths reads."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NoReturn

from tilecalc.errors import InputError
from tilecalc.limits import MAX_CONFIG_BYTES
from tilecalc.suites.jobs import NotACaseFile

CSV_SUFFIXES = (".csv", ".tsv")
CPP_SUFFIXES = (".cpp", ".cc", ".cxx")
_SUFFIXES = (".toml", ".json", *CSV_SUFFIXES)
_ATK = re.compile(rb'\W*\[\s*\{(?=.*?"inputs"\s*:)(?=.*?"(?:range_values|aclnn_name)"\s*:)', re.DOTALL)
_ATK_SHOWS_WITHIN = 2**16
_PROGRAM = re.compile(rb"\b(?:main|TEST|TEST_F|TEST_P)\s*\(")

# The files that describe the inputs of one operator, and mean nothing without it.
OperatorSource = Literal["atk", "aclnn example", "tiling test"]


def source_of(path: Path) -> OperatorSource | None:
    """None for any other file, and for one that cannot be read."""
    suffix = path.suffix.lower()
    if suffix not in (".json", *CPP_SUFFIXES) or not os.path.isfile(path):
        return None
    try:
        with path.open("rb") as stream:
            content = stream.read(_ATK_SHOWS_WITHIN if suffix == ".json" else MAX_CONFIG_BYTES)
    except OSError:
        return None
    if suffix == ".json":
        return "atk" if _ATK.match(content) else None
    if b"TilingContextPara" in content or b"TilingContextFaker" in content:
        return "tiling test" if _PROGRAM.search(content) else None
    # The unit tests of an aclnn function make no real tensors.
    is_example = b"GetWorkspaceSize" in content and b"aclrt" in content and _PROGRAM.search(content)
    return "aclnn example" if is_example else None


def case_files(paths: Sequence[Path]) -> list[tuple[Path, bool]]:
    """Each file once, in a fixed order, and whether the user named it or only its folder."""
    found: dict[tuple[str, str], tuple[Path, bool]] = {}
    for given in paths:
        is_named = not os.path.isdir(given)
        for path in [given] if is_named else _files_under(given):
            # A link to a config in another folder is a config of its own: its relative paths lead elsewhere.
            identity = os.path.realpath(path.parent), path.name
            first, was_named = found.get(identity, (path, False))
            found[identity] = first, was_named or is_named
    return list(found.values())


def _files_under(top: Path) -> Iterator[Path]:
    """Hidden files and Python environments are left out. Links to folders are followed, each folder once."""
    visited: set[str] = set()
    for folder, subfolders, names in os.walk(top, onerror=_refuse_folder, followlinks=True):
        real = os.path.realpath(folder)
        if real in visited or ("pyvenv.cfg" in names and visited):
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        # Excel's lock files start with ~$.
        paths = (Path(folder, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from (path for path in paths if path.name.lower().endswith(_SUFFIXES) or source_of(path))


def _refuse_folder(error: OSError) -> NoReturn:
    raise InputError(f"cannot read {error.filename}: {error.strerror}.")


def check_kind(path: Path) -> None:
    """Refuse what cannot hold cases, without reading it whole."""
    suffix = path.suffix.lower()
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise NotACaseFile(path, "Not a regular file. Save it to one first.")
        with path.open("rb") as stream:
            start = stream.read(64).lstrip()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    if source_of(path):
        return
    if suffix in CPP_SUFFIXES:
        raise NotACaseFile(
            path, "Not a file of cases: C++ must be a host's tiling test, or a program that calls aclnn."
        )
    if suffix not in _SUFFIXES:
        hint = {".ini": " A platform file goes with --platform.", ".xlsx": " Save the sheet as CSV UTF-8."}
        raise NotACaseFile(path, f"Not a file of cases: those end in {' '.join(_SUFFIXES)}.{hint.get(suffix, '')}")
    # A profiler's timeline lies beside its CSV files, and is often past the size limit of a config.
    if suffix == ".json" and start.startswith(b"["):
        raise NotACaseFile(path, 'Not a config, but a list. A config is a table, like {"cases": [{"shape": "32x8"}]}.')
