"""Copies of an operator with one fault put in."""

import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
FAULTS = ROOT / "tests/faults"


def patched(name, tmp_path):
    folder = shutil.copytree(ROOT / "examples" / name.partition(".")[0], tmp_path / "operator")
    subprocess.run(["patch", "-sp1", "-i", FAULTS / f"edits/{name}.patch"], cwd=folder, check=True)
    return folder


def changed(name, tmp_path, old, new, among=ROOT / "examples"):
    folder = shutil.copytree(among / name, tmp_path / "operator")
    [kernel] = (folder / "op_kernel").glob("*.cpp")
    text = kernel.read_text()
    assert old in text
    kernel.write_text(text.replace(old, new))
    return folder
