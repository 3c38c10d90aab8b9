// A kernel that its binding launches directly. For each token t: cache[slots[t]] = decay * cache[slots[t]] + x[t].
// A token whose slot is negative is padding.
#include "kernel_operator.h"

using namespace AscendC;

struct UpdateTiling {
    int64_t tokens;
    int64_t tokensPerCore;
    int64_t width;
    uint32_t tile;
};

template <typename T>
__aicore__ inline void UpdateCache(GM_ADDR x, GM_ADDR slots, GM_ADDR cache, float decay, GM_ADDR tilingAddress) {
    const auto* tiling = reinterpret_cast<__gm__ UpdateTiling*>(tilingAddress);
    const int64_t width = tiling->width;
    const uint32_t tile = tiling->tile;
    const int64_t first = GetBlockIdx() * tiling->tokensPerCore;
    const int64_t end = first + tiling->tokensPerCore < tiling->tokens ? first + tiling->tokensPerCore : tiling->tokens;
    GlobalTensor<T> xGm, cacheGm;
    GlobalTensor<int32_t> slotsGm;
    xGm.SetGlobalBuffer((__gm__ T*)x);
    slotsGm.SetGlobalBuffer((__gm__ int32_t*)slots);
    cacheGm.SetGlobalBuffer((__gm__ T*)cache);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue, oldQueue;
    TQue<TPosition::VECOUT, 1> newQueue;
    pipe.InitBuffer(xQueue, 2, tile * sizeof(T));
    pipe.InitBuffer(oldQueue, 2, tile * sizeof(T));
    pipe.InitBuffer(newQueue, 2, tile * sizeof(T));

    for (int64_t token = first; token < end; ++token) {
        const int64_t slot = slotsGm.GetValue(token);
        if (slot < 0) {
            continue;
        }
        for (int64_t column = 0; column < width; column += tile) {
            const uint32_t count = width - column < tile ? width - column : tile;
            const DataCopyExtParams burst{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
            const DataCopyPadExtParams<T> noPadding{false, 0, 0, 0};

            LocalTensor<T> xLocal = xQueue.AllocTensor<T>();
            LocalTensor<T> oldLocal = oldQueue.AllocTensor<T>();
            DataCopyPad(xLocal, xGm[token * width + column], burst, noPadding);
            DataCopyPad(oldLocal, cacheGm[slot * width + column], burst, noPadding);
            xQueue.EnQue(xLocal);
            oldQueue.EnQue(oldLocal);

            xLocal = xQueue.DeQue<T>();
            oldLocal = oldQueue.DeQue<T>();
            LocalTensor<T> newLocal = newQueue.AllocTensor<T>();
            Muls(newLocal, oldLocal, static_cast<T>(decay), count);
            PipeBarrier<PIPE_V>();
            Add(newLocal, newLocal, xLocal, count);
            newQueue.EnQue(newLocal);
            xQueue.FreeTensor(xLocal);
            oldQueue.FreeTensor(oldLocal);

            newLocal = newQueue.DeQue<T>();
            DataCopyPad(cacheGm[slot * width + column], newLocal, burst);
            newQueue.FreeTensor(newLocal);
        }
    }
}

extern "C" __global__ __aicore__ void update_cache_float16(GM_ADDR x, GM_ADDR slots, GM_ADDR cache, float decay,
                                                           GM_ADDR tiling) {
    UpdateCache<half>(x, slots, cache, decay, tiling);
}

extern "C" __global__ __aicore__ void update_cache_float32(GM_ADDR x, GM_ADDR slots, GM_ADDR cache, float decay,
                                                           GM_ADDR tiling) {
    UpdateCache<float>(x, slots, cache, decay, tiling);
}
