// z = x + y, with the fault that the attribute `form` names. One build serves them all.
#include <algorithm>
#include <string>
#include <vector>

#include "../op_kernel/twins_tiling.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {
#define TWINS_NAME(name) #name,
const std::vector<std::string> NAMES = {TWINS_FORMS(TWINS_NAME)};

int64_t CeilDiv(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }

ge::graphStatus Tiling(gert::TilingContext* context) {
    const auto named = std::find(NAMES.begin(), NAMES.end(), context->GetAttrs()->GetStr(0));
    const auto form = static_cast<Form>(named - NAMES.begin());
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const int64_t length = shape.GetShapeSize();
    if (named == NAMES.end() || form == Form::host_refuses) {
        OP_LOGE(context, "This form has no tiling.");
        return ge::GRAPH_FAILED;
    }
    const bool hasEight = form == Form::eight_cores || form == Form::eight_cores_no_core_offset;
    const int64_t cores = hasEight ? 8 : platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    int64_t share = std::max<int64_t>(1, CeilDiv(length, cores * 256)) * 256;
    int64_t tile = LONGEST_TILE;
    if (form == Form::rows || form == Form::padded_rows) {
        tile = std::max<int64_t>(1, shape.GetDimNum() == 0 ? 1 : shape.GetDim(shape.GetDimNum() - 1));
        share = std::max<int64_t>(1, CeilDiv(length / tile, cores)) * tile;
        if (tile > LONGEST_TILE) {
            OP_LOGE(context, "A row must fit in the UB.");
            return ge::GRAPH_FAILED;
        }
    }
    if (form == Form::host_divides) {
        share = std::max<int64_t>(share, length / (length / 256));  // host_divides
    }
    *context->GetTilingData<TwinsTiling>() = {length, share, static_cast<uint32_t>(tile), static_cast<int32_t>(form)};
    const int64_t needed = std::max<int64_t>(1, CeilDiv(length, share));
    context->SetBlockDim(form == Form::all_cores ? cores : form == Form::no_cores ? length / share : needed);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}
}  // namespace

namespace ops {
class Twins : public OpDef {
public:
    explicit Twins(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16};
        const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);
        Input("x").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        Input("y").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        Output("z").ParamType(REQUIRED).DataType(dtypes).Format(formats);
        Attr("form").AttrType(OPTIONAL).String("right");
        SetInferShape(InferShape);
        AICore().SetTiling(Tiling).AddConfig("ascend910b");
    }
};

OP_ADD(Twins);
}  // namespace ops
