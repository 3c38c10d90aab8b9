"""The toolkit gives an optional input its dtype macros only where it is present."""

import pytest

import tilecalc
from tests.native.host.support import needs_compiler, write

HOST = """#include "register/op_def_registry.h"
namespace ops {
struct Pick : OpDef {
    Pick(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
        Output("y").Follow("x");
        AICore().SetTiling([](gert::TilingContext* context) { return context->SetBlockDim(1); });
    }
};
OP_ADD(Pick);
}
"""
KERNEL = """#include "kernel_operator.h"
extern "C" __global__ __aicore__ void pick(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
#if defined(MACRO)
    AscendC::printf("with bias");
#else
    AscendC::printf("alone");
#endif
}
"""


@needs_compiler
@pytest.mark.parametrize(
    ("macro", "inputs", "printed"),
    [
        ("ORIG_DTYPE_BIAS", ["x=8"], "alone"),
        ("DTYPE_BIAS", ["x=8"], "alone"),
        ("DTYPE_BIAS", ["x=8", "bias=8"], "with bias"),
    ],
)
def test_a_kernel_may_ask_whether_an_input_is_there(tmp_path, macro, inputs, printed):
    folder = write(tmp_path, {"op_host/pick.cpp": HOST, "op_kernel/pick.cpp": KERNEL.replace("MACRO", macro)})
    assert tilecalc.run(folder, inputs=inputs).printed.splitlines()[-1] == printed
