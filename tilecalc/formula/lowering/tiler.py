"""The host's search for the numbers of a tiling. It tries tiles and cores, and keeps the lowest estimate."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache, reduce
from math import inf

from tilecalc.formula.lowering.code import (
    Expr,
    Function,
    Operand,
    apply,
    ceil_div,
    choose,
    larger,
    lifted,
    named,
    round_up,
    smaller,
)
from tilecalc.formula.lowering.geometry import LANES, PITCH, TILE_COLUMNS, TILE_ROWS, Axis, Geometry, Kind, product
from tilecalc.formula.lowering.packed import LINE_LENGTH, SLICE, PackedGeometry
from tilecalc.formula.lowering.steps import HOLDS, Copy, Work
from tilecalc.formula.lowering.tile_calls import LONGEST_CALL
from tilecalc.formula.lowering.tilings import (
    IN_BUFFERS,
    LINES,
    LINES_PER_CORE,
    OUT_BUFFERS,
    PARTS,
    QUEUE_BUFFERS,
    SHARE,
    Tiling,
    tile_of,
)
from tilecalc.rules.copies import DATA_COPY_PAD
from tilecalc.rules.target import DEFAULT_TARGET
from tilecalc.rules.vector import MAX_REPEATS
from tilecalc.spec.chips import BLOCK_BYTES, CHIPS, DEFAULT_SOC
from tilecalc.timing.chip import ChipTiming, VectorRate, timing_of

# The host is given these. It sets `key` to 0 if nothing fits.
CORES, UB_BYTES, KEY, BEST_TIME = map(named, ("cores", "ubBytes", "key", "bestTime"))
NO_TIME = inf
# No UB holds more.
_LONGEST_ROW = 2**16
# A tile of so many 16-bit elements is 512 B, at which copies are quickest.
_ALIGNED = 256
# A row is held for later passes only if that leaves room for tiles of this size.
_LEAST_HELD_TILE, _MOST_HELD = 1024, 2**20
# Splitting a shorter row over cores never pays.
_LONG_ROW = 2048
# Transposing a longer one never does.
_SHORT_ROW = 32
# A queue has one buffer only if that is quicker by this factor.
_SINGLE_BUFFER_GAIN = 1.05
_MOST_CORES = 256
_SHORTER_TILES = 3
_QUEUE_CALLS = 4


@cache
def vector_rate(name: str) -> tuple[VectorRate, bool]:
    """And whether it is a high-level call."""
    chip = timing_of(CHIPS[DEFAULT_SOC])
    assert chip is not None
    if name not in ("Tanh", "Erf"):
        return chip.vector.get(name, VectorRate()), False
    passes = next(family.calls[name]["passes"] for family in DEFAULT_TARGET.call_families if name in family.calls)
    return VectorRate(passes, passes * chip.high_level_cycles, passes * chip.high_level_cycles), True


def tiling_fields(geometry: Geometry, tilings: list[Tiling]) -> list[str]:
    rows = [TILE_ROWS] * bool(geometry.row)
    holds = [HOLDS] * any(each.can_hold for each in tilings)
    buffers = [IN_BUFFERS, OUT_BUFFERS] * any(each.name == "rows" for each in tilings)
    slices = [LINE_LENGTH, SLICE] * any(each.name == "packed" for each in tilings)
    fields = (*rows, TILE_COLUMNS, PITCH, LINES, LINES_PER_CORE, PARTS, SHARE, *buffers, *holds, *slices)
    return [each.detail[2:] for each in fields]


def block_dim() -> Expr:
    return ceil_div(LINES, LINES_PER_CORE) * PARTS


def _best(field: Expr) -> Expr:
    return named(f"best{field.detail[1:]}")


def tiler_of(tilings: dict[int, Tiling], fields: list[Expr], element_bytes: list[Expr]) -> Function:
    """For a case that has elements. `element_bytes` are those of all the tensors."""
    code = Function("Choose")
    code.set(CORES, smaller(CORES, _MOST_CORES))
    code.set(named("block"), BLOCK_BYTES // reduce(smaller, element_bytes, lifted(4)))
    for key, tiling in tilings.items():
        with code.when(_is_worth_trying(tiling, is_first=key == min(tilings))):
            search = _Search(tiling, key, fields).function()
            for _ in _each_slice(code, tiling.geometry, fields):
                code.do(search())
    for field in fields:
        code.set(field, _best(field))
    return code


def _each_slice(code: Function, geometry: Geometry, fields: list[Expr]) -> Iterator[None]:
    """Once, for a tiling that has no slices."""
    if not isinstance(geometry, PackedGeometry):
        yield
        return
    if any(field.detail == TILE_ROWS.detail for field in fields):
        code.set(TILE_ROWS, 1)
    for at, axis in enumerate(geometry.own_axes[:-1]):
        code.set(SLICE, geometry.elements_after(at))
        with code.when(SLICE <= LONGEST_CALL):
            code.set(LINE_LENGTH, axis.length * SLICE)
            code.set(LINES, product([each.length for each in geometry.own_axes[:at]]))
            yield


def _is_worth_trying(tiling: Tiling, is_first: bool) -> Expr | None:
    row, column = tiling.geometry.row, tiling.geometry.column
    if tiling.name == "short" and row:
        return row.length <= _SHORT_ROW
    if tiling.name == "rows":
        return column.length <= _LONGEST_ROW
    return None if is_first or tiling.name == "packed" else KEY.equals(0) | (column.length > _LONG_ROW)


class _Search:
    def __init__(self, tiling: Tiling, key: int, fields: list[Expr]) -> None:
        geometry = tiling.geometry
        self._geometry, self._tiling, self._key, self._fields = geometry, tiling, key, fields
        self._name = tiling.name.capitalize()
        self._is_tiled = tiling.inner not in geometry.depth
        self._is_packed = tiling.name == "packed"
        # What a tile is a multiple of, along the inner axis.
        self._unit = SLICE if self._is_packed else lifted(LANES if tiling.inner.name == "column" else 1)
        self._depth = product([axis.length for axis in geometry.depth if axis != tiling.inner])
        self._fits, self._time = self._fitting(), _timing(geometry, tiling, self._depth)

    def _most(self, axis: Axis) -> Expr:
        if axis.name != "row":
            return lifted(LONGEST_CALL)
        # No copy can skip more than 4 GiB between rows.
        stride = product([each.length for each in self._geometry.axes if each.members > axis.members])
        return choose(stride < DATA_COPY_PAD.max_gap_bytes // 64, MAX_REPEATS, 1)

    def _set_tile(self, code: Function, axis: Axis, length: Operand) -> None:
        code.set(tile_of(axis), length)
        if axis.name == "column":
            code.set(PITCH, round_up(TILE_COLUMNS, choose(TILE_COLUMNS > LANES, LANES, named("block"))))

    def _fitting(self) -> Function:
        code = Function(f"Fits{self._name}", returns="bool")
        code.body += self._tiling.sizes
        total = sum(
            (buffer.bytes * (1 if buffer.count is None else buffer.count) for buffer in self._tiling.buffers), lifted(0)
        )
        reserve = DEFAULT_TARGET.usual_chip.arch.api_reserve_bytes * any(a.name == "bits" for a in self._tiling.buffers)
        code.give(total + reserve <= UB_BYTES)
        return code

    def _longest(self) -> Function:
        code, inner = Function(f"Longest{self._name}Tile", comment="Or 0.", returns="int64_t"), self._tiling.inner
        unit = self._unit
        good = code.let("good", 0, "int64_t")
        bad = code.let("bad", ceil_div(smaller(SHARE, self._most(inner)), unit) + 1, "int64_t")
        with code.as_long_as(bad - good > 1):
            middle = code.let("middle", (good + bad) // 2)
            if self._is_tiled:
                self._set_tile(code, inner, middle * unit)
            with code.when(self._fits()):
                code.set(good, middle)
            with code.otherwise():
                code.set(bad, middle)
        code.give(good * unit)
        return code

    def _for_share(self) -> Function:
        tiling, inner, longest = self._tiling, self._tiling.inner, self._longest()
        code = Function(f"Try{self._name}Share", comment="Shorter tiles may be quicker, since their copies overlap.")
        if tiling.can_hold:
            code.set(HOLDS, SHARE * self._depth <= _MOST_HELD)
        most = code.let("most", longest(), "int64_t")
        if tiling.can_hold:
            least = _LEAST_HELD_TILE if inner.name == "column" else ceil_div(_LEAST_HELD_TILE, PITCH)
            with code.when(most < smaller(SHARE, least)):
                code.set(HOLDS, 0)
                # Fewer rows in a tile would be loaded only once.
                has_rows = inner.name == "column" and self._geometry.row
                code.set(most, choose(TILE_ROWS > 1, 0, longest()) if has_rows else longest())
        with code.each("halvings", 0, _SHORTER_TILES if self._is_tiled else 1), code.when(most >= self._unit):
            if self._is_packed:
                self._set_tile(code, inner, _evened_in(SLICE, SHARE, most))
            elif self._is_tiled:
                self._set_tile(code, inner, _evened(inner, SHARE, most))
            time = code.let("time", self._time(), "const double")
            with code.when((time < BEST_TIME) & self._fits()):
                code.set(BEST_TIME, time)
                code.set(KEY, self._key)
                for field in self._fields:
                    code.set(_best(field), field)
            code.set(most, most // 2)
        return code

    def function(self) -> Function:
        tiling, geometry, inner = self._tiling, self._geometry, self._tiling.inner
        code = Function(f"Try{self._name}", comment=tiling.summary)
        for axis in tiling.fixed:
            self._set_tile(code, axis, axis.length)
        with self._each_queue(code), self._each_tile(code) as tiles:
            if not self._is_packed:
                code.set(LINES, product([axis.length for axis in geometry.outer]) * tiles)
            with _doubling(code, "groups", smaller(LINES, CORES)) as groups:
                code.set(LINES_PER_CORE, ceil_div(LINES, groups))
                spare = CORES // ceil_div(LINES, LINES_PER_CORE)
                # Cores that share a line wait for each other, so each may have only one.
                with _doubling(
                    code, "parts", choose(LINES_PER_CORE > 1, 1, spare) if tiling.totals else spare
                ) as parts:
                    share, unit = ceil_div(inner.length, parts), SLICE if self._is_packed else _ALIGNED
                    code.set(SHARE, smaller(round_up(share, unit), inner.length) if inner.name == "column" else share)
                    code.set(PARTS, ceil_div(inner.length, SHARE))
                    code.do(self._for_share()())
        return code

    @contextmanager
    def _each_queue(self, code: Function) -> Iterator[None]:
        if self._tiling.name != "rows":
            yield
            return
        with code.each("singles", 0, choose(TILE_COLUMNS >= _LONG_ROW, 4, 1)) as singles:
            code.set(IN_BUFFERS, QUEUE_BUFFERS - singles % 2)
            code.set(OUT_BUFFERS, QUEUE_BUFFERS - singles // 2)
            yield
        for count in (IN_BUFFERS, OUT_BUFFERS):
            code.set(count, QUEUE_BUFFERS)

    @contextmanager
    def _each_tile(self, code: Function) -> Iterator[Expr]:
        """Gives how many tiles the axis has."""
        across = self._tiling.across
        longest = code.let("longest", smaller(across.length, self._most(across)), "int64_t") if across else None
        least = LANES if across and across.name == "column" else 1
        with code.as_long_as(longest > 0) if longest is not None else nullcontext():
            if across and longest is not None:
                self._set_tile(code, across, _evened(across, across.length, longest))
            yield ceil_div(across.length, tile_of(across)) if across else lifted(1)
            if longest is not None:
                code.set(longest, choose(longest > least, larger(longest // 2, least), 0))


def _evened(axis: Axis, length: Expr, most: Expr) -> Expr:
    """The shortest tile that needs no more steps."""
    if axis.name != "column":
        return ceil_div(length, ceil_div(length, most))
    unit = choose(most >= 4 * _ALIGNED, _ALIGNED, LANES)
    return choose(length <= most, length, _evened_in(unit, length, most))


def _evened_in(unit: Expr, length: Expr, most: Expr) -> Expr:
    return round_up(ceil_div(length, ceil_div(length, most // unit * unit)), unit)


@contextmanager
def _doubling(code: Function, name: str, last: Expr) -> Iterator[Expr]:
    """1, 2, 4 and so on, and `last`."""
    last = code.let(f"most{name.capitalize()}", last)
    number = code.let(name, 1, "int64_t")
    with code.as_long_as(number <= last):
        yield number
        code.set(number, choose(number < last, smaller(2 * number, last), last + 1))


def _timing(geometry: Geometry, tiling: Tiling, depth: Expr) -> Function:
    """The estimate in closed form, in microseconds. Its figures are those of one chip, so that all choose alike."""
    chip = timing_of(CHIPS[DEFAULT_SOC])
    assert chip is not None
    code = Function(f"Time{tiling.name.capitalize()}", returns="double")
    code.comment = "A model of the busiest core, in cycles, and of the memory that all share. It gives microseconds."

    def real(name: str, value: Operand) -> Expr:
        return code.let(name, value, "const double")

    rows = real("rows", TILE_ROWS) if geometry.row else lifted(1)
    loops = smaller(rows, PITCH / LANES + 0.5) if geometry.row else lifted(0)
    calls = real("calls", loops * sum(a.loops for a in tiling.steps) + sum(_calls(work) for work in tiling.steps))
    per_repeat = sum(_cycles_per_repeat(*stream, chip) for work in tiling.steps for stream in work.streams)
    per_row = sum(work.row_reductions for work in tiling.steps) * (vector_rate("WholeReduceSum")[0].wide_cycles + 1)
    vector = real("vector", calls * chip.vector_start_cycles + rows * (PITCH * (per_repeat / LANES) + per_row))
    moved, copying = [], []
    for name, rate in (("load", chip.load_bytes_per_cycle), ("store", chip.store_bytes_per_cycle)):
        copies: list[Copy] = [each for work in tiling.steps for each in getattr(work, f"{name}s")]
        moved.append(real(f"{name}Bytes", sum((_bytes(each, rows) for each in copies), lifted(0))))
        bursts = rows * (chip.burst_cycles * sum(each.kind is Kind.TILE for each in copies))
        copying.append(real(name, larger(moved[-1] / rate, bursts)))
    queues = sum(bool(work.loads) + bool(work.stores) for work in tiling.steps)
    queue_cycles = round(queues * (_QUEUE_CALLS * chip.queue_cycles + chip.copy_call_cycles))
    issue = real("issue", calls * chip.vector_call_cycles + queue_cycles)
    step = larger(larger(issue, vector), larger(*copying))
    if tiling.name == "rows":
        [work] = tiling.steps
        shares = (
            round(each / len(work.streams), 2) for each in (work.freed_after, len(work.streams) - work.written_after)
        )
        # A single buffer is in use for its copy, and for that share of the vector calls.
        step = real("overlapped", step)
        for name, count, cycles, share in zip(("In", "Out"), (IN_BUFFERS, OUT_BUFFERS), copying, shares, strict=True):
            alone = larger(step, cycles + chip.cache_latency_cycles + vector * share) * _SINGLE_BUFFER_GAIN
            step = real(f"with{name}", choose(count > 1, step, alone))
    step = real("step", step)
    steps = real("steps", LINES_PER_CORE * depth * ceil_div(SHARE, _step(geometry, tiling)))
    first = real("first", copying[0] + larger(issue, vector) + copying[1] - step)
    if opening := tiling.opening.streams:
        once = sum(_cycles_per_repeat(*stream, chip) for stream in opening)
        first += real("opening", _calls(tiling.opening) * chip.vector_call_cycles + PITCH * (once / LANES))
    line = round(
        sum(
            _calls(work) * chip.vector_call_cycles + bool(work.loads) * chip.cache_latency_cycles
            for work in tiling.lines
        )
    )
    per_line = first * HOLDS + line if tiling.can_hold else lifted(line)
    meeting = choose(PARTS > 1, tiling.totals * (2 * chip.memory_latency_cycles + 4 * chip.cache_latency_cycles), 0.0)
    core = real(
        "core", (steps * step + first + LINES_PER_CORE * per_line + (meeting if tiling.totals else 0)) / chip.megahertz
    )
    shared = real("shared", steps * block_dim() * (moved[0] + moved[1]) / chip.cache_bytes_per_microsecond)
    code.give(block_dim() * chip.block_microseconds + apply("sqrt", core * core + shared * shared))
    return code


def _step(geometry: Geometry, tiling: Tiling) -> Expr:
    return lifted(1) if tiling.inner in geometry.depth else tile_of(tiling.inner)


def _calls(work: Work) -> int:
    return work.calls - work.loops + sum(vector_rate(name)[0].calls - 1 for name, _ in work.streams)


def _cycles_per_repeat(name: str, has_two_sources: bool, chip: ChipTiming) -> float:
    return max(vector_rate(name)[0].wide_cycles, chip.two_source_cycles * has_two_sources)


def _bytes(copy: Copy, rows: Expr) -> Expr:
    elements = {Kind.TILE: rows * TILE_COLUMNS, Kind.LINE: TILE_COLUMNS, Kind.ROW: rows}.get(copy.kind, lifted(1))
    return elements * copy.bytes * (1 - HOLDS if copy.is_held else 1)
