"""The steps for very short rows. One copy moves many rows as they lie, and Gather makes a long line of each column."""

from collections import Counter

from tilecalc.formula.lowering import tile_calls
from tilecalc.formula.lowering.code import Expr, Function, named
from tilecalc.formula.lowering.geometry import PITCH, Axis, Geometry, Kind
from tilecalc.formula.lowering.graph import Graph, Piece, Value
from tilecalc.formula.lowering.steps import Context, Copy, Pool, Slot, Steps
from tilecalc.formula.lowering.tile_calls import scalar, seen_as, vector


def can_transpose(graph: Graph, geometry: Geometry) -> bool:
    row, column = geometry.row, geometry.column
    if row is None or row.is_reduced or geometry.outer or geometry.depth:
        return False
    if geometry.cut_axis not in (None, *column.members) or any(each.is_pairs for each in graph.values):
        return False
    return all(row.is_in(each) for each in graph.reductions)


class ShortRowSteps(Steps):
    """Its geometry is transposed, so `rows` is the length of a tensor's row."""

    def __init__(self, code: Function, context: Context, fixed: list[Axis]) -> None:
        super().__init__(code, context, fixed)
        self._length = fixed[0].length
        self._parts_done = Counter[str]()
        # Each buffer's name, with how many tiles it holds.
        self._wide: dict[str, int] = {}
        self._offsets: dict[str, tuple[bool, int]] = {}

    def prepare(self, code: Function) -> dict[str, tuple[Expr, str]]:
        for name, (is_load, parts) in self._offsets.items():
            width = self._length * parts
            if is_load:
                code.do(tile_calls.transposing_offsets()(named(name), self._length, width, PITCH))
            else:
                code.do(tile_calls.packing_offsets()(named(name), named("packed"), width, PITCH))
        tile = Kind.TILE.size * 4
        tables = {name: 1 if is_load else parts for name, (is_load, parts) in self._offsets.items()}
        return {name: (tile * parts, "Value") for name, parts in self._wide.items()} | {
            name: (tile * parts, "int32_t") for name, parts in tables.items()
        }

    def _is_tile(self, value: Value) -> bool:
        return self._geometry.kind(value) is Kind.TILE

    def _carrier(self, piece: Piece, value: Value) -> tuple[Piece, int]:
        return (piece._replace(part=0), piece.parts) if self._is_tile(value) else (piece, 1)

    def _packed_count(self, piece: Piece) -> Expr:
        return named("columns") * named("rows") * piece.parts

    def _buffer(self, name: str, parts: int) -> Expr:
        self._wide[name] = max(self._wide.get(name, 1), parts)
        return named(name)

    def _table(self, is_load: bool, parts: int) -> Expr:
        name = f"{'toTile' if is_load else 'fromTile'}{parts if parts > 1 else ''}"
        self._offsets[name] = is_load, parts
        return seen_as(named(name), "uint32_t")

    def _copy(self, piece: Piece, value: Value, local: Expr, is_load: bool) -> Copy:
        if not self._is_tile(value):
            return super()._copy(piece, value, local, is_load)
        name = self._tensor_name(piece, is_load)
        other = named(f"{name}Gm").at(self._geometry.offset(piece, value, self._fixed))
        tensors = (local, other) if is_load else (other, local)
        self._code.do(tile_calls.copying(is_load, False)(*tensors, self._packed_count(piece)))
        return Copy(Kind.LINE, named(f"{name}Bytes") * self._length * piece.parts)

    def _widen(self, value: Value, source: Expr, is_kept: bool) -> None:
        if not self._is_tile(value):
            return super()._widen(value, source, is_kept)
        piece = value.detail
        packed = self._buffer("packed", piece.parts)
        widened = tile_calls.widened(self._context.loads, packed, source, self._packed_count(piece))
        self._name(value, self._take(Pool(Kind.TILE)))
        start_bytes = named("rows") * (4 * piece.part)
        self._call(Kind.TILE, "Gather", self._tensors[value], widened, self._table(True, piece.parts), start_bytes)
        self._note(Kind.TILE, "Cast")
        return None

    def _narrow(self, piece: Piece, value: Value, target: Expr) -> None:
        if not self._is_tile(value):
            return super()._narrow(piece, value, target)
        source, name = self._tensors[value], self._tensor_name(piece, is_load=False)
        self._release(value)
        self._note(Kind.TILE, "Gather")
        self._note(Kind.TILE, "Cast")
        if piece.parts > 1:
            joined = self._buffer(f"{name}Parts", piece.parts)
            self._call(Kind.TILE, "Muls", joined.at(Kind.TILE.count * piece.part), source, scalar(1))
            source = joined
        self._parts_done[name] += 1
        if self._parts_done[name] == piece.parts:
            packed, count = self._buffer("packed", piece.parts), self._packed_count(piece)
            vector(self._code, "Gather", packed, source, self._table(False, piece.parts), 0, count)
            self._code.do(tile_calls.narrowed(self._context.stores, target, packed, packed, count))
        return None

    def _reduce(self, value: Value, kind: Kind) -> None:
        temporaries: list[Slot] = []
        folded = self._folded(value, temporaries)
        self._call(kind, "Muls", self._result(value), folded, scalar(1))
        self._free += temporaries
