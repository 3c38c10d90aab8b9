"""Compact padding, loop mode, NDDMA, Mutex and scalar atomics. The expected copies move one element at a time."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest

from tests.standin import harness
from tilecalc.rules.target import TARGETS

PROGRAM = Path(__file__).with_name("copies_and_locks.cpp")
LOAD, STORE, LOAD_AXES, LEAVE_LOOP_MODE, LOCK_IN_TURN, LOCK_ON_ONE_PIPE, UPDATE_ATOMICALLY, READ_A_SUM = range(8)
STORE_AND_UPDATE, LOAD_AXES_TWICE = 8, 9
SIZE, BLOCK = 4096, 16
UNTOUCHED, PAD = -1, -7
X = np.arange(SIZE, dtype=np.int16)
NO_LOOPS = (1, 1, 0, 0, 0, 0)
ONE = (1, 0, 0, 0, 0)


def run(kernel, *numbers, output=None, **request):
    output = np.full(SIZE, UNTOUCHED, np.int16) if output is None else output
    return harness.run(PROGRAM, [X], [output], [kernel, *numbers], target=TARGETS["3510"], **request)


def whole_blocks(elements):
    return -(-elements // BLOCK) * BLOCK


def assert_reads(result, places):
    read = result.recording.loads[1].elements
    assert read.distinct == len(set(places))


def random_bursts(rng, loads):
    """In elements. Each turn of a loop has room to itself in the destination."""
    compact, count, length, inner, outer = (
        int(rng.integers(*ends)) for ends in ((0, 2), (1, 5), (1, 40), (1, 4), (1, 4))
    )
    gm_gap, ub_gap = int(rng.integers(-length if loads else 0, 9)), int(rng.integers(0, 2))
    ub_step = length if compact else whole_blocks(length) + ub_gap * BLOCK
    ub_turn = whole_blocks(count * ub_step)
    gm_turn = int(rng.integers(0, 60)) + (0 if loads else count * (length + gm_gap))
    ub_loops, gm_loops = (ub_turn, inner * ub_turn + BLOCK), (gm_turn, inner * gm_turn + 3)
    turns = [(np.dot(turn, ub_loops), np.dot(turn, gm_loops)) for turn in product(range(inner), range(outer))]
    moves = [
        (ub + burst * ub_step + at, gm + burst * (length + gm_gap) + at)
        for ub, gm in turns
        for burst in range(count)
        for at in range(length)
    ]
    pads = (
        [(ub + count * length, ub + ub_turn) for ub, _ in turns]
        if compact
        else [
            (ub + burst * ub_step + length, ub + burst * ub_step + whole_blocks(length))
            for ub, _ in turns
            for burst in range(count)
        ]
    )
    gaps, (source, destination) = (
        ((2 * gm_gap, ub_gap), (gm_loops, ub_loops)) if loads else ((ub_gap, 2 * gm_gap), (ub_loops, gm_loops))
    )
    strides = [2 * stride for pair in zip(source, destination, strict=True) for stride in pair]
    return [compact, count, 2 * length, *gaps, inner, outer, *strides], np.array(moves).T, pads


@pytest.mark.parametrize("seed", range(40))
def test_a_load_with_loops_and_either_padding(seed):
    numbers, (ub, gm), pads = random_bursts(np.random.default_rng(seed), loads=True)
    wanted = np.full(SIZE, UNTOUCHED)
    for start, stop in pads:
        wanted[start:stop] = PAD
    wanted[ub] = X[gm]
    result = run(LOAD, *numbers)
    assert result.codes == set()
    np.testing.assert_array_equal(result.outputs[0], wanted)
    assert_reads(result, gm)
    assert_reads(run(LOAD, *numbers, holds_values=False), gm)


@pytest.mark.parametrize("seed", range(30))
def test_a_store_with_loops_and_either_padding(seed):
    numbers, (ub, gm), _ = random_bursts(np.random.default_rng(seed), loads=False)
    wanted = np.full(SIZE, UNTOUCHED)
    wanted[gm] = X[ub]
    result = run(STORE, *numbers)
    assert result.codes == set()
    np.testing.assert_array_equal(result.outputs[0], wanted)
    assert run(STORE, *numbers, holds_values=False).recording.answer.written[0].distinct_bytes == 2 * gm.size


@pytest.mark.parametrize("seed", range(40))
def test_nddma_transposes_broadcasts_slices_and_pads(seed):
    rng = np.random.default_rng(seed)
    sizes, nearest = rng.integers(1, 4, 5), seed % 2
    pads = rng.integers(0, 2, (5, 2)) * (seed % 3 > 0)
    source_strides = rng.choice([0, 1, 2, 3, 9, 40, 200], 5)
    padded, order = sizes + pads.sum(1), rng.permutation(5)
    destination_strides = np.zeros(5, int)
    destination_strides[order] = np.cumprod([1, *padded[order][:-1]])
    gm = np.tensordot(source_strides, np.indices(sizes), 1)
    tile = np.pad(X[gm], pads, "edge") if nearest else np.pad(X[gm], pads, constant_values=PAD)
    wanted = np.full(SIZE, UNTOUCHED)
    wanted[np.tensordot(destination_strides, np.indices(padded), 1)] = tile
    numbers = [nearest, *np.column_stack([sizes, source_strides, destination_strides, pads]).ravel()]
    result = run(LOAD_AXES, *numbers)
    assert result.codes == set()
    np.testing.assert_array_equal(result.outputs[0], wanted)
    assert_reads(run(LOAD_AXES, *numbers, holds_values=False), gm.ravel())


def test_the_config_of_nddma_replaces_the_pads_of_its_axes():
    assert run(LOAD_AXES, 2, *ONE * 5).outputs[0][:7].tolist() == [PAD, 0, 1, 2, PAD, PAD, UNTOUCHED]


def test_nddma_may_start_within_a_block():
    result = run(LOAD_AXES, 3, 2, 1, 1, 0, 0, *ONE * 4)
    assert (result.codes, result.outputs[0][:6].tolist()) == (set(), [UNTOUCHED] * 3 + [0, 1, UNTOUCHED])


def axes(*first):
    return (LOAD_AXES, 0, *(number for axis in first for number in (*axis, 0, 0)), *ONE * (5 - len(first)))


@pytest.mark.parametrize(
    ("code", "faulty", "twin"),
    [
        ("copy-limit", (LOAD, 0, 2, 32, -34, 0, *NO_LOOPS), (LOAD, 0, 2, 32, -32, 0, *NO_LOOPS)),
        ("copy-limit", (LOAD, 0, 2, 32, 0, 65536, *NO_LOOPS), (LOAD, 1, 2, 32, 0, 65536, *NO_LOOPS)),
        ("copy-limit", (STORE, 0, 2, 32, 0, -2, *NO_LOOPS), (STORE, 0, 1, 32, 0, -2, *NO_LOOPS)),
        ("copy-limit", (LOAD, 0, 1, 32, 0, 0, 2, 1, 0, 2**21 + 32, 0, 0), (LOAD, 0, 1, 32, 0, 0, 2, 1, 0, 32, 0, 0)),
        ("unaligned-ub", (LOAD, 1, 1, 32, 0, 0, 2, 1, 0, 48, 0, 0), (LOAD, 1, 1, 32, 0, 0, 2, 1, 48, 64, 0, 0)),
        ("buffer-overrun", (LOAD, 0, 1, 32, 0, 0, 2, 1, 0, 8192, 0, 0), (LOAD, 0, 1, 32, 0, 0, 2, 1, 0, 8160, 0, 0)),
        ("gm-write-oob", (STORE, 0, 1, 32, 0, 0, 1, 2, 0, 0, 0, 9000), (STORE, 0, 1, 32, 0, 0, 1, 2, 0, 0, 0, 8160)),
        ("operand-overlap", (STORE, 0, 1, 32, 0, 0, 2, 1, 32, 30, 0, 0), (STORE, 0, 1, 32, 0, 0, 2, 1, 32, 32, 0, 0)),
        ("zero-copy", (LOAD, 0, 1, 32, 0, 0, 0, 1, 0, 0, 0, 0), (LOAD, 0, 1, 32, 0, 0, *NO_LOOPS)),
        ("gm-read-oob", axes((8, 1, 1), (4, 1500, 8)), axes((8, 1, 1), (4, 1362, 8))),
        ("buffer-overrun", axes((64, 1, 1), (65, 0, 64)), axes((64, 1, 1), (64, 0, 64))),
        ("operand-overlap", axes((8, 1, 1), (4, 8, 7)), axes((8, 1, 1), (4, 7, 8))),
        ("copy-limit", axes((2**20 + 8, 1, 1)), axes((8, 1, 1))),
        ("loop-mode-left-on", (LEAVE_LOOP_MODE, 0), (LEAVE_LOOP_MODE, 1)),
        ("loop-mode-left-on", (LEAVE_LOOP_MODE, 2), (LEAVE_LOOP_MODE, 4)),
        ("race", (LOCK_IN_TURN, 1), (LOCK_IN_TURN, 0)),
        *(("mutex-misuse", (LOCK_IN_TURN, fault), (LOCK_IN_TURN, 0)) for fault in (2, 4, 5, 6, 7, 8)),
        ("race", (LOCK_ON_ONE_PIPE, 0), (LOCK_ON_ONE_PIPE, 1)),
        ("race", (READ_A_SUM, 0), (READ_A_SUM, 1)),
    ],
)
@pytest.mark.parametrize("holds_values", [True, False])
def test_a_fault_and_its_twin(code, faulty, twin, holds_values):
    request = {"holds_values": holds_values, "auto_sync": False}
    assert run(*faulty, **request).codes == {code}
    assert run(*twin, **request).codes == set()


def line_with(words):
    return next(at for at, line in enumerate(PROGRAM.read_text().splitlines(), 1) if words in line)


def test_a_loop_mode_is_an_error_at_the_copy_that_it_spoils_and_otherwise_a_warning():
    spoilt, unused = (run(LEAVE_LOOP_MODE, fault).finding("loop-mode-left-on") for fault in (0, 3))
    assert (spoilt.severity, spoilt.line) == ("error", line_with("The other copy"))
    assert (unused.severity, unused.line) == ("warning", line_with("SetLoopModePara({2"))


def test_an_unlock_without_a_lock_is_named():
    assert "not locked" in run(LOCK_IN_TURN, 3).finding("mutex-misuse").message


def test_locks_order_a_pipeline_and_vector_calls_need_no_barrier():
    result = run(LOCK_IN_TURN, 0, auto_sync=False)
    assert result.codes == set()
    np.testing.assert_array_equal(result.outputs[0][:192], 2 * (X[:192] + 1))


def test_scalar_atomics_of_several_cores_do_not_race():
    result = run(UPDATE_ATOMICALLY, output=np.zeros(SIZE // 2, np.int32), block_dim=4)
    assert result.codes == set()
    assert result.outputs[0][:7].tolist() == [10, 3, -3, 4, 0, 5, 15]
    assert result.outputs[0].view(np.float32)[7] == 2


def test_auto_sync_does_not_order_a_scalar_atomic_with_a_copy():
    assert [run(STORE_AND_UPDATE, form).codes for form in range(3)] == [{"race"}, {"race"}, set()]


def test_nddma_may_load_old_values_until_its_cache_is_refreshed():
    stale, fresh = (run(LOAD_AXES_TWICE, refreshes, second_junk=True) for refreshes in (0, 1))
    assert (stale.codes, stale.outputs[0][:BLOCK].tolist()) == ({"stale-read"}, [UNTOUCHED] * BLOCK)
    assert (fresh.codes, fresh.outputs[0][:BLOCK].tolist()) == (set(), X[:BLOCK].tolist())
