// A core that loads the same results again and again, while nothing is stored, may be polling them.
//
// The watchdog proves such a loop only if the kernel's state repeats, and with vector code in it that comes very late.
#pragma once

#include "tilecalc/kernel/base.h"

namespace tilecalc {

// Whether the running core has loaded so.
extern bool has_repeated_loads;
// Call it before that core's next load.
void pause_repeated_loads(Site site);

}  // namespace tilecalc
