"""Forms of the API that real kernels use, though the reference does not show them."""

import numpy as np

from tests.standin.harness import run

PROGRAM = """
template <void (*call)(const LocalTensor<float>&, const LocalTensor<float>&, const int32_t&)>
void Apply(const LocalTensor<float>& tensor, int32_t count) {
    call(tensor, tensor, count);  // line 4
}

void kernel(uint8_t** tensors, const int64_t* n) {
    static_assert(std::is_same_v<__bf16, bfloat16_t>);
    PRELOAD(2);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, 32);
    GlobalTensor<float> x, y;
    x.SetGlobalBuffer(reinterpret_cast<float*>(tensors[0]));
    y.SetGlobalBuffer(reinterpret_cast<float*>(tensors[1]));
    LocalTensor<float> local = queue.AllocTensor<float>();
    DataCopy(local, x, 8);
    queue.EnQue(local);
    queue.DeQue();
    Apply<Abs>(local, n[0]);
    PipeBarrier<PIPE_ALL>();
    DataCopy(y, local, 8);
    queue.FreeTensor(local);
}
"""


def absolute(count):
    return run(PROGRAM, [-np.arange(8, dtype=np.float32)], [((8,), np.float32)], [count])


def test_a_dequeue_with_no_type_orders_the_load():
    result = absolute(8)
    assert (result.codes, result.outputs[0].tolist()) == (set(), list(range(8)))


def test_a_call_through_a_pointer_has_the_users_line():
    assert absolute(9).finding("buffer-overrun").line == 4
