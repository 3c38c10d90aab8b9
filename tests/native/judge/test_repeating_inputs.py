"""The repeating values with which probes tell whether an operator is elementwise."""

import pytest

from tilecalc.native.launch.binding import Operand
from tilecalc.native.launch.inputs import Inputs, Style
from tilecalc.native.source.definition import Port
from tilecalc.spec.dtypes import DTYPES


@pytest.mark.parametrize("dtype", DTYPES.values(), ids=str)
def test_the_start_of_a_long_input_is_not_one_value(dtype):
    operand = Operand(Port("x"), 0, (192, 256), dtype)
    assert len(set(Inputs([operand], Style(repeating=True)).array(operand)[:256].tolist())) > 1
