"""Scalar access, pointers, and kernels that crash or do not end."""

import platform
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from tests.standin.harness import build, run
from tilecalc.machine import MachineLimit

PROGRAM = Path(__file__).with_name("scalars.cpp")
SOURCE = np.arange(10, 18, dtype=np.int32)


def case(*numbers, **request):
    return run(PROGRAM, [SOURCE], [np.zeros(8, np.int32)], [*numbers, 0], **request)


def line_of(comment):
    return next(at for at, text in enumerate(PROGRAM.read_text().splitlines(), 1) if text.endswith(f"// {comment}"))


@pytest.mark.parametrize("form", [0, 1], ids=["calls", "pointers"])
def test_scalar_accesses_move_values_and_cover_the_output(form):
    whole, short = (run(PROGRAM, [SOURCE], [((8,), np.int32)], [form, count]) for count in (8, 6))
    assert (whole.outputs[0].tolist(), whole.codes) == ((SOURCE + 1).tolist(), set())
    assert short.finding("uncovered").elements == (6, 8)


@pytest.mark.parametrize("holds_values", [True, False])
@pytest.mark.parametrize("offset", [-8, 5000, 2**32])
def test_a_pointer_past_a_tensor_is_contained(offset, holds_values):
    result = case(1, 8, offset, holds_values=holds_values)
    finding = result.finding("gm-write-oob")
    assert (finding.line, finding.count, result.recording.status) == (line_of("raw store"), 8, "finished")


@pytest.mark.parametrize(
    ("numbers", "words", "comment"),
    [
        ((2, 0), "null pointer", "wild"),
        ((2, 2**30), "wild pointer", "wild"),
        pytest.param(
            (3, 0, 5), "by 0", "division", marks=pytest.mark.skipif(platform.machine() != "x86_64", reason="no trap")
        ),
        ((4,), "stack overflows", None),
        ((5, 1), "n[1] == 0", "assertion"),
        ((6,), "exit", None),
        ((7, 256), "for ever", "silent loop"),
        ((15,), "Trap", None),
        ((16,), "exit status 3", None),
    ],
)
def test_a_crash_or_an_endless_loop_is_a_finding(numbers, words, comment):
    result = case(*numbers)
    finding = result.finding("kernel-failed")
    assert (words in finding.message, result.recording.status) == (True, "stopped")
    assert comment is None or (finding.file, finding.line) == (str(PROGRAM), line_of(comment))


def test_a_counter_that_wraps_is_endless_however_long_the_tiles():
    result = case(22, 65_536, most_work=0.2, unoptimised=lambda: build(PROGRAM, ("-O0",)))
    assert result.finding("kernel-failed").line == line_of("loop of long calls")


def test_an_object_holds_junk_where_earlier_calls_had_their_frames():
    first, second = (case(21, second_junk=junk).outputs[0][:8] for junk in (False, True))
    assert (first != second).all()


def test_a_counter_that_wraps_without_any_call_is_endless():
    assert case(18, 65_536).finding("kernel-failed").line == line_of("loop without calls")


def test_work_is_counted_and_not_timed():
    works = [case(8, count).recording.answer.work for count in (1000, 1000, 2000, 3000)]
    assert works[0] == works[1] and works[3] - works[2] == pytest.approx(works[2] - works[1]) != 0
    allowed = [case(8, 3000, most_work=part * works[3]).recording.status for part in (0.99, 1.01)]
    assert allowed == ["slow", "finished"]


def test_the_clock_gives_no_verdict_on_work_that_was_allowed():
    with pytest.raises(MachineLimit, match="took over"):
        case(9, 2**62, most_work=1000, cpu_seconds=0.01)


def test_a_counter_that_wraps_is_endless():
    result = case(8, 65_536, most_work=0.2, unoptimised=lambda: build(PROGRAM, ("-O0",)))
    assert result.finding("kernel-failed").line == line_of("loop of calls")


@pytest.mark.parametrize("numbers", [(5, 0), (7, 255), (8, 65_535), (10, 100_000)])
def test_their_twins_finish(numbers):
    result = case(*numbers)
    assert (result.recording.status, result.codes) == ("finished", set())


@pytest.mark.parametrize("numbers", [(9, 2**62), (10, 2**31 - 1)])
def test_a_long_loop_is_slow_and_not_endless(numbers):
    result = case(*numbers, most_work=0.3)
    assert (result.recording.status, result.codes) == ("slow", set())


@pytest.mark.parametrize("branches", [False, True])
def test_addresses_that_depend_on_made_up_values_differ_between_the_runs(branches):
    first, second = (case(11, branches, holds_values=False, second_junk=bool(junk)).recording for junk in (0, 1))
    assert (first.answer.trace_hash != second.answer.trace_hash) == branches
    assert first.answer.made_up_reads == 1 or not branches


def test_memory_that_was_never_written_differs_between_the_runs():
    assert case(17, second_junk=False).outputs[0][0] != case(17, second_junk=True).outputs[0][0]


def test_a_core_does_not_see_what_the_one_before_left_in_the_ub():
    result = run(PROGRAM, [SOURCE], [np.zeros(32, np.int32)], [19], block_dim=2, second_junk=True)
    assert result.outputs[0][::16].tolist() == [-1, -1]


def test_the_last_scalar_access_before_a_crash_is_judged():
    result = case(20, 0, block_dim=2)
    assert (result.recording.status, result.finding("core-overlap").line) == ("stopped", line_of("last store"))


def test_printing():
    assert case(12).recording.printed.endswith(
        "-1099511627776  1.50 text ff% 2.000000|DumpTensor 6, core 0, a struct: 10\n"
        "DumpTensor 7, core 0, int32: 10 11 12\n"
    )


def test_scalar_arithmetic():
    assert case(13).outputs[0].tolist() == [5, 3, 63, 61, -3, 2, 0x3C01, 6]


def test_16_bit_floats_round_as_numpy_does():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)
    random = np.random.default_rng(0)
    # Ties between neighbouring halves, their neighbours, and any bits at all.
    ties = ((halves[:0x7BFF] + halves[1:0x7C00]) / 2).view(np.uint32) + random.integers(-1, 2, 0x7BFF).astype(np.uint32)
    values = np.concatenate([ties, random.integers(0, 2**32, 2**16 - 0x7BFF, np.uint32)]).view(np.float32)
    values[np.isnan(values)] = 65_520
    (got,) = run(PROGRAM, [values], [((2**16, 3), np.int32)], [14, 2**16]).outputs
    with np.errstate(over="ignore"):
        assert np.array_equal(got[:, 0], values.astype(np.float16).view(np.uint16))
    assert np.array_equal(got[:, 1], values.astype(ml_dtypes.bfloat16).view(np.uint16))
    assert np.array_equal(got[:, 2].view(np.float32), halves, equal_nan=True)
