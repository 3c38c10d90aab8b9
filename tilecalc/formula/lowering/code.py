"""A small language of loops, whole numbers and calls. One writer prints it as C++, and one interpreter runs it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Union

Operand = Union["Expr", int, float]


@dataclass(frozen=True, eq=False)
class Expr:
    """`op` is an operator's sign in C++, a function of `MATHS`, or one of the words below.

    name, constant and word hold `detail`; a word is text, such as an enum's value. divide is true division, and / that
    of whole numbers, which are never negative. call runs a Function, and api asks the machine.
    """

    op: str
    args: tuple["Expr", ...] = ()
    detail: Any = None

    def is_constant(self, number: int) -> bool:
        return self.op == "constant" and self.detail == number

    def __add__(self, other: Operand) -> "Expr":
        return _folded("+", self, lifted(other))

    def __radd__(self, other: Operand) -> "Expr":
        return _folded("+", lifted(other), self)

    def __sub__(self, other: Operand) -> "Expr":
        return _folded("-", self, lifted(other))

    def __rsub__(self, other: Operand) -> "Expr":
        return _folded("-", lifted(other), self)

    def __mul__(self, other: Operand) -> "Expr":
        return _folded("*", self, lifted(other))

    def __rmul__(self, other: Operand) -> "Expr":
        return _folded("*", lifted(other), self)

    def __floordiv__(self, other: Operand) -> "Expr":
        return _folded("/", self, lifted(other))

    def __rfloordiv__(self, other: Operand) -> "Expr":
        return _folded("/", lifted(other), self)

    def __truediv__(self, other: Operand) -> "Expr":
        return apply("divide", self, other)

    def __mod__(self, other: Operand) -> "Expr":
        return apply("%", self, other)

    def __lt__(self, other: Operand) -> "Expr":
        return apply("<", self, other)

    def __le__(self, other: Operand) -> "Expr":
        return apply("<=", self, other)

    def __gt__(self, other: Operand) -> "Expr":
        return apply(">", self, other)

    def __ge__(self, other: Operand) -> "Expr":
        return apply(">=", self, other)

    def __and__(self, other: "Expr") -> "Expr":
        return apply("&&", self, other)

    def __or__(self, other: "Expr") -> "Expr":
        return apply("||", self, other)

    def equals(self, other: Operand) -> "Expr":
        return apply("==", self, other)

    def at(self, offset: Operand) -> "Expr":
        """Of a tensor: from this element on."""
        return self if lifted(offset).is_constant(0) else apply("[]", self, offset)

    def __bool__(self) -> bool:
        raise TypeError("an Expr has no value yet")


def lifted(operand: Operand) -> Expr:
    return operand if isinstance(operand, Expr) else Expr("constant", (), operand)


def apply(op: str, *args: Operand) -> Expr:
    return Expr(op, tuple(map(lifted, args)))


def _folded(op: str, left: Expr, right: Expr) -> Expr:
    """An axis that a tensor lacks leaves no trace in the source."""
    if right.is_constant(1 if op in "*/" else 0) or (op in "*/" and left.is_constant(0)):
        return left
    if (op == "+" and left.is_constant(0)) or (op == "*" and (left.is_constant(1) or right.is_constant(0))):
        return right
    if op != "/" and left.op == right.op == "constant":
        return lifted(
            {"+": left.detail + right.detail, "-": left.detail - right.detail, "*": left.detail * right.detail}[op]
        )
    return Expr(op, (left, right))


def named(name: str) -> Expr:
    return Expr("name", (), name)


def word(text: str) -> Expr:
    return Expr("word", (), text)


def smaller(first: Operand, second: Operand) -> Expr:
    return apply("Smaller", first, second)


def larger(first: Operand, second: Operand) -> Expr:
    return apply("Larger", first, second)


def ceil_div(value: Operand, divisor: Operand) -> Expr:
    return lifted(value) if lifted(divisor).is_constant(1) else apply("Pieces", value, divisor)


def round_up(value: Operand, unit: Operand) -> Expr:
    return lifted(value) if lifted(unit).is_constant(1) else apply("Padded", value, unit)


def choose(condition: Expr, chosen: Operand, other: Operand) -> Expr:
    return apply("?", condition, chosen, other)


class Api(NamedTuple):
    name: str
    # In C++, with {0} and so on for the arguments. Empty for a plain call.
    spelling: str


def api(name: str, *args: Operand, spelling: str = "") -> Expr:
    return Expr("api", tuple(map(lifted, args)), Api(name, spelling))


def braces(type_name: str, *args: Operand) -> Expr:
    """One of the API's structs of parameters."""
    return Expr("braces", tuple(map(lifted, args)), type_name)


