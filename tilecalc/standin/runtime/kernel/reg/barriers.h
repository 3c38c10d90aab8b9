// Races within one vector function.
#pragma once

#include <vector>

#include "kernel/reg/accesses.h"

namespace tilecalc::reg {

// Reports each pair of touches that needs a LocalMemBar and has none. The flow's needs must have been found.
void check_barriers(const std::vector<Touch>& touches);

}  // namespace tilecalc::reg
