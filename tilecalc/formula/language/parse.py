"""A formula's text as a graph. Python's parser reads it, and nothing of it is ever run as Python."""

import ast
import math
import textwrap
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from tilecalc import limits
from tilecalc.errors import InputError, Problem, counted, printable, suggestion
from tilecalc.formula.language.recipes import RECIPES
from tilecalc.spec.shapes import PLAIN_PUNCTUATION

# With their numbers of arguments.
ELEMENTWISE = {
    **dict.fromkeys(("abs", "exp", "log", "log1p", "sqrt", "rsqrt", "tanh", "sigmoid", "erf", "round", "floor"), 1),
    **dict.fromkeys(("maximum", "minimum"), 2),
    **dict.fromkeys(("where", "clip"), 3),
}
REDUCTIONS = ("sum", "mean", "max", "min")
FUNCTIONS = (*ELEMENTWISE, *REDUCTIONS, "split", "concat", "deinterleave", "interleave")
COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_PLAIN_SIGNS = PLAIN_PUNCTUATION | str.maketrans("\uff1b\uff1d\u2212\xd7\xa0\u3000", ";=-*  ")
_WRITTEN_OUT = {
    "relu": "maximum(x, 0)",
    "silu": "x * sigmoid(x)",
    "pow": "x ** 2",
    "float": "-inf",
    **{name: recipe.formula for name, recipe in RECIPES.items() if len(recipe.inputs.split()) < 4},
}
_MOST_PARTS = 8
_SHOWN_BEFORE, _SHOWN_IN_ALL = 40, 72


class Span(NamedTuple):
    # Lines count from 1, and characters from 0.
    line: int
    start: int
    stop: int


class Cut(NamedTuple):
    """An axis in equal parts: one after the other, or with their elements in turn."""

    axis: int
    parts: int
    is_interleaved: bool


@dataclass(frozen=True, eq=False)
class Node:
    """`op` is a function's name, an operator's sign, or one of name, number, negative, part and join."""

    op: str
    args: tuple["Node", ...]
    span: Span
    name: str = ""
    # Of a number, or which part this is.
    number: float = 0
    # Of a reduction. None stands for all.
    axes: tuple[int, ...] | None = None
    cut: Cut | None = None


class Assignment(NamedTuple):
    name: str
    node: Node
    # The whole statement, on one line.
    text: str


@dataclass(frozen=True, eq=False)
class Formula:
    text: str
    # Each comes after its arguments.
    nodes: tuple[Node, ...]
    assignments: tuple[Assignment, ...]
    # Each on one line.
    statements: tuple[str, ...]

    @property
    def assigned(self) -> Mapping[str, Node]:
        """The last value of each name."""
        return {each.name: each.node for each in self.assignments}

    @property
    def line(self) -> str:
        return "; ".join(self.statements)

    def error(self, node: Node, problem: str) -> InputError:
        return _error(self.text, node.span, problem)

    def needed_for(self, roots: list[Node]) -> list[Node]:
        needed = set(roots)
        for node in reversed(self.nodes):
            needed.update(node.args if node in needed else ())
        return [node for node in self.nodes if node in needed]


def _error(text: str, span: Span, problem: str) -> InputError:
    line = [*text.split("\n"), ""][span.line - 1].replace("\t", " ")
    first = max(span.start - _SHOWN_BEFORE, 0)
    shown = line[first : first + _SHOWN_IN_ALL]
    before, marked = printable(line[first : span.start]), printable(shown[span.start - first : span.stop - first])
    place = f"line {span.line}: " if "\n" in text else ""
    carets = " " * len(before) + "^" * max(len(marked), 1)
    return InputError(Problem(place + problem, ("formula",), excerpt=(f"    {printable(shown)}", f"    {carets}")))


