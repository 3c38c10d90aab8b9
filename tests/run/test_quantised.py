"""Quantised results are compared across numbers of cores, with room for their rounding."""

from tests.native.host.support import needs_compiler, write
from tilecalc.native.operator import Operator
from tilecalc.spec.launch import Launch

pytestmark = needs_compiler

# Each core has whole cache lines. A result depends on its place, and `drift` times on its core's start.
KERNEL = """#include "kernel_operator.h"
__global__ __aicore__ void quantise(__gm__ float* x, __gm__ int8_t* y, int32_t share, int32_t drift) {
    const int32_t start = AscendC::GetBlockIdx() * share;
    for (int32_t at = start; at < start + share; ++at) {
        y[at] = static_cast<int8_t>(static_cast<int32_t>(x[at]) + at % 50 + drift * (start > 0));
    }
}
"""


def launch(x, chip, drift):
    cores = min(chip.cores, 4)
    return {"block_dim": cores, "arguments": {"share": x.size // cores, "drift": drift}}


def test_a_few_steps_are_rounding_and_more_are_a_fault(tmp_path):
    with Operator(write(tmp_path, {"k.cpp": KERNEL}) / "k.cpp") as operator:
        keys = {"inputs": ["x=1024:fp32"], "results": ["y=1024:int8"], "launcher": launch}
        reports = [operator.run(Launch(**keys, attrs={"drift": drift})) for drift in (0, 2, 3)]
    found = [[each.code for each in report.findings if each.severity == "error"] for report in reports]
    assert found == [[], [], ["wrong-value"]]
    assert {each.values for each in reports} == {"tiling"}
