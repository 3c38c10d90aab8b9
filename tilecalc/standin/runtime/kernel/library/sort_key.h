// The order of the elements of any dtype.
#pragma once

#include <cmath>

#include "kernel/library/call.h"
#include "kernel/vector/elements.h"

namespace tilecalc::library {

// Rises with the element. NaN counts as the largest, and both zeros as equal.
inline uint64_t sort_key(const Operand& x, DType dtype, int64_t at) {
    constexpr uint64_t kTop = uint64_t{1} << 63;
    if (!is_floating(dtype)) return static_cast<uint64_t>(x.integer(at)) ^ (dtype == DType::UInt64 ? 0 : kTop);
    const auto bits = bit_cast<uint64_t>(x[at] + 0.0);
    return std::isnan(x[at]) ? UINT64_MAX : bits >= kTop ? ~bits : bits | kTop;
}

}  // namespace tilecalc::library
