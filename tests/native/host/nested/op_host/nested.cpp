// An msopgen project with nested tiling classes, and another class for key 2.
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(uint8_t, small);
TILING_DATA_FIELD_DEF_ARR(uint16_t, 2, pair);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(InnerOp, Inner)

BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(int8_t, first);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF(uint16_t, last);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Nested, Outer)

BEGIN_TILING_DATA_DEF(Other)
TILING_DATA_FIELD_DEF(float, unused);
TILING_DATA_FIELD_DEF(int64_t, last);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Nested_2, Other)

struct PlainTiling {
    uint32_t copied;
};

static ge::graphStatus Tile(gert::TilingContext* context) {
    const int64_t key = *context->GetAttrs()->GetInt(0);
    gert::TilingData* raw = context->GetRawTilingData();
    context->SetTilingKey(key);
    context->SetBlockDim(1);
    if (key == 2) {
        Other other;
        other.SetDataPtr(raw->GetData());
        other.set_last(-9);
        raw->SetDataSize(other.GetDataSize());
        return ge::GRAPH_SUCCESS;
    }
    if (key == 4) {
        const PlainTiling plain{77};
        raw->SetDataSize(sizeof(plain));
        return memcpy_s(raw->GetData(), raw->GetCapacity(), &plain, sizeof(plain));
    }
    Outer outer;
    uint16_t pair[] = {300, 400};
    outer.set_first(-1);
    outer.inner.set_small(2);
    outer.inner.set_pair(pair);
    outer.inner.get_pair()[1] += 1;
    outer.set_last(5);
    Outer copy = outer;
    copy.SaveToBuffer(raw->GetData(), raw->GetCapacity());
    raw->SetDataSize(copy.GetDataSize());
    return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ops {
class Nested : public OpDef {
public:
    explicit Nested(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_INT64, ge::DT_UINT64}).FormatList({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).Follow("x").InitValue({{ScalarType::INT64, -1}, {ScalarType::UINT64, 2}});
        Output("extra").ParamType(OPTIONAL).Follow("x", FollowType::DTYPE);
        Attr("key").Int();
        AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Nested);
}  // namespace ops
