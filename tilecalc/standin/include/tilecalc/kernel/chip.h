// What a kernel knows of its arch when it is compiled. The runtime is told at run time, and does not include this.
#pragma once

#include <cstdint>

// Generated from the Target.
#include "tilecalc_target.h"

namespace AscendC {

constexpr uint32_t TOTAL_UB_SIZE = TILECALC_UB_BYTES;
constexpr uint32_t TMP_UB_SIZE = TILECALC_UB_RESERVE_BYTES;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TOTAL_UB_SIZE - TMP_UB_SIZE;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_VEC_LOCAL_SIZE;
constexpr uint32_t RESERVED_WORKSPACE = TILECALC_SYSTEM_WORKSPACE_BYTES;

inline void GetArchVersion(uint32_t& version) { version = __CCE_AICORE__; }
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }

}  // namespace AscendC
