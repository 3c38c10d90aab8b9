"""An earlier report is never read as the result of a later command, and bad input loses nothing else."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.operators.table import TWINS_FOLDER
from tilecalc import api
from tilecalc.output import formats

PLAN = "plan --shape 64 --replay off"
RUN = f"run {shlex.quote(str(TWINS_FOLDER))} --shape 8"
# Each command that passes, with its formats.
PASSING = {
    PLAN: [name for name in formats.PLAN_FORMATS if name not in formats.STRUCT_FORMATS],
    "verify --shape 64 --scheme block-factor --tiling 64,64,64 --block-dim 1": ["text", "json"],
    "compare --shape 64 --replay off": ["text", "json"],
    "check cases.json": formats.CHECK_FORMATS,
    "sweep --scheme big-small --cases 3": formats.SCHEME_SWEEP_FORMATS,
    RUN: formats.RUN_FORMATS,
    f"sweep {shlex.quote(str(TWINS_FOLDER))} --shape 8 --dtype fp32": formats.OPERATOR_SWEEP_FORMATS,
}


@pytest.fixture
def typed(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cases.json").write_text('{"cases": [{"shape": 64}]}')
    return lambda line: cli(*shlex.split(line))


def reason_in(name, output_format):
    """Fails unless a reader of the format would see that there is no verdict."""
    text = Path(name).read_text(encoding="utf-8")
    if output_format in ("json", "summary"):
        assert json.loads(text)["ok"] is False
        return json.loads(text)["reason"]
    if output_format == "junit":
        suites = ElementTree.fromstring(text)
        assert (suites.get("tests"), suites.get("errors")) == ("1", "1")
        return suites.find(".//error").get("message")
    if output_format == "sarif":
        [invocation] = json.loads(text)["runs"][0]["invocations"]
        assert invocation["executionSuccessful"] is False
        return invocation["toolExecutionNotifications"][0]["message"]["text"]
    assert {"text": "NO VERDICT", "github": "::error ", "html": "<title>NOT JUDGED"}[output_format] in text
    return text


@pytest.mark.parametrize("line", PASSING, ids=lambda line: line[:8])
def test_every_report_gives_way_to_the_reason_why_there_is_none(typed, line):
    for output_format in PASSING[line]:
        writing = f"{line} -f {output_format} -o report"
        assert typed(writing).exit_code == 0
        assert typed(f"{writing} --shapes").exit_code == 2
        assert "--shapes" in reason_in("report", output_format)
        assert typed(f"{writing} --soc Nowhere").exit_code == 2
        assert "Nowhere" in reason_in("report", output_format)


@pytest.mark.parametrize(
    "line",
    [
        "plan --shape -o a.json",
        "plan --strict=1 --output=a.json",
        "plan -oa.json --shape",
        "plan --shape 8 -f yaml -o a.json",
        "plan --shape 8 --shape 9 -o a.json",
        "--strict plan --shape 8 -o a.json",
        "check missing.toml -o a.json",
        "sweep missing -o a.json",
    ],
)
@pytest.mark.parametrize("is_there", [False, True])
def test_a_mistake_anywhere_in_the_line(typed, line, is_there):
    assert not is_there or typed(f"{PLAN} -o a.json").exit_code == 0
    result = typed(line)
    assert result.exit_code == 2 and reason_in("a.json", "json") in result.stderr


def test_source_that_does_not_compile(typed):
    assert typed(f"{RUN} -o a.xml --timeline t.json").exit_code == 0
    assert json.loads(Path("t.json").read_text())["traceEvents"]
    Path("kernel.cpp").write_text(
        '#include "absent.h"\nextern "C" __global__ __aicore__ void k(GM_ADDR x, GM_ADDR y) {}'
    )
    assert typed("run kernel.cpp --shape 8 --block-dim 1 -o a.xml --timeline t.json").exit_code == 2
    assert reason_in("a.xml", "junit") and "absent.h" in Path("a.xml").read_text()
    assert json.loads(Path("t.json").read_text())["traceEvents"] == []


def test_a_report_that_starts_with_what_was_not_swept(typed):
    shutil.copytree(TWINS_FOLDER, "op")
    Path("op/alone.cpp").write_text("__global__ __aicore__ void k(GM_ADDR x) {}")
    assert typed("sweep op --shape 8 --dtype fp32 -o report").exit_code == 0
    assert Path("report").read_text().startswith("Not swept")
    assert typed("sweep op --shapes -o report").exit_code == 2
    assert "--shapes" in reason_in("report", "text")


def test_a_run_that_the_host_refuses_has_its_own_report(typed):
    assert typed(f"{RUN} --attr form=host_refuses -o a.json").exit_code == 2
    assert "no tiling" in reason_in("a.json", "json") and json.loads(Path("a.json").read_text())["ending"] == "refused"
    typed(f"{RUN} --attr form=host_refuses -o a.txt")
    assert typed(f"{RUN} --shapes -o a.txt").exit_code == 2 and "--shapes" in reason_in("a.txt", "text")


@pytest.mark.parametrize(("error", "words"), [(KeyError(), "a bug in tilecalc"), (KeyboardInterrupt(), "interrupted")])
def test_a_bug_and_ctrl_c(typed, monkeypatch, error, words):
    def fail(*_, **__):
        raise error

    typed(f"{PLAN} -o a.json")
    monkeypatch.delenv("TILECALC_DEBUG")
    monkeypatch.setattr(api, "evaluate", fail)
    typed(f"{PLAN} -o a.json")
    assert words in reason_in("a.json", "json")


def test_sigkill(typed):
    assert typed("check cases.json -o a.xml").exit_code == 0
    command = [sys.executable, "-m", "tilecalc", "check", "cases.json", "--scheme", "big-small", "-o", "a.xml"]
    # The host command kills tilecalc, which has the number of the shell that it replaces.
    host = shlex.join([sys.executable, "-c", "import os; os.kill(int(os.environ['VICTIM']), 9)"])
    line = f"export VICTIM=$$; exec {shlex.join([*command, '--host-cmd', host])}"
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    assert subprocess.run(line, shell=True, env=environment, check=False).returncode == -9
    assert "killed" in reason_in("a.xml", "junit")


def test_a_link_stays_a_link(typed):
    typed(f"{PLAN} -o real.json")
    Path("link.json").symlink_to("real.json")
    typed("plan -o link.json")
    assert Path("link.json").is_symlink() and "--shape" in reason_in("real.json", "json")


def test_a_pipe_is_not_opened_for_a_notice(typed):
    os.mkfifo("pipe.json")
    assert typed("plan -o pipe.json").exit_code == 2 and Path("pipe.json").is_fifo()


def test_a_report_is_emptied_where_there_is_no_room_for_a_notice(typed, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    typed(f"{PLAN} -o a.json")
    monkeypatch.setattr(os, "fsync", disk_full)
    assert (typed(f"{PLAN} -o a.json").exit_code, Path("a.json").read_text()) == (2, "")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("verify --tiling plan.json --cores 0 -o plan.json", "--cores"),
        ("verify --tilng=plan.json -o ./plan.json", "plan.json"),
        ("verify --tiling plan.json -f c -o plan.json", "also a file of --tiling"),
        ("run op/op_kernel/twins.cpp --tiling plan.json -o plan.json", "also a file of --tiling"),
        ("run op --shape 8 --timeline link.json --tiling plan.json", "also a file of --tiling"),
        ("run op/op_kernel/twins.cpp --shape 8 -o op/op_kernel/twins.cpp", "also a file of this command"),
        ("run op --shape 8 -o op/op_kernel/twins.cpp", "a source file in op"),
        ("sweep op --lcov op/op_kernel/twins.cpp", "a source file in op"),
        ("run op --shape 8 --golden golden.py:f -o golden.py", "also a file of --golden"),
        ("check plan.json -o plan.json", "also a file of this command"),
        ("plan --shape 8x -o cases.json", "--shape"),
        ("plan --shape 8x -o tiling.h", "--shape"),
        ("run missing -o golden.py", "missing"),
        ("run missing -o new.cpp", "missing"),
        ("sweep --scheme none --save cases.json", "--scheme"),
        ("plan --help -o plan.json", "Usage"),
    ],
)
def test_inputs_and_other_files_are_left_as_they_are(typed, line, words):
    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    shutil.copytree(TWINS_FOLDER, "op")
    typed(f"{PLAN} -o plan.json")
    typed(f"{PLAN} -o tiling.h")
    Path("link.json").symlink_to("plan.json")
    Path("golden.py").write_text("OK = 1\n")
    before = files()
    assert words in typed(line).output and files() == before


def test_verify_may_bring_its_report_up_to_date(typed):
    typed(f"{PLAN} -o plan.json")
    planned = json.loads(Path("plan.json").read_text())
    assert typed("verify --tiling plan.json -o plan.json").exit_code == 0
    verified = json.loads(Path("plan.json").read_text())
    assert (verified["ok"], verified["recipe"], verified["tiling"]) == (True, None, planned["tiling"])
