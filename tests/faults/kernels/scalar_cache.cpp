#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void k(GM_ADDR x, GM_ADDR y) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> b;
    pipe.InitBuffer(b, 64);
    auto t = b.Get<float>();
    GlobalTensor<float> X, Y;
    X.SetGlobalBuffer((__gm__ float*)x);
    Y.SetGlobalBuffer((__gm__ float*)y);
    Duplicate(t, 0.0f, 16);
    PipeBarrier<PIPE_ALL>();
    DataCopy(Y, t, 16);
    PipeBarrier<PIPE_ALL>();
    float first = Y.GetValue(0);  // caches the line
    DataCopy(t, X, 16);
    PipeBarrier<PIPE_ALL>();
    DataCopy(Y, t, 16);
    PipeBarrier<PIPE_ALL>();
    float second = Y.GetValue(0);  // stale on the device
    Duplicate(t, first + second, 16);
    PipeBarrier<PIPE_ALL>();
    DataCopy(Y, t, 16);
}
