// The elementwise high-level activations.
#pragma once

#include "tilecalc/kernel/library/elementwise.h"

namespace AscendC {

TILECALC_UNARY_OR_WHOLE(Sigmoid)
TILECALC_UNARY_WITHOUT_ROOM(Silu)
TILECALC_BINARY_OR_WHOLE(GeGLU)
TILECALC_BINARY_WITH_COUNT(ReGlu)

#define TILECALC_GELU(name)                                                                                          \
    template <typename T, bool highPrecision = false, bool highPerformance = false>                                  \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary,           \
              uint32_t count, TILECALC_SITE) {                                                                       \
        tilecalc::library::elementwise(#name, dst.operand(), src, {}, temporary, count, {false, 0, highPerformance}, \
                                       site);                                                                        \
    }                                                                                                                \
    template <typename T, bool highPrecision = false, bool highPerformance = false>                                  \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, TILECALC_SITE) {                 \
        tilecalc::library::elementwise(#name, dst.operand(), src, {}, {}, count, {false, 0, highPerformance}, site); \
    }                                                                                                                \
    TILECALC_ADDRESSABLE(name)
TILECALC_GELU(FasterGelu)
TILECALC_GELU(FasterGeluV2)
TILECALC_GELU(Gelu)
#undef TILECALC_GELU

template <typename T, bool isReuseSource = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, T beta, TILECALC_SITE) {
    tilecalc::library::elementwise("Swish", dst.operand(), src, beta, {}, count, {}, site);
}

template <typename T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, float beta,
            const LocalTensor<uint8_t>& temporary, uint32_t count, TILECALC_SITE) {
    tilecalc::library::elementwise("SwiGLU", dst.operand(), src0, src1, temporary, count, {false, beta}, site);
}

template <typename T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, float beta,
            const LocalTensor<uint8_t>& temporary, TILECALC_SITE) {
    AscendC::SwiGLU(dst, src0, src1, beta, temporary, src0.GetSize(), site);
}

template <typename T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, float beta,
            uint32_t count, TILECALC_SITE) {
    tilecalc::library::elementwise("SwiGLU", dst.operand(), src0, src1, {}, count, {false, beta}, site);
}

template <typename T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, float beta,
            TILECALC_SITE) {
    AscendC::SwiGLU(dst, src0, src1, beta, src0.GetSize(), site);
}

}  // namespace AscendC
