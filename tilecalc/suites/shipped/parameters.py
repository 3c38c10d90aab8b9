"""Which input, attribute or output of the OpDef each parameter of an aclnn function is."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from tilecalc.native.source.definition import Attribute, Definition, Port
from tilecalc.suites.csv.ops import is_in_place

# What a value is made of. A list of such values has the same content.
Content = Literal["tensor", "tensors", "absent", "bool", "int", "float", "string", "unknown"]

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_DECORATIONS = {"optional", "opt", "ref", "tensor", "list", "array", "acl", "ptr"}
_OUTPUT_WORDS = {"out", "output", "outputs", "result"}
_SAME_MEANING = {
    **dict.fromkeys(("dim", "dims", "axes", "dimension", "dimensions"), "axis"),
    **dict.fromkeys(("keepdim", "keepdims"), "keepaxis"),
    **dict.fromkeys(("index", "indexes", "idx"), "indices"),
    **dict.fromkeys(("self", "input"), "x"),
    **dict.fromkeys(("grads", "dy", "gradout", "gradoutput", "gradients", "grady"), "grad"),
    "eps": "epsilon",
    "weight": "gamma",
    "bias": "beta",
    "dtype": "type",
}
_CONTENTS_OF_KIND = {"bool": ("bool", "int"), "int": ("int", "bool"), "float": ("float", "int"), "string": ("string",)}


class Parameter(NamedTuple):
    name: str
    content: Content
    is_list: bool
    is_output: bool | None

    @property
    def is_tensor(self) -> bool:
        return self.content in ("tensor", "tensors")


class Role(NamedTuple):
    side: Literal["input", "attribute", "output"]
    name: str


class Roles(NamedTuple):
    # For each parameter; None for one that the kernel does not get.
    roles: tuple[Role | None, ...]
    # The toolkit makes a function with just these parameters from the OpDef.
    are_generated: bool


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    words = [word.lower() for word in _WORD.findall(name)]
    return tuple([word for word in words if word not in _DECORATIONS] or words)


def _plain(name: str) -> str:
    return "".join(_words(name))


def _meaning(name: str) -> str:
    return _SAME_MEANING.get(_plain(name)) or "".join(_SAME_MEANING.get(word, word) for word in _words(name))


def _output_name(name: str) -> str:
    return "".join(word for word in _words(name) if word not in _OUTPUT_WORDS)


def _overlap(first: str, second: str) -> bool:
    short, long = sorted((_meaning(first), _meaning(second)), key=len)
    return len(short) > 2 and short in long


_ALIKE: tuple[Callable[[str, str], bool], ...] = (
    lambda first, second: _plain(first) == _plain(second),
    lambda first, second: _meaning(first) == _meaning(second),
)


def same_name(first: str, second: str) -> bool:
    return any(alike(first, second) for alike in _ALIKE)


def _fits(parameter: Parameter, target: Port | Attribute) -> bool:
    if isinstance(target, Attribute):
        return parameter.content in ("absent", "unknown", *_CONTENTS_OF_KIND[target.kind.rpartition("_")[2]])
    return parameter.content != "string" and (parameter.content != "tensors" or target.presence == "dynamic")


def _is_of_type(parameter: Parameter, target: Port | Attribute) -> bool:
    is_list = isinstance(target, Attribute) and target.kind.startswith("list")
    return _fits(parameter, target) and (parameter.content == "unknown" or parameter.is_list == is_list)


def _role(target: Port | Attribute) -> Role:
    return Role("attribute" if isinstance(target, Attribute) else "input", target.name)


def roles_of(api: str, parameters: Sequence[Parameter], definition: Definition) -> Roles:
    """By the order of a generated function if that fits. Else by name, and the rest by kind and order."""
    # An output with an input's name is that input, overwritten.
    outputs = [port for port in definition.outputs if all(port.name != each.name for each in definition.inputs)]
    written = _output_positions(parameters, definition, outputs, is_in_place(api))
    given = [at for at in range(len(parameters)) if at not in written]
    found: dict[int, Port | Attribute] = {}
    are_generated = _are_in_order([parameters[at] for at in given], definition)
    if are_generated:
        found = dict(zip(given, (*definition.inputs, *definition.attributes), strict=True))
    else:
        _Matcher(parameters, given, found).match(definition)
    results: dict[int, Port | Attribute] = {}
    matcher = _Matcher(parameters, written, results)
    if len(written) != len(outputs) or not are_generated:
        matcher.by_name(outputs, lambda first, second: _output_name(first) == _output_name(second))
        matcher.by_name(outputs, _overlap)
    matcher.in_order(outputs, lambda _: True)
    roles = {at: _role(each) for at, each in found.items()}
    roles |= {at: Role("output", each.name) for at, each in results.items()}
    return Roles(tuple(map(roles.get, range(len(parameters)))), are_generated)


def _output_positions(
    parameters: Sequence[Parameter], definition: Definition, outputs: list[Port], in_place: bool
) -> list[int]:
    """Outputs are the last tensors."""
    if any(each.is_output is not None for each in parameters):
        return [at for at, each in enumerate(parameters) if each.is_output]
    end = len(parameters)
    while end and not parameters[end - 1].is_tensor and parameters[end - 1].content != "absent":
        end -= 1
    first = end
    needed = sum(port.presence != "optional" and not port.value_dependent for port in definition.inputs)
    while first > min(1, len(definition.inputs)) and (
        parameters[first - 1].is_tensor or parameters[first - 1].content == "absent"
    ):
        name = parameters[first - 1].name
        is_input = any(_plain(name) == _plain(port.name) for port in definition.inputs)
        is_port = any(_output_name(name) == _output_name(port.name) for port in outputs)
        is_named = not _OUTPUT_WORDS.isdisjoint(_words(name)[-1:]) and _meaning(name) != "grad"
        is_spare = sum(each.is_tensor for each in parameters[: first - 1]) >= needed
        has_room = end - first < len(outputs) - in_place
        if is_input or not (is_port or (is_spare and is_named) or (has_room and (is_spare or first == end))):
            break
        first -= 1
    return list(range(first, end))


def _are_in_order(parameters: list[Parameter], definition: Definition) -> bool:
    targets: list[Port | Attribute] = [*definition.inputs, *definition.attributes]
    if len(parameters) != len(targets) or not all(map(_fits, parameters, targets)):
        return False
    for parameter, target in zip(parameters, targets, strict=True):
        namesakes = [each for each in targets if _plain(each.name) == _plain(parameter.name) and _fits(parameter, each)]
        if namesakes and target not in namesakes:
            return False
        if isinstance(target, Port) and parameter.content == "absent" and target.presence == "required":
            return False
    # One loose name may be an example's habit. Two that fit other places have changed places.
    meanings = [_meaning(each.name) for each in targets]
    moved = (_meaning(each.name) in set(meanings) - {own} for each, own in zip(parameters, meanings, strict=True))
    return sum(moved) < 2


class _Matcher:
    def __init__(self, parameters: Sequence[Parameter], positions: list[int], found: dict[int, Port | Attribute]):
        self._parameters, self._positions, self._found = parameters, positions, found

    def match(self, definition: Definition) -> None:
        inputs, attributes = definition.inputs, definition.attributes
        for alike in (*_ALIKE, _overlap):
            self.by_name([*attributes, *inputs], alike)
        # Inputs whose values the host reads are plain arguments of the function, where it has no tensor for them.
        tensors = sum(self._parameters[at].is_tensor for at in self._free())
        required = [port for port in self._open(inputs) if isinstance(port, Port) and port.presence != "optional"]
        if tensors < len(required):
            self.in_order([port for port in required if not port.value_dependent], lambda each: each.is_tensor)
        self.in_order(required, lambda each: each.is_tensor)
        self.in_order(required, lambda each: each.content != "absent")
        last = max((at for at in self._positions if self._parameters[at].is_tensor), default=0)
        self.in_order(
            inputs, lambda each: each.is_tensor or (each.content == "absent" and each in self._parameters[:last])
        )
        self._pair_values(self._open(attributes))

    def _pair_values(self, attributes: list[Port | Attribute]) -> None:
        """Only if all have a place, in their order. Otherwise they are likely meant for the aclnn function alone."""
        values = [at for at in self._free() if self._parameters[at].content not in ("absent", "tensor", "tensors")]
        remaining = iter(attributes)
        paired = [next((each for each in remaining if _is_of_type(self._parameters[at], each)), None) for at in values]
        if all(paired):
            self._found.update(zip(values, filter(None, paired), strict=True))

    def by_name(self, targets: Iterable[Port | Attribute], alike: Callable[[str, str], bool]) -> None:
        for at in self._free():
            parameter = self._parameters[at]
            named = [
                each for each in self._open(targets) if _fits(parameter, each) and alike(parameter.name, each.name)
            ]
            if parameter.name and named:
                self._found[at] = named[0]

    def in_order(self, targets: Iterable[Port | Attribute], is_wanted: Callable[[Parameter], bool]) -> None:
        for at in self._free():
            parameter = self._parameters[at]
            if is_wanted(parameter) and (fitting := [each for each in self._open(targets) if _fits(parameter, each)]):
                self._found[at] = fitting[0]

    def _free(self) -> list[int]:
        return [at for at in self._positions if at not in self._found]

    def _open(self, targets: Iterable[Port | Attribute]) -> list[Port | Attribute]:
        return [each for each in targets if each not in self._found.values()]
