"""An operator with a host, which infers the outputs and chooses the tiling."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tilecalc.errors import InputError
from tilecalc.native.builds.variant import Kernel, Variant
from tilecalc.native.failures import HostRefusal, NeedsFlags, NotModelled, OperatorFault, ShapeUnknown
from tilecalc.native.host.history import History
from tilecalc.native.host.host import Host
from tilecalc.native.host.request import Tensors
from tilecalc.native.launch.binding import Binding, Operand, bind, is_modelled
from tilecalc.native.launch.inputs import Inputs, Style
from tilecalc.native.launch.setups import Setup, likely_shape
from tilecalc.native.source.definition import DtypeRow, HostAnswer, HostTensor, Port
from tilecalc.spec.chips import Chip
from tilecalc.spec.launch import Launch
from tilecalc.spec.shapes import Shape, format_shape
from tilecalc.spec.tensors import DataList

# A host may read an input that its OpDef does not mark, so it is given all small ones.
_MOST_ELEMENTS_FOR_HOST = 64


class Hosted:
    has_host = True
    tiles_any_case = True

    def __init__(self, host: Host, kernel: Kernel, launch: Launch) -> None:
        for key in ("block_dim", "tiling", "tiling_key"):
            if getattr(launch, key) is not None:
                raise InputError("is for a kernel alone. This operator's host chooses it.", key=key)
        self.host, self._kernel, self._launch = host, kernel, launch
        self._setups: dict[str, Setup | OperatorFault] = {}
        self.binding = self._with_output_dtypes(bind(host.definition, launch))

    def _with_output_dtypes(self, binding: Binding) -> Binding:
        """Where rows differ only in their outputs, as in a cast, dtype inference or the tiling function chooses."""
        launch, first = self._launch, binding.row
        rows = [row for row in binding.definition.rows if row.inputs == first.inputs and is_modelled(row)]
        is_chosen = launch.row is not None or launch.out_dtype or any(each.dtype for each in launch.results)
        if is_chosen or len({row.outputs for row in rows}) < 2:
            return binding
        for candidate in (replace(binding, row=row) for row in self.rows_as_inferred(binding, rows) or rows):
            with suppress(HostRefusal):
                with suppress(OperatorFault, NotModelled):
                    self.set_up(candidate, launch.chip(), Inputs(binding.inputs, Style()))
                return candidate
        return binding

    def rows_as_inferred(self, binding: Binding, rows: Iterable[DtypeRow]) -> list[DtypeRow]:
        """Those that the operator's dtype inference does not rule out."""
        ports = binding.definition.inputs
        shapes = [[HostTensor(operand.shape) for operand in binding.inputs_of(port.name)] for port in ports]
        inferred = self.host.output_dtypes(binding.row, shapes, binding.attrs)
        return [row for row in rows if all(a in (None, b) for a, b in zip(inferred, row.outputs, strict=True))]

    def set_up(self, binding: Binding, chip: Chip, inputs: Inputs) -> Setup:
        tensors = _host_tensors(binding, inputs)
        inouts = sorted(binding.inouts)
        key = repr((binding.row, tensors, binding.results, binding.attrs, inouts, chip.cores, chip.ub_bytes))
        if key not in self._setups:
            try:
                self._setups[key] = self._ask_host(binding, chip, tensors)
            except OperatorFault as fault:
                # A host that does not end would take as long again.
                self._setups[key] = fault.with_traceback(None)
        if isinstance(setup := self._setups[key], OperatorFault):
            raise OperatorFault(setup.finding)
        return setup

    def answer_after(self, history: History, binding: Binding, chip: Chip, inputs: Inputs) -> HostAnswer:
        return self._ask_host(binding, chip, _host_tensors(binding, inputs), history).answer

    def _ask_host(self, binding: Binding, chip: Chip, tensors: Tensors, history: History = History.NONE) -> Setup:
        shapes = {port.name: _known_shapes(binding, port) for port in binding.definition.outputs}

        def ask() -> HostAnswer:
            outputs = [[HostTensor(shape) for shape in each] for each in shapes.values()]
            return self.host.tile(binding.row, tensors, outputs, binding.attrs, chip, history)

        try:
            answer = ask()
            return Setup(answer, binding.outputs(answer.output_shapes))
        except ShapeUnknown as unknown:
            likely = likely_shape(binding.inputs, self._launch, unknown.outputs)
            guessed = [name for name in unknown.outputs if not binding.inputs_of(name)]
            for name in unknown.outputs:
                aliased = [operand.shape for operand in binding.inputs_of(name)]
                shapes[name] = [*aliased] or [likely] * len(shapes[name])
        try:
            answer = ask()
        except HostRefusal as refusal:
            if not guessed:
                raise
            flags = " ".join(f"--result {name}=SHAPE" for name in guessed)
            guess = f"With no shape inference, tilecalc guessed {format_shape(likely)} for {' and '.join(guessed)}."
            raise HostRefusal(f"{refusal} {guess} If that is wrong, add {flags}.", refusal.reached) from refusal
        outputs = binding.outputs(answer.output_shapes)
        return Setup(answer, outputs, tuple(output for output in outputs if output.port.name in guessed))

    def variant(self, binding: Binding, setup: Setup) -> Variant:
        left_out = [port.name for port in binding.definition.inputs if not binding.inputs_of(port.name)]
        return self._kernel.variant(binding.row, setup.answer.tiling_key, left_out)

    def tiling_fields(self, setup: Setup) -> dict[str, Any]:
        return self.host.tiling_fields(setup.answer)


def _host_tensors(binding: Binding, inputs: Inputs) -> Tensors:
    ports = binding.definition.inputs
    return [[_host_tensor(operand, inputs) for operand in binding.inputs_of(port.name)] for port in ports]


def _host_tensor(operand: Operand, inputs: Inputs) -> HostTensor:
    is_listed = isinstance(operand.data, DataList) and len(operand.data.values) == operand.size
    is_read = operand.port.value_dependent or is_listed or operand.size <= _MOST_ELEMENTS_FOR_HOST
    return HostTensor(operand.shape, inputs.array(operand).tobytes() if is_read else None)


def _known_shapes(binding: Binding, port: Port) -> list[Shape | None]:
    if port.name in binding.results:
        return [*binding.results[port.name]]
    if port.presence != "dynamic":
        return [None]
    lists = [each.name for each in binding.definition.inputs if each.presence == "dynamic"]
    if not lists:
        raise NeedsFlags(f"The output {port.name} is a list. Add --result {port.name}=SHAPE for each of its tensors.")
    return [None] * len(binding.inputs_of(lists[0]))
