"""The value checks find wrong values, and leave right operators alone."""

import numpy as np
import pytest

from tilecalc import InputError, run
from tilecalc.native.judge.against_golden import requiring_golden
from tilecalc.native.launch.arrays import Mismatches, pieces
from tilecalc.results.run_report import Ending

SHAPES = ["7", "300", "50x33", "700x9", "5x9x130"]
GOLDENS = {
    "cumsum": lambda x: np.cumsum(x, axis=-1),
    "tril": lambda x: np.tril(x) if x.ndim > 1 else np.tril(x[None])[0],
    "flip": lambda x: x[..., ::-1],
    "row_sum": lambda x: x.sum(axis=-1),
    "total": lambda x: x.astype(np.float64).sum(),
}


def codes(report):
    return [finding.code for finding in report.findings if finding.severity != "note"]


@pytest.mark.parametrize("kind", ["cumsum", "tril", "eye", "flip", "block_scale", "row_sum", "total"])
def test_no_false_alarm_where_position_matters(patterns, kind):
    for shape in SHAPES:
        report = patterns(kind, shape=shape)
        assert (report.ok, codes(report), report.values) == (True, [], "tiling"), shape


@pytest.mark.parametrize("diagonal", [-300, -40, -8, 8, 40, 300])
def test_no_false_alarm_for_a_diagonal_beyond_the_usual_probes(patterns, diagonal):
    assert patterns("tril", diagonal, shape="350x350").ok


@pytest.mark.parametrize(("shift", "shape"), [(2, "3x5x4x9"), (8, "3x5x4x9"), (10, "7x4x9"), (1, "2x1x1x1x3x4x9")])
def test_no_false_alarm_for_a_roll_by_a_multiple_of_a_probes_axis(patterns, shift, shape):
    report = patterns("roll", shift, shape=shape)
    assert (report.ok, report.values) == (True, "tiling")


def test_no_false_alarm_for_a_random_generator(patterns):
    report = patterns("noise", shape="96x100")
    assert (report.ok, report.values) == (True, "none")
    assert "looks random" in report.values_text


@pytest.mark.parametrize(
    ("kind", "shape"),
    [
        ("row_dropout", "12x100"),
        ("row_dropout", "96x33"),
        ("noise", "5x2"),
        ("rare_noise", "9x20"),
        ("rare_noise", "50x33"),
        ("hashed_index", "2x100"),
        ("hashed_index", "2x130"),
    ],
)
def test_a_seed_is_known_by_what_it_does(patterns, kind, shape):
    report = patterns(kind, 7, shape=shape)
    assert (report.ok, report.values) == (True, "none")


@pytest.mark.parametrize("kind", [f"{name}_without_offset" for name in ("eye", "iota", "cycle", "spikes")])
def test_a_position_is_no_seed(patterns, kind):
    assert codes(patterns(kind, 1, shape="96x100")) == ["wrong-value"]


def test_an_elementwise_result_may_depend_on_the_shape(patterns):
    report = patterns("mean_gradient", shape="50x33")
    assert (report.ok, report.values) == (True, "elementwise")


@pytest.mark.parametrize("kind", ["cumsum_without_offset", "total_of_first_share"])
def test_a_result_that_changes_with_the_cores(patterns, kind):
    report = patterns(kind, shape="96x20")
    assert (codes(report), report.values) == (["wrong-value"], "tiling")


def test_the_rounding_of_a_long_sum_does_not_hide_a_missing_offset(patterns):
    # 800,000 terms may round by a tenth, and these shares have nearly the same sum.
    report = patterns("total_of_first_share", shape="96x8192")
    assert codes(report) == ["wrong-value"]
    assert report.findings[0].elements == (2 * 8192, 96 * 8192)
    assert patterns("total", shape="96x8192").ok


@pytest.mark.parametrize("kind", GOLDENS)
def test_goldens_agree(patterns, kind):
    for shape in SHAPES:
        report = patterns(kind, shape=shape, golden=GOLDENS[kind])
        assert (report.ok, report.values) == (True, "golden"), shape
    assert codes(patterns("eye", shape="50x33", golden=lambda x: x)) == ["wrong-value"]


@pytest.mark.parametrize("form", ["no_core_offset", "eight_cores_no_core_offset"])
@pytest.mark.parametrize("shape", ["300", "20x13x4", "1000003"])
def test_a_missing_offset_is_found_with_no_golden(twins, form, shape):
    report = twins(form, shape=shape)
    assert (codes(report), report.values, report.findings[0].core) == (["wrong-value"], "elementwise", 1)


def test_a_fault_of_the_probes_is_not_the_cases(twins):
    assert twins("no_core_offset", shape=256).ok
    report = twins("fails_on_probes", shape=1001)
    assert (report.ok, report.values) == (True, "tiling")
    assert "probe" in report.values_text and "kernel-failed" in report.values_text


def test_a_kernel_that_leaves_an_initialised_output_alone_gets_a_warning(twins):
    # The tail of 0 is the only step.
    report = twins("zero_tail", shape=4096, cores=1, data={"z": 0})
    assert "idle-core" in codes(report)
    assert "idle-core" not in codes(twins("zero_tail", shape=4096, cores=1)) + codes(twins(shape=9, data={"z": 0}))


