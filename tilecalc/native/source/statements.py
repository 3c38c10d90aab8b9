"""Finds the statement or the declaration around a place in C++ text."""

import re
from bisect import bisect_right
from typing import Literal, NamedTuple

from tilecalc.native.source.cpp_text import DIRECTIVE, blanked, code_only, declarations

_TOKEN = re.compile(r"\w+|::|->|[<>=!]=|\S")
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_MACRO = re.compile(r"[A-Z][A-Z0-9_]+|__[A-Z0-9_]+")
_HEADS = ("if", "for", "while", "switch")
_ACCESS = ("public", "protected", "private")


class Piece(NamedTuple):
    """A statement comes with those after it that can be reached only through it."""

    kind: Literal["statement", "member", "constant", "alias", "parameter", "template parameter"]
    start: int
    end: int
    # What a declaration declares.
    name: str = ""
    has_default: bool = False


class _Unreadable(Exception):
    """Macros or #if hide the structure."""


class Structure:
    def __init__(self, text: str) -> None:
        self._with_directives = code_only(text)
        self._directives = [found.span() for found in DIRECTIVE.finditer(self._with_directives)]
        self.code = DIRECTIVE.sub(lambda found: blanked(found[0]), self._with_directives)
        found = list(_TOKEN.finditer(self.code))
        self._words = [each[0] for each in found]
        self._starts = [each.start() for each in found]

    def piece_at(self, place: int) -> Piece | None:
        """None where there is nothing that could be taken out alone."""
        try:
            piece = self._among_declarations(0, len(self.code), place, in_class=False)
        except (_Unreadable, IndexError):
            return None
        return None if piece is None or self._leaves_a_conditional(piece.start, piece.end) else piece

    def _leaves_a_conditional(self, start: int, end: int) -> bool:
        depth = 0
        for word in re.findall(r"^[ \t]*#[ \t]*(if|el|endif)", self._with_directives[start:end], re.MULTILINE):
            if word != "if" and depth == 0:
                return True
            depth += (word == "if") - (word == "endif")
        return depth != 0

    def _token(self, place: int) -> int:
        return bisect_right(self._starts, place) - 1

    def _end_of(self, token: int) -> int:
        return self._starts[token] + len(self._words[token])

    def _after(self, at: int, angles: bool = False) -> int:
        """Past this token, or past the bracket that it opens."""
        closing = ">" if angles and self._words[at] == "<" else _CLOSING.get(self._words[at])
        if closing is None:
            return at + 1
        at += 1
        while self._words[at] != closing:
            if self._words[at] in _CLOSING.values():
                raise _Unreadable
            at = self._after(at, closing == ">")
        return at + 1

    def _among_declarations(self, start: int, end: int, place: int, in_class: bool) -> Piece | None:
        for each in declarations(self._with_directives[start:end]):
            if each.start <= place - start < each.end:
                first = self._token(start + each.start - 1) + 1
                return self._in_declaration(first, self._token(start + each.end - 1), place, in_class)
        return None

    def _in_declaration(self, first: int, last: int, place: int, in_class: bool) -> Piece | None:
        words, target = self._words, self._token(place)
        while words[first] in _ACCESS:
            first += 2
        is_template = words[first] == "template"
        while words[first] == "template" and words[first + 1] == "<":
            if target < (after := self._after(first + 1, angles=True)):
                return self._parameter(first + 1, target, "template parameter")
            first = after
        # The outermost tokens, up to an initial value.
        head = [first]
        while head[-1] < last and (words[head[-1]] not in ("=", "{") or words[head[-1] - 1] == "operator"):
            head.append(self._after(head[-1], angles=words[head[-1] - 1] != "operator"))
        said = [words[at] for at in head]
        if "(" in said:
            return self._in_function(head, last, target)
        if said[-1] == "{" and {"class", "struct", "union"} & set(said) and "enum" not in said:
            return self._among_declarations(self._end_of(head[-1]), self._starts[last], place, in_class=True)
        name = next((word for word in reversed(said) if word.isidentifier()), "")
        if is_template or {",", ":", "enum", "namespace", "friend"} & set(said) or said[-1] not in ("=", "{", ";"):
            return None
        span = (self._starts[first], self._end_of(last), name)
        if said[0] == "typedef" or (said[0] == "using" and said[-1] == "="):
            return Piece("alias", *span)
        if "constexpr" in said or ("const" in said and ("static" in said or not in_class)):
            return Piece("constant", *span)
        return Piece("member", *span) if in_class and not {"static", "using"} & set(said) else None

    def _in_function(self, head: list[int], last: int, target: int) -> Piece | None:
        words = self._words
        if words[head[-1]] == "{" and head[-1] < target:
            is_initial_value = ":" in (words[at] for at in head) and words[head[-1] - 1] != ")"
            return None if is_initial_value else self._in_block(head[-1], target)
        opening = next((at for at in head if words[at] == "(" and words[at - 1] != "__attribute__"), last)
        is_inside = opening < target < self._after(opening)
        # A macro's arguments, or an object's, look the same.
        is_function = opening > head[0] + 1 and not _MACRO.fullmatch(words[opening - 1])
        return self._parameter(opening, target, "parameter") if is_inside and is_function else None

    def _parameter(self, opening: int, target: int, kind: Literal["parameter", "template parameter"]) -> Piece | None:
        closing = self._after(opening, angles=True) - 1
        tokens, at = [opening], opening + 1
        while at < closing and (self._words[at] != "," or at < target):
            tokens = [at] if self._words[at] == "," else [*tokens, at]
            at = self._after(at, angles=True)
        said = [self._words[each] for each in tokens[1:]]
        declared = said[: said.index("=")] if "=" in said else said
        if len(declared) < 2 or not declared[-1].isidentifier() or declared[-2] == "::":
            return None
        if declared[0] in ("typename", "class") and len(declared) == 2:
            return None
        return Piece(kind, self._starts[tokens[1]], self._end_of(at - 1), declared[-1], "=" in said)

    def _in_block(self, opening: int, target: int) -> Piece | None:
        at, closing = opening + 1, self._after(opening) - 1
        while at < closing:
            first = self._past_labels(at)
            if target < first:
                return None
            at, inner = self._statement(first, target)
            if target < at:
                return inner or self._statements(first, self._unreachable_until(at, closing))
        return None

    def _unreachable_until(self, at: int, closing: int) -> int:
        def follows_directive(token: int) -> bool:
            return any(self._starts[token - 1] < start < self._starts[token] for start, _ in self._directives)

        while at < closing and self._past_labels(at) == at and not follows_directive(at):
            at = self._statement(at, -1)[0]
        return at

    def _statements(self, first: int, after: int) -> Piece:
        return Piece("statement", self._starts[first], self._end_of(after - 1))

    def _past_labels(self, at: int) -> int:
        words = self._words
        while words[at] == "case" or (words[at].isidentifier() and words[at + 1] == ":"):
            at = words.index(":", at) + 1
        return at

    def _statement(self, at: int, target: int) -> tuple[int, Piece | None]:
        """The token after it, and the smaller statement within it that has the target."""
        words, word = self._words, self._words[at]
        if word == "{":
            after = self._after(at)
            return after, self._in_block(at, target) if at < target < after else None
        is_macro = bool(_MACRO.fullmatch(word))
        body = at + 1
        if word in _HEADS and words[body] != "(":
            # As in `if constexpr (…)` and `if ASCEND_IS_AIV`.
            body += 1
        if (word in _HEADS or is_macro) and words[body] == "(" and not words[body - 1].startswith("ASCEND_IS_"):
            body = self._after(body)
        if word in (*_HEADS, "do") or (is_macro and words[body] == "{"):
            after, inner = self._part(body, target)
            if word == "do":
                return self._after(after + 1) + 1, inner
            if word == "if" and words[after] == "else":
                after, other = self._part(after + 1, target)
                return after, inner or other
            return after, inner
        # Such a macro brings its own semicolon.
        if is_macro and words[body - 1] == ")" and (words[body].isidentifier() or words[body] == "}"):
            return body, None
        inner = None
        while words[at] not in (";", "}"):
            after = self._after(at)
            is_lambda = words[at] == "{" and words[at - 1] in (")", "]", "mutable")
            inner = self._in_block(at, target) if is_lambda and at < target < after else inner
            at = after
        return at + (words[at] == ";"), inner

    def _part(self, at: int, target: int) -> tuple[int, Piece | None]:
        after, inner = self._statement(at, target)
        is_braced = self._words[at] == "{"
        return after, inner or (self._statements(at, after) if at <= target < after and not is_braced else None)
