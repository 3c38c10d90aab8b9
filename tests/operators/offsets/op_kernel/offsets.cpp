#include "kernel_operator.h"
#include "offsets_tiling.h"

using namespace AscendC;

class Offsets {
public:
    __aicore__ inline Offsets(GM_ADDR x, GM_ADDR w, GM_ADDR y, GM_ADDR mean, const OffsetsTiling& tiling) : t(tiling) {
        xGm.SetGlobalBuffer((__gm__ float*)x);
        wGm.SetGlobalBuffer((__gm__ float*)w);
        yGm.SetGlobalBuffer((__gm__ float*)y);
        meanGm.SetGlobalBuffer((__gm__ float*)mean);
        pipe.InitBuffer(buffer, 4 * TILE * sizeof(float));
        a = buffer.Get<float>();
        b = a[TILE];
        kept = a[2 * TILE];
        work = a[3 * TILE];
        first = GetBlockIdx() * t.rowsPerCore;
    }

    __aicore__ inline void Process() {
        const int64_t rows = t.rows - first < t.rowsPerCore ? t.rows - first : t.rowsPerCore;
        for (row = first; row < first + rows;
             row = t.fault == Fault::endless ? first + uint16_t(row - first + 1) : row + 1) {
            if (t.kind == Kind::row_sum || t.kind == Kind::first_small) {
                Put(yGm[row], t.kind == Kind::row_sum ? Sum(true) : FirstSmall());
            } else if (t.kind == Kind::norm || t.kind == Kind::rereading_norm || t.kind == Kind::padded_norm ||
                       t.kind == Kind::unit_sum) {
                Norm();
            } else {
                Move();
            }
        }
    }

private:
    __aicore__ inline int64_t Offset(int64_t at) {
        const int64_t right = row * t.columns + at;
        const int64_t share = first * t.columns;
        if (t.fault == Fault::no_core) return right - share;
        if (t.fault == Fault::no_step) return right - at;
        if (t.fault == Fault::in_16_bits) return share + uint16_t(right - share);
        if (t.fault == Fault::in_32_bits) return uint32_t(share) + (right - share);
        if (t.fault == Fault::bytes_in_32_bits) return uint32_t(right * sizeof(float)) / sizeof(float);
        if (t.fault == Fault::next_block) return right + 8;
        if (t.fault == Fault::row_before && row > 1000) return right - t.columns;
        return right;
    }

    __aicore__ inline int64_t Count(int64_t at, int64_t end) { return end - at < TILE ? end - at : TILE; }

    __aicore__ inline void Load(const LocalTensor<float>& to, const GlobalTensor<float>& from, int64_t count) {
        DataCopyPad(to, from, DataCopyExtParams(1, count * sizeof(float), 0, 0, 0), {});
        PipeBarrier<PIPE_ALL>();
    }

    __aicore__ inline void Store(const GlobalTensor<float>& to, const LocalTensor<float>& from, int64_t count) {
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(to, from, DataCopyExtParams(1, count * sizeof(float), 0, 0, 0));
        PipeBarrier<PIPE_ALL>();
    }

    __aicore__ inline void Put(const GlobalTensor<float>& to, float value) {
        b.SetValue(0, value);
        Store(to, b, 1);
    }

    __aicore__ inline float SumOf(const LocalTensor<float>& tile, int64_t count) {
        if (t.fault == Fault::padding_in_sum) {
            Abs(work, kept, 64);  // Junk that no result needs.
            PipeBarrier<PIPE_ALL>();
            count += 16;
        }
        if (t.fault == Fault::wrong_tail && count > 64 && count % 64 != 0) {
            Adds(tile[count / 64 * 64], tile, 0.0F, count % 64);
            PipeBarrier<PIPE_ALL>();
        }
        if (t.fault == Fault::short_sum && count > 1) --count;
        ReduceSum(b, tile, work, count);  // The junk of padding_in_sum enters.
        PipeBarrier<PIPE_ALL>();
        return b.GetValue(0);
    }

    __aicore__ inline float Sum(bool hasFault) {
        float sum = 0;
        for (int64_t at = 0; at < t.columns; at += TILE) {
            const int64_t count = Count(at, t.columns);
            const bool pads = t.kind == Kind::padded_norm && row + 1 < t.rows;
            Load(a, xGm[hasFault ? Offset(at) : row * t.columns + at], pads ? (count + 7) / 8 * 8 : count);
            sum += SumOf(a, count);
        }
        return sum;
    }

    __aicore__ inline float FirstSmall() {
        for (int64_t at = 0; at < t.columns; at += 16) {
            const int64_t count = t.columns - at < 16 ? t.columns - at : 16;
            Load(a, xGm[row * t.columns + at], count);
            for (int64_t i = 0; i < count; ++i) {
                if (a.GetValue(i) < 2) return at + i + a.GetValue(i);
            }
        }
        return -1;
    }

