"""The files of an operator's folder that may hold cases, and the reader for each."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from tilecalc.files import read_bytes
from tilecalc.suites.csv.table import read_rows
from tilecalc.suites.discovery import CPP_SUFFIXES, CSV_SUFFIXES
from tilecalc.suites.shipped.signatures import Signatures
from tilecalc.suites.shipped.written import Source, WrittenCase

_BUILT = ("build", "build_out", "out", "third_party", "node_modules")
_MOST_FOLDERS = 500
_ATK = re.compile(rb'(?:\xef\xbb\xbf)?\s*\[\s*\{(?=.*?"inputs"\s*:)(?=.*?"(?:range_values|aclnn_name)"\s*:)', re.DOTALL)
_ATK_SHOWS_WITHIN = 2**16
_TILING_TEST = re.compile(rb"TilingContext(?:Para|Faker)\b")
_EXAMPLE = re.compile(rb"\bmain\s*\(|\bTEST(?:_[FP])?\s*\(")


def source_of(path: Path) -> Source | None:
    """For an ATK file or C++. Raises InputError if it cannot be read."""
    if path.suffix.lower() == ".json":
        with path.open("rb") as stream:
            return "atk" if _ATK.match(stream.read(_ATK_SHOWS_WITHIN)) else None
    content = read_bytes(path) if path.suffix.lower() in CPP_SUFFIXES else b""
    if _TILING_TEST.search(content) and _EXAMPLE.search(content):
        return "tiling test"
    # The unit tests of an aclnn layer make no real tensors.
    is_example = b"GetWorkspaceSize" in content and b"aclrt" in content and _EXAMPLE.search(content)
    return "aclnn example" if is_example else None


class ShippedFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def all(self) -> list[Path]:
        found: list[Path] = []
        for _, (parent, folders, names) in zip(range(_MOST_FOLDERS), os.walk(self.folder), strict=False):
            folders[:] = sorted(name for name in folders if name not in _BUILT and not name.startswith("."))
            paths = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
            found += filter(os.path.isfile, paths)
        return found

    @property
    def candidates(self) -> Iterator[Path]:
        for path in self.all:
            top, *below = path.relative_to(self.folder).parts
            is_source = bool(below) and top in ("op_host", "op_kernel", "op_api", "op_graph")
            if not is_source and path.suffix.lower() in (".json", *CSV_SUFFIXES, *CPP_SUFFIXES):
                yield path

    @cached_property
    def signatures(self) -> Signatures:
        headers = [path for path in self.all if path.suffix == ".h" and path.name.startswith("aclnn")]
        return Signatures([*headers, *(path for path in self.all if path.suffix == ".md")])

    @cached_property
    def has_own_api(self) -> bool:
        """Whether the aclnn function is written by hand, and so may broadcast, cast or reshape before the kernel."""
        names = (path.relative_to(self.folder).parts for path in self.all if path.suffix in CPP_SUFFIXES)
        return any(parts[0] != "tests" and ("op_api" in parts or parts[-1].startswith("aclnn_")) for parts in names)

    def cases(self, path: Path) -> Iterator[tuple[Source, WrittenCase]]:
        """Raises InputError or OSError for a file that is damaged."""
        if path.suffix.lower() in CSV_SUFFIXES:
            from tilecalc.suites.shipped.tables import TableCalls

            calls = TableCalls(path, self.signatures)
            for row in read_rows(path):
                if row.cells.kind != "profile":
                    yield "cann-bench" if row.cells.kind == "bench" else "ttk", calls.case(row)
        elif source := source_of(path):
            yield from ((source, case) for case in self._read(path, source))

    def _read(self, path: Path, source: Source) -> Iterator[WrittenCase]:
        text = read_bytes(path).decode("utf-8-sig", errors="replace")
        if source == "atk":
            from tilecalc.suites.shipped.atk import atk_cases

            return atk_cases(path, text)
        if source == "tiling test":
            from tilecalc.suites.shipped.tiling_tests import tiling_test_cases

            return tiling_test_cases(text)
        from tilecalc.suites.shipped.examples import example_cases

        return example_cases(text, self.signatures)
