// A copy in tiles. The attribute `mode` chooses a fault, or a branch of the kernel.
#include <algorithm>

#include "../op_kernel/modes.h"
#include "depths_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
static ge::graphStatus Tile(gert::TilingContext* context) {
#ifdef SPARE_KEY
    const int64_t mode = kSound;
#else
    const int64_t mode = *context->GetAttrs()->GetInt(0);
#endif
    int64_t length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    int64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    static const int64_t firstLength = length;
    static int64_t calls = 0;
    if (mode == kKeepsFirstLength) length = firstLength;
    if (mode == kFailsOnTwoCores && cores == 2 && length > 100000) length += 64;
    if (mode == kCoresOnlyWhenHuge && length < (1 << 27)) cores = 1;
    const int64_t share = std::max<int64_t>((length + cores * 16 - 1) / (cores * 16), 1) * 16;
    DepthsTiling tiling;
    tiling.set_length(length);
    tiling.set_share(share);
    tiling.set_mode(mode);
    tiling.set_unused(mode == kCountsCalls ? ++calls : 0);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(std::max<int64_t>((length + share - 1) / share, 1));
    context->SetTilingKey(context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT ? 1 : 2);
    return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ops {
class Depths : public OpDef {
public:
    explicit Depths(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).Follow("x");
        this->Attr("mode").AttrType(OPTIONAL).Int(kSound);
        this->AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
        optiling::OpCheckFuncHelper(FUNC_CHECK_SUPPORTED, name, this->AICore().GetCheckSupport());
    }
};
OP_ADD(Depths);
}  // namespace ops
