// Softmax over the last axis.
#include <algorithm>

#include "register/op_def_registry.h"
#include "row_softmax_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
constexpr uint64_t KEY_SHORT_ROWS = 1;
constexpr uint64_t KEY_LONG_ROWS = 2;
// A multiple of this is whole 32 B blocks in both dtypes.
constexpr uint64_t ALIGN = 16;
// Two queues of two buffers and two float buffers, counted for the wider dtype.
constexpr uint64_t UB_BYTES_PER_ELEMENT = 6 * sizeof(float);
constexpr uint64_t RESULT_BYTES = 32;

static uint64_t CeilDiv(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    if (ubBytes < RESULT_BYTES + ALIGN * UB_BYTES_PER_ELEMENT) {
        return ge::GRAPH_FAILED;
    }
    const uint64_t longestTile = (ubBytes - RESULT_BYTES) / UB_BYTES_PER_ELEMENT / ALIGN * ALIGN;

    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const uint64_t rowLength = shape.GetDimNum() == 0 ? 1 : std::max<int64_t>(1, shape.GetDim(shape.GetDimNum() - 1));
    const uint64_t rows = shape.GetShapeSize() / rowLength;
    const uint64_t rowsPerCore = std::max<uint64_t>(1, CeilDiv(rows, platform.GetCoreNumAiv()));

    RowSoftmaxTilingData tiling;
    tiling.set_rows(rows);
    tiling.set_rowLength(rowLength);
    tiling.set_rowsPerCore(rowsPerCore);
    tiling.set_tile(std::min(longestTile, CeilDiv(rowLength, ALIGN) * ALIGN));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(std::max<uint64_t>(1, CeilDiv(rows, rowsPerCore)));
    context->SetTilingKey(rowLength <= longestTile ? KEY_SHORT_ROWS : KEY_LONG_ROWS);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ge {
static graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return GRAPH_SUCCESS;
}
}  // namespace ge

namespace ops {
class RowSoftmax : public OpDef {
public:
    explicit RowSoftmax(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        SetInferShape(ge::InferShape);
        AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(RowSoftmax);
}  // namespace ops
