// y = x, and count[0] is the number of elements.
#include "register/op_def_registry.h"

namespace {
ge::graphStatus Tiling(gert::TilingContext* context) {
    const int64_t length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (length > 64) return ge::GRAPH_FAILED;
    *context->GetTilingData<int64_t>() = length;
    context->SetBlockDim(1);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    *context->GetOutputShape(1) = gert::Shape({1});
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType([[maybe_unused]] gert::InferDataTypeContext* context) {
#ifdef INFERRED
    context->SetOutputDataType(1, static_cast<ge::DataType>(INFERRED));
#endif
    return ge::GRAPH_SUCCESS;
}
}  // namespace

namespace ops {
class TwoOutputs : public OpDef {
public:
    explicit TwoOutputs(const char* name) : OpDef(name) {
        const std::vector<ge::Format> formats = {ge::FORMAT_ND, ge::FORMAT_ND};
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT}).Format(formats);
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT}).Format(formats);
        Output("count").ParamType(REQUIRED).DataType({ge::DT_INT32, ge::DT_INT64}).Format(formats);
        Attr("count_type").AttrType(OPTIONAL).Int(ge::DT_INT32);
        SetInferShape(InferShape).SetInferDataType(InferDataType);
        AICore().SetTiling(Tiling).AddConfig("ascend910b");
    }
};

OP_ADD(TwoOutputs);
}  // namespace ops
