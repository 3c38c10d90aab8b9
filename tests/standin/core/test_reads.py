"""Which elements a kernel read, against a count for each element."""

import random

import numpy as np

from tests.standin.harness import run

# Each eight numbers are two nested loops of loads. A length of 0 stands for a scalar read.
PROGRAM = """
void kernel(uint8_t** tensors, const int64_t* n) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 160000);
    GlobalTensor<int16_t> in;
    in.SetGlobalBuffer(reinterpret_cast<int16_t*>(tensors[0]));
    for (const int64_t* nest = n + 1; nest < n + 1 + 8 * n[0]; nest += 8) {
        const DataCopyExtParams load(nest[5], 2 * nest[6], 2 * nest[7], 0, 0);
        for (int64_t outer = 0; outer < nest[1]; ++outer) {
            for (int64_t inner = 0; inner < nest[3]; ++inner) {
                const int64_t at = nest[0] + outer * nest[2] + inner * nest[4];
                nest[6] == 0 ? void(in.GetValue(at)) : DataCopyPad(buffer.Get<int16_t>(), in[at], load, {});
            }
        }
    }
}
"""


def read(size, *nests):
    """A nest is (start, outer count, outer step, inner count, inner step, bursts, length, gap)."""
    tensor = np.broadcast_to(np.int16(0), size)
    numbers = [len(nests), *(number for nest in nests for number in nest)]
    return run(PROGRAM, [tensor], numbers=numbers, holds_values=False, checks_order=False).recording.loads[1].elements


def counted(size, nests):
    counts = np.zeros(size, int)
    for start, outers, outer_step, inners, inner_step, bursts, length, gap in nests:
        for outer, inner, burst in np.ndindex(outers, inners, bursts if length else 1):
            at = start + outer * outer_step + inner * inner_step + burst * (length + gap)
            counts[max(at, 0) : max(at + max(length, 1), 0)] += 1
    text = "".join(np.where(counts, "x", " "))
    start = (text + " ").index(" ")
    return np.count_nonzero(counts), counts.sum(), start, (text + "xx").index("x", start), np.ptp(counts) == 0


def test_random_loop_nests():
    generator = random.Random(0)
    pick = generator.choice
    evens = 0
    for _ in range(200):
        length, bursts, inners, outers = pick([0, 1, 7, 64, 100, 2048, 4100]), *(pick([1, 2, 3, 5]) for _ in range(3))
        run_length, bursts = max(length, 1), bursts if length else 1
        row, size = run_length * inners, run_length * inners * bursts * outers
        whole = [
            (0, outers, row * bursts, inners, run_length, bursts, length, row - run_length),
            (0, inners, run_length, outers, row * bursts, bursts, length, row - run_length),
            (size - run_length, 1, 0, size // run_length, -run_length, 1, length, 0),
        ]
        nests = [list(pick(whole)) for _ in range(pick([1, 2, 3]))]
        for _ in range(pick([0, 1, 1, 2])):
            nest, at = pick(nests), pick([0, 2, 4, 7])
            nest[at] = abs(pick([0, nest[at] + 1, nest[at] - 1, nest[at] + run_length, 2 * nest[at]]))
        wanted = counted(size, nests)
        assert read(size, *nests) == wanted, (size, nests)
        evens += wanted[-1]
    assert 50 < evens < 150


def test_a_huge_tensor_read_by_columns_or_with_a_wrapped_offset():
    side, tile = 2**16, 256
    by_columns = (0, side // tile, tile, side // tile, tile * side, tile, tile, side - tile)
    assert read(side**2, by_columns) == (2**32, 2**32, 2**32, 2**32, True)
    wrapped = (0, 2, 0, 2**15, 2**16, 1, 2**16, 0)
    assert read(2**32, wrapped) == (2**31, 2**32, 2**31, 2**32, False)


def test_it_gives_up_on_very_scattered_reads():
    assert read(2**31, (0, 1, 0, 2**18, 2**13, 1, 0, 0)) is None
