"""A formula in numpy: as its value, and as source for a golden. The built-in ops are formulas too."""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tilecalc.formula.language.parse import COMPARISONS, REDUCTIONS, Formula, Node, parse_formula
from tilecalc.spec.ops import OP_FORMULAS

Array = np.ndarray[Any, Any]


def _rsqrt(x):  # type: ignore[no-untyped-def]
    return 1 / np.sqrt(x)


def _sigmoid(x):  # type: ignore[no-untyped-def]
    return 1 / (1 + np.exp(-x))


def _erf(x):  # type: ignore[no-untyped-def]
    return np.fromiter(map(math.erf, np.ravel(x)), np.float64, np.size(x)).reshape(np.shape(x))


def _power(x, y):  # type: ignore[no-untyped-def]
    return np.where((x == -np.inf) & (y % 1 != 0), np.nan, np.power(np.float64(x), y))


def _interleave(even, odd):  # type: ignore[no-untyped-def]
    return np.stack((even, odd), axis=-1).reshape(*even.shape[:-1], 2 * even.shape[-1])


def _divided(dividend: Any, divisor: Any) -> Any:
    """Whole numbers, which only the built-in ops have, are divided as in C."""
    if all(np.asarray(each).dtype.kind in "iu" for each in (dividend, divisor)):
        return (dividend - np.fmod(dividend, divisor)) // divisor
    return np.divide(dividend, divisor)


def _subtracted(first: Any, second: Any) -> Any:
    return np.not_equal(first, second) if np.result_type(first, second).kind == "b" else np.subtract(first, second)


_OWN: dict[str, Callable[..., Any]] = {"rsqrt": _rsqrt, "sigmoid": _sigmoid, "erf": _erf}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **_OWN,
    "+": np.add,
    "-": _subtracted,
    "*": np.multiply,
    "/": _divided,
    "**": np.power,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "negative": 3, "**": 4}
_TIGHTEST = 5

# It may change the value of a node, and is given those of the node's arguments too.
Disturbance = Callable[[Node, Any, Sequence[Any]], Any]


def numpy_function(op: str) -> Callable[..., Any]:
    """Of an elementwise operation."""
    return _FUNCTIONS.get(op) or getattr(np, op)


def evaluate(
    formula: Formula, roots: list[Node], given: Mapping[str, Any], number: Any, disturb: Disturbance | None = None
) -> list[Any]:
    """`number` is the dtype of the literals and of a comparison's result."""
    nodes, values = formula.needed_for(roots), dict[Node, Any]()
    last_users = {arg: node for node in nodes for arg in node.args}
    with np.errstate(all="ignore"):
        for node in nodes:
            args = [values[arg] for arg in node.args]
            value = given[node.name] if node.op == "name" else _value(node, args, np.dtype(number))
            values[node] = disturb(node, value, args) if disturb else value
            for arg in {each for each in node.args if last_users[each] is node and each not in roots}:
                del values[arg]
    return [values[root] for root in roots]


def _value(node: Node, args: list[Any], number: np.dtype[Any]) -> Any:
    if node.op == "number":
        return number.type(node.number)
    if node.op in REDUCTIONS:
        return getattr(np, node.op)(args[0], axis=node.axes, keepdims=True)
    if cut := node.cut:
        if node.op == "join":
            return _interleave(*args) if cut.is_interleaved else np.concatenate(args, cut.axis)  # type: ignore[no-untyped-call]
        at = int(node.number)
        return args[0][..., at::2] if cut.is_interleaved else np.split(args[0], cut.parts, cut.axis)[at]
    value = numpy_function(node.op)(*args)
    return value.astype(number) if node.op in COMPARISONS.values() else value


def op_formula(op: str) -> Formula:
    return parse_formula(f"y = {OP_FORMULAS[op]}")


def op_value(op: str, inputs: Sequence[Array]) -> Array:
    """In the dtype that numpy gives."""
    formula = op_formula(op)
    [value] = evaluate(formula, [formula.assigned["y"]], dict(zip("ab", inputs, strict=False)), inputs[0].dtype)
    return np.asarray(value)


def op_source(op: str, names: Sequence[str]) -> str:
    formula = op_formula(op)
    named = {node: names["ab".index(node.name)] for node in formula.nodes if node.op == "name"}
    return _source(formula.assigned["y"], named)


def numpy_statements(
    formula: Formula, roots: list[Node], named: dict[Node, str], new_name: Callable[[str], str]
) -> Iterator[str]:
    """`named` has the inputs and attributes, and gains each assignment."""
    needed = set(formula.needed_for(roots))
    for name, node, _ in formula.assignments:
        if node in needed and node not in named:
            source = _source(node, named)
            named[node] = new_name(name)
            yield f"{named[node]} = {source}"


def numpy_definitions(formula: Formula) -> list[str]:
    """Of the functions that those statements call, and numpy lacks."""
    used = [_OWN.get(node.op) for node in formula.nodes]
    used += [_interleave for node in formula.nodes if node.op == "join" and node.cut and node.cut.is_interleaved]
    used += [_power for node in formula.nodes if _may_be_root(node)]
    sources = (inspect.getsource(each) for each in dict.fromkeys(used) if each)
    return [source.replace("  # type: ignore[no-untyped-def]", "") for source in sources]


def _may_be_root(node: Node) -> bool:
    """numpy's power gives a number for a root of -infinity, and the chip NaN."""
    return node.op == "**" and not (node.args[1].op == "number" and node.args[1].number % 1 == 0)


@lru_cache(maxsize=1024)
def _is_constant(node: Node) -> bool:
    return node.op != "name" and all(map(_is_constant, node.args))


def _source(node: Node, named: Mapping[Node, str], outer_binding: int = 0) -> str:
    if node in named:
        return named[node]
    binding = _BINDING.get(node.op, _BINDING["negative"] if node.number < 0 else _TIGHTEST)
    if node.op == "number":
        text = "np.inf" if node.number == math.inf else repr(node.number)
    elif _may_be_root(node):
        return f"_power({', '.join(_source(arg, named) for arg in node.args)})"
    elif node.op == "negative":
        text = f"-{_source(node.args[0], named, binding + 1)}"
    elif node.op in _BINDING:
        left = _source(node.args[0], named, binding + (node.op == "**"))
        # Python's own numbers raise where the chip gives infinity.
        left = f"np.float64({left})" if node.op in ("/", "**") and _is_constant(node) else left
        text = f"{left} {node.op} {_source(node.args[1], named, binding + 1)}"
    else:
        text = _call_source(node, [_source(arg, named) for arg in node.args])
    return f"({text})" if binding < outer_binding else text


def _call_source(node: Node, args: list[str]) -> str:
    listed, cut = ", ".join(args), node.cut
    if node.op in COMPARISONS.values():
        return f"np.float64({f' {node.op} '.join(args)})"
    if node.op in REDUCTIONS:
        axis = node.axes[0] if node.axes and not node.axes[1:] else node.axes
        return f"np.{node.op}({listed}, axis={axis}, keepdims=True)"
    if cut and node.op == "join":
        return f"_interleave({listed})" if cut.is_interleaved else f"np.concatenate(({listed}), axis={cut.axis})"
    if cut:
        whole = listed if listed.isidentifier() else f"({listed})"
        at = int(node.number)
        return (
            f"{whole}[..., {at}::2]"
            if cut.is_interleaved
            else f"np.split({listed}, {cut.parts}, axis={cut.axis})[{at}]"
        )
    return f"{'_' if node.op in _OWN else 'np.'}{node.op}({listed})"
