"""A Program: a formula's tilings with their buffers and calls, and the host's code that gives one its numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tilecalc.errors import InputError
from tilecalc.formula.lowering.code import Expr, Function, apply, choose, lifted, named
from tilecalc.formula.lowering.geometry import Geometry, product
from tilecalc.formula.lowering.graph import Graph, Value
from tilecalc.formula.lowering.names import Names
from tilecalc.formula.lowering.signature import Port, Signature
from tilecalc.formula.lowering.steps import Context
from tilecalc.formula.lowering.tile_calls import C_TYPES
from tilecalc.formula.lowering.tiler import tiler_of, tiling_fields
from tilecalc.formula.lowering.tilings import Tiling, tilings_of
from tilecalc.rules.buffers import too_many_buffers
from tilecalc.spec.dtypes import DTYPES, DType
from tilecalc.spec.shapes import format_shape

_FLOAT, _INT32 = DTYPES["float32"], DTYPES["int32"]
_WHOLE_OPS = {"name", "number", "+", "-", "*", "negative", "abs", "maximum", "minimum", "clip", "part", "join"}
_HOST_OPS = {"add": "+", "sub": "-", "mul": "*", "div": "divide", "max": "Larger", "min": "Smaller", "round": "rint"}


class Tensor(NamedTuple):
    port: Port
    # In C++.
    name: str
    is_input: bool


class DtypeRow(NamedTuple):
    """The toolkit builds the kernel once for each."""

    # The --dtype that it stands for.
    dtype: DType
    # Of the inputs and then of the results.
    tensors: tuple[DType, ...]
    # What it computes in.
    value: DType


@dataclass(frozen=True)
class Program:
    signature: Signature
    names: Names
    geometry: Geometry
    tensors: list[Tensor]
    rows: list[DtypeRow]
    # By tiling key.
    tilings: dict[int, Tiling]
    # The struct: its whole numbers, and then each float with how the host computes it from the attributes.
    fields: list[str]
    numbers: dict[str, Expr]

    @cached_property
    def tiler(self) -> Function:
        fields = [named(f"t.{name}") for name in self.fields[len(self.geometry.axes) :]]
        return tiler_of(self.tilings, fields, [named(f"{each.name}Bytes") for each in self.tensors])


def lower(signature: Signature, dtypes: Sequence[DType]) -> Program:
    """`dtypes` has one for each row, for the tensors that name none."""
    rows = [_row(signature, dtype) for dtype in dict.fromkeys(dtypes)]
    count = len(signature.inputs)
    graph = Graph(signature, list(_bool_results(signature, rows)))
    names, geometry = Names(signature), Geometry(signature, graph)
    loads, stores = (
        frozenset((row.value.name, _stored(each)) for row in rows for each in row.tensors[side])
        for side in (slice(count), slice(count, None))
    )
    context = Context(geometry, names, loads, stores, any(row.value == _INT32 for row in rows))
    constants = [arg.detail for value in graph.values for arg in value.args if arg.op == "number"]
    if context.has_integers and (large := [each for each in constants if abs(each) >= 2**31]):
        raise InputError(f"int32 cannot hold the constant {large[0]:,.0f}.", key="formula")
    tilings = tilings_of(graph, context)
    if problem := too_many_buffers(max(tiling.buffer_count for tiling in tilings)):
        raise InputError(f"it needs too many values at once. {problem}", key="formula")
    tensors = [Tensor(port, names.inputs[port.name], True) for port in signature.inputs]
    tensors += [Tensor(port, names.results[port.name], False) for port in signature.results]
    fields = [axis.field for axis in geometry.axes] + tiling_fields(geometry, tilings)
    numbers = {names.of(each): _on_host(each, names, geometry) for tiling in tilings for each in tiling.numbers}
    return Program(signature, names, geometry, tensors, rows, dict(enumerate(tilings, 1)), fields, numbers)


def _stored(dtype: DType) -> str:
    return "uint8" if dtype.kind == "bool" else dtype.name


def _row(signature: Signature, dtype: DType) -> DtypeRow:
    inputs, results = ([port.dtype or dtype for port in ports] for ports in (signature.inputs, signature.results))
    if lacking := [each for each in (*inputs, *results) if each.name not in C_TYPES]:
        raise InputError(
            f"the chip cannot cast {lacking[0]} to float32. A formula takes {', '.join(C_TYPES)}.", key="dtype"
        )
    for port, result in zip(signature.results, results, strict=True):
        for given, own in zip(signature.inputs, inputs, strict=True):
            if port.name == given.name and (port.shape, result) != (given.shape, own):
                problem = (
                    f"{port.name} has the name of an input, and so its memory. But it is "
                    f"{format_shape(port.shape)}:{result}, and that input is {format_shape(given.shape)}:{own}."
                )
                raise InputError(problem, key="results")
    is_whole = all(each.kind != "float" for each in inputs) and any(each.bytes > 1 for each in inputs)
    if not (is_whole and any(each.is_integer and each.bytes >= 4 for each in results)):
        return DtypeRow(dtype, (*inputs, *results), _FLOAT)
    advice = "Give a float as the result's dtype, to compute in float32."
    if {*inputs, *results} != {_INT32}:
        others = ", ".join(sorted({each.name for each in (*inputs, *results)} - {_INT32.name}))
        problem = f"float32 cannot hold these whole numbers. The chip has exact arithmetic for int32, but not {others}."
        raise InputError(f"{problem} {advice}", key="dtype")
    for node in signature.nodes:
        if node.op not in _WHOLE_OPS or node.number % 1 or abs(node.number) >= 2**31 or node.name in signature.attrs:
            problem = f"int32 is exact only with + - *, abs, maximum, minimum, clip and whole constants. {advice}"
            raise signature.formula.error(node, problem)
    return DtypeRow(dtype, (*inputs, *results), _INT32)


def _bool_results(signature: Signature, rows: list[DtypeRow]) -> Iterator[str]:
    for at, port in enumerate(signature.results, len(signature.inputs)):
        are_bool = {row.tensors[at].kind == "bool" for row in rows}
        if len(are_bool) > 1:
            raise InputError(
                f"{port.name} would be bool in only some dtype rows. Make two operators of it.", key="dtype"
            )
        yield from [port.name] * are_bool.pop()


def _on_host(value: Value, names: Names, geometry: Geometry) -> Expr:
    """In double."""
    if value.op == "number":
        return lifted(value.detail)
    if value.op == "attr":
        return named(f"{names.attrs[value.detail]}Attr")
    if value.op == "terms":
        return apply("double", product([axis.length for axis in geometry.axes if axis.is_reduced]) * value.detail)
    args = [_on_host(arg, names, geometry) for arg in value.args]
    if value.op == "select":
        return choose(apply(value.detail, *args[:2]), *args[2:])
    return apply(_HOST_OPS.get(value.op, value.op), *args)
