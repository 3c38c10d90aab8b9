// The types of elements, and the number by which the runtime knows each.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tilecalc/kernel/half_names.h"

namespace AscendC {

// Two of them share a byte.
struct int4b_t {
    int8_t value;
    int4b_t() = default;
    constexpr int4b_t(int number) : value(static_cast<int8_t>(number)) {}
    constexpr operator int() const { return value; }
};

}  // namespace AscendC

using AscendC::int4b_t;

namespace tilecalc {

enum class DType : uint8_t {
    Bool,
    Int4,
    Int8,
    UInt8,
    Int16,
    UInt16,
    Int32,
    UInt32,
    Int64,
    UInt64,
    Half,
    BFloat16,
    Float,
    Double,
    Float8E4M3,
    Float8E5M2,
    Float8E8M0,
    HiFloat8,
    Float4E2M1,
    Float4E1M2,
    Complex32,
    Complex64,
    Other
};

// Two elements share a byte, and the first has its low half.
constexpr bool is_half_byte(DType dtype) {
    return dtype == DType::Int4 || dtype == DType::Float4E2M1 || dtype == DType::Float4E1M2;
}

// A class of the API names its dtype here.
template <typename T>
inline constexpr DType kClassDType = DType::Other;
template <>
inline constexpr DType kClassDType<Half> = DType::Half;
template <>
inline constexpr DType kClassDType<BFloat16> = DType::BFloat16;
template <>
inline constexpr DType kClassDType<int4b_t> = DType::Int4;

template <typename Given>
constexpr DType dtype_of() {
    using T = std::remove_cv_t<Given>;
    if constexpr (std::is_same_v<T, bool>) {
        return DType::Bool;
    } else if constexpr (std::is_integral_v<T>) {
        constexpr int width_rank = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
        return static_cast<DType>(static_cast<int>(DType::Int8) + 2 * width_rank + (std::is_signed_v<T> ? 0 : 1));
    } else {
        return std::is_same_v<T, float> ? DType::Float : std::is_same_v<T, double> ? DType::Double : kClassDType<T>;
    }
}

// The value of a scalar, from `bits_of`, and the bits of the nearest scalar.
float float_from_bits(DType dtype, uint64_t bits);
uint64_t bits_from_float(DType dtype, float value);

}  // namespace tilecalc
