#include "kernel_operator.h"

using namespace AscendC;

// A row takes three passes: its maximum, the sum of its powers, and the division. A short row stays in the UB
// between them. A long row is loaded again, tile by tile.
template <typename T, bool longRows>
class RowSoftmax {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const RowSoftmaxTilingData& tiling) {
        const uint64_t firstRow = GetBlockIdx() * tiling.rowsPerCore;
        rows = tiling.rows - firstRow < tiling.rowsPerCore ? tiling.rows - firstRow : tiling.rowsPerCore;
        rowLength = tiling.rowLength;
        tile = tiling.tile;
        xGm.SetGlobalBuffer((__gm__ T*)x + firstRow * rowLength, rows * rowLength);
        yGm.SetGlobalBuffer((__gm__ T*)y + firstRow * rowLength, rows * rowLength);
        pipe.InitBuffer(xQueue, 2, tile * sizeof(T));
        pipe.InitBuffer(yQueue, 2, tile * sizeof(T));
        pipe.InitBuffer(valueBuffer, tile * sizeof(float));
        pipe.InitBuffer(workBuffer, tile * sizeof(float));
        pipe.InitBuffer(resultBuffer, 32);
        values = valueBuffer.Get<float>();
        work = workBuffer.Get<float>();
        result = resultBuffer.Get<float>();
    }

    __aicore__ inline void Process() {
        for (uint64_t row = 0; row < rows; ++row) {
            const uint64_t start = row * rowLength;
            const float maximum = Maximum(start);
            Divide(start, maximum, SumOfPowers(start, maximum));
        }
    }

private:
    __aicore__ inline float Maximum(uint64_t start) {
        float maximum = 0;
        for (uint64_t at = 0; at < rowLength; at += tile) {
            Load(start + at, CountAt(at));
            ReduceMax(result, values, work, CountAt(at));
            const float found = ReadResult();
            maximum = at == 0 || found > maximum ? found : maximum;
        }
        return maximum;
    }

    __aicore__ inline float SumOfPowers(uint64_t start, float maximum) {
        float sum = 0;
        for (uint64_t at = 0; at < rowLength; at += tile) {
            if constexpr (longRows) {
                Load(start + at, CountAt(at));
            }
            Exponentiate(maximum, CountAt(at));
            ReduceSum(result, values, work, CountAt(at));
            sum += ReadResult();
        }
        return sum;
    }

    __aicore__ inline void Divide(uint64_t start, float maximum, float sum) {
        for (uint64_t at = 0; at < rowLength; at += tile) {
            if constexpr (longRows) {
                Load(start + at, CountAt(at));
                Exponentiate(maximum, CountAt(at));
            }
            Muls(values, values, 1.0F / sum, CountAt(at));
            PipeBarrier<PIPE_V>();
            Store(start + at, CountAt(at));
        }
    }

    __aicore__ inline uint32_t CountAt(uint64_t at) { return rowLength - at < tile ? rowLength - at : tile; }

    __aicore__ inline DataCopyExtParams Burst(uint32_t count) {
        return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    }

    __aicore__ inline void Load(uint64_t offset, uint32_t count) {
        LocalTensor<T> x = xQueue.AllocTensor<T>();
        DataCopyPad(x, xGm[offset], Burst(count), DataCopyPadExtParams<T>{false, 0, 0, 0});
        xQueue.EnQue(x);
        x = xQueue.DeQue<T>();
        Convert(values, x, count);
        xQueue.FreeTensor(x);
    }

    __aicore__ inline void Store(uint64_t offset, uint32_t count) {
        LocalTensor<T> y = yQueue.AllocTensor<T>();
        Convert(y, values, count);
        yQueue.EnQue(y);
        y = yQueue.DeQue<T>();
        DataCopyPad(yGm[offset], y, Burst(count));
        yQueue.FreeTensor(y);
    }

    template <typename To, typename From>
    __aicore__ inline void Convert(const LocalTensor<To>& to, const LocalTensor<From>& from, uint32_t count) {
        if constexpr (sizeof(To) == sizeof(From)) {
            Adds(to, from, 0.0F, count);
        } else {
            Cast(to, from, RoundMode::CAST_NONE, count);
        }
        PipeBarrier<PIPE_V>();
    }

    __aicore__ inline void Exponentiate(float maximum, uint32_t count) {
        Adds(values, values, -maximum, count);
        PipeBarrier<PIPE_V>();
        Exp(values, values, count);
        PipeBarrier<PIPE_V>();
    }

    // The scalar unit waits for the reduction, and the next vector call waits for the scalar unit.
    __aicore__ inline float ReadResult() {
        Order<HardEvent::V_S>();
        const float value = result.GetValue(0);
        Order<HardEvent::S_V>();
        return value;
    }

    template <HardEvent event>
    __aicore__ inline void Order() {
        const TEventID id = pipe.FetchEventID(event);
        SetFlag<event>(id);
        WaitFlag<event>(id);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue;
    TQue<TPosition::VECOUT, 1> yQueue;
    TBuf<TPosition::VECCALC> valueBuffer, workBuffer, resultBuffer;
    LocalTensor<float> values, work, result;
    GlobalTensor<T> xGm, yGm;
    uint64_t rows = 0;
    uint64_t rowLength = 0;
    uint32_t tile = 0;
};

extern "C" __global__ __aicore__ void row_softmax(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    if (TILING_KEY_IS(1)) {
        RowSoftmax<DTYPE_X, false> op;
        op.Init(x, y, tilingData);
        op.Process();
    } else if (TILING_KEY_IS(2)) {
        RowSoftmax<DTYPE_X, true> op;
        op.Init(x, y, tilingData);
        op.Process();
    }
}
