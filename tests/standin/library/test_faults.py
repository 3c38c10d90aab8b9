"""Each fault of a high-level call, beside a twin that differs as little as it can."""

from typing import NamedTuple

import numpy as np
import pytest

from tests.standin.library.bench import Bench, Statement

OVERFLOW, TIGHT = ("ub-overflow", "error"), ("ub-overflow", "warning")
LIMIT, UNALIGNED = ("vector-limit", "error"), ("unaligned-ub", "error")
WRONG_OVERLAP, OVERLAP = ("operand-overlap", "error"), ("operand-overlap", "warning")
UNSUPPORTED, OVERRUN = ("unsupported", "error"), ("buffer-overrun", "error")
# Where the room for temporaries ends, and where the reserve starts.
ROOM_END, RESERVE = 196_480, 188_416


class Pair(NamedTuple):
    fault: tuple[str, str]
    # «bad|good» marks where the two differ.
    code: str
    types: tuple[str, str] = ("float", "float")

    def statement(self, side):
        before, _, rest = self.code.partition("«")
        choices, _, after = rest.partition("»")
        return Statement(self.types[side], before + (choices.split("|")[side] if choices else "") + after)


def broadcast(axis, source, result):
    return f"uint32_t from[] = {{{source}}}, to[] = {{{result}}}; Broadcast<T, 2, {axis}>(b, a, to, from, tmp)"


def softmax(shape, tiling="SoftMaxTiling()"):
    return f"SoftMax(b, a, tmp, {tiling}, {{{shape}}})"


