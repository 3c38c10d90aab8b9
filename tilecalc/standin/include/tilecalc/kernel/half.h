// The device's 16-bit floats. They are classes because not every host compiler has them built in.
#pragma once

#include <cstdint>
#include <type_traits>

namespace tilecalc {

template <typename To, typename From>
constexpr To bit_cast(const From& from) {
    return __builtin_bit_cast(To, from);
}

struct HalfFormat {
    static constexpr float widen(uint16_t bits) {
        const uint32_t sign = static_cast<uint32_t>(bits & 0x8000U) << 16;
        const uint32_t rest = static_cast<uint32_t>(bits & 0x7FFFU) << 13;
        // The product moves the exponent's bias, and is exact for subnormals too.
        const uint32_t finite = bit_cast<uint32_t>(bit_cast<float>(rest) * 0x1p112F);
        return bit_cast<float>(sign | (rest >= 0x0F800000U ? rest | 0x7F800000U : finite));
    }

    // Rounds to the nearest, ties to even. Overflow gives infinity.
    static constexpr uint16_t narrow(float value) {
        const uint32_t bits = bit_cast<uint32_t>(value);
        const uint32_t size = bits & 0x7FFFFFFFU;
        uint32_t result = 0;
        if (size >= 0x47800000U) {
            result = size > 0x7F800000U ? 0x7E00U : 0x7C00U;
        } else if (size < 0x38800000U) {
            // Floats just above 0.5 are spaced as subnormal halves are, so the sum does the rounding.
            result = bit_cast<uint32_t>(bit_cast<float>(size) + 0.5F) - 0x3F000000U;
        } else {
            result = (size - 0x38000000U + 0xFFFU + ((size >> 13) & 1U)) >> 13;
        }
        return static_cast<uint16_t>(result | ((bits >> 16) & 0x8000U));
    }
};

struct BFloat16Format {
    static constexpr float widen(uint16_t bits) { return bit_cast<float>(static_cast<uint32_t>(bits) << 16); }

    static constexpr uint16_t narrow(float value) {
        const uint32_t bits = bit_cast<uint32_t>(value);
        const bool is_nan = (bits & 0x7FFFFFFFU) > 0x7F800000U;
        return static_cast<uint16_t>(is_nan ? (bits >> 16) | 0x40U : (bits + 0x7FFFU + ((bits >> 16) & 1U)) >> 16);
    }
};

template <typename Format>
struct Float16 {
    uint16_t bits;

    Float16() = default;

    template <typename T, std::enable_if_t<std::is_convertible_v<T, float>, int> = 0>
    constexpr Float16(T value) : bits(Format::narrow(static_cast<float>(value))) {}

    // On the device these are built-in types, which may be in volatile memory. A template keeps the type
    // trivial.
    template <typename T,
              std::enable_if_t<std::is_volatile_v<T> && std::is_same_v<std::remove_cv_t<T>, Float16>, int> = 0>
    Float16& operator=(T& other) {
        bits = other.bits;
        return *this;
    }
    template <typename T, std::enable_if_t<std::is_same_v<std::remove_cv_t<T>, Float16>, int> = 0>
    void operator=(const T& other) volatile {  // NOLINT(misc-unconventional-assign-operator)
        bits = other.bits;
    }

    static constexpr Float16 from_bits(uint16_t pattern) { return bit_cast<Float16>(pattern); }

    constexpr operator float() const { return Format::widen(bits); }
    operator float() const volatile { return Format::widen(bits); }
    constexpr Float16 operator-() const { return from_bits(bits ^ 0x8000U); }
    constexpr Float16& operator+=(float other) { return *this = static_cast<float>(*this) + other; }
    constexpr Float16& operator-=(float other) { return *this = static_cast<float>(*this) - other; }
    constexpr Float16& operator*=(float other) { return *this = static_cast<float>(*this) * other; }
    constexpr Float16& operator/=(float other) { return *this = static_cast<float>(*this) / other; }
};

// Two operands of one type keep that type. Mixed operands are computed in float.
#define TILECALC_FLOAT16_OPERATOR(symbol)                                             \
    template <typename Format>                                                        \
    constexpr Float16<Format> operator symbol(Float16<Format> a, Float16<Format> b) { \
        return static_cast<float>(a) symbol static_cast<float>(b);                    \
    }
TILECALC_FLOAT16_OPERATOR(+)
TILECALC_FLOAT16_OPERATOR(-)
TILECALC_FLOAT16_OPERATOR(*)
TILECALC_FLOAT16_OPERATOR(/)
#undef TILECALC_FLOAT16_OPERATOR

using Half = Float16<HalfFormat>;
using BFloat16 = Float16<BFloat16Format>;

}  // namespace tilecalc
