"""How an operator's own aclnn function, in its op_api folder, launches the kernel."""

import re
from collections.abc import Iterator
from pathlib import Path

from tilecalc.native.source.cpp_text import calls, code_only
from tilecalc.native.source.definition import Attribute, AttributeKind
from tilecalc.native.source.files import read_source, sources_in
from tilecalc.native.source.type_codes import TOOLKIT_DTYPES

_LAUNCH = "ADD_TO_LAUNCHER_LIST_AICORE"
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
    """The dtype to which every call of the operator has cast its first input, if there is one."""
    call = rf"l0op::{re.escape(operator)}"
    codes = [code_only(text) for text in _sources(folder) if re.search(call, text)]
    dtypes = {_cast_dtype(code, *arguments[:1]) for code in codes for _, arguments in calls(code, call)}
    return dtypes.pop() if len(dtypes) == 1 else None


def _cast_dtype(code: str, tensor: str = "") -> str | None:
    """Of a variable that is set only once."""
    values = re.findall(rf"\b{tensor}\s*=(?!=)\s*([^;]*);", code) if tensor.isidentifier() else []
    cast = len(values) == 1 and re.match(r"l0op::Cast\s*\(\s*\w+\s*,\s*[\w:]*\b(DT_\w+)\s*,", values[0])
    return next((name for name, dtype in TOOLKIT_DTYPES.items() if cast and dtype.macro == cast[1]), None)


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
