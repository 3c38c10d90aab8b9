// The arithmetic of threads that the C library lacks. It is done in double, and rounded once.
#include <cmath>
#include <limits>

#include "kernel/vector/convert.h"
#include "kernel/vector/saturation.h"
#include "tilecalc/kernel/simt/runtime.h"

namespace tilecalc::simt {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// If it is not exact, its last bit is 1. A second rounding, to a narrower type, then gives what a single one would.
float rounded_to_odd(long double exact) {
    const auto nearest = static_cast<float>(exact);
    if (nearest == exact || !std::isfinite(exact)) return nearest;
    const uint32_t toward_zero = bit_cast<uint32_t>(nearest) - (std::abs(nearest) > std::abs(exact) ? 1 : 0);
    return bit_cast<float>(toward_zero | 1);
}

double sine_of_turns(double half_turns) {
    const double rest = std::remainder(half_turns, 2.0);
    const double folded = std::abs(rest) > 0.5 ? std::copysign(1.0, rest) - rest : rest;
    return folded == 0 ? std::copysign(0.0, half_turns) : std::sin(M_PI * folded);
}

double cosine_of_turns(double half_turns) { return std::sin(M_PI * (0.5 - std::abs(std::remainder(half_turns, 2.0)))); }

// Newton's method on the logarithm, which is concave. So it converges from any start.
double inverse_erfc(double y) {
    if (!(y > 0 && y < 2)) return y == 0 ? kInfinity : y == 2 ? -kInfinity : kNan;
    if (y >= 1) return y == 1 ? 0 : -inverse_erfc(2 - y);
    double x = std::sqrt(-std::log(y));
    for (int round = 0; round < 8; ++round)
        x += std::log(std::erfc(x) / y) * std::erfc(x) * std::exp(x * x) / M_2_SQRTPI;
    return x;
}

double bessel_i(int order, double x) {
    constexpr double kOverflowsFloat = 100;
    if (!(std::abs(x) < kOverflowsFloat)) return (order == 0 ? std::abs(x) : x) * kInfinity;
    double term = order == 0 ? 1 : x / 2;
    double sum = term;
    for (int at = 1; std::abs(term) > std::abs(sum) * 1e-17; ++at) {
        term *= x * x / (4.0 * at * (at + order));
        sum += term;
    }
    return sum;
}

}  // namespace

uint64_t convert(DType source, DType result, AscendC::RoundMode mode, bool asks_to_saturate, uint64_t bits) noexcept {
    const bool gives_integer = result < DType::Half;
    const bool saturates = gives_integer || (result != DType::Float && cast_saturates(result, asks_to_saturate));
    if (source == DType::Float && mode == AscendC::RoundMode::CAST_RINT && !saturates) {
        if (result == DType::Half) return Half(value_from<float>(bits)).bits;
        if (result == DType::BFloat16) return BFloat16(value_from<float>(bits)).bits;
    }
    if (source >= DType::Int32 && source <= DType::UInt64 && (result == DType::Half || result == DType::BFloat16)) {
        const bool is_signed = source == DType::Int32 || source == DType::Int64;
        const int64_t number = source == DType::Int32 ? value_from<int32_t>(bits) : value_from<int64_t>(bits);
        bits = bits_of(rounded_to_odd(is_signed ? static_cast<long double>(number) : static_cast<long double>(bits)));
        source = DType::Float;
    }
    // The vector calls have no uint64_t, so its upper half is brought into the range of int64_t.
    if (source == DType::UInt64 && result == DType::Float) {
        const bool is_upper = bits >> 63 != 0;
        const uint64_t rounded = convert(DType::Int64, result, mode, false, is_upper ? bits >> 1 | (bits & 1) : bits);
        return bits_of(value_from<float>(rounded) * (is_upper ? 2.0F : 1.0F));
    }
    if (result == DType::UInt64 && source >= DType::Half) {
        const float value = float_from_bits(source, bits);
        if (value >= 0x1p63F) return value >= 0x1p64F ? UINT64_MAX : static_cast<uint64_t>(value);
        return value > 0 ? convert(source, DType::Int64, mode, true, bits) : 0;
    }
    uint64_t converted = 0;
    convert_elements(source, result, mode, saturates, reinterpret_cast<const uint8_t*>(&bits),
                     reinterpret_cast<uint8_t*>(&converted), 1);
    return converted;
}

uint64_t multiply_add(DType dtype, float a, float b, float c) noexcept {
    const float sum = rounded_to_odd(static_cast<long double>(a) * b + c);
    return convert(DType::Float, dtype, AscendC::RoundMode::CAST_RINT, false, bits_of(sum));
}

extern "C" {

float sinpif(float x) noexcept { return sine_of_turns(x); }
float cospif(float x) noexcept { return cosine_of_turns(x); }
float tanpif(float x) noexcept { return sine_of_turns(x) / cosine_of_turns(x); }
float rsqrtf(float x) noexcept { return 1 / std::sqrt(double{x}); }
float rcbrtf(float x) noexcept { return 1 / std::cbrt(double{x}); }
float cyl_bessel_i0f(float x) noexcept { return bessel_i(0, x); }
float cyl_bessel_i1f(float x) noexcept { return bessel_i(1, x); }
float erfcinvf(float x) noexcept { return inverse_erfc(x); }
float normcdff(float x) noexcept { return std::erfc(-x * M_SQRT1_2) / 2; }
float normcdfinvf(float x) noexcept { return -M_SQRT2 * inverse_erfc(2.0 * x); }
float __expf(float x) noexcept { return std::exp(x); }
float __logf(float x) noexcept { return std::log(x); }

float erfinvf(float x) noexcept {
    return std::abs(x) < 1e-5F ? x / M_2_SQRTPI : std::copysign(inverse_erfc(1 - double{std::abs(x)}), x);
}

float erfcxf(float x) noexcept {
    const double square = double{x} * x;
    // Where erfc leaves the range of a double, its series takes over.
    return x < 25 ? std::exp(square) * std::erfc(double{x}) : M_2_SQRTPI / 2 / x * (1 - (0.5 - 0.75 / square) / square);
}
}

}  // namespace tilecalc::simt
