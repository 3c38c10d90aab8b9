"""The manual's examples run, and print what it shows.

In a `console` block, `$ ` starts a command, a trailing backslash continues it, and the other lines are its stdout and
stderr, where a line `...` stands for any lines. A block with title="NAME" is first written to that file. Each page runs
from top to bottom in its own copy of configs/ and examples/.
"""

import doctest
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from docs import generate

ROOT = Path(__file__).resolve().parents[1]
PAGES = generate.PAGES
BLOCK = re.compile(r'^```(\S*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def shows(shown, printed):
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line) + r" *\n" for line in shown.splitlines())
    return re.fullmatch(pattern, printed) is not None


def run(command, folder):
    path = os.pathsep.join((sysconfig.get_path("scripts"), os.environ["PATH"]))
    environment = {**os.environ, "PATH": path, "NO_COLOR": "1", "COLUMNS": "80", "PYTHONUTF8": "1"}
    done = subprocess.run(
        ["bash", "-c", f"exec 2>&1\n{command}"], cwd=folder, env=environment, stdout=subprocess.PIPE, encoding="utf-8"
    )
    assert done.returncode in (0, 1) or done.stdout.startswith("error: "), f"$ {command}\n{done.stdout}"
    return done.stdout


def test_an_example_that_differs_is_noticed():
    assert shows("a\n...\nd\n", "a\nb\nc\nd\n")
    assert not shows("a\n...\nd\n", "a\nb\nc\n")
    assert not shows("a\n", "a\nb\n")


# These compile the most, or have the same examples as the README.
SLOW_PAGES = ("simt.md", "your-operator.md", "your-operator.zh-CN.md", "sweep.md", "codegen.md", "README.zh-CN.md")


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.slow] * (page.name in SLOW_PAGES))
        for page in PAGES
        if "```console" in page.read_text("utf-8")
    ],
)
def test_examples(page, tmp_path):
    text = page.read_text("utf-8")
    for program in ("bash", *["g++"] * ("$ g++" in text)):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    for folder in ("configs", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for language, title, body in BLOCK.findall(text):
        if title:
            (tmp_path / title).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / title).write_text(body, "utf-8")
        elif language == "console":
            assert body.startswith("$ ")
            for command, shown in COMMAND.findall(body):
                printed = run(command, tmp_path)
                assert shows(shown, printed), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_generated_parts_are_current(page):
    assert page.read_text("utf-8") == generate.current(page), "run: python -m docs.generate"


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in (ROOT / "README.md").read_text("utf-8").splitlines() if "bin/pytest" in line)
    assert command in (ROOT / ".ci" / "run").read_text().splitlines()


def test_python_examples():
    outcome = doctest.testfile(str(ROOT / "docs" / "cases.md"), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed
