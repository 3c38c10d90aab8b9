"""The values of expressions. Whatever is not understood is UNKNOWN, and so is all that follows from it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from tilecalc.suites.shipped.cpp import library
from tilecalc.suites.shipped.cpp.syntax import Declarator, child, children, number, text_of, type_name
from tilecalc.suites.shipped.cpp.values import (
    UNKNOWN,
    Call,
    Pointer,
    Record,
    Reference,
    Symbol,
    Value,
    copied,
    is_number,
    pointed_to,
    settled,
)

Scope = dict[str, Value]
_CASTS = ("static_cast", "reinterpret_cast", "const_cast")
_SHAPE_OF_PAIR = re.compile("(?:Mutable|Get)(Origin|Storage)Shape")
_PLACES = (
    "identifier",
    "qualified_identifier",
    "field_expression",
    "subscript_expression",
    "pointer_expression",
    "call_expression",
)


class Function(NamedTuple):
    parameters: list[Declarator]
    body: Node | None
    result_type: str
    # What a lambda sees.
    scopes: tuple[Scope, ...] = ()


class Expressions(ABC):
    def __init__(self, constructors: tuple[str, ...]) -> None:
        # The types of other files whose objects count as calls even where they are made with braces.
        self._constructors = constructors
        self.scopes: list[Scope] = [{}]
        self.functions: dict[str, list[Function]] = {}
        self.structs: dict[str, list[Declarator]] = {}
        self.aliases: dict[str, str] = {}
        self.calls: list[Call] = []
        self.written: list[Pointer] = []
        self.offset = 0
        self._readers: dict[str, Callable[[Node], Value]] = {
            "number_literal": lambda node: number(text_of(node)),
            "true": lambda _: True,
            "false": lambda _: False,
            "null": lambda _: None,
            "string_literal": lambda node: text_of(node)[1:-1],
            "initializer_list": self._braces,
            "parenthesized_expression": self._last,
            "comma_expression": self._last,
            "condition_clause": self._last,
            "unary_expression": self._unary,
            "binary_expression": self._binary,
            "conditional_expression": self._conditional,
            "assignment_expression": self._assignment,
            "update_expression": self._update,
            "cast_expression": self._converted,
            "compound_literal_expression": self._converted,
            "lambda_expression": self.lambda_of,
            **dict.fromkeys(_PLACES, self._stored),
        }

    @abstractmethod
    def lambda_of(self, node: Node) -> Function: ...

    @abstractmethod
    def result_of(self, function: Function, arguments: list[Pointer], owner: Record | None = None) -> Value: ...

    @abstractmethod
    def spend(self, steps: int) -> None: ...

    def value(self, node: Node | None) -> Value:
        self.spend(1)
        reader = self._readers.get(node.type) if node else None
        return reader(node) if node and reader else UNKNOWN

    def place(self, node: Node | None) -> Pointer:
        """An expression that names no place gets one of its own."""
        kind = node.type if node else ""
        if kind in ("identifier", "qualified_identifier"):
            return self.variable(type_name(text_of(node)).name)
        if kind == "field_expression":
            owner = pointed_to(self.value(child(node, "argument")))
            return Pointer(owner, library.member_key(owner, text_of(child(node, "field"))))
        if kind == "subscript_expression":
            return Pointer(self.value(child(node, "argument")), self._last(child(node, "indices")))
        if kind == "pointer_expression" and text_of(child(node, "operator")) == "&":
            return Pointer([self.place(child(node, "argument"))], 0)
        if kind == "pointer_expression":
            target = self.value(child(node, "argument"))
            return target if isinstance(target, Pointer) else Pointer([target], 0)
        result = self._call(node) if node and kind == "call_expression" else self.value(node)
        return result.place if isinstance(result, Reference) else Pointer([result], 0)

    def variable(self, name: str) -> Pointer:
        for scope in reversed(self.scopes):
            if name in scope:
                return scope[name].place if isinstance(scope[name], Reference) else Pointer(scope, name)
        return Pointer([Symbol(name) if name[:1].isupper() else UNKNOWN], 0)

    def store(self, place: Pointer, value: Value) -> None:
        items, key = place.container, place.key
        is_element = isinstance(items, list) and isinstance(key, int) and 0 <= key < len(items)
        if is_element or (isinstance(items, dict) and isinstance(key, str)):
            items[key] = value
        elif isinstance(items, list):
            items[:] = [UNKNOWN]
        self.written.append(place)

    def typed(self, value: Value, type_text: str) -> Value:
        """A copy of the value, as a variable of that type holds it."""
        name, element = type_name(self.aliases.get(type_text, type_text))
        if convert := library.number_type(name):
            value = (value or [0])[0] if isinstance(value, list) else value
            return library.computed(convert, value) if is_number(value) else value
        if isinstance(value, list):
            self.spend(len(value) // 8)
            if name in library.LISTS:
                return [self.typed(each, element) for each in value]
            if name in self.structs:
                return self._record(name, dict(zip((f.names[0] for f in self.structs[name]), value, strict=False)))
            if name in self._constructors:
                return self._outside_call(name, value)
        elif isinstance(value, Record) and name in self.structs:
            return self._record(name, value)
        return value if name == "pointer" else copied(value)

    def constructed(self, type_text: str, arguments: list[Value]) -> Value:
        name = type_name(type_text := self.aliases.get(type_text, type_text)).name
        if name in library.LISTS:
            return self.typed(library.new_list(arguments), type_text)
        if name in library.SHAPES:
            return copied(arguments[0] if len(arguments) == 1 else arguments)
        if name in self.structs:
            return self.typed(arguments[0] if arguments and isinstance(arguments[0], Record) else arguments, name)
        if library.number_type(name) or name in (*library.WRAPPERS, "pointer", "auto"):
            return self.typed(arguments[0], type_text) if arguments else UNKNOWN
        return self._outside_call(name, arguments)

    def initial(self, declared: Declarator) -> Value:
        value = self._initializer(declared)
        if declared.size and isinstance(value, list):
            filler = self.typed([], type_name(declared.type).argument) if declared.value else UNKNOWN
            padding = library.new_list([self.value(declared.size), None if "<pointer>" in declared.type else filler])
            return value + copied(padding[len(value) :]) if isinstance(padding, list) else value
        return value

    def _initializer(self, declared: Declarator) -> Value:
        if declared.value and declared.value.type != "argument_list":
            return self.typed(self.value(declared.value), declared.type)
        values = [self.value(each) for each in children(declared.value)]
        values += [self.variable(text_of(each)).target for each in children(declared.parameters)]
        return self.constructed(declared.type, values)

    def _record(self, name: str, given: dict[str, Value]) -> Record:
        return Record(
            {
                field.names[0]: self.typed(given[field.names[0]], field.type)
                if field.names[0] in given
                else self.initial(field)
                for field in self.structs[name]
            }
        )

    def _stored(self, node: Node) -> Value:
        return self.place(node).target

    def _last(self, node: Node | None) -> Value:
        return [UNKNOWN, *map(self.value, children(node))][-1]

    def _braces(self, node: Node) -> Value:
        items = children(node)
        if items and items[0].type == "initializer_pair":
            return Record({text_of(child(each, "designator"))[1:]: self.value(child(each, "value")) for each in items})
        return list(map(self.value, items))

    def _converted(self, node: Node) -> Value:
        return self._cast(self.value(child(node, "value")), text_of(child(node, "type")))

    def _cast(self, value: Value, type_text: str) -> Value:
        return value if "*" in type_text.rpartition(">")[2] else self.typed(value, type_text)

    def _unary(self, node: Node) -> Value:
        sign, operand = text_of(child(node, "operator")), self.value(child(node, "argument"))
        if sign in library.UNARY:
            return library.computed(library.UNARY[sign], operand)
        return UNKNOWN if library.truth(operand) is None else not library.truth(operand)

    def _binary(self, node: Node) -> Value:
        sign, left = text_of(child(node, "operator")), self.value(child(node, "left"))
        if sign not in ("&&", "||"):
            return library.binary(sign, left, self.value(child(node, "right")))
        deciding = sign == "||"
        if library.truth(left) is deciding or (right := library.truth(self.value(child(node, "right")))) is deciding:
            return deciding
        return UNKNOWN if None in (library.truth(left), right) else not deciding

    def _conditional(self, node: Node) -> Value:
        holds = library.truth(self.value(child(node, "condition")))
        return UNKNOWN if holds is None else self.value(child(node, "consequence" if holds else "alternative"))

    def _assignment(self, node: Node) -> Value:
        value, place = self.value(child(node, "right")), self.place(child(node, "left"))
        if sign := text_of(child(node, "operator"))[:-1]:
            value = library.binary(sign, place.target, value)
        self.store(place, copied(value))
        return value

    def _update(self, node: Node) -> Value:
        place = self.place(child(node, "argument"))
        before = place.target
        self.store(place, library.binary(text_of(child(node, "operator"))[:1], before, 1))
        return place.target if text_of(node)[0] in "+-" else before

    def _call(self, node: Node) -> Value:
        callee, given = child(node, "function"), children(child(node, "arguments"))
        if callee and callee.type == "field_expression":
            return self._method(self.place(child(callee, "argument")), text_of(child(callee, "field")), given)
        name, argument = type_name(written := text_of(callee))
        places = list(map(self.place, given))
        if function := self._function(name, len(given)):
            return self.result_of(function, places)
        values = [place.target for place in places]
        if name in _CASTS and values:
            return self._cast(values[0], argument)
        if name in library.FUNCTIONS:
            return library.computed(library.FUNCTIONS[name], *values)
        if name in ("make_pair", "make_tuple"):
            return copied(values)
        if name == "get" and len(values) == 1:
            return Pointer(values[0], number(argument)).target
        if name in ("iota", "fill", "generate", "reverse", "shuffle", "memcpy", "memcpy_s") and values:
            self.store(Pointer(values[0], UNKNOWN), UNKNOWN)
        result = self.constructed(written, values)
        if isinstance(result, Call) and result.name == name:
            result.texts = tuple(map(text_of, given))
        return result

    def _function(self, name: str, count: int) -> Function | None:
        if isinstance(held := self.variable(name).target, Function):
            return held
        for function in self.functions.get(name, ()):
            if sum(each.value is None for each in function.parameters) <= count <= len(function.parameters):
                return function
        return None

    def _method(self, place: Pointer, written_name: str, given: list[Node]) -> Value:
        name, places = type_name(written_name).name, list(map(self.place, given))
        place = place.target if isinstance(place.target, Pointer) else place
        owner, values = place.target, [each.target for each in places]
        if isinstance(owner, Record) and (function := self._function(name, len(given))):
            return self.result_of(function, places, owner)
        if isinstance(owner, list) and (shape := _SHAPE_OF_PAIR.fullmatch(name)):
            owner += [[] for _ in range(2 - len(owner))]
            return Reference(Pointer(owner, int(shape[1] == "Storage")))
        if isinstance(owner, list):
            result, after = library.list_method(owner, name, values)
            if after is not owner:
                self.store(place, after)
            return result
        if name == "reset":
            self.store(place, values[0] if values else None)
        if name in ("c_str", "get", "release", "reset"):
            return owner
        return self._outside_call(name, values, owner) if isinstance(owner, Call) else UNKNOWN

    def _outside_call(self, name: str, arguments: list[Value], receiver: Value = None) -> Call:
        call = Call(name, settled(arguments), receiver, offset=self.offset)
        self.spend(sum(len(each) for each in call.arguments if isinstance(each, list)) // 8)
        self.calls.append(call)
        for each in arguments:
            # An empty pointer whose address is passed gets what the call makes.
            if isinstance(each, Pointer) and (each.target is None or each.target is UNKNOWN):
                self.store(each, call)
        return call
