// Which scalar accesses to global memory find their line in the core's data cache.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace tilecalc::timing {

// Tensors are taken to start in the same set, as large allocations do.
class CacheSets {
public:
    // All are powers of two.
    CacheSets(int64_t bytes, int64_t ways, int64_t line_bytes)
        : line_bits_(__builtin_ctzll(line_bytes)),
          ways_(ways),
          last_set_(bytes / line_bytes / ways - 1),
          lines_(bytes / line_bytes, -1) {}

    // Tells whether the line was there. If not, it replaces the least recently used one of its set.
    bool fetch(int32_t memory, int64_t offset) {
        const int64_t line = (offset >> line_bits_) + (int64_t{memory} << kMemoryShift);
        int64_t* set = &lines_[(line & last_set_) * ways_];
        if (set[0] == line) return true;
        int64_t moved = line;
        for (int64_t way = 0; way < ways_; ++way) {
            moved = std::exchange(set[way], moved);
            if (moved == line) return true;
        }
        return false;
    }

private:
    static constexpr int kMemoryShift = 48;

    int line_bits_;
    int64_t ways_;
    int64_t last_set_;
    // Each set has its latest line first.
    std::vector<int64_t> lines_;
};

}  // namespace tilecalc::timing
