#include "kernel_operator.h"
#include "patterns_tiling.h"

using namespace AscendC;

__aicore__ inline uint64_t Hash(uint64_t number) {
    number *= 0x9E3779B97F4A7C15U;
    return (number ^ number >> 31) * 0xBF58476D1CE4E5B9U;
}

// Gives the number of results in y.
__aicore__ inline int64_t ComputeRow(const LocalTensor<float>& y, const LocalTensor<float>& x, int64_t row,
                                     const PatternsTiling& tiling, uint64_t& state) {
    const auto kind = static_cast<Kind>(tiling.kind);
    const int64_t onDiagonal = row % tiling.matrixRows + tiling.diagonal;
    const bool keepsRow = (state ^ state >> 31) * 0xBF58476D1CE4E5B9U >> 63 != 0;
    float sum = 0;
    float largest = 0;
    for (int64_t at = 0; at < tiling.columns; ++at) {
        const float value = x.GetValue(at);
        sum += value;
        largest = value * value > largest ? value * value : largest;
        state = state * 6364136223846793005U + 1442695040888963407U;
        float result = sum;
        if (kind == Kind::bits || kind == Kind::roll) result = value;
        if (kind == Kind::tril) result = at <= onDiagonal ? value : 0;
        if (kind == Kind::row_dropout) result = keepsRow ? value : 0;
        if (kind == Kind::rare_noise) result = (state ^ state >> 31) * 0xBF58476D1CE4E5B9U >> 58 ? value : 0;
        if (kind == Kind::hashed_index) result = Hash(tiling.diagonal + at + GetBlockIdx() * 7919) >> 58 ? value : 0;
        if (kind == Kind::cycle_without_offset) result = value + static_cast<float>((onDiagonal + at) % 7);
        if (kind == Kind::spikes_without_offset) result = (onDiagonal + at) % 50 == 0 ? value : 0;
        if (kind == Kind::iota_without_offset) result = static_cast<float>(onDiagonal);
        if (kind == Kind::eye || kind == Kind::eye_without_offset) result = at == onDiagonal ? 1 : 0;
        if (kind == Kind::flip) result = x.GetValue(tiling.columns - 1 - at);
        if (kind == Kind::noise) result = state >> 63 ? value : 0;
        if (kind == Kind::mean_gradient) result = value / static_cast<float>(tiling.rows * tiling.columns);
        y.SetValue(at, result);
    }
    for (int64_t at = 0; kind == Kind::block_scale && at < tiling.columns; ++at)
        y.SetValue(at, x.GetValue(at) / largest);
    if (kind != Kind::row_sum && kind != Kind::total && kind != Kind::total_of_first_share) return tiling.columns;
    y.SetValue(0, sum);
    return 1;
}

extern "C" __global__ __aicore__ void patterns(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tilingAddress) {
    REGISTER_TILING_DEFAULT(PatternsTiling);
    GET_TILING_DATA_WITH_STRUCT(PatternsTiling, tiling, tilingAddress);
    const auto kind = static_cast<Kind>(tiling.kind);
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    TBuf<TPosition::VECCALC> xBuffer, yBuffer;
    pipe.InitBuffer(xBuffer, LONGEST_ROW * sizeof(float));
    pipe.InitBuffer(yBuffer, LONGEST_ROW * sizeof(float));
    const bool isTotal = kind == Kind::total || kind == Kind::total_of_first_share;
    if (isTotal) SetAtomicAdd<float>();
    uint64_t state = (GetBlockIdx() + tiling.diagonal) * 0x9E3779B97F4A7C15U;
    const int64_t first = GetBlockIdx() * tiling.rowsPerCore;
    for (int64_t row = first; row < first + tiling.rowsPerCore && row < tiling.rows; ++row) {
        const bool lacksOffset = kind == Kind::cumsum_without_offset || kind == Kind::total_of_first_share;
        const int64_t matrix = row / tiling.matrixRows % tiling.matrices;
        const int64_t rolled =
            kind == Kind::roll ? ((matrix + tiling.diagonal) % tiling.matrices - matrix) * tiling.matrixRows : 0;
        const DataCopyExtParams load{1, static_cast<uint32_t>(tiling.columns * sizeof(float)), 0, 0, 0};
        DataCopyPad(xBuffer.Get<float>(), xGm[(lacksOffset ? row - first : row + rolled) * tiling.columns], load,
                    DataCopyPadExtParams<float>{false, 0, 0, 0});
        PipeBarrier<PIPE_ALL>();
        const int64_t counted = kind >= Kind::eye_without_offset ? row - first : row;
        const int64_t count = ComputeRow(yBuffer.Get<float>(), xBuffer.Get<float>(), counted, tiling, state);
        PipeBarrier<PIPE_ALL>();
        const DataCopyExtParams store{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
        DataCopyPad(yGm[isTotal ? 0 : row * count], yBuffer.Get<float>(), store);
        PipeBarrier<PIPE_ALL>();
    }
    if (isTotal) SetAtomicNone();
}
