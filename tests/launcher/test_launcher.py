"""A launcher takes the place of a host."""

import numpy as np
import pytest

import tilecalc
from tests.launcher.conftest import EXAMPLE
from tests.launcher.rows import KERNEL, TENSORS, golden, launch, operator, run
from tests.native.host.support import needs_compiler, write
from tilecalc.errors import InputError
from tilecalc.spec.launch import Launch

pytestmark = needs_compiler


def changed(**keys):
    """The right launcher, with other entries in its dict."""
    return lambda x, chip, bias=None: launch(x, chip) | keys


def with_arguments(**arguments):
    def launcher(x, chip, bias=None):
        answer = launch(x, chip)
        return answer | {"arguments": answer["arguments"] | arguments}

    return launcher


def plan(rows=5, **more):
    return {"sizes": {"rows": rows, "width": 24}, "shifts": [0, 3], **more}


def test_it_gets_what_it_names():
    seen = {}

    def launcher(cache, chip, mode, sizes, bias=None, scale=1.0, **others):
        seen.update(locals() if chip.cores > 1 and cache.shape[0] == 9 else {})
        return launch(others["x"], chip)

    report = run(launcher, attrs={"mode": "fast", "sizes": "1,2", "scale": 2, "flag": "true"}, cores=7, ub=8192)
    assert (report.ok, report.block_dim) == (True, 5)
    assert report.tiling == {"fault": 0, **plan(shifts=[0, 3, 0])}
    assert (seen["cache"].shape, seen["chip"].cores, seen["chip"].ub) == ((9, 24), 7, 8192)
    assert [repr(seen[name]) for name in ("mode", "sizes", "scale", "bias")] == ["'fast'", "[1, 2]", "2.0", "None"]
    assert (seen["others"]["flag"], seen["others"]["firsts"].shape) == (True, (5,))
    dtype = seen["cache"].dtype
    assert dtype == "float32" == dtype.name and dtype == "fp32" and dtype == np.float32 and dtype != "float16"
    assert ({"float32": 1}[dtype], dtype.itemsize) == (1, 4)


def test_every_form_of_an_argument_reaches_the_kernel():
    raw = np.array([5, 24, 3 << 16, 0], np.uint32)
    for params in (plan(), ("rows::Plan", plan(rows=np.int64(5))), ["Plan", plan(rows=5.0)], raw, raw.tobytes()):
        assert run(with_arguments(params=params), golden=golden).ok
    assert run(inputs=["x=5x24", "bias=1"], golden=golden).ok


def test_a_tensor_may_go_to_a_parameter_of_another_name():
    def launcher(x, state, chip):
        answer = launch(x, chip)
        return answer | {"arguments": answer["arguments"] | {"cache": state, "bias": None}}

    assert run(launcher, inouts=["state=9x24"], golden=lambda x, state: golden(x, state)).ok


def test_it_may_give_values_unless_the_launch_does():
    def sums(**keys):
        judged = operator().examine(
            Launch(**TENSORS, **keys, launcher=changed(data={"x": lambda: np.full((5, 24), 2)}))
        )
        return judged.tensors()["firsts.out"].tolist()

    assert (sums(), sums(data={"x": 4})) == ([5] * 5, [7] * 5)


def test_value_error_refuses_the_case_and_another_exception_is_a_fault():
    def refuses(x):
        raise ValueError("too wide")

    def crashes(x):
        return x.shape[0] // 0

    refused = run(refuses)
    assert (refused.status, refused.skip_reason) == ("skipped", "the launcher refused")
    assert f"too wide (tests/launcher/test_launcher.py:{refuses.__code__.co_firstlineno + 1})" in refused.reason
    [crash] = run(crashes).findings
    assert (crash.code, crash.line) == ("host-failed", crashes.__code__.co_firstlineno + 1)
    assert "ZeroDivisionError" in crash.message and crash.file.endswith("test_launcher.py")


@pytest.mark.parametrize(
    "launcher",
    [
        lambda x: range(0, 5, x.size // 1000),
        lambda x: 1 << x.ndim - 3,
        lambda x: max(x.shape[2:]),
        lambda x: np.stack([np.ones(2), np.ones(3)]),
        changed(data={"x": lambda: np.random.default_rng(0).integers(0, 0, (5, 24))}),
    ],
)
def test_a_value_error_of_its_arithmetic_is_a_fault_and_no_refusal(launcher):
    [finding] = run(launcher).findings
    assert finding.code == "host-failed" and "raised ValueError" in finding.message


def test_a_shape_of_another_rank_and_a_helpers_value_error_refuse_the_case():
    def unpacks(x):
        _batch, _heads, _width = x.shape

    def check(x):
        raise ValueError("too wide")

    assert [run(each).status for each in (unpacks, lambda x: check(x))] == ["skipped"] * 2


@pytest.mark.parametrize(
    ("launcher", "code", "words"),
    [
        (
            with_arguments(params=plan(rows=2**32)),
            "host-failed",
            "4,294,967,296 for params.sizes.rows, which is uint32",
        ),
        (with_arguments(params=plan(rows=-1)), "host-failed", "-1 for params.sizes.rows"),
        (with_arguments(params=plan(shifts=[1] * 4)), "host-failed", "4 values for params.shifts"),
        (changed(block_dim=5 / 2), "host-failed", "2.5 for block_dim"),
        (changed(block_dim=0), "block-dim", "The block dim is 0"),
    ],
)
def test_a_number_that_does_not_fit_is_a_fault(launcher, code, words):
    [finding] = run(launcher).findings
    assert finding.code == code and words in finding.message


@pytest.mark.parametrize(
    ("launcher", "words"),
    [
        (lambda x: None, "should return a dict"),
        (lambda x: {"arguments": {}}, "no block_dim"),
        (lambda x, widht: {}, "takes widht. Add --attr widht=VALUE"),
        (lambda x, chip: launch(x, chip), "Nothing is given for bias"),
        (changed(blockdim=1), "Did you mean block_dim"),
        (changed(entry="store"), "no entry named store. It has store_rows"),
        (changed(arguments={"params": plan()}), "no argument for fault"),
        (with_arguments(faults=0), "no parameter 'faults'. Did you mean fault"),
        (with_arguments(fault="none"), "takes a whole number"),
        (with_arguments(params=("Plans", plan())), "has a struct Plans. Did you mean Plan"),
        (with_arguments(params=("Plan", plan(shift=1))), "no field 'shift'. Did you mean shifts"),
        (with_arguments(params=("Plan", {"shifts": []})), "no value for sizes"),
        (with_arguments(params=7), "which is an address"),
        ("missing.py", "missing.py is not a file"),
    ],
)
def test_a_launcher_that_does_not_fit_the_kernel_gives_no_verdict(launcher, words):
    with pytest.raises(InputError, match=words):
        run(launcher)


def test_a_tensor_that_reaches_no_parameter_is_refused():
    with pytest.raises(InputError, match=r"no pointer caches.*Did you mean cache"):
        run(inouts=["caches=9x24"])


def test_the_skeleton_has_the_real_parameters():
    with pytest.raises(InputError) as raised:
        run(None)
    names = {}
    exec(str(raised.value).partition("\n")[2], names)
    answer = names["launch"](x=0, firsts=0, cache=0, bias=0, chip=0)
    fields = {"sizes": {"rows": ..., "width": ...}, "shifts": [...]}
    assert answer == {"block_dim": ..., "arguments": {"fault": ..., "params": ("rows::Plan", fields)}}


def test_without_a_launcher_attributes_fill_a_struct_behind_an_address():
    attrs = {"rows": 5, "width": 24, "shifts": "0,3", "fault": 0}
    keys = {"inputs": ["x=5x24", "bias=1"], "block_dim": 5, "golden": golden}
    report = run(None, attrs=attrs, **keys)
    assert (report.ok, report.values) == (True, "golden")
    with pytest.raises(InputError, match=r"by address. Add --tiling FILE, or --attr width=VALUE"):
        run(None, attrs={name: value for name, value in attrs.items() if name != "width"}, **keys)


@pytest.mark.slow
def test_template_entries_dtype_macros_a_workspace_and_a_struct_of_the_binding(tmp_path):
    kernel = """#include "kernel_operator.h"
template <int Times>
__global__ __aicore__ void fill(__gm__ DTYPE_Y* y, bfloat16_t value, GM_ADDR workspace, GM_ADDR sizes) {
    workspace[63] = 1;
    for (uint32_t at = 0; at < *(__gm__ uint32_t*)(sizes + 1); ++at) y[at] = Times * AscendC::ToFloat(value);
}
"""
    header = "#include <cstdint>\n#pragma pack(1)\nstruct Sizes { uint8_t version; uint32_t count; };\n"
    write(tmp_path, {"op_kernel/fill.cpp": kernel, "op_host/sizes.h": header})

    def launcher(y, room=64):
        arguments = {"value": 1.5, "sizes": ("Sizes", {"version": 1, "count": y.size})}
        return {"entry": "fill<4>", "block_dim": 1, "workspace": room, "arguments": arguments}

    for dtype in ("fp32", "int16"):
        report = tilecalc.run(tmp_path, launcher=launcher, results=[f"y=3:{dtype}"])
        assert report.ok and report.tensors["y.out"].tolist() == [6, 6, 6]
    [finding] = tilecalc.run(tmp_path, launcher=launcher, results=["y=3:fp32"], attrs={"room": 0}).findings
    assert (finding.code, finding.line) == ("gm-write-oob", 4) and '"workspace"' in finding.help


def test_without_any_output_the_last_pointer_is_one():
    def launcher(x):
        tiling = {"totalNum": x.size, "blockFactor": x.size, "ubFactor": 64}
        return {"block_dim": 1, "arguments": {"tiling": tiling}}

    report = tilecalc.run(EXAMPLE.with_name("add_kernel.cpp"), launcher=launcher, inputs=["100", "100"], op="add")
    assert (report.ok, report.values, report.guessed_outputs) == (True, "golden", ("z",))


def test_an_endless_loop_in_a_helper_beside_the_launcher_is_found(tmp_path):
    launcher = "from spinning import spin\n\ndef launch():\n    spin()\n"
    write(tmp_path, {"launch.py": launcher, "spinning.py": "def spin():\n    while True:\n        pass\n"})
    [finding] = run(tmp_path / "launch.py").findings
    assert (finding.code, finding.line) == ("host-failed", 4)


def test_the_reports_case_runs_again():
    case = run().to_dict()["case"]
    assert (case["inouts"], case["results"]) == (["cache=9x24:float32"], ["firsts=5:float32"])
    assert tilecalc.run(KERNEL, **case, launcher=launch, golden=golden).ok


def test_a_struct_may_point_to_tensors(tmp_path):
    kernel = """#include "kernel_operator.h"
struct Terms { __gm__ int32_t* each[3]; };
struct Sum { uint8_t count; Terms terms; __gm__ int32_t* result; };
__global__ __aicore__ void subtract(Sum sum) {
    for (int at = 0; at < sum.count; ++at)
        sum.result[at] = sum.terms.each[0][at] - sum.terms.each[2][at] + (sum.terms.each[1] != nullptr);
}
"""
    write(tmp_path, {"subtract.cpp": kernel})

    def subtract(more=0, inputs=("a=4:int32", "b=4:int32")):
        def launcher(a, b, y):
            terms = {"each": [a[0] if isinstance(a, list) else a, None, b]}
            return {"block_dim": 1, "arguments": {"sum": {"count": y.size + more, "terms": terms, "result": y}}}

        keys = {"inputs": inputs, "results": ["y=4:int32"], "data": {"a": 9, "b": 2}, "golden": lambda a, b: a - b}
        return tilecalc.run(tmp_path / "subtract.cpp", launcher=launcher, **keys)

    report = subtract()
    assert (report.ok, report.tensors["y.out"].tolist()) == (True, [7] * 4)
    assert "y" in {each.operand for each in subtract(200).findings if each.code == "gm-write-oob"}
    with pytest.raises(InputError, match="a tensor of the list a into a struct"):
        subtract(inputs=("a=4:int32", "a=4:int32", "b=4:int32"))
