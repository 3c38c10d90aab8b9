// Only the fields that give the shape, and the size of one pass, are filled. The kernel's calls read no others.
#include "tilecalc/host/rare_tiling.h"

#include "library_shapes.h"
#include "shared/estimated_temporaries.h"
#include "shared/one_pass_temporaries.h"

namespace tilecalc::library {
namespace {

int64_t register_norm_floats(const Matrix& src, bool gives_rstd) {
    return partial_sums(divide_up(src.columns, kRegisterFloats)) + src.rows * (gives_rstd ? 1 : 2);
}

// The elements of as many whole rows as fit.
uint32_t pass_floats(const Matrix& src, int64_t room_bytes) {
    return src.columns > 0 ? narrowed(std::min(room_bytes / kFloatBytes / src.columns, src.rows) * src.columns) : 0;
}

Matrix groups_of(const ge::Shape& shape, uint32_t groups) {
    const int64_t channels = groups > 0 ? shape.GetDim(1) / groups : 0;
    return {shape.GetDim(0) * groups, channels * shape.GetDim(2) * shape.GetDim(3), kFloatBytes};
}

Matrix batch_of(const ge::Shape& shape, const ge::Shape& original, uint32_t element_bytes) {
    return {original.GetDim(0), shape.GetDim(1) * shape.GetDim(2), checked_bytes(element_bytes)};
}

// The reference counts this room in elements, while the functions that give its range count bytes. Both fit.
template <typename Tiling>
Tiling gradient_tiling(const ge::Shape& shape, uint32_t room) {
    const Matrix src = norm_rows_of(shape, kFloatBytes);
    Tiling tiling;
    tiling.stackBufferSize = room;
    tiling.bLength = narrowed(shape.GetDim(0));
    tiling.sLength = narrowed(shape.GetDim(1));
    tiling.hLength = narrowed(src.columns);
    tiling.originalHLength = narrowed(shape.GetDim(shape.GetDimNum() - 1));
    tiling.oneCalSize = room >= src.columns ? std::max(pass_floats(src, room), tiling.hLength) : 0;
    return tiling;
}

}  // namespace

AscendC::tiling::LayerNormSeparateTiling layer_norm_rstd_tiling(const ge::Shape& shape, uint32_t room_bytes) {
    const Matrix src = rows_of(shape, kFloatBytes);
    AscendC::tiling::LayerNormSeparateTiling tiling;
    tiling.aLength = narrowed(src.rows);
    tiling.rLength = narrowed(src.columns);
    // With registers there is one pass, whatever the room.
    tiling.oneTmpSize = has_registers() ? narrowed(register_norm_floats(src, true)) : pass_floats(src, room_bytes);
    return tiling;
}

AscendC::tiling::DeepNormTiling deep_norm_tiling(const ge::Shape& shape, const ge::Shape& original, uint32_t room_bytes,
                                                 uint32_t element_bytes, bool basic_block) {
    const Matrix src = norm_rows_of(shape, element_bytes);
    const int64_t columns = original.GetDim(2);
    AscendC::tiling::DeepNormTiling tiling;
    if (columns <= 0 || columns > src.columns || (basic_block && (columns != src.columns || !is_norm_basic_block(src))))
        return tiling;
    tiling.bLength = narrowed(shape.GetDim(0));
    tiling.sLength = narrowed(shape.GetDim(1));
    tiling.hLength = narrowed(src.columns);
    tiling.originalHLength = narrowed(columns);
    tiling.oneTmpSize = pass_floats(src, room_bytes);
    return tiling;
}

AscendC::tiling::GroupNormTiling group_norm_tiling(const ge::Shape& shape, uint32_t room_bytes, uint32_t groups) {
    AscendC::tiling::GroupNormTiling tiling;
    tiling.n = narrowed(shape.GetDim(0));
    tiling.c = narrowed(shape.GetDim(1));
    tiling.hw = narrowed(shape.GetDim(2) * shape.GetDim(3));
    tiling.g = groups;
    tiling.d = groups > 0 ? tiling.c / groups : 0;
    tiling.oneTmpSize = pass_floats(groups_of(shape, groups), room_bytes);
    return tiling;
}

AscendC::tiling::BatchNormTiling batch_norm_tiling(const ge::Shape& shape, const ge::Shape& original,
                                                   uint32_t room_bytes, uint32_t element_bytes, bool basic_block) {
    const Matrix src = batch_of(shape, original, element_bytes);
    AscendC::tiling::BatchNormTiling tiling;
    if (basic_block && !is_norm_basic_block(src)) return tiling;
    tiling.originalBLength = narrowed(src.rows);
    tiling.meanVarSize = narrowed(src.columns);
    const Matrix strips{divide_up(src.columns, src.block_lanes()), src.rows * src.block_lanes(), kFloatBytes};
    tiling.oneTmpSize = pass_floats(strips, room_bytes);
    return tiling;
}

AscendC::tiling::LayerNormGradTiling layer_norm_grad_tiling(const ge::Shape& shape, uint32_t room) {
    auto tiling = gradient_tiling<AscendC::tiling::LayerNormGradTiling>(shape, room);
    // With registers there is one pass, whatever the room.
    if (has_registers()) tiling.oneCalSize = 1;
    return tiling;
}

AscendC::tiling::LayerNormGradBetaTiling layer_norm_grad_beta_tiling(const ge::Shape& shape, uint32_t room) {
    return gradient_tiling<AscendC::tiling::LayerNormGradBetaTiling>(shape, room);
}

AscendC::tiling::TopkTiling top_k_tiling(int32_t inner, int32_t outter, int32_t k, uint32_t element_bytes,
                                         bool has_indices, AscendC::TopKMode mode, bool takes_largest) {
    const Matrix src{outter, inner, checked_bytes(element_bytes)};
    AscendC::tiling::TopkTiling tiling;
    if (inner <= 0 || outter <= 0) return tiling;
    const TemporaryBytes size = top_k_temporary(src, {mode == AscendC::TOPK_NSMALL, has_indices, takes_largest});
    tiling.tmpLocalSize = static_cast<int32_t>(size.most / element_bytes);
    tiling.allDataSize = static_cast<int32_t>(src.elements());
    tiling.kAlignFourBytes = static_cast<int32_t>(whole_blocks(int64_t{k} * 4) / 4);
    tiling.kAlignTwoBytes = static_cast<int32_t>(whole_blocks(int64_t{k} * 2) / 2);
    return tiling;
}

}  // namespace tilecalc::library

