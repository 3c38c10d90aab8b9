"""The functions of a kernel's file that are surely for the host: they have no __aicore__, and no macro that may be."""

import re
from collections.abc import Iterator

from tilecalc.native.source.cpp_text import blanked

_DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\n|[^\n])*", re.MULTILINE)
_TEMPLATE = re.compile(r"\btemplate\s*<(?:[^<>]|<[^<>]*>)*>")
# Any other word may be a macro. A qualified name is declared elsewhere, and may have its mark there.
_KEYWORDS = "public|private|protected|inline|static|explicit|const|auto|void|bool|int|unsigned|long|half|float"
_PLAIN_HEAD = re.compile(rf"(?:(?:{_KEYWORDS}|\w+_t|[A-Z]|AscendC|\w+alTensor|\d+)[ :<>,*&]+)*(?<!::)(\w+)")
_BRACKET = re.compile(r"(?<!alignas)\(")
_NO_FUNCTION = re.compile(r"[A-Z0-9_]+|if|for|while|switch|catch")


def host_functions(code: str) -> Iterator[range]:
    """The lines of each, from its name to its end. `code` is from `code_only`."""
    code = _DIRECTIVE.sub(lambda found: blanked(found[0]), code)
    for start, opening, closing in _bodies(code):
        head = code[start:opening]
        if "__aicore__" in head:
            continue
        before = head.partition("(")[0].rstrip()
        words = " ".join(_TEMPLATE.sub("", before).split())
        found = _PLAIN_HEAD.fullmatch(words)
        if not found or _NO_FUNCTION.fullmatch(found[1]):
            continue
        if not re.search(rf"__aicore__[^;{{}}()]*\b{found[1]}\s*\(", code):
            yield range(code.count("\n", 0, start + len(before)) + 1, code.count("\n", 0, closing) + 2)


def _bodies(code: str) -> Iterator[tuple[int, int, int]]:
    """Where the head starts, and the braces, of each outermost block with a bracket in its head."""
    start = head = opening = depth = 0
    for mark in re.finditer(r"[{};]", code):
        if mark[0] == "{" and (depth or _BRACKET.search(code, start, mark.start())):
            head, opening = (head, opening) if depth else (start, mark.start())
            depth += 1
        elif mark[0] == "}" and depth and not (depth := depth - 1):
            yield head, opening, mark.start()
        start = mark.end()
