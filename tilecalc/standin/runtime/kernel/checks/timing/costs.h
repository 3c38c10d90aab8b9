// What each call costs, in cycles. The figures come from Python: see tilecalc/timing/.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernel/core/by_call.h"
#include "kernel/core/instruction.h"
#include "kernel/protocol.h"

namespace tilecalc::timing {

struct CopyCost {
    // How long the pipe is busy, and how much of that short bursts and unaligned addresses add.
    double cycles;
    double burst_cycles;
    double unaligned_cycles;
    double bytes;
    // Moved as well, because bursts start off the preferred alignment.
    double unaligned_bytes;
};

struct VectorCost {
    // How many basic calls it is made of.
    double calls;
    double cycles;
    // Without the cost of starting.
    double streaming_cycles;
};

class Costs {
public:
    Costs();

    CopyCost copy(const Access& global, int64_t bursts) const;
    VectorCost vector(const Instruction& call);
    double latency(double missed) const {
        return chip.cache_latency_cycles + missed * (chip.memory_latency_cycles - chip.cache_latency_cycles);
    }

    protocol::ChipTiming chip;
    // A core's part of the cache.
    double reuse_bytes;
    // By allocation: the share of its accesses that go to main memory, unless the core has just made the same one.
    std::vector<double> miss_shares;

private:
    struct Rate {
        double calls = 1;
        // Per repeat: for elements of up to 2 B, and for wider ones.
        std::array<double, 2> cycles = {1, 1};
        bool is_high_level = false;
    };
    Rate rate_of(const char* name) const;

    ByCall<Rate> rates_;
};

}  // namespace tilecalc::timing
