// Copies the rows of x into the first rows of a cache, and their first values into `firsts`. `fault` selects a fault.
#include "kernel_operator.h"

namespace rows {
struct Sizes {
    uint32_t rows;
    uint32_t width;
};
struct Plan {
    Sizes sizes;
    int16_t shifts[3];
};
enum Fault : int32_t { kNone, kNudgesNextRow, kStoresJunk, kFollowsCore, kWritesPastEnd, kSkipsLastFirst };
}  // namespace rows

extern "C" __global__ __aicore__ void store_rows(GM_ADDR x, GM_ADDR firsts, GM_ADDR cache, GM_ADDR bias, int32_t fault,
                                                 GM_ADDR params) {
    using namespace AscendC;
    const auto* plan = reinterpret_cast<__gm__ rows::Plan*>(params);
    const uint32_t width = plan->sizes.width;
    GlobalTensor<float> xGm, firstsGm, cacheGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    firstsGm.SetGlobalBuffer((__gm__ float*)firsts);
    cacheGm.SetGlobalBuffer((__gm__ float*)cache);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 4096);
    LocalTensor<float> local = buffer.Get<float>();
    const DataCopyExtParams whole{1, width * 4, 0, 0, 0};
    for (uint32_t row = GetBlockIdx(); row < plan->sizes.rows; row += GetBlockNum()) {
        const bool is_last = row + 1 == plan->sizes.rows;
        DataCopyPad(local, xGm[row * width], whole, {});
        PipeBarrier<PIPE_ALL>();
        const float shift = plan->shifts[1] + (bias != nullptr ? *(__gm__ float*)bias : 0);
        Adds(local, local, fault == rows::kFollowsCore ? float(GetBlockIdx()) : shift, width);
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(cacheGm[row * width], local, whole);
        if (!(is_last && fault == rows::kSkipsLastFirst)) DataCopyPad(firstsGm[row], local, {1, 4, 0, 0, 0});
        PipeBarrier<PIPE_ALL>();
        if (is_last && fault == rows::kNudgesNextRow) {
            DataCopyPad(local, cacheGm[(row + 1) * width], whole, {});
            PipeBarrier<PIPE_ALL>();
            Muls(local, local, 1.00001f, width);
            PipeBarrier<PIPE_ALL>();
            DataCopyPad(cacheGm[(row + 1) * width], local, whole);  // nudge
        }
        if (is_last && fault == rows::kStoresJunk) DataCopyPad(cacheGm[(row + 1) * width], local[512], whole);
        if (is_last && fault == rows::kWritesPastEnd) cacheGm.SetValue(1 << 20, 0);  // past the end
    }
}
