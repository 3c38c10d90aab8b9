#include "kernel_operator.h"
using namespace AscendC;
using T = int64_t;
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
    Duplicate(b.ReinterpretCast<int32_t>(), 0, 2 * N);
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(b, xg, DataCopyExtParams{1, 8, 0, 0, 0}, DataCopyPadExtParams<T>{true, 0, 3, -7});
    PipeBarrier<PIPE_ALL>();
    AscendC::printf("%ld\n", b.GetValue(3));
    PipeBarrier<PIPE_ALL>();
    DataCopy(yg, b, N);
}
