"""Kernels with wrong values that ordinary inputs or a loose tolerance would hide, each beside its correct twin."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.faults.copies import patched
from tilecalc import InputError, run

pytestmark = pytest.mark.slow

FAULTS = Path(__file__).parents[1] / "faults"
EXAMPLES = Path(__file__).parents[2] / "examples"
ALONE = {"shape": 256, "dtype": "fp16", "block_dim": 1}


def faults(report):
    return [(finding.code, finding.severity) for finding in report.findings if finding.severity != "note"]


def edited(source, old, new, copy):
    assert old in source.read_text()
    copy.write_text(source.read_text().replace(old, new))
    return copy


def written(folder, files):
    for name, source in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(source)
    return folder


@pytest.fixture
def sweep(cli):
    def swept(folder, *flags):
        """The exit status, and the code and severity of each fault about values, which `run` must show again."""
        result = cli(
            "sweep", folder, "--cases", 30, "--budget", 1, "--max-elements", 50_000, "--format", "json", *flags
        )
        report, found = json.loads(result.stdout), []
        for fault in (*report["failures"], *report["warnings"]):
            if fault["finding"]["code"] in ("wrong-value", "biased-rounding"):
                again = cli(*shlex.split(fault["command"])[1:])
                assert again.exit_code == 1 and fault["finding"]["code"] in again.stdout
                found.append((fault["finding"]["code"], fault["finding"]["severity"]))
        return result.exit_code, found

    return swept


@pytest.mark.parametrize(
    ("name", "data", "wrong"), [("tolerance_exp", {}, "0.004f"), ("tolerance_small", {"x": "-9..4"}, "0.002f")]
)
def test_small_results_count(tmp_path, name, data, wrong):
    kernel, keys = FAULTS / f"kernels/{name}.cpp", {**ALONE, "data": data, "golden": FAULTS / f"kernels/{name}.py"}
    assert faults(run(kernel, **keys)) == [("wrong-value", "error")]
    assert faults(run(edited(kernel, wrong, "0.0f", tmp_path / "right.cpp"), **keys)) == []


def test_a_nan_that_is_dropped(sweep):
    assert sweep(FAULTS / "operators/nan_dropped") == (1, [("wrong-value", "error")])
    assert sweep(FAULTS / "operators/nan_dropped", "-D", "FIXED") == (0, [])


def test_an_infinity_that_the_user_gave():
    keys = {"shape": 4, "data": {"x": "1,inf,2,3"}}
    [finding] = run(FAULTS / "operators/given_infinity", **keys).findings
    assert (finding.code, finding.severity, finding.elements) == ("wrong-value", "error", (1, 2))
    assert faults(run(FAULTS / "operators/given_infinity", defines="FIXED", **keys)) == []


def test_the_length_that_a_kernel_reports_is_compared_too():
    def judged(golden, flags="1,0,1,1"):
        keys = {"shape": 4, "data": {"x": "1,1,0,1", "flag": flags}, "defines": "FIXED"}
        return faults(run(FAULTS / "operators/keep_flagged", golden=golden, **keys))

    assert judged(lambda x, flag: x[flag]) == judged(lambda x, flag: x[flag], "0") == []
    assert judged(lambda x, flag: x[flag][:2]) == [("wrong-value", "error")]


def test_a_softmax_with_no_maximum(sweep, tmp_path):
    folder = patched("softmax.no_maximum", tmp_path)
    keys = {"shape": "4x100", "data": {"x": "90..100"}}
    assert faults(run(folder, **keys)) == [("wrong-value", "error")]
    report = run(folder, no_golden=True, **keys)
    assert (report.values, report.not_finite) == ("none", 400)
    status, found = sweep(folder, "--dtype", "fp32")
    assert status == 1 and ("wrong-value", "error") in found


@pytest.mark.parametrize("example", ["softmax", "scaled_add"])
def test_the_examples_pass_with_special_values(sweep, example):
    assert sweep(EXAMPLES / example) == (0, [])


NORM_GOLDEN = """
import numpy as np

def golden(x):
    return x / np.sqrt((x.astype(np.float64) ** 2).sum(axis=-1, keepdims=True) + 1e-6)
