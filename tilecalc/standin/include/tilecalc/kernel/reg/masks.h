// Calls that make masks, and that combine and rearrange them.
#pragma once

#include "tilecalc/kernel/reg/registers.h"

namespace AscendC::Reg {

enum class MaskPattern : uint8_t { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };

}  // namespace AscendC::Reg

namespace tilecalc::reg {

enum class MaskLogic : uint8_t { Move, Not, And, Or, Xor, Select };

// `width` is the number of bits for each element.
Mask create_mask(AscendC::Reg::MaskPattern pattern, int width) noexcept;
Mask update_mask(uint32_t& count, int width) noexcept;
Mask mask_from_vector_mask(int width, Site site) noexcept;
void mask_from_register(Mask& dst, const Register& src, int width, int part, Site site) noexcept;
void combine_masks(MaskLogic logic, Mask& dst, const Mask& src0, const Mask& src1, const Mask& mask) noexcept;
void pack_mask(bool is_high, Mask& dst, const Mask& src) noexcept;
void unpack_mask(bool is_high, Mask& dst, const Mask& src) noexcept;
void interleave_masks(int width, Mask& dst0, Mask& dst1, const Mask& src0, const Mask& src1) noexcept;
void deinterleave_masks(int width, Mask& dst0, Mask& dst1, const Mask& src0, const Mask& src1) noexcept;

}  // namespace tilecalc::reg

// Each call has a name of today, and an older one.
#define TILECALC_MASK_LOGIC(Name, logic)                                                                  \
    TILECALC_REG void Name(MaskReg& dst, const MaskReg& src0, const MaskReg& src1, const MaskReg& mask) { \
        tilecalc::reg::combine_masks(tilecalc::reg::MaskLogic::logic, dst, src0, src1, mask);             \
    }
#define TILECALC_MASK_UNARY(Name, logic)                                                    \
    TILECALC_REG void Name(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {         \
        tilecalc::reg::combine_masks(tilecalc::reg::MaskLogic::logic, dst, src, src, mask); \
    }
#define TILECALC_MASK_HALVES(Name, function)                             \
    template <HighLowPart part = HighLowPart::LOWEST>                    \
    TILECALC_REG void Name(MaskReg& dst, const MaskReg& src) {           \
        tilecalc::reg::function(part == HighLowPart::HIGHEST, dst, src); \
    }
#define TILECALC_MASK_PAIRS(Name, function)                                                          \
    template <typename T>                                                                            \
    TILECALC_REG void Name(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1) { \
        tilecalc::reg::function(sizeof(T), dst0, dst1, src0, src1);                                  \
    }

namespace AscendC::Reg {

template <typename T, MaskPattern mode = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
TILECALC_REG MaskReg CreateMask() {
    constexpr int width = sizeof(T) / regTrait.REG_NUM;
    return tilecalc::reg::create_mask(mode, width > 0 ? width : 1);
}

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
TILECALC_REG MaskReg UpdateMask(uint32_t& scalarValue) {
    constexpr int width = sizeof(T) / regTrait.REG_NUM;
    return tilecalc::reg::update_mask(scalarValue, width > 0 ? width : 1);
}

template <typename T>
TILECALC_REG MaskReg MoveMask(TILECALC_SITE) {
    return tilecalc::reg::mask_from_vector_mask(sizeof(T), site);
}

template <typename T = DefaultType, int16_t offset, typename U>
TILECALC_REG void MaskGenWithRegTensor(MaskReg& dst, const U& srcReg, TILECALC_SITE) {
    tilecalc::reg::mask_from_register(dst, srcReg.reg[0], sizeof(typename U::ActualT), offset, site);
}

TILECALC_MASK_LOGIC(And, And)
TILECALC_MASK_LOGIC(MaskAnd, And)
TILECALC_MASK_LOGIC(Or, Or)
TILECALC_MASK_LOGIC(MaskOr, Or)
TILECALC_MASK_LOGIC(Xor, Xor)
TILECALC_MASK_LOGIC(MaskXor, Xor)
TILECALC_MASK_LOGIC(Select, Select)
TILECALC_MASK_LOGIC(MaskSel, Select)
TILECALC_MASK_UNARY(Not, Not)
TILECALC_MASK_UNARY(MaskNot, Not)
TILECALC_MASK_UNARY(Move, Move)
TILECALC_MASK_UNARY(MaskMov, Move)
TILECALC_REG void Move(MaskReg& dst, const MaskReg& src) { dst = src; }
TILECALC_REG void MaskMov(MaskReg& dst, const MaskReg& src) { dst = src; }
TILECALC_MASK_HALVES(Pack, pack_mask)
TILECALC_MASK_HALVES(MaskPack, pack_mask)
TILECALC_MASK_HALVES(UnPack, unpack_mask)
TILECALC_MASK_HALVES(MaskUnPack, unpack_mask)
TILECALC_MASK_PAIRS(Interleave, interleave_masks)
TILECALC_MASK_PAIRS(MaskInterleave, interleave_masks)
TILECALC_MASK_PAIRS(DeInterleave, deinterleave_masks)
TILECALC_MASK_PAIRS(MaskDeInterleave, deinterleave_masks)

}  // namespace AscendC::Reg

#undef TILECALC_MASK_LOGIC
#undef TILECALC_MASK_UNARY
#undef TILECALC_MASK_HALVES
#undef TILECALC_MASK_PAIRS
