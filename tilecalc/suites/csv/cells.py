"""The tensors in a row's cells. Python literals are parsed by a small grammar of our own, and never evaluated."""

import ast
import json
import re
import unicodedata
from contextlib import suppress
from itertools import islice
from typing import Any, TypeAlias

from tilecalc.errors import counted, quoted, suggestion
from tilecalc.limits import MAX_INPUTS
from tilecalc.results.check import SkipSeverity
from tilecalc.spec.dtypes import DTYPES, DType, parse_tensor_dtype
from tilecalc.spec.shapes import Shape, parse_shape
from tilecalc.suites.csv.table import Cells

Literal: TypeAlias = "str | list[Literal] | None"
Tensor = tuple[Shape, DType]
# The tensors at one position: none if it is absent, and several for a list.
Group = list[Tensor]

MAX_CELL_CHARACTERS = 20_000
_MAX_DEPTH = 4
# Editors and spreadsheets curl quotes.
_QUOTES = "'\"\u2018\u2019\u201c\u201d"
_TOKEN = re.compile(rf"[{_QUOTES}]?[\w.:+-]+[{_QUOTES}]?|\S")
_UNMODELLED_DTYPE = re.compile(
    r"(?:ge::)?(?:dt_|acl_|torch\.)?"
    r"(?:complex(?:32|64|128)|c(?:32|64|128)|hifloat[48]|(?:float|fp)[468]_?e[0-9]m[0-9]\w*|q?u?int[124]|qu?int(?:8|16|32)"
    r"|string(?:_ref)?|resource|variant|dual\w*|undefined|hf32)",
    re.IGNORECASE,
)
_CLOSERS = {"(": ")", "[": "]"}


class Unusable(Exception):
    """Why a row is skipped."""

    def __init__(self, kind: str, reason: str, severity: SkipSeverity = None) -> None:
        super().__init__(reason)
        self.kind, self.reason, self.severity = kind, reason, severity


def unreadable(reason: str) -> Unusable:
    return Unusable("unreadable", reason, "error")


def parse_literal(cell: str) -> list[Literal]:
    """The cell's items, with words and numbers as text. Brackets always make a list, trailing comma or not."""
    if len(cell) > MAX_CELL_CHARACTERS:
        raise unreadable(f"A cell is past the limit of {MAX_CELL_CHARACTERS:,} characters.")
    lists: list[list[Literal]] = [[]]
    closers: list[str] = []
    after_item = False
    for token in _TOKEN.findall(cell if cell.isascii() else unicodedata.normalize("NFKC", cell)):
        if token == "," and after_item:
            after_item = False
        elif closers and token == closers[-1]:
            closers.pop()
            lists[-2].append(lists.pop())
            after_item = True
        elif token in _CLOSERS and not after_item and len(closers) < _MAX_DEPTH:
            closers.append(_CLOSERS[token])
            lists.append([])
        elif not after_item and (len(token) > 1 or token.isalnum()):
            lists[-1].append(None if token in ("None", "null") else token.strip(_QUOTES))
            after_item = True
        else:
            break
    else:
        if not closers:
            items = lists[0]
            return items[0] if len(items) == 1 and isinstance(items[0], list) else items
    raise unreadable(f"{quoted(cell)} is not a tuple or list of shapes, dtypes or indexes.")


def _shape(axes: Literal, cell: str) -> Shape:
    if not isinstance(axes, list) or not all(isinstance(axis, str) for axis in axes):
        raise unreadable(f"{quoted(cell)} is not one shape for each tensor.")
    if any(isinstance(axis, str) and axis.strip() in ("-1", "-2") for axis in axes):
        raise Unusable("dynamic shape", f"{quoted(cell)} has a dynamic axis. Cover dynamic shapes with sweep.")
    try:
        return parse_shape(axes)
    except ValueError as error:
        raise unreadable(f"In {quoted(cell)}, {error}") from None


def modelled_dtype(name: Literal) -> DType:
    """For an operator's source. A plan takes fewer."""
    with suppress(ValueError):
        return parse_tensor_dtype(name)
    if isinstance(name, str) and _UNMODELLED_DTYPE.fullmatch(name.strip()):
        raise Unusable("unknown dtype", f"The dtype {quoted(name)} is not one that tilecalc models.")
    raise unreadable(f"{quoted(name)} is not a dtype.{suggestion(name, DTYPES)}")


