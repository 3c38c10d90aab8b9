// AscendQuant and AscendDequant.
#pragma once

#include "tilecalc/kernel/library/elementwise.h"

namespace AscendC {

// A count that is not 0 replaces the call's argument.
struct AscendQuantConfig {
    uint32_t calcCount = 0;
    uint32_t offsetCount = 0;
    uint32_t scaleCount = 0;
    uint32_t workLocalSize = 0;
};
constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG{};

enum class DeQuantMode { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct DequantParams {
    uint32_t m = 0;
    uint32_t n = 0;
    uint32_t calCount = 0;
};

}  // namespace AscendC

namespace tilecalc::library {

struct QuantCounts {
    uint32_t elements;
    // 0 where the scale is a scalar.
    uint32_t scales;
};

void quantise(const Local& dst, const Local& src, const Source& scale, const Source& offset, QuantCounts counts,
              const AscendC::AscendQuantConfig& config, const Room& room, Site site);
void dequantise(const Local& dst, const Local& src, const Source& scale, DType scale_dtype,
                AscendC::DequantParams shape, AscendC::DeQuantMode mode, const Room& room, Site site);

}  // namespace tilecalc::library

namespace AscendC {

template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary,
                 float scale, float offset, uint32_t count, TILECALC_SITE) {
    tilecalc::library::quantise(dst.operand(), src.operand(), scale, offset, {count, 0}, config, temporary, site);
}

template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, float scale, float offset, uint32_t count,
                 TILECALC_SITE) {
    tilecalc::library::quantise(dst.operand(), src.operand(), scale, offset, {count, 0}, config, {}, site);
}

template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary,
                 float scale, float offset, TILECALC_SITE) {
    tilecalc::library::quantise(dst.operand(), src.operand(), scale, offset, {src.GetSize(), 0}, config, temporary,
                                site);
}

template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, float scale, float offset, TILECALC_SITE) {
    tilecalc::library::quantise(dst.operand(), src.operand(), scale, offset, {src.GetSize(), 0}, config, {}, site);
}

template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary,
                 const LocalTensor<T>& scale, T offset, uint32_t scaleCount, uint32_t count, TILECALC_SITE) {
    tilecalc::library::quantise(dst.operand(), src.operand(), scale, offset, {count, scaleCount}, config, temporary,
                                site);
}

template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scale, T offset,
                 uint32_t scaleCount, uint32_t count, TILECALC_SITE) {
    tilecalc::library::quantise(dst.operand(), src.operand(), scale, offset, {count, scaleCount}, config, {}, site);
}

template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary,
                 const LocalTensor<T>& scale, T offset, TILECALC_SITE) {
    tilecalc::library::quantise(dst.operand(), src.operand(), scale, offset, {src.GetSize(), scale.GetSize()}, config,
                                temporary, site);
}

template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scale, T offset,
                 TILECALC_SITE) {
    tilecalc::library::quantise(dst.operand(), src.operand(), scale, offset, {src.GetSize(), scale.GetSize()}, config,
                                {}, site);
}

template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary,
                 const LocalTensor<T>& scale, const LocalTensor<T>& offset, uint32_t scaleCount,
                 uint32_t /*offsetCount*/, uint32_t count, TILECALC_SITE) {
    tilecalc::library::quantise(dst.operand(), src.operand(), scale, offset, {count, scaleCount}, config, temporary,
                                site);
}

template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scale,
                 const LocalTensor<T>& offset, uint32_t scaleCount, uint32_t /*offsetCount*/, uint32_t count,
                 TILECALC_SITE) {
    tilecalc::library::quantise(dst.operand(), src.operand(), scale, offset, {count, scaleCount}, config, {}, site);
}

template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary,
                 const LocalTensor<T>& scale, const LocalTensor<T>& offset, TILECALC_SITE) {
    tilecalc::library::quantise(dst.operand(), src.operand(), scale, offset, {src.GetSize(), scale.GetSize()}, config,
                                temporary, site);
}

template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scale,
                 const LocalTensor<T>& offset, TILECALC_SITE) {
    tilecalc::library::quantise(dst.operand(), src.operand(), scale, offset, {src.GetSize(), scale.GetSize()}, config,
                                {}, site);
}

template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src, const LocalTensor<scaleT>& scale,
                   const LocalTensor<uint8_t>& temporary, DequantParams shape, TILECALC_SITE) {
    tilecalc::library::dequantise(dst.operand(), src.operand(), scale, tilecalc::dtype_of<scaleT>(), shape, mode,
                                  temporary, site);
}

template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src, const LocalTensor<scaleT>& scale,
                   DequantParams shape, TILECALC_SITE) {
    tilecalc::library::dequantise(dst.operand(), src.operand(), scale, tilecalc::dtype_of<scaleT>(), shape, mode, {},
                                  site);
}

template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src, scaleT scale,
                   const LocalTensor<uint8_t>& temporary, DequantParams shape, TILECALC_SITE) {
    tilecalc::library::dequantise(dst.operand(), src.operand(), scale, tilecalc::dtype_of<scaleT>(), shape, mode,
                                  temporary, site);
}

template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src, scaleT scale, DequantParams shape,
                   TILECALC_SITE) {
    tilecalc::library::dequantise(dst.operand(), src.operand(), scale, tilecalc::dtype_of<scaleT>(), shape, mode, {},
                                  site);
}

template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src, const LocalTensor<scaleT>& scale,
                   const LocalTensor<uint8_t>& temporary, uint32_t count, TILECALC_SITE) {
    tilecalc::library::dequantise(dst.operand(), src.operand(), scale, tilecalc::dtype_of<scaleT>(),
                                  {1, src.GetSize(), count}, mode, temporary, site);
}

template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src, const LocalTensor<scaleT>& scale,
                   uint32_t count, TILECALC_SITE) {
    tilecalc::library::dequantise(dst.operand(), src.operand(), scale, tilecalc::dtype_of<scaleT>(),
                                  {1, src.GetSize(), count}, mode, {}, site);
}

template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src, const LocalTensor<scaleT>& scale,
                   const LocalTensor<uint8_t>& temporary, TILECALC_SITE) {
    tilecalc::library::dequantise(dst.operand(), src.operand(), scale, tilecalc::dtype_of<scaleT>(),
                                  {1, src.GetSize(), scale.GetSize()}, mode, temporary, site);
}

template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src, const LocalTensor<scaleT>& scale,
                   TILECALC_SITE) {
    tilecalc::library::dequantise(dst.operand(), src.operand(), scale, tilecalc::dtype_of<scaleT>(),
                                  {1, src.GetSize(), scale.GetSize()}, mode, {}, site);
}

}  // namespace AscendC
