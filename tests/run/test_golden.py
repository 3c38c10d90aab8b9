"""Where a golden comes from, how it is called, and that it is never ignored."""

import select
import socket
import sys
from dataclasses import replace
from functools import cache
from textwrap import dedent

import numpy as np
import pytest

from tests.operators.table import PORTS_FOLDER, TWINS_FOLDER
from tilecalc import InputError, run
from tilecalc.native.judge.against_golden import requiring_golden
from tilecalc.native.judge.golden import Goldens
from tilecalc.native.operator import Operator
from tilecalc.results.golden_use import GoldenTally
from tilecalc.results.run_report import Ending
from tilecalc.spec.launch import Launch
from tilecalc.spec.tensors import SpecialRange

RIGHT, WRONG = "def golden(x, y): return x + y", "def golden(x, y): return x - y"
operator = cache(Operator)


def faults(report):
    return [(finding.code, finding.severity) for finding in report.findings if finding.severity != "note"]


def tally_of(*reports):
    tally = GoldenTally()
    for report in reports:
        tally.add(report.golden)
    return tally


@pytest.fixture
def shipping(tmp_path):
    """Runs an operator as if its folder held these files, which saves a build for each."""

    def run(files, form="right", most_work=np.inf, folder=TWINS_FOLDER, **keys):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(dedent(text))
        built = operator(folder)
        built.goldens = Goldens(replace(built.folder, path=tmp_path), built.home)
        usual = {"shape": 300, "attrs": {"form": form}} if folder == TWINS_FOLDER else {}
        return built.run(Launch(**usual | keys), most_work=most_work)

    return run


@pytest.mark.parametrize("place", ["golden.py", "tests/assets/golden.py"])
def test_the_folders_golden_is_the_default(shipping, place):
    report = shipping({place: RIGHT})
    assert (report.ok, report.values) == (True, "golden")
    assert report.to_dict()["golden"] == {
        "name": "golden.py",
        "problem": None,
        "compared": 300,
        "largest_error": 0,
        "mean_error": 0,
    }
    assert faults(shipping({place: WRONG})) == [("wrong-value", "error")]
    report = shipping({}, no_golden=True)
    assert (report.ok, report.values, report.golden) == (True, "elementwise", None)
    assert "--no-golden" in report.command
    assert shipping({}, op="add").ok and shipping({}, golden=np.add).ok


def test_the_settings_name_a_golden_or_turn_it_off(shipping):
    files = {"golden.py": WRONG, "own/ref.py": "def plus(x, y): return x + y"}
    report = shipping(files | {"tilecalc.toml": 'golden = "own/ref.py:plus"'})
    assert (report.ok, report.golden.name) == (True, "ref.py")
    assert shipping({"tilecalc.toml": "golden = false"}).golden is None
    with pytest.raises(InputError, match=r"gone\.py is not a file"):
        shipping({"tilecalc.toml": 'golden = "gone.py"'})
    with pytest.raises(InputError, match=r"tilecalc\.toml: golden: should be a file"):
        shipping({"tilecalc.toml": "golden = 3"})


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (f"import no_such_package\n{RIGHT}", "Install the package that has no_such_package"),
        ("def golden(x, y): return x.reshape(7, -1)", "golden.py:1: ValueError"),
        ("def golden(x, y): return x * float('nan')", "gives no number"),
        ("import numpy\ndef golden(x, y): return numpy.random.default_rng().random(x.shape)", "seems to be random"),
        ("def golden(:", "SyntaxError"),
        ("import ml_dtypes\ndef golden(x, y): return (x + y).astype(ml_dtypes.float8_e5m2)", "gives float8_e5m2 for z"),
    ],
)
def test_a_shipped_golden_that_cannot_be_used_is_told_and_leaves_no_ok(shipping, tmp_path, source, words):
    report = shipping({"golden.py": source})
    assert (report.ok, report.values) == (True, "elementwise")
    assert not requiring_golden(report).ok and "--no-golden" in requiring_golden(report).reason
    assert words in tally_of(report).obstacle
    assert words in report.values_text and words in report.to_dict()["golden"]["problem"]
    assert faults(shipping({}, "no_core_offset")) == [("wrong-value", "error")]
    with pytest.raises(InputError, match=words):
        run(TWINS_FOLDER, shape=300, attrs={"form": "right"}, golden=tmp_path / "golden.py")


