"""Each fault of SIMT code, and its twin without it, in several orders of threads."""

from pathlib import Path

import numpy as np
import pytest

from tests.standin.harness import run
from tilecalc.rules.target import TARGETS

PROGRAM = Path(__file__).with_name("faults.cpp").read_text()
THREADS = 96
X = np.arange(THREADS, dtype=np.int32) + 5
TWO_CORES = {"block_dim": 2}
# The name, the case's number, the code, and what the request needs.
FAULTS = [
    ("reads_past", 0, "gm-read-oob", {}),
    ("writes_past", 1, "gm-write-oob", {}),
    ("leaves_tail", 2, "uncovered", {}),
    ("threads_write_one_place", 3, "race", {}),
    ("cores_write_one_place", 4, "core-overlap", TWO_CORES),
    ("cores_share_workspace", 5, "race", TWO_CORES),
    ("core_reads_another", 6, "race", TWO_CORES),
    ("sums_without_atomic", 7, "race", {}),
    ("reads_before_barrier", 8, "race", {}),
    ("adds_before_zeroing", 9, "race", {}),
    ("returns_before_barrier", 10, "deadlock", {}),
    ("overruns_static", 11, "buffer-overrun", {}),
    ("overruns_buffer", 12, "buffer-overrun", {}),
    ("loads_unaligned", 13, "kernel-failed", {}),
    ("loops_for_ever", 14, "kernel-failed", {}),
    ("waits_for_flag", 15, "kernel-failed", {}),
    ("passes_bound", 16, "kernel-failed", {}),
    ("passes_default_bound", 17, "kernel-failed", {}),
    ("passes_most_threads", 18, "kernel-failed", {}),
    ("passes_declared_size", 19, "ub-overflow", {"dynamic_ub_bytes": X.nbytes}),
    ("copies_before_threads_end", 20, "race", {}),
    ("copies_past_static", 24, "buffer-overrun", {}),
    ("ends_with_other_value", 25, "race", {}),
    ("shares_scratch", 26, "race", {}),
    ("starts_before_scalar_write", 27, "race", {"auto_sync": False}),
    ("overruns_within_block", 28, "buffer-overrun", {}),
    ("overruns_by_a_row", 29, "buffer-overrun", {}),
    ("passes_bound_behind_macro", 30, "kernel-failed", {}),
    ("passes_bound_on_line_before", 31, "kernel-failed", {}),
    ("passes_bound_in_class", 32, "kernel-failed", {}),
    ("races_beside_ticket", 33, "race", {}),
    ("cores_race_before_exchange", 34, "race", TWO_CORES),
    ("overruns_global", 35, "buffer-overrun", {}),
    ("races_in_global", 36, "race", {}),
    ("starts_before_scalar_write", 41, "race", {"auto_sync": False}),
    ("reads_part", 43, "stale-read", {}),
    ("waits_for_scalar_code", 44, "kernel-failed", {}),
    ("passes_declared_size", 46, "ub-overflow", {}),
]


def case(*numbers, x=X, **request):
    return run(PROGRAM, [x], [(THREADS, np.int32)], numbers, 4096, target=TARGETS["3510"], **request)


def errors(result):
    return {(str(each.code), each.line) for each in result.recording.findings if each.severity == "error"}


def line_of(name):
    return next(at for at, line in enumerate(PROGRAM.split("\n"), 1) if line.endswith(f"// <- {name}"))


@pytest.mark.parametrize(("name", "number", "code", "needs"), FAULTS, ids=[each[0] for each in FAULTS])
def test_a_fault_shows_at_its_line_and_its_twin_is_clean(name, number, code, needs):
    for seed in range(3):
        assert errors(case(number, 1, thread_seed=seed, **needs)) == {(code, line_of(name))}
        twin = case(number, 0, thread_seed=seed, **needs)
        assert twin.recording.status == "finished"
        assert twin.codes <= {"idle-core", *["race"] * (name == "waits_for_scalar_code")}
        assert not errors(twin)


@pytest.mark.parametrize("reader", [0, 1])
def test_only_a_plain_read_of_a_cached_line_is_stale(reader):
    reads = {"plain": "error", "ldcg": "", "volatile": "", "after its line": "", "after all lines": ""}
    reads |= {"after another line": "error", "before an exchange": "", "after a store": "warning"}
    for how, (name, severity) in enumerate(reads.items()):
        result = case(42, how, reader, **TWO_CORES)
        found = [(str(each.code), each.severity, each.line) for each in result.recording.findings]
        expected = [("stale-read", severity, line_of("reads_part"))] * bool(severity)
        assert [each for each in found if each[0] != "idle-core" and each[1] != "note"] == expected, name
        assert (result.outputs[0] == 11 - reader).all()


@pytest.mark.parametrize("auto_sync", [True, False])
def test_threads_may_wait_for_the_scalar_code_of_their_core(auto_sync):
    result = case(44, 0, auto_sync=auto_sync, **TWO_CORES)
    assert not errors(result)
    assert np.array_equal(result.outputs[0], X.reshape(3, 32)[:, ::-1].ravel())
    assert case(45, 0, auto_sync=auto_sync).recording.status == "not-modelled"


def with_counter(*numbers, **request):
    outputs = [(THREADS, np.int32), np.zeros(1, np.int32)]
    return run(PROGRAM, [X], outputs, numbers, 4096, target=TARGETS["3510"], **request)


