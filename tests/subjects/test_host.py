"""Host commands that misbehave."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.processes import heed_interrupts
from tilecalc import plan
from tilecalc.subjects.host_protocol import NoAnswer, parse_answer

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

# A correct block-factor host for one core, but for what it does first.
HOST = """
import math, os, subprocess, sys, time
for line in sys.stdin:
    shape = line.split()[3]
    size = 1 if shape == "scalar" else math.prod(map(int, shape.split("x")))
    {first}
    print(1, size, size, 256, flush={flush})
"""
LEAVES_A_CHILD = "child = subprocess.Popen(['sleep', '600']); open('pids', 'a').write(f'{os.getpid()} {child.pid}\\n')"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    Path("cases.json").write_text(json.dumps({"cases": [{"shape": size} for size in (16, 17, 18)]}))


def host(first="pass", flush=True):
    Path("host.py").write_text(HOST.format(first=first, flush=flush))
    return ["--scheme", "block-factor", "--host-cmd", shlex.join([sys.executable, "-S", "host.py"])]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def assert_nothing_is_left():
    pids = Path("pids").read_text().split()
    assert pids
    wait_until(lambda: not any(map(is_running, pids)))


@pytest.mark.parametrize(
    ("misdeed", "message"),
    [
        ("os.kill(os.getpid(), 9)", "died of signal 9"),
        ("sys.exit('no tile')", "exited with status 1 before it answered. Its stderr ends: no tile"),
        ("time.sleep(600)", "no answer in time"),
        ("print('1 17 17', flush=True); continue", "3 numbers, but the block dim and"),
        ("print('1 17 17.0 256', flush=True); continue", "17.0"),
        ("os.write(1, b'\\xff\\x1b[2J\\n'); continue", "\\x1b[2J"),
        ("print('9' * 10**6, flush=True)", "a line of over"),
    ],
)
def test_a_failure_is_a_finding_for_its_shape_alone(cli, misdeed, message):
    result = cli("check", "cases.json", *host(f"if size == 17: {misdeed}"), "--host-timeout", 2, "-f", "json")
    before, failed, after = json.loads(result.stdout)["cases"]
    assert (result.exit_code, before["ok"], after["ok"], after["tiling"]["totalNum"]) == (1, True, True, 18)
    [finding] = failed["findings"]
    assert finding["code"] == "host-failed" and message in finding["message"]


def test_a_sweep_goes_on_after_a_crash_and_shrinks_it(cli):
    flags = host("if 15 <= size <= 17: sys.exit(3)")
    document = json.loads(cli("sweep", *flags, "--dtype", "fp16", "--cases", 100, "-f", "json").stdout)
    [failure] = document["failures"]
    assert (document["tried"], failure["code"], failure["case"]["shape"]) == (100, "host-failed", [15])


def test_the_hosts_values_are_judged_and_its_skips_are_listed(cli):
    first = "size -= size == 17\n    if size == 18: print('skip', flush=True); continue"
    document = json.loads(cli("check", "cases.json", *host(first), "-f", "json").stdout)
    assert [(report["ok"], report["recipe"]) for report in document["cases"]] == [(True, None), (False, None)]
    assert "skip" in document["skipped"][0]["reason"]


@pytest.mark.parametrize(
    ("first", "flush", "cause"),
    [
        ("sys.exit(1)", True, "exited with status 1"),
        ("print('starting')", True, "'starting'"),
        ("pass", False, "flush"),
        ("time.sleep(600)", True, "no answer in time"),
        ("print('skip', flush=True); continue", True, "nothing was checked"),
    ],
)
def test_a_command_that_never_answers_ends_the_sweep(cli, first, flush, cause):
    result = cli("sweep", *host(first, flush), "--host-timeout", 1)
    assert (result.exit_code, result.stdout) == (2, "") and cause in result.stderr


def test_no_shell_reads_the_command(cli):
    result = cli("sweep", "--scheme", "block-factor", "--host-cmd", "./missing; touch made")
    assert (result.exit_code, Path("made").exists()) == (2, False) and "cannot run" in result.stderr


def test_no_process_is_left_behind(cli):
    assert cli("check", "cases.json", *host(f"{LEAVES_A_CHILD}; assert size != 17")).exit_code == 1
    assert_nothing_is_left()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_no_process_is_left_behind_after_a_signal(number):
    with subprocess.Popen(
        [sys.executable, "-m", "tilecalc", "sweep", *host(f"{LEAVES_A_CHILD}; time.sleep(600)"), "--host-timeout=600"],
        stderr=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])},
        preexec_fn=heed_interrupts,
    ) as process:
        wait_until(lambda: Path("pids").exists() and Path("pids").read_text())
        process.send_signal(number)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 128 + number and b"Traceback" not in errors
    assert_nothing_is_left()


LAYOUT = plan(shape=16, scheme="block-factor", replay="off").layout
WORDS = st.sampled_from([b"1", b"-1", b"0x10", b"skip", b"1e3", b"9" * 5000, b"\xff", b"\r"]) | st.binary(max_size=4)


@given(st.lists(WORDS, max_size=5).map(b" ".join))
def test_any_line_is_an_answer_or_gets_a_printable_message(line):
    try:
        answer = parse_answer(line, LAYOUT)
    except NoAnswer as failure:
        assert failure.message.isprintable() and failure.help
    else:
        assert b"skip" in line.lower() if answer is None else len(answer.values) == 3


def test_rows_that_mix_dtypes_are_not_put_to_a_host_that_is_told_only_one(cli):
    Path("a.csv").write_text(
        "op_name;input_shapes;input_dtypes;output_dtypes\n"
        "add;((8,),(8,));('fp16','fp32');('fp32',)\n"
        "cast;((8,),);('fp16',);('fp32',)\n"
        "less;((8,),(8,));('fp16','fp16');('bool',)\n"
    )
    document = json.loads(cli("check", "a.csv", *host(), "-f", "json").stdout)
    assert [case["line"] for case in document["cases"]] == [4]
    assert ["float16 and float32" in row["reason"] for row in document["skipped"]] == [True, True]
