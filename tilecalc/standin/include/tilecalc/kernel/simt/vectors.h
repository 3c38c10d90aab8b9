// Short vectors, such as float4 and half2.
#pragma once

#include "tilecalc/kernel/arch3510/types.h"

namespace tilecalc::simt {

template <typename T>
struct alignas(2 * sizeof(T)) Two {
    T x, y;
};

template <typename T>
struct Three {
    T x, y, z;
};

template <typename T>
struct alignas(4 * sizeof(T)) Four {
    T x, y, z, w;
};

#define TILECALC_PAIR_OPERATOR(symbol)                                                               \
    template <typename Format>                                                                       \
    constexpr Two<Float16<Format>> operator symbol(Two<Float16<Format>> a, Two<Float16<Format>> b) { \
        return {a.x symbol b.x, a.y symbol b.y};                                                     \
    }
TILECALC_PAIR_OPERATOR(+)
TILECALC_PAIR_OPERATOR(-)
TILECALC_PAIR_OPERATOR(*)
TILECALC_PAIR_OPERATOR(/)
#undef TILECALC_PAIR_OPERATOR

}  // namespace tilecalc::simt

#define TILECALC_VECTORS(name, T)                                         \
    using name##2 = tilecalc::simt::Two<T>;                               \
    using name##3 = tilecalc::simt::Three<T>;                             \
    using name##4 = tilecalc::simt::Four<T>;                              \
    constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }         \
    constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
TILECALC_VECTORS(char, signed char)
TILECALC_VECTORS(uchar, unsigned char)
TILECALC_VECTORS(short, short)
TILECALC_VECTORS(ushort, unsigned short)
TILECALC_VECTORS(int, int)
TILECALC_VECTORS(uint, unsigned)
TILECALC_VECTORS(long, long)
TILECALC_VECTORS(ulong, unsigned long)
TILECALC_VECTORS(longlong, long long)
TILECALC_VECTORS(ulonglong, unsigned long long)
TILECALC_VECTORS(float, float)
#undef TILECALC_VECTORS

using half2 = tilecalc::simt::Two<half>;
using bfloat16x2_t = tilecalc::simt::Two<bfloat16_t>;
using hifloat8x2_t = tilecalc::simt::Two<hifloat8_t>;
using float8_e4m3x2_t = tilecalc::simt::Two<fp8_e4m3fn_t>;
using float8_e5m2x2_t = tilecalc::simt::Two<fp8_e5m2_t>;

constexpr half2 make_half2(half x, half y) { return {x, y}; }
constexpr bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }
