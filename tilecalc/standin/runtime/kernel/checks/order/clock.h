// Time within a core. Each pipe numbers its work in steps, and a step ends where a flag or a barrier can see it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "kernel/core/lane.h"

namespace tilecalc::order {

// From 1.
using Step = int64_t;

// For each pipe, the last step that is sure to be complete.
using Clock = std::array<Step, kLanes>;

inline void advance(Clock& clock, const Clock& other) {
#pragma GCC unroll 4
    for (size_t lane = 0; lane < kLanes; ++lane) clock[lane] = std::max(clock[lane], other[lane]);
}

}  // namespace tilecalc::order
