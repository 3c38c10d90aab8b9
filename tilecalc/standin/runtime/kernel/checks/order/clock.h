// Time within a core. Each pipe numbers its work in steps, and a step ends where a flag or a barrier can see it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tilecalc/kernel/base.h"

namespace tilecalc::order {

// The pipes of a vector core, numbered without gaps.
enum Lane : uint8_t { kScalar, kVector, kLoad, kStore, kNoLane };
constexpr size_t kLanes = kNoLane;
constexpr std::array<Lane, kLanes> kAllLanes = {kScalar, kVector, kLoad, kStore};

constexpr Lane lane_of(pipe_t pipe) {
    return pipe == PIPE_S      ? kScalar
           : pipe == PIPE_V    ? kVector
           : pipe == PIPE_MTE2 ? kLoad
           : pipe == PIPE_MTE3 ? kStore
                               : kNoLane;
}

constexpr pipe_t pipe_of(Lane lane) {
    constexpr std::array<pipe_t, kLanes> pipes = {PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3};
    return pipes[lane];
}

// From 1.
using Step = int64_t;

// For each pipe, the last step that is sure to be complete.
using Clock = std::array<Step, kLanes>;

inline void advance(Clock& clock, const Clock& other) {
    for (size_t lane = 0; lane < kLanes; ++lane) clock[lane] = std::max(clock[lane], other[lane]);
}

}  // namespace tilecalc::order
