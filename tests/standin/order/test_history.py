"""The record of past accesses, against plain arrays of bytes."""

import subprocess
from pathlib import Path

from tests.objects import compile_object
from tilecalc.native.builds.toolchain import link


def test_history_finds_what_an_array_of_bytes_finds_and_stays_small():
    order = Path(__file__).parents[3] / "tilecalc/standin/runtime/kernel/checks/order"
    flags = ["-std=c++17", "-O2", f"-I{order.parents[2]}", f"-I{order.parents[3] / 'include'}"]
    sources = (Path(__file__).with_name("history_check.cpp"), order / "spans.cpp", order / "history.cpp")
    program = link([compile_object(source.resolve(), flags) for source in sources], [])
    printed = subprocess.run([program], capture_output=True, text=True, check=True).stdout
    wrong_overlaps, wrong_searches, entries_for_200_000_tiles = map(int, printed.split())
    assert (wrong_overlaps, wrong_searches) == (0, 0)
    assert entries_for_200_000_tiles <= 64
