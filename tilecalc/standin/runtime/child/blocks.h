// Which basic blocks of the user's library have run. Each calls __sanitizer_cov_trace_pc, and is known by the address
// to which that call returns. See native/builds/line_table.py.
#pragma once

#include <cstdint>

#include "child/wire.h"

namespace tilecalc::worker {

struct ReachedBlocks {
    // No call instruction is shorter.
    static constexpr uintptr_t kBytesPerBit = 4;
    static constexpr uintptr_t kBytesPerWord = 64 * kBytesPerBit;

    // Takes any address in the library. What has run so far is left out.
    void follow(const void* address);
    wire::Bits bits() const;

    __attribute__((always_inline, no_sanitize("address", "undefined"))) void note(const void* return_address) const {
        const uintptr_t offset = reinterpret_cast<uintptr_t>(return_address) - base;
        if (offset < code_end) words[offset / kBytesPerWord] |= uint64_t{1} << (offset / kBytesPerBit % 64);
    }

    uintptr_t base = 0;
    uintptr_t code_end = 0;
    uint64_t* words = nullptr;
};
extern ReachedBlocks reached_blocks;

}  // namespace tilecalc::worker
