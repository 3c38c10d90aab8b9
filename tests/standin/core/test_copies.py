"""Copies, against numpy slicing."""

from pathlib import Path

import numpy as np
import pytest

from tests.standin.harness import run

PROGRAM = Path(__file__).with_name("copies.cpp")
SOURCE = np.arange(1000, 1512, dtype=np.int16)
UNTOUCHED = -7
BLOCK = 16


def copied(*numbers, source=SOURCE, size=512, **request):
    return run(PROGRAM, [source], [np.full(size, UNTOUCHED, np.int16)], [*numbers, *[0] * 8], **request)


def expected(*pieces, size=512):
    """Each piece is (position, values)."""
    whole = np.full(size, UNTOUCHED, np.int16)
    for position, values in pieces:
        whole[position : position + len(values)] = values
    return whole.tolist()


def test_the_count_form_rounds_down_to_blocks():
    result = copied(0, 40, 3)
    assert result.outputs[0].tolist() == expected((0, SOURCE[3:35]))
    assert [(each.code, each.severity) for each in result.recording.findings] == [("unaligned-copy", "warning")]


@pytest.mark.parametrize("case", [1, 2, 3], ids=["load", "store", "within the UB"])
def test_bursts_and_gaps_count_blocks(case):
    result = copied(case, 3, 2, 1, 4)
    pieces = [(burst * 6 * BLOCK, SOURCE[burst * 3 * BLOCK :][: 2 * BLOCK]) for burst in range(3)]
    assert (result.outputs[0].tolist(), result.codes) == (expected(*pieces), set())


def test_an_unpadded_load_fills_its_last_block_with_the_first_element():
    result = copied(4, 2, 10, 6, 1, 1)
    rows = [[*SOURCE[start : start + 5], *[SOURCE[start]] * 11] for start in (0, 8)]
    assert result.outputs[0].tolist() == expected((0, rows[0]), (32, rows[1]))


def test_a_padded_load_fills_with_the_value():
    assert copied(4, 1, 26, 0, 0, 1, 2, 3).outputs[0].tolist() == expected((0, [99, 99, *SOURCE[:13], *[99] * 17]))
    assert copied(7, 1, 6).outputs[0].tolist() == expected((0, [55, *SOURCE[:3], *[55] * 12]))


def test_padding_with_no_value_is_junk():
    first, second = (copied(4, 1, 10, 0, 0, 0, 0, 2, second_junk=bool(junk)).outputs[0] for junk in (0, 1))
    assert np.flatnonzero(first != second).tolist() == list(range(5, 16))


def test_a_padded_store_writes_exact_bytes():
    assert copied(5, 2, 10, 1, 4).outputs[0].tolist() == expected((0, SOURCE[:5]), (7, SOURCE[32:37]))
    assert copied(6, 1, 22).outputs[0].tolist() == expected((0, SOURCE[:11]))


def test_slices():
    starts = [row * 100 + column for row in (0, 2) for column in (16, 40, 64)]
    gathered = np.concatenate([SOURCE[start : start + BLOCK] for start in starts])
    assert copied(8).outputs[0].tolist() == expected((0, gathered))
    assert copied(9).outputs[0].tolist() == expected(*zip(starts, SOURCE[:96].reshape(6, BLOCK), strict=True))


def test_the_fractal_layout():
    pieces = []
    for matrix in range(2):
        for row in range(3):
            values = SOURCE[matrix * 144 + row * 48 :][:24]
            place = matrix * 128 + row * BLOCK
            pieces += [(place, values[:16]), (place + 4 * BLOCK, [*values[16:], *[0] * 8])]
    assert copied(10).outputs[0].tolist() == expected(*pieces)
    rows = SOURCE[:128].reshape(2, 4, BLOCK).transpose(1, 0, 2).reshape(4, 32)
    assert copied(11).outputs[0].tolist() == expected(*((40 * at, row) for at, row in enumerate(rows)))


@pytest.mark.parametrize(("mode", "values"), [(0, 3 * SOURCE - 7), (1, SOURCE), (2, np.full(512, -7))])
def test_atomic_stores_of_three_cores(mode, values):
    result = copied(12, mode, block_dim=3)
    assert (result.outputs[0].tolist(), result.codes) == (values.tolist(), set())


def test_the_atomic_type_decides_the_arithmetic():
    halves = np.linspace(-4, 4, 512).astype(np.float16)
    result = run(PROGRAM, [halves], [np.full(512, 0.3, np.float16)], [17, 0, 0, 0, 0])
    assert np.array_equal(result.outputs[0], halves + np.float16(0.3))
    assert copied(16).codes == {"unsupported"}


@pytest.mark.parametrize(("case", "value"), [(13, 3), (14, 4)])
def test_filling_global_memory(case, value):
    result = copied(case, 40_001, size=40_010)
    assert (result.outputs[0].tolist(), result.codes) == (expected((0, [value] * 40_001), size=40_010), set())


