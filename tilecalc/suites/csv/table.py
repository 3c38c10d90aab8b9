"""A CSV file of cases as a stream of rows, with the few columns that matter found by name."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple, TextIO

from tilecalc.errors import InputError
from tilecalc.limits import MAX_CONFIG_BYTES, MAX_CSV_BYTES
from tilecalc.suites.jobs import NotACaseFile

Kind = Literal["kernel", "aclnn", "profile", "bench"]

# Each kind's columns in the order of Cells, then the name. "|" separates other titles of one column.
_TITLES: dict[Kind, tuple[str, ...]] = {
    "kernel": (
        "op_name",
        "input_shapes|stc_inputs",
        "input_dtypes|stc_input_dtypes",
        "output_dtypes",
        "is_enabled",
        "output_inplace_indexes",
        "attributes",
        "output_shapes",
        "input_data_ranges",
        "soc_series",
        "input_formats",
        "testcase_name",
    ),
    "aclnn": (
        "api_name",
        "tensor_view_shapes",
        "tensor_dtypes",
        "output_tensor_indexes",
        "is_enabled",
        "",
        "attributes",
        "",
        "input_data_ranges",
        "soc_series",
        "",
        "testcase_name",
    ),
    "profile": (
        "OP Type|Type",
        "Input Shapes",
        "Input Data Types",
        "Output Data Types",
        "is_enabled",
        "",
        "",
        "Output Shapes",
        "",
        "",
        "",
        "Op Name|Name",
    ),
    "bench": ("operator", "input_shape", "dtype", "", "", "", "attrs", "", "value_range", "", "", "case_id"),
}
# The first three columns must be in the header, and the first four, if there, in every row.
_NEEDED, _NEVER_CUT = 3, 4
_HEADER_WITHIN_LINES = 100
_TOTAL = re.compile("(?:grand|sub)?totals?|sum|count|[合总小]计")
_SHAPE_SIGN = re.compile(r"\d|[(\[]\s*[)\]]|;|N/A|^\W*$")
_DTYPE_SIGN = re.compile(r"[a-z]\d|float|int|bool|half|double|N/A", re.IGNORECASE)
_MAX_ROW_CHARACTERS = MAX_CONFIG_BYTES


class Cells(NamedTuple):
    """All that decides a row's case. A column that the file lacks is empty."""

    kind: Kind
    op: str
    shapes: str
    dtypes: str
    outputs: str
    enabled: str
    # The inputs that the outputs overwrite.
    in_place: str
    attributes: str
    # Read only for an operator's source.
    output_shapes: str
    data_ranges: str
    socs: str
    formats: str


class Row(NamedTuple):
    line: int
    name: str
    cells: Cells
    # Why the cells cannot be trusted; empty if they can.
    damage: str


def has_tensors(cells: Cells) -> bool:
    """False for a row of totals, of units or of remarks."""
    return bool(_SHAPE_SIGN.search(cells.shapes) and _DTYPE_SIGN.search(cells.dtypes))


class _Header(NamedTuple):
    kind: Kind
    delimiter: str
    width: int
    columns: list[int | None]


class _Lines:
    """The lines of a file, counted, and with those of the current row kept."""

    def __init__(self, path: Path, stream: TextIO) -> None:
        self._path, self._stream = path, stream
        self.number = 0
        self.start_row()

    def start_row(self) -> None:
        self.of_row: list[str] = []
        self.first_of_row = self.number + 1
        self._room = _MAX_ROW_CHARACTERS

    def __iter__(self) -> Iterator[str]:
        while line := self._stream.readline(self._room + 1):
            self._room -= len(line)
            if self._room < 0:
                raise InputError(
                    f"{self._path}:{self.first_of_row}: the row is past the limit of {_MAX_ROW_CHARACTERS // 2**20} "
                    "MiB. Is a quote left open?"
                )
            self.number += 1
            if "\0" in line:
                raise UnicodeError("a NUL byte, as in UTF-16")
            self.of_row.append(line)
            yield line


