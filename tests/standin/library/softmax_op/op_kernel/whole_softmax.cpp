#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void whole_softmax(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    const SoftMaxTiling plan = data.softmax;
    GlobalTensor<half> input;
    GlobalTensor<half> output;
    input.SetGlobalBuffer((__gm__ half*)x);
    output.SetGlobalBuffer((__gm__ half*)y);
    TPipe pipe;
    TBuf<> rows;
    TBuf<> room;
    pipe.InitBuffer(rows, plan.srcSize * sizeof(half));
    pipe.InitBuffer(room, data.roomBytes);
    const LocalTensor<half> values = rows.Get<half>();
    DataCopy(values, input, plan.srcSize);
    PipeBarrier<PIPE_ALL>();
    SoftMax(values, values, room.Get<uint8_t>(), plan, {plan.srcM, plan.srcK, plan.srcM, plan.srcK});
    PipeBarrier<PIPE_ALL>();
    DataCopy(output, values, plan.srcSize);
}
