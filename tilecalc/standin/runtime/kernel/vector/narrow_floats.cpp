#include "kernel/vector/narrow_floats.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tilecalc {
namespace {

using AscendC::RoundMode;

// A format laid out as IEEE's are, whose codes count up with the size.
struct EvenFormat {
    int fraction_bits;
    int least_exponent;
    uint8_t largest;
    uint8_t sign;
    // Without saturation. A format that lacks them has `largest`, and 0.
    uint8_t overflow;
    uint8_t nan;
};

constexpr EvenFormat even_format(DType dtype) {
    return dtype == DType::Float8E4M3   ? EvenFormat{3, -6, 0x7E, 0x80, 0x7F, 0x7F}
           : dtype == DType::Float8E5M2 ? EvenFormat{2, -14, 0x7B, 0x80, 0x7C, 0x7F}
           : dtype == DType::Float4E2M1 ? EvenFormat{1, 0, 7, 8, 7, 0}
                                        : EvenFormat{2, 0, 7, 8, 7, 0};
}

float even_value(DType dtype, int code) {
    const EvenFormat format = even_format(dtype);
    const int size = code & (format.sign - 1);
    const int binade = std::max((size >> format.fraction_bits) - 1, 0);
    const float value = size <= format.largest ? std::ldexp(static_cast<float>(size - (binade << format.fraction_bits)),
                                                            binade + format.least_exponent - format.fraction_bits)
                        : size == format.overflow && size != format.nan ? INFINITY
                                                                        : NAN;
    return (code & format.sign) != 0 ? -value : value;
}

uint8_t even_code(const EvenFormat& format, float value, const Narrowing& how) {
    if (value != value) return how.saturates && !how.keeps_nan ? 0 : format.nan;
    const auto bits = bit_cast<uint32_t>(value);
    const bool is_negative = bits >> 31 != 0;
    const int stored_exponent = static_cast<int>(bits >> 23 & 0xFF);
    const int exponent = std::max(stored_exponent, 1) - 127;
    const int binade = std::max(exponent - format.least_exponent, 0);
    const uint32_t digits = (bits & 0x7FFFFF) | (stored_exponent != 0 ? 0x800000 : 0);
    const int dropped = std::min(23 - format.fraction_bits + binade + format.least_exponent - exponent, 31);
    const uint32_t kept = digits >> dropped;
    const uint32_t rest = digits - (kept << dropped);
    const uint32_t tie = 1U << (dropped - 1);
    const bool goes_up = how.mode == RoundMode::CAST_TRUNC   ? false
                         : how.mode == RoundMode::CAST_FLOOR ? is_negative && rest != 0
                         : how.mode == RoundMode::CAST_CEIL  ? !is_negative && rest != 0
                         : how.mode == RoundMode::CAST_ROUND ? rest >= tie
                                                             : rest + (kept & 1) > tie;
    const uint32_t size = (binade << format.fraction_bits) + kept + (goes_up ? 1 : 0);
    return (size <= format.largest ? size
            : how.saturates        ? format.largest
                                   : format.overflow) |
           (is_negative ? format.sign : 0);
}

// hifloat8 has a prefix that says how many of its bits are the exponent: a sign, and the size without its leading 1.
constexpr uint8_t kHiNan = 0x80;
constexpr uint8_t kHiInfinity = 0x6F;
constexpr int kHiLeastNormal = -15;
// Below that come powers of two, whose code is the exponent less this.
constexpr int kHiZeroExponent = -23;

int hi_fraction_bits(int exponent) {
    const int size = std::abs(exponent);
    return exponent < kHiLeastNormal ? 0 : size >= 8 ? 1 : size >= 4 ? 2 : 3;
}

uint8_t hi_size_code(int exponent, uint32_t fraction) {
    if (exponent < kHiLeastNormal) return exponent - kHiZeroExponent;
    if (exponent == 0) return 0x08 | fraction;
    constexpr uint8_t kPrefixes[] = {0x10, 0x20, 0x40, 0x60};
    const int top = 31 - __builtin_clz(std::abs(exponent));
    const int field = (exponent < 0 ? 1 << top : 0) | (std::abs(exponent) - (1 << top));
    return kPrefixes[top] | field << hi_fraction_bits(exponent) | fraction;
}

void fill_hi_values(float* values) {
    for (int exponent = kHiZeroExponent + 1; exponent <= -kHiLeastNormal; ++exponent) {
        const int steps = 1 << hi_fraction_bits(exponent);
        for (int fraction = 0; fraction < steps; ++fraction) {
            values[hi_size_code(exponent, fraction)] =
                std::ldexp(1 + static_cast<float>(fraction) / static_cast<float>(steps), exponent);
        }
    }
    values[kHiInfinity] = INFINITY;
    for (int code = 1; code < 0x80; ++code) values[code | 0x80] = -values[code];
    values[kHiNan] = NAN;
}

uint8_t hi_code(float value, const Narrowing& how) {
    if (value != value) return how.saturates ? 0 : kHiNan;
    const auto bits = bit_cast<uint32_t>(value);
    int exponent = static_cast<int>(bits >> 23 & 0xFF) - 127;
    if (exponent < kHiZeroExponent) return 0;
    const int fraction_bits = hi_fraction_bits(exponent);
    uint32_t fraction = (bits & 0x7FFFFF) >> (23 - fraction_bits);
    // What is dropped, as a fraction of 2^32. At the lowest exponent, that is the leading 1 too.
    const uint32_t rest = exponent == kHiZeroExponent ? 1U << 31 | bits << 9 >> 1 : bits << (9 + fraction_bits);
    const bool goes_up = how.mode != RoundMode::CAST_HYBRID || std::abs(exponent) < 4 ? rest >> 31 != 0
                         : how.is_from_half ? rest >> 30 >= ((Half(value).bits & 1U) << 1 | 1U)
                                            : rest >> 18 >= (bits & 0x3FFF);
    if (goes_up && ++fraction >> fraction_bits != 0) {
        fraction = 0;
        ++exponent;
    }
    uint8_t size = exponent > -kHiLeastNormal ? kHiInfinity : hi_size_code(exponent, fraction);
    if (size == kHiInfinity && how.saturates) --size;
    return size == 0 ? 0 : size | (bits >> 31) << 7;
}

// It is a float's exponent alone.
constexpr uint8_t kPowerNan = 0xFF;

uint8_t power_code(float value) {
    return value != value ? kPowerNan : std::min<uint32_t>(bit_cast<uint32_t>(value) >> 23 & 0xFF, kPowerNan - 1);
}

using CodeValues = std::array<float, 256>;

CodeValues values_of(DType dtype) {
    CodeValues values = {};
    if (dtype == DType::HiFloat8) {
        fill_hi_values(values.data());
        return values;
    }
    for (int code = 0; code < 256; ++code) {
        values[code] = dtype != DType::Float8E8M0 ? even_value(dtype, code)
                       : code == kPowerNan        ? NAN
                                                  : std::ldexp(1.0F, code - 127);
    }
    return values;
}

}  // namespace

const float* narrow_float_values(DType dtype) {
    static const CodeValues tables[] = {values_of(DType::Float8E4M3), values_of(DType::Float8E5M2),
                                        values_of(DType::Float8E8M0), values_of(DType::HiFloat8),
                                        values_of(DType::Float4E2M1), values_of(DType::Float4E1M2)};
    return tables[static_cast<int>(dtype) - static_cast<int>(DType::Float8E4M3)].data();
}

uint8_t narrow_float_code(DType dtype, float value, const Narrowing& how) {
    return dtype == DType::HiFloat8     ? hi_code(value, how)
           : dtype == DType::Float8E8M0 ? power_code(value)
                                        : even_code(even_format(dtype), value, how);
}

}  // namespace tilecalc
