"""The cases of a host's unit tests, which describe a context with TilingContextPara or with TilingContextFaker."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import prod

from tilecalc.spec.shapes import Shape
from tilecalc.spec.tensors import DataList
from tilecalc.suites.csv.cells import Unusable
from tilecalc.suites.shipped.cpp.program import calls_of_each_test
from tilecalc.suites.shipped.cpp.values import Call, Symbol, Value, is_number, numbers, parts
from tilecalc.suites.shipped.examples import plain_value
from tilecalc.suites.shipped.written import (
    KernelCall,
    WrittenCase,
    WrittenTensor,
    expects_failure,
    known_dtype,
    known_shape,
    not_in_the_text,
)

_PARA, _FAKER = "TilingContextPara", "TilingContextFaker"
_FAILED = re.compile(r"GRAPH_(?:FAILED|PARAM_INVALID)")
_Groups = list[list[WrittenTensor]]


class _NotInTheText(Exception):
    pass


def tiling_test_cases(text: str) -> Iterator[WrittenCase]:
    for name, calls in calls_of_each_test(text, (_PARA,)):
        starts = [at for at, call in enumerate(calls) if call.name == _FAKER or _is_para(call)]
        for start, end in zip(starts, [*starts[1:], len(calls)], strict=False):
            context, following = calls[start], calls[start + 1 : end]
            found: KernelCall | Unusable
            try:
                found = _from_para(context.arguments) if context.name == _PARA else _from_faker(following)
            except _NotInTheText:
                found = not_in_the_text("every shape")
            if any(map(_expects_refusal, following)):
                found = expects_failure()
            yield WrittenCase(text.count("\n", 0, context.offset) + 1, name, found)


def _is_para(call: Call) -> bool:
    return call.name == _PARA and len(call.arguments) > 2


def _expects_refusal(call: Call) -> bool:
    symbols = [each.name for each in call.arguments if isinstance(each, Symbol)]
    if call.name.endswith("_NE"):
        return "GRAPH_SUCCESS" in symbols
    if call.name.endswith("_FALSE") or (call.name.endswith("_EQ") and any(each is False for each in call.arguments)):
        return any(isinstance(each, Call) and each.name.startswith("Execute") for each in call.arguments)
    # ExecuteTestCase expects a failure unless it is told otherwise.
    return any(map(_FAILED.fullmatch, symbols)) or (call.name == "ExecuteTestCase" and len(call.arguments) == 1)


def _shape(storage_shape: Value) -> Shape:
    """The second of the pair is the shape in memory."""
    pair = storage_shape if isinstance(storage_shape, list) else [None]
    axes = pair[-1] if pair and isinstance(pair[-1], list) else pair
    if (shape := known_shape(axes)) is None:
        raise _NotInTheText
    return shape


def _tensor(shape: Value, dtype: Value, data: Value = None) -> WrittenTensor:
    axes, values = _shape(shape), numbers([data] if is_number(data) else data)
    listed = DataList(tuple(values[: prod(axes)])) if values and len(values) >= prod(axes) > 0 else None
    return WrittenTensor(axes, known_dtype(dtype.name) if isinstance(dtype, Symbol) else None, listed)


def _attributes(pairs: Value) -> dict[str, Value]:
    named = (pair for pair in map(parts, parts(pairs)) if len(pair) == 2 and isinstance(pair[0], str))
    return {name: plain_value(value) for name, value in named}


def _grouped(tensors: Sequence[WrittenTensor | None], counts: Value) -> tuple[_Groups, bool]:
    """By port, if `counts` has the number of tensors of each; and whether it has not."""
    sizes = known_shape(counts)
    # Some tests count only the tensors that they give, and some put a null pointer in the place of each other.
    if sizes and len(sizes) == len(tensors) and max(sizes) == 1:
        return [[each] if each and size else [] for each, size in zip(tensors, sizes, strict=True)], False
    if not sizes or sum(sizes) != len(tensors):
        return [[each] if each else [] for each in tensors], True
    remaining = iter(tensors)
    return [[each for each in islice(remaining, size) if each] for size in sizes], False


def _described(descriptions: Value) -> list[WrittenTensor | None]:
    """Each is a shape, a dtype, a format, and for a constant `true` and its values."""
    if not isinstance(descriptions, list) or any(len(parts(each)) < 2 for each in descriptions):
        raise _NotInTheText
    return [_tensor(*each[:2], *each[4:5]) for each in map(parts, descriptions)]


def _from_para(arguments: list[Value]) -> KernelCall:
    op, inputs, outputs, *rest = arguments
    attrs = next(filter(None, map(_attributes, rest[:1])), {})
    counts = [*(each for each in rest[:3] if each and known_shape(each)), None, None]
    return _call(op, lambda side: _described(inputs if side == "Input" else outputs), counts, attrs)


def _from_faker(calls: list[Call]) -> KernelCall:
    steps = [call for call in calls if _is_of_faker(call) and call.arguments]
    last = {call.name: call.arguments for call in steps}

    def tensors(side: str) -> list[WrittenTensor | None]:
        described = (call.arguments for call in steps if call.name == f"Node{side}Td" and len(call.arguments) > 1)
        dtypes = {index: dtype for index, dtype, *_ in described if isinstance(index, int)}
        shapes = last.get(f"{side}Shapes", [None])[0]
        if not isinstance(shapes, list):
            raise _NotInTheText
        return [None if shape is None else _tensor(shape, dtypes.get(at)) for at, shape in enumerate(shapes)]

    counts = [*last.get("IrInstanceNum", ()), None, None]
    return _call(last.get("SetOpType", [""])[0], tensors, counts, _attributes(last.get("NodeAttrs", [[]])[0]))


def _call(
    op: Value, tensors: Callable[[str], list[WrittenTensor | None]], counts: list[Value], attrs: dict[str, Value]
) -> KernelCall:
    inputs, are_inputs_flat = _grouped(tensors("Input"), counts[0])
    try:
        outputs, are_outputs_flat = _grouped(tensors("Output"), counts[1])
    except _NotInTheText:
        outputs, are_outputs_flat = [], False
    name = op if isinstance(op, str) else ""
    return KernelCall(name, inputs, outputs, attrs, are_inputs_flat, are_outputs_flat, are_attrs_in_order=True)


def _is_of_faker(call: Call) -> bool:
    while isinstance(call.receiver, Call):
        call = call.receiver
    return call.name == _FAKER