def read_rows(path: Path, encoding: str = "utf-8") -> Iterator[Row]:
    """Every row below the header that is not blank."""
    csv.field_size_limit(_MAX_ROW_CHARACTERS)
    try:
        try:
            with path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline="") as stream:
                lines = _Lines(path, stream)
                header = _find_header(path, lines)
                if path.stat().st_size > MAX_CSV_BYTES:
                    raise InputError(f"{path} is larger than the limit of {MAX_CSV_BYTES // 2**30} GiB. Split it.")
                yield from _rows(path, lines, header)
        except UnicodeError:
            # Our titles are ASCII, so they show in any encoding. A file without them is none of ours.
            with path.open(encoding="ascii", errors="ignore") as stream:
                _find_header(path, stream.read(_MAX_ROW_CHARACTERS).replace("\0", "").splitlines())
            fix = "Name its encoding, like --encoding gbk or utf-16, or save it as CSV UTF-8."
            raise InputError(f"{path} is not {encoding.upper()} text. {fix}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None


def _usual_title(titles: str) -> str:
    return titles.partition("|")[0]


def _plain_title(title: str) -> str:
    return re.sub(r"[\W_]+", "", title).lower()


def _find_header(path: Path, lines: Iterable[str]) -> _Header:
    near_miss = ""
    for number, line in enumerate(islice(lines, _HEADER_WITHIN_LINES), 1):
        for delimiter in ",;\t":
            titles = [_plain_title(cell) for cell in next(csv.reader([line], delimiter=delimiter), [])]
            for kind, wanted in _TITLES.items():
                found = [next((t for t in map(_plain_title, each.split("|")) if t in titles), "") for each in wanted]
                missing = [each for each, title in zip(wanted[:_NEEDED], found, strict=False) if not title]
                # The titles of cann-bench are common words, so two of them say nothing.
                if len(missing) == 1 and kind != "bench":
                    near_miss = near_miss or f"{path}:{number}: the header has no {_usual_title(missing[0])}."
                if missing:
                    continue
                for each, title in zip(wanted, found, strict=True):
                    if title and titles.count(title) > 1:
                        raise InputError(f"{path}:{number}: two columns are named {each}. Remove one.")
                return _Header(kind, delimiter, len(titles), [titles.index(t) if t else None for t in found])
    if near_miss:
        raise InputError(f"{near_miss} Add that column.")
    headers = "; or ".join(", ".join(_usual_title(each) for each in titles[:_NEEDED]) for titles in _TITLES.values())
    raise NotACaseFile(path, f"Neither test cases nor a profile: no header has the columns {headers}.")


def _rows(path: Path, lines: _Lines, header: _Header) -> Iterator[Row]:
    least_width = 1 + max(column or 0 for column in header.columns[:_NEVER_CUT])
    lines.start_row()
    for row in csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True):
        if len(lines.of_row) > 1:
            _refuse_open_quote(path, lines, header, row)
        if any(map(str.strip, row)):
            damage = ""
            if len(row) < least_width or any(map(str.strip, row[header.width :])):
                damage = f"The header has {header.width} cells and the row {len(row)}. Is a cell cut off, or unquoted?"
            *cells, name = ["" if at is None or at >= len(row) else row[at].strip() for at in header.columns]
            found = Cells(header.kind, *cells)
            is_total = bool(damage) and not has_tensors(found) and any(map(_TOTAL.fullmatch, map(_plain_title, row)))
            yield Row(lines.first_of_row, name, found, "" if is_total else damage)
        lines.start_row()


def _refuse_open_quote(path: Path, lines: _Lines, header: _Header, row: list[str]) -> None:
    """A cell may hold line breaks. But so does one whose quote is never closed, and that swallows the next rows."""
    try:
        next(csv.reader(lines.of_row, delimiter=header.delimiter, skipinitialspace=True, strict=True))
        if len(row) <= header.width and not _holds_whole_rows(header, row):
            return
    except csv.Error:
        pass
    raise InputError(f"{path}:{lines.first_of_row}: a quote is left open, so the row runs on to line {lines.number}.")


def _holds_whole_rows(header: _Header, row: list[str]) -> bool:
    """Two stray quotes make one legal cell of the rows between them. Only shapes and dtypes have that many commas."""
    others = (cell for at, cell in enumerate(row) if at not in header.columns[1:_NEVER_CUT])
    return any("\n" in cell and cell.count(header.delimiter) >= header.width - 1 for cell in others)
