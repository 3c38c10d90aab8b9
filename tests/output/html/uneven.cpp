// Core 0 is idle. The others copy a share in many small tiles, and the last then runs a slow loop.
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void uneven(GM_ADDR x, GM_ADDR y) {
    constexpr int64_t tile = 8, share = 400 * tile;
    if (GetBlockIdx() == 0) return;
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x + (GetBlockIdx() - 1) * share);
    yGm.SetGlobalBuffer((__gm__ float*)y + (GetBlockIdx() - 1) * share);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, share * sizeof(float));
    LocalTensor<float> values = buffer.Get<float>();
    for (int64_t at = 0; at < share; at += tile) {
        DataCopy(values[at], xGm[at], tile);
    }
    PipeBarrier<PIPE_ALL>();
    if (GetBlockIdx() == GetBlockNum() - 1) {
        for (int round = 0; round < 2000; ++round) {
            Abs(values, values, share);
            PipeBarrier<PIPE_V>();
        }
    }
    Abs(values, values, share);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yGm, values, share);
}
