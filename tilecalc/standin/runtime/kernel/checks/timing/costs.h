// What each call costs, in cycles. The figures come from Python: see tilecalc/timing/.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernel/core/by_call.h"
#include "kernel/core/instruction.h"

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
    // The share of an allocation's accesses that go to main memory, unless the core has just made the same one.
    double miss_share(int32_t memory) const {
        return static_cast<size_t>(memory) < miss_shares_.size() ? miss_shares_[memory] : 0;
    }
    double latency(double missed) const { return cache_latency + missed * (memory_latency - cache_latency); }

    double copy_call_cycles;
    double vector_call_cycles;
    double queue_cycles;
    double handover_cycles;
    double scalar_read_cycles;
    double scalar_write_cycles;
    double cache_latency;
    double memory_latency;
    // A core's part of the cache.
    double reuse_bytes;

private:
    struct Rate {
        double calls = 1;
        // Per repeat: for elements of up to 2 B, and for wider ones.
        std::array<double, 2> cycles = {1, 1};
        bool is_high_level = false;
    };
    Rate rate_of(const char* name) const;

    double load_bytes_per_cycle_;
    double store_bytes_per_cycle_;
    double burst_cycles_;
    double vector_start_cycles_;
    double two_source_cycles_;
    double high_level_cycles_;
    double unaligned_share_;
    int64_t alignment_bytes_;
    std::vector<double> miss_shares_;
    ByCall<Rate> rates_;
};

}  // namespace tilecalc::timing
