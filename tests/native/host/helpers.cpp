// A tiling function that checks the helpers by hand arithmetic, and refuses with the first check that fails.
#include "graph/operator_reg.h"
#include "log/log.h"
#include "op_host/tiling_base_util.h"
#include "util/fp16.h"
#include "util/math_util.h"
#include "util/platform_util.h"
#include "util/shape_util.h"

REG_OP(Twice).INPUT(x, TensorType({DT_FLOAT})).OUTPUT(y, TensorType({DT_FLOAT})).OP_END_FACTORY_REG(Twice);

// A host may have such a name of its own.
constexpr int64_t INT_MAX = 7;

#define CHECK(...) OP_CHECK_IF(!(__VA_ARGS__), OP_LOGE(context, "%s", #__VA_ARGS__), return ge::GRAPH_FAILED)

static ge::graphStatus Check(gert::TilingContext* context) {
    using namespace Ops::Base;
    CHECK(CeilDiv(7, 2) == 4 && CeilDiv(-7, 2) == -3 && CeilDiv(7, 0) == 7 && CeilDiv(0U, 3U) == 0);
    CHECK(CeilAlign(33, 32) == 64 && CeilAlign(33, 0) == 0 && CeilAlign(INT32_MAX, 32) == INT32_MAX);
    CHECK(FloorAlign(63, 32) == 32 && FloorAlign(63, 0) == 0 && FloorDiv(7, 2) == 3 && FloorDiv(7, 0) == 7);
    CHECK(LastPow2(0) == 1 && LastPow2(64) == 64 && LastPow2(127) == 64);
    SplitResult split;
    CHECK(SplitIntoEqualByParts(10, 6, split) && split.splitCount == 5 && split.splitTailFactor == 2);
    CHECK(SplitIntoEqualByFactor(10, 4, split) && split.splitCount == 3 && split.splitTailFactor == 2);
    CHECK(fp16_t(1.5F).val == 0x3E00 && bfloat16(1.5F).value == 0x3FC0);
    CHECK(context->GetComputeNodeInfo()->MutableOutputTdInfo(0) == context->GetOutputDesc(0));
    int64_t axes[] = {4, 5};
    const gert::Tensor own({{2}, {2}}, {}, gert::kOnHost, ge::DT_INT64, axes);
    CHECK(own.GetData<int64_t>()[1] == 5 && own.GetSize() == sizeof(axes));
    CHECK(static_cast<float>(bfloat16(0x3FC0, bfloat16::from_bits())) == 1.5F);

    const gert::Shape column = {4, 1}, row = {3}, scalar;
    gert::Shape shape;
    CHECK(BroadcastShape(&column, &row, &shape) && shape == gert::Shape({4, 3}));
    const gert::Shape matrix = shape;
    const int32_t last = -1;
    CHECK(ReduceDimsWithKeepDims(&matrix, &last, 1, &shape) == ge::GRAPH_SUCCESS && shape == column);
    CHECK(ReduceDimsWithoutKeepDims(&matrix, &last, 1, &shape) == ge::GRAPH_SUCCESS && ToString(shape) == "[4]");
    CHECK(EnsureNotScalar(scalar).GetDim(0) == 1 && scalar.GetShapeSize() == 1);
    CHECK(ge::GetSizeByDataType(ge::DT_COMPLEX64) == 8 && ge::GetSizeInBytes(3, ge::DT_INT4) == 2);
    CHECK(ToString(ge::FORMAT_FRACTAL_NZ) == "FRACTAL_NZ" && ge::FORMAT_FRACTAL_NZ == 29);

    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t bytes = 0;
    platform.ReserveLocalMemory(platform_ascendc::ReservedSize::RESERVED_SIZE_16K);
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
    CHECK(bytes == 196352 - 16384 && GetUbSize(context) == 196352 && GetUbBlockSize(context) == 32);
    context->GetPlatformInfo()->GetLocalMemSize(fe::LocalMemType::UB, bytes);
    CHECK(bytes == 196608 && platform.GetCoreNum() == 40 && platform.GetCoreNumAic() == 20);
    CHECK(platform.GetLibApiWorkSpaceSize() == 16 << 20 && platform.CalcTschBlockDim(7, 20, 40) == 4);

    char text[4] = "abc";
    CHECK(memcpy_s(text, 4, "12345", 5) != EOK && text[0] == 0);
    CHECK(strcpy_s(text, 4, "x") == EOK && strcat_s(text, 4, "yz") == EOK && std::string(text) == "xyz");
    CHECK(memset_s(text, 2, '-', 3) != EOK && std::string(text) == "--z");
    CHECK(snprintf_s(text, 4, 3, "%d", 123) == 3 && sprintf_s(text, 4, "%d", 1234) == -1);
    OP_LOGE_FOR_INVALID_DTYPE(context->GetNodeName(), "x", ToString(ge::DT_BF16), "none: all checks passed");
    return ge::GRAPH_FAILED;
}

IMPL_OP_OPTILING(Twice).Tiling(Check);
