// Rounding of sizes, which are never negative.
#pragma once

#include <cstdint>

namespace tilecalc {

constexpr int64_t divide_up(int64_t number, int64_t unit) { return (number + unit - 1) / unit; }
constexpr int64_t round_up(int64_t number, int64_t unit) { return divide_up(number, unit) * unit; }

}  // namespace tilecalc
