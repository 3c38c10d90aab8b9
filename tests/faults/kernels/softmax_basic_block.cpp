#include "kernel_operator.h"
using namespace AscendC;
using T = float;
extern "C" __global__ __aicore__ void k(GM_ADDR x, GM_ADDR y) {
    constexpr int N = 120;
    GlobalTensor<T> xg, yg;
    xg.SetGlobalBuffer((__gm__ T*)x + N * GetBlockIdx());
    yg.SetGlobalBuffer((__gm__ T*)y + N * GetBlockIdx());
    TPipe pipe;
    TBuf<> ab, bb, cb;
    pipe.InitBuffer(ab, N * sizeof(T));
    pipe.InitBuffer(bb, N * sizeof(T));
    pipe.InitBuffer(cb, 16384);
    LocalTensor<T> a = ab.Get<T>(), b = bb.Get<T>();
    DataCopy(a, xg, N);
    PipeBarrier<PIPE_ALL>();
    SoftMaxTiling t;
    auto tmp = cb.Get<uint8_t>();
    SoftMax<T, false, true>(b, a, tmp, t, {3, 40, 3, 40});  // a basic block needs m % 8 == 0 and n % 64 == 0
    PipeBarrier<PIPE_ALL>();
    DataCopy(yg, b, N);
}
