#pragma once

#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(ThreadCopyTilingData)
TILING_DATA_FIELD_DEF(uint64_t, length);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(ThreadCopy, ThreadCopyTilingData)
}  // namespace optiling
