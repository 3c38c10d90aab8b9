// Conversions of a thread. A name ends in its rounding, and in _sat if it asks to saturate.
#pragma once

#include "tilecalc/kernel/simt/runtime.h"
#include "tilecalc/kernel/simt/vectors.h"

namespace tilecalc::simt {

template <typename To, typename From>
struct Conversion {
    static To of(From value, AscendC::RoundMode mode, bool saturates) {
        return value_from<To>(convert(dtype_of<From>(), dtype_of<To>(), mode, saturates, bits_of(value)));
    }
};

template <typename To, typename From>
struct Conversion<Two<To>, Two<From>> {
    static Two<To> of(Two<From> pair, AscendC::RoundMode mode, bool saturates) {
        using Each = Conversion<To, From>;
        return {Each::of(pair.x, mode, saturates), Each::of(pair.y, mode, saturates)};
    }
};

}  // namespace tilecalc::simt

// Templates, so that only those which a kernel calls are compiled.
#define TILECALC_CONVERSION(name, To, From, mode, saturates)                                                    \
    template <typename Result = To>                                                                             \
    Result name(From value) {                                                                                   \
        return tilecalc::simt::Conversion<Result, From>::of(value, AscendC::RoundMode::CAST_##mode, saturates); \
    }
#define TILECALC_ROUNDINGS(name, ending, To, From, saturates)          \
    TILECALC_CONVERSION(name##_rn##ending, To, From, RINT, saturates)  \
    TILECALC_CONVERSION(name##_rz##ending, To, From, TRUNC, saturates) \
    TILECALC_CONVERSION(name##_rd##ending, To, From, FLOOR, saturates) \
    TILECALC_CONVERSION(name##_ru##ending, To, From, CEIL, saturates)  \
    TILECALC_CONVERSION(name##_rna##ending, To, From, ROUND, saturates)
#define TILECALC_PLAIN(name, To, From) TILECALC_ROUNDINGS(name, , To, From, false)
#define TILECALC_SATURATING(name, To, From) TILECALC_ROUNDINGS(name, _sat, To, From, true)
#define TILECALC_WITH_INTEGERS(name, T)                   \
    TILECALC_PLAIN(__##name##2##name, T, T)               \
    TILECALC_PLAIN(__##name##2int, int, T)                \
    TILECALC_PLAIN(__##name##2uint, unsigned, T)          \
    TILECALC_PLAIN(__##name##2ll, long long, T)           \
    TILECALC_PLAIN(__##name##2ull, unsigned long long, T) \
    TILECALC_PLAIN(__int2##name, T, int)                  \
    TILECALC_PLAIN(__uint2##name, T, unsigned)            \
    TILECALC_PLAIN(__ll2##name, T, long long)             \
    TILECALC_PLAIN(__ull2##name, T, unsigned long long)
#define TILECALC_EITHER(name, To, From, mode)        \
    TILECALC_CONVERSION(name, To, From, mode, false) \
    TILECALC_CONVERSION(name##_sat, To, From, mode, true)
#define TILECALC_FLOAT16(name, T, Pair)                                                           \
    TILECALC_WITH_INTEGERS(name, T)                                                               \
    TILECALC_PLAIN(__float2##name, T, float)                                                      \
    TILECALC_SATURATING(__float2##name, T, float)                                                 \
    TILECALC_PLAIN(__float22##name##2, Pair, float2)                                              \
    TILECALC_SATURATING(__float22##name##2, Pair, float2)                                         \
    inline T __float2##name(float value) { return __float2##name##_rn(value); }                   \
    constexpr float __##name##2float(T value) { return value; }                                   \
    constexpr float2 __##name##22float2(Pair pair) { return {pair.x, pair.y}; }                   \
    inline Pair __floats2##name##2_rn(float x, float y) { return __float22##name##2_rn({x, y}); } \
    constexpr T __ushort_as_##name(unsigned short bits) { return T::from_bits(bits); }            \
    constexpr Pair __halves2##name##2(T x, T y) { return {x, y}; }                                \
    constexpr T __low2##name(Pair pair) { return pair.x; }                                        \
    constexpr T __high2##name(Pair pair) { return pair.y; }                                       \
    constexpr float __low2float(Pair pair) { return pair.x; }                                     \
    constexpr float __high2float(Pair pair) { return pair.y; }                                    \
    constexpr Pair __low2##name##2(Pair pair) { return {pair.x, pair.x}; }                        \
    constexpr Pair __high2##name##2(Pair pair) { return {pair.y, pair.y}; }                       \
    constexpr Pair __lows2##name##2(Pair a, Pair b) { return {a.x, b.x}; }                        \
    constexpr Pair __highs2##name##2(Pair a, Pair b) { return {a.y, b.y}; }                       \
    constexpr Pair __lowhigh2highlow(Pair pair) { return {pair.y, pair.x}; }

TILECALC_WITH_INTEGERS(float, float)
TILECALC_FLOAT16(half, half, half2)
TILECALC_FLOAT16(bfloat16, bfloat16_t, bfloat16x2_t)
TILECALC_SATURATING(__int2half, half, int)
TILECALC_SATURATING(__uint2half, half, unsigned)
TILECALC_PLAIN(__half2bfloat16, bfloat16_t, half)
TILECALC_PLAIN(__bfloat162half, half, bfloat16_t)
TILECALC_SATURATING(__bfloat162half, half, bfloat16_t)
TILECALC_EITHER(__float2half_ro, half, float, ODD)
TILECALC_EITHER(__float22half2_ro, half2, float2, ODD)
TILECALC_EITHER(__float22hif82_rna, hifloat8x2_t, float2, ROUND)
TILECALC_EITHER(__float22hif82_rh, hifloat8x2_t, float2, HYBRID)
TILECALC_EITHER(__half22hif82_rna, hifloat8x2_t, half2, ROUND)
TILECALC_EITHER(__half22hif82_rh, hifloat8x2_t, half2, HYBRID)
TILECALC_CONVERSION(__hif822float2, float2, hifloat8x2_t, RINT, false)
TILECALC_CONVERSION(__hif822half2, half2, hifloat8x2_t, RINT, false)
TILECALC_CONVERSION(__e4m3x22float2, float2, float8_e4m3x2_t, RINT, false)
TILECALC_CONVERSION(__e5m2x22float2, float2, float8_e5m2x2_t, RINT, false)

#undef TILECALC_FLOAT16
#undef TILECALC_EITHER
#undef TILECALC_WITH_INTEGERS
#undef TILECALC_SATURATING
#undef TILECALC_PLAIN
#undef TILECALC_ROUNDINGS
#undef TILECALC_CONVERSION

inline bfloat16x2_t __float2bfloat162_rn(float value) { return __floats2bfloat162_rn(value, value); }
constexpr bfloat16x2_t __bfloat162bfloat162(bfloat16_t value) { return {value, value}; }

constexpr float __int_as_float(int bits) { return tilecalc::bit_cast<float>(bits); }
constexpr float __uint_as_float(unsigned bits) { return tilecalc::bit_cast<float>(bits); }
constexpr int __float_as_int(float value) { return tilecalc::bit_cast<int>(value); }
constexpr unsigned __float_as_uint(float value) { return tilecalc::bit_cast<unsigned>(value); }

enum __asc_fp8_interpretation_t : uint8_t { __ASC_E4M3, __ASC_E5M2 };
enum __asc_saturation_t : uint8_t { __ASC_NOSAT, __ASC_SATFINITE };
using __asc_fp8x2_storage_t = unsigned short;

inline __asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(float2 pair, __asc_saturation_t saturation,
                                                       __asc_fp8_interpretation_t format) {
    const auto code = [=](float value) {
        using tilecalc::DType;
        return tilecalc::simt::convert(DType::Float, format == __ASC_E4M3 ? DType::Float8E4M3 : DType::Float8E5M2,
                                       AscendC::RoundMode::CAST_RINT, saturation == __ASC_SATFINITE,
                                       __float_as_uint(value));
    };
    return static_cast<__asc_fp8x2_storage_t>(code(pair.x) | code(pair.y) << 8);
}
