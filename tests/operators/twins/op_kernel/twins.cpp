// A comment that names a form marks the line that its finding must point at.
#include "kernel_operator.h"
#include "twins_tiling.h"

using namespace AscendC;
using T = DTYPE_X;

class Twins {
public:
    __aicore__ inline void Run(GM_ADDR x, GM_ADDR y, GM_ADDR z, const TwinsTiling& tiling) {
        form = static_cast<Form>(tiling.form);
        totalLength = tiling.length;
        xGm.SetGlobalBuffer((__gm__ T*)x);
        yGm.SetGlobalBuffer((__gm__ T*)y);
        zGm.SetGlobalBuffer((__gm__ T*)z);
        Declare();
        int64_t start = GetBlockIdx() * tiling.share;
        const int64_t left = tiling.length - start;
        const int64_t length = left < tiling.share && form != Form::whole_last_share ? left : tiling.share;
        if (form == Form::wrap_16) start = static_cast<uint16_t>(start);
        if (form == Form::wrap_32) start = static_cast<uint32_t>(start * sizeof(T)) / sizeof(T);
        if (form == Form::prints && GetBlockIdx() == 0) printf("core %d has %d\n", (int)GetBlockIdx(), (int)length);
        for (int64_t offset = 0; offset < length; offset += tiling.tile) {
            const bool isLast = length - offset <= tiling.tile;
            const uint32_t tail = form == Form::zero_tail ? length % tiling.tile : length - offset;
            const uint32_t count = isLast ? tail : tiling.tile;
            const bool lacksCore = form == Form::no_core_offset || form == Form::eight_cores_no_core_offset;
            CopyIn(xQueue, xGm[start + offset], count);
            int64_t yOffset = (lacksCore ? 0 : start) + (form == Form::no_step_offset ? 0 : offset);
            if (form == Form::input_wrap_32) yOffset = static_cast<uint32_t>(yOffset * sizeof(T)) / sizeof(T);
            if (form == Form::slot_as_offset) yOffset = start + offset / tiling.tile % 2 * tiling.tile;
            if (form == Form::narrow_wrap_31 && sizeof(T) == 2) yOffset = static_cast<int32_t>(yOffset * 2) / 2;
            CopyIn(yQueue, yGm[yOffset], count);
            Compute(count);
            if (form == Form::fails_on_probes && tiling.length % 16 == 0) wild[0] = 1;
            CopyOut(start + offset, count);
        }
    }

private:
    __aicore__ inline void Declare() {
        pipe.InitBuffer(xQueue, 2, LONGEST_TILE * sizeof(T));
        pipe.InitBuffer(yQueue, 2, LONGEST_TILE * sizeof(T));
        pipe.InitBuffer(zQueue, 2, LONGEST_TILE * sizeof(T));
        const uint32_t scratchBytes = LONGEST_TILE * (form == Form::narrow_scratch ? sizeof(T) : sizeof(float));
        pipe.InitBuffer(firstFloats, scratchBytes);
        pipe.InitBuffer(secondFloats, scratchBytes);
        const uint32_t room = 196352 - 6 * LONGEST_TILE * sizeof(T) - 2 * scratchBytes;
        uint32_t spareBytes = 1024;
        if (form == Form::spare_buffer || form == Form::spare_buffer_used) spareBytes = room + 8192;
        if (form == Form::tanh_without_room) spareBytes = room + 256;
        if (form == Form::empty_buffer) spareBytes = 0;
        pipe.InitBuffer(spareBuffer, spareBytes);  // spare_buffer empty_buffer
        for (int at = 0; form == Form::many_buffers && at < 60; ++at) {
            pipe.InitBuffer(moreBuffers[at], 32);  // many_buffers
        }
    }

    __aicore__ inline DataCopyExtParams Burst(uint32_t count) {
        return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    }

    __aicore__ inline void CopyIn(TQue<TPosition::VECIN, 1>& queue, const GlobalTensor<T>& source, uint32_t count) {
        LocalTensor<T> local = queue.AllocTensor<T>();                                      // never_freed
        DataCopyPad(local, source, Burst(count), DataCopyPadExtParams<T>{false, 0, 0, 0});  // whole_last_share
        queue.EnQue(local);
    }

