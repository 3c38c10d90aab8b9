// The caches through which a core's scalar pipe and its NDDMA copies read global memory. Stores by copies and other
// cores do not update them.
#pragma once

#include "kernel/core/gm.h"

namespace tilecalc {

// Only what a launch is meant to change is followed.
inline bool may_go_stale(const Allocation& tensor) {
    return tensor.role == Role::Output || tensor.role == Role::Workspace;
}

// Each is for bytes within a tensor that has values, and reports them if the cache holds others.
// `value` has the bytes as they are now. In the run with the second junk it gets the cached ones, which shows their
// use.
void read_through_cache(int32_t memory, int64_t offset, int64_t bytes, void* value, Site site);
void load_through_cache(int32_t memory, int64_t offset, int64_t bytes, void* value, Site site);
// A pointer's load cannot be given another value.
void point_through_cache(int32_t memory, int64_t offset, int64_t bytes, Site site);

// Whether any core has cached anything yet.
extern bool has_cached_lines;

// The running core's next read of these lines is fresh.
void forget_cached(int32_t memory, int64_t offset, int64_t bytes);
void forget_all_cached();

// The race check judges a line that its core has written.
inline void note_scalar_write(int32_t memory, int64_t offset, int64_t bytes) {
    if (unlikely(has_cached_lines) && memory >= 0) forget_cached(memory, offset, bytes);
}

}  // namespace tilecalc