"""


@pytest.mark.parametrize(("epsilon", "status"), [("0.0F", 1), ("1e-6F", 0)])
def test_a_norm_with_no_epsilon(sweep, tmp_path, epsilon, status):
    """The softmax example becomes an L2 norm of rows that fit in one tile."""
    folder = shutil.copytree(EXAMPLES / "softmax", tmp_path / "norm")
    (folder / "golden.py").write_text(NORM_GOLDEN)
    kernel = folder / "op_kernel/row_softmax.cpp"
    norm = f"""
        Load(start, rowLength);
        Mul(values, values, values, rowLength);
        ReduceSum(result, values, work, rowLength);
        Adds(result, result, {epsilon}, 1);
        Sqrt(result, result, 1);
        const float length = ReadResult();
        Load(start, rowLength);
        Muls(values, values, 1.0F / length, rowLength);
        Store(start, rowLength);
    """
    edited(kernel, "Divide(start, maximum, SumOfPowers(start, maximum));", norm, kernel)
    assert faults(run(folder, shape="4x100")) == []
    result, found = sweep(folder, "--shape", "MxN", "--dim", "N=8..1000", "--dtype", "fp32")
    assert result == status and (("wrong-value", "error") in found if status else not found)


CASTS = """
#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void narrow(GM_ADDR x, GM_ADDR y, int mode) {
    GlobalTensor<float> from;
    GlobalTensor<half> to;
    from.SetGlobalBuffer((__gm__ float*)x);
    to.SetGlobalBuffer((__gm__ half*)y);
    TPipe pipe;
    TBuf<> wide, narrow;
    pipe.InitBuffer(wide, 1024);
    pipe.InitBuffer(narrow, 512);
    DataCopy(wide.Get<float>(), from, 256);
    PipeBarrier<PIPE_ALL>();
    using R = RoundMode;
    const R modes[] = {R::CAST_RINT, R::CAST_ROUND, R::CAST_CEIL, R::CAST_TRUNC};
    Cast(narrow.Get<half>(), wide.Get<float>(), modes[mode], 256);
    PipeBarrier<PIPE_ALL>();
    DataCopy(to, narrow.Get<half>(), 256);
}
"""


def test_a_cast_that_rounds_one_way(tmp_path):
    (tmp_path / "narrow.cpp").write_text(CASTS)
    keys = {"inputs": ["256:fp32"], "results": ["256:fp16"], "block_dim": 1}
    for mode, words in enumerate([None, None, "rounded up", "rounded towards zero"]):
        for golden in ({"op": "cast"}, {"golden": lambda x: x.astype(np.float16)}):
            report = run(tmp_path / "narrow.cpp", attrs={"mode": mode}, **keys, **golden)
            assert faults(report) == [("biased-rounding", "warning")] * bool(words)
            assert not words or words in report.findings[0].message


NO_OUTPUT = {
    "op_host/idle.cpp": """
        #include "register/op_def_registry.h"
        static ge::graphStatus Tiling(gert::TilingContext* context) { return context->SetBlockDim(1); }
        struct Idle : ops::OpDef {
            explicit Idle(const char* name) : OpDef(name) {
                Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
                AICore().SetTiling(Tiling).AddConfig("ascend910b");
            }
        };
        OP_ADD(Idle);
    """,
    "op_kernel/idle.cpp": """
        #include "kernel_operator.h"
        extern "C" __global__ __aicore__ void idle(GM_ADDR x, GM_ADDR workspace, GM_ADDR tiling) {}
    """,
    "golden.py": "def golden(x): raise ValueError",
}


def test_a_golden_for_an_operator_with_no_output(tmp_path, cli):
    written(tmp_path, NO_OUTPUT)
    assert "golden.py is not used" in run(tmp_path, shape=8).values_text
    with pytest.raises(InputError, match="has no output"):
        run(tmp_path, shape=8, golden=tmp_path / "golden.py")
    result = cli("sweep", tmp_path, "--shape", "N", "--cases", 5, "--golden", tmp_path / "golden.py")
    assert result.exit_code == 2 and "Nothing was compared" in result.output
    guessed, given = (cli("sweep", tmp_path, "--cases", 5, *flags) for flags in ([], ["--shape", "N"]))
    assert (guessed.exit_code, given.exit_code) == (2, 0) and "No case writes anything" in guessed.output


TWO_COPIES = {
    "op_host/copies.cpp": """
        #include "register/op_def_registry.h"
        #include "tiling/platform/platform_ascendc.h"
        static ge::graphStatus Tiling(gert::TilingContext* context) {
            *context->GetTilingData<int64_t>() = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
            const auto cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
            return context->SetBlockDim(cores > 1 ? 2 : 1);
        }
        struct Copies : ops::OpDef {
            explicit Copies(const char* name) : OpDef(name) {
                Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
                Output("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
                Output("z").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
                AICore().SetTiling(Tiling).AddConfig("ascend910b");
            }
        };
        OP_ADD(Copies);
    """,
    "op_kernel/copies.cpp": """
        #include "kernel_operator.h"
        using Floats = __gm__ float*;
        extern "C" __global__ __aicore__ void copies(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR work, GM_ADDR tiling) {
            const int64_t share = *(__gm__ int64_t*)tiling / AscendC::GetBlockNum();
            const int64_t start = share * AscendC::GetBlockIdx();
            for (int64_t i = 0; i < share; ++i) {
                ((Floats)y)[start + i] = ((Floats)x)[start + i];
                ((Floats)z)[start + i] = ((Floats)x)[i];
            }
        }
    """,
    "golden.py": "def golden(x): return x, None",
}


def test_an_output_that_the_golden_leaves_out_gets_the_other_checks(tmp_path):
    report = run(written(tmp_path, TWO_COPIES), shape=1024)
    assert [each.operand for each in report.findings if each.code == "wrong-value"] == ["z"]
    assert "It leaves out z" in report.values_text


ROWS = """
#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void rows(GM_ADDR x, GM_ADDR first, GM_ADDR total, GM_ADDR flags, int wrong) {
    const auto* from = (__gm__ float*)x;
    float sum = 0;
    for (int i = 0; i < 256; ++i) {
        sum += from[i];
        ((__gm__ int8_t*)flags)[i] = from[i] > 1 && i < 256 - wrong;
    }
    *(__gm__ float*)first = from[0];
    *(__gm__ float*)total = sum;
}
"""


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    """The kernel gives x[0], the sum, and x > 1 as int8. The last few of those may be left at 0."""
    kernel = written(tmp_path_factory.mktemp("rows"), {"rows.cpp": ROWS}) / "rows.cpp"
    keys = {"inputs": ["256:fp32"], "results": ["1:fp32", "1:fp32", "256:int8"], "block_dim": 1}
    return lambda golden, wrong=0: run(kernel, golden=golden, attrs={"wrong": wrong}, **keys)


def test_a_mask_in_int8_has_no_ties_to_allow_for(rows):
    def golden(x):
        return x[0], x.sum(), (x > 1).astype(np.int8)

    assert faults(rows(golden)) == []
    assert faults(rows(golden, wrong=32)) == [("wrong-value", "error")]


def test_an_output_that_needs_positive_values_gets_them_beside_others(rows):
    assert faults(rows(lambda x: (x[0], (np.sqrt(x) ** 2).sum(), None))) == []
    assert faults(rows(lambda x: (x[0], np.sqrt(x).sum(), None))) == [("wrong-value", "error")]
    assert "no number for total" in rows(lambda x: (x[0], np.nan, None)).values_text


def test_integers_are_not_compared_where_the_golden_divides_by_0(rows):
    def golden(x):
        scale = x.sum() / np.float32(0)
        return x[0], scale, (x / scale).astype(np.int8)

    report = rows(golden)
    assert faults(report) == [] and "no number for total, flags" in report.values_text


def test_a_warning_does_not_cost_the_golden_its_positive_values(tmp_path):
    kernel = tmp_path / "narrow.cpp"
    kernel.write_text(CASTS.replace("1024", "2048").replace("from, 256", "from, 264"))
    keys = {"inputs": ["256:fp32"], "results": ["256:fp16"], "block_dim": 1, "attrs": {"mode": 0}}
    report = run(kernel, golden=lambda x: x + 0 * np.sqrt(x).sum(), **keys)
    assert (report.values, [severity for _, severity in faults(report)]) == ("golden", ["warning"])


def test_an_unwritten_output_does_not_hide_that_all_results_are_nan():
    report = run(FAULTS / "operators/output_of_one_mode", shape=4, data={"x": "nan"})
    assert faults(report) == [("unwritten-output", "warning")]
    assert (report.values, report.not_finite) == ("none", 4)


@pytest.mark.parametrize(
    ("dtype", "result", "severity"),
    [
        ("INT32", "(T)(float)a", "warning"),
        ("FLOAT", "a > 0.001F && a < 0.1F ? a + a * a : a", "error"),
        ("FLOAT", "a == 2.5F ? 3 : a", "error"),
    ],
)
def test_large_integers_small_floats_and_ties_are_tried(sweep, tmp_path, dtype, result, severity):
    """Copies that are wrong only for such values."""
    kernel = f"""
        #include "kernel_operator.h"
        using T = DTYPE_X;
        extern "C" __global__ __aicore__ void copies(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR work, GM_ADDR tiling) {{
            for (int64_t i = 0; i < *(__gm__ int64_t*)tiling; ++i) {{
                const T a = ((__gm__ T*)y)[i] = ((__gm__ T*)x)[i];
                ((__gm__ T*)z)[i] = {result};
            }}
        }}
    """
    host = TWO_COPIES["op_host/copies.cpp"].replace("DT_FLOAT", f"DT_{dtype}").replace("cores > 1 ? 2 : 1", "1")
    files = {"op_host/copies.cpp": host, "op_kernel/copies.cpp": kernel, "golden.py": "def golden(x): return x, x"}
    assert ("wrong-value", severity) in sweep(written(tmp_path, files), "--shape", "N", "--dim", "N=100..200")[1]
