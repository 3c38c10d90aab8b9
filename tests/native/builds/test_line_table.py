"""The lines that an optimised kernel reached, against gcov on the same source without optimisation."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tilecalc.native.builds.line_table import LineTable
from tilecalc.native.operator import Operator
from tilecalc.spec.launch import Launch

pytestmark = pytest.mark.skipif(not (shutil.which("g++") and shutil.which("gcov")), reason="needs g++ and gcov")
DEPTHS = Path(__file__).parents[2] / "operators/depths"
KERNEL = DEPTHS / "op_kernel/depths.cpp"


@pytest.fixture(scope="module")
def gcov(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gcov")
    shutil.copy(Path(__file__).with_name("plain_api.h"), folder / "kernel_operator.h")
    subprocess.run(["g++", "--coverage", "-w", "-I.", KERNEL, "-o", "depths"], cwd=folder, check=True)

    def lines(*words):
        (folder / "depths.gcda").unlink(missing_ok=True)
        subprocess.run([folder / "depths", *map(str, words)], check=True)
        files = json.loads(subprocess.check_output(["gcov", "--json-format", "--stdout", "depths"], cwd=folder))[
            "files"
        ]
        [counted] = [file["lines"] for file in files if file["file"] == str(KERNEL)]
        ran = {line["line_number"] for line in counted if line["count"]}
        return {line["line_number"]: line["line_number"] in ran for line in counted}

    return lines


@pytest.fixture(scope="module")
def operator():
    with Operator(DEPTHS) as opened:
        yield opened


@pytest.mark.parametrize(
    ("key", "mode", "length"), [(1, 0, 9), (2, 0, 9), (1, 1, 9), (1, 1, 40_000), (1, 3, 9), (2, 7, 9), (1, 8, 9)]
)
def test_the_lines_agree_with_gcov(gcov, operator, key, mode, length):
    launch = Launch(shape=[length], dtype=("fp32", "fp16")[key - 1], attrs={"mode": mode}, cores=1)
    recording = operator.judge(launch, accesses_only=True).outcome.trial.first.recording
    by_place = LineTable(recording.library).lines(recording.answer.reached)
    assert {file for file, _ in by_place} == {str(KERNEL)}
    ours, theirs = {line: ran for (_, line), ran in by_place.items()}, gcov(key, mode, length)
    both = ours.keys() & theirs.keys()
    assert {line: ours[line] for line in both} == {line: theirs[line] for line in both}
    texts = dict(enumerate(KERNEL.read_text().splitlines(), 1))
    assert {line for line in theirs if texts[line].endswith(");") and "GET_TILING" not in texts[line]} - both <= {
        line for line, text in texts.items() if "SetGlobalBuffer" in text or "constexpr" in text
    }


@pytest.mark.parametrize(("length", "steps"), [(1, 1), (16_384, 1), (16_385, 2), (5 * 16_384, 5)])
def test_a_step_is_a_tile(operator, length, steps):
    launch = Launch(shape=[length], dtype="fp32", cores=1)
    answer = operator.judge(launch, accesses_only=True).outcome.trial.first.recording.answer
    assert (answer.load_steps, answer.store_steps) == (steps, steps)
