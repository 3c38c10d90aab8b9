"""Matches a launch's flags to an operator's definition: which tensor is which, and in which dtype row."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod

from tilecalc.errors import InputError, counted, quoted, suggestion
from tilecalc.limits import MAX_TENSOR_BYTES
from tilecalc.native.failures import OUR_LIMIT, NeedsFlags, NoSuchRow, NotModelled
from tilecalc.native.launch.attributes import typed_attributes
from tilecalc.native.source.definition import AttributeValue, Definition, DtypeRow, Port
from tilecalc.native.source.type_codes import FORMAT_RANKS
from tilecalc.spec.dtypes import TENSOR_DTYPES, DType
from tilecalc.spec.launch import Launch
from tilecalc.spec.shapes import Shape, format_shape
from tilecalc.spec.tensors import Data, DataArray, DataFile, DataList, Tensor


@dataclass(frozen=True)
class Operand:
    """One tensor of a launch. The members of a list share a port."""

    port: Port
    member: int
    shape: Shape
    dtype: DType
    # None where tilecalc makes up the values.
    data: Data | None = None

    @cached_property
    def name(self) -> str:
        return f"{self.port.name}[{self.member}]" if self.port.presence == "dynamic" else self.port.name

    @cached_property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def size_bytes(self) -> int:
        return self.dtype.bytes_of(self.size)

    @property
    def tensor(self) -> Tensor:
        return Tensor(self.port.name, self.shape, self.dtype)


@dataclass(frozen=True)
class Binding:
    definition: Definition
    row: DtypeRow
    inputs: tuple[Operand, ...]
    # The shapes that the user gave, by the output's name.
    results: Mapping[str, tuple[Shape, ...]]
    attrs: Mapping[str, AttributeValue]
    data: Mapping[str, Data]
    # The names of the tensors that the launch gives as in-outs.
    inouts: frozenset[str] = frozenset()
    # Those of them that it gives as inputs, and that the kernel was seen to write.
    found_inouts: frozenset[str] = frozenset()

    def with_found_inouts(self, names: frozenset[str]) -> "Binding":
        return replace(self, inouts=self.inouts | names, found_inouts=names)

    @cached_property
    def input_ports(self) -> tuple[Port, ...]:
        """With the in-outs that the definition has only as outputs."""
        return (*self.definition.inputs, *_only_in(self.definition.outputs, self.definition.inputs, self.inouts))

    @cached_property
    def _updated_inputs(self) -> list[Port]:
        return _only_in(self.definition.inputs, self.definition.outputs, self.inouts)

    @property
    def output_ports(self) -> tuple[Port, ...]:
        """With the in-outs that the definition has only as inputs. The entry takes those first."""
        return (*self._updated_inputs, *self.definition.outputs)

    def init_value(self, output: Port) -> int | float | None:
        return dict(zip(self.definition.outputs, self.row.init_values, strict=False)).get(output)

    @cached_property
    def input_named(self) -> dict[str, Operand]:
        return {operand.name: operand for operand in self.inputs}

    @cached_property
    def distinct_inputs(self) -> list[Operand]:
        """One of each shape and dtype. A list may have hundreds of members."""
        return [*{(each.shape, each.dtype.name): each for each in self.inputs}.values()]

    @property
    def tensors(self) -> tuple[Tensor, ...]:
        """The inputs and the in-outs, as a launch gives them."""
        given = self.inouts - self.found_inouts
        return tuple(each.tensor._replace(is_inout=each.port.name in given) for each in self.inputs)

    def with_data(self, data: Data, *operands: Operand) -> "Binding":
        """With other values in these of its inputs."""
        names = {each.name for each in operands}
        inputs = (replace(each, data=data) if each.name in names else each for each in self.inputs)
        return replace(self, inputs=tuple(inputs))

    def bytes_with(self, outputs: Sequence[Operand]) -> int:
        """Of all the launch's tensors."""
        return sum(operand.size_bytes for operand in (*self.inputs, *outputs))

    def inputs_of(self, name: str) -> list[Operand]:
        return [operand for operand in self.inputs if operand.port.name == name]

    @property
    def unset_attrs(self) -> list[str]:
        """Optional numbers that have no default. The host reads them as 0, which may be no valid value."""
        declared = self.definition.attributes
        return [each.name for each in declared if each.kind in ("int", "float") and each.name not in self.attrs]

    @property
    def assumptions(self) -> Iterator[str]:
        if left_out := [port.name for port in self.definition.inputs if not self.inputs_of(port.name)]:
            yield f"Optional inputs are left out: {', '.join(left_out)}. --input NAME=SHAPE gives one."
        if self.unset_attrs:
            yield f"Attributes with no default are 0: {', '.join(self.unset_attrs)}. --attr NAME=VALUE sets one."

    def outputs(self, shapes: Sequence[Sequence[Shape]]) -> tuple[Operand, ...]:
        """Given the shapes of each of the definition's outputs."""
        updated = (operand for port in self._updated_inputs for operand in self.inputs_of(port.name))
        return (*updated, *_operands(self.definition.outputs, shapes, self.row.outputs, self.data))


