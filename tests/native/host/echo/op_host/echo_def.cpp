// Declares one of everything.
#include "register/op_def_registry.h"

namespace ops {
class Echo : public OpDef {
public:
    explicit Echo(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_INT8}).Format({ge::FORMAT_ND});
        Input("bias").ParamType(OPTIONAL).Follow("x");
        Input("parts").ParamType(DYNAMIC).DataTypeList({ge::DT_INT32, ge::DT_BOOL}).FormatList({ge::FORMAT_ND});
        Input("sizes").ParamType(REQUIRED).DataTypeList({ge::DT_INT64}).FormatList({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataTypeList({ge::DT_INT64}).InitValue({ScalarType::INT64, -7});
        Attr("fault").AttrType(OPTIONAL).String("none");
        Attr("mode").AttrType(OPTIONAL).Int(5);
        Attr("scale").AttrType(OPTIONAL).Float(1e-5F);
        Attr("flag").AttrType(REQUIRED).Bool();
        Attr("axes").AttrType(OPTIONAL).ListInt({2, -1});
        Attr("weights").AttrType(OPTIONAL).ListFloat({0.1F});
        Attr("switches").AttrType(OPTIONAL).ListBool({false, true});
        Attr("pads").AttrType(OPTIONAL).ListListInt({{1}, {2, 3}});

        OpAICoreConfig config;
        config.Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_NCHW});
        AICore().AddConfig("ascend310p");
        AICore().AddConfig("ascend910b", config);
    }
};
OP_ADD(Echo);
}  // namespace ops
