"""An operator with windows rightly leaves some of its inputs unread."""

import pytest

from tests.native.host.support import needs_compiler, write
from tilecalc.native.operator import Operator
from tilecalc.spec.launch import Launch

pytestmark = [needs_compiler, pytest.mark.slow]
# y[i] is the sum of x[stride * i : stride * i + 3].
KERNEL = """
#include "kernel_operator.h"
struct Sizes { int64_t windows, stride; };
extern "C" __global__ __aicore__ void pool(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(Sizes);
    GET_TILING_DATA_WITH_STRUCT(Sizes, t, tiling);
    for (int64_t at = 0; at < t.windows; ++at) {
        const __gm__ float* window = (__gm__ float*)x + at * t.stride;
        ((__gm__ float*)y)[at] = window[0] + window[1] + window[2];
    }
}
"""
HOST = """
#include "register/op_def_registry.h"
struct Sizes { int64_t windows, stride; };
static ge::graphStatus Infer(gert::InferShapeContext* context) {
    const int64_t length = context->GetInputShape(0)->GetDim(0);
    *context->GetOutputShape(0) = {(length - 3) / *context->GetAttrs()->GetInt(0) + 1};
    return length < 3 ? ge::GRAPH_FAILED : ge::GRAPH_SUCCESS;
}
static ge::graphStatus Tile(gert::TilingContext* context) {
    const int64_t windows = context->GetOutputShape(0)->GetStorageShape().GetDim(0);
    *context->GetTilingData<Sizes>() = {windows, *context->GetAttrs()->GetInt(0)};
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}
namespace ops {
class Pool : public OpDef {
public:
    explicit Pool(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Attr("stride").Int(2);
        SetInferShape(Infer);
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Pool);
}
"""


def test_windows_that_overlap_may_drop_a_remainder(tmp_path):
    with Operator(write(tmp_path, {"op_host/pool.cpp": HOST, "op_kernel/pool.cpp": KERNEL})) as operator:
        reports = [operator.judge(Launch(inputs=[f"x={length}"]), 2**20, 30).report() for length in (100, 1000)]
    assert [(each.ok, each.input_uses[0].read) for each in reports] == [(True, 99), (True, 999)]
