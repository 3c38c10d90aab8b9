// Picking elements or blocks: by their offsets, or by a pattern of bits.
#pragma once

#include "tilecalc/kernel/vector/operands.h"

namespace AscendC {

struct GatherRepeatParams {
    constexpr GatherRepeatParams() {}
    constexpr GatherRepeatParams(uint8_t dstBlock, uint8_t dstRepeat)
        : dstRepStride(dstRepeat), dstBlkStride(dstBlock) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
};

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };

struct GatherMaskParams {
    constexpr GatherMaskParams() {}
    constexpr GatherMaskParams(uint8_t src0Block, uint16_t repeats, uint16_t src0Repeat, uint8_t src1Repeat)
        : src0BlockStride(src0Block),
          repeatTimes(repeats),
          src0RepeatStride(src0Repeat),
          src1RepeatStride(src1Repeat) {}

    uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
    uint16_t repeatTimes = 0;
    uint16_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;
};

}  // namespace AscendC

namespace tilecalc {

struct Interpolation {
    Mask mask;
    // Each of `rows` results is the sum of `terms` weighted repeats.
    uint8_t terms;
    uint8_t rows;
    bool weight_per_block;
    uint16_t dst_block_stride;
    uint16_t row_step_elements;
};

void vector_gather(Extent extent, Strided dst, Local src, Local offsets, uint32_t base, Site site);
void vector_gather_blocks(int64_t repeats, Strided dst, Local src, Local offsets, Site site);
// With no `pattern`, `built_in` names one. Gives how many elements it kept.
uint64_t vector_gather_by_bits(Local dst, Local src, const Local* pattern, uint8_t built_in, bool counts,
                               uint32_t count, const AscendC::GatherMaskParams& params, Site site);
uint64_t last_gathered_count();
void vector_interpolate(const Interpolation& shape, Local dst, Local src, Local offsets, Local weights, Local temporary,
                        Site site);

}  // namespace tilecalc

namespace AscendC {

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseAddr, uint32_t count, TILECALC_SITE) {
    tilecalc::vector_gather(tilecalc::first(count), {dst.operand()}, src.operand(), srcOffset.operand(), srcBaseAddr,
                            site);
}

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseAddr, tilecalc::Mask mask, int64_t repeatTime, uint16_t dstRepStride, TILECALC_SITE) {
    tilecalc::vector_gather(tilecalc::masked(mask, repeatTime), {dst.operand(), 1, dstRepStride}, src.operand(),
                            srcOffset.operand(), srcBaseAddr, site);
}

template <typename T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset,
             int64_t repeatTime, const GatherRepeatParams& params, TILECALC_SITE) {
    tilecalc::vector_gather_blocks(repeatTime, TILECALC_STRIDED(dst), src.operand(), offset.operand(), site);
}

template <typename T, typename U, GatherMaskMode = GatherMaskMode::VERSION_V2>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1Pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt, TILECALC_SITE) {
    const tilecalc::Local pattern = src1Pattern.operand();
    rsvdCnt =
        tilecalc::vector_gather_by_bits(dst.operand(), src0.operand(), &pattern, 0, reduceMode, mask, params, site);
}

template <typename T, GatherMaskMode = GatherMaskMode::VERSION_V2>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt, TILECALC_SITE) {
    rsvdCnt = tilecalc::vector_gather_by_bits(dst.operand(), src0.operand(), nullptr, src1Pattern, reduceMode, mask,
                                              params, site);
}

template <typename T>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                           const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1, tilecalc::Mask mask,
                           uint8_t hRepeat, bool repeatMode, uint16_t dstBlkStride, uint16_t vROffset, uint8_t vRepeat,
                           const LocalTensor<uint8_t>& sharedTmpBuffer, TILECALC_SITE) {
    tilecalc::vector_interpolate({mask, hRepeat, vRepeat, repeatMode, dstBlkStride, vROffset}, dst.operand(),
                                 src0.operand(), src0Offset.operand(), src1.operand(), sharedTmpBuffer.operand(), site);
}

}  // namespace AscendC
