#include "kernel_operator.h"

using namespace AscendC;

// One row at a time, so each call has only a few elements.
class RowNorm {
public:
    __aicore__ inline void Run(GM_ADDR x, GM_ADDR y, const RowNormTilingData& tiling) {
        length = tiling.rowLength;
        const uint64_t first = GetBlockIdx() * tiling.rowsPerCore;
        const uint64_t stop = first + tiling.rowsPerCore < tiling.rows ? first + tiling.rowsPerCore : tiling.rows;
        xGm.SetGlobalBuffer((__gm__ float*)x);
        yGm.SetGlobalBuffer((__gm__ float*)y);
        pipe.InitBuffer(xQueue, 2, length * sizeof(float));
        pipe.InitBuffer(yQueue, 2, length * sizeof(float));
        pipe.InitBuffer(squareBuffer, length * sizeof(float));
        pipe.InitBuffer(workBuffer, length * sizeof(float));
        for (uint64_t row = first; row < stop; ++row) {
            CopyIn(row);
            Compute();
            CopyOut(row);
        }
    }

private:
    __aicore__ inline DataCopyExtParams Row() { return {1, static_cast<uint32_t>(length * sizeof(float)), 0, 0, 0}; }

    __aicore__ inline void CopyIn(uint64_t row) {
        LocalTensor<float> x = xQueue.AllocTensor<float>();
        DataCopyPad(x, xGm[row * length], Row(), DataCopyPadExtParams<float>{false, 0, 0, 0});
        xQueue.EnQue(x);
    }

    __aicore__ inline void Compute() {
        LocalTensor<float> x = xQueue.DeQue<float>();
        LocalTensor<float> y = yQueue.AllocTensor<float>();
        LocalTensor<float> squares = squareBuffer.Get<float>();
        Mul(squares, x, x, length);
        PipeBarrier<PIPE_V>();
        ReduceSum(squares, squares, workBuffer.Get<float>(), length);
        Order<HardEvent::V_S>();
        const float mean = squares.GetValue(0) / static_cast<float>(length);
        Order<HardEvent::S_V>();
        Muls(y, x, 1.0F / sqrt(mean + 1e-6F), length);
        yQueue.EnQue(y);
        xQueue.FreeTensor(x);
    }

    __aicore__ inline void CopyOut(uint64_t row) {
        LocalTensor<float> y = yQueue.DeQue<float>();
        DataCopyPad(yGm[row * length], y, Row());
        yQueue.FreeTensor(y);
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
    TBuf<TPosition::VECCALC> squareBuffer, workBuffer;
    GlobalTensor<float> xGm, yGm;
    int32_t length = 0;
};

extern "C" __global__ __aicore__ void row_norm(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    RowNorm op;
    op.Run(x, y, tilingData);
}
