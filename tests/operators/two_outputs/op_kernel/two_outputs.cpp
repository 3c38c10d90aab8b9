// Its fault: it writes only 32 bits of `count`, whatever the dtype.
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void two_outputs(GM_ADDR x, GM_ADDR y, GM_ADDR count, GM_ADDR workspace,
                                                  GM_ADDR tiling) {
    const int64_t length = *reinterpret_cast<__gm__ int64_t*>(tiling);
    for (int64_t at = 0; at < length; ++at) {
        reinterpret_cast<__gm__ float*>(y)[at] = reinterpret_cast<__gm__ float*>(x)[at];
    }
    *reinterpret_cast<__gm__ int32_t*>(count) = static_cast<int32_t>(length);
}
