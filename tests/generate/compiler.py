"""Compiling and running generated C++."""

import shutil
import subprocess

import pytest

needs_compiler = pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")

WARNINGS = ("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wsign-conversion", "-Werror")
SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")


def run(command, lines=(), folder=None):
    """The command's lines of output. It must succeed, with nothing on stderr."""
    text = "".join(f"{line}\n" for line in lines)
    done = subprocess.run(command, input=text, capture_output=True, text=True, cwd=folder, timeout=600, check=False)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr[:4000]
    return done.stdout.splitlines()


def build(folder, files, *flags):
    """Writes the files, and compiles the .cpp among them into one program."""
    for name, text in files.items():
        (folder / name).write_text(text)
    sources = [name for name in files if name.endswith(".cpp")]
    run(["g++", "-std=c++17", "-fno-exceptions", *WARNINGS, *flags, *sources, "-o", "program"], folder=folder)
    return folder / "program"
