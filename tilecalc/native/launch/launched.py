"""A kernel with a launcher, which chooses the entry, the block dim and the arguments as a host would."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any
from zlib import crc32

import numpy as np

from tilecalc.errors import InputError, counted, quoted, suggestion
from tilecalc.native.builds.variant import Kernel, KernelCall, Variant
from tilecalc.native.child.work import spend
from tilecalc.native.failures import HostRefusal, NeedsFlags, OperatorFault
from tilecalc.native.launch.attributes import untyped_attribute
from tilecalc.native.launch.binding import Binding, bind
from tilecalc.native.launch.direct import definition_of, named_in_order, passed_fields
from tilecalc.native.launch.inputs import Inputs
from tilecalc.native.launch.launcher import (
    CHIP,
    Answer,
    ChipFacts,
    DTypeName,
    Launcher,
    LauncherError,
    TensorFacts,
    UnfitNumber,
)
from tilecalc.native.launch.packing import addresses, packed
from tilecalc.native.launch.setups import Setup, direct_outputs
from tilecalc.native.source.definition import Attribute, HostAnswer
from tilecalc.native.source.kernel_scan import KernelEntry
from tilecalc.native.source.parameters import Parameter, parameters_of
from tilecalc.spec.chips import Chip
from tilecalc.spec.launch import Launch, attribute_text
from tilecalc.spec.tensors import Data, DataArray

# A launcher's function makes no more values than this for one tensor.
_MOST_MADE_ELEMENTS = 2**22
_WORK_PER_MADE_ELEMENT = 4e-9
# A sweep tells paths apart by bits: these for the entry, and then one for each line.
_ENTRY_BITS = 64

_Reply = Answer | HostRefusal | OperatorFault


class Launched:
    has_host = False
    tiles_any_case = True

    def __init__(
        self, kernel: Kernel, name: str, launcher: Launcher, launch: Launch, found_inouts: Collection[str] = ()
    ) -> None:
        for key in ("block_dim", "tiling", "tiling_key"):
            if getattr(launch, key) is not None:
                raise InputError("does not go with a launcher, which chooses it.", key=key)
        self._kernel, self._name, self._launcher = kernel, name, launcher
        self._replies: dict[str, _Reply] = {}
        # The output that nothing gives.
        self._spare: list[str] = []
        self._launch, inputs, outputs = self._with_names(launch)
        outputs += sorted(found_inouts)
        self.binding = self._bind(inputs, outputs)
        self._require_parameters()
        # If it has no answer, `set_up` says why.
        with suppress(HostRefusal, OperatorFault):
            answer = self.ask(self.binding, launch.chip())
            self.binding = self._in_entrys_order(answer, inputs, outputs)
            try:
                self.binding = self._with_data(answer)
            except (HostRefusal, OperatorFault) as failure:
                self._replies = dict.fromkeys(self._replies, failure)

    def _with_names(self, launch: Launch) -> tuple[Launch, list[str], list[str]]:
        """And the names of the inputs and of the outputs. Unnamed tensors and --shape go to the entry's pointers."""
        tensors = (*launch.inputs, *launch.results)
        unnamed_inputs, unnamed = (sum(not each.name for each in some) for some in (launch.inputs, tensors))
        inputs: list[str] = []
        outputs: list[str] = []
        if unnamed or launch.shape is not None:
            entry = self._kernel.likely_entries()[0]
            free = [name for name in self._kernel.tensor_pointers() if all(name != each.name for each in tensors)]
            if unnamed > len(free):
                left = f"{counted(len(free), 'pointer')} left ({', '.join(free)})"
                raise InputError(f"{counted(unnamed, 'tensor')} have no name, but {entry.name} has {left}.")
            results_start = unnamed_inputs if launch.shape is None else len(free) - unnamed + unnamed_inputs
            named = {"inputs": named_in_order(launch.inputs, free)}
            launch = launch.model_copy(update=named | {"results": named_in_order(launch.results, free[results_start:])})
            inputs = free[unnamed_inputs:results_start]
            if not (launch.results or any(each.is_inout for each in launch.inputs)):
                inputs, outputs = inputs[:-1], inputs[-1:]
        inputs = [*(str(each.name) for each in launch.inputs), *inputs]
        outputs += [str(each.name) for each in launch.inputs if each.is_inout]
        outputs += [str(each.name) for each in launch.results]
        if not outputs and (last := self._kernel.tensor_pointers()[-1:]):
            # As for a kernel alone, its shape is guessed. A launcher that asks for it is not given a guess.
            outputs = [name for name in last if name not in inputs and name not in self._launcher.parameters]
            self._spare = outputs[:]
        return launch, [*dict.fromkeys(inputs)], [*dict.fromkeys(outputs)]

    def _bind(self, inputs: Sequence[str], outputs: Sequence[str]) -> Binding:
        launch = self._launch
        attributes = [*self._attributes({*inputs, *outputs})]
        definition = definition_of(self._name, launch, inputs, outputs, attributes)
        return bind(definition, launch.model_copy(update={"dtype": None, "out_dtype": None}))

    def _attributes(self, tensors: set[str]) -> Iterator[Attribute]:
        """Those that are given, and those for which the launcher has a default. A golden must get these too."""
        given, parameters = self._launch.attrs, self._launcher.parameters
        for name in dict.fromkeys([*given, *parameters]):
            default = parameters[name].default if name in parameters else None
            has_default = isinstance(default, bool | int | float | str | list | tuple)
            if name in given and (name in tensors or name == CHIP):
                raise InputError(
                    f"{name} is also the name of {'the chip' if name == CHIP else 'a tensor'}.", key="attrs"
                )
            if name in given or (has_default and name not in tensors and name != CHIP):
                text = given.get(name, attribute_text(default))
                yield untyped_attribute(name, text, default if has_default else None)

    def _require_parameters(self) -> None:
        definition = self.binding.definition
        known = [each.name for each in (*definition.inputs, *definition.outputs)] + [*self.binding.attrs, CHIP]
        needed = [name for name, each in self._launcher.parameters.items() if each.default is each.empty]
        if missing := [name for name in needed if name not in known]:
            pointers = self._kernel.tensor_pointers()
            flags = " ".join(
                f"--input {name}=SHAPE" if name in pointers else f"--attr {name}=VALUE" for name in missing
            )
            raise NeedsFlags(
                f"The launcher takes {', '.join(missing)}. Add {flags}. A tensor that the kernel updates is given with "
                "--inout, and one that it only writes with --result."
            )

    def _in_entrys_order(self, answer: Answer, inputs: Sequence[str], outputs: Sequence[str]) -> Binding:
        """A golden gets the tensors, and returns them, in the order of the entry's parameters."""
        entry, given = self._kernel.entry(answer.entry), [inputs, outputs]
        passed = [name for each in parameters_of(entry, None) for name in _tensors_for(each, answer)]
        pointers = [each.name for each in parameters_of(entry, None) if each.role != "value"]
        outputs = [name for name in outputs if name in passed or name not in self._spare]
        for name in (each for each in (*inputs, *outputs) if each not in passed):
            if name in pointers:
                raise LauncherError(f"it gives an argument for {name}, but a tensor has that name too.")
            hint = suggestion(name, pointers) or f" Its pointers are {', '.join(pointers)}."
            raise InputError(f"{entry.name} has no pointer {name}, and the launcher passes that tensor to none.{hint}")
        ordered = [sorted(names, key=passed.index) for names in (inputs, outputs)]
        return self.binding if ordered == given else self._bind(*ordered)

    def _with_data(self, answer: Answer) -> Binding:
        """The launcher's values are for tensors to which the launch gives none."""
        binding = self.binding
        made: dict[str, Data] = {}
        for name, values in answer.data.items():
            if not (operands := binding.inputs_of(name)):
                names = [port.name for port in binding.definition.inputs]
                raise LauncherError(f"it gives data for {quoted(name)}, which is no input.{suggestion(name, names)}")
            if name in binding.data:
                continue
            if callable(values) and operands[0].size > _MOST_MADE_ELEMENTS:
                raise HostRefusal(f"{name} is too large to get its values from the launcher.")
            spend(_WORK_PER_MADE_ELEMENT * operands[0].size)
            with self._launcher.running():
                made[name] = DataArray(np.asarray(values() if callable(values) else values))
        inputs = tuple(replace(each, data=made.get(each.port.name, each.data)) for each in binding.inputs)
        return replace(binding, inputs=inputs, data={**binding.data, **made}) if made else binding

    def ask(self, binding: Binding, chip: Chip) -> Answer:
        operands = {each.name: each for each in (*direct_outputs(binding, self._launch)[0], *binding.inputs)}
        offered: dict[str, Any] = {**binding.attrs, CHIP: ChipFacts(chip.name, chip.cores, chip.ub_bytes)}
        for each in operands.values():
            name, facts = each.port.name, TensorFacts(each.port.name, each.shape, DTypeName(each.dtype.name))
            offered[name] = [*offered.get(name, ()), facts] if each.port.presence == "dynamic" else facts
        if (key := repr(sorted(offered.items()))) not in self._replies:
            try:
                self._replies[key] = self._launcher.ask(offered)
            except (HostRefusal, OperatorFault) as failure:
                self._replies[key] = failure
        if isinstance(reply := self._replies[key], Exception):
            raise reply.with_traceback(None)
        return reply

    def set_up(self, binding: Binding, chip: Chip, inputs: Inputs) -> Setup:
        answer = self.ask(binding, chip)
        outputs, guessed = direct_outputs(binding, self._launch)
        entry = self._kernel.entry(answer.entry)
        if self._kernel.runs_in_threads and not answer.threads:
            raise LauncherError(f"its dict has no threads. {entry.name} is a SIMT kernel, and needs their number.")
        if (answer.threads or answer.grid) and not self._kernel.runs_in_threads:
            raise LauncherError(f"it gives threads or a grid, but {entry.name} does not use threadIdx itself.")
        arguments = self._arguments(entry, answer, binding)
        structs = (*self._structs(entry, arguments),)
        tensors = {each.port.name: each.dtype.name for each in (*binding.inputs, *outputs)}
        variant = self._kernel.called(KernelCall(answer.entry, answer.tiling_key, structs, (*tensors.items(),)))
        parameters = self._with_roles(variant, answer, arguments, binding)
        try:
            by_value = {
                each.name: _bytes_of(each, arguments[each.name])
                for each in parameters
                if each.role in ("value", "tiling")
            }
        except UnfitNumber as unfit:
            raise self._launcher.fault_of(unfit, answer.last_line) from None
        reached = (
            sum(1 << _ENTRY_BITS + line for line in answer.lines) | 1 << crc32(answer.entry.encode()) % _ENTRY_BITS
        )
        ports = binding.definition.outputs
        shapes = tuple(tuple(each.shape for each in outputs if each.port is port) for port in ports)
        told = HostAnswer(
            shapes,
            answer.block_dim,
            answer.tiling_key,
            b"".join(by_value.values()),
            answer.workspace or 0,
            answer.printed,
            reached=reached,
            dynamic_ub_bytes=answer.dynamic_ub,
            threads=answer.threads,
            grid=answer.grid,
        )
        zeroed = tuple(each.name for each in parameters if each.role == "workspace" and each.is_for_sync)
        pointed = {
            each.name: dict(addresses(each.layout, _fields_of(arguments[each.name])))
            for each in parameters
            if each.layout and each.name in by_value
        }
        lists = {each.port.name for each in (*binding.inputs, *outputs) if each.port.presence == "dynamic"}
        if listed := sorted(lists.intersection(name for each in pointed.values() for name in each.values())):
            raise LauncherError(f"it puts a tensor of the list {listed[0]} into a struct. Give each its own name.")
        return Setup(told, outputs, guessed, by_value, zeroed, replace(variant, parameters=parameters), pointed)

    def _arguments(self, entry: KernelEntry, answer: Answer, binding: Binding) -> dict[str, Any]:
        """An attribute stands in for a number of its name that the launcher leaves out."""
        parameters = parameters_of(entry, None)
        names = [each.name for each in parameters]
        for name in answer.arguments:
            if name not in names:
                hint = suggestion(name, names) or f" Its parameters are {', '.join(names)}."
                raise LauncherError(f"{entry.name} has no parameter {quoted(name)}.{hint}")
        values = [each.name for each in parameters if each.role == "value"]
        arguments = {**{name: binding.attrs[name] for name in values if name in binding.attrs}, **answer.arguments}
        if missing := [name for name in values if name not in arguments]:
            raise LauncherError(f"it gives no argument for {', '.join(missing)}, which {entry.name} takes.")
        return arguments

    def _structs(self, entry: KernelEntry, arguments: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        """The pointers that are given a struct, with its name."""
        for name in (each.name for each in parameters_of(entry, None) if each.role != "value"):
            if _is_named_struct(argument := arguments.get(name)):
                yield name, arguments[name][0]
            elif isinstance(argument, Mapping):
                if not (struct := self._kernel.structs_behind(entry, tuple(map(str, argument))).get(name)):
                    raise LauncherError(f'{name} is a raw address. Name its struct, as in ("StructName", {{...}}).')
                yield name, str(struct)

    def _with_roles(
        self, variant: Variant, answer: Answer, arguments: Mapping[str, Any], binding: Binding
    ) -> tuple[Parameter, ...]:
        inputs, outputs = (
            [port.name for port in side] for side in (binding.definition.inputs, binding.definition.outputs)
        )

        def with_role(parameter: Parameter) -> Parameter:
            name, tensor = parameter.name, _tensor_for(parameter.name, answer)
            if parameter.role == "value":
                return parameter
            if tensor in inputs or tensor in outputs:
                role, side = ("input", inputs) if tensor in inputs else ("output", outputs)
                return Parameter(name, "input" if role == "input" else "output", side.index(tensor))
            if name in arguments:
                is_null = arguments[name] is None or (isinstance(arguments[name], int) and not arguments[name])
                return replace(parameter, role="null" if is_null else "tiling")
            if parameter.role == "workspace" or parameter.is_for_sync:
                return replace(parameter, role="workspace")
            taken = self._launcher.parameters.get(name)
            return replace(parameter, role="null" if taken and taken.default is None else "pointer")

        parameters = list(map(with_role, variant.parameters))
        left = [at for at, each in enumerate(parameters) if each.role == "pointer"]
        if len(left) == 1 and answer.workspace is not None and all(each.role != "workspace" for each in parameters):
            parameters[left[0]] = replace(parameters[left.pop()], role="workspace")
        if left:
            raise NeedsFlags(
                f"Nothing is given for {', '.join(parameters[at].name for at in left)} of {variant.entry}. Give a "
                "tensor with --input, --inout or --result. Or put it in the launcher's arguments: as a struct, as one "
                "of the tensors, or as None for a null pointer."
            )
        return tuple(parameters)

    def variant(self, binding: Binding, setup: Setup) -> Variant:
        assert setup.variant is not None
        return setup.variant

    def tiling_fields(self, setup: Setup) -> Mapping[str, Any]:
        return passed_fields(self.variant(self.binding, setup), setup)


def _tensor_for(parameter: str, answer: Answer) -> str:
    """The name of the tensor that this pointer would get, or "" if the launcher gives it something else."""
    if parameter not in answer.arguments:
        return parameter
    argument = answer.arguments[parameter]
    first = argument[0] if isinstance(argument, list) and argument else argument
    return first.name if isinstance(first, TensorFacts) else ""


def _tensors_for(parameter: Parameter, answer: Answer) -> Iterator[str]:
    """The names of those that it would get, itself or in a struct's fields."""

    def within(value: Any) -> Iterator[str]:
        if isinstance(value, TensorFacts):
            yield value.name
        for each in value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else ():
            yield from within(each)

    if parameter.name in answer.arguments:
        yield from within(answer.arguments[parameter.name])
    elif parameter.role != "value":
        yield parameter.name


def _fields_of(argument: Any) -> Any:
    return argument[1] if _is_named_struct(argument) else argument


def _is_named_struct(argument: Any) -> bool:
    return isinstance(argument, tuple | list) and len(argument) == 2 and isinstance(argument[0], str)


def _bytes_of(parameter: Parameter, argument: Any) -> bytes:
    if parameter.layout:
        return packed(parameter.layout, _fields_of(argument), parameter.name)
    if not isinstance(argument, bytes | bytearray | np.ndarray):
        raise LauncherError(
            f'it gives {quoted(argument)} for {parameter.name}, which is an address. That takes ("StructName", '
            "{...}), a tensor, bytes or None."
        )
    return argument.tobytes() if isinstance(argument, np.ndarray) else bytes(argument)
