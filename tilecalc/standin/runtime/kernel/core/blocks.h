// The block, which is the unit of the UB's addresses.
#pragma once

#include "shared/rounding.h"
#include "tilecalc/kernel/base.h"

namespace tilecalc {

// The API's own constant, which kernels are compiled with.
constexpr int64_t kBlockBytes = AscendC::ONE_BLK_SIZE;

constexpr int64_t whole_blocks(int64_t bytes) { return round_up(bytes, kBlockBytes); }

}  // namespace tilecalc
