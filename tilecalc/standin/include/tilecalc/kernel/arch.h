// How the calls that all archs have differ in their C++. What differs at run time is in the rules of the calls.
#pragma once

#include <cstdint>

namespace tilecalc {

#if __NPU_ARCH__ == 3510
using CopyGap = int64_t;
constexpr bool kCountFormsCanKeepMask = false;
constexpr bool kScalarBarrierCompiles = false;
constexpr bool kLogicCounts16BitLanes = false;
#else
using CopyGap = uint32_t;
constexpr bool kCountFormsCanKeepMask = true;
constexpr bool kScalarBarrierCompiles = true;
// And and Or do so, whatever the type.
constexpr bool kLogicCounts16BitLanes = true;
#endif

}  // namespace tilecalc
