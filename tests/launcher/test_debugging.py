"""--save-tensors and --debug."""

import re
import shutil
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest

import tilecalc
from tests.launcher import rows
from tests.launcher.rows import FLAGS, KERNEL, TENSORS, golden, launch
from tests.native.host.support import line_with, needs_compiler
from tests.operators.table import PORTS_FOLDER
from tilecalc.native.judge.tensor_files import save_tensors

RUN = ["run", KERNEL, "--launcher", KERNEL.with_suffix(".py"), *FLAGS]
GOLDEN = ["--golden", KERNEL.with_suffix(".py")]


def names_in(folder):
    return sorted(each.name.removesuffix(".npy") for each in folder.iterdir())


@needs_compiler
def test_the_files_hold_the_case_also_when_it_fails(cli, tmp_path):
    assert cli(*RUN, *GOLDEN, "--attr", "fault=1", "--save-tensors", tmp_path / "new" / "dump").exit_code == 1
    dump = tmp_path / "new" / "dump"
    assert names_in(dump) == ["cache", "cache.golden", "cache.out", "firsts.golden", "firsts.out", "x"]
    x, cache, out, wanted = (np.load(dump / f"{name}.npy") for name in ("x", "cache", "cache.out", "cache.golden"))
    assert np.array_equal(wanted, np.concatenate([x + 3, cache[5:]]))
    assert np.flatnonzero((out != wanted).any(axis=1)).tolist() == [5]
    report = tilecalc.run(KERNEL, **TENSORS, launcher=launch, golden=golden, attrs={"fault": 1})
    assert sorted(report.tensors) == names_in(dump) and np.array_equal(report.tensors["cache.out"], out)
    # The same folder again, with one of its files as the input, and with no golden.
    assert cli(*RUN, "--data", f"cache={dump}/cache.out.npy", "--save-tensors", dump).exit_code == 0
    assert names_in(dump) == ["cache", "cache.out", "firsts.out", "x"]
    assert np.array_equal(np.load(dump / "cache.npy"), out)


def test_a_users_file_is_never_replaced(tmp_path):
    ours = np.arange(4, dtype=np.float32)
    save_tensors({"x": ours, "y.out": ours}, tmp_path)
    np.save(tmp_path / "y.golden.npy", ours)
    np.save(tmp_path / "x.npy", ours + 1)
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    with pytest.raises(tilecalc.InputError, match=r"has x.npy, which tilecalc did not write"):
        save_tensors({"y.out": ours * 2, "x": ours}, tmp_path)
    save_tensors({"x": ours + 1, "y.out": ours}, tmp_path)
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


def test_bfloat16_is_saved_as_numbers_that_numpy_reads(tmp_path):
    save_tensors({"x": np.array([[1.5, -3e38]], ml_dtypes.bfloat16), "s": np.array(2, ml_dtypes.bfloat16)}, tmp_path)
    assert np.load(tmp_path / "x.npy").tolist() == [[1.5, float(ml_dtypes.bfloat16(-3e38))]]
    assert np.load(tmp_path / "s.npy").tolist() == 2
    save_tensors({"q": np.array([1.5], ml_dtypes.float8_e5m2)}, tmp_path)
    assert np.load(tmp_path / "q.npy").tolist() == [1.5]


@needs_compiler
def test_each_member_of_a_list_has_a_file(tmp_path):
    inputs = ["parts=40", "parts=40", "indices=6", "counter=1"]
    tilecalc.run(PORTS_FOLDER, inputs=inputs, results=["y=6"], data={"stride": [1]}, save_tensors=tmp_path)
    assert {"parts.0", "parts.1", "y.out"} <= set(names_in(tmp_path))


@needs_compiler
def test_a_case_that_is_too_large_keeps_its_verdict(cli, tmp_path):
    words = [each if each != "cache=9x24" else "cache=100000000x24" for each in RUN]
    done = cli(*words, "--save-tensors", tmp_path)
    assert (done.exit_code, names_in(tmp_path)) == (0, []) and "too large to hold" in done.stderr


def test_without_gdb_the_message_says_so(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    done = cli(*RUN, "--debug")
    assert done.exit_code == 2 and "--debug: gdb is not installed" in done.stderr


@needs_compiler
@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")
@pytest.mark.parametrize(
    ("fault", "words", "row"),
    [
        (rows.WRITES_PAST_END, "// past the end", 4),
        (rows.NUDGES_NEXT_ROW, "// nudge", 4),
        (rows.SKIPS_LAST_FIRST, "DataCopyPad(firstsGm", 3),
    ],
)
def test_gdb_stops_at_the_fault_with_its_variables_each_time(fault, words, row):
    command = [sys.executable, "-m", "tilecalc", *RUN, *GOLDEN, "--attr", f"fault={fault}", "--debug"]
    typed = "print row\nrun\nprint row\nframe\n"
    done = subprocess.run(command, input=typed, capture_output=True, text=True, timeout=300)
    assert done.returncode == 1
    assert re.findall(r"\$\d = (\d+)", done.stdout) == [str(row)] * 2
    assert f"rows.cpp:{line_with(rows.KERNEL, words)}\n" in done.stdout.rpartition("$2")[2]
