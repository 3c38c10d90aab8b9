"""What the host's process has been through before a call."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto

from tilecalc.native.host.request import Tensors
from tilecalc.native.source.definition import AttributeValue, Definition, DtypeRow, HostTensor, Port

# As in runtime/host/case.h.
JUNK = b"A"

Call = tuple[DtypeRow, Tensors, Tensors, Mapping[str, AttributeValue]]


class EarlierCallFailed(Exception):
    """We made that case up, so it is no fault of the host's."""


class History(Enum):
    NONE = auto()
    # From here on, the tiling's buffer, the stack and new heap blocks are full of junk.
    JUNK = auto()
    SAME_CASE = auto()
    OTHER_CASES = auto()


def earlier_calls(history: History, definition: Definition, call: Call) -> list[Call]:
    """A value that is kept from the first call shows only if that call differs in as much as possible."""
    if history is not History.OTHER_CASES:
        return [call] * (history is History.SAME_CASE)
    row, inputs, outputs, attributes = call
    other_row = next((each for each in definition.rows if each.inputs[:1] != row.inputs[:1]), row)
    given = {each.name: attributes.get(each.name, each.default) for each in definition.attributes}
    others = {name: not value for name, value in given.items() if isinstance(value, bool)}
    halves = {name: value / 2 or 0.5 for name, value in given.items() if isinstance(value, float)}
    # An axis of 1 may be a broadcast.
    least = 2 if any(length > 1 for tensors in inputs for each in tensors for length in each.shape or ()) else 1
    larger = _doubled(definition.inputs, inputs, least), _doubled(definition.outputs, outputs, least)
    # The host may refuse the first, and the second too.
    return [(other_row, *larger, {**attributes, **others, **halves}), (row, *larger, attributes), call]


def _doubled(ports: Sequence[Port], tensors: Tensors, least: int) -> Tensors:
    def doubled(tensor: HostTensor) -> HostTensor:
        shape = tensor.shape and tuple(length * (1 + (length >= least)) for length in tensor.shape)
        return tensor if shape == tensor.shape else HostTensor(shape)

    return [own if port.value_dependent else [*map(doubled, own)] for port, own in zip(ports, tensors, strict=True)]
