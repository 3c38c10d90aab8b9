// Row-wise operators that are not elementwise, chosen by the attribute `kind`.
#include <algorithm>
#include <string>
#include <vector>

#include "../op_kernel/patterns_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {
#define PATTERNS_NAME(name) #name,
const std::vector<std::string> NAMES = {PATTERNS_KINDS(PATTERNS_NAME)};

Kind KindOf(const gert::RuntimeAttrs* attrs) {
    return static_cast<Kind>(std::find(NAMES.begin(), NAMES.end(), attrs->GetStr(0)) - NAMES.begin());
}

ge::graphStatus Tiling(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const size_t rank = shape.GetDimNum();
    if (rank == 0 || shape.GetShapeSize() == 0 || shape.GetDim(rank - 1) > LONGEST_ROW) return ge::GRAPH_FAILED;
    const int64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    auto* tiling = context->GetTilingData<PatternsTiling>();
    tiling->columns = shape.GetDim(rank - 1);
    tiling->rows = shape.GetShapeSize() / tiling->columns;
    tiling->matrixRows = rank > 1 ? shape.GetDim(rank - 2) : 1;
    tiling->matrices = rank > 2 ? shape.GetDim(rank - 3) : 1;
    tiling->rowsPerCore = (tiling->rows + cores - 1) / cores;
    tiling->diagonal = *context->GetAttrs()->GetInt(1);
    tiling->kind = static_cast<int32_t>(KindOf(context->GetAttrs()));
    context->SetBlockDim((tiling->rows + tiling->rowsPerCore - 1) / tiling->rowsPerCore);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext* context) {
    gert::Shape& shape = *context->GetOutputShape(0) = *context->GetInputShape(0);
    const Kind kind = KindOf(context->GetAttrs());
    if (kind == Kind::row_sum) shape.SetDim(shape.GetDimNum() - 1, 1);
    if (kind == Kind::total || kind == Kind::total_of_first_share) shape = gert::Shape({1});
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
    return context->SetOutputDataType(0, KindOf(context->GetAttrs()) == Kind::bits ? ge::DT_INT32 : ge::DT_FLOAT);
}
}  // namespace

namespace ops {
class Patterns : public OpDef {
public:
    explicit Patterns(const char* name) : OpDef(name) {
        const std::vector<ge::Format> formats(2, ge::FORMAT_ND);
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT}).Format(formats);
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_INT32}).Format(formats).InitValue(0);
        Attr("kind").AttrType(REQUIRED).String();
        Attr("diagonal").AttrType(OPTIONAL).Int(0);
        SetInferShape(InferShape).SetInferDataType(InferDataType);
        AICore().SetTiling(Tiling).AddConfig("ascend910b");
    }
};

OP_ADD(Patterns);
}  // namespace ops
