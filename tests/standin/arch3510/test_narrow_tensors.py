"""Tensors of 8 bits and fewer, from the flags to the kernel's memory and back to a golden."""

import ml_dtypes
import numpy as np
import pytest

import tilecalc
from tests.native.host.support import needs_compiler
from tilecalc.errors import InputError
from tilecalc.native.judge.goldens.tolerance import Comparison, usual_limits
from tilecalc.native.launch.arrays import converted, largest_value, packed, unpacked, widened
from tilecalc.spec.dtypes import TENSOR_DTYPES, parse_dtype, parse_tensor_dtype

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
template <typename T>
LocalTensor<T> at(uint32_t address) {
    return LocalTensor<uint8_t>(TPosition::VECCALC, address, 4096).ReinterpretCast<T>();
}
template <typename To, typename From>
void convert(GM_ADDR x, GM_ADDR y, RoundMode mode, uint32_t stored, bool negates = false) {
    GlobalTensor<From> source;
    GlobalTensor<To> result;
    source.SetGlobalBuffer((__gm__ From*)x);
    result.SetGlobalBuffer((__gm__ To*)y);
    DataCopy(at<From>(0), source, 256);
    PipeBarrier<PIPE_ALL>();
    if (negates) Muls(at<half>(0), at<half>(0), half(-1), 256);
    Cast(at<To>(4096), at<From>(0), mode, 256);
    PipeBarrier<PIPE_ALL>();
    DataCopy(result, at<To>(4096), stored);
}
template <typename From, typename To>
void compare_or_select(GM_ADDR x, GM_ADDR y) {
    GlobalTensor<From> source;
    GlobalTensor<To> result;
    source.SetGlobalBuffer((__gm__ From*)x);
    result.SetGlobalBuffer((__gm__ To*)y);
    DataCopy(at<From>(0), source, sizeof(From) == 1 ? 32 : 256);
    Duplicate(at<half>(8192), half(1), 256);
    PipeBarrier<PIPE_ALL>();
    if constexpr (sizeof(To) == 1) {
        Compares(at<To>(4096), at<half>(0), half(0), CMPMODE::GT, 256);
    } else {
        Select(at<To>(4096), at<From>(0), at<half>(8192), half(0), SELMODE::VSEL_TENSOR_SCALAR_MODE, 256);
    }
    PipeBarrier<PIPE_ALL>();
    DataCopy(result, at<To>(4096), sizeof(To) == 1 ? 32 : 256);
}
extern "C" __global__ __aicore__ void narrow(GM_ADDR x, GM_ADDR y, int32_t form, uint32_t stored) {
    if (form == 0) convert<bfloat16_t, fp4x2_e2m1_t>(x, y, RoundMode::CAST_NONE, stored);
    if (form == 1) convert<fp4x2_e2m1_t, bfloat16_t>(x, y, RoundMode::CAST_RINT, stored);
    if (form == 2) convert<half, int4b_t>(x, y, RoundMode::CAST_NONE, stored);
    if (form == 3) convert<int4b_t, half>(x, y, RoundMode::CAST_RINT, stored);
    if (form == 4) convert<float, hifloat8_t>(x, y, RoundMode::CAST_NONE, stored);
    if (form == 5) convert<hifloat8_t, float>(x, y, RoundMode::CAST_ROUND, stored);
    if (form == 6) convert<fp8_e4m3fn_t, float>(x, y, RoundMode::CAST_RINT, stored);
    if (form == 7) convert<bfloat16_t, fp4x2_e1m2_t>(x, y, RoundMode::CAST_NONE, stored);
    if (form == 10) convert<int4b_t, half>(x, y, RoundMode::CAST_RINT, stored, true);
    if (form == 8) compare_or_select<half, uint8_t>(x, y);
    if (form == 9) compare_or_select<uint8_t, half>(x, y);
}
"""
FORMS = [
    *[("float4_e2m1", "bfloat16"), ("bfloat16", "float4_e2m1"), ("int4", "float16"), ("float16", "int4")],
    *[("hifloat8", "float32"), ("float32", "hifloat8"), ("float32", "float8_e4m3fn"), ("float4_e1m2", "bfloat16")],
    *[("float16", "uint1"), ("uint1", "float16")],
]
NEGATED_TO_INT4 = 10


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("narrow") / "narrow.cpp"
    path.write_text(KERNEL)

    def run(form, stored=256, **keys):
        source, result = FORMS[3 if form == NEGATED_TO_INT4 else form]
        tensors = {"inputs": [f"x=256:{source}"], "results": [f"y=256:{result}"]}
        attrs = {"form": form, "stored": stored}
        return tilecalc.run(path, **tensors, attrs=attrs, block_dim=1, soc="Ascend950PR_9599", **keys)

    return run


def errors(report):
    return [(str(each.code), each.elements) for each in report.findings if each.severity == "error"]


def in_float(x):
    return x.astype(np.float32)


@needs_compiler
@pytest.mark.slow
@pytest.mark.parametrize("form", range(len(FORMS)))
def test_a_cast_agrees_with_its_golden_and_not_with_another(run, form):
    golden = {3: lambda x: np.rint(x), 8: lambda x: x > 0}.get(form, in_float)
    report = run(form, golden=golden)
    assert (errors(report), report.golden.compared) == ([], 256)
    assert [code for code, _ in errors(run(form, golden=lambda x: golden(x)[::-1]))] == ["wrong-value"]


@needs_compiler
@pytest.mark.slow
def test_a_few_computed_results_of_4_bits_may_be_off_by_one(run):
    assert errors(run(NEGATED_TO_INT4, golden=lambda x: np.rint(-x) + (np.arange(256) == 7))) == []
    assert errors(run(NEGATED_TO_INT4, golden=lambda x: np.floor(-x)))


@needs_compiler
@pytest.mark.slow
def test_findings_count_elements_that_share_a_byte(run):
    assert errors(run(1, stored=192)) == [("uncovered", (192, 256))]


@needs_compiler
@pytest.mark.slow
def test_given_values_reach_the_kernel_and_a_golden_may_give_packed_bytes(run):
    numbers = np.arange(256) % 16 - 8
    assert errors(run(2, data={"x": numbers}, golden=lambda x: numbers)) == []
    as_bytes = (numbers[::2] & 15 | numbers[1::2] << 4).astype(np.uint8)
    report = run(3, data={"x": numbers}, golden=lambda x: as_bytes)
    assert (errors(report), report.golden.compared) == ([], 256)
    with pytest.raises(InputError, match="from -8 to 7"):
        run(2, data={"x": numbers + 1})


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("DT_FLOAT8_E4M3FN", "float8_e4m3fn"),
        ("torch.float8_e8m0fnu", "float8_e8m0"),
        ("ACL_HIFLOAT8", "hifloat8"),
        ("fp4x2_e1m2_t", "float4_e1m2"),
        (ml_dtypes.float4_e2m1fn, "float4_e2m1"),
        ("int4b_t", "int4"),
    ],
)
def test_only_an_operators_tensors_have_these_dtypes(spelling, name):
    assert parse_tensor_dtype(spelling).name == name
    with pytest.raises(ValueError, match="is not a dtype"):
        parse_dtype(spelling)


def test_the_largest_values_are_those_of_the_reference():
    names = ("float8_e4m3fn", "float8_e5m2", "float8_e8m0", "hifloat8", "float4_e2m1", "float4_e1m2")
    assert [largest_value(TENSOR_DTYPES[name]) for name in names] == [448, 57344, 2.0**127, 32768, 6, 1.75]


def test_the_first_of_two_elements_has_the_low_half_of_their_byte():
    int4 = TENSOR_DTYPES["int4"]
    assert packed(converted(np.array([1, -2, 7]), int4), int4) == b"\xe1\x07"
    assert widened(unpacked(np.array([0xE1], np.uint8), int4)).tolist() == [1, -2]


@pytest.mark.parametrize(("changed", "value", "is_wrong"), [(10, 1.125, False), (10, 1.25, True), (200, 1.125, True)])
def test_a_few_results_may_be_the_next_number(changed, value, is_wrong):
    dtype, wanted = TENSOR_DTYPES["float8_e4m3fn"], np.ones(1000)
    actual = converted(np.where(np.arange(1000) < changed, value, wanted), dtype)
    assert bool(Comparison(dtype, actual, wanted, usual_limits(dtype, {})).wrong.count) == is_wrong
