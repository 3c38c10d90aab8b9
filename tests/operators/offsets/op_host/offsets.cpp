// Operators on the rows of x. `kind` chooses one, and `fault` what is wrong with it. The tile has a fixed size.
#include <algorithm>
#include <string>
#include <vector>

#include "../op_kernel/offsets_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {
#define OFFSETS_NAME(name) #name,

template <typename Choice>
Choice Chosen(const char* name, const std::vector<std::string>& names) {
    return static_cast<Choice>(std::find(names.begin(), names.end(), name) - names.begin());
}

Kind KindOf(const gert::RuntimeAttrs* attrs) { return Chosen<Kind>(attrs->GetStr(0), {OFFSETS_KINDS(OFFSETS_NAME)}); }

ge::graphStatus Tiling(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const gert::Shape& wShape = context->GetInputShape(1)->GetStorageShape();
    if (shape.GetDimNum() != 2 || shape.GetShapeSize() == 0) return ge::GRAPH_FAILED;
    const int64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    auto* tiling = context->GetTilingData<OffsetsTiling>();
    tiling->kind = KindOf(context->GetAttrs());
    tiling->fault = Chosen<Fault>(context->GetAttrs()->GetStr(1), {OFFSETS_FAULTS(OFFSETS_NAME)});
    tiling->givesMean = *context->GetAttrs()->GetBool(2);
    tiling->rows = shape.GetDim(0);
    tiling->columns = shape.GetDim(1);
    if (tiling->fault == Fault::other_axis) std::swap(tiling->rows, tiling->columns);
    tiling->wColumns = wShape.GetDim(wShape.GetDimNum() - 1);
    tiling->rowsPerCore = (tiling->rows + cores - 1) / cores;
    context->SetBlockDim((tiling->rows + tiling->rowsPerCore - 1) / tiling->rowsPerCore);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext* context) {
    const gert::Shape& x = *context->GetInputShape(0);
    if (x.GetDimNum() != 2) return ge::GRAPH_FAILED;
    const Kind kind = KindOf(context->GetAttrs());
    gert::Shape& y = *context->GetOutputShape(0) = x;
    if (kind == Kind::row_sum || kind == Kind::first_small) y.SetDim(1, 1);
    if (kind == Kind::first_half || kind == Kind::pairs || kind == Kind::gate) y.SetDim(1, x.GetDim(1) / 2);
    if (kind == Kind::concat) y.SetDim(1, x.GetDim(1) + context->GetInputShape(1)->GetDim(1));
    if (kind == Kind::transpose) y = gert::Shape({x.GetDim(1), x.GetDim(0)});
    *context->GetOutputShape(1) = gert::Shape({kind == Kind::with_mean ? x.GetDim(0) : 0});
    return ge::GRAPH_SUCCESS;
}
}  // namespace

namespace ops {
class Offsets : public OpDef {
public:
    explicit Offsets(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("w").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("mean").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Attr("kind").AttrType(REQUIRED).String();
        Attr("fault").AttrType(OPTIONAL).String("none");
        Attr("gives_mean").AttrType(OPTIONAL).Bool(false);
        Attr("axis").AttrType(OPTIONAL).Int(-1);
        SetInferShape(InferShape);
        AICore().SetTiling(Tiling).AddConfig("ascend910b");
    }
};

OP_ADD(Offsets);
}  // namespace ops
