#include "kernel_operator.h"
using namespace AscendC;
using T = half;
extern "C" __global__ __aicore__ void k(GM_ADDR x, GM_ADDR y) {
    constexpr int N = 256;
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
    TQue<TPosition::VECIN, 1> q;
    pipe.InitBuffer(q, 1, 512);
    LocalTensor<T> t;
    q.AllocTensor(t);  // the in-place form needs depth 0
    q.EnQue(t);
    const LocalTensor<T> u = q.DeQue<T>();
    q.FreeTensor(u);  // FreeTensor takes a non-const reference
    Adds(b, a, T(0), N);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yg, b, N);
}
