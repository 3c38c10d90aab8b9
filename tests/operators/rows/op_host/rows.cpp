// Fills y, which is float32 or float16. The attribute `role` says what `number` has to do with that.
#include "../op_kernel/rows_tiling.h"
#include "register/op_def_registry.h"

namespace {
ge::graphStatus Tiling(gert::TilingContext* context) {
    const int64_t length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    *context->GetTilingData<RowsTiling>() = {length, *attrs->GetInt(0), attrs->GetStr(1)[0] - '0'};
    context->SetBlockDim(1);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    const bool isHalf = attrs->GetStr(1)[0] - '0' == HOSTS_DTYPE && *attrs->GetInt(0) == ge::DT_FLOAT16;
    return context->SetOutputDataType(0, isHalf ? ge::DT_FLOAT16 : ge::DT_FLOAT);
}
}  // namespace

namespace ops {
class Rows : public OpDef {
public:
    explicit Rows(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Follow("x", FollowType::SHAPE);
        Attr("number").AttrType(OPTIONAL).Int(0);
        Attr("role").AttrType(REQUIRED).String();
        SetInferDataType(InferDataType);
        AICore().SetTiling(Tiling).AddConfig("ascend910b");
    }
};

OP_ADD(Rows);
}  // namespace ops
