// y = x1 + x2, for tensors of one shape, on the Ascend 950.
#include <algorithm>

#include "../op_kernel/register_add_tiling_data.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
constexpr int64_t BLOCK_BYTES = 32;
// A core should have at least this much to do.
constexpr int64_t SHARE_BYTES = 512;
// Three queues of two buffers each.
constexpr int64_t BUFFERS = 6;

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
    const int64_t elementBytes = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
    const int64_t longestTile = static_cast<int64_t>(ubBytes) / BUFFERS / BLOCK_BYTES * BLOCK_BYTES / elementBytes;
    if (longestTile == 0) {
        OP_LOGE(context, "The UB is too small.");
        return ge::GRAPH_FAILED;
    }

    auto* tiling = context->GetTilingData<RegisterAddTilingData>();
    const int64_t unit = SHARE_BYTES / elementBytes;
    tiling->length = shape.GetShapeSize();
    tiling->share = std::max<int64_t>(1, CeilDiv(tiling->length, platform.GetCoreNumAiv() * unit)) * unit;
    tiling->tile = static_cast<uint32_t>(std::min(longestTile, tiling->share));
    context->SetBlockDim(std::max<int64_t>(1, CeilDiv(tiling->length, tiling->share)));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(RegisterAdd).Tiling(Tiling);
}  // namespace optiling

namespace ops {
static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(RegisterAdd).InferShape(InferShape);

class RegisterAdd : public OpDef {
public:
    explicit RegisterAdd(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16};
        const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);
        Input("x1").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        Input("x2").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        AICore().AddConfig("ascend950");
    }
};

OP_ADD(RegisterAdd);
}  // namespace ops
