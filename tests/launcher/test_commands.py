"""Launchers and in-outs in sweep and check, and the summary."""

import json
import shlex
import shutil
import subprocess
import sys
from fractions import Fraction

import pytest

from tests.launcher.conftest import EXAMPLE
from tests.launcher.rows import FLAGS, KERNEL
from tests.native.host.support import needs_compiler, write
from tests.operators.table import TWINS, TWINS_FOLDER
from tilecalc.suites.sweep.source.floors import floors_of_refusals, lifted
from tilecalc.suites.sweep.source.forms import given_form
from tilecalc.suites.sweep.source.keys import keys_for, parsed_keys
from tilecalc.suites.sweep.source.selection import select

ROWS = ["--launcher", KERNEL.with_suffix(".py")]
SMALL = ["--dtype", "fp32", "--max-elements", "4000", "--cases", "60", "-j", "1"]
ENTRY = '#include "kernel_operator.h"\n__global__ void k(GM_ADDR x) {}\n'


def summary(cli, *words):
    done = cli(*words, "--format", "summary")
    return done.exit_code, json.loads(done.stdout)


def sweep_with(cli, folder):
    functions = ["--launcher", folder / "launch.py", "--golden", folder / "golden.py"]
    return summary(cli, "sweep", EXAMPLE, *functions, *SMALL)


@needs_compiler
def test_a_fault_in_a_launchers_arithmetic_is_found_and_shrunk(cli, example):
    status, verdict = sweep_with(cli, example())
    assert (status, verdict["status"], verdict["values"], verdict["findings"]) == (0, "ok", ["golden"], [])
    status, verdict = sweep_with(cli, example(old="(tokens + per_core - 1) // per_core", new="tokens // per_core"))
    [finding] = verdict["findings"]
    # The first count of tokens that 48 cores take two at a time.
    assert (status, finding["code"]) == (1, "wrong-value") and "--input x=49x1 " in finding["command"]
    again = summary(cli, *shlex.split(finding["command"])[1:])[1]
    assert again["findings"][0]["message"] == finding["message"]


@needs_compiler
@pytest.mark.slow
def test_a_launchers_crash_is_shrunk_and_saved_failures_run_in_check(cli, example):
    folder = example(old="    # Six", new="    assert width != 33 and width < 700\n    # Six")
    status, verdict = sweep_with(cli, folder)
    first = verdict["findings"][0]
    assert (status, first["code"], first["line"], first["file"]) == (1, "host-failed", 8, str(folder / "launch.py"))
    done = cli("sweep", EXAMPLE, "--launcher", folder / "launch.py", *SMALL, "--save", folder / "failures.toml")
    status, verdict = summary(cli, *shlex.split(done.stderr.partition("To run them: ")[2])[1:])
    assert (status, verdict["findings"][0]["line"]) == (1, 8)


@needs_compiler
@pytest.mark.slow
def test_the_indices_of_a_form_are_not_exchanged_for_others(cli, example):
    folder = example(old='"width": width', new='"width": width + 1')
    shutil.copy(EXAMPLE / "update_cache.cpp", folder)
    form = '[[forms]]\ninputs = ["x=Tx8", "slots=T:int32"]\ninouts = ["cache=Tx8"]\ndata = ["slots=0..T-1"]\n'
    (folder / "tilecalc.toml").write_text(f'launcher = "launch.py"\ngolden = "golden.py"\n{form}')
    status, verdict = summary(cli, "sweep", folder, *SMALL)
    assert (status, verdict["reason"]) == (1, None)
    assert "--data slots=0.." in verdict["findings"][0]["command"]


@needs_compiler
def test_a_sweep_in_which_the_kernel_never_writes_is_not_ok(cli, example):
    few = ["--max-elements", "4000", "--cases", "20", "--budget", "1", "-j", "1"]
    folder = example(old='"width": width', new='"width": width * (x.dtype == "float32")')
    flags = ["--launcher", folder / "launch.py", "--no-golden", *few]
    verdict = json.loads(cli("sweep", EXAMPLE, *flags, "--format", "json").stdout)
    assert verdict["status"] == "needs flags" and "lost update" in verdict["assumptions"][-1]
    assert "No case in the dtype row float16" in verdict["reason"]
    # The golden agrees, but every token is padding.
    status, verdict = summary(cli, "sweep", EXAMPLE, *few, "--dtype", "fp32", "--data", "slots=-1")
    assert status == 2 and "No case writes anything" in verdict["reason"]


@needs_compiler
def test_check_takes_the_launcher_from_a_flag_or_the_settings_but_never_from_a_config(cli, tmp_path):
    case = '[[cases]]\ninputs = ["x=3x8", "slots=3:int32", "cache=5x8"]\ndata = ["slots=0..4"]\ndtype = "fp32"\n'
    write(tmp_path, {"cases.toml": case, "code.toml": f'{case}launcher = "{tmp_path}/mark.py"\n'})
    write(tmp_path, {"mark.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n"})
    status, verdict = summary(cli, "check", tmp_path / "cases.toml", "--operator", EXAMPLE, "--strict")
    assert (status, verdict["cases"]) == (0, 1)
    status, verdict = summary(cli, "check", tmp_path / "code.toml", "--operator", EXAMPLE)
    assert (status, verdict["status"]) == (2, "no verdict") and "runs Python code" in verdict["reason"]
    assert not (tmp_path / "ran").exists()
    write(
        tmp_path, {"rows.toml": '[[cases]]\ninputs = ["x=2x8:fp32"]\nresults = ["firsts=2"]\nattrs = { fault = 2 }\n'}
    )
    status, verdict = summary(cli, "check", tmp_path / "rows.toml", "--operator", KERNEL, *ROWS, "--inout", "cache=4x8")
    assert (status, verdict["findings"][0]["code"]) == (1, "undefined-value")


