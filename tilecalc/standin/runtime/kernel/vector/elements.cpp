#include "kernel/vector/elements.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "kernel/core/rules.h"
#include "kernel/vector/saturation.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

namespace tilecalc {
namespace {

// The processor converts float16 several times faster, where it can. Each gives how many elements it did.
#ifdef __x86_64__
bool converts_halves() {
    unsigned a = 0, b = 0, features = 0, d = 0;
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx") && __get_cpuid(1, &a, &b, &features, &d) && (features & bit_F16C) != 0;
}
const bool kConvertsHalves = converts_halves();

__attribute__((target("avx,f16c"))) int64_t widen_quickly(const uint8_t* from, float* to, int64_t count) {
    int64_t done = 0;
    for (; done + 8 <= count; done += 8) {
        const __m128i halves = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + 2 * done));
        _mm256_storeu_ps(to + done, _mm256_cvtph_ps(halves));
    }
    return done;
}

__attribute__((target("avx,f16c"))) int64_t narrow_quickly(const float* from, uint8_t* to, int64_t count) {
    int64_t done = 0;
    for (; done + 8 <= count; done += 8) {
        const __m128i halves = _mm256_cvtps_ph(_mm256_loadu_ps(from + done), _MM_FROUND_TO_NEAREST_INT);
        _mm_storeu_si128(reinterpret_cast<__m128i*>(to + 2 * done), halves);
    }
    return done;
}
#else
constexpr bool kConvertsHalves = false;
int64_t widen_quickly(const uint8_t*, float*, int64_t) { return 0; }
int64_t narrow_quickly(const float*, uint8_t*, int64_t) { return 0; }
#endif

void widen_halves(const uint8_t* from, float* to, int64_t count) {
    for (int64_t i = kConvertsHalves ? widen_quickly(from, to, count) : 0; i < count; ++i) {
        to[i] = HalfFormat::widen(element<uint16_t>(from, i));
    }
}

void narrow_to_halves(const float* from, uint8_t* to, int64_t count) {
    for (int64_t i = kConvertsHalves ? narrow_quickly(from, to, count) : 0; i < count; ++i) {
        const uint16_t bits = HalfFormat::narrow(from[i]);
        std::memcpy(to + 2 * i, &bits, sizeof(bits));
    }
}

// Calls `visit` with a zero of the integer dtype. Types that are no integers go as bytes.
template <typename Visit>
auto with_integer_type(DType dtype, Visit visit) {
    switch (dtype) {
        case DType::Int8:
            return visit(int8_t{});
        case DType::Int16:
            return visit(int16_t{});
        case DType::UInt16:
            return visit(uint16_t{});
        case DType::Int32:
            return visit(int32_t{});
        case DType::UInt32:
            return visit(uint32_t{});
        case DType::Int64:
        case DType::UInt64:
            return visit(int64_t{});
        default:
            return visit(uint8_t{});
    }
}

int64_t nibble(const uint8_t* bytes, int64_t index) { return (((bytes[index / 2] >> (index % 2 * 4)) & 15) ^ 8) - 8; }

template <typename T>
T nearest_integer(float value) {
    using Range = std::numeric_limits<T>;
    // The maximum may round up as a float, so a value that reaches it is never converted.
    if (value >= static_cast<float>(Range::max())) return Range::max();
    return static_cast<T>(value != value ? 0 : std::max(nearest_whole(value), static_cast<float>(Range::min())));
}

void store_nibble(uint8_t* bytes, int64_t index, int64_t value) {
    const auto low_bits = static_cast<uint8_t>(value & 15);
    bytes[index / 2] = index % 2 == 0 ? low_bits : bytes[index / 2] | low_bits << 4;
}

void load_narrow_floats(DType dtype, const uint8_t* from, float* to, int64_t count) {
    const float* values = narrow_float_values(dtype);
    for (int64_t i = 0; i < count; ++i) to[i] = values[is_half_byte(dtype) ? nibble(from, i) & 15 : from[i]];
}

// The device looks both estimates up by the leading bits, so a whole interval gets the result of its middle.
float middle_of_interval(float value, int kept_bits) {
    const uint32_t step = 1U << (23 - kept_bits);
    return bit_cast<float>((bit_cast<uint32_t>(value) & ~(step - 1)) | step / 2);
}

float with_nine_bits(float value) { return bit_cast<float>((bit_cast<uint32_t>(value) + 0x4000U) & ~0x7FFFU); }

}  // namespace

void load_floats(DType dtype, const uint8_t* from, float* to, int64_t count) {
    switch (dtype) {
        case DType::Float:
            std::memmove(to, from, count * sizeof(float));
            return;
        case DType::Half:
            widen_halves(from, to, count);
            return;
        case DType::BFloat16:
            generate<float>(to, count, [=](int64_t i) { return BFloat16Format::widen(element<uint16_t>(from, i)); });
            return;
        case DType::Double:
            for (int64_t i = 0; i < count; ++i) to[i] = static_cast<float>(element<double>(from, i));
            return;
        case DType::Int4:
            for (int64_t i = 0; i < count; ++i) to[i] = static_cast<float>(nibble(from, i));
            return;
        case DType::UInt64:
            for (int64_t i = 0; i < count; ++i) to[i] = static_cast<float>(element<uint64_t>(from, i));
            return;
        default:
            if (is_narrow_float(dtype)) return load_narrow_floats(dtype, from, to, count);
            with_integer_type(dtype, [=](auto zero) {
                generate<float>(to, count,
                                [=](int64_t i) { return static_cast<float>(element<decltype(zero)>(from, i)); });
            });
    }
}

