"""The code of a formula's Program, or of one of its functions, as C++."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence

from tilecalc.formula.lowering.code import Comment, Do, Expr, For, Function, If, Let, Return, Statement, While, named

_WIDTH, _INDENT = 120, "    "
_BINDING = {"?": 1, "||": 2, "&&": 3, "==": 4, "!=": 4, "<": 5, "<=": 5, ">": 5, ">=": 5, "+": 6, "-": 6}
_BINDING |= dict.fromkeys(("*", "/", "%", "divide"), 7)
_TIGHTEST = 9
_OWN_FUNCTIONS = ("Smaller", "Larger", "Pieces", "Padded")


def _number(number: float, suffix: str = "") -> str:
    if isinstance(number, int):
        return str(number)
    if math.isnan(number):
        return f'__builtin_nan{suffix}("")'
    if math.isinf(number) or (suffix and abs(number) > 3.4028235e38):
        return f"{'-' * (number < 0)}__builtin_inf{suffix}()"
    return f"{0.0 * number if suffix and abs(number) < 7.1e-46 else number!r}{suffix}"


class Writer:
    """With `has_integers`, the values may be int32, and all numbers are whole."""

    def __init__(self, qualifiers: str, has_integers: bool = False) -> None:
        self._qualifiers, self._has_integers = qualifiers, has_integers

    def expression(self, expr: Expr, outer_binding: int = 0) -> str:
        op, binding = expr.op, _BINDING.get(expr.op, _TIGHTEST)
        if op == "?":
            text = "{} ? {} : {}".format(*(self.expression(arg, binding + 1) for arg in expr.args))
        elif op in _BINDING:
            first, second = expr.args
            # Compilers warn of && within || without brackets.
            left = self.expression(first, _TIGHTEST if (op, first.op) == ("||", "&&") else binding)
            right = self.expression(second, _TIGHTEST if (op, second.op) == ("||", "&&") else binding + 1)
            text = f"{left} {'/' if op == 'divide' else op} {right}"
        else:
            text = self._primary(expr)
        return f"({text})" if binding < outer_binding else text

    def _primary(self, expr: Expr) -> str:
        op, detail = expr.op, expr.detail
        if op in ("name", "word"):
            return str(detail)
        if op == "constant":
            return _number(detail)
        args = [self.expression(arg) for arg in expr.args]
        if op == "scalar":
            is_whole = args or self._has_integers
            return f"{(args or ['Value'])[0]}({int(detail)})" if is_whole else _number(float(detail), "f")
        if op == "[]":
            return f"{self.expression(expr.args[0], _TIGHTEST)}[{args[1]}]"
        if op == "api" and detail.spelling:
            return str(detail.spelling.format(*args))
        name = next(iter(detail.values())).name if op == "call" else detail.name if op == "api" else detail
        name = name or (op if op in (*_OWN_FUNCTIONS, "double") else f"std::{op}")
        return f"{name}({', '.join(args)})"

    def statements(self, statements: Iterable[Statement], depth: int = 1) -> Iterator[str]:
        indent = _INDENT * depth
        for statement in statements:
            match statement:
                case Comment(text):
                    yield from (f"{indent}// {line}" for line in _wrapped(text, _WIDTH - len(indent) - 3, " "))
                case If(condition, body, otherwise):
                    yield from self._braced(f"if ({self.expression(condition)})", body, depth, is_open=bool(otherwise))
                    yield from self._braced("} else", otherwise, depth) if otherwise else ()
                case While(condition, body):
                    yield from self._braced(f"while ({self.expression(condition)})", body, depth)
                case For(name, start, stop, step, body):
                    advance = f"++{name}" if step.is_constant(1) else f"{name} += {self.expression(step)}"
                    first, test = self.expression(start), self.expression(named(name) < stop)
                    head = f"for (int64_t {name} = {first}; {test}; {advance})"
                    yield from self._braced(head, body, depth)
                case _:
                    yield from _lines(self._simple(statement), depth)

    def _simple(self, statement: Let | Do | Return) -> str:
        if isinstance(statement, Let):
            return f"{statement.type} {statement.name} = {self.expression(statement.value)};".lstrip()
        return f"{'return ' * isinstance(statement, Return)}{self.expression(statement[0])};"

    def _braced(self, head: str, body: Sequence[Statement], depth: int, is_open: bool = False) -> Iterator[str]:
        yield from _lines(f"{head} {{", depth)
        yield from self.statements(body, depth + 1)
        yield from [_INDENT * depth + "}"] * (not is_open)

    def function(self, function: Function, depth: int = 0) -> str:
        parameters = ", ".join(
            f"{c_type}{' ' * (c_type[-1] != '&')}{name}" for name, c_type in function.parameters.items()
        )
        head = [*self.statements([Comment(function.comment)] * bool(function.comment), depth)]
        head += [_INDENT * depth + "template <typename T>"] * ("<T>" in parameters)
        head += _lines(f"{self._qualifiers}{function.returns} {function.name}({parameters})", depth)
        body = self.statements(function.body, depth + 1)
        return "\n".join([*head, _INDENT * depth + "{", *body, _INDENT * depth + "}"])


def _lines(text: str, depth: int) -> list[str]:
    first, *rest = _wrapped(text, _WIDTH - len(_INDENT) * (depth + 2), r"(?<=[,+?:;=&|]) ")
    return [_INDENT * depth + first, *(_INDENT * (depth + 2) + line for line in rest)]


def _wrapped(text: str, width: int, breaks: str) -> list[str]:
    lines = [""]
    for piece in re.split(breaks, text):
        lines += [""] * bool(lines[-1] and len(lines[-1]) + len(piece) >= width)
        lines[-1] += " " * bool(lines[-1]) + piece
    return lines


def wrapped_line(text: str, depth: int = 0) -> str:
    return "\n".join(_lines(text, depth))
