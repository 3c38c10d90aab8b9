#include "kernel_operator.h"
using namespace AscendC;
using T = float;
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
    auto p = cb.Get<uint16_t>();
    Duplicate(p, uint16_t(0xFFFF), 128);
    uint64_t kept = 0;
    GatherMask(b, a, p, false, 0, {1, 4, 8, 0}, kept);  // float needs a uint32 pattern
    auto m = cb.Get<half>();
    Compare(m, a, a, CMPMODE::EQ, N);  // dst must be (u)int8
    Select(b, m, a, a, SELMODE::VSEL_TENSOR_TENSOR_MODE, N);
    PipeBarrier<PIPE_ALL>();
    DataCopy(yg, b, N);
}
