"""Source with calls that few operators use, through the command."""

import json
from pathlib import Path

import pytest

from tests.native.host.support import needs_compiler

pytestmark = [pytest.mark.slow, needs_compiler]
FAULTS = Path(__file__).parents[1] / "faults"


@pytest.mark.parametrize(("flags", "errors"), [((), {"buffer-overrun"}), (("-D", "FIXED"), set())])
def test_an_inner_function_does_not_hide_a_fault(cli, flags, errors):
    result = cli("run", str(FAULTS / "operators/pointer_transpose"), "--shape", "1000", "-f", "json", *flags)
    assert {each["code"] for each in json.loads(result.stdout)["findings"] if each["severity"] == "error"} == errors
    assert result.exit_code == len(errors)


def test_a_kernel_may_turn_on_saturation(cli):
    flags = ("--shape", "256", "--dtype", "fp16", "--block-dim", "1", "--strict")
    assert cli("run", str(FAULTS / "kernels/saturation_flag.cpp"), *flags).exit_code == 0
