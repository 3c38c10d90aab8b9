"""Finding an operator's files, its build options, and what it takes from its repository."""

import json

import pytest

from tests.native.host.support import CHIP, HERE, needs_compiler, write
from tilecalc.errors import InputError
from tilecalc.native.builds.variant import Kernel
from tilecalc.native.failures import HostRefusal, NotModelled, OperatorFault
from tilecalc.native.host.host import Host
from tilecalc.native.source.definition import HostTensor
from tilecalc.native.source.folder import find_operator
from tilecalc.native.source.search import search

KERNEL = 'extern "C" __global__ __aicore__ void twice(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {}\n'


def definition(name="Twice", soc="ascend910b"):
    return f"""namespace ops {{
struct {name} : OpDef {{
    {name}(const char* name) : OpDef(name) {{
        Input("x").DataType({{ge::DT_FLOAT}});
        Output("y").Follow("x");
        AICore().AddConfig("{soc}");
    }}
}};
OP_ADD({name});
}}
"""


def tiled(path):
    host = Host(find_operator(path), CHIP)
    return host.tile(host.definition.rows[0], [[HostTensor((4, 1))]], [[HostTensor(None)]], {})


def test_sources_for_other_chips_are_set_aside():
    folder = find_operator(HERE / "echo/op_kernel")
    assert (folder.layout, folder.name, folder.auto_sync_on(CHIP).is_on) == ("repository", "Echo", False)
    assert [each.name for each in folder.host_sources] == ["echo_def.cpp", "echo_tiling.cpp"]
    assert [each.name for each in folder.kernel_sources] == ["echo.cpp", "echo_apt.cpp"]
    assert folder.kernel_defines == ("HIGH_PERFORMANCE=1", "DETERMINISTIC_MODE=0", "FROM_BUILD_FILE=910")


def test_a_project_with_several_operators_names_each_by_its_host_file(tmp_path):
    files = {"op_host/one.cpp": definition("One"), "op_host/two.cpp": definition("Two")}
    write(tmp_path, files | {"op_kernel/one.cpp": KERNEL, "op_kernel/two.cpp": KERNEL, "build/op_host/x.cpp": ""})
    assert search([tmp_path]).operators == [tmp_path / "op_host/one.cpp", tmp_path / "op_host/two.cpp"]
    second = find_operator(tmp_path / "op_host/two.cpp")
    assert (second.name, second.kernel_sources[0].name, len(second.host_sources)) == ("Two", "two.cpp", 1)
    with pytest.raises(InputError, match="holds 2 operators"):
        find_operator(tmp_path)


def test_a_host_file_that_the_build_file_does_not_list_is_set_aside(tmp_path):
    files = {"op_host/twice.cpp": definition(), "op_host/old.cc": "", "op_kernel/twice.cpp": KERNEL}
    write(tmp_path, files | {"CMakeLists.txt": "target_sources(optiling PRIVATE\n op_host/twice.cpp\n)"})
    assert find_operator(tmp_path).host_sources == (tmp_path / "op_host/twice.cpp",)


def test_a_host_and_a_kernel_may_lie_side_by_side(tmp_path):
    write(tmp_path, {"small/host.cpp": definition(), "small/kernel.cpp": KERNEL, "small/main.cpp": "int main() {}"})
    folder = find_operator(tmp_path)
    assert [each.name for each in folder.host_sources + folder.kernel_sources] == ["host.cpp", "kernel.cpp"]


def test_a_file_that_only_declares_the_entry_is_no_kernel(tmp_path):
    write(tmp_path, {"twice.asc": KERNEL, "main.cpp": KERNEL.replace(" {}", ";") + "int main() {}"})
    assert find_operator(tmp_path).kernel_sources == (tmp_path / "twice.asc",)


