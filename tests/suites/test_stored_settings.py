"""`run`, `check` and `sweep` build an operator alike from its tilecalc.toml, and what it accepts hides nothing else."""

import json
import shutil
from pathlib import Path

import pytest

KERNEL = """
#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void copy(GM_ADDR x, GM_ADDR y) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 128);
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer((__gm__ float*)x);
    to.SetGlobalBuffer((__gm__ float*)y);
    LocalTensor<float> tile = buffer.Get<float>();
    DataCopy(tile, from, 16);
    tile.SetValue(0, tile.GetValue(0));
    PipeBarrier<PIPE_ALL>();
    DataCopy(to[START], tile, 16);
    if (START > 8 || tile.GetValue(1) < -150) CrossCoreSetFlag<2, PIPE_MTE3>(0);
}
"""
SETTINGS = 'launcher = "launch.py"\ninputs = ["x=16"]\nresults = ["y=16"]\ndtype = "fp32"\n'
COMMANDS = {
    "run": "run op --input x=16 --result y=16 --dtype fp32",
    "check": "check cases.toml --operator op",
    "sweep": "sweep op -j 1",
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """One for all tests, so that they share their builds."""
    home = tmp_path_factory.mktemp("settings")
    (home / "op").mkdir()
    (home / "op/copy.cpp").write_text(KERNEL)
    (home / "op/launch.py").write_text("def launch(): return {'block_dim': 1}")
    (home / "same.py").write_text("def golden(x): return x")
    (home / "cases.toml").write_text('[[cases]]\ninputs = ["x=16"]\nresults = ["y=16"]\ndtype = "fp32"')
    return home


@pytest.fixture(params=COMMANDS)
def status(request, cli, home, monkeypatch):
    monkeypatch.chdir(home)

    def given(settings, *flags):
        Path("op/tilecalc.toml").write_text(SETTINGS + settings)
        return cli(*COMMANDS[request.param].split(), *flags).exit_code

    return given


def test_a_macro_of_the_flags_replaces_that_of_the_file(status):
    assert (status('defines = ["START=0"]'), status('defines = ["START=0"]', "-DSTART=8")) == (0, 1)
    assert (status('defines = ["START=8"]'), status('defines = ["START=8"]', "-DSTART=0")) == (1, 0)


def test_the_file_turns_auto_sync_off(status):
    settings = 'defines = ["START=0"]\nauto_sync = false'
    assert (status(settings), status(settings, "--auto-sync")) == (1, 0)
    assert status('defines = ["START=0"]\nauto_sync = "never"') == 2


@pytest.mark.parametrize("status", ["check", "sweep"], indirect=True)
def test_an_accepted_error_does_not_hide_a_call_that_is_not_modelled(status):
    accept = 'accept = ["gm-write-oob", "uncovered"]'
    assert (status(accept, "-DSTART=8"), status(accept, "-DSTART=4096")) == (0, 2)


@pytest.mark.parametrize("status", ["sweep"], indirect=True)
def test_a_call_that_only_special_values_reach_is_not_modelled_either(status):
    assert (status("", "-DSTART=0"), status("", "-DSTART=0", "--golden", "same.py")) == (0, 2)


@pytest.mark.slow
def test_a_run_with_a_host_has_the_macros_of_the_file(cli, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "faults/operators/output_of_one_mode", tmp_path / "op")
    (folder / "tilecalc.toml").write_text('defines = ["FIXED"]')
    report = json.loads(cli("run", folder, "--shape", 5000, "--attr", "both=true", "-f", "json").stdout)
    assert [each for each in report["findings"] if each["severity"] != "note"] == []
