// The high-level maths calls.
#pragma once

#include "tilecalc/kernel/library/elementwise.h"

namespace AscendC {

TILECALC_UNARY_OR_WHOLE(Acos)
TILECALC_UNARY_OR_WHOLE(Acosh)
TILECALC_UNARY_OR_WHOLE(Asin)
TILECALC_UNARY_OR_WHOLE(Asinh)
TILECALC_UNARY_OR_WHOLE(Atan)
TILECALC_UNARY_OR_WHOLE(Atanh)
TILECALC_UNARY_OR_WHOLE(Ceil)
TILECALC_UNARY_OR_WHOLE(Cos)
TILECALC_UNARY_OR_WHOLE(Cosh)
TILECALC_UNARY_OR_WHOLE(Erf)
TILECALC_UNARY_OR_WHOLE(Erfc)
TILECALC_UNARY_OR_WHOLE(Floor)
TILECALC_UNARY_OR_WHOLE(Frac)
TILECALC_UNARY_OR_WHOLE(Log2)
TILECALC_UNARY_OR_WHOLE(Round)
TILECALC_UNARY_OR_WHOLE(Sign)
TILECALC_UNARY_OR_WHOLE(Sin)
TILECALC_UNARY_OR_WHOLE(Sinh)
TILECALC_UNARY_OR_WHOLE(Tan)
TILECALC_UNARY_OR_WHOLE(Tanh)
TILECALC_UNARY_OR_WHOLE(Trunc)
TILECALC_UNARY_WITH_COUNT(Digamma)
TILECALC_UNARY_WITH_COUNT(Lgamma)
TILECALC_UNARY_OR_WHOLE_WITHOUT_ROOM(Log)
TILECALC_UNARY_OR_WHOLE_WITHOUT_ROOM(Log10)

TILECALC_BINARY_OR_WHOLE(Fmod)
TILECALC_BINARY_OR_WHOLE(Power)
TILECALC_BINARY_OR_WHOLE(Xor)

// Either source of Power may be a scalar.
TILECALC_COUNT_FORMS(Power, LocalTensor<T>, T)
TILECALC_WHOLE_FORMS(Power, LocalTensor<T>, T, src0)
TILECALC_COUNT_FORMS(Power, T, LocalTensor<T>)
TILECALC_WHOLE_FORMS(Power, T, LocalTensor<T>, src1)

#define TILECALC_CLAMP(name)                                                                                         \
    template <typename T, bool isReuseSource = false>                                                                \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary, T scalar, \
              uint32_t count, TILECALC_SITE) {                                                                       \
        tilecalc::library::elementwise(#name, dst.operand(), src, scalar, temporary, count, {}, site);               \
    }                                                                                                                \
    template <typename T, bool isReuseSource = false>                                                                \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, T scalar, uint32_t count, TILECALC_SITE) {       \
        tilecalc::library::elementwise(#name, dst.operand(), src, scalar, {}, count, {}, site);                      \
    }                                                                                                                \
    TILECALC_ADDRESSABLE(name)
TILECALC_CLAMP(ClampMax)
TILECALC_CLAMP(ClampMin)
#undef TILECALC_CLAMP

template <typename T, uint8_t taylorExpandLevel, bool isReuseSource = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary, uint32_t count,
         TILECALC_SITE) {
    tilecalc::library::elementwise("Exp<level>", dst.operand(), src, {}, temporary, count,
                                   {isReuseSource, taylorExpandLevel}, site);
}

template <typename T, uint8_t taylorExpandLevel, bool isReuseSource = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, TILECALC_SITE) {
    tilecalc::library::elementwise("Exp<level>", dst.operand(), src, {}, {}, count, {isReuseSource, taylorExpandLevel},
                                   site);
}

template <typename T, typename U, bool isReuseSource = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, U scalar, const LocalTensor<uint8_t>& temporary,
          uint32_t count, TILECALC_SITE) {
    tilecalc::library::axpy(dst.operand(), src.operand(), static_cast<double>(scalar), temporary, count, site);
}

}  // namespace AscendC