def test_an_op_as_the_golden(twins):
    assert twins(shape=70001, op="add", dtype="fp16").ok
    [finding] = twins(shape=70001, op="mul", data={"x": 2, "y": 3}).findings
    assert (finding.code, finding.elements, finding.count) == ("wrong-value", (0, 70001), 70001)
    assert "is 5" in finding.message and "6" in finding.message
    with pytest.raises(InputError, match="abs has 1 input"):
        twins(shape=8, op="abs")


def test_tolerances(twins):
    def slightly_off(x, y):
        return (x + y) * 1.001

    assert codes(twins(shape=100, golden=slightly_off)) == ["wrong-value"]
    assert twins(shape=100, golden=slightly_off, rtol=0.002, atol=0).ok
    assert twins(shape=100, golden=slightly_off, rtol=0, atol=0.01).ok


def test_small_outputs_are_not_lost_in_the_tolerance(twins):
    assert not twins(shape=100, data={"x": "0..1e-6", "y": 0}, golden=lambda x, y: 2 * x).ok


def test_made_up_values_outside_the_goldens_domain_are_left_out(twins):
    def partly_defined(x, y):
        return np.where(x < 0, np.nan, x + y)

    assert twins(shape=100, golden=partly_defined).ok
    assert not twins(shape=100, golden=partly_defined, data={"x": "-2..-1", "y": 1}).ok
    assert requiring_golden(twins(shape=100, golden=lambda x, y: x * np.nan)).ending is Ending.NEEDS_FLAGS


def test_a_golden_cannot_change_the_inputs_or_print_into_the_report(twins, capsys):
    def rude(x, y):
        print("hello")
        x += y
        return x

    assert twins(shape=100, golden=rude).ok
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def golden(x, y):\n    return x +\n", r"golden.py:2: SyntaxError"),
        ("def golden(x, y):\n    return 1 // 0\n", r"golden.py:2: ZeroDivisionError"),
        ("import no_such_module\n", r"golden.py:1: ModuleNotFoundError"),
        ("def golden(x, y):\n    raise SystemExit(0)\n", r"SystemExit"),
        ("def reference(x, y):\n    return x\n", r"no function golden.*golden.py:reference"),
        ("def golden(x):\n    return x\n", r"should take \(x, y, form\)"),
        ("def golden(x, y):\n    return x.T\n", r"array of 4x3 for z, which has the shape 3x4"),
        ("def golden(x, y):\n    x + y\n", r"returned 0 arrays, but should return z"),
        ("def golden(x, y):\n    return x, y\n", r"returned 2 arrays"),
        ("def golden(x, y):\n    return 'x'\n", r"for z, which is float32"),
    ],
)
def test_a_broken_golden_gets_a_clear_message(twins, tmp_path, source, words):
    (tmp_path / "golden.py").write_text(source)
    with pytest.raises(InputError, match=words):
        twins(shape="3x4", golden=tmp_path / "golden.py")


def test_a_golden_is_found_by_name_or_by_the_vendors_table(twins, tmp_path):
    path = tmp_path / "reference.py"
    path.write_text(
        '__golden__ = {"kernel": {"other": "wrong", "twins": "right"}}\n'
        "def wrong(x, y): return x - y\n"
        "def right(x, y, **kwargs):\n"
        "    assert kwargs['input_dtypes'] == ('float32', 'float32') and kwargs['form'] == 'right'\n"
        "    return x + y\n"
    )
    assert twins(shape=9, golden=path).ok
    assert not twins(shape=9, golden=f"{path}:wrong").ok


def test_mismatches_are_counted_across_pieces():
    generator = np.random.default_rng(0)
    for _ in range(200):
        failed = generator.random(23) < generator.random()
        found = Mismatches()
        for piece in pieces(23, 4):
            found.add(piece, failed[piece])
        text = "".join("x" if each else " " for each in failed)
        start = max(text.find("x"), 0)
        assert (found.count, found.start) == (text.count("x"), start)
        assert found.stop - start == len((text.split() or [""])[0])


REVERSES_SHORT_TENSORS = {
    "op_host/flip.cpp": """
        #include "register/op_def_registry.h"
        static ge::graphStatus Tiling(gert::TilingContext* context) {
            *context->GetTilingData<int64_t>() = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
            return context->SetBlockDim(1);
        }
        struct Flip : ops::OpDef {
            explicit Flip(const char* name) : OpDef(name) {
                Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
                Input("least").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
                Output("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
                AICore().SetTiling(Tiling).AddConfig("ascend910b");
            }
        };
        OP_ADD(Flip);
    """,
    "op_kernel/flip.cpp": """
        #include "kernel_operator.h"
        extern "C" __global__ __aicore__ void flip(GM_ADDR x, GM_ADDR least, GM_ADDR y, GM_ADDR work, GM_ADDR tiling) {
            const int64_t length = *(__gm__ int64_t*)tiling;
            const bool flips = length < 100 * *(__gm__ int32_t*)least;
            for (int64_t i = 0; i < length; ++i) ((__gm__ float*)y)[i] = ((__gm__ float*)x)[flips ? length - 1 - i : i];
        }
    """,
}


def test_an_input_that_is_a_setting_rules_out_the_elementwise_check(tmp_path):
    # On the probes, which are long, it looks like a plain copy.
    for name, source in REVERSES_SHORT_TENSORS.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(source)
    report = run(tmp_path, shape=90)
    assert (report.ok, report.values) == (True, "tiling")