class Let(NamedTuple):
    # Empty where the variable exists.
    type: str
    name: str
    value: Expr


class Do(NamedTuple):
    call: Expr


class Return(NamedTuple):
    value: Expr


class Comment(NamedTuple):
    text: str


class If(NamedTuple):
    condition: Expr
    body: list["Statement"]
    otherwise: list["Statement"]


class While(NamedTuple):
    condition: Expr
    body: list["Statement"]


class For(NamedTuple):
    name: str
    start: Expr
    stop: Expr
    step: Expr
    body: list["Statement"]
    # It may run very often. All rounds then do the same work, except the last, and the last of each `period`.
    is_long: bool
    period: Expr | None


Statement = Let | Do | Return | Comment | If | While | For


@dataclass(eq=False)
class Function:
    """It is built by its own methods, statement by statement."""

    name: str
    # Each with its C++ type. T is that of a template.
    parameters: Mapping[str, str] = field(default_factory=dict)
    comment: str = ""
    returns: str = "void"
    # It makes only vector calls, so whoever counts copies can skip it.
    is_vector: bool = False
    body: list[Statement] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._open = [self.body]

    @property
    def arguments(self) -> list[Expr]:
        return list(map(named, self.parameters))

    def __call__(self, *args: Operand) -> Expr:
        return Expr("call", tuple(map(lifted, args)), {(): self})

    def add(self, statement: Statement) -> None:
        self._open[-1].append(statement)

    def let(self, name: str, value: Operand, type: str = "const int64_t") -> Expr:
        self.add(Let(type, name, lifted(value)))
        return named(name)

    def set(self, variable: Expr, value: Operand) -> None:
        self.add(Let("", variable.detail, lifted(value)))

    def do(self, call: Expr) -> None:
        self.add(Do(call))

    def give(self, value: Operand) -> None:
        self.add(Return(lifted(value)))

    @contextmanager
    def _within(self, body: list[Statement]) -> Iterator[None]:
        self._open.append(body)
        yield
        self._open.pop()

    @contextmanager
    def when(self, condition: Expr | None) -> Iterator[None]:
        """Always, if it is None."""
        if condition is not None:
            self.add(branch := If(condition, [], []))
        with self._within(self._open[-1] if condition is None else branch.body):
            yield

    @contextmanager
    def otherwise(self) -> Iterator[None]:
        branch = self._open[-1][-1]
        assert isinstance(branch, If)
        with self._within(branch.otherwise):
            yield

    @contextmanager
    def as_long_as(self, condition: Expr) -> Iterator[None]:
        self.add(loop := While(condition, []))
        with self._within(loop.body):
            yield

    @contextmanager
    def each(
        self,
        name: str,
        start: Operand,
        stop: Operand,
        step: Operand = 1,
        is_long: bool = False,
        period: Expr | None = None,
    ) -> Iterator[Expr]:
        self.add(loop := For(name, lifted(start), lifted(stop), lifted(step), [], is_long, period))
        with self._within(loop.body):
            yield named(name)


def overloaded(functions: Mapping[tuple[str, ...], Function], *args: Operand) -> Expr:
    """The dtypes of the first arguments choose the function."""
    return Expr("call", tuple(map(lifted, args)), functions)


def called_by(functions: Sequence[Function]) -> list[Function]:
    """All that they call, each before its callers."""
    found: dict[Function, None] = {}

    def visit(part: object) -> None:
        if isinstance(part, Expr):
            for function in part.detail.values() if part.op == "call" else ():
                if function not in found:
                    visit(function.body)
                    found[function] = None
            visit(part.args)
        elif isinstance(part, list | tuple):
            for each in part:
                visit(each)

    visit([each.body for each in functions])
    return list(found)
