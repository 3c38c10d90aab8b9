// What the control register changes in results.
#pragma once

#include "tilecalc/kernel/controls.h"

namespace tilecalc {

// Whether any core has set a mode. Few kernels do.
extern bool has_set_saturation;

inline bool saturates_floats() { return unlikely(has_set_saturation) && saturates(AscendC::SaturationMode::FLOAT); }
inline bool saturates_casts() { return likely(!has_set_saturation) || saturates(AscendC::SaturationMode::CAST); }

// Makes infinities the largest value, and NaN 0. Only float16 and bfloat16 are changed.
void saturate_floats(DType dtype, uint8_t* results, int64_t count);
// As a cast to an integer does without saturation. What is not finite gives 0.
void store_low_bits(DType dtype, const float* from, uint8_t* to, int64_t count);

}  // namespace tilecalc
