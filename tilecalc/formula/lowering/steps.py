"""Values as calls in a row: their loads, their vector calls in buffers that are used again, and their stores."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from tilecalc.formula.lowering import tile_calls
from tilecalc.formula.lowering.code import (
    Comment,
    Expr,
    Function,
    Operand,
    api,
    choose,
    lifted,
    named,
    round_up,
    word,
)
from tilecalc.formula.lowering.geometry import LANES, PITCH, Axis, Geometry, Kind
from tilecalc.formula.lowering.graph import Piece, Store, Value, needed_for
from tilecalc.formula.lowering.names import Names, type_name
from tilecalc.formula.lowering.tile_calls import Conversions, scalar, seen_as, vector

HOLDS = named("t.holds")
_UNARY = {"abs": "Abs", "exp": "Exp", "log": "Ln", "sqrt": "Sqrt"}
_ROUNDINGS = {"round": "RINT", "floor": "FLOOR"}
_MODES = {"<": "LT", "<=": "LE", ">": "GT", ">=": "GE", "==": "EQ", "!=": "NE"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Context(NamedTuple):
    """What all the tilings of one formula share."""

    geometry: Geometry
    names: Names
    loads: Conversions
    stores: Conversions
    # Some dtype row computes in int32.
    has_integers: bool


class Pool(NamedTuple):
    kind: Kind
    is_pairs: bool = False

    @property
    def name(self) -> str:
        return f"wide{self.kind.value.capitalize()}" if self.is_pairs else self.kind.value

    @property
    def size(self) -> Expr:
        return self.kind.size * (1 + self.is_pairs)


class Slot(NamedTuple):
    pool: Pool
    number: int

    @property
    def tensor(self) -> Expr:
        return named(f"{self.pool.name}{self.number}")


class Copy(NamedTuple):
    kind: Kind
    # For each element of that kind.
    bytes: Expr
    is_held: bool = False


@dataclass
class Work:
    """What one block of calls does, roughly. The host chooses a tiling by it."""

    # The names of the calls on whole tiles, with whether each has two sources.
    streams: list[tuple[str, bool]] = field(default_factory=list)
    calls: int = 0
    # Those that are one call for each row or for each strip.
    loops: int = 0
    row_reductions: int = 0
    loads: list[Copy] = field(default_factory=list)
    stores: list[Copy] = field(default_factory=list)
    # How many of the streams come before the loads' buffer is freed, and before the first result is written.
    freed_after: int = 0
    written_after: int = 0


class Steps:
    """Writes the blocks of one tiling. `fixed` are the axes that a tile has whole."""

    def __init__(self, code: Function, context: Context, fixed: list[Axis]) -> None:
        self._code, self._context, self._geometry, self._fixed = code, context, context.geometry, fixed
        self.slots: list[Slot] = []
        # The other buffers that the calls need, by name.
        self.extras: set[str] = set()
        # The bytes of each tensor that goes through a queue.
        self.queued: dict[str, list[Expr]] = {"in": [], "out": []}
        # The numbers that the host computes.
        self.numbers: dict[Value, None] = {}
        # What `prepare` does, as far as the host's choice counts it.
        self.opening = Work()
        # Where each value is, and which buffer it owns. Between blocks, only those that are kept.
        self._tensors: dict[Value, Expr] = {}
        self._owned: dict[Value, Slot] = {}
        self._free: list[Slot] = []
        self._uses = Counter[Value]()
        self._work = Work()
        self._statement = ""

    def start_total(self, reduction: Value) -> None:
        slot = self._take(self._pool(reduction))
        self._name(reduction, slot)
        vector(
            self._code,
            "Duplicate",
            self._tensors[reduction],
            scalar(tile_calls.NEUTRAL[reduction.detail]),
            slot.pool.size,
        )

    def tensor(self, value: Value) -> Expr:
        return self._tensors[value]

    def block(
        self,
        prefix: str,
        keep: Sequence[Value] = (),
        stores: Sequence[Store] = (),
        totals: Sequence[Value] = (),
        held: Mapping[Value, bool] | None = None,
    ) -> Work:
        """`totals` gain this step's share. `held` has the loads that may stay, and whether a pass has made each."""
        self._work, self._statement, kept = Work(), "", {*self._tensors, *keep}
        roots = [*(store.value for store in stores), *(total.args[0] for total in totals)]
        values = needed_for([*keep, *roots], self._tensors)
        self._uses = Counter([*roots, *kept, *(arg for value in values for arg in value.args)])
        incoming, outgoing = (named(prefix + name.capitalize() if prefix else name) for name in ("in", "out"))
        sources = self._load([value for value in values if value.op == "load"], incoming, held or {})
        in_queue, targets, pieces = set(sources), list[Expr](), [(store.piece, store.value) for store in stores]
        for value in [*(each for each in dict.fromkeys(roots) if each not in values), *values]:
            if value in sources:
                self._widen(value, sources.pop(value), is_kept=value in keep)
            elif value not in self._tensors:
                self._compute(value)
            for at in (at for at, store in enumerate(stores) if store.value is value):
                if not targets:
                    targets, self._work.written_after = self._through("out", outgoing, pieces, {}), self._streamed
                self._narrow(*pieces[at], targets[at])
            for total in (each for each in totals if each.args[0] is value):
                self._add_to(total)
            # The sooner it is free, the sooner the next load can start.
            if in_queue and not sources and in_queue.difference(keep).isdisjoint(self._tensors):
                self._code.do(_queued("in", "FreeTensor", incoming))
                in_queue, self._work.freed_after = set(), self._streamed
        if stores:
            self._hand_over("out", outgoing)
            for piece, (value, target) in self._carried(pieces, targets).items():
                self._work.stores.append(self._copy(piece, value, target, is_load=False))
            self._code.do(_queued("out", "FreeTensor", outgoing))
        return self._work

    def prepare(self, code: Function) -> dict[str, tuple[Expr, str]]:
        """Writes what must come before all blocks. Gives the buffers for that, with their bytes and C++ types."""
        if "offsets" not in self.extras:
            return {}
        full = self._geometry.full
        scratch = seen_as(Slot(Pool(full, is_pairs=True), 0).tensor, "int32_t")
        code.do(tile_calls.pair_offsets()(named("offsets"), scratch, full.size))
        return {"offsets": (full.size * 8, "int32_t")}

    @property
    def _streamed(self) -> int:
        return len(self._work.streams)

    def _carrier(self, piece: Piece, value: Value) -> tuple[Piece, int]:
        """The piece whose copy moves this one, and how many it moves."""
        return piece, 1

    def _carried(self, pieces: list[tuple[Piece, Value]], tensors: list[Expr]) -> dict[Piece, tuple[Value, Expr]]:
        return {self._carrier(*each)[0]: (each[1], tensor) for each, tensor in zip(pieces, tensors, strict=True)}

    def _pool(self, value: Value) -> Pool:
        return Pool(self._geometry.kind(value), value.is_pairs)

    def _count(self, value: Value) -> Expr:
        return self._geometry.kind(value).count * (1 + value.is_pairs)

    def _take(self, pool: Pool) -> Slot:
        if slot := next((each for each in reversed(self._free) if each.pool == pool), None):
            self._free.remove(slot)
            return slot
        self.slots.append(Slot(pool, sum(each.pool == pool for each in self.slots)))
        return self.slots[-1]

    def _release(self, *values: Value) -> None:
        for value in (each for each in values if not each.is_scalar):
            self._uses[value] -= 1
            if not self._uses[value]:
                self._free.append(self._owned.pop(value))
                del self._tensors[value]

    def _name(self, value: Value, slot: Slot, tensor: Expr | None = None) -> None:
        self._owned[value] = slot
        if value.name or tensor is not None:
            self._tensors[value] = self._code.let(
                self._context.names.of(value), tensor if tensor is not None else slot.tensor, "const auto"
            )
        else:
            self._tensors[value] = slot.tensor

    def _result(self, value: Value, in_place: bool = True) -> Expr:
        """A buffer for it. That may be one of an argument that nothing else needs."""
        if in_place:
            self._release(*value.args)
        self._name(value, self._take(self._pool(value)))
        if not in_place:
            self._release(*value.args)
        return self._tensors[value]

    def _extra(self, name: str) -> Expr:
        self.extras.add(name)
        return named(name)

    def _tensor_name(self, piece: Piece, is_load: bool) -> str:
        names = self._context.names
        return (names.inputs if is_load else names.results)[piece.port.name]

    def _through(
        self, queue: str, whole: Expr, pieces: list[tuple[Piece, Value]], held: Mapping[Value, bool]
    ) -> list[Expr]:
        """One tensor of the queue has room for all the pieces, so their number does not use up event ids."""
        if not pieces:
            return []
        self._code.let(whole.detail, _queued(queue, "AllocTensor<uint8_t>"), "auto")
        start, tensors = lifted(0), dict[Piece, Expr]()
        for given, value in pieces:
            piece, count = self._carrier(given, value)
            if piece in tensors:
                continue
            name, size = self._tensor_name(piece, queue == "in"), self._pool(value).size * count
            tensor = seen_as(whole.at(start), type_name(name))
            if value in held:
                tensor = choose(HOLDS, named(held_name(name, piece)).at(named("piece") * size), tensor)
            part = piece.part if piece.parts > count and not piece.is_pairs else ""
            tensors[piece] = self._code.let(f"{name}{queue.capitalize()}{part}", tensor, "const auto")
            start += size * named(f"{name}Bytes")
        self.queued[queue].append(start)
        return [tensors[self._carrier(*each)[0]] for each in pieces]

    def _hand_over(self, queue: str, whole: Expr) -> None:
        self._code.do(_queued(queue, "EnQue", whole))
        self._code.set(whole, _queued(queue, "DeQue<uint8_t>"))

    def _load(self, loads: list[Value], whole: Expr, held: Mapping[Value, bool]) -> dict[Value, Expr]:
        pieces = [(value.detail, value) for value in loads]
        tensors = self._through("in", whole, pieces, held)
        for is_held, some in groupby(self._carried(pieces, tensors).items(), lambda each: held.get(each[1][0], False)):
            with self._code.when(HOLDS.equals(0) if is_held else None):
                for piece, (value, tensor) in some:
                    self._work.loads.append(self._copy(piece, value, tensor, is_load=True)._replace(is_held=is_held))
        if loads:
            self._hand_over("in", whole)
        return dict(zip(loads, tensors, strict=True))

    def _copy(self, piece: Piece, value: Value, local: Expr, is_load: bool) -> Copy:
        geometry, name, times = self._geometry, self._tensor_name(piece, is_load), 1 + piece.is_pairs
        other, kind = named(f"{name}Gm").at(geometry.offset(piece, value, self._fixed)), geometry.kind(value)
        lengths = [self._count(value)]
        if kind is Kind.TILE and geometry.row:
            lengths = [
                named("rows"),
                named("columns") * times,
                geometry.stride(piece, value, geometry.row),
                PITCH * times,
            ]
        tensors = (local, other) if is_load else (other, local)
        self._code.do(tile_calls.copying(is_load, kind is Kind.TILE)(*tensors, *lengths))
        return Copy(kind, named(f"{name}Bytes") * times)

    def _note(self, kind: Kind, name: str, has_two_sources: bool = False, is_loop: bool = False) -> None:
        is_full = kind is self._geometry.full
        self._work.streams += [(name, has_two_sources)] * is_full
        self._work.loops += is_loop and kind is Kind.TILE
        self._work.calls += 1

    def _call(self, kind: Kind, name: str, dst: Expr, *args: Operand, has_two_sources: bool = False) -> None:
        vector(self._code, name, dst, *args, kind.count)
        self._note(kind, name, has_two_sources)

    def _widen(self, value: Value, source: Expr, is_kept: bool) -> None:
        slot, count = self._take(self._pool(value)), self._count(value)
        widened = tile_calls.widened(self._context.loads, slot.tensor, source, count)
        if is_kept:
            # It may still be in the queue's tensor, which the next step fills.
            self._name(value, slot)
            vector(self._code, "Muls", self._tensors[value], widened, scalar(1), count)
        else:
            self._name(value, slot, widened)
        self._note(slot.pool.kind, "Cast")

    def _narrow(self, piece: Piece, value: Value, target: Expr) -> None:
        source = self._tensors[value]
        self._release(value)
        self._free.append(scratch := self._take(self._pool(value)))
        self._code.do(tile_calls.narrowed(self._context.stores, target, source, scratch.tensor, self._count(value)))
        self._note(scratch.pool.kind, "Cast")

    def _scalar(self, value: Value) -> Expr:
        if value.op == "number":
            return scalar(value.detail)
        self.numbers[value] = None
        return named(f"t.{self._context.names.of(value)}")

    def _filled(self, value: Value, kind: Kind, temporaries: list[Slot]) -> Expr:
        """With all the elements of that kind."""
        if not value.is_scalar and self._geometry.kind(value) is kind:
            return self._tensors[value]
        temporaries.append(slot := self._take(Pool(kind)))
        if value.is_scalar:
            self._call(kind, "Duplicate", slot.tensor, self._scalar(value))
        else:
            operand = self._tensors[value], self._geometry.kind(value)
            self._broadcast("max", kind, slot.tensor, operand, operand)
        return slot.tensor

    def _broadcast(self, op: str, kind: Kind, dst: Expr, *operands: tuple[Expr, Kind]) -> None:
        # A result that is no whole tile is one line, whatever it stands for.
        kinds = [each if kind is Kind.TILE or each is Kind.ONE else Kind.LINE for _, each in operands]
        spread = [self._extra("spread")] if {Kind.ROW, Kind.ONE}.intersection(kinds) else []
        shape = (named("rows"), named("columns"), PITCH) if kind is Kind.TILE else (1, kind.count, kind.size)
        self._code.do(tile_calls.broadcasting(op, *kinds)(dst, *(each for each, _ in operands), *spread, *shape))
        self._note(kind, op.capitalize(), has_two_sources=True, is_loop=True)

    def _compute(self, value: Value) -> None:
        if value.statement != self._statement:
            self._statement = value.statement
            self._code.add(Comment(value.statement))
        special: dict[str, Callable[[Value, Kind], None]] = {
            **dict.fromkeys(("add", "sub", "mul", "div", "max", "min"), self._binary),
            "select": self._select,
            "reduce": self._reduce,
            "pick": self._pick,
            "pair": self._pair,
        }
        special.get(value.op, self._unary)(value, self._geometry.kind(value))

    def _unary(self, value: Value, kind: Kind) -> None:
        source = self._tensors[value.args[0]]
        if value.op == "abs" and self._context.has_integers:
            dst = self._result(value, in_place=False)
            self._call(kind, "Muls", dst, source, scalar(-1))
            self._call(kind, "Max", dst, dst, source, has_two_sources=True)
        elif value.op in _UNARY:
            self._call(kind, _UNARY[value.op], self._result(value), source)
        elif value.op in _ROUNDINGS:
            self._call(kind, "Cast", self._result(value), source, word(f"RoundMode::CAST_{_ROUNDINGS[value.op]}"))
        else:
            self._call(
                kind, value.op.capitalize(), self._result(value, in_place=False), source, self._extra("temporary")
            )

    def _binary(self, value: Value, kind: Kind) -> None:
        first, second = value.args
        if (
            value.op not in ("sub", "div")
            and (first.is_scalar or self._geometry.kind(first) is not kind)
            and not second.is_scalar
        ):
            first, second = second, first
        if second.is_scalar and value.op not in ("sub", "div"):
            source = self._tensors[first]
            self._call(kind, f"{value.op.capitalize()}s", self._result(value), source, self._scalar(second))
            return
        temporaries: list[Slot] = []
        operands = [
            (self._filled(each, kind, temporaries), kind)
            if each.is_scalar
            else (self._tensors[each], self._geometry.kind(each))
            for each in (first, second)
        ]
        self._free += temporaries
        dst = self._result(value)
        if all(each is kind for _, each in operands):
            self._call(
                kind, value.op.capitalize(), dst, *(each for each, _ in operands), has_two_sources=first is not second
            )
        else:
            self._broadcast(value.op, kind, dst, *operands)

    def _select(self, value: Value, kind: Kind) -> None:
        left, right, chosen, other = value.args
        sign, temporaries = value.detail, list[Slot]()
        if left.is_scalar:
            left, right, sign = right, left, _MIRRORED.get(sign, sign)
        compared = self._filled(left, kind, temporaries)
        bound = self._scalar(right) if right.is_scalar else self._filled(right, kind, temporaries)
        name, bits = "CompareScalar" if right.is_scalar else "Compare", self._extra("bits")
        vector(self._code, name, bits, compared, bound, word(f"CMPMODE::{_MODES[sign]}"), round_up(kind.count, LANES))
        self._note(kind, name, not right.is_scalar)
        self._free, temporaries = self._free + temporaries, []
        first = self._filled(chosen, kind, temporaries)
        second = self._scalar(other) if other.is_scalar else self._filled(other, kind, temporaries)
        self._free += temporaries
        mode = word(f"SELMODE::VSEL_TENSOR_{'SCALAR' if other.is_scalar else 'TENSOR'}_MODE")
        self._call(kind, "Select", self._result(value), bits, first, second, mode, has_two_sources=True)

    def _reduce(self, value: Value, kind: Kind) -> None:
        [terms] = value.args
        source = self._tensors[terms]
        self._reduce_rows(value, self._result(value), source)

    def _reduce_rows(self, reduction: Value, dst: Expr, source: Expr) -> None:
        kind = self._geometry.kind(reduction.args[0])
        rows = named("rows") if kind is Kind.TILE else 1
        function = tile_calls.reducing_rows(reduction.detail)
        self._code.do(function(dst, source, self._extra("blocks"), rows, named("columns"), PITCH))
        self._note(kind, f"BlockReduce{tile_calls.REDUCTIONS[reduction.detail]}")
        self._work.calls += 3
        self._work.row_reductions += 1

    def _add_to(self, total: Value) -> None:
        geometry, [terms], kind = self._geometry, total.args, self._geometry.kind(total)
        temporaries: list[Slot] = []
        share = self._tensors[terms]
        if geometry.column.is_reduced:
            temporaries.append(self._take(Pool(kind)))
            self._reduce_rows(total, temporaries[0].tensor, share)
            share = temporaries[0].tensor
        elif geometry.row:
            share = self._folded(total, temporaries)
        self._call(
            kind, total.detail.capitalize(), self._tensors[total], self._tensors[total], share, has_two_sources=True
        )
        self._free += temporaries
        self._release(terms)

    def _folded(self, reduction: Value, temporaries: list[Slot]) -> Expr:
        """A tile whose first row has the result for each column."""
        [terms] = reduction.args
        tile = self._filled(terms, Kind.TILE, temporaries)
        # The fold overwrites it, and a load may lie in a buffer that a later pass reads.
        if not temporaries and (self._uses[terms] > 1 or terms.op == "load"):
            temporaries.append(self._take(Pool(Kind.TILE)))
            self._call(Kind.TILE, "Muls", temporaries[0].tensor, tile, scalar(1))
            tile = temporaries[0].tensor
        self._code.do(tile_calls.folding(reduction.detail)(tile, named("rows"), PITCH))
        self._note(Kind.TILE, reduction.detail.capitalize(), has_two_sources=True)
        self._work.calls += 4
        return tile

    def _pick(self, value: Value, kind: Kind) -> None:
        pairs = self._tensors[value.args[0]]
        self._code.do(tile_calls.picking()(self._result(value), pairs, value.detail, kind.count))
        self._note(kind, "GatherMask")

    def _pair(self, value: Value, kind: Kind) -> None:
        full, temporaries = self._geometry.full, list[Slot]()
        both = self._take(Pool(full, is_pairs=True))
        for at, part in enumerate(value.args):
            self._call(kind, "Muls", both.tensor.at(full.size * at), self._filled(part, kind, temporaries), scalar(1))
        offsets = seen_as(self._extra("offsets"), "uint32_t")
        vector(self._code, "Gather", self._result(value), both.tensor, offsets, 0, self._count(value))
        self._free += [both, *temporaries]
        for _ in value.args:
            self._note(kind, "Gather")


def held_name(tensor: str, piece: Piece) -> str:
    return f"{tensor}Held{piece.part if piece.parts > 1 and not piece.is_pairs else ''}"


def _queued(queue: str, call: str, *args: Expr) -> Expr:
    return api(call.partition("<")[0], named(f"{queue}Queue"), *args, spelling=f"{{0}}.{call}({'{1}' * len(args)})")
