// The open repositories' helpers that move a register of floats to and from memory of another dtype.
#pragma once

#include "kernel_operator.h"

#if __NPU_ARCH__ == 3510

namespace tilecalc::reg {

constexpr AscendC::Reg::CastTrait wrapping(AscendC::Reg::RegLayout layout, AscendC::RoundMode mode) {
    return {layout, AscendC::Reg::SatMode::NO_SAT, AscendC::Reg::MaskMergeMode::ZEROING, mode};
}

template <typename T>
constexpr bool kIsFloat16 = AscendC::SupportType<T, half, bfloat16_t>();

}  // namespace tilecalc::reg

namespace ops {

using namespace AscendC;

constexpr Reg::CastTrait castTraitB162B32 = {Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING};
constexpr auto castTraitB322B16 = tilecalc::reg::wrapping(Reg::RegLayout::ZERO, RoundMode::CAST_RINT);
constexpr auto castTraitB322Int32 = tilecalc::reg::wrapping(Reg::RegLayout::UNKNOWN, RoundMode::CAST_TRUNC);
constexpr auto castTraitB322Int16 = tilecalc::reg::wrapping(Reg::RegLayout::ZERO, RoundMode::CAST_TRUNC);
constexpr auto castTraitB162Int8 = castTraitB322Int16;

template <typename T>
TILECALC_REG void LoadOneTensorForDtypeT(T* input, Reg::RegTensor<float>& dst, const Reg::MaskReg& mask,
                                         uint32_t offset, TILECALC_SITE) {
    if constexpr (tilecalc::reg::kIsFloat16<T>) {
        auto& narrow = reinterpret_cast<Reg::RegTensor<T>&>(dst);
        Reg::LoadAlign<T, Reg::LoadDist::DIST_UNPACK_B16>(narrow, input + offset, {}, site);
        Reg::Cast<float, T, castTraitB162B32>(dst, narrow, mask, site);
    } else {
        Reg::LoadAlign(dst, reinterpret_cast<const float*>(input) + offset, {}, site);
    }
}

template <typename T>
TILECALC_REG void LoadTwoTensorForDtypeT(T* src1, T* src2, Reg::RegTensor<float>& dst1, Reg::RegTensor<float>& dst2,
                                         const Reg::MaskReg& mask1, const Reg::MaskReg& mask2, uint32_t offset1,
                                         uint32_t offset2, TILECALC_SITE) {
    LoadOneTensorForDtypeT(src1, dst1, mask1, offset1, site);
    LoadOneTensorForDtypeT(src2, dst2, mask2, offset2, site);
}

// Floats are rounded to the nearest, and integers towards 0.
template <typename T>
TILECALC_REG void StoreOneTensorForDtypeT(T* output, const Reg::RegTensor<float>& src, const Reg::MaskReg& mask,
                                          uint32_t offset, TILECALC_SITE) {
    using Reg::StoreDist;
    constexpr StoreDist mode = sizeof(T) == 1   ? StoreDist::DIST_PACK4_B32
                               : sizeof(T) == 2 ? StoreDist::DIST_PACK_B32
                                                : StoreDist::DIST_NORM;
    if constexpr (std::is_same_v<T, float>) {
        Reg::StoreAlign(output + offset, src, mask, site);
    } else {
        Reg::RegTensor<T> result;
        if constexpr (sizeof(T) == 1) {
            auto& halves = reinterpret_cast<Reg::RegTensor<half>&>(result);
            Reg::Cast<half, float, castTraitB322Int16>(halves, src, mask, site);
            Reg::Cast<T, half, castTraitB162Int8>(result, halves, mask, site);
        } else {
            Reg::Cast<T, float, tilecalc::reg::kIsFloat16<T> ? castTraitB322B16 : castTraitB322Int16>(result, src, mask,
                                                                                                      site);
        }
        Reg::StoreAlign<T, mode>(output + offset, result, mask, site);
    }
}

template <typename T>
TILECALC_REG void LoadUnAlignOneTensor(T*& input, Reg::RegTensor<float>& dst, Reg::UnalignReg& held,
                                       const Reg::MaskReg& mask, uint32_t stride, TILECALC_SITE) {
    auto& loaded = reinterpret_cast<Reg::RegTensor<T>&>(dst);
    Reg::LoadUnAlign(loaded, held, input, stride, site);
    if constexpr (tilecalc::reg::kIsFloat16<T>) {
        Reg::UnPack(reinterpret_cast<Reg::RegTensor<uint32_t>&>(dst), reinterpret_cast<Reg::RegTensor<uint16_t>&>(dst),
                    site);
        Reg::Cast<float, T, castTraitB162B32>(dst, loaded, mask, site);
    }
}

template <typename T>
TILECALC_REG void StoreUnAlignOneTensor(T*& output, const Reg::RegTensor<float>& src, Reg::UnalignReg& held,
                                        const Reg::MaskReg& mask, uint32_t stride, TILECALC_SITE) {
    if constexpr (tilecalc::reg::kIsFloat16<T>) {
        Reg::RegTensor<T> result;
        Reg::Cast<T, float, castTraitB322B16>(result, src, mask, site);
        Reg::Pack(reinterpret_cast<Reg::RegTensor<uint16_t>&>(result),
                  reinterpret_cast<Reg::RegTensor<uint32_t>&>(result), site);
        Reg::StoreUnAlign(output, result, held, stride, site);
    } else {
        Reg::StoreUnAlign(output, src, held, stride, site);
    }
}

}  // namespace ops

#endif
