#include "kernel_operator.h"

constexpr int kThreads = 1024;

__simt_vf__ __launch_bounds__(kThreads) void copy(__gm__ float* x, __gm__ float* y, uint64_t length) {
    for (uint64_t at = blockIdx.x * blockDim.x + threadIdx.x; at < length; at += gridDim.x * blockDim.x) y[at] = x[at];
}

extern "C" __global__ __aicore__ void thread_copy(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    asc_vf_call<copy>(dim3(kThreads), (__gm__ float*)x, (__gm__ float*)y, tilingData.length);
}
