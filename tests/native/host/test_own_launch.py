"""Attributes that only an operator's op_api names, and a host that drops the status of its own checks."""

import pytest

from tests.native.host.support import CHIP, needs_compiler, write
from tilecalc.native.failures import HostRefusal
from tilecalc.native.host.host import Host
from tilecalc.native.source.definition import Attribute, HostTensor
from tilecalc.native.source.folder import find_operator
from tilecalc.native.source.op_api import undeclared_attributes

LAUNCH = """
void Other(float parts) { ADD_TO_LAUNCHER_LIST_AICORE(ChopV2, OP_INPUT(x), OP_ATTR(parts)); }
void Launch(const aclTensor* x, int64_t parts, const bool quiet, const aclIntArray *axes, double wide) {
    ADD_TO_LAUNCHER_LIST_AICPU(Chop, OP_INPUT(x), OP_ATTR(wide));
    ADD_TO_LAUNCHER_LIST_AICORE(Chop, OP_ATTR_NAMES({"n"}), OP_INPUT(x), OP_OUTPUT(y), OP_ATTR(%s));
}
"""
HOST = """
#include "log/log.h"
#include "register/op_def_registry.h"
static ge::graphStatus Tile(gert::TilingContext* context) {
    if (!*context->GetAttrs()->GetBool(1)) OP_LOGE(context, "the parts do not fit");
    context->SetBlockDim(*context->GetAttrs()->GetInt(0));
    return ge::GRAPH_SUCCESS;
}
namespace ops {
class Chop : public OpDef {
public:
    explicit Chop(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Chop);
}
"""


@pytest.mark.parametrize(
    ("passed", "declared", "found"),
    [
        ("parts, quiet, axes", [], [("parts", "int"), ("quiet", "bool"), ("axes", "list_int")]),
        ("parts, quiet", ["count"], [("quiet", "bool")]),
        ("parts", ["count"], []),
        ("parts, x->GetDataType(), quiet", [], [("parts", "int")]),
        ("wide, quiet", [], []),
        ("quiet, parts", ["parts"], []),
    ],
)
def test_the_attributes_that_a_launch_adds(passed, declared, found):
    attributes = tuple(Attribute(name, "int", True) for name in declared)
    assert [(each.name, each.kind) for each in undeclared_attributes(LAUNCH % passed, "Chop", attributes)] == found


@pytest.fixture(scope="module")
def block_dim(tmp_path_factory):
    files = {
        "op_host/chop.cpp": HOST,
        "op_kernel/chop.cpp": 'extern "C" __global__ __aicore__ void chop(GM_ADDR x, GM_ADDR y) {}',
        "op_api/chop.cpp": LAUNCH % "parts, quiet",
    }
    host = Host(find_operator(write(tmp_path_factory.mktemp("chop"), files)), CHIP)
    tensors = [[HostTensor((8,))]]
    yield lambda **attributes: host.tile(host.definition.rows[0], tensors, tensors, attributes).block_dim
    host.close()


@needs_compiler
def test_the_host_gets_the_attributes_of_the_launch(block_dim):
    assert block_dim(parts=3, quiet=True) == 3


@needs_compiler
def test_a_logged_error_with_no_core_is_a_refusal(block_dim):
    with pytest.raises(HostRefusal, match="tiling function refused this case: the parts do not fit"):
        block_dim(parts=0, quiet=False)
    assert (block_dim(parts=0, quiet=True), block_dim(parts=2, quiet=False)) == (0, 2)
