// What the core must know of SIMT threads. kernel/simt/ runs them, and is linked only for an arch that has them.
#pragma once

#include <cstdint>

#include "kernel/core/cores.h"

namespace tilecalc {

// An access of the running thread. `is_aligned` if the compiler takes it to start at a multiple of its size.
// Null outside a SIMT function.
extern void (*access_by_thread)(uint8_t* pointer, int64_t bytes, bool writes, bool is_aligned, const void* caller);
// The running thread is in a loop that only another thread or core can end.
extern void (*poll_by_thread)(Site site);
// Whether the fences, atomics and flags of threads may order two lines across cores. Null before the first launch.
extern bool (*threads_may_order)(Site a, Site b);
// Empty while the running thread uses its core's stack.
extern Stack thread_stack;

// Called whenever another core runs.
extern void (*after_switch_of_cores)();

[[noreturn]] void fail_as_endless(Site site);

}  // namespace tilecalc
