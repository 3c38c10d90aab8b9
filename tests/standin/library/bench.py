"""Builds one program from many C++ statements, and runs one of them on tensors in the UB.

A statement sees the tensors a to h, each a buffer of its own with elements of T, and the bytes `tmp`.
"""

from typing import NamedTuple

import ml_dtypes
import numpy as np

from tests.standin import harness

SLOTS = "abcdefgh"
SLOT_BYTES = 4096
TEMPORARY_BYTES = 65536
DTYPES = {
    "half": np.float16,
    "float": np.float32,
    "bfloat16_t": ml_dtypes.bfloat16,
    **{f"{name}_t": np.dtype(name).type for name in ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64")},
}

_PROGRAM = """
template <typename U, typename T> LocalTensor<U> as(const LocalTensor<T>& t) { return t.template ReinterpretCast<U>(); }
template <typename T> LocalTensor<T> first(LocalTensor<T> t, uint32_t count) { t.SetSize(count); return t; }
using Pattern::Reduce::AR;
using Pattern::Reduce::RA;
constexpr CumSumConfig kDown{false, false, false};
constexpr SoftmaxConfig kSingle{true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
LocalTensor<uint8_t> slots[8], tmp;
template <typename T> struct Slots {
    LocalTensor<T> a = as<T>(slots[0]), b = as<T>(slots[1]), c = as<T>(slots[2]), d = as<T>(slots[3]);
    LocalTensor<T> e = as<T>(slots[4]), f = as<T>(slots[5]), g = as<T>(slots[6]), h = as<T>(slots[7]);
};
#define CASE(type, ...) [] { using T = type; auto [a, b, c, d, e, f, g, h] = Slots<T>(); __VA_ARGS__; },
void (*const cases[])() = {
%s
};
void kernel(uint8_t** tensors, const int64_t* numbers) {
    TPipe pipe;
    TBuf<> buffers[10];
    GlobalTensor<uint8_t> before, after;
    before.SetGlobalBuffer(tensors[0]);
    after.SetGlobalBuffer(tensors[1]);
    for (int at = 0; at < 8; ++at) {
        pipe.InitBuffer(buffers[at], 4096);
        slots[at] = buffers[at].Get<uint8_t>();
        DataCopy(slots[at], before[at * 4096], 4096);
    }
    pipe.InitBuffer(buffers[8], 65536);
    tmp = first(buffers[8].Get<uint8_t>(), numbers[1]);
    if (numbers[2] > 0) pipe.InitBuffer(buffers[9], numbers[2]);
    PipeBarrier<PIPE_ALL>();
    cases[numbers[0]]();
    PipeBarrier<PIPE_ALL>();
    for (int at = 0; at < 8; ++at) DataCopy(after[at * 4096], slots[at], 4096);
}
"""


class Statement(NamedTuple):
    type: str
    code: str


class Outcome(NamedTuple):
    before: dict[str, np.ndarray]
    after: dict[str, np.ndarray]
    result: harness.Result

    @property
    def faults(self):
        return {(str(each.code), each.severity) for each in self.result.recording.findings if each.severity != "note"}


class Bench:
    def __init__(self, statements):
        self.statements = list(dict.fromkeys(statements))
        self.program = _PROGRAM % "\n".join(f"CASE({each.type}, {each.code})" for each in self.statements)

    def run(self, statement, given=None, temporary_bytes=TEMPORARY_BYTES, ub_top=0, **request):
        """`given` has arrays by slot. `ub_top` is where the declared buffers end."""
        image = np.full((len(SLOTS), SLOT_BYTES), 0x3C, np.uint8)
        for slot, array in (given or {}).items():
            image[SLOTS.index(slot), : array.nbytes] = np.frombuffer(array.tobytes(), np.uint8)
        numbers = (self.statements.index(statement), temporary_bytes, ub_top - image.size - TEMPORARY_BYTES)
        result = harness.run(self.program, [image], [(image.shape, np.uint8)], numbers, **request)
        after = dict(zip(SLOTS, result.outputs[0], strict=True)) if result.outputs else {}
        return Outcome(dict(zip(SLOTS, image, strict=True)), after, result)
