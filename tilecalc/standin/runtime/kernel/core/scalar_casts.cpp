// The casts of one number that take a rounding mode.
#include <cmath>

#include "tilecalc/kernel/scalar.h"

namespace tilecalc {

int32_t round_to_int32(float value, AscendC::RoundMode mode) {
    using AscendC::RoundMode;
    const double whole = mode == RoundMode::CAST_FLOOR   ? std::floor(value)
                         : mode == RoundMode::CAST_CEIL  ? std::ceil(value)
                         : mode == RoundMode::CAST_ROUND ? std::round(value)
                         : mode == RoundMode::CAST_TRUNC ? std::trunc(value)
                                                         : std::nearbyint(value);
    return std::isnan(whole) ? 0 : static_cast<int32_t>(std::fmin(std::fmax(whole, INT32_MIN), INT32_MAX));
}

Half round_to_half(float value, AscendC::RoundMode mode) {
    const Half nearest = value;
    if (mode != AscendC::RoundMode::CAST_ODD || nearest == value || std::isnan(value) || nearest.bits % 2 == 1)
        return nearest;
    return Half::from_bits(nearest.bits + (std::fabs(nearest) < std::fabs(value) ? 1 : -1));
}

}  // namespace tilecalc
