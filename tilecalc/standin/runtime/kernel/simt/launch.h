// Runs the threads of one SIMT function on one core.
//
// They run as a plain loop, on the core's stack. A thread that must wait keeps its stack, and the loop goes on on
// another.
#pragma once

#include <array>
#include <cstdint>

#include "tilecalc/kernel/simt/runtime.h"

namespace tilecalc::simt {

// The threads of a warp that made one call together, and what each brought.
struct Meeting {
    uint32_t lanes = 0;
    std::array<uint64_t, warpSize> bits = {};
};

// It is good until the running thread next waits.
const Meeting& meet_warp(uint64_t bits, Site site);

}  // namespace tilecalc::simt
