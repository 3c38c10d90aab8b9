"""The build cache heals, keeps to its size, and is shared safely."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.native.host.support import write
from tests.objects import compile_object
from tilecalc import InputError
from tilecalc.native.builds import compiler, toolchain
from tilecalc.native.builds.cache import digest, generated_file, generated_folder, made_once, remembered

DAMAGES = {
    "emptied": lambda path: path.write_bytes(b""),
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-3]),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "deleted": lambda path: path.unlink(),
}
ENTRY_BYTES = 100_000


def answer(project):
    """It uses each kind of entry: a generated file and folder, a note, a precompiled header, an object, a program."""
    compiler._find_compiler.cache_clear()
    number = remembered(digest("number"), lambda: 20)
    headers = generated_folder({"deep/one.h": "#define ONE 1\n"})
    source = generated_file("main.cpp", f'#include "deep/one.h"\nint main() {{ return ONE + TWO + {number}; }}\n')
    prelude = toolchain.precompiled("#define TWO 2\n", []).folder / toolchain.PRELUDE
    compiled = compile_object(source, ["-include", str(prelude), f"-I{headers}"])
    return subprocess.run([toolchain.link([compiled], ["-nodefaultlibs", "-lc"])], check=False).returncode


def files_of(cache):
    return sorted(path for path in cache.rglob("*") if path.is_file())


@pytest.mark.parametrize("damage", DAMAGES)
def test_each_damaged_file_is_made_again(project, cache, damage):
    assert answer(project) == 23
    files = files_of(cache)
    assert {"main.cpp", "one.h", "prelude.h.gch", "compiled.o", "program", "size.json"} <= {each.name for each in files}
    for path in files:
        DAMAGES[damage](path)
        damaged = path.exists() and path.read_bytes()
        assert answer(project) == 23, path
        # A damaged file that this run did not read would still break a later one.
        if path.name not in ("in-use", "size.json"):
            assert path.read_bytes() != damaged


def test_a_program_that_lost_its_permission_is_made_again(project, cache):
    answer(project)
    next(cache.rglob("program")).chmod(0o644)
    assert answer(project) == 23


@contextmanager
def other_process(code):
    """It has run the code, up to where that calls `wait`. It is killed at the end."""
    opening = (
        "import os, sys\nfrom tilecalc.native.builds.cache import *\n"
        "def wait(*_): print(flush=True); sys.stdin.read()\n"
        f"def entry(name): return made_once(digest(name), name, lambda path: path.write_bytes(bytes({ENTRY_BYTES})))\n"
    )
    with subprocess.Popen(
        [sys.executable, "-c", opening + code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        assert child.stdout.readline()
        yield
        child.kill()


def entry(name):
    return made_once(digest(name), name, lambda path: path.write_bytes(bytes(ENTRY_BYTES)))


def names_in(cache):
    return "".join(sorted(path.name for path in files_of(cache) if len(path.name) == 1))


def test_a_killed_builds_draft_is_removed_and_a_running_ones_is_not(cache):
    with other_process("made_once(digest('x'), 'x', lambda path: (path.touch(), wait()))"):
        entry("a")
        assert names_in(cache) == "ax"
    entry("b")
    assert names_in(cache) == "ab"
    assert not list(cache.glob("*/drafts/*"))


def test_the_least_recently_used_go_first_unless_they_are_in_use(cache, monkeypatch):
    def age(names, seconds):
        for name in names:
            os.utime(next(cache.glob(f"*/{digest(name)}")), (time.time() - seconds,) * 2)

    with other_process("for name in 'abcdef': entry(name)\nwait()"):
        age("b", 300), age("cd", 200), age("ef", 100)
    with other_process("entry('a'); wait()"):
        age("a", 400)
        entry("c")
        # With their folders, five entries fit in nine tenths of this, and six do not.
        monkeypatch.setenv("TILECALC_CACHE_SIZE", "640KiB")
        entry("g")
        assert names_in(cache) == "acefg"
        entry("h")
        entry("i")
        assert names_in(cache) == "acghi"
        monkeypatch.setenv("TILECALC_CACHE_SIZE", "0")
        entry("j")
        assert names_in(cache) == "acghij"
    monkeypatch.setenv("TILECALC_CACHE_SIZE", "1")
    entry("k")
    assert names_in(cache) == "cghijk"


def test_old_entries_of_an_earlier_release_go_and_other_files_stay(cache):
    old, recent, foreign = (f"object/{digest(name)}" for name in "abc")
    files = {f"{old}/.lock": "", f"{old}/a": "", f"{recent}/.lock": "", f"{recent}/b": "", f"{foreign}/c": ""}
    write(cache, files | {"source/mine/.lock": "", "source/mine/d": "", "e": "", "tilecalc-builds/f": ""})
    for path in cache.rglob("*"):
        if path != cache / recent:
            os.utime(path, (time.time() - 31 * 24 * 3600,) * 2)
    entry("g")
    assert names_in(cache) == "bcdefg"


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("TILECALC_CACHE", "/dev/null/x", "cannot write the build cache /dev/null/x"),
        ("TILECALC_CACHE_SIZE", "lots", "TILECALC_CACHE_SIZE: 'lots' is not a size"),
        ("TILECALC_CACHE_SIZE", "-1", "TILECALC_CACHE_SIZE: a size cannot be negative"),
    ],
)
def test_a_bad_setting_is_named(cache, monkeypatch, name, value, words):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=words):
        entry("a")
