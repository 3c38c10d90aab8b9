"""A kernel with no host. Its parameters replace the OpDef, and flags replace the tiling function."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError, counted
from tilecalc.files import read_bytes
from tilecalc.native.builds.variant import Kernel, Variant
from tilecalc.native.failures import NeedsFlags
from tilecalc.native.launch.binding import Binding, bind
from tilecalc.native.launch.inputs import Inputs
from tilecalc.native.launch.setups import Setup, likely_shape
from tilecalc.native.source.definition import Attribute, AttributeKind, Definition, DtypeRow, HostAnswer, Port
from tilecalc.native.source.parameters import Parameter
from tilecalc.spec.chips import Chip
from tilecalc.spec.dtypes import DTYPES
from tilecalc.spec.launch import Launch
from tilecalc.spec.tensors import Tensor
from tilecalc.spec.type_layouts import TypeLayout

# Nothing says how much a kernel alone needs. Only what it touches takes memory.
_WORKSPACE_BYTES = 2**28


class Alone:
    has_host = False

    def __init__(self, kernel: Kernel, name: str, launch: Launch) -> None:
        if launch.block_dim is None:
            raise NeedsFlags("A kernel alone has no host to choose its block dim. Add --block-dim N.")
        self._launch = launch
        if isinstance(launch.tiling, Path) and not launch.tiling.exists():
            problem = f"{launch.tiling} is not a file. The fields of a struct passed by value can be given with --attr."
            raise InputError(problem, key="tiling")
        variant = kernel.variant(None, launch.tiling_key or 0)
        self._tiling = read_bytes(launch.tiling) if isinstance(launch.tiling, Path) else launch.tiling
        self._variant = replace(variant, parameters=self._with_roles(variant))
        self.binding = self._bind(name)
        self._by_value = self._values()

    def _named(self, role: str) -> list[Parameter]:
        return [parameter for parameter in self._variant.parameters if parameter.role == role]

    def _with_roles(self, variant: Variant) -> tuple[Parameter, ...]:
        launch, parameters = self._launch, list(variant.parameters)
        pointers = [at for at, each in enumerate(parameters) if each.role == "pointer"]
        if self._tiling is not None and pointers and not any(each.role in ("tiling", "value") for each in parameters):
            parameters[pointers[-1]] = replace(parameters[pointers.pop()], role="tiling")
        named = {tensor.name for tensor in launch.results}
        taken = {tensor.name for tensor in launch.inputs} | named
        input_count, result_count = _port_count(launch.inputs), _port_count(launch.results)
        if input_count + max(result_count, 1) < len(pointers):
            for at in [at for at in pointers if _is_for_sync(parameters[at]) and parameters[at].name not in taken]:
                parameters[at] = replace(parameters[at], role="workspace")
                pointers.remove(at)
        free = [at for at in pointers if parameters[at].name not in taken]
        unnamed = sum(tensor.name is None for tensor in launch.results) if launch.results else 1
        outputs = [at for at in pointers if parameters[at].name in named or at in free[max(len(free) - unnamed, 0) :]]
        inputs = [at for at in pointers if at not in outputs]
        too_few = launch.shape is None and input_count < len(inputs) and not launch.data
        if too_few or input_count > len(inputs) or result_count > len(outputs):
            names = ", ".join(parameters[at].name for at in pointers)
            raise NeedsFlags(
                f"{variant.entry} takes {counted(len(pointers), 'tensor')} ({names}). Give them in this order, each "
                "as --input SHAPE:DTYPE or --result SHAPE:DTYPE, or give --shape for all."
            )
        for index, at in enumerate(inputs):
            parameters[at] = replace(parameters[at], role="input", index=index)
        for index, at in enumerate(outputs):
            parameters[at] = replace(parameters[at], role="output", index=index)
        return tuple(parameters)

    def _bind(self, name: str) -> Binding:
        launch = self._launch
        inputs, outputs = _ports(self._named("input"), launch.inputs), _ports(self._named("output"), launch.results)
        fields = [field for each in self._named("value") for field in _fields(each)]
        attributes = tuple(Attribute(field, _attribute_kind(layout), False) for field, layout in dict(fields).items())
        usual = launch.dtype or next((each.dtype for each in launch.inputs if each.dtype), DTYPES["float16"])
        dtypes = [
            _dtypes(inputs, launch.inputs, usual.name),
            _dtypes(outputs, launch.results, (launch.out_dtype or usual).name),
        ]
        row = DtypeRow(dtypes[0], dtypes[1], ("ND",) * len(inputs), ("ND",) * len(outputs))
        definition = Definition(name, inputs, outputs, attributes, (row,))
        binding = bind(definition, launch.model_copy(update={"dtype": None}))
        # The others come from --tiling.
        given = tuple(attribute for attribute in attributes if attribute.name in binding.attrs)
        return replace(binding, definition=replace(definition, attributes=given))

    def _values(self) -> dict[str, bytes]:
        by_address = self._named("tiling")
        if by_address and self._tiling is None:
            raise NeedsFlags(f"{self._variant.entry} takes {by_address[0].name}. Add --tiling FILE with its bytes.")
        attrs, left = self.binding.attrs, b"" if by_address else self._tiling or b""
        values = {}
        for parameter in self._named("value"):
            missing = [field for field, _ in _fields(parameter) if field not in attrs]
            if not missing:
                values[parameter.name] = parameter.encode(attrs.get(parameter.name, attrs))
            elif len(left) >= parameter.size_bytes:
                values[parameter.name], left = left[: parameter.size_bytes], left[parameter.size_bytes :]
            elif left:
                raise InputError(
                    f"has {len(left)} B for {parameter.name}, which takes {parameter.size_bytes}.", key="tiling"
                )
            else:
                flags = " ".join(f"--attr {field}=VALUE" for field in missing)
                raise NeedsFlags(
                    f"{self._variant.entry} takes {parameter.name} by value. Add --tiling FILE, or {flags}."
                )
        return values

    def set_up(self, binding: Binding, chip: Chip, inputs: Inputs) -> Setup:
        launch, ports = self._launch, binding.definition.outputs
        guessed = [port.name for port in ports if port.name not in binding.results]
        likely = likely_shape(binding.inputs, launch, guessed) if guessed else ()
        shapes = tuple(binding.results.get(port.name, (likely,)) for port in ports)
        assert launch.block_dim is not None
        answer = HostAnswer(shapes, launch.block_dim, launch.tiling_key or 0, self._tiling or b"", _WORKSPACE_BYTES)
        outputs = binding.outputs(shapes)
        zeroed = tuple(each.name for each in self._named("workspace") if _is_for_sync(each))
        return Setup(answer, outputs, tuple(each for each in outputs if each.name in guessed), self._by_value, zeroed)

    def variant(self, binding: Binding, setup: Setup) -> Variant:
        return self._variant

    def tiling_fields(self, setup: Setup) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for parameter in self._named("value"):
            value = parameter.decode(setup.by_value[parameter.name])
            fields |= value if isinstance(value, dict) else {parameter.name: value}
        return fields


def _is_for_sync(parameter: Parameter) -> bool:
    return "sync" in parameter.name.lower()


def _port_count(tensors: tuple[Tensor, ...]) -> int:
    return len({tensor.name or at for at, tensor in enumerate(tensors)})


def _ports(parameters: list[Parameter], tensors: tuple[Tensor, ...]) -> tuple[Port, ...]:
    """A name that is given several times is a list."""
    names = [tensor.name for tensor in tensors]
    return tuple(Port(each.name, "dynamic" if names.count(each.name) > 1 else "required") for each in parameters)


def _dtypes(ports: tuple[Port, ...], tensors: tuple[Tensor, ...], usual: str) -> tuple[str, ...]:
    named = {tensor.name: tensor for tensor in tensors}
    unnamed = (tensor for tensor in tensors if tensor.name is None)
    given = (named.get(port.name) or next(unnamed, None) for port in ports)
    return tuple(tensor.dtype.name if tensor and tensor.dtype else usual for tensor in given)


def _fields(parameter: Parameter) -> list[tuple[str, TypeLayout]]:
    layout = parameter.layout or TypeLayout(0)
    return [(member.name, member.layout) for member in layout.members] or [(parameter.name, layout)]


def _attribute_kind(layout: TypeLayout) -> AttributeKind:
    dtype = (layout.element or layout).dtype or ""
    if layout.element:
        return "list_float" if dtype.startswith("float") else "list_int"
    return "float" if dtype.startswith("float") else "bool" if dtype == "bool" else "int"
