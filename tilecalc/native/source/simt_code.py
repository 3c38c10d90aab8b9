"""Finds SIMT code, and spells out for a CPU's compiler what only the vendor's knows: bounds, UB variables, casts."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from tilecalc.native.paths import is_template_file
from tilecalc.native.source.cpp_text import DIRECTIVE, arguments_at, blanked, code_only, declarations
from tilecalc.native.source.simt_casts import saturating_casts

# Where it starts and ends, and the new text.
_Edit = tuple[int, int, str]

_DEFAULT_BOUND = "1024"
_DECLARATOR = re.compile(r"(\w+)\s*((?:\[[^\];]*\]\s*)*)")
_ALIGNMENT = r"(?:__attribute__\s*\(\([^;]*?\)\)\s*|(?:alignas|__align__)\s*\([^;()]*\)\s*)"
_UB_VARIABLE = re.compile(
    r"(?:\A|(?<=[;{}]))(?:\s|^[ \t]*#.*)*"
    rf"(?P<whole>(?P<before>(?:(?:extern|static|volatile)\s+|{_ALIGNMENT})*)__ubuf__\s+{_ALIGNMENT}?"
    r"(?P<type>\w[\w\s:]*?(?:<[^;=()]*>[\w:]*)?)\s+"
    rf"(?P<names>{_DECLARATOR.pattern}(?:,\s*{_DECLARATOR.pattern})*){_ALIGNMENT}?);",
    re.MULTILINE,
)
_UB_ARRAY = re.compile(r"__ubuf__(?:\s+\w+){2,}\s*\[")
_THREAD_VARIABLE = re.compile(r"\bthreadIdx\s*\.|\bblockIdx\s*\.\s*[xyz]\b")
_SIMT_WORD = re.compile(r"\bSimt\b|\b__simt_\w+|\b__launch_bounds__|\bLAUNCH_BOUND\b")
_BOUND = re.compile(r"\b(?:LAUNCH_BOUND|__launch_bounds__)\s*\(")
_FUNCTION_NAME = re.compile(r"\bvoid\b[\w\s:<>,]*?(\w+)\s*\(")
_END_OF_HEAD = re.compile(r";|(?<!= )\{|\Z")
_PLAIN_MACRO = re.compile(r"\s*#\s*define\s+(\w+)\s(.*)", re.DOTALL)
_TEMPLATE_HEAD = re.compile(r"\btemplate\s*<")


class _Function(NamedTuple):
    # It has none if a macro may hide a bound.
    name: str
    # As the source gives it, or "".
    bound: str
    # Where its body starts, or 0.
    body: int
    # The words between a template's angle brackets.
    parameters: frozenset[str]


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
    macros = _head_macros(codes.values(), mark)
    functions = {path: [*_functions(code, mark, macros)] for path, code in codes.items()}
    declared = [each for found in functions.values() for each in found if not each.body]
    numbers = count()
    variables = {path: [*_ub_variables(code, numbers)] for path, code in codes.items()}
    global_names = {name for found in variables.values() for _, names in found for name in names}
    changed = {}
    for path, text in texts.items():
        edits = [edit for edit, _ in variables[path]]
        if not is_template_file(str(path)):
            uses = (edit for name in global_names for edit in _uses_of_global(name, codes[path]))
            inner = chain(saturating_casts(codes[path]), uses)
            edits += [each for each in inner if not any(start <= each[0] < end for start, end, _ in edits)]
        for function in functions[path]:
            if function.body and (bound := _bound_of(function, declared)):
                edits.append((function.body, function.body, f"::tilecalc::simt::require_bound({bound});"))
        for start, end, new in sorted(edits, reverse=True):
            text = text[:start] + new + "\n" * text.count("\n", start, end) + text[end:]
        changed[path] = text
    return changed


def _head_macros(codes: Iterable[str], mark: str) -> dict[str, str]:
    """Those that stand for words of a function's head. One with several meanings stands for the mark at most."""
    macros: dict[str, str] = {}
    found = (_PLAIN_MACRO.match(each[0]) for code in codes for each in DIRECTIVE.finditer(code))
    for name, words in ((each[1], " ".join(each[2].replace("\\\n", " ").split())) for each in found if each):
        if (mark in words or _BOUND.search(words)) and not re.search("[;{]", words):
            macros[name] = words if macros.get(name, words) == words else f"{mark * (mark in words)} {name}"
    return macros


