// The cycles that a device would take for the kernel's own arithmetic, for the estimate.
#pragma once

#include <cstdint>

#include "child/blocks.h"

namespace tilecalc {

struct OwnCode {
    struct Block {
        double cycles;
        int64_t runs;
    };

    __attribute__((always_inline, no_sanitize("address", "undefined"))) void note(const void* return_address) {
        if (count == 0 || is_on_vector_unit) return;
        const uintptr_t offset = reinterpret_cast<uintptr_t>(return_address) - worker::reached_blocks.base;
        const uintptr_t bit = offset / worker::ReachedBlocks::kBytesPerBit;
        if (bit >= count) return;
        ++blocks[bit].runs;
        unseen_cycles += blocks[bit].cycles;
    }

    // By their bits in child/blocks.h. There are none unless the run is timed.
    Block* blocks = nullptr;
    uintptr_t count = 0;
    double unseen_cycles = 0;
    // The vector unit runs the loops of a register-level function by itself.
    bool is_on_vector_unit = false;
};
inline OwnCode own_code;

}  // namespace tilecalc
