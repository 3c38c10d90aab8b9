// Arithmetic of a thread on half and bfloat16_t, and on pairs of them. It is done in float, and rounded once.
#pragma once

#include "tilecalc/kernel/simt/maths.h"

namespace tilecalc::simt {

template <typename T>
constexpr bool kIsFloat16 = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

// +0 is the greater zero, and a NaN loses.
constexpr float highest(float a, float b) { return a == b ? (__float_as_int(a) < 0 ? b : a) : a < b || a != a ? b : a; }
constexpr float lowest(float a, float b) { return -highest(-a, -b); }

}  // namespace tilecalc::simt

#define TILECALC_ONE tilecalc::Float16<Format>
#define TILECALC_TWO tilecalc::simt::Two<TILECALC_ONE>

#define TILECALC_UNARY(name, pair_name, result) \
    template <typename Format>                  \
    TILECALC_ONE name(TILECALC_ONE x) {         \
        return result;                          \
    }                                           \
    template <typename Format>                  \
    TILECALC_TWO pair_name(TILECALC_TWO x) {    \
        return {name(x.x), name(x.y)};          \
    }
#define TILECALC_FUNCTION(name) TILECALC_UNARY(h##name, h2##name, name##f(x))
TILECALC_FUNCTION(cos)
TILECALC_FUNCTION(sin)
TILECALC_FUNCTION(tanh)
TILECALC_FUNCTION(exp)
TILECALC_FUNCTION(exp2)
TILECALC_FUNCTION(exp10)
TILECALC_FUNCTION(log)
TILECALC_FUNCTION(log2)
TILECALC_FUNCTION(log10)
TILECALC_FUNCTION(sqrt)
TILECALC_FUNCTION(rsqrt)
TILECALC_FUNCTION(floor)
TILECALC_FUNCTION(ceil)
TILECALC_FUNCTION(rint)
TILECALC_FUNCTION(trunc)
TILECALC_UNARY(hrcp, h2rcp, 1 / static_cast<float>(x))
TILECALC_UNARY(__habs, __habsx2, fabsf(x))
TILECALC_UNARY(__hneg, __hnegx2, -x)

#define TILECALC_BINARY(name, pair_name, result)             \
    template <typename Format>                               \
    TILECALC_ONE name(TILECALC_ONE x, TILECALC_ONE y) {      \
        return result;                                       \
    }                                                        \
    template <typename Format>                               \
    TILECALC_TWO pair_name(TILECALC_TWO x, TILECALC_TWO y) { \
        return {name(x.x, y.x), name(x.y, y.y)};             \
    }
TILECALC_BINARY(__hadd, __haddx2, x + y)
TILECALC_BINARY(__hsub, __hsubx2, x - y)
TILECALC_BINARY(__hmul, __hmulx2, x* y)
TILECALC_BINARY(__hdiv, __hdivx2, x / y)
TILECALC_BINARY(__hmax, __hmaxx2, tilecalc::simt::highest(x, y))
TILECALC_BINARY(__hmin, __hminx2, tilecalc::simt::lowest(x, y))
TILECALC_BINARY(__hmax_nan, __hmaxx2_nan, x != x ? x : y != y ? y : __hmax(x, y))
TILECALC_BINARY(__hmin_nan, __hminx2_nan, x != x ? x : y != y ? y : __hmin(x, y))

#define TILECALC_TERNARY(name, pair_name, result)                            \
    template <typename Format>                                               \
    TILECALC_ONE name(TILECALC_ONE x, TILECALC_ONE y, TILECALC_ONE z) {      \
        return result;                                                       \
    }                                                                        \
    template <typename Format>                                               \
    TILECALC_TWO pair_name(TILECALC_TWO x, TILECALC_TWO y, TILECALC_TWO z) { \
        return {name(x.x, y.x, z.x), name(x.y, y.y, z.y)};                   \
    }
TILECALC_TERNARY(__hfma, __hfmax2,
                 TILECALC_ONE::from_bits(tilecalc::simt::multiply_add(tilecalc::dtype_of<TILECALC_ONE>(), x, y, z)))
TILECALC_TERNARY(__hfma_relu, __hfmax2_relu, __hmax_nan(__hfma(x, y, z), TILECALC_ONE(0)))

template <typename Format>
TILECALC_TWO __hcmadd(TILECALC_TWO x, TILECALC_TWO y, TILECALC_TWO z) {
    return {__hfma(-x.y, y.y, __hfma(x.x, y.x, z.x)), __hfma(x.y, y.x, __hfma(x.x, y.y, z.y))};
}

// Of one value; of both halves of a pair; and of each half, as 1 and 0 or as 16 bits.
#define TILECALC_COMPARISON(name, holds)                                                      \
    template <typename Format>                                                                \
    bool __h##name(TILECALC_ONE x, TILECALC_ONE y) {                                          \
        return holds;                                                                         \
    }                                                                                         \
    template <typename Format>                                                                \
    bool __hb##name##x2(TILECALC_TWO x, TILECALC_TWO y) {                                     \
        return __h##name(x.x, y.x) && __h##name(x.y, y.y);                                    \
    }                                                                                         \
    template <typename Format>                                                                \
    TILECALC_TWO __h##name##x2(TILECALC_TWO x, TILECALC_TWO y) {                              \
        return {__h##name(x.x, y.x), __h##name(x.y, y.y)};                                    \
    }                                                                                         \
    template <typename Format>                                                                \
    unsigned __h##name##x2_mask(TILECALC_TWO x, TILECALC_TWO y) {                             \
        return (__h##name(x.x, y.x) ? 0xFFFFU : 0) | (__h##name(x.y, y.y) ? 0xFFFF0000U : 0); \
    }
// With a u, it also holds for a NaN.
#define TILECALC_COMPARISONS(name, symbol)                   \
    TILECALC_COMPARISON(name, x symbol y&& x == x && y == y) \
    TILECALC_COMPARISON(name##u, x symbol y || x != x || y != y)
TILECALC_COMPARISONS(eq, ==)
TILECALC_COMPARISONS(ne, !=)
TILECALC_COMPARISONS(lt, <)
TILECALC_COMPARISONS(le, <=)
TILECALC_COMPARISONS(gt, >)
TILECALC_COMPARISONS(ge, >=)

template <typename Format>
bool __hisnan(TILECALC_ONE x) {
    return isnan(x);
}
template <typename Format>
bool __hisinf(TILECALC_ONE x) {
    return isinf(x);
}
template <typename Format>
TILECALC_TWO __isnanx2(TILECALC_TWO x) {
    return {__hisnan(x.x), __hisnan(x.y)};
}

#undef TILECALC_COMPARISONS
#undef TILECALC_COMPARISON
#undef TILECALC_TERNARY
#undef TILECALC_BINARY
#undef TILECALC_FUNCTION
#undef TILECALC_UNARY
#undef TILECALC_TWO
#undef TILECALC_ONE