@pytest.mark.parametrize(
    ("path", "options", "words"),
    [
        ("missing", {}, "does not exist"),
        ("", {}, "holds no operator"),
        ("", {"include_dirs": ["missing"]}, "include folder missing"),
        ("", {"defines": ["1A"]}, "NAME=VALUE"),
    ],
)
def test_bad_paths_and_flags_are_named(tmp_path, path, options, words):
    with pytest.raises(InputError, match=words):
        find_operator(tmp_path / path, **options)


@pytest.mark.parametrize(
    ("cmake", "table", "auto_sync"),
    [
        ("", [], True),
        ("add_ops_compile_options(\n OP_NAME Twice\n OPTIONS --cce-auto-sync=off\n)", [], False),
        ("add_ops_compile_options(Other OPTIONS --cce-auto-sync=off)", [], True),
        ("# add_ops_compile_options(ALL OPTIONS --cce-auto-sync=off)", [], True),
        ("add_kernel_sources(COMPUTE_UNITS ascend950 AUTO_SYNC false)", [], True),
        ("", [{"name": "Twice", "compute_units": ["ascend910b"], "auto_sync": False}], False),
        ("", [{"name": "Twice", "compute_units": ["ascend950"], "auto_sync": False}], True),
    ],
)
def test_auto_sync_is_read_from_the_build_files(tmp_path, cmake, table, auto_sync):
    assert in_repository(tmp_path, cmake, table).auto_sync_on(CHIP).is_on is auto_sync


@pytest.mark.parametrize(
    ("cmake", "mode", "macro"),
    [
        ("", "", "HIGH_PERFORMANCE=1"),
        ("", "high_precision", "HIGH_PRECISION=1"),
        ("add_kernel_sources(IMPL_MODE high_precision AUTO_SYNC true)", "", "HIGH_PRECISION=1"),
    ],
)
def test_the_mode_of_the_build_is_a_macro(tmp_path, cmake, mode, macro):
    table = [{"name": "Twice", "compute_units": ["ascend910b"], "impl_mode": mode}]
    assert in_repository(tmp_path, cmake, table).kernel_defines == (macro, "DETERMINISTIC_MODE=0")


def test_the_users_mode_replaces_that_of_the_build():
    folder = find_operator(HERE / "echo", defines=["HIGH_PRECISION=1"])
    assert "HIGH_PERFORMANCE=1" not in folder.kernel_defines


def in_repository(tmp_path, cmake, table):
    repository = {
        "build.sh": "",
        "common/inc/a.h": "",
        "scripts/kernel/binary_config/ascendc_config.json": json.dumps(table),
    }
    operator = {"op_host/twice_def.cpp": definition(), "op_kernel/twice.cpp": KERNEL, "CMakeLists.txt": cmake}
    write(write(tmp_path, repository) / "math/twice", operator)
    return find_operator(tmp_path / "math/twice")


