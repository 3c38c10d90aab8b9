// Calls that move or combine lanes across a register.
#pragma once

#include "tilecalc/kernel/reg/arithmetic.h"
#include "tilecalc/kernel/vector/reduce.h"

namespace AscendC {

enum class SpecialPurposeReg : uint8_t { AR = 74 };

namespace Reg {

using AscendC::ReduceType;
enum class PairReduce : uint8_t { SUM };
enum class GatherMaskMode : uint8_t { NO_STORE_REG, STORE_REG };
enum class HistogramsBinType : uint8_t { BIN0, BIN1 };
enum class HistogramsType : uint8_t { FREQUENCY, ACCUMULATE };

}  // namespace Reg
}  // namespace AscendC

namespace tilecalc::reg {

// The lanes that give one result.
enum class Group : uint8_t { Register, Block, Pair };

void reduce(AscendC::ReduceType how, Group group, Type result, Type source, Register* dst, const Register* src,
            const Mask& mask, Site site) noexcept;
void histogram(bool is_high, bool accumulates, Register& dst, const Register& src, const Mask& mask,
               Site site) noexcept;
void pack(Type source, bool is_high, Register& dst, const Register* src, Site site) noexcept;
void unpack(Type result, Type source, bool is_high, Register* dst, const Register& src, Site site) noexcept;
void interleave(Type type, Register* dst0, Register* dst1, const Register* src0, const Register* src1,
                Site site) noexcept;
void deinterleave(Type type, Register* dst0, Register* dst1, const Register* src0, const Register* src1,
                  Site site) noexcept;
void gather_lanes(Type type, Register& dst, const Register& src, const Register& index, Site site) noexcept;
void squeeze(Type type, bool counts, Register& dst, const Register& src, const Mask& mask, Site site) noexcept;
void count_selected(Type type, Register& dst, const Mask& mask, Site site) noexcept;

// The register AR: the bytes that Squeeze has kept.
void clear_squeezed_bytes() noexcept;
int64_t squeezed_bytes() noexcept;

}  // namespace tilecalc::reg

#define TILECALC_REDUCE_LANES(how, group, S, V)                                                                   \
    tilecalc::reg::reduce(how, tilecalc::reg::Group::group, tilecalc::reg::kTypeOf<S>, tilecalc::reg::kTypeOf<V>, \
                          dstReg.reg, srcReg.reg, mask, site)
#define TILECALC_REG_REDUCE(Name, group)                                                                               \
    template <ReduceType type = ReduceType::SUM, typename T = DefaultType, typename U = DefaultType, TILECALC_ZEROING, \
              typename S, typename V>                                                                                  \
    TILECALC_REG void Name(S& dstReg, const V& srcReg, const MaskReg& mask, TILECALC_SITE) {                           \
        TILECALC_REDUCE_LANES(type, group, S, V);                                                                      \
    }
#define TILECALC_REG_OLD_REDUCE(Name, how, group)                                            \
    template <typename T = DefaultType, TILECALC_ZEROING, typename U>                        \
    TILECALC_REG void Name(U& dstReg, const U& srcReg, const MaskReg& mask, TILECALC_SITE) { \
        TILECALC_REDUCE_LANES(ReduceType::how, group, U, U);                                 \
    }
#define TILECALC_REG_PAIRS(Name, function)                                                                            \
    template <typename T = DefaultType, typename U, TILECALC_IS_REGISTER(U)>                                          \
    TILECALC_REG void Name(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1, TILECALC_SITE) {               \
        tilecalc::reg::function(tilecalc::reg::kTypeOf<U>, dstReg0.reg, dstReg1.reg, srcReg0.reg, srcReg1.reg, site); \
    }
#define TILECALC_REG_SQUEEZE(Name)                                                                           \
    template <typename T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, typename U>     \
    TILECALC_REG void Name(U& dstReg, const U& srcReg, const MaskReg& mask, TILECALC_SITE) {                 \
        tilecalc::reg::squeeze(tilecalc::reg::kTypeOf<U>, store == GatherMaskMode::STORE_REG, dstReg.reg[0], \
                               srcReg.reg[0], mask, site);                                                   \
    }
#define TILECALC_REG_UNSQUEEZE(Name)                                                         \
    template <typename T = DefaultType, typename U>                                          \
    TILECALC_REG void Name(U& dstReg, const MaskReg& mask, TILECALC_SITE) {                  \
        tilecalc::reg::count_selected(tilecalc::reg::kTypeOf<U>, dstReg.reg[0], mask, site); \
    }

