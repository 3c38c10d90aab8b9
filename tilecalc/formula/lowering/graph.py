"""A formula in the few operations that the chip has, on the parts of a cut axis, with each value made once."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

from tilecalc.formula.language.in_numpy import evaluate
from tilecalc.formula.language.parse import COMPARISONS, REDUCTIONS, Node
from tilecalc.formula.lowering.signature import Port, Signature

_PLAIN = {"+": "add", "-": "sub", "*": "mul", "/": "div", "maximum": "max", "minimum": "min"}
_COMBINING = {"sum": "add", "mean": "add", "max": "max", "min": "min"}
# A higher power goes through a logarithm.
_LARGEST_PRODUCT = 64


class Piece(NamedTuple):
    """What one copy moves of a tensor. The parts of an interleaved axis are copied together."""

    port: Port
    part: int = 0
    # How many parts the tensor has.
    parts: int = 1
    is_pairs: bool = False


@dataclass(eq=False)
class Value:
    op: str
    args: tuple["Value", ...]
    # A number, a name, a Piece, a comparison's sign, how a reduction combines, or which of a pair.
    detail: Any
    # Those along which it changes. None for a number that the host can compute.
    axes: frozenset[int] | None
    # The number of reductions, one after the other, that it waits for.
    level: int
    # Values of one graph are numbered so that each comes after its arguments.
    number: int
    # The formula's name for it, and the statement that first needs it.
    name: str = ""
    statement: str = ""

    @property
    def is_scalar(self) -> bool:
        return self.axes is None

    @property
    def is_pairs(self) -> bool:
        return self.op == "pair" or (self.op == "load" and self.detail.is_pairs)


class Store(NamedTuple):
    piece: Piece
    value: Value


def needed_for(roots: Iterable[Value], known: Iterable[Value] = ()) -> list[Value]:
    """The tensors to compute, in order."""
    found, waiting, known = set[Value](), list(roots), set(known)
    while waiting:
        if not ((value := waiting.pop()) in found or value in known or value.is_scalar):
            found.add(value)
            waiting += value.args
    return sorted(found, key=lambda value: value.number)


class Graph:
    """`bool_results` become 1 wherever they are not 0."""

    def __init__(self, signature: Signature, bool_results: Iterable[str] = ()) -> None:
        self._signature, self._made = signature, dict[object, Value]()
        self._parts: dict[Node, list[Value]] = {}
        names = {each.node: each.name for each in reversed(signature.formula.assignments)}
        statements = iter(signature.formula.assignments)
        statement, order = next(statements), {node: at for at, node in enumerate(signature.formula.nodes)}
        for node in signature.nodes:
            while order[statement.node] < order[node]:
                statement = next(statements)
            self._statement = statement.text
            parts = self._parts[node] = self._lowered(node)
            for at, value in enumerate(parts if (name := node.name or names.get(node)) else ()):
                if not value.name or node.op == "part":
                    value.name = f"{name}{at if parts[1:] else ''}"
        self.stores = [
            store
            for port, root in zip(signature.results, signature.roots, strict=True)
            for store in self._stores(port, root, port.name in bool_results)
        ]
        self.values = needed_for(store.value for store in self.stores)
        self.reductions = [value for value in self.values if value.op == "reduce"]

    def _make(self, op: str, *args: Value, detail: Any = None, axes: frozenset[int] | None = None) -> Value:
        key = op, args, repr(detail)
        if key not in self._made:
            if axes is None and (tensors := [arg.axes for arg in args if arg.axes is not None]):
                axes = frozenset[int]().union(*tensors)
            level = max((arg.level for arg in args), default=0) + (op == "reduce")
            self._made[key] = Value(op, args, detail, axes, level, len(self._made), statement=self._statement)
        return self._made[key]

    def _number(self, number: float) -> Value:
        return self._make("number", detail=float(number))

    def _lowered(self, node: Node) -> list[Value]:
        signature, args = self._signature, [self._parts[arg] for arg in node.args]
        if node.op == "name":
            port = next((each for each in signature.inputs if each.name == node.name), None)
            return self._loads(port) if port else [self._make("attr", detail=node.name)]
        if all(each.op == "number" for parts in args for each in parts):
            return [self._number(evaluate(signature.formula, [node], {}, "float64")[0])]
        if node.op == "part":
            return [args[0][int(node.number)]]
        if node.op == "join":
            return [part for [part] in args]
        if node.op in REDUCTIONS:
            return self._reduced(node, args[0])
        count = max(map(len, args))
        return [self._elementwise(node, *(parts[at % len(parts)] for parts in args)) for at in range(count)]

    def _loads(self, port: Port) -> list[Value]:
        signature, cut = self._signature, self._signature.cut
        axes = signature.axes_of(port.shape)
        if not (cut and signature.is_whole(port.shape)):
            return [self._make("load", detail=Piece(port), axes=axes)]
        if cut.is_interleaved:
            pairs = self._make("load", detail=Piece(port, 0, 2, True), axes=axes)
            return [self._make("pick", pairs, detail=at) for at in range(2)]
        return [self._make("load", detail=Piece(port, at, cut.parts), axes=axes) for at in range(cut.parts)]

    def _stores(self, port: Port, root: Node, is_bool: bool) -> Iterator[Store]:
        signature, parts = self._signature, self._parts[root]
        every = frozenset(range(-len(signature.domain), 0))
        axes = frozenset[int]().union(*(each.axes or () for each in parts))
        if any(each.is_scalar for each in parts) or axes not in (every, every - signature.reduced):
            problem = (
                f"{port.name} lacks an axis that other tensors of the formula have. A result must have them all, or "
                "all but the reduced ones."
            )
            raise signature.formula.error(root, problem)
        if is_bool and root.op not in COMPARISONS.values():
            parts = [self._where(each, self._number(1), self._number(0)) for each in parts]
        if parts[1:] and signature.cut and signature.cut.is_interleaved:
            yield Store(Piece(port, 0, 2, True), self._make("pair", *parts))
        else:
            yield from (Store(Piece(port, at, len(parts)), each) for at, each in enumerate(parts))

    def _reduced(self, node: Node, parts: list[Value]) -> list[Value]:
        signature, op, count = self._signature, _COMBINING[node.op], 1
        if signature.cut and signature.cut.axis in signature.reduced:
            parts, count = [reduce(lambda first, second: self._make(op, first, second), parts)], len(parts)
        results = []
        for part in parts:
            axes, total = part.axes or frozenset(), part
            if signature.reduced <= axes:
                total = self._make("reduce", part, detail=op, axes=axes - signature.reduced)
            elif signature.reduced & axes:
                problem = "this value has only some of the reduced axes. Reduce it in another operator."
                raise signature.formula.error(node, problem)
            terms = self._number(count) if total is part else self._make("terms", detail=count)
            results.append(self._divided(total, terms) if node.op == "mean" else total)
        return results

    def _elementwise(self, node: Node, *args: Value) -> Value:
        make, number, first = self._make, self._number, args[0]
        match node.op:
            case "/":
                return self._divided(*args)
            case "*":
                return self._product(*args)
            case "-" if args[1].is_scalar and not first.is_scalar:
                return make("add", first, self._negative(args[1]))
            case "-" if first.is_scalar and not args[1].is_scalar:
                return make("add", self._negative(args[1]), first)
            case "negative":
                return self._negative(first)
            case "**":
                return self._power(node, *args)
            case "rsqrt":
                # The chip's own Rsqrt has only about three digits.
                return make("div", number(1), make("sqrt", first))
            case "sigmoid":
                return make("div", number(1), make("add", make("exp", self._negative(first)), number(1)))
            case "log1p":
                return self._log1p(first)
            case "clip":
                return make("min", make("max", first, args[1]), args[2])
            case "where":
                return self._where(*args)
            case sign if sign in COMPARISONS.values():
                return make("select", *args, number(1), number(0), detail=sign)
        return make(_PLAIN.get(node.op, node.op), *args)

    def _negative(self, value: Value) -> Value:
        return self._number(-value.detail) if value.op == "number" else self._make("mul", value, self._number(-1))

    def _product(self, first: Value, second: Value) -> Value:
        for one, other in ((first, second), (second, first)):
            if other.op == "number" and other.detail == 1:
                return one
            # One division does the work of a reciprocal and a product.
            if other.op == "div" and other.args[0] is self._number(1) and not other.is_scalar and not other.name:
                return self._make("div", one, other.args[1])
        return self._make("mul", first, second)

    def _divided(self, dividend: Value, divisor: Value) -> Value:
        """A product is quicker. It is as exact only for a power of two, and a mean does not need that."""
        if divisor.op == "number" and abs(math.frexp(divisor.detail)[0]) == 0.5 and abs(divisor.detail) > 2**-100:
            return self._product(dividend, self._number(1 / divisor.detail))
        if divisor.op == "terms":
            inverse = self._make("div", self._number(1), divisor)
            inverse.name = "inverse_count"
            return self._make("mul", dividend, inverse)
        return self._make("div", dividend, divisor)

    def _where(self, condition: Value, chosen: Value, other: Value) -> Value:
        if condition.op == "select" and condition.args[2:] == (self._number(1), self._number(0)):
            return self._make("select", *condition.args[:2], chosen, other, detail=condition.detail)
        # In this order, NaN counts as true.
        return self._make("select", condition, self._number(0), other, chosen, detail="==")

    def _log1p(self, value: Value) -> Value:
        """The factor undoes the rounding of 1 + x. It is 1 where that sum is large."""
        make, number = self._make, self._number
        total = make("add", value, number(1))
        rounded, logarithm = make("add", total, number(-1)), make("log", total)
        corrected = make("mul", logarithm, make("div", value, rounded))
        near = make("select", rounded, number(0), value, corrected, detail="==")
        return make("select", value, number(1), logarithm, near, detail=">")

    def _power(self, node: Node, base: Value, exponent: Value) -> Value:
        make, number = self._make, self._number
        if base.is_scalar and exponent.is_scalar:
            return make("pow", base, exponent)
        if base.op == "number" and base.detail > 0:
            return make("exp", self._product(exponent, number(math.log(base.detail))))
        if base.is_scalar:
            problem = "a tensor can be the exponent only of a constant above 0. Write exp(x * log(base))."
            raise self._signature.formula.error(node, problem)
        if exponent.op != "number" or not exponent.detail or not abs(exponent.detail) <= _LARGEST_PRODUCT:
            problem = (
                f"the exponent of a tensor must be a constant up to {_LARGEST_PRODUCT}, and not 0. Use exp and log."
            )
            raise self._signature.formula.error(node, problem)
        times, fraction = divmod(abs(exponent.detail), 1)
        if fraction not in (0, 0.5):
            return make("exp", make("mul", make("log", base), exponent))
        factors, square = [make("sqrt", base)] if fraction else [], base
        for bit in range(int(times).bit_length()):
            square = make("mul", square, square) if bit else square
            factors += [square] * (int(times) >> bit & 1)
        power = reduce(lambda first, second: make("mul", first, second), factors)
        return power if exponent.detail > 0 else make("div", number(1), power)
