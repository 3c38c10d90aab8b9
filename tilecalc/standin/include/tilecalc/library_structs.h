// The tiling structs of the high-level calls, which the host fills and the kernel reads.
#pragma once

#include <cstdint>

// The host's classes with getters and setters are made from the same lists.
// clang-format off
#define TILECALC_SOFTMAX_FIELDS(FIELD) \
    FIELD(uint32_t, srcM) FIELD(uint32_t, srcK) FIELD(uint32_t, srcSize) \
    FIELD(uint32_t, outMaxM) FIELD(uint32_t, outMaxK) FIELD(uint32_t, outMaxSize) \
    FIELD(uint32_t, splitM) FIELD(uint32_t, splitK) FIELD(uint32_t, splitSize) \
    FIELD(uint32_t, reduceM) FIELD(uint32_t, reduceK) FIELD(uint32_t, reduceSize) \
    FIELD(uint32_t, rangeM) FIELD(uint32_t, tailM) FIELD(uint32_t, tailSplitSize) FIELD(uint32_t, tailReduceSize)

#define TILECALC_LAYER_NORM_FIELDS(FIELD) \
    FIELD(uint32_t, bLength) FIELD(uint32_t, sLength) FIELD(uint32_t, hLength) FIELD(uint32_t, originalHLength) \
    FIELD(uint32_t, inputXSize) FIELD(uint32_t, meanVarSize) FIELD(uint32_t, numberOfTmpBuf) \
    FIELD(uint32_t, meanTmpTensorPos) FIELD(uint32_t, meanTmpTensorSize) \
    FIELD(uint32_t, varianceTmpTensorPos) FIELD(uint32_t, varianceTmpTensorSize) \
    FIELD(uint32_t, tmpBufSize) FIELD(uint32_t, oneTmpSize) \
    FIELD(uint32_t, firstTmpStartPos) FIELD(uint32_t, secondTmpStartPos) FIELD(uint32_t, thirdTmpStartPos) \
    FIELD(uint32_t, loopRound) FIELD(uint32_t, inputRoundSize) FIELD(uint32_t, inputTailSize) \
    FIELD(uint32_t, inputTailPos) FIELD(uint32_t, meanVarRoundSize) FIELD(uint32_t, meanVarTailSize) \
    FIELD(uint32_t, meanVarTailPos) FIELD(uint32_t, bshCurLength) FIELD(uint32_t, bsCurLength) \
    FIELD(float, lastDimValueBack)

#define TILECALC_RMS_NORM_FIELDS(FIELD) \
    FIELD(uint32_t, bLength) FIELD(uint32_t, sLength) FIELD(uint32_t, hLength) FIELD(uint32_t, originalHLength) \
    FIELD(float, reciprocalOfHLength) FIELD(uint32_t, mainBshLength) FIELD(uint32_t, mainBsLength) \
    FIELD(uint32_t, mainBsLengthAlign) FIELD(uint32_t, loopRound) FIELD(uint32_t, inputTailPos) \
    FIELD(uint32_t, tailBshLength) FIELD(uint32_t, tailBsLength)

