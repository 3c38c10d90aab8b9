// The pipes of a vector core, numbered without gaps.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tilecalc/kernel/base.h"

namespace tilecalc {

// kNoLane stands for the pipes of a cube core. A vector core has no work on them, so a flag or a barrier that names
// one orders nothing, and no observer hears of it.
enum Lane : uint8_t { kScalar, kVector, kLoad, kStore, kNoLane };
constexpr size_t kLanes = kNoLane;
constexpr std::array<Lane, kLanes> kAllLanes = {kScalar, kVector, kLoad, kStore};

constexpr std::array<Lane, PIPE_ALL> kLaneOfPipe = {kScalar, kVector, kNoLane, kNoLane, kLoad, kStore};

constexpr Lane lane_of(pipe_t pipe) {
    return static_cast<size_t>(pipe) < kLaneOfPipe.size() ? kLaneOfPipe[pipe] : kNoLane;
}

constexpr pipe_t pipe_of(Lane lane) {
    constexpr std::array<pipe_t, kLanes> pipes = {PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3};
    return pipes[lane];
}

}  // namespace tilecalc
