#include "kernel_operator.h"
#include "scaled_add_tiling_data.h"
#include "scaled_add_tiling_key.h"

using namespace AscendC;

template <typename T, bool throughFloat>
class ScaledAdd {
public:
    __aicore__ inline void Init(GM_ADDR x1, GM_ADDR x2, GM_ADDR y, const ScaledAddTilingData& tiling) {
        const int64_t start = GetBlockIdx() * tiling.share;
        const int64_t left = tiling.length - start;
        length = left < tiling.share ? left : tiling.share;
        tile = tiling.tile;
        alpha = tiling.alpha;
        x1Gm.SetGlobalBuffer((__gm__ T*)x1 + start, length);
        x2Gm.SetGlobalBuffer((__gm__ T*)x2 + start, length);
        yGm.SetGlobalBuffer((__gm__ T*)y + start, length);
        pipe.InitBuffer(x1Queue, 2, tile * sizeof(T));
        pipe.InitBuffer(x2Queue, 2, tile * sizeof(T));
        pipe.InitBuffer(yQueue, 2, tile * sizeof(T));
        if constexpr (throughFloat) {
            pipe.InitBuffer(x1Float, tile * sizeof(float));
            pipe.InitBuffer(x2Float, tile * sizeof(float));
        }
    }

    __aicore__ inline void Process() {
        for (int64_t offset = 0; offset < length; offset += tile) {
            const uint32_t count = length - offset < tile ? length - offset : tile;
            CopyIn(x1Queue, x1Gm[offset], count);
            CopyIn(x2Queue, x2Gm[offset], count);
            Compute(count);
            CopyOut(offset, count);
        }
    }

private:
    // DataCopyPad takes any length. DataCopy would drop what does not fill a 32 B block.
    __aicore__ inline DataCopyExtParams Burst(uint32_t count) {
        return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    }

    __aicore__ inline void CopyIn(TQue<TPosition::VECIN, 1>& queue, const GlobalTensor<T>& source, uint32_t count) {
        LocalTensor<T> local = queue.AllocTensor<T>();
        DataCopyPad(local, source, Burst(count), DataCopyPadExtParams<T>{false, 0, 0, 0});
        queue.EnQue(local);
    }

    __aicore__ inline void Compute(uint32_t count) {
        LocalTensor<T> x1 = x1Queue.DeQue<T>();
        LocalTensor<T> x2 = x2Queue.DeQue<T>();
        LocalTensor<T> y = yQueue.AllocTensor<T>();
        if constexpr (throughFloat) {
            LocalTensor<float> sum = x1Float.Get<float>();
            LocalTensor<float> scaled = x2Float.Get<float>();
            Cast(sum, x1, RoundMode::CAST_NONE, count);
            Cast(scaled, x2, RoundMode::CAST_NONE, count);
            PipeBarrier<PIPE_V>();
            ScaleAndAdd(sum, sum, scaled, count);
            Cast(y, sum, RoundMode::CAST_RINT, count);
            PipeBarrier<PIPE_V>();
        } else {
            ScaleAndAdd(y, x1, x2, count);
        }
        yQueue.EnQue(y);
        x1Queue.FreeTensor(x1);
        x2Queue.FreeTensor(x2);
    }

    __aicore__ inline void ScaleAndAdd(const LocalTensor<float>& y, const LocalTensor<float>& x1,
                                       const LocalTensor<float>& x2, uint32_t count) {
        Muls(x2, x2, alpha, count);
        PipeBarrier<PIPE_V>();
        Add(y, x1, x2, count);
        PipeBarrier<PIPE_V>();
    }

    __aicore__ inline void CopyOut(int64_t offset, uint32_t count) {
        LocalTensor<T> y = yQueue.DeQue<T>();
        DataCopyPad(yGm[offset], y, Burst(count));
        yQueue.FreeTensor(y);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> x1Queue, x2Queue;
    TQue<TPosition::VECOUT, 1> yQueue;
    TBuf<TPosition::VECCALC> x1Float, x2Float;
    GlobalTensor<T> x1Gm, x2Gm, yGm;
    int64_t length = 0;
    uint32_t tile = 0;
    float alpha = 0;
};

template <uint32_t mode>
__global__ __aicore__ void scaled_add(GM_ADDR x1, GM_ADDR x2, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(ScaledAddTilingData);
    GET_TILING_DATA_WITH_STRUCT(ScaledAddTilingData, tilingData, tiling);
    // The build pairs every dtype with every mode, but the host chooses only these pairs.
    constexpr bool throughFloat = mode == SCALED_ADD_THROUGH_FLOAT;
    if constexpr (throughFloat == (sizeof(DTYPE_X1) < sizeof(float))) {
        ScaledAdd<DTYPE_X1, throughFloat> op;
        op.Init(x1, x2, y, tilingData);
        op.Process();
    }
}
