// The few of the compiler's own names that operators mix with the API. The rest are not modelled.
#pragma once

#include "tilecalc/kernel/reg/arithmetic.h"
#include "tilecalc/kernel/reg/masks.h"
#include "tilecalc/kernel/reg/transfers.h"
#include "tilecalc/kernel/scalar.h"

using vector_bool = tilecalc::reg::Mask;
using vector_s8 = tilecalc::reg::RegisterOf<int8_t>;
using vector_u8 = tilecalc::reg::RegisterOf<uint8_t>;
using vector_s16 = tilecalc::reg::RegisterOf<int16_t>;
using vector_u16 = tilecalc::reg::RegisterOf<uint16_t>;
using vector_s32 = tilecalc::reg::RegisterOf<int32_t>;
using vector_u32 = tilecalc::reg::RegisterOf<uint32_t>;
using vector_s64 = tilecalc::reg::RegisterOf<int64_t>;
using vector_u64 = tilecalc::reg::RegisterOf<uint64_t>;
using vector_f16 = tilecalc::reg::RegisterOf<half>;
using vector_bf16 = tilecalc::reg::RegisterOf<bfloat16_t>;
using vector_f32 = tilecalc::reg::RegisterOf<float>;

namespace tilecalc::reg {

struct PostUpdate {};

struct BarrierKind {
    AscendC::Reg::MemType from;
    AscendC::Reg::MemType to;
};

}  // namespace tilecalc::reg

inline constexpr tilecalc::reg::PostUpdate POST_UPDATE;
inline constexpr auto PAT_ALL = AscendC::Reg::MaskPattern::ALL;
inline constexpr auto MODE_MERGING = AscendC::Reg::MaskMergeMode::MERGING;
inline constexpr auto MODE_ZEROING = AscendC::Reg::MaskMergeMode::ZEROING;
inline constexpr tilecalc::reg::BarrierKind VST_VLD = {AscendC::Reg::MemType::VEC_STORE,
                                                       AscendC::Reg::MemType::VEC_LOAD},
                                            VLD_VST = {AscendC::Reg::MemType::VEC_LOAD,
                                                       AscendC::Reg::MemType::VEC_STORE},
                                            VST_VST = {AscendC::Reg::MemType::VEC_STORE,
                                                       AscendC::Reg::MemType::VEC_STORE};

#define TILECALC_BUILTIN_MASKS(bits)                                                   \
    TILECALC_REG vector_bool plt_b##bits(uint32_t& count, tilecalc::reg::PostUpdate) { \
        return tilecalc::reg::update_mask(count, bits / 8);                            \
    }                                                                                  \
    TILECALC_REG vector_bool pset_b##bits(AscendC::Reg::MaskPattern pattern) {         \
        return tilecalc::reg::create_mask(pattern, bits / 8);                          \
    }
TILECALC_BUILTIN_MASKS(8)
TILECALC_BUILTIN_MASKS(16)
TILECALC_BUILTIN_MASKS(32)
#undef TILECALC_BUILTIN_MASKS

TILECALC_REG void mem_bar(tilecalc::reg::BarrierKind kind, TILECALC_SITE) {
    tilecalc::reg::barrier(kind.from, kind.to, site);
}

template <typename U, typename Scalar, std::enable_if_t<std::is_convertible_v<Scalar, typename U::ActualT>, int> = 0>
TILECALC_REG void vdup(U& dst, Scalar value, const vector_bool& mask, AscendC::Reg::MaskMergeMode mode, TILECALC_SITE) {
    namespace reg = tilecalc::reg;
    reg::compute_with_scalar(reg::form_of(reg::Operation::Duplicate, reg::kTypeOf<U>, mode), dst.reg, nullptr,
                             reg::bits_in<U>(value), &mask, site);
}

// The ellipsis lets a kernel's own functions of these names win.
template <typename... None>
int64_t clz(uint64_t value, None...) {
    return AscendC::CountLeadingZero(value);
}
template <typename... None>
int64_t bcnt1(uint64_t value, None...) {
    return AscendC::GetBitCount<1>(value);
}

namespace AscendC {

// The toolkit's inner traits. Their names spell their modes.
inline constexpr Reg::CastTrait layoutZMrgZ = {Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, MODE_ZEROING};
inline constexpr Reg::CastTrait layoutZMrgZRndR = {Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, MODE_ZEROING,
                                                   RoundMode::CAST_RINT};
inline constexpr Reg::CastTrait layoutZSatSMrgZRndR = {Reg::RegLayout::ZERO, Reg::SatMode::SAT, MODE_ZEROING,
                                                       RoundMode::CAST_RINT};
inline constexpr Reg::CastTrait LayoutZMrgZRndRSatNS = {Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, MODE_ZEROING,
                                                        RoundMode::CAST_RINT};

}  // namespace AscendC

namespace AscendC::Reg {

// Operators name it in using-declarations. A call of it is not modelled.
template <RoundMode mode>
void GetRound() = delete;

}  // namespace AscendC::Reg
