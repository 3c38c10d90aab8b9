#include "kernel_operator.h"
#include "register_add_tiling_data.h"

using namespace AscendC;

constexpr uint32_t LANES = GetVecLen() / sizeof(float);
constexpr Reg::CastTrait WIDEN = {Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING,
                                  RoundMode::UNKNOWN};
constexpr Reg::CastTrait NARROW = {Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                   RoundMode::CAST_RINT};

// A load has no mask. In the last round it reads past the data, and the mask then drops those lanes.
template <typename T>
__simd_callee__ inline void LoadFloats(Reg::RegTensor<float>& floats, __ubuf__ T* source, Reg::MaskReg& mask) {
    if constexpr (sizeof(T) == sizeof(float)) {
        Reg::LoadAlign(floats, source);
    } else {
        Reg::RegTensor<T> narrow;
        Reg::LoadAlign<T, Reg::LoadDist::DIST_UNPACK_B16>(narrow, source);
        Reg::Cast<float, T, WIDEN>(floats, narrow, mask);
    }
}

template <typename T>
__simd_callee__ inline void StoreFloats(__ubuf__ T* target, Reg::RegTensor<float>& floats, Reg::MaskReg& mask) {
    if constexpr (sizeof(T) == sizeof(float)) {
        Reg::StoreAlign(target, floats, mask);
    } else {
        Reg::RegTensor<T> narrow;
        Reg::Cast<T, float, NARROW>(narrow, floats, mask);
        Reg::StoreAlign<T, Reg::StoreDist::DIST_PACK_B32>(target, narrow, mask);
    }
}

template <typename T>
__simd_vf__ inline void AddTile(__ubuf__ T* y, __ubuf__ T* x1, __ubuf__ T* x2, uint32_t count, uint16_t rounds) {
    Reg::RegTensor<float> left, right, sum;
    for (uint16_t i = 0; i < rounds; ++i) {
        Reg::MaskReg mask = Reg::UpdateMask<float>(count);
        LoadFloats(left, x1 + i * LANES, mask);
        LoadFloats(right, x2 + i * LANES, mask);
        Reg::Add(sum, left, right, mask);
        StoreFloats(y + i * LANES, sum, mask);
    }
}

template <typename T>
class RegisterAdd {
public:
    __aicore__ inline void Init(GM_ADDR x1, GM_ADDR x2, GM_ADDR y, const RegisterAddTilingData& tiling) {
        const int64_t start = GetBlockIdx() * tiling.share;
        const int64_t left = tiling.length - start;
        length = left < tiling.share ? left : tiling.share;
        tile = tiling.tile;
        x1Gm.SetGlobalBuffer((__gm__ T*)x1 + start, length);
        x2Gm.SetGlobalBuffer((__gm__ T*)x2 + start, length);
        yGm.SetGlobalBuffer((__gm__ T*)y + start, length);
        pipe.InitBuffer(x1Queue, 2, tile * sizeof(T));
        pipe.InitBuffer(x2Queue, 2, tile * sizeof(T));
        pipe.InitBuffer(yQueue, 2, tile * sizeof(T));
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
        asc_vf_call<AddTile<T>>((__ubuf__ T*)y.GetPhyAddr(), (__ubuf__ T*)x1.GetPhyAddr(), (__ubuf__ T*)x2.GetPhyAddr(),
                                count, static_cast<uint16_t>(CeilDivision(count, LANES)));
        yQueue.EnQue(y);
        x1Queue.FreeTensor(x1);
        x2Queue.FreeTensor(x2);
    }

    __aicore__ inline void CopyOut(int64_t offset, uint32_t count) {
        LocalTensor<T> y = yQueue.DeQue<T>();
        DataCopyPad(yGm[offset], y, Burst(count));
        yQueue.FreeTensor(y);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, 1> x1Queue, x2Queue;
    TQue<TPosition::VECOUT, 1> yQueue;
    GlobalTensor<T> x1Gm, x2Gm, yGm;
    int64_t length = 0;
    uint32_t tile = 0;
};

extern "C" __global__ __aicore__ void register_add(GM_ADDR x1, GM_ADDR x2, GM_ADDR y, GM_ADDR workspace,
                                                   GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(RegisterAddTilingData);
    GET_TILING_DATA_WITH_STRUCT(RegisterAddTilingData, tilingData, tiling);
    RegisterAdd<DTYPE_X1> op;
    op.Init(x1, x2, y, tilingData);
    op.Process();
}
