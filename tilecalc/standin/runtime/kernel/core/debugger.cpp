#include "kernel/core/debugger.h"

extern "C" {

volatile int tilecalc_debug_event = 0;

__attribute__((noinline)) void tilecalc_breakpoint() { asm volatile("" ::: "memory"); }
}

namespace tilecalc {

void tell_debugger(DebugEvent event) {
    tilecalc_debug_event = static_cast<int>(event);
    tilecalc_breakpoint();
}

}  // namespace tilecalc
