#pragma once

#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(WholeSoftmaxTilingData)
TILING_DATA_FIELD_DEF(uint32_t, roomBytes);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, softmax);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(WholeSoftmax, WholeSoftmaxTilingData)
}  // namespace optiling
