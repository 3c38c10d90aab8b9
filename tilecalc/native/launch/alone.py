"""A kernel with no host and no launcher. Flags take the place of the tiling function."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError, counted
from tilecalc.files import read_bytes
from tilecalc.native.builds.variant import Kernel, KernelCall, Variant
from tilecalc.native.failures import NeedsFlags
from tilecalc.native.launch.binding import Binding, bind
from tilecalc.native.launch.direct import definition_of, named_in_order, passed_fields
from tilecalc.native.launch.inputs import Inputs
from tilecalc.native.launch.setups import Setup, direct_outputs
from tilecalc.native.launch.skeleton import needs_launcher
from tilecalc.native.source.definition import Attribute, AttributeKind, HostAnswer
from tilecalc.native.source.parameters import Parameter
from tilecalc.spec.chips import Chip
from tilecalc.spec.launch import Launch
from tilecalc.spec.tensors import Tensor
from tilecalc.spec.type_layouts import TypeLayout

# Nothing says how much a kernel alone needs. Only what it touches takes memory.
_WORKSPACE_BYTES = 2**28


class Alone:
    has_host = False
    tiles_any_case = False

    def __init__(self, kernel: Kernel, name: str, launch: Launch) -> None:
        if kernel.runs_in_threads:
            raise needs_launcher(kernel, "A SIMT kernel has no host to choose its threads. Add --launcher FILE.")
        if launch.block_dim is None:
            problem = "A kernel alone has no host to choose its block dim. Add --block-dim N, or --launcher FILE."
            raise needs_launcher(kernel, problem)
        self._launch = launch
        if isinstance(launch.tiling, Path) and not launch.tiling.exists():
            problem = f"{launch.tiling} is not a file. The fields of a struct can be given with --attr."
            raise InputError(problem, key="tiling")
        self._tiling = read_bytes(launch.tiling) if isinstance(launch.tiling, Path) else launch.tiling
        tensors = {each.name for each in (*launch.inputs, *launch.results)}
        behind = kernel.structs_behind(kernel.entry(), tuple(launch.attrs)) if self._tiling is None else {}
        # A kernel may read a tensor's elements as structs too.
        structs = [
            (pointer, str(struct))
            for pointer, struct in behind.items()
            if pointer not in tensors and struct.has_any(launch.attrs)
        ]
        call = KernelCall(tiling_key=launch.tiling_key or 0, structs=tuple(structs))
        self._take(kernel.called(call), name)
        # Only the entry's parameters name the tensors, and `#if` takes a macro that is missing for 0.
        definition, row = self.binding.definition, self.binding.row
        dtypes = dict(
            zip((port.name for port in definition.inputs + definition.outputs), row.inputs + row.outputs, strict=True)
        )
        if kernel.follows_dtypes(dtypes):
            self._take(kernel.called(call._replace(dtypes=(*dtypes.items(),))), name)
        self._by_value = self._values(kernel)

    def _take(self, variant: Variant, name: str) -> None:
        self._variant = replace(variant, parameters=self._with_roles(variant))
        self.binding = self._bind(name)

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
        least_results = 0 if any(each.is_inout for each in launch.inputs) else 1
        if input_count + max(result_count, least_results) < len(pointers):
            for at in [at for at in pointers if parameters[at].is_for_sync and parameters[at].name not in taken]:
                parameters[at] = replace(parameters[at], role="workspace")
                pointers.remove(at)
        free = [at for at in pointers if parameters[at].name not in taken]
        unnamed = sum(tensor.name is None for tensor in launch.results) if launch.results else least_results
        outputs = [at for at in pointers if parameters[at].name in named or at in free[max(len(free) - unnamed, 0) :]]
        inputs = [at for at in pointers if at not in outputs]
        too_few = launch.shape is None and input_count < len(inputs) and not launch.data
        if too_few or input_count > len(inputs) or result_count > len(outputs):
            names = ", ".join(parameters[at].name for at in pointers)
            raise NeedsFlags(
                f"{variant.entry} takes {counted(len(pointers), 'tensor')} ({names}). Give them in this order, each "
                "as --input, --inout or --result with SHAPE:DTYPE, or give --shape for all."
            )
        for at in inputs:
            parameters[at] = replace(parameters[at], role="input")
        for at in outputs:
            parameters[at] = replace(parameters[at], role="output")
        return tuple(parameters)

    def _bind(self, name: str) -> Binding:
        launch = self._launch
        inputs, results = ([each.name for each in self._named(role)] for role in ("input", "output"))
        named = {"inputs": _with_names(launch.inputs, inputs), "results": _with_names(launch.results, results)}
        launch = launch.model_copy(update=named)
        written = {*results, *(each.name for each in launch.inputs if each.is_inout)}
        outputs = [each.name for each in self._variant.parameters if each.name in written]
        indices = {each: side.index(each) for side in (outputs, inputs) for each in side}
        parameters = (replace(each, index=indices.get(each.name, 0)) for each in self._variant.parameters)
        self._variant = replace(self._variant, parameters=tuple(parameters))
        fields = dict(field for each in self._variant.parameters if each.layout for field in _fields(each.layout, each))
        attributes = [Attribute(field, _attribute_kind(layout), False) for field, layout in fields.items()]
        definition = definition_of(name, launch, inputs, outputs, attributes)
        binding = bind(definition, launch.model_copy(update={"dtype": None, "out_dtype": None}))
        # The others come from --tiling.
        given = tuple(attribute for attribute in attributes if attribute.name in binding.attrs)
        return replace(binding, definition=replace(definition, attributes=given))

    def _values(self, kernel: Kernel) -> dict[str, bytes]:
        raw = [each for each in self._named("tiling") if not each.layout]
        if raw and self._tiling is None:
            raise needs_launcher(
                kernel,
                f"{self._variant.entry} takes {raw[0].name}. Add --tiling FILE with its bytes, --attr FIELD=VALUE for "
                "each field of its struct, or --launcher FILE in place of --block-dim.",
            )
        attrs, left = self.binding.attrs, b"" if raw else self._tiling or b""
        values = {}
        for parameter, layout in ((each, each.layout) for each in self._variant.parameters if each.layout):
            missing = [field for field, _ in _fields(layout, parameter) if field not in attrs]
            if not missing:
                values[parameter.name] = parameter.encode(_value_of(layout, parameter.name, attrs))
            elif len(left) >= parameter.size_bytes:
                values[parameter.name], left = left[: parameter.size_bytes], left[parameter.size_bytes :]
            elif left:
                raise InputError(
                    f"has {len(left)} B for {parameter.name}, which takes {parameter.size_bytes}.", key="tiling"
                )
            else:
                flags = " ".join(f"--attr {field}=VALUE" for field in missing)
                how = "value" if parameter.role == "value" else "address"
                raise NeedsFlags(
                    f"{self._variant.entry} takes {parameter.name} by {how}. Add --tiling FILE, or {flags}."
                )
        return values

    def set_up(self, binding: Binding, chip: Chip, inputs: Inputs) -> Setup:
        launch = self._launch
        outputs, guessed = direct_outputs(binding, launch)
        shapes = tuple(
            tuple(each.shape for each in outputs if each.port is port) for port in binding.definition.outputs
        )
        assert launch.block_dim is not None
        answer = HostAnswer(shapes, launch.block_dim, launch.tiling_key or 0, self._tiling or b"", _WORKSPACE_BYTES)
        zeroed = tuple(each.name for each in self._named("workspace") if each.is_for_sync)
        return Setup(answer, outputs, guessed, self._by_value, zeroed)

    def variant(self, binding: Binding, setup: Setup) -> Variant:
        return self._variant

    def tiling_fields(self, setup: Setup) -> Mapping[str, Any]:
        return passed_fields(self._variant, setup)


def _port_count(tensors: tuple[Tensor, ...]) -> int:
    return len({tensor.name or at for at, tensor in enumerate(tensors)})


def _with_names(tensors: tuple[Tensor, ...], names: list[str]) -> tuple[Tensor, ...]:
    return named_in_order(tensors, [name for name in names if all(name != each.name for each in tensors)])


def _fields(layout: TypeLayout, parameter: Parameter) -> list[tuple[str, TypeLayout]]:
    """The fields of a struct within a struct go by their own names."""
    return _leaves(layout) or [(parameter.name, layout)]


def _leaves(layout: TypeLayout) -> list[tuple[str, TypeLayout]]:
    return [leaf for name, _, member in layout.members for leaf in _leaves(member) or [(name, member)]]


def _value_of(layout: TypeLayout, name: str, attrs: Mapping[str, Any]) -> Any:
    return {field: _value_of(member, field, attrs) for field, _, member in layout.members} or attrs[name]


def _attribute_kind(layout: TypeLayout) -> AttributeKind:
    dtype = (layout.element or layout).dtype or ""
    if layout.element:
        return "list_float" if dtype.startswith("float") else "list_int"
    return "float" if dtype.startswith("float") else "bool" if dtype == "bool" else "int"
