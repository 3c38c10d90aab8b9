#include "../op_kernel/pick_tiling_data.h"
#include "register/op_def_registry.h"
#include "register/op_impl_registry.h"
namespace ops {
class Pick : public OpDef {
public:
    explicit Pick(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("indices").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Attr("flip").AttrType(OPTIONAL).Bool(false);
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Pick);
static ge::graphStatus Infer(gert::InferShapeContext* c) {
    *c->GetOutputShape(0) = *c->GetInputShape(0);
    c->GetOutputShape(0)->SetDim(0, c->GetInputShape(1)->GetShapeSize());
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_INFERSHAPE(Pick).InferShape(Infer);
static ge::graphStatus Tiling(gert::TilingContext* c) {
    auto& x = c->GetInputShape(0)->GetStorageShape();
    auto& i = c->GetInputShape(1)->GetStorageShape();
    if (x.GetDimNum() != 2 || i.GetDimNum() != 1 || x.GetDim(1) > 2048 || x.GetDim(1) < 1 || x.GetDim(0) > 100000 ||
        i.GetDim(0) > 512)
        return ge::GRAPH_FAILED;
    auto* t = c->GetTilingData<PickTilingData>();
    t->rows = x.GetDim(0);
    t->cols = x.GetDim(1);
    t->count = i.GetDim(0);
    t->flip = *c->GetAttrs()->GetAttrPointer<bool>(0);
    c->SetBlockDim(2);
    c->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(Pick).Tiling(Tiling);
}  // namespace ops
