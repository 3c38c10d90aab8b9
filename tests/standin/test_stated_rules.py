"""Each rule that the API reference states has a statement that breaks it, and a twin that keeps it."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.standin import harness
from tilecalc.native.builds.compiler import CompileError

# The statement, the number `n` that keeps the rule, the one that breaks it, and the findings then.
RULES = {
    "a store into the slack": ("DataCopy(y[n], f, 16)", 240, 241, "error gm-write-oob"),
    "a load from the slack": ("DataCopy(f, x[n], 16)", 240, 241, "warning allocator-slack"),
    "a count of 0": ("Adds(f, g, 1.0F, n)", 1, 0, "warning zero-count"),
    "a cast of nothing": ("Cast(f, h, RoundMode::CAST_NONE, n)", 1, 0, "warning zero-count"),
    "a comparison of nothing": ("Compare(bytes, f, g, CMPMODE::LT, n)", 64, 0, "warning zero-count"),
    "a high-level call of nothing": ("Tanh(f, g, n)", 1, 0, "warning zero-count"),
    "a barrier of the scalar pipe": ("n ? PipeBarrier<PIPE_S>() : PipeBarrier<PIPE_V>()", 0, 1, "error api-rule"),
    "a load off its element": ("DataCopy(f, moved(x, n), 8)", 4, 2, "warning api-rule"),
    "a store off its element": ("DataCopy(moved(y, n), f, 8)", 4, 1, "warning api-rule"),
    "a 64-bit pad": ("pad_wide(n)", 0, -1, "warning api-rule"),
    "a block stride of Brcb": ("Brcb(f, g, 1, {uint16_t(n), 8})", 1, 0, "warning api-rule"),
    "a repeat stride of Copy": ("Copy(f, g, 8, 2, {1, 1, 8, uint16_t(n)})", 8, 4096, "warning api-rule"),
    "a pattern's dtype": ("n ? gather<uint16_t>() : gather<uint32_t>()", 0, 1, "error unsupported"),
    "a comparison's mask": (
        "n ? Compare(h, f, g, CMPMODE::EQ, 64) : Compare(bytes, f, g, CMPMODE::EQ, 64)", 0, 1, "warning api-rule",
    ),
    "a selection's mask": ("n ? select(h) : select(bytes)", 0, 1, "warning api-rule"),
    "a basic block's row": ("softmax(8, n)", 64, 72, "error api-rule"),
    "a basic block's longest row": ("softmax(8, n)", 1984, 2048, "error api-rule"),
    "a basic block's rows": ("softmax(n, 64)", 16, 12, "warning api-rule"),
    "a basic block of RmsNorm": ("rms_norm(n)", 64, 40, "error api-rule"),
    "the padding of LayerNorm": ("layer_norm(n)", 0, 1, "warning api-rule"),
    "AscendQuant's length": ("AscendQuant(bytes.ReinterpretCast<int8_t>(), f, 1, 0, n)", 32, 33, "warning api-rule"),
    "the length of Pad": ("pad_rows(n)", 8, 7, "warning api-rule"),
    "an index of float16": (
        "ReduceMax(h, large.Get<half>(), g.ReinterpretCast<half>(), n, true)", 65_536, 65_537, "warning api-rule",
    ),
    "the sign of a scale": (
        "SetDeqScale(1.0F, 0, n); CastDeq<int8_t, int16_t, false, false>(bytes.ReinterpretCast<int8_t>(), "
        "h.ReinterpretCast<int16_t>(), 16)", 1, 0, "warning api-rule",
    ),
    "the result of a merge": ("merge(n, 1, 8); uint16_t a; GetMrgSortResult(a, a, a, a)", 1, 0, "warning api-rule"),
    "the repeats of a merge": ("merge(false, 2, n)", 8, 16, "warning api-rule"),
    "the repeats of an interpolation": (
        "BilinearInterpolation(h, large.Get<half>(), zeros(), h[256], 128, n, false, 1, 128, 1, bytes)",
        1, 0, "warning api-rule",
    ),
    "a fractal's stride": ("DataCopy(f, x, Nd2NzParams{1, 1, 8, 0, 8, 1, uint16_t(n), 0})", 1, 0, "warning api-rule"),
    "a slice's end": ("slice(n)", 23, 24, "warning api-rule"),
    "a TBuf's length": ("small.Get<float>(n)", 1024, 1025, "warning api-rule"),
    "a TBuf's offset": ("small.GetWithOffset<float>(8, n)", 32, 16, "warning api-rule"),
    "a pool's buffers": ("pools(n, 256)", 4, 5, "warning buffer-limit"),
    "a shared pool": ("pools(1, n)", 256, 257, "warning ub-overdeclared"),
    "a fifth double-buffered queue": ("queues(n)", 4, 5, "warning api-rule"),
    "an id of the kernel's own": (
        "SetFlag<HardEvent::V_S>(n); WaitFlag<HardEvent::V_S>(n)", 7, 8, "warning api-rule",
    ),
    "ids that are never released": ("while (n--) pipe.AllocEventID<HardEvent::V_S>()", 8, 65, "error deadlock"),
    "a release of a free id": (
        "pipe.AllocEventID<HardEvent::V_S>(); pipe.ReleaseEventID<HardEvent::V_S>(n)", 0, 1, "warning api-rule",
    ),
    "SyncAll with no scheduler": (
        "KERNEL_TASK_TYPE_DEFAULT(n ? KERNEL_TYPE_AIV_ONLY : KERNEL_TYPE_MIX_AIV_1_0); SyncAll()",
        0, 1, "warning api-rule",
    ),
    "a flag of SyncAll": (
        "SyncAll(); CrossCoreSetFlag<0, PIPE_V>(n); CrossCoreWaitFlag(n)", 10, 11, "warning api-rule",
    ),
    "a flag on the scalar pipe": (
        "n ? CrossCoreSetFlag<0, PIPE_S>(0) : CrossCoreSetFlag<0, PIPE_V>(0); CrossCoreWaitFlag(0)",
        0, 1, "warning api-rule",
    ),
    "a flag's counter": ("while (n--) CrossCoreSetFlag<0, PIPE_V>(0)", 15, 16, "warning api-rule"),
    "an old line": ("cache(); overwrite(); if (!n) drop(0); y.GetValue(1)", 0, 1, "warning stale-read"),
    "another line dropped": ("cache(); overwrite(); drop(n); y.GetValue(1)", 15, 16, "warning stale-read"),
    "a line never cached": ("cache(); overwrite(); y.GetValue(n)", 16, 15, "warning stale-read"),
    "bytes that did not change": ("cache(); overwrite(8); y.GetValue(n)", 8, 7, "warning stale-read"),
    "an old line by pointer": ("cache(); overwrite(); f.SetValue(0, y(n))", 16, 15, "error stale-read"),
}  # fmt: skip
# Beside the rule's own finding.
ALSO = {"a repeat stride of Copy": {"warning buffer-overrun"}, "ids that are never released": {"warning api-rule"}}

# Only their values are checked.
VALUES = {
    "pad": "pad_wide(n); PipeBarrier<PIPE_ALL>(); DataCopy(y, f, 8)",
    "blocks": "Duplicate(g, 1.0F, 8); Brcb(f, g, 1, {uint16_t(n), 8}); PipeBarrier<PIPE_ALL>(); DataCopy(y, f, 8)",
    "own write": "cache(); y.SetValue(1, 5); y.SetValue(2, y.GetValue(1))",
    "other core": "publish(n)",
    "turns": "take_turns(n)",
    "no repeats": "Adds(f, g, 1.0F, 64, 0, {}); Adds(f, g, 1.0F, uint64_t{0}, 1, {})",
}
OVERRUN, MISUSE = "buffer-overrun", "queue-misuse"
TWICE = "TQue<TPosition::VECIN, %d> q; LocalTensor<float> t; dequeue_twice(q, t); "
# Faults that are a warning with the first `n`, and an error with the second, where something depends on them.
UNTIL_USED = {
    "a neighbour's read": ("spill(); Abs(g[64], g[n], 8)", 8, 0, OVERRUN),
    "a neighbour's store": ("spill(); PipeBarrier<PIPE_ALL>(); DataCopy(y, g[n], 8)", 8, 0, OVERRUN),
    "a scalar read": ("spill(); g.GetValue(n)", 8, 7, OVERRUN),
    "a pointer's read": ("spill(); y.SetValue(0, g(n))", 8, 7, OVERRUN),
    "a scalar write": ("f.SetValue(1027, 1); g.GetValue(n)", 2, 3, OVERRUN),
    "a write before the buffer": ("g.SetValue(n, 1)", 1024, -1, OVERRUN),
    "bytes written again": ("spill(); Duplicate(g, 0.0F, n); Abs(g[64], g, 8)", 8, 7, OVERRUN),
    "the middle written again": ("spill(); g.SetValue(3, 0); g.GetValue(n)", 3, 4, OVERRUN),
    "a masked write again": (
        "spill(); uint64_t m[] = {5, 0}; Duplicate(g, 0.0F, m, 1, 1, 8); g.GetValue(n)", 2, 1, OVERRUN,
    ),
    "a neighbour's call in place": ("spill(); Abs(g[n], g[n], 8)", 8, 0, OVERRUN),
    "a strided write": ("Duplicate(f[1016], 1.0F, 16, 1, 2, 8); g.GetValue(n)", 7, 8, OVERRUN),
    "a call's own source": ("Brcb(f[1016], g[n], 1, {1, 8})", 56, 48, OVERRUN),
    "the buffer's own read": ("spill(); Abs(n ? g[64] : f[1016], f[1016], 16)", 0, 1, OVERRUN),
    "an own read of other data": ("spill(); Duplicate(g, 0.0F, 8); Abs(g[64], f[1016], n)", 8, 9, OVERRUN),
    "a narrowing cast in place": (
        "spill(); Cast(f[1016].ReinterpretCast<half>(), f[1016], RoundMode::CAST_NONE, n)", 8, 16, OVERRUN,
    ),
    "a gather": (
        "auto at = h.ReinterpretCast<uint32_t>(); Duplicate<uint32_t>(at, 4, 8); f.SetValue(1025, 1); "
        "Gather(f, n ? g : large.Get<float>(), at, 0, 8)", 0, 1, OVERRUN,
    ),
    "a write into the free UB": ("Duplicate(n ? large.Get<float>()[33792] : f[1024], 1.0F, 8)", 0, 1, OVERRUN),
    "a write into the reserve": (
        "TBuf<> last; pipe.InitBuffer(last, 40 << 10); Duplicate(large.Get<float>()[n], 1.0F, 8)",
        43_000, 43_008, OVERRUN,
    ),
    "a write into a queue": (
        "TBuf<> b; TQue<TPosition::VECIN, 1> q; n ? pipe.InitBuffer(q, 1, 32) : pipe.InitBuffer(b, 32); "
        "Duplicate(large.Get<float>()[33792], 1.0F, 8)", 0, 1, OVERRUN,
    ),
    "an empty queue's tensor": (TWICE % 1 + "n ? Abs(g, t, 8) : pass_through(q)", 0, 1, MISUSE),
    "an empty queue's count": (TWICE % 1 + "if (n) q.HasTensorInQue()", 0, 1, MISUSE),
    "an empty queue's depth": ("if (n) { " + TWICE % 2 + "} else { " + TWICE % 1 + "}", 0, 1, MISUSE),
}  # fmt: skip
NAMES = [*RULES, *VALUES, *UNTIL_USED]
CASES = "\n".join(
    f"case {at}: {{ {statement}; break; }}"
    for at, statement in enumerate(
        [*(rule[0] for rule in RULES.values()), *VALUES.values(), *(each[0] for each in UNTIL_USED.values())]
    )
)
PROGRAM = Path(__file__).with_name("stated_rules.cpp").read_text().replace("// The test's cases.", CASES)


def run(name, number=0, **request):
    tensors = [np.arange(1, 257, dtype=np.float32)], [np.zeros(256, np.float32)]
    return harness.run(PROGRAM, *tensors, (NAMES.index(name), number), 4096, **request)


def faults(result):
    return {f"{each.severity} {each.code}" for each in result.recording.findings if each.severity != "note"}


@pytest.mark.parametrize("name", RULES)
def test_a_rule_and_its_twin(name):
    _, keeps, breaks, finding = RULES[name]
    kept = run(name, keeps)
    assert (kept.recording.status, faults(kept)) == ("finished", set())
    assert faults(run(name, breaks)) == {finding, *ALSO.get(name, ())}


@pytest.mark.parametrize("name", UNTIL_USED)
@pytest.mark.parametrize("holds_values", [True, False])
def test_a_fault_is_an_error_once_something_depends_on_it(name, holds_values):
    _, harmless, harmful, code = UNTIL_USED[name]
    assert faults(run(name, harmless, holds_values=holds_values)) == {f"warning {code}"}
    assert f"error {code}" in faults(run(name, harmful, holds_values=holds_values))


def test_cores_can_wait_for_each_other_by_a_global_variable():
    result = run("turns", 0, block_dim=4)
    assert (result.outputs[0][:64:16].tolist(), faults(result)) == ([4, 3, 2, 1], set())
    assert faults(run("turns", 1, block_dim=4)) == {"error kernel-failed"}


def test_no_repeats_and_an_empty_mask_have_no_finding():
    assert faults(run("no repeats")) == set()


@pytest.mark.parametrize(("name", "defined", "undefined"), [("pad", -1, -7), ("blocks", 1, 0)])
def test_a_result_that_the_device_does_not_promise_is_junk(name, defined, undefined):
    def is_steady(number):
        return len({run(name, number, second_junk=second).outputs[0].tobytes() for second in (False, True)}) == 1

    assert (is_steady(defined), is_steady(undefined)) == (True, False)


def test_a_core_reads_its_own_scalar_write():
    result = run("own write", second_junk=True)
    assert (result.outputs[0][2], faults(result)) == (5, set())


@pytest.mark.parametrize(
    ("drops", "second", "seen", "found"),
    [(1, False, 17, set()), (1, True, 17, set()), (0, False, 17, {"stale-read"}), (0, True, 0, {"stale-read"})],
)
def test_another_cores_store_is_old_in_the_second_run(drops, second, seen, found):
    result = run("other core", drops, block_dim=2, second_junk=second)
    assert (result.outputs[0][128], result.codes) == (seen, found)


# The stated rules' program has the forms that compile.
REFUSED = [
    ("Muls(h, h, 0.5F, 8)", "scalar of Muls"),
    ("Adds(f, f, 1, 64, 1, {1, 1, 8, 8})", "scalar of Adds"),
    ("Axpy(f, h, 1.0F, 8)", "scalar of Axpy"),
    ("Duplicate(f, 0.0, 8)", "scalar of Duplicate"),
    ("CompareScalar(bytes, h, 0, CMPMODE::LT, 128)", "scalar of CompareScalar"),
    ("Select(f, bytes, f, 0, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8)", "scalar of Select"),
    ("deep.AllocTensor(f)", "needs a queue of depth 0"),
    ("deep.DeQue(f)", "needs a queue of depth 0"),
    ("deep.FreeTensor(fixed)", "not const"),
    ("deep.FreeTensor(h[0])", "no temporary"),
    ("flat.AllocTensor<float>()", "works in place"),
    ("flat.DeQue<float>()", "works in place"),
    ("flat.FreeAllEvent()", "no FreeAllEvent"),
    ("flat.HasIdleBuffer()", "how full"),
]


# A build stops at its fifth error.
@pytest.mark.parametrize("refused", [REFUSED[:5], REFUSED[5:10], REFUSED[10:]])
def test_what_the_vendors_headers_refuse_does_not_compile(refused):
    start = """void kernel(uint8_t**, const int64_t*) {
        LocalTensor<half> h; LocalTensor<float> f; LocalTensor<uint8_t> bytes; const LocalTensor<float> fixed;
        TQue<TPosition::VECIN, 1> deep; TQue<TPosition::VECIN, 0> flat;"""
    with pytest.raises(CompileError) as error:
        harness.build(f"{start} {'; '.join(statement for statement, _ in refused)}; }}")
    refusals = re.findall(r"error: static.assert(?:ion)? failed(.*)", error.value.output)
    assert len(refusals) == len(refused)
    for _, words in refused:
        assert any(words in each for each in refusals), words
