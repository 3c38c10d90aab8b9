"""On the 950 some calls take all their data at once, so a temporary that is enough on the 910B is too small."""

import pytest

from tests.standin.library.bench import Bench, Statement
from tilecalc.rules.target import TARGETS

pytestmark = pytest.mark.slow

ROWS = "SoftMaxTiling(), {8, 128, 8, 128}"
GRADIENT = "LayerNormGradTiling t; t.bLength = t.sLength = t.oneCalSize = 1; t.hLength = t.originalHLength = 128; "
# The stated size on the 950, and the severity with one block less.
CALLS = {
    Statement("float", f"SoftMax(b, a, tmp, {ROWS})"): (4 * (8 * 136 + 8 + 256), "warning"),
    Statement("float", "SoftmaxGrad(c, b, a, tmp, SoftMaxTiling(), false, {8, 128, 8, 128})"): (512, "warning"),
    Statement("float", f"SoftmaxFlashV2<T, true>(b, c, d, a, e, f, g, tmp, {ROWS})"): (4 * (64 + 128), "warning"),
    Statement("float", "Lgamma(b, a, tmp, 1024)"): (4096, "error"),
    Statement("half", "Digamma(b, a, tmp, 1024)"): (8192, "error"),
    Statement("float", GRADIENT + "LayerNormGrad(a, b, c, d, e, f, g, tmp, 1.F, t)"): (1024, "error"),
}
BENCH = Bench(CALLS)


def faults(statement, temporary_bytes):
    return BENCH.run(statement, temporary_bytes=temporary_bytes, target=TARGETS["3510"]).faults


@pytest.mark.parametrize("statement", CALLS)
def test_the_stated_size_is_enough_and_less_is_not(statement):
    size, severity = CALLS[statement]
    assert faults(statement, size) == set()
    assert faults(statement, size - 32) == {("ub-overflow", severity)}


def test_a_softmax_needs_room_for_all_its_rows():
    assert faults(next(iter(CALLS)), 4 * 8 * 128 - 32) == {("ub-overflow", "error")}
