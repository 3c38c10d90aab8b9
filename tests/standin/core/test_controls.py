"""Saturation, cores that take turns, and the toolkit's inner functions."""

import numpy as np
import pytest

from tests.standin.harness import run

PROGRAM = """
const float lowest = *(float*)&F32_NEG_INF;
void kernel(uint8_t** tensors, const int64_t* numbers) {
    const int64_t choice = numbers[0], variant = numbers[1];
    TPipe pipe;
    TBuf<> buffers[3];
    for (auto& each : buffers) pipe.InitBuffer(each, 512);
    LocalTensor<half> a = buffers[0].Get<half>(), b = buffers[1].Get<half>();
    LocalTensor<int32_t> copy = buffers[2].Get<int32_t>();
    GlobalTensor<half> x, y;
    GlobalTensor<int32_t> flags;
    x.SetGlobalBuffer((half*)tensors[0]);
    y.SetGlobalBuffer((half*)tensors[1]);
    flags.SetGlobalBuffer((int32_t*)tensors[2]);
    DataCopyPadGm2UBImpl((half*)a.GetPhyAddr(), x.GetPhyAddr(), {1, 512, 0, 0, 0}, {});
    DuplicateImpl<half>((half*)b.GetPhyAddr(), 0, 256);
    PipeBarrier<PIPE_ALL>();
    if (choice == 0) {
        if (variant == 1) SetSaturationFlag<SaturationMode::FLOAT>(true);
        if (variant >= 2) AscendCUtils::SetOverflow(0);
        if (variant == 3) SetCtrlSpr<48, 48>(1);
        if (variant == 4) SetCtrlSpr<60, 60>(0);
        Muls(b, a, half(2), 16);
        Exp<half, 0>(b[16], a, 16);
        Duplicate(b[32], half(float(GetSaturationFlag<SaturationMode::FLOAT>() + 2 * GetCtrlSpr<48, 48>())), 16);
        Duplicate(b[48], half(lowest), 16);
    } else if (choice == 1) {
        SetSaturationFlag<SaturationMode::CAST>(variant != 0);
        Cast(b.ReinterpretCast<int8_t>(), a, RoundMode::CAST_RINT, 32);
    } else if (choice == 2) {
        half *from[16], *to[16];
        for (int i = 0; i < 16; ++i) {
            from[i] = (half*)a.GetPhyAddr() + 16 * i;
            to[i] = (half*)b.GetPhyAddr() + 16 * (i + variant);
        }
        TransDataTo5HDImpl(to, from, {});
    } else {
        // In two rounds, each core doubles y and adds its number.
        if (variant != 1) InitDetermineComputeWorkspace(flags, copy);
        for (int round = 0; round < 2; ++round) {
            if (variant != 2) WaitPreBlock(flags, variant == 4 ? copy[104] : copy);
            if (round + GetBlockIdx() > 0) DataCopy(b, y, 256);
            PipeBarrier<PIPE_ALL>();
            Muls(b, b, half(2), 256);
            Adds(b, b, half(float(GetBlockIdx())), 256);
            PipeBarrier<PIPE_ALL>();
            DataCopy(y, b, 256);
            if (variant != 3) NotifyNextBlock(flags, copy);
        }
        return;
    }
    PipeBarrier<PIPE_ALL>();
    DataCopyUB2GMImpl(y.GetPhyAddr(), (half*)b.GetPhyAddr(), {1, 16, 0, 0});
}
"""
X = np.float16([60000, -60000, np.nan, 1.5, 300, -129.5, *range(250)])


def result_of(*numbers, **request):
    return run(PROGRAM, [X], [(256, np.float16)], numbers, workspace_bytes=96, **request)


@pytest.mark.parametrize(("variant", "saturates"), [(0, False), (1, True), (2, True), (3, False)])
def test_floats_saturate_only_when_told(variant, saturates):
    result = result_of(0, variant)
    with np.errstate(over="ignore"):
        exact = np.concatenate([X[:16] * 2, np.exp(X[:16])])
    assert result.codes == set()
    np.testing.assert_allclose(result.outputs[0][:32], np.nan_to_num(exact) if saturates else exact, rtol=1e-3)
    assert (result.outputs[0][32], result.outputs[0][48]) == (1 if saturates else 2, -np.inf)


def test_other_control_bits_are_for_other_chips():
    assert result_of(0, 4).codes == {"unsupported"}


@pytest.mark.parametrize("saturates", [0, 1])
def test_a_cast_without_saturation_keeps_the_low_bits(saturates):
    whole = np.rint(np.nan_to_num(X[:32])).astype(np.int64)
    expected = (whole.clip(-128, 127) if saturates else whole).astype(np.int8)
    np.testing.assert_array_equal(result_of(1, saturates).outputs[0].view(np.int8)[:32], expected)


def test_a_transpose_of_pointers_is_checked_like_one_of_tensors():
    result = result_of(2, 0)
    assert result.codes == set()
    np.testing.assert_array_equal(result.outputs[0], X.reshape(16, 16).T.ravel())
    assert result_of(2, 10**6).codes


def test_cores_take_turns():
    result, expected = result_of(3, 0, block_dim=3), 0
    for core in [0, 1, 2] * 2:
        expected = 2 * expected + core
    assert result.codes == set() and set(result.outputs[0]) == {expected}


@pytest.mark.parametrize(("variant", "code"), [(1, "race"), (2, "race"), (3, "deadlock"), (4, "buffer-overrun")])
def test_faults_in_taking_turns(variant, code):
    assert code in result_of(3, variant, block_dim=3).codes