@pytest.mark.parametrize(("cores", "threads"), [(1, THREADS), (3, 1), (2, 40)])
def test_a_ticket_hands_over_only_what_a_fence_follows(cores, threads):
    for seed in range(3):
        right = with_counter(37, 0, threads, block_dim=cores, thread_seed=seed)
        assert not errors(right)
        assert right.outputs[0][0] == cores * threads * (threads + 1) // 2
        wrong = with_counter(37, 1, threads, block_dim=cores, thread_seed=seed)
        assert {code for code, _ in errors(wrong)} == {"race"}


def test_a_flag_hands_over_whether_its_reader_waits_or_not():
    for seed in range(8):
        result = with_counter(38, 0, thread_seed=seed)
        assert not errors(result)
        assert (result.outputs[0] == 5).all()


def test_variables_outside_a_function_hold_values():
    for number in (35, 36):
        assert np.array_equal(case(number, 0).outputs[0], X[::-1])


def test_a_cast_to_an_integer_saturates():
    def saturated(value, dtype):
        return 0 if np.isnan(value) else int(max(np.iinfo(dtype).min, min(np.iinfo(dtype).max, float(value))))

    def cast(x, is_implicit):
        return run(PROGRAM, [x], [((x.size, 7), np.int64)], [39, is_implicit, x.size], 4096, target=TARGETS["3510"])

    x = np.float32([2.75, -2.75, -0.5, 2**31, -(2**31), 2**32, 2**63, 2**64, -1e30, np.inf, -np.inf, np.nan])
    with np.errstate(over="ignore"):
        halves = x.astype(np.float16)
    for row, value, half in zip(cast(x, 0).outputs[0].tolist(), x, halves, strict=True):
        wide = [saturated(value, each) for each in (np.int32, np.uint32, np.int64, np.uint64)]
        wrapped = (wide[2] + 2**31) % 2**32 - 2**31
        assert row == [*wide[:3], wide[3] >> 1, saturated(half, np.int32), wrapped, 0]
    assert cast(x[:3], 1).outputs[0][:, 6].tolist() == [2, -2, 0]
    assert cast(x, 1).recording.status == "not-modelled"


def test_the_seed_chooses_the_order_of_threads():
    first_writers = {case(3, 1, thread_seed=seed).finding("race").message for seed in range(4)}
    assert len(first_writers) > 2


def test_the_host_must_leave_room_for_the_cache():
    assert not case(99, 0, dynamic_ub_bytes=216 << 10).codes
    assert errors(case(99, 0, dynamic_ub_bytes=(216 << 10) + 1)) == {("kernel-failed", line_of("leaves_no_cache"))}


def test_the_c_api_feeds_static_arrays():
    assert np.array_equal(case(24, 0).outputs[0], X[::-1])


def test_the_c_api_computes_in_registers():
    result, x = case(40, 0), X[:64]
    assert not result.codes
    assert np.array_equal(result.outputs[0][:64], np.where((x > 20) & (x != 30), 3 * x - 1, np.maximum(x // 2, 9)))


def test_cores_may_write_into_one_cache_line():
    assert not case(23, 0, block_dim=3).codes


@pytest.mark.parametrize(
    ("number", "is_wrong", "size", "wraps"),
    [(21, 1, 2**32 + 999, True), (21, 0, 2**32 + 999, False), (22, 1, 2**31 + 999, True), (22, 1, 2**30, False)],
)
def test_an_index_that_wraps(number, is_wrong, size, wraps):
    result = case(number, is_wrong, size, x=np.broadcast_to(np.uint8(0), size), holds_values=False)
    assert errors(result) == ({("index-wraps", line_of("wraps"))} if wraps else set())


def test_without_values_two_writes_are_only_doubted_and_a_read_still_races():
    for number, code, needs in [(3, "race", {}), (4, "core-overlap", TWO_CORES)]:
        result = case(number, 0, holds_values=False, **needs)
        assert result.finding(code).severity == "warning"
        assert not errors(result)
    assert errors(case(8, 1, holds_values=False)) == {("race", line_of("reads_before_barrier"))}


def test_without_values_threads_still_get_what_follows_from_the_tiling():
    kept, from_input, overwritten = (case(47, how, holds_values=False) for how in range(3))
    assert (kept.codes, kept.recording.answer.made_up_reads) == (set(), 0)
    assert (from_input.recording.answer.made_up_reads, overwritten.recording.answer.made_up_reads) == (
        1 + THREADS,
        THREADS,
    )


def test_a_case_too_large_to_finish_runs_few_threads_and_gets_no_verdict():
    size = 2**36
    huge = {"x": np.broadcast_to(np.uint8(0), size), "holds_values": False, "runs_extremes_first": True}
    cut = case(21, 0, size, most_work=0.001, block_dim=1, **huge).recording
    assert (cut.status, cut.findings) == ("slow", ())
    assert cut.answer.work < 0.0005
    assert case(21, 0, size, most_work=1, **huge).recording.status == "finished"


def test_the_sweep_is_told_the_reads_and_the_steps():
    answer = case(0, 0).recording.answer
    read = answer.loads[1].elements
    assert (read.distinct, read.total, read.is_even) == (THREADS, THREADS, True)
    assert (answer.load_steps, answer.store_steps) == (3, 3)
    assert (answer.cores[0].bytes_in, answer.cores[0].bytes_out) == (X.nbytes, X.nbytes)
