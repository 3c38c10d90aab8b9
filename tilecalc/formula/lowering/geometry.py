"""How a formula's axes become the rows and columns of a tile, and the loops around it."""

from copy import copy
from enum import Enum
from math import prod
from typing import NamedTuple

from tilecalc.formula.lowering.code import Expr, lifted, named, round_up
from tilecalc.formula.lowering.graph import Graph, Piece, Value
from tilecalc.formula.lowering.signature import Signature

# The elements of 4 B in one repeat.
LANES = 64


class Kind(Enum):
    """What a value has of a tile. Its value is a name for the buffers that hold such."""

    TILE = "tile"
    # One element for each column, or for each row.
    LINE = "line"
    ROW = "row"
    ONE = "one"

    @property
    def size(self) -> Expr:
        """The elements of such a buffer."""
        return lifted(LANES) if self is Kind.ONE else named(f"{self.value}Size")

    @property
    def count(self) -> Expr:
        """The elements in one step, with the padding of rows."""
        rows, columns = named("rows"), named("columns")
        return {Kind.TILE: rows * PITCH, Kind.LINE: columns, Kind.ROW: rows}.get(self, lifted(1))


TILE_ROWS, TILE_COLUMNS = named("t.tileRows"), named("t.tileColumns")
# From one row of a tile to the next, in elements. Past one repeat, it is whole repeats.
PITCH = named("t.pitch")
SIZES = {
    Kind.TILE: round_up(TILE_ROWS * PITCH, LANES),
    Kind.LINE: round_up(PITCH, LANES),
    Kind.ROW: round_up(TILE_ROWS, LANES),
}


class Axis(NamedTuple):
    """Neighbouring axes of the formula that all tensors treat alike."""

    # Of the kernel's position on it.
    name: str
    members: tuple[int, ...]
    is_reduced: bool
    # In a transposed or packed tile: the struct's field with its length.
    given_as: str = ""

    @property
    def field(self) -> str:
        return self.name + "s" * (self.name in ("row", "column"))

    @property
    def length(self) -> Expr:
        return named(f"t.{self.given_as or self.field}")

    def is_in(self, value: Value) -> bool:
        return value.axes is not None and value.axes.issuperset(self.members)


class Geometry:
    def __init__(self, signature: Signature, graph: Graph) -> None:
        self.cut_axis = signature.cut.axis if signature.cut else None
        tensors = [(each.detail, each) for each in graph.values if each.op == "load"] + graph.stores
        runs: list[list[int]] = []
        before = None
        for axis in range(-len(signature.domain), 0):
            traits = axis in signature.reduced, [axis in (value.axes or ()) for _, value in tensors]
            runs += [[]] * (traits != before or axis == self.cut_axis)
            runs[-1], before = [*runs[-1], axis], traits
        self.axes = [Axis("", tuple(run), bool(signature.reduced.intersection(run))) for run in runs or [[]]]
        *leading, column = self.axes
        reduced = [axis for axis in leading if axis.is_reduced]
        # A copy can take one value for each row only if they are neighbours.
        usable = [
            axis
            for axis in (reduced[-1:] if reduced and not column.is_reduced else leading)
            if not (axis.is_reduced and column.is_reduced)
            and all(
                column.is_in(value) or not axis.is_in(value) or self.stride(piece, value, axis).is_constant(1)
                for piece, value in tensors
            )
        ]
        row = max(reversed(usable), key=lambda axis: sum(axis.is_in(value) for _, value in tensors), default=None)
        others = [axis for axis in leading if axis is not row]
        # The other axes have loops of their own: around the tiles, or within each pass.
        self.outer, self.depth = (
            [
                each._replace(name=f"{name}{at}")
                for at, each in enumerate(a for a in others if a.is_reduced == is_reduced)
            ]
            for name, is_reduced in (("outer", False), ("depth", True))
        )
        self.row, self.column = row and row._replace(name="row"), column._replace(name="column")
        self.axes = sorted([*self.outer, *self.depth, *filter(None, [self.row]), self.column], key=lambda a: a.members)
        self.full = Kind.TILE if self.row else Kind.LINE

    def transposed(self) -> "Geometry":
        """Of one that has only rows and columns."""
        other, (first, last) = copy(self), self.axes
        other.column = first._replace(name="column", given_as=first.field)
        other.row = last._replace(name="row", given_as=last.field)
        other.axes = [other.column, other.row]
        return other

    @property
    def reduces(self) -> bool:
        return any(axis.is_reduced for axis in self.axes)

    def kind(self, value: Value) -> Kind:
        has_rows = bool(self.row and self.row.is_in(value))
        if self.column.is_in(value):
            return Kind.TILE if has_rows else Kind.LINE
        return Kind.ROW if has_rows else Kind.ONE

    def stride(self, piece: Piece, value: Value, axis: Axis) -> Expr:
        """In global memory, in elements. On an interleaved axis, it is that of the pairs."""
        if not axis.is_in(value):
            return lifted(0)
        inner = [each for each in self.axes if each.members > axis.members and each.is_in(value)]
        has_parts = any(self.cut_axis in each.members for each in inner) or piece.is_pairs
        return product([each.length for each in inner]) * (piece.parts if has_parts else 1)

    def offset(self, piece: Piece, value: Value, fixed: list[Axis]) -> Expr:
        """Of the step's first element. The position on the `fixed` axes is 0."""
        offset = lifted(0)
        for axis in self.axes:
            position = lifted(0) if axis in fixed else named(axis.name)
            position += axis.length * (piece.part if self.cut_axis in axis.members else 0)
            offset += position * self.stride(piece, value, axis)
        return offset


def product(factors: list[Expr]) -> Expr:
    return prod(factors, start=lifted(1))
