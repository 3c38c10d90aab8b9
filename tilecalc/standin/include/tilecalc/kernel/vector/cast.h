// Conversions between dtypes, plain and with a scale.
#pragma once

#include "tilecalc/kernel/vector/operands.h"

namespace AscendC {

constexpr int32_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
    VdeqInfo() {}
    VdeqInfo(const float scales[], const int16_t offsets[], const bool signModes[]) {
        for (int lane = 0; lane < VDEQ_TENSOR_SIZE; ++lane) {
            vdeqScale[lane] = scales[lane];
            vdeqOffset[lane] = offsets[lane];
            vdeqSignMode[lane] = signModes[lane];
        }
    }

    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

}  // namespace AscendC

namespace tilecalc {

void vector_cast(AscendC::RoundMode mode, Extent extent, Strided dst, Strided src, Site site);
void vector_cast_scaled(const char* name, bool per_lane, bool upper_half, Extent extent, Strided dst, Strided src,
                        Site site);
void vector_add_scaled_relu(Extent extent, Strided dst, Strided src0, Strided src1, Site site);
void set_scale(Half scale, Site site);
void set_scale(float scale, int16_t offset, bool is_signed, Site site);
void set_scales(const Local& table, const AscendC::VdeqInfo& scales, Site site);

}  // namespace tilecalc

#define TILECALC_CAST_SCALED(Name)                                                                              \
    template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true>                              \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count, TILECALC_SITE) {            \
        tilecalc::vector_cast_scaled(#Name, isVecDeq, halfBlock, tilecalc::first(count), {dst.operand()},       \
                                     {src.operand()}, site);                                                    \
    }                                                                                                           \
    template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, tilecalc::Mask mask, int64_t repeatTime,    \
              const UnaryRepeatParams& params, TILECALC_SITE) {                                                 \
        tilecalc::vector_cast_scaled(#Name, isVecDeq, halfBlock, tilecalc::masked<isSetMask>(mask, repeatTime), \
                                     TILECALC_STRIDED(dst), TILECALC_STRIDED(src), site);                       \
    }

namespace AscendC {

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, uint32_t count, TILECALC_SITE) {
    tilecalc::vector_cast(mode, tilecalc::first(count), {dst.operand()}, {src.operand()}, site);
}

template <typename T, typename U, bool isSetMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, tilecalc::Mask mask, int64_t repeatTime,
          const UnaryRepeatParams& params, TILECALC_SITE) {
    tilecalc::vector_cast(mode, tilecalc::masked<isSetMask>(mask, repeatTime), TILECALC_STRIDED(dst),
                          TILECALC_STRIDED(src), site);
}

TILECALC_CAST_SCALED(CastDequant)
TILECALC_CAST_SCALED(CastDeq)

template <typename T, typename U>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, int32_t count,
                TILECALC_SITE) {
    tilecalc::vector_add_scaled_relu(tilecalc::first(count), {dst.operand()}, {src0.operand()}, {src1.operand()}, site);
}

template <typename T, typename U, bool isSetMask = true>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, tilecalc::Mask mask,
                int64_t repeatTime, const BinaryRepeatParams& params, TILECALC_SITE) {
    tilecalc::vector_add_scaled_relu(tilecalc::masked<isSetMask>(mask, repeatTime), TILECALC_STRIDED(dst),
                                     TILECALC_STRIDED(src0), TILECALC_STRIDED(src1), site);
}

template <bool isSetMask>
void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0, const LocalTensor<int32_t>& src1,
                tilecalc::Mask mask, int64_t repeatTime, const BinaryRepeatParams& params, TILECALC_SITE) {
    AddDeqRelu<half, int32_t, isSetMask>(dst, src0, src1, mask, repeatTime, params, site);
}

inline void SetDeqScale(half scale, TILECALC_SITE) { tilecalc::set_scale(scale, site); }

inline void SetDeqScale(float scale, int16_t offset, bool signMode, TILECALC_SITE) {
    tilecalc::set_scale(scale, offset, signMode, site);
}

template <typename T>
void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& info, TILECALC_SITE) {
    tilecalc::set_scales(vdeq.operand(), info, site);
}

}  // namespace AscendC

#undef TILECALC_CAST_SCALED
