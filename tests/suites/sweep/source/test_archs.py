"""Which chips an operator is run and swept on."""

import json
import shutil
from pathlib import Path

import pytest

import tilecalc
from tests.native.host.support import needs_compiler
from tilecalc.native.source.folder import find_operator

pytestmark = needs_compiler
EXAMPLE = Path(__file__).parents[4] / "examples/scaled_add"
OLD, NEW = "Ascend910B1", "Ascend950PR_9599"


def listing(folder, *socs):
    shutil.copytree(EXAMPLE, folder)
    definition = folder / "op_host/scaled_add_def.cpp"
    configs = "".join(f'.AddConfig("{soc}")' for soc in socs)
    definition.write_text(definition.read_text().replace('.AddConfig("ascend910b");', f'{configs};  // "ascend950"'))
    return folder


@pytest.mark.parametrize(
    ("socs", "archs"),
    [
        (["ascend950"], ["3510"]),
        (["ascend910_95"], ["3510"]),
        (["ascend950", "ascend910_93"], ["2201", "3510"]),
        (["ascend310p"], ["2201"]),
    ],
)
def test_the_archs_are_those_that_the_opdef_lists(tmp_path, socs, archs):
    folder = find_operator(listing(tmp_path / "op", *socs))
    assert [each.name for each in folder.listed_targets] == archs
    assert folder.target.name == archs[0]


@pytest.mark.parametrize(
    ("name", "arch"), [("arch35/k.cpp", "3510"), ("k_apt.cpp", "3510"), ("adapt.cpp", "2201"), ("k.cpp", "2201")]
)
def test_a_kernel_alone_is_for_the_arch_that_its_path_names(tmp_path, name, arch):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("__global__ void k() {}")
    assert find_operator(tmp_path / name).target.name == arch


@pytest.fixture(scope="module")
def wrong_on_the_950(tmp_path_factory):
    folder = listing(tmp_path_factory.mktemp("archs") / "scaled_add", "ascend910b", "ascend950")
    kernel = folder / "op_kernel/scaled_add.cpp"
    assert "GetBlockIdx()" in kernel.read_text()
    kernel.write_text(kernel.read_text().replace("GetBlockIdx()", "GetBlockIdx() * (__NPU_ARCH__ != 3510)"))
    return folder


def test_a_run_takes_the_910b_if_both_are_listed(wrong_on_the_950):
    usual = tilecalc.run(wrong_on_the_950, shape=1000)
    assert (usual.chip.name, usual.ok) == (OLD, True)
    assert not tilecalc.run(wrong_on_the_950, shape=1000, soc=NEW).ok


def test_a_sweep_covers_both_archs_and_its_findings_say_which(cli, wrong_on_the_950):
    words = ["sweep", str(wrong_on_the_950), "--dtype", "fp16", "--cases", "10", "--max-elements", "5000"]
    result = cli(*words, "--format", "json")
    swept = json.loads(result.stdout)
    assert (result.exit_code, swept["status"]) == (1, "failed")
    assert [(each["soc"], each["status"]) for each in swept["chips"]] == [(OLD, "ok"), (NEW, "failed")]
    assert swept["tried"] == sum(each["tried"] for each in swept["chips"])
    assert {each["soc"] for each in swept["failures"]} == {NEW}
    assert all(f"--soc {NEW}" in each["command"] for each in swept["failures"])
    result = cli(*words, "--soc", OLD)
    assert (result.exit_code, NEW in result.stdout) == (0, False)


def test_check_runs_each_case_on_its_own_chip(cli, wrong_on_the_950, tmp_path):
    (tmp_path / "cases.toml").write_text(f'[[cases]]\nshape = 1000\n[[cases]]\nshape = 1000\nsoc = "{NEW}"\n')
    result = cli("check", tmp_path / "cases.toml", "--operator", wrong_on_the_950)
    assert result.exit_code == 1
    assert "1 passed" in result.stdout
    assert "1 failed" in result.stdout
