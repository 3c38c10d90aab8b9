// Converting elements that lie in a row, for every pair of dtypes that a Cast has.
#pragma once

#include "tilecalc/kernel/base.h"

namespace tilecalc {

// `count` is at most kChunk, and `to` may be `from`. Between equal floats it rounds to whole numbers.
void convert_elements(DType source, DType result, AscendC::RoundMode mode, bool saturates, const uint8_t* from,
                      uint8_t* to, int64_t count);

void round_to_whole_numbers(AscendC::RoundMode mode, float* values, int64_t count);

}  // namespace tilecalc
