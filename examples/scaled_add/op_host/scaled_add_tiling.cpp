#include <algorithm>

#include "../op_kernel/scaled_add_tiling_data.h"
#include "../op_kernel/scaled_add_tiling_key.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
// Copies are fastest when they start on 512 B.
constexpr int64_t ALIGN_BYTES = 512;

static int64_t CeilDiv(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }

static ge::graphStatus Tiling(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    if (context->GetInputShape(1)->GetStorageShape() != shape) {
        OP_LOGE(context, "x1 and x2 must have the same shape.");
        return ge::GRAPH_FAILED;
    }
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const int64_t cores = platform.GetCoreNumAiv();

    // Three queues of two buffers each. The 16-bit types also need two float buffers.
    const bool isFloat = context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT;
    const int64_t elementBytes = isFloat ? 4 : 2;
    const int64_t ubBytesPerElement = 6 * elementBytes + (isFloat ? 0 : 2 * 4);
    const int64_t align = ALIGN_BYTES / elementBytes;
    const int64_t longestTile = static_cast<int64_t>(ubBytes) / ubBytesPerElement / align * align;
    if (longestTile == 0) {
        OP_LOGE(context, "The UB is too small.");
        return ge::GRAPH_FAILED;
    }

    auto* tiling = context->GetTilingData<ScaledAddTilingData>();
    tiling->length = shape.GetShapeSize();
    tiling->share = std::max<int64_t>(1, CeilDiv(tiling->length, cores * align)) * align;
    tiling->tile = static_cast<uint32_t>(std::min(longestTile, tiling->share));
    tiling->alpha = *context->GetAttrs()->GetAttrPointer<float>(0);

    // The share was rounded up, so fewer cores may be enough.
    context->SetBlockDim(std::max<int64_t>(1, CeilDiv(tiling->length, tiling->share)));
    context->SetTilingKey(GET_TPL_TILING_KEY(isFloat ? SCALED_ADD_DIRECT : SCALED_ADD_THROUGH_FLOAT));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(ScaledAdd).Tiling(Tiling);
}  // namespace optiling
