// In SIMT code a float saturates when it becomes an integer. A copy of the source has its casts go through these.
#pragma once

#include <limits>

#include "tilecalc/kernel/simt/halves.h"

namespace tilecalc::simt {

template <typename To, typename From>
struct Saturates : std::bool_constant<sizeof(To) >= 4 && (std::is_floating_point_v<From> || kIsFloat16<From>)> {};

template <typename To>
TILECALC_SIMT constexpr To saturated(double value) {
    using Limits = std::numeric_limits<To>;
    constexpr double kAbove = 2.0 * static_cast<double>(Limits::max() / 2 + 1);
    if (value > static_cast<double>(Limits::min()) && value < kAbove) return static_cast<To>(value);
    return value > 0 ? Limits::max() : value < 0 ? Limits::min() : 0;
}

// It has static_cast<To>((CastTo<To>(), x)). For other types that is the plain comma, and gives x.
template <typename To>
struct CastTo {};
template <typename To, typename From,
          typename = std::enable_if_t<std::conjunction_v<std::is_integral<To>, Saturates<To, From>>>>
TILECALC_SIMT constexpr To operator,(CastTo<To>, From value) {
    return saturated<std::remove_cv_t<To>>(value);
}

// And it has (To)(Integer<To>)x.
template <typename To>
struct Integer {
    template <typename From>
    TILECALC_SIMT constexpr explicit Integer(From from) : value() {
        if constexpr (Saturates<To, From>::value) {
            value = saturated<To>(from);
        } else {
            value = (To)from;
        }
    }
    TILECALC_SIMT constexpr explicit operator To() const { return value; }

    To value;
};

}  // namespace tilecalc::simt