namespace AscendC {

template <SpecialPurposeReg>
TILECALC_REG void ClearSpr() {
    tilecalc::reg::clear_squeezed_bytes();
}

template <SpecialPurposeReg>
TILECALC_REG int64_t GetSpr() {
    return tilecalc::reg::squeezed_bytes();
}

namespace Reg {

using AscendC::ClearSpr;
using AscendC::GetSpr;

TILECALC_REG_REDUCE(Reduce, Register)
TILECALC_REG_REDUCE(ReduceDataBlock, Block)
TILECALC_REG_OLD_REDUCE(ReduceMax, MAX, Register)
TILECALC_REG_OLD_REDUCE(ReduceMin, MIN, Register)
TILECALC_REG_OLD_REDUCE(ReduceSumWithDataBlock, SUM, Block)
TILECALC_REG_OLD_REDUCE(ReduceMaxWithDataBlock, MAX, Block)
TILECALC_REG_OLD_REDUCE(ReduceMinWithDataBlock, MIN, Block)
TILECALC_REG_OLD_REDUCE(PairReduceSum, SUM, Pair)
TILECALC_REG_PAIRS(Interleave, interleave)
TILECALC_REG_PAIRS(DeInterleave, deinterleave)
TILECALC_REG_SQUEEZE(Squeeze)
TILECALC_REG_SQUEEZE(GatherMask)
TILECALC_REG_UNSQUEEZE(Unsqueeze)
TILECALC_REG_UNSQUEEZE(PrefixSum)

template <typename T = DefaultType, typename U = DefaultType, TILECALC_ZEROING, typename S, typename V>
TILECALC_REG void ReduceSum(S& dstReg, const V& srcReg, const MaskReg& mask, TILECALC_SITE) {
    TILECALC_REDUCE_LANES(ReduceType::SUM, Register, S, V);
}

template <ReduceType type, typename T, MaskMergeMode mode, typename U>
TILECALC_REG void ReduceDataBlock(U& dstReg, const U& srcReg, const MaskReg& mask, TILECALC_SITE) {
    TILECALC_REDUCE_LANES(type, Block, U, U);
}

template <PairReduce type = PairReduce::SUM, typename T = DefaultType, TILECALC_ZEROING, typename U>
TILECALC_REG void PairReduceElem(U& dstReg, const U& srcReg, const MaskReg& mask, TILECALC_SITE) {
    TILECALC_REDUCE_LANES(ReduceType::SUM, Pair, U, U);
}

template <typename T = DefaultType, typename U = DefaultType, HistogramsBinType mode, HistogramsType type>
TILECALC_REG void Histograms(RegTensor<uint16_t>& dstReg, const RegTensor<uint8_t>& srcReg, const MaskReg& mask,
                             TILECALC_SITE) {
    tilecalc::reg::histogram(mode == HistogramsBinType::BIN1, type == HistogramsType::ACCUMULATE, dstReg.reg[0],
                             srcReg.reg[0], mask, site);
}

template <typename T = DefaultType, typename U = DefaultType, HighLowPart part = HighLowPart::LOWEST, typename S,
          typename V, TILECALC_IS_REGISTER(S)>
TILECALC_REG void Pack(S& dstReg, const V& srcReg, TILECALC_SITE) {
    tilecalc::reg::pack(tilecalc::reg::kTypeOf<V>, part == HighLowPart::HIGHEST, dstReg.reg[0], srcReg.reg, site);
}

template <typename T = DefaultType, typename U = DefaultType, HighLowPart part = HighLowPart::LOWEST, typename S,
          typename V, TILECALC_IS_REGISTER(S)>
TILECALC_REG void UnPack(S& dstReg, const V& srcReg, TILECALC_SITE) {
    using tilecalc::reg::kTypeOf;
    tilecalc::reg::unpack(kTypeOf<S>, kTypeOf<V>, part == HighLowPart::HIGHEST, dstReg.reg, srcReg.reg[0], site);
}

template <typename T = DefaultType, typename U = DefaultType, typename S, typename V, TILECALC_IS_REGISTER(S)>
TILECALC_REG void Gather(S& dstReg, const S& srcReg, const V& indexReg, TILECALC_SITE) {
    tilecalc::reg::gather_lanes(tilecalc::reg::kTypeOf<S>, dstReg.reg[0], srcReg.reg[0], indexReg.reg[0], site);
}

}  // namespace Reg
}  // namespace AscendC