@pytest.mark.parametrize(
    ("place", "failing", "oks"),
    [
        # Whether an OK stands for that case alone, for a sweep with only such cases, and for one with others too.
        ("golden.py", "x.rehsape(-1)", (False, False, False)),
        ("golden.py", "__import__('no_such_package')", (False, False, False)),
        ("golden.py", "x * float('nan')", (False, False, True)),
        ("tests/assets/golden.py", "x + z", (False, False, False)),
        ("tests/assets/golden.py", "x.reshape(7, -1)", (True, False, True)),
        ("tests/assets/golden.py", "__import__('no_such_package')", (True, True, True)),
        ("tests/assets/golden.py", "lacking.add(x, y)\ntry: import lacking\nexcept ImportError: pass", (True,) * 3),
    ],
)
def test_a_golden_that_fails_in_some_cases(shipping, place, failing, oks):
    right = shipping({place: f"def golden(x, y): return x + y if x.size == 8 else {failing}"}, shape=8)
    failed = shipping({})
    assert (right.values, failed.values) == ("golden", "elementwise")
    assert (requiring_golden(failed).ok, not tally_of(failed).obstacle, not tally_of(right, failed).obstacle) == oks


def test_a_misspelt_function_leaves_no_ok(shipping):
    assert "has no function golden" in requiring_golden(shipping({"golden.py": "def goldn(x, y): return x"})).reason


@pytest.mark.parametrize("is_asked", [False, True])
def test_only_a_golden_that_was_asked_for_may_use_the_network(shipping, tmp_path, is_asked):
    with socket.create_server(("127.0.0.1", 0)) as server:
        source = f"""
        import socket
        def golden(x, y):
            socket.create_connection({server.getsockname()}).close()
            return x + y
        """
        report = shipping({"golden.py": source}, **({"golden": tmp_path / "golden.py"} if is_asked else {}))
        was_reached = bool(select.select([server], [], [], 0)[0])
    assert (report.ok, was_reached, "network" in report.golden.problem) == (True, is_asked, not is_asked)


def test_a_script_of_that_name_is_not_run(shipping, tmp_path):
    report = shipping({"golden.py": f"open({str(tmp_path / 'made')!r}, 'w')"})
    assert "has no function golden" in report.values_text and not (tmp_path / "made").exists()


def test_in_a_folder_of_several_operators_a_golden_must_name_its_own(shipping):
    hosts = {"op_host/twins.cpp": "OP_ADD(Twins);", "op_host/other.cpp": "OP_ADD(Other);"}
    assert "several operators" in requiring_golden(shipping(hosts | {"golden.py": WRONG})).reason
    report = shipping({"golden.py": WRONG.replace("golden", "other")})
    assert requiring_golden(report).ok and not tally_of(report).obstacle and "several operators" in report.values_text
    assert not shipping({"golden.py": WRONG.replace("golden", "twins")}).ok


def test_a_shipped_golden_with_slow_loops_checks_only_a_sweeps_small_cases(shipping, tmp_path):
    files = {"golden.py": "def golden(x, y):\n    for i in range(x.size):\n        x[i] += y[i]\n    return x"}
    assert shipping(files, most_work=0.1).values == "golden"
    report = shipping(files, most_work=0.1, shape=5000)
    assert (report.ok, report.values) == (True, "elementwise") and "too slow" in report.values_text
    assert shipping(files, most_work=0.1, shape=5000, golden=tmp_path / "golden.py").values == "golden"


def test_a_golden_that_was_asked_for_and_compared_nothing_gives_no_verdict():
    keys = {"attrs": {"form": "right"}, "golden": np.add}
    large = operator(TWINS_FOLDER).judge(Launch(shape=300, **keys), held_bytes=0).report()
    assert large.ok and "too large" in requiring_golden(large).reason and not requiring_golden(large).ok
    assert "no output" in requiring_golden(replace(large, outputs=())).reason
    with pytest.raises(InputError, match="the output is empty"):
        run(TWINS_FOLDER, shape=0, **keys)


def test_a_golden_for_the_vendors_kit(shipping):
    source = """
        __spec__ = {"aclnnTwins": "Other", "twins": "Spec"}
        class Other:
            golden = staticmethod(lambda x, y, out: x)
        class Spec:
            tolerance = {"float32": {"standard": "stat_rel_err", "threshold": %s}}
            def golden(x, *, y, Form, **kwargs):
                assert (Form, kwargs["short_soc_version"]) == ("right", "Ascend910B")
                assert kwargs["output_ori_shapes"] == ((3, 4),)
                return [((x + y) * 1.003).ravel()]
    """
    report = shipping({"golden.py": source % 0.01}, shape="3x4")
    assert (report.ok, report.values) == (True, "golden")
    assert not shipping({"golden.py": source % 0.0001}, shape="3x4").ok