def _only_in(ports: Sequence[Port], others: Sequence[Port], names: Container[str]) -> list[Port]:
    return [port for port in ports if port.name in names and all(port.name != each.name for each in others)]


def bind(definition: Definition, launch: Launch) -> Binding:
    known = list(dict.fromkeys(port.name for port in (*definition.inputs, *definition.outputs)))
    for name in launch.data:
        if name not in known:
            raise _unknown(name, known, "tensor", "data")
    data = {name: _read(each) for name, each in launch.data.items()}
    given = _with_named_inouts(definition, launch.inputs)
    # In-outs that the definition has only as outputs.
    preset = _only_in(definition.outputs, definition.inputs, {str(each.name) for each in given if each.is_inout})
    moved = [each for each in given if any(each.name == port.name for port in preset)] if preset else []
    given = [each for each in given if each not in moved] if moved else given
    inputs = _filled_in(definition.inputs, _by_port(definition.inputs, given, "input"), launch, data)
    results = _by_port(definition.outputs, (*moved, *launch.results), "output")
    row = _row(definition, launch, inputs, results)
    attrs = typed_attributes(definition.attributes, launch.attrs)
    shapes = [[tensor.shape for tensor in inputs[port.name]] for port in definition.inputs]
    shapes += [[tensor.shape for tensor in results[port.name]] for port in preset]
    dtypes = (*row.inputs, *(row.outputs[definition.outputs.index(port)] for port in preset))
    return Binding(
        definition,
        row,
        _operands((*definition.inputs, *preset), shapes, dtypes, data),
        {name: tuple(tensor.shape for tensor in tensors) for name, tensors in results.items() if tensors},
        attrs,
        data,
        frozenset(
            name for name, tensors in (*inputs.items(), *results.items()) if any(each.is_inout for each in tensors)
        ),
    )


def _with_named_inouts(definition: Definition, tensors: Sequence[Tensor]) -> Sequence[Tensor]:
    """One without a name is the input that the definition has as an output too, if there is one."""
    if not any(each.is_inout and not each.name for each in tensors):
        return tensors
    free = {port.name for port in definition.outputs} - {each.name for each in tensors}
    aliased = (port.name for port in definition.inputs if port.name in free)
    return [each._replace(name=next(aliased, None)) if each.is_inout and not each.name else each for each in tensors]


def _read(data: Data) -> Data:
    if not isinstance(data, DataFile):
        return data
    import numpy as np

    try:
        array = np.load(data.path, mmap_mode="r", allow_pickle=False)
    except OSError as error:
        raise InputError(f"cannot read {data.path}: {error.strerror}.", key="data") from None
    except (ValueError, EOFError):
        array = None
    if not isinstance(array, np.ndarray):
        raise InputError(f"{data.path} is not an array of numbers as numpy.save writes it.", key="data")
    return DataArray(array)


def _unknown(name: str, known: Sequence[str], noun: str, key: str) -> InputError:
    choices = f"Its {noun}s are {', '.join(known)}." if known else f"It has no {noun}s."
    return InputError(f"the operator has no {noun} {name}.{suggestion(name, known)} {choices}", key=key)


def _by_port(ports: Sequence[Port], tensors: Sequence[Tensor], noun: str) -> dict[str, list[Tensor]]:
    """Tensors without a name go, in order, to the ports that no name has taken."""
    key = "inputs" if noun == "input" else "results"
    given: dict[str, list[Tensor]] = {port.name: [] for port in ports}
    for tensor in tensors:
        if tensor.name is not None and tensor.name not in given:
            raise _unknown(tensor.name, list(given), noun, "inouts" if tensor.is_inout else key)
        if tensor.name is not None:
            given[tensor.name].append(tensor)
    for port in ports:
        if len(given[port.name]) > 1 and port.presence != "dynamic":
            raise InputError(f"{port.name} is given twice, but it is one tensor and not a list.", key=key)
    unnamed = [tensor for tensor in tensors if tensor.name is None]
    free = [port for port in ports if not given[port.name]]
    for at, port in enumerate(free):
        spare = len(unnamed) - sum(later.presence != "optional" for later in free[at + 1 :])
        taken = {"required": 1, "optional": int(spare > 0), "dynamic": max(spare, 1)}[port.presence]
        given[port.name], unnamed = unnamed[:taken], unnamed[taken:]
    if unnamed:
        has = f"{counted(len(ports), noun)} ({', '.join(given)})"
        raise InputError(f"{len(tensors)} are given, but the operator has {has}.", key=key)
    return given


