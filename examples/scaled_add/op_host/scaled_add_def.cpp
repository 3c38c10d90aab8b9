// y = x1 + alpha * x2, for tensors of one shape.
#include "register/op_def_registry.h"

namespace ops {
class ScaledAdd : public OpDef {
public:
    explicit ScaledAdd(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_BF16};
        const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);
        Input("x1").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        Input("x2").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        Attr("alpha").AttrType(OPTIONAL).Float(1.0F);
        AICore().AddConfig("ascend910b");
    }
};

OP_ADD(ScaledAdd);
}  // namespace ops
