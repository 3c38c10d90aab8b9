"""Finds SIMT code, and spells out for a CPU's compiler what only the vendor's knows: launch bounds and UB variables."""

import re
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

from tilecalc.native.source.cpp_text import DIRECTIVE, arguments_at, code_only, declarations

_DEFAULT_BOUND = "1024"
_UB_VARIABLE = re.compile(
    r"(?<=[;{}])(?:\s|^[ \t]*#.*)*(?P<whole>(?:(?P<extern>extern)\s+|static\s+)?__ubuf__\s+"
    r"(?:__attribute__\s*\(\(.*?\)\)\s*|alignas\s*\(\w+\)\s*)?"
    r"(?P<type>\w[\w\s:<>,]*?)\s+(?P<name>\w+)\s*(?P<sizes>(?:\[[^\];]*\]\s*)*));",
    re.MULTILINE,
)
_UB_ARRAY = re.compile(r"__ubuf__\s+\w+\s+\w+\s*\[")
_THREAD_VARIABLE = re.compile(r"\bthreadIdx\s*\.|\bblockIdx\s*\.\s*[xyz]\b")
_SIMT_WORD = re.compile(r"\bSimt\b|\b__simt_\w+|\b__launch_bounds__|\bLAUNCH_BOUND\b")
_BOUND = re.compile(r"\b(?:LAUNCH_BOUND|__launch_bounds__)\s*\(")
_FUNCTION_NAME = re.compile(r"\bvoid\b[\w\s:<>,]*?(\w+)\s*\(")
_END_OF_HEAD = re.compile(r";|(?<!= )\{|\Z")


def has_simt_code(text: str) -> bool:
    return any(word in text for word in ("imt", "Idx.", "__ubuf__", "aunch_bounds")) and any(
        mark.search(code) for code in [code_only(text)] for mark in (_SIMT_WORD, _THREAD_VARIABLE, _UB_ARRAY)
    )


def has_simt_entries(text: str) -> bool:
    """Whether the entries themselves run in threads, as <<<blocks, threads, …>>> starts them."""
    code = code_only(text)
    return "__simt_vf__" not in code and bool(_THREAD_VARIABLE.search(code))


def spelt_out(texts: Mapping[Path, str]) -> dict[Path, str]:
    """Every line keeps its number."""
    codes = {path: code_only(text) for path, text in texts.items()}
    mark = "__global__" if has_simt_entries("\n".join(texts.values())) else "__simt_vf__"
    declared = {name for code in codes.values() for name, bound, body in _functions(code, mark) if bound and not body}
    numbers = count()
    changed = {}
    for path, text in texts.items():
        edits = [*_ub_variables(codes[path], numbers)]
        for name, bound, body in _functions(codes[path], mark):
            # The words of a declaration's bound may mean nothing in the definition.
            if body and (bound := bound or (_DEFAULT_BOUND if name and name not in declared else "")):
                edits.append((body, body, f"::tilecalc::simt::require_bound({bound});"))
        for start, end, new in sorted(edits, reverse=True):
            text = text[:start] + new + "\n" * text.count("\n", start, end) + text[end:]
        changed[path] = text
    return changed


def _functions(code: str, mark: str) -> Iterator[tuple[str, str, int]]:
    """Each one's name, its bound, and where its body starts or 0. It has no name if a macro may hide a bound."""
    for found in re.finditer(rf"\b{mark}\b", code):
        end = _END_OF_HEAD.search(code, found.end())
        assert end is not None
        head = code[max(code.rfind(each, 0, found.start()) for each in ";{}\n") + 1 : end.start()]
        if DIRECTIVE.search(head):
            continue
        given, named = _BOUND.search(head), _FUNCTION_NAME.search(head)
        bound = " ".join("".join(arguments_at(head, given.end() - 1)[:1]).split()) if given else ""
        has_macro = not given and re.search(r"\b[A-Z][A-Z_0-9]{2,}\b", head.partition("void")[0].rpartition(">")[2])
        yield named[1] if named and not has_macro else "", bound, end.end() if end[0] == "{" else 0


def _ub_variables(code: str, numbers: Iterator[int]) -> Iterator[tuple[int, int, str]]:
    """Only those in a function, since each core has its own."""
    if not (variables := [*_UB_VARIABLE.finditer(code)] if "__ubuf__" in code else []):
        return
    bodies = [each for each in declarations(code) if "{" in code[each.start : each.end]]
    for found in variables:
        if not any(each.start < found.start("whole") < each.end for each in bodies):
            continue
        kind, sizes = (" ".join(found[part].split()) for part in ("type", "sizes"))
        if found["extern"]:
            value = f"*static_cast<{kind}(*){sizes}>(::tilecalc::simt::dynamic_ub())"
        else:
            value = f"::tilecalc::simt::static_variable<{kind}{sizes}>({next(numbers)})"
        yield *found.span("whole"), f"auto& {found['name']} = {value}"
