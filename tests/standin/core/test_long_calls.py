"""A call that takes many steps of its own is no loop of the kernel's."""

import numpy as np
import pytest

from tests.standin.harness import run

PROGRAM = """
void kernel(uint8_t** tensors, const int64_t* n) {
    TPipe pipe;
    GlobalTensor<float> out;
    out.SetGlobalBuffer(reinterpret_cast<float*>(tensors[0]));
    for (volatile uint8_t round = 0; round < n[1]; round = round + 1) InitOutput<float>(out, n[0], 0);
}
"""


def filled(elements, rounds):
    return run(PROGRAM, outputs=[((elements,), np.float32)], numbers=[elements, rounds], holds_values=False)


@pytest.mark.parametrize("rounds", [1, 3])
def test_a_long_fill_ends(rounds):
    result = filled(2**26, rounds)
    assert result.recording.status == "finished" and "kernel-failed" not in result.codes


@pytest.mark.parametrize("elements", [8, 2**16])
def test_a_loop_of_fills_can_be_endless(elements):
    assert "for ever" in filled(elements, 256).finding("kernel-failed").message
