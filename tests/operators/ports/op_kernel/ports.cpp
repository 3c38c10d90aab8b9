#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "ports_tiling.h"

using namespace AscendC;

template <typename T>
__aicore__ inline GlobalTensor<T> At(__gm__ void* address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

extern "C" __global__ __aicore__ void ports(GM_ADDR parts, GM_ADDR indices, GM_ADDR stride, GM_ADDR counter,
                                            GM_ADDR bias, GM_ADDR y, GM_ADDR counterOut, GM_ADDR workspace,
                                            GM_ADDR tilingAddress) {
    REGISTER_TILING_DEFAULT(PortsTiling);
    GET_TILING_DATA_WITH_STRUCT(PortsTiling, tiling, tilingAddress);
    ListTensorDesc list(parts);
    for (int32_t pick = 0; pick < tiling.picks; ++pick) {
        const int64_t position = int64_t{At<int32_t>(indices).GetValue(pick)} * tiling.stride + tiling.shift;
        float sum = 0;
        for (int32_t part = 0; part < tiling.parts; ++part) {
            sum += At<float>(list.GetDataPtr<float>(part)).GetValue(position);
        }
        At<float>(y).SetValue(pick, tiling.scale * sum + (tiling.hasBias ? At<float>(bias).GetValue(0) : 0));
    }
    At<float>(counterOut).SetValue(0, At<float>(counter).GetValue(0) + 1);
}
