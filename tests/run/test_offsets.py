"""A wrong input offset is found with no golden, with or without values. A kernel that rightly skips input passes."""

from functools import cache
from pathlib import Path

import pytest

from tilecalc.native.operator import Operator
from tilecalc.results.run_report import Ending
from tilecalc.spec.launch import Launch

FOLDER = Path(__file__).parents[1] / "operators" / "offsets"
operator = cache(Operator)


def judged(kind, x, fault="none", w=None, held_bytes=0, most_work=30, attrs=None, **keys):
    rows, columns = x.split("x")
    w = w or {"gather": rows, "concat": x, "scaled_by_first": x}.get(kind, columns if "norm" in kind else "1")
    launch = Launch(inputs=[f"x={x}", f"w={w}"], attrs={"kind": kind, "fault": fault, **(attrs or {})}, **keys)
    return operator(FOLDER).judge(launch, held_bytes, most_work).report()


def errors(report):
    return [(each.code, each.operand) for each in report.findings if each.severity == "error"]


def found(report, code):
    return [each for each in report.findings if each.code == code]


@pytest.mark.parametrize("kind", ["copy", "row_sum", "norm", "concat"])
def test_faults_in_a_case_without_values(kind):
    right = judged(kind, "1200x20000")
    assert (right.ok, right.held_values, right.checks_offsets) == (True, False, True)
    assert "input offsets" in right.values_text
    for fault in ("no_core", "no_step", "in_16_bits", "row_before"):
        report = judged(kind, "1200x20000", fault)
        assert (errors(report), report.checks_offsets) == ([("wrong-value", "x")], False), fault


def test_it_names_what_is_left_unread():
    [finding] = found(judged("row_sum", "3x20000", "no_step"), "wrong-value")
    assert (finding.elements, finding.count) == ((8192, 20000), 3 * (20000 - 8192))
    assert "DataCopyPad(to, from" in Path(finding.file).read_text().splitlines()[finding.line - 1]


@pytest.mark.parametrize(("kind", "w"), [("norm", None), ("concat", "96x30000")])
def test_the_offset_of_a_second_input(kind, w):
    assert errors(judged(kind, "96x20000", "w_no_step", w)) == [("wrong-value", "w")]


def test_a_concat_whose_shape_is_given():
    assert errors(judged("concat", "96x20000", "no_step", "96x70", results=["y=96x20070"])) == [("wrong-value", "x")]


def test_a_transpose():
    assert judged("transpose", "60x50").ok
    assert errors(judged("transpose", "60x50", "no_core")) == [("wrong-value", "x")]


@pytest.mark.parametrize("kind", ["row_sum", "norm"])
@pytest.mark.parametrize(
    ("fault", "shape"), [("no_step", "2x20000"), ("wrong_tail", "1x100"), ("wrong_tail", "60x700")]
)
def test_a_fault_that_other_cores_share_is_found_in_a_case_with_values(kind, fault, shape):
    right = judged(kind, shape, held_bytes=2**20)
    assert right.ok and "each row rotated" in right.values_text
    report = judged(kind, shape, fault, held_bytes=2**20)
    assert ([code for code, _ in errors(report)], report.values) == (["wrong-value"], "tiling")


@pytest.mark.parametrize(
    ("kind", "fault"), [("row_sum", "short_sum"), ("norm", "short_sum"), ("unit_sum", "other_axis")]
)
def test_a_fault_that_even_the_smallest_case_has(kind, fault):
    assert judged(kind, "7x20", held_bytes=2**20).ok
    assert [code for code, _ in errors(judged(kind, "7x20", fault, held_bytes=2**20))] == ["wrong-value"]


def test_rows_may_start_at_an_axis_that_an_attribute_names():
    assert judged("unit_sum", "7x20", "other_axis", held_bytes=2**20, attrs={"axis": 0}).ok