@needs_compiler
def test_tensors_without_names_go_in_the_order_of_their_flags(cli):
    tensors = ["--input", "3x8", "--input", "3:int32", "--inout", "5x8", "--data", "slots=0..4", "--dtype", "fp32"]
    assert json.loads(cli("run", EXAMPLE, *tensors, "-f", "json").stdout)["case"]["inouts"] == ["cache=5x8:float32"]
    tensors = ["--input", "5x24", "--result", "firsts=5", "--inout", "9x24", "--input", "1", "--dtype", "fp32"]
    case = json.loads(cli("run", KERNEL, *ROWS, *tensors, "-f", "json").stdout)["case"]
    assert (case["inputs"], case["inouts"]) == (["x=5x24:float32", "bias=1:float32"], ["cache=9x24:float32"])


@needs_compiler
def test_a_summary_has_the_line_and_the_fix_and_comes_also_without_a_verdict(cli):
    status, verdict = summary(cli, "run", KERNEL, *ROWS, *FLAGS, "--attr", "fault=4")
    first = verdict["findings"][0]
    assert (status, verdict["ok"], first["code"]) == (1, False, "gm-write-oob")
    assert first["source"].endswith("// past the end") and first["fix"] and "--inout cache=9x24" in first["command"]
    for words in (("run", KERNEL, *FLAGS), ("sweep", KERNEL)):
        status, verdict = summary(cli, *words)
        assert (status, verdict["ok"]) == (2, False) and "def launch(x, firsts, cache, bias, chip):" in verdict[
            "reason"
        ]
    assert summary(cli, "run", "--no-such-flag")[1]["status"] == "no verdict"


@needs_compiler
def test_a_summary_is_bounded(cli, tmp_path):
    cases = "".join(f'[[cases]]\nshape = "{each.shape}"\nattrs = {{ form = "{each.form}" }}\n' for each in TWINS[:10])
    done = cli("check", write(tmp_path, {"a.toml": cases}) / "a.toml", "--operator", TWINS_FOLDER, "-f", "summary")
    verdict = json.loads(done.stdout)
    assert len(verdict["findings"]) == 5 and verdict["more_findings"] > 0 and len(done.stdout) < 8000


def test_a_folder_sweep_takes_in_the_kernels_that_have_launchers(tmp_path):
    tables = 'seed = 3\n[kernels.a]\nlauncher = "a.py"\n[kernels."b.cpp:k"]\nlauncher = "b.py:second"\nseed = 4\n'
    files = {f"many/{name}.cpp": ENTRY for name in "abc"} | {"many/tilecalc.toml": tables}
    for name in ("bound", "unbound"):
        files |= {f"{name}/op_kernel/k.cpp": ENTRY, f"{name}/op_host/k.cpp": "at::Tensor k(at::Tensor x);"}
    write(tmp_path, files | {"bound/tilecalc.toml": 'launcher = "launch.py"\n'})
    operators, unreadable, not_swept, _ = select([tmp_path])
    paths = [[str(each.relative_to(tmp_path)) for each in some] for some in (operators, not_swept.kernels_without_host)]
    assert paths == [["bound/op_kernel/k.cpp", "many/a.cpp", "many/b.cpp:k"], ["many/c.cpp", "unbound/op_kernel/k.cpp"]]
    assert not unreadable and select([tmp_path / "bound"]).is_one
    first, second = keys_for(tmp_path / "many/a.cpp", {}), keys_for(tmp_path / "many/b.cpp", {}, "k")
    assert (first.seed, second.seed, str(second.launch["launcher"])) == (3, 4, f"{tmp_path}/many/b.py:second")
    for text, words in (('launcher = "a.py"', "several kernels: a, b, c"), ("[kernels.d]", "The kernels are a, b, c")):
        write(tmp_path, {"many/tilecalc.toml": text})
        assert words in select([tmp_path]).unreadable[0].reason


def test_a_flag_replaces_only_its_own_tensors_of_the_settings():
    def tensors(**flags):
        return {str(each): each.is_inout for each in keys_for(EXAMPLE, flags).inputs}

    assert tensors(inouts=["cache=8xD"]) == {"x=TxD": False, "slots=T:int32": False, "cache=8xD": True}
    assert tensors(inputs=["x=4xD", "cache=8xD"]) == {"x=4xD": False, "cache=8xD": True}


@pytest.mark.parametrize(("per_block", "long"), [(1, (5000, 5000)), (16, (5000, 313))])
def test_a_dimension_keeps_up_where_the_launcher_refuses_less(per_block, long):
    form = given_form(parsed_keys({"inputs": ["x=T", "cache=S"]}))
    [floor] = floors_of_refusals(form, lambda lengths: lengths[0] <= per_block * lengths[1])
    assert floor[:3] == ("T", "S", Fraction(1, per_block))
    assert (lifted(form, (5000, 7), [floor]), lifted(form, (3, 7), [floor])) == (long, (3, 7))


def test_the_skill_is_printed_as_it_is_packaged(cli):
    assert cli("explain", "agents").stdout == (EXAMPLE.parents[1] / "tilecalc" / "SKILL.md").read_text()


@needs_compiler
@pytest.mark.slow
def test_the_pytest_example_passes(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "kernel")
    done = subprocess.run([sys.executable, "-m", "pytest", "kernel"], cwd=tmp_path, capture_output=True, text=True)
    assert "4 passed" in done.stdout
