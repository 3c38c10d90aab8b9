// A kernel alone: z = x + y in float16. Its struct and its loop are those of the scheme block-factor.
#include "kernel_operator.h"

using namespace AscendC;

struct AddTiling {
    int64_t totalNum;
    int64_t blockFactor;
    int64_t ubFactor;
};

extern "C" __global__ __aicore__ void add_kernel(GM_ADDR x, GM_ADDR y, GM_ADDR z, AddTiling tiling) {
    const int64_t start = GetBlockIdx() * tiling.blockFactor;
    const int64_t end = start + tiling.blockFactor < tiling.totalNum ? start + tiling.blockFactor : tiling.totalNum;
    if (start >= end) {
        return;
    }
    GlobalTensor<half> xGm, yGm, zGm;
    xGm.SetGlobalBuffer((__gm__ half*)x, tiling.totalNum);
    yGm.SetGlobalBuffer((__gm__ half*)y, tiling.totalNum);
    zGm.SetGlobalBuffer((__gm__ half*)z, tiling.totalNum);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue, yQueue;
    TQue<TPosition::VECOUT, 1> zQueue;
    pipe.InitBuffer(xQueue, 2, tiling.ubFactor * sizeof(half));
    pipe.InitBuffer(yQueue, 2, tiling.ubFactor * sizeof(half));
    pipe.InitBuffer(zQueue, 2, tiling.ubFactor * sizeof(half));

    for (int64_t offset = start; offset < end; offset += tiling.ubFactor) {
        const uint32_t count = end - offset < tiling.ubFactor ? end - offset : tiling.ubFactor;
        const DataCopyExtParams burst{1, static_cast<uint32_t>(count * sizeof(half)), 0, 0, 0};
        const DataCopyPadExtParams<half> noPadding{false, 0, 0, 0};

        LocalTensor<half> xLocal = xQueue.AllocTensor<half>();
        LocalTensor<half> yLocal = yQueue.AllocTensor<half>();
        DataCopyPad(xLocal, xGm[offset], burst, noPadding);
        DataCopyPad(yLocal, yGm[offset], burst, noPadding);
        xQueue.EnQue(xLocal);
        yQueue.EnQue(yLocal);

        xLocal = xQueue.DeQue<half>();
        yLocal = yQueue.DeQue<half>();
        LocalTensor<half> zLocal = zQueue.AllocTensor<half>();
        Add(zLocal, xLocal, yLocal, count);
        zQueue.EnQue(zLocal);
        xQueue.FreeTensor(xLocal);
        yQueue.FreeTensor(yLocal);

        zLocal = zQueue.DeQue<half>();
        DataCopyPad(zGm[offset], zLocal, burst);
        zQueue.FreeTensor(zLocal);
    }
}
