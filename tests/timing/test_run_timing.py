"""The timing of a run, against hand arithmetic on a chip with round figures."""

from pathlib import Path

import pytest

from tests.standin import harness
from tilecalc.native.child.kernel_records import KernelRequest, Memory
from tilecalc.native.child.shared_bytes import SharedBytes
from tilecalc.native.run.timing import Detail, timed, with_timing
from tilecalc.spec.chips import CHIPS
from tilecalc.timing.chip import timing_of

PROGRAM = Path(__file__).with_name("kernels.cpp")
SOC = CHIPS["Ascend910B1"]
ROUND = timing_of(SOC)._replace(
    load_bytes_per_cycle=128,
    store_bytes_per_cycle=64,
    vector_start_cycles=20,
    copy_call_cycles=0,
    vector_call_cycles=0,
    queue_cycles=0,
    handover_cycles=0,
    scalar_read_cycles=10,
    burst_cycles=4,
    cache_latency_cycles=100,
    memory_latency_cycles=500,
)
ABS, EXP, ELEMENTS = range(3)
# For a tile of 8,192 halves: 16,384 B, or 64 repeats.
LOAD, STORE, QUICK_CALL, SLOW_CALL, LATENCY = 128, 256, 20 + 64, 20 + 4 * 64, 100


def run(*numbers, chip=ROUND, block_dim=1, cores=48, size_bytes=2**25, detail=Detail.SUMMARY):
    tiling = SharedBytes.of(b"".join(number.to_bytes(8, "little") for number in (*numbers, 0, 0, 0, 0, 0)))
    memories = [
        Memory("numbers", "tiling", 48, 8, tiling),
        Memory("x", "input", size_bytes, 2),
        Memory("y", "output", size_bytes, 2),
    ]
    request = KernelRequest(
        harness.build(PROGRAM),
        memories,
        [0, 1, 2],
        block_dim,
        harness.LIMITS._replace(cores=cores),
        holds_values=False,
        framework_launch=False,
    )
    request = with_timing(request, chip, detail)
    return request, harness.RUNNER.run(request)


def section(*numbers, **keys):
    return run(*numbers, **keys)[1].answer.timings._asdict()


def cycles(*numbers, **keys):
    return section(*numbers, **keys)["cycles"]


def estimated(*numbers, **keys):
    return timed(*run(*numbers, chip=timing_of(SOC), **keys), SOC)


def test_a_flag_to_a_cube_pipe_delays_nothing():
    assert cycles(3, 1) == cycles(3, 0)


def test_one_tile_takes_its_three_stages_in_turn():
    assert cycles(0, 1, 8192, 1, ABS) == LOAD + LATENCY + QUICK_CALL + STORE + LATENCY
    assert cycles(0, 1, 8192, 1, EXP) == LOAD + LATENCY + SLOW_CALL + STORE + LATENCY


@pytest.mark.parametrize(
    ("buffers", "body", "period"),
    [
        (1, ABS, QUICK_CALL + STORE + LATENCY),
        (1, EXP, SLOW_CALL + STORE + LATENCY),
        (2, ABS, STORE),
        (3, EXP, SLOW_CALL),
    ],
)
def test_each_further_tile_takes_what_the_buffers_allow(buffers, body, period):
    assert cycles(0, buffers, 8192, 40, body) - cycles(0, buffers, 8192, 30, body) == 10 * period


def test_the_scalar_unit_limits_short_tiles():
    chip = ROUND._replace(queue_cycles=30, copy_call_cycles=20, vector_call_cycles=40)
    assert cycles(0, 2, 16, 40, ABS, chip=chip) - cycles(0, 2, 16, 30, ABS, chip=chip) == 10 * (8 * 30 + 2 * 20 + 40)


def test_scalar_accesses_wait_for_the_load_and_hold_up_the_store():
    assert cycles(0, 1, 8192, 1, ELEMENTS) == LOAD + LATENCY + 8192 * (10 + 5) + STORE + LATENCY


