"""What a golden is called with."""

import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tilecalc.native.judge.goldens.results import GoldenError
from tilecalc.native.launch.arrays import Array
from tilecalc.native.launch.binding import Binding, Operand
from tilecalc.native.launch.inputs import is_suspect
from tilecalc.native.source.definition import Port
from tilecalc.native.source.files import plain_name
from tilecalc.rules.target import TARGETS
from tilecalc.spec.chips import Chip


class _OneNumber(np.ndarray[Any, Any]):
    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        return operator.index(self.item())

    def __float__(self) -> float:
        return float(self.item())


def as_in_old_numpy(array: Array) -> Array:
    """A copy. Many goldens take a tensor of one element for a number, which numpy no longer allows."""
    return array.copy().view(_OneNumber) if array.size == 1 else array.copy()


def by_port(ports: Sequence[Port], operands: Sequence[Operand], value: Callable[[Operand], Any]) -> list[Any]:
    """A list for a tensor list, and None for an optional tensor that is left out."""
    entries: list[Any] = []
    for port in ports:
        members = [value(operand) for operand in operands if operand.port == port]
        entries.append(members if port.presence == "dynamic" else members[0] if members else None)
    return entries


def made_up_integers(binding: Binding) -> list[str]:
    """The ports whose values may not be valid, as indices or counts."""
    return [each.port.name for each in binding.inputs if is_suspect(each) and each.dtype.is_integer]


def kit_keywords(binding: Binding, outputs: Sequence[Operand], chip: Chip) -> dict[str, Any]:
    """What the vendor's test kit passes beside the attributes."""
    keywords: dict[str, Any] = {
        "full_soc_version": chip.name,
        "short_soc_version": TARGETS[chip.arch.name].family_of(chip.name),
        "testcase_name": "tilecalc",
    }
    definition, row = binding.definition, binding.row
    for side, ports, operands, dtypes, formats in (
        ("input", definition.inputs, binding.inputs, row.inputs, row.input_formats),
        ("output", definition.outputs, outputs, row.outputs, row.output_formats),
    ):
        shapes = by_port(ports, operands, lambda operand: operand.shape)
        keywords[f"{side}_ori_shapes"] = tuple(tuple(each) if isinstance(each, list) else each for each in shapes)
        keywords[f"{side}_dtypes"] = tuple(dtypes)
        keywords[f"{side}_formats"] = keywords[f"{side}_ori_formats"] = formats
    return keywords


def accepted(
    function: Callable[..., Any], binding: Binding, tensors: Sequence[Any], extras: Mapping[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """A function need not name the attributes that it does not use, nor the optional inputs at the end."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        return list(tensors), {}
    parameters, ports = signature.parameters, binding.input_ports
    spellings = {plain_name(name): name for name in parameters}

    def spelled(name: str) -> str:
        return name if name in parameters else spellings.get(plain_name(name), name)

    # The host has read 0 for these, so the function's own default would not be the same case.
    attrs = {**dict.fromkeys(binding.unset_attrs, 0), **binding.attrs}
    keywords = {**extras, **{spelled(name): value for name, value in attrs.items()}}
    arguments = []
    # With no OpDef there is no place for a tensor that is left out, so names decide where they can.
    named = [parameters.get(spelled(port.name)) for port in ports]
    goes_by_name = not binding.definition.is_declared and all(
        each and each.kind is not each.POSITIONAL_ONLY for each in named
    )
    for port, tensor in zip(ports, tensors, strict=True):
        parameter = parameters.get(spelled(port.name))
        if parameter and (goes_by_name or parameter.kind is parameter.KEYWORD_ONLY):
            keywords[parameter.name] = tensor
        else:
            arguments.append(tensor)
    if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters.values()):
        keywords = {name: value for name, value in keywords.items() if name in parameters}
    while True:
        try:
            signature.bind(*arguments, **keywords)
            return arguments, keywords
        except TypeError as error:
            if not arguments or arguments[-1] is not None:
                wanted = ", ".join([*(port.name for port in ports), *attrs])
                raise GoldenError(f"its function cannot be called: {error}. It should take ({wanted}).") from None
            arguments.pop()