TILED = "tilecalc::library::softmax_tiling<SoftMaxTiling>(8, 64, 8, %s)"
TOP_K = "TopkTiling t; t.tmpLocalSize = %s; TopK(b, as<int32_t>(c), a, {}, {}, tmp, %s, t, {1, %s, 20})"
BATCH = "BatchNormTiling t; t.originalBLength = 4; t.meanVarSize = 8; t.oneTmpSize = %s; "
BATCH += "BatchNorm(d, e, f, a, b, c, %s, 1.F, t)"
PAIRS = [
    Pair(LIMIT, TOP_K % (1, "«21|20»", 32)),
    Pair(LIMIT, TOP_K % (1, 3, "«48|64»")),
    Pair(LIMIT, TOP_K % ("«0|1»", 3, 32)),
    Pair(LIMIT, BATCH % ("«0|32»", "tmp")),
    Pair(OVERFLOW, BATCH % (32, "first(tmp, «96|128»)")),
    Pair(OVERLAP, "Normalize(«a|d», e, f, g, a, b, c, 1.F, {2, 8, 8})"),
    Pair(UNALIGNED, "Normalize(d, e, f, g, a, b, c, 1.F, {2, 5, «5|8»})"),
    Pair(
        LIMIT,
        "LayerNormSeparateTiling t; t.aLength = «1|2»; t.oneTmpSize = 8; "
        "LayerNorm(d, e, f, a, b, c, 1.F, {2, 8, 8}, t)",
    ),
    Pair(LIMIT, "WelfordUpdate(d, e, b, c, a, {«2|1», 8, 8, 1.F})"),
    Pair(LIMIT, "WelfordFinalize(d, e, b, c, {2, 16, 2, 8, 1, «4|8», 1.F, 1.F})"),
    Pair(
        LIMIT,
        "AscendAntiQuant<int8_t, half, false>(as<half>(d), first(as<int8_t>(a), 128), "
        "as<half>(b), tmp, 4, {0, 0, «3|2», 32})",
    ),
    Pair(UNSUPPORTED, "Tanh(b, a, 64)", ("bfloat16_t", "half")),
    Pair(UNSUPPORTED, "uint32_t shape[] = {4, 16}; ReduceSum<T, AR>(b, a, shape, true)", ("half", "float")),
    Pair(UNSUPPORTED, broadcast(1, "4, 1", "4, 8"), ("int64_t", "float")),
    Pair(("unsupported", "warning"), broadcast(1, "4, 1", "4, 8"), ("int32_t", "float")),
    Pair(UNSUPPORTED, "AscendDequant(b, as<int32_t>(a), 2.F, DequantParams{2, 16, 16})", ("half", "float")),
    Pair(OVERRUN, "Sigmoid(b, a, «1025|1024»)"),
    Pair(OVERRUN, "Arange(a[«1016|1008»], 0.F, 1.F, 9)"),
    Pair(OVERRUN, "SoftMax(b, c[«1000|992»], d, a, SoftMaxTiling(), {4, 8, 4, 8})"),
    Pair(UNALIGNED, "Erf(b[«4|8»], a, 64)"),
    Pair(UNALIGNED, "Erf(b, a, tmp[«16|32»], 64)"),
    Pair(UNALIGNED, "uint32_t n = «12|16», from[] = {1, n}, to[] = {3, n}; Broadcast<T, 2, 0>(b, a, to, from)"),
    Pair(UNALIGNED, softmax("4, «12|16», 4, 12")),
    Pair(UNALIGNED, "CumSum(b, c, a, {2, «12|16»})"),
    Pair(OVERLAP, "Tanh(«a|b», a, 64)"),
    Pair(OVERLAP, "Tanh(a[«56|64»], a, 64)"),
    Pair(OVERLAP, "Tanh(b, a, as<uint8_t>(«a|c»), 64)"),
    Pair(OVERLAP, "Gelu(a[«8|0»], a, 64)"),
    Pair(WRONG_OVERLAP, "Silu(«a|b», a, 64)"),
    Pair(WRONG_OVERLAP, "Fmod(«b|c», a, b, 64)"),
    Pair(LIMIT, broadcast("«0|1»", "4, 1", "4, 8")),
    Pair(LIMIT, softmax("4, 16, 4, «17|16»")),
    Pair(LIMIT, softmax("8, 64, 8, 64", TILED % "«0|1»")),
    Pair(LIMIT, "Sum(b, a, {2, 16, «17|16»})"),
    Pair(LIMIT, "uint32_t shape[] = {4, 12}; ReduceMax<T, AR>(b, a, shape, «false|true»)"),
    Pair(LIMIT, "RmsNorm(b, a, c, 1.F, RmsNormTiling{«|1, 2, 8, 8, 0.125F, 16, 2»})"),
    Pair(OVERFLOW, "auto room = d[«904|896»]; room.SetSize(8); Sort<T, true>(c, a, as<uint32_t>(b), room, 2)"),
    Pair(LIMIT, "Sort<T, true>(c, a, as<uint32_t>(b), d, «256|2»)"),
    Pair(LIMIT, "Pad(b, a, {1, «3|2», 0}, PadTiling{8, 13, 13})"),
    Pair(LIMIT, "AscendQuant(as<int8_t>(c), a, b, 0.F, 32, «80|96»)"),
]

# The statement, the bytes below which it fails, and the stated minimum.
TEMPORARIES = [
    (Statement("float", "Tanh(b, a, tmp, 1000)"), 128, 256),
    (Statement("half", "Tanh(b, a, tmp, 1000)"), 256, 1024),
    (Statement("float", "Sigmoid(b, a, tmp, 1000)"), 32, 256),
    (Statement("half", "Erf(b, a, tmp, 1000)"), 512, 2048),
    (Statement("float", "Sin<T, true>(b, a, tmp, 1000)"), 256, 512),
    (Statement("float", "Power(c, a, b, tmp, 1000)"), 768, 1280),
    (Statement("int32_t", "Power(c, a, 2, tmp, 1000)"), 896, 1792),
    (Statement("float", broadcast(1, "40, 1", "40, 16")), 256, 256),
    (Statement("half", broadcast(1, "40, 1", "40, 20")), 16 * (32 + 64), 16 * (32 + 64)),
    (Statement("float", softmax("8, 64, 8, 64")), 4 * (8 + 64), 4 * (8 + 64 + 64)),
    (Statement("half", softmax("8, 64, 8, 64", TILED % 4)), 4 * 4 * (16 + 64 + 64), 4 * 4 * (16 + 64 + 64)),
    (Statement("float", "uint32_t shape[] = {5, 12}; ReduceSum<T, RA>(b, a, tmp, shape, true)"), 4 * 64, 4 * 64),
]

