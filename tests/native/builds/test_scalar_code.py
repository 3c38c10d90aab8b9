"""Scalar code that the vendor's compiler rejects, beside its nearest forms that it takes."""

import pytest

from tests.native.host.support import needs_compiler
from tilecalc.native.builds.compiler import compiler
from tilecalc.native.operator import Operator
from tilecalc.spec.launch import Launch

pytestmark = needs_compiler

KERNEL = """#include <cmath>
#include "kernel_operator.h"
struct Scale {
    float value;
    __aicore__ Scale(uint32_t count) { value = 1.0F / static_cast<float>(count); }  // unsigned
};
template <typename T>
__aicore__ inline T as(uint64_t count) {
    return static_cast<T>(count);  // unsigned
}
template <typename T>
__aicore__ inline T whole(uint64_t count) { return static_cast<T>(count); }
float on_the_host(uint32_t count) { return expf(static_cast<float>(count)); }
constexpr uint32_t kCount = 5;
extern "C" __global__ __aicore__ void scalars(__gm__ float* x, __gm__ float* y) {
    uint32_t count = AscendC::GetBlockNum();
    const float first = x[0];
    float sum = Scale(count).value + as<float>(count) + whole<int32_t>(count);
    const float initialised = count;  // unsigned
    float cast = static_cast<float>(count);  // unsigned
    sum = initialised + cast / (float)count;  // unsigned
    sum /= static_cast<float>(count * 2 + 1);  // unsigned
    float times_one = count * 1.0F;
    sum += static_cast<float>(count * 1.0F) + times_one / count;
    sum += static_cast<float>(AscendC::GetBlockIdx()) / count;
    sum += static_cast<float>(first * count);
    sum += count;
    count += static_cast<uint32_t>(first);  // unsigned
    sum += static_cast<float>(static_cast<int64_t>(count));
    sum += static_cast<int32_t>(count);
    count += static_cast<uint32_t>(static_cast<int32_t>(first));
    sum += kCount + sizeof(float);
    for (uint32_t at = 0; at < count; ++at) sum += 1;
    for (int32_t at = 0; at < 3; ++at) sum += at;
    double wide = (double)sum;  // double
    sum = static_cast<float>(wide);  // double
    sum += first * 0.3;
    sum += expf(first);  // expf
    sum += sqrt(first) + __builtin_sqrtf(first);
    AscendC::TPipe pipe;
    AscendC::TBuf<> buffer;
    pipe.InitBuffer(buffer, 32);
    AscendC::LocalTensor<float> local = buffer.Get<float>();
    *(__ubuf__ float*)local.GetPhyAddr() = sum;
    sum += *(float*)local.GetPhyAddr();  // without
    sum += *reinterpret_cast<const float*>(local[0].GetPhyAddr());  // without
    sum += *reinterpret_cast<__ubuf__ float*>(local.GetPhyAddr());
    y[0] = sum;
}
"""


def test_each_rejected_line_is_an_error_and_no_other_line_is(tmp_path):
    if compiler().is_clang:
        pytest.skip("only g++ writes the listing")
    (tmp_path / "scalars.cpp").write_text(KERNEL)
    launch = Launch(shape="1", dtype="fp32", block_dim=1, data={"x": "2"})
    report = Operator(tmp_path / "scalars.cpp").run(launch)
    found = {finding.line: finding.message for finding in report.findings if finding.code == "unsupported"}
    marked = {at: line.partition("  // ")[2] for at, line in enumerate(KERNEL.splitlines(), 1) if "  // " in line}
    assert (sorted(found), report.ok) == (sorted(marked), False)
    assert all(word in found[line] for line, word in marked.items())
