// Filling a tensor: with a scalar, with indices, with repeated elements, or from another tensor.
#pragma once

#include "tilecalc/kernel/vector/operands.h"

namespace tilecalc {

void vector_fill(Extent extent, Strided dst, uint64_t scalar_bits, Site site);
void vector_fill_indices(Extent extent, Strided dst, uint64_t first_bits, Site site);
void vector_fill_blocks(int64_t repeats, Strided dst, Local src, Site site);
void vector_copy(Extent extent, Strided dst, Strided src, Site site);

}  // namespace tilecalc

namespace AscendC {

struct BrcbRepeatParams {
    constexpr BrcbRepeatParams() {}
    constexpr BrcbRepeatParams(uint16_t dstBlock, uint16_t dstRepeat)
        : dstRepStride(dstRepeat), dstBlkStride(dstBlock) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
};

struct CopyRepeatParams {
    constexpr CopyRepeatParams() {}
    constexpr CopyRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat)
        : dstStride(dstBlock), srcStride(srcBlock), dstRepeatSize(dstRepeat), srcRepeatSize(srcRepeat) {}

    uint16_t dstStride = DEFAULT_BLK_STRIDE;
    uint16_t srcStride = DEFAULT_BLK_STRIDE;
    uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE;
    uint16_t srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

template <typename T>
void Duplicate(const LocalTensor<T>& dst, T scalar, int32_t count, TILECALC_SITE) {
    tilecalc::vector_fill(tilecalc::first(count), {dst.operand()}, tilecalc::bits_of(scalar), site);
}

template <typename T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, T scalar, tilecalc::Mask mask, int64_t repeatTime, uint16_t dstBlockStride,
               uint8_t dstRepeatStride, TILECALC_SITE) {
    tilecalc::vector_fill(tilecalc::masked<isSetMask>(mask, repeatTime),
                          {dst.operand(), dstBlockStride, dstRepeatStride}, tilecalc::bits_of(scalar), site);
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, T firstValue, uint32_t count, TILECALC_SITE) {
    tilecalc::vector_fill_indices(tilecalc::first(count), {dst.operand()}, tilecalc::bits_of(firstValue), site);
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, T firstValue, tilecalc::Mask mask, int64_t repeatTime,
                    uint16_t dstBlkStride, uint8_t dstRepStride, TILECALC_SITE) {
    tilecalc::vector_fill_indices(tilecalc::masked(mask, repeatTime), {dst.operand(), dstBlkStride, dstRepStride},
                                  tilecalc::bits_of(firstValue), site);
}

TILECALC_SCALAR_MUST_FIT(Duplicate, tilecalc::Ignored, const LocalTensor<T>&)
TILECALC_SCALAR_MUST_FIT(CreateVecIndex, tilecalc::Ignored, const LocalTensor<T>&)

template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTime, const BrcbRepeatParams& params,
          TILECALC_SITE) {
    tilecalc::vector_fill_blocks(repeatTime, TILECALC_STRIDED(dst), src.operand(), site);
}

template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, tilecalc::Mask mask, int64_t repeatTime,
          const CopyRepeatParams& params, TILECALC_SITE) {
    tilecalc::vector_copy(tilecalc::masked<isSetMask>(mask, repeatTime),
                          {dst.operand(), params.dstStride, params.dstRepeatSize},
                          {src.operand(), params.srcStride, params.srcRepeatSize}, site);
}

}  // namespace AscendC
