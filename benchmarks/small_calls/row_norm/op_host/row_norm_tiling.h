#pragma once

#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(RowNormTilingData)
TILING_DATA_FIELD_DEF(uint64_t, rows);
TILING_DATA_FIELD_DEF(uint64_t, rowsPerCore);
TILING_DATA_FIELD_DEF(int32_t, rowLength);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(RowNorm, RowNormTilingData)
}  // namespace optiling
