// One core takes the whole tensor. The host plans for `planned` times the least temporary, and gives the kernel
// `given`.
#include "register/op_def_registry.h"
#include "whole_softmax_tiling.h"

namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& given = context->GetInputShape(0)->GetStorageShape();
    const ge::Shape shape({given.GetDim(0), given.GetDim(1)});
    const uint32_t least = AscendC::GetSoftMaxMinTmpSize(shape, 2, false);
    WholeSoftmaxTilingData tiling;
    AscendC::SoftMaxTilingFunc(shape, 2, least * *context->GetAttrs()->GetInt(0), tiling.softmax);
    tiling.set_roomBytes(least * *context->GetAttrs()->GetInt(1));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(1);
#ifdef QUESTIONS
    // A host that names TopkTiling gets the rarer functions too.
#include QUESTIONS
#endif
    return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ops {
class WholeSoftmax : public OpDef {
public:
    explicit WholeSoftmax(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        Attr("planned").AttrType(OPTIONAL).Int(3);
        Attr("given").AttrType(OPTIONAL).Int(3);
        SetInferShape([](gert::InferShapeContext* context) {
            *context->GetOutputShape(0) = *context->GetInputShape(0);
            return ge::GRAPH_SUCCESS;
        });
        AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(WholeSoftmax);
}  // namespace ops
