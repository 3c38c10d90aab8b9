// What the registers for unaligned accesses leave to judge.
#pragma once

#include <cstdint>

namespace tilecalc::reg {

// Adds to the register AR. The next store of squeezed lanes takes so many bytes.
void note_squeezed(int64_t bytes);

// Once the flow's needs have been found.
void check_prepared_loads();
// Once the function's stores have been declared.
void report_lost_stores();

}  // namespace tilecalc::reg