@lru_cache(maxsize=64)
def parse_formula(written: str) -> Formula:
    if len(written) > limits.MAX_FORMULA_CHARACTERS:
        problem = f"{len(written):,} characters are past the limit of {limits.MAX_FORMULA_CHARACTERS:,}."
        raise InputError(problem, key="formula")
    text = textwrap.dedent("\n".join(written.translate(_PLAIN_SIGNS).splitlines())).strip()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            statements = ast.parse(text).body
    except SyntaxError as error:
        start = (error.offset or 1) - 1
        raise _error(text, Span(error.lineno or 1, start, start + 1), f"{error.msg.rstrip('.?')}.") from None
    except (RecursionError, MemoryError):
        raise InputError(f"its nesting is past the limit of {limits.MAX_FORMULA_NESTING}.", key="formula") from None
    except ValueError:
        raise InputError("it has a character that is no text.", key="formula") from None
    if not statements:
        raise InputError("is empty. Write assignments, like y = x * sigmoid(x).", key="formula")
    reader = _Reader(text)
    for statement in statements:
        reader.read(statement)
    return Formula(text, tuple(reader.nodes), tuple(reader.assignments), tuple(map(ast.unparse, statements)))


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self.nodes: list[Node] = []
        self.assignments: list[Assignment] = []
        self._known: dict[str, Node] = {}
        self._operations = 0

    def _span(self, tree: ast.expr | ast.stmt | ast.keyword) -> Span:
        line = self._text.split("\n")[tree.lineno - 1].encode()
        stop = tree.end_col_offset if tree.end_lineno == tree.lineno else len(line)
        return Span(tree.lineno, len(line[: tree.col_offset].decode()), len(line[:stop].decode()))

    def _error(self, tree: ast.expr | ast.stmt | ast.keyword, problem: str) -> InputError:
        return _error(self._text, self._span(tree), problem)

    def _add(self, node: Node) -> Node:
        self._operations += bool(node.args)
        if self._operations > limits.MAX_FORMULA_OPERATIONS:
            problem = f"this operation is past the limit of {limits.MAX_FORMULA_OPERATIONS}."
            raise _error(self._text, node.span, problem)
        self.nodes.append(node)
        return node

    def read(self, statement: ast.stmt) -> None:
        if not isinstance(statement, ast.Assign) or statement.targets[1:]:
            raise self._error(statement, "each statement must assign to a name, like y = x * 2.")
        [target] = statement.targets
        names = target.elts if isinstance(target, ast.Tuple | ast.List) else [target]
        nodes = self._parts(statement.value) or [self._node(statement.value, 1)]
        if len(names) != len(nodes):
            raise self._error(target, f"the right side gives {counted(len(nodes), 'value')}, not {len(names)}.")
        for name, node in zip(names, nodes, strict=True):
            if not (isinstance(name, ast.Name) and name.id.isascii()):
                raise self._error(name, "a name must stand here, made of letters a to z, digits and _.")
            self._known[name.id] = node
            self.assignments.append(Assignment(name.id, node, ast.unparse(statement)))

    def _node(self, tree: ast.expr, depth: int) -> Node:
        if depth > limits.MAX_FORMULA_NESTING:
            raise self._error(tree, f"the nesting here is past the limit of {limits.MAX_FORMULA_NESTING}.")
        span = self._span(tree)
        if (number := self._literal(tree)) is not None:
            return self._add(Node("number", (), span, number=number))
        match tree:
            case ast.Name("inf") if "inf" not in self._known:
                return self._add(Node("number", (), span, number=math.inf))
            case ast.Name(name):
                if name not in self._known:
                    self._known[name] = self._add(Node("name", (), span, name))
                return self._known[name]
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._node(operand, depth + 1)
            case ast.UnaryOp(ast.USub(), operand):
                op, operands = "negative", [operand]
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                op, operands = _OPERATORS[type(operator)], [left, right]
            case ast.Compare(left, [operator], [right]) if type(operator) in COMPARISONS:
                op, operands = COMPARISONS[type(operator)], [left, right]
            case ast.Call():
                return self._call(tree, depth)
            case _:
                raise self._error(tree, f"this is not in the language. {_instead_of(tree)}")
        return self._add(Node(op, tuple(self._node(each, depth + 1) for each in operands), span))

    def _literal(self, tree: ast.expr) -> float | None:
        match tree:
            case ast.Constant(int() | float() as number) if abs(number) < 2**1023:
                return +number
            case ast.UnaryOp(ast.USub(), ast.Constant() as inner) if (positive := self._literal(inner)) is not None:
                return -positive
        return None

    def _function(self, call: ast.Call) -> str:
        name = getattr(call.func, "id", "")
        if name not in FUNCTIONS:
            name = name or getattr(call.func, "attr", "")
            hint = f" Write it out, like {_WRITTEN_OUT[name]}." if name in _WRITTEN_OUT else suggestion(name, FUNCTIONS)
            problem = f"this is not a function of the language.{hint} `tilecalc explain formula` lists them."
            raise self._error(call.func, problem)
        return name

    def _arguments(self, call: ast.Call, count: int, has_axis: bool) -> tuple[list[ast.expr], ast.expr | None]:
        name, given, axis = self._function(call), list(call.args), None
        for keyword in call.keywords:
            keeps_axes = keyword.arg in ("keepdims", "keepdim") and getattr(keyword.value, "value", 0) is True
            if has_axis and keyword.arg == "axis":
                axis = keyword.value
            elif not (keeps_axes and name in REDUCTIONS):
                raise self._error(keyword, f"{name} takes {'only the keyword axis' if has_axis else 'no keyword'}.")
        if len(given) != count:
            other = f" For the {name}imum of two values, use {name}imum." * (name in ("max", "min"))
            axis_too = " and axis=" * has_axis
            raise self._error(call, f"{name} takes {counted(count, 'argument')}{axis_too}.{other}")
        if has_axis and axis is None:
            raise self._error(call, f"{name} needs its axis, like axis=-1.")
        return given, axis

    def _whole(self, tree: ast.expr) -> int:
        if not isinstance(number := self._literal(tree), int):
            raise self._error(tree, "a whole number must stand here.")
        return number

    def _call(self, call: ast.Call, depth: int) -> Node:
        name, span = self._function(call), self._span(call)
        if name in ("split", "deinterleave"):
            raise self._error(call, f"{name} gives several values. Assign them first, like a, b = {name}(…).")
        count = ELEMENTWISE.get(name, 2 if name == "interleave" else 1)
        given, axis = self._arguments(call, count, has_axis=name in (*REDUCTIONS, "concat"))
        if name == "concat":
            given = getattr(given[0], "elts", [])
            if not 1 < len(given) <= _MOST_PARTS:
                raise self._error(
                    call, f"concat takes 2 to {_MOST_PARTS} values in brackets, like concat((a, b), axis=-1)."
                )
        args = tuple(self._node(each, depth + 1) for each in given)
        if name in ("concat", "interleave"):
            return self._add(Node("join", args, span, cut=Cut(self._whole(axis) if axis else -1, len(args), not axis)))
        if axis is None or (isinstance(axis, ast.Constant) and axis.value is None):
            return self._add(Node(name, args, span))
        return self._add(Node(name, args, span, axes=tuple(map(self._whole, getattr(axis, "elts", None) or [axis]))))

    def _parts(self, tree: ast.expr) -> list[Node]:
        """Of a call that gives several values."""
        if not (isinstance(tree, ast.Call) and self._function(tree) in ("split", "deinterleave")):
            return []
        is_split = self._function(tree) == "split"
        given, axis = self._arguments(tree, 2 if is_split else 1, has_axis=is_split)
        cut = Cut(self._whole(axis), self._whole(given[1]), False) if axis else Cut(-1, 2, True)
        if not 1 < cut.parts <= _MOST_PARTS:
            raise self._error(given[1], f"split makes 2 to {_MOST_PARTS} equal parts.")
        whole = self._node(given[0], 2)
        return [self._add(Node("part", (whole,), self._span(tree), number=at, cut=cut)) for at in range(cut.parts)]


def _instead_of(tree: ast.expr) -> str:
    match tree:
        case ast.BinOp(op=ast.BitXor()):
            return "For a power, use **."
        case ast.BinOp(op=ast.MatMult()):
            return "A matrix product needs the cube unit."
        case ast.BinOp(op=ast.FloorDiv() | ast.Mod()):
            return "Use floor(a / b)."
        case ast.IfExp():
            return "Use where(condition, a, b)."
        case ast.BoolOp() | ast.Compare() | ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
            return "A comparison of two values gives 1 or 0, so multiply two of them for `and`."
        case ast.Constant(None):
            return "For a bound on one side, use maximum or minimum."
        case ast.Subscript():
            return "Use split or deinterleave for a part of an axis."
    return "`tilecalc explain formula` describes it."
