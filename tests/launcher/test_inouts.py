"""Every value check covers a tensor that the kernel updates."""

import numpy as np
import pytest

from tests.launcher import rows
from tests.launcher.rows import golden, run
from tests.native.host.support import line_with, needs_compiler
from tilecalc.native.launch.binding import Operand, bind
from tilecalc.native.launch.inputs import PERIOD, Inputs, Style
from tilecalc.native.source.definition import Definition, DtypeRow, Port
from tilecalc.spec.dtypes import DTYPES
from tilecalc.spec.launch import Launch
from tilecalc.spec.tensors import DataRange


def errors(report):
    return [(each.code, each.operand) for each in report.findings if each.severity == "error"]


@needs_compiler
def test_the_golden_gets_the_first_values_and_returns_the_last_in_the_entrys_order():
    report = run(golden=golden)
    assert (report.ok, report.golden.outputs, report.golden.compared) == (True, ("firsts", "cache"), 5 + 9 * 24)
    assert run(golden=lambda a, b: golden(a, b)).ok
    assert errors(run(golden=lambda x, cache: (golden(x, cache.copy())[0], cache))) == [("wrong-value", "cache")]


@needs_compiler
def test_no_tolerance_excuses_a_change_to_what_the_golden_leaves_alone():
    [finding] = run(golden=golden, attrs={"fault": rows.NUDGES_NEXT_ROW}).findings
    assert (finding.code, finding.elements, finding.line) == (
        "wrong-value",
        (120, 144),
        line_with(rows.KERNEL, "// nudge"),
    )


@needs_compiler
def test_an_update_that_is_too_small_to_show_is_still_an_update():
    def decays_a_little(x, cache):
        firsts, cache = golden(x, cache)
        cache[5] += np.float32(1e-8)
        return firsts, cache

    assert run(golden=decays_a_little, attrs={"fault": rows.NUDGES_NEXT_ROW}).ok


@needs_compiler
def test_the_part_that_is_left_alone_does_not_dilute_the_mean_error():
    def a_little_off(x, cache):
        firsts, cache = golden(x, cache)
        firsts = firsts.copy()
        cache[:5] *= 1 + 2**-11
        return firsts, cache

    assert errors(run(golden=a_little_off, inouts=["cache=4000x24"])) == [("wrong-value", "cache")]


@needs_compiler
def test_the_checks_without_a_golden():
    assert (run().ok, run().values) == (True, "tiling")
    assert "lost update" in run().values_text and "lost update" not in run(golden=golden).values_text
    assert errors(run(attrs={"fault": rows.STORES_JUNK})) == [("undefined-value", "cache")]
    assert ("wrong-value", "cache") in errors(run(attrs={"fault": rows.FOLLOWS_CORE}))


def ports_of(inputs, outputs, /, **keys):
    formats = ("ND",) * len(inputs), ("ND",) * len(outputs)
    row = DtypeRow(("float32",) * len(inputs), ("float32",) * len(outputs), *formats)
    binding = bind(Definition("Op", (*map(Port, inputs),), (*map(Port, outputs),), (), (row,)), Launch(shape=4, **keys))
    results = [binding.results.get(name, [(4,)]) for name in outputs]
    assert [each.name for each in binding.outputs(results)] == [port.name for port in binding.output_ports]
    return [f"{each.name}={each.size}" for each in binding.inputs], [port.name for port in binding.output_ports]


def test_the_opdef_may_call_it_an_input_an_output_or_both():
    assert ports_of("ab", "y", inouts=["b=9"]) == (["a=4", "b=9"], ["b", "y"])
    assert ports_of("a", "yb", inouts=["b=9"]) == (["a=4", "b=9"], ["y", "b"])
    assert ports_of("ab", "yb", inouts=["9"]) == (["a=4", "b=9"], ["y", "b"])
    assert ports_of("ab", "y", inouts=["9"], inputs=["5"]) == (["a=9", "b=5"], ["a", "y"])


def test_flags_keep_the_order_of_tensors_that_have_no_name():
    launch = Launch(inputs=["1", "inout 2", "3"])
    assert launch.flags() == ["--input", "1", "--inout", "2", "--input", "3"]
    assert Launch(**launch.to_keys()) == launch


@pytest.mark.parametrize("size", [100, 2 * PERIOD])
def test_indices_differ_while_their_range_allows_it(size):
    slots = Operand(Port("slots"), 0, (size,), DTYPES["int32"], DataRange(0, size - 1))
    assert np.array_equal(np.sort(Inputs([slots], Style()).array(slots)), np.arange(size))


@pytest.mark.parametrize(("name", "has_negatives"), [("x", True), ("indices", False)])
def test_generated_indices_are_never_negative(name, has_negatives):
    first = Operand(Port(name), 0, (100,), DTYPES["int64"], None)
    assert (Inputs([first], Style()).array(first) < 0).any() == has_negatives


def as_input(fault=0, **keys):
    return run(inputs=["x=5x24", "cache=9x24"], inouts=[], attrs={"fault": fault}, **keys)


@needs_compiler
def test_an_input_that_the_kernel_writes_is_checked_as_an_inout():
    report = as_input()
    assert (report.ok, [each.code for each in report.findings]) == (True, ["input-overwritten"])
    assert "--inout" not in report.command
    assert errors(as_input(rows.STORES_JUNK)) == [("undefined-value", "cache")]
    assert ("wrong-value", "cache") in errors(as_input(rows.FOLLOWS_CORE))


@needs_compiler
def test_a_golden_may_give_such_an_input_or_leave_it_out():
    def only_output(x, cache):
        return golden(x, cache)[0]

    assert (as_input(golden=golden).ok, as_input(golden=golden).golden.outputs) == (True, ("firsts", "cache"))
    assert errors(as_input(rows.NUDGES_NEXT_ROW, golden=golden)) == [("wrong-value", "cache")]
    assert (as_input(golden=only_output).ok, as_input(golden=only_output).golden.outputs) == (True, ("firsts",))
    assert errors(as_input(rows.STORES_JUNK, golden=only_output)) == [("undefined-value", "cache")]
