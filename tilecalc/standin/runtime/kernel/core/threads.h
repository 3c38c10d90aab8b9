// What the core must know of SIMT threads. kernel/simt/ runs them, and is linked only for an arch that has them.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/core/cores.h"

namespace tilecalc {

// Bits. The compiler takes an aligned access to start at a multiple of its size.
enum PointerUse : uint8_t { kAnyUse = 0, kAligned = 1, kVolatile = 2, kAlignedVolatile = 3 };

// An access of the running thread. Null outside a SIMT function.
extern void (*access_by_thread)(uint8_t* pointer, int64_t bytes, bool writes, PointerUse how, const void* caller);
// The running thread is in a loop that only another thread or core can end.
extern void (*poll_by_thread)(Site site);
// Whether the fences, atomics and flags of threads may order two lines across cores. Null before the first launch.
extern bool (*threads_may_order)(Site a, Site b);
// Empty while the core's own stack is in use.
extern Stack thread_stack;
// The calls that led to the running thread's launch. They are on the core's own stack.
extern std::vector<const void*> (*calls_before_threads)();

// For launches that let their core's scalar code go on, since their threads wait for it.
class WaitingThreads {
public:
    // Lets those of the running core go on. Tells whether they got anywhere.
    virtual bool give_turn() = 0;
    // Runs them to their end. `holds_scalar_code` if the device would do nothing else until then.
    virtual void finish(bool holds_scalar_code) = 0;
    // Whether the running core's have waited so.
    virtual bool have_met_scalar_code() = 0;

protected:
    ~WaitingThreads() = default;
};
// Null before the first such launch.
extern WaitingThreads* waiting_threads;

// Call it before anything that comes after the vector pipe's earlier work.
inline void finish_threads(bool holds_scalar_code = false) {
    if (unlikely(waiting_threads != nullptr)) waiting_threads->finish(holds_scalar_code);
}

// Called whenever another core runs.
extern void (*after_switch_of_cores)();

[[noreturn]] void fail_as_endless(Site site);

}  // namespace tilecalc
