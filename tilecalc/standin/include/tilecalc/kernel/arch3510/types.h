// The floats of 8 and 4 bits, and complex numbers.
#pragma once

#include "tilecalc/kernel/base.h"

namespace tilecalc {

// A byte of a narrow dtype. Where it holds two elements, a conversion concerns the first.
template <DType kDType>
struct Narrow {
    uint8_t bits;

    Narrow() = default;
    template <typename T, std::enable_if_t<std::is_convertible_v<T, float>, int> = 0>
    constexpr Narrow(T value)
        : bits(static_cast<float>(value) == 0
                   ? 0
                   : static_cast<uint8_t>(bits_from_float(kDType, static_cast<float>(value)))) {}
    operator float() const { return float_from_bits(kDType, bits); }
};

template <DType kDType>
inline constexpr DType kClassDType<Narrow<kDType>> = kDType;

}  // namespace tilecalc

using hifloat8_t = tilecalc::Narrow<tilecalc::DType::HiFloat8>;
using fp8_e4m3fn_t = tilecalc::Narrow<tilecalc::DType::Float8E4M3>;
using fp8_e5m2_t = tilecalc::Narrow<tilecalc::DType::Float8E5M2>;
using fp8_e8m0_t = tilecalc::Narrow<tilecalc::DType::Float8E8M0>;
using fp4x2_e2m1_t = tilecalc::Narrow<tilecalc::DType::Float4E2M1>;
using fp4x2_e1m2_t = tilecalc::Narrow<tilecalc::DType::Float4E1M2>;
using int4x2_t = tilecalc::Narrow<tilecalc::DType::Int4>;
// The compiler's own names.
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;

namespace AscendC {

using ::fp4x2_e1m2_t, ::fp4x2_e2m1_t, ::fp8_e4m3fn_t, ::fp8_e5m2_t, ::fp8_e8m0_t;

template <typename T>
struct Complex {
    using EleType = T;

    T real;
    T imag;

    Complex() = default;
    constexpr Complex(T realPart, T imagPart) : real(realPart), imag(imagPart) {}
    template <typename U, std::enable_if_t<std::is_convertible_v<U, float>, int> = 0>
    constexpr Complex(U realPart) : real(static_cast<T>(realPart)), imag(0) {}

    constexpr bool operator==(const Complex& other) const { return real == other.real && imag == other.imag; }
    constexpr bool operator!=(const Complex& other) const { return !(*this == other); }
};

}  // namespace AscendC

using complex32 = AscendC::Complex<half>;
using complex64 = AscendC::Complex<float>;

template <>
inline constexpr tilecalc::DType tilecalc::kClassDType<complex32> = tilecalc::DType::Complex32;
template <>
inline constexpr tilecalc::DType tilecalc::kClassDType<complex64> = tilecalc::DType::Complex64;
