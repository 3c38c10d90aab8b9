"""The build cache, and children under limits."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tilecalc import InputError
from tilecalc.native.builds import toolchain
from tilecalc.native.child import process
from tilecalc.native.child.process import run_child


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TILECALC_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("TILECALC_SANITIZE", raising=False)
    made = tmp_path / "my op 算子 $x #1"
    for name in ("first", "second"):
        (made / name).mkdir(parents=True)
    (made / "main.cpp").write_text('#include "value.h"\nint main() { return VALUE; }\n')
    (made / "second/value.h").write_text("#define VALUE 1\n")
    return made


def built(folder):
    flags = [f"-I{folder / 'first'}", f"-I{folder / 'second'}"]
    return toolchain.link([toolchain.compile_object(folder / "main.cpp", flags)], [])


def status_of(folder):
    return subprocess.run([built(folder)], check=False).returncode


def test_a_build_is_used_again_until_what_it_includes_changes(folder):
    header = folder / "second/value.h"
    first = built(folder)
    made_at = first.stat().st_mtime_ns
    assert (status_of(folder), built(folder).stat().st_mtime_ns) == (1, made_at)
    times = header.stat()
    header.write_text("#define VALUE 2\n")
    os.utime(header, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert status_of(folder) == 2
    (folder / "first/value.h").write_text("#define VALUE 3\n")
    assert status_of(folder) == 3


def test_concurrent_builds_give_one_result(folder):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(built, [folder] * 4))) == 1
    assert len(list((folder.parent / "cache/object").rglob("*.o"))) == 1


def test_the_first_error_is_the_message(folder):
    (folder / "second/value.h").write_text("#define VALUE nonsense\n")
    with pytest.raises(toolchain.CompileError, match=r"error.*nonsense"):
        built(folder)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("CXX", "no-such-c++", "that CXX names"),
        ("PATH", "/nowhere", "C\\+\\+ compiler"),
        ("TILECALC_CACHE", "/dev/null/x", "build cache"),
    ],
)
def test_a_missing_compiler_or_cache_is_named(folder, monkeypatch, name, value, words):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=words):
        built(folder)


def python(code, stdin=b"", seconds=10):
    return run_child([sys.executable, "-S", "-c", f"import os, sys, time\n{code}"], stdin, seconds)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_the_answer_is_apart_from_what_is_printed():
    ended = python(
        "print('x' * 10**6); os.write(int(os.environ['TILECALC_ANSWER_FD']), sys.stdin.buffer.read())", b"hi"
    )
    assert ended == (0, b"hi", "x" * process.MAX_PRINTED_BYTES, False)


def test_a_childs_child_is_killed():
    pid = int(python("pid = os.fork()\nprint(pid) if pid else time.sleep(600)").printed)
    for _ in range(500):
        if is_alive(pid):
            time.sleep(0.01)
    assert not is_alive(pid)


def test_limits_on_time_and_memory(monkeypatch):
    monkeypatch.delenv("TILECALC_SANITIZE", raising=False)
    assert python("while True: pass", seconds=1).timed_out
    assert "MemoryError" in python(f"bytes({process.MAX_CHILD_MEMORY_BYTES})").printed
    monkeypatch.setattr(process, "_CLOCK_GRACE_SECONDS", 0)
    assert python("time.sleep(600)", seconds=0.05).timed_out