@needs_compiler
def test_shared_headers_and_sources_are_found_in_the_repository(tmp_path):
    tiling = """#include "op_host/shared.h"
#include "log/own_log.h"
#include "op_host/tiling_base_class.h"
struct Steps : Ops::Base::TilingBaseClass {
    using TilingBaseClass::TilingBaseClass;
    ge::graphStatus GetShapeAttrsInfo() override { return Step(1); }
    ge::graphStatus GetPlatformInfo() override { return Step(2); }
    bool IsCapable() override { return Step(3) == 0; }
    ge::graphStatus DoOpTiling() override { return Step(4); }
    ge::graphStatus DoLibApiTiling() override { return Step(5); }
    ge::graphStatus GetWorkspaceSize() override { return Step(6); }
    ge::graphStatus PostTiling() override { return Step(7) + context_->SetBlockDim(SharedCores()); }
    uint64_t GetTilingKey() const override { return tilingKey_; }
    ge::graphStatus Step(int digit) { tilingKey_ = 10 * tilingKey_ + digit; return ge::GRAPH_SUCCESS; }
};
IMPL_OP_OPTILING(Twice).Tiling([](gert::TilingContext* context) { return Steps(context).DoTiling(); });
"""
    root = write(
        tmp_path / "a repository 算子",
        {
            "build.sh": "",
            "common/inc/op_host/shared.h": "int SharedCores();",
            "common/src/op_host/shared.cpp": '#include "op_host/shared.h"\nint SharedCores() { return 6; }',
            "utils/inc/log/own_log.h": "",
            "common/inc/op_kernel/sizes.h": '#include "toolchain/slog.h"\nconstexpr int kFromCommon = 1;',
            "math/family_utils/op_host/family_tiling.cpp": tiling,
            "index/other/op_kernel/other.h": "constexpr int kFromOther = 2;",
            # As saved on Windows, with a comment in GBK.
            "math/twice/op_host/twice_def.cpp": "// 算子\n".encode("gbk") + definition().replace("\n", "\r\n").encode(),
            "math/twice/op_kernel/twice.cpp": '\ufeff#include "../inc/sizes.h"\n#include "../other/other.h"\n'
            + f"static_assert(kFromCommon + kFromOther == 3);\n{KERNEL}",
        },
    )
    answer = tiled(root / "math/twice")
    assert (answer.tiling_key, answer.block_dim) == (1234567, 6)
    folder = find_operator(root / "math/twice")
    described = Host(folder, CHIP).definition
    assert Kernel(folder, described).variant(described.rows[0], 0).tiling_keys == (0,)


@needs_compiler
def test_an_operator_for_another_chip_is_not_modelled(tmp_path):
    files = {"op_host/twice_def.cpp": definition(soc="ascend310p"), "op_host/arch20/twice_tiling.cpp": "#error"}
    with pytest.raises(NotModelled, match="written for ascend310p"):
        tiled(write(tmp_path, files | {"op_kernel/twice_apt.cpp": KERNEL}))


@needs_compiler
def test_a_tiling_function_may_be_in_another_group_of_the_repository(tmp_path):
    tiling = '#include "register/op_impl_registry.h"\n'
    tiling += "IMPL_OP_OPTILING(Twice).Tiling([](gert::TilingContext* context) { return context->SetBlockDim(7); });"
    own = {"conversion/twice/op_host/twice_def.cpp": definition(), "conversion/twice/op_kernel/twice.cpp": KERNEL}
    write(tmp_path, own | {"common/inc/.keep": "", "cmake/.keep": "", "math/other/op_host/tiling.cpp": tiling})
    assert tiled(tmp_path / "conversion/twice").block_dim == 7


@needs_compiler
def test_a_tiling_function_under_another_name_is_a_finding(tmp_path):
    host = definition() + "IMPL_OP_OPTILING(TwiceCustom).Tiling([](gert::TilingContext*) { return 0U; });"
    with pytest.raises(OperatorFault, match="registered for TwiceCustom") as raised:
        tiled(write(tmp_path, {"op_host/twice.cpp": host, "op_kernel/twice.cpp": KERNEL}))
    assert raised.value.finding.line == 11


@needs_compiler
def test_the_shared_helpers_mean_what_they_do_in_the_repositories(tmp_path):
    checks = (HERE / "helpers.cpp").read_text()
    folder = write(tmp_path, {"op_host/twice.cpp": checks + definition(), "op_kernel/twice.cpp": KERNEL})
    with pytest.raises(HostRefusal, match="The dtype of x is DT_BF16, and must be none: all checks passed"):
        tiled(folder)


def test_no_operator_is_passed_over_for_its_name_or_its_line_breaks(tmp_path):
    on_one_line = "/*\nOP_ADD(Old);\n*/" + " ".join(definition().split())
    for name, host in (("op_twice", definition()), ("twice", on_one_line)):
        write(tmp_path / name, {"op_host/twice.cpp": host, "op_kernel/twice.cpp": KERNEL})
    assert search([tmp_path]).operators == [tmp_path / "op_twice", tmp_path / "twice"]
    assert find_operator(tmp_path / "twice").name == "Twice"
