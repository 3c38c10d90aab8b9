"""With no shape given, a sweep finds each faulty twin and passes each correct one."""

from functools import cache

import pytest

from tests.operators.table import TWINS, TWINS_FOLDER
from tilecalc.results.operator_sweep import Verdict
from tilecalc.suites.sweep.source.run import sweep_operator

pytestmark = pytest.mark.slow


@cache
def swept(form, **flags):
    return sweep_operator(TWINS_FOLDER, {"attrs": [f"form={form}"], **flags})


@pytest.mark.parametrize("twin", [each for each in TWINS if each.severity != "note"], ids=lambda twin: twin.form)
def test_a_fault_is_found(twin):
    # Fewer cases are the first of the usual ones. Only the wraps need the time for the largest tensors.
    sweep = swept(twin.form, cases=60, budget=24 if "wrap_3" in twin.form else 1)
    found = sweep.failures if twin.severity == "error" else sweep.warnings
    assert twin.code in [fault.finding.code for fault in found], (sweep.verdict, sweep.reason)


@pytest.mark.parametrize("form", sorted({twin.passing for twin in TWINS}))
def test_a_correct_twin_passes(form):
    sweep = swept(form, budget=2)
    assert (sweep.verdict, sweep.warnings) == (Verdict.OK, ()), sweep.reason
    assert sweep.outcome.tried >= 300
