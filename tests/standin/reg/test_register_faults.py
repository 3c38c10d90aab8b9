"""Each fault of register-level code, beside a twin that is correct. All compute twice their input."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.standin import harness
from tilecalc.rules.target import TARGETS

SOURCE = Path(__file__).with_name("twins.cpp")
PAIRS = re.findall(r"\w+", re.search(r"kPairs\[\].*?\{(.*?)\}", SOURCE.read_text(), re.DOTALL)[1])
X = np.arange(200, dtype=np.float32)

# For each pair: the code, the severity and the mark on the line of its findings.
FINDINGS = {
    "tail": {("buffer-overrun", "error", "store"), ("buffer-overrun", "warning", "load")},
    "rounds": {("buffer-overrun", "error", "round")},
    "misaligned": {("unaligned-ub", "error", "load"), ("buffer-overrun", "warning", "load")},
    "misaligned_store": {("unaligned-ub", "error", "store")},
    "junk_in_sum": {("buffer-overrun", "warning", "summed")},
    "register_never_set": set(),
    "no_pre": {("api-rule", "warning", "unprepared")},
    "no_post": {("lost-store", "error", "unfinished")},
    "load_after_store": {("missing-barrier", "error", "reloaded")},
    "rows_in_place": {("missing-barrier", "error", "row")},
    "store_after_load": {("missing-barrier", "warning", "overtaking")},
    "scalar_after_store": {("missing-barrier", "error", "scalar")},
    "beside_copy": {("race", "error", "load")},
    "endless": {("loop-wraps", "error", "endless")},
    "below_zero": {(code, "error", mark) for code in ("loop-wraps", "buffer-overrun") for mark in ("load", "store")},
    "gathered": {("buffer-overrun", "error", "scatter")},
    "wrong_dtype": {("unsupported", "error", "dtype")},
    "many_tiles": {("unaligned-ub", "error", "store")},
    "repeated": {("race", "error", "load")},
    "own_copies": set(),
    "polls_by_copy": set(),
    "by_positions": {("race", "error", "unordered")},
}


def run(pair, faulty, **request):
    numbers = [PAIRS.index(pair), faulty]
    return harness.run(SOURCE, [X], [(len(X), np.float32)], numbers, target=TARGETS["3510"], **request)


def marked(result):
    lines = SOURCE.read_text().splitlines()
    return {
        (str(each.code), each.severity, lines[each.line - 1].partition("// @")[2]) for each in result.recording.findings
    }


@pytest.mark.parametrize("holds_values", [True, False])
@pytest.mark.parametrize("pair", PAIRS)
def test_a_fault_is_found_at_its_line(pair, holds_values):
    assert marked(run(pair, True, holds_values=holds_values)) == FINDINGS[pair]


@pytest.mark.parametrize("pair", PAIRS)
def test_its_twin_has_no_finding_and_the_right_values(pair):
    assert marked(run(pair, False, holds_values=False)) == set()
    for second_junk in (False, True):
        result = run(pair, False, second_junk=second_junk)
        assert (result.recording.status, marked(result)) == ("finished", set())
        np.testing.assert_array_equal(result.outputs[0], 2 * X)


@pytest.mark.parametrize("pair", ["junk_in_sum", "register_never_set", "no_pre", "no_post"])
def test_junk_lanes_that_reach_a_result_make_the_two_runs_differ(pair):
    first, second = (run(pair, True, second_junk=each).outputs[0] for each in (False, True))
    assert first.tobytes() != second.tobytes()


def test_a_scope_does_not_move_the_pointers_around_it():
    written = run("own_copies", True).outputs[0] == 2 * X
    assert written[:64].all() and not written[64:].any()


def test_a_core_may_poll_with_a_copy_and_a_vector_function():
    result = run("polls_by_copy", False, block_dim=2, most_work=0.01)
    assert result.recording.status == "finished"
    assert {each.severity for each in result.recording.findings} == {"warning"}


def test_a_function_is_on_the_vector_pipe_and_its_accesses_are_exact():
    message = run("beside_copy", True).finding("race").message
    assert "Reg::LoadAlign at twins.cpp" in message
    assert "(pipe V) reads bytes [640:672]" in message


def test_a_missing_barrier_names_the_call_that_mends_it():
    finding = run("load_after_store", True).finding("missing-barrier")
    assert finding.help == "Call LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>() between the two."
    assert "// @store" in SOURCE.read_text().splitlines()[finding.related.line - 1]


def test_a_function_uses_up_the_allowance_of_work():
    assert run("endless", False, most_work=0.001).recording.status == "slow"


def test_without_values_a_call_with_the_same_arguments_costs_next_to_nothing():
    def work(pair):
        return run(pair, False, holds_values=False).recording.answer.work

    # They call the same function twice, but only one goes through asc_vf_call.
    assert work("repeated") < work("beside_copy")


def test_a_huge_case_with_little_work_still_runs_the_scope_of_its_tail():
    whole = run("many_tiles", True, holds_values=False).recording.answer.work
    cut, thinned = (
        run("many_tiles", True, holds_values=False, most_work=whole / 2, runs_extremes_first=is_huge)
        for is_huge in (False, True)
    )
    assert (cut.recording.status, marked(cut)) == ("slow", set())
    assert (thinned.recording.status, marked(thinned)) == ("finished", FINDINGS["many_tiles"])


EXAMPLE = Path(__file__).parents[3] / "examples" / "register_add"
# Each core has a full tile, whose last register reaches past its buffer.
FULL_TILES = ("--shape", 800_000, "--dtype", "float32")


def test_the_example_agrees_with_its_golden(cli):
    result = cli("run", EXAMPLE, *FULL_TILES, "--strict")
    assert result.exit_code == 0
    assert "Agree with golden.py" in result.stdout


@pytest.mark.slow
def test_a_sum_of_junk_lanes_names_the_load_that_reads_them(cli, tmp_path):
    kernel = shutil.copytree(EXAMPLE, tmp_path / "operator") / "op_kernel" / "register_add.cpp"
    summed = "Reg::Reduce(sum, left, Reg::CreateMask<float>());"
    kernel.write_text(kernel.read_text().replace("Reg::Add(sum, left, right, mask);", summed))
    result = cli("run", kernel.parents[1], "--shape", 10, "--dtype", "float32", "--no-golden")
    assert result.exit_code == 1
    assert "error[undefined-value]" in result.stdout
    assert "Reg::LoadAlign reads that memory" in " ".join(result.stdout.split())
