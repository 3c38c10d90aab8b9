"""Which errors may rest on what the sweep made up, and the plainer cases that would settle it."""

import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from tilecalc.native.source.definition import Definition, DtypeRow, Port
from tilecalc.native.source.op_api import only_dtype_passed, passes_one_shape
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.golden_use import GoldenTally
from tilecalc.rules.target import DEFAULT_TARGET
from tilecalc.spec.tensors import parse_tensor
from tilecalc.suites.shipped.binaries import unbuilt_rows
from tilecalc.suites.shipped.docs import Docs
from tilecalc.suites.shipped.folder import ShippedCase
from tilecalc.suites.sweep.source.cases import Setting, SweptCase
from tilecalc.suites.sweep.source.causes import without_effects
from tilecalc.suites.sweep.source.doubts import Doubts, with_split_byte
from tilecalc.suites.sweep.source.forms import given_form
from tilecalc.suites.sweep.source.keys import parsed_keys

ROW = DtypeRow(("float16", "float16"), ("float16",), (), ())
DEFINITION = Definition("Op", (Port("x"), Port("y")), (Port("z"),), (), (ROW,))


def doubts_of(folder, *stated, is_firm=False, cast_dtype=None, definition=DEFINITION, **flags):
    shipped = [
        ShippedCase({"inputs": list(map(parse_tensor, case.split()))}, {}, "atk", Path(), 1, is_firm) for case in stated
    ]
    return Doubts(definition, shipped, Docs(folder, DEFAULT_TARGET), parsed_keys(flags), cast_dtype)


def case_of(shapes, **sizes):
    form = given_form(parsed_keys({"inputs": shapes.split()}))
    return SweptCase(Setting(0, ROW), form, tuple(sizes[name] for name in form.names))


@pytest.mark.parametrize(
    ("stated", "shapes", "sizes", "is_doubted"),
    [
        (["x=5x3 y=5x3"], "x=Mx3 y=MxN", {"M": 9, "N": 1}, True),
        (["x=5x3 y=5x3"], "x=Mx3 y=MxN", {"M": 9, "N": 3}, False),
        (["x=5x3 y=5x3", "x=5x3 y=5x4"], "x=Mx3 y=MxN", {"M": 9, "N": 1}, False),
        # One of the two equal axes is enough.
        (["x=4x4 y=4"], "x=MxN y=N", {"M": 9, "N": 2}, False),
        (["x=5x3 y=5x3"], "x=MxN y=1xN", {"M": 9, "N": 2}, False),
        (["x=1x3 y=1x3"], "x=MxN y=KxN", {"M": 9, "N": 2, "K": 4}, False),
    ],
)
def test_axes_that_are_equal_in_all_stated_cases(tmp_path, stated, shapes, sizes, is_doubted):
    assert bool(doubts_of(tmp_path, *stated).about(case_of(shapes, **sizes), Code.GM_READ_OOB)) is is_doubted


def test_plainer_cases_make_the_axes_equal_both_ways(tmp_path):
    plainer = doubts_of(tmp_path, "x=5x3 y=5x3").plainer(case_of("x=MxN y=KxN", M=9, N=2, K=400))
    assert [(each.sizes["M"], each.sizes["K"]) for each in plainer] == [(400, 400), (9, 9)]


def test_a_limit_on_an_unknown_axis_doubts_only_what_a_long_axis_leads_to(tmp_path):
    (tmp_path / "README.md").write_text("The hidden dimension is at most 4096.")
    doubts, long = doubts_of(tmp_path), case_of("x=MxN y=N", M=2, N=5000)
    assert doubts.about(long, Code.UB_OVERFLOW) == "with an axis past the 4,096 in README.md:1"
    assert not doubts.about(long, Code.UNCOVERED)
    assert not doubts.about(case_of("x=MxN y=N", M=5000, N=4096), Code.UB_OVERFLOW)
    assert (2, 4096) in [each.lengths for each in doubts.plainer(long)]
    assert not doubts_of(tmp_path, dims=["N=1..8000"]).about(long, Code.UB_OVERFLOW)


