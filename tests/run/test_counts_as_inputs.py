"""An input of counts: its made-up 0 is not blamed on the kernel, and a sweep keeps to its documented length."""

import platform

import pytest

from tests.native.host.support import needs_compiler, write
from tilecalc.native.operator import Operator
from tilecalc.native.source.definition import DtypeRow
from tilecalc.results.run_report import Ending
from tilecalc.rules.target import DEFAULT_TARGET
from tilecalc.spec.axes import Dim, TensorFamily
from tilecalc.spec.launch import Launch
from tilecalc.suites.shipped.docs import Docs
from tilecalc.suites.sweep.source.cases import Setting, SweptCase
from tilecalc.suites.sweep.source.forms import ANY_LENGTH, Form
from tilecalc.suites.sweep.source.limits import SizeLimits

KERNEL = """
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void share(GM_ADDR x, GM_ADDR count, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    *(__gm__ float*)y = *(__gm__ float*)x * (100 / *(__gm__ int32_t*)count);
}
"""
HOST = """
#include "register/op_def_registry.h"
static ge::graphStatus Tile(gert::TilingContext* context) { return context->SetBlockDim(1); }
namespace ops {
class Share : public OpDef {
public:
    explicit Share(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("count").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).Follow("x");
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Share);
}
"""


@needs_compiler
@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="no trap")
def test_a_divisor_that_we_made_up_is_no_error(tmp_path):
    with Operator(write(tmp_path, {"op_host/share.cpp": HOST, "op_kernel/share.cpp": KERNEL})) as operator:
        made_up, given = (
            operator.judge(Launch(shape=1, data=data), 2**20, 30).report() for data in ({}, {"count": [0]})
        )
    assert (made_up.ending, made_up.failed, "--data count=" in made_up.reason) == (Ending.NEEDS_FLAGS, False, True)
    assert [each.code for each in given.findings if each.severity == "error"] == ["kernel-failed"]


GROUPS_KERNEL = """
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void share(GM_ADDR x, GM_ADDR count, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    if (*(__gm__ int32_t*)count != 20) return;
    for (int at = 0; at < 15; ++at) ((__gm__ float*)y)[at] = ((__gm__ float*)x)[at];
}
"""


@needs_compiler
@pytest.mark.slow
def test_neither_made_up_group_ends_nor_a_guessed_length_give_an_error(tmp_path):
    host = HOST.replace("AICore()", 'Attr("kept").AttrType(OPTIONAL).Int(15); AICore()')
    host = host.replace('Follow("x")', "DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND})")
    with Operator(write(tmp_path, {"op_host/share.cpp": host, "op_kernel/share.cpp": GROUPS_KERNEL})) as operator:
        made_up, guessed, short = (
            operator.judge(Launch(inputs=["x=20", "count=1"], **keys), 2**20, 30).report()
            for keys in ({"results": ["y=15"]}, {"data": {"count": 20}}, {"data": {"count": 20}, "attrs": {"kept": 20}})
        )
    assert (made_up.failed, "--data count=" in made_up.reason) == (False, True)
    assert (guessed.failed, "--result y=" in guessed.reason) == (False, True)
    assert [each.code for each in short.findings if each.severity == "error"] == ["uncovered"]


def test_a_limit_on_one_input_narrows_only_its_axes(tmp_path):
    folder = write(tmp_path, {"README.md": "| row_counts | Its length is at most 300. |\n"})
    limits = SizeLimits(Docs(folder, DEFAULT_TARGET), [])
    inputs = (TensorFamily("x", (Dim("N"),)), TensorFamily("row_counts", (Dim("K"),)))
    setting = Setting(0, DtypeRow(("float32", "int32"), ("float32",), (), ()))
    case = limits.within(SweptCase(setting, Form(("N", "K"), (ANY_LENGTH,) * 2, 2**31, inputs=inputs), (5000, 5000)))
    assert (case.lengths, case.form.ranges) == ((5000, 300), (ANY_LENGTH, range(1, 301)))
    assert "README.md:1" in limits.assumptions[0]
