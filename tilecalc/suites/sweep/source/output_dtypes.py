"""Where rows differ only in their output's dtype, an attribute may name it, as in a cast. The two must then agree."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from tilecalc.errors import InputError
from tilecalc.machine import MachineLimit
from tilecalc.native.operator import Operator
from tilecalc.native.source.type_codes import TOOLKIT_DTYPES
from tilecalc.spec.dtypes import TENSOR_DTYPES
from tilecalc.spec.launch import Launch

_PROBE_SECONDS = 1.0


class OutputRule(NamedTuple):
    # The host goes by the attributes, so the sweep leaves the output's dtype to it.
    host_chooses: bool = False
    # This attribute must have the code of the output's dtype.
    attribute: str | None = None


def code_of(dtype: str) -> str:
    return str(TOOLKIT_DTYPES[dtype].code)


def output_rule(
    operator: Operator,
    launch: Launch,
    dtypes: Sequence[str],
    given: Sequence[Mapping[str, str]],
    fixed: Collection[str],
) -> OutputRule:
    """The launch leaves the output's dtype open among `dtypes`. `given` has the other values that the user tries, for
    the attributes in `fixed`.
    """
    binding = operator.bind(launch)
    numbers = [each.name for each in binding.definition.attributes if each.kind == "int"]
    for name in (each for each in numbers if each not in fixed):
        if all(operator.bind(_with(launch, {name: code_of(each)})).row.outputs[0] == each for each in dtypes):
            return OutputRule(attribute=name)
    codes = dict.fromkeys([*map(code_of, dtypes), "0", "1"])
    others = [*given, *({name: code} for name in numbers for code in codes)]
    if any(operator.bind(_with(launch, attrs)).row.outputs != binding.row.outputs for attrs in others):
        return OutputRule(host_chooses=True)
    for name in numbers:
        value = str(binding.attrs.get(name, 0))
        for dtype in dtypes if value in map(code_of, dtypes) else ():
            forced = launch.model_copy(update={"out_dtype": TENSOR_DTYPES[dtype]})
            agreeing = _with(forced, {name: code_of(dtype)})
            if value != code_of(dtype) and _passes(operator, forced) is False and _passes(operator, agreeing):
                return OutputRule(attribute=name)
    return OutputRule()


def _with(launch: Launch, attrs: Mapping[str, str]) -> Launch:
    return launch.model_copy(update={"attrs": {**launch.attrs, **attrs}})


def _passes(operator: Operator, launch: Launch) -> bool | None:
    """None if there is no verdict."""
    try:
        report = operator.judge(launch, most_work=_PROBE_SECONDS).report()
    except MachineLimit:
        raise
    except InputError:
        return None
    return report.ok if report.status == "judged" else None
