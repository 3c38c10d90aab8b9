// y[i] = scale * (the sum of parts[k][indices[i] * stride + shift]) + bias[0], and counter[0] += 1.
// It has no shape inference.
#include "../op_kernel/ports_tiling.h"
#include "register/op_def_registry.h"

namespace {
ge::graphStatus Tiling(gert::TilingContext* context) {
    auto* tiling = context->GetTilingData<PortsTiling>();
    tiling->picks = context->GetRequiredInputShape(1)->GetStorageShape().GetShapeSize();
    tiling->parts = 0;
    while (context->GetDynamicInputShape(0, tiling->parts) != nullptr) ++tiling->parts;
    tiling->stride = context->GetRequiredInputTensor(2)->GetData<int32_t>()[0];
    tiling->hasBias = context->GetOptionalInputShape(4) != nullptr;
    tiling->scale = *context->GetAttrs()->GetFloat(0) * (*context->GetAttrs()->GetBool(2) ? -1 : 1);
    tiling->shift = 0;
    if (tiling->stride < 0) tiling->stride = -tiling->stride / *context->GetAttrs()->GetInt(3);
    const auto* shifts = context->GetAttrs()->GetListInt(1);
    for (size_t at = 0; at < shifts->GetSize(); ++at) tiling->shift += shifts->GetData()[at];
    if (context->GetOutputShape(0)->GetStorageShape().GetShapeSize() > 1000) return ge::GRAPH_FAILED;
    context->SetBlockDim(1);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
}  // namespace

namespace ops {
class Ports : public OpDef {
public:
    explicit Ports(const char* name) : OpDef(name) {
        Input("parts").ParamType(DYNAMIC).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("indices").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Input("stride").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND}).ValueDepend(REQUIRED);
        Input("counter").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("counter").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Attr("scale").AttrType(OPTIONAL).Float(1.0F);
        Attr("shifts").AttrType(OPTIONAL).ListInt({0});
        Attr("negate").AttrType(OPTIONAL).Bool(false);
        Attr("skip").AttrType(OPTIONAL).Int();
        AICore().SetTiling(Tiling).AddConfig("ascend910b");
    }
};

OP_ADD(Ports);
}  // namespace ops
