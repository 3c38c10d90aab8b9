"""Buffers and queues, against addresses worked out by hand."""

from pathlib import Path

import numpy as np
import pytest

from tests.standin.harness import run
from tilecalc.rules.target import DEFAULT_TARGET

PROGRAM = Path(__file__).with_name("queues.cpp")
# Two buffers of 100 B rounded up to 128, two of 64, and one of 256.
DECLARED = 640


def case(*numbers):
    return run(PROGRAM, [], [np.full(8, -1, np.int64)], numbers)


def test_buffers_lie_end_to_end_and_are_taken_in_turn():
    result = case(0)
    assert result.outputs[0].tolist() == [0, 32, 128, 0, 384 + 32, 128 - 16, 384 + 64, 16]
    assert [each[1:] for each in result.recording.answer.buffers] == [(0, 2, 128), (256, 2, 64), (384, 1, 256)]
    assert not result.codes


def test_a_queue_is_first_in_first_out():
    assert case(1).outputs[0].tolist()[:6] == [0, 1, 2, 320, 256, 0]


def test_pools_the_free_room_and_reset():
    free = DECLARED + 1024
    assert case(2, 1024).outputs[0].tolist()[:6] == [DECLARED + 32, DECLARED, free, 196_480 - free, 0, 128]


@pytest.mark.parametrize(
    ("numbers", "findings"),
    [
        ((2, 1024), []),
        ((2, 1025), ["warning ub-overdeclared"]),
        ((3, 1), []),
        ((3, 2), ["error queue-misuse"]),
        ((4,), ["error queue-misuse"]),
        ((5,), ["error queue-misuse"]),
        ((6,), ["error queue-misuse"]),
        ((7,), ["warning queue-misuse"]),
        ((8, 8), []),
        ((8, 9), ["warning api-rule"]),
        ((9, 59), []),
        ((9, 60), ["error buffer-limit"]),
        ((10, 0, 0), ["warning zero-buffer", "warning zero-count"]),
        ((10, 196_352 - DECLARED, 196_352 - DECLARED), []),
        ((10, 196_384 - DECLARED, 64), ["warning ub-overdeclared"]),
        ((10, 300_000, 196_608 - DECLARED), ["warning ub-overdeclared"]),
        ((10, 300_000, 196_612 - DECLARED), ["error ub-overflow"]),
        ((11, 188_416 - DECLARED, 188_416 - DECLARED), []),
        ((11, 190_000, 188_416 - DECLARED), ["warning ub-overdeclared"]),
        ((11, 190_000, 188_420 - DECLARED), ["error ub-overflow", "warning ub-overdeclared"]),
        ((12,), ["error buffer-overrun"]),
        ((13,), ["warning queue-misuse"]),
    ],
)
def test_each_fault_and_its_twin(numbers, findings):
    found = [each for each in case(*numbers).recording.findings if each.code != "operand-overlap"]
    assert sorted(f"{each.severity} {each.code}" for each in found) == findings


def test_a_cube_buffer_is_not_modelled():
    recording = case(14).recording
    assert recording.status == "not-modelled"
    assert "cube" in PROGRAM.read_text().splitlines()[recording.ended_at.line - 1]


def test_the_api_constants_equal_the_rules():
    limits = DEFAULT_TARGET.device_limits(48, 196_352)
    names = ("physical_ub_bytes", "reserve_start", "system_workspace_bytes", "block_bytes", "repeat_bytes")
    assert case(15).outputs[0].tolist()[:5] == [limits[name] for name in names]
