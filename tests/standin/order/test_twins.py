"""Each rule has a kernel that breaks it and a twin that keeps it."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from tests.standin import harness
from tests.standin.order.programs import Step, reported_races, run

PROGRAM = Path(__file__).with_name("twins.cpp")
LINES = {
    found[1]: number
    for number, line in enumerate(PROGRAM.read_text().splitlines(), 1)
    if (found := re.search(r"  // ([a-z-]+)$", line))
}


class Twin(NamedTuple):
    number: int
    # The line that the finding shows, and its second line.
    lines: tuple
    advice: str
    cores: int = 1
    severity: str = "error"
    auto_sync: bool = True


TWINS = {
    "a load not queued": Twin(0, ("compute", "load"), "MTE2_V"),
    "a store not queued": Twin(1, ("store", "compute"), "V_MTE3"),
    "a buffer freed before its last use": Twin(2, ("load", "compute"), "V_MTE2"),
    "a TBuf reloaded while a store reads it": Twin(3, ("reload", "restore"), "MTE3_MTE2"),
    "a flag between the wrong pipes": Twin(4, ("restore", "reload"), "MTE2_MTE3"),
    "a load after the flag that would cover it": Twin(5, ("use-table", "table"), "MTE2_V"),
    "two stores that overlap": Twin(6, ("second-store", "first-store"), "PipeBarrier<PIPE_MTE3>", severity="warning"),
    "two vector calls": Twin(7, ("use-fill", "fill"), "PipeBarrier<PIPE_V>", severity="warning", auto_sync=False),
    "a pointer that reads a load": Twin(8, ("pointer", "load-scalar"), "MTE2_S", auto_sync=False),
    "a missing SyncAll": Twin(9, ("fetch", "publish"), "SyncAll", cores=2),
    "a cross-core flag on the wrong pipe": Twin(10, ("fetch", "publish"), "SyncAll", cores=2),
    "atomic adds while a core clears": Twin(11, ("add", "clear"), "SyncAll", cores=3),
    "a shared cache line": Twin(12, ("scalar", "scalar"), "64 B", cores=2),
    "a scalar left in the cache": Twin(13, ("fetch", "cached"), "DataCacheClean", cores=2, severity="warning"),
    "a software barrier of too few cores": Twin(14, ("fetch", "publish"), "SyncAll", cores=3),
    "an input stored while a load reads it": Twin(17, ("write-input", "read-input"), "MTE2_MTE3"),
    "two fills with different values": Twin(18, ("second-fill", "first-fill"), "MTE3_V"),
    "two fills with another value between them": Twin(19, ("second-fill", "between-fills"), "MTE3_V"),
    "two buffers filled again with other values": Twin(22, ("refill", "store-fill"), "MTE3_V"),
    "a load over a fill that changed nothing": Twin(23, ("load-over", "same-fill"), "V_MTE2"),
    "a read past a buffer races only within it": Twin(21, ("load-beside", "overrun"), "V_MTE2"),
}


def ordering_findings(number, broken, cores=1, **request):
    tensors = [np.ones(256, np.float32)], [np.zeros(256, np.float32)]
    recording = harness.run(PROGRAM, *tensors, (number, broken), 4096, block_dim=cores, **request).recording
    return [each for each in recording.findings if each.code in ("race", "deadlock")]


@pytest.mark.parametrize("holds_values", [True, False])
@pytest.mark.parametrize("name", TWINS)
def test_the_broken_kernel_races_and_its_twin_does_not(name, holds_values):
    twin = TWINS[name]
    request = {"cores": twin.cores, "auto_sync": twin.auto_sync, "holds_values": holds_values}
    assert ordering_findings(twin.number, False, **request) == []
    (finding,) = ordering_findings(twin.number, True, **request)
    assert (finding.code, finding.severity) == ("race", twin.severity)
    assert (finding.line, finding.related[1]) == tuple(LINES[each] for each in twin.lines)
    assert twin.advice in finding.help


@pytest.mark.parametrize("name", ["two vector calls", "a pointer that reads a load"])
def test_auto_sync_orders_vector_calls_and_the_scalar_pipe(name):
    assert ordering_findings(TWINS[name].number, True, auto_sync=True) == []


def test_a_gather_in_place_races_only_where_elements_move():
    assert ordering_findings(20, False) == []
    (finding,) = ordering_findings(20, True)
    assert (finding.severity, finding.line, finding.related[1]) == ("error", LINES["spread"], LINES["store-head"])
    assert "bytes [4:8]" in finding.message


def test_without_values_a_gather_in_place_may_move_nothing():
    assert [each.severity for each in ordering_findings(20, False, holds_values=False)] == ["warning"]


def test_a_race_names_its_lines_buffer_bytes_and_pipes():
    (finding,) = ordering_findings(0, True)
    assert finding.message == (
        f"Abs at twins.cpp:{LINES['compute']} (pipe V) reads bytes [0:256] of the UB buffer declared at "
        f"twins.cpp:{LINES['in']}. Before it, DataCopy at twins.cpp:{LINES['load']} (pipe MTE2) writes them, and "
        "nothing waits for that to end."
    )


def test_a_shared_line_names_its_elements():
    (finding,) = ordering_findings(12, True, cores=2)
    assert (finding.operand, finding.elements) == ("out0", (0, 16))


def test_an_input_race_is_found_when_the_output_starts_with_junk():
    result = harness.run(PROGRAM, [np.ones(256, np.float32)], [((256,), np.float32)], (17, True), 4096)
    assert result.finding("race").line == LINES["write-input"]


def test_a_kernel_that_writes_to_an_input_changes_its_outputs_once():
    result = harness.run(PROGRAM, [np.ones(256, np.float32)], [np.full(256, 5, np.float32)], (17, False), 4096)
    assert result.outputs[0][:2].tolist() == [6, 5]


def test_the_check_can_be_turned_off():
    assert ordering_findings(0, True, checks_order=False) == []


def test_a_software_barrier_needs_zeros():
    assert ordering_findings(15, False, cores=2) == []
    (finding,) = ordering_findings(15, True, cores=2)
    assert (finding.severity, finding.line) == ("warning", LINES["soft"])


def test_a_vector_kernel_cannot_wait_for_cube_cores():
    (finding,) = ordering_findings(16, True)
    assert (finding.code, finding.severity) == ("deadlock", "error")


SET, WAIT = Step("set-flag", ("MTE2", "V", 0)), Step("wait-flag", ("MTE2", "V", 0))
ALL = Step("barrier", ("ALL",))
V_THEN_STORE = [Step(kind, ("V", "MTE3", 0)) for kind in ("set-flag", "wait-flag")]
STORE = Step("store", (0, 0, 1, 1))


def on_cores(cores, kind, *arguments):
    return [Step(kind, arguments, core) for core in range(cores)]


@pytest.mark.parametrize(
    ("steps", "cores", "expected"),
    [
        ([SET, WAIT], 1, []),
        ([WAIT, SET], 1, []),
        ([WAIT], 1, [("error", 1)]),
        ([SET, WAIT._replace(arguments=("MTE2", "V", 1))], 1, [("error", 2)]),
        ([WAIT, ALL, SET], 1, [("error", 1)]),
        ([Step("wait-flag", ("V", "S", 0)), Step("set-flag", ("V", "S", 0))], 1, [("error", 1)]),
        ([SET._replace(arguments=("MTE2", "V", 64))], 1, [("error", 1)]),
        ([SET], 1, [("warning", 1)]),
        ([SET, SET, WAIT, WAIT], 1, [("warning", 2)]),
        ([SET, SET, ALL, WAIT, WAIT], 1, [("warning", 2), ("error", 2)]),
        (on_cores(48, "sync-all"), 48, []),
        (on_cores(2, "sync-all"), 3, [("error", 1)]),
        (on_cores(49, "sync-all"), 49, [("error", 1)]),
        (on_cores(2, "soft-sync", 2), 3, []),
        (on_cores(2, "soft-sync", 3), 2, [("error", 1)]),
        ([Step("core-wait", (1, 0), 0), Step("core-set", (1, 0), 1)], 2, []),
        ([Step("core-wait", (1, 0), 0), Step("core-set", (1, 1), 1)], 2, [("error", 1)]),
        ([Step("core-set", (0, 0)), Step("core-set", (0, 0))], 2, [("error", 2)]),
    ],
)
def test_deadlocks(steps, cores, expected):
    findings = run(steps, cores).findings
    assert [(each.severity, each.line) for each in findings if each.code == "deadlock"] == expected


def test_a_call_that_waits_for_a_later_load_has_no_verdict():
    # The device runs the load first. The stand-in would compute in the order of the lines.
    recording = run([WAIT, Step("vector", (1, 0, 1)), Step("load", (0, 0, 1, 1)), SET])
    assert (recording.status, recording.ended_at.line) == ("not-modelled", 2)


@pytest.mark.parametrize(("writer", "reader"), [(0, 1), (1, 0)])
def test_the_order_in_which_cores_run_does_not_matter(writer, reader):
    steps = [Step("store", (0, 0, 1, 1), writer), Step("load", (0, 0, 1, 1), reader)]
    assert reported_races(run(steps, 2)) == {(1, 2)}


@pytest.mark.parametrize(("element", "expected"), [(15, {(1, 2)}), (16, set())])
def test_a_scalar_write_can_undo_another_cores_store_in_its_line(element, expected):
    assert reported_races(run([Step("set-global", (element,)), Step("store", (0, 0, 1, 1), 1)], 2)) == expected


@pytest.mark.parametrize(("element", "expected"), [(16, {(1, 3)}), (15, set())])
def test_a_copy_reads_a_scalar_write_only_after_its_line_is_written_back(element, expected):
    steps = [Step("set-global", (0,)), Step("write-back", (element,)), Step("load", (0, 0, 1, 1))]
    assert reported_races(run(steps)) == expected


@pytest.mark.parametrize(("element", "severity"), [(0, "error"), (15, "warning")])
def test_only_the_padding_of_an_atomic_store_may_be_harmless(element, severity):
    findings = run([Step("atomic", (0, 0, 2, 1)), Step("set-global", (element,), 1)], 2).findings
    assert [each.severity for each in findings if each.code == "race"] == [severity]


@pytest.mark.parametrize(
    ("steps", "severity"),
    [
        ([Step("get", (0,)), Step("vector", (0, 1, 1))], "warning"),
        ([Step("set", (0,)), Step("vector", (1, 0, 1))], "error"),
        # A store that waits for a call or a flag after the scalar write; for a flag before it; and for nothing.
        ([Step("set", (0,)), Step("vector", (2, 1, 1)), *V_THEN_STORE, STORE], "warning"),
        ([Step("set", (0,)), *V_THEN_STORE, STORE], "warning"),
        ([V_THEN_STORE[0], Step("set", (0,)), V_THEN_STORE[1], STORE], "error"),
        ([Step("set", (0,)), Step("barrier", ("MTE3",)), STORE], "error"),
        ([Step("set", (0,)), Step("vector", (2, 1, 1)), STORE], "error"),
        ([Step("load", (0, 0, 1, 1)), Step("load", (0, 1, 1, 1))], "error"),
    ],
)
def test_severity_within_a_core(steps, severity):
    assert [each.severity for each in run(steps, auto_sync=False).findings if each.code == "race"] == [severity]


RELOAD = Step("load", (1, 0, 1, 1))
SET_SCALAR, STORE_SCALAR = Step("set", (16,)), Step("store", (4, 2, 1, 1))
SCALAR_THEN_STORE = [Step(kind, ("S", "MTE3", 0)) for kind in ("set-flag", "wait-flag")]


@pytest.mark.parametrize(
    ("steps", "auto_sync", "severity"),
    [
        ([STORE, SET_SCALAR, STORE_SCALAR, RELOAD], True, "warning"),
        # No compiler; a scalar write before both; and one that only another pipe reads.
        ([STORE, SET_SCALAR, *SCALAR_THEN_STORE, STORE_SCALAR, RELOAD], False, "error"),
        ([SET_SCALAR, STORE, STORE_SCALAR, RELOAD], True, "error"),
        ([STORE, SET_SCALAR, Step("vector", (3, 2, 1)), RELOAD], True, "error"),
    ],
)
def test_the_flags_of_auto_sync_for_a_scalar_write_may_order_two_copies(steps, auto_sync, severity):
    assert [each.severity for each in run(steps, auto_sync=auto_sync).findings if each.code == "race"] == [severity]