    template <typename To, typename From>
    __aicore__ inline void Convert(const LocalTensor<To>& to, const LocalTensor<From>& from, uint32_t count) {
        if constexpr (sizeof(To) == sizeof(From)) {
            Adds(to, from, 0.0F, count);
        } else {
            Cast(to, from, RoundMode::CAST_NONE, count);  // narrow_scratch
        }
        PipeBarrier<PIPE_V>();
    }

    __aicore__ inline void Compute(uint32_t count) {
        LocalTensor<T> x = xQueue.DeQue<T>();
        LocalTensor<T> y = yQueue.DeQue<T>();
        LocalTensor<T> z = zQueue.AllocTensor<T>();
        LocalTensor<float> sum = firstFloats.Get<float>();
        LocalTensor<float> other = secondFloats.Get<float>();
        Convert(sum, x, count);
        Convert(other, y, count);
        Add(sum, sum, other, form == Form::bytes_as_elements ? count * sizeof(float) : count);  // bytes_as_elements
        PipeBarrier<PIPE_V>();
        Meddle(sum, other, count);
        PipeBarrier<PIPE_V>();
        Convert(z, sum, form == Form::short_sum ? count / 8 * 8 : count);
        zQueue.EnQue(z);
        xQueue.FreeTensor(x);
        if (form != Form::never_freed) yQueue.FreeTensor(y);
    }

    __aicore__ inline void Meddle(const LocalTensor<float>& sum, const LocalTensor<float>& other, uint32_t count) {
        const LocalTensor<float> spare = spareBuffer.Get<float>();
        switch (form) {
            case Form::tanh:
            case Form::tanh_without_room:
                return Tanh(other, sum, count);  // tanh_without_room
            case Form::scalar:
                Duplicate(spare, 1.0F, 8);
                [[fallthrough]];
            case Form::junk_scalar:
                PipeBarrier<PIPE_ALL>();
                return Muls(sum, sum, spare.GetValue(0), count);
            case Form::unset_member:
                return Adds(sum, sum, unset, count);
            case Form::junk_minimum: {
                PipeBarrier<PIPE_ALL>();
                float least = 0;
                for (int at = 0; at < 8; ++at) least = spare.GetValue(at) < least ? spare.GetValue(at) : least;
                return Adds(sum, sum, least, count);
            }
            case Form::padded_sum:
            case Form::padded_maximum:
                DataCopyPad(spare.ReinterpretCast<T>(), xGm, Burst(totalLength < 3 ? totalLength : 3),
                            DataCopyPadExtParams<T>{false, 0, 0, 0});
                PipeBarrier<PIPE_ALL>();
                Convert(other, spare.ReinterpretCast<T>(), 8);
                if (form == Form::padded_sum) ReduceSum(spare, other, spare[64], 8);
                if (form == Form::padded_maximum) ReduceMax(spare, other, spare[64], 8);
                PipeBarrier<PIPE_ALL>();
                Adds(sum, sum, spare.GetValue(0), count);
                return PipeBarrier<PIPE_ALL>();
            case Form::slice:
            case Form::odd_slice:
                return Duplicate(spare[form == Form::slice ? 8 : 7], 0.0F, 8);  // odd_slice
            case Form::byte_add: {
                const LocalTensor<uint8_t> bytes = spare.ReinterpretCast<uint8_t>();
                return Add(bytes, bytes, bytes, 32);  // byte_add
            }
            case Form::wild_pointer:
                wild[0] = 1;  // wild_pointer
                return;
            case Form::endless:
                for (volatile bool waits = true; waits;) {
                }
                return;
            case Form::slow:
                for (int64_t at = 0; at < (int64_t{1} << 40); ++at) Duplicate(spare, static_cast<float>(at), 8);
                return;
            case Form::slow_far_loads:
                for (int64_t at = 0; at < (int64_t{1} << 40); ++at) {
                    DataCopy(spare.ReinterpretCast<T>(), yGm[4096], 16);
                    for (int again = 0; again < 16; ++again) Duplicate(other, static_cast<float>(at), 8);
                    PipeBarrier<PIPE_ALL>();
                }
                return;
            case Form::flagged:
            case Form::unordered:
                DataCopyPad(spare.ReinterpretCast<T>(), xGm, Burst(1), DataCopyPadExtParams<T>{false, 0, 0, 0});
                if (form == Form::flagged) Order<HardEvent::MTE2_V>();
                Duplicate(spare, 0.0F, 8);  // unordered
                return Order<HardEvent::V_MTE2>();
            case Form::never_set:
                return WaitFlag<HardEvent::MTE3_MTE2>(EVENT_ID7);  // never_set
            case Form::spare_buffer_used:
                return Duplicate(spare, 0.0F, spare.GetSize());  // spare_buffer_used
            case Form::shifted_overlap:
                return Adds(other, other[8], 1.0F, 256);  // shifted_overlap
            case Form::reads_past:
            case Form::uses_what_is_past:
                // The buffer after that of `sum` is that of `other`, whose values are defined.
                Muls(spare, sum[LONGEST_TILE - 8], 0.0F, 16);  // reads_past
                PipeBarrier<PIPE_V>();
                if (form == Form::uses_what_is_past) Add(sum, sum, spare[8], 8);
                return;
            case Form::asserts_values:
                PipeBarrier<PIPE_ALL>();
                for (uint32_t at = 0; at < count; ++at) ascendc_assert(other.GetValue(at) < 0.0F, "y is negative");
                return;
            case Form::asserts_count:
                ascendc_assert(count % 8 == 0, "whole blocks");
                return;
            case Form::known_scalars:
                PipeBarrier<PIPE_ALL>();
                if (other.GetValue(0) == 2.0F) Duplicate(spare, 1.0F, 8);
                PipeBarrier<PIPE_V>();
                return Add(sum, sum, spare, 1);
            case Form::reciprocal:
                return Reciprocal(other, sum, count);  // reciprocal
            case Form::many_bursts:
                return DataCopy(other, sum, DataCopyParams{4096, 1, 0, 0});  // many_bursts
            case Form::index_from_data:
                PipeBarrier<PIPE_ALL>();
                // Past the buffer only for two ones, which the test's data does not hold.
                if (other.GetValue(0) == 1.0F && other.GetValue(1) == 1.0F) Add(spare, sum, sum, 4096);
                return;
            case Form::branches:
                PipeBarrier<PIPE_ALL>();
                for (int at = 0; at < (other.ReinterpretCast<uint8_t>().GetValue(0) & 15); ++at) {
                    Duplicate(spare, 0.0F, 8);
                    PipeBarrier<PIPE_V>();
                }
                return;
            default:
                return;
        }
    }

