// Copies x to z, and loads the start of y.
#include "kernel_operator.h"
#include "shapes_tiling.h"

using namespace AscendC;

__aicore__ inline void Copy(GM_ADDR x, GM_ADDR y, GM_ADDR z, const ShapesTiling& tiling) {
    GlobalTensor<float> xGm, yGm, zGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    zGm.SetGlobalBuffer((__gm__ float*)z);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, TILE * sizeof(float));
    const LocalTensor<float> local = buffer.Get<float>();
    if (tiling.mode == 2) {
        TBuf<TPosition::VECCALC> second;
        pipe.InitBuffer(second, TILE * sizeof(half));
        Duplicate(second.Get<float>(), 0.0F, TILE / 2);
    }
    const DataCopyPadExtParams<float> noPadding{false, 0, 0, 0};
    if (tiling.extra > 0) {
        DataCopyPad(local, yGm, DataCopyExtParams{1, static_cast<uint32_t>(tiling.extra * 4), 0, 0, 0}, noPadding);
    }
    for (int64_t at = 0; tiling.length < 0 && at < (int64_t{1} << 40); ++at)
        Duplicate(local, static_cast<float>(at), 8);
    const int64_t start = GetBlockIdx() * tiling.share;
    const int64_t stop = start + tiling.share < tiling.length ? start + tiling.share : tiling.length;
    for (int64_t at = start; at < stop; at += TILE) {
        const DataCopyExtParams burst{1, static_cast<uint32_t>((stop - at < TILE ? stop - at : TILE) * 4), 0, 0, 0};
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(local, xGm[at], burst, noPadding);
        if (tiling.spoilsValue) local.SetValue(0, 9);
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(zGm[at], local, burst);
    }
}

extern "C" __global__ __aicore__ void shapes(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(ShapesTiling);
    GET_TILING_DATA_WITH_STRUCT(ShapesTiling, tilingData, tiling);
    if (TILING_KEY_IS(0)) {
        Copy(x, y, z, tilingData);
    } else if (TILING_KEY_IS(1)) {
        Copy(x, y, z, tilingData);
    } else if (TILING_KEY_IS(2)) {
        Copy(x, y, z, tilingData);
    }
}
