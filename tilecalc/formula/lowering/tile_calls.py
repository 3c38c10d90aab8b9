"""The functions that work on a whole tile with the chip's calls. Each ends with a barrier for what it wrote."""

from functools import cache
from math import inf

from tilecalc.formula.lowering.code import (
    Expr,
    Function,
    Operand,
    api,
    braces,
    ceil_div,
    lifted,
    named,
    overloaded,
    round_up,
    smaller,
    word,
)
from tilecalc.formula.lowering.geometry import LANES, Kind
from tilecalc.rules.vector import MAX_REPEATS
from tilecalc.spec.chips import BLOCK_BYTES
from tilecalc.spec.dtypes import DTYPES

BLOCK = BLOCK_BYTES // 4
LONGEST_CALL = MAX_REPEATS * LANES
VALUES, WHOLE = "const LocalTensor<Value> &", "int64_t"
NEUTRAL = {"add": 0.0, "max": -inf, "min": inf}
_CASTABLE = ("float16", "bfloat16", "float32", "bool", "int8", "uint8", "int16", "int32", "int64")
C_TYPES = {name: DTYPES[name].c_type for name in _CASTABLE}
_SHAPE = {"rows": WHOLE, "columns": WHOLE, "pitch": WHOLE}
REDUCTIONS = {"add": "Sum", "max": "Max", "min": "Min"}


def scalar(number: float) -> Expr:
    """In the dtype of the computation."""
    return Expr("scalar", (), number)


def barrier(pipe: str = "V") -> Expr:
    return api("PipeBarrier", word(pipe), spelling="PipeBarrier<PIPE_{0}>()")


def vector(code: Function, name: str, *args: Operand) -> None:
    code.do(api(name, *args))
    code.do(barrier())


def seen_as(tensor: Expr, c_type: str) -> Expr:
    return api("ReinterpretCast", tensor, word(c_type), spelling="{0}.ReinterpretCast<{1}>()")


def _cast(code: Function, dst: Expr, src: Expr, mode: str, count: Expr) -> None:
    vector(code, "Cast", dst, src, word(f"RoundMode::CAST_{mode}"), count)


def _tensor(c_type: str) -> str:
    return f"const LocalTensor<{c_type}> &"


@cache
def _widening(value: str, source: str) -> Function:
    parameters = {"dst": _tensor(C_TYPES[value]), "src": _tensor(C_TYPES[source]), "count": WHOLE}
    code = Function("Widen", parameters, returns=f"LocalTensor<{C_TYPES[value]}>", is_vector=True)
    dst, src, count = code.arguments
    if source in ("int8", "uint8"):
        code.comment = "There is no cast from 8 bits to float. The halves lie in the upper half of dst."
        halves = code.let("halves", seen_as(dst, "half").at(round_up(count, 2 * BLOCK)), "const auto")
        _cast(code, halves, src, "NONE", count)
        src = halves
    if source != value:
        _cast(code, dst, src, "RINT" if source in ("int32", "int64") else "NONE", count)
    code.give(src if source == value else dst)
    return code


@cache
def _narrowing(result: str, value: str) -> Function:
    values = _tensor(C_TYPES[value])
    code = Function(
        "Narrow", {"dst": _tensor(C_TYPES[result]), "src": values, "scratch": values, "count": WHOLE}, is_vector=True
    )
    dst, src, scratch, count = code.arguments
    if result == value:
        vector(code, "Muls", dst, src, Expr("scalar", (word(C_TYPES[value]),), 1), count)
    elif result in ("int8", "uint8"):
        code.comment = "There is no cast from float to 8 bits. Only the first step rounds."
        _cast(code, seen_as(scratch, "int16_t"), src, "RINT", count)
        _cast(code, seen_as(scratch, "half"), seen_as(scratch, "int16_t"), "NONE", count)
        _cast(code, dst, seen_as(scratch, "half"), "NONE", count)
    else:
        _cast(code, dst, src, "RINT", count)
    return code


# Each has the dtype of the computation, and that of the tensor.
Conversions = frozenset[tuple[str, str]]


def widened(pairs: Conversions, dst: Expr, src: Expr, count: Expr) -> Expr:
    """Gives the tensor that then has the values: `src` itself, if it needs no cast."""
    return overloaded({pair: _widening(*pair) for pair in sorted(pairs)}, dst, src, count)


