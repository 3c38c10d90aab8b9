"""The timing of a run, against hand arithmetic on a chip with round figures."""

from pathlib import Path

import pytest

from tests.standin import harness
from tilecalc.native.child.kernel_records import KernelRequest, Memory
from tilecalc.native.child.shared_bytes import SharedBytes
from tilecalc.native.run.timing import Detail, profile_of, timed, with_timing
from tilecalc.spec.chips import CHIPS
from tilecalc.timing.chip import ArithmeticCycles, timing_of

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
    scalar_write_cycles=5,
    cached_read_cycles=1,
    line_cycles=100,
    memory_line_cycles=300,
    arithmetic=ArithmeticCycles(0, 0, 0, 0, 0),
    burst_cycles=4,
    cache_latency_cycles=100,
    memory_latency_cycles=500,
)
ABS, EXP, ELEMENTS, FIRST_ELEMENT, OWN_FLAG, SHORT_CALLS = range(6)
# For a tile of 8,192 halves: 16,384 B, or 64 repeats.
LOAD, STORE, QUICK_CALL, SLOW_CALL, LATENCY = 128, 256, 20 + 64, 20 + 4 * 64, 100
# The pipe's destructor has one.
LAST_BARRIER = 1


def run(*numbers, chip=ROUND, block_dim=1, cores=48, size_bytes=2**25, detail=Detail.TOTAL):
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


def section(*numbers, chip=ROUND, **keys):
    request, recording = run(*numbers, chip=chip, **keys)
    return profile_of(recording.answer.timings, request, chip)._asdict()


def source_of(place):
    return PROGRAM.read_text().splitlines()[place.line - 1]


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


def test_a_tensor_that_bypasses_the_cache_leaves_it_to_the_others():
    # Together they would not fit.
    profile = section(7, size_bytes=150 * 2**20)
    assert (profile["memory_bytes"], profile["cache_bytes"]) == (16_384, 8192)


@pytest.mark.parametrize(
    ("count", "step", "misses"),
    [
        # 32 halves share a line.
        (1024, 1, 32),
        # The cache has 512 lines.
        (512, 32, 512),
        (1024, 32, 3 * 1024),
        # Lines that are 8 KiB apart share four places.
        (4, 4096, 4),
        (5, 4096, 3 * 5),
    ],
)
def test_a_scalar_read_is_dear_only_if_it_misses_the_data_cache(count, step, misses):
    assert cycles(4, 3, count, step) == 3 * count + 100 * misses + LAST_BARRIER


def test_main_memory_gives_scalar_reads_512_bytes_at_a_time():
    assert cycles(4, 1, 1024, 1, size_bytes=2**30) == 1024 + 32 * 100 + 4 * 300 + LAST_BARRIER


def test_the_kernels_own_arithmetic_takes_time_at_its_line():
    chip = ROUND._replace(arithmetic=ArithmeticCycles(0, 0, 0, 10, 0), most_covered_cycles=0)
    assert cycles(5, 3000, 7, chip=chip) - cycles(5, 1000, 7, chip=chip) == 2000 * 10
    result = estimated(5, 100_000, 7)
    assert "// divides" in source_of(result.estimate.lines[0]) and result.estimate.error.kind == "scalar"
    assert [source_of(each) for each in result.findings if each.code == "scalar-loop"] == [
        source_of(result.estimate.lines[0])
    ]


@pytest.mark.parametrize(
    ("apart", "block_stride", "each"), [(4096 + 128, 1, 1), (4096, 1, 2), (128, 16, 8), (128, 17, 1), (128, 4, 2)]
)
def test_blocks_in_one_group_of_banks_take_turns(apart, block_stride, each):
    assert cycles(6, apart, block_stride) == 20 + 10 * each


def test_the_lines_of_a_pipe_add_up_to_its_busy_time():
    estimate = estimated(0, 2, 8192, 40, EXP, block_dim=8).estimate
    assert [each.microseconds for each in estimate.lines] == sorted(
        (e.microseconds for e in estimate.lines), reverse=True
    )
    assert "Exp(result" in source_of(next(each for each in estimate.lines if each.pipe == "vector"))
    for pipe, share in estimate.busy.items():
        busy = sum(each.microseconds for each in estimate.lines if each.pipe == pipe)
        assert busy == pytest.approx(share * (estimate.microseconds - estimate.launch_microseconds))


@pytest.mark.parametrize(
    ("buffers", "body", "words", "call"),
    [
        (1, EXP, "in has one buffer", "in.AllocTensor"),
        (2, FIRST_ELEMENT, "more buffers alone gain nothing", "GetValue"),
        (2, OWN_FLAG, "more buffers alone gain nothing", "WaitFlag"),
    ],
)
def test_no_overlap_names_what_holds_the_loads_back(buffers, body, words, call):
    [finding] = (each for each in estimated(0, buffers, 16384, 40, body).findings if each.code == "no-overlap")
    assert words in finding.message and call in source_of(finding)


def test_no_overlap_promises_no_less_than_the_vector_pipes_work():
    estimate = estimated(0, 1, 16384, 40, SHORT_CALLS).estimate
    [note] = (each for each in estimate.notes if each.code == "no-overlap")
    assert note.microseconds > sum(each.microseconds for each in estimate.lines if each.pipe == "vector")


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
    result = estimated(0, 2, 8192, 20, ABS, block_dim=48, detail=Detail.TIMELINE)
    track = result.tracks[0]
    assert track.is_whole
    assert track.intervals[-1].end_microseconds == pytest.approx(result.estimate.microseconds, rel=0.01)


@pytest.mark.parametrize("tiles", [20, 5000])
def test_an_outline_has_every_call_and_all_their_time_in_few_bars(tiles):
    _, recording = run(0, 2, 1024, tiles, ABS, block_dim=100, detail=Detail.OUTLINES)
    outlines = recording.answer.timings.outlines
    assert {each.core for each in outlines} >= {*range(71), 99}
    outline = next(each for each in outlines if each.core == 99)
    assert len(outline.bars) <= 600 and bool(outline.slice_cycles) == bool(outline.opening) == (tiles > 200)
    for pipe in ("MTE2", "vector", "MTE3"):
        assert sum(bar.calls for bar in outline.bars if bar.pipe == pipe) == tiles
    # 1,024 halves are 8 repeats.
    assert sum(bar.cycles for bar in outline.bars if bar.pipe == "vector") == pytest.approx(tiles * (20 + 8))
    last_store = [bar for bar in outline.bars if bar.pipe == "MTE3"][-1]
    assert outline.end - last_store.start <= outline.slice_cycles + 2 * LATENCY