    template <HardEvent event>
    __aicore__ inline void Order() {
        const TEventID id = pipe.FetchEventID(event);
        SetFlag<event>(id);
        WaitFlag<event>(id);
    }

    __aicore__ inline void CopyOut(int64_t offset, uint32_t count) {
        LocalTensor<T> z = zQueue.DeQue<T>();
        constexpr uint32_t block = 32 / sizeof(T);
        if (form == Form::padded_rows || form == Form::rounded_up) {
            DataCopy(zGm[offset], z, (count + block - 1) / block * block);  // padded_rows rounded_up
        } else if (form == Form::rounded_down) {
            DataCopy(zGm[offset], z, count);  // rounded_down
        } else {
            DataCopyPad(zGm[offset], z, Burst(count));  // wrap_16 wrap_32 no_core_offset no_step_offset short_sum
        }
        if (form == Form::writes_input) DataCopyPad(yGm[offset], z, Burst(count));  // writes_input
        zQueue.FreeTensor(z);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue, yQueue;
    TQue<TPosition::VECOUT, 1> zQueue;
    TBuf<TPosition::VECCALC> firstFloats, secondFloats, spareBuffer, moreBuffers[60];
    GlobalTensor<T> xGm, yGm, zGm;
    Form form = Form::right;
    int64_t totalLength = 0;
    float unset;
    volatile int* wild = reinterpret_cast<int*>(64);
};

extern "C" __global__ __aicore__ void twins(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(TwinsTiling);
    GET_TILING_DATA_WITH_STRUCT(TwinsTiling, tilingData, tiling);
    Twins twins;
    twins.Run(x, y, z, tilingData);
}
