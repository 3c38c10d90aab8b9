"""What a kernel is launched with: the answer of its host or its launcher, or the user's flags for a kernel alone."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

from tilecalc.native.builds.variant import Variant
from tilecalc.native.failures import NeedsFlags
from tilecalc.native.launch.binding import Binding, Operand
from tilecalc.native.launch.inputs import Inputs
from tilecalc.native.source.definition import HostAnswer
from tilecalc.spec.chips import Chip
from tilecalc.spec.launch import Launch
from tilecalc.spec.shapes import Shape, broadcast_shape, format_shape


@dataclass(frozen=True)
class Setup:
    answer: HostAnswer
    outputs: tuple[Operand, ...]
    # The outputs whose shapes nothing gave.
    guessed: tuple[Operand, ...] = ()
    # The bytes of each parameter that is given a number or a struct, by its name.
    by_value: Mapping[str, bytes] = field(default_factory=dict)
    # The workspace parameters that start as zeros, as the software SyncAll needs.
    zeroed: tuple[str, ...] = ()
    # Where a launcher chose it.
    variant: Variant | None = None
    # For each struct of `by_value`: the tensor that a field points to, by the field's first byte.
    addresses: Mapping[str, Mapping[int, str]] = field(default_factory=dict)

    @property
    def assumptions(self) -> tuple[str, ...]:
        shapes = " and ".join(f"{each.name} is {format_shape(each.shape)}" for each in self.guessed)
        return (f"With no shape inference, {shapes}. --result NAME=SHAPE sets an output.",) if shapes else ()


def likely_shape(inputs: tuple[Operand, ...], launch: Launch, outputs: Sequence[str]) -> Shape:
    if not inputs and launch.shape is None:
        flags = " ".join(f"--result {name}=SHAPE" for name in outputs)
        raise NeedsFlags(f"Nothing gives the shape of {', '.join(outputs)}. Add {flags}.")
    if not inputs:
        return launch.shape or ()
    with suppress(ValueError):
        return broadcast_shape([operand.shape for operand in inputs])
    return inputs[0].shape


def direct_outputs(binding: Binding, launch: Launch) -> tuple[tuple[Operand, ...], tuple[Operand, ...]]:
    """Those of a kernel with no host, and of them the ones whose shapes are guessed."""
    ports = binding.definition.outputs
    known = {port.name: [each.shape for each in binding.inputs_of(port.name)] for port in ports} | {**binding.results}
    guessed = [name for name, shapes in known.items() if not shapes]
    likely = likely_shape(binding.inputs, launch, guessed) if guessed else ()
    outputs = binding.outputs([known[port.name] or [likely] for port in ports])
    return outputs, tuple(each for each in outputs if each.name in guessed)


class BoundOperator(Protocol):
    """An operator with one launch's flags bound to it. Its methods also take other bindings, such as a probe's."""

    # The toolkit launches it, as its OpDef and its tiling function say.
    has_host: bool
    # It has an answer for other shapes and other numbers of cores too.
    tiles_any_case: bool
    binding: Binding

    def set_up(self, binding: Binding, chip: Chip, inputs: Inputs) -> Setup: ...

    def variant(self, binding: Binding, setup: Setup) -> Variant: ...

    def tiling_fields(self, setup: Setup) -> Mapping[str, Any]: ...