@pytest.mark.parametrize(
    ("first", "codes"),
    # 100 elements are 200 B. Their last block ends at 224 B, and the allocation at 512 B.
    [(84, []), (96, ["end-padding"]), (97, ["allocator-slack"]), (240, ["allocator-slack"]), (241, ["gm-read-oob"])],
)
def test_how_far_a_load_passes_the_end(first, codes):
    assert [each.code for each in copied(0, 16, first, source=SOURCE[:100]).recording.findings] == codes


def test_a_load_before_the_start_names_its_range_and_line():
    finding = copied(0, 16, -4).finding("gm-read-oob")
    line = next(at for at, text in enumerate(PROGRAM.read_text().splitlines(), 1) if "ub[n[3]], in[n[2]]" in text)
    assert (finding.operand, finding.elements, finding.file, finding.line) == ("in0", (-4, 0), str(PROGRAM), line)


@pytest.mark.parametrize(
    ("numbers", "codes"),
    [
        ((0, 0), {"zero-copy"}),
        ((0, 16, 0, 8), {"unaligned-ub"}),
        ((0, 16, 0, 2032), set()),
        ((0, 32, 0, 2032), {"buffer-overrun"}),
        ((0, 16, 0, -16), {"buffer-overrun"}),
        ((0, 16, 2**50), {"gm-read-oob"}),
        ((1, 4096, 1), {"copy-limit"}),
        ((4, 1, 2**21), {"copy-limit"}),
        ((4, 1, 2, 0, 0, 1, 0, 16), set()),
        ((4, 1, 2, 0, 0, 1, 0, 17), {"copy-limit"}),
    ],
)
@pytest.mark.parametrize("holds_values", [True, False])
def test_faults_are_the_same_with_and_without_values(numbers, codes, holds_values):
    assert copied(*numbers, holds_values=holds_values).codes == codes


@pytest.mark.parametrize("seed", range(25))
def test_coverage_agrees_with_counting(seed):
    random = np.random.default_rng(seed)
    length, step, cores = BLOCK * random.integers(1, 4), random.choice([0, 8, 16, 32, 48, 50]), random.integers(1, 5)
    size = int(step * (cores - 1) + length + random.choice([0, 0, 9]))
    writers = np.zeros(size, int)
    for core in range(cores):
        writers[core * step :][:length] += 1
    result = run(PROGRAM, [SOURCE], [((size,), np.int16)], [15, length, step, 0, 0], block_dim=int(cores))
    found = {each.code: each for each in result.recording.findings}
    assert ("core-overlap" in found, "uncovered" in found) == (writers.max() > 1, writers.min() == 0)
    if "uncovered" in found:
        assert (found["uncovered"].count, found["uncovered"].elements[0]) == ((writers == 0).sum(), writers.argmin())
    assert [core.bytes_out for core in result.recording.cores] == [2 * length] * cores


TABLES = """
constexpr __gm__ int32_t kPrimes[16] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};
void kernel(uint8_t** tensors, const int64_t* numbers) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 32);
    LocalTensor<int32_t> local = buffer.Get<int32_t>();
    GlobalTensor<int32_t> table, out;
    table.SetGlobalBuffer((__gm__ int32_t*)kPrimes);
    out.SetGlobalBuffer((__gm__ int32_t*)tensors[0]);
    DataCopy(local, table[numbers[0]], 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, local, 8);
    PipeBarrier<PIPE_ALL>();
    out.SetValue(8, table.GetValue(2));
}
"""


def test_a_table_in_the_kernels_source_is_global_memory():
    inside, far = (run(TABLES, [], [((9,), np.int32)], [start]) for start in (8, 2**30))
    assert (inside.outputs[0].tolist(), inside.codes) == ([23, 29, 31, 37, 41, 43, 47, 53, 5], set())
    assert far.codes == {"gm-read-oob"}


def test_past_the_end_of_a_table_there_is_junk():
    first, second = (run(TABLES, [], [((9,), np.int32)], [14], second_junk=each).outputs[0] for each in (False, True))
    assert first[:2].tolist() == second[:2].tolist() == [47, 53]
    assert (first[2:8] != second[2:8]).all()


def test_a_padded_copy_of_part_of_an_element_is_a_warning():
    load, store = copied(4, 1, 33), copied(5, 1, 11)
    assert load.outputs[0].tobytes()[:33] == np.asarray(SOURCE).tobytes()[:33]
    assert store.outputs[0].tobytes()[:11] == np.asarray(SOURCE).tobytes()[:11]
    assert store.outputs[0].tolist()[6:] == expected((0, SOURCE[:5]))[6:]
    assert load.codes == store.codes == {"unaligned-copy"}
    assert store.recording.cores[0].bytes_out == 10
