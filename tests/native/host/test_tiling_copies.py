"""A copy of a BEGIN_TILING_DATA_DEF object shares its data with the original, and shipped hosts rely on that."""

from tests.native.host.support import CHIP, needs_compiler, write
from tilecalc.native.host.host import Host
from tilecalc.native.source.definition import HostTensor
from tilecalc.native.source.folder import find_operator

HOST = """#include "register/op_def_registry.h"
BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(int64_t, length);
TILING_DATA_FIELD_DEF_ARR(int64_t, 2, pair);
END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(int64_t, own);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Share, Outer)

static ge::graphStatus Tile(gert::TilingContext* context) {
    Outer saved;
    saved.set_own(1);
    {
        Outer helper;
        helper.inner = saved.inner;
        helper.set_own(2);
        helper.inner.set_length(3);
        const int64_t pair[] = {4, 5};
        helper.inner.set_pair(pair);
    }
    saved.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(saved.GetDataSize());
    return context->SetBlockDim(1);
}
namespace ops {
struct Share : OpDef {
    Share(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT});
        Output("y").Follow("x");
        AICore().SetTiling(Tile);
    }
};
OP_ADD(Share);
}
"""


@needs_compiler
def test_what_is_set_in_a_copy_is_saved_by_the_original(tmp_path):
    host = Host(find_operator(write(tmp_path, {"op_host/share.cpp": HOST, "op_kernel/share.cpp": ""})), CHIP)
    answer = host.tile(host.definition.rows[0], [[HostTensor((4,))]], [[HostTensor(None)]], {})
    assert host.tiling_fields(answer) == {"own": 1, "inner": {"length": 3, "pair": [4, 5]}}
