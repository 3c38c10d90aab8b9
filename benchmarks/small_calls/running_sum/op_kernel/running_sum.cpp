#include "kernel_operator.h"

using namespace AscendC;

// All the work is on the scalar pipe: one read and one write of global memory for each element.
extern "C" __global__ __aicore__ void running_sum(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x, tilingData.length);
    yGm.SetGlobalBuffer((__gm__ float*)y, tilingData.length);
    float sum = 0;
    for (uint64_t at = 0; at < tilingData.length; ++at) {
        sum += xGm.GetValue(at);
        yGm.SetValue(at, sum);
    }
}
