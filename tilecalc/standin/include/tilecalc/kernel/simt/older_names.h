// The names that arithmetic has in AscendC::Simt.
#pragma once

#include "tilecalc/kernel/simt/halves.h"
#include "tilecalc/kernel/simt/integers.h"

namespace AscendC::Simt {

enum class SatMode : uint8_t { NO_SAT, SAT };

template <typename To, typename From, RoundMode mode, SatMode saturation = SatMode::NO_SAT>
To Cast(From value) {
    return tilecalc::simt::Conversion<To, From>::of(value, mode, saturation == SatMode::SAT);
}

template <typename T>
constexpr T MulHi(T a, T b) {
    using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
    return static_cast<T>(Wide{a} * b >> 8 * sizeof(T));
}

// The sum has the width of T, so the quotient is sure only for a dividend whose top bit is 0.
template <typename T>
constexpr T UintDiv(T dividend, T magic, T shift) {
    static_assert(std::is_unsigned_v<T> && sizeof(T) >= 4, "UintDiv takes uint32_t or uint64_t");
    return (MulHi(dividend, magic) + dividend) >> (shift & (8 * sizeof(T) - 1));
}

#define TILECALC_OLDER_NAME(Name, name)       \
    template <typename T, typename... More>   \
    TILECALC_SIMT T Name(T x, More... more) { \
        return name(x, more...);              \
    }
TILECALC_OLDER_NAME(Acos, acosf)
TILECALC_OLDER_NAME(Acosh, acoshf)
TILECALC_OLDER_NAME(Asin, asinf)
TILECALC_OLDER_NAME(Asinh, asinhf)
TILECALC_OLDER_NAME(Atan, atanf)
TILECALC_OLDER_NAME(Atanh, atanhf)
TILECALC_OLDER_NAME(Cbrt, cbrtf)
TILECALC_OLDER_NAME(Ceil, ceilf)
TILECALC_OLDER_NAME(Cos, cosf)
TILECALC_OLDER_NAME(Cosh, coshf)
TILECALC_OLDER_NAME(Cospi, cospif)
TILECALC_OLDER_NAME(CylBesselI0, cyl_bessel_i0f)
TILECALC_OLDER_NAME(CylBesselI1, cyl_bessel_i1f)
TILECALC_OLDER_NAME(Erf, erff)
TILECALC_OLDER_NAME(Erfc, erfcf)
TILECALC_OLDER_NAME(Erfcinv, erfcinvf)
TILECALC_OLDER_NAME(Erfcx, erfcxf)
TILECALC_OLDER_NAME(Erfinv, erfinvf)
TILECALC_OLDER_NAME(Exp, expf)
TILECALC_OLDER_NAME(Exp10, exp10f)
TILECALC_OLDER_NAME(Exp2, exp2f)
TILECALC_OLDER_NAME(Expm1, expm1f)
TILECALC_OLDER_NAME(Floor, floorf)
TILECALC_OLDER_NAME(J0, j0f)
TILECALC_OLDER_NAME(J1, j1f)
TILECALC_OLDER_NAME(Lgamma, lgammaf)
TILECALC_OLDER_NAME(Log, logf)
TILECALC_OLDER_NAME(Log10, log10f)
TILECALC_OLDER_NAME(Log1p, log1pf)
TILECALC_OLDER_NAME(Log2, log2f)
TILECALC_OLDER_NAME(Logb, logbf)
TILECALC_OLDER_NAME(NearbyInt, nearbyintf)
TILECALC_OLDER_NAME(Normcdf, normcdff)
TILECALC_OLDER_NAME(Rcbrt, rcbrtf)
TILECALC_OLDER_NAME(Rint, rintf)
TILECALC_OLDER_NAME(Round, roundf)
TILECALC_OLDER_NAME(Rsqrt, rsqrtf)
TILECALC_OLDER_NAME(Sin, sinf)
TILECALC_OLDER_NAME(Sinh, sinhf)
TILECALC_OLDER_NAME(Sinpi, sinpif)
TILECALC_OLDER_NAME(Sqrt, sqrtf)
TILECALC_OLDER_NAME(Tan, tanf)
TILECALC_OLDER_NAME(Tanh, tanhf)
TILECALC_OLDER_NAME(Tanpi, tanpif)
TILECALC_OLDER_NAME(Tgamma, tgammaf)
TILECALC_OLDER_NAME(Trunc, truncf)
TILECALC_OLDER_NAME(Y0, y0f)
TILECALC_OLDER_NAME(Y1, y1f)
TILECALC_OLDER_NAME(Atan2, atan2f)
TILECALC_OLDER_NAME(CopySign, copysignf)
TILECALC_OLDER_NAME(Fdim, fdimf)
TILECALC_OLDER_NAME(Hypot, hypotf)
TILECALC_OLDER_NAME(Ldexp, ldexpf)
TILECALC_OLDER_NAME(Mod, fmodf)
TILECALC_OLDER_NAME(NextAfter, nextafterf)
TILECALC_OLDER_NAME(Norm3d, norm3df)
TILECALC_OLDER_NAME(Norm4d, norm4df)
TILECALC_OLDER_NAME(Pow, powf)
TILECALC_OLDER_NAME(Remainder, remainderf)
TILECALC_OLDER_NAME(RemQuo, remquof)
TILECALC_OLDER_NAME(Rhypot, rhypotf)
TILECALC_OLDER_NAME(Rnorm3d, rnorm3df)
TILECALC_OLDER_NAME(Rnorm4d, rnorm4df)
TILECALC_OLDER_NAME(ScaLbn, scalblnf)
TILECALC_OLDER_NAME(Brev, __brev)
TILECALC_OLDER_NAME(BytePerm, __byte_perm)
#undef TILECALC_OLDER_NAME

#define TILECALC_OLDER_NAME(Result, Name, name) \
    template <typename T>                       \
    Result Name(T x) {                          \
        return name(x);                         \
    }
TILECALC_OLDER_NAME(bool, IsNan, isnan)
TILECALC_OLDER_NAME(bool, IsInf, isinf)
TILECALC_OLDER_NAME(bool, IsFinite, isfinite)
TILECALC_OLDER_NAME(int32_t, Ilogb, ilogbf)
TILECALC_OLDER_NAME(int32_t, Clz, __clz)
TILECALC_OLDER_NAME(int32_t, Popc, __popc)
TILECALC_OLDER_NAME(int32_t, Ffs, __ffs)
#undef TILECALC_OLDER_NAME

#define TILECALC_OLDER_NAME(Name, Second, name) \
    template <typename T, typename U>           \
    TILECALC_SIMT U Name(T count, Second x) {   \
        return name(count, x);                  \
    }
TILECALC_OLDER_NAME(Jn, U, jnf)
TILECALC_OLDER_NAME(Yn, U, ynf)
TILECALC_OLDER_NAME(Norm, U*, normf)
TILECALC_OLDER_NAME(Rnorm, U*, rnormf)
#undef TILECALC_OLDER_NAME

template <typename T>
TILECALC_SIMT void Sincos(T x, T& sine, T& cosine) {
    sincosf(x, &sine, &cosine);
}
template <typename T>
TILECALC_SIMT void Sincospi(T x, T& sine, T& cosine) {
    sincospif(x, &sine, &cosine);
}
template <typename T, typename U>
TILECALC_SIMT T Frexp(T x, U& exponent) {
    return frexpf(x, &exponent);
}

#define TILECALC_BY_KIND(Name, parameters, of_integers, of_floats) \
    template <typename T>                                          \
    T Name parameters {                                            \
        if constexpr (std::is_integral_v<T>) {                     \
            return of_integers;                                    \
        } else {                                                   \
            return of_floats;                                      \
        }                                                          \
    }
TILECALC_BY_KIND(Abs, (T x), x < 0 ? -x : x, fabsf(x))
TILECALC_BY_KIND(Max, (T x, T y), x < y ? y : x, tilecalc::simt::highest(x, y))
TILECALC_BY_KIND(Min, (T x, T y), y < x ? y : x, tilecalc::simt::lowest(x, y))
#undef TILECALC_BY_KIND

template <typename T>
T Fma(T x, T y, T z) {
    if constexpr (tilecalc::simt::kIsFloat16<T>) {
        return __hfma(x, y, z);
    } else {
        return fmaf(x, y, z);
    }
}

}  // namespace AscendC::Simt