def _functions(code: str, mark: str, macros: Mapping[str, str]) -> Iterator[_Function]:
    marks = [mark, *(name for name, words in macros.items() if mark in words)]
    code = DIRECTIVE.sub(lambda found: blanked(found[0])[:-1] + ";", code) if any(map(code.count, marks)) else ""
    for found in re.finditer(rf"\b(?:{'|'.join(marks)})\b", code):
        end = _END_OF_HEAD.search(code, found.end())
        assert end is not None
        head = code[max(code.rfind(each, 0, found.start()) for each in ";{}") + 1 : end.start()]
        head = re.sub(r"\w+", lambda word: macros.get(word[0], word[0]), head)
        given, named = _BOUND.search(head), _FUNCTION_NAME.search(re.sub(rf"{_BOUND.pattern}[^()]*\)", "", head))
        bound = " ".join("".join(arguments_at(head, given.end() - 1)[:1]).split()) if given else ""
        has_macro = re.search(r"\b[A-Z][A-Z_0-9]{2,}\b", head.partition("void")[0].rpartition(">")[2])
        templates = (arguments_at(head, each.end() - 1, angles=True) for each in _TEMPLATE_HEAD.finditer(head))
        yield _Function(
            named[1] if named and (given or not has_macro) else "",
            bound,
            end.end() if end[0] == "{" else 0,
            frozenset(re.findall(r"\w+", " ".join(chain.from_iterable(templates)))),
        )


def _bound_of(function: _Function, declared: Sequence[_Function]) -> str:
    """Its own, or else that of its declaration. It is "" if that cannot be told."""
    if function.bound or not function.name:
        return function.bound
    others = [each for each in declared if each.name == function.name]
    if not any(each.bound for each in others):
        return _DEFAULT_BOUND
    # A template's parameters may have other names in the definition.
    renamed = others[0].parameters - function.parameters
    is_clear = all(each.bound == others[0].bound for each in others)
    return others[0].bound if is_clear and renamed.isdisjoint(re.findall(r"\w+", others[0].bound)) else ""


def _ub_variables(code: str, numbers: Iterator[int]) -> Iterator[tuple[_Edit, list[str]]]:
    """Each core has its own, so one outside any function becomes a function. The list has the names of those."""
    if not (variables := [*_UB_VARIABLE.finditer(code)] if "__ubuf__" in code else []):
        return
    bodies = [each for each in declarations(code) if "{" in code[each.start : each.end]]
    for found in variables:
        is_local = any(each.start < found.start("whole") < each.end for each in bodies)
        kind = " ".join(["volatile"] * ("volatile" in found["before"]) + found["type"].split())
        lines, declarators = [], _DECLARATOR.findall(found["names"])
        for name, lengths in declarators:
            sizes = " ".join(lengths.split())
            if "extern" in found["before"]:
                value = f"*static_cast<{kind}(*){sizes}>(::tilecalc::simt::dynamic_ub())"
            else:
                value = f"::tilecalc::simt::static_variable<{kind}{sizes}>({next(numbers)})"
            lines.append(
                f"auto& {name} = {value}" if is_local else f"inline auto& tilecalc_ub_{name}() {{ return {value}; }}"
            )
        yield (*found.span("whole"), "; ".join(lines)), [] if is_local else [name for name, _ in declarators]


def _uses_of_global(name: str, code: str) -> Iterator[_Edit]:
    """What declares that name itself is passed over."""
    declares = re.compile(rf"(?:\b(?!return\b|else\b)\w+[ \t]+[*&]*|[\w>][*&]+\s+){name}\b")
    hidden = [each for each in declarations(code) if declares.search(code, each.start, each.end)]
    for found in re.finditer(rf"(?<![\w.])(?<!->){name}\b", code):
        if not any(each.start <= found.start() < each.end for each in hidden):
            yield *found.span(), f"tilecalc_ub_{name}()"