def test_a_gate_that_takes_one_half_twice():
    assert judged("gate", "7x20", held_bytes=2**20).ok
    assert errors(judged("gate", "7x20", "same_half", held_bytes=2**20)) == [("wrong-value", "x")]


def test_an_address_that_follows_made_up_floats_is_no_verdict():
    report = judged("gather", "7x20", "any_row", held_bytes=2**20)
    assert report.ending is Ending.NEEDS_FLAGS and "--data w=FILE.npy" in report.reason


def test_an_offset_that_is_shifted_at_every_size():
    assert errors(judged("copy", "1200x20000", "next_block")) == [("wrong-value", "x")]


@pytest.mark.parametrize("kind", ["copy", pytest.param("norm", marks=pytest.mark.slow)])
def test_a_fault_that_needs_a_billion_elements(kind):
    assert judged(kind, "65536x16384", "bytes_in_32_bits").ok
    assert errors(judged(kind, "65600x16384", "bytes_in_32_bits")) == [("wrong-value", "x")]


def test_the_last_core_is_looked_at_in_a_run_that_is_cut_short():
    assert judged("copy", "540000x8192", most_work=0.05).ending is Ending.SLOW
    assert errors(judged("copy", "540000x8192", "in_32_bits", most_work=0.05)) == [("wrong-value", "x")]


@pytest.mark.parametrize(
    ("kind", "shape"),
    [
        ("gather", "200x100"),
        ("first_half", "20x1000"),
        ("tril", "100x100"),
        ("tril", "20x300"),
        ("pairs", "21x101"),
        ("pairs", "3x101"),
        ("first_small", "20x1000"),
        ("scaled_by_first", "48x100"),
        ("rereading_norm", "3x16384"),
        ("padded_norm", "20x1001"),
        ("group_norm", "5x1000"),
    ],
)
def test_no_false_alarm_where_input_is_rightly_skipped_or_read_again(kind, shape):
    for held_bytes in (0, 2**22):
        report = judged(kind, shape, held_bytes=held_bytes)
        assert errors(report) == []


def test_a_report_does_not_claim_the_offsets_of_a_kernel_that_skips():
    report = judged("first_half", "20x1000")
    assert (report.ok, report.checks_offsets) == (True, False)
    assert "offsets" not in report.values_text


def test_an_input_that_is_never_read():
    assert not found(judged("norm", "9x70"), "unread-input")
    [finding] = found(judged("norm", "9x70", "x_for_w", held_bytes=2**20), "unread-input")
    assert (finding.operand, finding.severity) == ("w", "warning")


def test_an_output_of_another_mode():
    def run(fault="none", gives_mean=False, **keys):
        return judged("with_mean", "9x70", fault, held_bytes=2**20, attrs={"gives_mean": gives_mean}, **keys)

    [finding] = found(report := run(), "unwritten-output")
    assert (report.ok, report.values, finding.operand) == (True, "tiling", "mean")
    assert "--attr gives_mean=true" in finding.message
    assert run(gives_mean=True).ok and not found(run(gives_mean=True), "unwritten-output")
    assert errors(run("short_mean", True)) == [("uncovered", "mean")]
    assert errors(run(golden=lambda x, w: (x, x.mean(axis=1)))) == [("uncovered", "mean")]


def test_the_line_where_junk_enters_is_named():
    [finding] = found(judged("row_sum", "3x70", "padding_in_sum", held_bytes=2**20), "undefined-value")
    lines = Path(finding.file).read_text().splitlines()
    assert "enters" in lines[finding.related[1] - 1]
    assert "ReduceSum reads that memory" in finding.message


@pytest.mark.slow
def test_an_endless_loop_in_a_case_without_values():
    report = judged("row_sum", "3200000x1", "endless", most_work=0.2)
    assert errors(report) == [("kernel-failed", None)]
    assert judged("row_sum", "3200000x1", most_work=0.2).ending is Ending.SLOW
