"""Operators that use templates from a checkout of opbase. The checkout here is a toy of our own."""

import pytest

import tilecalc
from tests.native.host.support import line_with, needs_compiler, write
from tilecalc.errors import InputError
from tilecalc.native.builds.host_build import HostBuild
from tilecalc.native.source.folder import find_operator
from tilecalc.suites.sweep.source.run import sweep_operator

pytestmark = needs_compiler

OPBASE = {
    "pkg_inc/op_common/atvoss/toy/toy_struct.h": "#pragma once\nstruct ToyData { long length; };\n",
    "pkg_inc/op_common/atvoss/toy/toy_tiling.h": """#pragma once
#include "exe_graph/runtime/tiling_context.h"
#include "toy_struct.h"
OPBASE_API ge::graphStatus ToyTiling(gert::TilingContext* context);
""",
    "src/op_common/atvoss/toy/toy_tiling.cpp": """#include "op_common/atvoss/toy/toy_tiling.h"
ge::graphStatus ToyTiling(gert::TilingContext* context) {
    context->GetTilingData<ToyData>()->length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    return context->SetBlockDim(1);
}
""",
    "pkg_inc/op_common/atvoss/toy/toy_schedule.h": """#pragma once
#include "atvoss/toy/toy_struct.h"
#include "kernel_operator.h"
template <int kBufferBytes>
__attribute__((noinline)) void ToyCopy(GM_ADDR x, GM_ADDR y, const ToyData& data) {
    using namespace AscendC;
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, kBufferBytes);
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer((__gm__ float*)x);
    to.SetGlobalBuffer((__gm__ float*)y);
    const DataCopyExtParams params{1, uint32_t(data.length * 4), 0, 0, 0};
    DataCopyPad(buffer.Get<float>(), from, params, DataCopyPadExtParams<float>{});
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(to[data.length > 8], buffer.Get<float>(), params);  // wrong for long tensors
}
""",
}


def operator(name):
    host = f"""#include "register/op_def_registry.h"
#include "atvoss/toy/toy_tiling.h"
namespace ops {{
struct {name} : OpDef {{
    {name}(const char* name) : OpDef(name) {{
        Input("x").DataType({{ge::DT_FLOAT}});
        Output("y").Follow("x");
        AICore().SetTiling(ToyTiling).AddConfig("ascend950");
    }}
}};
OP_ADD({name});
}}
"""
    kernel = f"""#include "atvoss/toy/toy_schedule.h"
extern "C" __global__ __aicore__ void {name.lower()}(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {{
    GET_TILING_DATA_WITH_STRUCT(ToyData, data, tiling);
    ToyCopy<1024>(x, y, data);
}}
"""
    folder = f"ops/math/{name.lower()}"
    return {f"{folder}/op_host/{name.lower()}.cpp": host, f"{folder}/op_kernel/{name.lower()}.cpp": kernel}


REPOSITORY = {
    "ops/common/inc/.keep": "",
    "ops/cmake/third_party/opbase.cmake": "set(OPBASE_TAG_ID 12ab34)\nGIT_REPOSITORY https://example.com/opbase.git\n",
    **operator("Move"),
    **operator("Carry"),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    beside = {f"opbase/{name}": text for name, text in OPBASE.items()}
    return write(tmp_path_factory.mktemp("beside"), REPOSITORY | beside)


def test_a_checkout_beside_the_repository_is_found(root):
    report = tilecalc.run(root / "ops/math/move", shape=8, golden=lambda x: x)
    assert (report.ok, report.chip.name, report.tiling_bytes[0]) == (True, "Ascend950PR_9599", 8)


def test_a_finding_inside_a_template_names_both_lines(root):
    report = tilecalc.run(root / "ops/math/move", shape=256)
    [finding] = [each for each in report.findings if each.code == "gm-write-oob"]
    kernel, template = root / "ops/math/move/op_kernel/move.cpp", root / "opbase" / list(OPBASE)[-1]
    assert (finding.file, finding.line) == (str(kernel), line_with(kernel, "ToyCopy"))
    assert f"toy_schedule.h:{line_with(template, 'wrong for long')}" in finding.message


def test_a_wrong_value_is_at_the_users_line(root):
    report = tilecalc.run(root / "ops/math/move", shape=8, golden=lambda x: x + 1)
    [finding] = [each for each in report.findings if each.code == "wrong-value"]
    kernel = root / "ops/math/move/op_kernel/move.cpp"
    assert (finding.file, finding.line) == (str(kernel), line_with(kernel, "ToyCopy"))


def test_coverage_is_of_the_users_lines_only(root):
    sweep = sweep_operator(root / "ops/math/move", {"shape": "N", "dims": ["N=1..8"], "cases": 10}, cpus=1)
    assert {file.rpartition("/")[2] for file, _ in sweep.scope.coverage.by_line} == {"move.cpp"}


def test_operators_share_the_build_of_the_templates_host_code(root):
    built = []
    for name in ("move", "carry"):
        folder = find_operator(root / "ops/math" / name)
        build = HostBuild(folder)
        build.add(folder.host_sources)
        built.append([each.folder for each in build.template_objects.values()])
    assert built[0] == built[1] != []


def test_without_a_checkout_the_message_says_what_to_clone(tmp_path):
    write(tmp_path / "deep/down", REPOSITORY)
    with pytest.raises(InputError, match=r"Clone https://example.com/opbase.git, check out 12ab34.*--opbase DIR"):
        tilecalc.run(tmp_path / "deep/down/ops/math/move", shape=8)
