#include "tilecalc/host/library_tiling.h"

#include "library_shapes.h"
#include "shared/one_pass_temporaries.h"

namespace tilecalc::library {
namespace {

constexpr uint32_t kBasicBlockElementLimit = 16384;
constexpr int64_t kMostRepeats = 255;

// The host knows only a dtype's size, and treats every size but float32's as float16's.
ElementwiseTemporary line_for(const char* call, uint32_t element_bytes) {
    if (std::strcmp(call, "Xor") == 0) return {call, "int16"};
    return {call, element_bytes == kFloatBytes ? "float32" : "float16"};
}

ElementwiseTemporary power_line(bool is_integer, uint32_t element_bytes, bool with_scalar) {
    return {"Power", is_integer ? "int32" : element_bytes == kFloatBytes ? "float32" : "float16", with_scalar};
}

void tell_factor(const ElementwiseTemporary& line, uint32_t& factor, uint32_t& extra_bytes) {
    factor = narrowed(line.stated_factor != 0 ? line.stated_factor : line.factor);
    extra_bytes = narrowed(line.extra);
}

}  // namespace

SizeRange elementwise_range(const char* call, const ge::Shape& shape, uint32_t element_bytes, bool reuses_source) {
    const ElementwiseTemporary line = line_for(call, element_bytes);
    TemporaryBytes size = line.bytes(shape.GetShapeSize() * element_bytes, reuses_source);
    size.most = std::max(size.most, line.one_pass_least);
    return range_of(size);
}

void elementwise_factor(const char* call, uint32_t element_bytes, uint32_t& factor, uint32_t& extra_bytes) {
    tell_factor(line_for(call, element_bytes), factor, extra_bytes);
}

SizeRange reduce_range(const char* call, const ge::Shape& shape, ge::DataType dtype, AscendC::ReducePattern pattern,
                       bool reuses_source) {
    const Fold fold = fold_of(call);
    const Matrix src = rows_of(shape, fold == Fold::Sum ? kFloatBytes : ge::GetSizeByDataType(dtype));
    return range_of(reduce_temporary(fold, src, pattern != AscendC::ReducePattern::RA, reuses_source));
}

SizeRange select_range(const ge::Shape& src0, const ge::Shape& src1, const ge::Shape& mask, uint32_t mask_bytes,
                       bool reuses_mask) {
    const Matrix data = rows_of(src0.GetShapeSize() > 1 ? src0 : src1, 1);
    const int64_t mask_columns = rows_of(mask, mask_bytes).columns;
    const bool copies_mask = !reuses_mask && mask_columns != data.columns && mask_columns > 1;
    return range_of(select_temporary(data.elements(), copies_mask ? data.elements() * mask_bytes : 0));
}

SoftmaxPlan::SoftmaxPlan(const ge::Shape& shape, uint32_t stat_bytes) {
    const Matrix src = rows_of(shape, stat_bytes);
    rows_ = most_rows_ = narrowed(src.rows);
    columns_ = narrowed(src.columns);
    lanes_ = narrowed(src.block_lanes());
}

void SoftmaxPlan::set_row_bytes(int64_t bytes) { row_bytes_ = least_bytes_ = narrowed(bytes); }

bool SoftmaxPlan::is_basic_block() const { return rows_ % kSoftmaxRowGroup == 0 && columns_ % kBasicBlockColumns == 0; }

SoftmaxPlan SoftmaxPlan::forward(const ge::Shape& shape, uint32_t element_bytes) {
    SoftmaxPlan plan(shape, element_bytes);
    plan.set_row_bytes(softmax_row_bytes(rows_of(shape, element_bytes)));
    return plan;
}

SoftmaxPlan SoftmaxPlan::gradient(const ge::Shape& shape, uint32_t element_bytes, bool only_sums) {
    SoftmaxPlan plan(shape, element_bytes);
    plan.set_row_bytes(softmax_grad_row_bytes(rows_of(shape, element_bytes), only_sums));
    return plan;
}

SoftmaxPlan SoftmaxPlan::flash(const ge::Shape& shape, uint32_t element_bytes, uint32_t stat_bytes, bool basic_block,
                               bool single_stats) {
    SoftmaxPlan plan(shape, stat_bytes);
    plan.set_row_bytes(flash_row_bytes(plan.columns_, element_bytes, plan.lanes_));
    plan.evens_passes_ = basic_block && plan.is_basic_block();
    plan.row_group_ = single_stats ? narrowed(block_bytes() / checked_bytes(element_bytes)) : kSoftmaxRowGroup;
    uint32_t least_rows = 1;
    if (basic_block && plan.columns_ % kBasicBlockColumns == 0) {
        // A basic block keeps one copy of each row's maximum. Rows of 1,024 take a second repeat of scratch.
        const int64_t scratch = kSoftmaxScratchFloats * (plan.columns_ == 1024 ? 2 : 1);
        plan.least_bytes_ =
            narrowed(kFloatBytes * (plan.lanes_ + scratch + (element_bytes < kFloatBytes ? plan.columns_ : 0)));
        least_rows = kSoftmaxRowGroup;
    }
    if (plan.evens_passes_) {
        plan.row_bytes_ = plan.least_bytes_;
        while (plan.most_rows_ * plan.columns_ >= kBasicBlockElementLimit) plan.most_rows_ /= 2;
    }
    // With one statistic for each row, a pass must end on a block of them.
    plan.least_bytes_ *= single_stats ? std::min(plan.row_group_, plan.rows_) : least_rows;
    return plan;
}

uint32_t SoftmaxPlan::rows_per_pass(uint32_t room_bytes) const {
    if (row_bytes_ == 0) return 0;
    uint32_t rows = softmax_rows_per_pass(rows_, room_bytes, row_bytes_);
    if (evens_passes_ && rows > kSoftmaxRowGroup && is_basic_block()) {
        while (rows_ % rows != 0) rows -= kSoftmaxRowGroup;
        while (rows * columns_ >= kBasicBlockElementLimit) rows /= 2;
    }
    return rows < rows_ && rows > row_group_ ? rows - rows % row_group_ : rows;
}

SizeRange softmax_range(const ge::Shape& shape, uint32_t element_bytes) {
    const Matrix src = rows_of(shape, element_bytes);
    return has_registers() ? range_of(one_pass_softmax(src, src.block_lanes()))
                           : SoftmaxPlan::forward(shape, element_bytes).range();
}

SizeRange softmax_grad_range(const ge::Shape& shape, uint32_t element_bytes, bool only_sums) {
    SizeRange range = SoftmaxPlan::gradient(shape, element_bytes, only_sums).range();
    if (has_registers())
        range.least = narrowed(one_pass_softmax_grad(rows_of(shape, element_bytes).rows, only_sums).least);
    return range;
}

SizeRange flash_range(const ge::Shape& shape, uint32_t element_bytes, uint32_t stat_bytes, bool updates,
                      bool basic_block, bool single_stats) {
    if (!has_registers())
        return SoftmaxPlan::flash(shape, element_bytes, stat_bytes, basic_block, single_stats).range();
    const Matrix src = rows_of(shape, element_bytes);
    const int64_t lanes = block_bytes() / checked_bytes(stat_bytes);
    if (!updates) return range_of(one_pass_flash(src, lanes, basic_block));
    SizeRange range = range_of(one_pass_flash_update(src, stat_bytes));
    // A basic block keeps one copy of each row's maximum.
    const bool is_lean =
        basic_block && src.is_narrow() && src.rows % kSoftmaxRowGroup == 0 && src.columns % kBasicBlockColumns == 0;
    const int64_t row_bytes = flash_row_bytes(src.columns, element_bytes, lanes) - (is_lean ? kFloatBytes * lanes : 0);
    if (src.rows > 2) range.most = narrowed(src.rows * row_bytes);
    return range;
}

bool is_softmax_basic_block(uint32_t columns, uint32_t tail_rows, uint32_t element_bytes) {
    return tail_rows == 0 && int64_t{columns} * element_bytes >= repeat_bytes() && columns < kBasicBlockColumnLimit &&
           columns % kBasicBlockColumns == 0;
}

AscendC::tiling::LayerNormTiling layer_norm_tiling(const ge::Shape& shape, uint32_t room_bytes, uint32_t element_bytes,
                                                   bool reuses_source) {
    const Matrix src = norm_rows_of(shape, element_bytes);
    const int64_t copies = layer_norm_copies(src, reuses_source);
    const int64_t stat_floats = whole_blocks(src.rows * kFloatBytes) / kFloatBytes;
    // Float32 statistics go straight to their results.
    const int64_t first_copy = src.is_narrow() ? 2 * stat_floats : 0;
    const int64_t room_floats = room_bytes / kFloatBytes;
    const int64_t pass_rows =
        src.columns > 0 ? std::min((room_floats - first_copy) / copies / src.columns, src.rows) : 0;
    AscendC::tiling::LayerNormTiling tiling;
    if (pass_rows <= 0) return tiling;

    tiling.bLength = narrowed(shape.GetDim(0));
    tiling.sLength = narrowed(shape.GetDim(1));
    tiling.hLength = narrowed(src.columns);
    tiling.originalHLength = narrowed(shape.GetDim(3));
    tiling.lastDimValueBack = 1 / static_cast<float>(tiling.originalHLength);
    tiling.inputXSize = narrowed(src.elements());
    tiling.meanVarSize = narrowed(src.rows);
    tiling.numberOfTmpBuf = narrowed(copies);
    tiling.tmpBufSize = narrowed(room_floats);
    tiling.meanTmpTensorSize = tiling.varianceTmpTensorPos = tiling.varianceTmpTensorSize = narrowed(stat_floats);
    tiling.oneTmpSize = tiling.inputRoundSize = tiling.bshCurLength = narrowed(pass_rows * src.columns);
    tiling.meanVarRoundSize = tiling.bsCurLength = narrowed(pass_rows);
    tiling.firstTmpStartPos = narrowed(first_copy);
    tiling.secondTmpStartPos = tiling.firstTmpStartPos + tiling.oneTmpSize;
    tiling.thirdTmpStartPos = tiling.secondTmpStartPos + tiling.oneTmpSize;
    tiling.loopRound = narrowed(src.rows / pass_rows);
    tiling.meanVarTailSize = narrowed(src.rows % pass_rows);
    tiling.meanVarTailPos = tiling.meanVarSize - tiling.meanVarTailSize;
    tiling.inputTailSize = tiling.meanVarTailSize * tiling.hLength;
    tiling.inputTailPos = tiling.meanVarTailPos * tiling.hLength;
    return tiling;
}

bool rms_norm_tiling(const ge::Shape& shape, const ge::Shape& original, uint32_t room_bytes, uint32_t element_bytes,
                     bool basic_block, AscendC::tiling::RmsNormTiling& tiling) {
    const Matrix src = norm_rows_of(shape, element_bytes);
    const int64_t columns = original.GetDim(2);
    const bool same_rows = shape.GetDimNum() == 3 && original.GetDimNum() == 3 &&
                           shape.GetDim(0) == original.GetDim(0) && shape.GetDim(1) == original.GetDim(1);
    if (!same_rows || src.rows <= 0 || columns <= 0 || columns > src.columns || src.row_bytes() % block_bytes() != 0)
        return false;
    if (room_bytes < rms_norm_bytes(src, 1) || (basic_block && !is_norm_basic_block(src))) return false;

    int64_t pass_rows = std::min(src.rows, room_bytes / (src.columns * kFloatBytes));
    while (rms_norm_bytes(src, pass_rows) > room_bytes) --pass_rows;
    if (!basic_block) pass_rows = std::min(pass_rows, kMostRepeats);
    if (basic_block && pass_rows > kSoftmaxRowGroup) pass_rows -= pass_rows % kSoftmaxRowGroup;

    tiling.bLength = narrowed(shape.GetDim(0));
    tiling.sLength = narrowed(shape.GetDim(1));
    tiling.hLength = narrowed(src.columns);
    tiling.originalHLength = narrowed(columns);
    tiling.reciprocalOfHLength = 1 / static_cast<float>(columns);
    tiling.mainBsLength = narrowed(pass_rows);
    tiling.mainBsLengthAlign = narrowed(whole_blocks(pass_rows * kFloatBytes) / kFloatBytes);
    tiling.mainBshLength = tiling.mainBsLength * tiling.hLength;
    tiling.loopRound = narrowed(src.rows / pass_rows);
    tiling.tailBsLength = narrowed(src.rows % pass_rows);
    tiling.tailBshLength = tiling.tailBsLength * tiling.hLength;
    tiling.inputTailPos = tiling.loopRound * tiling.mainBshLength;
    return true;
}

}  // namespace tilecalc::library

