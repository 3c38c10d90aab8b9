// The UB as threads see it: static variables, the size that the host declared, and the buffers that a launch is given.
#pragma once

#include <cstdint>

#include "tilecalc/kernel/simt/runtime.h"

namespace tilecalc::simt {

// Bytes that a line may use without another check.
struct UbRange {
    // Grows with each launch.
    static inline int64_t launches = 0;

    int64_t start = 0;
    int64_t stop = 0;
    int64_t launch = -1;

    bool holds(int64_t address, int64_t bytes) const {
        return address >= start && address + bytes <= stop && launch == launches;
    }
};

// Checks the sizes, and notes which buffers the arguments point into.
void share_ub(const Argument* arguments, size_t count, Site site);
// For an access outside the line's range, which it moves. Tells whether the bytes are in the UB.
bool check_ub(UbRange& range, int64_t address, int64_t bytes, bool writes, Site site);

// Or -1.
int32_t latest_buffer_with(int64_t address, int64_t bytes);

}  // namespace tilecalc::simt