    // Only the last of its passes has the fault. At one length, rereading_norm reads half a row twice more.
    __aicore__ inline void Norm() {
        float sum = Sum(false);
        const bool rereads = t.kind == Kind::rereading_norm && t.columns == 2 * TILE;
        if (rereads) {
            Load(a, xGm[row * t.columns + TILE], TILE);
            Load(a, xGm[row * t.columns + TILE], TILE);
        }
        for (int64_t at = 0; at < t.columns; at += TILE) {
            const int64_t count = Count(at, t.columns);
            Load(a, xGm[Offset(at)], count);
            if (t.kind != Kind::unit_sum) {
                Load(b, t.fault == Fault::x_for_w ? xGm[Offset(at)] : wGm[t.fault == Fault::w_no_step ? 0 : at], count);
                Mul(a, a, b, count);
            }
            PipeBarrier<PIPE_V>();
            Muls(a, a, 1 / sum, count);
            Store(yGm[row * t.columns + at], a, count);
        }
    }

    __aicore__ inline void Move() {
        const bool halves = t.kind == Kind::first_half || t.kind == Kind::pairs || t.kind == Kind::gate;
        const int64_t length = halves ? t.columns / 2 : t.columns;
        const int64_t width = t.kind == Kind::concat ? t.columns + t.wColumns : length;
        for (int64_t at = 0; at < length; at += TILE) {
            const int64_t count = Count(at, length);
            Fetch(at, count);
            if (t.kind != Kind::transpose) Store(yGm[row * width + at], a, count);
            for (int64_t i = 0; t.kind == Kind::transpose && i < count; ++i) Put(yGm[(at + i) * t.rows + row], a(i));
        }
        for (int64_t at = 0; t.kind == Kind::concat && at < t.wColumns; at += TILE) {
            Load(a, wGm[row * t.wColumns + (t.fault == Fault::w_no_step ? 0 : at)], Count(at, t.wColumns));
            Store(yGm[row * width + t.columns + at], a, Count(at, t.wColumns));
        }
        const bool isLeftOut = t.fault == Fault::short_mean && row + 1 == t.rows;
        if (t.kind == Kind::with_mean && t.givesMean && !isLeftOut) Put(meanGm[row], Sum(false) / t.columns);
    }

    // Those that skip elements load a short row whole.
    __aicore__ inline void Fetch(int64_t at, int64_t count) {
        const bool isShort = t.columns <= 64;
        if (t.kind == Kind::gather) {
            const auto picked = static_cast<int64_t>(wGm.GetValue(row) * 1000);
            const int64_t source = t.fault == Fault::any_row ? picked : (picked % t.rows + t.rows) % t.rows;
            Load(a, xGm[source * t.columns + at], count);
        } else if (t.kind == Kind::first_half) {
            Load(a, xGm[Offset(at)], isShort ? t.columns : count);
        } else if (t.kind == Kind::pairs) {
            Load(a, xGm[Offset(2 * at)], 2 * count);
            for (int64_t i = 0; i < count; ++i) a.SetValue(i, a(2 * i) + a(2 * i + 1));
        } else if (t.kind == Kind::gate) {
            Load(a, xGm[Offset(at)], count);
            Load(b, xGm[Offset(at) + (t.fault == Fault::same_half ? 0 : t.columns / 2)], count);
            Mul(a, a, b, count);
        } else if (t.kind == Kind::tril) {
            const int64_t below = row + 1 - at < 0 ? 0 : row + 1 - at < count ? row + 1 - at : count;
            if (below > 0) Load(a, xGm[Offset(at)], isShort ? count : below);
            for (int64_t i = below; i < count; ++i) a.SetValue(i, 0);
        } else {
            Load(a, xGm[Offset(at)], count);
        }
        for (int64_t group = 0; t.kind == Kind::group_norm && group < count; group += 128) {
            const int64_t length = count - group < 128 ? count - group : 128;
            Muls(a[group], a[group], 1 / SumOf(a[group], length), length);
            PipeBarrier<PIPE_ALL>();
        }
        if (t.kind == Kind::scaled_by_first) {
            Load(b, wGm, t.columns < 8 ? t.rows * t.columns : 8);
            Muls(a, a, b.GetValue(0), count);
        }
    }

    const OffsetsTiling& t;
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    LocalTensor<float> a, b, kept, work;
    GlobalTensor<float> xGm, wGm, yGm, meanGm;
    int64_t first = 0;
    int64_t row = 0;
};

extern "C" __global__ __aicore__ void offsets(GM_ADDR x, GM_ADDR w, GM_ADDR y, GM_ADDR mean, GM_ADDR workspace,
                                              GM_ADDR tilingAddress) {
    REGISTER_TILING_DEFAULT(OffsetsTiling);
    GET_TILING_DATA_WITH_STRUCT(OffsetsTiling, tiling, tilingAddress);
    Offsets(x, w, y, mean, tiling).Process();
}
