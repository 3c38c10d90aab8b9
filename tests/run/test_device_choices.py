"""Faults that leave the values right in a plain run on a CPU, each beside its twins."""

from functools import cache
from pathlib import Path

import pytest

from tests.native.host.support import needs_compiler
from tilecalc.native.operator import Operator
from tilecalc.spec.chips import CHIPS
from tilecalc.spec.launch import Launch

pytestmark = needs_compiler

KERNEL = Path(__file__).with_name("device_choices.cpp")
KINDS = ("atomic", "counter", "stores", "rows", "early", "polling", "relay", "read", "write", "call")
KINDS_OF_950 = ("scatter", "register")


@cache
def operator_for(soc):
    """Each object builds for one chip."""
    return Operator(KERNEL, chip=CHIPS.get(soc))


def run(kind, n, cores=1, **keys):
    attrs = {"kind": (KINDS + KINDS_OF_950).index(kind), "n": n}
    keys |= {"soc": "Ascend950PR_9599"} if kind in KINDS_OF_950 else {}
    launch = Launch(shape=64 * cores, dtype="fp32", block_dim=cores, attrs=attrs, **keys)
    return operator_for(launch.soc).run(launch)


def faults(report):
    """Each with the comment on its line."""
    lines = KERNEL.read_text().splitlines()
    found = (each for each in report.findings if each.severity != "note")
    return {(each.severity, each.code, lines[each.line - 1].partition("  // ")[2]) for each in found}


@pytest.mark.parametrize(
    ("kind", "n", "severity", "code"),
    [
        ("atomic", 1, "warning", "api-rule"),
        ("counter", 1, "warning", "api-rule"),
        ("stores", 1, "error", "race"),
        ("rows", 1, "error", "race"),
        # The same values where they overlap, and values that a later store replaces.
        ("stores", 2, "warning", "race"),
        ("rows", 2, "warning", "race"),
        ("stores", 3, "warning", "race"),
        ("read", 1, "warning", "array-overrun"),
        ("write", 1, "error", "array-overrun"),
        ("write", 2, "error", "array-overrun"),
        ("write", 3, "error", "array-overrun"),
        ("call", 1, "error", "array-overrun"),
    ],
)
def test_a_fault_and_its_twin(kind, n, severity, code):
    assert faults(run(kind, 0)) == set()
    assert faults(run(kind, n)) == {(severity, code, kind)}


@pytest.mark.parametrize("kind", ["atomic", "counter"])
def test_init_soc_state_and_a_new_pipe_reset_the_modes(kind):
    assert faults(run(kind, 2)) == set()


def test_a_call_that_an_early_wait_holds_past_a_scalar_read_has_no_verdict():
    assert run("early", 0, auto_sync=False).ok
    report = run("early", 1, auto_sync=False)
    assert (report.ok, report.ending) == (False, "not-modelled")


@pytest.mark.parametrize(("kind", "n", "cores"), [("polling", 1, 2), ("polling", 2, 2), ("relay", 1, 4)])
def test_polling_excuses_only_the_races_that_it_may_order(kind, n, cores):
    assert {each[:2] for each in faults(run(kind, 0, cores))} == {("warning", "race")}
    assert {each for each in faults(run(kind, n, cores)) if each[0] == "error"} == {("error", "race", "fetch")}


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS_OF_950)
def test_equal_indices_are_an_error_where_the_results_depend_on_the_winner(kind):
    found = [faults(run(kind, n)) for n in range(4)]
    assert found == [set(), {("error", "api-rule", kind)}, set(), {("warning", "api-rule", kind)}]
