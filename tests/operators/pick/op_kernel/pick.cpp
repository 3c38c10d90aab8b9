// Gathers rows, and writes zeros for an index out of range. It has a race for wide rows, and an overrun with `flip`.
#include "kernel_operator.h"
#include "pick_tiling_data.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void pick(GM_ADDR x, GM_ADDR indices, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(PickTilingData);
    GET_TILING_DATA_WITH_STRUCT(PickTilingData, t, tiling);
    GlobalTensor<float> xg, yg;
    GlobalTensor<int32_t> ig;
    xg.SetGlobalBuffer((__gm__ float*)x);
    yg.SetGlobalBuffer((__gm__ float*)y);
    ig.SetGlobalBuffer((__gm__ int32_t*)indices);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buf;
    pipe.InitBuffer(buf, 16384);
    LocalTensor<float> l = buf.Get<float>();
    DataCopyExtParams p{1, (uint32_t)(t.cols * 4), 0, 0, 0};
    for (int64_t k = GetBlockIdx(); k < t.count; k += 2) {
        int64_t at = ig.GetValue(k);
        if (at >= 0 && at < t.rows) {
            DataCopyPad(l, xg[at * t.cols], p, DataCopyPadExtParams<float>{false, 0, 0, 0});
            // FAULT: no barrier for wide rows
            if (t.cols <= 1024) PipeBarrier<PIPE_ALL>();
        } else {
            Duplicate(l, 0.0f, t.cols);
            PipeBarrier<PIPE_ALL>();
        }
        DataCopyPad(yg[(t.flip ? t.count - k : k) * t.cols], l, p);
        PipeBarrier<PIPE_ALL>();
    }
}
