// A host that reads its shapes in the way that the attribute `kind` names.
#include <algorithm>
#include <string>

#include "../op_kernel/shapes_tiling.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {
ge::graphStatus Tiling(gert::TilingContext* context) {
    const std::string kind = context->GetAttrs()->GetStr(0);
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const size_t rank = shape.GetDimNum();
    const int64_t columns = rank == 0 ? 1 : shape.GetDim(rank - 1);
    int64_t length = shape.GetShapeSize();
    const int64_t rows = rank == 0 ? 1 : shape.GetDim(0);
    const int64_t perRow = kind == "points" ? 2 : kind == "labels" ? 1 : 0;
    if ((kind == "blocks" && (rank != 2 || columns % 8 != 0 || columns > 5000)) ||
        (kind == "triples" && columns != 3) || (kind == "rows_squared" && rank != 2) ||
        (kind == "bias" && columns > TILE) || (kind == "doubled" && (rank != 2 || rows < 100 || columns < 100)) ||
        (perRow > 0 && rows > TILE / 2) ||
        (kind == "whole_rows" && context->GetInputShape(1)->GetStorageShape().GetDimNum() != 1)) {
        OP_LOGE(context, "The last axis does not suit.");
        return ge::GRAPH_FAILED;
    }
    if (kind == "matrix") length = shape.GetDim(0) * shape.GetDim(1);
    if (kind == "square") length = rank == 2 ? columns * columns : 0;
    if (kind == "rows_squared") length = shape.GetDim(0) * shape.GetDim(0);
    if (kind == "doubled") length *= 2;
    if (kind == "thirds") length -= length % 3;
    const int64_t number = *context->GetAttrs()->GetInt(1);
    const bool isInMode = number == 1;
    if (kind == "faulty_mode" && isInMode) length /= 2;
    if (kind == "long_mode" && isInMode && length > 1024) length -= 1;
    if (kind == "first_rows") length = number * columns - (number > 500);
    if (kind == "first_few") length = number;
    if (kind == "underflows" && length == 1) length = -1;
    if (kind == "lone_column" && rank == 2 && columns == 1) length += 64;
    if (kind == "few_rows" && rank == 2 && shape.GetDim(0) > 20) length -= 1;
    const bool hasCores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv() > 1;
    if (kind == "few_rows_on_cores" && rank == 2 && rows > 20 && hasCores) length -= 1;
    if (kind == "drops_status" && columns > 200) {
        OP_LOGE(context, "The rows are too long.");
        length += 4096;
    }
    if (kind == "third_input") length += context->GetInputShape(2)->GetStorageShape().GetDim(0);
    const int64_t axis = kind == "along" || kind == "ignores_axis" ? *context->GetAttrs()->GetInt(2) : 0;
    if (rank == 3 && axis == 1) length /= 2;
    if (kind == "wraps") length = static_cast<uint32_t>(length);
    if (kind == "divides") length += std::min<int64_t>(7 / length, 0);
    const bool spoilsValue = kind == "large_key" && length > 3000040;
    context->SetTilingKey(spoilsValue || (kind == "threshold" && length > 77777));
    if (kind == "no_kernel" || (kind == "no_wide_kernel" && columns == 64)) context->SetTilingKey(3);
    if (kind == "threshold" && length == 77778) length -= 1;
    if (kind == "blocks" && columns == 5000) length -= 1;
    const int64_t unit = kind == "whole_rows" ? std::max<int64_t>(columns, 1) : kind == "along" && axis == 2 ? 56 : 64;
    const int64_t share = std::max<int64_t>(1, (length + 8 * unit - 1) / (8 * unit)) * unit;
    int64_t extra = kind == "bias" ? columns : kind == "scalar" ? 1 : perRow * rows;
    if (kind == "overrun_mode") extra = isInMode ? TILE + 8 : 0;
    const int64_t mode = kind == "passes_mode" ? number : 0;
    *context->GetTilingData<ShapesTiling>() = {length, share, extra, mode, spoilsValue};
    context->SetBlockDim(std::max<int64_t>(1, (length + share - 1) / share));
    if (kind == "no_result" && length == 1) context->SetBlockDim(0);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext* context) {
    gert::Shape& shape = *context->GetOutputShape(0) = *context->GetInputShape(0);
    if (std::string(context->GetAttrs()->GetStr(0)) == "no_result" && shape.GetShapeSize() == 1) shape.SetDim(0, 0);
    if (std::string(context->GetAttrs()->GetStr(0)) == "first_rows") shape.SetDim(0, *context->GetAttrs()->GetInt(1));
    if (std::string(context->GetAttrs()->GetStr(0)) == "first_few") shape = {*context->GetAttrs()->GetInt(1)};
    const bool isSquared = std::string(context->GetAttrs()->GetStr(0)) == "rows_squared";
    if (isSquared && shape.GetDimNum() == 2) shape.SetDim(1, shape.GetDim(0));
    return ge::GRAPH_SUCCESS;
}
}  // namespace

namespace ops {
class Shapes : public OpDef {
public:
    explicit Shapes(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Input("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_INT32}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Output("z").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Attr("kind").AttrType(OPTIONAL).String("any");
        Attr("number").AttrType(OPTIONAL).Int(0);
        Attr("axis").AttrType(OPTIONAL).Int(0);
        SetInferShape(InferShape);
        AICore().SetTiling(Tiling).AddConfig("ascend910b");
    }
};

OP_ADD(Shapes);
}  // namespace ops
