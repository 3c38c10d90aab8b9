// A sum on one core, whose rounding depends on its tile.
#include "kernel_operator.h"
using namespace AscendC;

struct Sizes {
    int32_t length;
    int32_t tile;
};

extern "C" __global__ __aicore__ void tuned_sum(GM_ADDR x, GM_ADDR y, Sizes sizes) {
    GlobalTensor<float> source, target;
    source.SetGlobalBuffer((__gm__ float*)x);
    target.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    TBuf<> tileBuffer, workBuffer;
    pipe.InitBuffer(tileBuffer, sizes.tile * sizeof(float));
    pipe.InitBuffer(workBuffer, sizes.tile * sizeof(float));
    const LocalTensor<float> tile = tileBuffer.Get<float>(), work = workBuffer.Get<float>();
    float sum = 0;
    for (int32_t offset = 0; offset < sizes.length; offset += sizes.tile) {
        const int32_t count = sizes.length - offset < sizes.tile ? sizes.length - offset : sizes.tile;
        DataCopy(tile, source[offset], count);
        PipeBarrier<PIPE_ALL>();
        ReduceSum(work, tile, work, count);
        PipeBarrier<PIPE_ALL>();
        sum += work.GetValue(0);
    }
    target.SetValue(0, sum);
}