def narrowed(pairs: Conversions, dst: Expr, src: Expr, scratch: Expr, count: Expr) -> Expr:
    return overloaded({pair[::-1]: _narrowing(*pair[::-1]) for pair in sorted(pairs)}, dst, src, scratch, count)


def _bytes_of(tensor: Expr) -> Expr:
    return api("ElementBytes", tensor, spelling="int64_t(sizeof(T))")


@cache
def copying(is_load: bool, has_rows: bool) -> Function:
    local, other = _tensor("T"), "const GlobalTensor<T> &"
    tensors = {"dst": local, "src": other} if is_load else {"dst": other, "src": local}
    lengths = {"rows": WHOLE, "columns": WHOLE, "stride": WHOLE, "pitch": WHOLE} if has_rows else {"count": WHOLE}
    code = Function(f"{'Load' if is_load else 'Store'}{'Rows' * has_rows}", tensors | lengths)
    dst, src, *sizes = code.arguments
    size = _bytes_of(dst)

    def copy(bursts: Operand, length: Expr, gm_gap: Operand, ub_gap: Operand) -> None:
        params = braces(
            "DataCopyExtParams", bursts, length * size, *((gm_gap, ub_gap) if is_load else (ub_gap, gm_gap)), 0
        )
        padding = [braces("DataCopyPadExtParams<T>", word("false"), 0, 0, 0)] * is_load
        code.do(api("DataCopyPad", dst, src, params, *padding))

    if not has_rows:
        copy(1, sizes[0], 0, 0)
        return code
    rows, columns, stride, pitch = sizes
    code.comment = "Rows lie `stride` elements apart in global memory, and `pitch` in the UB."
    with code.when(rows.equals(1) | (columns.equals(stride) & columns.equals(pitch))):
        code.do(copying(is_load, False)(dst, src, rows * columns))
    with code.otherwise():
        copy(rows, columns, (stride - columns) * size, (pitch - columns) * size // BLOCK_BYTES)
    return code


def _is_by_strips(rows: Expr, pitch: Expr) -> Expr:
    """Whether calls that each go down all the rows are fewer than calls that each go along one row."""
    return (pitch <= rows * LANES) & (pitch <= MAX_REPEATS * BLOCK)


def _repeats(count: Expr) -> Expr:
    return smaller(ceil_div(count, LANES), MAX_REPEATS)


def _repeat_params(blocks: list[int], repeats: list[Operand]) -> Expr:
    return braces("BinaryRepeatParams", *blocks, *repeats)


@cache
def broadcasting(op: str, first: Kind, second: Kind) -> Function:
    """For operands of which one or both have less than the result."""
    name = f"{op.capitalize()}{first.value.capitalize()}{second.value.capitalize()}"
    spread = next((at for at, kind in enumerate((first, second)) if kind in (Kind.ROW, Kind.ONE)), None)
    tensors = dict.fromkeys(["dst", "first", "second", *["spread"] * (spread is not None)], VALUES)
    code = Function(name, tensors | _SHAPE, is_vector=True)
    dst, rows, columns, pitch = map(named, ("dst", *_SHAPE))
    operands = [(dst, Kind.TILE), (named("first"), first), (named("second"), second)]
    if spread is not None:
        source, kind = operands[spread + 1]
        repeats = ceil_div(rows, BLOCK) if kind is Kind.ROW else 1
        vector(code, "Brcb", named("spread"), source, repeats, braces("BrcbRepeatParams", 1, BLOCK))
        operands = [(named("spread") if each is kind else tensor, each) for tensor, each in operands]
    blocks = [int(kind in (Kind.TILE, Kind.LINE)) for _, kind in operands]
    row_steps = [{Kind.TILE: pitch, Kind.ROW: lifted(BLOCK)}.get(kind, lifted(0)) for _, kind in operands]
    with code.when(_is_by_strips(rows, pitch)), code.each("at", 0, columns, LANES) as at:
        strips = [tensor.at(at * block) for (tensor, _), block in zip(operands, blocks, strict=True)]
        steps: list[Operand] = [1 if each.is_constant(BLOCK) else each // BLOCK for each in row_steps]
        code.do(api(op.capitalize(), *strips, smaller(columns - at, LANES), rows, _repeat_params(blocks, steps)))
    with code.otherwise(), code.each("row", 0, rows) as row, code.each("at", 0, columns, LONGEST_CALL) as at:
        starts = [row * step + at * block for step, block in zip(row_steps, blocks, strict=True)]
        own = [tensor.at(start) for (tensor, _), start in zip(operands, starts, strict=True)]
        params = _repeat_params(blocks, [BLOCK * each for each in blocks])
        code.do(api(op.capitalize(), *own, LANES, _repeats(columns - at), params))
    code.do(barrier())
    return code


@cache
def reducing_rows(op: str) -> Function:
    name = REDUCTIONS[op]
    code = Function(f"{name}OfRows", {"dst": VALUES, "src": VALUES, "blocks": VALUES} | _SHAPE, is_vector=True)
    code.comment = "A long row is reduced block by block, and then folded into one repeat. No padding counts."
    dst, src, blocks, rows, columns, pitch = code.arguments
    whole, order = f"WholeReduce{name}", [word("ReduceOrder::ORDER_ONLY_VALUE")] * (op != "add")
    with code.when(pitch <= LANES):
        vector(code, whole, dst, src, columns, rows, 1, 1, pitch // BLOCK, *order)
    with code.otherwise():
        step, count = code.let("step", pitch // BLOCK), code.let("count", ceil_div(columns, BLOCK))
        with code.each("at", 0, rows * pitch, LONGEST_CALL) as at:
            repeats = _repeats(rows * pitch - at)
            vector(code, f"BlockReduce{name}", blocks.at(at // BLOCK), src.at(at), repeats, LANES, 1, 1, BLOCK)
        with code.when(columns % BLOCK > 0):
            last = code.let("last", columns // LANES * LANES)
            tensors = blocks.at(last // BLOCK), src.at(last)
            vector(code, f"BlockReduce{name}", *tensors, rows, columns - last, step // BLOCK, 1, step)
        with code.when(count > LANES):
            code.do(_folding_repeats(op)(blocks, rows, count, step))
        vector(code, whole, dst, blocks, smaller(count, LANES), rows, 1, 1, step // BLOCK, *order)
    return code


@cache
def _folding_repeats(op: str) -> Function:
    code = Function(f"{REDUCTIONS[op]}OfRepeats", {"tile": VALUES} | _SHAPE, is_vector=True)
    code.comment = "In place: each row's first 64 elements gain all its others."
    tile, rows, columns, pitch = code.arguments
    call, steps = op.capitalize(), pitch // BLOCK
    with code.when(_is_by_strips(rows, pitch)), code.each("at", LANES, columns, LANES) as at:
        params = _repeat_params([1, 1, 1], [steps, steps, steps])
        vector(code, call, tile, tile.at(at), tile, smaller(columns - at, LANES), rows, params)
    with code.otherwise(), code.each("row", 0, rows) as row:
        own, tail = code.let("own", tile.at(row * pitch), "const auto"), code.let("tail", columns % LANES)
        in_place = _repeat_params([1, 1, 1], [0, BLOCK, 0])
        with code.when(columns >= 2 * LANES):
            vector(code, call, own, own.at(LANES), own, LANES, columns // LANES - 1, in_place)
        with code.when(tail > 0):
            vector(code, call, own, own.at(columns - tail), own, tail, 1, in_place)
    return code


@cache
def folding(op: str) -> Function:
    code = Function(f"{REDUCTIONS[op]}OfColumns", {"tile": VALUES, "rows": WHOLE, "pitch": WHOLE}, is_vector=True)
    code.comment = "Halves the rows in place, until the first has the results."
    tile, rows, pitch = code.arguments
    with code.as_long_as(rows > 1):
        vector(code, op.capitalize(), tile, tile, tile.at((rows + 1) // 2 * pitch), rows // 2 * pitch)
        code.set(rows, (rows + 1) // 2)
    return code


@cache
def combining(op: str) -> Function:
    tensors = {"total": VALUES, "partials": VALUES, "shared": "const GlobalTensor<float> &"}
    code = Function(f"{REDUCTIONS[op]}OfCores", tensors | {"parts": WHOLE, "count": WHOLE})
    code.comment = "Each of the `parts` neighbouring cores combines all their totals, and in the same order."
    total, partials, shared, parts, count = code.arguments
    core = code.let("core", api("GetBlockIdx"))
    code.do(barrier("ALL"))
    code.do(copying(False, False)(shared.at(core * count), total, count))
    code.do(barrier("ALL"))
    code.do(api("SyncAll"))
    code.do(copying(True, False)(partials, shared.at(core // parts * parts * count), parts * count))
    code.do(barrier("ALL"))
    code.do(folding(op)(partials, parts, count))
    vector(code, "Muls", total, partials, scalar(1), count)
    return code


@cache
def picking() -> Function:
    code = Function("Pick", {"dst": VALUES, "pairs": VALUES, "which": "uint8_t", "count": WHOLE}, is_vector=True)
    code.comment = "The first or the second of each pair."
    dst, pairs, which, count = code.arguments
    params = braces("GatherMaskParams", 1, ceil_div(2 * count, LANES), BLOCK, 0)
    vector(code, "GatherMask", dst, pairs, which + 1, word("false"), 0, params, code.let("picked", 0, "uint64_t"))
    return code


@cache
def pair_offsets() -> Function:
    integers = _tensor("int32_t")
    code = Function("PairOffsets", {"offsets": integers, "scratch": integers, "size": "int32_t"}, is_vector=True)
    code.comment = "In bytes, for Gather: element i comes from i / 2, and from `size` further on if i is odd."
    offsets, scratch, size = code.arguments
    vector(code, "CreateVecIndex", offsets, 0, 2 * size)
    vector(code, "ShiftRight", scratch, offsets, 1, 2 * size)
    vector(code, "Muls", offsets, offsets, 4 * size, 2 * size)
    vector(code, "Muls", scratch, scratch, 4 - 8 * size, 2 * size)
    vector(code, "Add", offsets, offsets, scratch, 2 * size)
    return code


@cache
def transposing_offsets() -> Function:
    code = Function(
        "OffsetsOfColumns",
        {"offsets": _tensor("int32_t"), **dict.fromkeys(("rows", "width", "pitch"), "int32_t")},
        is_vector=True,
    )
    code.comment = "In bytes, for Gather: where each of `rows` columns lies in rows of `width` elements."
    offsets, rows, width, pitch = code.arguments
    vector(code, "CreateVecIndex", offsets, 0, pitch)
    vector(code, "Muls", offsets, offsets, 4 * width, pitch)
    with code.each("row", 1, rows) as row:
        vector(code, "Adds", offsets.at(row * pitch), offsets, code.let("bytes", 4 * row, "const int32_t"), pitch)
    return code


@cache
def packing_offsets() -> Function:
    integers = _tensor("int32_t")
    parameters = {"offsets": integers, "scratch": VALUES, "width": "int32_t", "pitch": "int32_t"}
    code = Function("OffsetsOfRows", parameters, is_vector=True)
    code.comment = "The way back: element i comes from place i / width in row i % width of the tile."
    offsets, scratch, width, pitch = code.arguments
    count, places = code.let("count", width * pitch), code.let("places", seen_as(scratch, "int32_t"), "const auto")
    vector(code, "CreateVecIndex", offsets, 0, count)
    _cast(code, scratch, offsets, "RINT", count)
    vector(code, "Adds", scratch, scratch, scalar(0.5), count)
    vector(code, "Muls", scratch, scratch, scalar(1.0) / width, count)
    _cast(code, places, scratch, "FLOOR", count)
    vector(code, "Muls", offsets, offsets, 4 * pitch, count)
    vector(code, "Muls", places, places, 4 - 4 * width * pitch, count)
    vector(code, "Add", offsets, offsets, places, count)
    return code


@cache
def starting_offsets() -> Function:
    code = Function("StartOffsets", {"offsets": _tensor("int32_t"), "step": "int32_t", "count": WHOLE}, is_vector=True)
    code.comment = "For Gather: element i comes from byte i * step."
    offsets, step, count = code.arguments
    vector(code, "CreateVecIndex", offsets, 0, count)
    vector(code, "Muls", offsets, offsets, step, count)
    return code


@cache
def adding_jumps() -> Function:
    tensors = {"offsets": _tensor("int32_t"), "scratch": _tensor("float")}
    code = Function("AddJumps", tensors | dict.fromkeys(("period", "jump", "count"), WHOLE), is_vector=True)
    code.comment = "Element i comes from i / period * jump bytes further on. The added half keeps that division exact."
    offsets, scratch, period, jump, count = code.arguments
    one = Expr("scalar", (word("float"),), 1)
    with code.when(period < count):
        periods = code.let("periods", seen_as(scratch, "int32_t"), "const auto")
        vector(code, "CreateVecIndex", scratch, one / 2, count)
        vector(code, "Muls", scratch, scratch, one / code.let("divisor", period, "const int32_t"), count)
        _cast(code, periods, scratch, "FLOOR", count)
        vector(code, "Muls", periods, periods, code.let("bytes", jump, "const int32_t"), count)
        vector(code, "Add", offsets, offsets, periods, count)
    return code