def test_a_dtype_that_is_cast_away_is_doubted_unless_something_states_it(tmp_path):
    def about(**more):
        return doubts_of(tmp_path, "x=2 y=2", **more).about(case_of("x=N y=N", N=8), Code.UNCOVERED)

    assert "casts to float32" in about(cast_dtype="float32")
    assert not about(cast_dtype="float16")
    assert not about(cast_dtype="float32", is_firm=True)
    assert not about(cast_dtype="float32", dtype="fp16")


@pytest.mark.parametrize(
    ("second", "shapes", "written", "is_doubted"),
    [
        ("int64", "x=4 y=4", 4, True),
        ("float16", "x=4 y=4", 4, False),
        ("int64", "x=N y=N", 4, False),
        ("int64", "x=4 y=4", 3, False),
    ],
)
def test_indices_may_leave_a_later_output_of_a_stated_case_partly_unwritten(
    tmp_path, second, shapes, written, is_doubted
):
    case = case_of(shapes, N=4)._replace(setting=Setting(0, replace(ROW, inputs=("float16", second))))
    report = SimpleNamespace(outputs=[parse_tensor("loss=4"), parse_tensor("table=4x8")], written_counts=[written, 20])
    finding = Finding(Code.UNCOVERED, "", "", operand="table")
    assert bool(doubts_of(tmp_path).about_finding(case, SimpleNamespace(report=report), finding)) is is_doubted


@pytest.mark.parametrize(
    ("second", "line", "is_doubted"), [("int64", 7, True), ("int64", 8, False), ("bool", 7, False)]
)
def test_an_address_that_may_come_from_a_made_up_index(tmp_path, second, line, is_doubted):
    case = case_of("x=N y=N", N=10**8)._replace(setting=Setting(0, replace(ROW, inputs=("float16", second))))
    tried = SimpleNamespace(report=object(), after_made_up={(Code.GM_READ_OOB, 7)})
    finding = Finding(Code.GM_READ_OOB, "", "", line=line)
    assert bool(doubts_of(tmp_path).about_finding(case, tried, finding)) is is_doubted


def test_the_positions_of_maxima_cannot_be_made_up(tmp_path):
    definition, case = replace(DEFINITION, inputs=(Port("x"), Port("arg_max"))), case_of("x=N arg_max=N", N=9)
    doubts = doubts_of(tmp_path, definition=definition)
    assert "made-up values for arg_max" in doubts.about(case, Code.WRONG_VALUE)
    assert not doubts.about(case, Code.UB_OVERFLOW)
    assert not doubts_of(tmp_path, definition=definition, data=["arg_max=0"]).about(case, Code.WRONG_VALUE)


@pytest.mark.parametrize(("numbers", "is_doubted"), [(1, True), (6, False), (10, False)])
def test_a_list_for_the_host_that_is_shorter_than_all_stated_ones(tmp_path, numbers, is_doubted):
    definition = replace(DEFINITION, inputs=(Port("x"), Port("y", value_dependent=True)))
    doubts = doubts_of(tmp_path, "x=9 y=6", "x=9 y=8", definition=definition)
    assert bool(doubts.about(case_of(f"x=N y={numbers}", N=9), Code.HOST_STATE)) is is_doubted


@pytest.mark.parametrize(("operand", "kept"), [("workspace", [1, 3]), ("z", [0, 1, 2, 3])])
def test_a_store_past_the_workspace_stands_for_the_errors_of_its_run(operand, kept):
    codes = Code.UNCOVERED, Code.GM_WRITE_OOB, Code.GM_WRITE_OOB, Code.ZERO_COPY
    findings = [Finding(code, "", "", operand=operand, line=line) for line, code in enumerate(codes)]
    report = SimpleNamespace(inputs=[parse_tensor("x=4")], outputs=[parse_tensor("z=4")], findings=findings)
    assert [each.line for each in without_effects(report, lambda _: False)] == kept
    assert without_effects(report, is_accepted=lambda _: True) == findings


