#include "kernel_operator.h"
#include "modes.h"

using namespace AscendC;

constexpr int64_t kTileBytes = 64 * 1024;

template <typename T>
__aicore__ inline void Scale(const LocalTensor<T>& tile, float factor, uint32_t count) {
    Muls(tile, tile, static_cast<T>(factor), count);
    PipeBarrier<PIPE_ALL>();
}

template <typename T>
__aicore__ inline void Negate(const LocalTensor<T>& tile, uint32_t count) {
    Scale(tile, -1.0f, count);
}

template <typename T, typename Tiling>
__aicore__ inline void Compute(const LocalTensor<T>& tile, const Tiling& tiling, uint32_t count) {
    switch (tiling.mode) {
        case kUsesForgottenField:
            Scale(tile, 1.0f + tiling.forgotten, count);
            break;
        case kNegates:
            Negate(tile, count);
            break;
        case kDoublesTwice:
            for (int64_t round = 0; round < tiling.mode / 4; ++round) {
                Scale(tile, 2.0f, count);
            }
            break;
        default:
            break;
    }
}

template <typename T, typename Tiling>
__aicore__ inline void Copy(GM_ADDR x, GM_ADDR y, const Tiling& tiling) {
    constexpr int64_t kTile = kTileBytes / sizeof(T);
    const int64_t start = GetBlockIdx() * tiling.share;
    const int64_t stop = start + tiling.share < tiling.length ? start + tiling.share : tiling.length;
    GlobalTensor<T> input, output;
    input.SetGlobalBuffer((__gm__ T*)x);
    output.SetGlobalBuffer((__gm__ T*)y);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, kTileBytes);
    LocalTensor<T> tile = buffer.template Get<T>();
    for (int64_t offset = start; offset < stop; offset += kTile) {
        const uint32_t count = stop - offset < kTile ? stop - offset : kTile;
        const DataCopyExtParams burst{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
        if (tiling.mode == kThirdStepLoadsTheFirst && offset == start + 2 * kTile) {
            DataCopyPad(tile, input[start], burst, DataCopyPadExtParams<T>{});
        } else {
            DataCopyPad(tile, input[offset], burst, DataCopyPadExtParams<T>{});
        }
        PipeBarrier<PIPE_ALL>();
        Compute(tile, tiling, count);
        DataCopyPad(output[offset], tile, burst);
        PipeBarrier<PIPE_ALL>();
    }
}

template <typename Tiling>
__aicore__ inline void CopyHalves(GM_ADDR x, GM_ADDR y, const Tiling& tiling) {
    PipeBarrier<PIPE_V>();  // only for halves
    Copy<half>(x, y, tiling);
}

extern "C" __global__ __aicore__ void depths(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    if (TILING_KEY_IS(1)) {
        Copy<float>(x, y, tilingData);
    } else if (TILING_KEY_IS(2)) {
        CopyHalves(x, y, tilingData);
#ifdef SPARE_KEY
    } else if (TILING_KEY_IS(3)) {
        PipeBarrier<PIPE_MTE2>();  // spare
#endif
    }
}