namespace AscendC {

using namespace tilecalc::library;

// A byte for each element, though the call takes none on this chip.
void GetClampMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, uint32_t& most, uint32_t& least) {
    least = narrowed(repeat_bytes() / checked_bytes(typeSize));
    most = std::max(least, narrowed(shape.GetShapeSize()));
}

void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool typeIsInt, uint32_t typeSize, bool,
                           uint32_t& most, uint32_t& least) {
    const auto is_scalar = [](const ge::Shape& shape) { return shape.GetDimNum() == 1 && shape.GetDim(0) == 1; };
    const int64_t bytes = (is_scalar(base) ? exponent : base).GetShapeSize() * typeSize;
    range_of(power_line(typeIsInt, typeSize, is_scalar(base) || is_scalar(exponent)).bytes(bytes, false))
        .tell(most, least);
    // With registers the call takes all elements at once.
    if (has_registers()) least = most;
}

void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool expIsTensor, bool typeIsInt, uint32_t typeSize,
                                 uint32_t& factor, uint32_t& extraBytes) {
    tell_factor(power_line(typeIsInt, typeSize, !baseIsTensor || !expIsTensor), factor, extraBytes);
}

void GetBroadCastMaxMinTmpSize(const Platform&, const ge::Shape& src, const ge::Shape& dst, uint32_t typeSize, bool,
                               uint32_t& most, uint32_t& least) {
    range_of(broadcast_temporary(rows_of(dst, typeSize), src.GetShapeSize(), src.GetDim(1) == 1)).tell(most, least);
}

void GetCumSumMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isLastAxis, bool, uint32_t& most,
                            uint32_t& least) {
    range_of(cumulative_sum_temporary(rows_of(shape, typeSize), isLastAxis)).tell(most, least);
}

void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool, uint32_t& most, uint32_t& least) {
    range_of(sum_temporary(n, typeSize)).tell(most, least);
}

void GetMeanMaxMinTmpSize(uint32_t n, uint32_t typeSize, uint32_t accTypeSize, bool, uint32_t& most, uint32_t& least) {
    range_of(mean_temporary(n, checked_bytes(typeSize), std::max(typeSize, accTypeSize))).tell(most, least);
}

void GetPadMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least) {
    range_of(pad_temporary(rows_of(shape, typeSize))).tell(most, least);
}

void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, uint32_t& most,
                               uint32_t& least) {
    const Matrix src = norm_rows_of(shape, typeSize);
    const auto bytes = [&](int64_t elements) {
        return narrowed(layer_norm_copies(src, isReuseSource) * whole_blocks(elements * kFloatBytes) +
                        2 * whole_blocks(src.rows * kFloatBytes));
    };
    most = bytes(src.elements());
    least = bytes(src.columns);
}

bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least,
                             bool isBasicBlock) {
    const Matrix src = norm_rows_of(shape, typeSize);
    if (isBasicBlock && !is_norm_basic_block(src)) return false;
    // The stated maximum rounds the rows' statistics to a block of the source's dtype.
    const int64_t rounding =
        kFloatBytes * tilecalc::round_up(src.rows, src.block_lanes()) - whole_blocks(kFloatBytes * src.rows);
    most = narrowed(rms_norm_bytes(src, src.rows) + rounding);
    least = narrowed(rms_norm_bytes(src, 1));
    return true;
}

void GetAscendQuantMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& most, uint32_t& least) {
    range_of(quantise_temporary(shape.GetShapeSize())).tell(most, least);
}

void GetAscendDequantMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& most, uint32_t& least) {
    range_of(dequantise_temporary(rows_of(shape, sizeof(int32_t)))).tell(most, least);
}

uint32_t GetSortTmpSize(const Platform&, uint32_t count, uint32_t) { return count * kSortRecordBytes; }

}  // namespace AscendC
