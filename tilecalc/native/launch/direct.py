"""What all launches without an OpDef share: the entry's parameters and the given tensors take its place."""

from collections.abc import Mapping, Sequence
from typing import Any

from tilecalc.native.builds.variant import Variant
from tilecalc.native.launch.setups import Setup
from tilecalc.native.source.definition import Attribute, Definition, DtypeRow, Port
from tilecalc.spec.dtypes import DTYPES, DType
from tilecalc.spec.launch import Launch
from tilecalc.spec.tensors import Tensor


def named_in_order(tensors: Sequence[Tensor], names: Sequence[str]) -> tuple[Tensor, ...]:
    """Those without a name get these names."""
    free = iter(names)
    return tuple(each if each.name else each._replace(name=next(free)) for each in tensors)


def definition_of(
    name: str, launch: Launch, inputs: Sequence[str], outputs: Sequence[str], attributes: Sequence[Attribute]
) -> Definition:
    """The launch's tensors have their names. An in-out is on both sides, and a name that is repeated is a list."""
    tensors = (*launch.inputs, *launch.results)
    dtypes = {each.name: each.dtype for each in tensors if each.dtype}

    def ports(names: Sequence[str]) -> tuple[Port, ...]:
        lists = {each.name for side in (launch.inputs, launch.results) for each in side if _count(each, side) > 1}
        return tuple(Port(each, "dynamic" if each in lists else "required") for each in names)

    usual = _usual_dtype(launch)
    row = DtypeRow(
        tuple(dtypes.get(each, usual).name for each in inputs),
        tuple(dtypes.get(each, usual if each in inputs else launch.out_dtype or usual).name for each in outputs),
        ("ND",) * len(inputs),
        ("ND",) * len(outputs),
    )
    return Definition(name, ports(inputs), ports(outputs), tuple(attributes), (row,), is_declared=False)


def _count(tensor: Tensor, tensors: Sequence[Tensor]) -> int:
    return sum(each.name == tensor.name for each in tensors)


def _usual_dtype(launch: Launch) -> DType:
    """Of the tensors that name none. That of the indices beside them would not do."""
    first = launch.inputs[0].dtype if launch.inputs and launch.shape is None else None
    given = [each.dtype for each in launch.inputs if each.dtype]
    return launch.dtype or next((each for each in given if each.kind == "float"), first) or DTYPES["float16"]


def passed_fields(variant: Variant, setup: Setup) -> Mapping[str, Any]:
    """The numbers that the entry is given, alone or in structs."""
    fields: dict[str, Any] = {}
    for parameter in variant.parameters:
        if parameter.layout and parameter.name in setup.by_value:
            value = parameter.decode(setup.by_value[parameter.name])
            fields |= value if isinstance(value, dict) else {parameter.name: value}
    return fields
