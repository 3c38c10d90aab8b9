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
#define on_core __aicore__ inline
inline int32_t unmarked(int32_t n) {  // __aicore__
    return n + 1;
}
struct alignas(8) Marks {
    __aicore__ int32_t declared(int32_t n);
    template <typename T>
    static T unmarked_member(T n) { return n + 2; }  // __aicore__
};
int32_t Marks::declared(int32_t n) { return n + 3; }
on_core int32_t by_macro(int32_t n) { return n + 4; }
constexpr int32_t constant(int32_t n) { return n + 5; }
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
    const int32_t n = count;
    sum += unmarked(n) + Marks::unmarked_member(n) + Marks().declared(n) + by_macro(n) + constant(n);
    AscendC::GlobalTensor<float> global;
    global.SetGlobalBuffer((float*)x);  // __gm__
    global.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
    using InMemory = __gm__ float;
    global.SetGlobalBuffer((InMemory*)x);
    AscendC::DataCopyExtParams narrowed = {1, count * sizeof(float), 0, 0, 0};  // narrowing
    AscendC::DataCopyExtParams exact = {1, kCount * sizeof(float), count, static_cast<uint32_t>(n), 0};
    y[0] = sum + (narrowed.blockLen == exact.blockLen);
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
