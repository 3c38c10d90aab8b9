// SoftMax and its relatives.
#pragma once

#include "tilecalc/kernel/library/room.h"

namespace AscendC {

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
    bool isCheckTiling = true;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG{};

struct SoftMaxShapeInfo {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
};

}  // namespace AscendC

namespace tilecalc::library {

// All that tells a call its shape. The source's own ShapeInfo serves where `shape` is empty.
struct SoftmaxRows {
    AscendC::SoftMaxShapeInfo shape;
    AscendC::ShapeInfo source_shape;
    AscendC::SoftmaxConfig config;
    bool is_nz;
    bool is_basic_block;
    uint32_t tiled_rows;
    uint32_t tiled_columns;
    uint32_t rows_per_pass;
};

template <typename T, typename Tiling>
SoftmaxRows softmax_rows(const AscendC::LocalTensor<T>& src, const Tiling& tiling,
                         const AscendC::SoftMaxShapeInfo& shape, bool is_nz, bool is_basic_block = false,
                         const AscendC::SoftmaxConfig& config = {}) {
    return {shape, src.GetShapeInfo(), config, is_nz, is_basic_block, tiling.srcM, tiling.srcK, tiling.splitM};
}

struct RowStats {
    Local sum;
    Local max;
};

void softmax(const char* name, const Local& dst, const RowStats* stats, const Local& src, const Room& room,
             const SoftmaxRows& given, Site site);
void simple_softmax(const Local& dst, const RowStats& stats, const Local& src, const Room& room,
                    const SoftmaxRows& given, Site site);
void softmax_grad(const char* name, const Local& dst, const Local& grad, const Local& src, bool only_sums,
                  const Room& room, const SoftmaxRows& given, Site site);
void softmax_flash(const Local& dst, const RowStats& stats, const Local& src, const Local& exp_max,
                   const RowStats* earlier, const Room& room, const SoftmaxRows& given, Site site,
                   bool divides = false);

bool adjust_softmax(const Local& results, const Local& maxima, uint32_t from_bits, double to, bool dense_maxima,
                    const SoftmaxRows& given, Site site);

}  // namespace tilecalc::library

namespace AscendC {

template <typename T, bool isReuseSource = false, bool isBasicBlock = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary,
             const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, TILECALC_SITE) {
    tilecalc::library::softmax("SoftMax", dst.operand(), nullptr, src.operand(), temporary,
                               tilecalc::library::softmax_rows(src, tiling, shape, false, isBasicBlock, config), site);
}

template <typename T, bool isReuseSource = false, bool isBasicBlock = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shape = {}, TILECALC_SITE) {
    tilecalc::library::softmax("SoftMax", dst.operand(), nullptr, src.operand(), {},
                               tilecalc::library::softmax_rows(src, tiling, shape, false, isBasicBlock, config), site);
}

// `Stat` is T, or float with half data.
template <typename T, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename Stat>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<Stat>& sum, const LocalTensor<Stat>& max,
             const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shape = {}, TILECALC_SITE) {
    const tilecalc::library::RowStats stats{sum.operand(), max.operand()};
    tilecalc::library::softmax(
        "SoftMax", dst.operand(), &stats, src.operand(), temporary,
        tilecalc::library::softmax_rows(src, tiling, shape, isDataFormatNZ, isBasicBlock, config), site);
}

template <typename T, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename Stat>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<Stat>& sum, const LocalTensor<Stat>& max,
             const LocalTensor<T>& src, const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {},
             TILECALC_SITE) {
    const tilecalc::library::RowStats stats{sum.operand(), max.operand()};
    tilecalc::library::softmax(
        "SoftMax", dst.operand(), &stats, src.operand(), {},
        tilecalc::library::softmax_rows(src, tiling, shape, isDataFormatNZ, isBasicBlock, config), site);
}

template <typename T, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename Stat>
void SimpleSoftMax(const LocalTensor<T>& dst, const LocalTensor<Stat>& sum, const LocalTensor<Stat>& max,
                   const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary, const SoftMaxTiling& tiling,
                   const SoftMaxShapeInfo& shape = {}, TILECALC_SITE) {
    tilecalc::library::simple_softmax(
        dst.operand(), {sum.operand(), max.operand()}, src.operand(), temporary,
        tilecalc::library::softmax_rows(src, tiling, shape, isDataFormatNZ, isBasicBlock, config), site);
}

template <typename T, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename Stat>
void SimpleSoftMax(const LocalTensor<T>& dst, const LocalTensor<Stat>& sum, const LocalTensor<Stat>& max,
                   const LocalTensor<T>& src, const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {},
                   TILECALC_SITE) {
    tilecalc::library::simple_softmax(
        dst.operand(), {sum.operand(), max.operand()}, src.operand(), {},
        tilecalc::library::softmax_rows(src, tiling, shape, isDataFormatNZ, isBasicBlock, config), site);
}