void store_narrow_floats(DType dtype, const float* from, uint8_t* to, int64_t count, const Narrowing& how) {
    if (!is_half_byte(dtype))
        return generate<uint8_t>(to, count, [&](int64_t i) { return narrow_float_code(dtype, from[i], how); });
    for (int64_t i = 0; i < count; ++i) store_nibble(to, i, narrow_float_code(dtype, from[i], how));
}

void store_floats(DType dtype, const float* from, uint8_t* to, int64_t count) {
    store_unsaturated(dtype, from, to, count);
    if (saturates_floats() && rule("SetCtrlSpr").allows(dtype, "saturating_arithmetic"))
        saturate_floats(dtype, to, count);
}

void store_unsaturated(DType dtype, const float* from, uint8_t* to, int64_t count) {
    switch (dtype) {
        case DType::Float:
            std::memmove(to, from, count * sizeof(float));
            return;
        case DType::Half:
            narrow_to_halves(from, to, count);
            return;
        case DType::BFloat16:
            generate<uint16_t>(to, count, [=](int64_t i) { return BFloat16Format::narrow(from[i]); });
            return;
        case DType::Double:
            generate<double>(to, count, [=](int64_t i) { return from[i]; });
            return;
        case DType::Int4:
            for (int64_t i = 0; i < count; ++i) store_nibble(to, i, saturate(dtype, nearest_integer<int8_t>(from[i])));
            return;
        default:
            if (is_narrow_float(dtype)) return store_narrow_floats(dtype, from, to, count, {});
            with_integer_type(dtype, [=](auto zero) {
                using T = decltype(zero);
                generate<T>(to, count, [=](int64_t i) { return nearest_integer<T>(from[i]); });
            });
    }
}

void load_integers(DType dtype, const uint8_t* from, int64_t* to, int64_t count) {
    if (dtype == DType::Int4) {
        for (int64_t i = 0; i < count; ++i) to[i] = nibble(from, i);
        return;
    }
    with_integer_type(dtype, [=](auto zero) {
        generate<int64_t>(to, count, [=](int64_t i) { return element<decltype(zero)>(from, i); });
    });
}

void store_integers(DType dtype, const int64_t* from, uint8_t* to, int64_t count) {
    if (dtype == DType::Int4) {
        for (int64_t i = 0; i < count; ++i) store_nibble(to, i, from[i]);
        return;
    }
    with_integer_type(dtype, [=](auto zero) {
        using T = decltype(zero);
        generate<T>(to, count, [=](int64_t i) { return static_cast<T>(from[i]); });
    });
}

int64_t saturate(DType dtype, int64_t value) {
    if (dtype == DType::Int4) return std::clamp<int64_t>(value, -8, 7);
    return with_integer_type(dtype, [=](auto zero) -> int64_t {
        using Range = std::numeric_limits<decltype(zero)>;
        return std::clamp<int64_t>(value, Range::min(), Range::max());
    });
}

float float_from_bits(DType dtype, uint64_t bits) {
    if (dtype == DType::Float) return bit_cast<float>(static_cast<uint32_t>(bits));
    float value = 0;
    load_floats(dtype, reinterpret_cast<const uint8_t*>(&bits), &value, 1);
    return value;
}

uint64_t bits_from_float(DType dtype, float value) {
    uint64_t bits = 0;
    store_unsaturated(is_complex(dtype) ? part_dtype(dtype) : dtype, &value, reinterpret_cast<uint8_t*>(&bits), 1);
    return bits;
}

int64_t integer_from_bits(DType dtype, uint64_t bits) {
    int64_t value = 0;
    load_integers(dtype, reinterpret_cast<const uint8_t*>(&bits), &value, 1);
    return value;
}

float rounded_to(DType dtype, float value) {
    if (saturates_floats()) {
        uint64_t bits = 0;
        store_floats(dtype, &value, reinterpret_cast<uint8_t*>(&bits), 1);
        return float_from_bits(dtype, bits);
    }
    return dtype == DType::Half ? float{Half(value)} : dtype == DType::BFloat16 ? float{BFloat16(value)} : value;
}

void sum_in_tree(DType dtype, float* values, int64_t count, int64_t groups) {
    for (count /= 2; count >= groups; count /= 2) {
        for (int64_t i = 0; i < count; ++i) values[i] = values[2 * i] + values[2 * i + 1];
        if (dtype != DType::Half && dtype != DType::BFloat16) continue;
        uint8_t rounded[kChunk];
        store_floats(dtype, values, rounded, count);
        load_floats(dtype, rounded, values, count);
    }
}

float estimate_reciprocal(float value) {
    return std::isnormal(value) ? with_nine_bits(1 / middle_of_interval(value, 8)) : 1 / value;
}

float estimate_reciprocal_root(float value) {
    if (!std::isnormal(value) || value < 0) return 1 / std::sqrt(value);
    return with_nine_bits(1 / std::sqrt(middle_of_interval(value, 7)));
}

}  // namespace tilecalc
