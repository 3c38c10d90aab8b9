"""What the timing of arch 3510 adds, against hand arithmetic on a chip with round figures."""

import numpy as np
import pytest

import tilecalc
from tests.standin import harness
from tests.timing.test_run_timing import LATENCY, ROUND
from tilecalc.native.child.kernel_records import TimingRequest
from tilecalc.rules.target import TARGETS

PROGRAM = """
__simd_vf__ inline void negate(__ubuf__ float* data, uint16_t rounds) {
    Reg::RegTensor<float> value;
    Reg::MaskReg mask = Reg::CreateMask<float>();
    for (uint16_t i = 0; i < rounds; ++i) {
        Reg::LoadAlign(value, data + i * 64);
        Reg::Neg(value, value, mask);
        Reg::StoreAlign(data + i * 64, value, mask);
    }
}

void kernel(uint8_t** tensors, const int64_t* numbers) {
    const int64_t tiles = numbers[0], buffers = numbers[1], rounds = numbers[2];
    GlobalTensor<float> x;
    x.SetGlobalBuffer((__gm__ float*)tensors[0]);
    for (int64_t tile = 0; tile < tiles; ++tile) {
        const uint8_t id = tile % buffers;
        LocalTensor<float> local(TPosition::VECCALC, id * 16384, 4096);
        Mutex::Lock<PIPE_MTE2>(id);
        DataCopy(local, x[tile * 4096], 4096);
        Mutex::Unlock<PIPE_MTE2>(id);
        Mutex::Lock<PIPE_V>(id);
        asc_vf_call<negate>((__ubuf__ float*)local.GetPhyAddr(), rounds);
        Mutex::Unlock<PIPE_V>(id);
    }
}
"""
# For a tile of 16,384 B, and for a function of 64 rounds with three calls each. A mask is free.
LOAD, FUNCTION = 128, 20 + 2 * 64 * 3


def cycles(tiles, buffers, rounds=64, holds_values=True):
    timing = TimingRequest(ROUND._replace(register_call_cycles=2), [], 0, 0, 0, None, ())
    inputs, numbers = [np.zeros(tiles * 4096, np.float32)], (tiles, buffers, rounds)
    result = harness.run(PROGRAM, inputs, (), numbers, target=TARGETS["3510"], timing=timing, holds_values=holds_values)
    assert not result.codes
    return result.recording.answer.timings.cycles


def test_a_register_level_function_takes_a_price_for_each_call():
    assert cycles(1, 1, rounds=64) - cycles(1, 1, rounds=54) == 10 * 3 * 2


@pytest.mark.parametrize("holds_values", [True, False])
@pytest.mark.parametrize(("buffers", "period"), [(1, LOAD + LATENCY + FUNCTION), (2, FUNCTION)])
def test_a_lock_holds_a_pipe_until_the_other_has_left_the_buffer(buffers, period, holds_values):
    longer, shorter = (cycles(tiles, buffers, holds_values=holds_values) for tiles in (20, 10))
    assert longer - shorter == 10 * period


def test_a_cold_launch_waits_for_its_inputs_only():
    def cold_wait(**keys):
        estimate = tilecalc.plan(shape=2**22, soc="Ascend950PR_9589", op="cast", replay="off", **keys).estimate
        return estimate.cold_microseconds - estimate.microseconds

    assert cold_wait(dtype="float32", out_dtype="float16") > 1.5 * cold_wait(dtype="float16", out_dtype="float32")
