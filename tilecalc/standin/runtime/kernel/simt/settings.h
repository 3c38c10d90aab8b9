// What scalar code leaves in the UB for its threads, such as sizes and the numbers for a fast division.
//
// A case that is too large for values makes up what threads read there. But these follow from the tiling alone.
#pragma once

#include <cstdint>

namespace tilecalc::simt {

// Whether these bytes of the UB have the values that they would have on the device.
bool is_setting(int64_t address, int64_t bytes);
void forget_settings(int64_t address, int64_t bytes);

}  // namespace tilecalc::simt
