// Stacks for threads.
#pragma once

#include <ucontext.h>

#include "kernel/core/cores.h"

namespace tilecalc::simt {

struct Fiber {
    ucontext_t context;
    // Empty for a core's own.
    Stack stack = {};
};

// One that was given back goes on where it stopped. A new one calls `work`, which never returns.
Fiber& take_fiber(void (*work)());
void give_back(Fiber& fiber);
void switch_fibers(Fiber& from, Fiber& to);

}  // namespace tilecalc::simt
