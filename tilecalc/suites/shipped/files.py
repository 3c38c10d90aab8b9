"""The files of an operator's folder that may hold cases, and the reader for each."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from tilecalc.errors import InputError
from tilecalc.files import read_bytes
from tilecalc.rules.target import target_of
from tilecalc.spec.chips import Chip
from tilecalc.spec.shapes import broadcast_shape
from tilecalc.spec.tensors import Tensor
from tilecalc.suites.csv.table import read_rows
from tilecalc.suites.discovery import CPP_SUFFIXES, CSV_SUFFIXES, source_of
from tilecalc.suites.shipped.signatures import Signatures
from tilecalc.suites.shipped.written import ApiCall, Source, WrittenCase

_BUILT = ("build", "build_out", "out", "third_party", "node_modules")
# A sweep must start soon, whatever lies in the folder.
_MOST_FOLDERS, _MOST_ROWS = 500, 5000
_REPLACED = re.compile(r"^\s*input_data\.(?:kw)?args\[([^]]*)\]\s*=[^=]", re.MULTILINE)


class Script(NamedTuple):
    prepares_inputs: bool
    # The names or positions of the inputs to which it assigns.
    replaced: frozenset[str]


def is_for_another_chip(within_folder: Path, chip: Chip) -> bool:
    return target_of(chip).marks_other(within_folder.as_posix())


def _content(path: Path) -> bytes:
    with suppress(InputError):
        return read_bytes(path)
    return b""


class ShippedFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._scripts: dict[Path, Script] = {}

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
    def own_api(self) -> list[Path]:
        """The sources of an aclnn function that is written by hand. It may broadcast, cast or reshape first."""
        sources = {path: path.relative_to(self.folder).parts for path in self.all if path.suffix in CPP_SUFFIXES}
        return [
            path
            for path, parts in sources.items()
            if parts[0] not in ("tests", "examples") and ("op_api" in parts or path.name.startswith("aclnn_"))
        ]

    @cached_property
    def _api_broadcasts(self) -> bool:
        return any(b"BroadcastTo(" in _content(path) for path in self.own_api)

    def may_broadcast(self, call: ApiCall, inputs: list[Tensor]) -> bool:
        """Whether the folder's aclnn function may give these inputs one shape before the kernel gets them."""
        tensors = {each.shape for argument in call.arguments for each in argument.tensors}
        shapes = list({each.shape for each in inputs} & tensors)
        if len(shapes) < 2 or not self._api_broadcasts:
            return False
        try:
            broadcast_shape(shapes)
        except ValueError:
            return False
        return True

    def script_beside(self, path: Path) -> Script:
        """The Python with which ATK runs the cases of that file."""
        if path not in self._scripts:
            text = b"".join(map(_content, sorted(path.parent.glob("*.py")))).decode(errors="replace")
            replaced = frozenset(name.strip("'\"") for name in _REPLACED.findall(text))
            self._scripts[path] = Script(bool(replaced) or "init_by_input_data" in text, replaced)
        return self._scripts[path]

    def cases(self, path: Path) -> Iterator[tuple[Source, WrittenCase]]:
        """Raises InputError or OSError for a file that is damaged."""
        if path.suffix.lower() in CSV_SUFFIXES:
            from tilecalc.suites.shipped.tables import TableCalls

            calls = TableCalls(path, self.signatures)
            for row in takewhile(lambda row: row.cells.kind != "profile", islice(read_rows(path), _MOST_ROWS)):
                yield "cann-bench" if row.cells.kind == "bench" else "ttk", calls.case(row)
        elif source := source_of(path):
            yield from ((source, case) for case in self.read(path, source))

    def read(self, path: Path, source: Source) -> Iterator[WrittenCase]:
        text = re.sub(r"\r\n?", "\n", read_bytes(path).decode("utf-8-sig", errors="replace"))
        if source == "atk":
            from tilecalc.suites.shipped.atk import atk_cases

            return atk_cases(path, text, self.script_beside(path).prepares_inputs)
        if source == "tiling test":
            from tilecalc.suites.shipped.tiling_tests import tiling_test_cases

            return tiling_test_cases(text)
        from tilecalc.suites.shipped.examples import example_cases

        return example_cases(text, self.signatures)
