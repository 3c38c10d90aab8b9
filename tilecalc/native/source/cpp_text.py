"""The little that is read from C++ text: bracketed lists, whole-number expressions, and top-level declarations."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_COMMENT_OR_LITERAL = re.compile(
    r"""//(?:\\\n|[^\n])*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'""", re.DOTALL
)
DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\n|[^\n])*", re.MULTILINE)
_STRUCTURE = re.compile(r"^[ \t]*#[ \t]*(\w*)(?:\\\n|[^\n])*|[{};]", re.MULTILINE)
_OPENS_SCOPE = re.compile(r'\s*(?:(?:inline\s+)?namespace\s*([\w:]*)|extern\s*"\s*")\s*$')
# A macro that declares something needs no semicolon. One with a body is a declaration like any other.
_LONE_MACRO = re.compile(r"\s*[A-Z][A-Z0-9_]*[ \t]*\((?:[^(){};]|\([^(){};]*\))*\)(?=[ \t]*\n\s*[\w#}])")
_AFTER_TYPE = re.compile(r"((?<!#)\b(?!return\b|else\b|case\b)\w+\s+[&*]*|\w[&*]+\s+|(?<!-)>[&*\s]*)\Z")
_DECLARATOR_ENDS = re.compile(r"\s*[=;,:({\[)]")
_LIST_OF_NAMES_ENDS = re.compile(r"\s*(=(?!=)|[\w\s,]*;)")
_OPERATORS: dict[type, Callable[..., int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.LShift: lambda value, bits: int(value << min(bits, 64)),
    ast.BitOr: operator.or_,
}


class Declaration(NamedTuple):
    start: int
    end: int
    # Such as "outer::inner::", or "".
    scope: str


def blanked(text: str) -> str:
    """As long as the text, with the same line breaks."""
    return re.sub(r"[^\n]", " ", text)


def code_only(text: str) -> str:
    """The text with blanks for its comments and for what is inside its literals."""
    return _COMMENT_OR_LITERAL.sub(
        lambda found: f'"{blanked(found[0][1:-1])}"' if found[0][0] == '"' else blanked(found[0]), text
    )


def string_literals(text: str) -> list[str]:
    """What stands between the quotes, outside comments."""
    return [found[0][1:-1] for found in _COMMENT_OR_LITERAL.finditer(text) if found[0][0] == '"']


def blanked_but_directives(code: str, text: str) -> str:
    """An #if may open or close inside the text, and an #include or #define there still counts."""
    pieces, done = [], 0
    for found in DIRECTIVE.finditer(code):
        is_include = "include" in found[0]
        pieces += [
            blanked(code[done : found.start()]),
            text[found.start() : found.end()].partition("/*")[0] if is_include else found[0],
        ]
        pieces[-1] = pieces[-1].ljust(len(found[0]))
        done = found.end()
    return "".join(pieces) + blanked(code[done:])


def is_declared(name: str, code: str) -> bool:
    """Whether it stands anywhere as the name in a declaration does."""
    for found in re.finditer(rf"{re.escape(name)}\b", code):
        before, after = code[max(found.start() - 80, 0) : found.start()], found.end()
        if _AFTER_TYPE.search(before) and _DECLARATOR_ENDS.match(code, after):
            return True
        if before.rstrip().endswith(",") and _LIST_OF_NAMES_ENDS.match(code, after):
            return True
    return False


def arguments_at(text: str, opening: int, angles: bool = False) -> list[str]:
    """The comma-separated parts of the bracket that opens there. With `angles`, < and > are brackets too."""
    parts, depth, start = [], 0, opening + 1
    for found in re.compile(r"[][(){},<>]" if angles else r"[][(){},]").finditer(text, opening):
        depth += (found[0] in "([{<") - (found[0] in ")]}>")
        if depth == 0 or (depth == 1 and found[0] == ","):
            parts.append(text[start : found.start()].strip())
            start = found.end()
        if depth == 0:
            break
    return [part for part in parts if part]


def calls(text: str, name_pattern: str, angles: bool = False) -> Iterator[tuple[str, list[str]]]:
    for found in re.finditer(rf"({name_pattern})\s*\(", text):
        yield found[1], arguments_at(text, found.end() - 1, angles)


def literal_value(expression: str) -> int | None:
    """The value of an expression of literals, or None if it has anything else."""
    plain = re.sub(r"\b(0[xX][0-9a-fA-F]+|0[bB][01]+|\d+)[uUlL]*\b", r"\1", expression.replace("'", ""))
    plain = re.sub(r"\b0(\d+)", r"0o\1", plain)
    plain = re.sub(r"static_cast<[\w: ]+>|\(u?int\d+_t\)", "", plain).replace("true", "1").replace("false", "0")
    try:
        return _value(ast.parse(" ".join(plain.split()), mode="eval").body)
    except (SyntaxError, ValueError, ZeroDivisionError):
        return None


def _value(node: ast.expr) -> int:
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return node.value
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return _OPERATORS[type(node.op)](_value(node.left), _value(node.right))
    raise ValueError(node)


def declarations(code: str) -> Iterator[Declaration]:
    """What stands directly in a file or a namespace. `code` is from `code_only`, and may have #if lines."""
    scopes: list[str] = []
    depth = start = 0
    depths_at_if: list[int] = []
    for found in _STRUCTURE.finditer(code):
        token, directive = found[0], found[1]
        while depth == 0 and (macro := _LONE_MACRO.match(code, start, found.end())):
            yield Declaration(start, macro.end(), "".join(scopes))
            start = macro.end()
        if directive is not None:
            if directive.startswith("if"):
                depths_at_if.append(depth)
            elif depths_at_if and directive in ("else", "elif"):
                depth = depths_at_if[-1]
            elif depths_at_if and directive == "endif":
                depths_at_if.pop()
            if depth == 0 and not code[start : found.start()].strip():
                start = found.end()
        elif token == "{" and depth == 0 and (opened := _OPENS_SCOPE.match(code[start : found.start()])):
            scopes.append(f"{opened[1]}::" if opened[1] else "")
            start = found.end()
        elif token == "}" and depth == 0:
            scopes, start = scopes[:-1], found.end()
        else:
            depth += (token == "{") - (token == "}")
            if depth == 0:
                yield Declaration(start, found.end(), "".join(scopes))
                start = found.end()