def _filled_in(
    ports: Sequence[Port], given: dict[str, list[Tensor]], launch: Launch, data: Mapping[str, Data]
) -> dict[str, list[Tensor]]:
    if launch.bcast is not None and len(ports) < 2 and not any(port.presence == "dynamic" for port in ports):
        raise InputError(
            f"is the second input's shape, but the operator has {counted(len(ports), 'input')}.", key="bcast"
        )
    filled = {
        port.name: given[port.name] or [Tensor(port.name, shape, None) for shape in _shapes(ports, at, launch, data)]
        for at, port in enumerate(ports)
    }
    unread = [port.name for port in ports if port.value_dependent and port.name not in data]
    if missing := [port.name for port in ports if port.presence != "optional" and not filled[port.name]]:
        flags = " ".join(f"--data {name}=VALUES" if name in unread else f"--input {name}=SHAPE" for name in missing)
        shorter = "" if set(missing) <= set(unread) else ", or --shape SHAPE for all that are not given"
        raise NeedsFlags(f"The operator needs the shape of {', '.join(missing)}. Add {flags}{shorter}.")
    if unread := [name for name in unread if filled[name]]:
        flags = " ".join(f"--data {name}=VALUES" for name in unread)
        raise NeedsFlags(f"The host reads the values of {', '.join(unread)}. Add {flags}, with values like 1,2,3.")
    return filled


def _shapes(ports: Sequence[Port], at: int, launch: Launch, data: Mapping[str, Data]) -> Iterator[Shape]:
    """Of a port for which no --input is given."""
    port, values = ports[at], data.get(ports[at].name)
    is_only_use = at == 0 and all(each.presence == "optional" for each in ports)
    if at == 1 and launch.bcast is not None and ports[0].presence != "dynamic":
        yield launch.bcast
    elif isinstance(values, DataArray):
        yield tuple(values.array.shape)
    elif isinstance(values, DataList) and not _fills(values, launch.shape, port, is_first=at == 0):
        yield (len(values.values),)
    elif launch.shape is not None and (port.presence != "optional" or values is not None or is_only_use):
        yield launch.shape
        if at == 0 and port.presence == "dynamic" and launch.bcast is not None:
            yield launch.bcast


def _fills(values: DataList, shape: Shape | None, port: Port, is_first: bool) -> bool:
    """Whether listed values are meant for a tensor of --shape, and not as a tensor of their own length."""
    return shape is not None and not port.value_dependent and (is_first or len(values.values) in (1, prod(shape)))


def _row(
    definition: Definition, launch: Launch, inputs: dict[str, list[Tensor]], results: dict[str, list[Tensor]]
) -> DtypeRow:
    names = [port.name for port in (*definition.inputs, *definition.outputs)]
    ports = [*inputs.values(), *results.values()]
    wanted = [(at, tensor.dtype.name) for at, tensors in enumerate(ports) for tensor in tensors if tensor.dtype]
    if launch.out_dtype and results:
        wanted.append((len(inputs), launch.out_dtype.name))
    if dtype := launch.dtype:
        # The first input that does not name a dtype of its own.
        first = next((at for at, tensors in enumerate(ports) if not any(each.dtype for each in tensors)), 0)
        if first == 0 or (first < len(inputs) and ports[first]):
            wanted.append((first, dtype.name))
    rows = [row for row in definition.rows if all((*row.inputs, *row.outputs)[at] == name for at, name in wanted)]
    if launch.row is not None and rows:
        if launch.row >= len(definition.rows):
            raise InputError(f"{definition.name} has {counted(len(definition.rows), 'row')}, from 0 on.", key="row")
        if definition.rows[launch.row] not in rows:
            raise InputError("that row has other dtypes than those that are given.", key="row")
        return definition.rows[launch.row]
    if not rows:
        columns = sorted({at for at, _ in wanted})
        known = dict.fromkeys("/".join((*row.inputs, *row.outputs)[at] for at in columns) for row in definition.rows)
        asked = ", ".join(dict.fromkeys(f"{names[at]} {name}" for at, name in sorted(wanted)))
        raise NoSuchRow(
            f"{definition.name} has no dtype row with {asked}. "
            f"For {'/'.join(names[at] for at in columns)} it takes {', '.join(known)}."
        )
    return min(rows, key=lambda row: (not is_modelled(row), _misfits(row, list(inputs.values()))))


def _misfits(row: DtypeRow, inputs: list[list[Tensor]]) -> int:
    """How many inputs have another rank than the row's format for them. No rank fits a private format."""
    ranks = (
        (FORMAT_RANKS.get(name, 0 if name == "ND" else -1), tensors)
        for name, tensors in zip(row.input_formats, inputs, strict=True)
    )
    return sum(len(tensors[0].shape) != rank for rank, tensors in ranks if rank and tensors)


def is_modelled(row: DtypeRow) -> bool:
    return set(row.inputs + row.outputs) <= set(TENSOR_DTYPES)


def _operands(
    ports: Sequence[Port], shapes: Sequence[Sequence[Shape]], dtypes: Sequence[str], data: Mapping[str, Data]
) -> tuple[Operand, ...]:
    operands = []
    for port, members, dtype in zip(ports, shapes, dtypes, strict=True):
        if members and dtype not in TENSOR_DTYPES:
            raise NotModelled(f"{port.name} is {dtype}, which tilecalc does not model. {OUR_LIMIT}")
        for member, shape in enumerate(members):
            operand = Operand(port, member, shape, TENSOR_DTYPES[dtype], data.get(port.name))
            if max(operand.size_bytes, max(shape, default=0)) > MAX_TENSOR_BYTES:
                raise InputError(f"{port.name} of {quoted(format_shape(shape))} is past the limit of 2^62 bytes.")
            operands.append(operand)
    return tuple(operands)