TANH, FLOOR, SIGN, SHARED, REUSED, MASKED, NZ, HUGE, SHIFTED = OTHERS = [
    Statement("float", code)
    for code in (
        "Tanh(b, a, 64)",
        "Floor(b, a, 64)",
        "Sign(b, a, 64)",
        "Tanh(b, a, as<uint8_t>(c), 128)",
        "Sin<T, true>(b, a, 128)",
        "SetMaskCount(); SetVectorMask<T, MaskMode::COUNTER>(3); Tanh(c, a, 8); "
        "Abs<T, false>(b, a, MASK_PLACEHOLDER, 1, {1, 1, 8, 8})",
        "SoftMax<T, false, false, true>(b, c, d, a, SoftMaxTiling(), {16, 16, 16, 16})",
        "CumSum(b, c, a, {~0U, ~7U})",
        "Sigmoid(b, a, tmp[4], 1)",
    )
]
BENCH = Bench(
    [*(pair.statement(side) for pair in PAIRS for side in (0, 1)), *(each[0] for each in TEMPORARIES), *OTHERS]
)


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair.fault[0])
@pytest.mark.parametrize("holds_values", [True, False])
def test_a_fault_and_its_twin(pair, holds_values):
    assert pair.fault in BENCH.run(pair.statement(0), holds_values=holds_values).faults
    assert BENCH.run(pair.statement(1), holds_values=holds_values).faults == set()


@pytest.mark.parametrize(("statement", "needed", "least"), TEMPORARIES)
def test_the_size_of_a_temporary(statement, needed, least):
    assert BENCH.run(statement, temporary_bytes=needed - 32).faults == {OVERFLOW}
    assert BENCH.run(statement, temporary_bytes=needed).faults == ({TIGHT} if needed < least else set())
    assert BENCH.run(statement, temporary_bytes=least).faults == set()


def test_a_temporary_that_is_short_only_by_its_unaligned_start_has_one_error():
    assert BENCH.run(SHIFTED, temporary_bytes=32).faults == {UNALIGNED, TIGHT}


def test_tanh_with_no_ub_left():
    full = BENCH.run(TANH, ub_top=ROOM_END)
    assert OVERFLOW in full.faults
    assert (
        "Tanh needs a temporary of at least 256 B, but the buffers leave it 0 B"
        in full.result.finding("ub-overflow").message
    )
    assert BENCH.run(TANH, ub_top=ROOM_END - 256).faults == set()
    assert OVERFLOW not in BENCH.run(FLOOR, ub_top=ROOM_END).faults


def test_a_buffer_over_the_reserve():
    assert BENCH.run(SIGN, ub_top=RESERVE + 32).faults == {("ub-overdeclared", "warning")}
    assert BENCH.run(SIGN, ub_top=RESERVE).faults == set()


@pytest.mark.parametrize(("statement", "slot"), [(SHARED, "c"), (REUSED, "a")])
def test_scratch_is_junk_as_far_as_the_call_uses_it(statement, slot):
    one, other = (BENCH.run(statement, second_junk=bool(junk)) for junk in (0, 1))
    differs = one.after[slot].view(np.uint32) != other.after[slot].view(np.uint32)
    assert differs[:128].all() and not differs[128:].any()
    np.testing.assert_array_equal(one.after["b"], other.after["b"])


def test_a_call_leaves_the_mask_full():
    after = BENCH.run(MASKED, {"a": np.full(99, -2, np.float32)}).after["b"].view(np.float32)
    assert np.flatnonzero(after == 2).tolist() == list(range(64))


def test_nz_is_not_modelled():
    assert BENCH.run(NZ).result.recording.status == "not-modelled"


def test_a_wild_shape_is_contained():
    outcome = BENCH.run(HUGE)
    assert outcome.result.recording.status == "finished" and OVERFLOW in outcome.faults
