// The two loops that SetLoopModePara puts around every later copy of one direction.
#pragma once

#include "kernel/core/nests.h"

namespace tilecalc {

// Whether any core has set them. Few kernels do.
extern bool has_set_loop_mode;

void reset_loop_modes();

// The running core's loops for a copy on this pipe, or null. The first axis is left for the copy's bursts.
const CopyAxes* loops_on(Lane lane);
inline const CopyAxes* loops_around(const Instruction& call) {
    return unlikely(has_set_loop_mode) ? loops_on(call.lane()) : nullptr;
}

// For a copy that has loops, with its bursts. Gives all its axes.
CopyAxes begin_looped_copy(const Instruction& call, const Span& ub, const Span& gm);

}  // namespace tilecalc
