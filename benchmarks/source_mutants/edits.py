"""The small changes that can be made to C++ source: of one index, length, offset, count or flag each."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

_QUALIFIERS = re.compile(rb"__(?:aicore|gm|ubuf|global|attribute)__")
# These check or log, or declare the operator. They do not decide what is computed.
_LEFT_ALONE = re.compile(rb"(?:OPS?_|ASSERT|ASCENDC_|ascendc_assert|static_assert|TILING_KEY_IS|GET_TILING|printf)\w*")
_FLOATS = re.compile(rb"\b(?:float|half|double)\s+(\w+)\s*[=;,)]")
_NO_CODE = (
    "template_argument_list",
    "template_parameter_list",
    "comment",
    "static_assert_declaration",
    "parameter_list",
)
_OTHER_OPERATOR = {
    b"+": b"-",
    b"-": b"+",
    b"<": b"<=",
    b"<=": b"<",
    b">": b">=",
    b">=": b">",
    b"==": b"!=",
    b"!=": b"==",
    b"/": b"%",
    b"%": b"/",
    b"+=": b"=",
}
_WIDE_TYPES = (b"int64_t", b"uint64_t", b"int32_t", b"uint32_t")
_AMOUNT = re.compile(rb"(?i)len|num|count|size|offset|idx|index|tile|tail|row|col|start|progress|^at$")


class Edit(NamedTuple):
    # From the operator's folder.
    file: Path
    line: int
    start: int
    stop: int
    new: bytes
    kind: str

    def applied(self, text: bytes) -> bytes:
        return text[: self.start] + self.new + text[self.stop :]


def edits_of(file: Path, text: bytes) -> list[Edit]:
    plain = _QUALIFIERS.sub(lambda match: b" " * len(match[0]), text)
    root = Parser(Language(tree_sitter_cpp.language())).parse(plain).root_node
    floats = set(_FLOATS.findall(plain))
    return [
        Edit(file, changed.start_point.row + 1, changed.start_byte, changed.end_byte, new, kind)
        for node in _code(root, False)
        if not _is_float(node, floats)
        for changed, new, kind in _changes(node, text)
    ]


def _code(node: Node, is_in_function: bool) -> Iterator[Node]:
    heads = (node.child_by_field_name(name) for name in ("function", "declarator"))
    head = next((each.text or b"" for each in heads if each), b"")
    is_definition = node.type == "class_specifier" and b"OpDef" in (node.text or b"")
    is_inference = node.type == "function_definition" and b"infer" in head.lower()
    if node.type in _NO_CODE or is_definition or is_inference or _LEFT_ALONE.match(head):
        return
    if is_in_function:
        yield node
    for child in node.children:
        yield from _code(child, is_in_function or node.type == "function_definition")


def _is_float(node: Node, floats: set[bytes]) -> bool:
    """A change to those is one of the formula, which only a golden can show."""
    if node.type == "number_literal":
        return b"." in (node.text or b"")
    operands = (node.child_by_field_name(name) for name in ("left", "right"))
    return node.text in floats or any(each and _is_float(each, floats) for each in operands)


def _changes(node: Node, text: bytes) -> Iterator[tuple[Node, bytes, str]]:
    def source(part: Node) -> bytes:
        return text[part.start_byte : part.end_byte]

    own, parent = source(node), node.parent.type if node.parent else ""
    left, operator, right = (node.child_by_field_name(name) for name in ("left", "operator", "right"))
    if left and operator and right:
        if source(operator) in _OTHER_OPERATOR:
            yield operator, _OTHER_OPERATOR[source(operator)], "another operator"
        for kept in {b"+": (left, right), b"*": (left, right), b"-": (left,)}.get(source(operator), ()):
            yield node, source(kept), "a part is dropped"
    elif node.type == "number_literal" and own.isdigit():
        yield node, b"%d" % (int(own) + 1), "off by one"
    elif node.type in ("true", "false"):
        yield node, b"false" if node.type == "true" else b"true", "a flag is turned"
    elif parent == "declaration" and own in _WIDE_TYPES:
        yield node, b"uint16_t", "a narrow type"
    is_index = parent == "subscript_argument_list" and node.is_named and node.type != "number_literal"
    is_amount = parent == "argument_list" and node.type in ("identifier", "field_expression") and _AMOUNT.search(own)
    if is_index or is_amount:
        yield node, b"0" if is_index else b"%s - 1" % own, "an index is 0" if is_index else "off by one"
        yield node, b"%s + 1" % own, "off by one"
