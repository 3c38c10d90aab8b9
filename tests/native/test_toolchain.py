"""The build cache."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tilecalc import InputError
from tilecalc.native.builds import toolchain
from tilecalc.native.builds.compiler import CompileError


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
    assert len(list((folder.parent / "cache").rglob("*.o"))) == 1


def test_the_first_error_is_the_message(folder):
    (folder / "second/value.h").write_text("#define VALUE nonsense\n")
    with pytest.raises(CompileError, match=r"error.*nonsense"):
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