@pytest.mark.parametrize(
    ("tensors", "is_split"),
    [
        ("x=2x3:fp16 z=2x3:int4", True),
        ("x=2x3:fp16 z=2x3:int8", False),
        ("x=1:int4 z=3x2:int4", False),
        ("x=9:fp32 z=9:uint1", False),
    ],
)
def test_a_row_that_ends_within_a_byte(tensors, is_split):
    first, second = map(parse_tensor, tensors.split())
    assert bool(with_split_byte(SimpleNamespace(inputs=[first], outputs=[second]))) is is_split


@pytest.mark.parametrize(("listed", "unbuilt"), [("float32", ["float16"]), ("float16", ["float32"]), ("int8", [])])
def test_a_row_that_the_chips_binaries_lack(tmp_path, listed, unbuilt):
    definition = replace(DEFINITION, rows=(ROW, replace(ROW, outputs=("float32",))))
    binary = {"inputs": [[{"name": "x", "dtype": "float16"}], None], "outputs": [{"name": "z", "dtype": listed}]}
    (file := tmp_path / "op_host/config/ascend910b/op_binary.json").parent.mkdir(parents=True)
    file.write_text(json.dumps({"op_type": "Op", "op_list": [binary]}))
    doubts = doubts_of(tmp_path)
    doubts.unbuilt_rows = unbuilt_rows(tmp_path, definition, ["ascend910b"])
    assert [row.outputs[0] for row in doubts.unbuilt_rows] == unbuilt
    assert bool(doubts.about(case_of("x=N y=N", N=8), Code.UNCOVERED)) is (unbuilt == ["float16"])
    assert not unbuilt_rows(tmp_path, definition, ["ascend950"])


@pytest.mark.parametrize(
    ("unapplied", "has_agreed", "is_doubted"), [(9, False, True), (9, True, False), (1, False, False)]
)
def test_a_golden_that_hardly_ever_works(tmp_path, unapplied, has_agreed, is_doubted):
    tally = GoldenTally("golden.py", cases=1, unapplied_cases=unapplied)
    assert bool(doubts_of(tmp_path).about_golden(case_of("x=N y=N", N=8), tally, has_agreed)) is is_doubted


CAST = "l0op::Cast(x, op::DataType::DT_FLOAT, executor)"


@pytest.mark.parametrize(
    ("code", "dtype"),
    [
        (f"auto wide = {CAST}; l0op::Op(wide, y);", "float32"),
        (f"auto wide = x; if (old) wide = {CAST}; l0op::Op(wide, y);", None),
        (f"auto wide = old ? {CAST} : x; l0op::Op(wide, y);", None),
        (f"auto wide = {CAST}; l0op::Op(wide, y); l0op::Op(x, y);", None),
        (f"auto wide = {CAST}; l0op::Op(y, wide);", None),
        (f"if (x->GetDataType() == DT_FLOAT) {{ l0op::Op(x); }} else {{ auto w = {CAST}; l0op::Op(w); }}", "float32"),
        (f"if (x->GetDataType() == DT_BF16) {{ auto w = {CAST}; l0op::Op(w); }} else {{ l0op::Op(x); }}", None),
    ],
)
def test_the_only_dtype_that_an_aclnn_function_passes_on(tmp_path, code, dtype):
    (tmp_path / "op_api").mkdir()
    (tmp_path / "op_api/aclnn_op.cpp").write_text(code)
    assert only_dtype_passed(tmp_path, "Op") == dtype


@pytest.mark.parametrize(("second", "is_one"), [("l0op::BroadcastTo(y, shape, executor)", True), ("y", False)])
def test_an_aclnn_function_that_broadcasts_every_input(tmp_path, second, is_one):
    (tmp_path / "op_api").mkdir()
    code = f"auto a = l0op::BroadcastTo(x, shape, executor); auto b = {second}; l0op::Op(a, b, alpha, executor);"
    (tmp_path / "op_api/aclnn_op.cpp").write_text(code)
    assert passes_one_shape(tmp_path, "Op", 2) is is_one
