"""The operators, and the few functions of the standard library and of shapes, with which tests build their cases."""

import math
import operator
from collections.abc import Callable
from functools import lru_cache

from tilecalc.spec.dtypes import find_dtype
from tilecalc.suites.shipped.cpp.values import UNKNOWN, Call, Record, Symbol, Value, copied, is_number

# A longer list is data, whose values no case needs.
LONGEST_LIST = 4096
LISTS = ("vector", "array", "initializer_list", "list", "SVector", "FVector")
SHAPES = ("Shape", "StorageShape")
_OTHER_NUMBERS: dict[str, Callable[[Value], Value]] = {"size_t": int, "long": int, "unsigned": int}


def _quotient(left: Value, right: Value) -> Value:
    if isinstance(left, float) or isinstance(right, float):
        return left / right
    return abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)


_BINARY: dict[str, Callable[[Value, Value], Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda left, right: left - right * _quotient(left, right),
    "<<": lambda left, right: left << min(right, 64),
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
UNARY: dict[str, Callable[[Value], Value]] = {"-": operator.neg, "+": operator.pos, "~": operator.invert}
FUNCTIONS: dict[str, Callable[..., Value]] = {
    "min": min,
    "max": max,
    "abs": abs,
    "fabs": abs,
    "ceil": math.ceil,
    "floor": math.floor,
    "sqrt": math.sqrt,
    "pow": math.pow,
}
# These give their argument back.
WRAPPERS = ("move", "forward", "string", "AscendString", "ref", "cref", "unique_ptr", "shared_ptr")


def computed(function: Callable[..., Value], *operands: Value) -> Value:
    if not all(map(is_number, operands)):
        return UNKNOWN
    try:
        result = function(*operands)
    except (ArithmeticError, TypeError, ValueError):
        return UNKNOWN
    return UNKNOWN if isinstance(result, int) and result.bit_length() > 64 else result


def binary(sign: str, left: Value, right: Value) -> Value:
    if sign in ("==", "!=") and not (is_number(left) and is_number(right)):
        is_equal = _equal(left, right)
        return UNKNOWN if is_equal is None else is_equal == (sign == "==")
    return computed(_BINARY[sign], left, right) if sign in _BINARY else UNKNOWN


def _equal(left: Value, right: Value) -> bool | None:
    if left is UNKNOWN or right is UNKNOWN:
        return None
    if left is None or right is None:
        return left is right
    return left == right if type(left) is type(right) and isinstance(left, str | Symbol) else None


def truth(value: Value) -> bool | None:
    return None if value is UNKNOWN or isinstance(value, Call | Symbol) else bool(value) or isinstance(value, list)


@lru_cache(maxsize=1024)
def number_type(name: str) -> Callable[[Value], Value] | None:
    if dtype := find_dtype(name) if name.islower() else None:
        return {"float": float, "bool": bool}.get(dtype.kind, int)
    return _OTHER_NUMBERS.get(name)


def new_list(arguments: list[Value]) -> Value:
    """What a vector's constructor makes of its arguments."""
    if not arguments or isinstance(arguments[0], list):
        return copied(arguments[0]) if arguments else []
    count, filler = [*arguments, 0][:2]
    return [filler] * count if isinstance(count, int) and 0 <= count <= LONGEST_LIST else UNKNOWN


def list_method(items: list[Value], name: str, arguments: list[Value]) -> tuple[Value, Value]:
    """The result, and the list afterwards. A shape is a list too, and a StorageShape a pair of them."""
    first = arguments[0] if arguments else UNKNOWN
    if name in ("push_back", "emplace_back", "AppendDim"):
        return None, [*items, copied(first if len(arguments) == 1 else arguments)]
    if name in ("assign", "clear"):
        return None, new_list(arguments)
    if name in ("resize", "SetDimNum"):
        filled = new_list(arguments)
        return None, filled if filled is UNKNOWN else [*items, *filled][: len(filled)]
    if name == "SetDim" and len(arguments) == 2:
        return None, [arguments[1] if at == first else each for at, each in enumerate(items)]
    if name in ("insert", "erase", "pop_back", "swap"):
        return None, UNKNOWN
    if name in ("data", "begin", "end"):
        return items, items
    if name in ("size", "GetDimNum", "empty") and UNKNOWN not in items[-1:]:
        return not items if name == "empty" else len(items), items
    at = {"front": 0, "back": -1, "at": first, "GetDim": first}.get(name)
    return items[at] if isinstance(at, int) and -len(items) <= at < len(items) else UNKNOWN, items


def member_key(owner: Value, name: str) -> str | int:
    """A pair is a list."""
    return name if isinstance(owner, Record) else {"first": 0, "second": 1}.get(name, name)
