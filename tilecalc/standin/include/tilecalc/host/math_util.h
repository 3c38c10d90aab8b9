// The open repositories' rounding helpers for hosts. A divisor of 0 is no error in any of them.
#pragma once

#include "tilecalc/host/core.h"

namespace tilecalc::host {
template <typename T>
using IfWhole = std::enable_if_t<std::is_integral<T>::value, T>;
}  // namespace tilecalc::host

namespace Ops::Base {

template <typename T>
tilecalc::host::IfWhole<T> FloorDiv(T value, T divisor) {
    return divisor == 0 ? value : value / divisor;
}

template <typename T>
tilecalc::host::IfWhole<T> CeilDiv(T value, T divisor) {
    if (divisor == 0) {
        return value;
    }
    const bool rounds_up = value % divisor != 0 && (value > 0) == (divisor > 0);
    return value / divisor + (rounds_up ? 1 : 0);
}

template <typename T>
tilecalc::host::IfWhole<T> FloorAlign(T value, T unit) {
    return FloorDiv(value, unit) * unit;
}

// Saturates.
template <typename T>
tilecalc::host::IfWhole<T> CeilAlign(T value, T unit) {
    T aligned = 0;
    return __builtin_mul_overflow(CeilDiv(value, unit), unit, &aligned) ? std::numeric_limits<T>::max() : aligned;
}

template <typename T>
std::enable_if_t<std::is_floating_point<T>::value, bool> IsFloatEqual(T left, T right) {
    return left == right || std::abs(left - right) <= std::numeric_limits<T>::epsilon();
}

// The largest power of two that is at most `value`, and at least 1.
uint64_t LastPow2(uint64_t value);

struct SplitResult {
    int32_t splitCount = 0;
    int64_t splitFactor = 0;
    int64_t splitTailFactor = 0;
};
bool SplitIntoEqualByParts(int64_t length, int32_t parts, SplitResult& split);
bool SplitIntoEqualByFactor(int64_t length, int32_t part_length, SplitResult& split);

}  // namespace Ops::Base
