// What arch 3510 has beyond arch 2201, but for register-level code.
#pragma once

#include "tilecalc/kernel/arch3510/algorithms.h"
#include "tilecalc/kernel/arch3510/arithmetic.h"
#include "tilecalc/kernel/arch3510/copy.h"
#include "tilecalc/kernel/arch3510/library.h"
#include "tilecalc/kernel/arch3510/mutex.h"
#include "tilecalc/kernel/arch3510/rearrange.h"
#include "tilecalc/kernel/arch3510/scalar.h"
#include "tilecalc/kernel/arch3510/types.h"
#include "tilecalc/kernel/arch3510/utilities.h"

namespace AscendC {

constexpr uint32_t VECTOR_REG_WIDTH = ONE_REPEAT_BYTE_SIZE;
constexpr uint32_t VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH;
constexpr uint32_t ONE_BLOCK_SIZE = ONE_BLK_SIZE;
constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }

}  // namespace AscendC