def _flattened(items: list[Literal]) -> list[Literal]:
    return [each for item in items for each in (item if isinstance(item, list) else [item])]


def _with_lists_spread(shapes: list[Literal], dtypes: list[Literal]) -> tuple[list[Literal], list[Literal]]:
    """A tensor list is a tuple of shapes in the place of one, with a dtype for each member or one for all."""
    members = [each if isinstance(each, list) and each and isinstance(each[0], list) else [each] for each in shapes]
    if len(dtypes) == len(shapes):
        own = [_flattened([dtype]) for dtype in dtypes]
        dtypes = [each * len(group) if len(each) == 1 else each for each, group in zip(own, members, strict=True)]
    return [shape for group in members for shape in group], _flattened(dtypes)


def _count_mismatch(shapes: int, dtypes: int) -> Unusable:
    return unreadable(f"The row has {counted(shapes, 'shape')} and {counted(dtypes, 'dtype')}.")


def _listed_tensors(cells: Cells) -> list[Tensor | None]:
    """A test case's tensors by position; None for one that is absent."""
    if not cells.shapes:
        raise Unusable("no shapes", "The row has no shapes.")
    shapes, dtypes = parse_literal(cells.shapes), parse_literal(cells.dtypes)
    if all(isinstance(axis, str) for axis in shapes):
        shapes = [shapes]
    shapes, dtypes = _with_lists_spread(shapes, dtypes)
    present = [at for at, shape in enumerate(shapes) if shape is not None]
    if len(dtypes) == 1:
        dtypes *= len(shapes)
    if len(dtypes) not in (len(shapes), len(present)):
        raise _count_mismatch(len(shapes), len(dtypes))
    dtype_at = dict(zip(range(len(shapes)) if len(dtypes) == len(shapes) else present, dtypes, strict=True))
    return [
        None if shape is None else (_shape(shape, cells.shapes), modelled_dtype(dtype_at[at]))
        for at, shape in enumerate(shapes)
    ]


def output_positions(cells: Cells, count: int, in_place: bool) -> set[int]:
    """Which of an aclnn row's tensors are written."""
    positions = {str(index): index % count for index in range(-count, count)}
    written = parse_literal(cells.outputs) or ["0" if in_place else "-1"]
    if not all(isinstance(index, str) and index in positions for index in written):
        raise unreadable(f"The output indexes {quoted(cells.outputs)} do not fit {counted(count, 'tensor')}.")
    return {positions[str(index)] for index in written}


def _aclnn_operands(cells: Cells, in_place: bool) -> tuple[list[Tensor], list[Tensor]]:
    tensors = _listed_tensors(cells)
    outputs = output_positions(cells, len(tensors), in_place)
    return (
        [tensor for at, tensor in enumerate(tensors) if tensor and (in_place or at not in outputs)],
        [tensor for at, tensor in enumerate(tensors) if tensor and at in outputs],
    )


def _segments(cell: str) -> list[str]:
    return [segment.strip() for segment in cell.strip(f"{_QUOTES} ").split(";", MAX_CELL_CHARACTERS)]


def _profiled_tensors(cells: Cells) -> list[Tensor | None]:
    shapes, dtypes = _segments(cells.shapes), _segments(cells.dtypes)
    if shapes[0].upper() == "N/A" or dtypes[0].upper() in ("N/A", ""):
        raise Unusable("no shapes", "The profiler recorded no shapes for this row.")
    if len(shapes) != len(dtypes):
        raise _count_mismatch(len(shapes), len(dtypes))
    return [
        (_shape(list(shape.split(",")) if shape else [], cells.shapes), modelled_dtype(dtype))
        if shape or not dtype.upper().endswith("UNDEFINED")
        # An optional input that was left out.
        else None
        for shape, dtype in zip(shapes, dtypes, strict=True)
    ]


