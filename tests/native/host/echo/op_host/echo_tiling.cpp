// Writes all that it is told into the tiling data, or fails in the way that the attribute `fault` names.
#include "../op_kernel/echo_tiling.h"

#include "log/log.h"
#include "op_common/op_host/util/math_util.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/const_util.h"

uint64_t TileForAnotherChip();

namespace {

struct CompileInfo {
    uint64_t ubBytes;
};

ge::graphStatus Parse(gert::TilingParseContext* context) {
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, context->GetCompiledInfo<CompileInfo>()->ubBytes);
    return ge::GRAPH_SUCCESS;
}

int Recurse(int depth) { return Recurse(depth + 1) + 1; }  // stack

ge::graphStatus Fail(gert::TilingContext* context, const std::string& fault) {
    volatile int zero = 0;
    OP_CHECK_IF(fault == "refuse", OP_LOGE(context, "rank %d is too high", 9), return ge::GRAPH_FAILED);  // refuse
    const bool isPlain = context->GetInputDesc(0)->GetOriginFormat() == ge::FORMAT_ND;
    OP_CHECK_IF(fault == "format" && isPlain, OP_LOGE(context, "the format must be NCHW"), return ge::GRAPH_FAILED);
    if (fault == "silent") return ge::GRAPH_FAILED;
    if (fault == "printed") return std::puts("no such mode") >= 0 ? ge::GRAPH_FAILED : ge::GRAPH_SUCCESS;
    // The first of `parts` has two axes, and comes after the optional bias.
    if (fault == "kept") return context->GetInputShape(2)->GetStorageShape().GetDimNum() != 2;
    if (fault == "moved") return context->GetInputShape(1)->GetStorageShape().GetDimNum() != 2;
    if (fault == "null") return context->GetOptionalInputShape(1)->GetStorageShape().GetDimNum();  // null
    if (fault == "divide") return 100 / zero;                                                      // divide
    if (fault == "throw") return std::vector<int>().at(3);                                         // throw
    if (fault == "assert") assert(zero > 0);                                                       // assert
    if (fault == "exit") std::exit(0);                                                             // exit
    int sizes[2][4] = {};
    if (fault == "write past") sizes[0][zero + 4] = 1;    // write past
    if (fault == "read past") zero = sizes[0][zero + 4];  // read past
    if (fault == "stack") return Recurse(0);
    if (fault == "other chip") return TileForAnotherChip();
    while (fault == "loop" && zero == 0) continue;  // loop
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus Tile(gert::TilingContext* context) {
    const gert::RuntimeAttrs* attributes = context->GetAttrs();
    if (Fail(context, attributes->GetStr(0)) != ge::GRAPH_SUCCESS) return ge::GRAPH_FAILED;
    auto* tiling = context->GetTilingData<echo::Tiling>();
    tiling->chip = {platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv(),
                    context->GetCompileInfo<CompileInfo>()->ubBytes};
    tiling->hasBias = context->GetOptionalInputDesc(1) != nullptr;
    tiling->tensors = context->GetComputeNodeInputNum();
    for (size_t part = 0; part < context->GetIrInputInstanceInfo(2)->GetInstanceNum(); ++part) {
        tiling->partSizes[part] = context->GetDynamicInputShape(2, part)->GetStorageShape().GetShapeSize();
    }
    tiling->scale = *attributes->GetFloat(2) * attributes->GetListFloat(5)->GetData()[0];
    tiling->lastAxis = attributes->GetListInt(4)->GetData()[attributes->GetListInt(4)->GetSize() - 1];
    tiling->secondSwitch =
        static_cast<const bool*>(attributes->GetAttrPointer<gert::ContinuousVector>(6)->GetData())[1];
    tiling->grid[1][0] = static_cast<const int64_t*>(attributes->GetListListInt(7)->Get(1)->GetData())[1];
    tiling->grid[0][1] = Ops::Base::CeilAlign<int64_t>(context->GetOutputShape(0)->GetStorageShape().GetDim(0), 5);
    context->GetWorkspaceSizes(1)[0] = 640;
    context->SetBlockDim(1);
    const auto* x = context->GetInputDesc(0);
    const int64_t mode = *attributes->GetInt(1);
    ASCENDC_TPL_SEL_PARAM(context, x->GetDataType(), mode, *attributes->GetBool(3), x->GetStorageFormat());
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape(gert::InferShapeContext* context) {
    const bool known =
        Ops::Base::GetConstIntToShape(context, context->GetComputeNodeInputNum() - 1, *context->GetOutputShape(0));
    return known ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

ge::graphStatus InferDtype(gert::InferDataTypeContext* context) {
    return context->SetOutputDataType(0, context->GetDynamicInputDataType(2, 0));
}

}  // namespace

IMPL_OP_OPTILING(Echo).Tiling(Tile).TilingParse<CompileInfo>(Parse);
IMPL_OP_INFERSHAPE(Echo).InferShape(InferShape).InferDataType(InferDtype).InputsDataDependency({3});
