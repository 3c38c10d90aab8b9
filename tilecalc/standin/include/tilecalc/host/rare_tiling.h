// The host functions of the high-level calls that few operators use. A host gets this only if it names one of them.
#pragma once

#include "tilecalc/host/library_tiling.h"

TILECALC_RARE_STRUCTS(TILECALC_TILING_CLASS)

namespace tilecalc::library {

// Each gives an empty tiling for a room below the minimum, or for a shape that the call does not take.
AscendC::tiling::LayerNormSeparateTiling layer_norm_rstd_tiling(const ge::Shape& shape, uint32_t room_bytes);
AscendC::tiling::DeepNormTiling deep_norm_tiling(const ge::Shape& shape, const ge::Shape& original, uint32_t room_bytes,
                                                 uint32_t element_bytes, bool basic_block);
AscendC::tiling::GroupNormTiling group_norm_tiling(const ge::Shape& shape, uint32_t room_bytes, uint32_t groups);
AscendC::tiling::BatchNormTiling batch_norm_tiling(const ge::Shape& shape, const ge::Shape& original,
                                                   uint32_t room_bytes, uint32_t element_bytes, bool basic_block);
AscendC::tiling::LayerNormGradTiling layer_norm_grad_tiling(const ge::Shape& shape, uint32_t room);
AscendC::tiling::LayerNormGradBetaTiling layer_norm_grad_beta_tiling(const ge::Shape& shape, uint32_t room);
AscendC::tiling::TopkTiling top_k_tiling(int32_t inner, int32_t outter, int32_t k, uint32_t element_bytes,
                                         bool has_indices, AscendC::TopKMode mode, bool takes_largest);

}  // namespace tilecalc::library

namespace AscendC {

void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, bool isComputeRstd,
                               bool isOnlyOutput, uint32_t& most, uint32_t& least);
void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSizeU, uint32_t typeSizeT, bool isReuseSource,
                               bool isComputeRstd, bool isOnlyOutput, uint32_t& most, uint32_t& least);
bool GetDeepNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, bool isBasicBlock,
                              uint32_t& most, uint32_t& least);
void GetGroupNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, uint32_t groupNum,
                               uint32_t& most, uint32_t& least);
bool GetBatchNormMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& original, uint32_t typeSize, bool isReuseSource,
                               uint32_t& most, uint32_t& least, bool isBasicBlock = false);
void GetLayerNormGradMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, uint32_t& most,
                                   uint32_t& least);
void GetLayerNormGradBetaMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, uint32_t& most,
                                       uint32_t& least);
void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSizeT, uint32_t typeSizeU, bool isReuseSource,
                                   bool isInplace, uint32_t& most, uint32_t& least);
void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, uint32_t& most,
                                     uint32_t& least);
bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, int32_t inner, int32_t outter,
                          bool isReuseSource, bool isInitIndex, TopKMode mode, bool isLargest, uint32_t typeSize,
                          uint32_t& most, uint32_t& least);
bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool isReuseSource, bool isInitIndex, TopKMode mode,
                          bool isLargest, ge::DataType type, const TopKConfig& config, uint32_t& most, uint32_t& least);
uint32_t GetAscendAntiQuantMaxTmpSize(const ge::Shape& shape, const ge::Shape& scale, bool isTranspose,
                                      ge::DataType input, ge::DataType output);
uint32_t GetAscendAntiQuantMinTmpSize(const ge::Shape& shape, const ge::Shape& scale, bool isTranspose,
                                      ge::DataType input, ge::DataType output);
void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& scale, bool isTranspose,
                                     ge::DataType input, ge::DataType output, uint32_t& most, uint32_t& least);
void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape& shape, const ge::Shape& scale, bool isTranspose,
                                           ge::DataType input, ge::DataType output, uint32_t& factor,
                                           uint32_t& extraBytes);

template <typename Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t roomBytes, uint32_t, bool, bool, Tiling& result) {
    tilecalc::library::assign(result, tilecalc::library::layer_norm_rstd_tiling(shape, roomBytes));
}

template <typename Tiling>
bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t roomBytes, uint32_t typeSize,
                           bool, bool isBasicBlock, Tiling& result) {
    const auto plain = tilecalc::library::deep_norm_tiling(shape, original, roomBytes, typeSize, isBasicBlock);
    tilecalc::library::assign(result, plain);
    return plain.oneTmpSize != 0;
}

template <typename Tiling>
void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t roomBytes, uint32_t, bool, uint32_t groupNum,
                              Tiling& result) {
    tilecalc::library::assign(result, tilecalc::library::group_norm_tiling(shape, roomBytes, groupNum));
}

template <typename Tiling>
bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t roomBytes, uint32_t typeSize,
                              bool, Tiling& result, bool isBasicBlock = false) {
    const auto plain = tilecalc::library::batch_norm_tiling(shape, original, roomBytes, typeSize, isBasicBlock);
    tilecalc::library::assign(result, plain);
    return plain.oneTmpSize != 0;
}

template <typename Tiling>
void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, uint32_t room, uint32_t, bool, Tiling& result) {
    tilecalc::library::assign(result, tilecalc::library::layer_norm_grad_tiling(shape, room));
}

template <typename Tiling>
void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, uint32_t room, uint32_t, bool, Tiling& result) {
    tilecalc::library::assign(result, tilecalc::library::layer_norm_grad_beta_tiling(shape, room));
}

template <typename Tiling>
bool TopKTilingFunc(const tilecalc::library::Platform&, int32_t inner, int32_t outter, int32_t k, uint32_t typeSize,
                    bool isInitIndex, TopKMode mode, bool isLargest, Tiling& result) {
    const auto plain = tilecalc::library::top_k_tiling(inner, outter, k, typeSize, isInitIndex, mode, isLargest);
    tilecalc::library::assign(result, plain);
    return plain.tmpLocalSize != 0;
}

inline uint32_t GetSoftMaxFlashMaxTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, bool isReuseSource) {
    return GetSoftMaxMaxTmpSize(shape, typeSize, isReuseSource);
}

inline uint32_t GetSoftMaxFlashMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, bool isReuseSource) {
    return GetSoftMaxMinTmpSize(shape, typeSize, isReuseSource);
}

template <typename Tiling>
void SoftMaxFlashTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t roomBytes, Tiling& result,
                            bool /*isUpdate*/ = false) {
    SoftMaxTilingFunc(shape, typeSize, roomBytes, result);
}

}  // namespace AscendC
