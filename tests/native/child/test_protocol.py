"""The protocol between Python and C++."""

import pytest

from tests.standin import harness
from tilecalc.machine import MachineLimit
from tilecalc.native.child.headers import headers
from tilecalc.native.child.kernel_records import KernelRequest, Memory
from tilecalc.native.child.shared_bytes import SharedBytes

PROGRAM = """
#include <csignal>
#include <unistd.h>
int runs = 0;
void kernel(uint8_t** tensors, const int64_t* numbers) {
    printf("run %d", ++runs);
    if (numbers[0] == 1) _exit(0);
    if (numbers[0] == 2) raise(SIGKILL);
    if (numbers[0] == 3) printf(" %d", tensors[0][1000]);
    if (numbers[0] == 4) printf(" %d %d", tensors[0][0], tensors[599][0]);
}
"""


def run(number, *memories):
    numbers = Memory("numbers", "tiling", 8, data=SharedBytes.of(number.to_bytes(8, "little")))
    request = KernelRequest(
        harness.build(PROGRAM), [numbers, *memories], [*range(len(memories) + 1)], 1, harness.LIMITS
    )
    return harness.RUNNER.run(request)


def last_line(recording):
    """A sanitizer may print before it."""
    return recording.printed.splitlines()[-1]


def test_the_headers_are_those_of_the_records():
    assert {path: path.read_text() for path in headers()} == headers()


def test_a_request_sees_nothing_of_the_one_before():
    assert [last_line(run(0)) for _ in range(3)] == ["run 1"] * 3


def test_a_process_that_ends_by_itself_is_a_finding_and_the_next_request_runs():
    assert [(each.code, "exit status 0" in each.message) for each in run(1).findings] == [("kernel-failed", True)]
    assert run(0).status == "finished"


def test_a_process_that_the_system_kills_is_no_finding():
    with pytest.raises(MachineLimit, match="Killed"):
        run(2)


def test_any_name_comes_back_as_it_was_sent():
    name = 'a"\\/\b\f\n\r\t\x01算\udcff[,]'
    assert run(3, Memory(name, "input", 1, data=SharedBytes.of(b"x"))).findings[0].operand == name


def test_more_tensors_than_one_message_can_carry():
    tensors = [Memory(f"x{at}", "input", 1, data=SharedBytes.of(bytes([at % 251]))) for at in range(600)]
    assert last_line(run(4, *tensors)) == f"run 1 0 {599 % 251}"
