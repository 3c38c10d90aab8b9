"""Runs a Program's code on a machine, which decides what the API's calls do."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tilecalc.formula.lowering.code import Do, Expr, For, Function, If, Let, Return, Statement, While
from tilecalc.rules.arith import ceil_div, round_up
from tilecalc.spec.dtypes import DType


class Place(NamedTuple):
    """A tensor in the kernel: where it starts in the UB, or in one of the launch's tensors."""

    # "" for the UB.
    memory: str
    start_bytes: int
    dtype: DType

    def at(self, offset: int) -> "Place":
        return Place(self.memory, self.start_bytes + offset * self.dtype.bytes, self.dtype)


class Machine:
    """This one can run the host's code, which calls no API."""

    skips_vector_calls = False

    def call(self, name: str, args: list[Any]) -> Any:
        return getattr(self, name)(*args)

    def rounds(self, positions: range, _period: int | None) -> Iterable[int]:
        """Of a loop that may be long."""
        return positions


# The variables by name, and the machine.
Scope = dict[str, Any]
MACHINE = " machine"
_Run = Callable[[Scope], Any]


def _as_in_c(function: Callable[..., Any]) -> Callable[..., float]:
    """With infinity or NaN where Python would raise."""

    def quiet(*numbers: float) -> float:
        with np.errstate(all="ignore"):
            return float(function(*map(np.float64, numbers)))

    return quiet


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "Smaller": min,
    "Larger": max,
    "Pieces": ceil_div,
    "Padded": round_up,
    "[]": Place.at,
    "double": float,
    "divide": lambda first, second: first / second if second else _as_in_c(np.divide)(first, second),
    "sqrt": lambda number: math.sqrt(number) if number >= 0 else math.nan,
    **{name: _as_in_c(getattr(np, name)) for name in ("abs", "exp", "log", "tanh", "floor", "rint")},
    "pow": _as_in_c(np.power),
    "erf": math.erf,
}


def value_of(expr: Expr, scope: Scope) -> Any:
    return _expression(expr)(scope)


def run(statements: Sequence[Statement], scope: Scope) -> None:
    _block(statements)(scope)


def run_function(function: Function, scope: Scope) -> None:
    _body(function)(scope)


@lru_cache(maxsize=1024)
def _body(function: Function) -> _Run:
    return _block(function.body)


def _expression(expr: Expr) -> _Run:
    op, detail = expr.op, expr.detail
    if op == "name":
        return operator.itemgetter(detail)
    if op in ("constant", "word", "scalar"):
        return lambda _scope: detail
    args = list(map(_expression, expr.args))
    if op == "call":
        return _call(detail, args)
    if op == "api":
        name = detail.name
        return lambda scope: scope[MACHINE].call(name, [arg(scope) for arg in args])
    if op == "braces":
        return lambda scope: [arg(scope) for arg in args]
    first, second, third = [*args, *args, *args][:3]
    if op == "?":
        return lambda scope: second(scope) if first(scope) else third(scope)
    if op in ("&&", "||"):
        return (lambda s: first(s) and second(s)) if op == "&&" else (lambda s: first(s) or second(s))
    operation = _OPERATIONS[op]
    return (lambda s: operation(first(s), second(s))) if args[1:] else (lambda s: operation(first(s)))


def _call(overloads: dict[tuple[str, ...], Function], args: list[_Run]) -> _Run:
    choosing = len(next(iter(overloads)))

    def call(scope: Scope) -> Any:
        values = [arg(scope) for arg in args]
        function = overloads[tuple(each.dtype.name for each in values[:choosing])]
        if not function.parameters:
            # One of the host's methods, which share their variables.
            return _body(function)(scope)
        if function.is_vector and scope[MACHINE].skips_vector_calls:
            return values[0]
        return _body(function)({MACHINE: scope[MACHINE], **dict(zip(function.parameters, values, strict=True))})

    return call


def _block(statements: Sequence[Statement]) -> _Run:
    """Only a function's last statement returns."""
    steps = [step for each in statements if (step := _statement(each))]

    def block(scope: Scope) -> Any:
        result = None
        for step in steps:
            result = step(scope)
        return result

    return block


def _statement(statement: Statement) -> _Run | None:
    match statement:
        case Let(c_type, name, value):
            compute = _expression(_as_double(value) if c_type.endswith("double") else value)
            return lambda scope: scope.__setitem__(name, compute(scope))
        case Do(value) | Return(value):
            return _expression(value)
        case If(condition, body, otherwise):
            test, chosen, other = _expression(condition), _block(body), _block(otherwise)
            return lambda scope: chosen(scope) if test(scope) else other(scope)
        case While(condition, body):
            return _while(_expression(condition), _block(body))
        case For():
            return _for(statement)
    return None


def _as_double(value: Expr) -> Expr:
    return Expr("double", (value,))


def _while(test: _Run, body: _Run) -> _Run:
    def loop(scope: Scope) -> None:
        while test(scope):
            body(scope)

    return loop


def _for(statement: For) -> _Run:
    start, stop, step = map(_expression, (statement.start, statement.stop, statement.step))
    body, period = _block(statement.body), None if statement.period is None else _expression(statement.period)

    def loop(scope: Scope) -> None:
        positions = range(start(scope), stop(scope), step(scope))
        rounds = scope[MACHINE].rounds(positions, period and period(scope)) if statement.is_long else positions
        for position in rounds:
            scope[statement.name] = position
            body(scope)

    return loop