// The fields after the shapes steer the toolkit's own loops. They keep their room here, but not their names or values.
#define TILECALC_SIX_UNUSED(FIELD, name) \
    FIELD(uint32_t, name##0) FIELD(uint32_t, name##1) FIELD(uint32_t, name##2) \
    FIELD(uint32_t, name##3) FIELD(uint32_t, name##4) FIELD(uint32_t, name##5)
#define TILECALC_PAD_FIELDS(FIELD) \
    FIELD(uint32_t, srcHeight) FIELD(uint32_t, srcWidth) FIELD(uint32_t, srcOriWidth) \
    TILECALC_SIX_UNUSED(FIELD, unusedA) TILECALC_SIX_UNUSED(FIELD, unusedB) TILECALC_SIX_UNUSED(FIELD, unusedC) \
    FIELD(uint32_t, unusedD0) FIELD(uint32_t, unusedD1) FIELD(uint32_t, unusedD2) FIELD(uint32_t, unusedD3) \
    FIELD(uint32_t, reserved)
#define TILECALC_UNPAD_FIELDS(FIELD) \
    FIELD(uint32_t, srcHeight) FIELD(uint32_t, srcWidth) TILECALC_SIX_UNUSED(FIELD, unused)

#define TILECALC_LAYER_NORM_RSTD_FIELDS(FIELD) \
    FIELD(uint32_t, aLength) FIELD(uint32_t, rLength) FIELD(uint32_t, halfAddRepeatTimes) \
    FIELD(uint32_t, rHeadLength) FIELD(float, k2Rec) FIELD(float, k2RRec) FIELD(uint32_t, inputXSize) \
    FIELD(uint32_t, meanVarSize) FIELD(uint32_t, numberOfTmpBuf) FIELD(uint32_t, varianceTmpTensorPos) \
    FIELD(uint32_t, varianceTmpTensorSize) FIELD(uint32_t, tmpBufSize) FIELD(uint32_t, oneTmpSize) \
    FIELD(uint32_t, firstTmpStartPos) FIELD(uint32_t, secondTmpStartPos) FIELD(uint32_t, thirdTmpStartPos) \
    FIELD(uint32_t, loopRound) FIELD(uint32_t, inputRoundSize) FIELD(uint32_t, inputTailSize) \
    FIELD(uint32_t, inputTailPos) FIELD(uint32_t, meanVarRoundSize) FIELD(uint32_t, meanVarTailSize) \
    FIELD(uint32_t, meanVarTailPos) FIELD(uint32_t, arCurLength) FIELD(uint32_t, aCurLength) \
    FIELD(float, rValueBack)

#define TILECALC_GROUP_NORM_FIELDS(FIELD) \
    FIELD(uint32_t, n) FIELD(uint32_t, c) FIELD(uint32_t, hw) FIELD(uint32_t, g) FIELD(uint32_t, d) \
    FIELD(uint32_t, hwAlignSize) FIELD(uint32_t, dhwAlignSize) FIELD(uint32_t, inputXSize) \
    FIELD(uint32_t, meanVarSize) FIELD(uint32_t, numberOfTmpBuf) FIELD(uint32_t, meanTmpTensorPos) \
    FIELD(uint32_t, meanTmpTensorSize) FIELD(uint32_t, varianceTmpTensorPos) FIELD(uint32_t, varianceTmpTensorSize) \
    FIELD(uint32_t, tmpBufSize) FIELD(uint32_t, oneTmpSize) FIELD(uint32_t, firstTmpStartPos) \
    FIELD(uint32_t, secondTmpStartPos) FIELD(uint32_t, thirdTmpStartPos) FIELD(uint32_t, loopRound) \
    FIELD(uint32_t, inputRoundSize) FIELD(uint32_t, inputTailSize) FIELD(uint32_t, inputTailPos) \
    FIELD(uint32_t, meanVarRoundSize) FIELD(uint32_t, meanVarTailSize) FIELD(uint32_t, meanVarTailPos) \
    FIELD(uint32_t, bshCurLength) FIELD(uint32_t, bsCurLength) FIELD(float, factor) FIELD(bool, smallShape)

#define TILECALC_BATCH_NORM_FIELDS(FIELD) \
    FIELD(uint32_t, originalBLength) FIELD(uint32_t, meanVarSize) FIELD(uint32_t, meanTmpTensorPos) \
    FIELD(uint32_t, varianceTmpTensorPos) FIELD(uint32_t, tmpBufSize) FIELD(uint32_t, oneTmpSize) \
    FIELD(uint32_t, firstTmpStartPos) FIELD(uint32_t, secondTmpStartPos) FIELD(uint32_t, thirdTmpStartPos) \
    FIELD(uint32_t, loopRound) FIELD(uint32_t, inputTailSize) FIELD(uint32_t, inputTailPos) \
    FIELD(uint32_t, meanVarTailSize) FIELD(uint32_t, meanVarTailPos) FIELD(uint32_t, bshCurLength) \
    FIELD(uint32_t, shCurLength) FIELD(float, firstDimValueBack) FIELD(uint32_t, castHalfRepStride) \
    FIELD(uint32_t, shCurLengthBlockNum) FIELD(uint32_t, castHalfOutRepStride)

#define TILECALC_LAYER_NORM_GRAD_FIELDS(FIELD) \
    FIELD(uint32_t, stackBufferSize) FIELD(uint32_t, bLength) FIELD(uint32_t, sLength) FIELD(uint32_t, hLength) \
    FIELD(uint32_t, originalHLength) FIELD(uint32_t, oneCalSize) FIELD(uint32_t, nohCalSize) \
    FIELD(uint32_t, loopNum) FIELD(uint32_t, tailSize) FIELD(uint32_t, nohTailSize) FIELD(uint32_t, tmpTensorBSHPos) \
    FIELD(uint32_t, tmpTensorBSHSize) FIELD(uint32_t, pdVarTensorPos) FIELD(uint32_t, pdVarTensorSize) \
    FIELD(uint32_t, pdMeanTensorPos) FIELD(uint32_t, pdMeanTensorSize) FIELD(uint32_t, x1TensorPos) \
    FIELD(uint32_t, x1TensorSize) FIELD(uint32_t, x2TensorPos) FIELD(uint32_t, x2TensorSize) \
    FIELD(uint32_t, x3TensorPos) FIELD(uint32_t, x3TensorSize) FIELD(uint32_t, tmpTensorPos) \
    FIELD(uint32_t, tmpTensorSize) FIELD(uint32_t, tmpTensor1Pos) FIELD(uint32_t, tmpTensor1Size) \
    FIELD(uint32_t, tmpTensor2Pos) FIELD(uint32_t, tmpTensor2Size) FIELD(uint32_t, lastDimValueBack) \
    FIELD(uint32_t, lastDimValueBackMulTwo)

#define TILECALC_LAYER_NORM_GRAD_BETA_FIELDS(FIELD) \
    FIELD(uint32_t, stackBufferSize) FIELD(uint32_t, bLength) FIELD(uint32_t, sLength) FIELD(uint32_t, hLength) \
    FIELD(uint32_t, originalHLength) FIELD(uint32_t, bshLength) FIELD(uint32_t, bsLength) \
    FIELD(uint32_t, oneCalSize) FIELD(uint32_t, numberOfTmpBuf) FIELD(uint32_t, loopRound) \
    FIELD(uint32_t, inputTailSize) FIELD(uint32_t, inputTailPos) FIELD(uint32_t, bsTailSize) \
    FIELD(uint32_t, bshCurLength) FIELD(uint32_t, bsCurLength) FIELD(uint32_t, gammaTempTensorPos) \
    FIELD(uint32_t, betaTempTensorPos) FIELD(uint32_t, inputDyTmpTensorPos) FIELD(uint32_t, resForGammaTmpTensorPos) \
    FIELD(uint32_t, reserved)

#define TILECALC_TOP_K_FIELDS(FIELD) \
    FIELD(int32_t, tmpLocalSize) FIELD(int32_t, allDataSize) FIELD(int32_t, innerDataSize) \
    FIELD(uint32_t, sortRepeat) FIELD(int32_t, mrgSortRepeat) FIELD(int32_t, kAlignFourBytes) \
    FIELD(int32_t, kAlignTwoBytes) FIELD(int32_t, maskOffset) FIELD(int32_t, maskVreducev2FourBytes) \
    FIELD(int32_t, maskVreducev2TwoBytes) FIELD(int32_t, mrgSortSrc1offset) FIELD(int32_t, mrgSortSrc2offset) \
    FIELD(int32_t, mrgSortSrc3offset) FIELD(int32_t, mrgSortTwoQueueSrc1Offset) \
    FIELD(int32_t, mrgFourQueueTailPara1) FIELD(int32_t, mrgFourQueueTailPara2) FIELD(int32_t, srcIndexOffset) \
    FIELD(uint32_t, copyUbToUbBlockCount) FIELD(int32_t, topkMrgSrc1MaskSizeOffset) \
    FIELD(int32_t, topkNSmallSrcIndexOffset) FIELD(uint32_t, vreduceValMask0) FIELD(uint32_t, vreduceValMask1) \
    FIELD(uint32_t, vreduceIdxMask0) FIELD(uint32_t, vreduceIdxMask1) FIELD(uint16_t, vreducehalfValMask0) \
    FIELD(uint16_t, vreducehalfValMask1) FIELD(uint16_t, vreducehalfValMask2) FIELD(uint16_t, vreducehalfValMask3) \
    FIELD(uint16_t, vreducehalfValMask4) FIELD(uint16_t, vreducehalfValMask5) FIELD(uint16_t, vreducehalfValMask6) \
    FIELD(uint16_t, vreducehalfValMask7)

#define TILECALC_LIBRARY_STRUCTS(STRUCT) TILECALC_USUAL_STRUCTS(STRUCT) TILECALC_RARE_STRUCTS(STRUCT)
#define TILECALC_RARE_STRUCTS(STRUCT) \
    STRUCT(LayerNormSeparateTiling, TILECALC_LAYER_NORM_RSTD_FIELDS) \
    STRUCT(DeepNormTiling, TILECALC_LAYER_NORM_FIELDS) \
    STRUCT(GroupNormTiling, TILECALC_GROUP_NORM_FIELDS) \
    STRUCT(BatchNormTiling, TILECALC_BATCH_NORM_FIELDS) \
    STRUCT(LayerNormGradTiling, TILECALC_LAYER_NORM_GRAD_FIELDS) \
    STRUCT(LayerNormGradBetaTiling, TILECALC_LAYER_NORM_GRAD_BETA_FIELDS) \
    STRUCT(TopkTiling, TILECALC_TOP_K_FIELDS)
#define TILECALC_USUAL_STRUCTS(STRUCT) \
    STRUCT(SoftMaxTiling, TILECALC_SOFTMAX_FIELDS) \
    STRUCT(LogSoftMaxTiling, TILECALC_SOFTMAX_FIELDS) \
    STRUCT(LayerNormTiling, TILECALC_LAYER_NORM_FIELDS) \
    STRUCT(RmsNormTiling, TILECALC_RMS_NORM_FIELDS) \
    STRUCT(PadTiling, TILECALC_PAD_FIELDS) \
    STRUCT(UnPadTiling, TILECALC_UNPAD_FIELDS)
// clang-format on

#define TILECALC_PLAIN_FIELD(type, name) type name = 0;
#define TILECALC_PLAIN_STRUCT(name, FIELDS) \
    struct name {                           \
        FIELDS(TILECALC_PLAIN_FIELD)        \
    };
namespace AscendC::tiling {
TILECALC_LIBRARY_STRUCTS(TILECALC_PLAIN_STRUCT)
}
#undef TILECALC_PLAIN_STRUCT
#undef TILECALC_PLAIN_FIELD

namespace AscendC {

enum class ReducePattern : uint32_t { AR, RA, R };
// Kernels name its values with the enum's name and without.
enum TopKMode { TOPK_NORMAL, TOPK_NSMALL };

enum class TopKAlgo : uint8_t { RADIX_SELECT, MERGE_SORT };
enum class TopKOrder : uint8_t { UNSET, LARGEST, SMALLEST };
struct TopKConfig {
    TopKAlgo algo = TopKAlgo::MERGE_SORT;
    TopKOrder order = TopKOrder::UNSET;
    bool sorted = true;
};

}  // namespace AscendC

namespace tilecalc::library {

// A score and its index.
constexpr uint32_t kSortRecordBytes = 8;

// Softmax works on float32 rows, in groups of eight where it can. Reducing a row takes one repeat of scratch.
constexpr int64_t kFloatBytes = 4;
constexpr uint32_t kSoftmaxRowGroup = 8;
constexpr int64_t kSoftmaxScratchFloats = 64;

// The temporary that SoftmaxFlashV2 needs for each row. `lanes` is how many copies of a row's maximum fill a block.
constexpr int64_t flash_row_bytes(int64_t columns, int64_t element_bytes, int64_t lanes) {
    return kFloatBytes * (kSoftmaxScratchFloats + (element_bytes < kFloatBytes ? 2 * lanes + columns : lanes));
}

constexpr uint32_t softmax_rows_per_pass(uint32_t rows, int64_t room_bytes, int64_t row_bytes) {
    const auto fitting = static_cast<uint32_t>(room_bytes / row_bytes);
    if (fitting >= rows) return rows;
    return fitting > kSoftmaxRowGroup ? fitting - fitting % kSoftmaxRowGroup : fitting;
}

template <typename Tiling>
constexpr Tiling softmax_tiling(uint32_t rows, uint32_t columns, uint32_t lanes, uint32_t rows_per_pass) {
    Tiling tiling;
    tiling.srcM = tiling.outMaxM = rows;
    tiling.srcK = tiling.splitK = columns;
    tiling.outMaxK = tiling.reduceK = lanes;
    tiling.splitM = tiling.reduceM = rows_per_pass;
    tiling.srcSize = rows * columns;
    tiling.outMaxSize = rows * lanes;
    tiling.splitSize = rows_per_pass * columns;
    tiling.reduceSize = rows_per_pass * lanes;
    if (rows_per_pass != 0) {
        tiling.rangeM = rows / rows_per_pass;
        tiling.tailM = rows % rows_per_pass;
    }
    tiling.tailSplitSize = tiling.tailM * columns;
    tiling.tailReduceSize = tiling.tailM * lanes;
    return tiling;
}

}  // namespace tilecalc::library
