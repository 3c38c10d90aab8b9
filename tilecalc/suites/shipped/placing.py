"""Gives the tensors and values of a written call to the ports and attributes of an operator's definition."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tilecalc.native.source.definition import Definition, Port
from tilecalc.spec.entries import as_list
from tilecalc.spec.tensors import DataList, DataRange
from tilecalc.suites.shipped.parameters import Content, Parameter, Roles, roles_of, same_name
from tilecalc.suites.shipped.written import ApiCall, Argument, KernelCall, WrittenTensor

_CONTENTS: dict[type, Content] = {bool: "bool", int: "int", float: "float", str: "string"}
_Tensors = dict[str, Sequence[WrittenTensor]]


@dataclass
class Placed:
    inputs: _Tensors = field(default_factory=dict)
    outputs: _Tensors = field(default_factory=dict)
    attrs: dict[str, Any] = field(default_factory=dict)
    # The attributes and inputs whose values could not be read.
    unknown: list[str] = field(default_factory=list)
    # No place rests on a guess, and all that the call gives has one.
    is_certain: bool = True


class Placer:
    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._roles: dict[tuple[str, tuple[Parameter, ...]], Roles] = {}

    def place(self, call: KernelCall | ApiCall) -> Placed:
        return self._of_kernel(call) if isinstance(call, KernelCall) else self._of_api(call)

    def _of_kernel(self, call: KernelCall) -> Placed:
        definition = self._definition
        placed = Placed(
            _by_port(definition.inputs, call.inputs, call.are_inputs_flat),
            _by_port(definition.outputs, call.outputs, call.are_outputs_flat),
        )
        if sum(map(len, call.inputs)) > sum(map(len, placed.inputs.values())):
            placed.is_certain = False
        declared = [each.name for each in definition.attributes]
        for at, (name, value) in enumerate(call.attrs.items()):
            if name not in declared and (tensors := placed.inputs.get(name)) and (constant := _as_tensor(value)):
                placed.inputs[name] = [tensors[0]._replace(values=constant.values)]
                continue
            # A host reads attributes by position, so a test may name them as it likes.
            alike = (each for each in declared if same_name(each, str(name)))
            by_order = declared[at] if call.are_attrs_in_order and at < len(declared) else None
            if not (target := by_order or next(alike, None)):
                placed.is_certain = False
            elif value is None:
                placed.unknown.append(target)
            else:
                placed.attrs[target] = value
        return placed

    def _of_api(self, call: ApiCall) -> Placed:
        key = call.op, tuple(map(_parameter, call.arguments))
        if key not in self._roles:
            self._roles[key] = roles_of(*key, self._definition)
        placed = Placed(is_certain=self._roles[key].are_generated)
        for argument, role in zip(call.arguments, self._roles[key].roles, strict=True):
            if argument.kind == "absent" or (argument.is_output and role is None):
                continue
            if role is None:
                placed.is_certain = False
            elif argument.kind == "value" and argument.value is None:
                placed.unknown.append(role.name)
            elif role.side == "attribute":
                placed.attrs[role.name] = argument.value
            elif tensors := argument.tensors or list(filter(None, [_as_tensor(argument.value)])):
                (placed.inputs if role.side == "input" else placed.outputs)[role.name] = tensors
        self._shape_as_values(placed)
        return placed

    def _shape_as_values(self, placed: Placed) -> None:
        """A function that fills a tensor in place gives the kernel only that tensor's shape."""
        for at, port in enumerate(self._definition.inputs[:1]):
            given = placed.inputs.get(port.name, [WrittenTensor((), None)])[0]
            is_whole = all("int" in row.inputs[at] for row in self._definition.rows)
            if port.value_dependent and is_whole and given.dtype and given.dtype.kind == "float":
                placed.inputs[port.name] = [WrittenTensor((len(given.shape),), None, DataList(given.shape))]
                placed.outputs = placed.outputs or {each.name: [given] for each in self._definition.outputs[:1]}
                placed.is_certain = False


def _parameter(argument: Argument) -> Parameter:
    if argument.kind != "value":
        return Parameter(argument.name, argument.kind, False, argument.is_output)
    value = argument.value
    while isinstance(value, list | tuple) and value:
        value = value[0]
    content = _CONTENTS.get(type(value.highest if isinstance(value, DataRange) else value), "unknown")
    return Parameter(argument.name, content, isinstance(argument.value, list | tuple), argument.is_output)


def _as_tensor(value: Any) -> WrittenTensor | None:
    """A scalar or an array that the kernel gets as a tensor. aclnn converts it to the dtype that fits."""
    members = as_list(value)
    while members and all(isinstance(each, list | tuple) for each in members):
        members = [inner for each in members for inner in each]
    if members and all(isinstance(each, DataRange) for each in members):
        return WrittenTensor((len(members),), None, members[0])
    values = tuple(+each for each in members if isinstance(each, int | float))
    return WrittenTensor((len(values),), None, DataList(values)) if len(values) == len(members) else None


def _by_port(ports: Sequence[Port], groups: Sequence[Sequence[WrittenTensor]], is_flat: bool) -> _Tensors:
    lists = sum(port.presence == "dynamic" for port in ports)
    if any(len(group) > 1 and port.presence != "dynamic" for port, group in zip(ports, groups, strict=False)):
        groups, is_flat = [[each] for group in groups for each in group], True
    if is_flat and lists and len(groups) > len(ports):
        # Several lists are taken to be equally long.
        length, tensors, groups = (len(groups) - len(ports)) // lists + 1, [*groups], []
        for port in ports:
            count = length if port.presence == "dynamic" else 1
            groups, tensors = [*groups, [each for group in tensors[:count] for each in group]], tensors[count:]
    return {
        port.name: group if port.presence == "dynamic" else group[:1]
        for port, group in zip(ports, groups, strict=False)
        if group
    }
