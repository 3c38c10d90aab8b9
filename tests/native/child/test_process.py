"""Tools under limits."""

import sys

from tests.processes import has_ended
from tilecalc.native.child import process
from tilecalc.native.child.process import run_child


def python(code, seconds=10):
    return run_child([sys.executable, "-S", "-c", f"import os, sys, time\n{code}"], seconds)


def test_only_the_start_of_what_is_printed_is_kept():
    assert python("print('x' * 10**6)") == (0, "x" * process.MAX_PRINTED_BYTES, False)


def test_a_childs_child_is_killed():
    assert has_ended(int(python("pid = os.fork()\nprint(pid) if pid else time.sleep(600)").printed))


def test_limits_on_time_and_memory(monkeypatch):
    monkeypatch.delenv("TILECALC_SANITIZE", raising=False)
    assert python("while True: pass", seconds=1).timed_out
    assert "MemoryError" in python(f"bytes({process.MAX_CHILD_MEMORY_BYTES})").printed
    monkeypatch.setattr(process, "_CLOCK_GRACE_SECONDS", 0)
    assert python("time.sleep(600)", seconds=0.02).timed_out
