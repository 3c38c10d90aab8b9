"""A fault of the source, a missing compiler and a limit of the machine each get their own error."""

import shutil

import pytest

from tests.objects import compile_object
from tilecalc import InputError
from tilecalc.machine import MachineLimit
from tilecalc.native.builds.compiler import CompileError

COMPILERS = [name for name in ("g++", "clang++") if shutil.which(name)]


def built(project, text="int value = 1;\n"):
    (project / "main.cpp").write_text(text)
    return compile_object(project / "main.cpp", [])


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [("CXX", "no-c++", "that CXX names"), ("PATH", "/no", "no C"), ("CXX", "false", "fails on an empty file")],
)
def test_a_missing_or_broken_compiler_is_named(project, monkeypatch, name, value, words):
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=words):
        built(project)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_first_error_is_the_message_whatever_the_source_says(project, monkeypatch, compiler):
    monkeypatch.setenv("CXX", compiler)
    source = 'int a = nonsense; // x: No space left on device\n#error out of memory\nstatic_assert(false, "Killed");\n'
    with pytest.raises(CompileError, match=r"error.*(nonsense|out of memory)"):
        built(project, source)


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ("ulimit -v 40000", "memory"),
        ("kill -KILL $$", "killed by signal 9"),
        # In place of our own -o, which is the last two words.
        ('set -- "${@:1:$#-2}" -S -o "$0.full"', "disk space"),
    ],
)
def test_a_limit_of_the_machine_is_no_compile_error_and_is_not_kept(project, monkeypatch, compiler, trouble, words):
    marker, wrapper = project.parent / "in-trouble", project.parent / "wrapper"
    wrapper.write_text(f'#!/bin/bash\nif [ -e "{marker}" ]; then {trouble}; fi\nexec {compiler} "$@"\n')
    wrapper.with_suffix(".full").symlink_to("/dev/full")
    wrapper.chmod(0o755)
    monkeypatch.setenv("CXX", str(wrapper))
    built(project, "")
    marker.touch()
    with pytest.raises(MachineLimit, match=words):
        built(project)
    marker.unlink()
    assert b"value" in built(project).read_bytes()
