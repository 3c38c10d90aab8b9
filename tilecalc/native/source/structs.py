"""The structs that a kernel's source defines, and which of them it reads through a raw address."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from tilecalc.native.source.cpp_text import DIRECTIVE, code_only, declarations

_ATTRIBUTES = r"(?:(?:alignas|__attribute__)\s*\([^{]*?\)+\s*)*"
_DEFINITION = re.compile(rf"\s*(typedef\s+)?(?:struct|class)\s*{_ATTRIBUTES}(\w*)\s*(?:final\s*)?[:{{]")
_TYPEDEF_NAME = re.compile(rf"\s*{_ATTRIBUTES}(\w+)\s*;")
# It is often spelt so.
_TILING = re.compile("till?ing", re.IGNORECASE)


class Struct(NamedTuple):
    name: str
    # Such as "outer::", or "".
    scope: str
    body: str

    def __str__(self) -> str:
        return self.scope + self.name

    def has_any(self, fields: Collection[str]) -> int:
        """How many of these names it has."""
        return len({*re.findall(r"\w+", self.body)}.intersection(fields))


def structs_defined_in(text: str) -> Iterator[Struct]:
    """Those that stand in a file or a namespace, and are no templates."""
    code = code_only(text)
    for start, end, scope in declarations(code):
        body = DIRECTIVE.sub("", code[start:end])
        if found := _DEFINITION.match(body):
            alias = _TYPEDEF_NAME.match(code, end) if found[1] else None
            if name := alias[1] if alias else found[2]:
                yield Struct(name, scope, body)


def struct_named(name: str, structs: Collection[Struct]) -> Struct | None:
    """The name may leave out outer namespaces."""
    return next((each for each in structs if f"::{each}".endswith("::" + name.strip().removeprefix("::"))), None)


def is_tiling_name(name: str) -> bool:
    return bool(_TILING.search(name))


def struct_behind(
    name: str, declaration: str, text: str, structs: Collection[Struct], fields: Collection[str] = ()
) -> Struct | None:
    """What the entry's parameter of this name points to, if the text shows it. `fields` are some that it may have."""
    holder = r"\w*[Tt]ill?ing\w*" if is_tiling_name(name) else name
    reads = rf"([\w:]+)\s*(?:const\s*)?\*\s*[>)]\s*\(?\s*{holder}\b|WITH_STRUCT\s*\(\s*([\w:]+)\s*,[^()]*\b{holder}\b"
    words = [*re.findall(r"[\w:]+", declaration)[:-1], *(cast or macro for cast, macro in re.findall(reads, text))]
    if is_tiling_name(name):
        words += re.findall(r"REGISTER_TILING_DEFAULT\s*\(\s*([\w:]+)", text)
    likely = list(filter(None, (struct_named(word, structs) for word in words)))
    if is_tiling_name(name) and not likely:
        # An outer struct is defined after those in it.
        likely = [each for each in structs if is_tiling_name(each.name) or each.has_any(fields)][::-1]
        likely = [each for each in likely if "public:" not in each.body or is_tiling_name(each.name)]
    return max(likely, key=lambda each: (each.has_any(fields), is_tiling_name(each.name)), default=None)
