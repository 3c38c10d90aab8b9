"""C++ text as a tree, and the names, types and literals in it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from tilecalc.native.source.cpp_text import blanked, code_only, literal_value
from tilecalc.suites.shipped.cpp.values import UNKNOWN, Value

_LANGUAGE = Language(tree_sitter_cpp.language())
_MACRO_CALL = re.compile(r"\b[A-Z][A-Z0-9_]{2,}[ \t]*\(")
_PUNCTUATION = re.compile(r"[(){},;]|\breturn\b")
_NAMES = ("identifier", "field_identifier", "type_identifier", "qualified_identifier", "structured_binding_declarator")


def parse(text: str) -> Node:
    """The tree's offsets are those of `text`."""
    # The grammar could take this macro's call for a declaration.
    text = text.replace("INSTANTIATE_TEST_", "int _=INSTANTIATE")
    return Parser(_LANGUAGE).parse(_without_macro_statements(text).encode("ascii", "replace")).root_node


def _without_macro_statements(text: str) -> str:
    """CHECK(condition, log(); return 1) is no C++ until it is expanded. Only its condition is kept."""
    code, kept, done = code_only(text), [], 0
    for macro in _MACRO_CALL.finditer(code):
        depth, comma, has_statement = 0, 0, False
        for found in _PUNCTUATION.finditer(code, macro.end() - 1) if macro.start() >= done else ():
            depth += (found[0] in "({") - (found[0] in ")}")
            comma = comma or (found.start() if depth == 1 and found[0] == "," else 0)
            has_statement |= bool(comma) and found[0] in (";", "return")
            if depth == 0 or (depth == 1 and found[0] == ";" and not comma):
                if has_statement:
                    kept += [text[done:comma], blanked(text[comma : found.start()])]
                    done = found.start()
                break
    return "".join([*kept, text[done:]])


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def children(node: Node | None) -> list[Node]:
    return [each for each in node.named_children if each.type != "comment"] if node else []


def child(node: Node | None, field: str) -> Node | None:
    return node.child_by_field_name(field) if node else None


class TypeName(NamedTuple):
    """Without namespaces and qualifiers. Also the name of a function."""

    name: str
    # The first argument of a template, as it is written.
    argument: str = ""


@lru_cache(maxsize=1024)
def type_name(text: str) -> TypeName:
    outer, _, rest = text.partition("<")
    inner, _, member = rest.rpartition(">")
    words = [word for word in re.findall(r"\w+", member if "::" in member else outer) if word != "const"]
    return TypeName(words[-1] if words else "", inner if "<" in inner else inner.partition(",")[0])


class Declarator(NamedTuple):
    # Several for a structured binding.
    names: list[str]
    type: str
    is_reference: bool
    value: Node | None
    # Of a function. The grammar also takes `vector<int> values(count, first)` for one.
    parameters: Node | None
    # Of an array.
    size: Node | None


def declarator(node: Node | None, type_text: str, value: Node | None = None) -> Declarator:
    is_reference, parameters, size = False, None, None
    while node and node.type not in _NAMES:
        if node.type == "init_declarator":
            value = child(node, "value")
        elif node.type == "array_declarator":
            type_text, size = f"array<{type_text}>", child(node, "size")
        elif node.type == "pointer_declarator":
            type_text = "pointer"
        elif node.type.endswith("function_declarator"):
            parameters = child(node, "parameters")
        is_reference |= node.type == "reference_declarator"
        node = child(node, "declarator") or next(
            (each for each in children(node) if each.type in _NAMES or each.type.endswith("declarator")), None
        )
    is_several = node is not None and node.type == "structured_binding_declarator"
    names = list(map(text_of, children(node))) if is_several else [type_name(text_of(node)).name]
    return Declarator(names, type_text, is_reference, value, parameters, size)


def declarators(node: Node) -> Iterator[Declarator]:
    """Of a declaration, a field or a parameter."""
    type_text, default = text_of(child(node, "type")), child(node, "default_value")
    declared: list[Node | None] = [*node.children_by_field_name("declarator")]
    for each in declared or [None]:
        yield declarator(each, type_text, default if len(declared) < 2 else _default_after(each))


def _default_after(name: Node | None) -> Node | None:
    following = name.next_sibling if name else None
    if following and following.type == "=":
        return following.next_sibling
    return following if following and following.type == "initializer_list" else None


@lru_cache(maxsize=4096)
def number(text: str) -> Value:
    if (whole := literal_value(text.lstrip("+-"))) is not None:
        return -whole if text.startswith("-") else whole
    try:
        return float(text.replace("'", "").rstrip("fFlL"))
    except ValueError:
        return UNKNOWN
