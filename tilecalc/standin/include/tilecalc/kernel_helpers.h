// The open repositories' rounding helpers for kernels.
#pragma once

#include "kernel_operator.h"

namespace Ops::Base {

// The sum is taken in 64 bits, so it does not wrap.
template <typename T>
constexpr T CeilDiv(T value, T divisor) {
    return static_cast<T>((static_cast<uint64_t>(value) + static_cast<uint64_t>(divisor) - 1) /
                          static_cast<uint64_t>(divisor));
}

template <typename T>
constexpr T CeilAlign(T value, T unit) {
    return CeilDiv(value, unit) * unit;
}

template <typename T>
constexpr T FloorDiv(T value, T divisor) {
    return value / divisor;
}

template <typename T>
constexpr T FloorAlign(T value, T unit) {
    return FloorDiv(value, unit) * unit;
}

constexpr uint32_t GetUbBlockSize() { return AscendC::ONE_BLK_SIZE; }
constexpr uint32_t GetVRegSize() { return AscendC::ONE_REPEAT_BYTE_SIZE; }

}  // namespace Ops::Base
