// The quick way through a scalar access, for GetValue, SetValue and pointers.
#pragma once

#include "kernel/core/arena.h"
#include "kernel/core/data_cache.h"
#include "kernel/core/gm.h"
#include "kernel/core/scalar_batch.h"
#include "kernel/core/ub.h"
#include "kernel/core/values.h"
#include "kernel/core/work.h"
#include "tilecalc/kernel/tensor.h"

namespace tilecalc {

#define TILECALC_INLINE __attribute__((always_inline)) inline

// An access with nothing to report, to bytes that are ready for use. Nearly all are such, and they need no Instruction.
// Do not make one const: g++ 12 then keeps it in memory.
struct PlainAccess {
    bool is_plain;
    Access access;
    // Null if the run does not have these values.
    uint8_t* held;
};

// Does what the end of its Instruction would.
TILECALC_INLINE void declare_plain(const char* name, Site site, const Access& access) {
    work_done += work_of(access, holds_values());
    if (access.writes && access.memory >= 0) {
        ++gm_writes_so_far;
        note_scalar_write(access.memory, access.span.offset, access.span.bytes);
    }
    add_to_scalar_batch(name, site, access);
}

// It wraps around, as an address does.
inline int64_t moved_by(uint64_t start, int64_t index, int64_t bytes) {
    return static_cast<int64_t>(start + static_cast<uint64_t>(index) * bytes);
}

inline uint8_t* address_of(const Global& tensor, int64_t index, int64_t bytes) {
    return reinterpret_cast<uint8_t*>(moved_by(reinterpret_cast<uintptr_t>(tensor.address), index, bytes));
}

TILECALC_INLINE PlainAccess plain_access(const LocalStart& tensor, int64_t index, int64_t bytes, bool writes) {
    const int64_t start = moved_by(tensor.address, index, bytes);
    return {is_plain_ub_access(tensor.buffer, start, bytes),
            {Access::kUb, tensor.buffer, {start, bytes}, writes, false},
            holds_values() ? ub_byte(start) : nullptr};
}

TILECALC_INLINE PlainAccess plain_access(const Global& tensor, int64_t index, int64_t bytes, bool writes) {
    uint8_t* address = address_of(tensor, index, bytes);
    const int32_t memory = tensor_near(address);
    if (unlikely(memory < 0)) return {};
    const Allocation& whole = allocations()[memory];
    const int64_t offset = address - whole.start;
    return {is_plain_gm_access(whole, offset, bytes, writes) && (whole.has_values || !holds_values()),
            {memory, Local::kUndeclared, {offset, bytes}, writes, false},
            whole.has_values ? address : nullptr};
}

// Whether the data cache follows a read. The first is for a plain access that has values.
TILECALC_INLINE bool is_cached(const Access& access) {
    return access.memory >= 0 && may_go_stale(allocations()[access.memory]);
}

inline bool is_cached(const GmAccess& access) {
    return access.in_place() != nullptr && may_go_stale(allocations()[access.memory]);
}

// Whether a load gives what the device would. Without values, nothing that is stored is kept.
inline bool is_known(const GmAccess& access) { return access.has_values() || holds_values(); }

}  // namespace tilecalc
