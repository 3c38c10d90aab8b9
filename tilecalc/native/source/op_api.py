"""How an operator's own aclnn function, in its op_api folder, launches the kernel."""

import re
from collections.abc import Iterator
from pathlib import Path

from tilecalc.native.source.cpp_text import arguments_at, calls, code_only
from tilecalc.native.source.definition import Attribute, AttributeKind
from tilecalc.native.source.files import read_source, sources_in
from tilecalc.native.source.type_codes import TOOLKIT_DTYPES

_LAUNCH = "ADD_TO_LAUNCHER_LIST_AICORE"
_CAST = re.compile(r"l0op::Cast\s*\(\s*\w+\s*,\s*[\w:]*\b(DT_\w+)\s*,")
_TESTED = re.compile(r"\bif\s*\(\s*\w+->GetDataType\(\)\s*==\s*[\w:]*\b(DT_\w+)\s*\)\s*\{[^;{}]*$")
_KINDS: dict[AttributeKind, str] = {
    "bool": "bool",
    "int": r"u?int\d+_t|int|DataType",
    "float": "float",
    "string": "char|string",
    "list_int": "aclIntArray",
    "list_float": "aclFloatArray",
    "list_bool": "aclBoolArray",
}


def _sources(folder: Path) -> Iterator[str]:
    return (read_source(source) for name in ("op_api", "op_host/op_api") for source in sources_in(folder / name, True))


def launching_sources(folder: Path) -> list[str]:
    """Their code, without comments."""
    return [code_only(text) for text in _sources(folder) if _LAUNCH in text]


def only_dtype_passed(folder: Path, operator: str) -> str | None:
    """The dtype that the first input has in every call of the operator: by a cast, or by a test just before it."""
    macros = set()
    for before, values in _calls_of(folder, operator):
        found = (values and _CAST.match(values[0])) or _TESTED.search(before[-200:])
        macros.add(found and found[1])
    return next((name for name, dtype in TOOLKIT_DTYPES.items() if macros == {dtype.macro}), None)


def passes_one_shape(folder: Path, operator: str, inputs: int) -> bool:
    """Whether every call of the operator gets all its inputs from a broadcast."""
    passed = [values[:inputs] for _, values in _calls_of(folder, operator)]
    return bool(passed) and all(each.startswith("l0op::BroadcastTo") for values in passed for each in values)


def _calls_of(folder: Path, operator: str) -> Iterator[tuple[str, list[str]]]:
    """For each: the code before it, and its arguments. A variable that is set only once gives way to its value."""
    call = re.compile(rf"l0op::{re.escape(operator)}\s*\(")
    for code in map(code_only, filter(call.search, _sources(folder))):
        for found in call.finditer(code):
            yield code[: found.start()], [_value(code, each) for each in arguments_at(code, found.end() - 1)]


def _value(code: str, argument: str) -> str:
    values = re.findall(rf"\b{argument}\s*=(?!=)\s*([^;]*);", code) if argument.isidentifier() else []
    return str(values[0]) if len(values) == 1 else argument


def undeclared_attributes(code: str, operator: str, declared: tuple[Attribute, ...]) -> Iterator[Attribute]:
    """Those that the first launch passes after the declared ones. A host reads them by position, all the same."""
    launch = re.search(rf"{_LAUNCH}\s*\(\s*{re.escape(operator)}\s*,[^;]*", code)
    if launch is None:
        return
    _, passed = next(calls(launch[0], "OP_ATTR"), ("", []))
    taken = {each.name for each in declared}
    for name in passed[len(declared) :]:
        kind = _kind_of(name, code[: launch.start()]) if name.isidentifier() and name not in taken else None
        if kind is None:
            # The later ones would be in the wrong place.
            return
        taken.add(name)
        yield Attribute(name, kind, required=False)


def _kind_of(variable: str, code_before: str) -> AttributeKind | None:
    types = re.findall(rf"(\w+)(?:\s+const)?[\s*&]+{variable}\s*[,)=;]", code_before)
    return next((kind for kind, pattern in _KINDS.items() if types and re.fullmatch(pattern, types[-1])), None)