@pytest.mark.parametrize(
    ("bursts", "length", "gap", "expected"),
    [
        (1, 4096, 0, 32),
        (128, 32, 32, 128 * 4),
        # Bursts that touch in global memory are still bursts.
        (128, 2, 0, 128 * 4),
        (4, 4096, 512, 4 * 32),
        # Every second burst is off 512 B, and moves 512 B more.
        (4, 4096, 256, 4 * 32 + 2 * 4),
    ],
)
def test_a_copy_costs_its_bytes_or_its_bursts(bursts, length, gap, expected):
    assert cycles(1, 3, bursts, length, gap, 0) == 3 * expected + LATENCY


def test_tensors_past_the_cache_come_from_main_memory_unless_just_read():
    fresh, again = (section(1, 10, 1, 4096, 0, step, size_bytes=2**30) for step in (2048, 0))
    assert (fresh["memory_bytes"], fresh["cache_bytes"], fresh["cycles"]) == (40_960, 0, 10 * 32 + 500)
    assert (again["memory_bytes"], again["cache_bytes"]) == (4096, 9 * 4096)


def test_blocks_beyond_the_cores_run_in_turn():
    assert cycles(0, 2, 8192, 3, ABS, block_dim=9, cores=4) == 3 * cycles(0, 2, 8192, 3, ABS)


def test_a_barrier_waits_for_the_slowest_core():
    assert cycles(2, block_dim=3) == pytest.approx(3 * (20 + 100 + 500), abs=10)


def test_timing_can_be_off():
    request, recording = run(0, 2, 8192, 3, ABS, detail=None)
    assert recording.answer.timings is None and timed(request, recording, SOC) is None


@pytest.mark.parametrize(
    ("code", "slow", "mended"),
    [
        ("no-overlap", ((0, 1, 16384, 40, EXP), 8), ((0, 2, 16384, 40, EXP), 8)),
        ("small-copy", ((0, 2, 512, 512, ABS), 48), ((0, 2, 16384, 16, ABS), 48)),
        ("unused-cores", ((0, 2, 16384, 480, ABS), 1), ((0, 2, 16384, 10, ABS), 48)),
        ("many-cores", ((0, 2, 16, 1, ABS), 48), ((0, 2, 768, 1, ABS), 1)),
        ("short-bursts", ((1, 100, 1024, 32, 32, 0), 1), ((1, 100, 1, 32768, 0, 0), 1)),
        ("unaligned-gm", ((1, 100, 32, 1024, 32, 0), 1), ((1, 100, 32, 1024, 512, 0), 1)),
        ("scalar-loop", ((0, 2, 8192, 4, ELEMENTS), 48), ((0, 2, 8192, 4, ABS), 48)),
    ],
)
def test_a_note_foretells_the_mended_kernels_estimate(code, slow, mended):
    before, after = (estimated(*numbers, block_dim=cores).estimate for numbers, cores in (slow, mended))
    [note] = (each for each in before.notes if each.code == code)
    assert note.microseconds == pytest.approx(after.microseconds, rel=0.15)
    assert code not in [each.code for each in after.notes]


def test_a_note_names_the_line():
    [finding] = (each for each in estimated(0, 2, 8192, 1, ELEMENTS).findings if each.code == "scalar-loop")
    assert "GetValue" in PROGRAM.read_text().splitlines()[finding.line - 1]


def test_tracks_are_bounded_and_keep_the_order_of_the_pipes():
    result = estimated(0, 2, 128, 2000, ABS, block_dim=9, detail=Detail.TIMELINE)
    assert [(track.core, len(track.intervals), track.is_whole) for track in result.tracks] == [
        (core, 5000, False) for core in (0, 1, 2, 8)
    ]
    load, call, store = result.tracks[0].intervals[:3]
    assert [each.pipe for each in (load, call, store)] == ["MTE2", "vector", "MTE3"]
    assert load.end_microseconds <= call.start_microseconds < call.end_microseconds <= store.start_microseconds


def test_a_whole_track_ends_with_the_estimate():
    result = estimated(0, 2, 8192, 20, ABS, block_dim=48)
    [track] = result.tracks
    assert track.is_whole
    assert track.intervals[-1].end_microseconds == pytest.approx(result.estimate.microseconds, rel=0.01)
