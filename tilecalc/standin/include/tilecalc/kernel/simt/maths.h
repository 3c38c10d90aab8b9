// Maths of a thread, in float. The declarations are those of <math.h>, which a kernel may include too.
#pragma once

#include "tilecalc/kernel/simt/conversions.h"

extern "C" {

// The C library has these.
float acosf(float) noexcept, acoshf(float) noexcept, asinf(float) noexcept, asinhf(float) noexcept,
    atanf(float) noexcept, atanhf(float) noexcept, cbrtf(float) noexcept, ceilf(float) noexcept, cosf(float) noexcept,
    coshf(float) noexcept, erfcf(float) noexcept, erff(float) noexcept, exp10f(float) noexcept, exp2f(float) noexcept,
    expf(float) noexcept, expm1f(float) noexcept, fabsf(float) noexcept, floorf(float) noexcept, j0f(float) noexcept,
    j1f(float) noexcept, lgammaf(float) noexcept, log10f(float) noexcept, log1pf(float) noexcept, log2f(float) noexcept,
    logbf(float) noexcept, logf(float) noexcept, nearbyintf(float) noexcept, rintf(float) noexcept,
    roundf(float) noexcept, sinf(float) noexcept, sinhf(float) noexcept, sqrtf(float) noexcept, tanf(float) noexcept,
    tanhf(float) noexcept, tgammaf(float) noexcept, truncf(float) noexcept, y0f(float) noexcept, y1f(float) noexcept;
float atan2f(float, float) noexcept, copysignf(float, float) noexcept, fdimf(float, float) noexcept,
    fmaxf(float, float) noexcept, fminf(float, float) noexcept, fmodf(float, float) noexcept,
    hypotf(float, float) noexcept, nextafterf(float, float) noexcept, powf(float, float) noexcept,
    remainderf(float, float) noexcept;
float fmaf(float, float, float) noexcept;
float ldexpf(float, int) noexcept, scalbnf(float, int) noexcept, scalblnf(float, long) noexcept;
float jnf(int, float) noexcept, ynf(int, float) noexcept;
long labs(long) noexcept;
long long llabs(long long) noexcept;

// The runtime has these.
float cospif(float) noexcept, cyl_bessel_i0f(float) noexcept, cyl_bessel_i1f(float) noexcept, erfcinvf(float) noexcept,
    erfcxf(float) noexcept, erfinvf(float) noexcept, normcdff(float) noexcept, normcdfinvf(float) noexcept,
    rcbrtf(float) noexcept, rsqrtf(float) noexcept, sinpif(float) noexcept, tanpif(float) noexcept,
    __expf(float) noexcept, __logf(float) noexcept;
}

// A kernel's own function of one of these names wins, and so does one of <math.h>.
#define TILECALC_MATHS          \
    template <typename... None> \
    TILECALC_SIMT

TILECALC_MATHS bool isnan(float x, None...) { return __builtin_isnan(x); }
TILECALC_MATHS bool isinf(float x, None...) { return __builtin_isinf(x); }
TILECALC_MATHS bool isfinite(float x, None...) { return __builtin_isfinite(x); }
TILECALC_MATHS int signbit(float x, None...) { return __builtin_signbit(x) != 0; }

// These take the place of the C library's, also if <math.h> declares them. Their stores are then seen by the checks,
// and their results at the edges are the device's.
#define TILECALC_OURS extern "C" __attribute__((always_inline, gnu_inline)) inline
TILECALC_OURS int ilogbf(float x) noexcept { return x != x ? INT32_MIN : __builtin_ilogb(x); }
TILECALC_OURS long lrintf(float x) noexcept { return __float2ll_rn(x); }
TILECALC_OURS long lroundf(float x) noexcept { return __float2ll_rna(x); }
TILECALC_OURS long long llrintf(float x) noexcept { return __float2ll_rn(x); }
TILECALC_OURS long long llroundf(float x) noexcept { return __float2ll_rna(x); }
TILECALC_OURS float modff(float x, float* whole) noexcept {
    *whole = truncf(x);
    return copysignf(isinf(x) ? 0 : x - truncf(x), x);
}
TILECALC_OURS float frexpf(float x, int* exponent) noexcept {
    int found = 0;
    const double fraction = __builtin_frexp(x, &found);
    *exponent = found;
    return static_cast<float>(fraction);
}
TILECALC_OURS float remquof(float x, float y, int* quotient) noexcept {
    int found = 0;
    const double rest = __builtin_remquo(x, y, &found);
    *quotient = found;
    return static_cast<float>(rest);
}
TILECALC_OURS void sincosf(float x, float* sine, float* cosine) noexcept {
    *sine = sinf(x);
    *cosine = cosf(x);
}
#undef TILECALC_OURS

TILECALC_MATHS void sincospif(float x, float* sine, float* cosine, None...) {
    *sine = sinpif(x);
    *cosine = cospif(x);
}

namespace tilecalc::simt {

TILECALC_SIMT double length_of(int count, const float* parts) {
    double sum = 0;
    bool is_infinite = false;
    for (int at = 0; at < count; ++at) {
        const double part = parts[at];
        sum += part * part;
        is_infinite |= __builtin_isinf(part) != 0;
    }
    return is_infinite ? __builtin_inf() : __builtin_sqrt(sum);
}

template <typename... Parts>
TILECALC_SIMT double length_from(Parts... parts) {
    const float all[] = {parts...};
    return length_of(sizeof...(parts), all);
}

constexpr float without_subnormal(float x) { return x > -0x1p-126F && x < 0x1p-126F ? x * 0 : x; }

}  // namespace tilecalc::simt

TILECALC_MATHS float normf(int count, const float* parts, None...) { return tilecalc::simt::length_of(count, parts); }
TILECALC_MATHS float rnormf(int count, const float* parts, None...) {
    return 1 / tilecalc::simt::length_of(count, parts);
}
TILECALC_MATHS float rhypotf(float x, float y, None...) { return 1 / tilecalc::simt::length_from(x, y); }
TILECALC_MATHS float norm3df(float x, float y, float z, None...) { return tilecalc::simt::length_from(x, y, z); }
TILECALC_MATHS float rnorm3df(float x, float y, float z, None...) { return 1 / tilecalc::simt::length_from(x, y, z); }
TILECALC_MATHS float norm4df(float x, float y, float z, float w, None...) {
    return tilecalc::simt::length_from(x, y, z, w);
}
TILECALC_MATHS float rnorm4df(float x, float y, float z, float w, None...) {
    return 1 / tilecalc::simt::length_from(x, y, z, w);
}
TILECALC_MATHS float fdividef(float x, float y, None...) { return x / y; }
TILECALC_MATHS float __fdividef(float x, float y, None...) {
    using tilecalc::simt::without_subnormal;
    return without_subnormal(without_subnormal(x) / without_subnormal(y));
}
TILECALC_MATHS float __saturatef(float x, None...) { return x >= 1 ? 1 : x > 0 ? x : 0; }

#undef TILECALC_MATHS