namespace AscendC {

using namespace tilecalc::library;

void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, bool isComputeRstd, bool,
                               uint32_t& most, uint32_t& least) {
    const Matrix src = rows_of(shape, typeSize);
    const int64_t floats = register_norm_floats(src, isComputeRstd);
    range_of(has_registers() ? exactly(kFloatBytes * floats) : row_copies(src)).tell(most, least);
}

void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t typeSizeT, bool, bool, bool, uint32_t& most,
                               uint32_t& least) {
    range_of(has_registers() ? TemporaryBytes{} : row_copies(rows_of(shape, typeSizeT))).tell(most, least);
}

bool GetDeepNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, bool isBasicBlock, uint32_t& most,
                              uint32_t& least) {
    const Matrix src = norm_rows_of(shape, typeSize);
    range_of(row_copies(src)).tell(most, least);
    return !isBasicBlock || is_norm_basic_block(src);
}

void GetGroupNormMaxMinTmpSize(const ge::Shape& shape, uint32_t, bool, uint32_t groupNum, uint32_t& most,
                               uint32_t& least) {
    range_of(row_copies(groups_of(shape, groupNum))).tell(most, least);
}

bool GetBatchNormMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& original, uint32_t typeSize, bool,
                               uint32_t& most, uint32_t& least, bool isBasicBlock) {
    const Matrix src = batch_of(shape, original, typeSize);
    range_of(column_copies(src)).tell(most, least);
    return !isBasicBlock || is_norm_basic_block(src);
}

void GetLayerNormGradMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, uint32_t& most,
                                   uint32_t& least) {
    const Matrix src = norm_rows_of(shape, typeSize);
    range_of(has_registers() ? one_pass_layer_norm_grad(src, isReuseSource) : row_copies(src)).tell(most, least);
}

void GetLayerNormGradBetaMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, uint32_t& most,
                                       uint32_t& least) {
    range_of(row_copies(norm_rows_of(shape, typeSize))).tell(most, least);
}

void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t, bool, bool, uint32_t& most,
                                   uint32_t& least) {
    range_of(has_registers() ? TemporaryBytes{} : repeat_copies(shape.GetShapeSize())).tell(most, least);
}

void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t, bool, uint32_t& most, uint32_t& least) {
    const int64_t count = shape.GetShapeSize();
    range_of(has_registers() ? one_pass_welford_finalize(count) : repeat_copies(count)).tell(most, least);
}

bool GetTopKMaxMinTmpSize(const Platform&, int32_t inner, int32_t outter, bool, bool isInitIndex, TopKMode mode,
                          bool isLargest, uint32_t typeSize, uint32_t& most, uint32_t& least) {
    const TopKForm form = {mode == TOPK_NSMALL, isInitIndex, isLargest};
    range_of(top_k_temporary({outter, inner, checked_bytes(typeSize)}, form)).tell(most, least);
    return inner > 0 && outter > 0;
}

bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t, bool, bool isInitIndex, TopKMode mode, bool isLargest,
                          ge::DataType type, const TopKConfig& config, uint32_t& most, uint32_t& least) {
    const Matrix src{outter, inner, checked_bytes(ge::GetSizeByDataType(type))};
    const TopKForm form = {mode == TOPK_NSMALL, isInitIndex, isLargest};
    range_of(config.algo == TopKAlgo::MERGE_SORT ? top_k_temporary(src, form) : selection_temporary(src, form.is_small))
        .tell(most, least);
    return inner > 0 && outter > 0;
}

uint32_t GetAscendAntiQuantMaxTmpSize(const ge::Shape& shape, const ge::Shape&, bool, ge::DataType,
                                      ge::DataType output) {
    return narrowed(anti_quant_temporary(shape.GetShapeSize(), output == ge::DT_BF16).most);
}

uint32_t GetAscendAntiQuantMinTmpSize(const ge::Shape& shape, const ge::Shape&, bool, ge::DataType,
                                      ge::DataType output) {
    return narrowed(anti_quant_temporary(shape.GetShapeSize(), output == ge::DT_BF16).least);
}

void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& shape, const ge::Shape&, bool, ge::DataType, ge::DataType output,
                                     uint32_t& most, uint32_t& least) {
    range_of(anti_quant_temporary(shape.GetShapeSize(), output == ge::DT_BF16)).tell(most, least);
}

// A float32 for each int8.
void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape&, const ge::Shape&, bool, ge::DataType, ge::DataType output,
                                           uint32_t& factor, uint32_t& extraBytes) {
    factor = output == ge::DT_BF16 ? kFloatBytes : 0;
    extraBytes = 0;
}

}  // namespace AscendC
