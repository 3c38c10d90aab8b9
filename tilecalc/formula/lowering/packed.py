"""The steps for several short axes. A tile is a piece of the flat result, and Gather expands the smaller inputs.

A *slice* is all of some last axes, and a line is all the slices along the axis before them. The host chooses that axis.
A tile is whole slices of one line, so its part of any tensor is contiguous, and all tiles expand it in the same way.
"""

from tilecalc.formula.lowering import tile_calls
from tilecalc.formula.lowering.code import Expr, Function, lifted, named
from tilecalc.formula.lowering.geometry import TILE_COLUMNS, Axis, Geometry, Kind, product
from tilecalc.formula.lowering.graph import Graph, Piece, Value
from tilecalc.formula.lowering.steps import Context, Copy, Pool, Slot, Steps
from tilecalc.formula.lowering.tile_calls import seen_as

LINE_LENGTH, SLICE = named("t.lineLength"), named("t.slice")


def can_pack(graph: Graph, geometry: Geometry) -> bool:
    if geometry.reduces or geometry.cut_axis is not None or any(each.is_pairs for each in graph.values):
        return False
    return len(geometry.axes) > 1


class PackedGeometry(Geometry):
    """Lines of columns, with no rows. `own_axes` are those of the results."""

    def __init__(self, geometry: Geometry) -> None:
        self.own_axes = geometry.axes
        self.cut_axis, self.row, self.depth, self.full = None, None, [], Kind.LINE
        self.outer, self.column = [Axis("outer0", (), False, "lines")], Axis("column", (), False, "lineLength")
        self.axes = [*self.outer, self.column]

    def pattern(self, value: Value) -> tuple[bool, ...]:
        return tuple(axis.is_in(value) for axis in self.own_axes)

    def elements_after(self, at: int, pattern: tuple[bool, ...] | None = None) -> Expr:
        """Of a tensor with that pattern, or of a result."""
        later = range(at + 1, len(self.own_axes))
        return product([self.own_axes[each].length for each in later if pattern is None or pattern[each]])

    def kind(self, value: Value) -> Kind:
        return Kind.LINE if any(self.pattern(value)) else Kind.ONE

    def offset(self, piece: Piece, value: Value, fixed: list[Axis]) -> Expr:
        return self.source(named("outer0") * LINE_LENGTH + named("column"), self.pattern(value))

    def source(self, place: Expr, pattern: tuple[bool, ...]) -> Expr:
        """The element of such a tensor that this element of a result comes from."""
        if all(pattern):
            return place
        offset = lifted(0)
        for at, axis in enumerate(self.own_axes):
            if pattern[at]:
                position = place // self.elements_after(at)
                offset += (position % axis.length if at else position) * self.elements_after(at, pattern)
        return offset


class PackedSteps(Steps):
    _geometry: PackedGeometry

    def __init__(self, code: Function, context: Context, fixed: list[Axis]) -> None:
        super().__init__(code, context, fixed)
        # Inputs that broadcast alike share their offsets for Gather.
        self._tables: dict[tuple[bool, ...], str] = {}

    def prepare(self, code: Function) -> dict[str, tuple[Expr, str]]:
        geometry, scratch = self._geometry, seen_as(Slot(Pool(Kind.LINE), 0).tensor, "float")
        for pattern, name in self._tables.items():
            code.do(tile_calls.starting_offsets()(named(name), 4 * pattern[-1], TILE_COLUMNS))
            self.opening.streams += [("CreateVecIndex", False), ("Muls", False)]
            for at in range(len(pattern) - 1):
                # Where the next axis starts again, the source goes on or goes back by all that lies after this axis.
                if sign := pattern[at] - pattern[at + 1]:
                    period, jump = geometry.elements_after(at), geometry.elements_after(at, pattern) * (4 * sign)
                    code.do(tile_calls.adding_jumps()(named(name), scratch, period, jump, TILE_COLUMNS))
                    self.opening.streams += [(each, False) for each in ("CreateVecIndex", "Muls", "Cast", "Muls")]
                    self.opening.streams += [("Add", True)]
        self.opening.calls = len(self.opening.streams)
        return dict.fromkeys(self._tables.values(), (Kind.LINE.size * 4, "int32_t"))

    def _is_expanded(self, value: Value) -> bool:
        return len(set(self._geometry.pattern(value))) > 1

    def _copy(self, piece: Piece, value: Value, local: Expr, is_load: bool) -> Copy:
        if not self._is_expanded(value):
            return super()._copy(piece, value, local, is_load)
        geometry, name = self._geometry, self._tensor_name(piece, is_load)
        count = self._code.let(f"{name}Count", geometry.source(named("columns") - 1, geometry.pattern(value)) + 1)
        other = named(f"{name}Gm").at(geometry.offset(piece, value, self._fixed))
        self._code.do(tile_calls.copying(is_load, False)(local, other, count))
        return Copy(Kind.LINE, named(f"{name}Bytes"))

    def _widen(self, value: Value, source: Expr, is_kept: bool) -> None:
        if not self._is_expanded(value):
            return super()._widen(value, source, is_kept)
        name, scratch = self._tensor_name(value.detail, is_load=True), self._take(Pool(Kind.LINE))
        table = self._tables.setdefault(self._geometry.pattern(value), f"{name}Offsets")
        widened = tile_calls.widened(self._context.loads, scratch.tensor, source, named(f"{name}Count"))
        self._name(value, self._take(Pool(Kind.LINE)))
        self._call(Kind.LINE, "Gather", self._tensors[value], widened, seen_as(named(table), "uint32_t"), 0)
        self._note(Kind.LINE, "Cast")
        self._free.append(scratch)
        return None