def test_a_difference_that_the_goldens_own_comparison_might_allow_has_no_verdict(shipping):
    source = """
        __spec__ = {"twins": "Spec"}
        class Spec:
            golden = staticmethod(lambda x, y, **kwargs: [x %s y])
            compare = staticmethod(lambda *results: True)
    """
    assert shipping({"golden.py": source % "+"}).ending is Ending.JUDGED
    assert shipping({"golden.py": source % "-"}).ending is Ending.NEEDS_FLAGS
    assert faults(shipping({"golden.py": source % "-"}, rtol=0.01)) == [("wrong-value", "error")]


def test_the_kit_has_one_entry_for_each_port(shipping):
    source = """
        __golden__ = {"kernel": {"ports": "told"}}
        def told(*inputs, input_ori_shapes, **kwargs):
            raise ValueError(input_ori_shapes)
    """
    inputs = ["parts=40", "parts=40", "indices=6", "counter=1"]
    report = shipping({"golden.py": source}, folder=PORTS_FOLDER, inputs=inputs, results=["y=6"], data={"stride": [1]})
    assert "((40,), (40,))" in report.golden.problem and "None" in report.golden.problem


def test_a_golden_may_take_a_tensor_of_one_element_for_a_number(shipping):
    source = "def golden(x, y): return x * 0 + (float(x) %s float(y) + int(x * 0) + [0][x.astype(int) * 0])"
    report = shipping({"golden.py": source % "+"}, shape=1)
    assert (report.ok, report.values) == (True, "golden")
    assert faults(shipping({"golden.py": source % "-"}, shape=1)) == [("wrong-value", "error")]


def test_a_golden_that_prepares_its_inputs_gives_an_error_only_for_the_users_values(shipping):
    files = {"golden.py": f'__input__ = {{"kernel": {{"twins": "prepare"}}}}\n{WRONG}'}
    unsettled = shipping(files)
    assert (faults(unsettled), unsettled.ending) == ([("wrong-value", "warning")], Ending.NEEDS_FLAGS)
    assert faults(shipping(files, data={"x": "1..2", "y": "1..2"})) == [("wrong-value", "error")]


def test_a_golden_for_the_kit_may_leave_out_the_last_outputs(shipping):
    source = """
        __golden__ = {"kernel": {"ports": "first"}}
        def first(parts, indices, *others, **kwargs):
            return [indices * 0.0 + 12345]
    """
    inputs = ["parts=40", "parts=40", "indices=6", "counter=1"]
    data = {"stride": [1], "indices": "0..5"}
    report = shipping({"golden.py": source}, folder=PORTS_FOLDER, inputs=inputs, results=["y=6"], data=data)
    assert report.golden.outputs == ("y",)
    assert ("wrong-value", "error") in faults(report)


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize(
    "function",
    [
        "def scaled_add(x: torch.Tensor, y: torch.Tensor): return x.float().add(y)",
        "def golden(x, y): return torch.add(x, y)",
        "from torch import add\ndel torch\ndef golden(x, y): return add(x, y)",
        "def golden(x, y): return torch.from_numpy(x.astype('f4') + y.astype('f4'))",
    ],
)
def test_a_pytorch_golden_gets_what_it_takes(shipping, function, dtype):
    pytest.importorskip("torch")
    folder = TWINS_FOLDER.parents[2] / "examples/scaled_add"
    source = f"import torch\n{function}"
    report = shipping({"golden.py": source}, folder=folder, shape=300, dtype=dtype)
    assert (report.ok, report.values) == (True, "golden")
    assert not shipping({}, folder=folder, shape=300, dtype=dtype, attrs={"alpha": 2}).ok


def test_a_pytorch_golden_with_indices_may_crash(shipping):
    pytest.importorskip("torch")
    inputs = ["parts=40", "indices=6", "stride=1", "counter=1"]

    def golden_of(body):
        files = {"golden.py": f"import os, torch\ndef golden(parts, indices, stride, counter): {body}"}
        return shipping(files, folder=PORTS_FOLDER, inputs=inputs, results=["y=6"], data={"stride": [1]}).golden

    assert golden_of("return parts[0][indices], counter + 1").outputs == ("y", "counter")
    assert "golden.py:2: ZeroDivisionError" in golden_of("1 / 0").problem
    assert "random" in golden_of("return torch.rand(6), counter + 1").problem
    assert "crashed with SIGKILL" in golden_of("os.kill(os.getpid(), 9)").problem


