"""How an operator's own aclnn function, in its op_api folder, launches the kernel."""

import re
from collections.abc import Iterator
from pathlib import Path

from tilecalc.native.source.cpp_text import calls, code_only
from tilecalc.native.source.definition import Attribute, AttributeKind
from tilecalc.native.source.files import read_source, sources_in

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


def launching_sources(folder: Path) -> list[str]:
    """Their code, without comments."""
    sources = (source for name in ("op_api", "op_host/op_api") for source in sources_in(folder / name, True))
    return [code_only(text) for text in map(read_source, sources) if _LAUNCH in text]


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
