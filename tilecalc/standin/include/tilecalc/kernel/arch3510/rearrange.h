// Interleaving two tensors, taking them apart, and scattering elements by their offsets.
#pragma once

#include "tilecalc/kernel/vector/operands.h"

namespace tilecalc {

// Both results have `count` elements. So have the sources, or `src0` has them all if there is no `src1`.
void vector_interleave(Local dst0, Local dst1, Local src0, Local src1, uint32_t count, Site site);
void vector_deinterleave(Local dst0, Local dst1, Local src0, const Local* src1, uint32_t count, Site site);
void vector_scatter(Extent extent, Local dst, Strided src, Local offsets, uint32_t base, Site site);

}  // namespace tilecalc

namespace AscendC {

template <typename T>
void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                const LocalTensor<T>& src1, int32_t count, TILECALC_SITE) {
    tilecalc::vector_interleave(dst0.operand(), dst1.operand(), src0.operand(), src1.operand(), count, site);
}

template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                  const LocalTensor<T>& src1, int32_t count, TILECALC_SITE) {
    const tilecalc::Local rest = src1.operand();
    tilecalc::vector_deinterleave(dst0.operand(), dst1.operand(), src0.operand(), &rest, count, site);
}

template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src, int32_t srcCount,
                  TILECALC_SITE) {
    tilecalc::vector_deinterleave(dst0.operand(), dst1.operand(), src.operand(), nullptr, srcCount / 2, site);
}

template <typename T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
             uint32_t dstBaseAddr, uint32_t count, TILECALC_SITE) {
    tilecalc::vector_scatter(tilecalc::first(count), dst.operand(), {src.operand()}, dstOffset.operand(), dstBaseAddr,
                             site);
}

template <typename T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
             uint32_t dstBaseAddr, tilecalc::Mask mask, int64_t repeatTime, uint8_t srcRepStride, TILECALC_SITE) {
    tilecalc::vector_scatter(tilecalc::masked(mask, repeatTime), dst.operand(), {src.operand(), 1, srcRepStride},
                             dstOffset.operand(), dstBaseAddr, site);
}

}  // namespace AscendC
