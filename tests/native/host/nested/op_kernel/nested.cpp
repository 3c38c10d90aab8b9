#include "kernel_operator.h"

#define SECOND_KEY (1 + 1)
constexpr uint64_t kThirdKey = 3;

extern "C" __global__ __aicore__ void nested(GM_ADDR x, GM_ADDR y, GM_ADDR extra, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    AscendC::GlobalTensor<int64_t> result;
    result.SetGlobalBuffer((__gm__ int64_t*)y);
    if (TILING_KEY_IS(1)) {
        GET_TILING_DATA_WITH_STRUCT(Outer, outer, tiling);
        result.SetValue(0, outer.first + outer.inner.small + outer.inner.pair[1] + 1000 * data.last);
    } else if (TILING_KEY_IS(SECOND_KEY) || TILING_KEY_IS(kThirdKey)) {
        result.SetValue(0, data.last);
    }
    // TILING_KEY_IS(4) is only a comment.
}
