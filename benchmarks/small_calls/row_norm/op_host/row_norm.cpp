// Divides each row by the root of its mean square.
#include "register/op_def_registry.h"
#include "row_norm_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
// The kernel keeps six rows in the UB.
constexpr int64_t LONGEST_ROW = 4096;

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    if (shape.GetDimNum() != 2 || shape.GetShapeSize() == 0 || shape.GetDim(1) > LONGEST_ROW) {
        return ge::GRAPH_FAILED;
    }
    const uint64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    const uint64_t rows = shape.GetDim(0);
    const uint64_t rowsPerCore = (rows + cores - 1) / cores;

    RowNormTilingData tiling;
    tiling.set_rows(rows);
    tiling.set_rowsPerCore(rowsPerCore);
    tiling.set_rowLength(shape.GetDim(1));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim((rows + rowsPerCore - 1) / rowsPerCore);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ops {
class RowNorm : public OpDef {
public:
    explicit RowNorm(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        SetInferShape([](gert::InferShapeContext* context) {
            *context->GetOutputShape(0) = *context->GetInputShape(0);
            return ge::GRAPH_SUCCESS;
        });
        AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(RowNorm);
}  // namespace ops
