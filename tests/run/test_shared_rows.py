"""Cores that each load a row that they share read it unevenly, and rightly so."""

import pytest

from tests.native.host.support import needs_compiler, write
from tilecalc.native.operator import Operator
from tilecalc.spec.launch import Launch

pytestmark = [needs_compiler, pytest.mark.slow]
# y[b, m] = x[b, m] * w[b]. The first cores take one row more than the others.
KERNEL = """
#include "kernel_operator.h"
using namespace AscendC;
struct Sizes { int64_t batches, rows, columns; };
extern "C" __global__ __aicore__ void scale_rows(GM_ADDR x, GM_ADDR w, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(Sizes);
    GET_TILING_DATA_WITH_STRUCT(Sizes, t, tiling);
    GlobalTensor<float> xGm, wGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    wGm.SetGlobalBuffer((__gm__ float*)w);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 8192);
    LocalTensor<float> a = buffer.Get<float>(), b = a[1024];
    const DataCopyExtParams whole(1, t.columns * sizeof(float), 0, 0, 0);
    const int64_t core = GetBlockIdx(), share = t.batches * t.rows / GetBlockNum();
    const int64_t longer = t.batches * t.rows % GetBlockNum(), first = core * share + (core < longer ? core : longer);
    for (int64_t row = first; row < first + share + (core < longer); ++row) {
        if (row == first || row % t.rows == 0) DataCopyPad(b, wGm[row / t.rows * t.columns], whole, {});
        DataCopyPad(a, xGm[row * t.columns], whole, {});
        PipeBarrier<PIPE_ALL>();
        Mul(a, a, b, t.columns);
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(yGm[row * t.columns], a, whole);
        PipeBarrier<PIPE_ALL>();
    }
}
"""
HOST = """
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"
struct Sizes { int64_t batches, rows, columns; };
static ge::graphStatus Tile(gert::TilingContext* context) {
    const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
    if (x.GetDimNum() != 3 || x.GetDim(2) > 1024) return ge::GRAPH_FAILED;
    *context->GetTilingData<Sizes>() = {x.GetDim(0), x.GetDim(1), x.GetDim(2)};
    context->SetBlockDim(platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv());
    return ge::GRAPH_SUCCESS;
}
namespace ops {
class ScaleRows : public OpDef {
public:
    explicit ScaleRows(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("w").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).Follow("x");
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(ScaleRows);
}
"""


def test_uneven_reads_that_follow_the_cores_are_no_fault(tmp_path):
    with Operator(write(tmp_path, {"op_host/scale_rows.cpp": HOST, "op_kernel/scale_rows.cpp": KERNEL})) as operator:
        report = operator.judge(Launch(inputs=["x=4x16x128", "w=4x128"], cores=48), 2**20, 30).report()
    assert (report.ok, report.block_dim) == (True, 48), report.findings
