"""The machine never decides a verdict: not its CPUs, its limits, nor a signal."""

import json
import shutil
import signal
import subprocess
import sys
import time

import pytest

from tests.operators.table import SHAPES_FOLDER, TWINS_FOLDER
from tests.processes import descendants, has_ended, heed_interrupts
from tilecalc.native.child import work
from tilecalc.results.operator_sweep import Verdict
from tilecalc.suites.sweep.source.run import sweep_operator

TILECALC = [sys.executable, "-m", "tilecalc"]
FAULTY = [TWINS_FOLDER, "--attr", "form=no_core_offset", "--cases", "60", "--budget", "0.5"]


@pytest.mark.slow
def test_the_report_is_the_same_with_any_number_of_cpus(cli):
    def page(jobs):
        # It draws every case.
        result = cli("sweep", *FAULTY, "-f", "html", "-j", jobs)
        assert result.exit_code == 1
        return result.stdout.replace(f" -j {jobs}", "")

    assert page(1) == page(2) == page(7)


def test_a_golden_runs_on_the_main_thread(tmp_path):
    (tmp_path / "g.py").write_text(
        "import signal\ndef golden(x, y):\n    signal.signal(signal.SIGUSR2, signal.SIG_DFL)\n    return x + y\n"
    )
    flags = {"golden": tmp_path / "g.py", "cases": 20, "budget": 0.1, "dtype": "fp32", "max_elements": 10**4}
    sweep = sweep_operator(TWINS_FOLDER, flags, cpus=2)
    assert sweep.verdict is Verdict.OK and sweep.scope.value_checks["golden"] > 10


def test_a_run_needs_nothing_of_the_program_around_it_and_leaves_nothing():
    script = f"""
import os, socket, tilecalc
from tests.processes import descendants, has_ended
socket.setdefaulttimeout(30)
assert tilecalc.run({str(TWINS_FOLDER)!r}, shape=1000).ok
assert not tilecalc.run({str(TWINS_FOLDER)!r}, shape=2**20, attrs={{"form": "wild_pointer"}}).ok
assert all(map(has_ended, descendants(os.getpid())))
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=TWINS_FOLDER.parents[2])


@pytest.mark.slow
def test_the_budget_and_the_seed_choose_the_cases():
    def cases(**flags):
        return sweep_operator(SHAPES_FOLDER, {"cases": 40, "budget": 0.1, "attrs": ["kind=any"], **flags}).scope.marks

    assert cases() == cases() != cases(seed=1)
    assert cases() != cases(budget=8)


def under(limit, *arguments):
    script = f'ulimit {limit} && exec "$@"'
    return subprocess.run(["sh", "-c", script, "sh", *TILECALC, *map(str, arguments)], capture_output=True, text=True)


@pytest.mark.slow
def test_a_few_gigabytes_of_addresses_give_the_same_report(cli):
    free = cli("sweep", *FAULTY, "-f", "json")
    limited = under("-v 2000000", "sweep", *FAULTY, "-f", "json")
    assert (limited.returncode, json.loads(limited.stdout)) == (1, json.loads(free.stdout))


@pytest.mark.parametrize(("limit", "words"), [("-v 800000", "800,000 KiB (ulimit -v)"), ("-f 2000", "(ulimit -f)")])
def test_a_limit_that_is_too_low_is_named(cli, limit, words):
    assert cli("run", TWINS_FOLDER, "--shape", "8", "--dtype", "fp32").exit_code == 0
    result = under(limit, "run", TWINS_FOLDER, "--shape", "80000000", "--dtype", "fp32", "--op", "add")
    assert result.returncode == 2 and words in " ".join(result.stderr.split())


def test_a_case_that_the_clock_stops_makes_the_sweep_incomplete(monkeypatch):
    # As on a machine that is far too slow.
    monkeypatch.setattr(work, "_GUARD_FACTOR", 0)
    monkeypatch.setattr(work, "_GUARD_GRACE_SECONDS", 0.05)
    sweep = sweep_operator(TWINS_FOLDER, {"dtype": "fp32", "cases": 1, "budget": 100, "max_elements": 2**34})
    assert (sweep.verdict, sweep.failures) == (Verdict.INCOMPLETE, ())


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, signal.SIGINT])
def test_nothing_outlives_a_sweep_of_a_folder(tmp_path_factory, number):
    folder = tmp_path_factory.getbasetemp() / "slow operators"
    for name in "ab":
        shutil.copytree(TWINS_FOLDER, folder / name, dirs_exist_ok=True)
    flags = ["--attr", "form=slow", "--shape", "8", "--dtype", "fp32", "--timeout", "600", "-j", "2"]
    command = [*TILECALC, "sweep", folder, *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_interrupts) as sweep:
        # Python's two helpers, and for each operator a process, its watcher, and two workers with a child each.
        while len(running := descendants(sweep.pid)) < 14 and sweep.poll() is None:
            time.sleep(0.05)
        sweep.send_signal(number)
        assert running and all(map(has_ended, running))
        assert "Traceback" not in sweep.stderr.read()
