#pragma once

#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(DepthsTiling)
TILING_DATA_FIELD_DEF(int64_t, length);
TILING_DATA_FIELD_DEF(int64_t, share);
TILING_DATA_FIELD_DEF(int64_t, mode);
TILING_DATA_FIELD_DEF(int64_t, unused);
TILING_DATA_FIELD_DEF(float, forgotten);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Depths, DepthsTiling)
}  // namespace optiling
