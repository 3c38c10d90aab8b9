"""What a sweep learns of an operator, and what it refuses to conclude from its own guesses."""

import shlex

import pytest

from tests.operators.table import ROWS_FOLDER, SHAPES_FOLDER, TWINS_FOLDER
from tilecalc.results.operator_sweep import Verdict
from tilecalc.suites.sweep.source.run import sweep_operator

# Only the kinds bias and scalar read y.
UNREAD_Y = "unread-input"


def swept(*kinds, cases=25, **flags):
    return sweep_operator(SHAPES_FOLDER, {"attrs": [f"kind={kind}" for kind in kinds], "cases": cases, **flags})


def codes(faults):
    return [fault.finding.code for fault in faults]


def test_every_row_is_swept_up_to_the_largest_tensor():
    sweep = swept("any", cases=40)
    assert (sweep.verdict, sweep.outcome.tried, codes(sweep.warnings)) == (Verdict.OK, 40, [UNREAD_Y])
    assert sweep.scope.rows == ("float32", "float32/int32->float32")
    sizes = {mark.elements for mark in sweep.scope.marks if not mark.skip_reason}
    assert {0, 1, 2**31 - 1} <= sizes and max(sizes) > 2**32


def test_a_fault_at_a_change_of_key_is_found_and_an_unreached_key_is_named():
    sweep = swept("threshold")
    [fault] = sweep.failures
    assert (fault.finding.code, fault.report.inputs[0].shape) == ("uncovered", (77778,))
    assert (sweep.scope.reached_keys, sweep.scope.unreached_keys) == ((0, 1), (2,))


def test_a_key_that_only_large_cases_reach_has_its_values_checked():
    assert codes(swept("large_key", dtype="float32", max_elements=3_900_000).failures) == ["wrong-value"]


def test_the_largest_accepted_length_is_tried():
    sweep = swept("blocks")
    assert sweep.scope.forms == ("MxN",)
    assert [fault.report.inputs[0].shape for fault in sweep.failures] == [(1, 5000)]


@pytest.mark.parametrize(
    ("kind", "form"), [("bias", "MxN with y=N"), ("scalar", "N with y=1"), ("triples", "Mx3"), ("matrix", "MxN")]
)
def test_the_search_finds_the_shapes_that_an_operator_is_meant_for(kind, form):
    sweep = swept(kind, cases=1, max_elements=10**6)
    assert (sweep.verdict, sweep.scope.forms[0], sweep.scope.origin) == (Verdict.OK, form, "guessed")


def test_a_rank_that_the_host_accepts_and_the_kernel_fails_on_is_a_warning():
    messages = [each.finding.message for each in swept("matrix", cases=1, max_elements=10**6).warnings]
    assert any(message.startswith("Only with 3 axes there is uncovered") for message in messages)


@pytest.mark.parametrize("kind", ["square", "rows_squared"])
def test_only_the_user_can_say_that_matrices_are_square(kind):
    sweep = swept(kind, cases=1, max_elements=10**6)
    assert (sweep.verdict, sweep.failures) == (Verdict.NEEDS_FLAGS, ())
    assert "add --shape NxN." in sweep.reason
    assert swept(kind, cases=15, max_elements=10**6, shape="NxN").verdict is Verdict.OK


def test_shapes_that_the_user_names_are_no_guess():
    assert codes(swept("matrix", shape="BxMxN", cases=1, max_elements=10**4).failures) == ["uncovered"]


@pytest.mark.parametrize(("kind", "words"), [("wraps", "past 2,147,483,647 elements"), ("divides", "an empty tensor")])
def test_a_fault_only_past_the_limits_is_a_warning(kind, words):
    sweep = swept(kind, cases=1)
    assert (sweep.verdict, codes(sweep.warnings)) == (Verdict.OK, [UNREAD_Y, "size-limit"])
    assert words in sweep.warnings[1].finding.message


def test_a_fault_of_the_narrow_row_is_no_limit_of_size_however_short_the_time():
    sweep = sweep_operator(TWINS_FOLDER, {"attrs": ["form=narrow_scratch"], "cases": 1, "budget": 0.1})
    assert "buffer-overrun" in codes(sweep.failures) and "size-limit" not in codes(sweep.warnings)


def test_ranges_are_kept_and_each_value_of_an_attribute_is_tried():
    sweep = swept("any", "blocks", shape="MxN", dims=["N=8..5000/8", "M=2..9"], cases=30)
    assert all(
        2 <= rows <= 9 and columns in range(8, 5001, 8) for rows, columns in (m.lengths for m in sweep.scope.marks)
    )
    assert [fault.report.attrs["kind"] for fault in sweep.failures] == ["blocks"]


def test_a_failure_is_shrunk_and_its_command_repeats_it(cli):
    # Shares are 256 elements, so the second core starts at 256.
    sweep = sweep_operator(
        TWINS_FOLDER, {"attrs": ["form=no_core_offset"], "cases": 1, "max_elements": 10**5, "budget": 2}
    )
    # It shows in what the loads leave unread, and in what is stored.
    [faults] = sweep.by_cause(sweep.failures)
    for fault in faults:
        assert 256 < fault.report.inputs[0].shape[0] < 300
        result = cli(*shlex.split(fault.command)[1:])
        assert result.exit_code == 1 and "wrong-value" in result.stdout


@pytest.mark.slow
def test_a_kernel_that_never_ends_in_time_is_not_ok():
    sweep = sweep_operator(TWINS_FOLDER, {"attrs": ["form=slow"], "timeout": 0.05, "shape": "8", "dtype": "fp32"})
    assert (sweep.verdict, sweep.judged) == (Verdict.NEEDS_FLAGS, 0)
    assert "--timeout" in sweep.reason


@pytest.mark.slow
def test_a_small_case_that_does_not_end_is_not_ok():
    sweep = swept("underflows", shape="N", dims=["N=1..999"], cases=12, timeout=0.05, inputs=["y=1:float32"])
    assert sweep.verdict is Verdict.NEEDS_FLAGS and "--shape 1 " in sweep.reason


def test_a_crash_is_not_taken_for_a_short_input():
    sweep = sweep_operator(
        TWINS_FOLDER, {"attrs": ["form=wild_pointer"], "dtype": "fp32", "max_elements": 2000, "cases": 1}
    )
    assert "kernel-failed" in codes(sweep.failures)


@pytest.mark.parametrize(
    ("attrs", "verdict", "outputs"),
    [
        (["role=0"], Verdict.FAILED, ["float32", "float16"]),
        (["role=1"], Verdict.OK, ["float32", "float16"]),
        (["role=1", "number=1"], Verdict.OK, ["float16"]),
        (["role=2", "number=0", "number=1"], Verdict.OK, ["float32"]),
    ],
)
def test_only_an_attribute_that_names_the_outputs_dtype_is_kept_in_step_with_it(attrs, verdict, outputs):
    sweep = sweep_operator(
        ROWS_FOLDER, {"attrs": attrs, "shape": "N", "dims": ["N=1..5000"], "cases": 1, "budget": 0.1}
    )
    assert (sweep.verdict, [row.rpartition(">")[2] for row in sweep.scope.rows]) == (verdict, outputs)
