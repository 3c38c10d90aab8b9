// y = x. The attribute `fault` names a path of the host on which the kernel is told a length that is too short.
#include <string>

#include "register/op_def_registry.h"

namespace {
ge::graphStatus Tiling(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const std::string fault = context->GetAttrs()->GetStr(0);
    const bool is_nhwc = context->GetInputDesc(0)->GetStorageFormat() == ge::FORMAT_NHWC;
    const int64_t length = shape.GetShapeSize();
    // Only images of three channels.
    const bool is_turned = shape.GetDimNum() == 4 && shape.GetDim(1) != 3;
    if (fault != "turned" && shape.GetDimNum() == 4 && shape.GetDim(is_nhwc ? 3 : 1) != 3) return ge::GRAPH_FAILED;
    const bool is_long = length > 3000000 && fault.find("long") == 0;
    if (length > (is_long ? 4000000 : 3000000)) return ge::GRAPH_FAILED;
    *context->GetTilingData<int64_t>() =
        length - ((is_nhwc && fault == "nhwc") || is_long || (is_turned && fault == "turned"));
    context->SetTilingKey(is_long ? (fault == "long" ? 2 : 3) : 1);
    context->SetBlockDim(1);
    context->GetWorkspaceSizes(1)[0] = is_nhwc && fault == "turned" ? 32 : 0;
    return ge::GRAPH_SUCCESS;
}
}  // namespace

namespace ops {
class Paths : public OpDef {
public:
    explicit Paths(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_NHWC});
        Output("y").ParamType(REQUIRED).Follow("x");
        Attr("fault").AttrType(OPTIONAL).String("none");
        AICore().SetTiling(Tiling).AddConfig("ascend910b").AddConfig("ascend910_93");
    }
};

OP_ADD(Paths);
}  // namespace ops
