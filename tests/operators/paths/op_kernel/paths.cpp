// Key 1 is slow, so that a sweep expects no large case to end. Key 2 is quicker, and key 3 is very slow.
#include "kernel_operator.h"

#ifndef DROPPED
#define DROPPED 0
#endif

__aicore__ inline void Copy(GM_ADDR x, GM_ADDR y, int64_t length, int64_t waits) {
    using namespace AscendC;
    constexpr int64_t kTile = 8;
    GlobalTensor<float> input, output;
    input.SetGlobalBuffer((__gm__ float*)x);
    output.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, kTile * sizeof(float));
    for (int64_t at = 0; at < length; at += kTile) {
        const uint32_t bytes = (length - at < kTile ? length - at : kTile) * sizeof(float);
        DataCopyPad(buffer.Get<float>(), input[at], DataCopyExtParams{1, bytes, 0, 0, 0}, {});
        for (int64_t each = 0; each < waits; ++each) PipeBarrier<PIPE_ALL>();
        DataCopyPad(output[at], buffer.Get<float>(), DataCopyExtParams{1, bytes, 0, 0, 0});
        PipeBarrier<PIPE_ALL>();
    }
}

extern "C" __global__ __aicore__ void paths(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    const int64_t length = *reinterpret_cast<__gm__ int64_t*>(tiling) - DROPPED;
    if (TILING_KEY_IS(1)) {
        Copy(x, y, length, 100);
    } else if (TILING_KEY_IS(2)) {
        Copy(x, y, length, 1);
    } else if (TILING_KEY_IS(3)) {
        Copy(x, y, length, 1000);
    }
}
