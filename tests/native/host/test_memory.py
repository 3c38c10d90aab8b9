"""Results that depend on what the host's memory held before."""

from pathlib import Path

import pytest

from tests.native.host.support import line_with, needs_compiler
from tilecalc.native.operator import Operator
from tilecalc.spec.launch import Launch

pytestmark = needs_compiler
DEPTHS = Path(__file__).parents[2] / "operators/depths"


@pytest.fixture(scope="module")
def faults():
    with Operator(DEPTHS) as operator:

        def of_mode(mode):
            report = operator.run(Launch(shape=[1000], dtype="fp32", attrs={"mode": mode}))
            return [each for each in report.findings if each.severity != "note"]

        yield of_mode


def test_a_field_that_is_never_set_is_a_warning_only_where_it_is_used(faults):
    [finding] = faults(3)
    assert (finding.code, finding.severity) == ("unset-field", "warning")
    assert "field forgotten" in finding.message
    assert finding.line == line_with(DEPTHS / "op_host/depths_tiling.h", "forgotten")
    assert faults(0) == []


def test_a_value_from_an_earlier_call_is_an_error_only_where_it_is_used(faults):
    [finding] = faults(4)
    assert (finding.code, finding.severity) == ("host-state", "error")
    assert "length 2,000 for 1,000" in finding.message
    assert faults(5) == []


def test_a_branch_in_the_standard_library_is_no_new_path():
    with Operator(DEPTHS) as operator:
        # std::max takes its other branch for an empty tensor.
        empty, usual = (operator.ask_host(Launch(shape=[length], dtype="fp32")).reached for length in (0, 1000))
    assert empty == usual != 0
