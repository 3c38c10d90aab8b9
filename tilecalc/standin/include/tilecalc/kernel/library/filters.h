// DropOut and SelectWithBytesMask.
#pragma once

#include "tilecalc/kernel/library/room.h"

namespace AscendC {

struct DropOutShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};

struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};

}  // namespace AscendC

namespace tilecalc::library {

struct Replacement {
    double value;
    // Whether it is taken where the mask is not 0, or where it is 0.
    bool where_set;
};

void select_by_bytes(const Local& dst, const Local& src, const Replacement& scalar, const Local& mask, bool reuses_mask,
                     const Room& room, const AscendC::SelectWithBytesMaskShapeInfo& shape, Site site);
void drop_out(const Local& dst, const Local& src, const Local& mask, float keep_probability, uint32_t mode,
              const Room& room, const AscendC::DropOutShapeInfo& shape, Site site);

}  // namespace tilecalc::library

namespace AscendC {

#define TILECALC_SELECT(name)                                                                                    \
    template <typename T, typename U, bool isReuseMask = true>                                                   \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, T scalar, const LocalTensor<U>& mask,        \
              const LocalTensor<uint8_t>& temporary, const SelectWithBytesMaskShapeInfo& shape, TILECALC_SITE) { \
        tilecalc::library::select_by_bytes(dst.operand(), src.operand(), {static_cast<double>(scalar), true},    \
                                           mask.operand(), isReuseMask, temporary, shape, site);                 \
    }                                                                                                            \
    template <typename T, typename U, bool isReuseMask = true>                                                   \
    void name(const LocalTensor<T>& dst, T scalar, const LocalTensor<T>& src, const LocalTensor<U>& mask,        \
              const LocalTensor<uint8_t>& temporary, const SelectWithBytesMaskShapeInfo& shape, TILECALC_SITE) { \
        tilecalc::library::select_by_bytes(dst.operand(), src.operand(), {static_cast<double>(scalar), false},   \
                                           mask.operand(), isReuseMask, temporary, shape, site);                 \
    }
TILECALC_SELECT(Select)
TILECALC_SELECT(SelectWithBytesMask)
#undef TILECALC_SELECT

template <typename T, bool isInitBitMode = false, uint32_t dropOutMode = 0>
void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask,
             const LocalTensor<uint8_t>& temporary, float keepProb, const DropOutShapeInfo& shape, TILECALC_SITE) {
    tilecalc::library::drop_out(dst.operand(), src.operand(), mask.operand(), keepProb, dropOutMode, temporary, shape,
                                site);
}

template <typename T, bool isInitBitMode = false, uint32_t dropOutMode = 0>
void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask, float keepProb,
             const DropOutShapeInfo& shape, TILECALC_SITE) {
    tilecalc::library::drop_out(dst.operand(), src.operand(), mask.operand(), keepProb, dropOutMode, {}, shape, site);
}

}  // namespace AscendC
