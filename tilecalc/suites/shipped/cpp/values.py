"""What an expression can stand for. Numbers, texts and nullptr are Python's; braces, arrays and vectors are lists."""

from dataclasses import dataclass
from typing import Any, NamedTuple

Value = Any
_MOST_NESTING = 8


class _Unknown:
    """What the text does not tell."""


UNKNOWN = _Unknown()


@dataclass(frozen=True)
class Symbol:
    """A constant from a header, such as DT_FLOAT, without its namespace."""

    name: str


@dataclass(eq=False)
class Call:
    """A call of something that the file does not define. It also stands for the call's result."""

    name: str
    arguments: list[Value]
    # The object of a method.
    receiver: Value = None
    # The arguments as they are written.
    texts: tuple[str, ...] = ()
    # Where the test or `main` was when this was called, as an offset in the file.
    offset: int = 0


class Record(dict[str, Value]):
    """An object of a struct that the file defines."""


@dataclass(eq=False)
class Pointer:
    """The place of a variable, a field or an element."""

    container: Any
    key: Any

    @property
    def target(self) -> Value:
        try:
            return self.container[self.key]
        except (LookupError, TypeError):
            return UNKNOWN


class Reference(NamedTuple):
    """A name that is declared with &, or the result of a method that returns one."""

    place: Pointer


def copied(value: Value, depth: int = _MOST_NESTING) -> Value:
    if not isinstance(value, list | Record):
        return value
    if depth == 0:
        return UNKNOWN
    if isinstance(value, list):
        return [copied(each, depth - 1) if isinstance(each, list | Record) else each for each in value]
    return Record({name: copied(each, depth - 1) for name, each in value.items()})


def pointed_to(value: Value) -> Value:
    return value.target if isinstance(value, Pointer) else value


def settled(value: Value, depth: int = _MOST_NESTING) -> Value:
    """A copy with each pointer replaced by what it points to now."""
    # &values[0] stands for all of them.
    is_start = isinstance(value, Pointer) and value.key == 0 and is_number(value.target)
    value = value.container if is_start else pointed_to(value)
    if isinstance(value, list):
        return [each if is_number(each) else settled(each, depth - 1) for each in value] if depth else UNKNOWN
    return value


def is_number(value: Value) -> bool:
    return isinstance(value, int | float)


def parts(value: Value) -> list[Value]:
    """Of `{a, b}` and of `Type(a, b)` alike."""
    if isinstance(value, Record):
        return list(value.values())
    return value.arguments if isinstance(value, Call) else value if isinstance(value, list) else []


def numbers(value: Value) -> list[int | float] | None:
    """A list of which every element is known."""
    return value if isinstance(value, list) and all(map(is_number, value)) else None