def test_without_pytorch_the_report_says_what_to_install(shipping, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "pip install torch" in shipping({"golden.py": f"import torch\n{RIGHT}"}).values_text


def test_the_help_fits_the_size_of_the_error(twins):
    [small], [large] = (twins(shape=300, golden=lambda x, y, f=f: (x + y) * f).findings for f in (1.001, 1.29))
    assert "small difference" in small.help and "past the limit of 0.00012" in small.message
    assert "small difference" not in large.help


def test_nan_from_the_users_values_is_not_left_out(twins):
    def roots(x, y):
        return x + y + 0 * np.sqrt(x) + 0 * np.sqrt(y)

    assert twins(shape=300, golden=roots, data={"x": "1..2"}).ok
    assert faults(twins(shape=300, golden=roots, data={"x": "1..2,-1"})) == [("wrong-value", "error")]


def test_a_special_nan_answers_only_for_the_results_that_it_spoils(twins):
    def faults_with(golden):
        return faults(twins(shape=300, golden=golden, data={"x": SpecialRange(-4, 4, (np.nan,))}))

    is_late = np.arange(300) >= 200
    assert faults_with(lambda x, y: np.where(is_late, np.inf, x + y)) == []
    assert faults_with(lambda x, y: x + y + 0 * np.roll(x, 1)) == [("wrong-value", "error")]


def test_results_that_are_not_finite_do_not_count_as_checked(twins):
    for keys in ({}, {"golden": np.add}):
        report = twins(shape=300, data={"x": "nan"}, **keys)
        assert (report.ok, report.values, report.not_finite) == (True, "none", 300)
        assert "every result is NaN" in report.values_text and "Agree" not in report.values_text
    report = twins(shape=4, data={"x": "1,nan,inf,2"}, golden=np.add)
    assert (report.golden.compared, report.not_finite) == (2, 2) and "2 of 4 results are NaN" in report.values_text


@pytest.mark.parametrize(("x", "severity"), [("inf", "error"), ("60000", "warning"), ("nan", "warning")])
def test_a_result_that_is_not_finite_where_the_golden_is(twins, x, severity):
    report = twins(shape=4, dtype="fp16", data={"x": x, "y": 9000}, golden=lambda x, y: y)
    assert faults(report) == [("wrong-value", severity)]


def test_a_result_that_only_cancellation_could_excuse_has_no_verdict(twins):
    def tiny(shape, golden=lambda x, y: np.expm1(2 * x) + y):
        return twins(shape=shape, data={"x": "1e-10..1e-9", "y": 0}, golden=golden)

    assert faults(tiny(300)) == [("wrong-value", "warning")]
    for report in (tiny(300), tiny(1)):
        assert report.ok and "more than 10% off" in requiring_golden(report).reason
        assert "In every case" in tally_of(report).obstacle
    # Rows of one or two elements cancel in a right norm too. A sweep has other cases.
    assert not tally_of(tiny(300), twins(shape=300, golden=np.add)).obstacle
    assert requiring_golden(tiny(300, lambda x, y: x - x)).ok


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("-1..1,nan", lambda x: 0 < np.isnan(x).sum() < 9 and np.nanmax(abs(x)) <= 1),
        ("-inf..inf", lambda x: {-np.inf, np.inf} <= {*x} and (abs(x) < 1e3).any() and np.median(abs(x)) > 1e9),
        ("0..inf", lambda x: x.min() >= 0 and 0 < np.isinf(x).sum() < 9),
        ("inf..inf", lambda x: np.isposinf(x).all()),
        ("nan..nan", lambda x: np.isnan(x).all()),
        ("-3.4e38..3.4e38", lambda x: np.isfinite(x).all()),
    ],
)
def test_ranges_may_hold_nan_and_infinity(text, holds):
    built, launch = operator(TWINS_FOLDER), Launch(shape=300, attrs={"form": "right"}, data={"x": text}, op="add")
    for each in (launch, Launch(**launch.to_keys())):
        trial = built.judge(each).outcome.trial
        assert holds(trial.input_values(trial.binding.inputs[0]))


@pytest.mark.parametrize("text", ["nan..1", "inf..0", "0..1,2..3", "0..1,x"])
def test_a_bad_range_is_refused(text):
    with pytest.raises(InputError, match=r"is not a (range|number)"):
        Launch(shape=1, data={"x": text})


def test_a_golden_and_no_golden_contradict_each_other():
    with pytest.raises(InputError, match="Keep one"):
        Launch(shape=1, golden="golden.py", no_golden=True)


def test_each_golden_gets_its_own_helper_module(shipping):
    for folder, formula, is_right in (("first", "x + y", True), ("second", "x - y", False)):
        files = {
            "tilecalc.toml": f'golden = "{folder}/golden.py"',
            f"{folder}/golden.py": "from formulas import golden",
            f"{folder}/formulas.py": f"def golden(x, y): return {formula}",
        }
        assert shipping(files).ok is is_right