def _profiled_operands(cells: Cells) -> tuple[list[Tensor], list[DType]]:
    inputs = [tensor for tensor in _profiled_tensors(cells) if tensor]
    return inputs, [modelled_dtype(name) for name in _segments(cells.outputs) if name.upper() not in ("N/A", "")]


def groups_by_position(cells: Cells) -> list[Group]:
    if cells.kind == "profile":
        return [[tensor] if tensor else [] for tensor in _profiled_tensors(cells)]
    if cells.shapes in ("()", "[]") and not parse_literal(cells.dtypes):
        return []
    tensors, shapes = iter(_listed_tensors(cells)), parse_literal(cells.shapes)
    counts = [
        len(each) if isinstance(each, list) and each and isinstance(each[0], list) else 1 for each in shapes or [None]
    ]
    groups = [[tensor for tensor in islice(tensors, count) if tensor] for count in counts]
    # One shape may be written without the brackets around all.
    return groups[:1] if all(isinstance(axis, str) for axis in shapes) else groups


def tensor_groups(cells: Cells) -> tuple[list[Group], list[Group]]:
    """The inputs by position, and the outputs if the row gives their shapes and dtypes."""
    written: list[Group] = []
    with suppress(Unusable):
        written = (
            groups_by_position(cells._replace(shapes=cells.output_shapes, dtypes=cells.outputs))
            if cells.output_shapes
            else []
        )
    return groups_by_position(cells), written


def operands(cells: Cells, in_place: bool) -> tuple[list[Tensor], DType | None]:
    """The inputs, and the output's dtype if the row gives it."""
    if cells.kind == "profile":
        inputs, outputs = _profiled_operands(cells)
    elif cells.kind == "aclnn":
        inputs, written = _aclnn_operands(cells, in_place)
        outputs = [dtype for _, dtype in written]
    else:
        inputs = [tensor for tensor in _listed_tensors(cells) if tensor]
        outputs = [modelled_dtype(name) for name in _flattened(parse_literal(cells.outputs)) if name is not None]
    if not inputs:
        raise Unusable("no shapes", "The row has no inputs.")
    for dtype in (*(dtype for _, dtype in inputs), *outputs):
        if dtype.name not in DTYPES:
            raise Unusable("unknown dtype", f"The dtype {quoted(dtype.name)} is not one that tilecalc plans for.")
    if len(inputs) > MAX_INPUTS:
        raise Unusable("not a valid case", f"The row has {len(inputs)} inputs, past the limit of {MAX_INPUTS}.")
    if len(outputs) > 1:
        raise Unusable("not a valid case", f"The row has {len(outputs)} outputs, and a case has one.")
    return inputs, outputs[0] if outputs else None


def attributes(cell: str) -> dict[str, Any]:
    """A table as Python or JSON writes it. An attribute that is None is left out."""
    table: object = None
    # literal_eval reads constants, and runs nothing.
    for parse in (json.loads, ast.literal_eval) if len(cell) <= MAX_CELL_CHARACTERS else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            table = parse(cell or "{}")
            break
    if not isinstance(table, dict):
        raise unreadable(f"The attributes {quoted(cell)} are not like {{'axis': 1}}.")
    return {name: value for name, value in table.items() if value is not None}


def data_bounds(cell: str) -> list[tuple[str, str] | None]:
    """The lowest and the highest value of each tensor. A cell with one pair is for all of them."""
    listed: list[Literal] = []
    with suppress(Unusable):
        listed = parse_literal(cell)
    pairs = [listed] if listed and all(isinstance(each, str) for each in listed) else listed
    return [(str(each[0]), str(each[1])) if isinstance(each, list) and len(each) > 1 else None for each in pairs]


def first_format(cells: Cells) -> str:
    """Such as NHWC. Empty if the row names none."""
    found = re.search(r"\w+", cells.formats)
    return found[0].upper() if found else ""


def overwritten_input(cells: Cells) -> int | None:
    """The input that a kernel case's output shares memory with."""
    indexes = [each for each in parse_literal(cells.in_place) if each is not None]
    if not indexes:
        return None
    if not isinstance(indexes[0], str) or not re.fullmatch("[0-9]{1,3}", indexes[0]):
        raise unreadable(f"{quoted(cells.in_place)} is not the index of an input.")
    return int(indexes[0])
