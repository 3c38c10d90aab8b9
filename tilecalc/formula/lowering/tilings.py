"""The kernel's loops, for each way to tile a formula.

A *line* is one position on the outer axes, with one tile of the axis that the steps do not go along. A group of `parts`
cores takes some lines, and each of those cores takes a `share` of the *inner* axis, step by step.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from tilecalc.formula.lowering import tile_calls
from tilecalc.formula.lowering.code import (
    Comment,
    Expr,
    Function,
    Let,
    api,
    ceil_div,
    choose,
    larger,
    lifted,
    named,
    round_up,
    smaller,
)
from tilecalc.formula.lowering.geometry import SIZES, TILE_COLUMNS, TILE_ROWS, Axis, Geometry, Kind, product
from tilecalc.formula.lowering.graph import Graph, Value, needed_for
from tilecalc.formula.lowering.names import type_name
from tilecalc.formula.lowering.packed import PackedGeometry, PackedSteps, can_pack
from tilecalc.formula.lowering.short_rows import ShortRowSteps, can_transpose
from tilecalc.formula.lowering.steps import HOLDS, Context, Steps, Work, held_name
from tilecalc.rules.buffers import too_many_buffers
from tilecalc.spec.chips import BLOCK_BYTES

LINES, LINES_PER_CORE, PARTS, SHARE = map(named, ("t.lines", "t.linesPerCore", "t.parts", "t.share"))
QUEUE_BUFFERS = 2
# Where two buffers leave too little room for whole rows, a queue may have one.
IN_BUFFERS, OUT_BUFFERS = named("t.inBuffers"), named("t.outBuffers")
# Erf and Tanh need this much.
_LEAST_TEMPORARY_BYTES = 1024
_SUMMARIES = {
    "elementwise": "Each step loads a tile, computes it and stores it.",
    "rows": "Each step has whole rows, so they are loaded once and stored once.",
    "short": "For very short rows. Gather transposes a tile: here, its columns are the tensors' rows.",
    "packed": "For short axes. A tile is a piece of the flat result, and Gather expands the smaller inputs.",
    "passes": "One pass over the tiles for each reduction that needs the one before it.",
}


@dataclass(frozen=True)
class Buffer:
    name: str
    bytes: Expr
    # The elements' type in C++, or a queue's position.
    type: str
    # Of a queue.
    count: Expr | None = None

    @property
    def is_queue(self) -> bool:
        return self.count is not None


class Tiling(NamedTuple):
    """One of them, with the calls of its steps. The host gives it its numbers."""

    name: str
    summary: str
    geometry: Geometry
    # The sizes of the buffers, which come before those.
    sizes: list[Let]
    buffers: list[Buffer]
    code: Function
    inner: Axis
    # The other axis of a tile, if a line has only a piece of it.
    across: Axis | None
    # Or if a tile has it whole.
    fixed: list[Axis]
    steps: list[Work]
    lines: list[Work]
    opening: Work
    # The totals that cores may have to combine, and the room in the workspace for each core.
    totals: int
    total_size: Expr
    can_hold: bool
    numbers: list[Value]

    @property
    def buffer_count(self) -> int:
        return sum(QUEUE_BUFFERS if each.is_queue else 1 for each in self.buffers)


def tile_of(axis: Axis) -> Expr:
    return TILE_ROWS if axis.name == "row" else TILE_COLUMNS


def tilings_of(graph: Graph, context: Context) -> list[Tiling]:
    geometry = context.geometry
    row, column, short = geometry.row, geometry.column, []
    if can_transpose(graph, geometry) and not context.has_integers:
        other = geometry.transposed()
        short = [_Loops("short", graph, context._replace(geometry=other), other.column, None).in_one_pass()]
    if not geometry.reduces:
        plain = _Loops("elementwise", graph, context, row or column, column if row else None).in_one_pass()
        return [plain, *(short or _packed(graph, context))]
    if not column.is_reduced:
        # With no row axis, the loops over the depth are all there is to a pass.
        return [_Loops("passes", graph, context, row or geometry.depth[-1], column).in_passes()]
    whole = [_Loops("rows", graph, context, row, None).in_one_pass()] if row and not geometry.depth else []
    return [*whole, _Loops("passes", graph, context, column, row).in_passes(), *short]


def _packed(graph: Graph, context: Context) -> list[Tiling]:
    if not can_pack(graph, context.geometry):
        return []
    geometry = PackedGeometry(context.geometry)
    tiling = _Loops("packed", graph, context._replace(geometry=geometry), geometry.column, None).in_one_pass()
    return [] if too_many_buffers(tiling.buffer_count) else [tiling]


class _Loops:
    def __init__(self, name: str, graph: Graph, context: Context, inner: Axis, across: Axis | None) -> None:
        self._graph, self._context, self._inner, self._across = graph, context, inner, across
        self._geometry = geometry = context.geometry
        self._name, self._code = name, Function(f"Run{name.capitalize()}")
        self._fixed = [geometry.row if name == "short" and geometry.row else geometry.column] * (
            name in ("rows", "short")
        )
        self._depth = [axis for axis in geometry.depth if axis != inner]
        self._steps = {"short": ShortRowSteps, "packed": PackedSteps}.get(name, Steps)(self._code, context, self._fixed)
        self._step_work: list[Work] = []
        self._line_work: list[Work] = []
        self._held: dict[Value, bool] = {}
        self._totals: list[Value] = []

    def _is_of_step(self, value: Value) -> bool:
        geometry = self._geometry
        axes = geometry.own_axes if isinstance(geometry, PackedGeometry) else (self._inner, *self._depth)
        return any(axis.is_in(value) for axis in axes)

    def _keep(self, values: list[Value]) -> None:
        """Computes them once for a line, and keeps those that anything else needs."""
        needed = {arg for value in self._graph.values if value not in values for arg in value.args}
        needed |= {store.value for store in self._graph.stores}
        self._line_work.append(self._steps.block("line", keep=[value for value in values if value in needed]))

    def in_one_pass(self) -> Tiling:
        with self._each_line():
            self._keep([value for value in self._graph.values if not self._is_of_step(value)])
            with self._each_step():
                self._step_work.append(self._steps.block("", stores=self._graph.stores))
        return self._tiling()

    def in_passes(self) -> Tiling:
        graph, code, steps = self._graph, self._code, self._steps
        of_line = [value for value in graph.values if not self._is_of_step(value)]
        stores = [store for store in graph.stores if self._is_of_step(store.value)]
        # All are stored in the last pass, so a result may have the memory of an input.
        count = max(
            [total.level for total in graph.reductions] + [store.value.level + 1 for store in stores], default=0
        )
        passes = [
            ([total for total in graph.reductions if total.level == at + 1], stores * (at + 1 == count))
            for at in range(count)
        ]
        loads = [
            {
                each
                for each in needed_for([*(a.args[0] for a in totals), *(a.value for a in own)], of_line)
                if each.op == "load"
            }
            for totals, own in passes
        ]
        repeated = [each for each in graph.values if sum(each in some for some in loads) > 1 and self._is_whole(each)]
        self._held = dict.fromkeys(repeated, False)
        with self._each_line():
            self._keep([value for value in of_line if not value.level])
            for at, (totals, own) in enumerate(passes):
                code.add(Comment(f"Pass {at + 1} of {count}."))
                for total in totals:
                    steps.start_total(total)
                with self._each_step() as piece:
                    if loads[at].intersection(repeated):
                        code.let("piece", piece)
                    self._step_work.append(steps.block("", stores=own, totals=totals, held=self._held))
                self._held |= dict.fromkeys(loads[at].intersection(repeated), True)
                self._combine(totals)
                self._keep([value for value in of_line if value.level == at + 1 and value.op != "reduce"])
            if last := [store for store in graph.stores if store not in stores]:
                with code.when(named("start").equals(0)):
                    self._line_work.append(steps.block("line", stores=last))
            if repeated:
                with code.when(HOLDS):
                    code.add(Comment("The next line's loads overwrite what is held."))
                    code.do(tile_calls.barrier("ALL"))
        return self._tiling()

    def _is_whole(self, value: Value) -> bool:
        """A smaller input is read by many lines, so it stays in the L2 cache."""
        return all(axis.is_in(value) for axis in self._geometry.axes)

    @property
    def _total_size(self) -> Expr:
        return reduce(
            larger, {self._geometry.kind(each): self._geometry.kind(each).size for each in self._totals}.values()
        )

    def _combine(self, totals: list[Value]) -> None:
        if not totals:
            return
        with self._code.when(PARTS > 1):
            for total in totals:
                shared = named("sharedGm").at(api("GetBlockNum") * len(self._totals) * named("totalSize"))
                size = self._geometry.kind(total).size
                self._code.do(
                    tile_calls.combining(total.detail)(
                        self._steps.tensor(total), named("partials"), shared, PARTS, size
                    )
                )
                self._totals.append(total)

    @contextmanager
    def _each_line(self) -> Iterator[None]:
        code, across, outer = self._code, self._across, self._geometry.outer
        core = api("GetBlockIdx")
        start = code.let("start", core % PARTS * SHARE)
        code.let("stop", smaller(start + SHARE, self._inner.length))
        for axis in self._fixed:
            code.let(axis.field, axis.length)
        if not (across or outer):
            yield
            return
        tiles = code.let("tileCount", ceil_div(across.length, tile_of(across))) if across else lifted(1)
        first = code.let("firstLine", core // PARTS * LINES_PER_CORE)
        last = smaller(first + LINES_PER_CORE, LINES)
        with code.each("line", first, last, is_long=True, period=tiles if across else None) as line:
            for at, axis in enumerate(outer):
                position = line // tiles // product([each.length for each in outer[at + 1 :]])
                code.let(axis.name, position % axis.length if at else position)
            if across:
                position = code.let(across.name, (line % tiles if outer else line) * tile_of(across))
                code.let(across.field, smaller(tile_of(across), across.length - position))
            yield

    @contextmanager
    def _each_step(self) -> Iterator[Expr]:
        """Gives the step's number within the pass."""
        code, inner, piece = self._code, self._inner, lifted(0)
        with ExitStack() as loops:
            for axis in self._depth:
                piece = piece * axis.length + loops.enter_context(code.each(axis.name, 0, axis.length, is_long=True))
            start, stop = named("start"), named("stop")
            position = loops.enter_context(code.each(inner.name, start, stop, self._inner_tile, is_long=True))
            if inner not in self._geometry.depth:
                code.let(inner.field, smaller(self._inner_tile, stop - position))
            yield piece * ceil_div(SHARE, self._inner_tile) + (position - start) // self._inner_tile

    @property
    def _inner_tile(self) -> Expr:
        return lifted(1) if self._inner in self._geometry.depth else tile_of(self._inner)

    def _tiling(self) -> Tiling:
        steps, opening = self._steps, Function("")
        prepared = [Buffer(name, *each) for name, each in steps.prepare(opening).items()]
        self._code.body[:0] = opening.body
        kinds = [*SIZES] if self._geometry.row else [Kind.LINE]
        sizes = [Let("const int64_t", kind.size.detail, SIZES[kind]) for kind in kinds]
        sizes += [Let("const int64_t", "totalSize", self._total_size)] if self._totals else []
        return Tiling(
            self._name,
            _SUMMARIES[self._name],
            self._geometry,
            sizes,
            [*self._buffers(), *prepared],
            self._code,
            self._inner,
            self._across,
            self._fixed,
            self._step_work,
            self._line_work,
            steps.opening,
            len(self._totals),
            named("totalSize") if self._totals else lifted(0),
            bool(self._held),
            list(steps.numbers),
        )

    def _buffers(self) -> Iterator[Buffer]:
        steps, geometry = self._steps, self._geometry
        for queue, position, chosen in (("in", "VECIN", IN_BUFFERS), ("out", "VECOUT", OUT_BUFFERS)):
            sizes = {repr(each): each for each in steps.queued[queue]}.values()
            yield Buffer(
                f"{queue}Queue",
                reduce(larger, sizes),
                position,
                chosen if self._name == "rows" else lifted(QUEUE_BUFFERS),
            )
        yield from (Buffer(slot.tensor.detail, slot.pool.size * 4, "Value") for slot in steps.slots)
        rows, full = TILE_ROWS if geometry.row else lifted(1), geometry.full.size
        extras = {
            "spread": (round_up(rows, tile_calls.BLOCK) * BLOCK_BYTES, "Value"),
            "blocks": (full // tile_calls.BLOCK * 4, "Value"),
            "bits": (round_up(full // 8, BLOCK_BYTES), "uint8_t"),
            "temporary": (larger(full * 4, _LEAST_TEMPORARY_BYTES), "uint8_t"),
        }
        yield from (Buffer(name, *extra) for name, extra in extras.items() if name in steps.extras)
        if self._totals:
            yield Buffer("partials", choose(PARTS > 1, PARTS * named("totalSize") * 4, BLOCK_BYTES), "Value")
        pieces = product([axis.length for axis in self._depth]) * ceil_div(SHARE, self._inner_tile)
        for value in self._held:
            name = self._context.names.inputs[value.detail.port.name]
            size = pieces * full * (1 + value.is_pairs) * named(f"{name}Bytes")
            yield Buffer(held_name(name, value.detail), choose(HOLDS, size, BLOCK_BYTES), type_name(name))