template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false>
void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& sum, const LocalTensor<T>& max,
                const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary, const LogSoftMaxTiling& tiling,
                const SoftMaxShapeInfo& shape = {}, TILECALC_SITE) {
    const tilecalc::library::RowStats stats{sum.operand(), max.operand()};
    tilecalc::library::softmax("LogSoftMax", dst.operand(), &stats, src.operand(), temporary,
                               tilecalc::library::softmax_rows(src, tiling, shape, isDataFormatNZ), site);
}

template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false>
void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,
                 const LocalTensor<uint8_t>& temporary, const SoftMaxTiling& tiling, bool isFront = false,
                 const SoftMaxShapeInfo& shape = {}, TILECALC_SITE) {
    tilecalc::library::softmax_grad("SoftmaxGrad", dst.operand(), grad.operand(), src.operand(), isFront, temporary,
                                    tilecalc::library::softmax_rows(src, tiling, shape, isDataFormatNZ), site);
}

template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false>
void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,
                 const SoftMaxTiling& tiling, bool isFront = false, const SoftMaxShapeInfo& shape = {}, TILECALC_SITE) {
    tilecalc::library::softmax_grad("SoftmaxGrad", dst.operand(), grad.operand(), src.operand(), isFront, {},
                                    tilecalc::library::softmax_rows(src, tiling, shape, isDataFormatNZ), site);
}

template <typename T, bool isBasicBlock = false, bool isDataFormatNZ = false>
void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,
                      const LocalTensor<uint8_t>& temporary, const SoftMaxTiling& tiling,
                      const SoftMaxShapeInfo& shape = {}, TILECALC_SITE) {
    tilecalc::library::softmax_grad("SoftmaxGradFront", dst.operand(), grad.operand(), src.operand(), true, temporary,
                                    tilecalc::library::softmax_rows(src, tiling, shape, isDataFormatNZ, isBasicBlock),
                                    site);
}

template <typename T, bool isBasicBlock = false, bool isDataFormatNZ = false>
void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,
                      const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, TILECALC_SITE) {
    tilecalc::library::softmax_grad("SoftmaxGradFront", dst.operand(), grad.operand(), src.operand(), true, {},
                                    tilecalc::library::softmax_rows(src, tiling, shape, isDataFormatNZ, isBasicBlock),
                                    site);
}

template <typename T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename Stat>
void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<Stat>& sum, const LocalTensor<Stat>& max,
                    const LocalTensor<T>& src, const LocalTensor<T>& expMax, const LocalTensor<Stat>& inExpSum,
                    const LocalTensor<Stat>& inMax, const LocalTensor<uint8_t>& temporary, const SoftMaxTiling& tiling,
                    const SoftMaxShapeInfo& shape = {}, TILECALC_SITE) {
    const tilecalc::library::RowStats earlier{inExpSum.operand(), inMax.operand()};
    tilecalc::library::softmax_flash(
        dst.operand(), {sum.operand(), max.operand()}, src.operand(), expMax.operand(), isUpdate ? &earlier : nullptr,
        temporary, tilecalc::library::softmax_rows(src, tiling, shape, isDataFormatNZ, isBasicBlock, config), site);
}

template <typename T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,
          bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename Stat>
void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<Stat>& sum, const LocalTensor<Stat>& max,
                    const LocalTensor<T>& src, const LocalTensor<T>& expMax, const LocalTensor<Stat>& inExpSum,
                    const LocalTensor<Stat>& inMax, const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {},
                    TILECALC_SITE) {
    const tilecalc::library::RowStats earlier{inExpSum.operand(), inMax.operand()};
    tilecalc::library::softmax_flash(
        dst.operand(), {sum.operand(), max.operand()}, src.operand(), expMax.operand(), isUpdate ? &earlier : nullptr,
        {}, tilecalc::library::softmax_rows(src, tiling, shape, isDataFormatNZ, isBasicBlock, config), site);
}

template <typename T1, typename T2, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(const LocalTensor<T1>& rows, const LocalTensor<T2>& max, uint32_t from, T1 to,
                      const SoftMaxShapeInfo& shape, TILECALC_SITE) {
    return tilecalc::library::adjust_softmax(
        rows.operand(), max.operand(), from, to, stepSizeMode != 0,
        tilecalc::library::softmax_rows(rows, SoftMaxTiling(), shape, isDataFormatNZ), site);
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t dataBytes, uint32_t statBytes,
                                                 uint32_t roomBytes, bool /*isUpdate*/ = false,
                                                 bool /*isBasicBlock*/ = false, bool /*isDataFormatNZ*/ = false,
                                                 bool /*isFlashOutputBrc*/ = false) {
    const uint32_t lanes = ONE_BLK_SIZE / statBytes;
    const uint32_t rows = tilecalc::library::softmax_rows_per_pass(
        shape.srcM, roomBytes, tilecalc::library::flash_row_bytes(shape.srcK, dataBytes, lanes));
    return tilecalc::library::softmax_tiling<SoftMaxTiling>(shape.srcM, shape.srcK, lanes, rows);
}

}  // namespace AscendC
