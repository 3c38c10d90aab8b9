"""Whether an attribute names the output's dtype, as in a cast. The two must then agree, so the operator chooses."""

from collections.abc import Sequence

from tilecalc.errors import TilecalcError
from tilecalc.machine import MachineLimit
from tilecalc.native.operator import Operator
from tilecalc.native.source.definition import HostAnswer
from tilecalc.native.source.type_codes import TOOLKIT_DTYPES
from tilecalc.spec.dtypes import TENSOR_DTYPES
from tilecalc.spec.launch import Launch


def attribute_names_output(
    operator: Operator, launch: Launch, attributes: Sequence[str], dtypes: Sequence[str]
) -> bool:
    """The launch leaves the output's dtype open among `dtypes`. Each attribute is tried with their codes."""
    for name in attributes:
        coded = {
            dtype: launch.model_copy(update={"attrs": {**launch.attrs, name: str(TOOLKIT_DTYPES[dtype].code)}})
            for dtype in dtypes
        }
        if sum(operator.bind(each).row.outputs[0] == dtype for dtype, each in coded.items()) > 1:
            return True
        # A host that never looks at the output's dtype may still go by the attribute.
        by_dtype = [_answer(operator, coded[dtypes[0]], dtype) for dtype in dtypes]
        by_code = [answer for each in coded.values() if (answer := _answer(operator, each, dtypes[0]))]
        keeps_shapes = len({answer.output_shapes for answer in by_code}) == 1
        if len(set(by_dtype)) == 1 and keeps_shapes and len(set(by_code)) > 1:
            return True
    return False


def _answer(operator: Operator, launch: Launch, dtype: str) -> HostAnswer | None:
    try:
        return operator.ask_host(launch.model_copy(update={"out_dtype": TENSOR_DTYPES[dtype]}))
    except MachineLimit:
        raise
    except TilecalcError:
        return None
