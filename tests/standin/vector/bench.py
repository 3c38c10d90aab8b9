"""Runs one vector statement on four UB buffers, and compares every byte of the destination with numpy's answer.

The statement sees the tensors `d` (destination), `a`, `b` and `t` (a temporary), and the numbers `n`. `S` is
the type of the elements of `a`, which a scalar must have.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import ml_dtypes
import numpy as np

from tests.standin import harness

BUFFER_BYTES = 16_384
f16, f32, bf16 = np.float16, np.float32, ml_dtypes.bfloat16
i8, i16, i32, i64 = np.int8, np.int16, np.int32, np.int64
u8, u16, u32, u64 = np.uint8, np.uint16, np.uint32, np.uint64
_FLOAT_NAMES = {
    "float16": "half",
    "float32": "float",
    "bfloat16": "bfloat16_t",
    "float64": "double",
    "complex64": "complex64",
    "float8_e4m3fn": "fp8_e4m3fn_t",
    "float8_e5m2": "fp8_e5m2_t",
    "bool": "bool",
}


def c_type(dtype):
    name = np.dtype(dtype).name
    return _FLOAT_NAMES.get(name, f"{name}_t")


def values(dtype, seed=0, low=None, high=None):
    """A full buffer: integers over their whole range, and floats of a few units."""
    rng, count = np.random.default_rng(seed), BUFFER_BYTES // np.dtype(dtype).itemsize
    if np.issubdtype(dtype, np.integer):
        bounds = np.iinfo(dtype)
        return rng.integers(bounds.min if low is None else low, high or bounds.max, count, dtype)
    return rng.uniform(-4 if low is None else low, high or 4, count).astype(dtype)


def _filled(given, seed):
    if not isinstance(given, np.ndarray):
        return values(given, seed)
    return np.resize(given, BUFFER_BYTES // given.itemsize)


@dataclass
class Case:
    statement: str
    # Takes d, a and b. It changes d, or gives its first elements. None: only the findings are checked.
    expect: Callable | None
    # Each is a dtype, or values that are repeated to fill the buffer. By default a is like d, and b like a.
    d: object = f32
    a: object = None
    b: object = None
    codes: set = field(default_factory=set)
    rtol: float = 0

    def __post_init__(self):
        self.d = _filled(self.d, 1)
        self.a = _filled(self.d.dtype if self.a is None else self.a, 2)
        self.b = _filled(self.a.dtype if self.b is None else self.b, 3)

    def __str__(self):
        return f"{self.a.dtype} to {self.d.dtype}: {self.statement}"


_PROGRAM = """
using Bytes = const LocalTensor<uint8_t>&;
{functions}
void (*const cases[])(Bytes, Bytes, Bytes, Bytes, const int64_t*) = {{{names}}};

void kernel(uint8_t** tensors, const int64_t* numbers) {{
    TPipe pipe;
    TBuf<> buffers[4];
    GlobalTensor<uint8_t> memory[4];
    for (int i = 0; i < 4; ++i) {{
        pipe.InitBuffer(buffers[i], {size});
        memory[i].SetGlobalBuffer(tensors[i]);
        if (i < 3) DataCopy(buffers[i].Get<uint8_t>(), memory[i], {size});
    }}
    PipeBarrier<PIPE_ALL>();
    cases[numbers[0]](buffers[0].Get<uint8_t>(), buffers[1].Get<uint8_t>(), buffers[2].Get<uint8_t>(),
                      buffers[3].Get<uint8_t>(), numbers + 1);
    PipeBarrier<PIPE_ALL>();
    DataCopy(memory[3], buffers[0].Get<uint8_t>(), {size});
}}
"""


class Bench:
    """Many cases in one program."""

    def __init__(self, cases, target=harness.DEFAULT_TARGET, opening=""):
        self.cases, self.target = list(cases), target
        self.program = opening + _PROGRAM.format(
            functions="\n".join(self._function(at, case) for at, case in enumerate(self.cases)),
            names=", ".join(f"case{at}" for at in range(len(self.cases))),
            size=BUFFER_BYTES,
        )

    @staticmethod
    def _function(at, case):
        types = {"d": case.d.dtype, "a": case.a.dtype, "b": case.b.dtype, "t": case.a.dtype}
        views = "".join(f"auto {name} = {name}0.ReinterpretCast<{c_type(dtype)}>(); " for name, dtype in types.items())
        views += f"using S = {c_type(case.a.dtype)}; "
        body = f"{views}{case.statement};" + " SetMaskNorm();" * ("SetMaskCount" in case.statement)
        return f"void case{at}(Bytes d0, Bytes a0, Bytes b0, Bytes t0, const int64_t* n) {{ {body} }}"

    def run(self, case, numbers=(), **request):
        at = next(at for at, each in enumerate(self.cases) if each is case)
        inputs = [array.view(u8) for array in (case.d, case.a, case.b)]
        return harness.run(self.program, inputs, [(BUFFER_BYTES, u8)], [at, *numbers], target=self.target, **request)

    def check(self, case):
        result = self.run(case)
        assert result.recording.status == "finished"
        assert result.codes == case.codes
        if case.expect is None:
            return
        expected = case.d.copy()
        with np.errstate(all="ignore"):
            leading = case.expect(expected, case.a.copy(), case.b.copy())
            if leading is not None:
                expected[: len(leading)] = leading
        actual = result.outputs[0].view(expected.dtype)
        if np.issubdtype(expected.dtype, np.integer):
            np.testing.assert_array_equal(actual, expected)
        else:
            wide = f32 if expected.itemsize < 8 else expected.dtype
            np.testing.assert_allclose(actual.astype(wide), expected.astype(wide), rtol=case.rtol, atol=0)


def places(dtype, lanes, repeats, block_stride=1, repeat_stride=8):
    """The element indices of these lanes, a row per repeat."""
    per_block = 32 // np.dtype(dtype).itemsize
    block, within = np.divmod(np.asarray(lanes, int), per_block)
    return (np.arange(repeats)[:, None] * repeat_stride + block * block_stride) * per_block + within


def put(array, indices, new):
    array[indices] = new


def bits_of(array):
    return np.unpackbits(array.view(u8), bitorder="little").astype(bool)


def packed(truths):
    return np.packbits(truths, bitorder="little")
